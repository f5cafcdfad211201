"""Tiny neural systems, from a recipe to translations, with transformers as the scoring oracle."""

import json
import re
import shutil

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from support.paths import ROOT
from support.travel import TRAVEL, read_travel_lines, save_tiny_bert, save_tiny_nllb, write_lines

import mtprep
from mtprep.factors import strip_factors, unescape
from mtprep.nmt.codecs import NO_TAG, SubwordCodec, collect_tags
from mtprep.pipeline.recipe.loading import load_recipe

# A network cannot generalise from so few pairs, so it is tested on its training sentences.
TINY_MODEL_KEYS = """hidden = 64\nlayers = 1\nheads = 2\npieces = 900\naverage = 2
batch_tokens = 100\ndropout = 0.0\nepochs = 30\nlearning_rate = 0.006"""
SOURCES, REFERENCES = read_travel_lines("test.en"), read_travel_lines("test.my")
# A training sentence and its tokens. A network's output for an unseen sentence is arbitrary.
SEEN_SOURCE, SEEN_TOKENS = SOURCES[1], "my friend comes from thailand ."
# An untrained network scores about 0 and a trained one up to 100, depending on the CPU.
MIN_TRAINED_BLEU = 30


def format_data_table(source="en", target="my"):
    pair = f'{{ source = "{TRAVEL}/test.{source}", target = "{TRAVEL}/test.{target}" }}'
    return f"[data]\ntrain = {pair}\ndev = {pair}\ntest = {pair}\n[prepare]\ndrop_overlap = false\n"


def run_recipe(directory, tables, *languages):
    (directory / "recipe.toml").write_text(format_data_table(*languages) + tables)
    return mtprep.run(directory / "recipe.toml", directory / "run", jobs=1)


TABLES = f"""
[lm.word]\nfactor = "word"\norder = 3
[lm.pos]\nfactor = "pos"
[smt.phrases]\ntuning.rounds = 1
[nmt.plain]\n{TINY_MODEL_KEYS}
[nmt.pos]\npos = true\nsubword_dropout = 0.02\n{TINY_MODEL_KEYS}
[rerank.by-lms]\nsystem = "plain"\nlms = ["word", "pos"]\nn_best = 8
[rerank.by-network]\nsystem = "phrases"\nscorers = ["plain"]\nmethod = "mira"
"""
SYSTEMS = ["nmt-plain", "nmt-pos", "rerank-by-lms", "rerank-by-network"]


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("nmt")
    run_recipe(directory, TABLES)
    return directory / "run"


@pytest.fixture(scope="module")
def scores(run_directory):
    return json.loads((run_directory / "scores.json").read_text("utf-8"))


@pytest.fixture(scope="module", params=SYSTEMS)
def translator(run_directory, request):
    return mtprep.load_translator(run_directory / request.param)


def test_name_is_transliterated_once(translator):
    assert translator.translate("Where is Dr. Aung Min?").count("ဒေါက်တာအောင်မင်း") == 1


def test_all_systems_exceed_minimum_bleu_and_are_reported(run_directory, scores):
    bleus = {system["name"]: system["bleu"] for system in scores["systems"]}
    assert list(bleus) == ["phrases", "plain", "pos", "by-lms", "by-network"]
    assert min(bleus.values()) > MIN_TRAINED_BLEU
    report = (run_directory / "report.html").read_text("utf-8")
    assert "Neural training" in report and "by-network" in report
    assert run_recipe(run_directory.parent, TABLES).steps_done == []


def test_changing_score_unit_rescores_without_retraining(
    run_directory, scores, tmp_path, monkeypatch
):
    translator = mtprep.load_translator(run_directory / "nmt-plain")
    syllable_bleu = mtprep.score(translator.translate_many(SOURCES), REFERENCES).bleu
    # A perfect network scores 100 in every unit, so the second run scores fixed translations.
    translations = read_travel_lines("test.alternative.my")
    char_bleu = mtprep.score(translations, REFERENCES, unit="char").bleu
    assert char_bleu != pytest.approx(mtprep.score(translations, REFERENCES).bleu)
    monkeypatch.setattr(type(translator), "translate_many", lambda *_, **__: translations)
    shutil.copytree(run_directory, tmp_path / "run")
    result = run_recipe(tmp_path, TABLES + '[score]\nunit = "char"\n')
    assert "dev-plain" in result.steps_done and "nmt-plain" not in result.steps_done
    [before, _], [after, _] = scores["neural"], result.scores["neural"]
    assert (before["dev_bleu"], after["dev_bleu"]) == pytest.approx((syllable_bleu, char_bleu))
    assert after["curve"] == before["curve"]


