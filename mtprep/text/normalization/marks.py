"""The canonical position and order of the marks on a Burmese letter (Unicode Technical Note 11)."""

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import leaf_kernel
from mtprep.text import MAIN_BLOCK
from mtprep.text.characters import (
    ASAT,
    MYANMAR_DIGIT,
    MYANMAR_LETTER,
    MYANMAR_MARK,
    MYANMAR_SIGN,
    Characters,
    Offsets,
    get_character_class,
    get_code_points,
    is_one_of,
)

# U+1032 follows the other vowels because Mon writes it there, and Burmese never combines them.
_ORDER = get_code_points(
    "\u103b\u103c\u103d\u103e\u1031\u102d\u102e\u102f\u1030\u102b\u102c"
    "\u1032\u1036\u1037\u103a\u1038\u1039"
)
_BLOCK_START = MAIN_BLOCK.start
# Tables are indexed by code point. The last element represents all higher code points, which are
# rare enough for that bounds check to be predictable.
_LAST_INDEX = MAIN_BLOCK.stop
_RANKS = np.zeros(_LAST_INDEX + 1, np.uint8)  # From 1; 0 for anything but a Burmese mark.
_RANKS[list(_ORDER)] = np.arange(len(_ORDER)) + 1


def _to_bitmask(marks: str) -> int:
    """Return a bitmask with the bit of the rank of each of `marks` set."""
    return sum(1 << int(_RANKS[ord(mark)]) for mark in marks)


_NON_BURMESE = 1
_MEDIALS = _to_bitmask("\u103b\u103c\u103d\u103e")
_MEDIAL_Y = _to_bitmask("\u103b")
_E = _to_bitmask("\u1031")
_U = _to_bitmask("\u102f")
_AA = _to_bitmask("\u102b\u102c")
_ASAT = _to_bitmask("\u103a")
_ABOVE_OR_BELOW = _to_bitmask("\u102d\u102e\u102f\u1030\u1032")
_VOWELS = _E | _AA | _ABOVE_OR_BELOW
_AFTER_E = _ABOVE_OR_BELOW | _ASAT | _to_bitmask("\u1036\u1037\u1038")  # No e can follow these.
_DOT_BELOW = _to_bitmask("\u1037")
_FINAL = _to_bitmask("\u1038\u1039")
_TONES = _DOT_BELOW | _ASAT | _FINAL
_MEDIALS_Y_R = _to_bitmask("\u103b\u103c")
_FIRST_MARK, _LAST_MARK = min(_ORDER), max(_ORDER)
_SPACE, _WA = get_code_points(" \u101d")
_LETTERLIKE_DIGITS = get_code_points("၀၇")
_VOWEL_E, _LAST_LETTER = get_code_points("\u1031\u102a")


def _build_misplaced_mark_table() -> NDArray[np.uint32]:
    """Return, for each code point, the bitmask of the marks that may be misplaced after it."""
    masks = (np.uint32(2) << _RANKS) - np.uint32(2)  # The marks of the same or a lower rank.
    masks[_RANKS == 0] = _E
    masks[_BLOCK_START : _LAST_LETTER + 1] = 0
    masks[ord("\u102f")] |= _ASAT
    return masks


_MISPLACED_MARKS = _build_misplaced_mark_table()


@leaf_kernel
def _get_rank(character: int) -> int:
    """Return the position of `character` in _ORDER, from 1, or 0 if it is not a Burmese mark."""
    return int(_RANKS[min(np.uint32(character), np.uint32(_LAST_INDEX))])


@leaf_kernel
def _may_be_misplaced(character: int, previous: int) -> bool:
    """Whether `character` is a mark whose position after `previous` may not be canonical."""
    mask = _MISPLACED_MARKS[min(np.uint32(previous), np.uint32(_LAST_INDEX))]
    return bool(mask >> _get_rank(character) & 1)


@leaf_kernel
def has_only_burmese_marks(characters: Characters, position: int) -> bool:
    """Whether the run of marks at `position` in the zero-padded `characters` is all Burmese."""
    while _get_rank(characters[position]):
        position += 1
    return get_character_class(characters[position]) != MYANMAR_MARK


@leaf_kernel
def _can_attach(characters: Characters, position: int, mark_mask: int) -> bool:
    """Whether the character at `position` is a mark that can follow the marks in `mark_mask`."""
    mark = 1 << _get_rank(characters[position])
    following = characters[position + 1]
    following_mark = 1 << _get_rank(following)
    if mark == _NON_BURMESE or mark_mask & _NON_BURMESE:
        return False
    is_before_letter = get_character_class(following) in (MYANMAR_DIGIT, MYANMAR_LETTER)
    if mark == _E and (is_before_letter or following_mark == _E):
        return False  # In visual order, it belongs to the next letter.
    if mark & _MEDIALS_Y_R and is_before_letter and characters[position + 2] != ASAT:
        return False  # Likewise, unless that letter is a final consonant.
    if mark_mask == _ASAT and (mark == _U or (mark == _MEDIAL_Y and following_mark & _AA)):
        return True  # The contractions ကျွန်ုပ် and ယောက်ျား.
    if mark & (_MEDIALS | _E):
        return not mark_mask & ~_MEDIALS
    if mark & _ABOVE_OR_BELOW:
        return not mark_mask & (_E | _AA | _TONES)
    if mark & _TONES:
        return not mark_mask & _FINAL & ~mark
    return not mark_mask & _TONES


