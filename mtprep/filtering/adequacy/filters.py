"""The filters that drop pairs by their adequacy results, which are `Measures.adequacy`."""

from abc import abstractmethod
from typing import override

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.results import THRESHOLD, Results
from mtprep.filtering.base import Mask, PairFilter
from mtprep.filtering.measures import Measures

type Scores = NDArray[np.float32]


class AdequacyFilter(PairFilter[np.float32]):
    """Drops a pair whose score for one type of noise is below THRESHOLD. It has no state."""

    @abstractmethod
    def score_results(self, results: Results) -> Scores:
        """Return a score from 0 to 1 for each of `results`."""

    @override
    def score(self, measures: Measures) -> Scores:
        # The model does not apply to a pair in other scripts. ScriptFilter decides on those.
        scores = self.score_results(measures.adequacy)
        return np.where(measures.has_expected_scripts, scores, np.float32(1))

    @override
    def accept(self, scores: Scores) -> Mask:
        return scores >= THRESHOLD


class ShiftedFilter(AdequacyFilter):
    """Drops a pair in a stretch whose Myanmar belongs to other lines of the English."""

    reason = "shifted"

    @override
    def score_results(self, results: Results) -> Scores:
        return np.asarray(1 - results["shift_probability"], np.float32)


class MisalignedFilter(AdequacyFilter):
    """Drops a pair whose sides are not translations of each other."""

    reason = "misaligned"

    @override
    def score_results(self, results: Results) -> Scores:
        return np.where(results["is_truncated"], np.float32(1), results["score"])


class TruncatedFilter(AdequacyFilter):
    """Drops a pair in which one side translates only a part of the other."""

    reason = "truncated"

    @override
    def score_results(self, results: Results) -> Scores:
        return np.where(results["is_truncated"], results["score"], np.float32(1))


# A pair in a shifted stretch is misaligned too, so the more specific reason is first.
ADEQUACY_FILTERS = (ShiftedFilter(), MisalignedFilter(), TruncatedFilter())
ADEQUACY_REASONS = tuple(pair_filter.reason for pair_filter in ADEQUACY_FILTERS)


def find_reasons(results: Results) -> NDArray[np.str_]:
    """Return the reason of the first of ADEQUACY_FILTERS that drops each of `results`, or ""."""
    return np.select(
        [~f.accept(f.score_results(results)) for f in ADEQUACY_FILTERS],
        ADEQUACY_REASONS,
        "",
    )
