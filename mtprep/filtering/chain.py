"""Applying filters in order, so that each dropped pair has one reason."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.filters import ADEQUACY_REASONS
from mtprep.filtering.base import PairFilter
from mtprep.filtering.deduplication import DuplicateFilter, OverlapFilter, SharedSideSampleFilter
from mtprep.filtering.heuristics.filters import (
    GarbledFilter,
    LanguageFilter,
    NearCopySampleFilter,
    NearDuplicateFilter,
    NearOverlapFilter,
    UntranslatedFilter,
)
from mtprep.filtering.measures import Measures
from mtprep.filtering.rules import RULE_FILTERS

_TEXT_FILTERS = (UntranslatedFilter, GarbledFilter, LanguageFilter)
_OVERLAP_FILTERS = (OverlapFilter, NearOverlapFilter)
_DUPLICATE_FILTERS = (DuplicateFilter, NearDuplicateFilter)
RULE_REASONS = tuple(rule.reason for rule in RULE_FILTERS)
FAULT_REASONS = (*RULE_REASONS, *(rule.reason for rule in _TEXT_FILTERS))
OVERLAP_REASONS = tuple(rule.reason for rule in _OVERLAP_FILTERS)
DUPLICATE_REASONS = tuple(rule.reason for rule in _DUPLICATE_FILTERS)
REASONS = (*FAULT_REASONS, *OVERLAP_REASONS, *ADEQUACY_REASONS, *DUPLICATE_REASONS)
ACCEPTED = ""


class FilterChain:
    """Applies `filters` in order. Each receives only the pairs that the earlier ones accept."""

    def __init__(self, filters: Iterable[PairFilter[Any]]) -> None:
        self._filters = list(filters)

    def add_held_out_pairs(self, measures: Measures) -> None:
        """Record the dev or test pairs in `measures`. Call this before `apply_filters`."""
        for pair_filter in self._filters:
            if isinstance(pair_filter, _OVERLAP_FILTERS):
                pair_filter.add_held_out_pairs(measures)

    def create_sampling_chain(self) -> FilterChain:
        """Return a chain that accepts the candidates for dev and test that are clean and distinct.

        Its `apply_filters` does not change the state of this chain.
        """
        filters = [f for f in self._filters if not isinstance(f, _DUPLICATE_FILTERS)]
        filters.append(SharedSideSampleFilter())
        if any(isinstance(f, NearOverlapFilter) for f in filters):
            filters.append(NearCopySampleFilter())
        return FilterChain(filters)

    def apply_filters(self, measures: Measures) -> NDArray[np.object_]:
        """Return object [pair_count]: the rejection reason, or ACCEPTED, per pair in `measures`."""
        reasons = np.full(len(measures.english_token_counts), ACCEPTED, object)
        indices = np.arange(len(reasons))
        for pair_filter in self._filters:
            keep_mask = pair_filter.accept(pair_filter.score(measures))
            reasons[indices[~keep_mask]] = pair_filter.reason
            indices, measures = indices[keep_mask], measures.select(keep_mask)
        return reasons
