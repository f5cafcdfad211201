"""Reading two documents as sentences, and detecting which is in which language."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, batched, chain
from typing import NamedTuple

from mtprep.documents.markup import remove_html_tags
from mtprep.errors import MtprepError
from mtprep.sentence_alignment.paragraphs import Paragraph, restore_paragraphs
from mtprep.text import MYANMAR
from mtprep.text.forms.detection import Form
from mtprep.text.forms.filters import RawTextFilter
from mtprep.text.forms.win_fonts import WIN_FONT_MESSAGE, is_win_font_text
from mtprep.text.sentences import split_sentences
from mtprep.text.zawgyi.documents import ZawgyiConverter

MAX_SENTENCES, MAX_CHARACTERS = 1_000_000, 200_000_000
BATCH_SIZE = 1000  # Lines or sentences per kernel call. Kernels expand text twentyfold.
_SAMPLE_LINES, _SAMPLE_LINE_CHARACTERS = 2000, 2000
_MYANMAR_RUN, _LATIN_RUN = re.compile(f"[{MYANMAR}]+"), re.compile("[A-Za-z]+")
_MIN_MYANMAR_FRACTION = 0.25  # Of the letters of a Myanmar document, which may quote English.


class Document(NamedTuple):
    """The `lines` of a document, and its `name` in messages."""

    name: str
    lines: Sequence[str]


class Sentence(NamedTuple):
    """A sentence's `text`, the `line` on which it starts, and whether it ends a paragraph."""

    text: str
    line: int
    ends_paragraph: bool


def validate_character_count(character_count: int, name: str) -> None:
    """Raise MtprepError for the document `name` if `character_count` exceeds MAX_CHARACTERS."""
    if character_count > MAX_CHARACTERS:
        message = f"has more than the limit of {MAX_CHARACTERS:,} characters. Split it into parts"
        raise MtprepError(message, name)


def _sample_lines(document: Document) -> list[str]:
    lines = list(filter(str.strip, document.lines))
    return [line[:_SAMPLE_LINE_CHARACTERS] for line in lines[:: len(lines) // _SAMPLE_LINES + 1]]


def _measure_myanmar_fraction(lines: Sequence[str]) -> float | None:
    """Return the fraction of the letters of `lines` that are Myanmar, or None if there are none."""
    text = " ".join(lines)
    myanmar, latin = (sum(map(len, run.findall(text))) for run in (_MYANMAR_RUN, _LATIN_RUN))
    return myanmar / (myanmar + latin) if myanmar + latin else None


def is_english_first(first: Document, second: Document) -> bool:
    """Whether `first` is the English document. Raises MtprepError unless exactly one is.

    A blank document is in the language that the other is not in.
    """
    samples = _sample_lines(first), _sample_lines(second)
    first_fraction, second_fraction = map(_measure_myanmar_fraction, samples)
    if first_fraction is None:
        return second_fraction is None or second_fraction >= _MIN_MYANMAR_FRACTION
    if second_fraction is None:
        return first_fraction < _MIN_MYANMAR_FRACTION
    low, high = sorted((first_fraction, second_fraction))
    if high - low >= _MIN_MYANMAR_FRACTION or (low == 0 and high >= _MIN_MYANMAR_FRACTION / 5):
        return first_fraction < second_fraction
    for document, sample in zip((first, second), samples, strict=True):
        if is_win_font_text(sample):
            raise MtprepError(WIN_FONT_MESSAGE, document.name)
    raise MtprepError(
        f"{first.name} and {second.name} both look like {'Myanmar' if high > 0.5 else 'English'}, "
        "but one must be English and the other Myanmar"
    )


def _locate_sentences(
    paragraph: Paragraph, texts: Sequence[str], lines: Sequence[str]
) -> Iterator[Sentence]:
    """Yield the sentences `texts` of `paragraph`, which is from the document `lines`."""
    start = paragraph.line_index
    line_ends = list(
        accumulate(
            len("".join(line.split())) for line in lines[start : start + paragraph.line_count - 1]
        )
    )
    offset = 0
    for count, text in enumerate(texts, 1):
        yield Sentence(text, start + 1 + bisect_right(line_ends, offset), count == len(texts))
        offset += len(text) - text.count(" ")


def split_document(document: Document, zawgyi: bool | None) -> list[Sentence]:
    """Return the normalised sentences of `document`. `zawgyi` is as for `normalize`."""
    text_filter = RawTextFilter(document.name, (Form.SUBWORDS, Form.TAGGED))
    converter = ZawgyiConverter(document.name, zawgyi)
    lines = [remove_html_tags(line) if "<" in line else line for line in document.lines]
    for start in range(0, len(lines), BATCH_SIZE):
        batch = text_filter.apply_to_lines(lines[start : start + BATCH_SIZE], start + 1)
        lines[start : start + BATCH_SIZE] = converter.convert_lines(batch)
    text_filter.report()
    converter.log_conversions()
    paragraphs = restore_paragraphs(lines)
    mode = (
        "converted" if zawgyi is None and converter.converted_line_count else converter.output_mode
    )
    blocks = chain.from_iterable(
        split_sentences("\n\n".join(paragraph.text for paragraph in batch), mode).split("\n\n")
        for batch in batched(paragraphs, BATCH_SIZE, strict=False)
    )
    sentences = [
        sentence
        for paragraph, block in zip(paragraphs, blocks, strict=True)
        if block
        for sentence in _locate_sentences(paragraph, block.split("\n"), lines)
    ]
    if len(sentences) > MAX_SENTENCES:
        message = f"has more than the limit of {MAX_SENTENCES:,} sentences. Split it into parts"
        raise MtprepError(message, document.name)
    return sentences
