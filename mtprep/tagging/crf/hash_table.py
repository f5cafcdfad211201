"""A static set of 64-bit hashes with branch-free lookup."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.hashing import MULTIPLIER
from mtprep.kernels.jit import inline_kernel, leaf_kernel, prefetch_element
from mtprep.kernels.simd import SIMD_WIDTH, find_element_index, load_vector

Hashes = NDArray[np.uint64]

_HALF_BITS = np.uint64(32)
_MAX_BUCKET_BITS = 28


class HashTable(NamedTuple):
    """Sorted hashes. The high bits select a bucket, and the low 32 bits are compared by SIMD."""

    bucket_starts: NDArray[np.uint32]
    fingerprints: NDArray[np.int32]  # [1, hash_count + one vector of padding]
    shift: np.uint64


def make_hash_table(hashes: Hashes) -> HashTable:
    """Build a table of `hashes`: uint64 [hash_count], sorted and distinct."""
    for bits in range(max(1, len(hashes).bit_length() - 2), _MAX_BUCKET_BITS):
        shift = np.uint64(64 - bits)
        bucket_sizes = np.bincount((hashes >> shift).astype(np.intp), minlength=1 << bits)
        if bucket_sizes.max() <= SIMD_WIDTH:
            fingerprints = np.pad(hashes.astype(np.int32), (0, SIMD_WIDTH))
            return HashTable(
                (np.cumsum(bucket_sizes) - bucket_sizes).astype(np.uint32),
                fingerprints[None],
                shift,
            )
    raise ValueError(
        f"hashes must be uniformly distributed, but {len(hashes):,} of them do not fit "
        f"in buckets of {SIMD_WIDTH}"
    )


@leaf_kernel
def extend_hash(prefix: np.uint64, value: np.uint64) -> np.uint64:
    """Return the hash of a sequence, from the hash of its `prefix` and its next `value`."""
    mixed = (np.uint64(prefix) * MULTIPLIER + np.uint64(value)) * MULTIPLIER
    return mixed ^ (mixed >> _HALF_BITS)


@inline_kernel
def _search_bucket(table: HashTable, start: np.uint32, key: np.uint64) -> np.uint32:
    """Return `find_hash(table, key)`, where the bucket of `key` begins at index `start`."""
    offset = find_element_index(load_vector(table.fingerprints, 0, start), np.int32(key))
    is_match = (offset < SIMD_WIDTH) & (start + offset < table.fingerprints.shape[1] - SIMD_WIDTH)
    return np.uint32((start + offset + 1) * is_match)


@leaf_kernel
def find_hash(table: HashTable, key: np.uint64) -> np.uint32:
    """Return the 1-based position of `key` among the sorted hashes of `table`, or 0 if absent."""
    return _search_bucket(table, table.bucket_starts[key >> table.shift], key)


@inline_kernel
def find_hashes(table: HashTable, keys: Hashes, positions: NDArray[np.uint32]) -> None:
    """Write `find_hash(table, key)` for each of `keys` to `positions`, uint32 [key_count].

    The first loop prefetches the buckets, so that the cache misses overlap.
    """
    for index in range(len(keys)):
        start = positions[index] = table.bucket_starts[keys[index] >> table.shift]
        prefetch_element(table.fingerprints, start)
        prefetch_element(table.fingerprints, start + SIMD_WIDTH - 1)
    for index in range(len(keys)):
        positions[index] = _search_bucket(table, positions[index], keys[index])
