import gzip
import json
import subprocess
import sys

import numpy as np
import pytest
from support.lm_oracle import (
    assert_same_model,
    compute_sentence_log_prob,
    estimate_by_brute_force,
    generate_random_lines,
    parse_arpa,
    write_lines,
)

from mtprep.files import compute_file_digest
from mtprep.lm.training import train_lm

LINES = generate_random_lines(0)


@pytest.fixture
def text(tmp_path):
    return write_lines(tmp_path / "text", LINES)


def test_train_writes_every_output_format(cli, text, tmp_path):
    arpa, zipped, binary = (tmp_path / name for name in ("m.arpa", "m.arpa.gz", "m.lm"))
    options = ["--order", 3, "--prune", 0, 1, 2, "-o", arpa, "-o", zipped, "-o", binary]
    cli("lm", "train", text, text, *options)
    assert_same_model(parse_arpa(arpa), estimate_by_brute_force(LINES * 2, 3, [0, 1, 2]))
    assert gzip.decompress(zipped.read_bytes()) == arpa.read_bytes()
    assert cli("lm", "convert", binary).encode() == arpa.read_bytes()
    piped = cli("lm", "train", "--order", 3, "--prune", "0,1,2", stdin=text.read_bytes() * 2)
    assert piped.encode() == arpa.read_bytes()


def test_score_prints_totals_and_sentence_scores(cli, text, tmp_path):
    train_lm(text, 3).save(tmp_path / "m.arpa")
    cli("lm", "convert", tmp_path / "m.arpa", "-o", tmp_path / "m.lm")
    expected = [
        compute_sentence_log_prob(estimate_by_brute_force(LINES, 3), line) for line in ("0 new", "")
    ]
    score = ["lm", "score", tmp_path / "m.lm", "--factor", "pos"]
    stdin = "a|0 b|new\n\n"

    result = json.loads(cli(*score, "--json", "--per-sentence", stdin=stdin))
    assert result["log10_prob"] == pytest.approx(sum(expected))
    assert result["perplexity"] == pytest.approx(10 ** (-sum(expected) / 4))
    assert (result["oov"], result["tokens"], result["sentences"]) == (1, 4, 2)
    assert [row["log10_prob"] for row in result["per_sentence"]] == pytest.approx(expected)

    rows = list(map(float, cli(*score, "--per-sentence", stdin=stdin).split()))
    assert rows == pytest.approx([expected[0], 1, 3, expected[1], 0, 1], abs=1e-5)
    assert cli(*score, stdin=stdin).split()[:2] == ["perplexity", f"{result['perplexity']:.4f}"]


def test_notes_go_to_standard_error(cli):
    result = cli.run("lm", "train", "--order", 9, stdin="က|n ခ|v\n\n" * 3)
    assert result.stdout.startswith("\\data\\\n")
    assert "fallback discounts" in result.stderr
    assert "--factor" in result.stderr
    assert "3 blank line" in result.stderr


def test_bad_input_leaves_no_output(cli, text, tmp_path):
    bad = write_lines(tmp_path / "bad", ["က|n", "က|n ခ"])
    output = ["-o", tmp_path / "m.arpa"]
    message = cli.error("lm", "train", bad, "--factor", "pos", *output)
    assert f"{bad}, line 2: the token 'ခ' has no pos factor" in message
    assert "only ARPA" in cli.error("lm", "train", text, *output, "-o", tmp_path / "m.lm.gz")
    assert "also an input" in cli.error("lm", "train", text, *output, "-o", text)
    assert "not a language model" in cli.error("lm", "score", text, text, *output)
    assert "No such file" in cli.error("lm", "score", tmp_path / "absent.arpa", text)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad", "text"]


PEAK = """
import atexit, pathlib, re, mtprep.cli
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]))
mtprep.cli.main()
"""


def measure_peak_megabytes(*arguments):
    command = [sys.executable, "-c", PEAK, *map(str, arguments)]
    return int(subprocess.run(command, capture_output=True, check=True).stdout) / 1024


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_training_stays_within_a_memory_limit(cli, tmp_path):
    words = np.random.default_rng(0).integers(5000, size=(50_000, 20)).astype(str)
    text = write_lines(tmp_path / "text", map(" ".join, words))
    train = ["lm", "train", text, "--order", 8, "-o"]
    cli("lm", "train", "-o", tmp_path / "compiled.arpa", stdin="a b\n")
    assert measure_peak_megabytes(*train, tmp_path / "free.lm") > 250
    outputs = [tmp_path / "held.lm", "-o", tmp_path / "held.arpa", "--jobs", 32]
    assert measure_peak_megabytes(*train, *outputs, "--memory", "200M") < 200
    assert compute_file_digest(tmp_path / "held.lm") == compute_file_digest(tmp_path / "free.lm")


def test_insufficient_memory_limit_is_rejected(cli, text):
    assert "the text so far needs 16" in cli.error("lm", "train", text, "--memory", "20M")
    assert "such as 500M" in cli.error("lm", "train", text, "--memory", "500")
