"""Recovery of a translation's feature values. The search stores only their weighted sum."""

from typing import NamedTuple

from mtprep.kernels.jit import inline_kernel, int64, leaf_kernel
from mtprep.kernels.ragged import Array, Ragged
from mtprep.smt.decoding.coverage import Chart, compute_order_score
from mtprep.smt.decoding.hypotheses import NONE, Workspace, get_orientation_indices
from mtprep.smt.decoding.search import SearchModel, compute_lm_score


class UnweightedScores(NamedTuple):
    """The feature values from which the scores of the translation options were computed."""

    feature_values: Array  # as in Candidates
    reordering: Array  # as in Candidates
    columns: Array  # `build_orientation_columns`, reshaped to [orientation index, reordering score]


@inline_kernel
def _add_orientation_score(
    unweighted: UnweightedScores, candidate: int, orientation_index: int, row: Array
) -> None:
    """Add the reordering scores of `candidate` for `orientation_index` to the feature `row`."""
    for column in range(unweighted.reordering.shape[1]):
        row[column] += (
            unweighted.columns[orientation_index, column] * unweighted.reordering[candidate, column]
        )


@leaf_kernel
def add_feature_values(
    model: SearchModel,
    chart: Chart,
    workspace: Workspace,
    unweighted: UnweightedScores,
    paths: Ragged,
    values: Array,
) -> None:
    """Add the feature values of each path to its row of `values`.

    model, chart, workspace: those of the finished search.
    unweighted: the feature values of the candidates.
    paths: a row of hypothesis indices for each translation.
    values: float64 [path_count, weight_count], with columns in the order of FEATURE_DEFAULTS.
    """
    has_order_model = chart.order_scores.shape[1] > 0
    distortion_column = unweighted.reordering.shape[1]
    lm_start = distortion_column + 1 + has_order_model
    stateless_start = lm_start + len(model.lm_weights)
    for path in range(len(values)):
        row, previous_candidate = values[path], NONE
        for index in range(paths.starts[path], paths.starts[path + 1]):
            current = workspace.hypotheses[paths.values[index]]
            previous, start, end = (
                workspace.hypotheses[current["previous"]],
                current["start"],
                current["end"],
            )
            candidate = model.options.records[current["option"]]["candidate"]
            phrase_backward, phrase_forward, block_backward, block_forward = (
                get_orientation_indices(previous, start, end)
            )
            _add_orientation_score(unweighted, candidate, phrase_backward, row)
            _add_orientation_score(unweighted, candidate, block_backward, row)
            if previous_candidate != NONE:
                _add_orientation_score(unweighted, previous_candidate, phrase_forward, row)
                _add_orientation_score(unweighted, previous_candidate, block_forward, row)
            previous_candidate = candidate
            row[distortion_column] -= abs(start - previous["end"])
            if has_order_model:
                first_gap = int64(current["first_gap"])
                row[distortion_column + 1] += compute_order_score(
                    chart.order_scores, first_gap, current["mask"], start, end
                )
            is_complete = index + 1 == paths.starts[path + 1]
            for lm in range(len(model.lm_weights)):
                row[lm_start + lm] += compute_lm_score(
                    model, workspace, paths.values[index], lm, is_complete
                )
            for column in range(unweighted.feature_values.shape[1]):
                row[stateless_start + column] += unweighted.feature_values[candidate, column]
