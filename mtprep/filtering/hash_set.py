"""A set of 64-bit hashes that uses 8 bytes per hash, where a Python set uses about 100."""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]


class HashSet:
    """Stores at most log n sorted runs, each more than twice as long as the next."""

    def __init__(self) -> None:
        self._runs: list[Hashes] = []

    def contains(self, hashes: Hashes) -> NDArray[np.bool_]:
        """Return bool [hash_count]: whether each of `hashes` (uint64) is in the set."""
        is_present = np.zeros(len(hashes), np.bool_)
        for run in self._runs:
            is_present |= run.take(run.searchsorted(hashes), mode="clip") == hashes
        return is_present

    def add(self, hashes: Hashes) -> NDArray[np.bool_]:
        """Add `hashes` (uint64) in order, and return bool [hash_count]: whether each was new."""
        distinct, first_indices = np.unique(hashes, return_index=True)
        is_unseen = ~self.contains(distinct)
        run = distinct[is_unseen]
        while self._runs and len(self._runs[-1]) <= 2 * len(run):
            run = np.concatenate([self._runs.pop(), run])
            run.sort()
        if len(run):
            self._runs.append(run)
        is_new = np.zeros(len(hashes), np.bool_)
        is_new[first_indices[is_unseen]] = True
        return is_new
