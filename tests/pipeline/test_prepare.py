"""Tests of `prepare`. The sentences are model-written."""

import gzip
import json
import os
import subprocess
import sys
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.prepared_corpora import (
    EXTRA_PAIRS,
    VALID_PAIRS,
    read_directory_contents,
    read_dropped_records,
    read_file_lines,
    write_parallel_files,
)

from mtprep.corpus.parallel import pairs as pair_reading
from mtprep.errors import MtprepError
from mtprep.factors import unescape
from mtprep.pipeline.prepare.preparation import PrepareSettings, prepare
from mtprep.text.english.tokenizer import tokenize


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def valid_paths(tmp_path):
    return write_parallel_files(tmp_path, "good", VALID_PAIRS)


def test_factor_files_and_summary_are_consistent(tmp_path, output_directory):
    pairs = [*VALID_PAIRS, ("A|b <c>.", "က|ခ <ဂ>။")]
    summary = prepare(write_parallel_files(tmp_path, "in", pairs), output_directory)
    assert read_file_lines(output_directory / "train.en")[1:4:2] == [
        "the tea is hot .",
        "a &#124; b &lt; c &gt; .",
    ]
    streams = (
        read_file_lines(output_directory / f"train.{name}") for name in ("my", "word.my", "pos.my")
    )
    for (_, raw), factored, words, tags in zip(pairs, *streams, strict=True):
        assert factored == " ".join(map("|".join, zip(words.split(), tags.split(), strict=True)))
        assert unescape(words).replace(" ", "") == raw.replace(" ", "")
    assert json.loads((output_directory / "prepare.json").read_text()) == summary.as_json()
    assert set(read_directory_contents(output_directory)) == {*summary.files, "prepare.json"}
    assert summary.parts["train"].myanmar_tokens == len(
        (output_directory / "train.my").read_bytes().split()
    )


def test_dropped_pairs_record_rejection_reasons(tmp_path, output_directory):
    cases = [
        *((pair, None) for pair in VALID_PAIRS),
        (("Hello.", " \u200b\t"), "empty"),
        (("\u200b\u2028", "ဟုတ်ကဲ့"), "empty"),
        (("Good night.", "Good night."), "wrong_script"),
        (EXTRA_PAIRS[0][::-1], "wrong_script"),
        (("go " * 201, "သွား " * 201), "too_long"),
        (("Yes", VALID_PAIRS[0][1] * 5), "length_ratio"),
        (("Swing", "ကြိုး နှစ် ချောင်း ဖြင့် ဆွဲ ထား ပြီး ကလေး များ စီး ရ သော အရာ"), None),
        (("The TEA is hot .", "လက်ဖက်ရည်ကပူတယ် ။"), "duplicate"),
        (("The tea is hot.", "လက်ဖက်ရည် ပူပါတယ်။"), None),
        (("It is Windows Server 2019 Datacenter.", "Windows Server 2019 Datacenter ပါ"), None),
        (("WHERE is the market ?", "ဈေး ဘယ်နားမှာလဲ။"), "overlap"),
        (("A fitting life", "သ င\u103a\u1037 ဘ\u1040"), "overlap"),
    ]
    summary = prepare(
        write_parallel_files(tmp_path, "in", [pair for pair, _ in cases]),
        output_directory,
        dev=write_parallel_files(tmp_path, "dev", EXTRA_PAIRS),
        test=write_parallel_files(tmp_path, "test", [("Your life", "သင\u1037\u103aဘဝ")]),
    )
    assert read_dropped_records(output_directory) == [
        {"line": line_number, "reason": reason, "source": pair[0], "target": pair[1]}
        for line_number, (pair, reason) in enumerate(cases, 1)
        if reason
    ]
    assert read_file_lines(output_directory / "train.en") == [
        tokenize(pair[0]) for pair, reason in cases if not reason
    ]
    assert summary.dropped["overlap"] == 2
    assert summary.parts["train"].kept + sum(summary.dropped.values()) == len(cases)


