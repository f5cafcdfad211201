import random

import kenlm
import numba
import numpy as np
import pytest
from support.lm_oracle import (
    compute_sentence_log_prob,
    generate_random_lines,
    parse_arpa,
    write_lines,
)

from mtprep.errors import MtprepError
from mtprep.lm.loading import load_lm
from mtprep.lm.scoring import LOG10_PROB, OOV
from mtprep.lm.training import train_lm
from mtprep.lm.trie import ROOT, begin_state, score_word
from mtprep.lm.vocabulary import END, UNKNOWN


def test_sentence_scores_match_kenlm_output(reference):
    directory = reference / "moses-school"
    expected = np.loadtxt(directory / "test.word.logprob")
    trained = train_lm(directory / "train.my", order=9, factor="word")
    for model in (trained, load_lm(directory / "word.arpa.gz")):
        rows = np.concatenate(list(model.score_lines(directory / "test.word")))
        assert rows[:, LOG10_PROB] == pytest.approx(expected[:, 0], abs=1e-4)
        assert rows[:, OOV].tolist() == expected[:, 1].tolist()


@pytest.mark.parametrize(("order", "prune"), [(1, []), (2, []), (4, [0, 1]), (4, [2]), (10, [])])
def test_all_scoring_methods_match_backoff_definition(tmp_path, order, prune):
    lines = generate_random_lines(3)
    model = train_lm(write_lines(tmp_path / "text", lines), order, prune=prune)
    model.save(tmp_path / "model.arpa")
    table = parse_arpa(tmp_path / "model.arpa")
    test_lines = lines[:100] + generate_random_lines(4, line_count=1100, vocabulary_size=60)
    expected = [compute_sentence_log_prob(table, line) for line in test_lines]
    assert [model.score(line) for line in test_lines] == pytest.approx(expected, abs=1e-4)
    assert model.score_many(iter(test_lines)) == pytest.approx(expected, abs=1e-4)
    text_score = model.score_file(write_lines(tmp_path / "test", test_lines))
    assert text_score.log10_prob == pytest.approx(sum(expected))


@pytest.mark.parametrize(
    ("order", "prune"), [(2, []), (3, [0, 0, 1]), (5, [1, 2]), (9, []), (6, [0, 0, 999])]
)
def test_kenlm_package_loads_saved_arpa_with_equal_scores(tmp_path, order, prune):
    lines = [*generate_random_lines(5), "a <UNK> <s> b"]
    model = train_lm(write_lines(tmp_path / "text", lines), order, prune=prune)
    model.save(tmp_path / "model.arpa")
    kenlm_model = kenlm.Model(str(tmp_path / "model.arpa"))
    test_lines = lines[:50] + generate_random_lines(6, vocabulary_size=60)
    scores = [score for line in test_lines for score in kenlm_model.full_scores(line)]
    known_log_probs = [log_prob for log_prob, _, is_oov in scores if not is_oov]
    log10_prob = sum(log_prob for log_prob, _, _ in scores)
    assert model.score_many(test_lines) == pytest.approx(
        list(map(kenlm_model.score, test_lines)), abs=1e-4
    )
    assert model.score_file(write_lines(tmp_path / "test", test_lines))._asdict() == pytest.approx(
        {
            "perplexity": 10 ** (-log10_prob / len(scores)),
            "perplexity_without_oov": 10 ** (-sum(known_log_probs) / len(known_log_probs)),
            "log10_prob": log10_prob,
            "oov": len(scores) - len(known_log_probs),
            "tokens": len(scores),
            "sentences": len(test_lines),
        }
    )


def test_score_word_is_callable_from_user_kernel(tmp_path):
    @numba.njit
    def score_words(nodes, words):
        log_prob, state = 0.0, begin_state(nodes)
        for word in words:
            word_log_prob, state = score_word(nodes, state, word)
            log_prob += word_log_prob
        return log_prob

    model = train_lm(write_lines(tmp_path / "text", ["a b c", "b c d"]), 3)
    words = np.array([*map(model.vocabulary.index, "abxd"), END], np.int32)
    assert score_words(model.nodes, words) == pytest.approx(model.score_many(["a b x d"])[0])


def test_states_are_minimal(tmp_path):
    model = train_lm(write_lines(tmp_path / "text", ["a b c d", "e b c f"]), 3)

    def compute_state(words):
        state = begin_state(model.nodes)
        for word in words:
            state = score_word(model.nodes, state, model.vocabulary.index(word))[1]
        return state

    assert (
        compute_state("abc") == compute_state("ebc") == compute_state("dbc") != compute_state("dc")
    )
    assert compute_state("ab") != compute_state("eb")
    assert score_word(model.nodes, compute_state("ab"), UNKNOWN)[1] == ROOT


def test_file_score_is_independent_of_threads_and_blocks(tmp_path):
    model = train_lm(write_lines(tmp_path / "text", generate_random_lines(7)))
    lines = random.Random(0).choices(generate_random_lines(8), k=30_000)
    test_path = write_lines(tmp_path / "test", lines)
    assert model.score_file(test_path, jobs=1) == model.score_file(test_path, jobs=3)
    assert model.score_file(test_path).log10_prob == pytest.approx(sum(model.score_many(lines)))


def test_blank_lines_are_scored_and_empty_file_is_rejected(tmp_path):
    model = train_lm(write_lines(tmp_path / "text", ["a b"]))
    blank = model.score_file(write_lines(tmp_path / "blank", ["", ""]))
    assert (blank.sentences, blank.tokens, blank.oov) == (2, 2, 0)
    assert blank.log10_prob == pytest.approx(2 * model.score(""))
    assert model.score("a\nb\n") == model.score("a b")
    assert model.score_many([]) == []
    with pytest.raises(MtprepError, match="empty: is empty"):
        model.score_file(write_lines(tmp_path / "empty", []))
