"""Joining Myanmar words into phrases, with spaces between them as people write.

A logistic model scores each gap from the two words on either side. models/spacing.md describes it.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.files import get_resource_directory
from mtprep.files.bundle import load_bundle
from mtprep.text import MYANMAR

MODEL_NAME, MODEL_TYPE, MODEL_VERSION = "spacing.model", "spacing model", 1
# The indices of the words that score a gap, relative to the word before it.
CONTEXT_OFFSETS = (-1, 0, 1, 2)
UNITS_PER_NAT = 16
# A longer phrase is split at its most probable gap.
MAX_PHRASE_CHARACTERS = 50

_WORD_CHARACTER = re.compile(rf"(?![\d၊။])[{MYANMAR}]")
# Consonants that are killed or stacked close the preceding syllable.
_ONSET = "[က-ဪ၎](?!\u1037?[\u1039\u103a])"
_SYLLABLE_START = re.compile(f"(?<!\u1039)(?={_ONSET})")
_FREE_START = re.compile(f"{_ONSET}|[\u1050-\u1055\u1075-\u1081]")
_MAX_SYLLABLE_COUNT = 5
_FORBIDDEN = -10_000
# The columns that follow those of CONTEXT_OFFSETS in the description of a word.
_STARTS_MYANMAR, _ENDS_MYANMAR, _LENGTH = range(len(CONTEXT_OFFSETS), len(CONTEXT_OFFSETS) + 3)


class _Model(NamedTuple):
    weights: dict[str, list[int]]
    bias: int
    particles: frozenset[str]
    prefixes: frozenset[str]


def list_word_features(word: str) -> list[str]:
    """Return the features of `word`: its text, its first and last syllable, and its length."""
    if not _WORD_CHARACTER.match(word):
        return ["=0" if word[:1].isdigit() else "=a" if word[:1].isalpha() else "=."]
    syllables = list(filter(None, _SYLLABLE_START.split(word)))
    syllable_count = min(len(syllables), _MAX_SYLLABLE_COUNT)
    return [f"={word}", f"<{syllables[0]}", f">{syllables[-1]}", f"#{syllable_count}"]


@cache
def _load_model() -> _Model:
    path = get_resource_directory("models") / MODEL_NAME
    info, arrays = load_bundle(path, MODEL_TYPE, MODEL_VERSION)
    features, particles, prefixes = (
        arrays[name].tobytes().decode("utf-16-le").split()
        for name in ("features", "particles", "prefixes")
    )
    weights = dict(zip(features, arrays["weights"].tolist(), strict=True))
    return _Model(weights, info["bias"], frozenset(particles), frozenset(prefixes))


@lru_cache(1 << 16)
def _describe_word(word: str) -> tuple[int, ...]:
    """Return the score of `word` at each of CONTEXT_OFFSETS, and then the other columns."""
    model = _load_model()
    rows = filter(None, map(model.weights.get, list_word_features(word)))
    scores = list(map(sum, zip([0] * len(CONTEXT_OFFSETS), *rows, strict=True)))
    if word in model.prefixes or word.endswith("\u1039"):
        scores[CONTEXT_OFFSETS.index(0)] = 2 * _FORBIDDEN
    if word in model.particles or not _FREE_START.match(word):
        scores[CONTEXT_OFFSETS.index(1)] = 2 * _FORBIDDEN
    starts_myanmar, ends_myanmar = (bool(_WORD_CHARACTER.match(end)) for end in (word, word[-1:]))
    return (*scores, starts_myanmar, ends_myanmar, len(word))


def _split_long_phrases(
    has_space: NDArray[np.bool_], scores: NDArray[np.int64], lengths: NDArray[np.int64]
) -> None:
    """Set `has_space` at the best gaps of phrases above MAX_PHRASE_CHARACTERS.

    Each array has an entry for every word. A gap has the index of the word before it.
    """
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    starts = np.concatenate([[0], np.flatnonzero(has_space) + 1])
    for index in np.flatnonzero(np.diff(offsets[starts]) > MAX_PHRASE_CHARACTERS):
        start, end = starts[index : index + 2]
        while start + 1 < end and offsets[end] - offsets[start] > MAX_PHRASE_CHARACTERS:
            limit = np.searchsorted(offsets, offsets[start] + MAX_PHRASE_CHARACTERS, "right") - 1
            gap = start + scores[start : max(limit, start + 1)].argmax()
            has_space[gap] = scores[gap] > _FORBIDDEN
            start = gap + 1


def predict_spaces(words: Sequence[str]) -> NDArray[np.bool_]:
    """Return whether a space follows each of `words`. It does unless both sides are Myanmar."""
    padded_words = ["", *words, "", ""]
    word_ids = {word: index for index, word in enumerate(dict.fromkeys(padded_words))}
    descriptions = np.array(list(map(_describe_word, word_ids)), np.int64)
    rows = descriptions[np.fromiter(map(word_ids.__getitem__, padded_words), np.int64)]
    scores = np.full(len(words), _load_model().bias)
    for column, offset in enumerate(CONTEXT_OFFSETS):
        scores += rows[1 + offset : 1 + offset + len(words), column]
    is_inner_gap = rows[1:-2, _ENDS_MYANMAR] & rows[2:-1, _STARTS_MYANMAR]
    has_space: NDArray[np.bool_] = (is_inner_gap == 0) | (scores > 0)
    _split_long_phrases(has_space, scores, rows[1:-2, _LENGTH])
    return has_space


def join_phrases(text: str) -> str:
    """Remove the spaces inside each phrase of `text`, which is lines of space-separated words."""
    words = text.replace("\n", " \n ").split(" ")
    separators = np.array(["", " "], object)[predict_spaces(words).view(np.uint8)].tolist()
    spaced_text = "".join(chain.from_iterable(zip(words, separators, strict=True)))
    return spaced_text[:-1].replace(" \n ", "\n")
