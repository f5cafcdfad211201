"""Minimum error rate training (Och 2003): exact line searches that maximise BLEU.

Along a direction in weight space, each translation's score is a line: intercept + step * slope.
"""

from functools import partial
from itertools import cycle
from typing import NamedTuple

import numpy as np

from mtprep.concurrency.threads import map_ordered
from mtprep.kernels.jit import kernel, leaf_kernel
from mtprep.kernels.ragged import Array
from mtprep.metrics.bleu import Bleu
from mtprep.smt.tuning.pool import NBestPool

# A random restart rarely gives the best result, and is slower than starting at the current weights.
RESTART_COUNT = 3
_MIN_BLEU_GAIN = 1e-3
# The distance to step past the outermost breakpoint, if the best interval is unbounded.
_UNBOUNDED_MARGIN = 0.05


class _SearchAxis(NamedTuple):
    """A direction in weight space, and the slopes of the translations' scores along it."""

    direction: Array  # float64 [weight_count]
    slopes: Array  # float64 [translation_count]
    order: Array  # uint32 [translation_count] translations sorted by sentence, then by slope


def _create_axis(pool: NBestPool, sentence_indices: Array, direction: Array) -> _SearchAxis:
    slopes = (pool.feature_values * direction).sum(axis=1)
    return _SearchAxis(direction, slopes, np.lexsort((slopes, sentence_indices)).astype(np.uint32))


def _generate_directions(pool: NBestPool, rng: np.random.Generator) -> Array:
    """Return the coordinate axes, and up to as many random directions with uncorrelated effects.

    Most features grow with the output length, so changing a single weight usually lowers BLEU.
    """
    means = np.add.reduceat(pool.feature_values, pool.starts[:-1]) / np.diff(pool.starts)[:, None]
    centered = pool.feature_values - means[pool.sentence_indices]
    variances, basis = np.linalg.eigh(np.einsum("ij,ik->jk", centered, centered, dtype=float))
    has_variance = variances > 1e-9 * variances.max()
    rotation = np.linalg.qr(rng.normal(size=(has_variance.sum(),) * 2))[0]
    whitened = rotation @ (basis[:, has_variance] / np.sqrt(variances[has_variance])).T
    return np.vstack([np.eye(len(basis)), whitened / np.abs(whitened).sum(axis=1, keepdims=True)])


