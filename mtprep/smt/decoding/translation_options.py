"""Translation options: the best candidates of each source phrase, with weighted scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtprep.kernels.ragged import Array, Ragged, build_ranges
from mtprep.smt.decoding.candidates import Candidates
from mtprep.smt.features import Feature, get_weights
from mtprep.smt.phrase_table.reordering import (
    BLOCK_FORWARD,
    CONTEXT_COUNT,
    ORIENTATION_COUNT,
    PHRASE_FORWARD,
    parse_reordering,
)

OPTION = np.dtype(
    [
        ("score", "f8"),  # of the stateless features, which do not depend on context
        ("forward_key", "i8"),  # a hash of the forward reordering scores, for recombination
        ("lm_estimate", "f4"),  # the language models' score with no context
        ("candidate", "i4"),
        ("orientation_scores", "f4", (CONTEXT_COUNT * ORIENTATION_COUNT,)),
    ]
)
_FORWARD_CONTEXTS = [PHRASE_FORWARD, BLOCK_FORWARD]


class TranslationOptions(NamedTuple):
    """The options of phrase p are records[starts[p]:starts[p + 1]], by descending estimated score.

    Option 0 represents the start of a sentence.
    """

    records: Array  # OPTION [option_count]
    starts: Array  # int64 [phrase_count + 1]
    lm_ids: Ragged  # word ids, in row option * lm_count + lm_index


def build_orientation_columns(reordering_models: Sequence[str]) -> Array:
    """Return indicators of which scores of `reordering_models` apply to each orientation.

    The result is float64 [CONTEXT_COUNT, ORIENTATION_COUNT, reordering score count], of 0 and 1.
    """
    models = list(map(parse_reordering, reordering_models))
    score_count = sum(model.score_count for model in models)
    columns = np.zeros((CONTEXT_COUNT, ORIENTATION_COUNT, score_count))
    start = 0
    for model in models:
        for context, score_indices in model.columns.items():
            columns[context, range(ORIENTATION_COUNT), start + np.array(score_indices)] = 1
        start += model.score_count
    return columns


def _select_top_candidates(phrase_starts: Array, scores: Array, limit: int) -> Ragged:
    """Return the indices of each phrase's `limit` highest `scores` (all for 0), highest first."""
    phrases = Ragged(scores, phrase_starts)
    order = np.lexsort((-scores, phrases.row_indices))
    indices, starts = build_ranges(
        phrase_starts[:-1], np.minimum(phrases.lengths, limit or len(scores))
    )
    return Ragged(order[indices], starts)


def _hash_forward_scores(reordering: Array, columns: Array) -> Array:
    forward = np.ascontiguousarray(reordering[:, columns[_FORWARD_CONTEXTS].any(axis=(0, 1))])
    multipliers = np.random.default_rng(0).integers(1 << 62, size=forward.shape[1]) | 1
    bits = forward.view(np.int64)
    keys: Array = ((bits ^ bits >> 29) * multipliers).sum(axis=1)
    return keys


def _compute_weighted_sum(values: Array, weights: Array) -> Array:
    """Return values @ weights. Unlike BLAS, this rounds a row identically in any size of batch."""
    total = np.zeros(len(values))
    for column in np.flatnonzero(weights):
        total += values[:, column] * weights[column]
    return total


def select_options(
    candidates: Candidates, features: Sequence[Feature], columns: Array, table_limit: int
) -> TranslationOptions:
    """Keep the `table_limit` best `candidates` of each phrase (all for 0), weighted by `features`.

    As in Moses, they are ranked by their stateless features plus a language model estimate.
    `columns` is from `build_orientation_columns`.
    """
    stateless_weights = get_weights(features, "words", "phrases", "table", "unknown")
    scores = _compute_weighted_sum(candidates.feature_values, stateless_weights)
    lm_estimates = _compute_weighted_sum(candidates.lm_estimates.T, get_weights(features, "lm"))
    estimates = (scores + lm_estimates)[:-1]
    selected, starts = _select_top_candidates(candidates.phrase_starts, estimates, table_limit)

    reordering = candidates.reordering[selected]
    weighted_columns = columns * get_weights(features, "reordering")
    orientation_weights = weighted_columns.reshape(CONTEXT_COUNT * ORIENTATION_COUNT, -1)
    orientation_scores = np.column_stack(
        [_compute_weighted_sum(reordering, weights) for weights in orientation_weights]
    )
    records = np.zeros(len(selected) + 1, OPTION)
    records["candidate"][0] = len(scores) - 1
    options = records[1:]
    options["score"], options["lm_estimate"] = scores[selected], lm_estimates[selected]
    options["candidate"], options["orientation_scores"] = selected, orientation_scores
    options["forward_key"] = _hash_forward_scores(reordering, columns)
    rows = records["candidate"][:, None] + len(scores) * np.arange(len(candidates.lm_estimates))
    return TranslationOptions(records, starts + 1, candidates.lm_ids.take_rows(rows.ravel()))
