"""Spans for the names of raw source sentences, and romanisation of leftover Myanmar words.

The transliteration model is loaded only for a candidate name.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import Protocol

from mtprep.factors import SEPARATOR, unescape
from mtprep.files import join_lines, split_lines
from mtprep.text import MYANMAR
from mtprep.translation.preprocessing import Preprocessor
from mtprep.translation.spans.model import Sentence, Span
from mtprep.translation.transliteration.model import load_default_model
from mtprep.translation.transliteration.name_finder import (
    NameSpan,
    find_english_names,
    find_myanmar_names,
)
from mtprep.translation.transliteration.to_english import transliterate_to_english

_MYANMAR_WORD = re.compile(f"(?:(?!\\d)[{MYANMAR}])+")
_WORD = re.compile(r"[^\W\d_]+")
# The tokeniser splits a name such as O'Brien.
_SPLIT_PREFIX = re.compile(r"(?<!\S)([DLOdl]) (?='[A-Z])")
# The similarity of two forms of one name, such as France and French.
_MIN_NAME_SIMILARITY = 0.6


class SourceVocabulary(Protocol):
    """What a system knows about source words. English words are in lower case."""

    def has_word(self, word: str) -> bool:
        """Return whether the system can translate `word`."""

    def is_only_in_phrases(self, word: str) -> bool:
        """Return whether `word` has no translation, but a longer phrase with it has one."""

    def get_rare_translation(self, word: str) -> str | None:
        """Return the best translation of `word`, or None if it is frequent or not available."""


def _is_same_name(first: str, second: str) -> bool:
    """Return whether the English `first` and `second` have a similar word."""
    return any(
        SequenceMatcher(None, word, other).ratio() >= _MIN_NAME_SIMILARITY
        for word in first.lower().split()
        for other in second.lower().split()
    )


def _blank_spans(sentence: Sentence) -> str:
    """Return the text of `sentence` with a number for each span, at the same offsets."""
    text = list(sentence.text)
    for span in sentence.spans:
        length = span.end - span.start
        text[span.start : span.end] = "0".center(length) if length > 2 else " " * length
    return "".join(text)


class NameSpanFinder:
    """Finds the names in `language` that a system with `vocabulary` would get wrong."""

    def __init__(
        self, language: str, preprocessor: Preprocessor, vocabulary: SourceVocabulary
    ) -> None:
        self._language, self._preprocessor, self._vocabulary = language, preprocessor, vocabulary

    def _is_known(self, word: str) -> bool:
        """Return whether the system translates `word`, and not as a different name.

        A localised corpus pairs different names, such as Miami and မန္တလေး.
        """
        if not self._vocabulary.has_word(word):
            return False
        if (translation := self._vocabulary.get_rare_translation(word)) is None:
            return True
        model = load_default_model()
        if self._language == "en":
            name = model.myanmar.names.get(translation.replace(" ", ""))
            is_listed = word in model.english.names or word in model.english.foreign_words
            return name is None or not is_listed or _is_same_name(name, word)
        name = model.myanmar.names.get(word)
        return (
            name is None
            or model.common_words.issuperset(_WORD.findall(translation.lower()))
            or _is_same_name(name, translation)
        )

    def _has_english_candidate(self, text: str) -> bool:
        """Return whether `text` has a capitalised word, other than a frequent first word."""
        first, *others = _WORD.findall(text) or [""]
        if any(word[0].isupper() and not word.isupper() for word in others):
            return True
        word, vocabulary = first.lower(), self._vocabulary
        is_capitalized = first[:1].isupper() and not first.isupper()
        return is_capitalized and (
            not vocabulary.has_word(word) or vocabulary.get_rare_translation(word) is not None
        )

    def _find_names(self, texts: list[str]) -> tuple[list[list[str]], list[list[NameSpan]]]:
        """Return the unescaped tokens of each of `texts`, and its names."""
        is_known = cache(self._is_known)
        if self._language == "en":
            block = join_lines(text if self._has_english_candidate(text) else "" for text in texts)
            lines = split_lines(self._preprocessor.tokenize_english(block, keep_case=True))
            tokens = [_SPLIT_PREFIX.sub(r"\1", unescape(line)).split() for line in lines]
            return tokens, find_english_names(tokens, is_known)
        lines = self._preprocessor.tokenize_lines(texts, "my")
        factors = [[token.split(SEPARATOR) for token in line.split()] for line in lines]
        tokens = [[unescape(token[0]) for token in line] for line in factors]
        tags = [[token[1] for token in line] for line in factors]
        return tokens, find_myanmar_names(tokens, tags, is_known)

    def _convert_to_spans(
        self, sentence: Sentence, text: str, tokens: list[str], names: list[NameSpan]
    ) -> Iterator[Span]:
        """Yield `names` with offsets in `text`, which was split into `tokens`.

        A name is omitted if tokenising changed its first or last word, or if it contains a span.
        """
        text, position = text.replace("’", "'"), 0
        ranges: dict[int, tuple[int, int]] = {}
        for index, token in enumerate(tokens):
            if token[:1].isalpha() and (start := text.find(token.replace("’", "'"), position)) >= 0:
                ranges[index] = start, (position := start + len(token))
        for first, stop, target in names:
            if first in ranges and stop - 1 in ranges and target:
                start, end = ranges[first][0], ranges[stop - 1][1]
                if not any(span.start < end and start < span.end for span in sentence.spans):
                    word = tokens[first].lower()
                    is_optional = stop - first == 1 and self._vocabulary.is_only_in_phrases(word)
                    yield Span(start, end, (" ".join(target),), is_forced=not is_optional)

    def add_spans(self, sentences: Sequence[Sentence]) -> None:
        """Add a span for each name of `sentences`. Existing spans take priority."""
        texts = [_blank_spans(item) if item.spans else item.text for item in sentences]
        for sentence, text, tokens, names in zip(
            sentences, texts, *self._find_names(texts), strict=True
        ):
            if names:
                spans = [*sentence.spans, *self._convert_to_spans(sentence, text, tokens, names)]
                sentence.spans[:] = sorted(spans, key=lambda span: span.start)


def romanize_myanmar_words(lines: list[str]) -> list[str]:
    """Return the English output `lines` with each Myanmar word as one lower-case Latin word."""
    words = list(
        dict.fromkeys(
            word for line in lines if not line.isascii() for word in _MYANMAR_WORD.findall(line)
        )
    )
    if not words:
        return lines
    spellings = transliterate_to_english(words, load_default_model())
    by_word = {
        word: text.replace(" ", "").lower() for word, text in zip(words, spellings, strict=True)
    }
    return [_MYANMAR_WORD.sub(lambda word: by_word[word[0]], line) for line in lines]
