"""Count-based pruning of n-grams."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from mtprep.errors import MtprepError
from mtprep.lm.estimation.counting import Level, Records
from mtprep.lm.vocabulary import RESERVED, Ids


class Pruning:
    """The count thresholds `prune`, extended with their last value to a model of `order`.

    An n-gram is retained if its count exceeds the threshold of its order. Thresholds are
    non-decreasing, so the context and the suffix of a retained n-gram are also retained.
    """

    def __init__(self, prune: Sequence[int], order: int) -> None:
        thresholds = list(prune) or [0]
        if len(thresholds) > order:
            raise MtprepError(
                f"{len(thresholds)} pruning thresholds are too many for order {order}, expected at "
                "most one per order"
            )
        actual = " ".join(map(str, thresholds))
        if min(thresholds) < 0:
            raise MtprepError(f"pruning thresholds must be 0 or more, got {actual}")
        if thresholds != sorted(thresholds):
            raise MtprepError(
                "pruning thresholds must never fall from one order to the next (as in 0 0 1), "
                f"got {actual}"
            )
        self.thresholds = thresholds + thresholds[-1:] * (order - len(thresholds))

    def _is_unpruned(self, n: int) -> bool:
        return n == 0 or self.thresholds[n - 1] == 0

    def compute_keep_mask(self, ngrams: Records, n: int) -> NDArray[np.bool_]:
        """Return which `ngrams` of order `n` are retained, as bool [ngram_count].

        The 1-grams of reserved words are always retained.
        """
        if self._is_unpruned(n):
            return np.ones(len(ngrams), np.bool_)
        keep_mask: NDArray[np.bool_] = ngrams["occurrences"] > self.thresholds[n - 1]
        return keep_mask | (ngrams["word"] < len(RESERVED)) if n == 1 else keep_mask

    def count_retained_ngrams(self, level: Level, n: int) -> int:
        """Return the number of retained n-grams in `level`, which has order `n`."""
        if self._is_unpruned(n):
            return level.boundaries[-1]
        return sum(
            int(self.compute_keep_mask(ngrams, n).sum()) for _, ngrams in level.iterate_partitions()
        )

    def build_index_map(self, level: Level, n: int) -> Callable[[Ids], Ids]:
        """Return a function from indices in `level`, of order `n`, to indices after pruning.

        Its result is valid only for retained n-grams.
        """
        if self._is_unpruned(n):
            return np.asarray
        new_indices, count = np.empty(level.boundaries[-1], np.int32), 0
        for span, ngrams in level.iterate_partitions():
            keep_mask = self.compute_keep_mask(ngrams, n)
            new_indices[span] = np.cumsum(keep_mask) + (count - 1)
            count += int(keep_mask.sum())
        return new_indices.take
