"""Reading pairs from records with keys: JSON Lines, Parquet and Python objects.

Each key is a column, and nested keys are joined by dots.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

from mtprep.corpus.parallel import Row, clean_text, validate_cell_count
from mtprep.corpus.parallel.columns import ColumnSelection, select_columns
from mtprep.corpus.parallel.headers import parse_language
from mtprep.documents.parquet import read_parquet_records
from mtprep.errors import MtprepError
from mtprep.files import parse_json_line
from mtprep.files.reading import MAX_LINE_CHARACTERS, peek_sample
from mtprep.text.scripts import has_myanmar_letter

MAX_DEPTH = 100
MAX_KEY_LENGTH = 1000

# The text of the missing and non-finite values of Python, NumPy and pandas.
_MISSING_VALUES = frozenset(["None", "nan", "NaN", "inf", "-inf", "<NA>", "NaT"])

type _Fields = dict[str, str]
type _Records = Iterator[tuple[int, _Fields]]


def format_value(value: object) -> str:
    """Return the scalar `value` as one line of text. A missing value or binary data gives ""."""
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):  # Some Parquet writers store text as binary.
            return format_value(value.decode())
        return ""
    if not isinstance(value, str):
        text = str(value)
        return "" if text in _MISSING_VALUES else clean_text(text)
    if len(value) > MAX_LINE_CHARACTERS:
        raise MtprepError(f"has a text longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise MtprepError(f"has a lone surrogate at offset {error.start}") from error
    return clean_text(value)


def _add_fields(fields: _Fields, value: Any, key: str, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise MtprepError(f"is nested deeper than the limit of {MAX_DEPTH} levels")
    if len(key) > MAX_KEY_LENGTH:
        raise MtprepError(f"has a key longer than the limit of {MAX_KEY_LENGTH:,} characters")
    if type(value) is not str and hasattr(value, "tolist"):  # A NumPy array or scalar.
        value = value.tolist()
    if not isinstance(value, dict | list | tuple):
        fields[key] = format_value(value)
    elif isinstance(value, dict) or not depth or not set(map(type, value)) <= {int, float}:
        # An embedding or a list of ids, which holds no text, is omitted.
        validate_cell_count(len(fields) + len(value))
        for name, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            _add_fields(fields, item, f"{key}.{name}" if key else str(name), depth + 1)


def _flatten_records(records: Iterable[tuple[int, Any]], is_json: bool = False) -> _Records:
    """Yield the line and the fields of each of `records`, which are JSON text if `is_json`."""
    for line, record in records:
        fields: _Fields = {}
        try:
            _add_fields(fields, parse_json_line(record) if is_json else record, "", 0)
        except MtprepError as error:
            raise MtprepError(error.message, line=line) from error
        yield line, fields


def _reject_renamed_keys(fields: _Fields, english_key: str, myanmar_key: str, line: int) -> None:
    """Raise MtprepError if a record lacks a side only because it has it under another key."""
    for key, text in fields.items():
        if key in (english_key, myanmar_key):
            continue
        if myanmar_key not in fields and has_myanmar_letter(text):
            expected_key = myanmar_key
        elif english_key not in fields and text and parse_language(key) == "en":
            expected_key = english_key
        else:
            continue
        raise MtprepError(
            f"has the key {key[:60]!r} instead of {expected_key[:60]!r}. "
            "Use the same keys in every record",
            line=line,
        )


def _select_keys(
    records: _Records, name: str, selection: ColumnSelection
) -> tuple[list[str], _Records]:
    """Return the English and the Myanmar key, or none if there is no record, and all `records`."""
    sample_records, records = peek_sample(
        records, lambda record: sum(map(len, record[1].values())) + len(record[1])
    )
    if not sample_records:
        return [], records
    indices: dict[str, int] = {}
    cells = [
        (indices.setdefault(key, len(indices)), text)
        for _, fields in sample_records
        for key, text in fields.items()
    ]
    keys = list(indices)
    return [keys[index] for index in select_columns(name, keys, cells, selection)], records


def _extract_pairs(keys: list[str], records: _Records) -> Iterator[Row]:
    for line, fields in records:
        english_key, myanmar_key = keys
        if english_key not in fields or myanmar_key not in fields:
            _reject_renamed_keys(fields, english_key, myanmar_key, line)
        yield Row(line, fields.get(english_key, ""), fields.get(myanmar_key, ""))


def read_records(
    records: Iterable[tuple[int, Any]], name: str, selection: ColumnSelection
) -> Iterator[Row]:
    """Yield a pair for each of `records`, which are a line number and a dictionary or a list.

    The two keys are those in `selection`, or are detected. `name` is for log messages.
    """
    return _extract_pairs(*_select_keys(_flatten_records(records), name, selection))


def read_json_lines(lines: Iterable[str], name: str, selection: ColumnSelection) -> Iterator[Row]:
    """`read_records` for the `lines` of a JSON Lines file."""
    texts = ((n, line.lstrip("\ufeff")) for n, line in enumerate(lines, 1) if line.strip())
    return _extract_pairs(*_select_keys(_flatten_records(texts, is_json=True), name, selection))


def read_parquet(file: IO[bytes], name: str, selection: ColumnSelection) -> Iterator[Row]:
    """`read_records` for the Parquet `file`. Only the sample is read with all columns."""
    sample_records = _flatten_records(enumerate(read_parquet_records(file), 1))
    keys, _ = _select_keys(sample_records, name, selection)
    return _extract_pairs(keys, _flatten_records(enumerate(read_parquet_records(file, keys), 1)))
