"""BLEU (Papineni et al., 2002), with the same values as sacrebleu."""

import numpy as np

from mtprep.kernels.ragged import Array, Ragged, concatenate_ragged
from mtprep.metrics.base import (
    Floats,
    Metric,
    Texts,
    compute_reference_mask,
    count_sentences,
    divide_or_zero,
)
from mtprep.metrics.ngrams import count_matches, count_ngrams
from mtprep.metrics.symbols import hash_words

MAX_NGRAM_ORDER = 4
# The columns of the statistics. MATCHES and NGRAMS each start a range with one column per order.
HYPOTHESIS_LENGTH, REFERENCE_LENGTH, MATCHES, NGRAMS = 0, 1, 2, 2 + MAX_NGRAM_ORDER
STATISTIC_COUNT = 2 + 2 * MAX_NGRAM_ORDER


def compute_bleu_statistics(
    hypotheses: Ragged, list_starts: Array, references: list[Ragged]
) -> Floats:
    """Return the BLEU statistics of n-best lists, as float64 [hypothesis_count, STATISTIC_COUNT].

    hypotheses: one row of word hashes per hypothesis, from `hash_words`.
    list_starts: int64 [sentence_count + 1], the first hypothesis of each sentence.
    references: for each reference text, one row of word hashes per sentence.
    """
    sentence_indices = Ragged(hypotheses.starts, list_starts).row_indices
    reference_lengths = np.array([text.lengths for text in references])[:, sentence_indices]
    # If two references are equally close in length, the shorter is used.
    distances = 2 * abs(reference_lengths - hypotheses.lengths) + (
        reference_lengths > hypotheses.lengths
    )
    closest = np.where(compute_reference_mask(reference_lengths), distances, np.inf).argmin(axis=0)
    return np.column_stack(
        [
            hypotheses.lengths,
            reference_lengths[closest, np.arange(len(closest))],
            count_matches(hypotheses, list_starts, concatenate_ragged(references), MAX_NGRAM_ORDER),
            count_ngrams(hypotheses, MAX_NGRAM_ORDER),
        ]
    )


class Bleu(Metric):
    """BLEU, from 0 to 100."""

    def statistics(self, systems: Texts, references: Texts) -> Floats:
        """Return float64 [system_count, sentence_count, 10] for `systems` against `references`.

        The columns are the hypothesis and reference lengths, the matches of each order, and the
        hypothesis n-grams of each order.
        """
        reference_words = list(map(hash_words, references))
        list_starts = np.arange(count_sentences(systems, references) + 1)
        return np.array(
            [
                compute_bleu_statistics(hash_words(lines), list_starts, reference_words)
                for lines in systems
            ]
        )

    def score(self, totals: Floats) -> Floats:
        """Return BLEU for the summed statistics `totals` (float64 [..., 10])."""
        length, reference_length = totals[..., HYPOTHESIS_LENGTH], totals[..., REFERENCE_LENGTH]
        matches, ngrams = totals[..., MATCHES:NGRAMS], totals[..., NGRAMS:]
        # Exponential smoothing: the k-th order without a match is credited with 1 / 2^k matches.
        smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
        # Effective order: orders without n-grams are excluded, or a perfect short output scores 0.
        has_ngrams = ngrams > 0
        log_precisions = np.log(np.where(has_ngrams, divide_or_zero(smoothed, ngrams), 1))
        log_precision = divide_or_zero(log_precisions.sum(axis=-1), has_ngrams.sum(axis=-1))
        log_brevity = np.minimum(0, 1 - divide_or_zero(reference_length, length))
        return np.where(matches[..., 0] > 0, 100 * np.exp(log_precision + log_brevity), 0)
