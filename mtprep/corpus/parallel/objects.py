"""Reading pairs from Python objects. Their libraries are recognised by interface, not imported."""

import dataclasses
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

from mtprep.corpus.parallel import Row, is_column_pair, list_paths
from mtprep.corpus.parallel.columns import ColumnSelection
from mtprep.corpus.parallel.headers import parse_language
from mtprep.corpus.parallel.records import format_value, read_records
from mtprep.errors import MtprepError, add_error_location
from mtprep.files.reading import create_unequal_lengths_error
from mtprep.languages import LANGUAGES

_BATCH_ROWS = 1024
_EXPECTED_INPUT = "expected one or two paths, a table, or an iterable of pairs or dictionaries"


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)


def _get_values(column: Any) -> Any:
    return column.to_pylist() if hasattr(column, "to_pylist") else column


def _zip_columns(columns: Sequence[Any], names: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    """Yield the rows of `columns`. If their lengths differ, raise an error with their `names`."""
    end = object()
    rows = zip_longest(*map(_get_values, columns), fillvalue=end)
    for row_count, row in enumerate(rows):
        if any(value is end for value in row):
            lengths = [row_count] * len(row)
            for remaining_row in chain([row], rows):
                lengths = [n + (v is not end) for n, v in zip(lengths, remaining_row, strict=True)]
            raise create_unequal_lengths_error(map(str, names), lengths)
        yield row


def _name_values(names: Iterable[Any], rows: Iterable[Iterable[Any]]) -> Iterator[dict[str, Any]]:
    """Yield each of `rows` as a dictionary. A name that repeats gets its column number."""
    keys: dict[str, None] = {}
    for number, name in enumerate(map(str, names), 1):
        keys[f"{name}.{number}" if name in keys else name] = None
    return (dict(zip(keys, row, strict=False)) for row in rows)


def _iter_mapping_rows(columns: Mapping[Any, Any]) -> Iterator[dict[str, Any]]:
    if any(hasattr(column, "column_names") for column in columns.values()):
        splits = ", ".join(map(str, columns))[:200]
        raise MtprepError(f"has the splits {splits}. Give one, such as dataset['train']")
    if not all(map(_is_collection, columns.values())):
        raise MtprepError(
            "must map column names to lists. For a mapping of pairs, give its items()"
        )
    return _name_values(columns, _zip_columns(list(columns.values()), columns))


def _iter_items(table: Any) -> Iterable[Any]:
    """Return the rows of `table`, in constant memory where its library allows."""
    table_type = type(table)  # An instance of pandas also has its columns as attributes.
    if hasattr(table_type, "itertuples"):  # pandas
        return _name_values(table.columns, table.itertuples(index=False, name=None))
    if hasattr(table_type, "collect_schema"):  # polars
        return table.lazy().collect().iter_rows(named=True)  # type: ignore[no-any-return]
    if hasattr(table_type, "with_format"):  # Hugging Face
        if isinstance(table, Mapping):
            return _iter_mapping_rows(table)
        return chain.from_iterable(
            map(_iter_mapping_rows, table.with_format(None).iter(_BATCH_ROWS))
        )
    if hasattr(table_type, "to_batches"):  # An Arrow table or dataset
        return chain.from_iterable(map(_iter_items, table.to_batches()))
    if hasattr(table_type, "read_next_batch"):  # An Arrow stream
        return chain.from_iterable(map(_iter_items, table))
    if hasattr(table_type, "to_pylist"):  # An Arrow batch or array
        batches = (table.slice(start, _BATCH_ROWS) for start in range(0, len(table), _BATCH_ROWS))
        return chain.from_iterable(batch.to_pylist(maps_as_pydicts="lossy") for batch in batches)
    if isinstance(table, Mapping):
        return _iter_mapping_rows(table)
    if not _is_collection(table) or isinstance(table, io.IOBase):
        raise MtprepError(f"is not parallel text: {_EXPECTED_INPUT}")
    return table  # type: ignore[no-any-return]


def _convert_item(item: Any, item_number: int) -> dict[Any, Any] | list[Any]:
    if isinstance(item, dict | list):
        return item
    if isinstance(item, Mapping):
        return dict(item)
    if hasattr(item, "_asdict"):
        return dict(item._asdict())
    if dataclasses.is_dataclass(item):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    if _is_collection(item):
        return list(item)
    message = f"has an item of type {type(item).__name__}, expected a pair or a dictionary"
    raise MtprepError(message, line=item_number)


def _is_header(record: object) -> bool:
    """Return whether `record` is a list with language names, as `csv.reader` yields first."""
    if not isinstance(record, list) or not all(isinstance(cell, str) for cell in record):
        return False
    return set(LANGUAGES) <= {parse_language(cell) for cell in record if cell.isascii()}


def _iter_records(table: Any) -> Iterator[tuple[int, Any]]:
    header = None
    for item_number, item in enumerate(_iter_items(table), 1):
        record: Any = _convert_item(item, item_number)
        if item_number == 1 and _is_header(record):
            header = record
        elif header and isinstance(record, list):
            yield item_number, next(_name_values(header, [record]))
        else:
            yield item_number, record


def read_object(table: Any, selection: ColumnSelection) -> Iterator[Row]:
    """Yield a pair for each row of `table`, from the columns in `selection` if it is not None.

    A pair's line is its position, from 1. Two columns are read like a source and a target file.
    """
    names = list_paths(table)
    if is_column_pair(table):
        for line, values in enumerate(_zip_columns(table, names), 1):
            sides = []
            for name, value in zip(names, values, strict=True):
                with add_error_location(name, line):
                    if _is_collection(value):
                        raise MtprepError(f"has an item of type {type(value).__name__}, not str")
                    sides.append(format_value(value))
            yield Row(line, *sides)
        return
    with add_error_location(names[0]):
        yield from read_records(_iter_records(table), str(names[0]), selection)
