"""Telling the word ဝဝ, typed with zeros, from the number 00 by the words around it.

In every kernel, `characters: uint32 [length + LOOKAHEAD]` is text padded with zeros.
"""

import numpy as np

from mtprep.kernels.jit import int64, leaf_kernel
from mtprep.text.characters import (
    DIGIT,
    LETTER,
    MYANMAR_DIGIT,
    MYANMAR_LETTER,
    SPACE,
    VISARGA,
    Characters,
    get_character_class,
    get_code_points,
    is_one_of,
)
from mtprep.text.normalization.lookalikes import NUMBER_SUFFIXES, WA, ZERO, is_syllable_onset


def _encode_words(words: str, step: int) -> Characters:
    """Return the code points of `words`, each word followed by 0 and reversed if `step` is -1."""
    return np.array(
        get_code_points("".join(word[::step] + "\0" for word in words.split())), np.uint32
    )


_BEFORE_NUMBER = _encode_words("နံပါတ် အမှတ် ကုဒ် ကုတ် ဂဏန်း ဒသမ ဖုန်း နာရီ မိနစ် စက္ကန့်", -1)
# Units, approximations, and verbs for entering a code.
_AFTER_NUMBER = _encode_words(
    "နာရီ မိနစ် စက္ကန့် ရက် ခု နှစ် ကျပ် ပြား ဒေါ်လာ ဒီဂရီ ဒသမ ရာခိုင် မီတာ ကီလို ဂရမ် မိုင် ဂိုး မှတ် "
    "ဂဏန်း နံပါတ် ကျော် ခန့် အထိ နှိပ် ရိုက် ခေါ် ထည့်",
    1,
)
# ဝဝ alone is an adverb, so a separate word with a case marker or the copula is the number.
_AFTER_NOUN = _encode_words("ကို နဲ့ နှင့် ဖြင့် မှ သို့ တွင် သည် ဟာ ဟု လို့ ဆို ဖြစ် ပါ", 1)
_SUBJECT_MARKER = ord("က")
_WORD_PREFIXES = _encode_words("အ ခပ် ပြည့်", -1)
_NUMBER_PUNCTUATION = (*get_code_points(".,:/-+"), VISARGA)


@leaf_kernel
def _matches_any(characters: Characters, start: int, step: int, words: Characters) -> bool:
    """Whether one of `words`, from `_encode_words` with `step`, is read from index `start`."""
    position, is_match = start, True
    for expected in words:
        if expected == 0:
            if is_match:
                return True
            position, is_match = start, True
        elif is_match:
            is_match = position >= 0 and characters[position] == expected
            position += step
    return False


@leaf_kernel
def _skip_spaces(characters: Characters, position: int, step: int) -> int:
    """Return the first index from `position`, moving by `step`, that has no space. It may be -1."""
    while position >= 0 and get_character_class(characters[position]) == SPACE:
        position += step
    return position


@leaf_kernel
def _is_number_adjacent(characters: Characters, position: int, step: int) -> bool:
    """Whether a digit is at `position`, or one punctuation mark further by `step`."""
    if position >= 0 and is_one_of(characters[position], _NUMBER_PUNCTUATION):
        position = _skip_spaces(characters, position + step, step)
    if position < 0:
        return False
    is_bare_wa = characters[position] == WA and not is_syllable_onset(characters, position)
    return is_bare_wa or get_character_class(characters[position]) in (DIGIT, MYANMAR_DIGIT)


@leaf_kernel
def _is_word(characters: Characters, start: int) -> bool:
    """Whether the two characters at `start`, each wa or zero, are the word ဝဝ."""
    forward, backward = int64(1), int64(-1)
    before = _skip_spaces(characters, start - 1, backward)
    after = _skip_spaces(characters, start + 2, forward)
    if (
        is_syllable_onset(characters, start + 1)
        or _is_number_adjacent(characters, before, backward)
        or _is_number_adjacent(characters, after, forward)
        or is_one_of(characters[after], NUMBER_SUFFIXES)
        or _matches_any(characters, before, backward, _BEFORE_NUMBER)
        or _matches_any(characters, after, forward, _AFTER_NUMBER)
    ):
        return False
    previous_class = get_character_class(characters[start - 1] if start else 0)
    if previous_class == LETTER or previous_class >= MYANMAR_LETTER:
        return previous_class != LETTER  # After a Latin letter, it is part of a code.
    return _matches_any(characters, before, backward, _WORD_PREFIXES) or (
        get_character_class(characters[after]) == MYANMAR_LETTER
        and (characters[after] != _SUBJECT_MARKER or is_syllable_onset(characters, after))
        and not _matches_any(characters, after, forward, _AFTER_NOUN)
    )


@leaf_kernel
def replace_zero_pairs(characters: Characters, length: int) -> None:
    """Rewrite ၀၀, ဝ၀ and ၀ဝ in `characters[:length]` as ဝဝ, where the context is not a number's."""
    for position in range(length):
        if characters[np.uint32(position)] != ZERO:
            continue
        start = position - (position > 0 and characters[position - 1] == WA)
        if is_one_of(characters[start + 1], (WA, ZERO)) and _is_word(characters, start):
            characters[start] = characters[start + 1] = WA
