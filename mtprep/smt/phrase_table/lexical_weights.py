"""Lexical weighting: the score of a phrase pair from the probabilities of its aligned words."""

from typing import NamedTuple

import numpy as np

from mtprep.kernels.jit import leaf_kernel
from mtprep.kernels.ragged import Array, Ragged, compute_offsets
from mtprep.smt.phrase_table.phrase_trie import pack_keys


class CorpusSide(NamedTuple):
    """One language of an aligned corpus, with the span of each phrase occurrence in it."""

    words: Array  # int32 [token_count] word ids
    link_positions: Array  # int64 [link_count] indices into `words`
    starts: Array  # int32 [occurrence_count] indices into `words`
    lengths: Array  # uint8 [occurrence_count]


def _find_unaligned_positions(side: CorpusSide) -> Array:
    return np.flatnonzero(np.bincount(side.link_positions, minlength=len(side.words)) == 0)


def _compute_token_weights(generated: CorpusSide, conditioning: CorpusSide) -> Array:
    """Return, for each token e of `generated`, the mean of w(e | f) over its links to words f.

    An unaligned token gets w(e | NULL).
    """
    unaligned = _find_unaligned_positions(generated)
    positions = np.append(generated.link_positions, unaligned)
    # Conditioning word ids are shifted by 1, so that 0 is NULL.
    null_ids = np.zeros(len(unaligned), np.int32)
    linked_ids = np.append(conditioning.words[conditioning.link_positions] + 1, null_ids)
    _, pair_ids, counts = np.unique(
        pack_keys(linked_ids, generated.words[positions]), return_inverse=True, return_counts=True
    )
    unaligned_ids = conditioning.words[_find_unaligned_positions(conditioning)] + 1
    totals = np.bincount(np.append(linked_ids, unaligned_ids))
    weight_sums = np.bincount(positions, counts[pair_ids] / totals[linked_ids])
    return np.asarray(weight_sums / np.bincount(positions))


@leaf_kernel
def _compare_alignments(
    generated: CorpusSide, conditioning: CorpusSide, links: Ragged, left: int, right: int
) -> int:
    """Compare the internal alignments of occurrences `left` and `right` of one phrase pair.

    The result is negative, zero or positive, in the lexicographic order of each word's list of
    linked positions. `links` has a row of conditioning positions for each generated token.
    """
    shift = conditioning.starts[left] - conditioning.starts[right]
    for word in range(generated.lengths[left]):
        left_token, right_token = generated.starts[left] + word, generated.starts[right] + word
        i, j = links.starts[left_token], links.starts[right_token]
        left_count, right_count = (
            links.starts[left_token + 1] - i,
            links.starts[right_token + 1] - j,
        )
        for offset in range(min(left_count, right_count)):
            if links.values[i + offset] - shift != links.values[j + offset]:
                return int(links.values[i + offset] - shift - links.values[j + offset])
        if left_count != right_count:
            return int(left_count - right_count)
    return 0


@leaf_kernel
def _fill_lexical_weights(
    generated: CorpusSide,
    conditioning: CorpusSide,
    links: Ragged,
    token_weights: Array,
    occurrences: Ragged,
    alignments: Array,
    weights: Array,
) -> None:
    """Fill `weights` (float32 [pair_count]) from each pair's most frequent alignment.

    links: a row of conditioning positions for each generated token.
    token_weights: float64 [token_count], from `_compute_token_weights`.
    occurrences: a row of occurrence indices for each pair.
    alignments: int64 [maximum row length, 2], a buffer for a pair's distinct alignments. Column 0
        is an occurrence that has the alignment, and column 1 is its count.
    """
    for pair in range(len(weights)):
        distinct_count = best = 0
        for occurrence in occurrences.values[
            occurrences.starts[pair] : occurrences.starts[pair + 1]
        ]:
            index = 0
            while index < distinct_count and _compare_alignments(
                generated, conditioning, links, occurrence, alignments[index, 0]
            ):
                index += 1
            if index == distinct_count:
                alignments[index, 0], alignments[index, 1] = occurrence, 0
                distinct_count += 1
            alignments[index, 1] += 1
            margin = alignments[index, 1] - alignments[best, 1]
            if margin > 0 or (
                margin == 0
                and _compare_alignments(
                    generated, conditioning, links, occurrence, alignments[best, 0]
                )
                > 0
            ):
                best = index
        start, weight = generated.starts[alignments[best, 0]], 1.0
        for token in range(start, start + generated.lengths[alignments[best, 0]]):
            weight *= token_weights[token]
        weights[pair] = weight


def compute_lexical_weights(
    generated: CorpusSide, conditioning: CorpusSide, occurrences: Ragged
) -> Array:
    """Return lex(generated | conditioning) of each phrase pair: float32 [pair_count].

    `occurrences` has a row of occurrence indices for each pair. A pair with several internal
    alignments uses the most frequent one, with ties broken as in Moses.
    """
    order = np.lexsort((conditioning.link_positions, generated.link_positions))
    link_counts = np.bincount(generated.link_positions, minlength=len(generated.words))
    links = Ragged(conditioning.link_positions[order], compute_offsets(link_counts))
    weights = np.empty(occurrences.row_count, np.float32)
    alignments = np.empty((occurrences.lengths.max(), 2), np.int64)
    token_weights = _compute_token_weights(generated, conditioning)
    _fill_lexical_weights(
        generated, conditioning, links, token_weights, occurrences, alignments, weights
    )
    return weights
