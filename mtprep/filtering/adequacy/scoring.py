"""Scoring consecutive pairs against thresholds that are calibrated on those pairs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.adaptation import assign_folds
from mtprep.filtering.adequacy.lexical.classifier import PairScorer, score_candidates
from mtprep.filtering.adequacy.lexical.encoding import EncodedPairs
from mtprep.filtering.adequacy.lexical.lexicon import Floats
from mtprep.filtering.adequacy.results import RESULT_DTYPE, Results
from mtprep.filtering.adequacy.shifts import detect_shifts
from mtprep.filtering.adequacy.thresholds import ThresholdPolicy, select_threshold
from mtprep.kernels.ragged import Ragged, build_ranges

_NOISE_SAMPLE_RANGE = (300, 3000)
_SECOND_HALF_FRACTION = 0.4  # Of synthetic truncated pairs. They keep their final punctuation.

# Words, names and short strings have their own thresholds: they have less evidence, and would bear
# all the loss of a corpus that also has sentences.
_MAX_SHORT_TOKENS = (5, 20)  # English and Myanmar.
# For long pairs, and for short pairs.
_ALIGNMENT_POLICIES = (ThresholdPolicy(0.005, -4.5, -0.7), ThresholdPolicy(0.002, -6.0, -2.0))
_COMPLETENESS_POLICIES = (ThresholdPolicy(0.0025, -5.5, -1.0), ThresholdPolicy(0.001, -6.0, -2.5))


class _Evidence(NamedTuple):
    """Per pair: the two results of `compute_log_odds`, and whether the pair is short."""

    alignment: Floats
    completeness: Floats
    is_short: NDArray[np.bool_]


def _compute_evidence(
    scorer: PairScorer, pairs: EncodedPairs, folds: NDArray[np.int64]
) -> _Evidence:
    rows, (max_english, max_myanmar) = np.arange(pairs.pair_count), _MAX_SHORT_TOKENS
    alignment, completeness = score_candidates(scorer, *pairs, rows, rows, folds).T
    is_short = (pairs.english.lengths <= max_english) & (pairs.myanmar.lengths <= max_myanmar)
    is_headword = pairs.english.lengths == 1  # Its Myanmar may be a long definition.
    return _Evidence(alignment, completeness, is_short | is_headword)


def _halve_rows(
    sentences: Ragged, is_halved: NDArray[np.bool_], rng: np.random.Generator
) -> Ragged:
    """Return `sentences` with only the first or the second half of the rows in `is_halved`."""
    lengths = np.where(is_halved, (sentences.lengths + 1) // 2, sentences.lengths)
    skipped = (sentences.lengths - lengths) * (rng.random(len(lengths)) < _SECOND_HALF_FRACTION)
    indices, starts = build_ranges(sentences.starts[:-1] + skipped, lengths)
    return Ragged(sentences.values[indices], starts)


def _score_synthetic_noise(
    scorer: PairScorer, pairs: EncodedPairs, folds: NDArray[np.int64], indices: NDArray[np.int64]
) -> tuple[_Evidence, _Evidence]:
    """Return the evidence of misaligned and of truncated copies of a sample of `indices`.

    Partners are from the same one of `folds`, so that neither side has been learned from.
    """
    rng = np.random.default_rng(0)
    if len(indices):
        indices = rng.choice(indices, np.clip(len(indices), *_NOISE_SAMPLE_RANGE))
    indices = indices[np.argsort(folds[indices], kind="stable")]
    english, myanmar = pairs.take_pairs(indices)
    misaligned = EncodedPairs(english, pairs.myanmar.take_rows(np.roll(indices, 1)))
    is_english = rng.random(len(indices)) < 0.5
    truncated = EncodedPairs(
        _halve_rows(english, is_english, rng), _halve_rows(myanmar, ~is_english, rng)
    )
    return (
        _compute_evidence(scorer, misaligned, folds[indices]),
        _compute_evidence(scorer, truncated, folds[indices]),
    )


def _compute_margins(
    field: str,
    evidence: _Evidence,
    is_eligible: NDArray[np.bool_],
    noise: _Evidence,
    policies: tuple[ThresholdPolicy, ThresholdPolicy],
) -> Floats:
    """Return the `field` of `evidence` minus the thresholds that its eligible pairs determine."""
    log_odds: Floats = getattr(evidence, field)
    long_threshold, short_threshold = (
        select_threshold(
            log_odds[is_eligible & (evidence.is_short == is_short)],
            getattr(noise, field)[noise.is_short == is_short],
            policy,
        )
        for is_short, policy in zip((False, True), policies, strict=True)
    )
    return log_odds - np.where(evidence.is_short, short_threshold, long_threshold).astype(
        np.float32
    )


def score_corpus(scorer: PairScorer, pairs: EncodedPairs) -> Results:
    """Return the results [pair_count] of `scorer` for the consecutive `pairs`."""
    folds = assign_folds(scorer, pairs.english)

    def score_alignment(english_rows: NDArray[np.int64], myanmar_rows: NDArray[np.int64]) -> Floats:
        return score_candidates(scorer, *pairs, english_rows, myanmar_rows, folds)[:, 0]

    evidence = _compute_evidence(scorer, pairs, folds)
    results = np.empty(pairs.pair_count, RESULT_DTYPE)
    results["shift_probability"], results["offset"] = detect_shifts(
        evidence.alignment, score_alignment
    )
    is_eligible = (results["offset"] == 0) & pairs.find_bilingual_pairs()
    misaligned, truncated = _score_synthetic_noise(
        scorer, pairs, folds, np.flatnonzero(is_eligible)
    )
    margins = _compute_margins("alignment", evidence, is_eligible, misaligned, _ALIGNMENT_POLICIES)
    completeness_margins = _compute_margins(
        "completeness", evidence, is_eligible & (margins >= 0), truncated, _COMPLETENESS_POLICIES
    )
    results["score"] = np.exp(-np.logaddexp(0, -np.minimum(margins, completeness_margins)))
    results["is_truncated"] = evidence.completeness < evidence.alignment
    return results
