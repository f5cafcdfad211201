"""Each sentence's source, references and translations together, with differences marked."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

import regex

from mtprep.factors import unescape
from mtprep.pipeline.scores.documents import Document
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.syllables import syllables

MAX_SENTENCES = 5000
_MAX_DIFF_UNITS = 1000  # The diff takes time quadratic in the length of a line.
_MYANMAR = regex.compile(r"\p{Myanmar}")


class Span(NamedTuple):
    """A substring of a line. `is_marked` means that it matches no reference."""

    text: str
    is_marked: bool = False


class SentenceRow(NamedTuple):
    """A source, reference or translation of one sentence."""

    label: str
    spans: list[Span]

    @property
    def has_myanmar(self) -> bool:
        return any(_MYANMAR.search(span.text) for span in self.spans)


class SentenceListing(NamedTuple):
    """One group of rows per sentence, for the first MAX_SENTENCES of `total_count`."""

    groups: list[list[SentenceRow]]
    total_count: int


def _split_units(line: str) -> tuple[list[str], list[str]]:
    """Return the lower-cased units of `line`, and each unit's text with any preceding spaces."""
    units, substrings, end = syllables(line, zawgyi=False), [], 0
    for unit in units:
        start, end = end, line.index(unit, end) + len(unit)
        substrings.append(line[start:end])
    return [unit.lower() for unit in units], substrings


def _merge_spans(substrings: list[str], match_mask: list[bool]) -> list[Span]:
    """Merge adjacent `substrings` with equal flags. A marked span has no surrounding spaces."""
    spans = []
    for is_match, pairs in groupby(zip(match_mask, substrings, strict=True), lambda pair: pair[0]):
        text = "".join(substring for _, substring in pairs)
        if is_match:
            spans.append(Span(text))
            continue
        if text.startswith(" "):
            spans.append(Span(" "))
        spans.append(Span(text.strip(), is_marked=True))
    return spans


def mark_differences(line: str, references: Sequence[str]) -> list[Span]:
    """Split `line` into spans, and mark the units that align with none of `references`.

    All the lines must be in canonical spelling.
    """
    units, substrings = _split_units(line)
    match_mask = [False] * len(units)
    for reference_units, _ in map(_split_units, references):
        if max(len(units), len(reference_units)) > _MAX_DIFF_UNITS:
            return [Span(line)]
        matcher = SequenceMatcher(None, units, reference_units, autojunk=False)
        for start, _, size in matcher.get_matching_blocks():
            match_mask[start : start + size] = [True] * size
    return _merge_spans(substrings, match_mask)


def build_sentence_listing(
    systems: Sequence[Document], references: Sequence[Document], source: Document | None
) -> SentenceListing:
    """Return the rows of each sentence: any `source`, then `references`, then `systems`."""
    total_count = len(references[0].lines)
    groups = []
    for index in range(min(total_count, MAX_SENTENCES)):
        reference_lines = [canonicalize_text(reference.lines[index]) for reference in references]
        rows = [SentenceRow(f"source {index + 1}", [Span(source.lines[index])])] if source else []
        label = "reference" if source else f"reference {index + 1}"
        rows += [SentenceRow(label, [Span(line)]) for line in reference_lines]
        for name, lines in systems:
            hypothesis = canonicalize_text(unescape(lines[index]))
            rows.append(SentenceRow(name, mark_differences(hypothesis, reference_lines)))
        groups.append(rows)
    return SentenceListing(groups, total_count)