@leaf_kernel
def _remove_dominated_lines(lines: Array, intercepts: Array, output: Array) -> int:
    """Copy the `lines` that may be on the upper envelope to `output`, and return their number.

    `lines` has uint32 indices into `intercepts`, by ascending slope, and that order is preserved. A
    line is dominated if both a steeper and a flatter line have a higher intercept.
    """
    count, peak_index, max_intercept = 0, 0, -np.inf
    for index, line in enumerate(lines):
        if intercepts[line] > max_intercept:
            output[count], peak_index, max_intercept = line, index, intercepts[line]
            count += 1
    prefix_count, max_intercept = count, -np.inf
    for index in range(len(lines) - 1, peak_index, -1):
        line = lines[np.uint64(index)]
        if intercepts[line] > max_intercept:
            output[count], max_intercept = line, intercepts[line]
            count += 1
    for offset in range((count - prefix_count) // 2):
        left, right = prefix_count + offset, count - 1 - offset
        output[left], output[right] = output[right], output[left]
    return count


@kernel
def _compute_upper_envelopes(
    starts: Array, axis: _SearchAxis, intercepts: Array
) -> tuple[Array, Array]:
    """Return the translations on each sentence's upper envelope along `axis`, with breakpoints.

    A breakpoint is the step from which a translation is best; a sentence's first is -inf.
    starts: int64 [sentence_count + 1], translation offsets.
    intercepts: float64 [translation_count], the scores at step 0.
    """
    envelope, breakpoints = np.empty(len(intercepts), np.uint32), np.empty(len(intercepts))
    count = 0
    for sentence in range(len(starts) - 1):
        start, lines = count, axis.order[starts[sentence] : starts[sentence + 1]]
        # The envelope overwrites the remaining lines, but never beyond the one that is being read.
        for line in envelope[
            start : start + _remove_dominated_lines(lines, intercepts, envelope[start:])
        ]:
            step = -np.inf
            while count > start:
                top = envelope[count - 1]
                margin, slope_delta = (
                    intercepts[top] - intercepts[line],
                    axis.slopes[line] - axis.slopes[top],
                )
                step = margin / slope_delta if slope_delta else np.inf if margin >= 0 else -np.inf
                if step > breakpoints[count - 1]:
                    break
                count, step = count - 1, -np.inf
            if step < np.inf:
                envelope[count], breakpoints[count] = line, step
                count += 1
    return envelope[:count], breakpoints[:count]


def _run_line_search(pool: NBestPool, axis: _SearchAxis, scores: Array) -> tuple[float, float]:
    """Return the maximum BLEU along `axis`, and the step to the nearest interval that has it."""
    envelope, breakpoints = _compute_upper_envelopes(pool.starts, axis, scores)
    changes = np.flatnonzero(breakpoints > -np.inf)
    changes = changes[np.argsort(breakpoints[changes])]
    initial_statistics = pool.statistics[envelope[breakpoints == -np.inf]].sum(axis=0)
    deltas = pool.statistics[envelope[changes]] - pool.statistics[envelope[changes - 1]]
    bleus = Bleu().score(np.cumsum(np.vstack([initial_statistics, deltas]), axis=0))
    if not len(changes):
        return bleus[0], 0.0
    steps, outer_width = breakpoints[changes], 2 * _UNBOUNDED_MARGIN
    bounds = np.concatenate([steps[:1] - outer_width, steps, steps[-1:] + outer_width])
    bleus[np.diff(bounds) < 1e-9] = -1  # Such an interval is rounding error between breakpoints.
    midpoints = ((bounds[1:] + bounds[:-1]) / 2)[bleus == bleus.max()]
    return bleus.max(), midpoints[np.abs(midpoints).argmin()]


def _run_coordinate_ascent(
    pool: NBestPool, axes: list[_SearchAxis], order: Array, weights: Array
) -> tuple[float, Array]:
    """Search `axes` cyclically in `order` until none raises BLEU. Return BLEU and the weights."""
    weights = weights / (np.abs(weights).sum() or 1)
    bleu, scores = pool.compute_bleu(weights), pool.compute_scores(weights)
    axis_indices, converged_count = cycle(order), 0
    while converged_count < len(axes):
        axis = axes[next(axis_indices)]
        new_bleu, step = _run_line_search(pool, axis, scores)
        converged_count += 1
        if new_bleu > bleu + _MIN_BLEU_GAIN:
            bleu, converged_count = new_bleu, 1
            weights += step * axis.direction
            scores += step * axis.slopes
    return bleu, weights / (np.abs(weights).sum() or 1)


def run_mert(pool: NBestPool, weights: Array, rng: np.random.Generator, jobs: int | None) -> Array:
    """Return the L1-normalised weights with the best BLEU on `pool`.

    The search starts at `weights` (float64 [weight_count]) and at RESTART_COUNT points that are
    drawn from `rng`. It uses `jobs` threads.
    """
    create_axis = partial(_create_axis, pool, pool.sentence_indices)
    axes = list(map_ordered(create_axis, _generate_directions(pool, rng), jobs))
    starting_points = [weights, *rng.uniform(-1, 1, (RESTART_COUNT, len(weights)))]
    # Restarts are rarely best, so with a fixed axis order most seeds would give the same weights.
    optimize = partial(_run_coordinate_ascent, pool, axes, rng.permutation(len(axes)))
    return max(map_ordered(optimize, starting_points, jobs), key=lambda result: result[0])[1]
