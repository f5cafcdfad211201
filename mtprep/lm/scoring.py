"""Scores of sentences and files, for any type of language model."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.concurrency.threads import map_ordered
from mtprep.errors import MtprepError, iter_texts
from mtprep.files import Block, StrPath, get_display_name
from mtprep.lm.sentences import (
    Factor,
    TokenReader,
    build_block,
    get_factor_names,
    log_blank_lines,
    parse_factor,
)
from mtprep.text.forms.detection import read_token_blocks

# [sentence_count, 4], with the columns below. LOG10_PROB_KNOWN excludes unknown words.
ScoreRows = NDArray[np.float64]
LOG10_PROB, OOV, TOKENS, LOG10_PROB_KNOWN = range(4)

_SENTENCE_BATCH_SIZE = 1024
_WRONG_FACTOR_OOV_RATE = 0.9
_MAX_OOV_RATE, _MIN_WORDS_TO_REJECT = 0.99, 100
_log = logging.getLogger(__name__)


class TextScore(NamedTuple):
    """The perplexity and totals of a text. `tokens` counts the words and each </s>, as in KenLM."""

    perplexity: float
    perplexity_without_oov: float
    log10_prob: float
    oov: int
    tokens: int
    sentences: int


class SentenceScore(NamedTuple):
    """The log10 probability of a sentence, and its counts of unknown words and of tokens."""

    log10_prob: float
    oov: int
    tokens: int


def build_sentence_scores(rows: ScoreRows) -> list[SentenceScore]:
    """Convert `rows` (float64 [sentence_count, 4]) to one SentenceScore per sentence."""
    return [
        SentenceScore(row[LOG10_PROB], int(row[OOV]), int(row[TOKENS])) for row in rows.tolist()
    ]


def _compute_perplexity(log10_prob: float, token_count: float) -> float:
    return float(10 ** min(-log10_prob / token_count, 308))


def _compute_oov_rate(rows: ScoreRows) -> float:
    word_count = rows[:, TOKENS].sum() - len(rows)
    return float(rows[:, OOV].sum() / max(word_count, 1))


def summarize_scores(blocks: Iterable[ScoreRows], path: StrPath) -> TextScore:
    """Sum `blocks`, the sentence scores of the file `path`, and compute its perplexity.

    Raise MtprepError if the file is empty or if almost all of its words are unknown.
    """
    totals, sentence_count, blank_count = np.zeros(4), 0, 0
    for rows in blocks:
        totals += rows.sum(axis=0)
        sentence_count += len(rows)
        blank_count += int(np.count_nonzero(rows[:, TOKENS] == 1))
    if not sentence_count:
        raise MtprepError("is empty, so it has no perplexity", get_display_name(path))
    log_blank_lines(blank_count)
    log10_prob, oov_count, token_count, log10_prob_known = totals.tolist()
    word_count = token_count - sentence_count
    if word_count >= _MIN_WORDS_TO_REJECT and oov_count > _MAX_OOV_RATE * word_count:
        raise MtprepError(
            f"{oov_count:,.0f} of its {word_count:,.0f} words are unknown to the model, so the "
            "perplexity would be meaningless. Use text in the model's language, notation and "
            "--factor",
            get_display_name(path),
        )
    if 2 * oov_count > word_count:
        _log.info("Most words are unknown to the model. Check --factor and the tokenisation.")
    return TextScore(
        _compute_perplexity(log10_prob, token_count),
        _compute_perplexity(log10_prob_known, token_count - oov_count),
        log10_prob,
        int(oov_count),
        int(token_count),
        sentence_count,
    )


class Scorer(ABC):
    """A language model that scores tokenised sentences, each from <s> to </s>.

    In the public methods, `factor` selects one factor of each `word|pos|stem` token, by name or
    zero-based index. None scores whole tokens.
    """

    order: int

    @abstractmethod
    def score_block(self, block: Block, factor: int, file_name: str | None) -> ScoreRows:
        """Return the scores of the lines of `block`, as float64 [line_count, 4].

        `factor` is a factor index or WHOLE_TOKEN, and `file_name` is for error messages.
        """

    def score(self, sentence: str, factor: Factor = None) -> float:
        """Return the log10 probability of `sentence`, or of its factor `factor`."""
        return self.score_many([sentence], factor)[0]

    def score_many(self, sentences: Iterable[str], factor: Factor = None) -> list[float]:
        """Return `score(sentence, factor)` for each of `sentences`. This is faster than a loop."""
        factor_index = parse_factor(factor)
        scores: list[float] = []
        for batch in batched(iter_texts("sentences", sentences), _SENTENCE_BATCH_SIZE):
            block = build_block(batch, len(scores) + 1)
            scores += self.score_block(block, factor_index, None)[:, LOG10_PROB].tolist()
        return scores

    def score_lines(
        self,
        path: StrPath,
        factor: Factor = None,
        jobs: int | None = None,
        *,
        reader: TokenReader | None = None,
    ) -> Iterator[ScoreRows]:
        """Score `factor` of the file `path` on `jobs` threads, and yield each block's rows."""
        factor_index, file_name = parse_factor(factor), get_display_name(path)

        def score_block(block: Block) -> ScoreRows:
            rows = self.score_block(block, factor_index, file_name)
            if block.first_line == 1 and _compute_oov_rate(rows) > _WRONG_FACTOR_OOV_RATE:
                self._reject_wrong_factor(block, file_name)
            return rows

        blocks = reader(path, factor_index) if reader else read_token_blocks(path)
        return map_ordered(score_block, blocks, jobs)

    def _reject_wrong_factor(self, block: Block, file_name: str) -> None:
        """Raise MtprepError if most tokens of another factor of `block` are in the vocabulary."""
        for factor in (None, *get_factor_names(block.text)):
            try:
                rows = self.score_block(block, parse_factor(factor), file_name)
            except MtprepError:  # The tokens do not have this factor.
                return
            if _compute_oov_rate(rows) < 0.5:
                remedy = f"Give --factor {factor}" if factor else "Leave out --factor"
                message = f"has word|POS tokens, and the model is for another factor. {remedy}"
                raise MtprepError(message, file_name)

    def score_file(
        self,
        path: StrPath,
        factor: Factor = None,
        jobs: int | None = None,
        *,
        reader: TokenReader | None = None,
    ) -> TextScore:
        """Return the perplexity and totals for `factor` of the file `path`, using `jobs` threads.

        The file has one sentence per line. `reader` is as for `train_lm`.
        """
        return summarize_scores(self.score_lines(path, factor, jobs, reader=reader), path)
