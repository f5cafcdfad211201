"""Splitting text into units: Myanmar syllables, and whole non-Myanmar tokens.

Syllables follow Ding et al. (2019), section 4.1: marks and consonants killed by asat join the
letter before them, and a consonant stack starts a new unit (သ မ္မ တ).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.byte_operations import PADDING, Bytes, count_trailing_zeros, load_chunk
from mtprep.kernels.jit import entry_kernel, inline_kernel, int64, leaf_kernel
from mtprep.text.characters import (
    ASAT,
    COMBINING,
    DIGIT,
    DOT_BELOW,
    EMOJI,
    LETTER,
    LINE_FEED,
    MYANMAR_DIGIT,
    MYANMAR_LETTER,
    MYANMAR_MARK,
    MYANMAR_SIGN,
    SECTION,
    SPACE,
    VIRAMA,
    Characters,
    Offsets,
    get_character_class,
    is_one_of,
)
from mtprep.text.foreign_tokens import (
    find_emoji_end,
    find_number_end,
    find_url_end,
    find_word_end,
    skip_combining_marks,
)
from mtprep.text.normalization.normalizer import normalize_with_origins
from mtprep.text.normalization.spelling import NormalizedText, SpaceMode
from mtprep.text.rendering import create_notation, render_units
from mtprep.text.zawgyi import ZawgyiMode

(
    SYLLABLE,
    STACK,  # Its upper consonant closes the syllable before, so no word can start here.
    MYANMAR_NUMBER,
    NUMBER,
    FOREIGN_WORD,
    URL,
    EMOJI_SEQUENCE,
    PUNCTUATION,
    LINE_END,
) = range(9)

_BEFORE_ASAT = (DOT_BELOW, 0x103B, 0x103E)  # Medials too, in loans such as ဒေ့ရှ်.
_SPACED_NOTATION = create_notation([" "], {})


class Units(NamedTuple):
    """The units of a text. Unit i is `characters[starts[i]:ends[i]]`.

    Only spaces lie between units. `starts, ends: uint32 [unit_count]`. `types: uint8 [unit_count]`
    has values such as SYLLABLE.
    """

    starts: Offsets
    ends: Offsets
    types: NDArray[np.uint8]


@leaf_kernel
def _mark_breaks(characters: Characters, length: int, breaks: Bytes) -> None:
    """Set `breaks[i]` to 0 if `characters[i]` would continue a syllable. It is branchless.

    `characters: uint32 [length + LOOKAHEAD]`, `breaks: uint8 [length + PADDING]`.
    """
    for position in range(length):
        breaks[position] = get_character_class(characters[position])
    previous, following, second_following = characters, characters[2:], characters[3:]
    shifted_breaks = breaks[1:]
    for index in range(length - 1):
        # Kinzi is a stack, not a final consonant.
        is_killed = (following[index] == ASAT) & (second_following[index] != VIRAMA)
        is_killed |= is_one_of(following[index], _BEFORE_ASAT) & (second_following[index] == ASAT)
        character_class = shifted_breaks[index]
        is_bound_letter = (character_class == MYANMAR_LETTER) & (
            is_killed | (previous[index] == VIRAMA)
        )
        shifted_breaks[index] = not (
            is_bound_letter | (character_class == MYANMAR_MARK) | (character_class == COMBINING)
        )
    breaks[length] = 1


@inline_kernel
def _find_syllable_end(breaks: Bytes, start: int) -> int:
    """Return the first index after `start` at which `breaks` is nonzero, reading 8 bytes a step."""
    end = int64(start + 1)
    while load_chunk(breaks, end) == 0:
        end += 8
    return end + (int(count_trailing_zeros(load_chunk(breaks, end))) >> 3)


@leaf_kernel
def _scan_other_unit(characters: Characters, start: int) -> tuple[int, int]:
    """Return the type and end of the unit at `start`, where there is no Myanmar letter."""
    character_class = get_character_class(characters[start])
    if character_class == LINE_FEED:
        return LINE_END, start + 1
    if character_class == MYANMAR_SIGN and characters[start] > SECTION:
        return SYLLABLE, start + 1
    if character_class == MYANMAR_DIGIT:
        return MYANMAR_NUMBER, find_number_end(characters, start)
    if character_class == EMOJI:
        return EMOJI_SEQUENCE, find_emoji_end(characters, start)
    if character_class not in (LETTER, DIGIT):
        return PUNCTUATION, skip_combining_marks(characters, start + 1)
    end = find_url_end(characters, start)
    if end > start:
        return URL, end
    end = find_word_end(characters, start)
    is_number = character_class == DIGIT and find_number_end(characters, start) == end
    return (NUMBER if is_number else FOREIGN_WORD), end


@entry_kernel
def split_units(text: NormalizedText) -> Units:
    """Split `text` into units. Each LF is a unit of type LINE_END."""
    characters = text.characters
    starts = np.empty(text.length, np.uint32)
    ends = np.empty(text.length, np.uint32)
    unit_types = np.empty(text.length, np.uint8)
    breaks = np.empty(text.length + PADDING, np.uint8)
    _mark_breaks(characters, text.length, breaks)
    unit_count = position = 0
    while position < text.length:
        first_class = get_character_class(characters[np.uint64(position)])
        if first_class == SPACE:
            position += 1
            continue
        starts[np.uint64(unit_count)] = position
        if first_class >= MYANMAR_LETTER:
            second_character, third_character = (
                characters[np.uint64(position + 1)],
                characters[np.uint64(position + 2)],
            )
            is_stack = (second_character == VIRAMA) | (
                (second_character == ASAT) & (third_character == VIRAMA)
            )
            unit_types[np.uint64(unit_count)] = STACK if is_stack else SYLLABLE
            position = _find_syllable_end(breaks, position)
        else:
            unit_types[unit_count], position = _scan_other_unit(characters, position)
        ends[np.uint64(unit_count)] = position
        unit_count += 1
    return Units(starts[:unit_count], ends[:unit_count], unit_types[:unit_count])


def insert_syllable_spaces(text: str, zawgyi: ZawgyiMode = None) -> str:
    """Normalise `text`, of any number of lines, and separate its units with single spaces.

    `zawgyi` is as for `normalize`.
    """
    _, normalized = normalize_with_origins(text, SpaceMode.KEEP, zawgyi)
    starts, ends, _ = split_units(normalized)
    labels = np.zeros(len(starts), np.uint16)
    return (
        render_units(normalized.characters, starts, ends, labels, _SPACED_NOTATION)
        .tobytes()
        .decode()
    )


def syllables(text: str, *, zawgyi: bool | None = None) -> list[str]:
    """Return the syllables of `text`. Latin words, numbers, URLs and emoji are not split.

    `zawgyi` is as for `normalize`.
    """
    return insert_syllable_spaces(text, zawgyi).split()
