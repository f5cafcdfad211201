import bz2
import gzip
import lzma
import os
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lm_oracle import (
    compute_sentence_log_prob,
    generate_random_lines,
    parse_arpa,
    write_lines,
)

from mtprep.errors import MtprepError
from mtprep.files.bundle import load_bundle, save_bundle
from mtprep.kernels.byte_operations import pad_bytes
from mtprep.lm.arpa.parsing import parse_lines
from mtprep.lm.loading import load_lm, load_ngrams
from mtprep.lm.training import train_lm

KENLM_FILES = Path(__file__).parent / "kenlm_files"
TEST_LINES = generate_random_lines(0)[:50] + generate_random_lines(1, vocabulary_size=50)
TINY_ARPA = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-0.75\t</s>
-0.25\tက\t-0.125

\\2-grams:
-0.1\t<s> က
-0.2\tက </s>

\\end\\
"""
TINY_SCORES = {"က": -0.3, "": -1.25, "က က": -0.675, "ခ": -3.25}


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("saved")
    model = train_lm(write_lines(directory / "text", generate_random_lines(0)), order=4)
    for name in ("model.arpa", "model.arpa.gz", "model.lm"):
        model.save(directory / name)
    return directory


def load_model_from_bytes(directory, content):
    (directory / "model").write_bytes(content)
    return load_lm(directory / "model")


def write_table(path, table, order):
    lines = ["\\data\\"]
    lines += [f"ngram {n}={sum(len(g) == n for g in table)}" for n in range(1, order + 1)]
    for n in range(1, order + 1):
        lines.append(f"\\{n}-grams:")
        lines += [f"{p}\t{' '.join(g)}\t{b}" for g, (p, b) in table.items() if len(g) == n]
    return write_lines(path, [*lines, "\\end\\"])


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz", "model.lm"])
def test_save_round_trips_and_format_is_detected_from_content(model_directory, tmp_path, name):
    original = train_lm(model_directory / "text", order=4)
    loaded = load_model_from_bytes(tmp_path, (model_directory / name).read_bytes())
    assert np.array_equal(loaded.nodes, original.nodes)
    assert loaded.vocabulary.list_words() == original.vocabulary.list_words()
    assert (loaded.order, loaded.counts) == (4, original.counts)


def test_shuffled_multi_block_arpa_scores_identically(tmp_path):
    lines = generate_random_lines(2, line_count=4000, vocabulary_size=3000)
    model = train_lm(write_lines(tmp_path / "text", lines), order=6)
    model.save(tmp_path / "sorted.arpa", jobs=3)
    rows = list(parse_arpa(tmp_path / "sorted.arpa").items())
    random.Random(0).shuffle(rows)
    loaded = load_lm(write_table(tmp_path / "shuffled.arpa", dict(rows), 6))
    assert loaded.score_many(lines + TEST_LINES) == model.score_many(lines + TEST_LINES)


@pytest.mark.parametrize("seed", range(5))
def test_arpa_with_missing_prefixes_and_suffixes_backs_off(model_directory, tmp_path, seed):
    rng = random.Random(seed)
    full_table = parse_arpa(model_directory / "model.arpa")
    table = {
        g: values for g, values in full_table.items() if len(g) == 1 or rng.random() > seed / 5
    }
    model = load_ngrams(write_table(tmp_path / "incomplete.arpa", table, 4))
    expected = pytest.approx(
        [compute_sentence_log_prob(table, line) for line in TEST_LINES], abs=1e-4
    )
    assert list(map(model.score, TEST_LINES)) == expected
    for name in ("completed.arpa", "completed.lm"):
        model.save(tmp_path / name)
        assert load_lm(tmp_path / name).score_many(TEST_LINES) == expected


@pytest.mark.parametrize(
    "content",
    [
        TINY_ARPA.encode(),
        TINY_ARPA.rstrip().encode(),
        TINY_ARPA.replace("\n", "\r\n").encode("utf-8-sig"),
        TINY_ARPA.encode("utf-16"),
        ("\n# a comment\nA title\n" + TINY_ARPA.replace("\n", " \n\n")).encode(),
        TINY_ARPA.replace("\t", "  ").replace("ngram ", "ngram  ").replace("=", "=    ").encode(),
        TINY_ARPA.replace("-0.25", "-2.5E-01").replace("-2\t", "-.02e+2\t").encode(),
        TINY_ARPA.replace("-99", "-inf").replace("<s> က", "<s> က\t-7").encode(),
        TINY_ARPA.replace("-0.75", "-0.7500000000000000000000000001").encode(),
        TINY_ARPA.replace("-99", "-Infinity").encode(),
        TINY_ARPA.replace("-0.75", "-75000000000000000000000e-23").encode(),
        TINY_ARPA.replace("<unk>", "<UNK>").encode(),
        bz2.compress(TINY_ARPA.encode()),
        lzma.compress(TINY_ARPA.encode()),
    ],
    ids=range(14),
)
def test_arpa_variants_of_other_tools_load(tmp_path, content):
    model = load_model_from_bytes(tmp_path, content)
    assert {line: model.score(line) for line in TINY_SCORES} == pytest.approx(TINY_SCORES)


def test_model_without_unk_scores_unknown_words_as_kenlm_does(tmp_path):
    model = load_model_from_bytes(
        tmp_path, TINY_ARPA.replace("-2\t<unk>\n", "").replace("1=4", "1=3").encode()
    )
    assert model.score_many(["ခ", "က"]) == pytest.approx([-101.25, -0.3])


@given(st.floats(-999, 999), st.sampled_from(["{}", "{:.3e}", "{:+.30f}", "{:G}"]))
def test_float_parsing_matches_python(value, template):
    formatted = template.format(value)
    spans, values = np.empty((1, 2), np.int64), np.empty((1, 2), np.float32)
    line = pad_bytes(f"0 <s> {formatted}\n".encode())
    assert parse_lines(line, 0, 1, spans, values)[0] == 1
    assert values[0, 1] == pytest.approx(float(formatted), rel=1e-7, abs=1e-30)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.1\t", "nan\t", "line 12: expected a log probability, 2 word"),
        ("-0.1\t", "-infx\t", "line 12: expected a log probability"),
        ("-0.1\t", "-0,1\t", "line 12: expected a log probability"),
        ("-0.1\t", "0.1\t", "line 12: the log probability is above 0"),
        ("<s> က", "<s>", "line 12: expected a log probability"),
        ("<s> က", "<s> က က", "line 12: expected a log probability"),
        ("<s> က", "<s> ခ", "line 12: the word 'ခ' is not among the 1-grams"),
        ("<s> က", "က </s>", "'က </s>' is listed twice"),
        ("<unk>", "က", "'က' is listed twice"),
        ("</s>", "x", "no 1-gram </s>"),
        ("2=2", "2=3", "found 2 2-grams, but the header says 3"),
        ("2=2", "2=99999999999", "line 3: over the limit"),
        ("ngram 2", "ngram 3", "line 3: expected 'ngram 2=COUNT'"),
        ("\\2-grams", "\\3-grams", r"line 11: expected \\2-grams"),
        ("\\end\\\n", "", "the file ends among the 2-grams"),
        ("\\end\\\n", "\\end\\\n" + TINY_ARPA, "line 16: text follows"),
        ("\\data\\", "iARPA\n\\data\\", "compile-lm"),
        ("\\data\\", "words", "is not a language model"),
        (TINY_ARPA, "", "is not a language model"),
        (TINY_ARPA, "\0\1", "is not a language model"),
    ],
)
def test_corrupt_arpa_error_includes_location_and_cause(tmp_path, old, new, message):
    with pytest.raises(MtprepError, match=message):
        load_model_from_bytes(tmp_path, TINY_ARPA.replace(old, new).encode())


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz", "model.lm"])
def test_truncated_model_raises_single_line_error(model_directory, tmp_path, name):
    content = (model_directory / name).read_bytes()
    for size in [*range(120), *range(120, len(content), 997), len(content) - 2]:
        with pytest.raises(MtprepError) as error:
            load_model_from_bytes(tmp_path, content[:size])
        assert "\n" not in str(error.value)


def test_gzip_checksum_mismatch_raises_error(tmp_path):
    content = bytearray(gzip.compress(TINY_ARPA.encode()))
    content[-6] ^= 1
    with pytest.raises(MtprepError, match="cannot read"):
        load_model_from_bytes(tmp_path, content)


def test_mutated_arpa_raises_error_or_gives_finite_scores(tmp_path):
    rng, error_count = random.Random(0), 0
    for _ in range(500):
        content = bytearray(TINY_ARPA.encode())
        content[rng.randrange(len(content))] = rng.choice(b"\n\t \\-.e9<s\xff")
        try:
            assert np.isfinite(
                load_model_from_bytes(tmp_path, content).score_many(TINY_SCORES)
            ).all()
        except MtprepError:
            error_count += 1
    assert 300 < error_count < 500


@pytest.mark.parametrize(
    ("row", "column", "value"),
    [(3, 0, 4), (99, 0, 10**9), (9, 1, 10**9), (9, 1, 0), (99, 2, 99), (9, 2, -1), (9, 3, -1)],
)
def test_invalid_nodes_are_rejected_despite_valid_checksum(
    model_directory, tmp_path, row, column, value
):
    bundle = load_bundle(model_directory / "model.lm", "language model", 1)
    nodes = bundle.arrays["nodes"] = bundle.arrays["nodes"].copy()
    nodes[row, column] = value
    save_bundle(tmp_path / "bad.lm", "language model", 1, bundle)
    with pytest.raises(MtprepError, match="is damaged"):
        load_lm(tmp_path / "bad.lm")


@pytest.fixture(params=["probing", "trie"])
def kenlm_binary(request):
    """The output of `build_binary probing|trie model.arpa`, from KenLM 0.3.0."""
    return KENLM_FILES / f"{request.param}.bin"


def test_kenlm_binary_scores_match_arpa(kenlm_binary, tmp_path):
    lines = [" ".join(f"{word}|n" for word in line.split()) for line in [*TEST_LINES, "<s> 0"]]
    text = write_lines(tmp_path / "test", lines)
    binary_model, arpa_model = load_lm(kenlm_binary), load_lm(KENLM_FILES / "model.arpa")
    assert binary_model.order == 4
    assert binary_model.score_file(text, "word") == pytest.approx(
        arpa_model.score_file(text, "word")
    )
    assert binary_model.score(TEST_LINES[0]) == pytest.approx(arpa_model.score(TEST_LINES[0]))


def test_corrupt_kenlm_binary_raises_error(kenlm_binary, tmp_path):
    content = kenlm_binary.read_bytes()
    third = len(content) // 3
    for corrupt_content in (
        content[:third],
        content[:200] + b"\xff" * third + content[200 + third :],
    ):
        with pytest.raises(MtprepError, match="truncated or damaged"):
            load_model_from_bytes(tmp_path, corrupt_content).score_many(TEST_LINES)


def test_kenlm_binary_is_detected_from_content(tmp_path, monkeypatch):
    content = b"mmap lm http://kheafield.com/code format version 5\n\0"
    monkeypatch.setattr("mtprep.lm.kenlm.binary.find_spec", lambda _: None)
    with pytest.raises(MtprepError, match="Run: mtprep lm install-kenlm"):
        load_model_from_bytes(tmp_path, content)
    with pytest.raises(MtprepError, match="can only score"):
        load_ngrams(tmp_path / "model")
    monkeypatch.undo()
    with pytest.raises(MtprepError, match="truncated or damaged"):
        load_lm(tmp_path / "model")


def test_order_above_kenlm_build_limit_error_includes_rebuild_command(tmp_path):
    content = bytearray((KENLM_FILES / "probing.bin").read_bytes())
    order_offset = 88  # The order follows the magic string and the sanity values.
    assert content[order_offset] == 4
    content[order_offset] = 40
    with pytest.raises(MtprepError, match=r"Run: mtprep lm install-kenlm --max-order 40$"):
        load_model_from_bytes(tmp_path, content)


def test_failed_kenlm_build_error_includes_command(cli, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
    assert "cannot install kenlm: `python -m pip download" in cli.error("lm", "install-kenlm")
