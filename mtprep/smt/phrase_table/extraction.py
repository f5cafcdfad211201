"""Extraction of the phrase pairs that are consistent with a word alignment, with orientations."""

from typing import NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.kernels.jit import kernel, leaf_kernel
from mtprep.kernels.ragged import Array, Ragged
from mtprep.smt.alignment.links import Links
from mtprep.smt.phrase_table.reordering import (
    CONTEXT_COUNT,
    DISCONTINUOUS_LEFT,
    DISCONTINUOUS_RIGHT,
    MONOTONE,
    SWAP,
)

MAX_OCCURRENCES = 2_000_000_000

# One occurrence of a phrase pair. The starts are token indices in the whole corpus.
OCCURRENCE = np.dtype(
    [
        ("source_start", "i4"),
        ("target_start", "i4"),
        ("source_length", "u1"),
        ("target_length", "u1"),
        ("orientations", "u1", (CONTEXT_COUNT,)),
    ]
)


class _SentencePair(NamedTuple):
    """An alignment matrix. Words start at position 1; the sentence boundaries are also linked."""

    matrix: Array  # bool [source_length + 2, target_length + 2]
    # int64 [source_length + 2, 2] the minimum and maximum linked target position of each source
    # word. For an unaligned word, the minimum is past the end and the maximum is -1.
    source_ranges: Array
    target_ranges: Array  # int64 [target_length + 2, 2] the same for each target word


@kernel
def _build_sentence_pair(links: Array, source_length: int, target_length: int) -> _SentencePair:
    """Build the matrix of `links` (int32 [link_count, 2]) for sentences of these lengths."""
    matrix = np.zeros((source_length + 2, target_length + 2), np.bool_)
    source_ranges, target_ranges = (
        np.empty((source_length + 2, 2), np.int64),
        np.empty((target_length + 2, 2), np.int64),
    )
    source_ranges[:, 0], source_ranges[:, 1] = target_length + 2, -1
    target_ranges[:, 0], target_ranges[:, 1] = source_length + 2, -1
    for index in range(-2, len(links)):  # -2 and -1 are the links of the sentence boundaries.
        if index < 0:
            source, target = (0, 0) if index == -2 else (source_length + 1, target_length + 1)
        else:
            source, target = links[index, 0] + 1, links[index, 1] + 1
        matrix[source, target] = True
        source_ranges[source, 0] = min(source_ranges[source, 0], target)
        source_ranges[source, 1] = max(source_ranges[source, 1], target)
        target_ranges[target, 0] = min(target_ranges[target, 0], source)
        target_ranges[target, 1] = max(target_ranges[target, 1], source)
    return _SentencePair(matrix, source_ranges, target_ranges)


@kernel
def _find_consistent_blocks(
    pair: _SentencePair, max_length: int
) -> list[tuple[int, int, int, int]]:
    """Return the consistent blocks of `pair` that have up to `max_length` words on each side.

    A block is consistent if it contains a link and none of its words is linked outside it. Each is
    (min_target, max_target, min_source, max_source), inclusive; both source bounds are aligned.
    """
    blocks = []
    target_length = len(pair.target_ranges) - 2
    for min_target in range(1, target_length + 1):
        min_source, max_source = len(pair.source_ranges), -1
        for max_target in range(min_target, min(min_target + max_length, target_length + 1)):
            min_source, max_source = (
                min(min_source, pair.target_ranges[max_target, 0]),
                max(max_source, pair.target_ranges[max_target, 1]),
            )
            is_consistent = 0 <= max_source - min_source < max_length
            source = min_source
            while is_consistent and source <= max_source:
                is_consistent = (
                    min_target <= pair.source_ranges[source, 0]
                    and pair.source_ranges[source, 1] <= max_target
                )
                source += 1
            if is_consistent:
                blocks.append((min_target, max_target, min_source, max_source))
    return blocks


@leaf_kernel
def _extend_source_span(pair: _SentencePair, min_source: int, max_source: int) -> tuple[int, int]:
    """Extend the inclusive span `min_source` to `max_source` over adjacent unaligned words."""
    while pair.source_ranges[min_source - 1, 1] < 0:
        min_source -= 1
    while pair.source_ranges[max_source + 1, 1] < 0:
        max_source += 1
    return min_source, max_source


