import logging
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lm_oracle import (
    assert_same_model,
    estimate_by_brute_force,
    generate_random_lines,
    parse_arpa,
    write_lines,
)

from mtprep.errors import MtprepError
from mtprep.files.spill import SpillAllocator, parse_byte_size
from mtprep.lm.estimation import counting
from mtprep.lm.estimation.memory import MemoryBudget
from mtprep.lm.training import train_lm
from mtprep.lm.trie import score_word
from mtprep.lm.vocabulary import BEGIN, UNKNOWN


def train_arpa_table(directory, lines, **settings):
    train_lm(write_lines(directory / "text", lines), **settings).save(directory / "model.arpa")
    return parse_arpa(directory / "model.arpa")


@pytest.mark.parametrize("factor", ["word", "pos"])
def test_probabilities_and_backoffs_match_lmplz(reference, tmp_path, factor):
    directory = reference / "moses-school"
    train_lm(directory / "train.my", order=9, factor=factor).save(tmp_path / "actual.arpa.gz")
    expected = parse_arpa(directory / f"{factor}.arpa.gz")
    assert_same_model(parse_arpa(tmp_path / "actual.arpa.gz"), expected)


@pytest.mark.parametrize(
    ("order", "prune"),
    [(1, [0]), (1, [2]), (2, [0]), (3, [0, 0, 1]), (4, [3]), (5, [0, 1, 2]), (10, [0]), (20, [0])],
)
def test_model_matches_brute_force(tmp_path, order, prune):
    lines = generate_random_lines(order, vocabulary_size=150)
    actual = train_arpa_table(tmp_path, lines, order=order, prune=prune)
    assert_same_model(actual, estimate_by_brute_force(lines, order, prune))


@given(
    st.lists(st.lists(st.sampled_from("abcde"), max_size=8).map(" ".join)).filter(any),
    st.lists(st.integers(0, 2), min_size=1, max_size=6).map(sorted),
)
def test_any_tiny_corpus_matches_brute_force(lines, prune):
    with tempfile.TemporaryDirectory() as directory:
        actual = train_arpa_table(Path(directory), lines, order=len(prune), prune=prune)
    assert_same_model(actual, estimate_by_brute_force(lines, len(prune), prune))


@pytest.mark.parametrize("prune", [[], [0, 1], [2]])
def test_every_distribution_sums_to_one(tmp_path, prune):
    model = train_lm(write_lines(tmp_path / "text", generate_random_lines(1, 80)), 4, prune=prune)
    words = [word for word in range(len(model.vocabulary)) if word != BEGIN]
    for state in range(len(model.nodes) - 1):
        total = sum(10 ** score_word(model.nodes, state, word)[0] for word in words)
        assert total == pytest.approx(1, abs=1e-5)


def test_sparse_counts_use_and_log_fallback_discounts(tmp_path, caplog):
    lines = ["n ppm v punc"] * 3
    with caplog.at_level(logging.INFO, "mtprep"):
        actual = train_arpa_table(tmp_path, lines, order=9)
    assert "fallback discounts 0.5, 1, 1.5 for order 1, 2, 3, 4, 5, 6:" in caplog.text
    assert_same_model(actual, estimate_by_brute_force(lines, 9))


def test_multiple_files_are_concatenated(tmp_path):
    lines = generate_random_lines(2)
    (tmp_path / "a").write_bytes("\n".join([*lines[:50], "no newline"]).encode())
    paths = [tmp_path / "a", write_lines(tmp_path / "b", []), write_lines(tmp_path / "c", lines)]
    concatenated = write_lines(tmp_path / "concatenated", [*lines[:50], "no newline", *lines])
    assert np.array_equal(train_lm(paths).nodes, train_lm(concatenated).nodes)


@pytest.mark.parametrize(
    ("factor", "words"),
    [("word", "က ခ"), (0, "က ခ"), ("pos", "n v"), ("1", "n v"), (2, "x y"), (None, "က|n|x ခ|v|y")],
)
def test_factor_is_selected_by_name_or_index(tmp_path, factor, words):
    model = train_lm(write_lines(tmp_path / "text", ["က|n|x ခ|v|y"]), factor=factor)
    assert model.vocabulary.list_words()[3:] == words.split()


@pytest.mark.parametrize(("token", "factor"), [("ခ", "pos"), ("ခ|", "pos"), ("|n", 0), ("ခ|n", 2)])
def test_missing_factor_error_includes_file_line_and_token(tmp_path, token, factor):
    text = write_lines(tmp_path / "text", ["က|n|x"] * 50_000 + [f"က|n|x {token} က|n|x"])
    with pytest.raises(MtprepError) as error:
        train_lm(text, factor=factor)
    assert str(error.value).startswith(f"{text}, line 50001: the token '{token}' has no ")


