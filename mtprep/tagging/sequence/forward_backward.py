"""The forward-backward algorithm over legal label sequences, in scaled probabilities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import float_kernel, kernel
from mtprep.kernels.simd import SIMD_WIDTH, load_vector, maximum, reduce_sum, store_vector
from mtprep.tagging.sequence.labels import (
    BEGIN,
    BEGIN_TO_END,
    BEGIN_TO_INSIDE,
    END,
    INSIDE,
    INSIDE_TO_END,
    INSIDE_TO_INSIDE,
    SINGLE,
    Labels,
    Transitions,
    get_within_row,
)

Floats = NDArray[np.float32]

# Products of much smaller values would be denormal, which processors multiply very slowly.
MIN_PROBABILITY = np.float32(1e-12)
MIN_LOG_POTENTIAL = np.float32(-25)

_WITHIN_WORD_TRANSITIONS = (
    (BEGIN_TO_END, BEGIN, END),
    (BEGIN_TO_INSIDE, BEGIN, INSIDE),
    (INSIDE_TO_END, INSIDE, END),
    (INSIDE_TO_INSIDE, INSIDE, INSIDE),
)


class Trellis(NamedTuple):
    """The forward-backward arrays of one sequence, each float32 [unit_count, label_count]."""

    potentials: Floats  # exp(label score); `run_forward_backward` rescales it in place.
    alpha: Floats
    beta: Floats  # Scaled so that alpha * beta is the label's marginal probability.


@kernel
def make_trellis(unit_count: int, label_count: int) -> Trellis:
    """Return a trellis of zeros, whose arrays have shape [unit_count, label_count]."""
    shape = (unit_count, label_count)
    return Trellis(
        np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    )


@float_kernel
def _run_forward_pass(trellis: Trellis, unit_count: int, exp_transitions: Transitions) -> None:
    """Fill `trellis.alpha`, and divide each unit's potentials by its scaling factor."""
    potentials, alpha, _ = trellis
    between, within = exp_transitions
    width = within.shape[1]
    for unit in range(unit_count):
        alpha[unit] = 0
        for start in range(0, 2 * width, SIMD_WIDTH):
            incoming = load_vector(between, 2 * width, start) * (unit == 0)
            for previous in range(2 * width if unit > 0 else 0):
                weight = alpha[np.uint64(unit - 1), np.uint64(width + previous)]
                incoming += load_vector(between, previous, start) * weight
            store_vector(alpha, unit, start, incoming)
        for tag in range(0, width if unit > 0 else 0, SIMD_WIDTH):
            for within_row, source, target in _WITHIN_WORD_TRANSITIONS:
                incoming = load_vector(alpha, unit - 1, source * width + tag) * load_vector(
                    within, within_row, tag
                )
                label = target * width + tag
                store_vector(alpha, unit, label, load_vector(alpha, unit, label) + incoming)
        if unit == unit_count - 1:
            potentials[unit, : SINGLE * width] = potentials[unit, INSIDE * width :] = 0

        scaling_factor = np.float32(0)
        for label in range(0, alpha.shape[1], SIMD_WIDTH):
            scaling_factor += reduce_sum(
                load_vector(alpha, unit, label) * load_vector(potentials, unit, label)
            )
        for label in range(0, alpha.shape[1], SIMD_WIDTH):
            scaled = load_vector(potentials, unit, label) / scaling_factor
            store_vector(potentials, unit, label, scaled)
            store_vector(
                alpha,
                unit,
                label,
                maximum(load_vector(alpha, unit, label) * scaled, MIN_PROBABILITY),
            )


@float_kernel
def _run_backward_pass(
    trellis: Trellis, unit_count: int, exp_transitions: Transitions, expected_counts: Transitions
) -> None:
    """Fill `trellis.beta`, and add each transition's posterior to `expected_counts`."""
    potentials, alpha, beta = trellis
    between, within = exp_transitions
    width = within.shape[1]
    beta[:unit_count] = MIN_PROBABILITY
    beta[unit_count - 1, SINGLE * width : INSIDE * width] = 1
    for unit in range(unit_count - 1, -1, -1):
        for start in range(0, 2 * width, SIMD_WIDTH):
            outgoing = load_vector(beta, unit, start) * load_vector(potentials, unit, start)
            for previous in range(2 * width if unit > 0 else 0):
                final_label = np.uint64(width + previous)
                product = outgoing * load_vector(between, previous, start)
                beta[np.uint64(unit - 1), final_label] += reduce_sum(product)
                product *= alpha[np.uint64(unit - 1), final_label]
                store_vector(
                    expected_counts[0],
                    previous,
                    start,
                    load_vector(expected_counts[0], previous, start) + product,
                )
            if unit == 0:
                store_vector(
                    expected_counts[0],
                    2 * width,
                    start,
                    outgoing * load_vector(between, 2 * width, start),
                )
        for tag in range(0, width if unit > 0 else 0, SIMD_WIDTH):
            for within_row, source, target in _WITHIN_WORD_TRANSITIONS:
                source_label, target_label = source * width + tag, target * width + tag
                product = load_vector(beta, unit, target_label) * load_vector(
                    potentials, unit, target_label
                )
                product *= load_vector(within, within_row, tag)
                store_vector(
                    beta,
                    unit - 1,
                    source_label,
                    load_vector(beta, unit - 1, source_label) + product,
                )
                product *= load_vector(alpha, unit - 1, source_label)
                store_vector(
                    expected_counts[1],
                    within_row,
                    tag,
                    load_vector(expected_counts[1], within_row, tag) + product,
                )


@float_kernel
def run_forward_backward(
    trellis: Trellis, unit_count: int, exp_transitions: Transitions, expected_counts: Transitions
) -> None:
    """Compute the label marginals and expected transition counts of one sequence.

    trellis: has the potentials of `unit_count` units, and receives alpha and beta.
    exp_transitions: float32, exp(transition score).
    expected_counts: float32, overwritten with the expected count of each transition.
    """
    expected_counts.between[:] = 0
    expected_counts.within[:] = 0
    _run_forward_pass(trellis, unit_count, exp_transitions)
    _run_backward_pass(trellis, unit_count, exp_transitions, expected_counts)


@float_kernel
def subtract_observed_counts(labels: Labels, counts: Transitions) -> None:
    """Subtract 1 from `counts` (float32) for each transition in `labels`.

    labels: uint16 [unit_count], one sequence.
    """
    width = counts.within.shape[1]
    counts.between[2 * width, labels[0]] -= 1
    for unit in range(1, len(labels)):
        previous, label = labels[unit - 1], labels[unit]
        if label < END * width:
            counts.between[previous - width, label] -= 1
        else:
            counts.within[get_within_row(previous, label, width), label % width] -= 1