def test_run_without_separate_dev_step_resumes_without_retraining(run_directory, scores, tmp_path):
    state = json.loads((shutil.copytree(run_directory, tmp_path / "run") / "run.json").read_text())
    state["steps"]["nmt-plain"]["settings"]["unit"] = "syllable"
    del state["steps"]["dev-plain"]
    (tmp_path / "run/run.json").write_text(json.dumps(state))
    result = run_recipe(tmp_path, TABLES)
    assert (result.steps_done, result.scores) == (["dev-plain"], scores)


@pytest.mark.parametrize("index", [0, 1])
def test_reranker_dev_bleu_matches_score(run_directory, scores, index):
    entry = scores["reranked"][index]
    translations = mtprep.load_translator(run_directory / f"rerank-{entry['name']}").translate_many(
        SOURCES
    )
    before, after = entry["curve"]
    assert before <= after == pytest.approx(mtprep.score(translations, REFERENCES).bleu)


def test_cli_writes_detokenized_myanmar(cli, run_directory):
    output = cli("translate", TRAVEL / "test.en", "--model", run_directory / "nmt-pos")
    assert output == (run_directory / "translate-pos/test.my").read_text("utf-8")
    assert "|" not in output and "<tag" not in output
    word_count = sum(len(mtprep.segment(line)) for line in output.splitlines())
    assert output.count(" ") < word_count / 3


def test_styles_agree_and_empty_lines_stay_empty(translator):
    text = translator.translate(f"{SEEN_SOURCE}\n\n  ")
    tokens, factors = (translator.translate(SEEN_TOKENS, style) for style in ("tokens", "factors"))
    assert text.replace(" ", "") == unescape(tokens).replace(" ", "") + "\n\n"
    assert tokens == strip_factors(factors)
    tags = {token.split("|")[1] for token in factors.split()} - {NO_TAG}
    assert tags and tags <= set(mtprep.load_tagger().model.tags)
    with pytest.raises(mtprep.MtprepError, match=r"line 2: holds a \|"):
        translator.translate("a\nb|c", "tokens")


def test_n_best_lists_are_distinct_and_sorted_by_score(translator):
    n_best_lists = list(translator.n_best(SOURCES[:10], 6))
    # All the hypotheses of one beam can be segmentations of the same text.
    assert max(map(len, n_best_lists)) > 1
    for entries in n_best_lists:
        assert 1 <= len({entry.text for entry in entries}) == len(entries) <= 6
        entry_scores = [entry.score for entry in entries]
        assert entry_scores == sorted(entry_scores, reverse=True)


def test_line_over_max_source_length_is_translated_in_segments(run_directory):
    translator = mtprep.load_translator(run_directory / "nmt-plain")
    engine = translator.engine
    source_ids = engine.codec.encode_sources(translator.preprocessor.tokenize_lines(SOURCES, "en"))
    # Any two of these exceed max_source_length, so both calls below decode the same batches.
    sentences = [
        line
        for line, ids in zip(SOURCES, source_ids, strict=True)
        if 2 * len(ids) - 1 > engine.manifest.max_source_length
        and re.fullmatch("[^.?!]+[.?!]", line)
    ]
    translations = translator.translate_many(sentences)
    assert len(sentences) > 4 and any(translations)
    assert translator.translate(" ".join(sentences)) == " ".join(translations)
    assert len(translator.translate_many(["x" * 5000, "☃ <s> </s> <tag n>"])) == 2
    with pytest.raises(mtprep.MtprepError, match="line 2: has 20,001 words"):
        translator.translate_many(["a", "a " * 20_001])


@pytest.fixture
def float32_inference(monkeypatch):
    """Select float32 on every machine. The rounding error of int8 depends on the hardware."""
    monkeypatch.setattr("mtprep.nmt.inference.get_host_cpu_features", lambda: {"sse2": True})
    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 0)


