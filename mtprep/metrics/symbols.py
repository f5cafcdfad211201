"""Sentences as rows of word or character hashes, which metrics compare instead of strings."""

from collections.abc import Sequence

import numpy as np

from mtprep.files import join_lines
from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import kernel
from mtprep.kernels.ragged import Ragged
from mtprep.text.characters import (
    LINE_FEED,
    LINE_SEPARATOR,
    SPACE,
    Characters,
    encode_code_points,
    get_character_class,
)


@kernel
def _hash_symbols(text: Characters, sentence_count: int, is_by_word: bool) -> Ragged:
    """Return a row of int64 hashes for each of the `sentence_count` LF-terminated lines of `text`.

    There is one hash per word if `is_by_word`, and otherwise one per character. 64 bits are enough
    to distinguish the words of a sentence.
    """
    hashes = np.empty(len(text) // (1 + is_by_word) + 1, np.int64)
    starts = np.zeros(sentence_count + 1, np.int64)
    count = line = digest = 0
    for character in text:
        character_class = get_character_class(character)
        is_space = (
            (character_class == SPACE)
            | (character_class == LINE_SEPARATOR)
            | (character_class == LINE_FEED)
        )
        hashes[np.uint64(count)] = digest
        count += (is_space | (not is_by_word)) & (digest != 0)
        digest = 0 if is_space else combine_hash(digest * is_by_word, int(character))
        if character_class == LINE_FEED:
            line += 1
            if line > sentence_count:
                raise ValueError("a sentence must not contain a line feed")
            starts[line] = count
    return Ragged(hashes[:count], starts)


def hash_words(sentences: Sequence[str], *, lower: bool = False) -> Ragged:
    """Return a row for each of `sentences`, with a non-zero int64 hash for each word.

    Words are separated by white space. `lower` lowercases them before hashing.
    """
    text = join_lines(sentences)
    return _hash_symbols(encode_code_points(text.lower() if lower else text), len(sentences), True)


def hash_characters(sentences: Sequence[str]) -> Ragged:
    """Return a row for each of `sentences`, with an int64 hash for each non-space character."""
    return _hash_symbols(encode_code_points(join_lines(sentences)), len(sentences), False)
