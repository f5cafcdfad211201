import pytest

from mtprep.errors import MtprepError
from mtprep.pipeline.prepare.settings import PrepareSettings
from mtprep.pipeline.recipe.loading import load_recipe
from mtprep.pipeline.recipe.paths import FilePair

DATA = '[data]\ntrain = { source = "mini/train.en", target = "mini/train.my" }\n'
LM = '[lm.a]\nfactor = "word"\n'


@pytest.fixture
def recipe_loader(tmp_path, monkeypatch):
    monkeypatch.setenv("MTPREP_DATA", str(tmp_path))
    (tmp_path / "mini").mkdir()
    for split in ("train", "dev", "test"):
        for language in ("en", "my"):
            (tmp_path / f"mini/{split}.{language}").touch()

    def load_text(text, encoding="utf-8"):
        (tmp_path / "recipe.toml").write_bytes(text.encode(encoding))
        return load_recipe(tmp_path / "recipe.toml")

    return load_text


def test_paths_are_relative_to_the_recipe(recipe_loader, tmp_path):
    recipe = recipe_loader(DATA + '[prepare]\nmodel = "mini/dev.my"\nmax_ratio = 3')
    assert recipe.data.splits == {
        "train": FilePair(tmp_path / "mini/train.en", tmp_path / "mini/train.my")
    }
    assert recipe.prepare == PrepareSettings(model=str(tmp_path / "mini/dev.my"), max_ratio=3)


def test_public_corpus_follows_source_language(recipe_loader, tmp_path):
    english, myanmar = tmp_path / "mini/test.en", tmp_path / "mini/test.my"
    text = '[data]\ncorpus = "mini"\n[score.systems]\na = "mini/dev.my"\n'
    assert recipe_loader(text).data.test == FilePair(english, myanmar)
    assert recipe_loader(text + '[prepare]\nsource_language = "my"').data.test == FilePair(
        myanmar, english
    )


def test_explicit_split_overrides_public_corpus(recipe_loader):
    data = recipe_loader(
        '[data]\ncorpus = "mini"\ntest = {source="mini/dev.en", target="mini/dev.my"}'
    ).data
    assert data.test == data.dev != data.train


def test_public_corpus_requires_data_variable(recipe_loader, monkeypatch):
    monkeypatch.delenv("MTPREP_DATA")
    with pytest.raises(MtprepError, match="set MTPREP_DATA to the directory that holds mini/"):
        recipe_loader('[data]\ncorpus = "mini"')


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_recipe_with_bom_and_crlf_is_loaded(recipe_loader, encoding):
    assert recipe_loader(DATA.replace("\n", "\r\n"), encoding) == recipe_loader(DATA)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "data: this key is required"),
        ("[data]", "data: give either corpus or train"),
        ("[data\n", "is not valid TOML: .*line 1"),
        pytest.param("a = " + "9" * 5000, "is not valid TOML", id="huge number"),
        pytest.param(
            f'data.train = "{"a" * 5000}"', "data.train: there is no file", id="huge name"
        ),
        ('[date]\ncorpus = "mini"', "date: unknown key"),
        ('[data]\ncorpus = "other"', r"data.corpus: there is no .*other/train\.en"),
        ("[data]\ntrain = 5", "data.train: should be a table"),
        (DATA.replace("train.my", "gone"), "data.train.target: there is no file .*gone"),
        (DATA.replace("source", "from"), "data.train.from: unknown key"),
        (DATA + "[prepare]\nmax_token = 5", "prepare.max_token: unknown key"),
        (DATA + '[prepare]\nmax_tokens = "5"', "prepare.max_tokens: should be a valid integer"),
        (DATA + '[prepare]\ncase = "upper"', "case must be one of"),
        (DATA + '[prepare]\nmodel = "gone"', "prepare: there is no file .*gone"),
        (DATA + "[lm]\norder = 3", "lm.order: should be a table"),
        (DATA + "[lm.pos]\norder = 3", "lm.pos.factor: this key is required"),
        (DATA + '[lm.a]\nfactor = "pos"\norder = 0', "lm.a.order: should be greater"),
        (DATA + '[lm.a]\nfactor = "pos"\norder = true', "lm.a.order: should be a valid integer"),
        (DATA + '[lm.a]\nfactor = "stem"\nlanguage = "en"', 'lm.a: English has no factor "stem"'),
        (DATA + '[lm.a]\nfactor = "lemma"', 'lm.a: Myanmar has no factor "lemma"'),
        (DATA + '[lm."../a"]\nfactor = "pos"', r"lm\.\.\./a: a name takes"),
        (DATA + "[smt.a]", r"smt.a: add a table \[lm.word\]"),
        (DATA + LM + '[smt.a]\nlms = ["b"]', r"smt.a: add a table \[lm.b\]"),
        (DATA + LM + "[smt.a]", "smt.a: tuning needs data.dev"),
        (DATA + LM + "[smt.a]\nseeds = [1, 1]", "seeds has a value twice"),
        (DATA + LM + "[smt.a]\ndistortion_limit = 99", "distortion_limit must be"),
        (DATA + LM + '[smt.a]\ntuning.method = "pro"', "method must be one of"),
        (DATA + LM + "[smt.a]\ntuning.round = 1", "smt.a.tuning.round: unknown key"),
        (
            DATA + '[lm.a]\nfactor = "stem"\n[nmt.b]\n[rerank.c]\nsystem = "b"\nlms = ["a"]',
            r"rerank.c.lms: the factor of \[lm.a\] must be",
        ),
        (DATA + '[score]\nunits = "word"', "score.units: unknown key"),
        (DATA + '[score]\nunit = "line"', "unit must be one of"),
        (DATA + '[score.systems]\na = "mini/dev.my"', "score.systems needs data.test"),
    ],
)
def test_invalid_recipe_error_names_the_key(recipe_loader, text, message):
    with pytest.raises(MtprepError, match=rf"recipe\.toml: {message}"):
        recipe_loader(text)
