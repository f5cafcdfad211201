"""One canonical spelling for text that looks the same but was typed differently."""

import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mtprep.kernels.jit import kernel, leaf_kernel
from mtprep.text.characters import (
    COMBINING,
    DIGIT,
    EMOJI,
    JOINER,
    LETTER,
    LINE_FEED,
    LINE_SEPARATOR,
    LOOKAHEAD,
    MYANMAR_SIGN,
    OTHER,
    SPACE,
    TEXT_STYLE,
    Characters,
    Offsets,
    decode_code_points,
    encode_code_points,
    get_character_class,
)
from mtprep.text.normalization.accents import (
    MAX_ACCENTS,
    compose_accents,
    get_accented_character_pattern,
)
from mtprep.text.normalization.lookalikes import replace_lookalikes
from mtprep.text.normalization.marks import attach_marks, has_mark_after_space, order_marks
from mtprep.text.normalization.zero_pairs import replace_zero_pairs


class SpaceMode(IntEnum):
    """The handling of spaces. They are removed first, so they cannot affect the spelling."""

    KEEP = 0
    IGNORE = 1  # Kept only between Latin words, numbers and the like, which would otherwise merge.
    DROP = 2


class NormalizedText(NamedTuple):
    """Canonical text. `characters[i]` has the source offset `origins[i]`, for i <= length.

    `characters: uint32 [>= length + LOOKAHEAD]` is zero from `length` on. `origins` is uint32.
    """

    characters: Characters
    origins: Offsets
    length: int


_KEEP, _IGNORE = SpaceMode.KEEP.value, SpaceMode.IGNORE.value
_SPACE_CODE = 0x20


@leaf_kernel
def _is_joinable(character: int, joiner: int) -> bool:
    """Whether `joiner`, a joiner or variation selector, is meaningful after `character`."""
    character_class = get_character_class(character)
    if joiner >= TEXT_STYLE:  # A selector often remains after its symbol has been deleted.
        return character_class in (OTHER, LETTER, DIGIT, COMBINING, EMOJI)
    is_styled = character_class == JOINER and character >= TEXT_STYLE
    return is_styled or (character > 0x5FF and character_class in (LETTER, COMBINING, EMOJI))


@leaf_kernel
def _copy_visible_characters(
    source: Characters, characters: Characters, origins: Offsets
) -> tuple[int, bool]:
    """Copy `source` to `characters` without invisible characters.

    Fills `origins` with the index in `source` of each copied character. Returns the new length,
    and whether there is a combining character.
    """
    write_index = 0
    has_accent = False
    for read_index in range(len(source)):
        character = source[read_index]
        character_class = get_character_class(character)
        if LINE_SEPARATOR <= character_class <= JOINER:
            if character_class == LINE_SEPARATOR:
                character = _SPACE_CODE
            elif not (
                character_class == JOINER
                and write_index
                and _is_joinable(characters[write_index - 1], character)
            ):
                continue
        characters[np.uint32(write_index)] = character
        origins[np.uint32(write_index)] = read_index
        write_index += 1
        has_accent |= character_class == COMBINING
    return write_index, has_accent


@leaf_kernel
def _count_foreign_characters(characters: Characters, position: int, step: int, length: int) -> int:
    """Count the consecutive characters, up to 2, that are neither spaces nor in Myanmar words.

    The scan starts at `position`, moves by `step` (1 or -1), and stays within `length`.
    """
    for count in range(2):
        if not 0 <= position < length:
            return count
        character_class = get_character_class(characters[position])
        if character_class in (SPACE, LINE_FEED) or character_class >= MYANMAR_SIGN:
            return count
        position += step
    return 2


@leaf_kernel
def _remove_spaces(characters: Characters, origins: Offsets, length: int, spaces: int) -> int:
    """Remove spaces from `characters[:length]` and `origins` in place; return the new length.

    `spaces` is the value of `SpaceMode.IGNORE` or `SpaceMode.DROP`.
    """
    read_index = write_index = chunk_start = 0
    while read_index < length:
        end = read_index
        while end < length and get_character_class(characters[end]) == SPACE:
            end += 1
        should_keep = end == read_index
        if end > read_index and spaces == _IGNORE:
            count_before = min(
                _count_foreign_characters(characters, write_index - 1, -1, write_index),
                write_index - chunk_start,
            )
            count_after = _count_foreign_characters(characters, end, 1, length)
            # Single characters are joined: text spaced by syllable has "၁ ၉ ၄ ၈" and "B B C".
            should_keep = count_before * count_after > 1
            chunk_start = write_index + should_keep
        if should_keep:
            characters[write_index], origins[write_index] = (
                characters[read_index],
                origins[read_index],
            )
            write_index += 1
        read_index = max(end, read_index + 1)
    return write_index


