"""Raw text for language models: monolingual files in recipes, and the `lm` commands."""

import json
import random
from itertools import accumulate

import pytest
from support.prepared_corpora import read_file_lines
from support.travel import TRAVEL, read_travel_lines, write_lines

import mtprep
from mtprep.pipeline.monolingual.held_out import (
    MIN_AFFIX_LENGTH,
    MIN_SUBSTRING_LENGTH,
    HeldOutIndex,
)
from mtprep.pipeline.monolingual.preparation import MonolingualSettings, write_monolingual_text
from mtprep.translation.preprocessing import Preprocessor


def preprocess_lines(directory, lines, held_out_lines, language, spacing="auto"):
    held_out_path = write_lines(directory / "held-out.txt", held_out_lines)
    preprocessor = Preprocessor(case="lower", spacing="boundary")
    settings = MonolingualSettings(language, spacing, preprocessor, False, (held_out_path,))
    paths = [write_lines(directory / "raw.txt", lines)]
    counts = write_monolingual_text(paths, directory / "tokens.txt", settings, 1)
    return read_file_lines(directory / "tokens.txt"), counts


def test_overlap_matches_brute_force():
    rng = random.Random(0)
    for _ in range(100):
        sentences = ["".join(rng.choices("ab", k=rng.randint(1, 50))) for _ in range(10)]
        text = "".join(sentences)
        starts = rng.sample(range(len(text)), 3)
        held_out = [text[start:][: rng.randint(1, 60)] for start in starts] + sentences[:1]
        sentence_indices = [index for index, sentence in enumerate(sentences) for _ in sentence]
        expected = {index for index, sentence in enumerate(sentences) if sentence in held_out}
        boundaries = set(accumulate(map(len, sentences), initial=0))
        for key in held_out:
            for start in range(len(text)):
                is_affix = start in boundaries or start + len(key) in boundaries
                min_length = MIN_AFFIX_LENGTH if is_affix else MIN_SUBSTRING_LENGTH
                if len(key) >= min_length and text.startswith(key, start):
                    expected.update(sentence_indices[start : start + len(key)])
        assert set(HeldOutIndex(held_out).find_overlap(sentences).nonzero()[0]) == expected


def test_myanmar_held_out_sentence_is_removed_from_a_paragraph(tmp_path):
    lines = ["သူလာတယ်။ လက်ဖက်ရည်ကပူတယ်။ မိုးရွာတယ်။", "", "See also the list.", "၂။ ဈေးက ဘယ်မှာလဲ။"]
    held_out = ["လက်ဖက်ရည် က ပူ တယ်", "မင်္ဂလာပါ။ ဈေးကဘယ်မှာလဲ?"]
    tokens, counts = preprocess_lines(tmp_path, lines, held_out, "my")
    assert tokens == [str(mtprep.tag("သူလာတယ်။")), str(mtprep.tag("မိုးရွာတယ်။"))]
    assert counts == (5, {"wrong_script": 1, "overlap": 2})


def test_english_held_out_sentence_is_removed_from_a_quotation(tmp_path):
    sentence = "The night bus to Mandalay doesn't stop in Bago"
    lines = [
        f'It rains. She said, "{sentence.replace("'", "’")}," and left. <b>Tea</b> &amp; rice. Go!'
    ]
    tokens, _ = preprocess_lines(tmp_path, lines, [sentence.lower() + ".", "go"], "en")
    assert tokens == ["it rains .", "tea &amp; rice ."]


def test_syllable_spacing_is_detected(tmp_path):
    lines = read_travel_lines("dev.my")
    expected, _ = preprocess_lines(tmp_path, lines, [], "my", "ignore")
    spaced_lines = [" ".join(mtprep.syllables(line)) for line in lines]
    assert preprocess_lines(tmp_path, spaced_lines, [], "my")[0] == expected


@pytest.mark.parametrize(
    ("lines", "message"),
    [([], "it is empty"), (["သူလာတယ်။"], "dropped 1 overlap"), (["He came."], "is in English")],
)
def test_unusable_text_is_an_error(tmp_path, lines, message):
    with pytest.raises(mtprep.MtprepError, match=message):
        preprocess_lines(tmp_path, lines, ["သူလာတယ်။"], "my")


@pytest.mark.parametrize("factor", ["word", "pos", "stem"])
def test_raw_text_gives_the_same_model_as_tagged_text(tmp_path, factor):
    raw, tagged, reader = TRAVEL / "dev.my", tmp_path / "tagged.my", mtprep.TaggingReader()
    tagged.write_bytes(mtprep.load_stemmer().render(raw.read_text("utf-8"), "factored"))
    expected = mtprep.train_lm(tagged, 3, factor).score_file(tagged, factor)
    for path in (raw, tagged):
        model = mtprep.train_lm(path, 3, factor, reader=reader)
        assert model.score_file(path, factor, reader=reader) == expected


def test_lm_commands_tag_raw_text(cli, tmp_path):
    raw, model = TRAVEL / "dev.my", tmp_path / "model.lm"
    tagged = write_lines(tmp_path / "tagged.my", map(mtprep.tag, read_travel_lines("dev.my")))
    cli("lm", "train", raw, "--factor", "pos", "-o", model)
    actual = cli("lm", "score", model, "--factor", "pos", "--json", stdin=raw.read_text("utf-8"))
    expected = mtprep.train_lm(tagged, factor="pos").score_file(tagged, "pos")
    assert json.loads(actual) == expected._asdict()


def test_raw_text_without_a_factor_names_the_option(cli):
    assert "or give --factor word" in cli.error("lm", "train", TRAVEL / "dev.my")
    assert "require --factor" in cli.run("lm", "train", "--raw", TRAVEL / "dev.my").stderr
