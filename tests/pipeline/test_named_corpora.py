"""Several training corpora and test sets in one `prepare`."""

import json

import pytest
from support.prepared_corpora import (
    read_directory_contents,
    read_dropped_records,
    read_file_lines,
    write_parallel_files,
)
from support.travel import read_travel_lines, write_lines

import mtprep
from mtprep import Corpus, MtprepError, PrepareSettings, prepare
from mtprep.corpus.prepared import PreparedCorpus

PAIRS = list(zip(read_travel_lines("train.en"), read_travel_lines("train.my"), strict=True))


def write_table(path, pairs):
    return write_lines(path, map("\t".join, pairs))


def space_syllables(pairs):
    return [(english, " ".join(mtprep.syllables(myanmar))) for english, myanmar in pairs]


@pytest.fixture
def inputs(tmp_path):
    """Line 2 of web repeats news, and line 1 of the second shard is in the test set b."""
    return {
        "news": write_parallel_files(tmp_path, "news", PAIRS[:10]),
        "web": write_table(tmp_path / "web.tsv", [PAIRS[10], PAIRS[3], PAIRS[11]]),
        "shard0": write_parallel_files(tmp_path, "shard0", PAIRS[12:15]),
        "shard1": write_parallel_files(tmp_path, "shard1", [PAIRS[30], PAIRS[15]]),
        "a": write_table(tmp_path / "a.tsv", [PAIRS[0], PAIRS[20]]),
        "b": write_parallel_files(tmp_path, "b", PAIRS[30:33]),
    }


def prepare_inputs(inputs, output):
    train = [
        Corpus("news", inputs["news"]),
        Corpus("web", inputs["web"], spacing="ignore"),
        Corpus("mined", inputs["shard0"], shards=[inputs["shard1"]]),
    ]
    return prepare(train, output, test=[Corpus("a", inputs["a"]), Corpus("b", inputs["b"])])


def test_duplicates_and_overlap_are_dropped_across_corpora(inputs, tmp_path):
    summary = prepare_inputs(inputs, tmp_path / "output")
    records = read_dropped_records(tmp_path / "output")
    assert [(r["corpus"], r["line"], r["reason"], r.get("file")) for r in records] == [
        ("news", 1, "overlap", None),
        ("web", 2, "duplicate", None),
        ("mined", 1, "overlap", str(inputs["shard1"][0])),
    ]
    stored = json.loads((tmp_path / "output/prepare.json").read_bytes())
    assert [(c["read"], c["kept"], c["first_line"]) for c in stored["corpora"].values()] == [
        (10, 9, 1),
        (3, 2, 10),
        (5, 4, 12),
    ]
    assert list(stored["parts"]) == ["train", "test-a", "test-b"]
    assert "web: kept 2 of 3; dropped 1 duplicate" in str(summary)


def test_line_ranges_identify_each_corpus(inputs, tmp_path):
    prepare_inputs(inputs, tmp_path / "output")
    lines = read_file_lines(tmp_path / "output/train.en")
    prepare([Corpus(None, iter(PAIRS[10:12]))], tmp_path / "expected")
    line_range = PreparedCorpus(tmp_path / "output").corpus_line_ranges["web"]
    assert [lines[i] for i in line_range] == read_file_lines(tmp_path / "expected/train.en")
    assert PreparedCorpus(tmp_path / "expected").corpus_line_ranges == {"train": range(2)}


def test_command_line_matches_python(cli, inputs, tmp_path):
    prepare_inputs(inputs, tmp_path / "expected")
    arguments = ["--corpus", "news", *inputs["news"], "--corpus=web", inputs["web"]]
    arguments += ["spacing=ignore", "--corpus", "mined", *inputs["shard0"], *inputs["shard1"]]
    named = ["--test-set", "a", inputs["a"], "--test-set", "b", *inputs["b"]]
    derived = ["--test", inputs["a"], "--test-source", inputs["b"][0]]
    for tests in (named, [*derived, "--test-target", inputs["b"][1]]):
        cli("prepare", *arguments, *tests, "-o", tmp_path / "output")
        expected = read_directory_contents(tmp_path / "expected")
        assert read_directory_contents(tmp_path / "output") == expected


def test_each_corpus_is_tagged_with_its_own_spacing(tmp_path):
    texts = {
        spacing: write_table(tmp_path / f"{spacing}.tsv", space_syllables(PAIRS[start:][:40]))
        for spacing, start in (("auto", 0), ("segmented", 40), ("ignore", 80), ("boundary", 120))
    }
    expected = []
    for spacing, path in texts.items():
        prepare(path, tmp_path / spacing, settings=PrepareSettings(spacing=spacing))
        expected += read_file_lines(tmp_path / spacing / "train.my")
    corpora = [Corpus(spacing, path, spacing=spacing) for spacing, path in texts.items()]
    summary = prepare(corpora, tmp_path / "all")
    assert read_file_lines(tmp_path / "all/train.my") == expected
    assert [c.spacing for c in summary.corpora.values()] == ["ignore", *list(texts)[1:]]

    summary = prepare(corpora, tmp_path / "sampled", settings=PrepareSettings(test_size=30))
    train, test = (read_file_lines(tmp_path / f"sampled/{split}.my") for split in ("train", "test"))
    assert len(test) == 30 and set(train + test) <= set(expected)
    assert sum(counts.kept for counts in summary.corpora.values()) == len(train)


def test_export_writes_each_test_set(inputs, tmp_path):
    prepare_inputs(inputs, tmp_path / "corpus")
    for toolkit in ("marian", "huggingface"):
        mtprep.export_corpus(tmp_path / "corpus", tmp_path / toolkit, toolkit, subwords=None)
        assert len(read_file_lines(tmp_path / toolkit / "reference-b.my")) == 3
        assert list((tmp_path / toolkit).rglob("test-a.*"))


@pytest.mark.parametrize("name", ["", "../a", "a.b", "News", "a b", "a\n", "a" * 65, 5])
def test_invalid_name_is_rejected(name):
    with pytest.raises(MtprepError, match="invalid corpus name"):
        Corpus(name, "a.tsv")


def test_inconsistent_corpora_are_rejected(inputs, tmp_path):
    web = Corpus("web", inputs["web"])
    for train, message in (
        ([web, web], "2 train corpora are named web"),
        ([web, inputs["a"]], "must be a Corpus"),
        ([web, Corpus(None, inputs["a"])], "needs a name"),
        ([Corpus("news", inputs["news"]), Corpus("b", inputs["b"][::-1])], "wrong way round"),
    ):
        with pytest.raises(MtprepError, match=message):
            prepare(train, tmp_path / "output")
    assert not (tmp_path / "output").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--corpus a.tsv", "a NAME and then its files"),
        ("--corpus a.en a.my", "invalid corpus name 'a.en'"),
        ("--corpus a a.tsv spacing=none", "spacing must be one of"),
        ("--corpus a a.tsv spaces=ignore", "got spaces"),
        ("b.tsv --corpus a a.tsv", "every training corpus by --corpus"),
        ("a.tsv --test t.tsv --test t.csv", "--test-set NAME"),
    ],
)
def test_invalid_options_are_usage_errors(cli, tmp_path, arguments, message):
    result = cli.run("prepare", *arguments.split(), "-o", tmp_path / "output")
    assert result.returncode == 2 and message in result.stderr