def test_filters_can_be_disabled(cli, tmp_path, output_directory):
    english, myanmar = write_parallel_files(
        tmp_path, "in", [*VALID_PAIRS, *VALID_PAIRS, ("No", "No"), ("a " * 300, "က")]
    )
    arguments = ["--source", english, "--target", myanmar, "-o", output_directory, "--json"]
    arguments += ["--dev-source", english, "--dev-target", myanmar, "--max-tokens", 300]
    arguments += ["--keep-duplicates", "--keep-overlap", "--keep-wrong-script", "--max-ratio", 300]
    assert json.loads(cli("prepare", *arguments))["parts"]["train"]["kept"] == 8


def test_held_out_pairs_are_not_filtered(tmp_path, valid_paths, output_directory):
    pairs = [
        ("", ""),
        ("“It’s  So.”", "သင\u103a\u1037 အိမ်"),
        *EXTRA_PAIRS,
        *EXTRA_PAIRS,
        ("Copy", "Copy"),
    ]
    prepare(valid_paths, output_directory, test=write_parallel_files(tmp_path, "test", pairs))
    assert [len(read_file_lines(path)) for path in output_directory.glob("test.*")] == [5] * 6
    assert read_file_lines(output_directory / "test.text.en")[:2] == ["", "“It’s  So.”"]
    assert read_file_lines(output_directory / "test.text.my")[:2] == ["", "သင\u1037\u103a အိမ်"]


def test_source_language_is_detected_in_both_directions(tmp_path, output_directory):
    english, myanmar = write_parallel_files(tmp_path, "in", [*VALID_PAIRS, ("Hello", "")])
    assert prepare((english, myanmar), tmp_path / "forward").source_language == "en"
    assert prepare((myanmar, english), output_directory).source_language == "my"
    for name in ("train.en", "train.my"):
        assert read_file_lines(output_directory / name) == read_file_lines(
            tmp_path / "forward" / name
        )
    assert read_dropped_records(output_directory) == [
        {"line": 4, "reason": "empty", "source": "", "target": "Hello"}
    ]


def test_invalid_or_undetectable_languages_raise_error(tmp_path, valid_paths, output_directory):
    for path, name in zip(valid_paths, ("English", "Myanmar"), strict=True):
        with pytest.raises(MtprepError, match=f"both look like {name}"):
            prepare((path, path), output_directory)
    with pytest.raises(MtprepError, match="wrong way round"):
        prepare(
            valid_paths,
            output_directory,
            dev=write_parallel_files(tmp_path, "dev", EXTRA_PAIRS)[::-1],
        )
    with pytest.raises(MtprepError, match="are empty"):
        prepare(write_parallel_files(tmp_path, "nothing", []), output_directory)
    with pytest.raises(MtprepError, match="CR alone"):
        prepare(
            write_parallel_files(
                tmp_path, "mac", [list(map("\r".join, zip(*VALID_PAIRS, strict=True)))]
            ),
            output_directory,
        )
    numeric_paths = write_parallel_files(tmp_path, "numbers", [("1", "2")])
    with pytest.raises(MtprepError, match="cannot detect"):
        prepare(numeric_paths, output_directory)
    assert not output_directory.exists()
    prepare(numeric_paths, output_directory, settings=PrepareSettings(source_language="my"))
    assert read_file_lines(output_directory / "train.en") == ["2"]


def test_truecaser_trains_only_on_accepted_training_pairs(tmp_path, output_directory):
    train = write_parallel_files(tmp_path, "in", [*VALID_PAIRS, ("A The The The", "")])
    dev = write_parallel_files(
        tmp_path, "dev", [("Bago is The The The Yangon.", "ပဲခူး"), ("The end", "ပြီး")]
    )
    prepare(train, output_directory, dev=dev, settings=PrepareSettings(case="truecase"))
    assert read_file_lines(output_directory / "train.en")[1:] == [
        "the tea is hot .",
        "I live in Bago .",
    ]
    assert read_file_lines(output_directory / "dev.en") == [
        "Bago is the the the Yangon .",
        "the end",
    ]
    assert "the (1/1)" in read_file_lines(output_directory / "truecase-model.en")


