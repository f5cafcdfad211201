"""MERT, MIRA and the n-best pool, on random n-best lists."""

import random

import numpy as np
import pytest
import sacrebleu

from mtprep.metrics.bleu import Bleu, compute_bleu_statistics
from mtprep.metrics.symbols import hash_words
from mtprep.smt.tuning.mert import _create_axis, _run_line_search, run_mert
from mtprep.smt.tuning.mira import run_mira
from mtprep.smt.tuning.pool import NBestPool, merge_pools

SENTENCE_COUNT, LIST_SIZE = 40, 25


def create_random_lists(seed):
    """Return random hypotheses, their references, and the hypotheses' BLEU statistics."""
    rng = random.Random(seed)
    lines = [
        " ".join(rng.choices("abc", k=rng.randrange(14)))
        for _ in range(SENTENCE_COUNT * (LIST_SIZE + 1))
    ]
    rows = hash_words(lines)
    references, hypotheses = (
        rows.take_rows(indices) for indices in np.split(np.arange(rows.row_count), [SENTENCE_COUNT])
    )
    statistics = compute_bleu_statistics(
        hypotheses, np.arange(SENTENCE_COUNT + 1) * LIST_SIZE, [references]
    )
    return lines[SENTENCE_COUNT:], lines[:SENTENCE_COUNT], statistics


def create_random_pool(seed):
    """Return a pool in which feature 0 is noisy sentence BLEU, and the rest are noise with ties."""
    rng, statistics = np.random.default_rng(seed), create_random_lists(seed)[2]
    values = rng.integers(-3, 4, (len(statistics), 4)).astype(float)
    values[:, 0] = Bleu().score(statistics) / 10 + rng.normal(0, 0.3, len(values))
    return NBestPool(
        np.arange(SENTENCE_COUNT + 1) * LIST_SIZE,
        values,
        rng.normal(0, 0.01, len(values)),
        statistics,
    )


@pytest.mark.parametrize("seed", range(3))
def test_bleu_statistics_match_sacrebleu(seed):
    hypotheses, references, statistics = create_random_lists(seed)
    sacrebleu_metric = sacrebleu.BLEU(tokenize="none", effective_order=True)
    for row, line, reference in zip(
        statistics, hypotheses, np.repeat(references, LIST_SIZE), strict=True
    ):
        expected = sacrebleu_metric.sentence_score(line, [reference])
        assert list(row) == [expected.sys_len, expected.ref_len, *expected.counts, *expected.totals]


@pytest.mark.parametrize("column", range(4))
def test_line_search_matches_or_exceeds_grid_search(column):
    pool, weights = create_random_pool(column), np.array([-0.2, 0.31, 0.13, -0.47])
    direction = np.eye(4)[column] + [0, 0, 0.5, -0.25]
    bleu, step = _run_line_search(
        pool, _create_axis(pool, pool.sentence_indices, direction), pool.compute_scores(weights)
    )
    assert pool.compute_bleu(weights + step * direction) == pytest.approx(bleu)
    assert (
        max(pool.compute_bleu(weights + t * direction) for t in np.linspace(-5, 5, 999))
        <= bleu + 1e-9
    )


@pytest.mark.parametrize("optimizer", [run_mert, run_mira])
def test_optimizer_finds_informative_feature_for_any_job_count(optimizer):
    pool, initial_weights = create_random_pool(0), np.array([0.0, 0.3, -0.3, 0.3])
    weights, parallel_weights = (
        optimizer(pool, initial_weights, np.random.default_rng(0), jobs) for jobs in (1, 2)
    )
    assert np.array_equal(weights, parallel_weights)
    assert (
        pool.compute_bleu(weights)
        > 0.95 * pool.compute_bleu(np.eye(4)[0])
        > pool.compute_bleu(initial_weights)
    )


def test_merge_pools_removes_duplicate_rows():
    old, new = create_random_pool(0), create_random_pool(1)
    merged = merge_pools(merge_pools(old, new), old)
    assert np.array_equal(merged.starts, 2 * old.starts)
    assert np.array_equal(
        merged.feature_values[2 * LIST_SIZE : 3 * LIST_SIZE],
        old.feature_values[LIST_SIZE : 2 * LIST_SIZE],
    )
