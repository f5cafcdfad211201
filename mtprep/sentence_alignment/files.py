"""Aligning document files, and pairing the files of two directories."""

import logging
from collections import Counter
from pathlib import Path

from mtprep.corpus.parallel.pairs import validate_distinct_pipes
from mtprep.documents.detection import TextFormat, detect_text_format
from mtprep.errors import MtprepError
from mtprep.files import StrPath, get_display_name, split_lines
from mtprep.files.reading import read_blocks
from mtprep.files.writing import validate_no_input_overwrite
from mtprep.filtering.dropped import format_dropped_record
from mtprep.sentence_alignment.aligner import (
    AlignedPair,
    SentenceAlignment,
    UnalignedSentence,
    align_documents,
)
from mtprep.sentence_alignment.documents import Document, validate_character_count
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.outputs import validate_output, write_output

_SAMPLE_LINES = 200
_PAIRED_FORMATS = (TextFormat.PO, TextFormat.XLIFF, TextFormat.TMX, TextFormat.SUBTITLES)
_FORMULA_PREFIXES = ("=", "+", "-", "@")


def read_document(path: StrPath) -> Document:
    """Return the lines of the text file `path`."""
    name, lines, character_count = get_display_name(path), list[str](), 0
    for block in read_blocks(path):
        character_count += len(block.text)
        validate_character_count(character_count, name)
        lines += split_lines(block.text)
    if text_format := detect_text_format(lines[:_SAMPLE_LINES]):
        if text_format in _PAIRED_FORMATS:
            message = "is not running text. `mtprep prepare` reads its pairs, without --documents"
            raise MtprepError(message, name)
        raise MtprepError(text_format.value, name)
    return Document(name, lines)


def format_unaligned_record(
    sentence: UnalignedSentence, location: dict[str, object], source_language: str
) -> bytes:
    """Return `sentence` as a dropped pair with one empty side, and the keys of `location`."""
    sides = (sentence.text, "") if sentence.language == source_language else ("", sentence.text)
    return format_dropped_record({"line": sentence.line, **location}, "unaligned", *sides)


def format_unaligned_counts(counts: Counter[str]) -> str:
    """Return the notice for `counts`, the number of unaligned sentences by language."""
    return f"{counts['en']:,} English and {counts['my']:,} Myanmar sentence(s) are unaligned"


def _format_row(pair: AlignedPair) -> bytes:
    # A spreadsheet does not evaluate a cell that starts with a space, and `prepare` strips it.
    english, myanmar = (
        f" {text}" if text.startswith(_FORMULA_PREFIXES) else text for text in pair[:2]
    )
    return f"{english}\t{myanmar}\t{pair.score:.4f}\n".encode()


def align_sentence_files(
    first: StrPath,
    second: StrPath,
    output: StrPath,
    *,
    unaligned: StrPath | None = None,
    zawgyi: bool | None = None,
    force: bool = False,
) -> SentenceAlignment:
    """Align the text files `first` and `second`, in either order, and return the result.

    output: the TSV file to write: English, Myanmar and score. "-" is standard output.
    unaligned: a JSON Lines file in which to list the sentences that are in no pair.
    zawgyi: as for `align_sentences`.
    force: also replace files that are not outputs of this function.
    """
    outputs = [(output, ContentType.SENTENCE_PAIRS)]
    if unaligned is not None:
        if Path(unaligned).resolve() == Path(output).resolve():
            raise MtprepError("is both output and unaligned. Choose two paths", unaligned)
        outputs.append((unaligned, ContentType.UNALIGNED_SENTENCES))
    validate_distinct_pipes([first, second])
    for path, content_type in outputs:
        validate_no_input_overwrite([path], [first, second])
        validate_output(path, [content_type], force)
    alignment = align_documents(read_document(first), read_document(second), zawgyi)
    write_output(map(_format_row, alignment.pairs), output, force=True)
    if unaligned is not None:
        records = (
            format_unaligned_record(
                sentence,
                {
                    "file": get_display_name(
                        first if sentence.language == alignment.first_language else second
                    )
                },
                "en",
            )
            for sentence in alignment.unaligned
        )
        write_output(records, unaligned, force=True)
    message = f"Aligned {len(alignment.pairs):,} pair(s)."
    if counts := Counter(sentence.language for sentence in alignment.unaligned):
        message += f" {format_unaligned_counts(counts)}."
        if unaligned is None:
            message += " --unaligned FILE lists them."
    logging.getLogger(__name__).log(logging.WARNING if counts else logging.INFO, "%s", message)
    return alignment
