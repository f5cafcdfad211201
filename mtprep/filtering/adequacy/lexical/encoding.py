"""Encoding sentences as tokens. It needs no model and no tagger, and ignores Myanmar spacing.

English words are lowercased and stemmed. Myanmar gives syllables and syllable bigrams. Latin words
and numbers are encoded alike on both sides, whatever the script of the digits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.files import join_lines
from mtprep.filtering.adequacy.lexical.phonetics import compute_syllable_key, compute_word_key
from mtprep.filtering.adequacy.lexical.tokens import (
    BIGRAM,
    FLAG,
    ID_MASK,
    NUMBER,
    PUNCTUATION,
    SYLLABLE,
    WORD,
    get_type,
    pack_token,
)
from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import inline_kernel, int64, kernel, leaf_kernel
from mtprep.kernels.ragged import Ragged, concatenate_ragged
from mtprep.text.characters import (
    DIGIT,
    LETTER,
    MYANMAR_DIGIT,
    Characters,
    encode_code_points,
    get_character_class,
    get_code_points,
    is_one_of,
)
from mtprep.text.normalization.spelling import SpaceMode, normalize_characters
from mtprep.text.syllables import LINE_END, STACK, Units, split_units

type Tokens = NDArray[np.int64]

_STEM_LENGTH, _MIN_STEM_LENGTH = 6, 3
_SYLLABLE_LENGTH = 2  # In Latin letters.
_SPACE, _LINE_FEED = get_code_points(" \n")
_SENTENCE_ENDS = get_code_points(".!?။…")
_QUOTES = get_code_points('"“”')
_OTHER_PUNCTUATION = get_code_points("(:%$")
_SUFFIX_LETTERS, _DOUBLED_LETTERS = get_code_points("eiy"), get_code_points("ls")


class EncodedPairs(NamedTuple):
    """Sentence pairs. Row i of `english` and of `myanmar` has the int64 tokens of pair i."""

    english: Ragged
    myanmar: Ragged

    @property
    def pair_count(self) -> int:
        return self.english.row_count

    @property
    def token_counts(self) -> NDArray[np.int64]:
        """The number of tokens on both sides of each pair: int64 [pair_count]."""
        return self.english.lengths + self.myanmar.lengths

    def find_bilingual_pairs(self) -> NDArray[np.bool_]:
        """Return bool [pair_count]: whether a pair has an English word and a Myanmar syllable."""
        return _contains_type(self.english, WORD) & _contains_type(self.myanmar, SYLLABLE)

    def take_pairs(self, indices: NDArray[np.int64]) -> EncodedPairs:
        """Return a copy of the pairs at `indices`, in that order."""
        return EncodedPairs(self.english.take_rows(indices), self.myanmar.take_rows(indices))


@kernel
def _contains_type(sentences: Ragged, token_type: int) -> NDArray[np.bool_]:
    has_type = np.zeros(len(sentences.starts) - 1, np.bool_)
    for row in range(len(has_type)):
        for index in range(sentences.starts[row], sentences.starts[row + 1]):
            if get_type(sentences.values[index]) == token_type:
                has_type[row] = True
                break
    return has_type


def concatenate_pairs(batches: Sequence[EncodedPairs]) -> EncodedPairs:
    """Return the pairs of all `batches`, in order."""
    return EncodedPairs(*map(concatenate_ragged, zip(*batches, strict=True)))


@inline_kernel
def _is_digit(character: int) -> bool:
    return is_one_of(get_character_class(character), (DIGIT, MYANMAR_DIGIT))


@leaf_kernel
def _find_stem_end(characters: Characters, start: int, end: int) -> int:
    """Return the end of the word `characters[start:end]` without its inflectional suffix."""
    min_end = start + _MIN_STEM_LENGTH
    if end > min_end and characters[end - 1] | 32 == ord("s") != characters[end - 2] | 32:
        end -= 1 + (characters[end - 2] | 32 == ord("e") and characters[end - 3] | 32 == ord("x"))
    if end > min_end + 1:
        last, second_last = characters[end - 1] | 32, characters[end - 2] | 32
        suffix_length = 0
        if (second_last == ord("e") and last == ord("d")) or (
            second_last == ord("l") and last == ord("y") and end > min_end + 2
        ):
            suffix_length = 2
        elif last == ord("g") and second_last == ord("n") and characters[end - 3] | 32 == ord("i"):
            suffix_length = 3 if end > min_end + 2 else 0
        end -= suffix_length
        if suffix_length and characters[end - 1] | 32 == characters[end - 2] | 32:
            end -= end == min_end + 1 and not is_one_of(characters[end - 1] | 32, _DOUBLED_LETTERS)
    # Four letters are kept, so that "note" differs from "not", and "care" from "car".
    while end > min_end + 1 and (
        is_one_of(characters[end - 1] | 32, _SUFFIX_LETTERS)
        or characters[end - 1] | 32 == characters[end - 2] | 32
    ):
        end -= 1
    return min(end, start + _STEM_LENGTH)


@leaf_kernel
def _scan_word(characters: Characters, start: int, limit: int) -> tuple[int, int]:
    """Return the token of the word at `start` in `characters`, and its end, at most `limit`."""
    end = start + 1
    while end < limit and get_character_class(characters[end]) == LETTER:
        end += 1
    digest = 0
    for index in range(start, _find_stem_end(characters, start, end)):
        letter = characters[index] | 32
        digest = combine_hash(digest, ord("i") if letter == ord("y") else letter)  # city, cities
    token = pack_token(digest, WORD, end - start, compute_word_key(characters, start, end))
    return token | FLAG * (ord("A") <= characters[start] <= ord("Z")), end


@leaf_kernel
def _scan_number(characters: Characters, start: int, limit: int) -> tuple[int, int]:
    """Like `_scan_word`, for digits. Thousands separators and spaced single digits are joined."""
    value = digit_count = group_length = 0
    end = start
    while end < limit:
        if _is_digit(characters[end]):
            value = (10 * value + (characters[end] & 15)) % (1 << 56)
            digit_count += 1
            group_length += 1
        else:
            next_length = 0
            while next_length < min(4, limit - end - 1):
                if not _is_digit(characters[end + 1 + next_length]):
                    break
                next_length += 1
            is_thousands = characters[end] == ord(",") and next_length == 3
            if not (
                is_thousands or (characters[end] == _SPACE and group_length == next_length == 1)
            ):
                break
            group_length = 0
        end += 1
    return pack_token(value, NUMBER, digit_count, 0), end


@leaf_kernel
def _encode_span(characters: Characters, start: int, end: int, tokens: Tokens, count: int) -> int:
    """Append the words, numbers and punctuation in `characters[start:end]` to `tokens[:count]`.

    Return the new count.
    """
    index = start
    while index < end:
        character = int64(characters[index])
        if get_character_class(character) == LETTER:
            tokens[count], index = _scan_word(characters, index, end)
        elif _is_digit(character):
            tokens[count], index = _scan_number(characters, index, end)
        else:
            index += 1
            if character == _SPACE:
                continue
            if is_one_of(character, _SENTENCE_ENDS):
                symbol = character if character == ord("?") else ord(".")
                tokens[count] = pack_token(symbol, PUNCTUATION, 0, 0) | FLAG
            elif is_one_of(character, _QUOTES):
                tokens[count] = pack_token(ord('"'), PUNCTUATION, 0, 0)
            elif is_one_of(character, _OTHER_PUNCTUATION):
                tokens[count] = pack_token(character, PUNCTUATION, 0, 0)
            else:
                continue
        count += 1
    return count


@kernel
def _encode_english(characters: Characters, line_count: int) -> tuple[Tokens, NDArray[np.int64]]:
    """Return the values and starts of the tokens of `line_count` LF-terminated lines."""
    tokens, starts = np.empty(len(characters), np.int64), np.zeros(line_count + 1, np.int64)
    end = int64(0)
    for line in range(line_count):
        start = end
        while characters[end] != _LINE_FEED:
            end += 1
        starts[line + 1] = _encode_span(characters, start, end, tokens, starts[line])
        end += 1
    return tokens, starts


@kernel
def _encode_myanmar(
    characters: Characters, units: Units, line_count: int
) -> tuple[Tokens, NDArray[np.int64]]:
    """Like `_encode_english`, for canonical `characters` and their `units`."""
    tokens = np.empty(len(characters) + len(units.types), np.int64)
    starts = np.zeros(line_count + 1, np.int64)
    count = line = span_start = previous_digest = int64(0)
    for unit in range(len(units.types)):
        unit_type, start, end = (
            units.types[unit],
            int64(units.starts[unit]),
            int64(units.ends[unit]),
        )
        if STACK < unit_type < LINE_END:
            previous_digest = 0
            continue
        if span_start < start:
            count = _encode_span(characters, span_start, start, tokens, count)
        span_start = end
        if unit_type == LINE_END:
            line += 1
            starts[line], previous_digest = count, 0
            continue
        digest = 0
        for index in range(start, end):
            digest = combine_hash(digest, characters[index])
        if previous_digest:
            tokens[count] = pack_token(combine_hash(previous_digest >> 1, digest), BIGRAM, 0, 0)
            count += 1
        key = compute_syllable_key(characters, start, end)
        tokens[count] = pack_token(digest, SYLLABLE, _SYLLABLE_LENGTH, key)
        count += 1
        previous_digest = digest
    return tokens, starts


def _encode_lines(sentences: Sequence[str]) -> Characters:
    text = join_lines(sentences)
    if text.count("\n") != len(sentences):
        text = join_lines(sentence.replace("\n", " ") for sentence in sentences)
    return encode_code_points(text)


def encode_english(sentences: Sequence[str]) -> Ragged:
    """Return one row of tokens for each of `sentences`, which may be raw or tokenised."""
    tokens, starts = _encode_english(_encode_lines(sentences), len(sentences))
    return Ragged(tokens[: starts[-1]].copy(), starts)


def encode_myanmar(sentences: Sequence[str]) -> Ragged:
    """Return one row of tokens for each of `sentences`, which are Unicode with any spacing."""
    text = normalize_characters(_encode_lines(sentences), int(SpaceMode.IGNORE))
    tokens, starts = _encode_myanmar(text.characters, split_units(text), len(sentences))
    return Ragged(tokens[: starts[-1]].copy(), starts)


def encode_pairs(english: Sequence[str], myanmar: Sequence[str]) -> EncodedPairs:
    """Encode the pairs of `english` and Unicode `myanmar` sentences."""
    return EncodedPairs(encode_english(english), encode_myanmar(myanmar))


@kernel
def hash_words(sentences: Ragged) -> NDArray[np.int64]:
    """Return a non-negative hash of the words of each of `sentences`: int64 [row_count].

    Sentences that differ only in case, inflection, numbers or punctuation have the same hash.
    """
    hashes = np.zeros(len(sentences.starts) - 1, np.int64)
    for row in range(len(hashes)):
        for token in sentences.values[sentences.starts[row] : sentences.starts[row + 1]]:
            if get_type(token) == WORD:
                hashes[row] = combine_hash(hashes[row], token & ID_MASK) & (1 << 62) - 1
    return hashes
