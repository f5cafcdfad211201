"""Parsing TSV, CSV and `source ||| target` into records of cells."""

import csv
import re
from _csv import Reader
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

from mtprep.corpus.parallel import Record, validate_cell_count
from mtprep.errors import MtprepError
from mtprep.files import join_lines
from mtprep.files.reading import MAX_LINE_CHARACTERS
from mtprep.text import MYANMAR
from mtprep.text.scripts import has_latin_letter, has_myanmar_letter

_TAB, _BARS = "\t", "|||"
# Earlier ones win ties: later ones occur in sentences.
_DELIMITERS = (_TAB, _BARS, ";", ",")
_TSV_CELL = re.compile(r'"(?P<quoted>(?:[^"]|"")*+)"(?=[\t\n])|[^\t\n]+')
_WITH_DOUBLED_QUOTES = re.compile(r'"[^"]*+(?:""[^"]*+)++"')
_UNCLOSED_CELL = re.compile(r'"(?:[^"]|"")*+')
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')
_BILINGUAL_BOUNDARY = (
    rf"(?<=[!-~])\ ?(?:{{0}})\ ?[{MYANMAR}]|(?<=[{MYANMAR}])\ ?(?:{{0}})\ ?[A-Za-z]"
)
# The maximum lookahead for a closing quote, which a TSV of raw sentences may not have.
MAX_CELL_LINES = 1000

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


def _create_csv_reader(lines: Iterable[str], delimiter: str, strict: bool = True) -> Reader:
    text = (line.replace("\r", " ") + "\n" for line in lines)
    return csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _has_cell_quoting(sample_lines: list[str]) -> bool:
    """Return whether the quotes in a TSV's `sample_lines` are cell quoting rather than text.

    A spreadsheet leaves no quote unescaped, and quotes either all cells or only those that need it.
    """
    text = join_lines(sample_lines)
    cells = list(_TSV_CELL.finditer(text))
    for index, cell in enumerate(cells):
        if cell["quoted"] is None and '"' in cell[0]:
            if not _UNCLOSED_CELL.fullmatch(text, cell.start()):
                return False
            del cells[index:]  # The sample ends inside this cell.
            break
    quoted = [cell["quoted"] for cell in cells if cell["quoted"] is not None]
    unquoted_text = "".join(cell[0] for cell in cells if cell["quoted"] is None)
    if not quoted:
        return False
    widths = {line.count(_TAB) for line in sample_lines if line.strip()}
    if len(widths) == 1 and any("\n" in cell for cell in quoted):
        return False  # One sentence opened a quotation, and a later one closed it.
    if not has_myanmar_letter(unquoted_text):
        return True
    special_characters = re.compile('["\t\n]' if "," in unquoted_text else '["\t\n,;]')
    return all(map(special_characters.search, quoted))


