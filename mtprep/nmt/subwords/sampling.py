"""Random segmentations that keep syllables whole: BPE-dropout, and unigram sampling.

Sentencepiece's sampler is unsuitable: its dropout also skips the merges that build syllables, and
the same seed gives a different sample in each process.
"""

import heapq
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import kernel
from mtprep.nmt.subwords.storage import END_ID, FIRST_TEXT_ID, read_algorithm, read_scores
from mtprep.nmt.subwords.units import SPACE_MARK, mark_fragments, split_into_units

Ids = NDArray[np.int64]
# lattice[start, offset] is the id of the piece for units start to start + offset, or -1.
Lattice = NDArray[np.int32]

_LINE_BATCH_SIZE = 500
_ID_BITS = 32


@kernel
def _build_lattice(units: Ids, edges: Ids, piece_ids: Ids, width: int) -> Lattice:
    """Return the lattice, int32 [unit_count, width], by a trie search from each unit.

    units: int64 [unit_count], the id of each unit of the text.
    edges: int64 [edge_count], sorted keys `node << _ID_BITS | unit`. Edge i leads to node i + 1.
    piece_ids: int64 [edge_count], the piece that ends with each edge, or -1.
    width: the maximum number of units in a piece.
    """
    lattice = np.full((len(units), width), -1, np.int32)
    for start in range(len(units)):
        node = 0
        for offset in range(min(width, len(units) - start)):
            key = node << _ID_BITS | units[start + offset]
            edge = int(np.searchsorted(edges, key))
            if edge == len(edges) or edges[edge] != key:
                break
            lattice[start, offset], node = piece_ids[edge], edge + 1
    return lattice


@kernel
def _sample_bpe_dropout(
    lattice: Lattice, scores: NDArray[np.float64], dropout: float, rng: np.random.Generator
) -> Ids:
    """Return the piece ids of a segmentation by BPE-dropout (Provilkov et al. 2020).

    lattice: int32 [unit_count, width].
    scores: float64 [piece_count]. Merges with higher scores are applied first.
    dropout: the probability of skipping each merge, drawn from `rng`.
    """
    length, width = lattice.shape
    # A doubly linked list of symbols, indexed by start position. A merged symbol has end 0.
    ends, previous_starts = np.arange(1, length + 1), np.arange(-1, length - 1)
    merge_heap = [(0.0, 0, 0) for _ in range(0)]

    def push_merge(start: int) -> None:
        if start >= 0 and ends[start] < length:
            end = ends[ends[start]]
            if end - start <= width and lattice[start, end - start - 1] >= 0:
                heapq.heappush(merge_heap, (-scores[lattice[start, end - start - 1]], start, end))

    for start in range(length):
        push_merge(start)
    while merge_heap:
        _, start, end = heapq.heappop(merge_heap)
        middle = ends[start]
        if 0 < middle < end and ends[middle] == end and rng.random() >= dropout:
            ends[start], ends[middle] = end, 0
            if end < length:
                previous_starts[end] = start
            push_merge(previous_starts[start])
            push_merge(start)
    return np.array(
        [np.int64(lattice[index, ends[index] - index - 1]) for index in np.flatnonzero(ends)]
    )


@kernel
def _sample_unigram_path(
    lattice: Lattice, scores: NDArray[np.float64], alpha: float, rng: np.random.Generator
) -> Ids:
    """Return the piece ids of a path sampled with `rng` from the unigram model (Kudo 2018).

    lattice: int32 [unit_count, width].
    scores: float64 [piece_count], log probabilities.
    alpha: paths are drawn in proportion to their probability to this power.
    """
    length, width = lattice.shape
    # The log of the total weight of all paths from each position to the end.
    backward = np.full(length + 1, -np.inf)
    backward[length] = 0
    for start in range(length - 1, -1, -1):
        for offset in range(width):
            piece = lattice[start, offset]
            if piece >= 0:
                log_weight = alpha * scores[piece] + backward[start + offset + 1]
                backward[start] = np.logaddexp(backward[start], log_weight)
    path = np.empty(length, np.int64)
    start = count = 0
    while start < length:
        remaining_mass, selected_offset = rng.random(), 0
        for offset in range(width):
            piece = lattice[start, offset]
            if remaining_mass >= 0 and piece >= 0:
                remaining_mass -= np.exp(
                    alpha * scores[piece] + backward[start + offset + 1] - backward[start]
                )
                selected_offset = offset
        path[count] = lattice[start, selected_offset]
        start, count = start + selected_offset + 1, count + 1
    return path[:count]


