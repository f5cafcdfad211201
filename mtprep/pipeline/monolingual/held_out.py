"""Finding dev and test sentences in monolingual text.

Sentences are compared by key: their letters and digits, in canonical spelling and folded case.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mtprep.files import join_lines, split_lines
from mtprep.kernels.hashing import MULTIPLIER
from mtprep.text.normalization.spelling import SpaceMode, canonicalize_text

# A key of MIN_AFFIX_LENGTH, a power of 2, is also found at the start or the end of a sentence, and
# one of MIN_SUBSTRING_LENGTH anywhere. Shorter keys occur there by chance.
MIN_AFFIX_LENGTH, MIN_SUBSTRING_LENGTH = 16, 32
_TABLE_BITS = 22
_NON_KEY_CHARACTERS = re.compile(r"[^\w\u1000-\u1049\u104c-\u109f\n]+")
_DIGITS = "0123456789၀၁၂၃၄၅၆၇၈၉"


def _compute_keys(lines: Iterable[str]) -> list[str]:
    text = canonicalize_text(join_lines(lines), SpaceMode.DROP)
    return split_lines(_NON_KEY_CHARACTERS.sub("", text.casefold()))


def _hash_windows(text: str) -> NDArray[np.uint64]:
    """Return the table index of each substring of `text` with MIN_AFFIX_LENGTH characters."""
    hashes = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)
    for level in range(MIN_AFFIX_LENGTH.bit_length() - 1):
        width = 1 << level
        multiplier = np.uint64(pow(int(MULTIPLIER), width, 1 << 64))
        hashes = hashes[:-width] * multiplier + hashes[width:]
    return (hashes * np.uint64(MULTIPLIER)) >> np.uint64(64 - _TABLE_BITS)


class HeldOutIndex:
    """Finds the held-out `sentences` in other text, in time linear in its length."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self._keys = set(_compute_keys(sentences)) - {""}
        self._lengths_by_prefix: defaultdict[str, set[int]] = defaultdict(set)
        for key in self._keys:
            if len(key) >= MIN_AFFIX_LENGTH:
                self._lengths_by_prefix[key[:MIN_AFFIX_LENGTH]].add(len(key))
        self._has_prefix = np.zeros(1 << _TABLE_BITS, np.bool_)
        prefix_hashes = _hash_windows("".join(self._lengths_by_prefix))[::MIN_AFFIX_LENGTH]
        self._has_prefix[prefix_hashes] = True

    def _find_substrings(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each long key in `text`."""
        for start in np.flatnonzero(self._has_prefix[_hash_windows(text)]).tolist():
            prefix = text[start : start + MIN_AFFIX_LENGTH]
            for length in self._lengths_by_prefix.get(prefix, ()):
                if text[start : start + length] in self._keys and start + length <= len(text):
                    yield start, start + length

    def find_overlap(self, sentences: Sequence[str]) -> NDArray[np.bool_]:
        """Return bool [sentence_count]: which of the consecutive `sentences` have held-out text."""
        keys = _compute_keys(sentences)
        # A sentence may start with the number of a verse or a list item.
        has_overlap = np.array(
            [key in self._keys or key.lstrip(_DIGITS) in self._keys for key in keys], np.bool_
        )
        key_ends = np.cumsum([len(key) for key in keys])
        for start, end in self._find_substrings("".join(keys)):
            first_index, last_index = key_ends.searchsorted([start, end - 1], side="right")
            is_prefix = start == key_ends[first_index] - len(keys[first_index])
            if is_prefix or end == key_ends[last_index] or end - start >= MIN_SUBSTRING_LENGTH:
                has_overlap[first_index : last_index + 1] = True
        return has_overlap
