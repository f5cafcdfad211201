"""Monolingual log-odds that a line is English or Burmese, from `models/fluency.model`."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.files import get_resource_directory
from mtprep.files.bundle import load_bundle
from mtprep.filtering.heuristics.skeletons import SENTENCE_START, Skeleton, hash_token, is_myanmar
from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import inline_kernel, leaf_kernel
from mtprep.kernels.ragged import Ragged
from mtprep.text import characters as classes
from mtprep.text.characters import Characters, get_character_class, is_one_of

MODEL_NAME, MODEL_TYPE, MODEL_VERSION = "fluency.model", "fluency model", 1
UNITS_PER_NAT = 8  # The scale of the stored integers.
LETTER_ORDER, ALPHABET_SIZE = 4, 27  # Symbol 0 is a word boundary.

# A slot of an open-addressing table: 24 bits of the key's hash, and an int8 value. 0 is empty.
type HashTable = NDArray[np.int32]
_MISSING = -128
_CONTEXT_COUNT = ALPHABET_SIZE ** (LETTER_ORDER - 1)
# In nats.
_MIN_WORD_LOG_ODDS, _MAX_UNKNOWN_WORD_LOG_ODDS, _UNKNOWN_WORD_PRIOR = -4.0, -1.5, -3.0
_ACCENT_LOG_ODDS, _MIN_LETTERS_LOG_ODDS, _UNKNOWN_SYLLABLE_LOG_ODDS = -3.0, -15.0, -4.0
_MIN_COMMON_WORD_LOG_ODDS = 1.0
_CODE_CHARACTERS = classes.get_code_points("%$_/\\@=<>{}#&")

ENGLISH_SCORES = np.dtype(
    [
        ("word_count", np.int32),
        ("letter_count", np.int32),
        ("name_count", np.int32),
        ("word_log_odds", np.float32),
        ("letter_log_odds", np.float32),
    ]
)
MYANMAR_SCORES = np.dtype(
    [
        ("syllable_count", np.int32),
        ("spelling_log_odds", np.float32),
        ("order_log_odds", np.float32),
    ]
)


class FluencyModel(NamedTuple):
    """Log-odds, in units of 1 / UNITS_PER_NAT nats.

    words: of an English word, against a sequence of independent letters.
    letter_ngrams: int8 [ALPHABET_SIZE ** LETTER_ORDER], the same for a letter in its context.
    syllables: of a syllable in Burmese, against garbled Burmese.
    bigrams, backoffs: of a syllable after another, against independent syllables. `backoffs` has
        the value for the unseen bigrams that start with a syllable.
    """

    words: HashTable
    letter_ngrams: NDArray[np.int8]
    syllables: HashTable
    bigrams: HashTable
    backoffs: HashTable


@cache
def _load_model() -> FluencyModel:
    path = get_resource_directory("models") / MODEL_NAME
    return FluencyModel(**load_bundle(path, MODEL_TYPE, MODEL_VERSION).arrays)


@inline_kernel
def _find_slot(table: HashTable, digest: int) -> int:
    slot = digest & len(table) - 1
    while table[slot] != 0 and table[slot] >> 8 != digest >> 40 | 1:
        slot = slot + 1 & len(table) - 1
    return slot


@leaf_kernel
def insert_value(table: HashTable, digest: int, value: int) -> None:
    """Store the int8 `value` under the int64 hash `digest`. `table` must have an empty slot."""
    table[_find_slot(table, digest)] = (digest >> 40 | 1) << 8 | value & 0xFF


@inline_kernel
def _get_log_odds(table: HashTable, digest: int, default: float) -> float:
    entry = table[_find_slot(table, digest)]
    return float(np.int8(entry & 0xFF) / UNITS_PER_NAT) if entry else default


@inline_kernel
def _score_word(model: FluencyModel, word: Characters) -> tuple[float, float]:
    """Return the word log-odds and the letter log-odds of `word`, which has only letters."""
    digest = context = letter_sum = accent_count = 0
    for code in word:
        digest = combine_hash(digest, int(np.int64(code | 0x20)))
    word_log_odds = _get_log_odds(model.words, digest, _MISSING)
    if word_log_odds != _MISSING:
        return word_log_odds, max(word_log_odds, 0) / 2
    for code in word:
        if code < 0x80:
            ngram = context * ALPHABET_SIZE + np.int64(code | 0x20) - ord("a") + 1
            letter_sum += model.letter_ngrams[ngram]
            context = ngram % _CONTEXT_COUNT
        else:
            accent_count += 1
    letter_sum += model.letter_ngrams[context * ALPHABET_SIZE]
    letter_log_odds = max(letter_sum / UNITS_PER_NAT, _MIN_LETTERS_LOG_ODDS)
    prior = _UNKNOWN_WORD_PRIOR + _ACCENT_LOG_ODDS * accent_count
    word_log_odds = min(letter_log_odds + prior, _MAX_UNKNOWN_WORD_LOG_ODDS)
    return max(word_log_odds, _MIN_WORD_LOG_ODDS), letter_log_odds


@leaf_kernel
def _score_chunk(model: FluencyModel, chunk: Characters, scores: np.void) -> None:
    """Add the words of `chunk`, which has no space, to `scores`."""
    start = upper_count = 0
    for end in range(len(chunk) + 1):
        if end < len(chunk) and get_character_class(chunk[end]) == classes.LETTER:
            upper_count += chunk[end] <= ord("Z")
            continue
        if end - start > 1:
            word_log_odds, letter_log_odds = _score_word(model, chunk[start:end])
            is_capitalized = upper_count == 1 and chunk[start] <= ord("Z")
            if not is_capitalized and upper_count < end - start:
                scores["word_count"] += 1
                scores["letter_count"] += end - start
                scores["word_log_odds"] += word_log_odds
                scores["letter_log_odds"] += letter_log_odds
            else:  # It may be a name, in any language.
                scores["word_log_odds"] += max(word_log_odds, 0) / 2
                scores["name_count"] += word_log_odds < _MIN_COMMON_WORD_LOG_ODDS
        start, upper_count = end + 1, 0


@leaf_kernel
def _fill_english_scores(model: FluencyModel, text: Characters, scores: NDArray[np.void]) -> None:
    line_index = start = 0
    is_code = False
    for end, code in enumerate(text):
        if code > ord(" "):
            if code < ord("a") or code > ord("z"):
                is_inner_stop = code == ord(".") and text[end + 1] >= ord("a")
                is_code |= is_one_of(code, _CODE_CHARACTERS) or (is_inner_stop and end > start + 2)
            continue
        if not is_code:
            _score_chunk(model, text[start:end], scores[line_index])
        start, is_code = end + 1, False
        line_index += code == ord("\n")


@inline_kernel
def _score_bigram(model: FluencyModel, first_digest: int, second_digest: int) -> float:
    log_odds = _get_log_odds(model.bigrams, hash_bigram(first_digest, second_digest), _MISSING)
    return _get_log_odds(model.backoffs, first_digest, 0.0) if log_odds == _MISSING else log_odds


@leaf_kernel
def _fill_myanmar_scores(
    model: FluencyModel, elements: Skeleton, starts: NDArray[np.int64], scores: NDArray[np.void]
) -> None:
    for line_index in range(len(scores)):
        skeleton = elements[starts[line_index] : starts[line_index + 1]]
        start = previous = syllable_count = 0
        spelling = order = 0.0
        while start < len(skeleton):
            element = skeleton[start]
            digest, start = hash_token(skeleton, start)
            if not is_myanmar(element):
                previous = 0
                continue
            syllable_count += 1
            spelling += _get_log_odds(model.syllables, digest, _UNKNOWN_SYLLABLE_LOG_ODDS)
            if previous and element < SENTENCE_START:
                order += _score_bigram(model, previous, digest)
            previous = digest
        row = scores[line_index]
        row["syllable_count"], row["spelling_log_odds"] = syllable_count, spelling
        row["order_log_odds"] = order


@inline_kernel
def hash_bigram(first_digest: int, second_digest: int) -> int:
    """Return the hash of two syllables, given the hash of each."""
    return combine_hash(combine_hash(0, first_digest), second_digest)


def score_english(text: Characters, line_count: int) -> NDArray[np.void]:
    """Return ENGLISH_SCORES [line_count] for `text`, which ends with a line feed.

    Names, acronyms, single letters, URLs and placeholders are not counted as words.
    """
    scores = np.zeros(line_count, ENGLISH_SCORES)
    _fill_english_scores(_load_model(), text, scores)
    return scores


def score_myanmar(skeletons: Ragged) -> NDArray[np.void]:
    """Return MYANMAR_SCORES [line_count] for the Myanmar syllables in `skeletons`."""
    scores = np.zeros(skeletons.row_count, MYANMAR_SCORES)
    _fill_myanmar_scores(_load_model(), *skeletons, scores)
    return scores
