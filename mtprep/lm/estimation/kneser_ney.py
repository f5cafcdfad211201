"""Interpolated modified Kneser-Ney (Chen and Goodman, 1998), with the conventions of lmplz.

    p(w | h) = (a(hw) - D[a(hw)]) / a(h*) + b(h) p(w | h without its first word)

a is the adjusted count, and D is the discount for a count of 1, 2, or 3 and more. The back-off
weight b(h) is the probability mass that discounting and pruning removed from the n-grams h*. Below
the 1-grams, p is uniform.
"""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtprep.files.spill import SpillAllocator, StoredArray
from mtprep.kernels.jit import leaf_kernel, prefetch_element
from mtprep.lm.estimation.counting import NGRAM, Level, Records
from mtprep.lm.estimation.discounts import (
    FALLBACK_DISCOUNTS,
    compute_adjusted_counts,
    compute_discounts,
    find_last_extension,
)
from mtprep.lm.estimation.pruning import Pruning
from mtprep.lm.trie import DECIMALS, NODE, ROOT
from mtprep.lm.vocabulary import BEGIN, Ids
from mtprep.progress import track_progress

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

_PREFETCH_DISTANCE = 32
_log = logging.getLogger(__name__)


@leaf_kernel
def _interpolate_probabilities(
    ngrams: Records,
    context_offset: int,
    adjusted_counts: Ids,
    keep_mask: Mask,
    discounts: NDArray[np.float64],
    lower_probs: Floats,
    probs: Floats,
    backoffs: Floats,
    child_counts: Ids,
) -> None:
    """Compute the probabilities of one partition's `ngrams`, and the back-offs of their contexts.

    context_offset: the index of the partition's first context in the level below.
    adjusted_counts: int32 [ngram_count].
    keep_mask: bool [ngram_count], false for pruned n-grams.
    discounts: float64 [4], for counts of 0, 1, 2 and 3+.
    lower_probs: float32, the probabilities of the whole level below.
    probs: float32 [ngram_count], output. It may alias `adjusted_counts`.
    backoffs: float32 [context_count], output.
    child_counts: int32 [context_count], incremented for each unpruned n-gram of a context.
    """
    start = 0
    while start < len(ngrams):
        context, end = ngrams[start]["context"], start
        total = discounted_mass = 0.0
        while end < len(ngrams) and ngrams[np.uint32(end)]["context"] == context:
            prefetch_element(
                lower_probs,
                ngrams[np.uint32(min(end + _PREFETCH_DISTANCE, len(ngrams) - 1))]["suffix"],
            )
            count, is_retained = adjusted_counts[np.uint32(end)], keep_mask[np.uint32(end)]
            total += count
            discounted_mass += discounts[np.uint32(min(count, 3))] if is_retained else count
            child_counts[np.uint32(context - context_offset)] += is_retained
            end += 1
        backoffs[np.uint32(context - context_offset)] = discounted_mass / total
        for ngram in range(np.uint32(start), np.uint32(end)):
            count, lower_prob = (
                adjusted_counts[ngram],
                lower_probs[np.uint32(ngrams[ngram]["suffix"])],
            )
            probs[ngram] = (
                count - discounts[np.uint32(min(count, 3))] + discounted_mass * lower_prob
            ) / total
        start = end


def _compute_rounded_log10(values: Floats) -> NDArray[np.float64]:
    """Return log10 of `values`, rounded as in ARPA files so that every format scores the same."""
    return np.asarray(np.minimum(np.log10(values), 0), np.float64).round(DECIMALS)


def _log_fallback_orders(orders: list[int]) -> None:
    if orders:
        _log.info(
            "Used the fallback discounts %s for order %s: the counts are too sparse or too uniform "
            "to estimate them, as is usual for tags and small corpora.",
            ", ".join(f"{discount:g}" for discount in FALLBACK_DISCOUNTS),
            ", ".join(map(str, orders)),
        )


