"""From two documents to sentence pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.filtering.adequacy.lexical.encoding import encode_english, encode_myanmar
from mtprep.filtering.adequacy.lexical.model import load_default_model
from mtprep.kernels.ragged import Ragged, build_ranges, concatenate_ragged
from mtprep.sentence_alignment.documents import (
    BATCH_SIZE,
    Document,
    Sentence,
    is_english_first,
    split_document,
    validate_character_count,
)
from mtprep.sentence_alignment.evidence import Spans
from mtprep.sentence_alignment.paragraphs import has_terminator
from mtprep.sentence_alignment.search import EncodedDocument, align_encoded
from mtprep.text.scripts import is_plausible_myanmar

# The costs of a bead that continues after a paragraph, and after a heading.
_PARAGRAPH_JOIN_COST, _HEADING_JOIN_COST = 3.0, 3.0


class AlignedPair(NamedTuple):
    """One or more `english` sentences, and their `myanmar` translation.

    score: the probability that exactly these sentences correspond, from 0.5 to 1.
    english_line, myanmar_line: the line of each document on which the pair starts, from 1.
    """

    english: str
    myanmar: str
    score: float
    english_line: int
    myanmar_line: int


class UnalignedSentence(NamedTuple):
    """A sentence that is in no pair: its `language` ("en" or "my"), `line` and `text`."""

    language: str
    line: int
    text: str


@dataclass(frozen=True)
class SentenceAlignment:
    """The result of `align_sentences`. Each sentence is in `pairs` or in `unaligned`, once.

    first_language: the language of the first document, "en" or "my".
    """

    pairs: list[AlignedPair]
    unaligned: list[UnalignedSentence]
    first_language: str


def encode_document(
    sentences: Sequence[Sentence], encode: Callable[[Sequence[str]], Ragged]
) -> EncodedDocument:
    """Encode `sentences` with `encode`. A type of boundary costs less the more common it is."""
    costs = np.zeros(len(sentences), np.float32)
    for cost, flags in (
        (_PARAGRAPH_JOIN_COST, [sentence.ends_paragraph for sentence in sentences]),
        (_HEADING_JOIN_COST, [not has_terminator(sentence.text) for sentence in sentences]),
    ):
        costs[np.array(flags, np.bool_)] += cost * (1 - sum(flags) / max(len(flags), 1))
    batches = [
        encode([sentence.text for sentence in sentences[start : start + BATCH_SIZE]])
        for start in range(0, max(len(sentences), 1), BATCH_SIZE)
    ]
    return EncodedDocument(concatenate_ragged(batches), costs)


def align_documents(first: Document, second: Document, zawgyi: bool | None) -> SentenceAlignment:
    """Align `first` and `second`, in either order. `zawgyi` applies to the Myanmar one."""
    first_language = "en" if is_english_first(first, second) else "my"
    documents = (first, second) if first_language == "en" else (second, first)
    english, myanmar = split_document(documents[0], False), split_document(documents[1], zawgyi)
    spans, scores = align_encoded(
        load_default_model(),
        encode_document(english, encode_english),
        encode_document(myanmar, encode_myanmar),
    )
    pairs = [
        AlignedPair(
            " ".join(sentence.text for sentence in english[english_start:english_end]),
            " ".join(sentence.text for sentence in myanmar[myanmar_start:myanmar_end]),
            score,
            english[english_start].line,
            myanmar[myanmar_start].line,
        )
        for english_start, english_end, myanmar_start, myanmar_end, score in zip(
            *(column.tolist() for column in (*spans, scores)), strict=True
        )
    ]
    # A passage that was left in English is evidence of position, but is not a pair.
    is_translated = np.array([is_plausible_myanmar(pair.myanmar) for pair in pairs], np.bool_)
    pairs = list(compress(pairs, is_translated))
    spans = Spans(*(column[is_translated] for column in spans))
    unaligned = []
    sides = zip(("en", "my"), (english, myanmar), spans[::2], spans[1::2], strict=True)
    for language, sentences, starts, ends in sides:
        indices = np.delete(np.arange(len(sentences)), build_ranges(starts, ends - starts).values)
        unaligned += [
            UnalignedSentence(language, sentences[index].line, sentences[index].text)
            for index in indices.tolist()
        ]
    return SentenceAlignment(pairs, unaligned, first_language)


def _create_document(name: str, text: object) -> Document:
    if isinstance(text, list | tuple) and all(isinstance(line, str) for line in text):
        text = "\n".join(line.removesuffix("\n") for line in text)
    if not isinstance(text, str):
        raise MtprepError(
            f"{name} must be a str or a list of str, got {type(text).__name__}. "
            "For files, use align_sentence_files"
        )
    validate_character_count(len(text), name)
    return Document(name, text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"))


def align_sentences(
    first: str | Sequence[str], second: str | Sequence[str], *, zawgyi: bool | None = None
) -> SentenceAlignment:
    """Pair the sentences of an English and a Myanmar document, given in either order.

    first, second: the text of a document, or its lines. They may be paragraphs, sentences or
        hard-wrapped lines.
    zawgyi: whether the Myanmar is Zawgyi, or None to detect it.
    """
    return align_documents(
        _create_document("first", first), _create_document("second", second), zawgyi
    )
