"""The default model, through the API and the commands."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from support.paths import ROOT
from support.strategies import any_text
from support.tagged_corpora import SENTENCE, SPACINGS, TAGGED

import mtprep
from mtprep import MtprepError
from mtprep.factors import unescape
from mtprep.tagging.sequence.constraints import MAX_SEQUENCE_LENGTH
from mtprep.tagging.storage import save_model
from mtprep.tagging.tagger import get_default_model_path


def test_default_model_tags_and_segments_a_sentence():
    assert str(mtprep.tag(SENTENCE)) == TAGGED
    assert mtprep.segment(SENTENCE) == mtprep.tag(SENTENCE).words


def test_spacing_mode_controls_word_boundaries():
    assert mtprep.segment("မြန်မာ") == ["မြန်မာ"]
    assert mtprep.segment("မြန် မာ") == ["မြန်", "မာ"]
    assert str(mtprep.tag(" ".join(SENTENCE), "ignore")) == TAGGED
    assert mtprep.tag("ကျောင်းကို G7ညီလာခံ", "segmented").words == ["ကျောင်းကို", "G7ညီလာခံ"]


@pytest.mark.parametrize("separator", ["", " "])
def test_foreign_tokens_are_not_split_and_get_foreign_or_symbol_tags(separator):
    words = ["COVID-19", "ကို", "https://example.org/a?b=1", "တွင်", "3.5", "%", "👍🏽", "]", "?"]
    sentence = mtprep.tag(separator.join(words))
    assert sentence.words == words
    assert sentence.tags[0] == sentence.tags[2] == "fw"
    assert set(sentence.tags[5:]) <= {"sb", "punc"}


def test_offsets_index_the_unnormalized_text():
    source_words = ["\u1025\u102eး", "သင\u103a\u1037", "က\u200cာ\u102cး", "ဘ\u1040", "👍"]
    text = "\u200b " + " \u200b".join(source_words) + "\u200b "
    sentence = mtprep.tag(text)
    assert [text[token.start : token.end] for token in sentence] == source_words
    assert sentence.words == [mtprep.normalize(word) for word in source_words]


@settings(max_examples=1000)
@given(any_text, SPACINGS)
def test_tokens_are_ordered_and_match_rendered_output(text, spacing):
    sentence = mtprep.tag(text, spacing)
    offsets = [offset for token in sentence for offset in token[2:]]
    assert offsets == sorted(offsets)
    assert all(0 <= token.start < token.end <= len(text) for token in sentence)
    rendered = mtprep.load_tagger().render(text, spacing=spacing).decode()
    assert rendered.split() == str(sentence).split()
    assert rendered.count("\n") == text.count("\n")
    assert [unescape(token.split("|")[0]) for token in rendered.split()] == sentence.words
    if spacing == "segmented":
        assert sentence.words == mtprep.normalize(text).split()
    if spacing == "boundary":
        assert "".join(sentence.words) == "".join(mtprep.normalize(text).split())


def test_tags_do_not_depend_on_adjacent_sentences(tmp_path):
    lines = (ROOT / "examples/travel/train.my").read_text(encoding="utf-8").splitlines()
    expected_lines = [str(mtprep.tag(line)) for line in lines]
    assert str(mtprep.tag("".join(lines))) == " ".join(expected_lines)
    (tmp_path / "in").write_text("\n".join(lines * 10), encoding="utf-8")
    mtprep.tag_file(tmp_path / "in", tmp_path / "out", jobs=3)
    assert (tmp_path / "out").read_text(encoding="utf-8").splitlines() == expected_lines * 10


@pytest.mark.parametrize("unit", ["မြန်မာ", "က္က", "က ", "-"])
@pytest.mark.parametrize("spacing", ["boundary", "segmented"])
def test_line_over_max_sequence_length_keeps_all_characters(unit, spacing):
    text = unit * (3 * MAX_SEQUENCE_LENGTH + 1)
    assert "".join(mtprep.segment(text, spacing, zawgyi=False)) == text.replace(" ", "")


def test_tagger_survives_pickling():
    assert str(pickle.loads(pickle.dumps(mtprep.load_tagger())).tag(SENTENCE)) == TAGGED


def test_default_model_matches_model_card_scores(data):
    assert get_default_model_path().stat().st_size < 25e6
    card = mtprep.load_tagger().model.card
    assert card["licence"] == "CC BY-NC-SA 4.0"
    scores = mtprep.evaluate(data / "mypos/dev.txt")
    expected = card["scores"]["mypos/dev.txt"]["joint_f1"]
    assert scores.joint_f1 == pytest.approx(expected, abs=5e-5)
    assert f"{scores.token_f1:.4f}" in (ROOT / "models/README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "expected_nouns"),
    [
        ("ဒီကိစ္စကို မနှင်းဝတ်ရည်က ရှင်းပြပါတယ်။", ["ကိစ္စ", "မနှင်းဝတ်ရည်"]),
        ("ကိုမင်းသူကို ဒေါ်မြမြစိန် ခေါ်နေတယ်။", ["ကိုမင်းသူ", "ဒေါ်မြမြစိန်"]),
        ("ဇာလန်းစကီးက ကိယက်ဗ်မြို့တွင် ရှိသည်။", ["ဇာလန်းစကီး", "ကိယက်ဗ်", "မြို့"]),
        ("ရေမကြည်ဘူး၊ အိမ်မသန့်ဘူး။", ["ရေ", "အိမ်"]),  # The negator before syllables of names.
    ],
)
def test_default_model_tags_unseen_name_as_one_noun(text, expected_nouns):
    assert [token.word for token in mtprep.tag(text) if token.pos == "n"] == expected_nouns


def test_model_with_missing_weight_rows_is_rejected(tmp_path):
    model = mtprep.load_tagger().model
    save_model(replace(model, weights=model.weights[:2000]), tmp_path / "model")
    with pytest.raises(MtprepError, match=r"invalid tagger model: the row count of .* got 2000"):
        mtprep.load_tagger(tmp_path / "model")


def test_tag_command_writes_output_formats(cli):
    text = "သူ လာတယ်\n\n |\u2028"
    assert cli("tag", stdin=text).split("\n")[:2] == ["သူ|pron လာ|v တယ်|ppm", ""]
    assert cli("tag", stdin=text).split("\n")[2].startswith("&#124;|")
    assert cli("tag", "--format", "slash", stdin=text).startswith("သူ/pron လာ/v တယ်/ppm\n\n|/")
    assert cli("segment", stdin=text) == "သူ လာ တယ်\n\n|\n"
    records = [json.loads(line) for line in cli("tag", "-f", "jsonl", stdin=text).splitlines()]
    assert [record["text"] for record in records] == text.split("\n")
    assert records[0]["tokens"][1] == {"word": "လာ", "pos": "v", "start": 3, "end": 5}
    assert records[2]["tokens"][0]["start"] == 1
    first_sentence, second_sentence, _ = cli("tag", "-f", "conllu", stdin=text).split("\n\n")
    assert first_sentence.split("\n")[1:4] == [
        "# text = သူ လာတယ်",
        "1\tသူ\t_\tPRON\tpron\t_\t_\t_\t_\t_",
        "2\tလာ\t_\tVERB\tv\t_\t_\t_\t_\tSpaceAfter=No",
    ]
    assert second_sentence.startswith("# sent_id = 3\n")


def test_invalid_input_reports_error_and_writes_no_output(cli, tmp_path):
    (tmp_path / "bad").write_bytes(f"{SENTENCE}\n".encode() * 5000 + b"\xff")
    (tmp_path / "truncated").write_bytes(get_default_model_path().read_bytes()[:100_000])
    output = ["-o", tmp_path / "out"]
    assert "missing: cannot read" in cli.error("tag", tmp_path / "missing", *output)
    assert "bad, line 5001: byte 0xFF" in cli.error("tag", tmp_path / "bad", *output)
    assert "truncated: the tagger is truncated" in cli.error(
        "tag", "-m", tmp_path / "truncated", *output
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad", "truncated"]


def test_closed_pipe_prints_no_error(tmp_path):
    (tmp_path / "in").write_text(f"{SENTENCE}\n" * 50_000, encoding="utf-8")
    command = [sys.executable, "-m", "mtprep", "--quiet", "tag", tmp_path / "in"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().decode() == TAGGED + "\n"
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("invalid_fields", "message"),
    [
        ({"joins_all": "x"}, "joins_all must be a boolean, got 'x'"),
        ({"joins_all": None}, "joins_all must be a boolean, got None"),
        ({"scale": float("nan")}, "scale must be a finite number above 0, got nan"),
        ({"tags": ("a b",)}, "a tag must be nonempty with no whitespace, got 'a b'"),
    ],
)
def test_invalid_model_error_names_the_field(tmp_path, invalid_fields, message):
    model = mtprep.load_tagger(ROOT / "tests/saved/version-1.tagger").model
    save_model(replace(model, **invalid_fields), tmp_path / "model")
    with pytest.raises(MtprepError, match=f"invalid tagger model: {message}"):
        mtprep.load_tagger(tmp_path / "model")


@pytest.mark.filterwarnings("error")
def test_extreme_temperature_gives_valid_probabilities():
    tagger = mtprep.Tagger(replace(mtprep.load_tagger().model, temperature=1e-30))
    assert all(
        0 <= probability <= 1 for probability in tagger.tag(SENTENCE, confidence=True).confidences
    )