def _compute_unigram_alpha(dropout: float) -> float:
    """Return the unigram alpha for `dropout`. At 0.1, it adds about as many pieces as in BPE."""
    return (1 - dropout) / (1 + 25 * dropout)


def _build_trie(units_by_id: Sequence[tuple[int, ...]]) -> tuple[Ids, Ids]:
    """Return `edges` and `piece_ids` for `_build_lattice`, from the units of each piece by id."""
    ids = {units: id_ for id_, units in enumerate(units_by_id)}
    prefixes = {units[:size] for units in units_by_id for size in range(1, len(units) + 1)}
    # Numbering the nodes in breadth-first order makes the edge keys sorted.
    sorted_prefixes = sorted(prefixes, key=lambda prefix: (len(prefix), prefix))
    nodes = {prefix: node for node, prefix in enumerate([(), *sorted_prefixes])}
    edges = [nodes[prefix[:-1]] << _ID_BITS | prefix[-1] for prefix in sorted_prefixes]
    piece_ids = [ids.get(prefix, -1) for prefix in sorted_prefixes]
    return np.array(edges, np.int64), np.array(piece_ids, np.int64)


class Sampler:
    """Resamples segmentations by the serialised sentencepiece model `model_proto`.

    `include_space` is as for `split_into_units`.
    """

    def __init__(self, model_proto: bytes, include_space: bool) -> None:
        scores = read_scores(model_proto)
        texts = [piece.replace(SPACE_MARK, " ") for piece in scores]
        ids = {text: id_ for id_, text in enumerate(texts, FIRST_TEXT_ID)}
        # Each piece as the ids of its units. Bytes and syllable fragments are single units.
        self._units_by_id: list[tuple[int, ...]] = [(id_,) for id_ in range(FIRST_TEXT_ID)]
        for text, is_fragment in zip(texts, mark_fragments(texts), strict=True):
            units = [text] if is_fragment else split_into_units(text, include_space)
            self._units_by_id.append(tuple(map(ids.__getitem__, units)))
        self._trie, self._width = _build_trie(self._units_by_id), max(map(len, self._units_by_id))
        self._scores = np.array([0.0] * FIRST_TEXT_ID + [*scores.values()])
        self._is_bpe = read_algorithm(model_proto) == "bpe"

    def sample_segmentations(
        self, rows: Sequence[Sequence[int]], dropout: float, seed: int
    ) -> list[list[int]]:
        """Return a random segmentation of each of the id `rows`, given `dropout` and `seed`."""
        rng = np.random.default_rng(seed % 2**64)
        sampled_rows = []
        for start in range(0, len(rows), _LINE_BATCH_SIZE):
            batch = rows[start : start + _LINE_BATCH_SIZE]
            ids = chain.from_iterable([*row, END_ID] for row in batch)
            units = np.fromiter(
                chain.from_iterable(map(self._units_by_id.__getitem__, ids)), np.int64
            )
            lattice = _build_lattice(units, *self._trie, self._width)
            if self._is_bpe:
                path = _sample_bpe_dropout(lattice, self._scores, float(dropout), rng)
            else:
                path = _sample_unigram_path(
                    lattice, self._scores, float(_compute_unigram_alpha(dropout)), rng
                )
            ends = [-1, *np.flatnonzero(path == END_ID)]
            sampled_rows += [
                path[previous_end + 1 : end].tolist() for previous_end, end in pairwise(ends)
            ]
        return sampled_rows
