"""The trie lookup of `mtprep.lm.trie`, interleaved over many sentences to hide memory latency.

A lookup is a chain of dependent cache misses. Here each query prefetches the node that it needs
next, and the other queries advance while that node is loaded.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import leaf_kernel, prefetch_element
from mtprep.lm.scoring import LOG10_PROB, LOG10_PROB_KNOWN, OOV, TOKENS, ScoreRows
from mtprep.lm.trie import Nodes, bisect_candidates, get_candidate_range
from mtprep.lm.vocabulary import BEGIN, END, UNKNOWN, Ids

_MAX_ACTIVE_QUERIES = 128
# A query scores sentence `row`. It searches `size` nodes, starting at `low`, for the child of
# `context` whose word is `word`, which is ids[position].
_QUERY = np.dtype(
    [(name, np.int64) for name in ("row", "position", "word", "context", "low", "size")]
)
Queries = NDArray[Any]


@leaf_kernel
def _search_candidates(nodes: Nodes, queries: Queries, pending: NDArray[np.int64]) -> None:
    """Run interleaved binary searches until each of `queries` has at most one candidate node.

    pending: int64 [at least query_count], a work array for the indices of unfinished searches.
    """
    pending_count = 0
    for index in range(len(queries)):
        query = queries[index]
        query["low"], query["size"] = get_candidate_range(nodes, query["context"], query["word"])
        prefetch_element(nodes, query["low"] + (query["size"] >> 1))
        prefetch_element(nodes, nodes[query["context"]]["suffix"])
        pending[pending_count] = index
        pending_count += query["size"] > 1
    while pending_count:
        previous_count, pending_count = pending_count, 0
        for slot in range(previous_count):
            query = queries[pending[slot]]
            query["low"], query["size"] = bisect_candidates(
                nodes, query["low"], query["size"], query["word"]
            )
            prefetch_element(nodes, query["low"] + (query["size"] >> 1))
            pending[pending_count] = pending[slot]
            pending_count += query["size"] > 1


@leaf_kernel
def _accumulate_scores(nodes: Nodes, ids: Ids, queries: Queries, rows: ScoreRows) -> int:
    """Add to `rows` each query's log probability, or its back-off weight if it has no match.

    Move the `queries` whose sentences are unfinished to the front, and return their count.
    """
    active_count = 0
    for index in range(len(queries)):
        query = queries[index]
        row, word, node = query["row"], query["word"], nodes[query["low"]]
        is_match = query["size"] > 0 and node["word"] == word
        if is_match:
            score = node["log_prob"]
            is_highest_order = node["first_child"] == len(nodes) - 1 and node["backoff"] == 0
            query["context"] = node["suffix"] if is_highest_order else query["low"]
            rows[row, TOKENS] += 1
            rows[row, OOV] += word == UNKNOWN
        else:
            score = nodes[query["context"]]["backoff"]
            query["context"] = nodes[query["context"]]["suffix"]
        rows[row, LOG10_PROB] += score
        rows[row, LOG10_PROB_KNOWN] += score * (word != UNKNOWN)
        if not (is_match and word == END):
            query["position"] += is_match
            query["word"] = ids[query["position"]]
            prefetch_element(nodes, query["context"])
            prefetch_element(nodes, query["context"] + 1)
            queries[active_count] = query
            active_count += 1
    return active_count


@leaf_kernel
def _run_queries(
    nodes: Nodes,
    ids: Ids,
    start_indices: NDArray[np.intp],
    queries: Queries,
    pending: NDArray[np.int64],
    rows: ScoreRows,
) -> None:
    """Add the scores of every sentence to `rows`. `queries` and `pending` are work arrays.

    start_indices: intp [sentence_count], the index in `ids` after each BEGIN.
    """
    active_count = row = 0
    while active_count or row < len(rows):
        while active_count < len(queries) and row < len(rows):
            query = queries[active_count]
            query["row"], query["context"] = row, BEGIN + 1
            query["position"], query["word"] = start_indices[row], ids[start_indices[row]]
            active_count += 1
            row += 1
        _search_candidates(nodes, queries[:active_count], pending)
        active_count = _accumulate_scores(nodes, ids, queries[:active_count], rows)


def score_sentences(nodes: Nodes, ids: Ids) -> ScoreRows:
    """Score sentences with the trie `nodes`, and return float64 [sentence_count, 4].

    ids: int32 [token_count], the concatenated sentences, each from BEGIN to END.
    """
    start_indices = np.flatnonzero(ids == BEGIN) + 1
    rows = np.zeros((len(start_indices), 4))
    queries = np.empty(_MAX_ACTIVE_QUERIES, _QUERY)
    pending = np.empty(_MAX_ACTIVE_QUERIES, np.int64)
    _run_queries(nodes, ids, start_indices, queries, pending, rows)
    return rows
