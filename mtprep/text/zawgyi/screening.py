"""Screening lines for Zawgyi, by invalid character pairs and by the log-odds of trigrams.

This is the only Zawgyi check that runs on most Unicode, so it is limited to table look-ups.
"""

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import int64, kernel, leaf_kernel
from mtprep.text import MAIN_BLOCK
from mtprep.text.characters import CLASSES, INVISIBLE, JOINER, Characters, Offsets
from mtprep.text.zawgyi.model import UNITS_PER_NAT, get_trigram_log_odds

NOT_UNICODE, NOT_ZAWGYI, IS_CANDIDATE, LINE_END = range(4)

# A line is a candidate if the trigram log-odds of a substring exceed _STRONG_SCORE, or if they
# exceed _WEAK_SCORE and those of the line exceed _MIN_LINE_SCORE.
_STRONG_SCORE, _WEAK_SCORE, _MIN_LINE_SCORE = (nats * UNITS_PER_NAT for nats in (11, 2, -3))
# The first 64 characters of the block are one class each.
BOUNDARY_CLASS, _EXTENDED_CLASS, CLASS_COUNT = 64, 65, 66

_BLOCK_START, _BLOCK_SIZE = MAIN_BLOCK.start, len(MAIN_BLOCK)
_NON_MYANMAR = chr(_BLOCK_START + _BLOCK_SIZE)  # Represents every character outside the block.
_INVISIBLE_INDEX, _LINE_FEED_INDEX = _BLOCK_SIZE + 1, _BLOCK_SIZE + 2


def _get_character_range(first_code: int, last_code: int) -> str:
    return "".join(map(chr, range(first_code, last_code + 1)))


_ALPHABET = _get_character_range(_BLOCK_START, ord(_NON_MYANMAR))
_BOUNDARIES = _NON_MYANMAR + "၁၂၃၄၅၆၈၉၊။"  # Not ၀ and ၇, which are typed for letters.
_BURMESE_ONLY = "ကခဂစဆညဒနဖဗဘဟအ"  # Shan uses different letters for these.
_VOWELS_AND_TONES = "\u102b\u102c\u102d\u102e\u102f\u1030\u1032\u1036\u1037\u1038"
_E, _VIRAMA, _ASAT, _MEDIAL_Y = "\u1031", "\u1039", "\u103a", "\u103b"

# Zawgyi writes the vowel e, and these shapes of medial r, before the letter.
ZAWGYI_MEDIAL_R = _MEDIAL_Y + _get_character_range(0x107E, 0x1084)
_ZAWGYI_ONLY_LETTERS = "\u106a\u106b\u106e\u106f\u1086\u108f\u1090\u1091\u1092\u1097"
ZAWGYI_LETTERS = _get_character_range(0x1000, 0x102A) + _ZAWGYI_ONLY_LETTERS


def _get_complement(characters: str) -> str:
    return "".join(sorted(set(_ALPHABET).difference(characters)))


# Sets of left and right characters. Each pair is common in the other encoding.
_INVALID_PAIRS = {
    NOT_UNICODE: [
        (_BOUNDARIES + _VOWELS_AND_TONES + _VIRAMA + "၌၍၏", _MEDIAL_Y),
        (
            _BOUNDARIES + _VOWELS_AND_TONES[2:] + _VIRAMA + "၌၍၏",
            _E,
        ),  # After aa, it is a common typo.
        (_ASAT, _E + "\u102c\u102d\u102e\u1030\u1032\u1033\u1034\u1036"),
        (_BOUNDARIES + _VIRAMA + "\u1038", "\u106a\u106b\u1082\u1083\u1084\u1086\u108f"),
        (_VIRAMA, _BOUNDARIES + "\u1037\u1038\u1094\u1095၌၍၏"),
        ("ငည\u102c\u102f\u1037", _VIRAMA),
        ("\u102d\u102e\u1036", "\u1033\u1034"),
        (_VOWELS_AND_TONES + "န\u103c\u103d", "\u1094\u1095"),
        ("\u107e\u1081", _BURMESE_ONLY),
        ("\u107f\u1080", _BURMESE_ONLY + "ပမင"),
        (_BURMESE_ONLY, _get_character_range(0x1075, 0x107D) + "\u1071\u1072\u1088\u108f"),
        ("ဆညထနယရလ", "\u103c"),
        ("\u1090\u1091\u1092\u1097", _VOWELS_AND_TONES + "\u103c\u103d"),
        ("စ", _get_character_range(0x1065, 0x1067)),
        (_get_character_range(0x1075, 0x107D) + "\u1064", "\u102c"),
    ],
    NOT_ZAWGYI: [
        (
            _ALPHABET,
            "\u103e\u103f\u1022\u1028\u1035"
            + _get_character_range(0x1050, 0x1059)
            + _get_character_range(0x105B, 0x105F),
        ),
        (_E, _get_complement(ZAWGYI_LETTERS + ZAWGYI_MEDIAL_R + _E + "၀၇")),
        (_MEDIAL_Y, _get_complement(ZAWGYI_LETTERS + ZAWGYI_MEDIAL_R + _E + "၀၇")),
        ("ငဉညဏတဒနယဝ\u102b\u102c\u1037\u105a\u1062\u1063\u1075\u107c\u1082", _ASAT),
        (_ASAT, _VIRAMA),
    ],
}


def _build_pair_table() -> NDArray[np.uint8]:
    """Return `uint8 [alphabet_size * 256]`, indexed by `left * 256 + right`.

    Bit NOT_UNICODE or NOT_ZAWGYI is set if the pair is invalid in that encoding.
    """
    table = np.zeros((len(_ALPHABET), 256), np.uint8)
    for error_bit, pairs in _INVALID_PAIRS.items():
        for sides in pairs:
            indices = ([ord(character) - _BLOCK_START for character in side] for side in sides)
            table[np.ix_(*indices)] |= 1 << error_bit
    table[:, _LINE_FEED_INDEX] = table[:, _BLOCK_SIZE]
    return table.ravel()