def test_spacing_controls_word_boundaries(tmp_path, output_directory):
    paths = write_parallel_files(tmp_path, "in", [("Myanmar", "မြန် မာ")])
    for spacing, words in [("boundary", "မြန် မာ"), ("ignore", "မြန်မာ")]:
        prepare(paths, output_directory, settings=PrepareSettings(spacing=spacing))
        assert read_file_lines(output_directory / "train.word.my") == [words]


NOISE = st.text("\r\x0b\x0c\x1c\x85\u2028\u2029\t \u200b\u200c\ufeff\x01\u3000|a", max_size=4)


@settings(max_examples=15)
@given(noise=st.lists(st.tuples(NOISE, NOISE, st.booleans()), min_size=1, max_size=20))
def test_control_characters_preserve_alignment(tmp_path_factory, noise):
    directory = tmp_path_factory.mktemp("aligned")
    pairs = [
        (f"{en} word {index} {en}", my if is_blank else f"{my} စာ {index} {my}")
        for index, (en, my, is_blank) in enumerate(noise)
    ]
    noise.append(("", "", False))  # At least one pair must be kept.
    pairs.append((f"word {len(pairs)}", f"စာ {len(pairs)}"))
    prepare_settings = PrepareSettings(source_language="en")
    prepare(
        write_parallel_files(directory, "in", pairs), directory / "out", settings=prepare_settings
    )
    dropped_indices = {record["line"] - 1 for record in read_dropped_records(directory / "out")}
    assert all(noise[index][2] for index in dropped_indices)
    accepted_indices = [index for index in range(len(pairs)) if index not in dropped_indices]
    sides = (
        (directory / "out" / name).read_text().splitlines()
        for name in ("train.en", "train.word.my")
    )
    for index, english, myanmar in zip(accepted_indices, *sides, strict=True):
        assert str(index) in english.split()
        assert noise[index][2] or str(index) in myanmar.split()


@pytest.mark.parametrize(
    ("ending", "message"), [(b"", "in.en has 30, .*in.my has 29"), (b"\xff\n", "in.my, line 30")]
)
def test_late_error_leaves_output_unchanged(
    tmp_path, valid_paths, output_directory, monkeypatch, ending, message
):
    monkeypatch.setattr(pair_reading, "MAX_BATCH_PAIRS", 2)
    prepare(valid_paths, output_directory)
    before = read_directory_contents(output_directory)
    english, myanmar = write_parallel_files(tmp_path, "in", EXTRA_PAIRS * 30)
    myanmar.write_bytes(f"{EXTRA_PAIRS[0][1]}\n".encode() * 29 + ending)
    for directory in (output_directory, tmp_path / "new" / "directory"):
        with pytest.raises(MtprepError, match=message):
            prepare((english, myanmar), directory)
    assert read_directory_contents(output_directory) == before
    assert not (tmp_path / "new").exists()


def test_rerun_removes_only_stale_outputs(tmp_path, valid_paths, output_directory):
    prepare(
        valid_paths,
        output_directory,
        dev=write_parallel_files(tmp_path, "dev", EXTRA_PAIRS),
        settings=PrepareSettings(case="truecase"),
    )
    (output_directory / "test.en").write_text("mine")
    summary = prepare(valid_paths, output_directory)
    assert set(read_directory_contents(output_directory)) == {
        *summary.files,
        "prepare.json",
        "test.en",
    }
    assert not [name for name in summary.files if name.startswith(("dev", "truecase"))]


