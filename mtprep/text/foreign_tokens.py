"""Finding the end of a Latin word, number, URL or emoji.

In every kernel, `characters: uint32 [length + LOOKAHEAD]` is text padded with zeros, and an end
index is exclusive.
"""

from mtprep.kernels.jit import leaf_kernel
from mtprep.text.characters import (
    COMBINING,
    DIGIT,
    EMOJI,
    JOINER,
    LETTER,
    MYANMAR_DIGIT,
    MYANMAR_LETTER,
    Characters,
    get_character_class,
    get_code_points,
    is_one_of,
)

_NUMBER_SEPARATORS = get_code_points(".,:/\u1038")  # Visarga is typed for the colon in times.
_WORD_CONNECTORS = get_code_points("-\u2010\u2011'’._&+@")
_SCHEME_END = get_code_points("://")
_URL_CLASSES = (LETTER, COMBINING, JOINER, MYANMAR_DIGIT)
_URL_TERMINATORS = get_code_points('"<>')
_TRAILING_PUNCTUATION = get_code_points(".,;:!?'")
_URL_TEXT_DELIMITERS = get_code_points("/=#_-+")
_DOT, _W, _OPEN_PAREN, _CLOSE_PAREN, _OPEN_SQUARE, _CLOSE_SQUARE = get_code_points(".w()[]")
_LOWER_CASE_BIT = 0x20
_MAX_SCHEME_LENGTH = 16
_ZERO_WIDTH_JOINER = 0x200D


@leaf_kernel
def _is_digit(character: int) -> bool:
    return get_character_class(character) in (DIGIT, MYANMAR_DIGIT)


@leaf_kernel
def skip_combining_marks(characters: Characters, position: int) -> int:
    """Return the first index from `position` that is not a combining mark or a joiner."""
    while get_character_class(characters[position]) in (COMBINING, JOINER):
        position += 1
    return position


@leaf_kernel
def find_number_end(characters: Characters, start: int) -> int:
    """Return the end of the digits and inner separators at `start`: 3.5, ၁,၀၀၀, 9:30, 4/1/1948."""
    end = start
    while _is_digit(characters[end]):
        end = skip_combining_marks(characters, end + 1)
        if is_one_of(characters[end], _NUMBER_SEPARATORS) and _is_digit(characters[end + 1]):
            end += 1
    return end


@leaf_kernel
def find_word_end(characters: Characters, start: int) -> int:
    """Return the end of the word at `start`, with connectors: COVID-19, don't, a@b.org, U.S."""
    end = start
    while get_character_class(characters[end]) in (LETTER, DIGIT):
        is_digit = _is_digit(characters[end])
        end = (
            find_number_end(characters, end)
            if is_digit
            else skip_combining_marks(characters, end + 1)
        )
        is_connector = is_one_of(characters[end], _WORD_CONNECTORS)
        if is_connector and get_character_class(characters[end + 1]) in (LETTER, DIGIT):
            end += 1
    is_initialism = end - start > 2 and characters[end - 2] == _DOT
    if (
        is_initialism
        and characters[end] == _DOT
        and get_character_class(characters[end - 1]) == LETTER
    ):
        end += 1
    return end


@leaf_kernel
def _find_url_prefix_end(characters: Characters, start: int) -> int:
    """Return the end of "www." or of a scheme and its "://" at `start`, or else `start`."""
    end = start
    is_all_w = True
    while end - start < _MAX_SCHEME_LENGTH and characters[end] < 0x80:
        if get_character_class(characters[end]) not in (LETTER, DIGIT):
            break
        is_all_w &= characters[end] | _LOWER_CASE_BIT == _W
        end += 1
    if is_all_w and end - start == 3 and characters[end] == _DOT:
        return end + 1
    for expected in _SCHEME_END:
        if characters[end] != expected:
            return start
        end += 1
    return end


@leaf_kernel
def find_url_end(characters: Characters, start: int) -> int:
    """Return the end of the URL at `start`, without trailing punctuation, or else `start`."""
    prefix_end = end = _find_url_prefix_end(characters, start)
    if prefix_end == start:
        return start
    bracket_depth = 0
    while not is_one_of(characters[end], _URL_TERMINATORS):
        character, previous = characters[end], characters[end - 1]
        bracket_depth += is_one_of(character, (_OPEN_PAREN, _OPEN_SQUARE))
        bracket_depth -= is_one_of(character, (_CLOSE_PAREN, _CLOSE_SQUARE))
        character_class = get_character_class(character)
        if character_class >= MYANMAR_LETTER:
            # Myanmar text belongs to the URL in /wiki/မြန်မာ, but not in .orgကို.
            is_inside = previous > 0x7F or is_one_of(previous, _URL_TEXT_DELIMITERS)
        else:
            is_inside = 0x20 < character < 0x7F or character_class in _URL_CLASSES
        if bracket_depth < 0 or not is_inside:
            break
        end += 1
    while end > prefix_end and is_one_of(characters[end - 1], _TRAILING_PUNCTUATION):
        end -= 1
    return end if end > prefix_end else start


@leaf_kernel
def _is_regional_indicator(character: int) -> bool:
    return 0x1F1E6 <= character <= 0x1F1FF


@leaf_kernel
def find_emoji_end(characters: Characters, start: int) -> int:
    """Return the end of the emoji at `start`, with its skin tone, flag pair or ZWJ sequence."""
    is_flag = _is_regional_indicator(characters[start]) and _is_regional_indicator(
        characters[start + 1]
    )
    end = skip_combining_marks(characters, start + 1 + is_flag)
    while (
        characters[end - 1] == _ZERO_WIDTH_JOINER and get_character_class(characters[end]) == EMOJI
    ):
        end = skip_combining_marks(characters, end + 1)
    return end
