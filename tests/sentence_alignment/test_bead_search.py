"""The lattice and the band against exhaustive search."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from mtprep.sentence_alignment import lattice
from mtprep.sentence_alignment.band import _find_best_path, create_full_band


def enumerate_paths(scores, row=0, column=0, is_gap=False, can_switch=True):
    """Yield the log-weight and the beads of every path from a cell."""
    if (row, column) == (scores.shape[0] - 1, scores.shape[1] - 1):
        yield lattice.BOUNDARY_GAP_SCORE * is_gap, ()
    steps = [(0, 0, lattice.SWITCH_SCORE, not is_gap, ())] if can_switch else []
    skip_score = lattice.GAP_STEP_SCORE if is_gap else lattice.SKIP_SCORE
    steps += [(1, 0, skip_score, is_gap, ()), (0, 1, skip_score, is_gap, ())]
    if not is_gap:
        for shape, size in enumerate(lattice.SHAPES.tolist()):
            bead = row, column, shape
            steps.append((*size, float(scores[bead]), False, (bead,)))
    for height, width, score, next_is_gap, beads in steps:
        if row + height < scores.shape[0] and column + width < scores.shape[1]:
            paths = enumerate_paths(
                scores, row + height, column + width, next_is_gap, height + width > 0
            )
            for total, later_beads in paths:
                yield score + total, beads + later_beads


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (2, 5), (5, 2), (4, 4)])
def test_posteriors_equal_path_enumeration(shape):
    scores = np.random.default_rng(0).normal(-3, 3, (*shape, len(lattice.SHAPES)))
    scores = scores.astype(np.float32)
    weights, total = Counter(), 0.0
    for is_gap in (False, True):
        for score, beads in enumerate_paths(scores, is_gap=is_gap):
            weight = math.exp(score + lattice.BOUNDARY_GAP_SCORE * is_gap)
            total += weight
            weights.update(dict.fromkeys(beads, weight))
    expected = np.zeros(scores.shape)
    for bead, weight in weights.items():
        expected[bead] = weight / total
    flat_scores = scores.reshape(-1, len(lattice.SHAPES))
    actual, log_total = lattice.compute_posteriors(create_full_band(*shape), flat_scores)
    assert log_total == pytest.approx(math.log(total))
    assert actual.reshape(scores.shape) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_best_path_equals_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 7, 2).tolist()
    gains = rng.random((height, width), np.float32)
    matchings = [
        list(zip(rows, columns, strict=True))
        for count in range(1, min(height, width) + 1)
        for rows in combinations(range(height), count)
        for columns in combinations(range(width), count)
    ]
    expected = max(matchings, key=lambda cells: sum(gains[cell] for cell in cells))
    starts, ends = _find_best_path(create_full_band(height, width), gains.ravel())
    assert all(starts[row] <= column < ends[row] for row, column in expected)
    assert (starts[0], ends[-1]) == (0, width)
    assert set(starts[1:] - ends[:-1]) <= {-1, 0}
