"""Detection of a corpus's notation from its first lines."""

import re
from collections.abc import Sequence

from mtprep.corpus.annotated.notations import conllu, ibes, inline, jsonl, treebank
from mtprep.corpus.annotated.notations.alt import split_id
from mtprep.corpus.annotated.notations.conll import detect_table_layout

SAMPLE_LINE_COUNT = 200
_SAMPLE_TOKEN_COUNT = 2000
_ENTITY_TAG = re.compile(r"/(?:O|[BIES]-(?:DATE|GPE|LOC|MISC|ORG|PER|PERSON|TIME))$")


def _select_inline_notation(tokens: Sequence[str]) -> tuple[str, float]:
    """Return the inline notation that best matches `tokens`, and its weighted match count."""
    patterns = {
        "ibes": ibes.LABELED_SYLLABLE,
        "cicling": inline.SPACED_TAG,
        "slash": inline.SLASH_TOKEN,
        "factored": inline.FACTORED_TOKEN,
    }
    match_counts: dict[str, float] = {
        name: sum(bool(pattern.fullmatch(token)) for token in tokens)
        for name, pattern in patterns.items()
    }
    match_counts["cicling"] *= 2  # Only every other token is a tag.
    # Every IBES token also matches word/tag, so IBES is preferred, except for entity tags, which
    # have the same form.
    match_counts["ibes"] *= 0 if any(map(_ENTITY_TAG.search, tokens)) else 1.5
    return max(match_counts.items(), key=lambda item: item[1])


def detect_notation(sample: Sequence[str]) -> str | None:
    """Return the notation of the non-blank lines in `sample`, or None if none matches.

    The majority decides, so that a malformed line is later reported as a parse error.
    """
    if jsonl.OBJECT.match(sample[0]):
        return "jsonl"
    rows = [line for line in sample if not line.startswith("#")]
    if 2 * sum(bool(conllu.ROW.fullmatch(row)) for row in rows) > len(rows):
        return "conllu"
    lines = [split_id(line)[1] for line in sample]
    if 2 * sum(bool(treebank.TREE.fullmatch(line)) for line in lines) > len(lines):
        return "treebank"
    tokens = [token for line in lines for token in line.split()][:_SAMPLE_TOKEN_COUNT]
    name, match_count = _select_inline_notation(tokens)
    if 2 * match_count <= len(tokens) and lines == list(sample) and detect_table_layout(sample):
        return "conll"
    return name if match_count else None
