"""AdaGrad updates on the CRF's softmax-margin loss, with feature dropout."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import float_kernel, kernel, prefetch_element
from mtprep.kernels.simd import (
    SIMD_WIDTH,
    compute_sqrt,
    copy_aligned_matrix,
    load_vector,
    store_vector,
)
from mtprep.tagging.crf.features import ZERO_ROW_COUNT, Rows
from mtprep.tagging.crf.hash_table import extend_hash
from mtprep.tagging.crf.schemes import ParameterTies, TiedIndices
from mtprep.tagging.sequence.constraints import MAX_SEQUENCE_LENGTH
from mtprep.tagging.sequence.forward_backward import (
    MIN_LOG_POTENTIAL,
    Floats,
    Trellis,
    make_trellis,
    run_forward_backward,
    subtract_observed_counts,
)
from mtprep.tagging.sequence.labels import POSITION_COUNT, Labels, Transitions, compute_padded_width

_LEARNING_RATE = np.float32(0.1)
_MARGIN = 3.0  # The cost added to the score of every label except the gold one.
# A unit whose gold label is more probable than this updates no weight, which saves most writes.
_CONFIDENCE_THRESHOLD = 0.998
_PREFETCH_DISTANCE = 2  # In units.


class Parameters(NamedTuple):
    """A CRF's float32 parameters, or an accumulator of the same shape."""

    weights: Floats  # [row_count, label_count]
    transitions: Transitions


def make_parameters(row_count: int, tag_count: int, value: float) -> Parameters:
    """Return parameters for `row_count` features and `tag_count` tags, all set to `value`."""
    width = compute_padded_width(tag_count)
    weights = copy_aligned_matrix(
        np.broadcast_to(np.float32(value), (row_count, POSITION_COUNT * width))
    )
    shapes = (2 * width + 1, 2 * width), (4, width)
    return Parameters(
        weights, Transitions(*(np.full(shape, value, np.float32) for shape in shapes))
    )


@float_kernel
def _drop_features(rows: Rows, dropout: float, seed: np.uint64, active_rows: Rows) -> None:
    """Copy `rows` to `active_rows`, replacing each with 0 with probability `dropout`."""
    for unit in range(len(rows)):
        for slot in range(rows.shape[1]):
            random_bits = extend_hash(seed, np.uint64(unit * rows.shape[1] + slot)) >> np.uint64(48)
            active_rows[unit, slot] = rows[unit, slot] * (random_bits >= dropout * (1 << 16))


@float_kernel
def _set_potentials(
    weights: Floats,
    ties: ParameterTies,
    rows: Rows,
    labels: Labels,
    tag_count: int,
    dropout: float,
    potentials: Floats,
) -> None:
    """Fill `potentials` [unit_count, label_count] with exp(score + margin), up to a factor."""
    width = weights.shape[1] // POSITION_COUNT
    for unit, gold_label in enumerate(labels):
        for row in rows[min(unit + _PREFETCH_DISTANCE, len(labels) - 1)]:
            for label in range(0, weights.shape[1], SIMD_WIDTH):
                prefetch_element(weights, row * weights.shape[1] + label)
        for label in range(0, weights.shape[1], SIMD_WIDTH):
            score = load_vector(weights, 0, label)
            for slot in range(rows.shape[1]):
                score += load_vector(weights, rows[unit, slot], label)
            store_vector(potentials, unit, label, score * np.float32(1 / (1 - dropout)) + _MARGIN)
        potentials[unit, gold_label] -= _MARGIN
        potentials[unit, ties.labels[gold_label]] = potentials[unit, gold_label]
        max_score = potentials[unit, 0]
        for label in range(weights.shape[1]):
            max_score = max(max_score, potentials[unit, label])
        for label_offset in range(0, weights.shape[1], width):
            for label in range(label_offset, label_offset + tag_count):
                potentials[unit, label] = np.exp(
                    max(potentials[unit, label] - max_score, MIN_LOG_POTENTIAL)
                )
            potentials[unit, label_offset + tag_count : label_offset + width] = 0


@float_kernel
def _tie_gradients(gradient: Floats, tied_indices: TiedIndices) -> None:
    """Give each tied pair the sum of its gradients, so that the parameters stay equal."""
    for index, tied_index in enumerate(tied_indices):
        if index < tied_index:
            gradient[index] = gradient[tied_index] = gradient[index] + gradient[tied_index]