def test_scores_match_transformers(run_directory, float32_inference):
    translator = mtprep.load_translator(run_directory / "nmt-plain")
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        run_directory / "nmt-plain/transformers"
    )
    codec, tokenize_lines = translator.engine.codec, translator.preprocessor.tokenize_lines
    pairs = zip(
        codec.encode_sources(tokenize_lines(SOURCES, "en")),
        codec.encode_targets(tokenize_lines(REFERENCES, "my")),
        strict=True,
    )
    losses = [
        model(torch.tensor([source]), labels=torch.tensor([target])).loss.item()
        for source, target in pairs
    ]
    assert -translator.score_pairs(SOURCES, REFERENCES)[:, 1] == pytest.approx(losses, abs=0.02)


def test_beam_search_scores_match_forced_decoding(float32_inference):
    """The saved network outputs the canonical subwords of its text. A retrained one may not."""
    translator = mtprep.load_translator(ROOT / "tests/saved/version-1.reranked/base")
    [[best]] = translator.n_best(["I'm fine, thank you."], 1)
    [forced_scores] = translator.score_pairs(["I'm fine, thank you."], [best.text])
    assert [*best.features["Neural0"], best.score] == pytest.approx(forced_scores, abs=0.05)


def test_new_manifests_have_version_1_keys(run_directory):
    saved_directory = ROOT / "tests/saved/version-1.reranked"
    for name in ("reranker.json", "base/neural.json"):
        actual = json.loads((run_directory / "rerank-by-lms" / name).read_bytes())
        expected = json.loads((saved_directory / name).read_bytes())
        assert list(actual) == list(expected)


def test_job_count_does_not_change_translations(run_directory):
    translator = mtprep.load_translator(run_directory / "nmt-plain")
    assert translator.translate_many(SOURCES, jobs=1) == translator.translate_many(SOURCES, jobs=2)


def test_loading_logs_selected_system_and_validates_system_type(cli, run_directory, tmp_path):
    assert "Using" in cli.run("translate", "--model", run_directory, stdin="Hello.").stderr
    assert "not a phrase-based" in cli.error(
        "smt", "import", "-m", run_directory / "nmt-pos", "-o", tmp_path
    )
    with pytest.raises(mtprep.MtprepError, match="has no pop_limit"):
        mtprep.load_translator(run_directory / "nmt-pos", pop_limit=5)


@pytest.mark.parametrize("name", ["neural.json", "ctranslate2/model.bin", "subwords.model"])
def test_truncated_file_error_includes_file_name(run_directory, tmp_path, name):
    system_copy = shutil.copytree(run_directory / "nmt-plain", tmp_path / "copy")
    (system_copy / name).write_bytes((system_copy / name).read_bytes()[:200])
    with pytest.raises(mtprep.MtprepError, match=f"{name}: .*damaged"):
        mtprep.load_translator(system_copy)


def test_myanmar_to_english_trains_with_tags_extra_pairs_and_back_translation(tmp_path):
    extra_lines = {"en": ["A new line.", "Another."], "my": ["စာကြောင်းအသစ်။", "နောက်တစ်ခု။"]}
    for language, lines in extra_lines.items():
        write_lines(tmp_path / f"more.{language}", lines)
    write_lines(tmp_path / "mono.en", ["Where is the big red hotel?", "", SOURCES[1]])
    extra_keys = 'extra = [{ source = "more.en", target = "more.my" }]\nmonolingual = ["mono.en"]'
    result = run_recipe(
        tmp_path,
        f'[nmt.back]\nlanguage = "en"\npos = true\n{extra_keys}\n{TINY_MODEL_KEYS}',
        "my",
        "en",
    )
    back_translated = (tmp_path / "run/back-translate-back/text.en").read_text("utf-8").splitlines()
    assert back_translated == ["Where is the big red hotel?", SOURCES[1]]
    # Cleaning may drop the arbitrary back-translation of the unseen sentence.
    synthetic_count = (tmp_path / "run/synthetic-back/train.en").read_bytes().count(b"\n")
    assert synthetic_count in (1, 2)
    train_count = result.scores["corpus"]["parts"]["train"]["kept"]
    assert result.scores["neural"][0]["pairs"] == train_count + 2 + synthetic_count
    assert result.scores["systems"][0]["bleu"] > MIN_TRAINED_BLEU
    translator = mtprep.load_translator(tmp_path / "run")
    assert "<tag ppm>" in translator.engine.codec.names
    tokens = translator.translate(" ".join(mtprep.segment(REFERENCES[0])), "tokens")
    text = translator.translate(REFERENCES[0])
    assert unescape(tokens).replace(" ", "") == text.lower().replace(" ", "")


