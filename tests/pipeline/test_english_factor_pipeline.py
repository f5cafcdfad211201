"""English factors in `prepare`, language models, recipes, translation and exports."""

import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support.english_model import require_english_model
from support.prepared_corpora import (
    VALID_PAIRS,
    read_directory_contents,
    read_file_lines,
    write_parallel_files,
)
from support.travel import read_travel_lines, write_lines

import mtprep
from mtprep import MtprepError, PrepareSettings
from mtprep.cli import mtprep as command
from mtprep.factors import strip_factors
from mtprep.pipeline.export import export_corpus, restore_translations
from mtprep.pipeline.prepare import english_factors
from mtprep.pipeline.recipe.loading import load_recipe
from mtprep.text.english import detokenize, tag

WORD_RECIPE = """
[data]
train = { source = "train.my", target = "train.en" }
dev = { source = "dev.my", target = "dev.en" }
test = { source = "test.my", target = "test.en" }
[prepare]
case = "truecase"
[lm.word]
factor = "word"
language = "en"
[smt.baseline]
lms = ["word"]
tuning.rounds = 0
"""
FACTORED_RECIPE = f"""{WORD_RECIPE}
[lm.pos]
factor = "pos"
language = "en"
[lm.lemma]
factor = "lemma"
language = "en"
[smt.factored]
tuning.rounds = 1
tuning.n_best = 10
[rerank.reranked]
system = "baseline"
lms = ["pos"]
n_best = 3
"""
UNKNOWN_WORD = "Zork"


def read_tokens(path):
    return [line.split() for line in read_file_lines(path)]


def read_config(directory):
    pairs = (line.split(": ", 1) for line in read_file_lines(directory / "config.yml"))
    return {name: json.loads(value) for name, value in pairs}


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory):
    """A Myanmar-to-English run, to which English factors were added after a run without them."""
    require_english_model()
    directory = tmp_path_factory.mktemp("english")
    for split, size in (("train", 300), ("dev", 15), ("test", 15)):
        for name in (f"{split}.en", f"{split}.my"):
            write_lines(directory / name, read_travel_lines(name)[:size])
    recipe, output = directory / "recipe.toml", directory / "run"
    mtprep.run(write_lines(recipe, [WORD_RECIPE]), output, jobs=1)
    executed_steps = mtprep.run(write_lines(recipe, [FACTORED_RECIPE]), output, jobs=1).steps_done
    assert "prepare" in executed_steps
    assert not {"lm-word", "align-stems.0", "train-baseline"} & set(executed_steps)
    return output


@pytest.fixture
def corpus(run_directory):
    return run_directory / "prepare"


@pytest.mark.parametrize("case", ["lower", "truecase", "keep"])
def test_factors_change_no_other_file_of_the_corpus(case, tmp_path, monkeypatch):
    require_english_model()
    monkeypatch.setattr(english_factors, "_BLOCK_BYTES", 30)
    pairs = [("", "ကား"), *VALID_PAIRS, VALID_PAIRS[0], ("Bill didn't pay a|b.", "သူ မပေးဘူး။")]
    train = write_parallel_files(tmp_path, "train", pairs)
    test = write_parallel_files(tmp_path, "test", [("", "ဈေး"), ("We ran.", "ပြေးတယ်။")])
    output, contents = tmp_path / "corpus", []
    for has_factors in (True, False):
        settings = PrepareSettings(case=case, english_factors=has_factors)
        mtprep.prepare(train, output, test=test, settings=settings, jobs=1)
        contents.append(read_directory_contents(output))
    factored, plain = contents
    del plain["prepare.json"], factored["prepare.json"]
    assert plain.items() < factored.items() and len(factored) == len(plain) + 6
    for split in ("train", "test"):
        lines = factored[f"{split}.factored.en"].decode().split("\n")
        for index, suffix in enumerate(("en", "pos.en", "lemma.en")):
            stream = (" ".join(token.split("|")[index] for token in x.split()) for x in lines)
            assert "\n".join(stream) == factored[f"{split}.{suffix}"].decode()
    lemma = "bago" if case == "lower" else "Bago"
    assert f"{lemma}|NNP|{lemma}" in factored["train.factored.en"].decode()
    assert factored["test.lemma.en"] == b"\nwe run .\n"


