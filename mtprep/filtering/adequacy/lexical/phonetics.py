"""Phonetic keys, which match an English name or loanword with its Myanmar transliteration.

A transliteration keeps the onset of each syllable and roughly its vowel, and often omits the coda.
A key is a sequence of 7-bit units, the first in the lowest bits: 4 bits of consonant class and 3 of
vowel class. A Myanmar syllable is one unit.
"""

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.tokens import KEY_BITS
from mtprep.kernels.jit import inline_kernel, leaf_kernel
from mtprep.text import MAIN_BLOCK
from mtprep.text.characters import VIRAMA, Characters

_UNIT_BITS, _CONSONANT_BITS, _CONSONANT_MASK = 7, 4, 15
MAX_UNITS = KEY_BITS // _UNIT_BITS
_TABLE_SIZE = MAIN_BLOCK.stop

# The Latin and the Myanmar letters of each consonant class, from 1. Class 1 is a vowel onset.
_CONSONANTS = (
    ("aeiou", "အဣဤဥဦဧဩဪ"),
    ("ckqg", "ကခဂဃ"),
    ("j", ""),
    ("szx", "စဆဇဈ"),
    ("td", "တထဒဓဋဌဍဎသ"),
    ("pf", "ပဖ"),
    ("bv", "ဗဘ"),
    ("m", "မ"),
    ("n", "နဏညဉင"),
    ("l", "လဠ"),
    ("ry", "ရယ"),
    ("w", "ဝ"),
    ("h", "ဟ"),
)
_VOWEL, _VELAR, _PALATAL, _SIBILANT = 1, 2, 3, 4
_APPROXIMANT = 11

_A, _E, _I, _O, _AI = range(5)  # Myanmar vowel classes.
# English vowel classes: a consonant that may be omitted, any vowel, and then a, e, i, o and u.
_OPTIONAL, _ANY, _FIRST_LETTER = range(3)
_VOWEL_MATCHES = ((_A, _E), (_A, _E, _I), (_I, _AI, _A), (_O, _A), (_O, _A))
_VOWEL_MASKS = np.array([31, 31, *(sum(1 << v for v in vowels) for vowels in _VOWEL_MATCHES)])


def _build_table(groups: list[str], first_value: int) -> NDArray[np.uint8]:
    """Return the index in `groups`, plus `first_value`, of each code point; 0 if it is in none."""
    table = np.zeros(_TABLE_SIZE, np.uint8)
    for value, letters in enumerate(groups, first_value):
        table[list(map(ord, letters))] = value
    return table


_CONSONANT_CLASSES = _build_table([latin + myanmar for latin, myanmar in _CONSONANTS], 1)
_VOWEL_CLASSES = _build_table(["a", "e", "iy", "o", "u"], _FIRST_LETTER)
# The onset and vowel of the English name of each letter from A to Z.
_LETTER_NAMES = "ee bi si di ii ee ji ee ii je ke ee ee ee oo pi ku aa ee ti yu vi da ee wi ze"
_LETTER_NAME_UNITS = np.array(
    [
        int(_CONSONANT_CLASSES[ord(onset)]) | int(_VOWEL_CLASSES[ord(vowel)]) << _CONSONANT_BITS
        for onset, vowel in map(tuple, _LETTER_NAMES.split())
    ]
)


@inline_kernel
def _get_letter(characters: Characters, index: int, end: int) -> int:
    """Return `characters[index]` in lower case: "a" if it is not ASCII, and 0 from `end` on."""
    if index >= end:
        return 0
    return int(characters[index] | 0x20) if characters[index] < 0x80 else ord("a")


@inline_kernel
def _compute_acronym_key(characters: Characters, start: int, end: int) -> int:
    """Return the key of the letter names of `characters[start:end]`, or 0 if it is a word."""
    key = vowel_count = 0
    for index in range(start, end):
        if not ord("A") <= characters[index] <= ord("Z"):
            return 0
        vowel_count += _CONSONANT_CLASSES[characters[index] | 0x20] == _VOWEL
        key |= _LETTER_NAME_UNITS[characters[index] - ord("A")] << _UNIT_BITS * (index - start)
    return key if end - start <= 3 or vowel_count <= 1 else 0


