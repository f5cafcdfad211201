"""The shipped statistics of Burmese, which `models/build_zawgyi.py` builds."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from mtprep.files import get_resource_directory
from mtprep.files.bundle import Bundle, load_bundle
from mtprep.kernels.jit import int64, leaf_kernel
from mtprep.text import MAIN_BLOCK
from mtprep.text.characters import Characters, encode_code_points

MODEL_NAME, MODEL_TYPE, MODEL_VERSION = "zawgyi.model", "Zawgyi detector", 1
ORDER = 5
UNITS_PER_NAT = 8  # The scale of the stored integers.
# The two code points after the Myanmar block: the boundary of a chunk, and the end of an n-gram.
BOUNDARY, SEPARATOR = chr(MAIN_BLOCK.stop), chr(MAIN_BLOCK.stop + 1)
_UNKNOWN_CHARACTER_COST = 12 * UNITS_PER_NAT
# The key of an n-gram has ORDER bytes, from the most significant: each character's offset from
# _KEY_BASE, then zeros. Keys therefore sort as the n-grams do.
_KEY_BASE, _UNKNOWN_BYTE = MAIN_BLOCK.start - 1, 0xFF


@cache
def _load_model() -> Bundle:
    return load_bundle(get_resource_directory("models") / MODEL_NAME, MODEL_TYPE, MODEL_VERSION)


def get_trigram_log_odds() -> NDArray[np.int8]:
    """Return the log-odds of Zawgyi for each trigram of character classes, as a flat array."""
    return _load_model().arrays["trigram_log_odds"]


@cache
def _load_ngrams() -> tuple[NDArray[np.int64], NDArray[np.uint8], NDArray[np.uint8]]:
    """Return the sorted keys of the n-grams and, by index, their costs and back-off costs."""
    arrays = _load_model().arrays
    ngrams = arrays["ngrams"]
    starts = np.flatnonzero(np.r_[True, ngrams == ord(SEPARATOR) - MAIN_BLOCK.start, True])
    # Overlapping big-endian integers: element i is the eight bytes from offset i.
    key_bytes = np.pad(ngrams + np.uint8(1), (0, 8))
    windows = np.ndarray(len(ngrams), ">u8", key_bytes.data, strides=(1,))
    keys = (windows[starts[:-1]] >> 8 * (8 - ORDER)).view(np.int64)
    padding_bits = 8 * (ORDER + 1 - np.diff(starts))
    keys >>= padding_bits
    keys <<= padding_bits
    return keys, arrays["costs"], arrays["backoffs"]


@leaf_kernel
def _find_ngram(keys: NDArray[np.int64], text: Characters, start: int, end: int) -> int:
    """Return the index in `keys` of the n-gram `text[start:end]`, or -1 if it is absent."""
    key = 0
    for position in range(start, end):
        offset = int64(text[position]) - _KEY_BASE
        key = key << 8 | (offset if 0 < offset < _UNKNOWN_BYTE else _UNKNOWN_BYTE)
    key <<= 8 * (ORDER - (end - start))
    index, count = 0, len(keys)
    while count > 1:  # A binary search for the last key that is not greater.
        half = count >> 1
        index += half * (keys[np.uint64(index + half)] <= key)
        count -= half
    return index if keys[index] == key else -1


@leaf_kernel
def _sum_costs(
    text: Characters,
    context_length: int,
    keys: NDArray[np.int64],
    costs: NDArray[np.uint8],
    backoffs: NDArray[np.uint8],
) -> int:
    """Return the cost of `text[context_length:]`, in the units of the stored integers."""
    total = 0
    for position in range(context_length, len(text)):
        cost = _UNKNOWN_CHARACTER_COST
        for start in range(max(position + 1 - ORDER, 0), position + 1):
            index = _find_ngram(keys, text, start, position + 1)
            if index >= 0:
                cost = int64(costs[index])
                break
            context_index = _find_ngram(keys, text, start, position)
            if context_index >= 0:
                total += int64(backoffs[context_index])
        total += cost
    return total


def compute_cost(text: str, context: str = BOUNDARY) -> float:
    """Return the negative log-probability, in nats, of canonical Burmese `text` after `context`."""
    characters = encode_code_points(context + text)
    return _sum_costs(characters, len(context), *_load_ngrams()) / UNITS_PER_NAT
