"""The baseline: forward maximum matching of syllable sequences against the training words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple
from unicodedata import category

from mtprep.corpus.annotated.loading import Annotated, Layer
from mtprep.errors import MtprepError, validate_choice
from mtprep.tagging import Spacing
from mtprep.tagging.settings import SEGMENTATION_TAG
from mtprep.tagging.tagger import SPACES
from mtprep.text.characters import decode_code_points
from mtprep.text.normalization.normalizer import normalize_with_origins
from mtprep.text.normalization.spelling import canonicalize_text, canonicalize_word, get_source_span
from mtprep.text.syllables import LINE_END, STACK, split_units
from mtprep.tokens import Sentence, Token

# Longer words are in the dictionary but are never matched: their prefixes take quadratic memory.
_MAX_WORD_LENGTH = 200


class Dictionary(NamedTuple):
    """The model of a `LongestMatcher`.

    words: the most frequent tag of each word.
    fallback_tags: the tag of an unknown word, by the Unicode category of its first character. The
        key "" applies to any other category.
    """

    tags: tuple[str, ...]
    words: dict[str, str]
    fallback_tags: dict[str, str]
    layer: Layer


def _select_majority_tags(counts: dict[str, Counter[str]]) -> dict[str, str]:
    return {key: tags.most_common(1)[0][0] for key, tags in counts.items()}


def _build_dictionary(sentences: Iterable[Annotated], has_tags: bool, layer: Layer) -> Dictionary:
    if layer == "long":
        sentences = map(Annotated.long, sentences)
    counts_by_word: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in zip(map(canonicalize_word, sentence.words), sentence.tags, strict=True):
            if word:
                counts_by_word[word][tag if has_tags else SEGMENTATION_TAG] += 1
    if not counts_by_word:
        raise MtprepError("no sentence is left to train on")
    words = _select_majority_tags(counts_by_word)
    counts_by_category: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, tag in words.items():
        counts_by_category[category(word[0])][tag] += 1
        counts_by_category[""][tag] += 1
    return Dictionary(
        tuple(sorted(set(words.values()))), words, _select_majority_tags(counts_by_category), layer
    )


class LongestMatcher:
    """An `Analyzer` that matches the words of `sentences` in `layer`.

    A syllable that starts no known word is a word by itself. Unless `has_tags`, it only segments.
    """

    def __init__(
        self, sentences: Iterable[Annotated], has_tags: bool = True, layer: Layer = "short"
    ) -> None:
        self.model = _build_dictionary(sentences, has_tags, layer)
        self._prefixes = {
            prefix for word in self.model.words for prefix in accumulate(word[:_MAX_WORD_LENGTH])
        }

    def knows(self, word: str) -> bool:
        """Whether `word` occurs in the training sentences."""
        return canonicalize_text(word) in self.model.words

    def _match_words(self, text: str, spans: list[list[int]]) -> Iterator[tuple[int, int]]:
        """Yield the (start, end) of each word in `text`, as a sequence of indivisible `spans`.

        A match never crosses a space or a line end, because no dictionary word contains one.
        """
        start_index = 0
        while start_index < len(spans):
            start, last_index = spans[start_index][0], start_index
            for index in range(start_index, len(spans)):
                candidate = text[start : spans[index][1]]
                if candidate not in self._prefixes:
                    break
                if candidate in self.model.words:
                    last_index = index
            yield start, spans[last_index][1]
            start_index = last_index + 1

    def tag(
        self, text: str, spacing: Spacing = "boundary", *, zawgyi: bool | None = None
    ) -> Sentence:
        """Segment and tag `text`. `spacing` and `zawgyi` are as in `Tagger.tag`."""
        validate_choice("spacing", spacing, SPACES)
        source, normalized = normalize_with_origins(text, SPACES[spacing], zawgyi)
        normalized_text = decode_code_points(normalized.characters)
        spans: list[list[int]] = []
        for start, end, unit_type in zip(
            *(array.tolist() for array in split_units(normalized)), strict=True
        ):
            if unit_type == LINE_END:
                continue
            if spans and spans[-1][1] == start and (unit_type == STACK or spacing == "segmented"):
                spans[-1][1] = end
            else:
                spans.append([start, end])
        words, fallback_tags = self.model.words, self.model.fallback_tags
        tokens = Sentence()
        for start, end in self._match_words(normalized_text, spans):
            word = normalized_text[start:end]
            tag = words.get(word) or fallback_tags.get(category(word[0]), fallback_tags[""])
            tokens.append(
                Token(word, tag, *get_source_span(source, normalized.origins, start, end))
            )
        return tokens
