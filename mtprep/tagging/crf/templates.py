"""Features beyond those of `features.py`, for template 4 and for second passes.

A template is a list of (stream, offset) items relative to a unit. One stream is the units; the
other is their labels from the previous pass. Each template costs one hash lookup per unit.
"""

import numpy as np
from numpy.typing import NDArray

from mtprep.errors import MtprepError, validate_range
from mtprep.kernels.jit import kernel
from mtprep.tagging.crf.features import NGRAM, PADDING_HASH, FeatureIndex, Rows, hash_unit
from mtprep.tagging.crf.hash_table import Hashes, extend_hash, find_hash
from mtprep.tagging.sequence.labels import Labels
from mtprep.text.characters import Characters
from mtprep.text.syllables import Units

UNIT, LABEL = range(2)
MAX_TEMPLATES = 64

# [template_count, _ITEM_COUNT, 2], where an item is (stream, offset). A template is padded by
# repeating its last item.
Templates = NDArray[np.int8]
_ITEM_COUNT = 4

Template = list[tuple[int, int]]


def _make_ngram_template(stream: int, min_offset: int, max_offset: int) -> Template:
    return [(stream, offset) for offset in range(min_offset, max_offset + 1)]


# What Ding et al.'s template 4 adds to their template 3.
TEMPLATE_4_ADDITIONS = [
    _make_ngram_template(UNIT, -3, -3),
    _make_ngram_template(UNIT, 3, 3),
    *(_make_ngram_template(UNIT, i, i + 3) for i in range(-3, 1)),
]
SECOND_PASS_TEMPLATES = [
    *(
        _make_ngram_template(LABEL, i, i + size)
        for size in range(3)
        for i in range(-max(size, 1), 1 if size else 2)
    ),
    *([(UNIT, i), (LABEL, j)] for i, j in ((-1, 0), (0, -1), (0, 0), (0, 1), (1, 0))),
]


def pack_templates(templates: list[Template]) -> Templates:
    """Return `templates` as int8 [template_count, _ITEM_COUNT, 2]."""
    padded = [(template + template[-1:] * _ITEM_COUNT)[:_ITEM_COUNT] for template in templates]
    return np.array(padded, np.int8).reshape(len(templates), _ITEM_COUNT, 2)


def validate_templates(templates: Templates) -> None:
    """Raise MtprepError unless `templates` is a valid result of `pack_templates`."""
    if templates.dtype != np.int8:
        raise MtprepError(f"templates has dtype {templates.dtype}, expected int8")
    if templates.shape[1:] != (_ITEM_COUNT, 2):
        raise MtprepError(f"templates has shape {templates.shape}, expected (n, {_ITEM_COUNT}, 2)")
    validate_range("the template count", len(templates), 0, MAX_TEMPLATES)


@kernel
def hash_templates(
    templates: Templates,
    text: Characters,
    units: Units,
    sequence_spans: Rows,
    previous_labels: Labels,
) -> Hashes:
    """Return the hash of each of `templates` at each unit, uint64 [unit_count, template_count].

    sequence_spans: uint32 [sequence_count, 2]. An item outside its unit's sequence is padding.
    previous_labels: uint16 [unit_count] from the previous pass, or empty.
    """
    streams = np.zeros((2, len(units.types)), np.uint64)
    for unit in range(len(units.types)):
        streams[UNIT, unit] = hash_unit(
            text, units.starts[unit], units.ends[unit], units.types[unit]
        )
        streams[LABEL, unit] = previous_labels[unit] if len(previous_labels) else 0
    hashes = np.zeros((len(units.types), len(templates)), np.uint64)
    for sequence in range(len(sequence_spans)):
        start, end = int(sequence_spans[sequence, 0]), int(sequence_spans[sequence, 1])
        for unit in range(start, end):
            for template_index in range(len(templates)):
                key = extend_hash(PADDING_HASH, np.uint64(template_index))
                for item in range(_ITEM_COUNT):
                    stream = int(templates[template_index, item, 0] == LABEL)
                    position = unit + templates[template_index, item, 1]
                    key = extend_hash(
                        key, streams[stream, position] if start <= position < end else PADDING_HASH
                    )
                hashes[unit, template_index] = key
    return hashes


@kernel
def find_template_rows(index: FeatureIndex, hashes: Hashes) -> Rows:
    """Look up `hashes` [unit_count, template_count] in `index`, and return their weight rows.

    The result is uint32, of the same shape, with 0 for an unknown hash.
    """
    rows = np.empty(hashes.shape, np.uint32)
    for unit in range(len(hashes)):
        for template_index in range(hashes.shape[1]):
            rows[unit, template_index] = index.entries[
                find_hash(index.table, hashes[unit, template_index]), NGRAM
            ]
    return rows
