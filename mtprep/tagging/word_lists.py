"""Word list files: one word per line, optionally followed by a count or a tag."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mtprep.errors import MtprepError
from mtprep.files import StrPath, get_display_name
from mtprep.files.reading import read_blocks
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.zawgyi.documents import ZawgyiConverter

MAX_LISTED_WORDS = 5_000_000

_QUOTED = re.compile(r'"([^\s"]+)"')  # Spreadsheets may save a cell in quotes.


class WordListEntry(NamedTuple):
    """One nonempty line of a word list."""

    word: str  # In canonical spelling.
    annotation: str  # The count or tag, or "".
    line_number: int


def read_word_list(path: StrPath, annotation_name: str) -> Iterator[WordListEntry]:
    """Yield the entries of the file `path`, converting it from Zawgyi if necessary.

    annotation_name: what may follow a word, such as "tag", for error messages.
    """
    converter = ZawgyiConverter(get_display_name(path))
    for block in read_blocks(path):
        canonical_text = canonicalize_text(_QUOTED.sub(r"\1", converter.convert_text(block.text)))
        lines = zip(canonical_text.split("\n"), block.text.split("\n"), strict=True)
        for line_number, (line, source_line) in enumerate(lines, block.first_line):
            fields = line.split()
            if len(fields) > 2:
                message = (
                    f"expected a word and an optional {annotation_name}, got '{source_line[:60]}'"
                )
                raise MtprepError(message, get_display_name(path), line_number)
            if line_number > MAX_LISTED_WORDS:
                message = f"is over the limit of {MAX_LISTED_WORDS:,} words"
                raise MtprepError(message, get_display_name(path))
            if fields:
                yield WordListEntry(fields[0], "".join(fields[1:]), line_number)
    converter.log_conversions()


def read_word_counts(path: StrPath | None) -> dict[str, int]:
    """Return the total count of each word in the file `path`, or {} if `path` is None.

    A line with no count adds 1.
    """
    counts: dict[str, int] = {}
    if path is None:
        return counts
    for word, count, line_number in read_word_list(path, "count"):
        if count and not (count.isdecimal() and len(count) < 18):
            raise MtprepError(
                f"expected a count, got '{count[:60]}'", get_display_name(path), line_number
            )
        counts[word] = counts.get(word, 0) + int(count or 1)
    return counts