@kernel
def _find_block_corners(pair: _SentencePair) -> Array:
    """Mark the corners of the consistent blocks of `pair`, of any size.

    The result is bool [is maximum target, is maximum source, source position, target position].
    """
    corners = np.zeros((2, 2, *pair.matrix.shape), np.bool_)
    for min_target, max_target, min_source, max_source in _find_consistent_blocks(
        pair, pair.matrix.size
    ):
        extended_min, extended_max = _extend_source_span(pair, min_source, max_source)
        for side, target in enumerate((min_target, max_target)):
            corners[side, 0, extended_min : min_source + 1, target] = True
            corners[side, 1, max_source : extended_max + 1, target] = True
    return corners


@leaf_kernel
def _classify_orientations(
    pair: _SentencePair,
    corners: Array,
    monotone_source: int,
    swap_source: int,
    target: int,
    step: int,
) -> tuple[int, int]:
    """Return a phrase's word-based and hierarchical orientation towards one of its neighbours.

    corners: from `_find_block_corners`.
    monotone_source, swap_source: the source position that a monotone or a swapped neighbour has.
    target: the target position next to the phrase, before it if `step` is -1 and after it if 1.
    """
    is_monotone, is_swap = pair.matrix[monotone_source, target], pair.matrix[swap_source, target]
    is_before = int(step < 0)
    aligned_target = target
    while pair.target_ranges[aligned_target, 1] < 0:
        aligned_target += step
    discontinuous = (
        DISCONTINUOUS_RIGHT
        if (pair.target_ranges[aligned_target, 0] - monotone_source) * step >= 0
        else DISCONTINUOUS_LEFT
    )
    word_based = discontinuous if is_monotone == is_swap else MONOTONE if is_monotone else SWAP
    if word_based == MONOTONE or corners[is_before, is_before, monotone_source, target]:
        return word_based, MONOTONE
    return word_based, (
        SWAP
        if word_based == SWAP or corners[is_before, 1 - is_before, swap_source, target]
        else discontinuous
    )


@kernel
def _extract_from_sentence(
    pair: _SentencePair, max_length: int, source_start: int, target_start: int, occurrences: Array
) -> int:
    """Write the phrase pairs of `pair` to `occurrences` until it is full, and count all of them.

    `source_start` and `target_start` are the corpus indices of the two sentences' first tokens.
    """
    corners = _find_block_corners(pair)
    count = 0
    for min_target, max_target, min_source, max_source in _find_consistent_blocks(pair, max_length):
        extended_min, extended_max = _extend_source_span(pair, min_source, max_source)
        for left in range(max(extended_min, max_source - max_length + 1), min_source + 1):
            for right in range(max_source, min(extended_max + 1, left + max_length)):
                count += 1
                if count > len(occurrences):
                    continue
                record = occurrences[count - 1]
                record["source_start"], record["source_length"] = (
                    source_start + left - 1,
                    right - left + 1,
                )
                record["target_start"], record["target_length"] = (
                    target_start + min_target - 1,
                    max_target - min_target + 1,
                )
                orientations = record["orientations"]
                orientations[0], orientations[2] = _classify_orientations(
                    pair, corners, left - 1, right + 1, min_target - 1, -1
                )
                orientations[1], orientations[3] = _classify_orientations(
                    pair, corners, right + 1, left - 1, max_target + 1, 1
                )
    return count


@kernel
def _extract_from_corpus(
    source_starts: Array, target_starts: Array, links: Links, max_length: int, occurrences: Array
) -> int:
    """Write the corpus's phrase pairs to `occurrences` until it is full, and count all of them.

    source_starts, target_starts: int64 [sentence_count + 1], the token offsets of the sentences.
    """
    count = 0
    for row in range(len(source_starts) - 1):
        row_links = links.values[links.starts[row] : links.starts[row + 1]]
        pair = _build_sentence_pair(
            row_links,
            source_starts[row + 1] - source_starts[row],
            target_starts[row + 1] - target_starts[row],
        )
        count += _extract_from_sentence(
            pair, max_length, source_starts[row], target_starts[row], occurrences[count:]
        )
    return count


def extract_phrase_pairs(sources: Ragged, targets: Ragged, links: Links, max_length: int) -> Array:
    """Return an OCCURRENCE for each phrase pair in `sources` and `targets`.

    A pair is consistent with `links`, and has up to `max_length` words on each side.
    """
    arguments = sources.starts, targets.starts, links, max_length
    count = _extract_from_corpus(*arguments, np.empty(0, OCCURRENCE))
    if count > MAX_OCCURRENCES:
        raise MtprepError(
            f"the corpus has {count:,} phrase pairs, and the limit is {MAX_OCCURRENCES:,}. "
            f"Use a max_phrase_length below {max_length}"
        )
    occurrences = np.empty(count, OCCURRENCE)
    _extract_from_corpus(*arguments, occurrences)
    return occurrences
