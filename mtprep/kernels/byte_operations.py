"""Byte-string operations for kernels, which process eight bytes at a time.

A chunk is a little-endian uint64 that is loaded or stored at any byte offset.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from mtprep.kernels.jit import inline_kernel, intrinsic, leaf_kernel

Bytes = NDArray[np.uint8]

# A chunk may extend past the last byte of the text, so every buffer has this many trailing bytes.
PADDING = 32

TAB, NEWLINE, CARRIAGE_RETURN, SPACE = b"\t\n\r "
_LOW_BITS = np.uint64(0x0101010101010101)
_HIGH_BITS = np.uint64(0x8080808080808080)


def pad_bytes(text: bytes) -> Bytes:
    """Return `text` followed by PADDING zero bytes, as uint8 [len(text) + PADDING]."""
    return np.frombuffer(text + bytes(PADDING), np.uint8)


def _emit_chunk_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit a uint64 pointer to `text[offset]`, where those are the first two `arguments`."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), ir.IntType(64).as_pointer())


@intrinsic
def load_chunk(_: Any, text: Any, offset: Any) -> Any:
    """Return `text[offset:offset + 8]` as a uint64. `text` is a padded uint8 array."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_emit_chunk_pointer(context, builder, signature, arguments), align=1)

    return types.uint64(text, types.intp), generate_code


@intrinsic
def store_chunk(_: Any, text: Any, offset: Any, chunk: Any) -> Any:
    """Write the uint64 `chunk` to `text[offset:offset + 8]`. `text` is a padded uint8 array."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _emit_chunk_pointer(context, builder, signature, arguments)
        builder.store(arguments[2], pointer, align=1)
        return context.get_dummy_value()

    return types.none(text, types.intp, types.uint64), generate_code


@intrinsic
def count_trailing_zeros(_: Any, chunk: Any) -> Any:
    """Return the number of trailing zero bits of the uint64 `chunk`, which is 64 for 0."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.intp(types.uint64), generate_code


@inline_kernel
def copy_bytes(source: Bytes, start: int, end: int, target: Bytes, target_start: int) -> int:
    """Copy `source[start:end]` to `target` at `target_start`, and return the end offset there.

    Up to PADDING further bytes of `target` are overwritten.
    """
    # Copying extra bytes is cheaper than a loop with an unpredictable trip count.
    for offset in range(0, PADDING, 8):
        store_chunk(target, target_start + offset, load_chunk(source, start + offset))
    offset = PADDING
    while offset < end - start:
        store_chunk(target, target_start + offset, load_chunk(source, start + offset))
        offset += 8
    return target_start + end - start


@leaf_kernel
def is_blank(byte: int) -> bool:
    """Return whether `byte` separates tokens within a line. lmplz splits at the same bytes."""
    return (byte == SPACE) | (byte == TAB) | (byte == CARRIAGE_RETURN)


@leaf_kernel
def find_token_end(text: Bytes, offset: int) -> int:
    """Return the offset of the first blank or newline in `text[offset:]`, which must have one."""
    while True:
        chunk = load_chunk(text, offset)
        # When 33 is subtracted from each byte, the first space or control character borrows first.
        borrows = (chunk - _LOW_BITS * np.uint64(SPACE + 1)) & ~chunk & _HIGH_BITS
        if not borrows:
            offset += 8
            continue
        offset += int(count_trailing_zeros(borrows)) >> 3
        if is_blank(text[offset]) or text[offset] == NEWLINE:
            return offset
        offset += 1