@leaf_kernel
def compute_word_key(characters: Characters, start: int, end: int) -> int:
    """Return the key of the Latin word `characters[start:end]`."""
    if end - start <= MAX_UNITS and _compute_acronym_key(characters, start, end):
        return _compute_acronym_key(characters, start, end)
    if end - start > 3 and _get_letter(characters, end - 1, end) == ord("e"):
        end -= 1  # A final e is usually silent.
    key = unit_count = 0
    index = start
    while index < end and unit_count < MAX_UNITS:
        letter, is_initial = _get_letter(characters, index, end), index == start
        following = _get_letter(characters, index + 1, end)
        consonant = int(_CONSONANT_CLASSES[letter])
        index += 1
        is_vowel = consonant == _VOWEL or (letter == ord("y") and not _VOWEL_CLASSES[following])
        if is_vowel and not is_initial:
            continue
        if not is_vowel and following == letter:
            continue
        is_soft = following == ord("e") or following == ord("i") or following == ord("y")
        if letter == ord("c") and is_soft:
            consonant = _SIBILANT
        elif (consonant == _VELAR and following == ord("y")) or (
            letter == ord("g") and following == ord("e")
        ):
            consonant = _PALATAL
        elif not is_vowel and following == ord("h"):
            index += 1
            following = _get_letter(characters, index, end)
            if letter == ord("c") and _VOWEL_CLASSES[following]:
                consonant = _PALATAL
        vowel = int(_VOWEL_CLASSES[letter if is_vowel else following])
        after_vowel = _get_letter(characters, index + int(not is_vowel), end)
        if (vowel and (_VOWEL_CLASSES[after_vowel] or after_vowel == ord("w"))) or (
            not vowel and is_initial
        ):
            vowel = _ANY
        if following == ord("y") and not is_vowel:
            index += 1
        if is_vowel:
            consonant = _VOWEL
        key |= (consonant | vowel << _CONSONANT_BITS) << _UNIT_BITS * unit_count
        unit_count += 1
    return key


@leaf_kernel
def compute_syllable_key(characters: Characters, start: int, end: int) -> int:
    """Return the key of the Myanmar syllable `characters[start:end]`."""
    if end - start > 2 and characters[start + 1] == VIRAMA:  # The upper consonant is a coda.
        start += 2
    elif end - start > 3 and characters[start + 2] == VIRAMA:
        start += 3
    consonant = int(_CONSONANT_CLASSES[min(characters[start], _TABLE_SIZE - 1)])
    vowel = _A
    for index in range(start + 1, end):
        character = characters[index]
        if character == 0x103B or character == 0x103C:
            consonant = _PALATAL if consonant == _VELAR else consonant
        elif character == 0x103E:
            consonant = _SIBILANT if consonant == _APPROXIMANT else consonant
        elif character == 0x1031 or character == 0x1032:
            vowel = _E
        elif character == 0x102D or character == 0x102E:
            vowel = _I
        elif character == 0x102F or character == 0x1030 or character == 0x103D:
            vowel = _AI if vowel == _I else _O
        elif character == 0x102B or character == 0x102C:
            vowel = _O if vowel == _E else vowel
        elif character < 0x1022:  # The first coda changes the vowel, and any others are silent.
            if vowel == _A and (character == ord("က") or character == ord("ယ")):
                vowel = _E
            elif vowel == _A and ord("င") <= character <= ord("ည"):
                vowel = _I
            elif vowel == _AI and character != ord("က") and character != ord("င"):
                vowel = _O
            return consonant | vowel << _CONSONANT_BITS
    return consonant | (_O if vowel == _AI else vowel) << _CONSONANT_BITS


@inline_kernel
def count_required_units(word_key: int) -> int:
    """Return the number of units in `word_key` that a transliteration must have."""
    unit_count = 0
    for index in range(MAX_UNITS):
        unit_count += word_key >> _UNIT_BITS * index + _CONSONANT_BITS & 7 != _OPTIONAL
    return unit_count


@leaf_kernel
def has_transliteration(word_key: int, syllable_keys: NDArray[np.uint8]) -> bool:
    """Whether consecutive `syllable_keys` [syllable_count] match the units of `word_key`."""
    for start in range(len(syllable_keys)):
        if (syllable_keys[start] ^ word_key) & _CONSONANT_MASK:
            continue
        remaining, index = word_key, start
        while remaining:
            vowel = remaining >> _CONSONANT_BITS & 7
            is_match = (
                index < len(syllable_keys)
                and not (syllable_keys[index] ^ remaining) & _CONSONANT_MASK
                and _VOWEL_MASKS[vowel] >> (syllable_keys[index] >> _CONSONANT_BITS) & 1 != 0
            )
            if vowel != _OPTIONAL and not is_match:
                break
            is_repeated = not (remaining ^ remaining >> _UNIT_BITS) & _CONSONANT_MASK
            index += is_match and not (vowel == _OPTIONAL and is_repeated)
            remaining >>= _UNIT_BITS
        if not remaining:
            return True
    return False
