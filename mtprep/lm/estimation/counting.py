"""Counting of every n-gram of a corpus, in trie order.

This is a least-significant-digit radix sort, with words as digits. Take the occurrences of the
n-grams in sorted order, and distribute each to the bucket of its preceding word: they are now
sorted (n + 1)-grams. Distribution has two steps, first by partition of the vocabulary and then by
word, so that only one partition has to be in memory.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.files.spill import SpillAllocator, StoredArray
from mtprep.kernels.jit import leaf_kernel, prefetch_element
from mtprep.lm.vocabulary import ABSENT, BEGIN, END, Ids

# `context` is the n-gram without its last word, and `suffix` is the n-gram without its first word.
# Both are indices into the level below.
NGRAM = np.dtype([(name, "i4") for name in ("word", "context", "suffix", "occurrences")])
# An occurrence in the bucket of its partition. `position` is the corpus index of its first word.
_BUCKET_ENTRY = np.dtype([("position", "i4"), ("suffix", "i4")])
# An occurrence in sorted order. `ngram` is the index of its suffix until `_merge_occurrences`
# replaces it with the index of the n-gram.
_OCCURRENCE = np.dtype(
    [(name, "i4") for name in ("position", "ngram", "previous_word", "last_word")]
)
Records = NDArray[Any]

# In occurrences. A partition of this size is sorted within one core's cache.
MIN_PARTITION_SIZE = 1 << 16
_TARGET_PARTITION_COUNT = 128
_PREFETCH_DISTANCE = 32


class Level(NamedTuple):
    """The n-grams of one order. Partition p is `ngrams[boundaries[p]:boundaries[p + 1]]`.

    ngrams: NGRAM [at least boundaries[-1]], in memory or in a file.
    """

    ngrams: StoredArray
    boundaries: list[int]

    def iterate_partitions(self) -> Iterator[tuple[slice, Records]]:
        """Yield the slice and the n-grams of each partition."""
        spans = map(slice, self.boundaries, self.boundaries[1:])
        return ((span, self.ngrams[span]) for span in spans)


@leaf_kernel
def _distribute_by_partition(
    occurrences: Records, word_partitions: Ids, word_counts: Ids, ends: Ids, entries: Records
) -> None:
    """Extend each of `occurrences` by its preceding word, and group them by partition.

    word_partitions: int32 [vocabulary_size], the partition of each word.
    word_counts: int32 [vocabulary_size], incremented for each preceding word.
    ends: int32 [partition_count], zeros on entry. Receives each partition's end in `entries`.
    entries: _BUCKET_ENTRY [occurrence_count], the output.
    """
    for occurrence in occurrences:
        if occurrence["previous_word"] != ABSENT:
            word_counts[np.uint32(occurrence["previous_word"])] += 1
            ends[np.uint32(word_partitions[np.uint32(occurrence["previous_word"])])] += 1
    total = 0
    for partition in range(len(ends)):
        ends[partition], total = total, total + ends[partition]
    for occurrence in occurrences:
        if occurrence["previous_word"] != ABSENT:
            bucket = np.uint32(word_partitions[np.uint32(occurrence["previous_word"])])
            entry = entries[np.uint32(ends[bucket])]
            entry["position"], entry["suffix"] = occurrence["position"] - 1, occurrence["ngram"]
            ends[bucket] += 1


@leaf_kernel
def _distribute_by_word(
    tokens: Ids, n: int, entries: Records, next_indices: Ids, occurrences: Records
) -> None:
    """Sort the `entries` of one partition stably by first word, into `occurrences` of order `n`.

    tokens: int32 [token_count], the corpus.
    next_indices: int32 [vocabulary_size], on entry each word's start index in `occurrences`.
    """
    for index in range(len(entries)):
        prefetch_element(
            tokens,
            entries[np.uint32(min(index + _PREFETCH_DISTANCE, len(entries) - 1))]["position"],
        )
        position = entries[index]["position"]
        word = np.uint32(tokens[np.uint32(position)])
        occurrence = occurrences[np.uint32(next_indices[word])]
        next_indices[word] += 1
        occurrence["position"], occurrence["ngram"] = position, entries[index]["suffix"]
        occurrence["previous_word"] = ABSENT if word == BEGIN else tokens[position - 1]
        occurrence["last_word"] = tokens[np.uint32(position + n - 1)]


@leaf_kernel
def _merge_occurrences(
    contexts: Records, context_offset: int, occurrences: Records, ngrams: Records, ngram_offset: int
) -> int:
    """Write one n-gram to `ngrams` for each run of equal `occurrences`, and return the count.

    `contexts` are in the same order as their extensions, so each has a contiguous range of
    `occurrences`. `context_offset` and `ngram_offset` are the indices of `contexts[0]` and
    `ngrams[0]` in their levels.
    """
    start = count = 0
    for context in range(len(contexts)):
        if contexts[context]["word"] == END:
            continue
        suffix, run_length = -1, 0
        for occurrence in occurrences[start : start + contexts[context]["occurrences"]]:
            # Rewriting the n-gram for each occurrence avoids an unpredictable branch.
            is_new = occurrence["ngram"] != suffix
            suffix, count, run_length = (
                occurrence["ngram"],
                count + is_new,
                run_length * (not is_new) + 1,
            )
            ngram = ngrams[np.uint32(count - 1)]
            ngram["word"], ngram["context"] = occurrence["last_word"], context_offset + context
            ngram["suffix"], ngram["occurrences"] = suffix, run_length
            occurrence["ngram"] = ngram_offset + count - 1
        start += contexts[context]["occurrences"]
    return count


class _PartitionBuckets:
    """Occurrences, grouped by the partition of their first word.

    Partition p has the word ids from `word_boundaries[p]`, and its bucket begins at `starts[p]`.
    """

    def __init__(
        self, word_boundaries: list[int], starts: list[int], allocator: SpillAllocator
    ) -> None:
        self._word_boundaries, self._starts, self._ends = word_boundaries, starts, starts[:-1]
        self._word_partitions = np.repeat(
            np.arange(len(starts) - 1, dtype=np.int32), np.diff(word_boundaries)
        )
        self._word_counts = np.zeros(word_boundaries[-1], np.int32)
        self._entries = allocator.allocate_zeros(starts[-1], _BUCKET_ENTRY)

    def add_extensions(self, occurrences: Records) -> None:
        """Extend each of `occurrences` by its preceding word, and append it to its bucket."""
        entries, ends = (
            np.empty(len(occurrences), _BUCKET_ENTRY),
            np.zeros(len(self._ends), np.int32),
        )
        _distribute_by_partition(
            occurrences, self._word_partitions, self._word_counts, ends, entries
        )
        for partition, (start, end) in enumerate(pairwise([0, *ends.tolist()])):
            if end > start:
                offset = self._ends[partition]
                self._ends[partition] += end - start
                self._entries[offset : self._ends[partition]] = entries[start:end]

    def pop_partition(self, partition: int, tokens: Ids, n: int) -> Records:
        """Empty the bucket of `partition`, and return its `n`-grams in `tokens`, sorted."""
        entries = self._entries[self._starts[partition] : self._ends[partition]]
        counts = self._word_counts[
            self._word_boundaries[partition] : self._word_boundaries[partition + 1]
        ]
        counts[:] = np.cumsum(counts) - counts
        occurrences = np.empty(len(entries), _OCCURRENCE)
        _distribute_by_word(tokens, n, entries, self._word_counts, occurrences)
        counts[:], self._ends[partition] = 0, self._starts[partition]
        return occurrences


def count_unigrams(tokens: Ids, vocabulary_size: int) -> Level:
    """Count the `vocabulary_size` 1-grams of `tokens` (int32 [token_count]).

    The partitions of the result have about equal numbers of occurrences.
    """
    ngrams, counts = np.zeros(vocabulary_size, NGRAM), np.zeros(vocabulary_size, np.int32)
    np.add.at(counts, tokens, np.int32(1))
    ngrams["word"], ngrams["occurrences"] = np.arange(vocabulary_size), counts
    target_size = max(MIN_PARTITION_SIZE, len(tokens) // _TARGET_PARTITION_COUNT)
    # A partition ends after each word at which the cumulative count crosses a multiple of
    # `target_size`, and before each word whose count exceeds `target_size`.
    ends = np.flatnonzero(np.diff(np.cumsum(counts) // target_size, prepend=0)) + 1
    frequent_words = np.flatnonzero(counts > target_size)
    return Level(ngrams, sorted({0, vocabulary_size, *ends.tolist(), *frequent_words.tolist()}))


def compute_partition_sizes(unigrams: Level) -> list[int]:
    """Return the number of occurrences in each partition of `unigrams`."""
    return [int(ngrams["occurrences"].sum()) for _, ngrams in unigrams.iterate_partitions()]


def _distribute_unigrams(tokens: Ids, buckets: _PartitionBuckets) -> None:
    """Add each of `tokens` to `buckets`, as an extension of the empty n-gram that follows it."""
    for start in range(0, len(tokens), MIN_PARTITION_SIZE):
        occurrences = np.zeros(min(MIN_PARTITION_SIZE, len(tokens) - start), _OCCURRENCE)
        occurrences["position"] = np.arange(start + 1, start + len(occurrences) + 1)
        occurrences["previous_word"] = tokens[start : start + len(occurrences)]
        buckets.add_extensions(occurrences)


def count_higher_orders(
    tokens: Ids, unigrams: Level, order: int, allocator: SpillAllocator
) -> Iterator[Level]:
    """Yield the counted n-grams of each order from 2 to `order`.

    tokens: int32 [token_count], the concatenated sentences, each from BEGIN to END.
    unigrams: the result of `count_unigrams` for `tokens`.
    allocator: provides the arrays that may be spilled to files.
    """
    starts = np.cumsum([0, *compute_partition_sizes(unigrams)]).tolist()
    buckets, next_buckets = (
        _PartitionBuckets(unigrams.boundaries, starts, allocator) for _ in range(2)
    )
    _distribute_unigrams(tokens, buckets)
    for partition in range(len(starts) - 1):
        occurrences = buckets.pop_partition(partition, tokens, 1)
        occurrences["ngram"] = occurrences["last_word"]
        next_buckets.add_extensions(occurrences)
    lower_level = unigrams
    for n in range(2, order + 1):
        buckets, next_buckets = next_buckets, buckets
        level = Level(allocator.allocate_zeros(len(tokens), NGRAM), [0])
        for partition, (span, contexts) in enumerate(lower_level.iterate_partitions()):
            occurrences, offset = buckets.pop_partition(partition, tokens, n), level.boundaries[-1]
            ngrams = np.empty(len(occurrences), NGRAM)
            count = _merge_occurrences(contexts, span.start, occurrences, ngrams, offset)
            level.ngrams[offset : offset + count] = ngrams[:count]
            level.boundaries.append(offset + count)
            if n < order:
                next_buckets.add_extensions(occurrences)
        yield (lower_level := level)
