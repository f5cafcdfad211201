"""A command replaces its own output, and no other file without --force."""

import fcntl
import gzip
import os
import shutil
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner
from support.paths import ROOT
from support.travel import TRAVEL, read_travel_lines, write_lines, write_tagged_travel_corpus

import mtprep
from mtprep import MtprepError
from mtprep.cli import mtprep as command
from mtprep.corpus.annotated.notations import WRITABLE_NOTATIONS
from mtprep.files.writing import atomic_write
from mtprep.tagging import FORMATS

SAVED = ROOT / "tests/saved"
USER_FILES = {
    "raw.my": (TRAVEL / "train.my").read_bytes(),
    "raw.my.gz": gzip.compress((TRAVEL / "train.my").read_bytes()),
    "raw.en": (TRAVEL / "train.en").read_bytes(),
    "zawgyi.my": "ျမန္မာစာ ေလ့လာၾကပါစို႔။\n".encode(),
    "table.csv": "en,my\r\nRice,ထမင်း\r\n".encode("utf-8-sig"),
    "table.tsv": "Rice.\tထမင်း\nWater.\tရေ\n".encode(),
    "pairs.jsonl": '{"en": "Rice", "my": "ထမင်း"}\n'.encode(),
    "recipe.toml": (ROOT / "recipes/quickstart.toml").read_bytes(),
    "page.html": b"<!doctype html>\n<p>My own page.</p>\n",
    "image.png": b"\x89PNG\r\n\x1a\n\0\0",
}
RAW_MYANMAR = ("raw.my", "raw.my.gz")
# The arguments before the output's path, and the user's files that look like its output.
COMMANDS = {
    **{f"tag test.my --format {name} -o": () for name in FORMATS},
    **{f"convert train.txt --to {name} -o": () for name in WRITABLE_NOTATIONS if name != "alt"},
    **{f"stem test.my --format {name} -o": () for name in ("notation", "roots", "factored")},
    "normalize test.my -o": RAW_MYANMAR,
    "sentences test.my -o": RAW_MYANMAR,
    "syllables test.my -o": (),
    "segment test.my -o": (),
    "english tokenize test.en -o": (),
    "english detokenize tokens.en -o": ("raw.en",),
    "lm train train.txt -o": (),
    "lm convert version-1.lm -o": (),
    "lm score words.lm words.my -o": (),
    "lm score words.lm words.my --json -o": (),
    "lm score words.lm words.my --per-sentence -o": (),
    "smt align tokens.en words.my -o": (),
    "score test.formal.my -r test.my --report": (),
    "translate test.en -m version-1.system -o": RAW_MYANMAR,
    "translate test.en -m version-1.system --n-best 2 -o": RAW_MYANMAR,
    "subword train test.my -o": (),
    "subword encode test.my -m version-1.subwords -o": (),
    "train dev.txt --epochs 1 -o": (),
    "train-stemmer dev.txt --epochs 1 -o": (),
    "combine version-1.tagger version-1.tagger -o": (),
}


def run_in_process(arguments):
    """Return the error of a command, or None. This is much faster than starting a process."""
    try:
        CliRunner().invoke(
            command, arguments.split(), catch_exceptions=False, standalone_mode=False
        )
    except MtprepError as error:
        return str(error)
    return None


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("inputs")
    shutil.copytree(TRAVEL, directory, dirs_exist_ok=True)
    shutil.copytree(SAVED, directory, dirs_exist_ok=True)
    write_tagged_travel_corpus(directory)
    mtprep.tag_file(directory / "test.my", directory / "words.my", format="words")
    mtprep.train_lm(directory / "words.my").save(directory / "words.lm")
    run_in_process(f"english tokenize {directory}/test.en -o {directory}/tokens.en")
    return directory


