import collections
import dataclasses
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow
import pytest
from support.prepared_corpora import (
    EXTRA_PAIRS,
    VALID_PAIRS,
    read_directory_contents,
    read_dropped_records,
    read_file_lines,
    write_parallel_files,
)
from support.tables import PAIRS

import mtprep
from mtprep import MtprepError
from mtprep.corpus.parallel.pairs import read_rows

ENGLISH, MYANMAR = map(list, zip(*PAIRS, strict=True))
COLUMNS = {"id": [1, 2, 3, 4], "my": MYANMAR, "en": ENGLISH}
NESTED = [{"translation": {"en": en, "my": my}} for en, my in PAIRS]
PairTuple = collections.namedtuple("PairTuple", "english myanmar")
PairRecord = dataclasses.make_dataclass("PairRecord", ["english", "myanmar"])


class Dataset:
    """The part of the interface of a Hugging Face dataset that mtprep uses."""

    column_names = tuple(COLUMNS)

    def with_format(self, format_type):
        assert format_type is None
        return self

    def iter(self, batch_size):
        for start in (0, 2):
            yield {name: values[start : start + 2] for name, values in COLUMNS.items()}


def read_pairs(table, columns=None):
    return [row[1:] for row in read_rows(table, columns)]


TABLES = {
    "pairs": lambda: PAIRS,
    "generator": lambda: zip(MYANMAR, ENGLISH, strict=True),
    "header": lambda: iter([["English", "Burmese"], *PAIRS]),
    "dictionaries": lambda: NESTED,
    "named tuples": lambda: [PairTuple(*pair) for pair in PAIRS],
    "dataclasses": lambda: [PairRecord(*pair) for pair in PAIRS],
    "columns": lambda: COLUMNS,
    "two lists": lambda: (ENGLISH, MYANMAR),
    "two series": lambda: (pd.Series(ENGLISH), pyarrow.array(MYANMAR)),
    "numpy": lambda: np.array(PAIRS),
    "pandas": lambda: pd.DataFrame(COLUMNS, index=[9, 3, 3, 1]),
    "pandas without names": lambda: pd.DataFrame(PAIRS, columns=["x", "x"]),
    "pandas nested": lambda: pd.DataFrame(NESTED),
    "polars": lambda: pl.DataFrame(NESTED),
    "polars lazy": lambda: pl.LazyFrame(COLUMNS),
    "arrow": lambda: pyarrow.Table.from_pylist(NESTED),
    "arrow stream": lambda: pyarrow.table(COLUMNS).to_reader(),
    "dataset": Dataset,
}


@pytest.mark.parametrize("name", TABLES)
def test_object_gives_its_pairs(name):
    assert read_pairs(TABLES[name]()) == PAIRS


def test_two_pairs_are_distinguished_from_two_columns():
    assert read_pairs(PAIRS[:2]) == read_pairs((ENGLISH[:2], MYANMAR[:2])) == PAIRS[:2]
    assert read_pairs([PAIRS[0], (None, "ရေ")], (1, 2)) == [PAIRS[0], ("", "ရေ")]


@pytest.mark.parametrize("missing", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT])
def test_missing_value_is_an_empty_side(missing):
    table = pd.DataFrame([*PAIRS, (missing, "ရေ"), ("None", "မရှိ")], dtype=object)
    assert read_pairs(table) == [*PAIRS, ("", "ရေ"), ("None", "မရှိ")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (None, "got None"),
        (3, "<int>: is not parallel text"),
        (b"train.tsv", "<bytes>: is not parallel text"),
        (io.StringIO("Tea"), "is not parallel text"),
        ([], "<list> has no pairs"),
        (iter(ENGLISH), "line 1: has an item of type str"),
        ([*PAIRS, None], "line 5: has an item of type NoneType"),
        ([*PAIRS, ("\ud800", "ရေ")], "line 5: has a lone surrogate"),
        ((ENGLISH, MYANMAR[:3]), "<sources> has 4, <targets> has 3"),
        (dict(PAIRS), "give its items"),
        ({"train": Dataset(), "test": Dataset()}, "has the splits train, test"),
        (pd.DataFrame({"en": ENGLISH}), "<DataFrame>: has no Myanmar column"),
    ],
    ids=range(12),
)
def test_invalid_object_error_names_the_cause(tmp_path, table, message):
    with pytest.raises(MtprepError, match=message):
        mtprep.prepare(table, tmp_path / "corpus")


def test_objects_with_markup_give_the_same_corpus_as_clean_files(tmp_path):
    splits = {"train": [*VALID_PAIRS, ("", "ရေ")], "dev": EXTRA_PAIRS, "test": [("", ""), PAIRS[1]]}
    files = {name: write_parallel_files(tmp_path, name, pairs) for name, pairs in splits.items()}
    train, dev, test = (
        [(f"<li><em>{en}</em></li>", f"<p>{my}<br>") for en, my in pairs]
        for pairs in splits.values()
    )
    mtprep.prepare(output=tmp_path / "expected", **files)
    actual = tmp_path / "actual"
    mtprep.prepare(pd.DataFrame(train), actual, dev=iter(dev), test=test)
    assert read_directory_contents(actual) == read_directory_contents(tmp_path / "expected")
    assert [record["line"] for record in read_dropped_records(actual)] == [4]
    assert len(read_file_lines(actual / "test.en")) == 2
    assert mtprep.check(train, dev=iter(dev), test=test) == mtprep.check(**files)
