"""The indivisible units of subwords: Myanmar syllables, and single characters of other text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtprep.text.characters import LOOKAHEAD, Characters, decode_code_points, encode_code_points
from mtprep.text.normalization.spelling import NormalizedText
from mtprep.text.syllables import STACK, split_units

# Sentencepiece's replacement for a space.
SPACE_MARK = "▁"

_SPACE_CODE = ord(" ")
_CONTEXT_SYLLABLE = "က"


def _find_syllable_spans(characters: Characters) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    # ASCII is replaced by spaces, or `split_units` would return a whole URL as one unit.
    padded = np.pad(np.where(characters < 0x80, np.uint32(_SPACE_CODE), characters), (0, LOOKAHEAD))
    starts, ends, unit_types = split_units(
        NormalizedText(padded, np.empty(0, np.uint32), len(characters))
    )
    return starts[unit_types <= STACK], ends[unit_types <= STACK]


def _mark_span_interiors(
    length: int, starts: NDArray[np.uint32], ends: NDArray[np.uint32]
) -> NDArray[np.bool_]:
    deltas = np.zeros(length + 1, np.int8)
    deltas[starts + 1] = 1
    deltas[ends] -= 1
    return np.cumsum(deltas, dtype=np.int8) > 0


def mark_syllable_interiors(text: Characters) -> NDArray[np.bool_]:
    """Return bool [len(text) + 1]: whether each offset in `text` is strictly inside a syllable."""
    return _mark_span_interiors(len(text), *_find_syllable_spans(text))


def split_into_units(text: str, include_space: bool) -> list[str]:
    """Return the units of `text`, without NULs.

    With `include_space`, a syllable includes the space before it.
    """
    characters = encode_code_points(text.replace("\0", ""))
    starts, ends = _find_syllable_spans(characters)
    if include_space:
        starts = starts - ((starts > 0) & (characters[np.maximum(starts, 1) - 1] == _SPACE_CODE))
    boundaries = np.flatnonzero(~_mark_span_interiors(len(characters), starts, ends))
    return decode_code_points(np.insert(characters, boundaries, 0)).split("\0")[1:-1]


def mark_fragments(texts: Sequence[str]) -> list[bool]:
    """Return whether each of `texts` would merge into an adjacent syllable."""
    contexts = [f"{_CONTEXT_SYLLABLE}{text}{_CONTEXT_SYLLABLE} " for text in texts]
    lengths = np.array([len(text) for text in contexts], np.int64)
    ends = np.cumsum(lengths)
    is_interior = mark_syllable_interiors(encode_code_points("".join(contexts)))
    return list(map(bool, is_interior[ends - lengths + 1] | is_interior[ends - 2]))