@pytest.mark.parametrize("arguments", COMMANDS)
def test_only_matching_output_is_replaced(input_directory, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(input_directory)
    for name, content in USER_FILES.items():
        (path := tmp_path / name).write_bytes(content)
        if name not in COMMANDS[arguments]:
            error = run_in_process(f"{arguments} {path}")
            assert error and ("--force" in error or "compressed" in error), name
            assert path.read_bytes() == content
    assert run_in_process(f"{arguments} {path} --force") is None
    assert path.read_bytes() != content
    assert run_in_process(f"{arguments} {path}") is None
    assert len(list(tmp_path.iterdir())) == len(USER_FILES)


def test_glob_after_the_output_option_destroys_no_input(cli, tmp_path):
    paths = [shutil.copy(TRAVEL / name, tmp_path) for name in ("dev.my", "test.my")]
    assert "dev.my: holds raw Myanmar text" in cli.error("tag", "-o", *paths)
    assert "is also an input" in cli.error("tag", "--force", "-o", paths[0], paths[0])
    assert (tmp_path / "dev.my").read_bytes() == (TRAVEL / "dev.my").read_bytes()


def test_tag_replaces_output_of_another_format(tmp_path):
    for output_format in ("jsonl", "conllu", "conll", "slash", "factored"):
        mtprep.tag_file(TRAVEL / "test.my", tmp_path / "output", format=output_format)
    assert len(mtprep.read_annotated(tmp_path / "output", notation="factored")) == 50


def test_saving_a_model_does_not_overwrite_a_corpus(tmp_path):
    corpus, _ = write_tagged_travel_corpus(tmp_path)
    for model in (mtprep.train_lm(corpus), mtprep.load_tagger(SAVED / "version-1.tagger")):
        with pytest.raises(MtprepError, match="holds tagged text"):
            model.save(corpus)


def test_files_of_a_run_are_protected(cli, tmp_path):
    run = tmp_path / "run"
    mtprep.run("quickstart", run)
    translate = ["translate", "-m", run, TRAVEL / "test.en", "-o"]
    for name in ("scores.json", "prepare/test.text.my"):
        assert f"is part of {run}" in cli.error(*translate, run / name)
    score = ["score", TRAVEL / "test.my", "-r", TRAVEL / "test.my", "--report", run / "report.html"]
    assert f"is part of {run}" in cli.error(*score)
    system = next(run.glob("smt-*"))
    for _ in range(2):
        cli("translate", "-m", system, TRAVEL / "test.en", "-o", system / "mine.my")
    (run / "report.html").write_text("edited")
    assert "report.html: has been changed" in cli.error("run", "quickstart", "-o", run)
    cli("run", "quickstart", "-o", run, "--force")
    assert mtprep.run("quickstart", run).steps_done == []


def test_prepare_replaces_edited_files_only_with_force(cli, tmp_path):
    arguments = ["prepare", TRAVEL / "test.en", TRAVEL / "test.my", "-o", tmp_path]
    (tmp_path / "train.en").write_text("mine")
    (tmp_path / "notes").write_text("mine")
    assert "--force" in cli.error(*arguments)
    cli(*arguments, "--force")
    assert (tmp_path / "notes").read_text() == "mine" != (tmp_path / "train.en").read_text()
    cli(*arguments)


def is_locked(path):
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


@pytest.mark.parametrize("name", ["normalize", "prepare"])
def test_rerun_removes_the_partial_output_of_a_killed_run(cli, tmp_path, name):
    arguments = [name, "-", "-o", tmp_path / "output"]
    pairs = zip(read_travel_lines("test.en"), read_travel_lines("test.my"), strict=True)
    text = "".join(f"{en}\t{my}\n" for en, my in pairs)

    def list_partials():
        return list(tmp_path.rglob(".partial-????????"))

    with subprocess.Popen(
        [sys.executable, "-m", "mtprep", *arguments], stdin=subprocess.PIPE
    ) as live:
        while live.poll() is None and not any(map(is_locked, list_partials())):
            time.sleep(0.01)
        cli(*arguments, stdin=text)
        assert len(list_partials()) == 1
        live.kill()
    cli(*arguments, stdin=text)
    assert list_partials() == []


def test_file_with_a_partial_prefix_is_preserved(tmp_path):
    notes = write_lines(tmp_path / ".partial-notes.txt", ["mine"])
    with atomic_write(tmp_path / "output"):
        pass
    assert notes.exists()
