"""Splitting a line into the sentences that a system translates and the text that is copied."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from mtprep.errors import MtprepError
from mtprep.factors import SEPARATOR
from mtprep.text.protected import SEQUENTIAL_PLACEHOLDER
from mtprep.text.sentences import split_line
from mtprep.translation.spans.detection import find_protected_spans, has_letter
from mtprep.translation.spans.markup import LINE_PREFIX, Markup, find_markup, find_moses_markup
from mtprep.translation.spans.model import (
    Sentence,
    Span,
    SpanFinder,
    SpanType,
    select_disjoint_spans,
)

# The parts of a line in order. A string is output as it is.
type Plan = list[str | Sentence]

_SEQUENTIAL_PLACEHOLDER = re.compile(SEQUENTIAL_PLACEHOLDER)
_SENTENCE_END = re.compile(r"[.?!။…][\"'”’)]*\s*$")
_LINE_BREAK = re.compile(r"(?:\\n)+")
_INTRODUCTION = re.compile(r"(?:\s(?:of|in|on|to|for|from|by|at|with))?\s*[(\[\"“']?\Z")
_INLINE_TAG = re.compile(r"</?(?:[abiu]|em|strong|span|font)\b")
_TRAILING_CHARACTERS = 6


def _contains_offset(spans: Sequence[Span], offset: int) -> bool:
    """Return whether `offset` is strictly inside one of the sorted, disjoint `spans`."""
    index = bisect_left(spans, offset, key=lambda span: span.start)
    return index > 0 and offset < spans[index - 1].end


def _filter_nested_spans(candidates: Iterable[Span], spans: Sequence[Span]) -> list[Span]:
    """Return the `candidates` that neither start nor end inside one of `spans`."""
    return [
        candidate
        for candidate in candidates
        if not (_contains_offset(spans, candidate.start) or _contains_offset(spans, candidate.end))
    ]


def _find_sentence_ends(line: str, spans: Sequence[Span]) -> Iterator[int]:
    """Yield the offset after each sentence of `line` except the last, and never inside a span."""
    # A placeholder is replaced by a capitalised word of its length, since it can start a sentence.
    chunks, position = [], 0
    for span in spans:
        if span.span_type is SpanType.VERBATIM and line[span.start] in "%{$^`@#":
            chunks += [line[position : span.start], "X".ljust(span.end - span.start, "x")]
            position = span.end
    text, end = "".join([*chunks, line[position:]]), 0
    for sentence in split_line(text)[:-1]:
        end = text.index(sentence, end) + len(sentence)
        if not _contains_offset(spans, end):
            yield end


def _is_complete_element(span: Span, line: str) -> bool:
    """Return whether `span` is an element that ends a sentence, so that no word may cross it."""
    if span.span_type is not SpanType.ELEMENT:
        return False
    content = re.sub("<[^<>]*>", "", span.targets[1])
    is_followed_by_sentence = re.match(r"\s*+(?:$|[^a-z\s,.])", line[span.end : span.end + 20])
    return bool(_SENTENCE_END.search(content[-_TRAILING_CHARACTERS:]) and is_followed_by_sentence)


@dataclass(frozen=True)
class LineSegmenter:
    """Finds the spans and the sentences of lines.

    script: from `resolve_digit_script`, or None to find no protected spans.
    is_tokenized: whether lines are escaped tokens. They are then not split into sentences.
    finders: further sources of spans, in order of priority. A span may contain a protected span.
    """

    script: str | None
    is_tokenized: bool
    finders: Sequence[SpanFinder] = ()

    def _find_spans(self, line: str, markup: Markup) -> tuple[list[Span], list[Span]]:
        """Return the disjoint spans of `line`, and the separators outside them."""
        protected = list(
            find_protected_spans(line, self.script, self.is_tokenized) if self.script else ()
        )
        breaks = [span for span in protected if _LINE_BREAK.fullmatch(span.targets[0])]
        separators = {span[:2]: span for span in [*markup.separators, *breaks]}
        fixed = select_disjoint_spans([*separators.values(), *markup.spans, *protected])
        verbatim = [span for span in fixed if span.span_type is not SpanType.TERM]
        candidates = [span for find_spans in self.finders for span in find_spans(line)]
        spans = select_disjoint_spans([*_filter_nested_spans(candidates, verbatim), *fixed])
        return (
            [span for span in spans if span[:2] not in separators],
            [span for span in spans if span[:2] in separators],
        )

    def _find_cuts(self, line: str, spans: list[Span], separators: list[Span]) -> set[int]:
        """Return the offsets in `line` that no word may cross."""
        cuts = {offset for span in separators for offset in span[:2]}
        if self.is_tokenized:
            return cuts
        cuts.update(_find_sentence_ends(line, sorted([*spans, *separators])))
        cuts.update(span.end for span in spans if _is_complete_element(span, line))
        # Placeholders without an index take their arguments in order, so they cannot be reordered.
        sequential = [
            span
            for span in spans
            if span.span_type in (SpanType.VERBATIM, SpanType.ELEMENT)
            and _SEQUENTIAL_PLACEHOLDER.search(line, span.start, span.end)
        ]
        sorted_cuts = sorted(cuts)
        for previous, span in pairwise(sequential):
            if bisect_left(sorted_cuts, previous.end) == bisect_left(sorted_cuts, span.start + 1):
                cuts.add(previous.end + _measure_attached_text(line[previous.end : span.start]))
        return cuts

    def create_plan(
        self, line: str, line_number: int, is_content: bool = False, is_initial: bool = True
    ) -> Plan:
        """Return the plan of `line`.

        is_content: whether it is the text between paired tags.
        is_initial: whether its translation starts with a capital.
        """
        if not line.strip() and not is_content:
            return [Sentence("", [], line_number)]
        if not self.is_tokenized and not has_letter(line) and not is_content:
            return [line]
        prefix = None if self.is_tokenized or is_content else LINE_PREFIX.match(line)
        text = line[prefix.end() :] if prefix else line
        markup = find_moses_markup(text) if self.is_tokenized else find_markup(text)
        spans, separators = self._find_spans(text, markup)
        offsets = sorted({0, len(text), *self._find_cuts(text, spans, separators)})
        outputs = {span.start: span.targets[0] for span in separators}
        plan: Plan = [prefix[0]] if prefix else []
        for start, end in pairwise(offsets):
            sentence = _slice_sentence(text, spans, start, end, line_number)
            if start in outputs:
                plan.append(outputs[start])
                is_initial = is_initial or not _INLINE_TAG.match(outputs[start])
                continue
            if not sentence.text:
                plan.append(text[start:end])
                continue
            if self.is_tokenized and SEPARATOR in sentence.unprotected_text:
                raise MtprepError(
                    "holds a |. Tokenised input must have no factors; write a literal | as &#124;"
                )
            has_terminator = bool(_SENTENCE_END.search(sentence.text[-_TRAILING_CHARACTERS:]))
            is_final = has_terminator or (end == len(text) and not is_content)
            leading, _, trailing = text[start:end].partition(sentence.text)
            plan += [leading, sentence._replace(is_initial=is_initial, is_final=is_final), trailing]
            is_initial = has_terminator or any(
                _is_complete_element(span, sentence.text) for span in sentence.spans[-1:]
            )
        return plan


def _measure_attached_text(gap: str) -> int:
    """Return how much of `gap`, the text between two placeholders, goes with the first.

    That is all but an English preposition or an opening bracket before the second.
    """
    introduction = _INTRODUCTION.search(gap[-2 * _TRAILING_CHARACTERS :])
    return len(gap) - len(introduction[0]) if introduction else len(gap)


def _slice_sentence(
    line: str, spans: list[Span], start: int, end: int, line_number: int
) -> Sentence:
    """Return `line[start:end]` without surrounding white space, with those of `spans` inside it."""
    text = line[start:end]
    start += len(text) - len(text.lstrip())
    indices = (bisect_left(spans, offset, key=lambda span: span.start) for offset in (start, end))
    shifted = [
        span._replace(start=span.start - start, end=span.end - start)
        for span in spans[slice(*indices)]
    ]
    return Sentence(text.strip(), shifted, line_number)


def copy_wordless_sentences(plan: Plan, target_language: str) -> Plan:
    """Return `plan` of raw text, with each sentence of only spans and symbols as its output.

    A system could only reorder such a sentence, or add words to it. Its elements must already be
    translated.
    """
    punctuation = str.maketrans("။၊", ".,") if target_language == "en" else {}

    def convert_part(part: str | Sentence) -> str | Sentence:
        if isinstance(part, str) or not part.spans or has_letter(part.unprotected_text):
            return part
        if any(span.span_type is SpanType.TERM for span in part.spans):
            return part
        chunks, position = [], 0
        for span in part.spans:
            chunks += [part.text[position : span.start].translate(punctuation), span.targets[0]]
            position = span.end
        return "".join([*chunks, part.text[position:].translate(punctuation)])

    return list(map(convert_part, plan))
