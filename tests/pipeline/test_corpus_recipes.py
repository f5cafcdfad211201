"""Recipes with named corpora, named test sets and monolingual text."""

import json
import shutil

import pytest
from support.prepared_corpora import read_file_lines, write_parallel_files
from support.travel import TRAVEL, read_travel_lines, write_lines

import mtprep
from mtprep.pipeline.recipe.loading import load_recipe

RECIPE = """
[data]
train.first = { source = "first.en", target = "first.my" }
train.second = { shards = "shard*", spacing = "ignore" }
test.a = { source = "dev.en", target = "dev.my" }
test.b = { source = "test.en", target = "test.my", systems.formal = "test.formal.my" }

[lm.word]
factor = "word"
order = 3

[lm.news]
factor = "word"
order = 3
monolingual = ["news.txt"]

[lm.news-pos]
factor = "pos"
order = 3
monolingual = "news.txt"

[smt.ours]
tuning.rounds = 0
seeds = [0, 1]
pop_limit = 20
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    directory = shutil.copytree(TRAVEL, tmp_path_factory.mktemp("original") / "project")
    pairs = list(zip(read_travel_lines("train.en"), read_travel_lines("train.my"), strict=True))
    for name, start in (("first", 0), ("shard0", 50), ("shard1", 100)):
        write_parallel_files(directory, name, pairs[start:][:60])
    paragraphs = zip(
        read_travel_lines("train.my")[200:], read_travel_lines("test.my"), strict=False
    )
    write_lines(directory / "news.txt", map(" ".join, paragraphs))
    write_lines(directory / "recipe.toml", [RECIPE])
    mtprep.run(directory / "recipe.toml", directory / "run", jobs=1)
    return directory


@pytest.fixture(scope="module")
def scores(original):
    return json.loads((original / "run/scores.json").read_bytes())


def test_each_test_set_is_scored_separately(original, scores):
    expected = {
        ("ours", "a"): ("run/translate-ours/test-a.my", "dev.my"),
        ("formal", "b"): ("test.formal.my", "test.my"),
        ("ours", "b"): ("run/translate-ours/test-b.my", "test.my"),
    }
    assert [(system["name"], system["test"]) for system in scores["systems"]] == list(expected)
    for system, (hypothesis, reference) in zip(scores["systems"], expected.values(), strict=True):
        assert (
            system["bleu"]
            == mtprep.score_files([original / hypothesis], original / reference)[0].bleu
        )
    assert [entry["test"] for entry in scores["spreads"]] == ["a", "b"]
    assert scores["language_models"][1]["test-b"]["sentences"] == len(read_travel_lines("test.my"))


def test_report_shows_each_corpus_and_test_set(original, scores):
    assert scores["corpus"]["corpora"]["second"]["dropped"]["duplicate"] == 20
    report = (original / "run/report.html").read_text("utf-8")
    for title in ("Scores: a", "Scores: b", "Sentences: b", "Training corpora", "Monolingual text"):
        assert f"<h2>{title}</h2>" in report
    assert "<td>duplicate</td><td>second shard0.en 1</td>" in report


def test_monolingual_models_are_separate_features_without_test_sentences(original, scores):
    lines = read_file_lines(original / "run/monolingual-news/text.my")
    assert set(lines).isdisjoint(read_file_lines(original / "run/prepare/test-b.my"))
    [statistics] = scores["monolingual"]
    assert statistics["kept"] == len(lines)
    assert statistics["dropped"]["overlap"] >= len(read_travel_lines("test.my"))
    assert len(mtprep.load_translator(original / "run/smt-ours").system.language_models) == 3


def test_edits_repeat_only_the_affected_steps(original, scores, tmp_path):
    project = shutil.copytree(original, tmp_path / "project")
    result = mtprep.run(project / "recipe.toml", project / "run")
    assert (result.steps_done, result.scores) == ([], scores)
    recipe = RECIPE.partition("[smt.")[0]
    write_lines(project / "recipe.toml", [recipe])
    write_lines(project / "news.txt", read_travel_lines("train.my"))
    steps = mtprep.run(project / "recipe.toml", project / "run").steps_done
    assert steps == ["monolingual-news", "lm-news", "lm-news-pos", "score-b"]
    write_lines(project / "recipe.toml", [recipe.replace('"ignore"', '"boundary"')])
    assert "prepare" in mtprep.run(project / "recipe.toml", project / "run").steps_done


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("train.first", 'train."../x"', r"data.train.\.\./x: a name takes"),
        ("test.a", "test.A", "data.test.A: a name takes"),
        (', target = "first.my"', "", "data.train.first: give source and target, .* got source"),
        ('"ignore"', '"none"', "data.train.second: spacing must be one of"),
        ("shard*", "absent*", "data.train.second.shards: there is no file"),
        ("shard*", "shard*.en", "has no .my file to pair with"),
        ("systems.formal", "systems.ours", "smt.ours: .* has that name too"),
        ("[lm.word]", '[score]\nreferences = ["test.my"]\n[lm.word]', r"under \[data.test.NAME\]"),
        ("[lm.word]", '[lm.word]\nspacing = "ignore"', "only to monolingual files"),
        ('["news.txt"]', "[5]", "lm.news.monolingual: should be a file name"),
    ],
)
def test_invalid_recipe_is_rejected(original, old, new, message):
    path = write_lines(original / "invalid.toml", [RECIPE.replace(old, new)])
    with pytest.raises(mtprep.MtprepError, match=message):
        load_recipe(path)
