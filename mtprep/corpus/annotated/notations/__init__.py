"""The notations of annotated corpora. docs/formats.md describes them.

Each notation parses and writes a record: the lines of one sentence. Line numbers in its errors are
relative to the start of the record.
"""

from typing import Literal

Layer = Literal["short", "long"]

_READ_WRITE_NOTATIONS = (
    "factored",
    "slash",
    "mypos",
    "cicling",
    "ibes",
    "nova",
    "conll",
    "conllu",
    "jsonl",
    "alt",
)
READABLE_NOTATIONS = (*_READ_WRITE_NOTATIONS, "treebank")
WRITABLE_NOTATIONS = (*_READ_WRITE_NOTATIONS, "words")
