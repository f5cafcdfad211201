"""The AdaGrad epoch loop, with parameter averaging."""

import numpy as np

from mtprep.progress import track_progress
from mtprep.tagging.crf.adagrad import Parameters, make_parameters, run_adagrad_steps
from mtprep.tagging.crf.features import Rows
from mtprep.tagging.crf.schemes import ParameterTies
from mtprep.tagging.sequence.labels import Transitions
from mtprep.tagging.training.examples import Examples

# The initial sum of squared gradients. A higher value makes a parameter's first steps smaller.
INITIAL_ACCUMULATOR = 0.1
WARM_START_ACCUMULATOR = 3.0
_DROPOUT = 0.2
_MIN_SLOTS_FOR_DROPOUT = 10
_SEQUENCE_BATCH_SIZE = 2000  # A kernel cannot be interrupted, or update a progress bar.


def optimize_with_adagrad(
    examples: Examples,
    rows: Rows,
    parameters: Parameters,
    ties: ParameterTies,
    epochs: int,
    seed: int,
) -> Parameters:
    """Train on `examples` for `epochs`, and return the mean parameters of the second half.

    Averaging the parameters after each of those epochs generalizes better than using the last.

    rows: uint32 [unit_count, slot_count], the weight rows of each unit's features.
    parameters: the initial values, which are overwritten.
    ties: the parameters that must stay equal.
    seed: for shuffling and dropout.
    """
    tag_count = len(examples.tags)
    squared_gradients = make_parameters(len(parameters.weights), tag_count, INITIAL_ACCUMULATOR)
    arrays = [parameters.weights, *parameters.transitions]
    if parameters.transitions.between.any():
        for accumulator, array in zip(
            [squared_gradients.weights, *squared_gradients.transitions], arrays, strict=True
        ):
            accumulator[array != 0] = WARM_START_ACCUMULATOR
    dropout = _DROPOUT if rows.shape[1] >= _MIN_SLOTS_FOR_DROPOUT else 0.0
    sums = [np.zeros(array.shape, array.dtype) for array in arrays]
    rng = np.random.default_rng(seed)
    with track_progress(
        "training", epochs * len(examples.layout.sequence_spans), " sentences"
    ) as advance_progress:
        for epoch in range(epochs):
            shuffled_spans = rng.permutation(examples.layout.sequence_spans)
            for sequence_spans in np.array_split(
                shuffled_spans, len(shuffled_spans) // _SEQUENCE_BATCH_SIZE + 1
            ):
                dropout_seed = rng.integers(1 << 63, dtype=np.uint64)
                run_adagrad_steps(
                    parameters,
                    squared_gradients,
                    ties,
                    rows,
                    examples.labels,
                    sequence_spans,
                    tag_count,
                    dropout,
                    dropout_seed,
                )
                advance_progress(len(sequence_spans))
            if epoch >= epochs // 2:
                for array_sum, array in zip(sums, arrays, strict=True):
                    array_sum += array
    for array_sum in sums:
        array_sum /= epochs - epochs // 2
    return Parameters(sums[0], Transitions(*sums[1:]))
