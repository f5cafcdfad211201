"""Short tokens as the units of a second pass, which groups them into long tokens."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.tagging.sequence.constraints import FREE, Layout
from mtprep.tagging.sequence.labels import END, SINGLE, Labels
from mtprep.text.syllables import LINE_END, Units


class WordUnits(NamedTuple):
    """The input of a second pass, with one unit per word and one per line end."""

    units: Units
    layout: Layout
    tags: Labels
    start_units: NDArray[np.intp]  # The index of each word's first syllable.


def convert_words_to_units(units: Units, layout: Layout, labels: Labels, width: int) -> WordUnits:
    """Merge the `units` of each word into one unit, and map the spans of `layout` to those.

    No boundary is constrained: adjacent words of a sequence may join, even across a space.

    labels: uint16 [unit_count], from the first pass.
    width: that pass's padded tag count.
    """
    positions, is_line_end = labels // width, units.types == LINE_END
    start_units = np.flatnonzero((positions <= SINGLE) | is_line_end)
    final_units = np.flatnonzero((positions == SINGLE) | (positions == END) | is_line_end)
    sequence_spans = np.searchsorted(start_units, layout.sequence_spans).astype(np.uint32)
    return WordUnits(
        Units(units.starts[start_units], units.ends[final_units], units.types[start_units]),
        Layout(np.full(len(start_units) + 1, FREE, np.uint8), sequence_spans),
        (labels[start_units] % width).astype(np.uint16),
        start_units,
    )
