"""Batch k-best MIRA (Cherry and Foster 2012): averaged updates from hope and fear translations."""

import numpy as np

from mtprep.kernels.jit import float_kernel, inline_kernel
from mtprep.kernels.ragged import Array
from mtprep.metrics.bleu import (
    HYPOTHESIS_LENGTH,
    MATCHES,
    MAX_NGRAM_ORDER,
    NGRAMS,
    REFERENCE_LENGTH,
    STATISTIC_COUNT,
)
from mtprep.smt.tuning.pool import NBestPool

EPOCH_COUNT = 30
_MAX_STEP = 0.01
_BACKGROUND_DECAY = 0.999


@inline_kernel
def _compute_gain(statistics: Array, background: Array) -> float:
    """Return the BLEU of one sentence's `statistics` added to those of the `background` corpus.

    Both are [STATISTICS]. BLEU is multiplied by the reference length, so that the effect of one
    sentence does not depend on the size of the background.
    """
    precision = 1.0
    for n in range(MAX_NGRAM_ORDER):
        matches = statistics[MATCHES + n] + background[MATCHES + n]
        precision *= matches / (statistics[NGRAMS + n] + background[NGRAMS + n])
    reference_length = statistics[REFERENCE_LENGTH] + background[REFERENCE_LENGTH]
    brevity_penalty = np.exp(
        min(
            0.0,
            1 - reference_length / (statistics[HYPOTHESIS_LENGTH] + background[HYPOTHESIS_LENGTH]),
        )
    )
    return float(reference_length * brevity_penalty * np.sqrt(np.sqrt(precision)))


@float_kernel
def _run_epoch(
    pool: NBestPool,
    order: Array,
    weights: Array,
    background: Array,
    weight_sums: Array,
    max_step: float,
) -> None:
    """Update `weights` once for each sentence of `pool` in `order`, by a step of up to `max_step`.

    The hope translation maximises score + gain, and the fear translation score - gain.
    weights, weight_sums: float64 [weight_count]. The weights are added after each sentence.
    background: float64 [STATISTICS], the decayed sum of the best translations' statistics.
    """
    for sentence in order:
        hope = fear = best = pool.starts[sentence]
        hope_score = fear_score = best_score = -np.inf
        for row in range(pool.starts[sentence], pool.starts[sentence + 1]):
            score, gain = pool.fixed_scores[row], _compute_gain(pool.statistics[row], background)
            for column in range(len(weights)):
                score += weights[column] * pool.feature_values[row, column]
            if score + gain > hope_score:
                hope, hope_score = row, score + gain
            if score - gain > fear_score:
                fear, fear_score = row, score - gain
            if score > best_score:
                best, best_score = row, score
        loss = _compute_gain(pool.statistics[hope], background) - _compute_gain(
            pool.statistics[fear], background
        )
        loss -= pool.fixed_scores[hope] - pool.fixed_scores[fear]
        squared_norm = 0.0
        for column in range(len(weights)):
            difference = pool.feature_values[hope, column] - pool.feature_values[fear, column]
            loss -= weights[column] * difference
            squared_norm += difference * difference
        step = min(max_step, loss / squared_norm) if loss > 0 and squared_norm > 0 else 0.0
        for column in range(len(weights)):
            weights[column] += step * (
                pool.feature_values[hope, column] - pool.feature_values[fear, column]
            )
            weight_sums[column] += weights[column]
        for column in range(STATISTIC_COUNT):
            background[column] = (
                _BACKGROUND_DECAY * background[column] + pool.statistics[best, column]
            )


def run_mira(pool: NBestPool, weights: Array, rng: np.random.Generator, jobs: int | None) -> Array:
    """Return the averaged weights of the epoch with the best BLEU on `pool`.

    Training starts at `weights` (float64 [weight_count]), and `rng` shuffles the sentences. `jobs`
    is unused; the signature is that of `run_mert`.
    """
    weights, weight_sums, background = (
        weights.copy(),
        np.zeros(len(weights)),
        np.ones(STATISTIC_COUNT),
    )
    sentence_count, averages = len(pool.starts) - 1, []
    for epoch in range(1, EPOCH_COUNT + 1):
        order = rng.permutation(sentence_count)
        _run_epoch(pool, order, weights, background, weight_sums, _MAX_STEP)
        averages.append(weight_sums / (epoch * sentence_count))
    return max(averages, key=pool.compute_bleu)
