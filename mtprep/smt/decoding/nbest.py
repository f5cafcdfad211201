"""Extraction of the n best distinct translations from the search graph."""

import heapq
from typing import NamedTuple

import numpy as np

from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import int64, kernel, leaf_kernel
from mtprep.kernels.ragged import Array, Ragged
from mtprep.smt.decoding.hypotheses import NONE

_HASH_BASE = np.uint64(0x2545F4914F6CDD1D)


class TextHashes(NamedTuple):
    """Polynomial hashes of byte strings, so that a text's hash is independent of its segmentation.

    hash(a + b) = hash(a) + _HASH_BASE ** len(a) * hash(b), modulo 2 ** 64.
    """

    digests: Array  # uint64 [row_count]
    powers: Array  # uint64 [row_count] _HASH_BASE ** row length


@leaf_kernel
def _hash_rows(texts: Ragged, hashes: TextHashes) -> None:
    """Fill `hashes` from the uint8 rows of `texts`."""
    for row in range(len(hashes.digests)):
        digest, power = np.uint64(0), np.uint64(1)
        for byte in texts.values[texts.starts[row] : texts.starts[row + 1]]:
            digest, power = digest + power * np.uint64(combine_hash(0, byte)), power * _HASH_BASE
        hashes.digests[row], hashes.powers[row] = digest, power


def compute_text_hashes(texts: Ragged) -> TextHashes:
    """Return the polynomial hash of each uint8 row of `texts`."""
    hashes = TextHashes(np.empty(texts.row_count, np.uint64), np.empty(texts.row_count, np.uint64))
    _hash_rows(texts, hashes)
    return hashes


@kernel
def extract_n_best_paths(hypotheses: Array, goal: int, hashes: TextHashes, n_best: int) -> Ragged:
    """Return the best path of each of the `n_best` best texts, as a row of hypothesis indices.

    hypotheses: HYPOTHESIS [hypothesis_count], after the search.
    goal: the index of the best complete hypothesis.
    hashes: the hash of each translation option's text.

    This is A* from `goal` backwards, with a hypothesis's score as an exact heuristic. A path that
    arrives at a hypothesis with a suffix already visited there only yields duplicates, and is
    pruned. Each row is in target order.
    """
    # A queue entry has: the score deficit of its best completion relative to the best path, a
    # tie-breaker for depth-first order, the hypothesis to expand, the index in `steps` of the step
    # after it, and the hash of the suffix.
    queue = [(0.0, 0, goal, NONE, 0)]
    steps = [(NONE, NONE)]  # Linked lists of (hypothesis, index of the next step).
    visited = {0}
    path_hypotheses, starts = [0][:0], [0]  # The slice is an empty list with a known item type.
    while queue and len(starts) <= n_best:
        deficit, _, node, step, suffix_hash = heapq.heappop(queue)
        key = combine_hash(combine_hash(1, node), suffix_hash)
        if key in visited:
            continue
        visited.add(key)
        if node == 0:
            while step != NONE:
                hypothesis_index, step = steps[step]
                path_hypotheses.append(hypothesis_index)
            starts.append(len(path_hypotheses))
            continue
        arc = node
        while arc != NONE:
            hypothesis = hypotheses[arc]
            option = hypothesis["option"]
            steps.append((arc, step))
            heapq.heappush(
                queue,
                (
                    deficit + (hypotheses[node]["score"] - hypothesis["score"]),
                    -len(visited),
                    int64(hypothesis["previous"]),
                    len(steps) - 1,
                    int64(hashes.digests[option] + hashes.powers[option] * np.uint64(suffix_hash)),
                ),
            )
            arc = NONE if n_best == 1 else int64(hypothesis["alternative"])
    return Ragged(np.array(path_hypotheses), np.array(starts))
