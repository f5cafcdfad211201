"""One module per structured file format. The modules know no language, and select no column."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mtprep.errors import MtprepError

# For the text formats that are held in memory.
MAX_DOCUMENT_CHARACTERS = 200_000_000
MAX_XML_DEPTH = 256
# Compressed data above the minimum size is rejected if it expands by more than the ratio.
MAX_COMPRESSION_RATIO = 200
MIN_RATIO_CHECK_BYTES = 1 << 25


class TranslationUnit(NamedTuple):
    """A source text and its translation, which start on `line` of a PO or XLIFF file.

    is_draft: whether the file marks `target` as fuzzy, or as not yet translated.
    is_excluded: whether the unit is obsolete, or marked as not translatable.
    languages: the language tags that the file declares for the unit.
    """

    line: int
    source: str
    target: str
    is_draft: bool = False
    is_excluded: bool = False
    languages: tuple[str, ...] = ()


def limit_document_size(lines: Iterable[str]) -> Iterator[str]:
    """Yield `lines`. Raises MtprepError when they exceed MAX_DOCUMENT_CHARACTERS."""
    character_count = 0
    for line in lines:
        character_count += len(line) + 1
        if character_count > MAX_DOCUMENT_CHARACTERS:
            raise MtprepError(
                f"exceeds the limit of {MAX_DOCUMENT_CHARACTERS:,} characters for its format. "
                "Split the file"
            )
        yield line


def validate_compression_ratio(expanded_bytes: int, compressed_bytes: int) -> None:
    """Raise MtprepError if `compressed_bytes` expand to implausibly many `expanded_bytes`."""
    if expanded_bytes > max(MIN_RATIO_CHECK_BYTES, MAX_COMPRESSION_RATIO * compressed_bytes):
        raise MtprepError(
            f"expands from {compressed_bytes:,} to {expanded_bytes:,} bytes, above the "
            f"compression ratio limit of {MAX_COMPRESSION_RATIO}"
        )


def validate_xml_depth(depth: int, line: int | None = None) -> None:
    """Raise MtprepError for `line` if the element nesting `depth` exceeds MAX_XML_DEPTH."""
    if depth > MAX_XML_DEPTH:
        raise MtprepError(f"is nested deeper than the limit of {MAX_XML_DEPTH} levels", line=line)
