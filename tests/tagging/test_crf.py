"""The CRF's kernels against enumeration of every label sequence."""

import numpy as np
import pytest
from support.label_paths import enumerate_legal_paths, enumerate_transitions, score_path

from mtprep.tagging.crf.features import SLOT_COUNT
from mtprep.tagging.crf.hash_table import find_hash, make_hash_table
from mtprep.tagging.sequence import viterbi
from mtprep.tagging.sequence.constraints import BOUNDARY, FREE, JOINED
from mtprep.tagging.sequence.forward_backward import make_trellis, run_forward_backward
from mtprep.tagging.sequence.labels import Transitions, compute_padded_width


def make_random_transitions(sample_scores, width):
    return Transitions(sample_scores((2 * width + 1, 2 * width)), sample_scores((4, width)))


@pytest.mark.parametrize("seed", range(60))
def test_viterbi_finds_the_best_legal_path(seed):
    rng = np.random.default_rng(seed)
    tag_count, max_length = (2, 6) if seed % 4 else (18, 3)
    width, count = compute_padded_width(tag_count), rng.integers(1, max_length + 1)

    def sample_scores(shape, limit=viterbi.MAX_TRANSITION_SCORE):
        # Scores at the limits are the ones that could overflow.
        if seed % 3 == 0:
            return rng.choice([-limit, limit], shape)
        return rng.integers(-limit, limit, shape)

    transitions = make_random_transitions(sample_scores, width)
    scores = sample_scores((count, 4 * width), viterbi.MAX_LABEL_SCORE)
    constraints = rng.choice([FREE, FREE, BOUNDARY, JOINED], count + 1).astype(np.uint8)
    labels = np.zeros(count, np.uint16)
    decoder = viterbi.make_decoder(transitions, tag_count)
    lattice, incoming_scores, shift = (
        scores.astype(np.int16),
        np.empty((count, 2 * width), np.int16),
        0,
    )
    for step in range(count):
        shift = viterbi.run_viterbi_step(
            decoder, lattice, incoming_scores, constraints, step, shift
        )
    viterbi.backtrack_labels(decoder, lattice, incoming_scores, labels)

    paths = list(enumerate_legal_paths(constraints, range(tag_count), width))
    assert labels.tolist() in paths
    best_score = max(score_path(path, scores, transitions) for path in paths)
    assert score_path(labels.tolist(), scores, transitions) == best_score


def test_summed_weights_cannot_exceed_max_label_score():
    assert SLOT_COUNT * 128 <= viterbi.MAX_LABEL_SCORE


@pytest.mark.parametrize(("tags", "count"), [((0, 1), 1), ((0, 1, 2), 5), ((3, 17), 4)])
def test_marginals_are_sums_over_all_paths(tags, count):
    rng = np.random.default_rng(count)
    width = compute_padded_width(max(tags) + 1)
    transitions = make_random_transitions(lambda shape: rng.normal(size=shape), width)
    scores = rng.normal(size=(count, 4 * width))
    scores[:, ~np.isin(np.arange(4 * width) % width, tags)] = -np.inf

    paths = list(enumerate_legal_paths([FREE] * (count + 1), tags, width))
    weights = np.exp([score_path(path, scores, transitions) for path in paths])
    marginals, reference_counts = (
        np.zeros_like(scores),
        [np.zeros_like(matrix) for matrix in transitions],
    )
    for path, probability in zip(paths, weights / weights.sum(), strict=True):
        marginals[range(count), path] += probability
        for matrix_index, cell in enumerate_transitions(path, width):
            reference_counts[matrix_index][cell] += probability

    trellis = make_trellis(count, 4 * width)
    trellis.potentials[:] = np.exp(scores)
    exp_transitions = Transitions(*(np.exp(matrix).astype(np.float32) for matrix in transitions))
    expected_counts = Transitions(*map(np.ones_like, exp_transitions))
    run_forward_backward(trellis, count, exp_transitions, expected_counts)
    np.testing.assert_allclose(trellis.alpha * trellis.beta, marginals, atol=1e-5)
    for actual, reference in zip(expected_counts, reference_counts, strict=True):
        np.testing.assert_allclose(actual, reference, atol=1e-5)


@pytest.mark.parametrize("size", [1, 17, 5000])
def test_hash_table_finds_only_stored_keys(size):
    keys = np.random.default_rng(size).integers(1 << 64, size=2 * size, dtype=np.uint64)
    stored_keys = np.sort(keys[:size])
    table = make_hash_table(stored_keys)
    assert [find_hash(table, key) for key in stored_keys] == list(range(1, size + 1))
    assert not any(find_hash(table, key) for key in [*keys[size:], ~np.uint64(0xFFFFFFFF)])
