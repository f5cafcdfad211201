"""The posterior probability of each bead, by the forward-backward algorithm over a band.

A bead pairs consecutive English sentences with consecutive Myanmar ones. A path is in one of two
states. In translated text, it takes beads and skips single sentences at a high cost. In a gap, such
as a missing chapter, it skips sentences almost freely.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.lexicon import Floats
from mtprep.kernels.jit import inline_kernel, kernel
from mtprep.sentence_alignment.band import Band, find_cell

# The English and the Myanmar sentence count of each bead shape.
SHAPES = np.array([(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (1, 4), (4, 1)])
# Log-probabilities. That of a step in a gap offsets the number of paths through it.
SKIP_SCORE, GAP_STEP_SCORE, SWITCH_SCORE, BOUNDARY_GAP_SCORE = -3.0, -0.7, -7.0, -2.0
_TRANSLATED, _GAP = range(2)
_NEGLIGIBLE_DIFFERENCE = 20.0


@inline_kernel
def _add_logs(first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    return high + math.log1p(math.exp(low - high)) if low > high - _NEGLIGIBLE_DIFFERENCE else high


@kernel
def _sum_paths(band: Band, scores: Floats, direction: int) -> NDArray[np.float64]:
    """Return [cell_count, 2]: the log of the total weight of the paths at each cell, by state.

    The paths are those from the first cell if `direction` is 1, or to the last if it is -1.
    """
    totals = np.empty((len(scores), 2))
    for row in range(len(band.starts)) if direction > 0 else range(len(band.starts) - 1, -1, -1):
        start, end = band.starts[row], band.ends[row]
        for column in range(start, end) if direction > 0 else range(end - 1, start - 1, -1):
            cell, translated, gap = find_cell(band, row, column), -np.inf, -np.inf
            if cell == (0 if direction > 0 else len(scores) - 1):
                translated, gap = 0.0, BOUNDARY_GAP_SCORE
            for step in range(2):
                other = find_cell(band, row - direction * step, column - direction * (1 - step))
                if other >= 0:
                    translated = _add_logs(translated, totals[other, _TRANSLATED] + SKIP_SCORE)
                    gap = _add_logs(gap, totals[other, _GAP] + GAP_STEP_SCORE)
            for shape in range(len(SHAPES)):
                other = find_cell(
                    band, row - direction * SHAPES[shape, 0], column - direction * SHAPES[shape, 1]
                )
                if other >= 0:
                    score = scores[min(cell, other), shape]
                    translated = _add_logs(translated, totals[other, _TRANSLATED] + score)
            totals[cell, _TRANSLATED] = _add_logs(translated, gap + SWITCH_SCORE)
            totals[cell, _GAP] = _add_logs(gap, translated + SWITCH_SCORE)
    return totals


@kernel
def compute_posteriors(band: Band, scores: Floats) -> tuple[Floats, float]:
    """Return the probability of each bead, and the log of the total weight of all paths.

    scores: float32 [cell_count, len(SHAPES)], the log-weight of each bead by its first cell, or
        minus infinity. The probabilities have the same shape.
    """
    forward, backward = _sum_paths(band, scores, 1), _sum_paths(band, scores, -1)
    total = _add_logs(forward[-1, _TRANSLATED], forward[-1, _GAP] + BOUNDARY_GAP_SCORE)
    posteriors = np.zeros_like(scores)
    for row in range(len(band.starts)):
        for column in range(band.starts[row], band.ends[row]):
            cell = find_cell(band, row, column)
            for shape in range(len(SHAPES)):
                end = find_cell(band, row + SHAPES[shape, 0], column + SHAPES[shape, 1])
                if end >= 0 and scores[cell, shape] > -np.inf:
                    context = forward[cell, _TRANSLATED] + backward[end, _TRANSLATED]
                    posteriors[cell, shape] = math.exp(context + scores[cell, shape] - total)
    return posteriors, total
