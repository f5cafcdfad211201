"""Translating text with a phrase-based system, trained by mtprep or by Moses."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.factors import SEPARATOR, get_surface_form
from mtprep.kernels.ragged import Array
from mtprep.lm.sentences import build_block
from mtprep.smt.decoding.candidates import Candidates
from mtprep.smt.decoding.decoder import Decoder
from mtprep.smt.decoding.target_lm import pad_factors
from mtprep.smt.encoded_text import EncodedText, encode_lines
from mtprep.smt.features import Feature, get_weights
from mtprep.smt.settings import DIGIT_SCRIPTS, MAX_WORDS, SearchSettings
from mtprep.smt.system import System
from mtprep.translation.base import Style
from mtprep.translation.preprocessing import SOURCE_TAGGER_FILE, Preprocessor
from mtprep.translation.sentence_translator import SentenceTranslator
from mtprep.translation.source_vocabulary import TableVocabulary
from mtprep.translation.source_words import (
    SourceWords,
    find_spelling_variants,
    read_english_words,
    read_myanmar_words,
)
from mtprep.translation.spans.combination import ScoredLists
from mtprep.translation.spans.given_phrases import SpanEncoder, StandIns, replace_stand_ins
from mtprep.translation.spans.model import Sentence, create_marker
from mtprep.translation.spans.restoration import (
    TokenJoiner,
    join_tokens,
    restore_text,
    restore_tokens,
)


class SourceBatch(NamedTuple):
    """`sentences` in `style`, ready to decode under any weights."""

    sentences: list[Sentence]
    style: Style
    candidates: Candidates
    stand_ins: list[StandIns]


class Translator(SentenceTranslator):
    """Translates with the phrase-based `system`.

    `directory` has the system's tagger and truecaser. It is None for a Moses model.
    """

    max_batch_size = 100_000

    def __init__(self, system: System, directory: Path | None = None) -> None:
        self.system, self.text = system, system.text
        self.hidden_features = [feature.name for feature in system.features if not feature.is_tuned]
        self.feature_sizes = {feature.name: len(feature.weights) for feature in system.features}
        self.directory = directory
        self.preprocessor = Preprocessor.load(directory, self.text, SOURCE_TAGGER_FILE)
        self.decoder = Decoder(system)

    @cached_property
    def _vocabulary(self) -> Mapping[str, int]:
        return self.system.table.count_word_translations()

    def _get_token_formatter(self, style: Style) -> Callable[[str], str]:
        """Return a function that formats a token in `style`, for deduplicating n-best lists.

        Raw Myanmar text has no word boundaries, so it does not distinguish segmentations.
        """
        if style == "factors":
            return lambda token: token + " "
        if style == "text" and self.system.text.target_language == "my":
            return get_surface_form
        return lambda token: get_surface_form(token) + " "

    @cached_property
    def _spelling_variants(self) -> Mapping[str, str]:
        return find_spelling_variants(self._vocabulary)

    @cached_property
    def _span_encoder(self) -> SpanEncoder:
        return SpanEncoder(self.system.table, self._vocabulary, self.text.target_language)

    def create_source_vocabulary(self) -> TableVocabulary:
        variants = self._spelling_variants if self.text.source_language == "my" else {}
        return TableVocabulary(self.system.table, self._vocabulary, variants)

    def get_digit_script(self, style: Style) -> str | None:
        # By default, tokenised input is decoded as Moses decodes it.
        is_moses_mode = style != "text" and self._digits == DIGIT_SCRIPTS[0]
        return None if is_moses_mode else super().get_digit_script(style)

    def _read_source_words(self, lines: Sequence[str], style: Style) -> SourceWords:
        if style != "text" or not lines:
            tokens = [line.split() for line in lines]
            return SourceWords(tokens, tokens)
        text = build_block(lines).text
        if self.text.source_language == "my":
            return read_myanmar_words(text, self.preprocessor, self._spelling_variants)
        return read_english_words(text, self.preprocessor, self.text, self._vocabulary)

    def look_up_sentences(self, sentences: list[Sentence], style: Style) -> SourceBatch:
        """Return `sentences`, which is not empty, with their translation options."""
        masked = [item.mask_spans(lambda index, _: create_marker(index)) for item in sentences]
        optional = [
            sentence.text[span.start : span.end]
            for sentence in sentences
            for span in sentence.spans
            if not span.is_forced
        ]
        source, given, stand_ins = self._span_encoder.encode_sentences(
            sentences, *(self._read_source_words(lines, style) for lines in (masked, optional))
        )
        for sentence, tokens in zip(sentences, source.tokens, strict=True):
            if len(tokens) > MAX_WORDS:
                message = f"has {len(tokens):,} words, over the limit of {MAX_WORDS:,}. Split it up"
                raise MtprepError(message, line=sentence.line_number)
        sources, surface_forms = (encode_lines(list(map(" ".join, side))) for side in source)
        is_filtered = self.get_digit_script(style) is not None
        candidates = self.decoder.collect_candidates(sources, surface_forms, given, is_filtered)
        return SourceBatch(sentences, style, candidates, stand_ins)

    def _format_translations(
        self, batch: SourceBatch, starts: Array, text: EncodedText, join: TokenJoiner
    ) -> list[str]:
        if batch.style == "tokens":
            lines = text.strip_factors().decode_lines()
        else:
            factors = self.system.table.factor_count
            tokens = (SEPARATOR.join(pad_factors(word, factors)) for word in text.words)
            lines = text.map_words(tokens).decode_lines()
        indices = np.repeat(np.arange(len(batch.sentences)), np.diff(starts)).tolist()
        for row, index in enumerate(indices):
            if batch.stand_ins[index]:
                lines[row] = replace_stand_ins(lines[row], batch.stand_ins[index])
        sentences = [batch.sentences[index] for index in indices]
        script = self.get_digit_script(batch.style)
        if batch.style != "text":
            return restore_tokens(lines, sentences, script)
        lines = self.romanize_output(lines)
        return restore_text(lines, sentences, script, self.text.target_language, join)

    def decode_sentences(
        self,
        batch: SourceBatch,
        features: Sequence[Feature],
        search: SearchSettings,
        count: int,
        jobs: int | None,
        join: TokenJoiner = join_tokens,
    ) -> ScoredLists:
        """Return up to `count` translations of each sentence of `batch`, on `jobs` threads.

        `features` and `search` replace the system's. `join` detokenises raw output.
        """
        format_token = self._get_token_formatter(batch.style)
        starts, text, values = self.decoder.decode_batch(
            batch.candidates, features, search, count, format_token, jobs
        )
        texts = self._format_translations(batch, starts, text, join)
        return ScoredLists(starts, texts, (values * get_weights(features)).sum(axis=1), values)

    def translate_sentences(
        self, sentences: list[Sentence], count: int, style: Style, jobs: int | None
    ) -> ScoredLists:
        batch = self.look_up_sentences(sentences, style)
        return self.decode_sentences(batch, self.system.features, self.system.search, count, jobs)