@pytest.mark.parametrize("symbol", ["<s>", "</s>", "<unk>", "<UNK>"])
def test_reserved_symbols_are_escaped_in_training_and_scoring(tmp_path, symbol):
    escaped = symbol.replace("<", "&lt;").replace(">", "&gt;")
    line = "{0} က {0} {0} ခ a{1} {1}b {0}"
    actual = train_arpa_table(tmp_path, [line.format(symbol, symbol)], order=3)
    assert_same_model(actual, estimate_by_brute_force([line.format(escaped, symbol)], 3))
    model = train_lm(write_lines(tmp_path / "factored", [f"က|n {symbol}|{symbol}"]), factor="pos")
    assert model.vocabulary.list_words()[3:] == ["n", escaped]
    assert model.score(f"n {symbol}") == model.score(f"n {escaped}") > model.score("n new")


def test_only_space_tab_and_carriage_return_separate_tokens(tmp_path):
    words = ["a\u00a0b", "c\x0cd", "\x01", "e\u2028f", "\\end\\", "!"]
    model = train_lm(write_lines(tmp_path / "text", [" \t\r".join(["", *words, ""])]))
    assert model.vocabulary.list_words()[3:] == words


def test_vocabulary_grows_and_distinguishes_similar_words(tmp_path):
    words = [f"{'x' * (n % 41)}{n}{'y' * (n % 3)}" for n in range(400_000)] + ["z" * 3_000_000]
    lines = [" ".join(words[start : start + 100]) for start in range(0, len(words), 100)]
    model = train_lm(write_lines(tmp_path / "text", lines + lines[:500]), order=1)
    assert model.vocabulary.list_words()[3:] == words
    assert model.vocabulary.index(words[1234]) == 1237
    assert model.vocabulary.index("z") == UNKNOWN
    model.save(tmp_path / "model.arpa")
    assert [key[0] for key in parse_arpa(tmp_path / "model.arpa")][3:] == words


@pytest.mark.parametrize("lines", [[], ["", " "]])
def test_corpus_without_words_is_rejected(tmp_path, lines):
    with pytest.raises(MtprepError, match="text: there are no words"):
        train_lm(write_lines(tmp_path / "text", lines))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"order": 0}, "from 1 to 32"),
        ({"order": 33}, "from 1 to 32"),
        ({"prune": [1, 0]}, "never fall"),
        ({"prune": [-1]}, "0 or more"),
        ({"order": 2, "prune": [0, 0, 1]}, "too many"),
        ({"factor": "root"}, "word, pos, stem, lemma or a number"),
        ({"factor": -1}, "word, pos, stem, lemma or a number"),
    ],
)
def test_invalid_settings_are_rejected_before_reading(settings, message):
    with pytest.raises(MtprepError, match=message):
        train_lm("no such file", **settings)


@pytest.mark.parametrize("budget_bytes", [0, 30_000, 1 << 30])
@pytest.mark.parametrize(("order", "prune"), [(1, [2]), (3, [0]), (4, [1, 1, 2]), (6, [0, 0, 1])])
def test_partitioning_and_spilling_do_not_change_model(
    tmp_path, monkeypatch, order, prune, budget_bytes
):
    lines = generate_random_lines(order, vocabulary_size=150)
    unpartitioned = train_lm(write_lines(tmp_path / "text", lines), order, prune=prune)
    monkeypatch.setattr(counting, "MIN_PARTITION_SIZE", 40)
    monkeypatch.setattr(MemoryBudget, "create_allocator", lambda *_: SpillAllocator(budget_bytes))
    partitioned = train_lm(tmp_path / "text", order, prune=prune)
    for name in ("model.lm", "model.arpa"):
        unpartitioned.save(tmp_path / "unpartitioned" / name)
        partitioned.save(tmp_path / name)
        assert (tmp_path / name).read_bytes() == (tmp_path / "unpartitioned" / name).read_bytes()
    assert partitioned.score_many(lines) == unpartitioned.score_many(lines)
    assert_same_model(
        parse_arpa(tmp_path / "model.arpa"), estimate_by_brute_force(lines, order, prune)
    )


@pytest.mark.parametrize(
    ("size", "expected"), [("500M", 500 << 20), ("1.5g", 3 << 29), (" 2 GiB", 2 << 30), (99, 99)]
)
def test_memory_size_is_parsed_to_bytes(size, expected):
    assert parse_byte_size(size) == expected
