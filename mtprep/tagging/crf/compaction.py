"""Pruning of trained weights, and their quantization to 8 bits."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import kernel
from mtprep.kernels.simd import SIMD_WIDTH, load_vector, maximum, reduce_max
from mtprep.tagging.crf.adagrad import Parameters
from mtprep.tagging.crf.features import (
    IS_PREFIX,
    NGRAM,
    RESERVED_ROW_COUNT,
    WORD,
    WORD_ROW_COUNT,
    Rows,
)
from mtprep.tagging.crf.hash_table import Hashes
from mtprep.tagging.crf.indexing import IndexedCorpus
from mtprep.tagging.sequence.forward_backward import Floats
from mtprep.tagging.sequence.labels import Transitions
from mtprep.tagging.sequence.viterbi import MAX_TRANSITION_SCORE


class CompactModel(NamedTuple):
    """The fields of a `CrfModel` that `compact_model` computes."""

    hashes: Hashes
    entries: Rows
    weights: NDArray[np.int8]
    transitions: Transitions
    scale: float


@kernel
def _compute_max_magnitudes(weights: Floats) -> Floats:
    """Return the largest absolute value in each row of `weights`. numpy is slow on short rows."""
    max_magnitudes = np.empty(len(weights), np.float32)
    for row in range(len(weights)):
        magnitudes = load_vector(weights, row, 0)
        for label in range(0, weights.shape[1], SIMD_WIDTH):
            vector = load_vector(weights, row, label)
            magnitudes = maximum(magnitudes, maximum(vector, vector * -1))
        max_magnitudes[row] = reduce_max(magnitudes)
    return max_magnitudes


def _find_row_blocks(
    indexed: IndexedCorpus, row_count: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the start row and the row count of each n-gram's or word's block of weights."""
    rows = np.unique(np.append(indexed.entries[:, :IS_PREFIX], indexed.fallback_rows))
    start_rows = rows[rows > 0].astype(np.intp)
    return start_rows, np.minimum(np.diff(start_rows, append=row_count), WORD_ROW_COUNT)


def _merge_weak_words(
    word_rows: Rows, weights: Floats, is_weak_row: NDArray[np.bool_], shared_rows: Rows
) -> None:
    """Give one block of zero `weights` to all weak words that have the same `shared_rows`.

    word_rows: uint32 [entry_count], each entry's start row as a word, or 0. Modified in place.
    is_weak_row: bool [row_count]. A word is weak if all its rows are. Jackknifing never trains the
        rows of a word that occurs once, so most words are weak.
    """
    entry_indices = np.flatnonzero(shared_rows[word_rows])
    blocks = word_rows[entry_indices, None] + np.arange(WORD_ROW_COUNT)
    is_weak = is_weak_row[blocks].all(axis=1)
    weights[blocks[is_weak]] = 0
    start_rows = blocks[is_weak, 0]
    _, first_indices, group_indices = np.unique(
        shared_rows[start_rows], return_index=True, return_inverse=True
    )
    word_rows[entry_indices[is_weak]] = start_rows[first_indices][group_indices]


def compact_model(parameters: Parameters, indexed: IndexedCorpus, prune: float) -> CompactModel:
    """Merge the shared rows, drop weak n-grams and quantize the weights to int8.

    parameters: overwritten, because a copy would be most of training's peak memory.
    indexed: maps n-grams to the rows of `parameters`.
    prune: an n-gram is dropped if all its weights are smaller than this in magnitude. That holds
        for most n-grams, because their units were never hard to label. Such a word keeps only
        the weights that it shares with similar words.
    """
    trained_weights, transitions = parameters
    weights = trained_weights[: len(indexed.shared_rows)]
    unshared_magnitudes = _compute_max_magnitudes(weights)
    entries, fallback_rows = indexed.entries.copy(), indexed.fallback_rows
    _merge_weak_words(entries[:, WORD], weights, unshared_magnitudes < prune, indexed.shared_rows)
    rows_with_sharing = np.flatnonzero(indexed.shared_rows)
    weights[rows_with_sharing] += trained_weights[indexed.shared_rows[rows_with_sharing]]
    start_rows, row_counts = _find_row_blocks(indexed, len(weights))

    # An n-gram that has fallback rows keeps its own only if they differ enough from those.
    block_indices = np.searchsorted(start_rows, entries[:, NGRAM])
    total_magnitude, unshared_magnitude = (
        np.maximum.reduceat(magnitudes, start_rows)[block_indices]
        for magnitudes in (_compute_max_magnitudes(weights), unshared_magnitudes)
    )
    is_weak = np.where(fallback_rows > 0, unshared_magnitude, total_magnitude) < prune
    entries[is_weak, NGRAM] = fallback_rows[is_weak]

    is_used = np.isin(start_rows, entries[:, :IS_PREFIX])
    row_mask = np.arange(len(weights)) < RESERVED_ROW_COUNT
    for row_offset in range(WORD_ROW_COUNT):
        row_mask[start_rows[is_used & (row_offset < row_counts)] + row_offset] = True
    entries[:, :IS_PREFIX] = (np.cumsum(row_mask) - 1)[entries[:, :IS_PREFIX]]
    entry_mask = entries.max(axis=1) > 0
    entry_mask[0] = True
    # After a hash collision, WORD_ROW_COUNT rows may be read from any entry, so pad the weights.
    weights = weights[row_mask]
    weights = np.pad(
        weights, ((0, max(0, int(entries.max()) + WORD_ROW_COUNT - len(weights))), (0, 0))
    )

    max_transition = max(float(abs(matrix).max()) for matrix in transitions)
    scale = min(
        np.iinfo(np.int8).max / max(float(_compute_max_magnitudes(weights).max()), 1),
        MAX_TRANSITION_SCORE / max(max_transition, 1),
    )
    return CompactModel(
        indexed.hashes[entry_mask[1:]],
        entries[entry_mask],
        np.rint(weights * scale).astype(np.int8),
        Transitions(*(np.rint(matrix * scale).astype(np.int16) for matrix in transitions)),
        scale,
    )
