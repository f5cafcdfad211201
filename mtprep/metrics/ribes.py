"""RIBES (Isozaki et al., 2010): the rank correlation of word order with the reference.

A word is aligned through the shortest n-gram that ends or starts with it and occurs exactly once in
both sentences. Searching for each n-gram takes cubic time or more on repetitive text; a suffix
array of the two sentences finds them all in O(n log n).
"""

import math

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import kernel, leaf_kernel
from mtprep.kernels.ragged import Ragged
from mtprep.metrics.base import Floats, Metric, Texts, count_sentences, divide_or_zero
from mtprep.metrics.suffix_array import Indices, build_lcp_array, build_suffix_array
from mtprep.metrics.symbols import hash_words

Hashes = NDArray[np.int64]  # [word_count], the word hashes of one sentence.

_PRECISION_EXPONENT = 0.25
_BREVITY_EXPONENT = 0.10


@kernel
def _encode_sentence_pair(hypothesis: Hashes, reference: Hashes) -> Indices:
    """Concatenate `hypothesis` and `reference` as ids, with a unique terminator after each.

    A word's id is the position of its first occurrence. The result is
    uint32 [len(hypothesis) + len(reference) + 2].
    """
    symbols = np.empty(len(hypothesis) + len(reference) + 2, np.uint32)
    mask = (4 << int(math.log2(len(symbols)))) - 1
    table = np.zeros((mask + 1, 2), np.int64)  # Each slot is (hash, id + 1).
    position = 0
    for sentence in (hypothesis, reference):
        for word in sentence:
            slot = np.uint64(word & mask)
            while (table[slot, 0] != 0) & (table[slot, 0] != word):
                slot = np.uint64((np.int64(slot) + 1) & mask)
            table[slot, 0] = word
            table[slot, 1] = table[slot, 1] or position + 1
            symbols[position] = table[slot, 1] - 1
            position += 1
        symbols[position] = position
        position += 1
    return symbols


@kernel
def _find_unique_ngrams(symbols: Indices, hypothesis_length: int) -> NDArray[np.int64]:
    """Find the n-grams that occur exactly once in each sentence of the encoded pair `symbols`.

    Return int64 [hypothesis_length, 3], with (min_length, max_length, position) for each word. The
    n-grams of `min_length` to `max_length` words that start at that word occur elsewhere only at
    `position` in the reference. `max_length` is 0 if there are none.
    """
    suffix_array, ranks = build_suffix_array(symbols)
    lcp = build_lcp_array(symbols, suffix_array, ranks)
    ngrams = np.zeros((hypothesis_length, 3), np.int64)
    # Such an n-gram is a prefix of exactly two suffixes. They are adjacent, one from each sentence.
    for k in range(1, len(symbols)):
        start, other_start = (
            min(suffix_array[k - 1], suffix_array[k]),
            max(suffix_array[k - 1], suffix_array[k]),
        )
        neighbor_lcp = max(lcp[k - 1], lcp[k + 1])
        if (
            (start < hypothesis_length)
            & (other_start > hypothesis_length)
            & (lcp[k] > neighbor_lcp)
        ):
            ngrams[start, 0] = neighbor_lcp + 1
            ngrams[start, 1] = lcp[k]
            ngrams[start, 2] = other_start - hypothesis_length - 1
    return ngrams


@kernel
def _align_words(hypothesis: Hashes, reference: Hashes) -> NDArray[np.int64]:
    """Return the position in `reference` of each word of `hypothesis` that can be aligned."""
    ngrams = _find_unique_ngrams(_encode_sentence_pair(hypothesis, reference), len(hypothesis))
    min_lengths, max_lengths, positions = ngrams[:, 0], ngrams[:, 1], ngrams[:, 2]
    start_by_end = np.zeros(len(hypothesis), np.int64)
    alignment = np.empty(len(hypothesis), np.int64)
    count = left_start = 0
    for word in range(len(hypothesis)):
        if max_lengths[word]:
            start_by_end[word + min_lengths[word] - 1] = word
        # The latest start gives the shortest left context, and no earlier start extends further.
        left_start = max(left_start, start_by_end[word])
        width = word - left_start + 1
        has_left_context = min_lengths[left_start] <= width <= max_lengths[left_start]
        if has_left_context and (width <= min_lengths[word] or not max_lengths[word]):
            alignment[count] = positions[left_start] + word - left_start
            count += 1
        elif max_lengths[word]:
            alignment[count] = positions[word]
            count += 1
    return alignment[:count]


@leaf_kernel
def _count_concordant_pairs(positions: NDArray[np.int64], fenwick_tree: Indices) -> int:
    """Count the pairs i < j with `positions[i] < positions[j]`.

    fenwick_tree: uint32 [reference_length + 1], zeros on entry.
    """
    pair_count = 0
    for position in positions:
        node = position
        while node > 0:
            pair_count += fenwick_tree[node]
            node &= node - 1
        node = position + 1
        while node < len(fenwick_tree):
            fenwick_tree[node] += 1
            node += node & -node
    return pair_count


@kernel
def _score_sentence(hypothesis: Hashes, reference: Hashes) -> float:
    """Return the RIBES of `hypothesis` against one `reference`."""
    positions = _align_words(hypothesis, reference)
    aligned_count = len(positions)
    if aligned_count > 1:
        concordant_count = _count_concordant_pairs(
            positions, np.zeros(len(reference) + 1, np.uint32)
        )
        normalized_tau = concordant_count / (aligned_count * (aligned_count - 1) / 2)
    elif aligned_count == len(reference) == 1:
        normalized_tau = 1.0
    else:
        return 0.0
    log_precision = math.log(aligned_count / len(hypothesis))
    log_brevity = min(0.0, 1 - len(reference) / len(hypothesis))
    return normalized_tau * math.exp(
        _PRECISION_EXPONENT * log_precision + _BREVITY_EXPONENT * log_brevity
    )


@kernel
def _update_best_scores(system: Ragged, references: Ragged, statistics: Floats) -> None:
    """Score `system` against one more text, `references`, and keep each sentence's maximum.

    statistics: float64 [sentence_count, 2], the best score, and 1 if any reference is non-empty.
    """
    for i in range(len(statistics)):
        hypothesis = system.values[system.starts[i] : system.starts[i + 1]]
        reference = references.values[references.starts[i] : references.starts[i + 1]]
        if len(reference):
            statistics[i, 0] = max(statistics[i, 0], _score_sentence(hypothesis, reference))
            statistics[i, 1] = 1


class Ribes(Metric):
    """Mean sentence RIBES, from 0 to 1. Sentences whose references are all empty are excluded."""

    def statistics(self, systems: Texts, references: Texts) -> Floats:
        """Return float64 [system_count, sentence_count, 2] for `systems` against `references`.

        The columns are the sentence's best score, and 1 if it counts towards the mean or else 0.
        """
        statistics = np.zeros((len(systems), count_sentences(systems, references), 2))
        reference_words = [hash_words(lines, lower=True) for lines in references]
        for lines, rows in zip(systems, statistics, strict=True):
            system = hash_words(lines, lower=True)
            for reference in reference_words:
                _update_best_scores(system, reference, rows)
        return statistics

    def score(self, totals: Floats) -> Floats:
        """Return RIBES for the summed statistics `totals` (float64 [..., 2])."""
        return divide_or_zero(totals[..., 0], totals[..., 1])
