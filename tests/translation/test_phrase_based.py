"""Phrase-based systems trained on the example corpus, through the CLI and the public API."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.paths import ROOT

import mtprep
from mtprep.smt.phrase_table.table import load_table
from mtprep.text.english.related_words import find_related_words
from mtprep.text.joining import detokenize_myanmar

TRAVEL = ROOT / "examples/travel"
SYSTEM_TABLES = """
[lm.word]
factor = "word"
order = 3
[lm.pos]
factor = "pos"
[smt.paper]
lms = ["word"]
alignment = "words"
smoothing = false
reordering = "wbe-msd-bidirectional-fe"
tuning = { method = "mert", rounds = 2, n_best = 20 }
[smt.best]
order_model = true
seeds = [5, 6]
tuning.rounds = 3
"""


def write_recipe(directory, tables, source="en", target="my"):
    pairs = (
        f"{split} = {{ source = '{TRAVEL / split}.{source}', "
        f"target = '{TRAVEL / split}.{target}' }}\n"
        for split in ("train", "dev", "test")
    )
    (directory / "recipe.toml").write_text("".join(["[data]\n", *pairs, tables]))
    return directory / "recipe.toml"


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("translate")
    mtprep.run(write_recipe(directory, SYSTEM_TABLES), directory / "run", jobs=2)
    return directory / "run"


@pytest.fixture(scope="module")
def translator(run_directory):
    return mtprep.load_translator(run_directory / "smt-best")


def read_scores(run_directory):
    return json.loads((run_directory / "scores.json").read_bytes())


def test_run_scores_match_saved_systems(run_directory, cli):
    for system in read_scores(run_directory)["systems"]:
        output = cli(
            "translate", "--model", run_directory / f"smt-{system['name']}", TRAVEL / "test.en"
        )
        assert output == (run_directory / f"translate-{system['name']}/test.my").read_text("utf-8")
        references = (TRAVEL / "test.my").read_text("utf-8").splitlines()
        assert mtprep.score(output.splitlines(), references).bleu == system["bleu"] > 10


def test_tuning_increases_dev_bleu(run_directory):
    sources, references = (
        (TRAVEL / f"dev.{language}").read_text("utf-8").splitlines() for language in ("en", "my")
    )

    def compute_dev_bleu(step_name):
        translator = mtprep.load_translator(run_directory / step_name, pop_limit=400)
        return mtprep.score(translator.translate_many(sources), references).bleu

    bleu_gains = []
    for system in read_scores(run_directory)["phrase_based"]:
        untuned, tuned = (compute_dev_bleu(f"{step}-{system['name']}") for step in ("train", "smt"))
        result = system["runs"][0]
        assert untuned == pytest.approx(result["curve"][0])
        assert result["dev_bleu"] == max(result["curve"]) == pytest.approx(tuned)
        bleu_gains.append(tuned - untuned)
    # Three rounds of MIRA gain about 9 BLEU. Two rounds of MERT may gain nothing.
    assert max(bleu_gains) > 1


def test_report_includes_bleu_mean_and_deviation_over_seeds(run_directory):
    [seed_statistics] = read_scores(run_directory)["spreads"]
    files = [run_directory / "translate-best" / name for name in ("test.my", "test.seed6.my")]
    bleus = [result.bleu for result in mtprep.score_files(files, TRAVEL / "test.my")]
    expected = {
        "scores": bleus,
        "mean": statistics.mean(bleus),
        "deviation": statistics.stdev(bleus),
    }
    assert seed_statistics["bleu"] == expected
    assert "Spread over seeds" in (run_directory / "report.html").read_text("utf-8")


def test_killed_run_resumes_to_same_scores_with_different_job_count(run_directory, tmp_path, cli):
    arguments = ["run", run_directory.with_name("recipe.toml"), "-o", tmp_path, "--jobs", "1"]
    with subprocess.Popen([sys.executable, "-m", "mtprep", "-q", *arguments]) as process:
        while process.poll() is None and not (tmp_path / "tune-best.5").exists():
            time.sleep(0.002)
        process.kill()
    assert not (tmp_path / "scores.json").exists()
    assert "train-best: up to date" in cli.run(*arguments).stderr
    assert read_scores(tmp_path) == read_scores(run_directory)


def test_recipe_edit_reruns_only_dependent_steps(run_directory, tmp_path):
    shutil.copytree(run_directory, tmp_path / "run")
    recipe = write_recipe(tmp_path, SYSTEM_TABLES.replace("[5, 6]", "[5, 7]"))
    assert mtprep.run(recipe, tmp_path / "run").steps_done == [
        "tune-best.7",
        "smt-best",
        "translate-best",
    ]


def test_raw_input_produces_detokenized_myanmar(run_directory, cli):
    output = cli(
        "translate",
        "--model",
        run_directory,
        stdin="Where is the hotel?\n\n \nWhere is Zork's AT&T?",
    )
    hotel, empty, blank, unknown = output.splitlines()
    assert "ဟိုတယ်" in hotel
    assert (" ။" in hotel, empty, blank) == (False, "", "")
    assert mtprep.transliterate("Zork") in unknown
    assert "&amp;" not in unknown


def test_tokens_and_factors_styles_produce_same_words(translator):
    words, tagged = (
        translator.translate("where is zork ?", style) for style in ("tokens", "factors")
    )
    assert words.split() == [token.split("|")[0] for token in tagged.split()]
    assert "zork|UNK" in tagged.split()


def test_n_best_lists_are_distinct_and_in_moses_format(run_directory, cli, translator):
    text = "Where is the hotel?\n\nI want a|||b.\n"
    output = cli("translate", "--model", run_directory / "smt-best", "--n-best", 50, stdin=text)
    rows = [line.split(" ||| ") for line in output.splitlines()]
    assert {len(row) for row in rows} == {4}
    # The number of distinct translations that the search finds depends on the tuned weights.
    hotel_count, _, pipe_count = map(len, translator.n_best(text.splitlines(), 50))
    assert 1 < hotel_count <= 50 and 1 < pipe_count <= 50
    assert [row[0] for row in rows] == ["0"] * hotel_count + ["1"] + ["2"] * pipe_count
    assert len({row[1] for row in rows[:hotel_count]}) == hotel_count
    assert rows[0][1] == translator.translate("Where is the hotel?")
    weights = [weight for feature in translator.system.features[:-1] for weight in feature.weights]
    values = [float(word) for word in rows[0][2].split() if not word.endswith("=")]
    assert np.dot(values, weights) == pytest.approx(float(rows[0][3]), abs=1e-3)


def test_long_line_is_translated_and_invalid_line_is_rejected(run_directory, cli):
    line = "I would like a room with a view , " * 56
    output = cli("translate", "--model", run_directory, stdin=line)
    assert len(mtprep.syllables(output)) > 3 * 56  # Each repetition gives about 10 syllables.
    error = cli.error("translate", "--model", run_directory, stdin="\n" * 70_000 + line * 4)
    assert "standard input, line 70001: has 2,016 words" in error
    assert "line 2: holds a |" in cli.error(
        "translate", "--model", run_directory, "--tokenized", stdin="a\nb|n"
    )


@settings(max_examples=60)
@given(
    st.lists(
        st.text(st.sampled_from("a .|<s>&'-ကြော်။\t\r\x0b\x1c\x85\xa0\u2028\u200b😀")), max_size=4
    )
)
def test_translation_preserves_line_count(translator, lines):
    assert len(translator.translate_many(lines)) == len(lines)
    unfactored_lines = [line.replace("|", "") for line in lines]
    assert len(translator.translate_many(unfactored_lines, "factors")) == len(lines)


def test_myanmar_to_english_system_is_relocatable_and_accepts_zawgyi(tmp_path):
    tables = '[prepare]\ncase = "truecase"\n[lm.en]\nfactor = "word"\nlanguage = "en"\n'
    tables += "[smt.x]\ntuning.rounds = 1"
    scores = mtprep.run(write_recipe(tmp_path, tables, "my", "en"), tmp_path / "run").scores
    assert scores["systems"][0]["bleu"] > 5
    unicode_text, zawgyi_text = "ဟိုတယ်က ဘယ်မှာလဲ။", "ဟိုတယ္ က ဘယ္မွာလဲ။"
    expected = mtprep.load_translator(tmp_path / "run/smt-x").translate(unicode_text)
    # The wording depends on the sampled alignments. The case and the spacing do not.
    assert re.fullmatch(r"[A-Z][ -~]*\w[?.]", expected) and "hotel" in expected.lower()
    moved_directory = shutil.move(tmp_path / "run/smt-x", tmp_path / "moved")
    for text in (unicode_text, zawgyi_text):
        assert mtprep.load_translator(moved_directory).translate(text) == expected


def test_word_in_noncanonical_spelling_in_phrase_table_is_translated(tmp_path):
    (tmp_path / "phrases").write_text("စျေး ||| market ||| 1\nရေ ||| water ||| 1\n", "utf-8")
    (tmp_path / "moses.ini").write_text(
        "[feature]\nUnknownWordPenalty\n"
        "PhraseDictionaryMemory name=Table num-features=1 path=phrases\n[weight]\nTable= 1\n"
    )
    translator = mtprep.load_translator(tmp_path / "moses.ini")
    assert translator.translate_many(["ဈေး", "စျေး", "ရေ"]) == ["Market", "Market", "Water"]


def test_source_language_lm_is_rejected(tmp_path):
    recipe = write_recipe(tmp_path, '[lm.my]\nfactor = "word"\n[smt.x]', "my", "en")
    with pytest.raises(mtprep.MtprepError, match='Set language = "en"'):
        mtprep.run(recipe, tmp_path / "run")


def test_moses_model_is_tuned_and_accepts_raw_text(run_directory, tmp_path, cli):
    cli("smt", "export", "--model", run_directory / "train-paper", "-o", tmp_path / "moses")
    dev = "--source", TRAVEL / "dev.en", "--ref", TRAVEL / "dev.my", "--rounds", 3
    report = cli(
        "smt", "tune", "--model", tmp_path / "moses", *dev, "-o", tmp_path / "tuned"
    ).split()
    assert float(report[5]) > float(report[2])
    assert "ဟိုတယ်" in mtprep.load_translator(tmp_path / "tuned").translate("Where is the HOTEL?")


def test_moses_export_of_order_model_requires_drop_order_model(translator, tmp_path):
    with pytest.raises(mtprep.MtprepError, match="Moses has no word order model"):
        mtprep.export_moses(translator, tmp_path)
    mtprep.export_moses(translator, tmp_path, drop_order_model=True)
    assert mtprep.load_translator(tmp_path).system.order_model is None


@pytest.mark.parametrize("file", ["system.json", "phrases.table", "lm1.lm", "order.model"])
def test_truncated_or_missing_file_error_includes_file_name(run_directory, tmp_path, file):
    path = shutil.copytree(run_directory / "smt-best", tmp_path / "system") / file
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(mtprep.MtprepError, match=f"{file}: .*damaged"):
        mtprep.load_translator(path.parent)
    path.unlink()
    with pytest.raises(mtprep.MtprepError, match=file):
        mtprep.load_translator(path.parent)


@pytest.mark.parametrize("array", ["source_tree", "target_tree", "sources", "targets"])
def test_table_with_out_of_range_index_is_rejected(translator, tmp_path, array):
    corrupt_array = getattr(translator.system.table, array).copy()
    corrupt_array[5] = np.iinfo(corrupt_array.dtype).max
    translator.system.table._replace(**{array: corrupt_array}).save(tmp_path / "table")
    with pytest.raises(mtprep.MtprepError, match="damaged"):
        load_table(tmp_path / "table")


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("သူ လာ တယ် ။ ငါ ၊ မင်း ။", "သူလာတယ်။ ငါ၊ မင်း။"),
        ("သူ New York ကို ၅ ၆ ရက် သွား", "သူ New York ကို ၅ ၆ ရက်သွား"),
        ("သူ &quot; လာ ပါ &quot; ဟု ( AT &amp; T ) ၅ % ?", 'သူ "လာပါ" ဟု (AT & T) ၅%?'),
        ("John &apos;s က - ခ\nက\n", "John's က-ခ\nက\n"),
    ],
)
def test_join_myanmar_restores_conventional_spacing(tokens, text):
    assert detokenize_myanmar(tokens) == text


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        *[("stopped", "stop"), ("cities", "city"), ("paint", "painted"), ("Carts", "cart")],
        *[("city-carts", "city cart"), ("city-zork", "city-zork"), ("Carter", "carter")],
    ],
)
def test_unknown_word_maps_to_related_vocabulary_words(word, expected):
    vocabulary = dict.fromkeys(["stop", "city", "painted", "cart"], 1)
    assert find_related_words(word.lower(), word, vocabulary) == expected.split()
