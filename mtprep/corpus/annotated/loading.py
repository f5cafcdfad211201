"""Loading annotated corpora in any supported notation."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import get_args

from mtprep.corpus.annotated.notations import Layer as Layer
from mtprep.corpus.annotated.notations.alt import (
    deduplicate_corpus_paths as deduplicate_corpus_paths,
)
from mtprep.corpus.annotated.notations.alt import list_corpus_files as list_corpus_files
from mtprep.corpus.annotated.notations.reading import Column, read_corpus
from mtprep.corpus.annotated.sentence import Annotated as Annotated
from mtprep.errors import validate_choice
from mtprep.files import StrPath, ensure_path_list, get_display_name
from mtprep.text.zawgyi.documents import convert_zawgyi_lines

_WORD_SEPARATOR = "\x1f"


def _convert_zawgyi(path: StrPath, sentences: Sequence[Annotated]) -> list[Annotated]:
    """Convert any Zawgyi in `sentences` to Unicode, as a tagger's input is at inference time."""
    lines = [_WORD_SEPARATOR.join(sentence.words) for sentence in sentences]
    converted = (
        line.split(_WORD_SEPARATOR) for line in convert_zawgyi_lines(get_display_name(path), lines)
    )
    return [
        replace(sentence, words=tuple(words), text=None, spans=())
        if len(words) == len(sentence.words) and tuple(words) != sentence.words
        else sentence
        for sentence, words in zip(sentences, converted, strict=True)
    ]


def read_sentences(
    path: StrPath,
    column: Column = None,
    notation: str | None = None,
    lines: Iterable[str] | None = None,
) -> list[Annotated]:
    """Return the non-empty sentences of `path`, with Zawgyi converted to Unicode.

    `column`, `notation` and `lines` are as for `read_corpus`.
    """
    sentences = _convert_zawgyi(path, list(read_corpus(path, column, notation, lines)))
    return [sentence for sentence in sentences if sentence.words]


def read_annotated(
    paths: StrPath | Iterable[StrPath],
    layer: Layer = "short",
    column: int | str | None = None,
    notation: str | None = None,
) -> list[Annotated]:
    """Return the sentences of the corpora in `paths`, with Zawgyi converted to Unicode.

    layer: "short", or "long" to return each long token as one word.
    column: the name or 1-based number of the tag column, if a file has several.
    notation: the notation of the files. By default it is detected from their content.
    """
    validate_choice("layer", layer, get_args(Layer))
    return [
        sentence.long() if layer == "long" else sentence
        for path in deduplicate_corpus_paths(ensure_path_list(paths))
        for sentence in read_sentences(path, column, notation)
    ]
