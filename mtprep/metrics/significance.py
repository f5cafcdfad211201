"""Confidence intervals of scores, and significance tests of the difference between two systems."""

from collections.abc import Iterator, Sequence

import numpy as np

from mtprep.kernels.jit import kernel
from mtprep.kernels.ragged import Array
from mtprep.metrics.base import Floats, Metric

CONFIDENCE_LEVEL = 0.95
RESAMPLE_COUNT = 1000
TRIAL_COUNT = 10_000

# Small batches stay in the cache, and keep BLAS from starting threads that only slow it down.
_WEIGHT_BATCH_SIZE = 1 << 14
_MIN_BATCH_ROWS = 16
# Sums in a different order differ in their last bits, and must still count as ties.
_TIE_TOLERANCE = 1e-9


def _iterate_batch_sizes(row_count: int, sentence_count: int) -> Iterator[int]:
    """Yield the rows per batch, for a matrix of weights [row_count, sentence_count]."""
    batch_size = max(_MIN_BATCH_ROWS, _WEIGHT_BATCH_SIZE // sentence_count)
    return (min(batch_size, row_count - start) for start in range(0, row_count, batch_size))


@kernel
def _count_samples(samples: Array) -> Floats:
    """Return how often each sentence occurs in each row of `samples`, in the same shape.

    samples: uint32 [resample_count, sentence_count], sentence indices.
    """
    counts = np.zeros(samples.shape)
    for row in range(len(samples)):
        for sentence in samples[row]:
            counts[row, sentence] += 1
    return counts


def compute_confidence_intervals(
    metric_statistics: Sequence[tuple[Metric, Floats]], seed: int
) -> list[Floats]:
    """Return each metric's percentile bootstrap intervals, as float64 [system_count, 2].

    metric_statistics: each metric with its float64 [system_count, sentence_count, statistic_count].
    seed: determines the resamples, which are the same for all metrics and systems.
    """
    rng = np.random.default_rng(seed)
    statistics = np.concatenate([array for _, array in metric_statistics], axis=2)
    sentence_count = statistics.shape[1]
    totals = []
    for batch_size in _iterate_batch_sizes(RESAMPLE_COUNT, sentence_count):
        samples = rng.integers(sentence_count, size=(batch_size, sentence_count), dtype=np.uint32)
        totals.append(_count_samples(samples) @ statistics)
    ends = np.cumsum([array.shape[2] for _, array in metric_statistics])
    totals_by_metric = np.split(np.concatenate(totals, axis=1), ends[:-1], axis=2)
    tail = (1 - CONFIDENCE_LEVEL) / 2
    return [
        np.quantile(metric.score(metric_totals), [tail, 1 - tail], axis=1).T
        for (metric, _), metric_totals in zip(metric_statistics, totals_by_metric, strict=True)
    ]


def compute_p_value(metric: Metric, baseline: Floats, system: Floats, seed: int) -> float:
    """Return the two-sided p-value of a paired test of the difference in `metric`.

    This is approximate randomisation (Riezler and Maxwell, 2005): p is the fraction of trials in
    which randomly swapping the systems' sentences gives at least the observed difference. Unlike
    the paired bootstrap, it is valid for a few sentences, and gives p = 1 for identical systems.

    baseline, system: float64 [sentence_count, statistic_count], the two systems' statistics.
    seed: determines the swaps.
    """
    rng = np.random.default_rng(seed)
    differences = system - baseline
    sentence_count = len(differences)
    batch_shifts = []
    for batch_size in _iterate_batch_sizes(TRIAL_COUNT, sentence_count):
        random_bytes = rng.integers(
            256, size=(batch_size, (sentence_count + 7) // 8), dtype=np.uint8
        )
        is_swapped = np.unpackbits(random_bytes, axis=1, count=sentence_count)
        batch_shifts.append(is_swapped.astype(float) @ differences)
    # Row 0 has no swaps. It is the observed difference, and counts as a trial so that p is never 0.
    shifts = np.concatenate([np.zeros_like(differences[:1]), *batch_shifts])
    score_differences = np.abs(
        metric.score(system.sum(axis=0) - shifts) - metric.score(baseline.sum(axis=0) + shifts)
    )
    return float(np.mean(score_differences >= score_differences[0] - _TIE_TOLERANCE))
