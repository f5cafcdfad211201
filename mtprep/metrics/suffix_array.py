"""Suffix arrays, which find the repeats of a sequence in O(n log n) however repetitive it is."""

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import kernel, leaf_kernel

# Unsigned, because numba checks every signed index for being negative.
Indices = NDArray[np.uint32]


@leaf_kernel
def _sort_by_rank(
    positions: Indices, ranks: Indices, next_indices: Indices, output: Indices
) -> None:
    """Sort `positions` by `ranks[position]` into `output`, with a stable counting sort.

    On entry, `next_indices[r]` is the start index of rank r in `output`.
    """
    for position in positions:
        rank = ranks[position]
        output[next_indices[rank]] = position
        next_indices[rank] += 1


@leaf_kernel
def _refine_ranks(
    suffix_array: Indices, ranks: Indices, width: int, new_ranks: Indices, rank_starts: Indices
) -> int:
    """Compute `new_ranks` by the first 2 * `width` symbols, from `ranks` by the first `width`.

    `suffix_array` must already be sorted by 2 * `width` symbols. `rank_starts` receives the start
    index of each new rank. Return the number of distinct ranks.
    """
    count = 0
    previous_pair = (-1, -1)
    for index in range(len(suffix_array)):
        position = suffix_array[index]
        second_half = np.uint32(min(position + width, len(suffix_array) - 1))
        pair = (int(np.int64(ranks[position])), int(np.int64(ranks[second_half])))
        rank_starts[np.uint32(count)] = index
        count += (pair[0] != previous_pair[0]) | (pair[1] != previous_pair[1])
        new_ranks[position] = count - 1
        previous_pair = pair
    return count


@kernel
def build_suffix_array(symbols: Indices) -> tuple[Indices, Indices]:
    """Return the suffix array and its inverse, each uint32 [n].

    The suffixes are sorted by prefix doubling (Manber and Myers).

    symbols: uint32 [n], all below n. The last symbol must be unique.
    """
    size = len(symbols)
    buffers = np.zeros((5, size + 1), np.uint32)
    suffix_array, ranks, new_ranks, shifted = (
        buffers[0, :size],
        buffers[1, :size],
        buffers[2, :size],
        buffers[3, :size],
    )
    rank_starts = buffers[4]
    for position in range(size):
        shifted[position] = position
        rank_starts[symbols[position] + 1] += 1
    for symbol in range(size):
        rank_starts[symbol + 1] += rank_starts[symbol]
    _sort_by_rank(shifted, symbols, rank_starts, suffix_array)
    rank_count = _refine_ranks(suffix_array, symbols, 0, ranks, rank_starts)
    width = 1
    while rank_count < size:
        # `suffix_array` already sorts the second halves. Suffixes that wrap around have no ties.
        for index in range(size):
            shifted[index] = (
                suffix_array[index] - width + (size if suffix_array[index] < width else 0)
            )
        _sort_by_rank(shifted, ranks, rank_starts, suffix_array)
        rank_count = _refine_ranks(suffix_array, ranks, width, new_ranks, rank_starts)
        ranks, new_ranks = new_ranks, ranks
        width *= 2
    return suffix_array, ranks


@kernel
def build_lcp_array(symbols: Indices, suffix_array: Indices, ranks: Indices) -> Indices:
    """Return the longest common prefix array of `symbols` (Kasai et al.), as uint32 [n + 1].

    Element k is the length of the common prefix of the suffixes `suffix_array[k - 1]` and
    `suffix_array[k]`, and elements 0 and n are 0. `ranks` is the inverse of `suffix_array`.
    """
    lcp = np.zeros(len(symbols) + 1, np.uint32)
    length = 0
    for position in range(len(symbols)):
        rank = ranks[position]
        if rank > 0:
            predecessor = suffix_array[np.uint32(rank - 1)]
            while symbols[np.uint32(position + length)] == symbols[np.uint32(predecessor + length)]:
                length += 1
            lcp[rank] = length
        length = max(length - 1, 0)
    return lcp
