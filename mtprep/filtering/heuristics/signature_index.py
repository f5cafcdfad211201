"""An index of signatures that finds near copies of a line or of a pair, in constant time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.heuristics.edits import (
    IDENTICAL,
    SIGNATURE,
    TOKEN_EDIT,
    TYPO,
    Signatures,
    classify_edit,
)
from mtprep.filtering.heuristics.skeletons import Skeleton
from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import inline_kernel, leaf_kernel
from mtprep.kernels.ragged import Ragged

type Links = NDArray[np.uint32]

# Bounds the time for a corpus of templates, in which many entries have the same anchors.
_MAX_CHAIN_LENGTH = 24
_INITIAL_BUCKET_COUNT, _MAX_LOAD_FACTOR = 1 << 14, 2


class Queries(NamedTuple):
    """Entries of `side_count` lines each. Side s of entry i is skeleton `s * entry_count + i`.

    signatures: SIGNATURE [entry_count, side_count].
    max_edits: int64 [entry_count], the largest result of `classify_edit` that is a match.
    """

    skeletons: Ragged
    signatures: Signatures
    max_edits: NDArray[np.int64]


@inline_kernel
def _compute_bucket(entry: Signatures, key_index: int, bucket_count: int) -> int:
    """Hash one anchor per side of `entry`. Bit s of `key_index` selects that of side s."""
    digest = key_index
    for side in range(len(entry)):
        is_suffix = key_index >> side & 1
        anchor = entry[side]["suffix_anchor"] if is_suffix else entry[side]["prefix_anchor"]
        digest = combine_hash(digest, int(np.int64(anchor)) << 8)
    return digest & bucket_count - 1


@leaf_kernel
def _link_entries(stored: Signatures, heads: Links, links: Links, start: int, end: int) -> None:
    """Insert the entries `stored[start:end]` at the heads of their chains."""
    for entry_index in range(start, end):
        for key_index in range(links.shape[1]):
            bucket = _compute_bucket(stored[entry_index], key_index, len(heads))
            links[entry_index, key_index] = heads[bucket]
            heads[bucket] = entry_index * links.shape[1] + key_index


@inline_kernel
def _is_match(
    elements: Skeleton,
    starts: NDArray[np.int64],
    signatures: Signatures,
    index: int,
    max_edit: int,
    candidate: Signatures,
) -> bool:
    """Whether query `index` is within `max_edit` of `candidate`. A TOKEN_EDIT must be alone."""
    entry = signatures[index]
    for side in range(len(entry)):
        signature, stored = entry[side], candidate[side]
        if signature["character_hash"] != stored["character_hash"] and (
            max_edit == IDENTICAL
            or (
                signature["prefix_anchor"] != stored["prefix_anchor"]
                and signature["suffix_anchor"] != stored["suffix_anchor"]
            )
        ):
            return False
    edit_sum = 0
    for side in range(len(entry)):
        row = side * len(signatures) + index
        edit = classify_edit(elements[starts[row] : starts[row + 1]], entry[side], candidate[side])
        edit_sum += edit
        if edit > max_edit or edit_sum > max(TOKEN_EDIT, len(entry) * TYPO):
            return False
    return True


@leaf_kernel
def _search_entries(
    queries: Queries,
    indices: NDArray[np.int64],
    table: tuple[Signatures, Links, Links],
    size: int,
    should_insert: bool,
    has_match: NDArray[np.bool_],
) -> int:
    """Set `has_match` for the `queries` at `indices`, and return the new `size` of `table`."""
    stored, heads, links = table
    (elements, starts), signatures, max_edits = queries
    key_count = links.shape[1]
    for position, index in enumerate(indices):
        is_found = False
        for key_index in range(key_count):
            link = np.int64(heads[_compute_bucket(signatures[index], key_index, len(heads))])
            for _ in range(_MAX_CHAIN_LENGTH):
                if link == 0 or is_found:
                    break
                candidate = stored[link // key_count]
                is_found = _is_match(
                    elements, starts, signatures, index, max_edits[index], candidate
                )
                link = np.int64(links[link // key_count, link % key_count])
        has_match[position] = is_found
        if should_insert and not is_found:
            for side in range(signatures.shape[1]):
                stored[size, side] = signatures[index, side]
            _link_entries(stored, heads, links, size, size + 1)
            size += 1
    return size


class SignatureIndex:
    """A chained hash table of entries with `side_count` lines, under every choice of anchors."""

    def __init__(self, side_count: int) -> None:
        self._signatures = np.zeros((1, side_count), SIGNATURE)
        self._links = np.zeros((1, 1 << side_count), np.uint32)
        self._heads = np.zeros(_INITIAL_BUCKET_COUNT, np.uint32)
        self._size = 1  # Entry 0 is unused, so that link 0 ends a chain.

    def search(
        self, queries: Queries, indices: NDArray[np.int64], *, should_insert: bool = False
    ) -> NDArray[np.bool_]:
        """Return whether each of the `queries` at `indices` matches an entry.

        With `should_insert`, each query that has no match becomes an entry.
        """
        if should_insert:
            self._reserve_entries(self._size + len(indices))
        has_match = np.empty(len(indices), np.bool_)
        table = self._signatures, self._heads, self._links
        self._size = _search_entries(queries, indices, table, self._size, should_insert, has_match)
        return has_match

    def _reserve_entries(self, entry_count: int) -> None:
        if entry_count > len(self._links):
            # `resize` reallocates in place, so that memory does not briefly double.
            for array in (self._signatures, self._links):
                array.resize((entry_count + entry_count // 8, array.shape[1]), refcheck=False)
        min_bucket_count = entry_count * self._links.shape[1] // _MAX_LOAD_FACTOR
        if min_bucket_count > len(self._heads):
            self._heads = np.zeros(1 << min_bucket_count.bit_length(), np.uint32)
            _link_entries(self._signatures, self._heads, self._links, 1, self._size)
