"""What a new user does: the shipped recipes, `init`, and completion."""

import re
import shutil
import subprocess
import tomllib

import pytest
from support.paths import COMMAND_ENVIRONMENT, ROOT
from support.travel import TRAVEL

import mtprep
from mtprep.pipeline.recipe.loading import load_recipe

RECIPES = sorted(ROOT.glob("recipes/*.toml"))


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.stem)
def test_shipped_recipe_is_valid_without_public_data(recipe, tmp_path, monkeypatch):
    text = recipe.read_text("utf-8")
    names = re.findall(r'"public:([^"]+)"', text)
    if corpus := tomllib.loads(text).get("data", {}).get("corpus"):
        splits = ("train", "dev", "test")
        names += [f"{corpus}/{split}.{side}" for split in splits for side in ("en", "my")]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setenv("MTPREP_DATA", str(tmp_path))
    loaded = load_recipe(recipe)
    assert loaded.lm or loaded.tagger


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.stem)
def test_shipped_recipe_resolves_public_files(recipe, data, monkeypatch):
    monkeypatch.setenv("MTPREP_DATA", str(data))
    loaded = load_recipe(recipe)
    assert loaded.lm or loaded.tagger


@pytest.mark.parametrize("languages", [("en", "my"), ("my", "en")])
def test_init_writes_a_recipe_that_runs(cli, tmp_path, languages):
    files = [
        shutil.copy(TRAVEL / f"train.{item}", tmp_path / f'my "own".{item}') for item in languages
    ]
    recipe = tmp_path / "work/recipe.toml"
    cli("init", *files, "-o", recipe)
    assert "is there already" in cli.error("init", "-o", recipe)
    scores = mtprep.run(recipe, tmp_path / "run").scores
    assert scores["corpus"]["target_language"] == languages[1] and scores["systems"][0]["chrf"] > 15
    before, marked = recipe.read_text().split("# [nmt", 1)
    recipe.write_text(f"{before}[nmt" + re.sub("(?m)^# ?", "", marked))
    assert load_recipe(recipe).systems == ["phrase-based", "neural", "reranked"]


@pytest.mark.parametrize(("typed", "offered"), [("sy", "syllables"), ("tag --format js", "jsonl")])
def test_the_shell_completes_commands_and_choices(typed, offered):
    words = {"COMP_WORDS": f"mtprep {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = COMMAND_ENVIRONMENT | words | {"_MTPREP_COMPLETE": "bash_complete"}
    assert subprocess.check_output(["mtprep"], env=environment, text=True) == f"plain,{offered}\n"
