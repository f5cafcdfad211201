"""Segmenting and tagging text with a trained model."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mtprep.corpus.annotated.tagsets import TAGSETS, map_tag
from mtprep.errors import MtprepError, add_error_location, validate_choice
from mtprep.factors import ESCAPES, SEPARATOR, escape
from mtprep.files import StrPath, get_resource_directory
from mtprep.files.bundle import read_bundle_checksum
from mtprep.kernels.jit import kernel
from mtprep.tagging import Spacing
from mtprep.tagging.dictionary import read_dictionary
from mtprep.tagging.model import Model, find_in_vocabulary
from mtprep.tagging.passes import LabeledInput, make_pass
from mtprep.tagging.sequence.labels import END, POSITION_COUNT, SINGLE, Labels, find_word_spans
from mtprep.tagging.sequence.layers import convert_words_to_units
from mtprep.tagging.storage import load_model, save_model
from mtprep.text.characters import Characters, Offsets, decode_code_points
from mtprep.text.normalization.normalizer import normalize_with_origins
from mtprep.text.normalization.spelling import (
    NormalizedText,
    SpaceMode,
    canonicalize_text,
    get_source_span,
)
from mtprep.text.rendering import Notation, create_notation, render_units
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.outputs import validate_output
from mtprep.text.syllables import split_units
from mtprep.text.zawgyi import ZawgyiMode
from mtprep.tokens import LongToken, Sentence, Token

Style = Literal["factored", "slash", "words"]

_WORKER_CACHE_SIZE = 4
_new_tuple = tuple.__new__  # Calling Token itself takes twice as long.
SPACES = {"boundary": SpaceMode.KEEP, "ignore": SpaceMode.IGNORE, "segmented": SpaceMode.KEEP}


@kernel
def _build_word_table(
    source: Characters, origins: Offsets, starts: Offsets, ends: Offsets, labels: Labels, width: int
) -> Offsets:
    """Return uint32 [word_count, 5]: each word's canonical span, tag index and span in `source`.

    origins: the offset in `source` of each canonical character.
    starts, ends, labels: [unit_count], each unit's canonical span and label.
    """
    table = np.empty((len(labels), 5), np.uint32)
    word_count = word_start = 0
    for unit, label in enumerate(labels):
        if label // width <= SINGLE:
            word_start = starts[unit]
        if SINGLE <= label // width <= END:
            table[word_count, 0], table[word_count, 1], table[word_count, 2] = (
                word_start,
                ends[unit],
                label % width,
            )
            table[word_count, 3], table[word_count, 4] = get_source_span(
                source, origins, word_start, ends[unit]
            )
            word_count += 1
    return table[:word_count]


def _map_model_tags(model: Model, tagset: str) -> Model:
    return replace(
        model,
        tags=tuple(map_tag(name, tagset) for name in model.tags),
        dictionary={word: tag and map_tag(tag, tagset) for word, tag in model.dictionary.items()},
        above=model.above and _map_model_tags(model.above, tagset),
    )


class Tagger:
    """A joint word segmenter and POS tagger that runs `model`. It is thread-safe.

    In its methods, `spacing` says what a space in the input means: a word "boundary", nothing
    ("ignore"), or the only word boundary ("segmented"). `zawgyi` is as for `normalize`.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._get_reducer: Callable[[], tuple[Any, ...] | None] = lambda: None
        self._pass = make_pass(model)
        self._long_token_pass = make_pass(model.above) if model.above else None
        self._width = self._pass.width
        self._notations = {
            "factored": self._make_notation(
                (SEPARATOR + escape(name) for name in model.tags), ESCAPES
            ),
            "slash": self._make_notation((f"/{name}" for name in model.tags), {}),
            "words": self._make_notation(("" for _ in model.tags), {}),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the model's path where possible, so that each process loads the file once."""
        return self._get_reducer() or (Tagger, (self.model,))

    def _set_reducer(self, function: Callable[..., Tagger], *arguments: object) -> Tagger:
        """Make this tagger pickle as the call `function(*arguments)`, and return it."""
        self._get_reducer = lambda: (function, arguments)
        return self

    def _make_notation(self, tag_suffixes: Iterable[str], escapes: dict[str, str]) -> Notation:
        suffixes = [""] * (POSITION_COUNT * self._width)
        for index, suffix in enumerate(tag_suffixes):
            for position in (SINGLE, END):
                suffixes[position * self._width + index] = suffix + " "
        return create_notation(suffixes, escapes)

    def _label_text(
        self, text: str, spacing: Spacing, zawgyi: ZawgyiMode
    ) -> tuple[Characters, NormalizedText, LabeledInput]:
        validate_choice("spacing", spacing, SPACES)
        source, normalized = normalize_with_origins(text, SPACES[spacing], zawgyi)
        units, is_segmented = split_units(normalized), spacing == "segmented"
        return (
            source,
            normalized,
            self._pass.label_units(normalized.characters, units, is_segmented),
        )

    def _predict_long_tokens(self, short_tokens: LabeledInput) -> list[LongToken]:
        if self._long_token_pass is None:
            return []
        text, syllables, layout, _, _ = short_tokens.pass_input
        units, layout, tags, _ = convert_words_to_units(
            syllables, layout, short_tokens.labels, self._width
        )
        labels = self._long_token_pass.find_best_labels(
            self._long_token_pass.prepare_input(text, units, layout, tags)
        )
        tag_names = self._long_token_pass.model.tags
        start_units, final_units = find_word_spans(labels, self._long_token_pass.width)
        sizes_and_tags = zip(
            (final_units - start_units + 1).tolist(),
            (labels[start_units] % self._long_token_pass.width).tolist(),
            strict=True,
        )
        return [LongToken(size, tag_names[index]) for size, index in sizes_and_tags]

    def render(
        self,
        text: str,
        style: Style = "factored",
        spacing: Spacing = "boundary",
        *,
        zawgyi: ZawgyiMode = None,
    ) -> bytes:
        """Tag `text` and return UTF-8 in `style`, line for line, with no Python object per word."""
        validate_choice("style", style, self._notations)
        _, normalized, (pass_input, labels) = self._label_text(text, spacing, zawgyi)
        starts, ends, _ = pass_input.units
        return render_units(
            normalized.characters, starts, ends, labels, self._notations[style]
        ).tobytes()

    def tag(
        self,
        text: str,
        spacing: Spacing = "boundary",
        *,
        confidence: bool = False,
        zawgyi: ZawgyiMode = None,
    ) -> Sentence:
        """Return the words of `text`, with their tags and their offsets in it.

        confidence: also set the sentence's `confidences`, each word's probability of being correct.
        """
        source, normalized, labeled = self._label_text(text, spacing, zawgyi)
        units, labels = labeled.pass_input.units, labeled.labels
        table = _build_word_table(
            source, normalized.origins, units.starts, units.ends, labels, self._width
        )
        canonical_text, tags = decode_code_points(normalized.characters), self.model.tags
        tokens = [
            _new_tuple(Token, (canonical_text[word_start:word_end], tags[tag_index], start, end))
            for word_start, word_end, tag_index, start, end in table.tolist()
        ]
        sentence = Sentence(tokens, self._predict_long_tokens(labeled))
        if confidence:
            probabilities = self._pass.compute_confidences(labeled)
            sentence.confidences = tuple(
                probabilities[find_word_spans(labels, self._width)[1]].tolist()
            )
        return sentence

    def knows(self, word: str) -> bool:
        """Return whether `word` is in the model's training vocabulary or its dictionary."""
        spelling = canonicalize_text(word)
        return (
            bool(find_in_vocabulary(self.model, [spelling])[0]) or spelling in self.model.dictionary
        )

    def with_dictionary(self, words: StrPath | Mapping[str, str | None]) -> Tagger:
        """Return a copy that keeps `words` whole, and gives them their tags if they have any.

        words: a word list file, or a mapping from words to tags or None.
        """
        dictionary = self.model.dictionary | read_dictionary(words, self.model.tags)
        tagger = Tagger(replace(self.model, dictionary=dictionary))
        tagger._get_reducer = lambda: (_restore_with_dictionary, (self, tuple(dictionary.items())))
        return tagger

    def segment(
        self, text: str, spacing: Spacing = "boundary", *, zawgyi: bool | None = None
    ) -> list[str]:
        """Return the words of `text`."""
        return self.render(text, "words", spacing, zawgyi=zawgyi).decode().split()

    def with_tagset(self, tagset: str) -> Tagger:
        """Return a copy whose tags are mapped to `tagset`, "nova" or "upos"."""
        validate_choice("tagset", tagset, TAGSETS)
        return Tagger(_map_model_tags(self.model, tagset))._set_reducer(
            _restore_with_tagset, self, tagset
        )

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model to the file `path`. `force` replaces a file that is not a tagger."""
        validate_output(path, [ContentType.TAGGER], force)
        save_model(self.model, path)


def get_default_model_path() -> Path:
    """Return the path of the model that ships with mtprep."""
    return get_resource_directory("models") / "default.tagger"


@lru_cache(_WORKER_CACHE_SIZE)
def _restore_with_dictionary(tagger: Tagger, entries: tuple[tuple[str, str], ...]) -> Tagger:
    return tagger.with_dictionary(dict(entries))


@lru_cache(_WORKER_CACHE_SIZE)
def _restore_with_tagset(tagger: Tagger, tagset: str) -> Tagger:
    return tagger.with_tagset(tagset)


@lru_cache(_WORKER_CACHE_SIZE)
def _restore_from_file(path: Path, checksum: object) -> Tagger:
    if read_bundle_checksum(path) != checksum:
        raise MtprepError(
            "is missing or different in a worker. Every worker needs the same file", path
        )
    return load_tagger(path)


@cache
def _load_default_tagger() -> Tagger:
    return Tagger(load_model(get_default_model_path()))._set_reducer(load_tagger)


def load_tagger(path: StrPath | None = None) -> Tagger:
    """Load the model that `mtprep train` saved at `path`, or the default model if it is None."""
    if path is None:
        return _load_default_tagger()
    absolute_path = Path(path).absolute()
    checksum = read_bundle_checksum(absolute_path)
    with add_error_location(path):
        tagger = Tagger(load_model(path))
    # Once the file has been replaced or removed, the whole model must be pickled.
    tagger._get_reducer = lambda: (
        (_restore_from_file, (absolute_path, checksum))
        if read_bundle_checksum(absolute_path) == checksum
        else None
    )
    return tagger


def tag(text: str, spacing: Spacing = "boundary", *, zawgyi: bool | None = None) -> Sentence:
    """Tag `text` with the default model. See `Tagger.tag`."""
    return _load_default_tagger().tag(text, spacing, zawgyi=zawgyi)


def segment(text: str, spacing: Spacing = "boundary", *, zawgyi: bool | None = None) -> list[str]:
    """Return the words of `text`, using the default model. See `Tagger.segment`."""
    return _load_default_tagger().segment(text, spacing, zawgyi=zawgyi)
