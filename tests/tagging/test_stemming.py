"""The example sentences and their labels are model-written."""

import json
import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.paths import ROOT

import mtprep
from mtprep.corpus.annotated.loading import Annotated
from mtprep.errors import MtprepError
from mtprep.tagging.stemming.corpus import read_stems, read_words
from mtprep.tagging.stemming.evaluation import evaluate_stems_on_sentences
from mtprep.tagging.stemming.words import parse_word
from mtprep.tagging.training.longest_match import LongestMatcher

MORPHEMES = ["မ", "စား", "ဘူး", "တယ်", "ကျောင်း", "များ", "ကို", "အကောင်းဆုံး", "။", "လွတ်လပ်မှု"]
TEXTS = st.lists(st.sampled_from([*MORPHEMES, *" \n[]+^_&|$<a1", "&amp;", "\u200b"])).map("".join)
NOUNS, VERBS = ["ကျောင်း", "စာအုပ်", "ဈေး", "ရုံးခန်း"], ["သွား", "ဖတ်", "ဝယ်", "ကြည့်ရှု"]
TOY_SENTENCES = [f"[{noun}]+များ ကို မ^[{verb}]+ခဲ့+ဘူး ။" for noun in NOUNS for verb in VERBS]


def write_file(path, text):
    path.write_text(text, "utf-8")
    return path


def convert_to_notation(tmp_path, text):
    return [str(words) for _, words in read_words(write_file(tmp_path / "corpus", text))]


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("သူ/pron တို့/part စား/v ခဲ့/part သည်/ppm ။/punc", "သူ တို့ [စား]+ခဲ့+သည် ။"),
        ("ကျောင်း/n|သား/n များ/part သည်/ppm", "[ကျောင်း] [သား]+များ သည်"),
        ("မ/part သွား/v ဘူး/part", "မ^[သွား]+ဘူး"),
        ("ပေး/v မ/part ။/punc", "[ပေး] မ ။"),
        ("တိုးတက်/v|မှု/part များ/part ကို/ppm", "[တိုးတက်]+မှု+များ ကို"),
        ("ဖြစ်/v သည်/ppm ကို/ppm", "[ဖြစ်]+သည် ကို"),
        ("လာ/v ပြီ/ppm လား/part", "[လာ]+ပြီ+လား"),
        ("ဖြစ်/v ပြီး/conj ဆား/n နှင့်/conj", "[ဖြစ်]+ပြီး [ဆား] နှင့်"),
        ("ဒီ/adj မှာ/ppm ဆား/n ဟု/part", "ဒီ မှာ [ဆား] ဟု"),
        ("အပူဆုံး/adj အဆုံး/n အင်အားကြီးဆုံး/adj", "အ^[ပူ]+ဆုံး [အဆုံး] [အင်အားကြီးဆုံး]"),
        ("ပညာရေး/n အရေး/n ရေး/v လွန်စွာ/adv", "[ပညာ]+ရေး [အရေး] [ရေး] [လွန်]+စွာ"),
        ("[/punc a_b/fw ]/punc", "&#91; [a&#95;b] &#93;"),
    ],
)
def test_rules_derive_expected_stems(tmp_path, tagged, expected):
    assert convert_to_notation(tmp_path, tagged) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "[လေ့လာ]+ချက်+များ အရ အ^[ပူ]+ဆုံး သူ+တို့",
        "[လေ့လာ]+ချက်+များ_အရ_အ^[ပူ]+ဆုံး_သူ+တို့",
        "လေ့/Rs လာ/Rs ချက်/Suf များ/Suf_B အ/S ရ/S_B အ/Pre ပူ/R ဆုံး/Suf_B သူ/S တို့/Suf_B",
    ],
)
def test_all_corpus_formats_parse_to_same_labels(tmp_path, text):
    path = write_file(tmp_path / "corpus", f"\n{text}\n")
    [seven], [four] = read_stems([path]), read_stems([path], 4)
    assert " ".join(seven.words) == "လေ့လာ ချက် များ အရ အ ပူ ဆုံး သူ တို့"
    assert " ".join(seven.tags) == "R Suf Suf_B S_B Pre R Suf_B S Suf_B"
    assert " ".join(four.tags) == "Rs_B S_B S_B S_B S_B Rs_B S_B S_B S_B"
    assert seven.line == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[က]\n[က]+ ခ", r"line 2: expected prefix\^\[root\]"),
        ("[က]\n[က][ခ]", "line 2: expected"),
        ("[က]\nမ^က", "line 2: expected"),
        ("က/R_B\nက/R", "line 2: ends inside a word"),
        ("က/R_B\nက/Suf_B", "line 2: expected"),
        ("က/R_B\nက/n", "line 2: has the tag 'n'"),
        ("က/n\nက/NOUN", "line 2: has the tag 'NOUN'. Expected myPOS"),
    ],
)
def test_invalid_label_error_includes_line_number(tmp_path, text, message):
    with pytest.raises(MtprepError, match=message):
        convert_to_notation(tmp_path, text)


