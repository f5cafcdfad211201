"""Clipped n-gram matches between hypotheses and references, for BLEU, chrF and tuning."""

import numpy as np

from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import inline_kernel, int64, kernel, leaf_kernel
from mtprep.kernels.ragged import Array, Ragged

# A hash table slot for the n-gram with hash `key`. `max_count` is its maximum count in any one
# reference, and 0 marks an empty slot. `count` is its count so far in the row `row_id`.
_SLOT = np.dtype([("key", "i8"), ("max_count", "i4"), ("count", "i4"), ("row_id", "i8")])


@inline_kernel
def _increment_count(slots: Array, key: int, row_id: int) -> int:
    """Count one occurrence of the n-gram `key` in the row `row_id`.

    Return the index of its slot in `slots`, which is an empty slot if no reference has it.
    """
    index = key & (len(slots) - 1)
    while slots[np.uint64(index)]["max_count"] and slots[np.uint64(index)]["key"] != key:
        index = (index + 1) & (len(slots) - 1)
    slot = slots[np.uint64(index)]
    slot["count"] = 1 + slot["count"] * ((slot["row_id"] == row_id) & (slot["max_count"] > 0))
    slot["key"], slot["row_id"] = key, row_id
    return index


@leaf_kernel
def _count_row_ngrams(
    slots: Array, text: Ragged, keys: Array, row: int, n: int, is_reference: int
) -> int:
    """Count the `n`-grams of `row` of `text` in `slots`, and return the clipped match count.

    keys: int64 [value_count], the hash of the (n - 1)-gram at each position, extended in place.
    is_reference: 1 to also raise each n-gram's `max_count` to its count in this row, or else 0.
    """
    matches, row_id = 0, 2 * row + is_reference
    for start in range(text.starts[row], text.starts[row + 1] - n + 1):
        key = combine_hash(keys[np.uint64(start)], text.values[np.uint64(start + n - 1)])
        keys[np.uint64(start)] = key
        slot = slots[np.uint64(_increment_count(slots, key, row_id))]
        if is_reference:
            slot["max_count"] = max(slot["max_count"], slot["count"])
        matches += slot["count"] <= slot["max_count"]
    return matches


@kernel
def count_matches(hypotheses: Ragged, list_starts: Array, references: Ragged, order: int) -> Array:
    """Return the matches of each order up to `order`, as float64 [hypothesis_count, order].

    The count of each n-gram is clipped to its maximum count in any one reference.

    hypotheses: one row of int64 symbol hashes per hypothesis.
    list_starts: int64 [sentence_count + 1], the first hypothesis of each sentence.
    references: one or more concatenated reference texts, each of `sentence_count` rows.
    """
    sentence_count, reference_row_count = len(list_starts) - 1, len(references.starts) - 1
    matches = np.zeros((len(hypotheses.starts) - 1, order))
    keys, reference_keys = np.zeros_like(hypotheses.values), np.zeros_like(references.values)
    for sentence in range(sentence_count):
        size = 1
        for row in range(sentence, reference_row_count, sentence_count):
            size += references.starts[row + 1] - references.starts[row]
        # Short sentences get a lower load factor, so that few lookups need a second probe.
        slots = np.empty((8 if size < 1024 else 4) << int(np.log2(size)), _SLOT)
        for n in range(1, order + 1):
            for slot in slots:
                slot["max_count"] = 0
            for row in range(sentence, reference_row_count, sentence_count):
                _count_row_ngrams(slots, references, reference_keys, row, n, int64(True))
            for row in range(list_starts[sentence], list_starts[sentence + 1]):
                matches[row, n - 1] = _count_row_ngrams(
                    slots, hypotheses, keys, row, n, int64(False)
                )
    return matches


def count_ngrams(text: Ragged, order: int) -> Array:
    """Return the n-gram count of each row of `text` for each order, as int64 [row_count, order]."""
    return np.asarray(np.maximum(text.lengths[:, None] - np.arange(order), 0))
