"""A binary max-heap of int64 entries, for kernels.

This module also holds two bit-counting intrinsics, `compute_bit_length` and `count_set_bits`.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from mtprep.kernels.jit import inline_kernel, intrinsic, leaf_kernel
from mtprep.kernels.ragged import Array

_ITEM_MASK = (1 << 32) - 1


@intrinsic
def compute_bit_length(_: Any, bits: Any) -> Any:
    """Return 1 plus the index of the highest set bit of the int64 `bits`, or 0 if none is set."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(ir.IntType(64)(64), builder.ctlz(arguments[0], ir.IntType(1)(0)))

    return types.int64(types.int64), generate_code


@intrinsic
def count_set_bits(_: Any, bits: Any) -> Any:
    """Return the number of set bits (the population count) of the int64 `bits`."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate_code


@inline_kernel
def pack_heap_entry(score: float, item: int) -> int:
    """Pack `score`, as a float32, and the 32-bit index `item` into one int64 heap entry.

    Entries are ordered by score. For equal scores, the lower `item` has the greater entry.
    """
    bits = int(np.int64(np.float32(score).view(np.int32)))
    return (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | _ITEM_MASK - item


@inline_kernel
def _unpack_item(entry: int) -> int:
    """Return the item index that `pack_heap_entry` stored in `entry`."""
    return _ITEM_MASK - (entry & _ITEM_MASK)


@inline_kernel
def push_heap(heap: Array, size: int, entry: int) -> int:
    """Insert `entry` into `heap`, and return the new size.

    heap: int64 [capacity]. The first `size` entries are in use, and `heap[0]` is the greatest.
    """
    index = size
    while index and heap[np.uint64((index - 1) >> 1)] < entry:
        heap[np.uint64(index)] = heap[np.uint64((index - 1) >> 1)]
        index = (index - 1) >> 1
    heap[np.uint64(index)] = entry
    return size + 1


@leaf_kernel
def pop_heap(heap: Array, size: int) -> tuple[int, int]:
    """Remove the greatest of the `size` entries of `heap`. Return its item and the new size."""
    top, index, child = heap[0], 0, 1
    size -= 1
    # Sift the empty slot down to a leaf, which needs no unpredictable branch. Then insert the
    # last entry there and sift it up.
    while child < size:
        child += heap[np.uint64(child + 1)] > heap[np.uint64(child)]
        heap[np.uint64(index)] = heap[np.uint64(child)]
        index, child = child, 2 * child + 1
    push_heap(heap, min(index, size), heap[np.uint64(size)])
    return _unpack_item(top), size