def test_sampled_splits_and_an_empty_training_split_get_factors(tmp_path):
    require_english_model()
    train = write_parallel_files(tmp_path, "train", VALID_PAIRS)
    mtprep.prepare(
        train, tmp_path / "a", settings=PrepareSettings(english_factors=True, dev_size=1)
    )
    expected = tag((tmp_path / "a/dev.text.en").read_text("utf-8"))
    assert (tmp_path / "a/dev.factored.en").read_text("utf-8") == expected
    settings = PrepareSettings(english_factors=True, max_tokens=1)
    mtprep.prepare(train, tmp_path / "b", settings=settings, allow_empty=True)
    assert (tmp_path / "b/train.pos.en").read_bytes() == b""


@pytest.mark.parametrize(
    ("module", "remedy"),
    [("spacy", r'pip install "\.\[english\]"'), ("en_core_web_sm", "python -m spacy download")],
)
def test_missing_dependency_is_reported_before_any_output(module, remedy, tmp_path, monkeypatch):
    require_english_model()
    monkeypatch.setitem(sys.modules, module, None)
    for split in ("train", "dev", "test"):
        paths = write_parallel_files(tmp_path, split, VALID_PAIRS)
    recipe, output = write_lines(tmp_path / "recipe.toml", [FACTORED_RECIPE]), tmp_path / "output"
    for arguments in (
        ["prepare", *paths, "--english-factors"],
        ["english", "tokenize", paths[0], "--factors"],
        ["run", recipe],
    ):
        with pytest.raises(MtprepError, match=remedy):
            CliRunner().invoke(
                command, [*map(str, arguments), "-o", str(output)], catch_exceptions=False
            )
        assert not output.exists()


def test_pos_key_of_an_english_system_enables_factors(tmp_path):
    for split in ("train", "dev", "test"):
        write_parallel_files(tmp_path, split, VALID_PAIRS)
    for suffix, expected in (("", False), ("pos = true", True)):
        recipe = load_recipe(write_lines(tmp_path / "recipe.toml", [WORD_RECIPE + suffix]))
        assert recipe.prepare.english_factors is expected


def test_run_recorded_without_the_english_tagger_key_is_up_to_date(run_directory, tmp_path):
    directory = shutil.copytree(run_directory.parent, tmp_path / "copy")
    recipe, path = write_lines(directory / "recipe.toml", [WORD_RECIPE]), directory / "run/run.json"
    assert "prepare" in mtprep.run(recipe, path.parent, jobs=1).steps_done
    state = json.loads(path.read_bytes())
    del state["steps"]["prepare"]["settings"]["english_tagger"]
    path.write_text(json.dumps(state))
    assert mtprep.run(recipe, path.parent, jobs=1).steps_done == []


@pytest.mark.parametrize("factor", ["pos", "lemma"])
def test_model_of_a_factor_equals_the_model_of_its_file(corpus, factor):
    model = mtprep.train_lm(corpus / "train.factored.en", order=3, factor=factor)
    expected = mtprep.train_lm(corpus / f"train.{factor}.en", order=3)
    assert model.score_file(corpus / "test.factored.en", factor) == expected.score_file(
        corpus / f"test.{factor}.en"
    )
    with pytest.raises(MtprepError, match=f"no {factor} factor.*train.factored.en"):
        mtprep.train_lm(corpus / "train.en", factor=factor)
    with pytest.raises(MtprepError, match=f"Give --factor {'word|' * (factor != 'pos')}{factor}"):
        model.score_file(corpus / "test.factored.en")


def test_factored_system_translates_without_spacy(run_directory):
    source = f"{read_travel_lines('train.my')[1]}\n{UNKNOWN_WORD} ဘယ်မှာလဲ။\n"
    program = "import sys; sys.modules['spacy'] = None; from mtprep.cli import main; main()"
    arguments = [sys.executable, "-c", program, "translate", "-m", run_directory / "smt-factored"]
    output = subprocess.check_output(arguments, input=source.encode()).decode()
    known_line, unknown_line = output.splitlines()
    assert known_line == read_travel_lines("train.en")[1]
    assert UNKNOWN_WORD in unknown_line and "|" not in output and "UNK" not in output


def test_language_models_score_their_factors_after_moses_export(run_directory, tmp_path):
    translator = mtprep.load_translator(run_directory / "smt-factored")
    mtprep.export_moses(translator, tmp_path / "moses")
    source = f"{UNKNOWN_WORD} {read_file_lines(run_directory / 'prepare/test.word.my')[0]}"
    [[best]] = translator.n_best([source], 1, "factors")
    assert f"{UNKNOWN_WORD}|UNK|UNK" in best.text
    assert mtprep.load_translator(tmp_path / "moses").translate(source, "factors") == best.text
    for index, factor in enumerate(("word", "pos", "lemma")):
        expected = mtprep.load_lm(run_directory / f"lm-{factor}/model.lm").score(best.text, factor)
        assert best.features[f"LM{index}"][0] == pytest.approx(expected * 2.302585, rel=1e-4)


