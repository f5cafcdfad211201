"""Word confidence: the marginal probability of a word's two boundaries and its tag."""

import numpy as np

from mtprep.kernels.jit import float_kernel, kernel
from mtprep.tagging.model import Model
from mtprep.tagging.sequence.constraints import (
    BOUNDARY,
    JOINED,
    MAX_SEQUENCE_LENGTH,
    BoundaryConstraints,
    Layout,
)
from mtprep.tagging.sequence.forward_backward import (
    MIN_LOG_POTENTIAL,
    Floats,
    Trellis,
    make_trellis,
    run_forward_backward,
)
from mtprep.tagging.sequence.labels import (
    END,
    POSITION_COUNT,
    SINGLE,
    Labels,
    Transitions,
    get_within_row,
)
from mtprep.tagging.sequence.viterbi import Scores


@float_kernel
def _set_potentials(
    scores: Scores,
    constraints: BoundaryConstraints,
    tag_count: int,
    inverse_temperature: float,
    potentials: Floats,
) -> None:
    """Fill `potentials` [unit_count, label_count] from `scores`, of the same shape.

    Labels that `constraints` rule out, and padding labels, get a potential of 0.
    """
    width = scores.shape[1] // POSITION_COUNT
    for unit in range(len(scores)):
        constraint = constraints[unit + 1] if unit + 1 < len(scores) else BOUNDARY
        max_score = -np.inf
        for label in range(scores.shape[1]):
            is_final = SINGLE <= label // width <= END
            is_legal = label % width < tag_count and constraint != (
                JOINED if is_final else BOUNDARY
            )
            potentials[unit, label] = is_legal
            max_score = max(max_score, scores[unit, label]) if is_legal else max_score
        for label in range(scores.shape[1]):
            log_potential = min(0, (scores[unit, label] - max_score) * inverse_temperature)
            potentials[unit, label] *= np.exp(max(log_potential, MIN_LOG_POTENTIAL))


@float_kernel
def _compute_word_probabilities(
    trellis: Trellis, within: Floats, labels: Labels, confidences: Floats
) -> None:
    """Write the probability of each word in `labels` to `confidences`, at its last unit.

    `run_forward_backward` must have run on `trellis`, which leaves the potentials scaled.
    """
    width, probability = within.shape[1], 1.0
    for unit, label in enumerate(labels):
        if label < END * width:
            probability = trellis.alpha[unit, label]
        else:
            within_row = get_within_row(labels[unit - 1], label, width)
            probability *= within[within_row, label % width] * trellis.potentials[unit, label]
        confidences[unit] = min(1.0, probability * trellis.beta[unit, label])


@kernel
def _compute_confidences(
    scores: Scores,
    layout: Layout,
    labels: Labels,
    exp_transitions: Transitions,
    tag_count: int,
    inverse_temperature: float,
) -> Floats:
    """Run forward-backward on each sequence of `layout`. See `compute_word_confidences`."""
    trellis = make_trellis(min(len(labels), MAX_SEQUENCE_LENGTH), scores.shape[1])
    unused_counts = Transitions(
        np.empty_like(exp_transitions.between), np.empty_like(exp_transitions.within)
    )
    confidences = np.zeros(len(labels), np.float32)
    for sequence in range(len(layout.sequence_spans)):
        start, end = (
            int(layout.sequence_spans[sequence, 0]),
            int(layout.sequence_spans[sequence, 1]),
        )
        _set_potentials(
            scores[start:end],
            layout.boundary_constraints[start:],
            tag_count,
            inverse_temperature,
            trellis.potentials,
        )
        run_forward_backward(trellis, end - start, exp_transitions, unused_counts)
        _compute_word_probabilities(
            trellis, exp_transitions.within, labels[start:end], confidences[start:end]
        )
    return confidences


def compute_word_confidences(
    model: Model, scores: Scores, layout: Layout, labels: Labels
) -> Floats:
    """Return float32 [unit_count], with each word's probability at the index of its last unit.

    model: gives the transition scores and the temperature.
    scores: int16 [unit_count, label_count].
    layout: the boundary constraints and sequence spans.
    labels: uint16 [unit_count], which define the words.
    """
    inverse_temperature = model.inverse_temperature
    log_transitions = (
        np.clip(matrix * inverse_temperature, MIN_LOG_POTENTIAL, -MIN_LOG_POTENTIAL)
        for matrix in model.transitions
    )
    exp_transitions = Transitions(
        *(np.exp(matrix).astype(np.float32) for matrix in log_transitions)
    )
    return _compute_confidences(
        scores, layout, labels, exp_transitions, len(model.tags), inverse_temperature
    )
