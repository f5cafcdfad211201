"""Reading the cells of Excel workbooks, with python-calamine."""

import datetime
import logging
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mtprep.documents import validate_compression_ratio
from mtprep.errors import MtprepError
from mtprep.files.binary import BinaryFormat

# calamine allocates 32 bytes for each cell of the rectangle that encloses a sheet's values.
MAX_SHEET_CELLS = 50_000_000
MAX_EXPANDED_BYTES = 1 << 31

_ROW_NUMBER = re.compile(rb"""[<:]row\s[^<>]*?\br\s*=\s*["'](\d+)""")
# A cell that has content. Formatted empty cells often extend to the last column.
_CELL_REFERENCE = re.compile(
    rb"""[<:]c\s[^<>]*?\br\s*=\s*["']([A-Za-z]+)(\d+)[^<>]*+(?<!/)>(?!</)"""
)
_CELL_WITHOUT_REFERENCE = re.compile(rb"c(?<=[<:]c)(?![^<>]*\sr\s*=)[\s>]")
_SHARED_STRING_INDEX = re.compile(rb"""t=["']s["'][^<>]*+>\s*<(?:\w+:)?v>(\d{1,9})<""")
_SHARED_STRING_START = re.compile(rb"<(?:\w+:)?si[\s/>]")
_UNCALCULATED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")

_log = logging.getLogger(__name__)


class Sheet(NamedTuple):
    """A worksheet. `rows` yields each row's number, from 1, and its cells, from column A."""

    name: str
    rows: Iterator[tuple[int, list[str]]]


def _parse_column_number(letters: bytes) -> int:
    column_number = 0
    for letter in letters[:8].upper():
        column_number = 26 * column_number + letter - ord("A") + 1
    return column_number


def _validate_sheet_extent(xml: bytes) -> None:
    row_count, column_letters = 0, set[bytes]()
    for reference in _CELL_REFERENCE.finditer(xml):
        column_letters.add(reference[1])
        row_count = max(row_count, int(reference[2][:12]))
    column_count = max(map(_parse_column_number, column_letters), default=0)
    if _CELL_WITHOUT_REFERENCE.search(xml):  # It follows the previous cell.
        rows = re.split(rb"[<:]row[\s>]", xml)
        column_count += max(len(re.findall(rb"<(?:\w+:)?c[\s/>]", row)) for row in rows)
        row_numbers = (int(number[:12]) for number in _ROW_NUMBER.findall(xml))
        row_count = max(row_count, max(row_numbers, default=0) + len(rows))
    if row_count * column_count > MAX_SHEET_CELLS:
        raise MtprepError(
            f"has a sheet whose values span {row_count:,} rows and {column_count:,} columns, "
            f"above the limit of {MAX_SHEET_CELLS:,} cells. Delete any cell far from the table"
        )


def _validate_expanded_size(expanded_bytes: int, compressed_bytes: int) -> None:
    validate_compression_ratio(expanded_bytes, compressed_bytes)
    if expanded_bytes > MAX_EXPANDED_BYTES:
        raise MtprepError(
            f"expands to {expanded_bytes:,} bytes, above the limit of {MAX_EXPANDED_BYTES:,}. "
            "Save it as CSV"
        )


def _validate_archive(archive: zipfile.ZipFile, file_name: str) -> None:
    """Raise MtprepError if `archive` is not a workbook, or if it would exhaust memory."""
    members = archive.infolist()
    if not any(re.fullmatch(r"xl[/\\]workbook\.xml", member.filename) for member in members):
        raise MtprepError(BinaryFormat.ZIP.value)
    compressed_bytes = sum(member.compress_size for member in members)
    _validate_expanded_size(sum(member.file_size for member in members), compressed_bytes)
    string_sizes: list[int] = []
    string_bytes = formula_count = 0
    for member in sorted(members, key=lambda item: "sharedstrings" not in item.filename.lower()):
        xml = archive.read(member)
        if b"<!ENTITY" in xml:
            raise MtprepError(f"declares an XML entity in {member.filename[:60]!r}")
        if "sharedstrings" in member.filename.lower():
            string_sizes = list(map(len, _SHARED_STRING_START.split(xml)[1:]))
        elif b"sheetData" in xml:
            _validate_sheet_extent(xml)
            # calamine copies a shared string into each cell that uses it.
            indices = map(int, _SHARED_STRING_INDEX.findall(xml))
            string_bytes += sum(string_sizes[i] for i in indices if i < len(string_sizes))
            formula_count += len(_UNCALCULATED_FORMULA.findall(xml))
    _validate_expanded_size(string_bytes, compressed_bytes)
    if formula_count:
        _log.warning(
            "%s: %d formula cell(s) have no stored value, and are read as empty. "
            "Saving the workbook in a spreadsheet program stores their values",
            *(file_name, formula_count),
        )


def _format_cell(value: object) -> str:
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")  # calamine leaves this escape in rich text.
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # The precision that Excel shows.
    if isinstance(value, datetime.time) and not value.second:
        return value.isoformat("minutes")
    return str(value)


def _read_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    """Yield the non-empty rows. A cell that is merged over several rows is repeated in each."""
    if sheet.start is None:
        return
    padding = [""] * sheet.start[1]
    merges = sorted(
        (merge for merge in sheet.merged_cell_ranges if merge[1][0] > merge[0][0]), reverse=True
    )
    merged_cells: dict[int, tuple[int, str]] = {}  # The last row index and the text, by column.
    for row_index, values in enumerate(sheet.iter_rows()):
        cells = padding + list(map(_format_cell, values))
        if not any(cells):
            continue
        for column_index, (last_row_index, text) in list(merged_cells.items()):
            if row_index > last_row_index:
                del merged_cells[column_index]
            else:
                cells[column_index] = text
        while merges and merges[-1][0][0] <= row_index:
            (first_row_index, column_index), (last_row_index, _) = merges.pop()
            if first_row_index == row_index and column_index < len(cells):
                merged_cells[column_index] = last_row_index, cells[column_index]
        yield row_index + 1, cells


@contextmanager
def _convert_errors() -> Iterator[None]:
    try:
        yield
    except MtprepError:
        raise
    except Exception as error:  # zipfile, its decompressors and calamine share no exception class.
        raise MtprepError(f"is not a valid xlsx workbook: {str(error)[:200]}") from error


def read_sheets(file: IO[bytes], file_name: str) -> Iterator[Sheet]:
    """Yield the visible worksheets in `file`. A formula gives its stored value, an error "".

    `file_name` is for log messages. One sheet at a time is held in memory.
    """
    with _convert_errors():
        with zipfile.ZipFile(file) as archive:
            _validate_archive(archive, file_name)
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
    for metadata in workbook.sheets_metadata:
        if metadata.visible != SheetVisibleEnum.Visible:
            _log.warning("%s: skipped the hidden sheet %r", file_name, metadata.name)
        elif metadata.typ == SheetTypeEnum.WorkSheet:
            with _convert_errors():
                sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
            yield Sheet(metadata.name, _read_rows(sheet))
