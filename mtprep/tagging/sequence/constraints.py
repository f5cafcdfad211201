"""Word boundary constraints that follow from the text alone, and its division into sequences."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import entry_kernel
from mtprep.text.characters import SECTION, Characters
from mtprep.text.syllables import LINE_END, STACK, Units

# Between two units, a word boundary is optional, required or forbidden.
FREE, BOUNDARY, JOINED = range(3)

# A sequence is split at the first known boundary after SEQUENCE_SPLIT_LENGTH units, and always at
# MAX_SEQUENCE_LENGTH, so that working memory does not grow with the line length.
SEQUENCE_SPLIT_LENGTH = 2048
MAX_SEQUENCE_LENGTH = 2 * SEQUENCE_SPLIT_LENGTH

BoundaryConstraints = NDArray[np.uint8]


class Layout(NamedTuple):
    """A text's boundary constraints, and the sequences (usually sentences) decoded separately."""

    boundary_constraints: BoundaryConstraints  # [unit_count + 1]: the constraint before each unit
    sequence_spans: NDArray[np.uint32]  # [sequence_count, 2]: start unit, exclusive end


@entry_kernel
def compute_boundary_constraints(
    characters: Characters, units: Units, is_segmented: bool, joins_all: bool
) -> Layout:
    """Return the boundary constraints and sequence spans of `units`, which index `characters`.

    Spaces and line ends are always word boundaries. So are both sides of a unit that is not a
    syllable, unless either flag is set.

    is_segmented: forbid a boundary wherever there is no space.
    joins_all: allow numbers, Latin words and punctuation inside words.
    """
    starts, ends, unit_types = units
    unit_count = len(unit_types)
    constraints = np.full(unit_count + 1, BOUNDARY, np.uint8)
    for unit in range(1, unit_count):
        max_unit_type = max(unit_types[unit - 1], unit_types[unit])
        is_boundary = (starts[unit] > ends[unit - 1]) | (max_unit_type == LINE_END)
        is_boundary |= (max_unit_type > STACK) & (not (is_segmented or joins_all))
        constraints[unit] = (
            BOUNDARY if is_boundary else JOINED * (is_segmented | (unit_types[unit] == STACK))
        )

    sequence_spans = np.empty((unit_count, 2), np.uint32)
    sequence_count = start = 0
    for unit in range(unit_count):
        if unit_types[unit] == LINE_END:
            start = unit + 1
            continue
        length = unit + 1 - start
        can_split = (characters[starts[unit]] == SECTION) | (length >= SEQUENCE_SPLIT_LENGTH)
        is_line_final = unit + 1 == unit_count or unit_types[unit + 1] == LINE_END
        if (
            is_line_final
            or length == MAX_SEQUENCE_LENGTH
            or (can_split and constraints[unit + 1] == BOUNDARY)
        ):
            sequence_spans[sequence_count, 0], sequence_spans[sequence_count, 1] = start, unit + 1
            sequence_count += 1
            start = unit + 1
    return Layout(constraints, sequence_spans[:sequence_count])