def _build_index_table() -> NDArray[np.uint8]:
    """Return `uint8 [65536]`: the index of each code point in _ALPHABET, or a sentinel.

    The table extends to the last code point that can be invisible.
    """
    classes = CLASSES[: 1 << 16]
    indices = np.where((classes >= INVISIBLE) & (classes <= JOINER), _INVISIBLE_INDEX, _BLOCK_SIZE)
    indices[_BLOCK_START : _BLOCK_START + _BLOCK_SIZE], indices[0x0A] = (
        np.arange(_BLOCK_SIZE),
        _LINE_FEED_INDEX,
    )
    return indices.astype(np.uint8)


def _build_class_table() -> NDArray[np.uint8]:
    """Return `uint8 [256]`: the trigram class of each index in _ALPHABET, and of the sentinels."""
    classes = np.minimum(np.arange(256), BOUNDARY_CLASS).astype(np.uint8)
    classes[0x50:_BLOCK_SIZE] = _EXTENDED_CLASS
    return classes


_PAIR_TABLE, _ALPHABET_INDICES = _build_pair_table(), _build_index_table()
TRIGRAM_CLASSES = _build_class_table()


@leaf_kernel
def _screen_line(
    text: Characters, start: int, trigram_log_odds: NDArray[np.int8]
) -> tuple[int, int, int, int]:
    """Return the row of `screen_lines` for the line at `start`, skipping invisible characters."""
    unicode_errors = error_bit_sum = line_score = suffix_score = max_score = 0
    left, end = _BLOCK_SIZE, np.uint64(start)
    # The terms of the trigram's index for the two previous classes, and for the last one alone.
    next_context = BOUNDARY_CLASS * CLASS_COUNT**2
    context = next_context + BOUNDARY_CLASS * CLASS_COUNT
    index = 0
    while index != _LINE_FEED_INDEX:
        index = _LINE_FEED_INDEX
        if end < np.uint64(len(text)):
            index = int64(_ALPHABET_INDICES[min(text[end], np.uint32(len(_ALPHABET_INDICES) - 1))])
        end += np.uint64(1)
        if index == _INVISIBLE_INDEX:
            continue
        error_bits = int64(_PAIR_TABLE[np.uint64(left << 8 | index)])
        unicode_errors += error_bits & 1
        error_bit_sum += error_bits
        trigram_class = int64(TRIGRAM_CLASSES[np.uint64(index)])
        score = int64(trigram_log_odds[np.uint64(context + trigram_class)])
        line_score += score
        suffix_score = max(suffix_score + score, 0)
        max_score = max(max_score, suffix_score)
        left, context = index, next_context + trigram_class * CLASS_COUNT
        next_context = trigram_class * (CLASS_COUNT * CLASS_COUNT)
    is_candidate = unicode_errors > 0 or max_score > (
        _WEAK_SCORE if line_score > _MIN_LINE_SCORE else _STRONG_SCORE
    )
    zawgyi_errors = (error_bit_sum - unicode_errors) >> 1
    return unicode_errors, zawgyi_errors, int64(is_candidate), int(np.int64(end)) - 1


@kernel
def _screen_lines(text: Characters, trigram_log_odds: NDArray[np.int8]) -> NDArray[np.uint32]:
    line_count, end = 1, -1
    for position in range(len(text)):  # Unlike an array iterator, this loop is vectorised.
        line_count += text[position] == 0x0A
    rows = np.empty((line_count, 4), np.uint32)
    for line in range(line_count):
        rows[line, NOT_UNICODE], rows[line, NOT_ZAWGYI], rows[line, IS_CANDIDATE], end = (
            _screen_line(text, end + 1, trigram_log_odds)
        )
        rows[line, LINE_END] = end
    return rows


@leaf_kernel
def _has_changed_candidate(
    source: Characters, text: Characters, origins: Offsets, trigram_log_odds: NDArray[np.int8]
) -> bool:
    position = source_position = 0
    while position < len(text):
        remainder, source_remainder = text[position:], source[source_position:]
        common_length = np.uint64(0)
        max_length = np.uint64(min(len(remainder), len(source_remainder)))
        while common_length < max_length and (
            remainder[common_length] == source_remainder[common_length]
        ):
            common_length += np.uint64(1)
        if len(remainder) == int(np.int64(common_length)) == len(source_remainder):
            return False
        position += int(np.int64(common_length))
        while position > 0 and text[position - 1] != 0x0A:
            position -= 1
        _, _, is_candidate, end = _screen_line(text, position, trigram_log_odds)
        if is_candidate:
            return True
        position, source_position = end + 1, int64(origins[end]) + 1
    return False


def has_changed_candidate(source: Characters, text: Characters, origins: Offsets) -> bool:
    """Whether a line of `text` that differs from its line in `source` may contain Zawgyi.

    `origins: uint32 [> len(text)]` has the offset in `source` of each character, and of the end.
    """
    return _has_changed_candidate(source, text, origins, get_trigram_log_odds())


def screen_lines(text: Characters) -> NDArray[np.uint32]:
    """Return `uint32 [line_count, 4]` for the lines of `text: uint32 [length]`.

    The columns NOT_UNICODE and NOT_ZAWGYI count the pairs that are invalid in that encoding.
    IS_CANDIDATE is 1 if the line may contain Zawgyi, and LINE_END is the offset of its end.
    """
    return _screen_lines(text, get_trigram_log_odds())
