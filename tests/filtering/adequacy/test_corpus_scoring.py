"""Adaptation, thresholds, shifts, streaming and the adequacy filters."""

import random
from itertools import batched, product

import numpy as np
import pytest
from support.travel import read_travel_lines

from mtprep.corpus.parallel.pairs import Pairs
from mtprep.filtering.adequacy import streaming
from mtprep.filtering.adequacy.filters import ADEQUACY_FILTERS, find_reasons
from mtprep.filtering.adequacy.lexical.adaptation import FOLD_COUNT, adapt_scorer, assign_folds
from mtprep.filtering.adequacy.lexical.classifier import score_candidates
from mtprep.filtering.adequacy.lexical.encoding import encode_pairs
from mtprep.filtering.adequacy.lexical.model import load_default_model
from mtprep.filtering.adequacy.results import THRESHOLD, combine_scores
from mtprep.filtering.adequacy.shifts import UNKNOWN_OFFSET, compute_posteriors, detect_shifts
from mtprep.filtering.adequacy.thresholds import ThresholdPolicy, select_threshold
from mtprep.filtering.chain import FilterChain
from mtprep.filtering.measures import measure_pairs

ENGLISH, MYANMAR = read_travel_lines("train.en"), read_travel_lines("train.my")
POLICY = ThresholdPolicy(max_loss=0.01, minimum=-2.0, maximum=-0.5)


def encode_batch(batch):
    return encode_pairs(*zip(*batch, strict=True))


def score_lines(english, myanmar, batch_size=10_000):
    batches = batched(zip(english, myanmar, strict=True), batch_size)
    return np.hstack([results for _, results in streaming.score_batches(batches, encode_batch)])


def compute_last_log_odds(extra_pairs, fold_offset=0):
    """Return the log-odds of the last of `extra_pairs`, adapted to them and the travel text."""
    pairs = encode_batch([*zip(ENGLISH, MYANMAR, strict=True), *extra_pairs])
    scorer, rows = adapt_scorer(load_default_model(), pairs), np.array([pairs.pair_count - 1])
    folds = (assign_folds(scorer, pairs.english) + fold_offset) % FOLD_COUNT
    return score_candidates(scorer, *pairs, rows, rows, folds)[0, 0]


def test_pair_and_its_duplicates_are_not_evidence_for_it():
    pair = ("Zorbix quaffle snerd.", "ဖွမ်းညှော့ ဂျွိုင်ထျူ ဠွဲ။")
    copies = [(f"{index}. {pair[0].upper()}", pair[1]) for index in range(50)]
    alone = compute_last_log_odds([pair])
    assert alone < compute_last_log_odds([pair], fold_offset=1) - 2  # With its own counts.
    assert compute_last_log_odds([*copies, *[pair] * 50]) == pytest.approx(alone, abs=0.2)


def test_other_pairs_teach_an_unknown_word():
    pair, term = ("Zorbix.", "ဖွမ်းညှော့။"), "ဖွမ်းညှော့ "
    examples = [(f"Zorbix {en}", term + my) for en, my in zip(ENGLISH[:20], MYANMAR, strict=False)]
    assert compute_last_log_odds([*examples, pair]) > compute_last_log_odds([pair]) + 2


def test_word_list_with_no_evidence_is_kept():
    rng = random.Random(0)
    english = ["".join(rng.choices("bdfgklmnprstaeiou", k=7)) for _ in range(300)]
    syllables = ["".join(parts) for parts in product("ဃဈဋဌဍဎဠ", ("ွိုး", "ှော့", "ျွံ", "ြွဲ့"))]
    myanmar = ["".join(rng.choices(syllables, k=3)) for _ in english]
    assert (find_reasons(score_lines(english, myanmar)) != "").mean() < 0.02


@pytest.mark.parametrize("noise_fraction", [0.0, 0.05, 0.1])
def test_threshold_drops_about_max_loss_of_clean_pairs(noise_fraction):
    rng = np.random.default_rng(0)
    clean, noise = rng.normal(3, 2, 50_000), rng.normal(-6, 2, 50_000)
    corpus = np.hstack([clean, noise[: int(noise_fraction * len(noise))]])
    threshold = select_threshold(corpus, rng.normal(-6, 2, 5000), POLICY)
    assert (clean < threshold).mean() == pytest.approx(POLICY.max_loss, abs=0.004)


def test_threshold_has_a_maximum_and_a_minimum():
    noise = np.linspace(-9, -3, 100)
    clean = np.linspace(3, 9, 100)
    assert select_threshold(np.hstack([clean, noise]), noise, POLICY) == POLICY.maximum
    assert select_threshold(clean, noise, POLICY) == POLICY.minimum
    assert select_threshold(np.linspace(3, 9, 5), noise, POLICY) == POLICY.minimum


