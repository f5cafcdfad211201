"""The skeleton of a line: its lower-case letters, marks and digits, without list numbering.

A skeleton element is a uint16: a character code, and the flags TOKEN_START and SENTENCE_START. A
token is a word, a number or a Myanmar syllable.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtprep.files import join_lines
from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import inline_kernel, kernel
from mtprep.kernels.ragged import Ragged
from mtprep.text import characters as classes
from mtprep.text.characters import ASAT, DOT_BELOW, VIRAMA, Characters, encode_code_points
from mtprep.text.normalization.spelling import SpaceMode, canonicalize_text

type Skeleton = NDArray[np.uint16]

CODE_MASK, TOKEN_START, SENTENCE_START = 0x3FFF, 0x4000, 0x8000
_ZERO, _MYANMAR_ZERO, _MYANMAR_FIRST_ABBREVIATION = ord("0"), 0x1040, 0x104C
_SENTENCE_MARKS = classes.get_code_points('.?!:;"“”…။')
_NUMBER = r"[0-9၀-၉]{1,6}(?:[.:][0-9၀-၉]{1,3}){0,3}"
_LABEL = rf"(?:{_NUMBER}|[a-zA-Zက-အ]|[ivx]{{2,5}}|[IVX]{{2,5}})"
_NUMBERING = re.compile(
    rf"""\n[ \t*•·–—>"“-]{{0,4}}+
    (?: [(\[]\ ?{_LABEL}\ ?[)\]] | {_LABEL}\ ?[)။] | \#{_NUMBER}[ ]
      | (?:[a-z]|[ivx]{{2,5}})\.\ (?=[A-Zက-အ])
      | {_NUMBER}\ ?(?:[.:၊](?![0-9၀-၉])|[–—/-]\ (?![0-9၀-၉]))
    )(?=[^\n]{{0,20}}?[^\W\d])""",
    re.VERBOSE,
)


@inline_kernel
def is_digit(element: int) -> bool:
    """Whether the skeleton `element` is a digit."""
    return _ZERO <= element & CODE_MASK <= _ZERO + 9


@inline_kernel
def is_myanmar(element: int) -> bool:
    """Whether the skeleton `element` is in the main Myanmar block."""
    return 0x1000 <= element & CODE_MASK < 0x10A0


@inline_kernel
def hash_token(skeleton: Skeleton, start: int) -> tuple[int, int]:
    """Return the int64 hash and the end index of the token at `skeleton[start]`."""
    digest, end = combine_hash(0, skeleton[start] & CODE_MASK), start + 1
    while end < len(skeleton) and not skeleton[end] & TOKEN_START:
        digest = combine_hash(digest, skeleton[end] & CODE_MASK)
        end += 1
    return digest, end


@inline_kernel
def _starts_syllable(text: Characters, index: int) -> bool:
    """Whether the Myanmar letter `text[index]` is neither a final nor in a stack."""
    following = text[index + 1]
    if following == DOT_BELOW:
        following = text[index + 2]
    return bool(following != ASAT and following != VIRAMA and text[index - 1] != VIRAMA)


@kernel
def _extract_skeletons(text: Characters, line_count: int) -> tuple[Skeleton, NDArray[np.int64]]:
    """Return the fields of the Ragged skeletons of `text`, which ends with a line feed."""
    elements, starts = np.empty(len(text), np.uint16), np.zeros(line_count + 1, np.int64)
    size = line_index = 0
    flags, previous_class = TOKEN_START | SENTENCE_START, classes.OTHER
    for index in range(len(text)):
        code = int(np.int64(text[index]))
        character_class = classes.get_character_class(code)
        if character_class == classes.MYANMAR_DIGIT and code < _MYANMAR_ZERO + 10:
            code, character_class = code - _MYANMAR_ZERO + _ZERO, classes.DIGIT
        if character_class == classes.MYANMAR_LETTER:
            flags |= TOKEN_START * _starts_syllable(text, index)
        elif character_class == classes.MYANMAR_SIGN and code >= _MYANMAR_FIRST_ABBREVIATION:
            flags |= TOKEN_START
        elif classes.LETTER <= character_class <= classes.EMOJI:
            flags |= TOKEN_START * (character_class != previous_class)
        elif character_class == classes.LINE_FEED:
            line_index += 1
            starts[line_index], flags = size, TOKEN_START | SENTENCE_START
            continue
        elif character_class != classes.MYANMAR_MARK:
            if character_class != classes.INVISIBLE and character_class != classes.JOINER:
                flags |= TOKEN_START | SENTENCE_START * classes.is_one_of(code, _SENTENCE_MARKS)
            continue
        if code > CODE_MASK:
            code = 0x2000 | code & 0x1FFF
        elif ord("A") <= code <= ord("Z"):
            code += ord("a") - ord("A")
        elements[size] = code | flags
        size, flags, previous_class = size + 1, 0, character_class
    return elements[:size], starts


def _remove_numbering(lines: Sequence[str]) -> str:
    return _NUMBERING.sub("\n", "\n" + join_lines(lines))[1:]


def build_english_skeletons(lines: Sequence[str]) -> Ragged:
    """Return the skeleton of each of the English `lines`."""
    text = _remove_numbering(lines).lower()
    return Ragged(*_extract_skeletons(encode_code_points(text), len(lines)))


def build_myanmar_skeletons(lines: Sequence[str]) -> Ragged:
    """Return the skeleton of each of the Myanmar `lines`, in canonical spelling."""
    text = canonicalize_text(_remove_numbering(lines), SpaceMode.DROP)
    return Ragged(*_extract_skeletons(encode_code_points(text), len(lines)))
