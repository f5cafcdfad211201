"""Conversion between tokenised text and rows of word ids."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.factors import SEPARATOR, get_surface_form
from mtprep.files import Block, StrPath, get_display_name, split_lines
from mtprep.files.reading import create_unequal_lengths_error
from mtprep.kernels.byte_operations import NEWLINE
from mtprep.kernels.ragged import Array, Ragged, compute_offsets, concatenate_ragged
from mtprep.lm.sentences import WHOLE_TOKEN, build_block, encode_block
from mtprep.lm.vocabulary import BEGIN, END, RESERVED, Vocabulary
from mtprep.smt.settings import MAX_WORDS
from mtprep.text.forms.detection import read_token_blocks


class EncodedText(NamedTuple):
    """Sentences or phrases. Each row of `lines` holds indices into the vocabulary `words`."""

    words: list[str]
    lines: Ragged

    def decode_lines(self) -> list[str]:
        """Return each row as a string of space-separated words."""
        utf8, starts = self.lines.expand_values(encode_utf8(word + " " for word in self.words))
        is_empty = self.lines.lengths == 0
        utf8[starts[1:][~is_empty] - 1] = NEWLINE
        if is_empty.any():
            utf8 = np.insert(utf8, starts[1:][is_empty], NEWLINE)
        return split_lines(str(utf8.data, "utf-8"))

    def map_words(self, new_words: Iterable[str]) -> EncodedText:
        """Replace word i by item i of `new_words`. Words that become equal get the same id."""
        words, word_ids = assign_word_ids(new_words)
        return EncodedText(words, self.lines.map_values(word_ids))

    def remove_unused_words(self) -> EncodedText:
        """Return the same text with a vocabulary of only the words that occur in it."""
        is_used = np.bincount(self.lines.values, minlength=len(self.words)) > 0
        words = [self.words[word_id] for word_id in np.flatnonzero(is_used).tolist()]
        return EncodedText(words, self.lines.map_values(np.cumsum(is_used, dtype=np.int32) - 1))

    def strip_factors(self) -> EncodedText:
        """Return the same text with only the first factor (the surface form) of each token."""
        return self.map_words(map(get_surface_form, self.words))


def encode_utf8(words: Iterable[str]) -> Ragged:
    """Return one uint8 row of UTF-8 bytes for each of `words`."""
    encoded = [word.encode() for word in words]
    lengths = np.array([len(word) for word in encoded], np.int64)
    return Ragged(np.frombuffer(b"".join(encoded), np.uint8), compute_offsets(lengths))


def assign_word_ids(words: Iterable[str]) -> tuple[list[str], Array]:
    """Return the distinct `words` in order of appearance, and each input's int32 index in them."""
    ids_by_word: dict[str, int] = {}
    word_ids = [ids_by_word.setdefault(word, len(ids_by_word)) for word in words]
    return list(ids_by_word), np.array(word_ids, np.int32)


def encode_tokens(vocabulary: Vocabulary, block: Block, add_new_words: bool = False) -> Ragged:
    """Return a row of ids in `vocabulary` for each line of `block`, without sentence markers.

    With `add_new_words`, unknown tokens are added to `vocabulary`.
    """
    ids = encode_block(vocabulary, block, WHOLE_TOKEN, None, add_new_words)
    with_markers = Ragged(ids, np.append(np.flatnonzero(ids == BEGIN), len(ids)))
    return with_markers.filter_values((ids != BEGIN) & (ids != END))


class TextBuilder:
    """Builds an `EncodedText` incrementally from blocks of tokenised lines."""

    def __init__(self) -> None:
        self._vocabulary = Vocabulary()
        self._chunks = [encode_tokens(self._vocabulary, build_block([]))]

    def add_block(self, block: Block) -> None:
        """Append the lines of `block`."""
        self._chunks.append(encode_tokens(self._vocabulary, block, add_new_words=True))

    def build_text(self) -> EncodedText:
        """Return all the lines that were added."""
        ids, starts = concatenate_ragged(self._chunks)
        words = self._vocabulary.list_words()[len(RESERVED) :]
        return EncodedText(words, Ragged(ids - len(RESERVED), starts))


def encode_lines(lines: Sequence[str]) -> EncodedText:
    """Encode tokenised `lines` with a vocabulary of the words in them."""
    builder = TextBuilder()
    builder.add_block(build_block(list(lines)))
    return builder.build_text()


def _read_text(path: StrPath) -> EncodedText:
    builder = TextBuilder()
    for block in read_token_blocks(path):
        builder.add_block(block)
    text = builder.build_text()
    if not text.words:
        raise MtprepError("has no words", get_display_name(path))
    if (lengths := text.lines.lengths).max() > MAX_WORDS:
        message = f"has {lengths.max():,} words, and the limit is {MAX_WORDS:,}"
        raise MtprepError(message, get_display_name(path), int(lengths.argmax()) + 1)
    factor_count = text.words[0].count(SEPARATOR) + 1
    if malformed := find_malformed_token(text, factor_count):
        row, token = malformed
        raise MtprepError(
            f"the token {token[:80]!r} lacks a factor or has too many: expected {factor_count} "
            "non-empty factor(s), as in the first token. Escape a literal | as &#124;",
            get_display_name(path),
            row + 1,
        )
    return text


def find_malformed_token(text: EncodedText, factor_count: int) -> tuple[int, str] | None:
    """Return (row, token) for the first token of `text` without `factor_count` non-empty factors.

    Return None if every token is well formed.
    """
    factor_lists = (word.split(SEPARATOR) for word in text.words)
    is_malformed = np.array(
        [len(factors) != factor_count or not all(factors) for factors in factor_lists], bool
    )
    if not is_malformed.any():
        return None
    position = is_malformed[text.lines.values].argmax()
    return int(text.lines.row_indices[position]), text.words[text.lines.values[position]]


def read_corpus(source: StrPath, target: StrPath) -> tuple[EncodedText, EncodedText]:
    """Read the tokenised, line-aligned files `source` and `target`.

    Blank lines past the end of the shorter file are ignored.
    """
    sides = _read_text(source), _read_text(target)
    pair_count = min(side.lines.row_count for side in sides)
    if any(side.lines.starts[pair_count] < len(side.lines.values) for side in sides):
        raise create_unequal_lengths_error(
            (source, target), [side.lines.row_count for side in sides]
        )
    rows = np.arange(pair_count)
    sources, targets = (EncodedText(words, lines.take_rows(rows)) for words, lines in sides)
    return sources, targets