def test_words_have_stems_roots_and_offsets():
    text = "သူ  ထမင်း မစား\u200bဘူး။"
    words = mtprep.stem(text)
    assert str(words) == "သူ [ထမင်း] မ^[စား]+ဘူး ။"
    assert (words.roots, words.stems) == (["ထမင်း", "စား"], ["သူ", "ထမင်း", "စား", "။"])
    assert text[words[2].start : words[2].end] == "မစား\u200bဘူး"


@given(TEXTS)
def test_output_formats_agree_and_preserve_text(text):
    stemmer, lines = mtprep.load_stemmer(), text.split("\n")
    notation, stems, roots, factored = (
        stemmer.render(text, format).decode().split("\n")
        for format in ("notation", "stems", "roots", "factored")
    )
    expected = [mtprep.stem(line) for line in lines]
    assert notation == list(map(str, expected))
    assert stems == [" ".join(words.stems) for words in expected]
    assert roots == [" ".join(words.roots) for words in expected]
    assert str(mtprep.stem(text)).split() == " ".join(notation).split()
    for line, notation_line, words, tokens in zip(lines, notation, expected, factored, strict=True):
        assert [parse_word(word)[:4] for word in notation_line.split()] == [
            word[:4] for word in words
        ]
        assert "".join(word.word for word in words) == "".join(mtprep.segment(line))
        assert re.sub(r"\|[^| ]+( |$)", r"\1", tokens) == str(mtprep.tag(line))
        if not set(line) & set("+^"):
            factors = (unescape(token.split("|")[2]) for token in tokens.split())
            assert [factor for factor in factors if factor not in "+^"] == words.stems


def test_token_joint_and_root_f1_match_expected_counts(tmp_path):
    gold = read_stems([write_file(tmp_path / "gold", "[ကခ]+ဂ [ဃ]+င စ ဆ")])
    # The matcher predicts [က]+ခ+ဂ [ဃ] င စ ဆ.
    matcher = LongestMatcher(
        [Annotated(tuple("ကခဂဃငစဆ"), ("R", "Suf", "Suf_B", "R_B", *["S_B"] * 3))]
    )
    scores = evaluate_stems_on_sentences(gold, matcher)
    assert (scores.token_f1, scores.joint_f1, scores.root_f1) == (6 / 9, 4 / 9, 1 / 2)


