"""Quantization and decoding of the emission scores of networks and ensembles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import kernel
from mtprep.tagging.dictionary import ANY_TAG, ForcedTags
from mtprep.tagging.sequence.constraints import Layout
from mtprep.tagging.sequence.forward_backward import Floats
from mtprep.tagging.sequence.labels import POSITION_COUNT, Labels, Transitions
from mtprep.tagging.sequence.viterbi import (
    MAX_LABEL_SCORE,
    MAX_TRANSITION_SCORE,
    Decoder,
    Scores,
    backtrack_labels,
    run_viterbi_step,
)

SCORE_SCALE = 50.0  # Scores per unit of log probability.
# A label pair that is unseen in training costs more than all the votes on two units.
_TOTAL_VOTE_SCORE = 400


def quantize_log_probabilities(log_probabilities: Floats) -> Scores:
    """Return int16 scores for `log_probabilities`, float32 [unit_count, label_count].

    The input need not be normalized: each unit's best label gets a score of 0.
    """
    scores = (log_probabilities - log_probabilities.max(axis=1, keepdims=True)) * np.float32(
        SCORE_SCALE
    )
    return np.asarray(np.rint(np.maximum(scores, -MAX_LABEL_SCORE)), np.int16)


def quantize_votes(vote_fractions: Floats) -> Scores:
    """Return int16 scores for `vote_fractions`, float32 [unit_count, label_count], from 0 to 1."""
    return np.rint(vote_fractions * _TOTAL_VOTE_SCORE).astype(np.int16)


def quantize_transitions(between: NDArray[Any], within: NDArray[Any]) -> Transitions:
    """Return int16 scores for the log weights `between` and `within`. See `Transitions`."""
    limit = MAX_TRANSITION_SCORE
    matrices = (np.clip(matrix * SCORE_SCALE, -limit, limit) for matrix in (between, within))
    return Transitions(*(np.rint(matrix).astype(np.int16) for matrix in matrices))


def apply_forced_tags(scores: Scores, forced_tags: ForcedTags) -> Scores:
    """Return `scores` with each forced tag raised by more than transition scores can outweigh.

    scores: int16 [unit_count, label_count], which is not modified.
    forced_tags: int16 [unit_count], or empty.
    """
    units = np.flatnonzero(forced_tags != ANY_TAG)
    if not len(units):
        return scores
    scores = scores.copy()
    scores[units] = -MAX_LABEL_SCORE
    scores.reshape(len(scores), POSITION_COUNT, -1)[units, :, forced_tags[units]] = MAX_LABEL_SCORE
    return scores


@kernel
def decode_labels(decoder: Decoder, scores: Scores, layout: Layout) -> Labels:
    """Return Viterbi labels, uint16 [unit_count], for `scores`, int16 [unit_count, label_count].

    Each sequence of `layout` is decoded under its constraints. Line ends get INSIDE, so that they
    belong to no word.
    """
    labels = np.full(len(scores), scores.shape[1] - 1, np.uint16)
    for sequence in range(len(layout.sequence_spans)):
        start, end = (
            int(layout.sequence_spans[sequence, 0]),
            int(layout.sequence_spans[sequence, 1]),
        )
        lattice, shift = scores[start:end].copy(), 0
        incoming_scores = np.empty((end - start, decoder.between.shape[1]), np.int16)
        for unit in range(end - start):
            shift = run_viterbi_step(
                decoder, lattice, incoming_scores, layout.boundary_constraints[start:], unit, shift
            )
        backtrack_labels(decoder, lattice, incoming_scores, labels[start:end])
    return labels
