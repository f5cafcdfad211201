"""The base of the systems that translate sentence by sentence, and obey spans."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import accumulate, batched, islice, pairwise

import numpy as np

from mtprep.errors import MtprepError, add_error_location, validate_choice
from mtprep.factors import strip_factors, unescape
from mtprep.kernels.ragged import compute_offsets
from mtprep.smt.settings import DIGIT_SCRIPTS
from mtprep.translation.base import BaseTranslator, Style, Translation
from mtprep.translation.preprocessing import Preprocessor
from mtprep.translation.spans.combination import ScoredLists, combine_lists
from mtprep.translation.spans.detection import (
    canonicalize_unprotected_text,
    has_letter,
    resolve_digit_script,
)
from mtprep.translation.spans.glossary import Glossary, GlossarySource
from mtprep.translation.spans.model import Sentence, Span, SpanFinder, SpanType
from mtprep.translation.spans.names import NameSpanFinder, SourceVocabulary, romanize_myanmar_words
from mtprep.translation.spans.segmentation import LineSegmenter, Plan, copy_wordless_sentences

MAX_ELEMENT_DEPTH = 50
_LINE_BATCH_SIZE = 1000


def list_sentences(plans: Sequence[Plan]) -> list[Sentence]:
    """Return the sentences of `plans`, in order."""
    return [part for plan in plans for part in plan if isinstance(part, Sentence)]


@contextmanager
def locate_sentence_errors(sentences: Sequence[Sentence]) -> Iterator[None]:
    """Convert the line number of an error from a position in `sentences` to an input line."""
    try:
        yield
    except MtprepError as error:
        if error.path is not None or error.line is None:
            raise
        raise MtprepError(error.message, line=sentences[error.line - 1].line_number) from error


class SentenceTranslator(BaseTranslator):
    """Splits lines into sentences with spans, and combines the translations of those.

    preprocessor: the system's tokeniser.
    feature_sizes: the number of values of each feature, by name.
    max_batch_size: the number of translations that are generated together.
    """

    preprocessor: Preprocessor
    feature_sizes: dict[str, int]
    max_batch_size: int
    _glossary: Glossary | None = None
    _digits = DIGIT_SCRIPTS[0]
    _transliterates = True

    def configure_spans(
        self, glossary: GlossarySource | None, digits: str, transliterate: bool
    ) -> None:
        """Apply these parameters of `load_translator`, before the first translation."""
        validate_choice("digits", digits, DIGIT_SCRIPTS)
        self._digits, self._transliterates = digits, transliterate
        self._glossary = None if glossary is None else Glossary(glossary, self.text.source_language)

    def get_digit_script(self, style: Style) -> str | None:
        """Return "latin", "myanmar" or "source", or None if input in `style` has no protection."""
        return resolve_digit_script(self._digits, self.text.target_language)

    @abstractmethod
    def translate_sentences(
        self, sentences: list[Sentence], count: int, style: Style, jobs: int | None
    ) -> ScoredLists:
        """Return up to `count` translations of each of `sentences`, which is not empty."""

    @abstractmethod
    def create_source_vocabulary(self) -> SourceVocabulary:
        """Return the system's source words, which decide the names to transliterate."""

    @cached_property
    def _name_finder(self) -> NameSpanFinder:
        vocabulary = self.create_source_vocabulary()
        return NameSpanFinder(self.text.source_language, self.preprocessor, vocabulary)

    def romanize_output(self, lines: list[str]) -> list[str]:
        """Return the output `lines`, which have markers, with no Myanmar word in English."""
        is_romanized = self._transliterates and self.text.target_language == "en"
        return romanize_myanmar_words(lines) if is_romanized else lines

    def _find_word_boundaries(self, line: str) -> set[int]:
        if self.text.source_language != "my":
            return set()
        words = self.preprocessor.tagger.tag(line, zawgyi=False)
        return {offset for word in words for offset in (word.start, word.end)}

    def list_span_finders(self, style: Style) -> list[SpanFinder]:
        """Return the sources of spans other than protected text, markup and names, by priority."""
        if self._glossary is None:
            return []
        segment = self._find_word_boundaries if style == "text" else None
        return [partial(self._glossary.find_spans, find_word_boundaries=segment)]

    def _translate_elements(
        self, plans: list[Plan], segmenter: LineSegmenter, jobs: int | None, depth: int
    ) -> None:
        """Give each ELEMENT span of `plans` its one target: its tags around their translation."""
        elements = [
            (sentence, index, span)
            for sentence in list_sentences(plans)
            for index, span in enumerate(sentence.spans)
            if span.span_type is SpanType.ELEMENT
        ]
        if not elements:
            return
        if depth == MAX_ELEMENT_DEPTH:
            message = f"has tags that are nested deeper than the limit of {MAX_ELEMENT_DEPTH}"
            raise MtprepError(message, line=elements[0][0].line_number)
        contents = []
        for sentence, _, span in elements:
            is_first = sentence.is_initial and span.start == 0
            is_initial = is_first and not has_letter(sentence.unprotected_text)
            with add_error_location(None, sentence.line_number):
                contents.append(
                    segmenter.create_plan(span.targets[1], sentence.line_number, True, is_initial)
                )
        contents = self._complete_plans(contents, segmenter, jobs, depth + 1)
        style: Style = "tokens" if segmenter.is_tokenized else "text"
        texts = self._translate_plans(contents, 1, style, jobs).texts
        for (sentence, index, span), text in zip(elements, texts, strict=True):
            opening, _, closing = span.targets
            content = unescape(strip_factors(text)) if segmenter.is_tokenized else text
            sentence.spans[index] = Span(*span[:2], (opening + content + closing,), span.span_type)

    def _complete_plans(
        self, plans: list[Plan], segmenter: LineSegmenter, jobs: int | None, depth: int
    ) -> list[Plan]:
        self._translate_elements(plans, segmenter, jobs, depth)
        if segmenter.is_tokenized:
            return plans
        # Names are found last and in one batch: other spans win, and the model has a cost per call.
        if self._transliterates and (sentences := list_sentences(plans)):
            self._name_finder.add_spans(sentences)
        return [copy_wordless_sentences(plan, self.text.target_language) for plan in plans]

    def create_plans(
        self, lines: Sequence[str], style: Style, jobs: int | None, first_line: int = 1
    ) -> list[Plan]:
        """Return the plans of `lines` from `read_source`, which are numbered from `first_line`."""
        if self.has_raw_myanmar_source(style):
            lines = canonicalize_unprotected_text(lines)
        script = self.get_digit_script(style)
        segmenter = LineSegmenter(script, style != "text", self.list_span_finders(style))
        plans = []
        for line_number, line in enumerate(lines, first_line):
            with add_error_location(None, line_number):
                plans.append(segmenter.create_plan(line, line_number))
        return self._complete_plans(plans, segmenter, jobs, 0)

    def _translate_plans(
        self, plans: list[Plan], count: int, style: Style, jobs: int | None
    ) -> ScoredLists:
        batches = [
            self.translate_sentences(list(sentences), count, style, jobs)
            for sentences in batched(list_sentences(plans), self._get_batch_size(count))
        ]
        no_values = np.zeros((0, sum(self.feature_sizes.values())))
        lists = ScoredLists(
            compute_offsets(np.array([n for batch in batches for n in np.diff(batch.starts)], int)),
            [text for batch in batches for text in batch.texts],
            np.concatenate([np.zeros(0), *(batch.scores for batch in batches)]),
            np.concatenate([no_values, *(batch.feature_values for batch in batches)]),
        )
        return combine_lists(plans, lists, count, style != "text")

    def _get_batch_size(self, count: int) -> int:
        return max(1, self.max_batch_size // count)

    def _translate_batches(
        self, lines: list[str], count: int, style: Style, jobs: int | None
    ) -> Iterator[ScoredLists]:
        batch_size = min(_LINE_BATCH_SIZE, self._get_batch_size(count))
        for start in range(0, len(lines), batch_size):
            plans = self.create_plans(lines[start : start + batch_size], style, jobs, start + 1)
            yield self._translate_plans(plans, count, style, jobs)

    def search_best(self, lines: list[str], style: Style, jobs: int | None) -> list[str]:
        batches = self._translate_batches(lines, 1, style, jobs)
        return [text for batch in batches for text in batch.texts]

    def search_n_best(
        self, lines: list[str], count: int, style: Style, jobs: int | None
    ) -> Iterator[list[Translation]]:
        bounds = pairwise(accumulate(self.feature_sizes.values(), initial=0))
        columns = dict(zip(self.feature_sizes, bounds, strict=True))
        for starts, texts, scores, values in self._translate_batches(lines, count, style, jobs):
            features = (
                {name: tuple(row[start:end]) for name, (start, end) in columns.items()}
                for row in values.tolist()
            )
            entries = map(Translation, texts, scores.tolist(), features)
            yield from (list(islice(entries, length)) for length in np.diff(starts))
