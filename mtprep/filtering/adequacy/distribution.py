"""The histogram of a corpus's adequacy scores, and the pairs nearest to the threshold."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtprep.corpus.parallel.pairs import Pairs
from mtprep.filtering.adequacy.filters import ADEQUACY_REASONS
from mtprep.filtering.adequacy.results import THRESHOLD, Results, combine_scores, round_scores
from mtprep.filtering.chain import ACCEPTED

BIN_COUNT = 10
EXAMPLE_COUNT = 5
MAX_EXAMPLE_LENGTH = 300


class ScoreDistribution:
    """Accumulates the scores of the pairs that are kept, or dropped by an adequacy filter.

    `get_location` returns the JSON keys that locate one of `Pairs.lines`.
    """

    def __init__(self, get_location: Callable[[int], dict[str, object]]) -> None:
        self._get_location = get_location
        self._counts = np.zeros(BIN_COUNT, np.int64)
        self._examples: dict[str, list[dict[str, Any]]] = {"below": [], "above": []}

    def add_batch(self, pairs: Pairs, results: Results, reasons: NDArray[np.object_]) -> None:
        """Add `pairs`, with their `results` and their `reasons` from the filter chain."""
        scores = round_scores(combine_scores(results))
        is_counted = np.isin(reasons, [ACCEPTED, *ADEQUACY_REASONS])
        bins = (scores[is_counted] * BIN_COUNT).astype(np.int64).clip(max=BIN_COUNT - 1)
        self._counts += np.bincount(bins, minlength=BIN_COUNT)
        for side, examples in self._examples.items():
            is_below = side == "below"
            indices = np.flatnonzero(is_counted & ((scores < THRESHOLD) == is_below))
            order = np.argsort(abs(scores[indices] - THRESHOLD), kind="stable")
            examples += [
                {
                    **self._get_location(pairs.lines[index]),
                    "score": scores.item(index),
                    "reason": reasons[index] or None,
                    "english": pairs.english[index][:MAX_EXAMPLE_LENGTH],
                    "myanmar": pairs.myanmar[index][:MAX_EXAMPLE_LENGTH],
                }
                for index in indices[order[:EXAMPLE_COUNT]].tolist()
            ]
            examples.sort(key=itemgetter("score"), reverse=is_below)
            del examples[EXAMPLE_COUNT:]

    def build_json(self) -> dict[str, Any]:
        """Return `threshold`, `histogram`, and the examples `below` and `above`, nearest first."""
        return {"threshold": THRESHOLD, "histogram": self._counts.tolist(), **self._examples}
