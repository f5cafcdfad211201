"""Readers of parallel text, which is two files, one table or a Python object."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeIs, cast

from mtprep.errors import MtprepError
from mtprep.files import StrPath, ensure_path_list
from mtprep.text import MYANMAR

MAX_COLUMNS = 20_000  # A spreadsheet has at most 16,384.

_MYANMAR_CHARACTER = re.compile(f"[{MYANMAR}]")


class ArrowTable(Protocol):
    """An object with the Arrow stream interface, such as a DataFrame or an Arrow table."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


# One file with both languages, or the source and target files.
ParallelPaths = StrPath | tuple[StrPath, StrPath]
# Files, or an object that `objects.read_object` accepts.
ParallelInput = ParallelPaths | Iterable[Any] | ArrowTable


class Row(NamedTuple):
    """A sentence pair and its starting `line`. In a table's rows, `first_text` is the English."""

    line: int
    first_text: str
    second_text: str


class Record(NamedTuple):
    """The `cells` of one table record, and its starting `line`."""

    line: int
    cells: list[str]


def is_file_input(value: object) -> bool:
    """Return whether `value` is a path, or a tuple or list of paths."""
    items = value if isinstance(value, tuple | list) and value else [value]
    return all(isinstance(item, str | os.PathLike) for item in items)


def _is_mostly_myanmar(values: Sequence[object]) -> bool:
    texts = [value for value in values[:100] if isinstance(value, str) and value]
    return 2 * sum(bool(_MYANMAR_CHARACTER.search(text)) for text in texts) > len(texts)


def _is_column(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def is_column_pair(value: object) -> TypeIs[Sequence[Any]]:
    """Return whether `value` is (source sentences, target sentences), rather than two pairs."""
    if not (isinstance(value, tuple | list) and len(value) == 2 and all(map(_is_column, value))):
        return False
    if not all(isinstance(item, tuple | list) for item in value):
        return True
    is_long = max(map(len, value)) > 2
    first_is_myanmar, second_is_myanmar = map(_is_mostly_myanmar, value)
    is_complete = all(isinstance(cell, str) and cell for item in value for cell in item[:2])
    return first_is_myanmar != second_is_myanmar and (is_long or is_complete)


def list_paths(paths: ParallelInput) -> list[StrPath]:
    """Return the files of `paths`. An object has a name such as "<DataFrame>" in their place."""
    if is_file_input(paths):
        return ensure_path_list(cast(ParallelPaths, paths))
    return ["<sources>", "<targets>"] if is_column_pair(paths) else [f"<{type(paths).__name__}>"]


def clean_cell(cell: str) -> str:
    """Return `cell` on one line, without white space or a byte-order mark around it."""
    return cell.replace("\n", " ").strip(" \t\ufeff")


def clean_text(text: str) -> str:
    """`clean_cell` for `text` from a binary file or an escape, which may contain CR and NUL."""
    return clean_cell(text.replace("\r\n", " ").replace("\r", " ").replace("\0", " "))


def validate_cell_count(cell_count: int, line: int | None = None) -> None:
    """Raise MtprepError for `line` if `cell_count` exceeds MAX_COLUMNS."""
    if cell_count > MAX_COLUMNS:
        raise MtprepError(f"has more than the limit of {MAX_COLUMNS:,} columns", line=line)
