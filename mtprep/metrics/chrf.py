"""chrF++ (Popović, 2017), with the same values as sacrebleu."""

import re
import string
from collections.abc import Sequence

import numpy as np

from mtprep.files import join_lines, split_lines
from mtprep.kernels.ragged import Ragged
from mtprep.metrics.base import (
    Floats,
    Metric,
    Texts,
    compute_reference_mask,
    count_sentences,
    divide_or_zero,
)
from mtprep.metrics.ngrams import count_matches, count_ngrams
from mtprep.metrics.symbols import hash_characters, hash_words

_BETA = 2
_ORDERS = (6, 2)  # For character n-grams and for word n-grams.
_PUNCTUATION = re.escape(string.punctuation)
# At most one punctuation mark is split from a word: its last character, or else its first.
_LEADING_PUNCTUATION = re.compile(rf"([{_PUNCTUATION}])(?<!\S.)(?=\S*+(?<![{_PUNCTUATION}]))")
_TRAILING_PUNCTUATION = re.compile(rf"([{_PUNCTUATION}])(?!\S)")


def _hash_lines(lines: Sequence[str]) -> tuple[Ragged, Ragged]:
    """Return the character hashes and the word hashes of `lines`."""
    tokenized = _TRAILING_PUNCTUATION.sub(
        r" \1", _LEADING_PUNCTUATION.sub(r"\1 ", join_lines(lines))
    )
    return hash_characters(lines), hash_words(split_lines(tokenized))


def _compute_statistics(system: tuple[Ragged, Ragged], reference: tuple[Ragged, Ragged]) -> Floats:
    """Return float64 [sentence_count, 24] for two results of `_hash_lines`."""
    list_starts, columns = np.arange(system[0].row_count + 1), []
    for hypothesis_symbols, reference_symbols, order in zip(
        system, reference, _ORDERS, strict=True
    ):
        hypothesis_counts = count_ngrams(hypothesis_symbols, order)
        reference_counts = count_ngrams(reference_symbols, order)
        matches = count_matches(hypothesis_symbols, list_starts, reference_symbols, order)
        columns.append(
            np.dstack([hypothesis_counts * (reference_counts > 0), reference_counts, matches])
        )
    return np.hstack(columns).reshape(len(list_starts) - 1, 3 * sum(_ORDERS))


class Chrf(Metric):
    """chrF++, from 0 to 100."""

    def statistics(self, systems: Texts, references: Texts) -> Floats:
        """Return float64 [system_count, sentence_count, 24] for `systems` against `references`.

        Each order has three columns: the hypothesis, reference and matching n-grams. A sentence
        has the statistics of the reference that gives it the best score.
        """
        sentence_indices = np.arange(count_sentences(systems, references))
        hashed_references, rows = list(map(_hash_lines, references)), []
        lengths = np.array([characters.lengths for characters, _ in hashed_references])
        reference_mask = compute_reference_mask(lengths)
        for system in map(_hash_lines, systems):
            candidates = np.array(
                [_compute_statistics(system, reference) for reference in hashed_references]
            )
            best_indices = np.where(reference_mask, self.score(candidates), -1).argmax(axis=0)
            rows.append(candidates[best_indices, sentence_indices])
        return np.array(rows)

    def score(self, totals: Floats) -> Floats:
        """Return chrF++ for the summed statistics `totals` (float64 [..., 24])."""
        hypothesis_counts, reference_counts = totals[..., 0::3], totals[..., 1::3]
        matches = totals[..., 2::3]
        order_count = np.sum((hypothesis_counts > 0) & (reference_counts > 0), axis=-1)
        precision = divide_or_zero(
            divide_or_zero(matches, hypothesis_counts).sum(axis=-1), order_count
        )
        recall = divide_or_zero(divide_or_zero(matches, reference_counts).sum(axis=-1), order_count)
        weight = _BETA**2
        return 100 * divide_or_zero((1 + weight) * precision * recall, weight * precision + recall)
