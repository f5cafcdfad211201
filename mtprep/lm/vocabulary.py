"""The mapping between words and ids: a hash table that a kernel searches and inserts into."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.files import split_lines
from mtprep.kernels.byte_operations import (
    NEWLINE,
    PADDING,
    Bytes,
    copy_bytes,
    load_chunk,
    pad_bytes,
)
from mtprep.kernels.hashing import MULTIPLIER
from mtprep.kernels.jit import leaf_kernel, prefetch_element

Ids = NDArray[np.int32]
# [word_count, 2]: the start and end byte offsets of each word of a text. No span is empty.
Spans = NDArray[np.int64]

RESERVED = ("<unk>", "<s>", "</s>")
UNKNOWN, BEGIN, END = range(3)
ABSENT = -1

_RESERVED_LINES = "".join(word + "\n" for word in RESERVED).encode()
_PREFETCH_DISTANCE = 8


class WordTable(NamedTuple):
    """A hash table with linear probing. Word i is `word_bytes[starts[i]:starts[i + 1] - 1]`.

    slots: int32 [a power of two], a word id or ABSENT.
    starts: int64 [word_capacity + 1].
    word_bytes: uint8 [byte_capacity + PADDING], the UTF-8 words, each followed by a newline.
    """

    slots: Ids
    starts: NDArray[np.int64]
    word_bytes: Bytes


@leaf_kernel
def _hash_word(text: Bytes, start: int, length: int) -> int:
    """Return a 31-bit hash of `text[start:start + length]`."""
    digest = np.uint64(0)
    while length > 8:
        digest = (digest ^ load_chunk(text, start)) * MULTIPLIER
        digest ^= digest >> np.uint64(32)
        start += 8
        length -= 8
    digest = (digest ^ load_chunk(text, start) << np.uint64(64 - 8 * length)) * MULTIPLIER
    return int((digest ^ digest >> np.uint64(32)) * MULTIPLIER >> np.uint64(33))


@leaf_kernel
def _has_equal_bytes(left: Bytes, i: int, right: Bytes, j: int, length: int) -> bool:
    """Return whether `left[i:i + length]` equals `right[j:j + length]`."""
    while length > 8 and load_chunk(left, i) == load_chunk(right, j):
        i, j, length = i + 8, j + 8, length - 8
    difference = load_chunk(left, i) ^ load_chunk(right, j)
    return length <= 8 and not difference << np.uint64(64 - 8 * length)


@leaf_kernel
def _find_words(
    slots: Ids,
    starts: NDArray[np.int64],
    word_bytes: Bytes,
    word_count: int,
    text: Bytes,
    spans: Spans,
    add_missing: bool,
    missing_id: int,
    ids: Ids,
) -> int:
    """Write the ids of the words at `spans` of `text` to `ids`, and return the new `word_count`.

    `slots`, `starts` and `word_bytes` are a WordTable of `word_count` words. A word that is not in
    it is inserted if `add_missing`, and otherwise gets `missing_id`.
    """
    mask, max_index = len(slots) - 1, len(ids) - 1
    for index in range(len(ids)):
        ids[index] = _hash_word(text, spans[index, 0], spans[index, 1] - spans[index, 0]) & mask
    for index in range(len(ids)):
        # A rare word causes three dependent cache misses, so each of the loads is prefetched.
        prefetch_element(slots, ids[min(index + 3 * _PREFETCH_DISTANCE, max_index)])
        prefetch_element(starts, slots[ids[min(index + 2 * _PREFETCH_DISTANCE, max_index)]])
        prefetch_element(
            word_bytes, starts[max(slots[ids[min(index + _PREFETCH_DISTANCE, max_index)]], 0)]
        )

        slot, start, length = ids[index], spans[index, 0], spans[index, 1] - spans[index, 0]
        word = slots[slot]
        while word != ABSENT:
            has_same_length = starts[word + 1] - starts[word] == length + 1
            if has_same_length and _has_equal_bytes(text, start, word_bytes, starts[word], length):
                break
            slot = (slot + 1) & mask
            word = slots[slot]
        if word == ABSENT and add_missing:
            end = copy_bytes(text, start, start + length, word_bytes, starts[word_count])
            word_bytes[end], starts[word_count + 1] = NEWLINE, end + 1
            word = slots[slot] = word_count
            word_count += 1
        ids[index] = missing_id if word == ABSENT else word
    return word_count


class Vocabulary:
    """Words with ids in order of first appearance, after <unk>, <s> and </s>."""

    def __init__(self, lines: bytes = _RESERVED_LINES) -> None:
        """`lines` holds UTF-8 words, each followed by a newline, as `to_bytes` returns them."""
        if not lines.startswith(_RESERVED_LINES):
            actual_start = lines[: len(_RESERVED_LINES)]
            raise ValueError(f"lines must start with {_RESERVED_LINES!r}, got {actual_start!r}")
        if b"\n\n" in lines:
            raise ValueError("lines must have one word on each line, got an empty line")
        self._rebuild_table(lines, lines.count(b"\n"), len(lines))

    def __len__(self) -> int:
        return self._word_count

    @property
    def nbytes(self) -> int:
        """The size of the hash table's arrays, in bytes."""
        return sum(array.nbytes for array in self.table)

    def _rebuild_table(self, lines: bytes, word_capacity: int, byte_capacity: int) -> None:
        """Insert `lines` into a new table that is at most half full at `word_capacity` words."""
        self._word_count = 0
        self.table = WordTable(
            np.full(1 << (2 * word_capacity).bit_length(), ABSENT, np.int32),
            np.zeros(word_capacity + 1, np.int64),
            np.zeros(byte_capacity + PADDING, np.uint8),
        )
        text = pad_bytes(lines)
        ends = np.flatnonzero(text == NEWLINE)
        self._search_table(text, np.column_stack([np.append(0, ends[:-1] + 1), ends]), True, ABSENT)

    def _search_table(self, text: Bytes, spans: Spans, add_missing: bool, missing_id: int) -> Ids:
        ids = np.empty(len(spans), np.int32)
        self._word_count = _find_words(
            *self.table, self._word_count, text, spans, add_missing, missing_id, ids
        )
        return ids

    def find_words(self, text: Bytes, spans: Spans, missing_id: int = UNKNOWN) -> Ids:
        """Return the ids of the words at `spans` of the padded `text`, as int32 [word_count].

        A word that is not in the vocabulary gets `missing_id`.
        """
        return self._search_table(text, spans, False, missing_id)

    def add_words(self, text: Bytes, spans: Spans) -> Ids:
        """Add the new words at `spans` of the padded `text`, and return the id for every span.

        The spans must not overlap.
        """
        max_words = self._word_count + len(spans)
        max_bytes = int(self.table.starts[self._word_count]) + len(text)
        if max_words >= len(self.table.starts) or max_bytes + PADDING > len(self.table.word_bytes):
            self._rebuild_table(self.to_bytes(), 2 * max_words, 2 * max_bytes)
        return self._search_table(text, spans, True, ABSENT)

    def index(self, word: str) -> int:
        """Return the id of `word`, or UNKNOWN."""
        encoded = word.encode()
        spans = np.array([[0, len(encoded)]], np.int64)
        return int(self.find_words(pad_bytes(encoded), spans)[0]) if encoded else UNKNOWN

    def to_bytes(self) -> bytes:
        """Return the UTF-8 words in id order, each followed by a newline."""
        return self.table.word_bytes[: self.table.starts[self._word_count]].tobytes()

    def list_words(self) -> list[str]:
        """Return the words in id order."""
        return split_lines(self.to_bytes().decode())

    def select_words(self, keep_mask: NDArray[np.bool_]) -> Vocabulary:
        """Return the words where `keep_mask` (bool [word_count]) is true, with consecutive ids."""
        lengths = np.diff(self.table.starts[: self._word_count + 1])
        word_bytes = self.table.word_bytes[: lengths.sum()]
        return Vocabulary(word_bytes[np.repeat(keep_mask, lengths)].tobytes())