def _count_rows_by_width(rows: Iterable[list[str]]) -> Counter[int]:
    """Count the `rows` that have Myanmar and at least two cells, by their cell count."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for cells in rows:
            widths[len(cells)] += len(cells) > 1 and any(map(has_myanmar_letter, cells))
    return widths


def _count_regular_rows(sample_lines: list[str], delimiter: str) -> int:
    # Tabs and bars are rare in sentences, so they are not penalised for uneven rows.
    if delimiter in (_TAB, _BARS):
        return _count_rows_by_width(line.split(delimiter) for line in sample_lines).total()
    rows = _create_csv_reader(sample_lines, delimiter, False)
    # Myanmar prose has commas too, but rarely a whole cell without Myanmar.
    bilingual_rows = (cells for cells in rows if not all(map(has_myanmar_letter, cells)))
    return max(_count_rows_by_width(bilingual_rows).values(), default=0)


def detect_delimiter(sample_lines: list[str]) -> str | None:
    """Return the delimiter that splits `sample_lines` most consistently, or None if none does."""
    for line_number, line in enumerate(sample_lines, 1):
        validate_cell_count(line.count(_TAB) + 1, line_number)
    counts = {delimiter: _count_regular_rows(sample_lines, delimiter) for delimiter in _DELIMITERS}
    best_delimiter = max(counts, key=counts.__getitem__)
    return (
        best_delimiter
        if 3 * counts[best_delimiter] > sum(map(has_myanmar_letter, sample_lines))
        else None
    )


class _RecordParser:
    """Parses each record independently, so later records may be quoted unlike the sample.

    `_is_quoted` is true if `sample_lines` use spreadsheet quoting, which is assumed for every CSV.
    Otherwise quotes are text, unless a record is complete only when parsed as quoted.
    """

    def __init__(self, lines: Iterable[str], sample_lines: list[str], delimiter: str) -> None:
        self._lines, self._lookahead = iter(lines), deque[str]()
        self._delimiter = delimiter
        self._is_quoted = delimiter != _TAB or _has_cell_quoting(sample_lines)
        self._has_raw_quotes = not self._is_quoted and any('"' in line for line in sample_lines)
        rows: Iterable[list[str]] = (line.split(delimiter) for line in sample_lines)
        if self._is_quoted:
            rows = _create_csv_reader(sample_lines, delimiter, False)
        widths = +_count_rows_by_width(rows)
        self._column_count = max(widths, key=widths.__getitem__, default=2)
        other_delimiters = "|".join(re.escape(other) for other in _DELIMITERS if other != delimiter)
        self._other_delimiter = re.compile(_BILINGUAL_BOUNDARY.format(other_delimiters))
        self._line_number = 1

    def _read_line(self) -> str | None:
        return self._lookahead.popleft() if self._lookahead else next(self._lines, None)

    def _is_full_row(self, line: str) -> bool:
        return line.count(self._delimiter) + 1 >= self._column_count

    def _is_bilingual_row(self, line: str) -> bool:
        return self._is_full_row(line) and has_myanmar_letter(line) and has_latin_letter(line)

    def _read_record_lines(self, record_lines: list[str]) -> Iterator[str]:
        """Yield the first of `record_lines`, and then further lines, which are appended to it."""
        yield record_lines[0]
        while len(record_lines) < MAX_CELL_LINES and (line := self._read_line()) is not None:
            record_lines.append(line)
            yield line

    def _validate_quoted_record(self, cells: list[str], record_lines: list[str]) -> None:
        """Raise MtprepError if the quotes of two sentences may have joined their rows."""
        if len(record_lines) > 1 and all(map(self._is_bilingual_row, filter(None, record_lines))):
            first_cell_line = next(cell for cell in cells if "\n" in cell).partition("\n")[0]
            if self._delimiter in first_cell_line:
                last_line = self._line_number + len(record_lines) - 1
                raise MtprepError(
                    f"opens a quote that closes on line {last_line}, but each of those lines also "
                    "reads as a pair. Quote the cells, and double the quotes inside them"
                )

    def _parse_quoted(self, line: str) -> tuple[list[str], int] | None:
        """Return the cells and the line count of the record, or None if its quotes are text."""
        record_lines = [line]
        try:
            cells = next(_create_csv_reader(self._read_record_lines(record_lines), self._delimiter))
        except csv.Error as error:
            if self._delimiter != _TAB or (self._is_quoted and not self._is_full_row(line)):
                raise MtprepError(
                    f"has a quote that is not closed within {MAX_CELL_LINES:,} lines, "
                    f"or is not doubled ({error})"
                ) from error
        else:
            if self._is_quoted:
                self._validate_quoted_record(cells, record_lines)
                return cells, len(record_lines)
            if len(record_lines) == 1:
                is_plain = line.count(_TAB) + 1 == len(cells)
            else:
                is_plain = self._is_full_row(line) and self._is_full_row(record_lines[-1])
            if not is_plain and len(cells) == self._column_count:
                return cells, len(record_lines)
        self._lookahead.extendleft(reversed(record_lines[1:]))
        return None

    def _split_plain(self, line: str) -> list[str]:
        cells = line.split(self._delimiter)
        if self._delimiter != _TAB:
            if line.startswith('{"'):
                raise MtprepError(
                    "is a JSON record, but line 1 is not. Remove any title or comment, "
                    "and give files of different formats separately, with --shards"
                )
            # A row is in another format only if it has another delimiter and its commas are prose.
            is_prose = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
            if is_prose and self._other_delimiter.search(line):
                raise MtprepError(
                    f"is not a row delimited by {self._delimiter!r}, as the first lines are. "
                    "Give files of different formats separately, with --shards"
                )
        elif '"' in line and not self._has_raw_quotes:
            pattern = _QUOTED_CELL if self._is_quoted else _WITH_DOUBLED_QUOTES
            return [c[1:-1].replace('""', '"') if pattern.fullmatch(c) else c for c in cells]
        return cells

    def _parse_record(self, line: str) -> tuple[list[str], int]:
        has_quotes = '"' in line and not line.startswith('{"')
        return (has_quotes and self._parse_quoted(line)) or (self._split_plain(line), 1)

    def __iter__(self) -> Iterator[Record]:
        try:
            while (line := self._read_line()) is not None:
                cells, line_count = self._parse_record(line)
                yield Record(self._line_number, cells)
                self._line_number += line_count
        except MtprepError as error:
            if error.path is None:
                error.line = self._line_number
            raise


def read_delimited(
    lines: Iterable[str], sample_lines: list[str], delimiter: str
) -> Iterator[Record]:
    """Yield the records of `lines`, split at `delimiter`. `sample_lines` is a prefix of them."""
    if delimiter == _BARS:
        return (Record(line_number, line.split(_BARS)) for line_number, line in enumerate(lines, 1))
    return iter(_RecordParser(lines, sample_lines, delimiter))