@leaf_kernel
def _respell(characters: Characters, origins: Offsets, length: int) -> int:
    """Order marks and replace homoglyphs in `characters[:length]`, and return the new length."""
    while True:  # Merging a letter with its marks changes how the marks after it read.
        unmerged_length = order_marks(characters, origins, length)
        characters[unmerged_length:] = 0
        length, has_zero_pair = replace_lookalikes(characters, origins, unmerged_length)
        if length == unmerged_length:
            break
        characters[length:] = 0
    if has_zero_pair:
        replace_zero_pairs(characters, length)
    return length


@kernel
def _find_accented_characters(characters: Characters, length: int) -> Offsets:
    """Return the index of each character that a run of combining characters follows."""
    indices = np.empty(length, np.uint32)
    count, is_in_run = 0, True
    for index in range(length):
        is_combining = get_character_class(characters[index]) == COMBINING
        if is_combining and not is_in_run:
            indices[count] = index - 1
            count += 1
        is_in_run = is_combining
    return indices[:count]


@kernel
def _normalize_myanmar(source: Characters, spaces: int) -> tuple[NormalizedText, Offsets | None]:
    """Return `normalize_characters` without composed accents, and the accented indices, if any."""
    characters = np.empty(len(source) + LOOKAHEAD, np.uint32)
    origins = np.empty(len(source) + 1, np.uint32)
    length, has_accent = _copy_visible_characters(source, characters, origins)
    if spaces != _KEEP:
        length = _remove_spaces(characters, origins, length, spaces)
    if has_mark_after_space(characters, length):
        characters[length:] = 0
        length = attach_marks(characters, origins, length)
    length = _respell(characters, origins, length)
    # A digit that has become a letter can take a mark.
    while has_mark_after_space(characters, length):
        attached_length = attach_marks(characters, origins, length)
        if attached_length == length:
            break
        length = _respell(characters, origins, attached_length)
    origins[length] = len(source)
    accented_indices = _find_accented_characters(characters, length) if has_accent else None
    return NormalizedText(characters, origins, length), accented_indices


def _compose_accents(result: NormalizedText, accented_indices: Offsets) -> NormalizedText:
    """Return `result` with its accents composed, and with the origins of the new characters."""
    characters, origins, length = result
    character_chunks, origin_chunks, position = [], [], 0
    for start in accented_indices.tolist():
        window = decode_code_points(characters[start : start + MAX_ACCENTS + 2])
        if unicodedata.is_normalized("NFC", window):
            continue
        match = get_accented_character_pattern().match(window)
        if match and (composed := compose_accents(match[0])) != match[0]:
            indices = start + np.minimum(np.arange(len(composed)), match.end() - 1)
            character_chunks += [characters[position:start], encode_code_points(composed)]
            origin_chunks += [origins[position:start], origins[indices]]
            position = start + match.end()
    if not character_chunks:
        return result
    characters = np.concatenate([*character_chunks, characters[position : length + LOOKAHEAD]])
    origins = np.concatenate([*origin_chunks, origins[position : length + 1]])
    return NormalizedText(characters, origins, len(origins) - 1)


def normalize_characters(source: Characters, spaces: int) -> NormalizedText:
    """Return the canonical spelling of `source: uint32 [source_length]`, which is Unicode.

    `spaces` is the integer value of a `SpaceMode`.
    """
    result, accented_indices = _normalize_myanmar(source, spaces)
    return result if accented_indices is None else _compose_accents(result, accented_indices)


@leaf_kernel
def get_source_span(source: Characters, origins: Offsets, start: int, end: int) -> tuple[int, int]:
    """Map the span `[start, end)` of canonical text to offsets in `source`.

    `source: uint32 [source_length]` is the input, and `origins` is that of its `NormalizedText`.
    """
    source_end = int(origins[end])
    while (
        source_end - 1 > origins[end - 1] and get_character_class(source[source_end - 1]) <= JOINER
    ):
        source_end -= 1  # Exclude spaces and invisible characters, but not doubled marks.
    return origins[start], source_end


def canonicalize_text(text: str, spaces: SpaceMode = SpaceMode.KEEP) -> str:
    """Return the Unicode `text` in canonical spelling, with the same number of lines.

    `spaces` selects the handling of spaces. Zawgyi is not converted.
    """
    result = normalize_characters(encode_code_points(text), int(spaces))
    return decode_code_points(result.characters[: result.length])


@lru_cache(maxsize=1 << 16)
def canonicalize_word(word: str) -> str:
    """Return `word` in canonical spelling, which is empty if it has no visible character."""
    return canonicalize_text(word).strip()
