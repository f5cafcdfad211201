"""Reading one file with both languages. Its format is detected from its content."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain

from mtprep.corpus.parallel import Row
from mtprep.corpus.parallel.columns import ColumnSelection
from mtprep.corpus.parallel.delimited import detect_delimiter, read_delimited
from mtprep.corpus.parallel.records import read_json_lines, read_parquet
from mtprep.corpus.parallel.tables import read_table
from mtprep.corpus.parallel.units import convert_bilingual_units, convert_tmx_units
from mtprep.documents.detection import TextFormat, detect_text_format
from mtprep.documents.tmx import read_tmx_units
from mtprep.errors import MtprepError, add_error_location
from mtprep.files import StrPath, get_display_name
from mtprep.files.binary import BinaryFormat, detect_binary_format, open_seekable
from mtprep.files.reading import peek_sample, read_chunks, read_lines
from mtprep.text.forms.win_fonts import WIN_FONT_MESSAGE, is_win_font_text
from mtprep.text.scripts import has_myanmar_letter

_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*"|[\[{]\s*$|\[\s*\{)')
_JSON_ARRAY = re.compile(r"\s*\[\s*(?:\{|$)")


def _read_document(lines: Iterator[str], text_format: TextFormat, file_name: str) -> Iterator[Row]:
    if text_format is TextFormat.TMX:
        return convert_tmx_units(read_tmx_units(lines))
    if text_format is TextFormat.XLIFF:
        from mtprep.documents.xliff import read_xliff_units

        return convert_bilingual_units(read_xliff_units(lines), file_name)
    if text_format is TextFormat.PO:
        from mtprep.documents.po import read_po_units

        return convert_bilingual_units(read_po_units(lines), file_name)
    raise MtprepError(text_format.value)


def _read_text(
    lines: Iterator[str], file_name: str, columns: ColumnSelection, allow_monolingual: bool
) -> Iterator[Row]:
    sample_lines, lines = peek_sample(lines, len)
    first_line = next(filter(str.strip, sample_lines), None)
    if first_line is None:
        return iter(())
    if text_format := detect_text_format(sample_lines):
        return _read_document(lines, text_format, file_name)
    if _JSON_ARRAY.match(first_line):
        raise MtprepError("is one JSON array. Save it as JSON Lines, with an object on each line")
    if _JSON.match(first_line):
        return read_json_lines(lines, file_name, columns)
    if delimiter := detect_delimiter(sample_lines):
        return read_table(read_delimited(lines, sample_lines, delimiter), file_name, columns)
    if not allow_monolingual and is_win_font_text(sample_lines):
        raise MtprepError(WIN_FONT_MESSAGE)
    if not (any(map(has_myanmar_letter, sample_lines)) or is_win_font_text(sample_lines)):
        raise MtprepError("has no Myanmar. If the languages are in two files, give both")
    if allow_monolingual:
        return (Row(line_number, "", line) for line_number, line in enumerate(lines, 1))
    raise MtprepError(
        "is not TSV, CSV, JSON Lines or TMX with English and Myanmar, nor xlsx, Parquet, PO or "
        "XLIFF. If the languages are in two files, give both"
    )


def read_one_file(
    path: StrPath, columns: ColumnSelection, allow_monolingual: bool = False
) -> Iterator[Row]:
    """Yield the pairs in `path`, from the `columns` if they are specified.

    With `allow_monolingual`, a file that is not a table is read as Myanmar with empty English
    sides.
    """
    file_name = get_display_name(path)
    with add_error_location(file_name), closing(read_chunks(path)) as chunks:
        head = next(chunks, b"")
        binary_format = detect_binary_format(head)
        if binary_format is BinaryFormat.PARQUET:
            with open_seekable(path, head, chunks) as file:
                yield from read_parquet(file, file_name, columns)
        # The members that identify a workbook may come after `head`.
        elif binary_format in (BinaryFormat.XLSX, BinaryFormat.ZIP):
            from mtprep.corpus.parallel.workbooks import read_workbook

            with open_seekable(path, head, chunks) as file:
                yield from read_workbook(file, file_name, columns)
        else:
            lines = read_lines(path, chain([head], chunks))
            yield from _read_text(lines, file_name, columns, allow_monolingual)
