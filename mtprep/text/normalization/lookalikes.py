"""Replacing homoglyphs: characters typed for others of the same shape, resolved by context.

In every kernel, `characters: uint32 [length + LOOKAHEAD]` is text padded with zeros.
"""

import numpy as np

from mtprep.kernels.jit import leaf_kernel
from mtprep.text import MAIN_BLOCK
from mtprep.text.characters import (
    ASAT,
    DOT_BELOW,
    LITTLE_SECTION,
    MYANMAR_DIGIT,
    MYANMAR_LETTER,
    MYANMAR_MARK,
    SECTION,
    VIRAMA,
    VISARGA,
    Characters,
    Offsets,
    get_character_class,
    get_code_points,
    is_one_of,
)
from mtprep.text.normalization.marks import has_only_burmese_marks

WA, ZERO, _RA, _SEVEN, _AFOREMENTIONED, _FOUR, _NGA = get_code_points("ဝ၀ရ၇၎၄င")
_U, _UU, _NYA, _VOWEL_II, _VOWEL_AA = get_code_points("\u1025\u1026\u1009\u102e\u102c")
_CA, _JHA, _SA, _O, _AU = get_code_points("\u1005\u1008\u101e\u1029\u102a")
_MEDIAL_Y, _MEDIAL_R, _VOWEL_E = get_code_points("\u103b\u103c\u1031")
_UNASPIRATED_STOPS = get_code_points("ကဂစဇဋဍတဒပဗ")
_NUMBER_SEPARATORS = get_code_points(".,:\u1038")  # Visarga is typed for the colon in times.
NUMBER_SUFFIXES = get_code_points("%°")

# For each code point, the character that must follow for it to be a homoglyph.
_ANY, _NONE = 1, 2  # Text has no control characters here.
_LAST_INDEX = MAIN_BLOCK.stop  # Represents all higher code points.
_REQUIRED_FOLLOWING = np.full(_LAST_INDEX + 1, _NONE, np.uint16)
_REQUIRED_FOLLOWING[[WA, ZERO, _SEVEN, _FOUR, _U, _O, LITTLE_SECTION]] = _ANY
_REQUIRED_FOLLOWING[[_CA, _SA]] = _MEDIAL_Y, _MEDIAL_R


@leaf_kernel
def is_syllable_onset(characters: Characters, position: int) -> bool:
    """Whether a mark or a final consonant follows `position`, which must then be a letter."""
    following = characters[position + 1]
    if get_character_class(following) == MYANMAR_MARK:
        return bool(following != VISARGA)
    coda_mark = characters[position + 2 + (characters[position + 2] == DOT_BELOW)]
    # The final consonant may be typed as a digit too.
    is_letter = get_character_class(following) == MYANMAR_LETTER or is_one_of(
        following, (ZERO, _SEVEN)
    )
    return is_letter and is_one_of(coda_mark, (ASAT, VIRAMA))


@leaf_kernel
def _resolve_digit(characters: Characters, position: int) -> int:
    """Return the letter that a ၇ or ၄ at `position` stands for, or else the character itself."""
    character = int(characters[position])
    if character == _SEVEN and is_syllable_onset(characters, position):
        return _RA
    if character == _FOUR and characters[position + 1] == _NGA and characters[position + 2] == ASAT:
        return _AFOREMENTIONED
    return character


@leaf_kernel
def _skip_wa_and_zero(characters: Characters, position: int) -> int:
    """Return the first index from `position` that is neither wa (ဝ) nor zero (၀)."""
    while is_one_of(characters[position], (WA, ZERO)):
        position += 1
    return position


@leaf_kernel
def _is_digit_next(characters: Characters, position: int) -> bool:
    """Whether a digit is at `position`, or after a separator there and any wa or zero."""
    if is_one_of(characters[position], _NUMBER_SEPARATORS):
        position = _skip_wa_and_zero(characters, position + 1)
    return get_character_class(_resolve_digit(characters, position)) == MYANMAR_DIGIT


