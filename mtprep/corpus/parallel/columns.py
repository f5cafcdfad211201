"""Selection of the English and the Myanmar column of a table, from its first rows."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from mtprep.corpus.parallel.headers import (
    is_decisive_name,
    is_metadata_name,
    is_name_pair,
    parse_language,
)
from mtprep.errors import MtprepError
from mtprep.text.scripts import has_latin_letter, has_myanmar_letter, is_plausible_english

# The English and the Myanmar column, each by name or by number from 1.
type ColumnSelection = Sequence[str | int] | None

_IDENTIFIER = re.compile(r"(?=\S*?(?:[0-9_]|://))\S++")
_REMEDY = "Name the English and the Myanmar column with --columns, by header or number"


@dataclass
class _Column:
    """A column's index and name, and counts of its sampled cells."""

    index: int
    name: str
    myanmar_count: int = 0
    english_count: int = 0
    identifier_count: int = 0
    has_spaces: bool = False
    values: set[str] = field(default_factory=set)

    def add_cell(self, cell: str) -> None:
        """Update the counts with the non-empty `cell`."""
        has_myanmar = has_myanmar_letter(cell)
        self.myanmar_count += has_myanmar
        self.english_count += has_latin_letter(cell) and (
            not has_myanmar or is_plausible_english(cell)
        )
        self.identifier_count += bool(_IDENTIFIER.fullmatch(cell))
        self.has_spaces |= " " in cell
        self.values.add(cell)

    def is_metadata(self, myanmar: _Column) -> bool:
        """Return whether this column holds ids or labels for the sentences in `myanmar`."""
        # An English sentence may have several translations, so only many repeats indicate a label.
        min_repeats = 10 if self.has_spaces and len(self.values) > 1 else 2
        is_label = min_repeats * len(self.values) <= len(myanmar.values)
        is_id = 2 * self.identifier_count > self.english_count
        return is_label or is_id or is_metadata_name(self.name)

    def __str__(self) -> str:
        return repr(self.name[:40]) if self.name else str(self.index + 1)


def _select_column(language_name: str, *groups: list[_Column]) -> _Column:
    """Return the column of the first of `groups` that has exactly one.

    The last group has all the candidates, which the error for `language_name` lists.
    """
    for group in groups:
        if len(group) == 1:
            return group[0]
    if candidates := ", ".join(map(str, groups[-1][:10])):
        raise MtprepError(
            f"has several columns that could be {language_name}: {candidates}. {_REMEDY}"
        )
    raise MtprepError(f"has no {language_name} column. {_REMEDY}")


def _detect_columns(columns: list[_Column]) -> tuple[_Column, _Column]:
    min_count = max((column.myanmar_count for column in columns), default=0) / 2
    myanmar_columns = [column for column in columns if column.myanmar_count > min_count]
    other_columns = [column for column in columns if column.myanmar_count <= min_count]
    latin_columns = [column for column in other_columns if column.english_count > min_count]
    myanmar = _select_column(
        "Myanmar",
        [column for column in myanmar_columns if parse_language(column.name) == "my"],
        [
            c
            for c in myanmar_columns
            if any(is_name_pair(c.name, e.name) for e in latin_columns[:20])
        ],
        [column for column in myanmar_columns if not is_metadata_name(column.name)],
        myanmar_columns,
    )
    sentence_columns = [column for column in latin_columns if not column.is_metadata(myanmar)]
    # If it is the only candidate, a column of repeated sentences is not treated as labels.
    if (
        len(latin_columns) == 1
        and latin_columns[0].has_spaces
        and not is_metadata_name(latin_columns[0].name)
    ):
        sentence_columns = latin_columns
    named_columns = [column for column in other_columns if parse_language(column.name) == "en"]
    paired_columns = [
        column for column in sentence_columns if is_name_pair(column.name, myanmar.name)
    ]
    # A group of names is used only if all of its names are unambiguous.
    named_columns, paired_columns = (
        group if all(is_decisive_name(c.name, myanmar.name) for c in group) else []
        for group in (named_columns, paired_columns)
    )
    english = _select_column(
        "English",
        named_columns,
        paired_columns,
        sentence_columns,
        sentence_columns or (latin_columns if len(columns) == 2 or len(latin_columns) > 1 else []),
    )
    return english, myanmar


def _find_column(column_key: str, columns: list[_Column]) -> _Column:
    named_columns = [column for column in columns if column.name.lower() == column_key.lower()]
    if len(named_columns) == 1:
        return named_columns[0]
    if column_key.isdecimal() and 1 <= int(column_key[:9]) <= len(columns):
        return columns[int(column_key) - 1]
    names = ", ".join(column.name for column in columns if column.name)[:200]
    name_hint = f", or {names}" if names else ""
    raise MtprepError(f"has no column '{column_key[:60]}'. Expected 1 to {len(columns)}{name_hint}")


def _validate_selection(english: _Column, myanmar: _Column) -> None:
    if english.myanmar_count > max(english.english_count, myanmar.myanmar_count):
        error_detail = f"Myanmar in column {english}, which --columns gives as English"
    elif myanmar.english_count and not myanmar.myanmar_count:
        error_detail = f"no Myanmar in column {myanmar}, which --columns gives as Myanmar"
    else:
        return
    raise MtprepError(f"has {error_detail}. The order is English, then Myanmar")


def select_columns(
    file_name: str,
    names: Sequence[str],
    cells: Iterable[tuple[int, str]],
    selection: ColumnSelection,
) -> tuple[int, int]:
    """Return the indices of the English and the Myanmar column, and log any non-obvious choice.

    names: a name, or "", for each column of the file `file_name`.
    cells: the column index and the text of each cell in the first rows.
    selection: the columns that the user specified, or None to detect them.
    """
    columns = [_Column(index, name) for index, name in enumerate(names)]
    for index, cell in cells:
        if cell and index < len(columns):
            columns[index].add_cell(cell)
    if selection is not None:
        english, myanmar = (_find_column(str(column_key), columns) for column_key in selection)
        _validate_selection(english, myanmar)
        return english.index, myanmar.index
    english, myanmar = _detect_columns(columns)
    if len(columns) > 2:
        logging.getLogger(__name__).info(
            "%s: English is column %s, and Myanmar is column %s", file_name, english, myanmar
        )
    return english.index, myanmar.index
