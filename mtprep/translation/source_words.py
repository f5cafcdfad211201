"""Matching the tokens of a source text to the vocabulary of a phrase table."""

from collections.abc import Mapping
from typing import NamedTuple

from mtprep.factors import strip_factors
from mtprep.files import join_lines, split_lines
from mtprep.smt.settings import TextSettings
from mtprep.text.english.related_words import find_related_words
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.translation.preprocessing import Preprocessor


class SourceWords(NamedTuple):
    """By sentence, the `tokens` to look up, and the `surface_forms` to copy for unknown ones."""

    tokens: list[list[str]]
    surface_forms: list[list[str]]


def _split_tokens(text: str) -> list[list[str]]:
    return [line.split() for line in split_lines(text)]


def _match_case(token: str, vocabulary: Mapping[str, int]) -> str:
    return token if token in vocabulary or token.lower() not in vocabulary else token.lower()


def _substitute_related_words(source: SourceWords, vocabulary: Mapping[str, int]) -> SourceWords:
    result = SourceWords([], [])
    for tokens, surface_forms in zip(*source, strict=True):
        pairs = []
        for index, (token, surface_form) in enumerate(zip(tokens, surface_forms, strict=True)):
            is_name = index > 0 and not surface_form.islower()
            if token in vocabulary or is_name:
                pairs.append((token, surface_form))
            else:
                substitutes = find_related_words(token.lower(), surface_form, vocabulary)
                pairs += [(word, surface_form) for word in substitutes]
        result.tokens.append([word for word, _ in pairs])
        result.surface_forms.append([surface_form for _, surface_form in pairs])
    return result


def find_spelling_variants(vocabulary: Mapping[str, int]) -> dict[str, str]:
    """Map each canonical word that `vocabulary` has only in other spellings to one of them.

    A Moses model, or a system trained under other spelling rules, can have such words. The variant
    with the most translations is selected.
    """
    words = sorted(vocabulary, key=vocabulary.__getitem__)
    canonical_words = split_lines(canonicalize_text(join_lines(words)))
    return {
        canonical_word: word
        for word, canonical_word in zip(words, canonical_words, strict=True)
        if canonical_word not in vocabulary
    }


def read_myanmar_words(
    text: str, preprocessor: Preprocessor, spelling_variants: Mapping[str, str]
) -> SourceWords:
    """Segment raw Myanmar `text` with `preprocessor`, and look words up in `spelling_variants`."""
    tagged_lines = split_lines(preprocessor.tag_myanmar(text).decode())
    words = [strip_factors(line).split() for line in tagged_lines]
    tokens = [[spelling_variants.get(word, word) for word in line] for line in words]
    return SourceWords(tokens, words)


def read_english_words(
    text: str, preprocessor: Preprocessor, settings: TextSettings, vocabulary: Mapping[str, int]
) -> SourceWords:
    """Tokenise raw English `text` with `preprocessor`, for a system with `settings`.

    `vocabulary` has the number of translations of each source word.
    """
    tokens = _split_tokens(preprocessor.tokenize_english(text))
    if settings.case != "lower":
        # A Moses model does not record its casing, so it is inferred from the vocabulary.
        tokens = [[_match_case(token, vocabulary) for token in line] for line in tokens]
    surface_forms = _split_tokens(preprocessor.tokenize_english(text, keep_case=True))
    source = SourceWords(tokens, surface_forms)
    return _substitute_related_words(source, vocabulary) if settings.related_words else source
