"""Finding the names in a source sentence that are to be transliterated instead of translated.

Both finders are pure functions of the unescaped tokens, and of `is_known`, which says whether a
translation system has a reliable translation of a word. English words are passed to it in lower
case.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from mtprep.files import join_lines, split_lines
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.scripts import has_myanmar_letter
from mtprep.translation.transliteration import english_words as lists
from mtprep.translation.transliteration.model import TransliterationModel, load_default_model
from mtprep.translation.transliteration.romanization import BURMESE_TITLES, FOREIGN_TITLES
from mtprep.translation.transliteration.to_english import (
    compute_burmese_log_odds,
    split_syllables,
    transliterate_to_english,
)
from mtprep.translation.transliteration.to_myanmar import transliterate_to_myanmar
from mtprep.translation.transliteration.units import fold_latin

type IsKnown = Callable[[str], bool]

_LETTERS = r"\p{Ll}[\p{Ll}\p{M}]*+"
_CAPITALIZED = regex.compile(
    rf"(?=\p{{Latin}})(?:(?:al|el)-|[DLOdl]['’]|Ma?c)?\p{{Lu}}\p{{M}}*+{_LETTERS}"
    rf"(?:[-'’]\p{{Lu}}?{_LETTERS})*+\.?"
)
_INITIALS = re.compile(r"(?:[A-Z]\.){1,3}|[B-HJ-Z]")
_SENTENCE_BOUNDARY = re.compile(r"""[.?!:;"“‘(\[>•*–—-]+|\\n""")
_INFLECTION = re.compile(r"(?:e?s|e?d|ing|ly|e?r|ers)$")
_PREFIX = re.compile(r"^(?:un|re|non|pre|de|dis|mis|over|under|sub|auto|anti|multi)")
_DERIVED_WORD = re.compile(
    r".{3,}(?:ing|ed|ly|ive|ous|[ai]ble|ics?|ize|[ae]nce|ful|less|sis|ures?|ates?|ships?)"
)
_ABSTRACT_WORD = re.compile(
    r".{3,}(?:[st]ions?|ments?|[^n]ness|it(?:y|ies)|is[mt]s?|ical|ences|ology|sphere)"
)
_MAX_BURMESE_NAME_WORDS = 8
_MYANMAR_TITLES = frozenset([*BURMESE_TITLES.values(), *FOREIGN_TITLES.values()])
_UNAMBIGUOUS_TITLES = ("ဦး", "ဒေါ်", *FOREIGN_TITLES.values())
_NOUN_TAGS = frozenset(["n", "fw", "abb", "NOUN", "PROPN", "X"])
_MIN_FRAGMENT_LOG_ODDS = -2.0  # In nats. A known word above it is Burmese, not a part of a name.


class NameSpan(NamedTuple):
    """The source tokens `start` to `end`, and the `target` tokens that replace them."""

    start: int
    end: int
    target: tuple[str, ...]


