"""Translating text with a neural system."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mtprep.errors import MtprepError, validate_range
from mtprep.factors import SEPARATOR, strip_factors
from mtprep.kernels.ragged import compute_offsets
from mtprep.nmt.codecs import NO_TAG, Output
from mtprep.nmt.inference import Engine
from mtprep.nmt.settings import MAX_BEAM
from mtprep.nmt.system import NEURAL_FILE
from mtprep.smt.settings import TextSettings
from mtprep.translation.base import Style, Translation
from mtprep.translation.preprocessing import MYANMAR_TAGGER_FILE, Preprocessor
from mtprep.translation.sentence_translator import SentenceTranslator, locate_sentence_errors
from mtprep.translation.source_vocabulary import NetworkVocabulary
from mtprep.translation.spans.combination import ScoredLists
from mtprep.translation.spans.model import Sentence
from mtprep.translation.spans.restoration import join_tokens, restore_text, restore_tokens
from mtprep.translation.spans.stand_ins import assign_stand_ins, mask_with_stand_ins, repair_output

FEATURE_NAMES = ("Neural0", "NeuralMean0")


def _keep_text(lines: Sequence[str], _language: str) -> list[str]:
    return list(lines)


class NeuralTranslator(SentenceTranslator):
    """Translates with the neural system in `directory`. `beam` overrides its beam size.

    The features are a translation's log probability and its mean per piece, which is the score.
    """

    max_batch_size = 5000

    def __init__(self, directory: Path, beam: int | None = None) -> None:
        self.feature_sizes = dict.fromkeys(FEATURE_NAMES, 1)
        self.engine = Engine(directory)
        manifest = self.engine.manifest
        self.beam = manifest.beam if beam is None else beam
        validate_range("beam", self.beam, 1, MAX_BEAM)
        try:
            source, target = manifest.languages
            self.text = TextSettings(
                source_language=source, target_language=target, **manifest.text
            )
        except (MtprepError, TypeError) as error:
            message = "is damaged: languages or text is invalid. Copy or train the system again"
            raise MtprepError(message, directory / NEURAL_FILE) from error
        self.preprocessor = Preprocessor.load(directory, self.text, MYANMAR_TAGGER_FILE)

    def create_source_vocabulary(self) -> NetworkVocabulary:
        return NetworkVocabulary(self.engine.codec, self.text.source_language)

    def _preprocess_sources(self, lines: Sequence[str], style: Style) -> list[str]:
        if style == "text":
            return self.preprocessor.tokenize_lines(lines, self.text.source_language)
        needs_tags = self.text.source_language == "my" and self.engine.manifest.tags
        return self.preprocessor.add_tags(lines) if needs_tags else list(lines)

    def _get_output_lines(self, outputs: Sequence[Output], style: Style) -> list[str]:
        """Return the tokens of `outputs`, or the text of a pretrained model if `style` is text."""
        language = self.text.target_language
        if self.engine.manifest.is_pretrained:
            texts = [output.text for output in outputs]
            if style == "text":
                return texts
            return self.preprocessor.tokenize_lines(texts, language, is_translation=True)
        lines = [output.tokens or "" for output in outputs]
        if style == "factors" and language == "my" and not self.engine.manifest.tags:
            return self.preprocessor.add_tags(lines)
        return lines

    def _restore_spans(
        self, lines: list[str], sentences: list[Sentence], style: Style
    ) -> list[str]:
        if style != "text":
            lines = lines if style == "factors" else list(map(strip_factors, lines))
            return restore_tokens(lines, sentences, self.get_digit_script(style))
        join = _keep_text if self.engine.manifest.is_pretrained else join_tokens
        lines = self.romanize_output(lines)
        return restore_text(
            lines, sentences, self.get_digit_script(style), self.text.target_language, join
        )

    def translate_sentences(
        self, sentences: list[Sentence], count: int, style: Style, jobs: int | None
    ) -> ScoredLists:
        sentences = [
            sentence._replace(spans=[span for span in sentence.spans if span.is_forced])
            for sentence in sentences
        ]
        stand_ins = list(map(assign_stand_ins, sentences))
        masked = [
            mask_with_stand_ins(sentence, numbers, self.text.source_language)
            for sentence, numbers in zip(sentences, stand_ins, strict=True)
        ]
        sources = self._preprocess_sources(masked, style)
        with locate_sentence_errors(sentences):
            lists = self.engine.translate_lines(sources, count, self.beam, jobs)
        rows = [
            (index, hypothesis)
            for index, hypotheses in enumerate(lists)
            for hypothesis in sorted(hypotheses, key=lambda h: -h.log_probability / h.length)
        ]
        has_tags = style == "factors" and self.text.target_language == "my"
        suffix = SEPARATOR + NO_TAG if has_tags else ""
        outputs = self._get_output_lines([hypothesis.output for _, hypothesis in rows], style)
        lines = [
            repair_output(output, sources[index], sentences[index], stand_ins[index], suffix)
            for (index, _), output in zip(rows, outputs, strict=True)
        ]
        texts = self._restore_spans(lines, [sentences[index] for index, _ in rows], style)
        values = np.array([(h.log_probability, h.log_probability / h.length) for _, h in rows])
        starts = compute_offsets(np.array(list(map(len, lists))))
        return ScoredLists(starts, texts, values[:, 1], values)

    def search_n_best(
        self, lines: list[str], count: int, style: Style, jobs: int | None
    ) -> Iterator[list[Translation]]:
        validate_range("the n-best size of a neural system", count, 1, MAX_BEAM)
        return super().search_n_best(lines, count, style, jobs)

    def score_pairs(
        self, sources: Sequence[str], targets: Sequence[str], jobs: int | None = None
    ) -> Any:
        """Score the raw Unicode `targets` of `sources` by forced decoding, on `jobs` threads.

        Returns float64 [pair_count, 2], with the columns of FEATURE_NAMES.
        """
        distinct_sources = list(dict.fromkeys(sources))
        tokenized = self._preprocess_sources(distinct_sources, "text")
        tokens_by_source = dict(zip(distinct_sources, tokenized, strict=True))
        source_tokens = [tokens_by_source[source] for source in sources]
        target_tokens = self.preprocessor.tokenize_lines(
            targets, self.text.target_language, is_translation=True
        )
        values = self.engine.score_pairs(source_tokens, target_tokens, jobs)
        values[:, 1] = values[:, 0] / values[:, 1]
        return values
