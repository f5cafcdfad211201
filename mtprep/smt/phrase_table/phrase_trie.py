"""A set of phrases as a trie (prefix tree) in one sorted int64 array.

Phrase 0 is empty. Phrase i + 1 has the key trie[i]: the phrase id of its prefix in the high 32
bits, and its last word id in the low 32 bits. Shorter phrases have lower ids, and sorting by key
preserves that.
"""

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import leaf_kernel
from mtprep.kernels.ragged import Array, Ragged, compute_offsets

PhraseTrie = NDArray[np.int64]

NO_PHRASE = -1
_LOW_MASK = (1 << 32) - 1


def pack_keys(high: Array, low: Array) -> NDArray[np.int64]:
    """Pack the 32-bit values `high` and `low` into keys that sort like the pairs (high, low)."""
    return np.asarray(high.astype(np.int64) << 32 | low)


def unpack_keys(keys: Array) -> tuple[Array, Array]:
    """Return the high and the low 32 bits of int64 `keys`."""
    return keys >> 32, keys & _LOW_MASK


def find_keys(sorted_keys: Array, keys: Array) -> Array:
    """Return the index in `sorted_keys` of each of `keys`, or NO_PHRASE if it is absent."""
    if not len(sorted_keys):
        return np.full(len(keys), NO_PHRASE)
    indices = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[indices] == keys, indices, NO_PHRASE)


def build_trie(words: Array, starts: Array, lengths: Array) -> tuple[PhraseTrie, Array]:
    """Return the trie of the phrases words[start:start + length], and each one's int32 id in it.

    words: int [token_count], word ids.
    starts, lengths: int [phrase_count].
    """
    max_lengths = np.zeros(len(words) + 1, lengths.dtype)
    np.maximum.at(max_lengths, starts, lengths)
    prefix_ids = np.zeros(len(words) + 1, np.int32)  # By start position, for the current length.
    phrase_ids = np.zeros(len(starts), np.int32)
    levels, node_count = [np.zeros(0, np.int64)], 1
    for length in range(1, int(max_lengths.max()) + 1):
        active_starts = np.flatnonzero(max_lengths >= length)
        keys = pack_keys(prefix_ids[active_starts], words[active_starts + length - 1])
        distinct_keys, key_indices = np.unique(keys, return_inverse=True)
        prefix_ids[active_starts] = key_indices + node_count
        is_complete = lengths == length
        phrase_ids[is_complete] = prefix_ids[starts[is_complete]]
        levels.append(distinct_keys)
        node_count += len(distinct_keys)
    return np.concatenate(levels), phrase_ids


def build_trie_from_rows(lines: Ragged) -> tuple[PhraseTrie, Array]:
    """Return the trie of the rows of `lines`, of up to 255 words, and each row's int32 id in it."""
    return build_trie(lines.values, lines.starts[:-1], lines.lengths.astype(np.uint8))


def find_spans(trie: PhraseTrie, lines: Ragged, max_length: int) -> Array:
    """Look up in `trie` every span of `lines` that has up to `max_length` words.

    The result is int32 [token_count, max_length]: at [start, length - 1], a phrase id or NO_PHRASE.
    """
    phrase_ids = np.full((len(lines.values), max_length), NO_PHRASE, np.int32)
    line_ends = np.repeat(lines.starts[1:], lines.lengths)
    active_starts = np.arange(len(lines.values))
    prefix_ids = np.zeros(len(active_starts), np.int64)
    for offset in range(max_length):
        indices = find_keys(trie, pack_keys(prefix_ids, lines.values[active_starts + offset]))
        is_match = indices != NO_PHRASE
        active_starts, prefix_ids = active_starts[is_match], indices[is_match] + 1
        phrase_ids[active_starts, offset] = prefix_ids
        has_next_word = active_starts + offset + 1 < line_ends[active_starts]
        active_starts, prefix_ids = active_starts[has_next_word], prefix_ids[has_next_word]
    return phrase_ids


@leaf_kernel
def _count_phrase_words(trie: PhraseTrie, phrase_ids: Array, lengths: Array) -> None:
    """Add the length of each of `phrase_ids` in `trie` to `lengths` (int32 [phrase_count])."""
    for row, phrase in enumerate(phrase_ids):
        while phrase:
            phrase = trie[phrase - 1] >> 32
            lengths[row] += 1


@leaf_kernel
def _fill_phrase_words(trie: PhraseTrie, phrase_ids: Array, rows: Ragged) -> None:
    """Write the word ids of each of `phrase_ids` in `trie` to `rows`, which has their lengths."""
    for row, phrase in enumerate(phrase_ids):
        for index in range(rows.starts[row + 1] - 1, rows.starts[row] - 1, -1):
            rows.values[index], phrase = trie[phrase - 1] & _LOW_MASK, trie[phrase - 1] >> 32


def get_phrase_words(trie: PhraseTrie, phrase_ids: Array) -> Ragged:
    """Return an int32 row of word ids for each of `phrase_ids` in `trie`."""
    lengths = np.zeros(len(phrase_ids), np.int32)
    _count_phrase_words(trie, phrase_ids, lengths)
    starts = compute_offsets(lengths)
    rows = Ragged(np.empty(starts[-1], np.int32), starts)
    _fill_phrase_words(trie, phrase_ids, rows)
    return rows


def merge_phrases(trie: PhraseTrie, new_word_ids: Array) -> Array:
    """Return a new id for each phrase of `trie`: int32 [len(trie) + 1].

    Two phrases get the same id if they are equal after each word w is replaced by new_word_ids[w].
    """
    merged_ids = np.zeros(len(trie) + 1, np.int32)
    start = 0
    # Each iteration handles one phrase length: the phrases whose prefixes already have new ids.
    while (end := int(np.searchsorted(trie, start + 1 << 32))) > start:
        prefix_ids, words = unpack_keys(trie[start:end])
        keys = pack_keys(merged_ids[prefix_ids], new_word_ids[words])
        merged_ids[start + 1 : end + 1] = np.unique(keys, return_inverse=True)[1] + start + 1
        start = end
    return merged_ids


def is_valid_trie(trie: PhraseTrie, vocabulary_size: int) -> bool:
    """Return whether `trie` is sorted, has no cycle, and has word ids below `vocabulary_size`."""
    prefix_ids, words = unpack_keys(trie)
    is_rooted = (prefix_ids >= 0) & (prefix_ids <= np.arange(len(trie)))
    return bool(np.all(is_rooted & (words < vocabulary_size)) and np.all(trie[1:] > trie[:-1]))