@leaf_kernel
def _resolve_wa_and_zero(
    characters: Characters, start: int, previous: int, second_previous: int
) -> int:
    """Rewrite the run of wa and zero at `start` as letters or digits, and return its end.

    `previous` and `second_previous` are the two characters before the run.
    """
    end = digits_end = _skip_wa_and_zero(characters, start)
    if is_syllable_onset(characters, end - 1):
        digits_end -= 1
        characters[digits_end] = WA
    if (
        is_one_of(previous, _NUMBER_SEPARATORS)
        and get_character_class(second_previous) == MYANMAR_DIGIT
    ):
        previous = second_previous
    is_after_letter = get_character_class(previous) >= MYANMAR_LETTER
    if get_character_class(previous) == MYANMAR_DIGIT or _is_digit_next(characters, digits_end):
        # Between a word and a number (ဘဝ၂, ဖုန်း၀၉) it is ambiguous, so it is left as typed.
        for position in range(start + is_after_letter, digits_end):
            characters[position] = ZERO
    elif (
        is_after_letter
        and digits_end == start + 1
        and not is_one_of(characters[end], NUMBER_SUFFIXES)
    ):
        characters[start] = WA
    return end


@leaf_kernel
def _resolve_ligature(characters: Characters, position: int, previous: int) -> tuple[int, int]:
    """Return the letter that စျ, သြ or ဩ at `position` spells, and how many marks it replaces.

    `previous` is the character before `position`. သြ with another vowel or a final consonant is a
    true cluster, as in Mon သြန်, so its first character is returned with 0.
    """
    character = int(characters[position])
    if character == _CA:
        return (_JHA, 1) if has_only_burmese_marks(characters, position + 1) else (character, 0)
    if previous == VIRAMA:
        return character, 0
    last = position + (character == _SA)
    if (
        characters[last + 1] == _VOWEL_E
        and characters[last + 2] == _VOWEL_AA
        and characters[last + 3] == ASAT
        and get_character_class(characters[last + 4]) != MYANMAR_MARK
    ):
        return _AU, last + 3 - position
    # In Pali, ဩ precedes a doubled or aspirated stack, as in ဩက္က and ဩဋ္ဌ.
    is_before_stack = (
        is_one_of(characters[last + 1], _UNASPIRATED_STOPS)
        and characters[last + 2] == VIRAMA
        and characters[last + 1] <= characters[last + 3] <= characters[last + 1] + 1
    )
    is_open = characters[last + 1] != VISARGA and not is_syllable_onset(characters, last)
    return (_O, last - position) if is_open or is_before_stack else (character, 0)


@leaf_kernel
def replace_lookalikes(characters: Characters, origins: Offsets, length: int) -> tuple[int, bool]:
    """Replace the homoglyphs in `characters[:length]` in place.

    `origins: uint32 [length + 1]` has the source offset of each character, and is compacted with
    it. Returns the new length, and whether a run of several wa or zero follows a non-digit.
    """
    read_index = write_index = resolved_end = 0
    has_zero_pair = False
    while read_index < length:
        character = characters[np.uint32(read_index)]
        following = characters[np.uint32(read_index + 1)]
        required = _REQUIRED_FOLLOWING[min(np.uint32(character), np.uint32(_LAST_INDEX))]
        is_suspect = (required == _ANY) | (required == following)
        if read_index == write_index and not is_suspect:
            read_index = write_index = read_index + 1
            continue
        origins[np.uint32(write_index)] = origins[np.uint32(read_index)]
        if is_suspect and read_index >= resolved_end:
            previous = characters[write_index - 1] if write_index > 0 else 0
            if is_one_of(character, (_CA, _SA, _O)):
                character, mark_count = _resolve_ligature(characters, read_index, previous)
                read_index += mark_count
            elif character == _U and following == _VOWEL_II:
                character = _UU
                read_index += 1
            elif character == _U:
                coda_mark = characters[read_index + 1 + (following == DOT_BELOW)]
                character = _NYA if is_one_of(coda_mark, (ASAT, VIRAMA, _VOWEL_AA)) else _U
            elif character == LITTLE_SECTION and following == LITTLE_SECTION:
                character = SECTION
                read_index += 1
            elif is_one_of(character, (WA, ZERO)):
                second_previous = characters[write_index - 2] if write_index > 1 else 0
                resolved_end = _resolve_wa_and_zero(
                    characters, read_index, previous, second_previous
                )
                character = characters[read_index]
                is_in_number = get_character_class(previous) == MYANMAR_DIGIT
                has_zero_pair |= resolved_end - read_index >= 2 and not is_in_number
            else:
                character = _resolve_digit(characters, read_index)
        characters[np.uint32(write_index)] = character
        read_index += 1
        write_index += 1
    return write_index, has_zero_pair
