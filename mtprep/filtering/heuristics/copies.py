"""Recognising a pair in which one side is a copy of the other."""

import re

from mtprep.text import MYANMAR
from mtprep.text.english.spans import EMAIL, URL

_CODE = re.compile(r"%(?:\d+\$)?[a-z]|\{[^{}]{0,40}\}|<[^<>]{0,80}>|\\[nt]|\w{1,40}[._]\w{2,40}")
_LATIN_WORD = re.compile("[A-Za-z]+(?:['’][a-z]+)?")
_NON_LATIN = re.compile("[^a-z]+")
_MYANMAR_RUN = re.compile(f"(?:(?![၀-။])[{MYANMAR}])+")
_MAX_LENGTH = 4000  # Of the compared prefixes, because the substring searches are quadratic.

# A translation has more than one syllable per English word. An added particle or word has fewer.
_ADDED_SYLLABLE_COUNT = 4
_MIN_PARTIAL_FRACTION, _MIN_PARTIAL_WORD_COUNT = 0.6, 5


def is_english_copy(english: str, myanmar: str, syllable_count: int) -> bool:
    """Whether `myanmar`, which has `syllable_count` syllables, is wholly or mostly `english`.

    Names, acronyms, addresses, placeholders and short titles are also copied in translations.
    """
    text = _CODE.sub(" ", URL.sub(" ", EMAIL.sub(" ", english[:_MAX_LENGTH])))
    words = _LATIN_WORD.findall(text)
    letters = _NON_LATIN.sub("", myanmar[:_MAX_LENGTH].lower())
    copied = [word for word in words if _NON_LATIN.sub("", word.lower()) in letters]
    lower_count = sum(word.islower() and len(word) > 1 for word in copied)
    if len(copied) == len(words):
        if syllable_count == 0:
            return lower_count > 0 or len(words) >= _MIN_PARTIAL_WORD_COUNT
        is_sentence = len(words) >= 3 and lower_count > 0
        return (is_sentence or len(words) > _MIN_PARTIAL_WORD_COUNT) and syllable_count <= max(
            _ADDED_SYLLABLE_COUNT, len(words)
        )
    fraction = sum(map(len, copied)) / sum(map(len, words))
    return (
        fraction >= _MIN_PARTIAL_FRACTION
        and lower_count >= _MIN_PARTIAL_WORD_COUNT
        and syllable_count <= 2 * len(copied)
    )


def is_myanmar_copy(english: str, myanmar: str) -> bool:
    """Whether `english` is mostly Myanmar text that is also most of `myanmar`."""
    letters = "".join(_MYANMAR_RUN.findall(myanmar[:_MAX_LENGTH]))
    runs = _MYANMAR_RUN.findall(english[:_MAX_LENGTH])
    copied_length = sum(len(run) for run in runs if run in letters)
    return copied_length >= _MIN_PARTIAL_FRACTION * len(letters) > 0
