"""Maximum-likelihood training by L-BFGS through CRFsuite, as in Ding et al."""

import numpy as np
import sklearn_crfsuite

from mtprep.tagging.crf.adagrad import Parameters, make_parameters
from mtprep.tagging.crf.features import ZERO_ROW_COUNT
from mtprep.tagging.crf.indexing import IndexedCorpus
from mtprep.tagging.crf.schemes import ParameterTies
from mtprep.tagging.sequence.labels import BEGIN, END, INSIDE, POSITION_COUNT, compute_padded_width
from mtprep.tagging.training.examples import Examples

_L2_PENALTY = 0.05


def optimize_with_lbfgs(
    examples: Examples, indexed: IndexedCorpus, ties: ParameterTies, iterations: int
) -> Parameters:
    """Train on `examples` for at most `iterations`, with the features in `indexed`.

    In CRFsuite, a feature is named by its row index, and a pair of labels in `ties` by the lower.
    """
    width = compute_padded_width(len(examples.tags))
    merged_labels = np.minimum(ties.labels, np.arange(POSITION_COUNT * width))
    sequences = [slice(*span) for span in examples.layout.sequence_spans.tolist()]
    features = (
        [
            [str(row) for row in unit if row >= ZERO_ROW_COUNT]
            for unit in indexed.rows[sequence].tolist()
        ]
        for sequence in sequences
    )
    labels = (
        list(map(str, merged_labels[examples.labels[sequence]].tolist())) for sequence in sequences
    )
    crf = sklearn_crfsuite.CRF(
        "lbfgs", c2=_L2_PENALTY, max_iterations=iterations, all_possible_transitions=True
    )
    crf.fit(features, labels)

    parameters = make_parameters(indexed.row_count, len(examples.tags), 0)
    for (row, label), weight in crf.state_features_.items():
        parameters.weights[int(row), int(label)] = weight
    parameters.weights[:] = parameters.weights[:, merged_labels]
    transition_matrix = np.zeros((len(merged_labels), len(merged_labels)), np.float32)
    for (source, target), weight in crf.transition_features_.items():
        transition_matrix[int(source), int(target)] = weight
    transition_matrix, tags = transition_matrix[merged_labels][:, merged_labels], np.arange(width)
    between, within = parameters.transitions
    between[:-1] = transition_matrix[width : 3 * width, : 2 * width]
    within[:] = [
        transition_matrix[source_position * width + tags, target_position * width + tags]
        for source_position in (BEGIN, INSIDE)
        for target_position in (END, INSIDE)
    ]
    return parameters
