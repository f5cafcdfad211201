"""Adapting the model to a corpus by cross-fitting, so that no pair is evidence for itself.

A pair's fold is a hash of its English words, so its duplicates are in the same fold. It is scored
with the model's counts plus those of the other folds.
"""

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.classifier import PairScorer, score_candidates
from mtprep.filtering.adequacy.lexical.encoding import EncodedPairs, hash_words
from mtprep.filtering.adequacy.lexical.estimation import (
    Pruning,
    TrainingPairs,
    estimate_counts,
    select_trainable_pairs,
)
from mtprep.filtering.adequacy.lexical.features import (
    CorpusProfile,
    compare_lengths,
    has_final_punctuation,
)
from mtprep.filtering.adequacy.lexical.lexicon import (
    Floats,
    LinkCounts,
    build_lexicon,
    compute_rates,
    inherit_associations,
)
from mtprep.filtering.adequacy.lexical.model import DEFAULT_PROFILE, AdequacyModel
from mtprep.kernels.jit import kernel
from mtprep.kernels.ragged import Ragged

FOLD_COUNT = 8
MIN_SAMPLE_PAIRS = 20
MAX_SAMPLE_TOKENS = 1_200_000
_PRUNING = Pruning(1.5, 0.004, 96)
_CORPUS_RATE_WEIGHT, _RATE_PRIOR_TOKENS = 0.5, 1000
_PAIR_WEIGHT = 16.0  # Of a pair of the corpus, relative to one that the model was trained on.
_MIN_LOG_ODDS = -2.5  # A pair with lower log-odds under the unadapted model is not learned from.
_PROFILE_PRIOR_PAIRS = 20  # The weight of DEFAULT_PROFILE.
_MIN_RATIO_DEVIATION, _MIN_OPEN_RATE = 0.12, 0.02
_DEVIATIONS_PER_MEDIAN_ERROR = 1.4826  # For a normal distribution.


def assign_folds(scorer: PairScorer, english: Ragged) -> NDArray[np.int64]:
    """Return the fold of `scorer` with which to score each row of `english`: int64 [row_count]."""
    return np.asarray(hash_words(english) % scorer.lexicon.lifts.shape[1])


@kernel
def _measure_pairs(pairs: EncodedPairs) -> NDArray[np.float64]:
    """Return [4, pair_count]: the results of `compare_lengths`, and whether each side is open."""
    english, myanmar = pairs
    values = np.empty((4, len(english.starts) - 1))
    for pair in range(values.shape[1]):
        english_tokens = english.values[english.starts[pair] : english.starts[pair + 1]]
        myanmar_tokens = myanmar.values[myanmar.starts[pair] : myanmar.starts[pair + 1]]
        values[0, pair], values[1, pair] = compare_lengths(english_tokens, myanmar_tokens)
        is_english_closed = has_final_punctuation(english_tokens)
        is_myanmar_closed = has_final_punctuation(myanmar_tokens)
        values[2, pair] = is_myanmar_closed > is_english_closed
        values[3, pair] = is_english_closed > is_myanmar_closed
    return values


def estimate_profile(pairs: EncodedPairs) -> CorpusProfile:
    """Return the profile of `pairs`, from statistics that a minority of noise changes little."""
    ratios, deviations, open_english, open_myanmar = _measure_pairs(pairs)
    mean = np.median(ratios)
    deviation = _DEVIATIONS_PER_MEDIAN_ERROR * np.median(abs(ratios - mean) / deviations)
    rates = np.maximum([open_english.mean(), open_myanmar.mean()], _MIN_OPEN_RATE)
    estimates = [mean, max(deviation, _MIN_RATIO_DEVIATION), *rates]
    weights = [pairs.pair_count, _PROFILE_PRIOR_PAIRS]
    return CorpusProfile(*np.average([estimates, DEFAULT_PROFILE], 0, weights).tolist())


def _sample_pairs(pairs: EncodedPairs, max_tokens: int) -> EncodedPairs:
    """Return `pairs` with distinct English, in the order of its hash, up to `max_tokens`."""
    indices = np.flatnonzero(select_trainable_pairs(pairs))
    indices = indices[np.unique(hash_words(pairs.english)[indices], return_index=True)[1]]
    return pairs.take_pairs(indices[pairs.token_counts[indices].cumsum() <= max_tokens])


def _interpolate_rates(prior: LinkCounts, adapted: LinkCounts) -> Floats:
    """Return `compute_rates(adapted)`, moved towards the rates in the counts added to `prior`.

    A token that is frequent only in this corpus matches by chance at this corpus's rate.
    """
    counts = adapted.myanmar.counts.copy()
    counts[: len(prior.myanmar.ids)] -= prior.myanmar.counts
    total = float(adapted.english.counts.sum() / FOLD_COUNT - prior.english.counts.sum())
    scale = _CORPUS_RATE_WEIGHT / (total + _PAIR_WEIGHT * _RATE_PRIOR_TOKENS)
    return np.asarray(scale * counts + (1 - scale * total) * compute_rates(adapted), np.float32)


def adapt_scorer(
    model: AdequacyModel,
    pairs: EncodedPairs,
    english: Ragged | None = None,
    max_sample_tokens: int = MAX_SAMPLE_TOKENS,
) -> PairScorer:
    """Return the scorer of `model`, adapted to `max_sample_tokens` of `pairs`, which may be noisy.

    It is valid only for the sentences in `english`, by default those of `pairs`. With fewer than
    MIN_SAMPLE_PAIRS plausible pairs, it is not adapted.
    """
    english = pairs.english if english is None else english
    sample = _sample_pairs(pairs, max_sample_tokens)
    rows = np.arange(sample.pair_count)
    log_odds = score_candidates(model.scorer, *sample, rows, rows, np.zeros_like(rows))
    sample = sample.take_pairs(np.flatnonzero(log_odds[:, 0] > _MIN_LOG_ODDS))
    if sample.pair_count < MIN_SAMPLE_PAIRS:
        return model.scorer
    weights = np.full(sample.pair_count, _PAIR_WEIGHT, np.float32)
    training = TrainingPairs(sample, weights, hash_words(sample.english) % FOLD_COUNT, FOLD_COUNT)
    links = estimate_counts(model.links, model.scorer.lexicon, 1.0, training, _PRUNING, english)
    lexicon = build_lexicon(links, _interpolate_rates(model.links, links))
    # The links to English tokens that are not in `english` were omitted.
    inherit_associations(lexicon.myanmar_classes, model.scorer.lexicon.myanmar_classes)
    return PairScorer(lexicon, estimate_profile(sample), model.network)
