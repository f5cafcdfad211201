"""Filters that compare a pair with others, by the hashes of its sides."""

from typing import override

import numpy as np

from mtprep.filtering.base import Mask, PairFilter
from mtprep.filtering.hash_set import HashSet
from mtprep.filtering.measures import Measures
from mtprep.kernels.hashing import MULTIPLIER


class OverlapFilter(PairFilter[np.bool_]):
    """Drops a pair that shares a side with a dev or test pair."""

    reason = "overlap"

    def __init__(self) -> None:
        self._english_hashes, self._myanmar_hashes = HashSet(), HashSet()

    def add_held_out_pairs(self, measures: Measures) -> None:
        """Record the dev or test pairs in `measures`."""
        self._english_hashes.add(measures.english_hashes)
        self._myanmar_hashes.add(measures.myanmar_hashes)

    @override
    def score(self, measures: Measures) -> Mask:
        has_english = self._english_hashes.contains(measures.english_hashes)
        return has_english | self._myanmar_hashes.contains(measures.myanmar_hashes)

    @override
    def accept(self, scores: Mask) -> Mask:
        return ~scores


class SharedSideSampleFilter(PairFilter[np.bool_]):
    """Drops a candidate for dev or test that shares a side with an accepted candidate.

    `score` records its pairs.
    """

    reason = OverlapFilter.reason

    def __init__(self) -> None:
        self._english_hashes, self._myanmar_hashes = set[int](), set[int]()

    @override
    def score(self, measures: Measures) -> Mask:
        has_overlap = np.ones(len(measures.english_hashes), np.bool_)
        hashes = measures.english_hashes.tolist(), measures.myanmar_hashes.tolist()
        for index, (english, myanmar) in enumerate(zip(*hashes, strict=True)):
            if english not in self._english_hashes and myanmar not in self._myanmar_hashes:
                has_overlap[index] = False
                self._english_hashes.add(english)
                self._myanmar_hashes.add(myanmar)
        return has_overlap

    @override
    def accept(self, scores: Mask) -> Mask:
        return ~scores


class DuplicateFilter(PairFilter[np.bool_]):
    """Drops a pair that repeats an earlier one on both sides. `score` records its pairs."""

    reason = "duplicate"

    def __init__(self) -> None:
        self._pair_hashes = HashSet()

    @override
    def score(self, measures: Measures) -> Mask:
        return ~self._pair_hashes.add(
            measures.english_hashes * MULTIPLIER + measures.myanmar_hashes
        )

    @override
    def accept(self, scores: Mask) -> Mask:
        return ~scores