def test_posteriors_equal_enumeration_of_paths():
    rng = np.random.default_rng(0)
    likelihoods, transitions = rng.random((5, 3), np.float32), rng.dirichlet(np.ones(3), 3)
    expected = np.zeros((5, 3))
    for path in product(range(3), repeat=5):
        probability = transitions[(0, *path[:-1]), path].prod() * likelihoods[range(5), path].prod()
        expected[range(5), path] += probability
    expected /= expected.sum(axis=1, keepdims=True)
    assert compute_posteriors(likelihoods, transitions) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("offset", "expected"), [(1, 1), (-4, -4), (5, 5), (-10, -10), (30, UNKNOWN_OFFSET)]
)
def test_detect_shifts_finds_the_stretch_and_its_offset(offset, expected):
    partners = np.arange(200)
    partners[50:90] += offset
    partners[[10, 120, 121]] = -1

    def score_rows(english_rows, myanmar_rows):
        return np.float32(np.where(partners[english_rows] == myanmar_rows, 8, -8))

    _, offsets = detect_shifts(score_rows(np.arange(200), np.arange(200)), score_rows)
    assert offsets.tolist() == [0] * 50 + [expected] * 40 + [0] * 110


def test_translation_inside_a_shifted_stretch_is_kept():
    def score_rows(english_rows, myanmar_rows):
        is_match = np.where(
            english_rows < 50, myanmar_rows == english_rows + 1, myanmar_rows == english_rows
        )
        return np.float32(np.where(is_match | (english_rows == 20), 8, -8))

    _, offsets = detect_shifts(score_rows(np.arange(99), np.arange(99)), score_rows)
    assert offsets.tolist() == [1] * 20 + [0] + [1] * 29 + [0] * 49


def test_stretch_with_no_evidence_is_not_shifted():
    log_odds = np.full(500, -0.3, np.float32)
    _, offsets = detect_shifts(log_odds, lambda rows, _: log_odds[rows])
    assert not offsets.any()


def test_filters_give_each_type_of_noise_its_reason():
    english, myanmar = list(ENGLISH), list(MYANMAR)
    myanmar[200:230] = MYANMAR[201:231]
    english[50], myanmar[50] = (
        "The doctor gave the children medicine.",
        "ရထားက ဘူတာကို ည ၉ နာရီမှာ ရောက်တယ်။",
    )
    english[90] = "The doctor came to our village yesterday and gave the children some medicine."
    myanmar[90] = "ဆရာဝန်က မနေ့က ရွာကို"
    results = score_lines(english, myanmar)
    lines = [line.encode() for line in english]
    measures = measure_pairs(Pairs(english, myanmar, []), lines, lines)
    chain = FilterChain(ADEQUACY_FILTERS)
    assert set(chain.apply_filters(measures)) == {""}
    reasons = chain.apply_filters(measures._replace(adequacy=results))
    assert reasons.tolist() == find_reasons(results).tolist()
    assert ((combine_scores(results) < THRESHOLD) == (reasons != "")).all()
    assert (reasons[50], reasons[90]) == ("misaligned", "truncated")
    assert set(reasons[202:228]) == {"shifted"}
    assert set(results["offset"][202:228]) == {-1}
    assert (np.delete(reasons, [50, 90, *range(200, 230)]) != "").mean() < 0.02


def test_shift_is_found_across_windows_of_bounded_size(monkeypatch):
    monkeypatch.setattr(streaming, "MAX_WINDOW_PAIRS", 200)
    myanmar = [*MYANMAR[:198], *MYANMAR[199:231], *MYANMAR[230:]]
    batches, read_batches, results = list(batched(zip(ENGLISH, myanmar, strict=True), 50)), [], []

    def encode_and_record(batch):
        read_batches.append(batch)
        return encode_batch(batch)

    for index, (batch, batch_results) in enumerate(
        streaming.score_batches(batches, encode_and_record)
    ):
        assert batch is batches[index]
        assert len(batch_results) == len(batch)
        assert len(read_batches) - index <= 1.5 * 200 / 50
        results.append(batch_results)
    assert len(results) == len(batches)
    assert set(np.hstack(results)["offset"][199:228]) == {-1}


def test_results_do_not_depend_on_batch_size():
    assert score_lines(ENGLISH, MYANMAR, 37).tolist() == score_lines(ENGLISH, MYANMAR).tolist()


def test_accuracy_on_unseen_domain(data):
    english, myanmar = (
        (data / f"flores/dev.{language}").read_text("utf-8").splitlines()
        for language in ("en", "my")
    )
    is_misaligned = np.arange(len(english)) % 10 == 0
    myanmar = np.where(is_misaligned, np.roll(myanmar, 333), myanmar).tolist()
    is_dropped = find_reasons(score_lines(english, myanmar)) != ""
    assert is_dropped[is_misaligned].mean() >= 0.98
    assert is_dropped[~is_misaligned].mean() <= 0.017