@pytest.mark.parametrize("name", ["train.my", "prepare.json", "dropped.jsonl"])
@pytest.mark.parametrize("is_rerun", [False, True])
def test_user_files_are_not_overwritten(valid_paths, output_directory, name, is_rerun):
    output_directory.mkdir()
    if is_rerun:
        prepare(valid_paths, output_directory)
    (output_directory / name).write_text("mine")
    before = read_directory_contents(output_directory)
    with pytest.raises(MtprepError, match=f"{name}: .*Move it, choose"):
        prepare(valid_paths, output_directory)
    assert read_directory_contents(output_directory) == before


def test_input_with_output_name_raises_error(tmp_path, valid_paths, output_directory):
    with pytest.raises(MtprepError, match="also an input"):
        prepare(write_parallel_files(tmp_path, "train", VALID_PAIRS), tmp_path)
    prepare(valid_paths, output_directory, dev=write_parallel_files(tmp_path, "dev", EXTRA_PAIRS))
    with pytest.raises(MtprepError, match="also an input"):
        prepare(
            (output_directory / "dev.text.en", output_directory / "dev.text.my"), output_directory
        )


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_pipe_and_compressed_utf16_give_same_output(tmp_path, valid_paths, output_directory):
    prepare(valid_paths, output_directory)
    pipe, compressed_path = tmp_path / "pipe", tmp_path / "saved.gz"
    os.mkfifo(pipe)
    threading.Thread(
        target=pipe.write_bytes, args=[valid_paths[0].read_bytes()], daemon=True
    ).start()
    compressed_path.write_bytes(
        gzip.compress("\r\n".join(read_file_lines(valid_paths[1])).encode("utf-16"))
    )
    prepare((pipe, compressed_path), tmp_path / "other")
    assert read_directory_contents(tmp_path / "other") == read_directory_contents(output_directory)
    with pytest.raises(MtprepError, match="only once"):
        prepare((pipe, pipe), output_directory)


def test_workers_give_same_output_without_main_guard(tmp_path, output_directory):
    pairs = [(f"{en} {n % 700}", f"{my} {n % 700}") for n in range(1000) for en, my in VALID_PAIRS]
    prepare(
        write_parallel_files(tmp_path, "in", pairs),
        output_directory,
        settings=PrepareSettings(case="truecase"),
        jobs=1,
    )
    (tmp_path / "script.py").write_text(
        "from mtprep.corpus.parallel import pairs\n"
        "from mtprep.pipeline import prepare\n"
        "from mtprep.pipeline.prepare import batches\n"
        "pairs.MAX_BATCH_PAIRS = batches.MAX_LOCAL_CHARACTERS = 100\n"
        "settings = prepare.PrepareSettings(case='truecase')\n"
        "print(prepare.prepare(('in.en', 'in.my'), 'other', settings=settings, jobs=2))\n"
    )
    stdout = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert stdout.count("Kept 2,100 of 3,000") == 1
    assert read_directory_contents(tmp_path / "other") == read_directory_contents(output_directory)


@pytest.mark.parametrize(
    "options",
    [
        {"case": "upper"},
        {"max_tokens": 0},
        {"max_tokens": True},
        {"max_tokens": 2.0},
        {"max_ratio": float("nan")},
        {"max_ratio": float("inf")},
        {"max_ratio": 0.5},
        {"max_ratio": True},
        {"drop_overlap": "no"},
    ],
)
def test_invalid_setting_raises_error(options):
    with pytest.raises(MtprepError, match=f"{next(iter(options))} must be"):
        PrepareSettings(**options)


def test_prepare_command_reports_invalid_arguments(cli, valid_paths, output_directory):
    arguments = ["prepare", "--source", valid_paths[0], "-o", output_directory, "--target"]
    assert "missing.my: cannot read" in cli.error(*arguments, "missing.my")
    assert "not an mtprep tagger" in cli.error(
        *arguments, valid_paths[1], "--model", valid_paths[0]
    )
    assert (
        "--dev-target" in cli.run(*arguments, valid_paths[1], "--dev-source", valid_paths[0]).stderr
    )
    assert not output_directory.exists()
