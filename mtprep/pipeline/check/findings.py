"""The lines and the ranges of lines that `check` reports."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.shifts import UNKNOWN_OFFSET
from mtprep.pipeline.prepare.sources import LINE_BITS

Json = dict[str, Any]
type Locator = Callable[[int], Json]

MAX_LISTED_LINES = 20
_MAX_SHIFT_GAP = 10  # In lines. Nearer ranges with the same offset are reported as one.
_MIN_SHIFT_LENGTH = 3


class Finding:
    """The number of affected lines, and the first few of their encoded line numbers."""

    def __init__(self) -> None:
        self._count = 0
        self._lines: list[int] = []

    def add_lines(self, lines: Iterable[int]) -> None:
        """Count the line numbers in `lines`, and list them up to MAX_LISTED_LINES."""
        line_numbers = list(lines)
        self._count += len(line_numbers)
        self._lines += line_numbers[: MAX_LISTED_LINES - len(self._lines)]

    def build_json(self, get_location: Locator) -> Json:
        """Return `count` and `lines`, and `locations` if a line needs its corpus or its file."""
        locations = list(map(get_location, self._lines))
        finding = {"count": self._count, "lines": [location["line"] for location in locations]}
        if any(len(location) > 1 for location in locations):
            finding["locations"] = locations
        return finding


def list_shifts(
    lines: NDArray[np.int64], offsets: NDArray[np.int8], get_location: Locator
) -> list[Json]:
    """Return the ranges of the encoded `lines` that have the same known, non-zero `offsets`."""
    indices = np.flatnonzero((offsets != 0) & (offsets != UNKNOWN_OFFSET))
    source_indices = lines[indices] >> LINE_BITS
    is_boundary = (np.diff(indices) > _MAX_SHIFT_GAP) | (np.diff(offsets[indices]) != 0)
    is_boundary |= np.diff(source_indices) != 0
    shifts = []
    for stretch in np.split(indices, np.flatnonzero(is_boundary) + 1):
        if len(stretch) >= _MIN_SHIFT_LENGTH:
            first, last = map(get_location, lines[stretch[[0, -1]]].tolist())
            line_range = {"first_line": first.pop("line"), "last_line": last["line"]}
            shifts.append({**line_range, "offset": offsets.item(stretch[0]), **first})
    return shifts