@pytest.mark.parametrize("test_key", ["test", "test.named"])
def test_extra_pairs_overlapping_test_set_are_dropped(tmp_path, test_key):
    extra_keys = f'extra = [{{ source = "{TRAVEL}/test.my", target = "{TRAVEL}/test.en" }}]'
    recipe = format_data_table().replace("test.", "dev.", 2).replace("drop_overlap = false", "")
    dev_line = recipe.splitlines(keepends=True)[2]
    recipe = recipe.replace(dev_line, "").replace("test =", f"{test_key} =")
    (tmp_path / "recipe.toml").write_text(f"{recipe}[nmt.a]\nhidden = 8\nepochs = 1\n{extra_keys}")
    scores = mtprep.run(tmp_path / "recipe.toml", tmp_path / "run").scores
    assert scores["neural"][0]["pairs"] == scores["corpus"]["parts"]["train"]["kept"]


def test_pretrained_model_is_fine_tuned_with_detected_language_codes(tmp_path):
    save_tiny_nllb(tmp_path / "nllb", [*SOURCES, *map(str.lower, SOURCES), *REFERENCES])
    settings = (
        "learning_rate = 0.005\nepochs = 40\npatience = 40\nbatch_tokens = 150\ndropout = 0.0"
    )
    result = run_recipe(tmp_path, f'[nmt.tuned]\npretrained = "nllb"\n{settings}')
    assert result.scores["systems"][0]["bleu"] > MIN_TRAINED_BLEU
    shutil.rmtree(tmp_path / "nllb")
    translator = mtprep.load_translator(tmp_path / "run")
    codec = translator.engine.codec
    [source_ids] = codec.encode_sources(["a"])
    assert (codec.names[source_ids[0]], codec.names[codec.prefix[0]]) == ("eng_Latn", "mya_Mymr")
    assert "|" in translator.translate(SEEN_TOKENS, "factors")


def test_encoder_only_pretrained_model_is_rejected(tmp_path):
    save_tiny_bert(tmp_path / "bert")
    with pytest.raises(mtprep.MtprepError, match="is not a sequence-to-sequence model"):
        run_recipe(tmp_path, '[nmt.tuned]\npretrained = "bert"')


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ("[nmt.a]\nhidden = 30", "nmt.a: hidden must be a multiple"),
        ('[nmt.a]\npretrained = "x"\npos = true', "pos cannot be set"),
        ('[rerank.b]\nsystem = "a"\nscorers = ["a"]', "rerank.b.system: there is no such"),
        ('[nmt.a]\n[rerank.b]\nsystem = "a"', "give lms or scorers"),
        ('[nmt.a]\n[rerank.a]\nsystem = "a"\nscorers = ["a"]', "has that name too"),
        ('[nmt.a]\n[nmt.c]\nlanguage = "en"\n[rerank.b]\nsystem = "a"\nscorers = ["c"]', "target"),
    ],
)
def test_invalid_recipe_table_is_rejected(tmp_path, tables, message):
    (tmp_path / "recipe.toml").write_text(format_data_table() + tables)
    with pytest.raises(mtprep.MtprepError, match=message):
        load_recipe(tmp_path / "recipe.toml")


@pytest.fixture(scope="module")
def codec():
    lines = [str(mtprep.tag(line)) for line in REFERENCES]
    settings = mtprep.SubwordSettings(size=400, input="words")
    return SubwordCodec(
        mtprep.learn_subwords(map(strip_factors, lines), settings), collect_tags(lines), "my"
    )


@given(st.lists(st.tuples(st.text("ကခာ်ုa▁é", min_size=1), st.sampled_from(["n", "v", "ppm"]))))
def test_interleaved_tags_round_trip(codec, tokens):
    line = " ".join(map("|".join, tokens))
    assert codec.decode_outputs(codec.encode_targets([line], dropout=0.3))[0].tokens == line


@given(st.data())
def test_any_ids_decode_to_one_line_of_well_formed_tokens(codec, data_object):
    [output] = codec.decode_outputs(
        [data_object.draw(st.lists(st.integers(0, len(codec.names) - 1)))]
    )
    assert len(output.text.splitlines()) <= 1
    assert all(token.count("|") == 1 and token[0] != "|" for token in output.tokens.split())