@pytest.mark.parametrize(
    ("tags", "expected"), [(7, TOY_SENTENCES[1]), (4, "[ကျောင်း] များ ကို မ [ဖတ်] ခဲ့ ဘူး ။")]
)
def test_commands_train_stem_and_evaluate(cli, tmp_path, tags, expected):
    corpus, model = (
        write_file(tmp_path / "corpus", "\n".join(TOY_SENTENCES * 5)),
        tmp_path / "model",
    )
    cli("train-stemmer", corpus, "--tags", tags, "-o", model)
    assert cli("stem", "-m", model, stdin="\nကျောင်းများကိုမဖတ်ခဲ့ဘူး။\n") == f"\n{expected}\n"
    scores = json.loads(cli("evaluate", corpus, "-m", model, "--json"))
    assert (scores["joint_f1"], scores["root_f1"]) == (1, 1)
    with pytest.raises(MtprepError, match="needs a tagger of myPOS tags"):
        mtprep.load_stemmer(model).render("က", "factored")


def test_stem_command_derives_labels_from_standard_input(cli):
    assert cli("stem", "--annotated", stdin="မ/part လာ/v ပါ/part\n") == "မ^[လာ]+ပါ\n"
    assert "standard input, line 2" in cli.error("stem", "--annotated", stdin="က/n\nက/n ခ\n")


def test_non_mypos_tagger_raises_error(tmp_path):
    mtprep.train_tagger(write_file(tmp_path / "corpus", "က/NOUN ခ/VERB")).save(tmp_path / "model")
    with pytest.raises(MtprepError, match=r"model: stemming needs .* 'NOUN'"):
        mtprep.load_stemmer(tmp_path / "model")


def test_recipe_compares_stemmers(tmp_path):
    write_file(tmp_path / "train", "ဆား/n များ/part ကို/ppm မ/part ဝယ်/v ပါ/part\n")
    write_file(tmp_path / "test", "မ^[ဝယ်]+ပါ [ဆား] ကို\n")
    table = 'train = "train"\ntest = "test"\nmethod = "longest-match"\nstems = [4, 7, "rules"]'
    recipe = write_file(tmp_path / "recipe.toml", f"[tagger.a]\n{table}\nclosed = true")
    systems = mtprep.run(recipe, tmp_path / "run").scores["systems"]
    assert [system["words"] for system in systems] == [5, 6, 3, 3, 3, 3]
    assert {system["joint_f1"] for system in systems} == {1}


def test_stem_factor_propagates_to_corpora_language_models_and_systems(tmp_path, cli):
    travel = (ROOT / "examples/travel").as_posix()
    pairs = [
        f'{split} = {{ source = "{travel}/{split}.en", target = "{travel}/{split}.my" }}'
        for split in ("train", "test")
    ]
    lms = [f'[lm.{name}]\nfactor = "{name}"\norder = 3' for name in ("word", "pos", "stem")]
    smt = [f'[smt.{lm}]\nlms = ["word", "{lm}"]\ntuning.rounds = 0' for lm in ("pos", "stem")]
    run = tmp_path / "run"
    result = mtprep.run(
        write_file(tmp_path / "r.toml", "\n".join(["[data]", *pairs, *lms, *smt])), run
    )

    tokens = (run / "prepare/train.my").read_text("utf-8").split()
    stems = (run / "prepare/train.stem.my").read_text("utf-8").split()
    assert [token.split("|")[2] for token in tokens] == stems
    assert {"+", "^"} <= set(stems)
    arpa = cli("lm", "train", run / "prepare/train.my", "--factor", "stem", "--order", 3)
    assert arpa == (run / "lm-stem/model.arpa").read_text("utf-8")
    systems = [mtprep.load_translator(run / f"smt-{name}").system for name in ("pos", "stem")]
    assert [system.table.factor_count for system in systems] == [2, 3]
    assert [model.factor for model in systems[1].language_models] == [0, 2]
    assert all(system["bleu"] > 20 for system in result.scores["systems"])


def test_mypos_f1_exceeds_threshold_and_baseline(data):
    scores = mtprep.evaluate_stems(data / "mypos/dev.txt")
    baseline = LongestMatcher(read_stems([data / "mypos/train.txt"]))
    assert scores.token_f1 > 0.92
    assert (
        scores.token_f1
        > evaluate_stems_on_sentences(read_stems([data / "mypos/dev.txt"]), baseline).token_f1
    )
