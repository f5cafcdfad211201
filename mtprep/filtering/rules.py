"""Stateless filters, which depend only on the pair itself."""

from dataclasses import dataclass
from typing import override

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.base import Mask, PairFilter
from mtprep.filtering.measures import Measures

# One word may translate to a dozen, so a single token counts as two in the ratio.
_MIN_RATIO_DENOMINATOR = 2


class EmptyFilter(PairFilter[np.int64]):
    """Drops a pair that has a side with no token."""

    reason = "empty"

    @override
    def score(self, measures: Measures) -> NDArray[np.int64]:
        return measures.min_token_counts

    @override
    def accept(self, scores: NDArray[np.int64]) -> Mask:
        return scores > 0


class ScriptFilter(PairFilter[np.bool_]):
    """Drops a pair that is untranslated or has its sides swapped."""

    reason = "wrong_script"

    @override
    def score(self, measures: Measures) -> Mask:
        return measures.has_expected_scripts

    @override
    def accept(self, scores: Mask) -> Mask:
        return scores


@dataclass
class LengthFilter(PairFilter[np.int64]):
    """Drops a pair that has a side of more than `max_tokens`."""

    reason = "too_long"
    max_tokens: int

    @override
    def score(self, measures: Measures) -> NDArray[np.int64]:
        return measures.max_token_counts

    @override
    def accept(self, scores: NDArray[np.int64]) -> Mask:
        return scores <= self.max_tokens


@dataclass
class LengthRatioFilter(PairFilter[np.float64]):
    """Drops a pair in which one side has more than `max_ratio` times the tokens of the other."""

    reason = "length_ratio"
    max_ratio: float

    @override
    def score(self, measures: Measures) -> NDArray[np.float64]:
        denominators = np.maximum(measures.min_token_counts, _MIN_RATIO_DENOMINATOR)
        return np.divide(measures.max_token_counts, denominators, dtype=np.float64)

    @override
    def accept(self, scores: NDArray[np.float64]) -> Mask:
        return scores <= float(self.max_ratio)


RULE_FILTERS = (EmptyFilter, ScriptFilter, LengthFilter, LengthRatioFilter)
