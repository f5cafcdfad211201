"""Viterbi search over legal label sequences, for label scores from any tagger."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import inline_kernel, int64, leaf_kernel
from mtprep.kernels.simd import (
    DOUBLE_SIMD_WIDTH,
    SIMD_WIDTH,
    copy_aligned_matrix,
    find_element_index,
    load_vector,
    load_wide_vector,
    maximum,
    minimum,
    reduce_max,
    store_vector,
)
from mtprep.tagging.sequence.constraints import BOUNDARY, JOINED, BoundaryConstraints
from mtprep.tagging.sequence.labels import (
    BEGIN,
    BEGIN_TO_END,
    BEGIN_TO_INSIDE,
    END,
    INSIDE,
    INSIDE_TO_END,
    INSIDE_TO_INSIDE,
    POSITION_COUNT,
    SINGLE,
    Labels,
    Transitions,
)

Scores = NDArray[np.int16]

# With label and transition scores inside these limits, every sum fits in 16 bits and a path
# through an IMPOSSIBLE label scores below the best legal path.
MAX_LABEL_SCORE = 2500
MAX_TRANSITION_SCORE = 1000
IMPOSSIBLE = -12000


class Decoder(NamedTuple):
    """Transition scores and constraint bounds, as int16 arrays for SIMD loads."""

    between: Scores
    between_transposed: Scores  # For backtracking.
    within: Scores
    # [3, label_count]: IMPOSSIBLE where the constraint after a unit forbids the label.
    upper_bounds: Scores


def make_decoder(transitions: Transitions, tag_count: int) -> Decoder:
    """Return a decoder for `transitions` that never selects a tag of `tag_count` or above."""
    between, width = (
        copy_aligned_matrix(transitions.between.astype(np.int16)),
        transitions.within.shape[1],
    )
    between[:, np.arange(between.shape[1]) % width >= tag_count] = IMPOSSIBLE
    upper_bounds = np.full((3, POSITION_COUNT, width), -IMPOSSIBLE, np.int16)
    upper_bounds[JOINED, [SINGLE, END]] = upper_bounds[BOUNDARY, [BEGIN, INSIDE]] = IMPOSSIBLE
    within = transitions.within.astype(np.int16)
    return Decoder(
        between,
        copy_aligned_matrix(between.T),
        within,
        copy_aligned_matrix(upper_bounds.reshape(3, -1)),
    )


@inline_kernel
def _score_transition(
    lattice: Scores, step: int, between: Scores, previous: int, label: int
) -> Any:
    """Return the path scores from word-final label `width + previous` to a vector at `label`."""
    score = lattice[np.uint64(step - 1), np.uint64(between.shape[1] // 2 + previous)]
    return load_wide_vector(between, previous, label) + score


@inline_kernel
def _score_word_start(lattice: Scores, step: int, between: Scores, label: int) -> Any:
    """Return the best incoming scores at `step` of the vector of word-initial labels at `label`."""
    best = load_wide_vector(between, between.shape[1], label)
    if step > 0:
        best = best * 0 + IMPOSSIBLE
        for block in range(0, between.shape[1], DOUBLE_SIMD_WIDTH):
            # Unrolled by four, to shorten the dependency chain of the comparisons.
            for offset in range(0, DOUBLE_SIMD_WIDTH, 4):
                scores_0 = _score_transition(lattice, step, between, block + offset, label)
                scores_1 = _score_transition(lattice, step, between, block + offset + 1, label)
                scores_2 = _score_transition(lattice, step, between, block + offset + 2, label)
                scores_3 = _score_transition(lattice, step, between, block + offset + 3, label)
                best = maximum(
                    best, maximum(maximum(scores_0, scores_1), maximum(scores_2, scores_3))
                )
    return best


@inline_kernel
def _score_word_continuation(
    lattice: Scores, step: int, within: Scores, tag: int
) -> tuple[Any, Any]:
    """Return the best incoming scores at `step` of END and INSIDE, for the vector at `tag`."""
    if step == 0:
        impossible = load_vector(within, 0, tag) * 0 + IMPOSSIBLE
        return impossible, impossible
    begin = load_vector(lattice, step - 1, BEGIN * within.shape[1] + tag)
    inside = load_vector(lattice, step - 1, INSIDE * within.shape[1] + tag)
    to_end = load_vector(within, BEGIN_TO_END, tag), load_vector(within, INSIDE_TO_END, tag)
    to_inside = (
        load_vector(within, BEGIN_TO_INSIDE, tag),
        load_vector(within, INSIDE_TO_INSIDE, tag),
    )
    return (
        maximum(begin + to_end[0], inside + to_end[1]),
        maximum(begin + to_inside[0], inside + to_inside[1]),
    )


@inline_kernel
def _store_clamped_scores(
    lattice: Scores, step: int, label: int, scores: Any, upper_bound: Any
) -> Any:
    """Clamp the vector `scores`, store it at `lattice[step, label]`, and return it."""
    scores = minimum(maximum(scores, IMPOSSIBLE), upper_bound)
    store_vector(lattice, step, label, scores)
    return scores


@inline_kernel
def run_viterbi_step(
    decoder: Decoder,
    lattice: Scores,
    incoming_scores: Scores,
    constraints: BoundaryConstraints,
    step: int,
    shift: int,
) -> int:
    """Replace the label scores in `lattice[step]` with best path scores, and return the maximum.

    lattice: int16 [unit_count, label_count], with path scores in the rows before `step`.
    incoming_scores: int16 [unit_count, 2 * width]. Row `step` receives the best incoming score of
        each word-initial label, for `backtrack_labels`.
    constraints: uint8, the boundary constraint before each unit of the sequence.
    shift: the previous step's result, or 0. It is subtracted to keep the scores near 0.
    """
    width, upper_bounds = decoder.within.shape[1], decoder.upper_bounds
    # Labels are masked by the constraint after them, so the best one always has a legal successor.
    constraint = constraints[np.uint64(step + 1)] if step + 1 < len(lattice) else BOUNDARY
    best = int64(IMPOSSIBLE)
    for tag in range(0, width, SIMD_WIDTH):
        label = 2 * tag
        starting = _score_word_start(lattice, step, decoder.between, label)
        store_vector(incoming_scores, step, label, starting)
        starting += load_wide_vector(lattice, step, label) - shift
        starting = _store_clamped_scores(
            lattice, step, label, starting, load_wide_vector(upper_bounds, constraint, label)
        )
        end, inside = _score_word_continuation(lattice, step, decoder.within, tag)
        label = END * width + tag
        end += load_vector(lattice, step, label) - shift
        end = _store_clamped_scores(
            lattice, step, label, end, load_vector(upper_bounds, constraint, label)
        )
        label = INSIDE * width + tag
        inside += load_vector(lattice, step, label) - shift
        inside = _store_clamped_scores(
            lattice, step, label, inside, load_vector(upper_bounds, constraint, label)
        )
        best = max(best, reduce_max(starting), reduce_max(maximum(end, inside)))
    return best


@inline_kernel
def _find_previous_word_end(
    decoder: Decoder, lattice: Scores, incoming_scores: Scores, step: int, initial_label: int
) -> int:
    """Return the lowest word-final label on a best path into `initial_label` at `step`."""
    width, best_index = decoder.within.shape[1], int64(0)
    for block in range(2 * width - DOUBLE_SIMD_WIDTH, -1, -DOUBLE_SIMD_WIDTH):
        scores = load_wide_vector(lattice, step - 1, width + block)
        scores += load_wide_vector(decoder.between_transposed, initial_label, block)
        offset = find_element_index(
            scores, incoming_scores[np.uint64(step), np.uint64(initial_label)]
        )
        best_index = block + offset if offset < DOUBLE_SIMD_WIDTH else best_index
    return int64(width + best_index)


@inline_kernel
def _find_previous_label_in_word(within: Scores, lattice: Scores, step: int, label: int) -> int:
    """Return the BEGIN or INSIDE label on the best path into the non-initial `label` at `step`."""
    width, previous_step = within.shape[1], np.uint64(step - 1)
    is_inside = label >= INSIDE * width
    tag = max(label - (END + is_inside) * width, 0)
    begin, inside = np.uint64(BEGIN * width + tag), np.uint64(INSIDE * width + tag)
    from_begin = lattice[previous_step, begin] + within[BEGIN_TO_END + is_inside, np.uint64(tag)]
    from_inside = lattice[previous_step, inside] + within[INSIDE_TO_END + is_inside, np.uint64(tag)]
    return int64(tag + (BEGIN if from_begin >= from_inside else INSIDE) * width)


@leaf_kernel
def backtrack_labels(
    decoder: Decoder, lattice: Scores, incoming_scores: Scores, labels: Labels
) -> None:
    """Write the best path to `labels`, uint16 [unit_count].

    `run_viterbi_step` must have filled `lattice` and `incoming_scores` for every unit, with the
    same `decoder`.
    """
    width, final_scores = decoder.within.shape[1], lattice[len(lattice) - 1]
    label, best = int64(width), final_scores[width]
    for final_label in range(width, INSIDE * width):
        label, best = (
            final_label if final_scores[final_label] > best else label,
            max(best, final_scores[final_label]),
        )
    for step in range(len(lattice) - 1, 0, -1):
        labels[np.uint64(step)] = label
        # Both predecessors are computed, because a branch here would be unpredictable.
        previous_word_end = _find_previous_word_end(
            decoder, lattice, incoming_scores, step, min(label, END * width - 1)
        )
        previous_in_word = _find_previous_label_in_word(decoder.within, lattice, step, label)
        label = previous_in_word + (previous_word_end - previous_in_word) * (label < END * width)
    labels[0] = label
