"""The metric interface: sufficient statistics for each sentence, and a score of their sum.

Resampling and tuning then only sum rows of statistics, and do not process the text again.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# Line-aligned texts, each a sequence of sentences. Tokens are separated by white space, and no
# sentence contains a line feed.
Texts = Sequence[Sequence[str]]


class Metric(ABC):
    """A corpus-level metric. `max_tokens` is the maximum sentence length, or None for no limit."""

    max_tokens: ClassVar[int | None] = None

    @abstractmethod
    def statistics(self, systems: Texts, references: Texts) -> Floats:
        """Return the statistics of `systems` against `references`, for one or more sentences.

        The result is float64 [system_count, sentence_count, statistic_count].
        """

    @abstractmethod
    def score(self, totals: Floats) -> Floats:
        """Return the scores for `totals`, as float64 [...].

        totals: float64 [..., statistic_count], statistics that are summed over sentences.
        """


def count_sentences(systems: Texts, references: Texts) -> int:
    """Return the common length of `systems` and `references`, or raise ValueError if they differ.

    Kernels do not check bounds, so they depend on this check.
    """
    lengths = [len(lines) for lines in (*systems, *references)]
    if len(set(lengths)) != 1:
        raise ValueError(f"systems and references must have equal lengths, got {lengths}")
    return lengths[0]


def compute_reference_mask(lengths: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Return which references to use, for `lengths` (int64 [reference_count, sentence_count]).

    An empty reference must not count as a short one, so it is used only if all are empty.
    """
    return np.asarray((lengths > 0) | ~lengths.any(axis=0))


def divide_or_zero(numerator: Floats, denominator: NDArray[np.number]) -> Floats:
    """Return `numerator / denominator` elementwise, with 0 where `denominator` is 0."""
    quotient = np.zeros(np.broadcast_shapes(np.shape(numerator), np.shape(denominator)))
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient
