"""Text as an array of code points, and the character class of each code point."""

import codecs
import unicodedata

import numpy as np
from numpy.typing import NDArray

from mtprep.errors import MtprepError, validate_text
from mtprep.kernels.jit import leaf_kernel
from mtprep.text import MYANMAR_BLOCKS

Characters = NDArray[np.uint32]
Offsets = NDArray[np.uint32]

(
    OTHER,
    LINE_FEED,
    SPACE,
    LINE_SEPARATOR,  # Ends a line for some programs, but not for mtprep or Moses.
    INVISIBLE,
    JOINER,  # Invisible too, but part of the spelling in emoji and in some scripts.
    LETTER,
    DIGIT,
    COMBINING,
    EMOJI,
    MYANMAR_DIGIT,
    MYANMAR_SIGN,  # Section marks and the abbreviations ၌ ၍ ၏.
    MYANMAR_LETTER,
    MYANMAR_MARK,
) = range(14)

DOT_BELOW = 0x1037
VISARGA = 0x1038
VIRAMA = 0x1039
ASAT = 0x103A
LITTLE_SECTION = 0x104A
SECTION = 0x104B
TEXT_STYLE = 0xFE0E
EMOJI_STYLE = 0xFE0F

# Kernels read this far past a character, so text arrays are padded with this many zeros.
LOOKAHEAD = 8
MAX_CHARACTERS = 1 << 30

# Looking a codec up by its name takes longer than converting a sentence.
_encode_utf32, _decode_utf32 = codecs.getencoder("utf-32-le"), codecs.getdecoder("utf-32-le")

_TABLE_SIZE = 0x20000
_LAST_SPACE = 0x3000
_MYANMAR_BLOCKS = np.concatenate(MYANMAR_BLOCKS)


def _build_class_table() -> NDArray[np.uint8]:
    all_characters = np.arange(_TABLE_SIZE, dtype=np.uint32).view("U1")
    classes = np.full(_TABLE_SIZE, OTHER, np.uint8)
    classes[np.strings.isalpha(all_characters)] = LETTER
    classes[np.strings.isdecimal(all_characters)] = DIGIT
    modern_script_codes = np.r_[0x300:0x3100, 0xA600:0xAC00, 0xFB00:0xFE30]
    unclassified_codes = modern_script_codes[classes[modern_script_codes] == OTHER].tolist()
    marks = [code for code in unclassified_codes if unicodedata.category(chr(code))[0] == "M"]
    classes[marks] = COMBINING

    myanmar_classes = np.full(MYANMAR_MARK + 1, MYANMAR_SIGN, np.uint8)
    myanmar_classes[[LETTER, DIGIT, COMBINING]] = MYANMAR_LETTER, MYANMAR_DIGIT, MYANMAR_MARK
    classes[_MYANMAR_BLOCKS] = myanmar_classes[classes[_MYANMAR_BLOCKS]]
    classes[0x104E] = MYANMAR_LETTER  # ၎ takes a final consonant, as a letter does.

    classes[np.r_[0x2300:0x2400, 0x25A0:0x27C0, 0x2B00:0x2C00, 0x1F000:0x1FB00]] = EMOJI
    classes[0x1F3FB:0x1F400] = COMBINING  # Skin tones.
    classes[np.r_[1:0x20, 0x7F:0xA0, 0xAD, 0x200B:0x2010, 0x202A:0x202F, 0x2060:0x2070]] = INVISIBLE
    classes[[0x34F, 0x61C, 0x180E, 0x3164, 0xFEFF, 0xFFA0]] = INVISIBLE
    classes[[0x200C, 0x200D, TEXT_STYLE, EMOJI_STYLE]] = JOINER
    classes[np.flatnonzero(np.strings.isspace(all_characters[: _LAST_SPACE + 1]))] = SPACE
    classes[np.r_[0xB:0xE, 0x1C:0x20, 0x85, 0x2028, 0x2029]] = LINE_SEPARATOR
    classes[[0, 0xA]] = INVISIBLE, LINE_FEED
    return classes


CLASSES = _build_class_table()


@leaf_kernel
def get_character_class(character: int) -> int:
    """Return the class of the code point `character`, such as LETTER or MYANMAR_MARK."""
    if character < _TABLE_SIZE:
        return int(CLASSES[character])
    if character < 0x40000:
        return LETTER  # Ideographs.
    return COMBINING if 0xE0000 <= character < 0xE01F0 else OTHER  # Tags, as in flags.


@leaf_kernel
def is_one_of(character: int, choices: tuple[int, ...]) -> bool:
    """Whether `character` is in `choices`, without an early exit."""
    is_match = False
    for choice in choices:
        is_match |= character == choice
    return is_match


def get_code_points(text: str) -> tuple[int, ...]:
    """Return the code points of `text` as a tuple, which a kernel can use as a constant."""
    return tuple(map(ord, text))


def encode_code_points(text: str) -> Characters:
    """Return the code points of `text`: read-only uint32 [len(text)]."""
    validate_text("text", text)
    if len(text) > MAX_CHARACTERS:
        raise MtprepError(
            f"text has {len(text):,} characters, expected at most {MAX_CHARACTERS:,}. "
            "Pass it in smaller chunks"
        )
    try:
        return np.frombuffer(_encode_utf32(text)[0], np.uint32)
    except UnicodeEncodeError as error:
        raise MtprepError(f"text contains a lone surrogate at offset {error.start}") from error


def decode_code_points(characters: Characters) -> str:
    """Return the string of the code points `characters: uint32 [length]`."""
    return _decode_utf32(characters.data)[0]
