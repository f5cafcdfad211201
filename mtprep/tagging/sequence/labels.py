"""IBES labels, which combine a unit's position in its word with the word's tag.

label = position * width + tag, where `width` is the tag count rounded up to a multiple of the SIMD
vector length. So label_count = 4 * width. The positions are ordered so that word-initial labels,
[0, 2 * width), and word-final labels, [width, 3 * width), are both contiguous.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import leaf_kernel
from mtprep.kernels.simd import SIMD_WIDTH

BEGIN, SINGLE, END, INSIDE = range(4)
POSITION_COUNT = 4

# The rows of `Transitions.within`.
BEGIN_TO_END, BEGIN_TO_INSIDE, INSIDE_TO_END, INSIDE_TO_INSIDE = range(4)

MAX_TAGS = 128

Labels = NDArray[np.uint16]


class Transitions(NamedTuple):
    """Transition scores for the legal label pairs. Illegal pairs have no cell."""

    # [2 * width + 1, 2 * width]: from the word-final label `width + row` to the word-initial
    # label `column`. The last row is for the start of the sequence.
    between: NDArray[Any]
    # [4, width]: inside a word, whose tag cannot change.
    within: NDArray[Any]


def compute_padded_width(tag_count: int) -> int:
    """Return `tag_count` rounded up to a multiple of the SIMD vector length."""
    return -(-tag_count // SIMD_WIDTH) * SIMD_WIDTH


@leaf_kernel
def get_within_row(previous_label: int, label: int, width: int) -> int:
    """Return the row of `Transitions.within` from `previous_label` to `label` in the same word."""
    return 2 * (previous_label >= INSIDE * width) + (label >= INSIDE * width)


def find_word_spans(labels: Labels, width: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the indices of the first and the last unit of each word, both intp [word_count].

    labels: uint16 [unit_count].
    width: the padded tag count.
    """
    positions = labels // width
    is_final = (positions == SINGLE) | (positions == END)
    return np.flatnonzero(positions <= SINGLE), np.flatnonzero(is_final)