def test_reranker_tags_its_hypotheses(run_directory, monkeypatch):
    translator = mtprep.load_translator(run_directory / "rerank-reranked")
    [[best]] = translator.n_best(read_travel_lines("test.my")[:1], 1)
    model = mtprep.load_lm(run_directory / "lm-pos/model.lm")
    expected = model.score(tag(best.text), "pos") * 2.302585
    assert best.features["LM0"][0] == pytest.approx(expected, rel=1e-4)
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(MtprepError, match="english extra"):
        mtprep.load_translator(run_directory / "rerank-reranked")


@pytest.mark.parametrize("source", ["en", "my"])
def test_sockeye_pieces_have_the_factors_of_their_words(corpus, tmp_path, source):
    subwords, factors = mtprep.SubwordSettings(size=500), ["lemma", "pos"]
    options = {"source_language": source, "english_factors": factors, "subwords": subwords}
    export_corpus(corpus, tmp_path, "sockeye", **options)
    names = read_config(tmp_path)["source_factors" if source == "en" else "target_factors"]
    assert names == ["train.pos.en", "train.lemma.en"]
    for name in names:
        rows = zip(read_tokens(tmp_path / "train.en"), read_tokens(tmp_path / name), strict=True)
        actual = [[v for p, v in zip(*row, strict=True) if p.startswith("▁")] for row in rows]
        assert actual == read_tokens(corpus / name)


def test_marian_declares_english_tags_by_default(corpus, tmp_path):
    export_corpus(corpus, tmp_path, "marian", subwords=None, factors=[])
    config = read_config(tmp_path)
    assert config["vocabs"] == ["vocab.my.txt", "vocab.en.fsv"] and "lemma-dependency" in config
    symbols = {row[0] for row in read_tokens(tmp_path / "vocab.en.fsv") if row}
    tokens = [token.split("|") for row in read_tokens(tmp_path / "train.en") for token in row]
    assert all(word in symbols and pos in symbols for word, pos in tokens) and "p<NN>" in symbols


def test_opennmt_has_english_features_and_myanmar_tag_tokens(corpus, tmp_path):
    options = {"source_language": "en", "english_factors": ["pos", "lemma"], "subwords": None}
    export_corpus(corpus, tmp_path, "opennmt", **options)
    lines = [line.replace("￨", "|") for line in read_file_lines(tmp_path / "train.en")]
    assert lines == read_file_lines(corpus / "train.factored.en")
    assert read_config(tmp_path)["n_src_feats"] == 2
    assert "NN" in read_file_lines(tmp_path / "vocab.en.txt_feat0")
    assert "｟pos:n｠" in read_file_lines(tmp_path / "vocab.my.txt")


def test_huggingface_has_english_factor_columns(corpus, tmp_path):
    export_corpus(corpus, tmp_path, "huggingface", subwords=None, english_factors="lemma")
    records = map(json.loads, read_file_lines(tmp_path / "dataset/train.jsonl"))
    assert [record["english_lemma"] for record in records] == read_tokens(corpus / "train.lemma.en")


@pytest.mark.parametrize("toolkit", ["marian", "opennmt"])
def test_restore_removes_english_target_tags(corpus, tmp_path, toolkit):
    export_corpus(corpus, tmp_path, toolkit, subwords=None)
    assert "NN" in (tmp_path / "test.en").read_text("utf-8")
    restore_translations(tmp_path, tmp_path / "test.en", tmp_path / "restored.txt")
    words = map(strip_factors, read_file_lines(corpus / "test.factored.en"))
    assert read_file_lines(tmp_path / "restored.txt") == list(map(detokenize, words))
    with pytest.raises(MtprepError, match="cannot include lemma"):
        export_corpus(corpus, tmp_path / "lemmas", toolkit, english_factors=["lemma"])


def test_export_of_absent_english_factors_names_the_remedy(tmp_path):
    mtprep.prepare(write_parallel_files(tmp_path, "train", VALID_PAIRS), tmp_path / "corpus")
    with pytest.raises(MtprepError, match="Prepare it with --english-factors"):
        export_corpus(tmp_path / "corpus", tmp_path / "export", "marian", english_factors="pos")
