"""The evidence that one English and one Myanmar span of tokens are translations.

Each token gives one sparse feature: its side, type and class in the lexicon, and how strongly the
other side predicts it. So an unknown token is distinct from a known one whose translations are
absent. A rare English word gives a second feature: whether it is transliterated. Dense features
describe the lengths, the final punctuation, and which quarters of each side are matched.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.encoding import Tokens
from mtprep.filtering.adequacy.lexical.lexicon import (
    CLASS_COUNT,
    FIRST_FREQUENT_CLASS,
    Floats,
    Lexicon,
)
from mtprep.filtering.adequacy.lexical.matching import (
    MAX_TOKENS,
    Matches,
    allocate_matches,
    match_tokens,
)
from mtprep.filtering.adequacy.lexical.phonetics import count_required_units, has_transliteration
from mtprep.filtering.adequacy.lexical.tokens import (
    FLAG,
    ID_MASK,
    PUNCTUATION,
    SYLLABLE,
    TYPE_COUNT,
    WORD,
    get_length,
    get_phonetic_key,
    get_type,
)
from mtprep.kernels.jit import inline_kernel, leaf_kernel

# A token's level is the number of these bounds that its mean lift exceeds, or _COPY_LEVEL.
_LIFT_BOUNDS = np.array([0.0, 0.3, 1.0, 3.0, 10.0, 40.0, 200.0], np.float32)
_COPY_LEVEL = len(_LIFT_BOUNDS) + 1
_LEVEL_COUNT, _MATCHED_LEVEL = _COPY_LEVEL + 1, 4
_SIDE_FEATURE_COUNT = TYPE_COUNT * CLASS_COUNT * _LEVEL_COUNT
# By the key's length (2, 3 or more), capital, whether the word is known, and whether it matches.
_NAME_FEATURE_COUNT = 3 * 2 * 2 * 2
SPARSE_FEATURE_COUNT = 2 * _SIDE_FEATURE_COUNT + _NAME_FEATURE_COUNT
_QUARTER_FEATURE_COUNT = 8
DENSE_FEATURE_COUNT = _QUARTER_FEATURE_COUNT + 10

_LENGTH_SMOOTHING = 4.0
_REFERENCE_LENGTH = 60.0


class CorpusProfile(NamedTuple):
    """What is normal for the aligned pairs of a corpus.

    ratio_mean: the mean of the first result of `compare_lengths`.
    ratio_deviation: its standard deviation, for a pair whose second result is 1.
    open_english_rate, open_myanmar_rate: the fractions of pairs in which only that side lacks final
        punctuation.
    """

    ratio_mean: float
    ratio_deviation: float
    open_english_rate: float
    open_myanmar_rate: float


class Features(NamedTuple):
    """The output of `extract_features`, and its buffers."""

    sparse: NDArray[np.int32]
    dense: Floats
    matches: Matches
    syllable_keys: NDArray[np.uint8]


def allocate_features() -> Features:
    """Return the buffers for `extract_features`. Each thread needs its own."""
    return Features(
        np.zeros(3 * MAX_TOKENS, np.int32),
        np.zeros(DENSE_FEATURE_COUNT, np.float32),
        allocate_matches(),
        np.zeros(MAX_TOKENS, np.uint8),
    )


@inline_kernel
def _measure_length(tokens: Tokens) -> float:
    length = 0
    for index in range(len(tokens)):
        length += get_length(tokens[index])
    return length + _LENGTH_SMOOTHING


@leaf_kernel
def compare_lengths(english: Tokens, myanmar: Tokens) -> tuple[float, float]:
    """Return the log ratio of the `myanmar` to the `english` length, and its relative deviation.

    The deviation is higher for short sentences.
    """
    english_length, myanmar_length = _measure_length(english), _measure_length(myanmar)
    deviation = (2 * _REFERENCE_LENGTH / (english_length + myanmar_length)) ** 0.3
    return math.log(myanmar_length / english_length), max(deviation, 0.7)


@leaf_kernel
def has_final_punctuation(tokens: Tokens) -> bool:
    """Whether the punctuation at the end of `tokens` includes the end of a sentence."""
    index = len(tokens) - 1
    while index >= 0 and get_type(tokens[index]) == PUNCTUATION:
        if tokens[index] & FLAG:
            return True
        index -= 1
    return False


@inline_kernel
def _compute_level(lift: float, other_length: int, is_copy: bool) -> int:
    level = 0
    for index in range(_COPY_LEVEL - 1):
        level += int(lift > _LIFT_BOUNDS[index] * np.float32(other_length))
    return _COPY_LEVEL if is_copy else level


@inline_kernel
def _get_token_feature(token: int, token_class: int, level: int) -> int:
    return (get_type(token) * CLASS_COUNT + token_class) * _LEVEL_COUNT + level


@inline_kernel
def _get_name_feature(token: int, token_class: int, syllable_keys: NDArray[np.uint8]) -> int:
    """Return the transliteration feature of the English `token`, or -1 if its key is too short."""
    key = get_phonetic_key(token)
    unit_count = count_required_units(key)
    if unit_count < 2:
        return -1
    feature = 8 * min(unit_count - 2, 2) + 4 * (token & FLAG != 0) + 2 * (token_class > 0)
    return 2 * _SIDE_FEATURE_COUNT + feature + has_transliteration(key, syllable_keys)


@leaf_kernel
def _add_token_features(
    lexicon: Lexicon, fold: int, english: Tokens, myanmar: Tokens, features: Features
) -> int:
    """Fill the sparse and the quarter `features`, and return the number of sparse ones."""
    matches, sparse, dense = features.matches, features.sparse, features.dense
    match_tokens(lexicon, fold, english, myanmar, matches)
    for index in range(_QUARTER_FEATURE_COUNT):
        dense[index] = 0
    count = syllable_count = 0
    step = np.float32(4 / max(len(myanmar), 1))
    for index in range(len(myanmar)):
        token, first_index = myanmar[index], np.uint64(matches.first_indices[index])
        features.syllable_keys[np.uint64(syllable_count)] = get_phonetic_key(token)
        syllable_count += get_type(token) == SYLLABLE
        level = _compute_level(
            matches.myanmar_lifts[first_index], len(english), matches.myanmar_copies[first_index]
        )
        row = np.uint64(lexicon.myanmar_indices[token & ID_MASK])
        feature = _get_token_feature(token, lexicon.myanmar_classes[row, fold], level)
        sparse[np.uint64(count)] = _SIDE_FEATURE_COUNT + feature
        count += matches.first_indices[index] == index
        dense[np.uint64(step * np.float32(index))] += step * np.float32(level >= _MATCHED_LEVEL)
    step, distinct_count = np.float32(4 / max(len(english), 1)), count
    for index in range(len(english)):
        token = english[index]
        level = _compute_level(
            matches.english_lifts[index], distinct_count, matches.english_copies[index]
        )
        token_class = lexicon.english_classes[lexicon.english_indices[token & ID_MASK], fold]
        sparse[count] = _get_token_feature(token, token_class, level)
        count += 1
        dense[4 + int(step * np.float32(index))] += step * np.float32(level >= _MATCHED_LEVEL)
        is_rare = token_class < FIRST_FREQUENT_CLASS
        if is_rare and level <= _MATCHED_LEVEL and get_type(token) == WORD:
            feature = _get_name_feature(token, token_class, features.syllable_keys[:syllable_count])
            sparse[count] = feature
            count += feature >= 0
    return count


@leaf_kernel
def extract_features(
    lexicon: Lexicon,
    profile: CorpusProfile,
    fold: int,
    english: Tokens,
    myanmar: Tokens,
    features: Features,
) -> tuple[int, float]:
    """Fill `features` for `english` and `myanmar`, with `fold` of `lexicon` and with `profile`.

    Return the number of sparse features, and the value of each. If a side has more than MAX_TOKENS,
    the same fraction of both sides is matched.
    """
    max_length = max(len(english), len(myanmar), MAX_TOKENS)
    english_count = len(english) * MAX_TOKENS // max_length
    myanmar_count = len(myanmar) * MAX_TOKENS // max_length
    count = _add_token_features(
        lexicon, fold, english[:english_count], myanmar[:myanmar_count], features
    )
    ratio, deviation = compare_lengths(english, myanmar)
    ratio = min(max(ratio - profile.ratio_mean, -2.0), 2.0)
    z_score = min(max(ratio / (deviation * profile.ratio_deviation), -8.0), 8.0)
    is_english_closed, is_myanmar_closed = (
        has_final_punctuation(english),
        has_final_punctuation(myanmar),
    )
    dense = features.dense[_QUARTER_FEATURE_COUNT:]
    dense[0], dense[1] = math.log(1 + english_count) - 2.5, math.log(1 + myanmar_count) - 3.5
    dense[2], dense[3] = 2 * ratio, 2 * abs(ratio)
    dense[4], dense[5] = z_score / 2, abs(z_score) / 2
    dense[6] = (is_myanmar_closed > is_english_closed) * -math.log(profile.open_english_rate) / 3
    dense[7] = (is_english_closed > is_myanmar_closed) * -math.log(profile.open_myanmar_rate) / 3
    dense[8] = is_english_closed and is_myanmar_closed
    dense[9] = 1 / (1 + min(english_count, myanmar_count))
    return count, 2 / math.sqrt(count + 10)
