"""Conversion of the records of a delimited file or a worksheet to pairs."""

import logging
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from mtprep.corpus.parallel import Record, Row, clean_cell, validate_cell_count
from mtprep.corpus.parallel.columns import ColumnSelection, select_columns
from mtprep.corpus.parallel.headers import find_header
from mtprep.errors import MtprepError
from mtprep.files.reading import peek_sample

# What pandas, spreadsheets and databases write for an empty cell.
_MISSING_VALUES = frozenset(["NaN", "nan", "<NA>", "#N/A", "NULL", "\\N"])


def _clean_records(records: Iterator[Record]) -> Iterator[Record]:
    for line, cells in records:
        validate_cell_count(len(cells), line)
        if any(cells := list(map(clean_cell, cells))):
            yield Record(line, cells)


def read_table(
    records: Iterator[Record], file_name: str, selection: ColumnSelection, is_grid: bool = False
) -> Iterator[Row]:
    """Yield a pair for each of `records`, except for titles, headers and empty rows.

    `selection` is the columns to read, or None to detect them. `file_name` is for log messages.
    `is_grid` is as for `find_header`.
    """
    sample_records, records = peek_sample(
        _clean_records(records), lambda record: sum(map(len, record.cells))
    )
    header, skipped_count = find_header(sample_records, is_grid)
    if skipped_count:
        last_line = sample_records[skipped_count - 1].line
        logging.getLogger(__name__).info("%s: the pairs start after line %d", file_name, last_line)
    if not (body := [cells for _, cells in sample_records[skipped_count:]]):
        return
    column_count = len(header) or Counter(map(len, body)).most_common(1)[0][0]
    sampled_cells = chain.from_iterable(map(enumerate, body))
    indices = select_columns(file_name, header or [""] * column_count, sampled_cells, selection)
    sorted_names = sorted(header)
    for line, cells in islice(records, skipped_count, None):
        # Concatenated files repeat their header, perhaps in another order.
        if len(cells) == len(header) and sorted(cells) == sorted_names:
            if cells != header:
                indices = cells.index(header[indices[0]]), cells.index(header[indices[1]])
                header = cells
            continue
        if any(cells[column_count:]):
            message = (
                f"has {len(cells)} cells, expected {column_count}. "
                "Quote any cell that contains the delimiter"
            )
            raise MtprepError(message, line=line)
        sides = (cells[index] if index < len(cells) else "" for index in indices)
        yield Row(line, *("" if side in _MISSING_VALUES else side for side in sides))
