"""The IB and IE schemes, as IBES models whose parameters are tied in pairs.

IB has no separate label for a word's last unit, and IE has none for its first. A tied model
scores every sequence as the smaller scheme does, so it runs on the same decoder.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.tagging.sequence.labels import (
    BEGIN,
    BEGIN_TO_END,
    BEGIN_TO_INSIDE,
    END,
    INSIDE,
    INSIDE_TO_END,
    INSIDE_TO_INSIDE,
    POSITION_COUNT,
    SINGLE,
)

TiedIndices = NDArray[np.intp]

_TIED_POSITIONS = {"ib": [(BEGIN, SINGLE), (END, INSIDE)], "ie": [(BEGIN, INSIDE), (SINGLE, END)]}
_TIED_WITHIN_ROWS = {
    "ib": [(BEGIN_TO_END, BEGIN_TO_INSIDE), (INSIDE_TO_END, INSIDE_TO_INSIDE)],
    "ie": [(BEGIN_TO_END, INSIDE_TO_END), (BEGIN_TO_INSIDE, INSIDE_TO_INSIDE)],
}


class ParameterTies(NamedTuple):
    """For each label and flattened transition, the index it is tied to, or its own index."""

    labels: TiedIndices
    between: TiedIndices
    within: TiedIndices
    has_ties: bool


def _swap_rows(tied_indices: TiedIndices, pairs: list[tuple[int, int]]) -> TiedIndices:
    for row, tied_row in pairs:
        tied_indices[[row, tied_row]] = tied_indices[[tied_row, row]]
    return tied_indices.ravel()


def make_parameter_ties(scheme: str, width: int) -> ParameterTies:
    """Return the ties of `scheme` ("ibes", "ib" or "ie") for the padded tag count `width`."""
    labels, within = (
        np.arange(POSITION_COUNT * width).reshape(POSITION_COUNT, width) for _ in range(2)
    )
    between = np.arange((2 * width + 1) * 2 * width).reshape(-1, 2 * width)
    if scheme == "ib":
        between = np.roll(between, width, axis=1)
    elif scheme == "ie":
        between[:-1] = np.roll(between[:-1], width, axis=0)
    return ParameterTies(
        _swap_rows(labels, _TIED_POSITIONS.get(scheme, [])),
        between.ravel(),
        _swap_rows(within, _TIED_WITHIN_ROWS.get(scheme, [])),
        scheme in _TIED_POSITIONS,
    )
