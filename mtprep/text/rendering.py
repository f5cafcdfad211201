"""Rendering labelled units directly as UTF-8, without a Python object for each word."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.byte_operations import PADDING, Bytes, copy_bytes, pad_bytes, store_chunk
from mtprep.kernels.jit import entry_kernel, inline_kernel, int64, leaf_kernel
from mtprep.kernels.ragged import compute_offsets
from mtprep.text.characters import Characters, Offsets

ByteOffsets = NDArray[np.int64]

_LINE_FEED, _SPACE_BYTE = b"\n "


class Notation(NamedTuple):
    """A table of byte strings: the escaped form of the 128 ASCII characters, then the suffixes.

    String i is `strings[starts[i]:starts[i + 1]]`, and none is longer than `max_length` bytes.
    """

    strings: Bytes
    starts: NDArray[np.int64]
    max_length: int


def create_notation(suffixes: Sequence[str], escapes: Mapping[str, str]) -> Notation:
    """Return a notation in which a unit with label i is followed by `suffixes[i]`.

    `escapes` maps ASCII characters to their replacements.
    """
    texts = [*(escapes.get(chr(code), chr(code)) for code in range(0x80)), *suffixes]
    lengths = np.array([len(text.encode()) for text in texts])
    return Notation(
        pad_bytes("".join(texts).encode()), compute_offsets(lengths), int(lengths.max())
    )


@inline_kernel
def _append_string(output: Bytes, size: int, notation: Notation, row: int) -> int:
    """Copy string `row` of `notation` to `output[size:]`, and return the new size."""
    start, end = notation.starts[np.uint64(row)], notation.starts[np.uint64(row + 1)]
    return copy_bytes(notation.strings, start, end, output, size)


@leaf_kernel
def _encode_utf8(
    characters: Characters, notation: Notation, encoded: Bytes, byte_offsets: ByteOffsets
) -> None:
    """Write `characters: uint32 [length]` to `encoded` as UTF-8, escaped by `notation`.

    Fills `byte_offsets: int64 [length + 1]` with the start of each character, and the total size.
    """
    size = int64(0)
    for position in range(len(characters)):
        byte_offsets[position], code = size, int64(characters[position])
        last_byte, second_last_byte = 0x80 | code & 0x3F, 0x80 | code >> 6 & 0x3F
        if 0x800 <= code < 0x10000:
            store_chunk(encoded, size, 0xE0 | code >> 12 | second_last_byte << 8 | last_byte << 16)
            size += 3
        elif code < 0x80:
            size = _append_string(encoded, size, notation, code)
        elif code < 0x800:
            store_chunk(encoded, size, 0xC0 | code >> 6 | last_byte << 8)
            size += 2
        else:
            leading_bytes = 0xF0 | code >> 18 | (0x80 | code >> 12 & 0x3F) << 8
            store_chunk(encoded, size, leading_bytes | second_last_byte << 16 | last_byte << 24)
            size += 4
    byte_offsets[len(characters)] = size


@entry_kernel
def render_units(
    characters: Characters,
    starts: Offsets,
    ends: Offsets,
    labels: NDArray[np.uint16],
    notation: Notation,
) -> Bytes:
    """Return each unit followed by its label's suffix in `notation`, as UTF-8 bytes (uint8).

    Unit i is `characters[starts[i]:ends[i]]`. `characters: uint32 [length]`,
    `starts, ends: uint32 [unit_count]`, `labels: uint16 [unit_count]`. A trailing space is removed
    from each line.
    """
    length = int64(ends[-1]) if len(ends) else 0
    encoded = np.empty(max(4, notation.max_length) * length + PADDING, np.uint8)
    byte_offsets = np.empty(length + 1, np.int64)
    _encode_utf8(characters[:length], notation, encoded, byte_offsets)
    output = np.empty(byte_offsets[length] + notation.max_length * len(starts) + PADDING, np.uint8)
    size = int64(0)
    for unit in range(len(starts)):
        if characters[starts[unit]] == _LINE_FEED:
            size -= size > 0 and output[size - 1] == _SPACE_BYTE
            output[size] = _LINE_FEED
            size += 1
            continue
        size = copy_bytes(
            encoded, byte_offsets[starts[unit]], byte_offsets[ends[unit]], output, size
        )
        size = _append_string(output, size, notation, 0x80 + labels[unit])
    return output[: size - (size > 0 and output[size - 1] == _SPACE_BYTE)]
