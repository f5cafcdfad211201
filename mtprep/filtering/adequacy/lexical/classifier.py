"""A small neural network that classifies a pair as aligned, misaligned or truncated."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.encoding import Tokens
from mtprep.filtering.adequacy.lexical.features import (
    DENSE_FEATURE_COUNT,
    SPARSE_FEATURE_COUNT,
    CorpusProfile,
    Features,
    allocate_features,
    extract_features,
)
from mtprep.filtering.adequacy.lexical.lexicon import Floats, Lexicon
from mtprep.kernels.jit import float_kernel, leaf_kernel
from mtprep.kernels.ragged import Ragged

ALIGNED, MISALIGNED, TRUNCATED = range(3)
HIDDEN_SIZE = 32
_EMPTY_SIDE_LOG_ODDS = -20.0


class Network(NamedTuple):
    """One hidden layer of rectified linear units, trained with equally probable classes.

    hidden_weights: float32 [SPARSE_FEATURE_COUNT + DENSE_FEATURE_COUNT + 1, HIDDEN_SIZE].
    output_weights: float32 [3, HIDDEN_SIZE + 1].
    The last row and the last column, respectively, are the biases.
    """

    hidden_weights: Floats
    output_weights: Floats


class PairScorer(NamedTuple):
    """Everything that `compute_log_odds` reads. Threads may share it."""

    lexicon: Lexicon
    profile: CorpusProfile
    network: Network


class Workspace(NamedTuple):
    """The buffers that `compute_log_odds` writes."""

    features: Features
    hidden: Floats


def allocate_workspace() -> Workspace:
    """Return the buffers for `compute_log_odds`. Each thread needs its own."""
    return Workspace(allocate_features(), np.zeros(HIDDEN_SIZE, np.float32))


@float_kernel
def _run_network(
    network: Network, workspace: Workspace, sparse_count: int, sparse_value: float
) -> tuple[float, float]:
    """Return the results of `compute_log_odds` for the features in `workspace`."""
    weights, hidden, features = network.hidden_weights, workspace.hidden, workspace.features
    for unit in range(HIDDEN_SIZE):
        hidden[unit] = 0
    for index in range(sparse_count):
        feature = np.uint64(features.sparse[index])
        for unit in range(len(hidden)):
            hidden[unit] += weights[feature, unit]
    for unit in range(HIDDEN_SIZE):
        hidden[unit] = np.float32(sparse_value) * hidden[unit] + weights[-1, unit]
    for index in range(DENSE_FEATURE_COUNT):
        value = features.dense[index]
        for unit in range(len(hidden)):
            hidden[unit] += value * weights[SPARSE_FEATURE_COUNT + index, unit]
    output = network.output_weights
    aligned, misaligned, truncated = output[0, -1], output[1, -1], output[2, -1]
    for unit in range(HIDDEN_SIZE):
        activation = max(hidden[unit], np.float32(0))
        aligned += activation * output[ALIGNED, unit]
        misaligned += activation * output[MISALIGNED, unit]
        truncated += activation * output[TRUNCATED, unit]
    return float(aligned - misaligned), float(aligned - truncated)


@leaf_kernel
def compute_log_odds(
    scorer: PairScorer, fold: int, english: Tokens, myanmar: Tokens, workspace: Workspace
) -> tuple[float, float]:
    """Return the log-likelihood ratios of aligned to misaligned, and of aligned to truncated.

    Zero means no evidence. `english` and `myanmar` are the tokens of any number of consecutive
    sentences. `fold` is from `assign_folds`; 0 is valid for any `scorer`.
    """
    if len(english) == 0 or len(myanmar) == 0:
        is_one_sided = len(english) + len(myanmar) > 0
        return _EMPTY_SIDE_LOG_ODDS * is_one_sided, 0.0
    sparse_count, sparse_value = extract_features(
        scorer.lexicon, scorer.profile, fold, english, myanmar, workspace.features
    )
    return _run_network(scorer.network, workspace, sparse_count, sparse_value)


@leaf_kernel
def _score_rows(
    scorer: PairScorer,
    english: Ragged,
    myanmar: Ragged,
    candidates: NDArray[np.int64],
    workspace: Workspace,
    log_odds: Floats,
) -> None:
    for index in range(len(log_odds)):
        english_row, myanmar_row = candidates[0, index], candidates[1, index]
        log_odds[index, 0], log_odds[index, 1] = compute_log_odds(
            scorer,
            candidates[2, index],
            english.values[english.starts[english_row] : english.starts[english_row + 1]],
            myanmar.values[myanmar.starts[myanmar_row] : myanmar.starts[myanmar_row + 1]],
            workspace,
        )


def score_candidates(
    scorer: PairScorer,
    english: Ragged,
    myanmar: Ragged,
    english_rows: NDArray[np.int64],
    myanmar_rows: NDArray[np.int64],
    folds: NDArray[np.int64],
) -> Floats:
    """Return float32 [candidate_count, 2]: `compute_log_odds` for each candidate pair.

    english_rows, myanmar_rows: valid indices [candidate_count] into `english` and `myanmar`.
    folds: the fold of each row of `english`.
    """
    candidates = np.stack([english_rows, myanmar_rows, folds[english_rows]], dtype=np.int64)
    log_odds = np.empty((len(english_rows), 2), np.float32)
    _score_rows(scorer, english, myanmar, candidates, allocate_workspace(), log_odds)
    return log_odds
