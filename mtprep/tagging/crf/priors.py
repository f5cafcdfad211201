"""Initial weights for unit types that are too rare in a corpus to be learned.

Corpora have few symbols, and seldom a URL or an emoji. With initial weights of zero, the context
features would tag an unseen one as a verb or a particle.
"""

from collections import Counter

import numpy as np

from mtprep.tagging.crf.features import UNIT_TYPE_COUNT, get_unit_type_row
from mtprep.tagging.sequence.forward_backward import Floats
from mtprep.tagging.sequence.labels import SINGLE, compute_padded_width
from mtprep.tagging.training.examples import Examples
from mtprep.text.syllables import (
    EMOJI_SEQUENCE,
    FOREIGN_WORD,
    MYANMAR_NUMBER,
    NUMBER,
    PUNCTUATION,
    URL,
)

# For each unit type, the type whose tag counts are used if the corpus has no example of it.
_FALLBACK_UNIT_TYPES = {
    PUNCTUATION: PUNCTUATION,
    EMOJI_SEQUENCE: PUNCTUATION,
    FOREIGN_WORD: FOREIGN_WORD,
    URL: FOREIGN_WORD,
    MYANMAR_NUMBER: NUMBER,
    NUMBER: MYANMAR_NUMBER,
}
_MIN_RELATIVE_FREQUENCY = 0.1
_PRIOR_WEIGHT = 4.5


def _count_tags(examples: Examples, unit_type: int) -> Floats:
    """Return float32 [tag_count]: damped counts of the tags of one-unit words of `unit_type`.

    Each initial character adds the square root of its count, so that ။ does not dominate.
    """
    tags = examples.labels.astype(int) - SINGLE * compute_padded_width(len(examples.tags))
    is_selected = (examples.units.types == unit_type) & (tags >= 0) & (tags < len(examples.tags))
    initial_characters = examples.text[examples.units.starts[is_selected]]
    tag_counts = np.zeros(len(examples.tags), np.float32)
    for (_, tag), count in Counter(zip(initial_characters, tags[is_selected], strict=True)).items():
        tag_counts[tag] += count**0.5
    return tag_counts


def set_prior_weights(examples: Examples, weights: Floats) -> None:
    """Bias each unit type except syllables towards its frequent tags in `examples`.

    weights: float32 [row_count, label_count], modified in place.
    """
    label_offset = SINGLE * compute_padded_width(len(examples.tags))
    tag_counts_by_type = {
        unit_type: _count_tags(examples, unit_type) for unit_type in _FALLBACK_UNIT_TYPES
    }
    for unit_type, fallback_type in _FALLBACK_UNIT_TYPES.items():
        tag_counts = tag_counts_by_type[
            unit_type if tag_counts_by_type[unit_type].any() else fallback_type
        ]
        rows = [
            get_unit_type_row(left, unit_type, right)
            for left in range(UNIT_TYPE_COUNT)
            for right in range(UNIT_TYPE_COUNT)
        ]
        is_frequent = tag_counts >= _MIN_RELATIVE_FREQUENCY * tag_counts.max()
        weights[rows, label_offset : label_offset + len(tag_counts)] = np.where(
            is_frequent, _PRIOR_WEIGHT, -_PRIOR_WEIGHT
        )
