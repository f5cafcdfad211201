"""The manual's commands, Python and recipes, each page run from top to bottom on example files."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support.english_model import require_english_model
from support.paths import COMMAND_ENVIRONMENT, ROOT
from support.travel import (
    TRAVEL,
    read_travel_lines,
    save_tiny_bert,
    write_lines,
    write_tagged_travel_corpus,
)

import mtprep
from mtprep.cli import mtprep as command
from mtprep.pipeline.recipe.loading import load_recipe

PAGES = [ROOT / "README.md", TRAVEL / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# These need another toolkit, the network, a cluster or a public corpus. Their options are checked.
NOT_RUN = re.compile(
    r"^(make|pip|python|marian|onmt_|sockeye-|train-model)|moses -f|mtprep download|--scheduler"
    r"|ding-crf|runs/nmt|test.out --ref|install-kenlm"
)
# The defaults would train for minutes or days.
SMALLER = {
    "--method bilstm": "--ensemble 1 --epochs 1",
    "--encoder": "--epochs 1 --depth 1",
    "mtprep pretrain": "--layers 1 --hidden 16 --heads 1 --pieces 400 --length 64 --steps 2",
}


def find_code_blocks(page, *language_names):
    actual = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [
        (language_name, text) for language_name, text in actual if language_name in language_names
    ]


def split_commands(text):
    return [line.partition("  #")[0] for line in text.replace("\\\n", " ").splitlines()]


def write_raw_files(directory):
    for path in TRAVEL.glob("*.??"):
        for destination in (directory, directory / "raw"):
            destination.mkdir(exist_ok=True)
            shutil.copy(path, destination)
    pairs = list(zip(read_travel_lines("train.en"), read_travel_lines("train.my"), strict=True))
    (directory / "more").mkdir()
    for name in ("raw/dev.tsv", "more/phrases.tsv"):
        write_lines(directory / name, map("\t".join, pairs[:20]))
    numbered = (f'"{en} {n}","{my} {n}"' for n, (en, my) in enumerate(pairs * 3))
    write_lines(directory / "phrases.csv", numbered)
    for name in ("test.alternative.my", "test.formal.my"):
        (directory / "raw" / name).unlink()
    write_lines(directory / "test.pieces", (f"▁{line}" for line in read_travel_lines("test.my")))
    write_lines(directory / "names.txt", ["ရွှေမန်းသူအမြန်ယာဉ် n"])


def write_tagged_files(directory):
    train, dev = write_tagged_travel_corpus(directory)
    for path in (train, dev):
        mtprep.convert(path, path.with_suffix(".ibes-pos"), to="ibes")
    sentences = mtprep.read_annotated(dev)
    rows = (
        "".join(
            f"{w}\t{t}\t{'B-THING' if t == 'n' else 'O'}\n"
            for w, t in zip(s.words, s.tags, strict=True)
        )
        for s in sentences
    )
    (directory / "myner").mkdir()
    shutil.copy(write_lines(directory / "myner.conll", rows), directory / "myner/train.conll")
    mtprep.convert(dev, directory / "mypos.txt", to="mypos")
    compounds = (directory / "mypos.txt").read_text("utf-8").replace("/v ", "/v|")
    mtprep.convert(
        write_lines(directory / "long.txt", [compounds]), directory / "data.my-tok.nova", to="alt"
    )
    mtprep.train_tagger(train).save(directory / "my.tagger")


COPIES = {
    "dev.my": "raw.my",
    "train.my": "news.my blogs.my",
    "test.en": "new.en",
    "test.alternative.my": "ours.my baseline.my",
    "test.formal.my": "theirs.my",
    "train.txt": "first.txt second.txt labelled.txt corpus.txt more.txt",
    "dev.txt": "gold.txt test.txt corrections.txt",
}


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """A directory with every file that the manual takes its reader to have."""
    directory = tmp_path_factory.mktemp("manual")
    for name in ("examples", "recipes"):
        shutil.copytree(ROOT / name, directory / name)
    write_raw_files(directory)
    write_tagged_files(directory)
    for name, copies in COPIES.items():
        for copy in copies.split():
            shutil.copy(directory / name, directory / copy)
    splits = {
        split: (TRAVEL / f"{split}.en", TRAVEL / f"{split}.my")
        for split in ("train", "dev", "test")
    }
    mtprep.prepare(
        output=directory / "corpus", **splits, settings=mtprep.PrepareSettings(case="truecase")
    )
    mtprep.run("quickstart", directory / "runs/quickstart")
    mtprep.export_moses(
        mtprep.load_translator(directory / "runs/quickstart"),
        directory / "moses/model",
        drop_order_model=True,
    )
    save_tiny_bert(directory / "FacebookAI/xlm-roberta-base")
    return directory


def run_program(program, text, directory):
    result = subprocess.run(
        [*program, text], cwd=directory, env=COMMAND_ENVIRONMENT, capture_output=True
    )
    assert result.returncode == 0, f"{text}\n{result.stderr.decode()}"
    return result.stdout.decode()


def shrink_command(line):
    for marker, options in SMALLER.items():
        if marker in line:
            for name in options.split()[::2]:  # A repeated option would be an error.
                line = re.sub(f" {name} \\S+", "", line)
            line += f" {options}"
    return line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page_examples_run(page, examples, tmp_path):
    if page.name == "english-factors.md":
        require_english_model()
    # mtprep replaces a file and never writes into it, so links are as good as copies.
    directory = shutil.copytree(examples, tmp_path / "work", copy_function=os.link)
    shell = ["bash", "-eo", "pipefail", "-c"]
    for language_name, text in find_code_blocks(page, "sh", "console", "python"):
        if language_name == "python":
            run_program([sys.executable, "-c"], text, directory)
        elif language_name == "console":
            for entry in text.split("$ ")[1:]:
                line, _, expected_output = entry.partition("\n")
                assert expected_output in ("", run_program(shell, line, directory))
        else:
            run_program(
                shell,
                "\n".join(shrink_command(x) for x in split_commands(text) if not NOT_RUN.search(x)),
                directory,
            )


DOCUMENTED = {
    line
    for page in PAGES
    for _, text in find_code_blocks(page, "sh", "console")
    for line in re.findall(r"\bmtprep ([a-z][^|#>\n]*)", text.replace("\\\n", " "))
}


@pytest.mark.parametrize("line", sorted(DOCUMENTED))
def test_documented_options_exist(line):
    words, actual = line.split(), command
    while hasattr(actual, "commands"):
        actual = actual.get_command(None, words.pop(0))
    known = {name for item in actual.params for name in (*item.opts, *item.secondary_opts)}
    assert {word for word in words if re.fullmatch("--?[a-z-]+", word)} <= known


def test_the_documented_recipe_runs(examples, tmp_path):
    [(_, text), _, _] = find_code_blocks(ROOT / "docs/recipes.md", "toml")
    scores = mtprep.run(write_lines(examples / "documented.toml", [text]), tmp_path).scores
    assert [system["name"] for system in scores["systems"]] == ["baseline", "ours"]


def test_documented_named_corpora_load(examples):
    [_, (_, text), _] = find_code_blocks(ROOT / "docs/recipes.md", "toml")
    recipe = load_recipe(write_lines(examples / "named.toml", [text]))
    assert recipe.splits == ["train", "dev", "test-short", "test-travel"]


def test_documented_grid_expands(examples, data, monkeypatch):
    monkeypatch.setenv("MTPREP_DATA", str(data))
    [_, _, (_, text)] = find_code_blocks(ROOT / "docs/recipes.md", "toml")
    assert list(load_recipe(write_lines(examples / "grid.toml", [text])).tagger) == [
        "crf.2",
        "crf.3",
    ]
