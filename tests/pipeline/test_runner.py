"""Real recipes, from raw text to the report."""

import json
import shutil
import signal
import subprocess
import sys
from html import escape

import pytest
from support.paths import ROOT

from mtprep.errors import MtprepError
from mtprep.lm.loading import load_lm
from mtprep.pipeline.recipe.loading import load_recipe
from mtprep.pipeline.runner import run
from mtprep.pipeline.scoring import score_files
from mtprep.tagging.tagger import get_default_model_path

RECIPE = "recipes/external-systems.toml"
EXTERNAL_SYSTEMS = """
[score]
metrics = ["bleu", "chrf", "ribes", "ter"]

[score.systems]
alternative = "../examples/travel/test.alternative.my"
formal = "../examples/travel/test.formal.my"
"""
STEPS = ["prepare", "lm-word", "lm-pos", "score"]
# The command line, with a SIGKILL in the last step. A signal from outside could arrive too late.
KILLED_COMMAND = """
import signal
from mtprep.cli import main
from mtprep.pipeline.steps import score
score.compute_file_scores = lambda *_: signal.raise_signal(signal.SIGKILL)
main()
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    directory = tmp_path_factory.mktemp("original")
    for name in ("recipes", "examples"):
        shutil.copytree(ROOT / name, directory / name)
    quickstart = (directory / "recipes/quickstart.toml").read_text(encoding="utf-8")
    (directory / RECIPE).write_text(
        quickstart.partition("[smt.")[0] + EXTERNAL_SYSTEMS, encoding="utf-8"
    )
    assert run_project(directory) == STEPS
    return directory


@pytest.fixture
def project(original, tmp_path):
    """A copy of the recipes, the examples and a finished run that scores two external systems."""
    return shutil.copytree(original, tmp_path / "project")


def run_project(project):
    return run(project / RECIPE, project / "run").steps_done


def replace_in_file(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def read_scores(project):
    return json.loads((project / "run/scores.json").read_bytes())


def test_scores_match_standalone_commands(original):
    scores, travel = read_scores(original), original / "examples/travel"
    names = ["alternative", "formal"]
    expected = score_files([travel / f"test.{name}.my" for name in names], travel / "test.my")
    assert [system["name"] for system in scores["systems"]] == names
    assert [system["bleu"] for system in scores["systems"]] == [system.bleu for system in expected]
    pairs = (travel / "train.en").read_bytes().count(b"\n")
    assert scores["corpus"]["parts"]["train"]["read"] == pairs
    assert [model["order"] for model in scores["language_models"]] == [3, 5]
    for model in scores["language_models"]:
        for file in ("model.arpa", "model.lm"):
            loaded = load_lm(original / f"run/lm-{model['name']}" / file)
            dev = loaded.score_file(original / "run/prepare/dev.my", factor=model["factor"])
            assert model["dev"]["perplexity"] == pytest.approx(dev.perplexity, rel=1e-4)


def test_step_records_keep_the_keys_of_format_version_1(original):
    """With other keys, run directories from earlier releases would not resume."""
    steps = json.loads((original / "run/run.json").read_bytes())["steps"]
    assert {name: list(step["result"]) for name, step in steps.items()} == {
        "prepare": ["corpus"],
        "lm-word": ["language_models"],
        "lm-pos": ["language_models"],
        "score": ["systems"],
    }
    [model] = steps["lm-pos"]["result"]["language_models"]
    assert list(model) == ["name", "factor", "language", "order", "prune", "ngrams", "dev", "test"]
    assert list(steps["score"]["settings"]) == ["unit", "metrics", "seed", "zawgyi", "systems"]
    assert list(steps["score"]["inputs"]) == [
        "system alternative",
        "system formal",
        "prepare/test.text.en",
        "prepare/test.text.my",
    ]


def test_deleted_report_is_regenerated_without_running_steps(project, original):
    (project / "run/report.html").unlink()
    assert run_project(project) == []
    for name in ("run/report.html", "run/scores.json"):
        assert (project / name).read_bytes() == (original / name).read_bytes()


@pytest.mark.parametrize(
    ("file", "old", "new", "expected_steps"),
    [
        (RECIPE, "# The", "# A new comment. The", []),
        (RECIPE, "order = 5", "order = 4", ["lm-pos"]),
        (RECIPE, "[score]", '[score]\nunit = "wat"', ["score"]),
        (RECIPE, "[lm.word]", "[prepare]\nmax_tokens = 9\n[lm.word]", STEPS[:3]),
        ("examples/travel/test.formal.my", "။", "", ["score"]),
        ("examples/travel/train.my", "။", "", STEPS[:3]),
        ("examples/travel/test.my", "။", "", STEPS),
    ],
)
def test_edit_reruns_only_affected_steps(project, file, old, new, expected_steps):
    replace_in_file(project / file, old, new)
    assert run_project(project) == expected_steps


@pytest.mark.parametrize(("step", "file"), [("prepare", "train.my"), ("lm-word", "model.arpa")])
def test_edited_output_is_regenerated_only_with_force(project, step, file):
    replace_in_file(project / "run" / step / file, " ", "  ")
    with pytest.raises(MtprepError, match=f"{file}: has been changed"):
        run_project(project)
    assert run(project / RECIPE, project / "run", force=True).steps_done == [step]


def test_changed_default_tagger_reruns_prepare(project, monkeypatch):
    other = project / "other-model"
    other.write_bytes(get_default_model_path().read_bytes() + b" ")
    monkeypatch.setattr("mtprep.pipeline.recipe.schema.get_default_model_path", lambda: other)
    assert run_project(project) == ["prepare"]


def test_system_name_is_escaped_in_report(project):
    name = "<script>alert(1)</script> & မြန်မာ"
    replace_in_file(project / RECIPE, "alternative =", f'"{name}" =')
    run_project(project)
    report = (project / "run/report.html").read_text(encoding="utf-8")
    assert name not in report and escape(name) in report
    assert f"{read_scores(project)['systems'][0]['bleu']:.2f}" in report


def test_myanmar_to_english_recipe_runs_without_dev_or_test(project):
    recipe = project / "examples/travel/reverse.toml"
    recipe.write_text(
        '[data]\ntrain = { source = "train.my", target = "train.en" }\n'
        '[lm.english]\nfactor = "word"\nlanguage = "en"\norder = 2\n'
    )
    scores = run(recipe, project / "reverse").scores
    assert (scores["corpus"]["target_language"], scores["systems"]) == ("en", [])
    assert "\tthank you" in (project / "reverse/lm-english/model.arpa").read_text(encoding="utf-8")


def test_failed_step_is_named_and_other_steps_stay_up_to_date(project):
    replace_in_file(project / RECIPE, "order = 5", "order = 5\nprune = [2, 1]")
    with pytest.raises(MtprepError, match="step lm-pos: pruning thresholds"):
        run_project(project)
    replace_in_file(project / RECIPE, "[2, 1]", "[0, 1]")
    assert run_project(project) == ["lm-pos"]


def test_killed_command_resumes_to_the_same_scores(project, original, cli):
    shutil.rmtree(project / "run")
    arguments = ["run", project / RECIPE, "-o", project / "run"]
    killed = subprocess.run([sys.executable, "-c", KILLED_COMMAND, "-q", *arguments], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert not (project / "run/scores.json").exists()
    result = cli.run(*arguments)
    assert all(f"{step}: up to date" in result.stderr for step in STEPS[:-1])
    assert "score: running" in result.stderr
    assert "BLEU" in result.stdout
    assert read_scores(project) == read_scores(original)


def test_invalid_recipe_prints_one_line_and_creates_no_directory(project, cli):
    replace_in_file(project / RECIPE, "order = 3", "ordre = 3")
    error = cli.error("run", project / RECIPE, "-o", project / "new")
    assert error.endswith("external-systems.toml: lm.word.ordre: unknown key")
    assert not (project / "new").exists()


@pytest.mark.parametrize("corpus", ["xnli", "books", "bible"])
def test_the_public_recipes_find_their_corpora(corpus, data, monkeypatch):
    monkeypatch.setenv("MTPREP_DATA", str(data))
    recipe = load_recipe(ROOT / f"recipes/{corpus}.toml")
    assert recipe.data.train.target.samefile(data / corpus / "train.my")
    assert [model.factor for model in recipe.lm.values()] == ["word", "pos"]


@pytest.mark.parametrize("name", ["pos-lm", "smt-best", "smt-my-en"])
def test_the_translation_recipes_are_valid(name, data, monkeypatch):
    monkeypatch.setenv("MTPREP_DATA", str(data))
    assert load_recipe(ROOT / f"recipes/{name}.toml").smt


def test_quickstart_writes_translations_and_scores(tmp_path, cli):
    output = cli("run", ROOT / "recipes/quickstart.toml", "-o", tmp_path)
    scores = json.loads((tmp_path / "scores.json").read_bytes())
    assert [system["name"] for system in scores["systems"]] == ["baseline", "pos-lm"]
    assert all(f"{system['bleu']:.2f}" in output for system in scores["systems"])
    assert (tmp_path / "translate-pos-lm/test.my").read_bytes().count(b"\n") == 50
