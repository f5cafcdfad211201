"""Detecting whether the input of `translate` is a document, and writing its translation."""

import csv
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from mtprep.documents import limit_document_size
from mtprep.documents.detection import TextFormat, detect_text_format
from mtprep.errors import MtprepError, add_error_location
from mtprep.files import Block, StrPath, get_display_name, split_lines
from mtprep.files.reading import CONVERSION_BLOCK_BYTES, read_blocks
from mtprep.files.writing import atomic_write, validate_no_input_overwrite, validate_writable_path
from mtprep.text.streaming.outputs import FORCE_HINT, is_existing_file
from mtprep.translation.documents import Languages, TranslateDocument

_SAMPLE_LINES = 2000
_MIN_RECORD_COUNT = 3
_FORMAT_NAMES = {
    TextFormat.TMX: "a TMX file",
    TextFormat.SUBSTATION: "an ASS or SSA subtitle file",
    TextFormat.HTML: "an HTML page",
    TextFormat.XML: "XML other than XLIFF",
}
# These match the start of a file.
_SIGNATURES = {
    "JSON": r'\s*+(?:\{\s*+"[^"\n]*+"\s*+:|\[\s*+(?:\{\s*+"|"[^"\n]*+"\s*+[,\]]))',
    "an Android resource file": r"\s*+<resources\b",
    "a LaTeX document": r"(?:\s|%.*+)*+\\documentclass\b",
    "an SBV subtitle file": r"\s*+\d:\d\d:\d\d\.\d+,\d:\d\d:\d\d\.\d+\n",
}
# These match most lines of a file.
_RECORDS = {
    "an Apple strings file": r'"[^"]*+" *= *".*";',
    "a properties, INI or TOML file": r"[A-Za-z][\w.-]++ *=.",
    "a YAML file": r"[a-z][a-z0-9_.-]*+:(?: |$)",
}
_COMMENT = re.compile(r"[#;\[]|/[/*]")
_CSV_HEADER = re.compile(r'"?[A-Za-z_]\w*+"?(?:([,;])"?[A-Za-z_]\w*+"?)++')
_SUFFIX_FORMATS = {
    **dict.fromkeys((".po", ".pot"), "PO"),
    **dict.fromkeys((".xlf", ".xliff"), "XLIFF"),
    ".srt": "SRT",
    ".vtt": "WebVTT",
}

logger = logging.getLogger(__name__)


def _is_table(lines: Sequence[str], path: StrPath) -> bool:
    """Whether `lines` have a constant number of columns, and a header or a table's suffix."""
    if not (Path(path).suffix.lower() in (".csv", ".tsv") or _CSV_HEADER.fullmatch(lines[0])):
        return False
    sample = [line[:1000].replace("\r", " ") for line in lines[:100]]
    column_counts = ({len(row) for row in csv.reader(sample, delimiter=d)} for d in ",;\t")
    return len(lines) > 1 and any(len(counts) == 1 and 1 not in counts for counts in column_counts)


def _name_unsupported_format(lines: Sequence[str], path: StrPath) -> str | None:
    if not (lines := list(filter(None, map(str.strip, lines)))):
        return None
    text = "\n".join(lines)
    for name, signature in _SIGNATURES.items():
        if re.match(signature, text):
            return name
    records = [line for line in lines if not _COMMENT.match(line)]
    for name, pattern in _RECORDS.items():
        match_count = sum(map(bool, map(re.compile(pattern).match, records)))
        if match_count >= max(_MIN_RECORD_COUNT, 0.75 * len(records)):
            return name
    return "a table (CSV or TSV)" if _is_table(lines, path) else None


def open_input(path: StrPath) -> tuple[TextFormat | None, Iterator[Block]]:
    """Return the format of the file `path`, or None for plain text, and its blocks.

    Raises MtprepError if it has a structured format that cannot be translated.
    """
    blocks = read_blocks(path, CONVERSION_BLOCK_BYTES)
    sample = list(islice(blocks, 1))
    # The writer of a pipe may wait for the translation of a line before it sends the next.
    if is_existing_file(path) or (sample and sample[0].text.lstrip().startswith("<?xml")):
        sample += islice(blocks, 1)
    lines = split_lines("".join(block.text for block in sample))[:_SAMPLE_LINES]
    text_format = detect_text_format(lines)
    name = _FORMAT_NAMES.get(text_format) if text_format else _name_unsupported_format(lines, path)
    if name:
        raise MtprepError(
            f"is {name}, which cannot be translated. Convert it to PO, XLIFF, SRT or WebVTT, or "
            "to text with one sentence a line",
            get_display_name(path),
        )
    return text_format, chain(sample, blocks)


def _select_format(text_format: TextFormat, lines: list[str]) -> tuple[str, TranslateDocument]:
    """Return the name of the format of the document with `lines`, and its translation function."""
    if text_format is TextFormat.PO:
        from mtprep.translation.documents.po import translate_po

        return "PO", translate_po
    if text_format is TextFormat.XLIFF:
        from mtprep.translation.documents.xliff import translate_xliff

        return "XLIFF", translate_xliff
    from mtprep.translation.documents.subtitles import is_webvtt, translate_subtitles

    return "WebVTT" if is_webvtt(lines) else "SRT", translate_subtitles


def _validate_output(output: StrPath, format_name: str, force: bool) -> None:
    suffix = Path(output).suffix.lower()
    if _SUFFIX_FORMATS.get(suffix, format_name) != format_name:
        message = f"has the suffix {suffix}, but the output is {format_name}, like the input"
        raise MtprepError(message, output)
    # Even an earlier output may have been corrected by a translator since.
    if not force and is_existing_file(output) and Path(output).stat().st_size:
        raise MtprepError(f"exists, and may have reviewed translations. {FORCE_HINT}", output)
    validate_writable_path(output)


def translate_document(
    translate_lines: Callable[[list[str]], list[str]],
    languages: Languages,
    text_format: TextFormat,
    blocks: Iterable[Block],
    path: StrPath,
    output: StrPath,
    force: bool,
) -> None:
    """Translate the `blocks` of the document `path` with `translate_lines`, and write `output`.

    An existing `output` is replaced only with `force`.
    """
    from mtprep.translation.documents.messages import MessageTranslator

    name = get_display_name(path)
    validate_no_input_overwrite([output], [path])
    translate_messages = MessageTranslator(translate_lines, languages.source)
    with add_error_location(name):
        lines = list(limit_document_size(s for block in blocks for s in split_lines(block.text)))
        format_name, translate_text = _select_format(text_format, lines)
        _validate_output(output, format_name, force)
        text = translate_text(lines, languages, translate_messages)
    with atomic_write(output) as stream:
        stream.write(text.encode())
    if not translate_messages.message_count:
        logger.warning("%s: has no untranslated text", name)
    if fallback_lines := sorted(set(translate_messages.fallback_lines)):
        logger.warning(
            "%s: to keep their codes valid, messages were translated in chunks: %s (lines %s)",
            name,
            f"{len(fallback_lines):,}",
            ", ".join(map(str, fallback_lines[:10])) + (", ..." if fallback_lines[10:] else ""),
        )