class _EnglishSentence:
    """The evidence about the cased `tokens` of one sentence."""

    def __init__(self, tokens: Sequence[str], is_known: IsKnown, model: TransliterationModel):
        self._tokens, self._is_known, self._model = tokens, is_known, model
        self._keys = list(map(fold_latin, tokens))
        self._is_full_sentence = len(tokens) > 3 and not {".", "?", "!"}.isdisjoint(tokens[-2:])
        # In a heading, every content word has a capital, so capitals are no evidence.
        self._is_heading = (
            not any(
                token.isalpha() and token.islower() and token not in lists.FUNCTION_WORDS
                for token in tokens
                if token not in lists.PARTICLES
            )
            and not self._is_full_sentence
        )

    def _get_key(self, index: int) -> str:
        return self._keys[index] if 0 <= index < len(self._keys) else ""

    def _is_capitalized(self, index: int) -> bool:
        return index < len(self._tokens) and bool(_CAPITALIZED.fullmatch(self._tokens[index]))

    def _is_sentence_initial(self, index: int) -> bool:
        previous = self._tokens[index - 1] if index else "."
        return bool(_SENTENCE_BOUNDARY.fullmatch(previous))

    def _is_common(self, index: int) -> bool:
        """Whether token `index` is an ordinary word, or is made of such words."""
        key, common = self._keys[index], self._model.common_words
        if key in common or key in lists.CALENDAR_WORDS or key in lists.GENERIC_NOUNS:
            return True
        is_plural = len(key) > 6 and key.endswith("s") and key[:-1] in common
        if is_plural or _ABSTRACT_WORD.fullmatch(key):
            return key not in self._model.english.foreign_words or is_plural
        parts = self._tokens[index].lower().split("-")
        return len(parts) > 1 and any(part in common and len(part) > 3 for part in parts)

    def _resembles_word(self, index: int) -> bool:
        """Whether token `index` has the form of an English word, and is not a listed name."""
        key, common = self._keys[index], self._model.common_words
        if key in self._model.given_names or key in self._model.english.names:
            return False
        stem = _INFLECTION.sub("", key)
        stems = [_PREFIX.sub("", key), _PREFIX.sub("", stem)]
        if stem != key:
            stems += stem, stem + "e", stem[:-1]
        return (
            "-" in self._tokens[index]
            or bool(_DERIVED_WORD.fullmatch(key))
            or any(len(stem) > 3 and stem in common for stem in stems)
            or any(key[:i] in common and key[i:] in common for i in range(4, min(len(key) - 3, 16)))
        )

    def _is_proper(self, index: int) -> bool:
        """Whether token `index` is a proper noun by its own form and position."""
        if not self._is_capitalized(index) or self._is_common(index):
            return False
        if self._keys[index] in lists.NAME_TITLES | lists.ROLE_TITLES:
            return False
        key, tables = self._keys[index], self._model.english
        is_listed = key in tables.foreign_words or key in tables.burmese_words
        if self._is_heading or self._is_sentence_initial(index):
            # An interface string, such as "Encrypt phone", is not a full sentence.
            has_evidence = is_listed or (self._is_full_sentence and not self._is_heading)
            has_evidence |= index > 0 and (
                self._tokens[index - 1].islower() or self._tokens[-1] in (".", "?", "!")
            )
            return has_evidence and not self._resembles_word(index)
        is_in_phrase = any(
            self._is_capitalized(other) and self._is_common(other)
            for other in (index - 1, index + 1)
            if not self._is_sentence_initial(other)
        )
        return is_listed or not (is_in_phrase and len(key) > 6 and _DERIVED_WORD.fullmatch(key))

    def _is_surname(self, index: int) -> bool:
        key = self._get_key(index)
        return self._is_capitalized(index) and (
            key in lists.AMBIGUOUS_SURNAMES
            or not (self._is_common(index) or (self._is_heading and self._resembles_word(index)))
        )

    def _skip_connectors(self, index: int) -> int:
        """Return the index after any initials and particles, such as `F.` and `van`, at `index`."""
        start = index
        for token in self._tokens[index : index + 6]:
            is_initial_dot = token == "." and index > start and len(self._tokens[index - 1]) == 1
            if not (is_initial_dot or token in lists.PARTICLES or _INITIALS.fullmatch(token)):
                break
            index += 1
        return index

    def _extend_name(self, end: int) -> int:
        """Return the end of a name that includes the token before `end`."""
        while self._is_surname(index := self._skip_connectors(end)):
            end = index + 1
        return end

    def _match_burmese_name(self, start: int) -> int:
        """Return the end of a run of Burmese name words, such as `Daw Mya`, or `start`."""
        words = self._model.english.burmese_words
        has_title = self._keys[start] in BURMESE_TITLES and self._tokens[start].istitle()
        has_title &= not self._tokens[start].endswith(".")
        end = start + has_title
        while self._is_capitalized(end) and (self._keys[end] in words or self._is_proper(end)):
            if end - start == _MAX_BURMESE_NAME_WORDS or (
                end == start and self._keys[end] not in words
            ):
                break
            end += 1
        keys = self._keys[start:end]
        if len(keys) < 2 or not (has_title or 2 * sum(key in words for key in keys) > len(keys)):
            return start
        is_common = all(map(self._is_common, range(start + has_title, end)))
        # "Tin Win" has only common words, but they are too frequent in names to be a heading.
        is_frequent = has_title or all(words.get(key, ("", -99))[1] > -6 for key in keys)
        return end if not is_common or is_frequent else start

    def _match_titled_name(self, start: int) -> int:
        """Return the end of a name after a title such as `Dr.` at `start`, or `start`."""
        if self._keys[start] not in lists.NAME_TITLES or not self._is_capitalized(start):
            return start
        index = self._skip_connectors(start + 1 + (self._tokens[start + 1 : start + 2] == ["."]))
        if not self._is_capitalized(index) or self._keys[index] in lists.FUNCTION_WORDS:
            return start
        if self._keys[index] in lists.ROLE_TITLES | {"chairman", "speaker", "secretary"}:
            return start
        return self._extend_name(max(index + 1, self._match_burmese_name(index)))

    def _match_foreign_name(self, start: int) -> int:
        """Return the end of a foreign name that starts at `start`, or `start`."""
        key, previous = self._keys[start], self._get_key(start - 1)
        if "." in self._tokens[start] and _INITIALS.fullmatch(self._tokens[start]):
            index = self._skip_connectors(start)
            is_name = self._is_proper(index) and not self._is_known(self._tokens[index].lower())
            is_name &= previous not in lists.DETERMINERS and key not in ("us", "uk", "un")
            return self._extend_name(start) if is_name else start
        if not self._is_capitalized(start):
            return start
        if self._is_proper(start):
            is_person = key in self._model.given_names or not self._is_known(key)
            end = start + 1
            while not is_person and self._is_proper(end):
                end += 1
            return self._extend_name(end) if is_person else end
        is_given_name = key in lists.AMBIGUOUS_GIVEN_NAMES
        if not (is_given_name or key in lists.AMBIGUOUS_SURNAMES) or previous in lists.DETERMINERS:
            return start
        if previous in lists.ROLE_TITLES and self._is_capitalized(start - 1):
            return self._extend_name(start + 1)
        end = self._extend_name(start + 1) if is_given_name else start + 1
        if end > start + 1:
            # "Will John come?" and "May Allah help us" start with a verb.
            is_verb = key in ("will", "may") and self._is_sentence_initial(start)
            return start if is_verb and not self._is_common(start + 1) else end
        if self._is_heading or self._is_sentence_initial(start) or key in lists.CALENDAR_WORDS:
            return start
        is_in_phrase = self._is_capitalized(end) or (start > 1 and self._is_capitalized(start - 1))
        return end if is_given_name and not is_in_phrase else start

    def _is_translatable(self, start: int, end: int) -> bool:
        """Whether the system knows every word of a name, and none of them as a common word."""
        return all(
            self._is_known(self._tokens[index].lower()) and not self._is_common(index)
            for index in range(start, end)
            if self._is_capitalized(index)
        )

    def find_spans(self) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each name to transliterate."""
        start = 0
        while start < len(self._tokens):
            end = start
            if self._keys[start] and not self._tokens[start].islower():
                end = max(self._match_titled_name(start), self._match_burmese_name(start))
                if end > start or (
                    (end := self._match_foreign_name(start)) > start
                    and not self._is_translatable(start, end)
                ):
                    yield start, end
            start = max(end, start + 1)


def _attach_targets(
    ranges: list[list[tuple[int, int]]], targets: list[str]
) -> list[list[NameSpan]]:
    """Pair the token `ranges` of each sentence with `targets`, which are concatenated."""
    remaining = iter(targets)
    return [[NameSpan(*item, tuple(next(remaining).split())) for item in row] for row in ranges]


def find_english_names(
    sentences: Sequence[Sequence[str]], is_known: IsKnown
) -> list[list[NameSpan]]:
    """Return the names in each of `sentences` of cased tokens, with their Myanmar words.

    A name is returned if `is_known` is false for one of its words, or if the system could translate
    it as common words. A titled or Burmese personal name is always returned.
    """
    ranges = [
        []
        if all(token.islower() or token.isupper() or not token[:1].isalpha() for token in tokens)
        else list(_EnglishSentence(list(tokens), is_known, load_default_model()).find_spans())
        for tokens in sentences
    ]
    names = [
        " ".join(tokens[start:end]).replace(" .", ".")
        for tokens, row in zip(sentences, ranges, strict=True)
        for start, end in row
    ]
    if not names:
        return _attach_targets(ranges, [])
    targets = transliterate_to_myanmar(names, load_default_model())
    return _attach_targets(ranges, split_lines(canonicalize_text(join_lines(targets))))


def _is_burmese_personal_name(syllables: Sequence[str]) -> bool:
    """Whether there are several `syllables`, and most are words of Burmese personal names."""
    words = load_default_model().myanmar.burmese_words
    return len(syllables) > 1 and 3 * sum(text in words for text in syllables) >= 2 * len(syllables)


def _resembles_myanmar_name(word: str) -> bool:
    """Whether `word` is a listed name, has a foreign spelling, or is made of Burmese name words."""
    tables, [syllables] = load_default_model().myanmar, split_syllables([word])
    return (
        word in tables.names
        or compute_burmese_log_odds(syllables, tables) < 0
        or _is_burmese_personal_name(syllables)
        or (len(syllables) > 1 and word.startswith(_UNAMBIGUOUS_TITLES))
    )


def _select_myanmar_words(
    words: Sequence[str], tags: Sequence[str], is_known: IsKnown
) -> list[bool]:
    """Return whether each of `words` is an unknown name, or is a part of a name that was split."""
    is_unknown = [
        tag in _NOUN_TAGS and has_myanmar_letter(word) and not is_known(word)
        for word, tag in zip(words, tags, strict=True)
    ]
    if not any(is_unknown) and _MYANMAR_TITLES.isdisjoint(words):
        return is_unknown
    tables, syllables = load_default_model().myanmar, split_syllables(words)

    def get_log_odds(index: int) -> float:
        return compute_burmese_log_odds(syllables[index], tables)

    is_selected = [
        flag and _resembles_myanmar_name(word) for word, flag in zip(words, is_unknown, strict=True)
    ]
    for index, (word, tag) in enumerate(zip(words, tags, strict=True)):
        if tag not in _NOUN_TAGS or not has_myanmar_letter(word):
            continue
        # ဦး is also a classifier, which is not tagged as a noun.
        if index and words[index - 1] in _MYANMAR_TITLES and tags[index - 1] in _NOUN_TAGS:
            is_multisyllabic = len(syllables[index]) > 1 or words[index - 1] in ("ဦး", "ဒေါ်")
            is_name_word = all(text in tables.burmese_words for text in syllables[index])
            if is_unknown[index] or (is_name_word and is_multisyllabic):
                is_selected[index - 1] = is_selected[index] = True
        # Before a noun, မ is a title, although a tagger may take it for the negator.
        if index and words[index - 1] == "မ" and is_unknown[index]:
            is_selected[index - 1] |= _is_burmese_personal_name(syllables[index])
        if len(syllables[index]) == 1 and get_log_odds(index) < _MIN_FRAGMENT_LOG_ODDS:
            neighbors = (other for other in (index - 1, index + 1) if 0 <= other < len(words))
            is_selected[index] |= any(is_unknown[i] and get_log_odds(i) < 0 for i in neighbors)
    return is_selected


def _find_myanmar_ranges(
    words: Sequence[str], tags: Sequence[str], is_known: IsKnown
) -> list[tuple[int, int]]:
    ranges, start = [], 0
    for is_selected, group in groupby(_select_myanmar_words(words, tags, is_known)):
        end = start + len(list(group))
        if is_selected:
            ranges.append((start, end))
        start = end
    return ranges


def find_myanmar_names(
    sentences: Sequence[Sequence[str]], tags: Sequence[Sequence[str]], is_known: IsKnown
) -> list[list[NameSpan]]:
    """Return the names in each of `sentences` of canonical words, with their English words.

    `tags` has a POS tag for each word. A noun for which `is_known` is false is in a span, if it is
    spelled like a name. Adjacent ones form one span, which includes a title before them.
    """
    ranges = [_find_myanmar_ranges(*pair, is_known) for pair in zip(sentences, tags, strict=True)]
    names = [
        " ".join(words[start:end])
        for words, row in zip(sentences, ranges, strict=True)
        for start, end in row
    ]
    targets = transliterate_to_english(names, load_default_model()) if names else []
    return _attach_targets(ranges, targets)
