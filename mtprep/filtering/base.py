"""The interface of a filter, after OpusFilter's: `score` measures pairs, and `accept` decides."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.measures import Measures

type Mask = NDArray[np.bool_]


class PairFilter[Score: np.generic](ABC):
    """One reason to drop a sentence pair. `reason` is its name in dropped.jsonl."""

    reason: ClassVar[str]

    @abstractmethod
    def score(self, measures: Measures) -> NDArray[Score]:
        """Return a score [pair_count] for each pair in `measures`."""

    @abstractmethod
    def accept(self, scores: NDArray[Score]) -> Mask:
        """Return whether to keep each pair [pair_count], given its score."""
