import json
import re
from xml.etree import ElementTree

import pytest
from support.paths import ROOT

import mtprep
from mtprep.errors import MtprepError
from mtprep.pipeline.recipe.loading import load_recipe
from mtprep.pipeline.report.charts import build_line_chart
from mtprep.pipeline.report.page import render_template

FILES = '[tagger.a]\ntrain = "train.txt"\ntest = "public:toy/test.txt"\n'
NOUNS, VERBS = ["ကျောင်း", "စာအုပ်", "ဈေး", "ရုံးခန်း"], ["သွား", "ဖတ်", "ဝယ်", "ကြည့်ရှု"]


@pytest.fixture
def recipe_factory(tmp_path, monkeypatch):
    monkeypatch.setenv("MTPREP_DATA", str(tmp_path))
    lines = [f"{noun}/n ကို/ppm {verb}/v တယ်/ppm ။/punc\n" for noun in NOUNS for verb in VERBS]
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/test.txt").write_text(lines[5] + lines[10], "utf-8")
    (tmp_path / "train.txt").write_text("".join(lines * 4), "utf-8")

    def write_recipe(text):
        (tmp_path / "recipe.toml").write_text(text, "utf-8")
        return tmp_path / "recipe.toml"

    return write_recipe


def test_lists_expand_to_grid_with_published_scores(recipe_factory):
    grid = "template = [2, 3]\ntags = [true, false]\npublished.token_f1 = [[0.1, 0.2], [0.3, 0.4]]"
    taggers = load_recipe(recipe_factory(FILES + grid)).tagger
    assert {n: (s.template, s.tags, s.published["token_f1"]) for n, s in taggers.items()} == {
        "a.2.tags": (2, True, 0.1),
        "a.2.no-tags": (2, False, 0.2),
        "a.3.tags": (3, True, 0.3),
        "a.3.no-tags": (3, False, 0.4),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILES + "epoch = [1, 2]", "tagger.a.epoch: unknown key"),
        (FILES + 'scheme = "bio"', "tagger.a: scheme must be one of"),
        (FILES + 'scheme = ["ib", "../x"]', "scheme must be one of"),
        (FILES + "seed = []", "tagger.a.seed: a list needs values"),
        (FILES + "seed = [1, 1]", "values must be distinct"),
        (FILES + f"seed = {list(range(1001))}", "limit of 1,000 taggers"),
        (FILES + "seed = [1, 2]\npublished.token_f1 = [0.9]", "lists of 2 figures"),
        (FILES + 'members = ["b"]', "needs at least 2 members, got 1"),
        (FILES + 'method = "bilstm"\nmembers = ["b", "c"]', 'members needs method = "combination"'),
        (FILES + "stems = 4\ncolumn = 2", "stems cannot be combined with column = 2"),
        (FILES + "published.token_f1 = 95.0", "less than or equal to 1"),
        (FILES + '[lm.a]\nfactor = "pos"', "data: this key is required"),
        (FILES.replace("toy", "gone"), "there is no file .*gone.*Check MTPREP_DATA"),
        (FILES.replace(".a]", '."../a"]'), "a name takes"),
        ('[tagger.a]\ntrain = "train.txt"', "tagger.a.test: this key is required"),
        ("[tagger]\nepochs = 1", "tagger.epochs: should be a table"),
    ],
)
def test_invalid_tagger_table_error_names_the_key(recipe_factory, text, message):
    with pytest.raises(MtprepError, match=message):
        load_recipe(recipe_factory(text))


def test_run_scores_taggers_plots_curves_and_resumes(recipe_factory, tmp_path):
    recipe = FILES + 'method = ["crf", "longest-match"]\nhalvings = 2\n'
    initial_run = mtprep.run(recipe_factory(recipe), tmp_path / "run")
    crf, matcher = json.loads((tmp_path / "run/scores.json").read_bytes())["systems"]
    assert (crf["name"], matcher["name"], matcher["joint_f1"]) == ("a.crf", "a.longest-match", 1)
    saved = mtprep.load_tagger(tmp_path / "run/tagger-a.crf/model.tagger")
    assert crf["joint_f1"] == mtprep.evaluate(tmp_path / "toy/test.txt", saved).joint_f1
    # The four copies of each of the two test sentences are left out.
    assert [point["training_sentences"] for point in initial_run.scores["curves"]] == [
        56,
        28,
        14,
    ] * 2
    assert initial_run.report.read_text("utf-8").count("<polyline") == 4

    assert mtprep.run(recipe_factory(recipe), tmp_path / "run").steps_done == []
    resumed_run = mtprep.run(
        recipe_factory(recipe + "published.joint_f1 = [0.5, 0.75]"), tmp_path / "run"
    )
    assert resumed_run.steps_done == ["evaluate-a.crf", "evaluate-a.longest-match"]
    assert "0.750 (+0.2500)" in resumed_run.report.read_text("utf-8")


def test_segmenter_is_scored_on_closed_and_open_tests(recipe_factory, tmp_path, cli):
    recipe = FILES + 'method = "longest-match"\ntags = false\nclosed = true\ndrop_overlap = false'
    printed = cli("run", recipe_factory(recipe), "-o", tmp_path / "run")
    assert "a on training data" in printed
    assert "joint" not in printed
    systems = json.loads((tmp_path / "run/scores.json").read_bytes())["systems"]
    assert [(system["sentences"], system["joint_f1"]) for system in systems] == [
        (2, None),
        (64, None),
    ]


def test_chart_is_to_scale_and_escapes_names():
    chart = build_line_chart("<b>", "n", {"<i>&": [(400, 0.9), (100, 0.7), (200, 0.75)]})
    root = ElementTree.fromstring(f"<div>{render_template('chart.html.jinja', chart=chart)}</div>")
    assert {"<b>", "<i>&"} <= set(root.itertext())
    points = root.find("svg/polyline").get("points")
    x1, y1, x2, y2, x3, y3 = map(float, re.split("[ ,]", points))
    assert x2 - x1 == pytest.approx(x3 - x2)
    assert 3 * (y1 - y2) == pytest.approx(y2 - y3, abs=0.5)
    assert y1 > y3


def test_ding_crf_recipe_expands_to_table_8(data, monkeypatch):
    monkeypatch.setenv("MTPREP_DATA", str(data))
    taggers = load_recipe(ROOT / "recipes/ding-crf.toml").tagger
    assert len(taggers) == 19
    assert taggers["joint.ibes.3"].published == {"token_f1": 0.952, "joint_f1": 0.933}
    assert taggers["separate.ie.2"].published == {"token_f1": 0.933}
