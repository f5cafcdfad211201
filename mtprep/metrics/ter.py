"""TER (Snover et al., 2006): the edits, including block shifts, that produce the reference.

Shifts are selected greedily. The limits and the tie-breaking order are those of tercom and
sacrebleu, and each of them affects the score.
"""

import math
from typing import NamedTuple

import numpy as np

from mtprep.kernels.jit import int64, kernel, leaf_kernel
from mtprep.kernels.ragged import Array, Ragged
from mtprep.metrics.base import (
    Floats,
    Metric,
    Texts,
    compute_reference_mask,
    count_sentences,
    divide_or_zero,
)
from mtprep.metrics.symbols import hash_words

_MAX_SHIFT_SIZE, _MAX_SHIFT_DISTANCE, _MAX_SHIFT_CANDIDATES = 10, 50, 1000
_BAND_WIDTH = 25  # The maximum distance of an alignment from the diagonal.
_INFINITE_COST = 30_000


class _Alignment(NamedTuple):
    """An edit-distance alignment. Element i of each array describes the first i words.

    errors: int64 [hypothesis_length + 1], the cumulative count of wrong hypothesis words.
    reference_errors: int64 [reference_length + 1], the same for unmatched reference words.
    destinations: int64 [reference_length + 1], the number of hypothesis words that are consumed
        with the first i reference words, which is where a shift can put reference word i.
    """

    errors: Array
    reference_errors: Array
    destinations: Array


@leaf_kernel
def _compute_edit_distance(words: Array, reference: Array, costs: Array, prefix_length: int) -> int:
    """Return the banded Levenshtein distance between the word hashes `words` and `reference`.

    costs: int16 [len(words) + 1, len(reference) + 1], the dynamic programming table. The rows up
        to `prefix_length` must be valid already, and the others are filled near the diagonal.
    """
    length_ratio = len(reference) / max(len(words), 1)
    band = (
        math.ceil(length_ratio / 2 + _BAND_WIDTH) if length_ratio / 2 > _BAND_WIDTH else _BAND_WIDTH
    )
    for row in range(prefix_length + 1, len(words) + 1):
        previous_row, current_row, word = costs[row - 1], costs[row], words[row - 1]
        diagonal = math.floor(row * length_ratio)
        end = len(current_row) if row == len(words) else min(diagonal + band, len(current_row))
        left_cost = current_row[0] = previous_row[0] + 1 if diagonal <= band else _INFINITE_COST
        for position in range(max(diagonal - band, 1) - 1, end - 1):
            left, column = np.uint64(position), np.uint64(position + 1)
            cost = min(previous_row[left] + (word != reference[left]), previous_row[column] + 1)
            left_cost = current_row[column] = min(min(cost, _INFINITE_COST), left_cost + 1)
    return int(costs[-1, -1])


@kernel
def _backtrace_alignment(words: Array, reference: Array, costs: Array) -> _Alignment:
    """Return the alignment of `words` and `reference`, from their filled table `costs`."""
    errors, reference_errors = (
        np.zeros(len(words) + 1, np.int64),
        np.zeros(len(reference) + 1, np.int64),
    )
    destinations = np.zeros(len(reference) + 1, np.int64)
    row, column = len(words), len(reference)
    while row or column:
        is_mismatch = row > 0 and column > 0 and words[row - 1] != reference[column - 1]
        if row and column and costs[row, column] == costs[row - 1, column - 1] + is_mismatch:
            errors[row], reference_errors[column], destinations[column] = (
                is_mismatch,
                is_mismatch,
                row,
            )
            row, column = row - 1, column - 1
        elif row and (not column or costs[row, column] == costs[row - 1, column] + 1):
            errors[row] = 1
            row -= 1
        else:
            reference_errors[column], destinations[column] = 1, row
            column -= 1
    return _Alignment(np.cumsum(errors), np.cumsum(reference_errors), destinations)


@leaf_kernel
def _apply_shift(words: Array, start: int, size: int, destination: int, shifted: Array) -> int:
    """Copy `words` to `shifted`, with the block `words[start:start + size]` at `destination`.

    Return the length of the unchanged prefix.
    """
    # A destination within or next to the block is an index into the words without the block.
    new_start = (
        destination - size if destination > start + size else min(destination, len(words) - size)
    )
    for position in range(len(words)):
        index = position - size * (position >= new_start)
        is_in_block = new_start <= position < new_start + size
        shifted[position] = words[
            start + position - new_start if is_in_block else index + size * (index >= start)
        ]
    return min(start, new_start)