@leaf_kernel
def has_mark_after_space(characters: Characters, length: int) -> bool:
    """Whether a Burmese mark follows U+0020 in `characters[:length]`. The loop is vectorised."""
    has_spaced_mark, following = False, characters[1:]
    for index in range(length - 1):
        is_mark = (following[index] >= _FIRST_MARK) & (following[index] <= _LAST_MARK)
        has_spaced_mark |= (characters[index] == _SPACE) & is_mark
    return has_spaced_mark


@leaf_kernel
def attach_marks(characters: Characters, origins: Offsets, length: int) -> int:
    """Remove the spaces between a syllable and a mark that continues it, in place.

    The arguments and the result are as for `order_marks`, and `characters` is zero from `length`.
    Only U+0020 is removed: a tab separates columns, and U+00A0 displays a mark in isolation.
    """
    write_index = space_count = mark_mask = previous_class = 0
    has_base_letter = False
    for read_index in range(length):
        character = characters[read_index]
        character_class = get_character_class(character)
        if character_class == MYANMAR_MARK:
            if space_count and has_base_letter and _can_attach(characters, read_index, mark_mask):
                write_index -= space_count
            elif space_count:
                has_base_letter = False
            mark_mask |= 1 << _get_rank(character)
        elif character != _SPACE:
            # Wa after a digit is a zero, and anusvara after a number is a degree sign.
            if character == _WA and previous_class == MYANMAR_DIGIT:
                character_class = MYANMAR_DIGIT
            has_base_letter, mark_mask = character_class == MYANMAR_LETTER, 0
        space_count = space_count + 1 if character == _SPACE else 0
        characters[write_index], origins[write_index] = character, origins[read_index]
        write_index += 1
        previous_class = character_class
    return write_index


@leaf_kernel
def _sort_run(characters: Characters, start: int, end: int) -> int:
    """Sort and deduplicate the marks in `characters[start:end]`, and return the new end.

    A combination that is invalid in Burmese is another language's spelling, and is not changed.
    """
    mark_mask = 0
    has_asat_before_aa = False
    for position in range(start, end):
        has_asat_before_aa |= characters[position] == ASAT and not mark_mask & _AA
        mark_mask |= 1 << _get_rank(characters[position])
    vowel_mask = mark_mask & _VOWELS
    if mark_mask & _NON_BURMESE or (vowel_mask & _E and vowel_mask & _ABOVE_OR_BELOW):
        return end
    if mark_mask & _ASAT and vowel_mask and not (vowel_mask & _E and vowel_mask & _AA):
        # Asat comes first in the contractions ကျွန်ုပ် and ယောက်ျား.
        if vowel_mask != _U and not (
            mark_mask & _MEDIAL_Y and has_asat_before_aa and not vowel_mask & ~_AA
        ):
            return end
        characters[start] = ASAT
        start += 1
        mark_mask &= ~_ASAT
    for mark in _ORDER:
        if mark_mask >> _get_rank(mark) & 1:
            characters[start] = mark
            start += 1
    return start


@leaf_kernel
def _reorder_vowel_e(characters: Characters, position: int, length: int, previous: int) -> None:
    """Swap the vowel e at `position` with the next letter, if it was typed in visual order.

    `previous` is the character before `position`.
    """
    previous_class = get_character_class(previous)
    if (
        previous_class >= MYANMAR_DIGIT
        and previous_class != MYANMAR_SIGN
        and not 1 << _get_rank(previous) & _AFTER_E
    ):
        return
    letter_index = position + 1
    while letter_index < length and characters[letter_index] == _VOWEL_E:
        letter_index += 1
    letter = characters[letter_index] if letter_index < length else 0
    if _BLOCK_START <= letter <= _LAST_LETTER or is_one_of(letter, _LETTERLIKE_DIGITS):
        characters[position], characters[letter_index] = letter, _VOWEL_E


@leaf_kernel
def order_marks(characters: Characters, origins: Offsets, length: int) -> int:
    """Put each run of marks in `characters[:length]` in canonical order, in place.

    `characters: uint32 [length + LOOKAHEAD]`. `origins: uint32 [length + 1]` has the source offset
    of each character, and is compacted with it. Returns the new length.
    """
    read_index = write_index = previous = 0
    while read_index < length:
        character = characters[np.uint32(read_index)]
        # One table look-up, because separate branches on the marks are often mispredicted.
        should_sort = _may_be_misplaced(character, previous)
        if read_index == write_index and not should_sort:
            read_index = write_index = read_index + 1
            previous = character
            continue
        if should_sort and character == _VOWEL_E:
            _reorder_vowel_e(characters, read_index, length, previous)
            character = characters[read_index]
            should_sort = character == _VOWEL_E and _get_rank(previous) > 0
        characters[np.uint32(write_index)] = character
        origins[np.uint32(write_index)] = origins[np.uint32(read_index)]
        read_index += 1
        write_index += 1
        if should_sort:
            start = write_index - 1
            while start > 0 and get_character_class(characters[start - 1]) == MYANMAR_MARK:
                start -= 1
            while (
                read_index < length and get_character_class(characters[read_index]) == MYANMAR_MARK
            ):
                characters[write_index], origins[write_index] = (
                    characters[read_index],
                    origins[read_index],
                )
                read_index += 1
                write_index += 1
            write_index = _sort_run(characters, start, write_index)
        previous = character
    return write_index
