"""Finding stretches of pairs whose Myanmar side is shifted against the English.

A hidden Markov model has one state for each offset. Its emissions are the likelihood ratios of the
English sentence with the Myanmar at that offset. One more state, with no evidence, stands for all
larger offsets. A second pass, over only the pairs in that state, tries offsets up to MAX_OFFSET.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.lexicon import Floats
from mtprep.kernels.jit import kernel

# Returns the log-odds that each English row is aligned with the corresponding Myanmar row.
type CandidateScorer = Callable[[NDArray[np.int64], NDArray[np.int64]], Floats]

MAX_OFFSET, _MAX_FIRST_PASS_OFFSET = 10, 4
UNKNOWN_OFFSET = 127
_DISTANCES = np.arange(1, MAX_OFFSET + 1, dtype=np.int8)
_NEAR_OFFSETS, _FAR_OFFSETS = (
    np.concatenate([-distances, distances])
    for distances in np.split(_DISTANCES, [_MAX_FIRST_PASS_OFFSET])
)

_MAX_LOG_ODDS = 6.0  # Consecutive sentences share a topic, so higher values do not discriminate.
_MIN_EXEMPT_LOG_ODDS = 5.0
_NOISE_RATE = 0.1  # Of misaligned pairs, in any state.
_UNKNOWN_OFFSET_LIKELIHOOD = 0.35  # Below 1, so that a stretch with no evidence is aligned.
_SHIFT_PROBABILITY, _RETURN_PROBABILITY = 1e-5, 0.02
# Other offsets are scored only within a window of this many pairs whose mean log-odds are low.
_WINDOW_SIZE, _MAX_WINDOW_MEAN = 5, 0.5


def _select_suspect_rows(log_odds: Floats) -> NDArray[np.int64]:
    """Return the indices that are in a window of `log_odds` with a low mean."""
    window = np.ones(_WINDOW_SIZE)
    sums = np.convolve(log_odds.clip(-_MAX_LOG_ODDS / 2, _MAX_LOG_ODDS), window, "valid")
    return np.flatnonzero(np.convolve(sums < _WINDOW_SIZE * _MAX_WINDOW_MEAN, window))


def _convert_to_likelihoods(log_odds: Floats) -> Floats:
    ratios = np.exp(np.minimum(log_odds, _MAX_LOG_ODDS))
    return np.asarray((1 - _NOISE_RATE) * ratios + _NOISE_RATE, np.float32)


def _score_offsets(
    rows: NDArray[np.int64],
    offsets: NDArray[np.int8],
    pair_count: int,
    score_candidates: CandidateScorer,
) -> Floats:
    """Return float32 [row_count, offset_count]: the likelihood of `rows` at each of `offsets`."""
    targets = rows[:, None] + offsets
    is_valid = (targets >= 0) & (targets < pair_count)
    log_odds = np.full(targets.shape, -np.inf, np.float32)
    log_odds[is_valid] = score_candidates(rows[is_valid.nonzero()[0]], targets[is_valid])
    return _convert_to_likelihoods(log_odds)


def _compute_likelihoods(log_odds: Floats, score_candidates: CandidateScorer) -> Floats:
    """Return the emission likelihoods of offset 0, each of _NEAR_OFFSETS, and UNKNOWN_OFFSET."""
    likelihoods = np.full((len(log_odds), len(_NEAR_OFFSETS) + 2), _NOISE_RATE, np.float32)
    suspects = _select_suspect_rows(log_odds)
    likelihoods[:, 0] = _convert_to_likelihoods(log_odds)
    likelihoods[suspects, 1:-1] = _score_offsets(
        suspects, _NEAR_OFFSETS, len(log_odds), score_candidates
    )
    likelihoods[:, -1] = _UNKNOWN_OFFSET_LIKELIHOOD
    return likelihoods


def _build_transitions(state_count: int) -> NDArray[np.float64]:
    transitions = np.full((state_count, state_count), 10 * _SHIFT_PROBABILITY)
    transitions[0], transitions[:, 0] = _SHIFT_PROBABILITY, _RETURN_PROBABILITY
    np.fill_diagonal(transitions, 0)
    np.fill_diagonal(transitions, 1 - transitions.sum(axis=1))
    return transitions


@kernel
def compute_posteriors(likelihoods: Floats, transitions: NDArray[np.float64]) -> Floats:
    """Return the state posteriors [pair_count, state_count] by the forward-backward algorithm.

    `transitions[a, b]` is the probability of state b after a. State 0 precedes the first pair.
    """
    pair_count, state_count = likelihoods.shape
    posteriors = np.empty((pair_count, state_count), np.float32)
    message, product = np.zeros(state_count), np.empty(state_count)
    message[0] = 1
    for pair in range(pair_count):
        total = 0.0
        for state in range(state_count):
            probability = 0.0
            for previous in range(state_count):
                probability += message[previous] * transitions[previous, state]
            product[state] = probability * likelihoods[pair, state]
            total += product[state]
        for state in range(state_count):
            posteriors[pair, state] = message[state] = product[state] / total
    message[:] = 1
    for pair in range(pair_count - 1, -1, -1):
        total = 0.0
        for state in range(state_count):
            total += posteriors[pair, state] * message[state]
        for state in range(state_count):
            posteriors[pair, state] *= message[state] / total
            product[state] = message[state] * likelihoods[pair, state] / total
        largest = 0.0
        for state in range(state_count):
            probability = 0.0
            for following in range(state_count):
                probability += transitions[state, following] * product[following]
            message[state], largest = probability, max(largest, probability)
        for state in range(state_count):
            message[state] /= largest
    return posteriors


def _find_far_offsets(
    rows: NDArray[np.int64], pair_count: int, score_candidates: CandidateScorer
) -> NDArray[np.int8]:
    """Return the most probable of UNKNOWN_OFFSET and _FAR_OFFSETS for each of `rows`."""
    likelihoods = np.ones((len(rows), len(_FAR_OFFSETS) + 1), np.float32)
    likelihoods[:, 1:] = _score_offsets(rows, _FAR_OFFSETS, pair_count, score_candidates)
    posteriors = compute_posteriors(likelihoods, _build_transitions(likelihoods.shape[1]))
    return np.insert(_FAR_OFFSETS, 0, UNKNOWN_OFFSET).take(posteriors.argmax(axis=1))


def detect_shifts(
    log_odds: Floats, score_candidates: CandidateScorer
) -> tuple[Floats, NDArray[np.int8]]:
    """Return the probability that each consecutive pair is in a shifted stretch, and its offset.

    `log_odds` [pair_count] is `score_candidates` of the pairs themselves. The offset is the most
    probable number of lines by which the Myanmar is later than its English, or UNKNOWN_OFFSET.
    """
    if len(log_odds) < _WINDOW_SIZE:
        return np.zeros_like(log_odds), np.zeros(len(log_odds), np.int8)
    likelihoods = _compute_likelihoods(log_odds, score_candidates)
    posteriors = compute_posteriors(likelihoods, _build_transitions(likelihoods.shape[1]))
    probabilities = (1 - posteriors[:, 0]).clip(0, 1)
    states = posteriors[:, 1:].argmax(axis=1)
    # Where neighbouring lines are paraphrases, a pair in a shifted stretch can be a translation.
    shifted_likelihoods = likelihoods[np.arange(len(states)), states + 1]
    probabilities[
        (log_odds > _MIN_EXEMPT_LOG_ODDS) & (likelihoods[:, 0] >= shifted_likelihoods)
    ] = 0
    offsets = np.append(_NEAR_OFFSETS, np.int8(UNKNOWN_OFFSET))[states]
    offsets[probabilities <= 0.5] = 0
    rows = np.flatnonzero(offsets == UNKNOWN_OFFSET)
    offsets[rows] = _find_far_offsets(rows, len(log_odds), score_candidates)
    return probabilities, offsets
