"""The text format of pieces: ▁ for a space, <0x7C> for a byte, and factors after a |."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from mtprep.factors import SEPARATOR
from mtprep.files import join_lines
from mtprep.nmt.subwords.storage import BYTE_PIECES, CONTROL_PIECES, LINE_FEED_ID
from mtprep.nmt.subwords.units import SPACE_MARK, mark_syllable_interiors
from mtprep.text.characters import encode_code_points
from mtprep.text.rendering import create_notation, render_units

_SYMBOL_BYTES = dict.fromkeys(CONTROL_PIECES, b"") | {
    piece: bytes([byte]).replace(b"\n", b" ") for byte, piece in enumerate(BYTE_PIECES)
}
# Characters that are written as bytes, because mtprep or a program that splits at any white space
# would misread them in a line of pieces. No vocabulary has them, so each is a separate piece.
_ESCAPED_CHARACTERS = [
    character
    for character in map(chr, range(0x3001))
    if (character < " " or character.isspace() or character in f"\x7f{SEPARATOR}{SPACE_MARK}")
    and character not in " \n"
]


def decode_line_bytes(content: bytes) -> str:
    """Decode the concatenated `content` of a line's pieces, without the leading space."""
    return content.decode(errors="ignore").removeprefix(" ")


def get_piece_bytes(piece: str) -> bytes:
    """Return the bytes that `piece` decodes to. A control symbol has none."""
    if piece in _SYMBOL_BYTES:
        return _SYMBOL_BYTES[piece]
    return piece.replace(SPACE_MARK, " ").encode()


def join_pieces(pieces: Iterable[str]) -> str:
    """Return the line that `pieces`, which have no factors, decode to."""
    return decode_line_bytes(b"".join(map(get_piece_bytes, pieces)))


class PieceRenderer:
    """Renders ids as lines of pieces. `bytes_by_id` has the decoded bytes of each piece."""

    def __init__(self, bytes_by_id: Sequence[bytes]) -> None:
        # Lengths in characters. A character that is split into bytes counts at its lead byte.
        self._lengths = np.array(
            [sum(byte >> 6 != 0b10 for byte in content) for content in bytes_by_id]
        )
        escapes = (
            " ".join(BYTE_PIECES[byte] for byte in character.encode())
            for character in _ESCAPED_CHARACTERS
        )
        self._notation = create_notation(
            [f"{escape} " for escape in ("", *escapes)], {" ": SPACE_MARK}
        )
        self._labels = np.zeros(ord(_ESCAPED_CHARACTERS[-1]) + 2, np.uint16)
        self._labels[list(map(ord, _ESCAPED_CHARACTERS))] = np.arange(len(_ESCAPED_CHARACTERS)) + 1

    def render_lines(self, lines: Sequence[str], rows: Iterable[Iterable[int]]) -> bytes:
        """Return `lines` as UTF-8 pieces, split as the ids in `rows` split them.

        Boundaries inside a syllable or a character are omitted, except in `_ESCAPED_CHARACTERS`.
        """
        characters = encode_code_points(join_lines(line and f" {line}" for line in lines))
        ids = np.fromiter(chain.from_iterable(chain(row, [LINE_FEED_ID]) for row in rows), np.intp)
        lengths = self._lengths[ids]
        starts = (np.cumsum(lengths) - lengths)[lengths > 0]
        boundaries = np.append(
            starts[~mark_syllable_interiors(characters)[starts]], len(characters)
        )
        starts, ends = boundaries[:-1].astype(np.uint32), boundaries[1:].astype(np.uint32)
        labels = self._labels.take(characters[starts], mode="clip")
        ends[labels > 0] = starts[labels > 0]  # The label's bytes replace the character.
        # The kernel is compiled for writable arrays, and `characters` is read-only.
        return render_units(characters.copy(), starts, ends, labels, self._notation).tobytes()


def split_factors(line: str) -> tuple[str, list[str]]:
    """Return `line` without factors, and each token's factors with their leading |."""
    tokens = [token.partition(SEPARATOR) for token in line.split()]
    words = " ".join(word for word, _, _ in tokens)
    return words, [separator + factors for _, separator, factors in tokens]


def compute_word_indices(pieces: Iterable[str]) -> list[int]:
    """Return the zero-based index of the word that each of a line's `pieces` belongs to."""
    return [count - 1 for count in accumulate(piece.startswith(SPACE_MARK) for piece in pieces)]


def copy_factors_to_pieces(pieces: Sequence[str], factors: Sequence[str]) -> list[str]:
    """Append to each of `pieces` the factors of its word. `factors` has one item per word."""
    word_indices = compute_word_indices(pieces)
    return [piece + factors[index] for piece, index in zip(pieces, word_indices, strict=True)]


def decode_piece_line(line: str) -> str:
    """Return the text of a `line` of pieces. A word gets the factors of its first piece."""
    if SEPARATOR not in line:
        return join_pieces(line.split())
    unfactored_line, factors = split_factors(line)
    pieces = unfactored_line.split(" ")
    starts = [
        index for index, piece in enumerate(pieces) if index == 0 or piece.startswith(SPACE_MARK)
    ]
    spans = pairwise([*starts, len(pieces)])
    return " ".join(join_pieces(pieces[start:end]) + factors[start] for start, end in spans)
