"""Pairing a tagger's predicted words with the gold words, sentence by sentence."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, batched
from typing import NamedTuple, Protocol, get_args

from mtprep.corpus.annotated.loading import Annotated, Layer
from mtprep.errors import validate_choice
from mtprep.files import split_lines
from mtprep.tagging import EvaluationInput, Spacing
from mtprep.tagging.settings import SEGMENTATION_TAG
from mtprep.tagging.training.examples import build_gold_text
from mtprep.text.normalization.spelling import SpaceMode
from mtprep.tokens import Sentence

_SPACES_BY_INPUT_MODE = {
    "raw": SpaceMode.IGNORE,
    "unspaced": SpaceMode.DROP,
    "words": SpaceMode.KEEP,
}
_SENTENCE_BATCH_SIZE = 2000


class _Model(Protocol):
    @property
    def tags(self) -> tuple[str, ...]: ...

    @property
    def layer(self) -> Layer: ...


class Analyzer(Protocol):
    """The subset of the `Tagger` interface that evaluation uses, which baselines implement too."""

    @property
    def model(self) -> _Model: ...

    def tag(
        self, text: str, spacing: Spacing = "boundary", *, zawgyi: bool | None = None
    ) -> Sentence: ...

    def knows(self, word: str) -> bool: ...


class Span(NamedTuple):
    """A word's character offsets in its sentence, and its tag."""

    start: int
    end: int
    tag: str
    affix_lengths: tuple[int, int] = (0, 0)  # Of its prefixes and its suffixes.

    @property
    def stem_offsets(self) -> tuple[int, int]:
        """The (start, end) of the word without its affixes."""
        return self.start + self.affix_lengths[0], self.end - self.affix_lengths[1]


class SentenceComparison(NamedTuple):
    """The tagger's input `text` for one sentence, with its `gold` and `predicted` words."""

    text: str
    gold: list[Span]
    predicted: list[Span]


class _LineIndex:
    """The lines of a text and their start offsets."""

    def __init__(self, text: str) -> None:
        self.texts = split_lines(text)
        self._starts = [0, *accumulate(len(line) + 1 for line in self.texts)]

    def group_spans(self, spans: Sequence[tuple[int, int, str]]) -> list[list[Span]]:
        """Group `spans` by line, with offsets relative to the start of the line."""
        lines: list[list[Span]] = [[] for _ in self.texts]
        for start, end, tag in spans:
            line = bisect_right(self._starts, start) - 1
            lines[line].append(Span(start - self._starts[line], end - self._starts[line], tag))
        return lines


def has_tags(tagger: Analyzer) -> bool:
    """Whether `tagger` assigns tags, instead of only segmenting."""
    return tuple(tagger.model.tags) != (SEGMENTATION_TAG,)


def compare_sentences(
    sentences: Sequence[Annotated],
    tagger: Analyzer,
    input_mode: EvaluationInput,
    layer: Layer | None = None,
) -> Iterator[SentenceComparison]:
    """Tag the text of `sentences` with `tagger`, and yield one comparison per sentence.

    `input_mode` is the `given` parameter of `evaluate`. `layer` defaults to the tagger's layer.
    """
    layer = layer or tagger.model.layer
    validate_choice("given", input_mode, _SPACES_BY_INPUT_MODE)
    validate_choice("layer", layer, get_args(Layer))
    if layer == "long":
        sentences = [sentence.long() for sentence in sentences]
    for batch in batched(sentences, _SENTENCE_BATCH_SIZE):
        text, words = build_gold_text(batch, _SPACES_BY_INPUT_MODE[input_mode])
        tokens = tagger.tag(
            text, "segmented" if input_mode == "words" else "boundary", zawgyi=False
        )
        tokens = tokens.long() if layer == "long" else tokens
        lines = _LineIndex(text)
        predicted = lines.group_spans([(token.start, token.end, token.pos) for token in tokens])
        yield from map(SentenceComparison, lines.texts, lines.group_spans(words), predicted)
