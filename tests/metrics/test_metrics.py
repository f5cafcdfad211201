from itertools import product

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from mtprep.metrics.bleu import Bleu
from mtprep.metrics.chrf import Chrf
from mtprep.metrics.ribes import Ribes
from mtprep.metrics.significance import compute_confidence_intervals, compute_p_value
from mtprep.metrics.ter import Ter
from mtprep.metrics.wat import segment_wat_units

METRIC_PAIRS = [
    (Bleu(), sacrebleu.BLEU(tokenize="none", effective_order=True)),
    (Chrf(), sacrebleu.CHRF(word_order=2)),
    (Ter(), sacrebleu.TER()),
]
WORDS = st.sampled_from(["a", "B", "b", "cc", "(d)", "(e", ".", "f?!", "\u00a0", "ကျောင်း"])
SENTENCE = st.lists(WORDS, max_size=7).map(" ".join)
NON_BLANK_SENTENCE = SENTENCE.filter(str.strip)


def score_corpus(metric, hypotheses, references):
    return metric.score(metric.statistics([hypotheses], references).sum(axis=1))[0]


def build_mean_statistics(values):
    """Return statistics whose RIBES is the mean of `values`."""
    return np.stack([values, np.ones_like(values)], axis=-1).astype(float)


@pytest.mark.parametrize(("metric", "sacrebleu_metric"), METRIC_PAIRS)
@given(
    st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=4)
    | st.lists(st.tuples(SENTENCE, NON_BLANK_SENTENCE, NON_BLANK_SENTENCE), min_size=1, max_size=4)
)
def test_corpus_scores_match_sacrebleu(metric, sacrebleu_metric, rows):
    hypotheses, *references = zip(*rows, strict=True)
    expected = sacrebleu_metric.corpus_score(hypotheses, references).score
    assert score_corpus(metric, hypotheses, references) == pytest.approx(expected)


def shuffle_and_drop_words(words, rng):
    blocks = np.split(words, np.sort(rng.integers(len(words) + 1, size=4)))
    shuffled = np.concatenate([blocks[index] for index in rng.permutation(len(blocks))])
    return shuffled[rng.random(len(shuffled)) < 0.9]


@pytest.mark.parametrize(("metric", "sacrebleu_metric"), METRIC_PAIRS)
@pytest.mark.parametrize(
    ("length", "vocabulary_size", "max_length"),
    [(12, 3, 12), (30, 20, 30), (40, 4, 40), (70, 200, 70), (90, 30, 30), (130, 9, 2)],
)
def test_long_and_unequal_length_sentences_match_sacrebleu(
    metric, sacrebleu_metric, length, vocabulary_size, max_length
):
    """These cases hit TER's limits on the band width, shift distance and candidate count."""
    rng = np.random.default_rng(length)
    for _ in range(2):
        words = rng.integers(vocabulary_size, size=length).astype(str)
        pair = " ".join(shuffle_and_drop_words(words, rng)[:max_length]), " ".join(words)
        for hypothesis, reference in (pair, pair[::-1]):
            expected = sacrebleu_metric.corpus_score([hypothesis], [[reference]]).score
            assert score_corpus(metric, [hypothesis], [[reference]]) == pytest.approx(expected)


@pytest.mark.parametrize("metric", [Bleu(), Chrf(), Ter(), Ribes()])
def test_empty_second_reference_does_not_change_score(metric):
    hypotheses, reference = ["a b", "c d e"], ["a b c d e f g", "c d e"]
    expected = score_corpus(metric, hypotheses, [reference])
    assert score_corpus(metric, hypotheses, [reference, ["", " "]]) == expected


def test_interval_matches_standard_error_of_mean():
    values = np.random.default_rng(1).random(400)
    [[(low, high)]] = compute_confidence_intervals(
        [(Ribes(), build_mean_statistics(values)[None])], seed=0
    )
    margin = 1.96 * values.std() / 20
    assert (low, high) == pytest.approx((values.mean() - margin, values.mean() + margin), abs=0.003)


def test_p_value_matches_exact_permutation_test():
    baseline, system = np.random.default_rng(2).random((2, 10))
    differences = np.abs(np.array(list(product([1, -1], repeat=10))) @ (baseline - system))
    exact = np.mean(differences >= differences[0] - 1e-12)
    assert compute_p_value(
        Ribes(), build_mean_statistics(baseline), build_mean_statistics(system), seed=0
    ) == pytest.approx(exact, abs=0.015)


def test_one_differing_sentence_is_not_significant():
    baseline = np.random.default_rng(3).random(50)
    system = np.r_[baseline[:-1], 0]
    assert (
        compute_p_value(
            Ribes(), build_mean_statistics(baseline), build_mean_statistics(system), seed=0
        )
        == 1
    )


def test_consistent_improvement_is_significant():
    baseline = np.random.default_rng(4).random(50)
    assert (
        0
        < compute_p_value(
            Ribes(), build_mean_statistics(baseline), build_mean_statistics(baseline + 0.01), seed=0
        )
        < 0.001
    )


@pytest.mark.parametrize(
    "units",
    [
        "သ မ္မ တ",
        "မင်္ဂ လာ ပါ ။",
        "သင\u1037\u103a ကျော်",
        "b b c ၁ ၉ ၄ ၈ ခု နှစ်",
        "",
    ],
)
def test_line_is_lowercased_and_split_into_wat_units(units):
    assert segment_wat_units(units.replace(" ", "").upper()) == units
