"""The trie that stores a model's n-grams in one array of nodes, and the lookups on it.

Node 0 is the empty n-gram. The 1-grams follow, by word id, then the 2-grams, and so on. Each order
is sorted by context and then by last word, and a sentinel node ends the array. The n-grams that
extend node i by one word are therefore nodes[i].first_child up to nodes[i + 1].first_child.

A state is the node of the longest suffix of the history that can still affect a score. Histories
with equal states give every continuation the same score, so a decoder can recombine hypotheses on
one integer.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtprep.files.spill import StoredArray
from mtprep.kernels.jit import int64, leaf_kernel
from mtprep.lm.vocabulary import BEGIN

NODE = np.dtype(
    [
        ("word", "<i4"),
        ("first_child", "<i4"),
        ("suffix", "<i4"),  # The node of the longest proper suffix that is in the model.
        ("log_prob", "<f4"),
        ("backoff", "<f4"),
    ]
)
Nodes = NDArray[Any]  # NODE [ngram_count + 2]

ROOT = 0
MAX_ORDER = 32
MAX_NGRAMS = 2_000_000_000
DECIMALS = 7
_MAX_MAGNITUDE = 1e6


@leaf_kernel
def get_candidate_range(nodes: Nodes, context: int, word: int) -> tuple[int, int]:
    """Return the start and size of the range of `nodes` that may hold `context` plus `word`."""
    if context == ROOT:
        return word + 1, 1
    low = nodes[np.uint64(context)]["first_child"]
    return low, nodes[np.uint64(context + 1)]["first_child"] - low


@leaf_kernel
def bisect_candidates(nodes: Nodes, low: int, size: int, word: int) -> tuple[int, int]:
    """Run one branchless step of a binary search for `word` in `nodes[low:low + size]`.

    Return the new `low` and `size`.
    """
    half = size >> 1
    return low + half * (nodes[np.uint64(low + half)]["word"] <= word), size - half


@leaf_kernel
def find_longest_match(nodes: Nodes, context: int, word: int) -> tuple[float, int]:
    """Return log10 p(`word` | `context`), and the index in `nodes` of the n-gram that matched.

    `context` is a node index, and `word` is a word id.
    """
    backoff = 0.0
    while True:
        low, size = get_candidate_range(nodes, context, word)
        while size > 1:
            low, size = bisect_candidates(nodes, low, size, word)
        if size and nodes[low]["word"] == word:
            return backoff + nodes[low]["log_prob"], low
        backoff += nodes[context]["backoff"]
        context = nodes[context]["suffix"]


@leaf_kernel
def score_word(nodes: Nodes, state: int, word: int) -> tuple[float, int]:
    """Return log10 p(`word` | `state`) in the trie `nodes`, and the minimal state after `word`.

    `word` is a word id. `state` is ROOT, or a result of `begin_state` or of this function.
    """
    log_prob, node = find_longest_match(nodes, int64(state), int64(word))
    while (
        nodes[node]["first_child"] == nodes[node + 1]["first_child"] and nodes[node]["backoff"] == 0
    ):
        node = nodes[node]["suffix"]
    return log_prob, node


@leaf_kernel
def begin_state(nodes: Nodes) -> int:
    """Return the state of the trie `nodes` at the start of a sentence, after <s>."""
    return score_word(nodes, int64(ROOT), int64(BEGIN))[1]


def allocate_nodes(counts: list[int]) -> Nodes:
    """Return the nodes for `counts[n - 1]` n-grams of each order n, with zero words and scores.

    The caller must set `first_child` for the n-grams below the highest order.
    """
    nodes = np.zeros(sum(counts) + 2, NODE)
    nodes["first_child"][ROOT] = 1
    nodes["first_child"][-counts[-1] - 1 :] = len(nodes) - 1
    return nodes


def find_order_starts(nodes: StoredArray, order: int) -> list[int]:
    """Return `starts`: the n-grams are `nodes[starts[n]:starts[n + 1]]`, for 0 <= n <= `order`."""
    starts = [ROOT]
    for _ in range(order + 1):
        starts.append(int(nodes[starts[-1] : starts[-1] + 1]["first_child"][0]))
    return starts


@leaf_kernel
def _has_valid_fields(nodes: Nodes, vocabulary_size: int) -> bool:
    """Return whether the links, word ids and scores of all `nodes` are in range."""
    sentinel = len(nodes) - 1
    is_valid = nodes[ROOT]["first_child"] == 1 and nodes[sentinel]["first_child"] == sentinel
    for index in range(1, sentinel):
        node = nodes[index]
        is_valid &= (index < node["first_child"]) & (0 <= node["suffix"] < index)
        is_valid &= (node["first_child"] <= nodes[index + 1]["first_child"]) & (
            0 <= node["word"] < vocabulary_size
        )
        is_valid &= abs(node["log_prob"]) + abs(node["backoff"]) < _MAX_MAGNITUDE
    return bool(is_valid)


def is_valid_trie(nodes: Nodes, order: int, vocabulary_size: int) -> bool:
    """Return whether `nodes` is a trie of `order` over `vocabulary_size` words.

    Kernels can traverse such a trie without an out-of-bounds access or an infinite loop.
    """
    if not (
        1 <= order <= MAX_ORDER
        and len(nodes) >= vocabulary_size + 2
        and _has_valid_fields(nodes, vocabulary_size)
    ):
        return False
    starts = find_order_starts(nodes, order)
    has_all_unigrams = np.array_equal(nodes["word"][1 : starts[2]], np.arange(vocabulary_size))
    return has_all_unigrams and starts[-1] == len(nodes) - 1
