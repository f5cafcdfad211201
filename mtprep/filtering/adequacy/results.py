"""The result of scoring a pair, as a numpy record. This module imports no kernel."""

import numpy as np
from numpy.typing import NDArray

THRESHOLD = 0.5  # A pair with a lower score is dropped.

RESULT_DTYPE = np.dtype(
    [
        ("score", np.float32),  # From 0 to 1, regardless of the neighbouring pairs.
        ("is_truncated", np.bool_),  # Whether truncation explains it better than misalignment.
        ("shift_probability", np.float32),  # Of being in a shifted stretch.
        ("offset", np.int8),  # From `detect_shifts`. It is 0 outside shifted stretches.
    ]
)
type Results = NDArray[np.void]


def create_accepting_results(pair_count: int) -> Results:
    """Return results that every filter accepts, for `pair_count` pairs that were not scored."""
    results = np.zeros(pair_count, RESULT_DTYPE)
    results["score"] = 1
    return results


def round_scores(scores: NDArray[np.float32]) -> NDArray[np.float64]:
    """Round `scores` down to four decimals, so that none rises to THRESHOLD."""
    return np.floor(scores.astype(np.float64) * 10_000) / 10_000


def combine_scores(results: Results) -> NDArray[np.float32]:
    """Return the adequacy score of each of `results`: below THRESHOLD if any filter drops it."""
    return np.asarray(np.minimum(results["score"], 1 - results["shift_probability"]), np.float32)
