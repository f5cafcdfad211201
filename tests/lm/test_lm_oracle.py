"""The brute-force estimator that other tests rely on is itself correct."""

import pytest
from support.lm_oracle import (
    assert_same_model,
    compute_word_log_prob,
    estimate_by_brute_force,
    parse_arpa,
)


def test_brute_force_estimator_matches_lmplz(reference):
    directory = reference / "moses-school"
    lines = (directory / "train.my").read_text("utf-8").splitlines()
    tags = [" ".join(token.split("|")[1] for token in line.split()) for line in lines]
    assert_same_model(estimate_by_brute_force(tags, 9), parse_arpa(directory / "pos.arpa.gz"))


def test_word_log_prob_adds_backoff_weights():
    table = {("a",): (-1, -0.5), ("b",): (-2, 0), ("a", "a"): (-0.1, -0.25)}
    assert compute_word_log_prob(table, ("b", "a"), "a") == -0.1
    assert compute_word_log_prob(table, ("a", "a"), "b") == pytest.approx(-2.75)