@float_kernel
def _update_weights(
    weights: Floats,
    squared_gradients: Floats,
    ties: ParameterTies,
    rows: Rows,
    labels: Labels,
    trellis: Trellis,
) -> None:
    """Apply an AdaGrad step to the `weights` of `rows`. Overwrites `trellis.potentials`."""
    gradient, alpha, beta = trellis
    for unit, gold_label in enumerate(labels):
        if alpha[unit, gold_label] * beta[unit, gold_label] > _CONFIDENCE_THRESHOLD:
            continue
        for label in range(0, weights.shape[1], SIMD_WIDTH):
            store_vector(
                gradient,
                unit,
                label,
                load_vector(alpha, unit, label) * load_vector(beta, unit, label),
            )
        gradient[unit, gold_label] -= 1
        if ties.has_ties:
            _tie_gradients(gradient[unit], ties.labels)
        for row in rows[unit]:
            for label in range(0, weights.shape[1] if row >= ZERO_ROW_COUNT else 0, SIMD_WIDTH):
                derivative = load_vector(gradient, unit, label)
                squared_sum = load_vector(squared_gradients, row, label) + derivative * derivative
                store_vector(squared_gradients, row, label, squared_sum)
                step = derivative * _LEARNING_RATE / compute_sqrt(squared_sum)
                store_vector(weights, row, label, load_vector(weights, row, label) - step)


@float_kernel
def _update_transitions(
    scores: Floats, squared_gradients: Floats, gradient: Floats, exp_scores: Floats
) -> None:
    """Apply an AdaGrad step to one matrix of `scores`, and keep `exp_scores` up to date."""
    for row in range(scores.shape[0]):
        for column in range(scores.shape[1]):
            derivative = gradient[row, column]
            if abs(derivative) > 1 - _CONFIDENCE_THRESHOLD:
                squared_gradients[row, column] += derivative * derivative
                scores[row, column] -= (
                    _LEARNING_RATE * derivative / np.sqrt(squared_gradients[row, column])
                )
                exp_scores[row, column] = np.exp(scores[row, column])


@kernel
def run_adagrad_steps(
    parameters: Parameters,
    squared_gradients: Parameters,
    ties: ParameterTies,
    rows: Rows,
    labels: Labels,
    sequence_spans: NDArray[np.uint32],
    tag_count: int,
    dropout: float,
    seed: np.uint64,
) -> None:
    """Update `parameters` in place, with one AdaGrad step per sequence, in order.

    squared_gradients: the running sum of each parameter's squared gradients; also updated.
    ties: the parameters that must stay equal.
    rows: uint32 [unit_count, slot_count], the weight rows of each unit's features.
    labels: uint16 [unit_count], the gold labels, which use `tag_count` tags.
    sequence_spans: uint32 [sequence_count, 2].
    dropout, seed: the probability of dropping a feature, and the seed of that choice.
    """
    weights, transitions = parameters
    trellis = make_trellis(MAX_SEQUENCE_LENGTH, weights.shape[1])
    active_rows = np.empty((MAX_SEQUENCE_LENGTH, rows.shape[1]), np.uint32)
    exp_transitions = Transitions(np.exp(transitions.between), np.exp(transitions.within))
    gradient = Transitions(
        np.empty_like(exp_transitions.between), np.empty_like(exp_transitions.within)
    )
    for sequence in range(len(sequence_spans)):
        start, end = sequence_spans[sequence, 0], sequence_spans[sequence, 1]
        gold_labels = labels[start:end]
        _drop_features(rows[start:end], dropout, extend_hash(seed, np.uint64(start)), active_rows)
        _set_potentials(
            weights, ties, active_rows, gold_labels, tag_count, dropout, trellis.potentials
        )
        run_forward_backward(trellis, len(gold_labels), exp_transitions, gradient)
        subtract_observed_counts(gold_labels, gradient)
        if ties.has_ties:
            _tie_gradients(gradient.between.ravel(), ties.between)
            _tie_gradients(gradient.within.ravel(), ties.within)
        _update_weights(weights, squared_gradients.weights, ties, active_rows, gold_labels, trellis)
        for matrix_index in range(2):
            _update_transitions(
                transitions[matrix_index],
                squared_gradients.transitions[matrix_index],
                gradient[matrix_index],
                exp_transitions[matrix_index],
            )
