import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtprep.files.reading import read_lines
from mtprep.metrics.ribes import Ribes
from mtprep.metrics.suffix_array import build_lcp_array, build_suffix_array


def score_sentences(hypotheses, *references):
    return Ribes().statistics([hypotheses], references)[0, :, 0]


def find_occurrences(ngram, words):
    return [i for i in range(len(words)) if words[i : i + len(ngram)] == ngram]


def align_word_by_brute_force(i, hypothesis, reference):
    for width in range(len(hypothesis)):
        for start in (i - width, i):
            if start >= 0 and start + width < len(hypothesis):
                ngram = hypothesis[start : start + width + 1]
                matches = find_occurrences(ngram, reference)
                if len(matches) == len(find_occurrences(ngram, hypothesis)) == 1:
                    return matches[0] + i - start
    return None


def score_by_brute_force(hypothesis, reference):
    positions = [
        align_word_by_brute_force(i, hypothesis, reference) for i in range(len(hypothesis))
    ]
    positions = [position for position in positions if position is not None]
    if len(positions) < 2 and not len(positions) == len(reference) == 1:
        return 0
    pairs = [a < b for a, b in combinations(positions, 2)] or [True]
    brevity = min(1, math.exp(1 - len(reference) / len(hypothesis)))
    return sum(pairs) / len(pairs) * (len(positions) / len(hypothesis)) ** 0.25 * brevity**0.1


def test_scores_match_official_script(reference):
    hypotheses, references, expected = (
        list(read_lines(reference / "ribes" / name))
        for name in ("hyp.txt", "ref.txt", "sentence-scores.txt")
    )
    assert len(expected) == 606
    assert [f"{score:.6f}" for score in score_sentences(hypotheses, references)] == expected


@pytest.mark.parametrize("vocabulary_size", [1, 2, 3, 8, 40])
def test_scores_match_brute_force_on_random_pairs(vocabulary_size):
    rng = np.random.default_rng(vocabulary_size)
    sentences = [
        [f"w{n}" for n in rng.integers(vocabulary_size, size=rng.integers(25))] for _ in range(600)
    ]
    hypotheses, references = sentences[:300], sentences[300:]
    actual = score_sentences(list(map(" ".join, hypotheses)), list(map(" ".join, references)))
    assert actual == pytest.approx(list(map(score_by_brute_force, hypotheses, references)))


@settings(max_examples=300)
@given(st.lists(st.text("ab", min_size=1, max_size=8), max_size=5), st.randoms())
def test_scores_match_brute_force_on_permuted_phrases(phrases, rng):
    hypothesis, reference = "".join(phrases), "".join(rng.sample(phrases, len(phrases)))
    [actual] = score_sentences([" ".join(hypothesis)], [" ".join(reference)])
    assert actual == pytest.approx(score_by_brute_force(list(hypothesis), list(reference)))


@given(st.lists(st.integers(0, 2), max_size=40))
def test_suffix_and_lcp_arrays_match_naive_sort(values):
    symbols = [*(min(value, len(values) - 1) for value in values), len(values)]
    expected = sorted(range(len(symbols)), key=lambda i: symbols[i:])
    suffix_array, ranks = build_suffix_array(np.array(symbols, np.uint32))
    assert suffix_array.tolist() == expected
    lcp = build_lcp_array(np.array(symbols, np.uint32), suffix_array, ranks)
    for k in range(1, len(symbols)):
        pairs = zip(symbols[expected[k - 1] :], symbols[expected[k] :], strict=False)
        assert lcp[k] == [a == b for a, b in pairs].index(False)


def test_case_and_whitespace_type_are_ignored():
    assert score_sentences([" The\tÉcole\u00a0is\u2028open "], ["the école  is open"]) == [1]


def test_best_reference_is_selected_per_sentence():
    scores = score_sentences(["a b c", "a b c"], ["a b c", "c b a"], ["c b a", "a b c"])
    assert scores.tolist() == [1, 1]


def test_empty_hypothesis_scores_zero_and_empty_reference_is_excluded():
    totals = Ribes().statistics([["a b", "", "x"]], [["a b", "a b", ""]]).sum(axis=1)
    assert Ribes().score(totals) == [0.5]


def test_long_line_of_one_repeated_word_aligns_only_endpoints():
    # Only the whole line is unique, so only its first and last words align.
    line = "က " * 200_000
    assert score_sentences([line], [line]) == pytest.approx([(2 / 200_000) ** 0.25])


def test_pair_count_does_not_overflow_32_bits():
    line = " ".join(map(str, range(100_000)))
    assert score_sentences([line], [line]) == [1]


def test_embedded_line_feed_and_length_mismatch_raise_error():
    with pytest.raises(ValueError, match="line feed"):
        score_sentences(["a\nb"], ["a"])
    with pytest.raises(ValueError, match=r"equal lengths, got \[1, 2\]"):
        score_sentences(["a"], ["a", "b"])
