"""CRF inference: feature extraction, label scoring and Viterbi search in one kernel."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import (
    entry_kernel,
    inline_kernel,
    int64,
    kernel,
    leaf_kernel,
    prefetch_element,
)
from mtprep.kernels.simd import (
    DOUBLE_SIMD_WIDTH,
    SIMD_WIDTH,
    copy_aligned_matrix,
    load_vector,
    load_wide_vector,
    maximum,
    minimum,
    store_vector,
)
from mtprep.tagging.crf.features import (
    SLOT_COUNT,
    FeatureIndex,
    Rows,
    extract_all_features,
    extract_features,
    make_workspace,
)
from mtprep.tagging.crf.hash_table import make_hash_table
from mtprep.tagging.dictionary import ANY_TAG, ForcedTags
from mtprep.tagging.model import CrfModel
from mtprep.tagging.sequence.constraints import MAX_SEQUENCE_LENGTH, BoundaryConstraints, Layout
from mtprep.tagging.sequence.labels import POSITION_COUNT, Labels
from mtprep.tagging.sequence.viterbi import (
    MAX_LABEL_SCORE,
    Decoder,
    Scores,
    backtrack_labels,
    make_decoder,
    run_viterbi_step,
)
from mtprep.text.characters import Characters
from mtprep.text.syllables import Units

_PREFETCH_DISTANCE = 6  # In units.


class Predictor(NamedTuple):
    """A CRF's arrays in the form that the kernels take."""

    index: FeatureIndex  # type: ignore[assignment]
    weights: NDArray[np.int8]
    decoder: Decoder


class ExtraInputs(NamedTuple):
    """Optional inputs for each unit. Either array may be empty."""

    rows: Rows  # [unit_count, template_count]: the weight rows of the templates
    forced_tags: ForcedTags


def make_predictor(model: CrfModel) -> Predictor:
    """Build the hash table, aligned weights and decoder of `model`."""
    index = FeatureIndex(make_hash_table(model.hashes), model.entries)
    return Predictor(
        index, copy_aligned_matrix(model.weights), make_decoder(model.transitions, len(model.tags))
    )


@inline_kernel
def _sum_weight_rows(weights: NDArray[np.int8], rows: Rows, unit: int, scores: Scores) -> None:
    """Write the sum of the `weights` of `rows[unit]` to `scores[unit]`, two vectors at a time."""
    for label in range(0, weights.shape[1], 2 * DOUBLE_SIMD_WIDTH):
        low_sum = load_wide_vector(weights, rows[np.uint64(unit), 0], label)
        high_sum = load_wide_vector(weights, rows[np.uint64(unit), 0], label + DOUBLE_SIMD_WIDTH)
        for slot in range(1, SLOT_COUNT):
            low_sum += load_wide_vector(weights, rows[np.uint64(unit), slot], label)
            high_sum += load_wide_vector(
                weights, rows[np.uint64(unit), slot], label + DOUBLE_SIMD_WIDTH
            )
        store_vector(scores, unit, label, low_sum)
        store_vector(scores, unit, label + DOUBLE_SIMD_WIDTH, high_sum)


@leaf_kernel
def _apply_extra_inputs(
    weights: NDArray[np.int8], extra_inputs: ExtraInputs, unit: int, scores: Scores, step: int
) -> None:
    """Add the template weights of `unit` to `scores[step]`, clamp, and apply any forced tag."""
    width = weights.shape[1] // POSITION_COUNT
    for label in range(0, weights.shape[1], SIMD_WIDTH):
        score = load_vector(scores, step, label)
        for slot in range(extra_inputs.rows.shape[1]):
            score += load_vector(weights, extra_inputs.rows[unit, slot], label)
        store_vector(
            scores, step, label, minimum(maximum(score, -MAX_LABEL_SCORE), MAX_LABEL_SCORE)
        )
    if len(extra_inputs.forced_tags) and extra_inputs.forced_tags[unit] != ANY_TAG:
        # No transition scores can outweigh this difference.
        scores[step] = -MAX_LABEL_SCORE
        for position in range(POSITION_COUNT):
            scores[step, position * width + extra_inputs.forced_tags[unit]] = MAX_LABEL_SCORE


@leaf_kernel
def _score_and_search(
    predictor: Predictor,
    rows: Rows,
    constraints: BoundaryConstraints,
    extra_inputs: ExtraInputs,
    start: int,
    lattice: Scores,
    incoming_scores: Scores,
) -> None:
    """Interleave scoring and Viterbi steps, so that the search hides the latency of the weights."""
    weights = predictor.weights
    has_extra_inputs = len(extra_inputs.rows) > 0 or len(extra_inputs.forced_tags) > 0
    shift = 0
    for unit in range(-_PREFETCH_DISTANCE, len(rows)):
        if unit + _PREFETCH_DISTANCE < len(rows):
            for slot in range(SLOT_COUNT):
                prefetch_element(
                    weights, rows[np.uint64(unit + _PREFETCH_DISTANCE), slot] * weights.shape[1]
                )
        if unit >= 0:
            _sum_weight_rows(weights, rows, unit, lattice)
            if has_extra_inputs:
                _apply_extra_inputs(weights, extra_inputs, start + unit, lattice, unit)
            shift = run_viterbi_step(
                predictor.decoder, lattice, incoming_scores, constraints, unit, shift
            )


@entry_kernel
def predict_labels(
    predictor: Predictor, text: Characters, units: Units, layout: Layout, extra_inputs: ExtraInputs
) -> Labels:
    """Return the Viterbi labels of the `units` of `text`, uint16 [unit_count].

    Each sequence of `layout` is decoded under its constraints. Line ends get INSIDE, so that they
    belong to no word.
    """
    labels = np.full(len(units.types), predictor.weights.shape[1] - 1, np.uint16)
    capacity = min(len(labels), MAX_SEQUENCE_LENGTH)
    workspace = make_workspace(capacity)
    rows = np.empty((capacity, SLOT_COUNT), np.uint32)
    scores = np.empty((capacity, predictor.weights.shape[1]), np.int16)
    incoming_scores = np.empty((capacity, predictor.decoder.between.shape[1]), np.int16)
    for sequence in range(len(layout.sequence_spans)):
        start, end = (
            int64(layout.sequence_spans[sequence, 0]),
            int64(layout.sequence_spans[sequence, 1]),
        )
        length = end - start
        extract_features(
            predictor.index,
            text,
            units,
            layout.boundary_constraints,
            start,
            workspace,
            rows[:length],
        )
        _score_and_search(
            predictor,
            rows[:length],
            layout.boundary_constraints[start:],
            extra_inputs,
            start,
            scores[:length],
            incoming_scores,
        )
        backtrack_labels(predictor.decoder, scores[:length], incoming_scores, labels[start:end])
    return labels


@kernel
def score_units(
    predictor: Predictor, text: Characters, units: Units, layout: Layout, extra_inputs: ExtraInputs
) -> Scores:
    """Return the label scores that `predict_labels` searches, int16 [unit_count, label_count]."""
    rows = np.zeros((len(units.types), SLOT_COUNT), np.uint32)
    extract_all_features(
        predictor.index, text, units, layout.boundary_constraints, layout.sequence_spans, rows
    )
    scores = np.empty((len(rows), predictor.weights.shape[1]), np.int16)
    for unit in range(len(rows)):
        _sum_weight_rows(predictor.weights, rows, unit, scores)
        _apply_extra_inputs(predictor.weights, extra_inputs, unit, scores, unit)
    return scores
