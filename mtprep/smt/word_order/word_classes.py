"""Word clustering by the exchange algorithm (Kneser and Ney 1993), as in mkcls."""

from typing import NamedTuple

import numpy as np

from mtprep.kernels.jit import inline_kernel, int64, kernel, leaf_kernel
from mtprep.kernels.ragged import Array, Ragged, compute_offsets
from mtprep.smt.encoded_text import EncodedText
from mtprep.smt.phrase_table.phrase_trie import pack_keys, unpack_keys

_MAX_ITERATIONS = 12
_N_LOG_N_TABLE_SIZE = 1 << 16


class _Neighbors(NamedTuple):
    """For each word, the other words that occur next to it on one side, and their bigram counts."""

    words: Ragged
    counts: Array  # int64, indexed like `words.values`


class _Clustering(NamedTuple):
    # int64 [word_count + 1] the last element is the sentence boundary, which has a separate class
    classes: Array
    bigram_counts: Array  # int64 [class, next class]
    class_sizes: Array  # int64 [class_count + 1] in tokens
    n_log_n: Array  # float64 [_N_LOG_N_TABLE_SIZE] a lookup table of n * ln(n)


def _count_neighbors(words: Array, neighbors: Array, vocabulary_size: int) -> _Neighbors:
    keys, counts = np.unique(pack_keys(words, neighbors)[words != neighbors], return_counts=True)
    word_ids, neighbor_ids = unpack_keys(keys)
    starts = compute_offsets(np.bincount(word_ids, minlength=vocabulary_size))
    return _Neighbors(Ragged(neighbor_ids, starts), counts)


@inline_kernel
def _compute_delta(n_log_n: Array, count: int, added: int) -> float:
    """Return f(count + added) - f(count), where f(n) = n * ln(n) is tabulated in `n_log_n`."""
    if count + added < len(n_log_n):
        return float(n_log_n[count + added] - n_log_n[count])
    return float((count + added) * np.log(count + added) - count * np.log(max(count, 1)))


@leaf_kernel
def _count_neighbor_classes(state: _Clustering, side: _Neighbors, word: int, counts: Array) -> None:
    """Fill `counts` (int64 [class_count + 1]) with the neighbours of `word` on `side`, by class."""
    counts[:] = 0
    for index in range(side.words.starts[word], side.words.starts[word + 1]):
        counts[state.classes[side.words.values[index]]] += side.counts[index]


@leaf_kernel
def _update_class_counts(
    state: _Clustering, class_id: int, left: Array, right: Array, self_count: int, sign: int
) -> None:
    """Add a word's counts to class `class_id` if `sign` is 1, or remove them if it is -1.

    left, right: the word's neighbour counts, from `_count_neighbor_classes`.
    self_count: the count of the bigram of the word with itself.
    """
    state.bigram_counts[class_id, class_id] += sign * self_count
    state.class_sizes[class_id] += sign * self_count
    for other in range(len(left)):
        state.bigram_counts[other, class_id] += sign * left[other]
        state.bigram_counts[class_id, other] += sign * right[other]
        state.class_sizes[class_id] += sign * right[other]


@kernel
def _compute_gains(state: _Clustering, left: Array, right: Array, self_count: int) -> Array:
    """Return the gain in class bigram log likelihood from adding a word to each class.

    `left`, `right` and `self_count` are as in `_update_class_counts`.
    """
    _, bigrams, sizes, n_log_n = state
    gains, word_frequency = np.empty(len(sizes) - 1), right.sum() + self_count
    left_classes, right_classes = np.flatnonzero(left), np.flatnonzero(right)
    for class_id in range(len(gains)):
        gain = _compute_delta(
            n_log_n, bigrams[class_id, class_id], left[class_id] + right[class_id] + self_count
        )
        for other in left_classes:
            gain += (other != class_id) * _compute_delta(
                n_log_n, bigrams[other, class_id], left[other]
            )
        for other in right_classes:
            gain += (other != class_id) * _compute_delta(
                n_log_n, bigrams[class_id, other], right[other]
            )
        gains[class_id] = gain - 2 * _compute_delta(n_log_n, sizes[class_id], word_frequency)
    return gains


@kernel
def _run_exchange_iteration(
    state: _Clustering,
    order: Array,
    left_neighbors: _Neighbors,
    right_neighbors: _Neighbors,
    self_counts: Array,
) -> int:
    """Move each word of `order` to its best class, and return the number of words that moved.

    self_counts: int64 [word_count + 1], the count of the bigram of each word with itself.
    """
    left, right = (
        np.empty(len(state.class_sizes), np.int64),
        np.empty(len(state.class_sizes), np.int64),
    )
    move_count = 0
    for word in order:
        _count_neighbor_classes(state, left_neighbors, word, left)
        _count_neighbor_classes(state, right_neighbors, word, right)
        _update_class_counts(state, state.classes[word], left, right, self_counts[word], int64(-1))
        best_class = int(np.argmax(_compute_gains(state, left, right, self_counts[word])))
        _update_class_counts(state, best_class, left, right, self_counts[word], int64(1))
        move_count += best_class != state.classes[word]
        state.classes[word] = best_class
    return move_count


def cluster_words(text: EncodedText, class_count: int) -> Array:
    """Return the class of each word of `text`: int64 [word_count], below `class_count`."""
    boundary_id = len(text.words)
    tokens = np.insert(text.lines.values, text.lines.starts, boundary_id)
    left_words, right_words = tokens[:-1], tokens[1:]
    order = np.argsort(-np.bincount(text.lines.values, minlength=boundary_id), kind="stable")
    classes = np.append(np.argsort(order) % class_count, class_count)
    bigram_counts = np.zeros((class_count + 1, class_count + 1), np.int64)
    np.add.at(bigram_counts, (classes[left_words], classes[right_words]), 1)
    n = np.arange(_N_LOG_N_TABLE_SIZE)
    n_log_n = n * np.log(np.maximum(n, 1))
    state = _Clustering(classes, bigram_counts, bigram_counts.sum(axis=1), n_log_n)
    left_neighbors = _count_neighbors(right_words, left_words, boundary_id + 1)
    right_neighbors = _count_neighbors(left_words, right_words, boundary_id + 1)
    self_counts = np.bincount(left_words[left_words == right_words], minlength=boundary_id + 1)
    for _ in range(_MAX_ITERATIONS):
        if not _run_exchange_iteration(state, order, left_neighbors, right_neighbors, self_counts):
            break
    return classes[:-1]