@leaf_kernel
def _is_shift_candidate(alignment: _Alignment, start: int, match_start: int, size: int) -> bool:
    """Return whether to try shifting the `size` words at `start` to their match in the reference.

    The block and its match at `match_start` must both contain an error in `alignment`, and the
    match must not be aligned inside the block.
    """
    errors, reference_errors, destinations = alignment
    has_errors = (
        errors[start + size] > errors[start]
        and reference_errors[match_start + size] > reference_errors[match_start]
    )
    return has_errors and not start < destinations[match_start + 1] <= start + size


@kernel
def _find_best_shift(
    words: Array, reference: Array, costs: Array, candidate_count: int
) -> tuple[tuple[int, int, int, int], int]:
    """Find the shift of `words` that most reduces the edit distance to `reference`.

    Return the maximum (gain, size, -start, -destination), and `candidate_count` plus the number of
    shifts that were tried. `costs` is the table of `_compute_edit_distance`.
    """
    distance = _compute_edit_distance(words, reference, costs, int64(0))
    alignment, shifted = _backtrace_alignment(words, reference, costs), np.empty_like(words)
    # The rows of `costs` up to `valid_rows` are those of the unshifted `words`.
    best, valid_rows = (0, 0, 0, 0), len(words)
    for start in range(len(words)):
        search_end = min(start + _MAX_SHIFT_DISTANCE + 1, len(reference))
        for match_start in range(max(start - _MAX_SHIFT_DISTANCE, 0), search_end):
            max_size = min(_MAX_SHIFT_SIZE, len(words) - start, len(reference) - match_start)
            for size in range(1, max_size + 1):
                if words[start + size - 1] != reference[match_start + size - 1]:
                    break
                if not _is_shift_candidate(alignment, start, match_start, size):
                    continue
                for index in range(match_start, match_start + size + 1):
                    destination = alignment.destinations[index]
                    if index == match_start or destination != alignment.destinations[index - 1]:
                        prefix_length = _apply_shift(words, start, size, destination, shifted)
                        new_distance = _compute_edit_distance(
                            shifted, reference, costs, min(valid_rows, prefix_length)
                        )
                        if (distance - new_distance, size, -start, -destination) > best:
                            best = distance - new_distance, size, -start, -destination
                        valid_rows, candidate_count = prefix_length, candidate_count + 1
                if candidate_count >= _MAX_SHIFT_CANDIDATES:
                    return best, candidate_count
    return best, candidate_count


@kernel
def _count_edits(hypotheses: Ragged, references: Ragged) -> Array:
    """Return the edits from each row of `hypotheses` to `references`, as float64 [row_count]."""
    edits = np.zeros(len(hypotheses.starts) - 1)
    for row in range(len(edits)):
        words = hypotheses.values[hypotheses.starts[row] : hypotheses.starts[row + 1]].copy()
        reference = references.values[references.starts[row] : references.starts[row + 1]]
        costs = np.full((len(words) + 1, len(reference) + 1), _INFINITE_COST, np.int16)
        for column in range(len(reference) + 1):
            costs[0, column] = column
        candidate_count = int64(0)
        while True:
            (gain, size, negated_start, negated_destination), candidate_count = _find_best_shift(
                words, reference, costs, candidate_count
            )
            if gain <= 0 or candidate_count >= _MAX_SHIFT_CANDIDATES:
                break
            _apply_shift(words.copy(), -negated_start, size, -negated_destination, words)
            edits[row] += 1
        edits[row] += _compute_edit_distance(words, reference, costs, int64(0))
    return edits


class Ter(Metric):
    """TER, in edits per 100 reference tokens."""

    max_tokens = 5000  # The cost table is quadratic in the sentence length.

    def statistics(self, systems: Texts, references: Texts) -> Floats:
        """Return float64 [system_count, sentence_count, 2] for `systems` against `references`.

        The columns are the minimum edit count over the references, and their mean length.
        """
        statistics = np.empty((len(systems), count_sentences(systems, references), 2))
        reference_words = [hash_words(lines, lower=True) for lines in references]
        lengths = np.array([reference.lengths for reference in reference_words])
        reference_mask = compute_reference_mask(lengths)
        for lines, rows in zip(systems, statistics, strict=True):
            system = hash_words(lines, lower=True)
            edits = np.array([_count_edits(system, reference) for reference in reference_words])
            rows[:, 0] = edits.min(axis=0, initial=np.inf, where=reference_mask)
            rows[:, 1] = lengths.mean(axis=0, where=reference_mask)
        return statistics

    def score(self, totals: Floats) -> Floats:
        """Return TER for the summed statistics `totals` (float64 [..., 2])."""
        edits, length = totals[..., 0], totals[..., 1]
        return 100 * np.where(length > 0, divide_or_zero(edits, length), edits > 0)