class _TrieBuilder:
    """Writes the nodes of the n-grams that remain after pruning, one order at a time."""

    def __init__(self, levels: list[Level], pruning: Pruning, allocator: SpillAllocator) -> None:
        sizes = [pruning.count_retained_ngrams(level, n) for n, level in enumerate(levels, 1)]
        self.nodes = allocator.allocate_zeros(sum(sizes) + 2, NODE)
        self._pruning, self._map_word_ids = pruning, pruning.build_index_map(levels[0], 1)
        self._lower_level = Level(np.zeros(1, NGRAM), [0, 1])
        self._lower_probs = np.array([1 / (sizes[0] - 1)], np.float32)
        self._next_context, self._next_node = ROOT, ROOT + 1

    def _finish_contexts(self, backoffs: Floats, child_counts: Ids) -> None:
        """Set `first_child` and `backoff` of the next `len(child_counts)` context nodes."""
        span = slice(self._next_context, self._next_context + len(child_counts))
        contexts = self.nodes[span]
        contexts["first_child"] = np.cumsum(child_counts) - child_counts + self._next_node
        contexts["backoff"] = _compute_rounded_log10(backoffs)
        self.nodes[span], self._next_context = contexts, span.stop

    def _add_nodes(self, words: Ids, suffixes: Ids, probs: Floats) -> None:
        new_nodes = np.zeros(len(words), NODE)
        new_nodes["word"], new_nodes["suffix"] = self._map_word_ids(words), suffixes
        new_nodes["log_prob"] = _compute_rounded_log10(probs)
        new_nodes["first_child"] = len(self.nodes) - 1
        self.nodes[self._next_node : self._next_node + len(new_nodes)] = new_nodes
        self._next_node += len(new_nodes)

    def add_level(
        self, n: int, level: Level, adjusted_counts: Ids, discounts: Sequence[float]
    ) -> None:
        """Write the nodes of `level`, which has order `n`, using its three `discounts`.

        `adjusted_counts` (int32 [ngram_count]) is overwritten with probabilities, to save memory.
        """
        suffix_offset = self._next_context
        map_suffixes = self._pruning.build_index_map(self._lower_level, n - 1)
        discount_table, probs = np.array([0, *discounts]), adjusted_counts.view(np.float32)
        partitions = level.iterate_partitions() if n > 1 else [(slice(None), level.ngrams[:])]
        for (context_span, contexts), (span, ngrams) in zip(
            self._lower_level.iterate_partitions(), partitions, strict=True
        ):
            keep_mask = self._pruning.compute_keep_mask(ngrams, n)
            context_mask = self._pruning.compute_keep_mask(contexts, n - 1)
            backoffs, child_counts = np.ones(len(contexts), "f4"), np.zeros(len(contexts), "i4")
            inputs = ngrams, context_span.start, adjusted_counts[span], keep_mask, discount_table
            _interpolate_probabilities(
                *inputs, self._lower_probs, probs[span], backoffs, child_counts
            )
            self._finish_contexts(backoffs[context_mask], child_counts[context_mask])
            suffixes = suffix_offset + map_suffixes(ngrams["suffix"][keep_mask])
            self._add_nodes(ngrams["word"][keep_mask], suffixes, probs[span][keep_mask])
        self._lower_level, self._lower_probs = level, probs

    def finish_nodes(self) -> StoredArray:
        """Set the fixed values of the root, <s> and the sentinel, and return all nodes."""
        leading_nodes, sentinel = self.nodes[: BEGIN + 2], np.zeros(1, NODE)
        leading_nodes["log_prob"][BEGIN + 1] = leading_nodes["backoff"][ROOT] = 0
        sentinel["first_child"] = len(self.nodes) - 1
        self.nodes[: BEGIN + 2], self.nodes[-1:] = leading_nodes, sentinel
        return self.nodes


def estimate_kneser_ney(
    levels: list[Level], pruning: Pruning, allocator: SpillAllocator
) -> StoredArray:
    """Estimate the model, and return its trie as NODE [ngram_count + 2].

    levels: the counted n-grams of each order. The list is emptied, to save memory.
    pruning: selects the n-grams that are in the trie.
    allocator: provides the array of nodes, which may be spilled to a file.
    """
    builder, fallback_orders = _TrieBuilder(levels, pruning, allocator), []
    last_index: int | None = ROOT
    levels[0].ngrams[:]["occurrences"][BEGIN] = 0  # <s> is never predicted.
    with track_progress("estimating", len(levels), "order") as advance_progress:
        for n in range(1, len(levels) + 1):
            level = levels.pop(0)
            adjusted_counts = compute_adjusted_counts(level, levels[0] if levels else None)
            last_index = find_last_extension(level, last_index)
            discounts = compute_discounts(level, adjusted_counts, last_index)
            if discounts is None and len(adjusted_counts):
                fallback_orders.append(n)
            builder.add_level(n, level, adjusted_counts, discounts or FALLBACK_DISCOUNTS)
            advance_progress(1)
    _log_fallback_orders(fallback_orders)
    return builder.finish_nodes()
