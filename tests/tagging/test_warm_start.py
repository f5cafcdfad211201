"""Dictionaries, confidence, and warm-start training."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from support.label_paths import enumerate_legal_paths, score_path
from support.strategies import any_text
from support.tagged_corpora import (
    SENTENCE,
    SPACINGS,
    TAGGED,
    save_and_reload,
    write_compound_corpus,
    write_text_file,
    write_toy_corpus,
)

import mtprep
from mtprep import MtprepError
from mtprep.tagging.sequence.confidence import compute_word_confidences
from mtprep.tagging.sequence.constraints import BOUNDARY, FREE, JOINED, Layout
from mtprep.tagging.sequence.labels import find_word_spans
from mtprep.tagging.training.examples import build_gold_text
from mtprep.text.normalization.spelling import SpaceMode


@pytest.fixture(scope="module")
def default_tagger():
    return mtprep.load_tagger()


@pytest.fixture(scope="module")
def dictionary_tagger(default_tagger):
    return default_tagger.with_dictionary(
        {"ကျောင်းကိုသွား": "int", "သား": "abb", "G7ညီလာခံ": None, "က": None}
    )


def test_dictionary_entry_is_one_word_with_forced_tag(default_tagger, dictionary_tagger):
    assert dictionary_tagger.tag(SENTENCE)[2][:2] == ("ကျောင်းကိုသွား", "int")
    assert dictionary_tagger.segment("G7ညီလာခံတွင်") == ["G7ညီလာခံ", "တွင်"]
    assert dictionary_tagger.knows("G7ညီလာခံ")
    assert not default_tagger.knows("G7ညီလာခံ")
    assert str(default_tagger.tag(SENTENCE)) == TAGGED


def test_entry_does_not_match_inside_known_word_or_across_space(dictionary_tagger):
    assert str(dictionary_tagger.tag("ကျောင်းသား သား")) == "ကျောင်းသား|n သား|abb"
    assert dictionary_tagger.segment("ကျောင်း ကိုသွား")[0] == "ကျောင်း"
    assert dictionary_tagger.segment("ကျောင်း ကိုသွား", "ignore") == ["ကျောင်းကိုသွား"]
    assert dictionary_tagger.tag("သူသား သား", "segmented").words == ["သူသား", "သား"]
    assert dictionary_tagger.segment("G8ညီလာခံ")[0] == "G8"


def test_entry_overrides_overlapping_known_word(default_tagger):
    assert default_tagger.segment("သူမနက်ဖြန်") == ["သူ", "မနက်ဖြန်"]
    assert default_tagger.with_dictionary({"သူမနက်": None}).segment("သူမနက်ဖြန်") == ["သူမနက်", "ဖြန်"]


@given(any_text, SPACINGS)
def test_dictionary_tagger_preserves_characters_and_gives_probabilities(
    dictionary_tagger, text, spacing
):
    sentence = dictionary_tagger.tag(text, spacing, confidence=True)
    assert "".join(sentence.words) == "".join(mtprep.segment(text, spacing))
    assert len(sentence.confidences) == len(sentence)
    assert all(0 <= probability <= 1 for probability in sentence.confidences)


def test_dictionary_file_applies_directly_or_from_saved_model(cli, tmp_path):
    path = write_text_file(tmp_path / "words", "\ufeffကျောင်းကို\tint\r\n\r\n  ဘ\u1040သူ \r\n")
    text, expected = "ကျောင်းကိုဘဝသူ\n", ["ကျောင်းကို", "ဘဝသူ"]
    assert cli("segment", "--dictionary", path, stdin=text).split() == expected
    assert cli("stem", "--dictionary", path, "-f", "stems", stdin=text).split() == expected
    cli("train", "--from", "default", "--dictionary", path, "-o", tmp_path / "model")
    assert cli("tag", "-m", tmp_path / "model", "--tagset", "upos", stdin=text).startswith(
        "ကျောင်းကို|INTJ ဘဝသူ|"
    )
    assert "is also an input" in cli.error("tag", "--dictionary", path, "-o", path)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("က noun", "'noun' is not one of the model's tags"),
        ("က ခ n", "expected a word and an optional tag"),
        ("က/n", "separate a word from its tag by a space or a tab"),
        ("က,n", "separate a word from its tag by a space or a tab"),
    ],
)
def test_invalid_entry_error_includes_line_number(default_tagger, tmp_path, line, message):
    with pytest.raises(MtprepError, match=f"words, line 2: {message}"):
        default_tagger.with_dictionary(write_text_file(tmp_path / "words", f"ခ\n{line}\n"))


@pytest.mark.parametrize("seed", range(10))
def test_confidence_equals_brute_force_marginal_probability(tmp_path, seed):
    model = mtprep.train_tagger(write_toy_corpus(tmp_path / "train", 2, 0, 20)).model
    model, rng, width = replace(model, temperature=3.0), np.random.default_rng(seed), 16
    scores = rng.integers(-100, 100, (5, 4 * width)).astype(np.int16)
    constraints = np.array(
        [BOUNDARY, *rng.choice([FREE, FREE, BOUNDARY, JOINED], 4), BOUNDARY], "u1"
    )
    paths = list(enumerate_legal_paths(constraints, range(2), width))

    def list_words(path):
        spans = zip(*find_word_spans(np.array(path), width), strict=True)
        return [(start, final_unit, path[final_unit] % width) for start, final_unit in spans]

    weights = np.exp(
        [score_path(path, scores, model.transitions) / model.scale / 3 for path in paths]
    )
    word_probabilities = Counter()
    for path, weight in zip(paths, weights / weights.sum(), strict=True):
        word_probabilities.update(dict.fromkeys(list_words(path), weight))
    best_path = paths[weights.argmax()]
    layout = Layout(constraints, np.array([[0, 5]], np.uint32))
    confidences = compute_word_confidences(model, scores, layout, np.array(best_path, np.uint16))
    for word in list_words(best_path):
        assert confidences[word[1]] == pytest.approx(word_probabilities[word], abs=1e-4)


def test_confidence_is_calibrated_on_held_out_text(default_tagger, data):
    text, gold = build_gold_text(
        mtprep.read_annotated(data / "cicling/dev.ibes-pos"), SpaceMode.IGNORE
    )
    sentence, gold = default_tagger.tag(text, confidence=True), set(gold)
    is_correct = np.array([(token.start, token.end, token.pos) in gold for token in sentence])
    probabilities = np.array(sentence.confidences)
    assert abs(probabilities.mean() - is_correct.mean()) < 0.02
    assert (
        is_correct[probabilities < 0.6].mean()
        < 0.65
        < 0.98
        < is_correct[probabilities > 0.95].mean()
    )


def test_tag_command_writes_confidence_only_in_supported_formats(cli):
    [line] = cli("tag", "--confidence", "-f", "jsonl", stdin=SENTENCE).splitlines()
    probabilities = mtprep.load_tagger().tag(SENTENCE, confidence=True).confidences
    assert [token["confidence"] for token in json.loads(line)["tokens"]] == [
        round(probability, 4) for probability in probabilities
    ]
    conllu = cli("tag", "--confidence", "-f", "conllu", stdin=SENTENCE)
    assert conllu.lower().count("confidence=") == len(probabilities)
    assert "jsonl and conllu" in cli.error("tag", "--confidence", stdin=SENTENCE)


def test_warm_start_learns_one_sentence_without_forgetting(default_tagger, tmp_path):
    corpus = write_text_file(tmp_path / "new", "ကိုဇော်လှိုင်ဝင်း/name က/ppm ဈေးဝယ်ထွက်/v တယ်/ppm ။/punc\n")
    tagger = save_and_reload(mtprep.train_tagger(corpus, base=default_tagger), tmp_path)
    assert (
        mtprep.evaluate(corpus, default_tagger).joint_f1
        < mtprep.evaluate(corpus, tagger).joint_f1
        == 1
    )
    assert str(tagger.tag(SENTENCE)) == TAGGED
    assert tagger.knows("ကိုဇော်လှိုင်ဝင်း")
    assert tagger.knows("မနက်ဖြန်")
    assert tagger.model.card["licence"] == default_tagger.model.card["licence"]


def test_warm_start_adds_tags_beyond_padded_width(tmp_path):
    base_corpus = write_toy_corpus(tmp_path / "old", 3, 0, 500)
    new_corpus = write_text_file(
        tmp_path / "new", "".join(f"ဠ{'ဍ' * n}ော်/new{n}\n" for n in range(3)) * 5
    )
    new_corpus.write_text(new_corpus.read_text() + "".join(f"x/other{n}\n" for n in range(20)))
    tagger = mtprep.train_tagger(new_corpus, base=mtprep.train_tagger(base_corpus))
    assert tagger.tag("ဠော်").tags == ["new0"]
    assert mtprep.evaluate(base_corpus, tagger).joint_f1 > 0.97


def test_warm_start_preserves_layer_and_rejects_other_architectures(tmp_path):
    corpus = write_compound_corpus(tmp_path / "train", 0, 200)
    base = mtprep.train_tagger(corpus, layers="long")
    assert mtprep.train_tagger(corpus, base=base).segment("ကာဂုံပူ") == ["ကာဂုံ", "ပူ"]
    with pytest.raises(MtprepError, match="keeps the model's design"):
        mtprep.train_tagger(corpus, base=base, template=3)
    with pytest.raises(MtprepError, match="two passes"):
        mtprep.train_tagger(corpus, base=mtprep.train_tagger(corpus, layers="short-long"))
