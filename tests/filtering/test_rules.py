import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtprep.corpus.factor_streams import extract_factor
from mtprep.factors import escape
from mtprep.filtering.dropped import format_dropped_record
from mtprep.filtering.hash_set import HashSet
from mtprep.text.scripts import is_plausible_english, is_plausible_myanmar


@given(st.lists(st.lists(st.integers(0, 40) | st.just(2**64 - 1))))
def test_hash_set_matches_builtin_set(batches):
    hashes, seen = HashSet(), set()
    for batch in batches:
        array = np.array(batch, np.uint64)
        assert hashes.contains(array).tolist() == [value in seen for value in batch]
        is_new = [value not in seen and value not in batch[:i] for i, value in enumerate(batch)]
        assert hashes.add(array).tolist() == is_new
        seen.update(batch)


@pytest.mark.parametrize(
    ("line", "english", "myanmar"),
    [
        ("Good morning.", True, False),
        ("Good morning ၁။", True, False),
        ("GOOD MORNING", True, False),
        ("ကျောင်းသွားမယ်။", False, True),
        ("Доброе утро", False, False),
        ("Say မင်္ဂလာပါ.", True, True),
        ("Microsoft Windows Server 2019 Datacenter ပါ", True, True),
        ("1948", True, True),
        ("B B C", True, True),
        ("U.S.A.", True, True),
        ("https://example.org/a", True, True),
    ],
)
def test_script_predicates_classify_lines(line, english, myanmar):
    assert (is_plausible_english(line), is_plausible_myanmar(line)) == (english, myanmar)


@given(st.text(st.sampled_from('=+-@,; "\\\t\r\x0c\x85\u2028aက')))
def test_dropped_records_are_reversible_single_lines_with_no_formula(text):
    [line] = format_dropped_record({"line": 3}, "empty", text, "").decode().splitlines()
    assert json.loads(line) == {"line": 3, "reason": "empty", "source": text, "target": ""}
    for delimiter in ",;\t":
        [cells] = csv.reader([line], delimiter=delimiter)
        assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)


@given(st.lists(st.lists(st.tuples(st.text("က|&a", min_size=1), st.sampled_from(["n", "ppm"])))))
def test_extract_factor_returns_one_factor_per_token(sentences):
    def format_corpus(format_token):
        return "".join(
            " ".join(format_token(escape(word), pos) for word, pos in sentence) + "\n"
            for sentence in sentences
        ).encode()

    factored = format_corpus(lambda word, pos: f"{word}|{pos}")
    assert extract_factor(factored, "word") == format_corpus(lambda word, _: word)
    assert extract_factor(factored, "pos") == format_corpus(lambda _, pos: pos)
