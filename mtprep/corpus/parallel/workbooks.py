"""Reading pairs from every sheet of a workbook. Each sheet has its own header and columns."""

import logging
from collections.abc import Iterator
from typing import IO

from mtprep.corpus.parallel import Record, Row, clean_text
from mtprep.corpus.parallel.columns import ColumnSelection
from mtprep.corpus.parallel.tables import read_table
from mtprep.documents.xlsx import read_sheets
from mtprep.errors import MtprepError, add_error_location
from mtprep.files.reading import peek_sample
from mtprep.text.scripts import has_latin_letter, has_myanmar_letter

_log = logging.getLogger(__name__)


def _is_bilingual(record: Record) -> bool:
    cells = list(filter(None, record.cells))
    has_both_scripts = any(map(has_myanmar_letter, cells)) and any(map(has_latin_letter, cells))
    return len(cells) > 1 and has_both_scripts


def read_workbook(file: IO[bytes], file_name: str, selection: ColumnSelection) -> Iterator[Row]:
    """Yield the pairs of the xlsx `file`, from the columns in `selection` if it is not None.

    A pair's line is its row number, plus the last line of the preceding sheets. A sheet with no
    bilingual row is skipped, with a warning that names `file_name`.
    """
    line_offset = 0
    for sheet in read_sheets(file, file_name):
        sample_records, records = peek_sample(
            (Record(number, list(map(clean_text, cells))) for number, cells in sheet.rows),
            lambda record: sum(map(len, record.cells)),
        )
        sheet_name = f"{file_name}, sheet {sheet.name!r}"
        if not any(map(_is_bilingual, sample_records)):
            if sample_records:
                _log.warning("%s: skipped, because no row has English and Myanmar", sheet_name)
            continue
        if line_offset:
            _log.info("%s: row 1 is counted as line %d", sheet_name, line_offset + 1)
        row_number = 0
        with add_error_location(sheet_name):
            for row_number, *sides in read_table(records, sheet_name, selection, is_grid=True):
                yield Row(line_offset + row_number, *sides)
        line_offset += row_number
    if not line_offset:
        raise MtprepError("has no visible sheet with English and Myanmar in the same row")
