"""Converting annotated sentences to raw text with gold labels, for training and evaluation."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.corpus.annotated.loading import Annotated, Layer
from mtprep.errors import MtprepError
from mtprep.files import split_lines
from mtprep.tagging.sequence.constraints import Layout, compute_boundary_constraints
from mtprep.tagging.sequence.labels import (
    BEGIN,
    END,
    INSIDE,
    MAX_TAGS,
    SINGLE,
    Labels,
    compute_padded_width,
    find_word_spans,
)
from mtprep.tagging.sequence.layers import convert_words_to_units
from mtprep.text.characters import Characters, decode_code_points, encode_code_points
from mtprep.text.normalization.spelling import (
    SpaceMode,
    canonicalize_text,
    canonicalize_word,
    normalize_characters,
)
from mtprep.text.syllables import LINE_END, STACK, Units, split_units

_MYANMAR_WORD_CHARACTER = "[\u1000-\u103f\u104c-\u109f]"
_NON_MYANMAR_PAIR = re.compile(rf"(?:(?!{_MYANMAR_WORD_CHARACTER})\w){{2}}")
_START_MARKER, _CONTINUATION_MARKER = "[", " "
# `joins_all` is set if more than this fraction of the non-syllable units are in longer words.
_JOINS_ALL_THRESHOLD = 0.03


class GoldText(NamedTuple):
    """Sentences as lines of one text, and `(start, end, tag)` for each word in it."""

    text: str
    words: list[tuple[int, int, str]]


class Examples(NamedTuple):
    """A corpus as tagger input, with the gold label of each unit."""

    text: Characters
    units: Units
    layout: Layout
    labels: Labels  # [unit_count]
    tags: tuple[str, ...]
    joins_all: bool  # Whether words often contain a number, a Latin word or punctuation.
    layer: Layer
    previous_labels: Labels  # [unit_count], from the previous pass. Empty if there is none.

    def get_checkpoint_key(self) -> tuple[object, ...]:
        """Return the values that identify these examples in a checkpoint name."""
        return (self.text, self.units.starts, self.labels, self.previous_labels, self.tags)

    def collect_words(self) -> set[str]:
        """Return the distinct gold words, without spaces."""
        first_units, last_units = find_word_spans(self.labels, compute_padded_width(len(self.tags)))
        spans = zip(
            self.units.starts[first_units].tolist(),
            self.units.ends[last_units].tolist(),
            strict=True,
        )
        text = decode_code_points(self.text)
        return {text[start:end].replace(" ", "") for start, end in spans}


def build_gold_text(sentences: Iterable[Annotated], spaces: SpaceMode) -> GoldText:
    """Join the words of `sentences` into one line each, and record the word offsets.

    `spaces` is KEEP for a space between all words, DROP for none, or IGNORE for a space only
    between two Latin words or numbers, where real text always has one. Words that consist of
    invisible characters are omitted.
    """
    chunks: list[str] = []
    words = []
    position = 0
    for sentence in sentences:
        previous_word = ""
        for word, tag in zip(sentence.words, sentence.tags, strict=True):
            if not (spelling := canonicalize_word(word)):
                continue
            word = word if word.isprintable() else spelling
            junction = previous_word[-1:] + spelling[0]
            needs_space = spaces == SpaceMode.IGNORE and _NON_MYANMAR_PAIR.match(junction)
            if previous_word and (spaces == SpaceMode.KEEP or needs_space):
                chunks.append(" ")
                position += 1
            chunks.append(word)
            words.append((position, position + len(word), tag))
            position += len(word)
            previous_word = spelling
        chunks.append("\n")
        position += 1
    return GoldText("".join(chunks), words)


def _mark_token_starts(sentence: Annotated, layer: Layer) -> Annotated:
    """Prefix each tag in `sentence` with a marker: whether its word starts a token of `layer`."""
    if layer == "short" or not sentence.long_tokens:
        return Annotated(sentence.words, tuple(_START_MARKER + tag for tag in sentence.tags))
    token_markers = (
        (_START_MARKER + _CONTINUATION_MARKER * (size - 1), tag)
        for size, tag in sentence.long_tokens
    )
    return Annotated(
        sentence.words, tuple(marker + tag for markers, tag in token_markers for marker in markers)
    )


def _encode_labels(
    is_token_start: NDArray[np.bool_], tags: NDArray[Any], units: Units, layout: Layout, width: int
) -> Labels:
    """Return IBES labels, uint16 [unit_count], from `is_token_start` and `tags`, [unit_count]."""
    is_token_start = np.append(is_token_start, True)
    is_token_start[layout.sequence_spans.ravel()] = True
    positions = np.where(
        is_token_start[:-1],
        np.where(is_token_start[1:], SINGLE, BEGIN),
        np.where(is_token_start[1:], END, INSIDE),
    )
    positions[units.types == LINE_END] = INSIDE
    return np.asarray(positions * width + tags, np.uint16)


def make_examples(
    sentences: Sequence[Annotated],
    layer: Layer = "short",
    known_tags: Sequence[str] = (),
    joins_all: bool | None = None,
) -> Examples:
    """Label the units of the unspaced text of `sentences` with the tokens of `layer`.

    A unit belongs to the word in which it starts. `known_tags` keep their indices, and new tags
    follow in sorted order. If `joins_all` is None, it is inferred from `sentences`.
    """
    gold = build_gold_text(
        (_mark_token_starts(sentence, layer) for sentence in sentences), SpaceMode.IGNORE
    )
    if not gold.words:
        raise MtprepError("no sentence is left to train on")
    text = normalize_characters(encode_code_points(gold.text), SpaceMode.KEEP.value)
    units = split_units(text)
    layout = compute_boundary_constraints(text.characters, units, False, False)
    word_starts, _, marked_tags = zip(*gold.words, strict=True)
    tags = (*known_tags, *sorted({tag[1:] for tag in marked_tags}.difference(known_tags)))
    if len(tags) > MAX_TAGS:
        raise MtprepError(f"the corpora have {len(tags):,} tags; the limit is {MAX_TAGS}")
    tag_ids = {tag: index for index, tag in enumerate(tags)}
    word_tags = np.array([tag_ids[tag[1:]] for tag in marked_tags])
    word_indices = np.searchsorted(word_starts, text.origins[units.starts], side="right") - 1
    token_indices = np.cumsum([tag[0] == _START_MARKER for tag in marked_tags])[word_indices]
    is_token_start = np.diff(token_indices, prepend=-1) != 0

    is_inside = ~is_token_start & (units.types != LINE_END)
    is_non_syllable = (units.types > STACK) & (units.types != LINE_END)
    is_joined = is_non_syllable & (is_inside | np.append(is_inside[1:], False))
    if joins_all is None:
        joins_all = bool(is_joined.sum() > _JOINS_ALL_THRESHOLD * is_non_syllable.sum())
    if joins_all:
        layout = compute_boundary_constraints(text.characters, units, False, True)
    labels = _encode_labels(
        is_token_start, word_tags[word_indices], units, layout, compute_padded_width(len(tags))
    )
    return Examples(text.characters, units, layout, labels, tags, joins_all, layer, labels[:0])


def make_word_examples(short: Examples, long: Examples) -> Examples:
    """Return examples whose units are the tokens of `short`, labelled with those of `long`."""
    units, layout, tags, first_units = convert_words_to_units(
        short.units, short.layout, short.labels, compute_padded_width(len(short.tags))
    )
    width = compute_padded_width(len(long.tags))
    positions, long_tags = np.divmod(long.labels[first_units], width)
    labels = _encode_labels(positions <= SINGLE, long_tags, units, layout, width)
    return Examples(short.text, units, layout, labels, long.tags, True, long.layer, tags)


def merge_corpora(
    corpora: Iterable[Sequence[Annotated]], held_out: Sequence[Annotated]
) -> list[Annotated]:
    """Concatenate `corpora`, without sentences whose text is in `held_out` or a prior corpus."""

    def normalize_sentences(sentences: Sequence[Annotated]) -> list[str]:
        return split_lines(canonicalize_text(build_gold_text(sentences, SpaceMode.DROP).text))

    seen_texts = set(normalize_sentences(held_out))
    merged = []
    for corpus in corpora:
        texts = normalize_sentences(corpus)
        merged += [
            sentence for sentence, text in zip(corpus, texts, strict=True) if text not in seen_texts
        ]
        seen_texts.update(texts)
    return merged
