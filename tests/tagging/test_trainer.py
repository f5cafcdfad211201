import json

import pytest
from support.tagged_corpora import write_text_file, write_toy_corpus

import mtprep
from mtprep import MtprepError
from mtprep.corpus.annotated.loading import Annotated, read_annotated
from mtprep.tagging.crf.features import WORD
from mtprep.tagging.training.examples import merge_corpora

NOTATIONS = {
    "slash": "မြန်မာ/n|စာ/n|  a/b/fw |/sb\n",
    "factored": "မြန်မာ|n စာ|n a/b|fw &#124;|sb\n",
    "cicling": "မြန်မာ |n: စာ |n a/b |fw | |sb\n",
    "ibes": "မြန်/b-n မာ/e-n စာ/S-n a/b/s-fw |/s-sb\n",
}


@pytest.mark.parametrize("notation", NOTATIONS)
def test_all_notations_parse_to_same_sentence(tmp_path, notation):
    path = write_text_file(tmp_path / "corpus", "\n" + NOTATIONS[notation] * 2)
    expected = Annotated(("မြန်မာ", "စာ", "a/b", "|"), ("n", "n", "fw", "sb"))
    actual = [Annotated(parsed.words, parsed.tags) for parsed in read_annotated([path])]
    assert actual == [expected] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("က/n ခ/v\nက/n ဂ\n", "line 2: expected word/tag, found 'ဂ'"),
        ("ဂ က|n ခ|v\n", r"line 1: expected word\|tag, found 'ဂ'"),
        ("က |n\nခ |n ဂ\n", r"line 2: expected \|tag after 'ဂ'"),
        ("က/b-n ခ/s-n\n", "line 1: 'ခ/s-n' cannot stand inside a word"),
        ("က/b-n ခ/e-v\n", "line 1: 'ခ/e-v' cannot stand inside a word tagged 'n'"),
        ("က/s-n ခ/b-n\n", "line 1: the line ends inside the word 'ခ'"),
        ("က ခ\n", "line 1: has no tags"),
        ("\n", "holds no sentences"),
        ("\u200b/n\n", "no sentence is left"),
        (" ".join(f"က/t{tag}" for tag in range(200)), "200 tags; the limit is 128"),
    ],
)
def test_malformed_corpus_raises_error(tmp_path, text, message):
    with pytest.raises(MtprepError, match=message):
        mtprep.train_tagger(write_text_file(tmp_path / "corpus", text))


def test_duplicate_detection_ignores_labels_and_spelling_variants():
    first_corpus = [Annotated(("ဘ\u1040",), ("n",))] * 2 + [Annotated(("က", "ခ"), ("n", "n"))]
    second_corpus = [Annotated(("ဘ", "\u101d"), ("v", "v")), Annotated(("ဂ",), ("v",))]
    held_out = [Annotated(("ကခ",), ("v",))]
    assert merge_corpora([first_corpus, second_corpus], held_out) == [
        *first_corpus[:2],
        second_corpus[1],
    ]


@pytest.mark.parametrize("tag_count", [1, 5, 20])
def test_saved_tagger_is_accurate_on_toy_language(tmp_path, tag_count):
    mtprep.train_tagger(write_toy_corpus(tmp_path / "train", tag_count, 0, 1500)).save(
        tmp_path / "model"
    )
    gold = write_toy_corpus(tmp_path / "test", tag_count, 1, 50)
    assert mtprep.evaluate(gold, mtprep.load_tagger(tmp_path / "model")).joint_f1 > 0.99


@pytest.mark.parametrize(
    "line", ["က/n", "a/x 1/y ./z", "မြန်မာ/n စာ/v ။/p", "က" * 5000 + "/n"], ids=len
)
def test_training_succeeds_on_one_sentence(tmp_path, line):
    tagger = mtprep.train_tagger(write_text_file(tmp_path / "corpus", line))
    words, tags = zip(*(token.split("/") for token in line.split()), strict=True)
    assert set(tagger.tag(" ".join(words), "segmented").tags) == set(tags)


def test_evaluation_counts_spans_and_tags(tmp_path):
    # The default model gives သူ/pron ကျောင်း/n ကို/ppm သွား/v မယ်/ppm ။/punc.
    gold = write_text_file(tmp_path / "gold", "သူ/n ကျောင်း/n ကို/ppm သွားမယ်/v ။/punc\n")
    scores = mtprep.evaluate(gold)
    assert (scores.token_precision, scores.token_recall) == (4 / 6, 4 / 5)
    assert (scores.token_f1, scores.joint_f1) == (8 / 11, 6 / 11)
    assert mtprep.evaluate(gold, given="words").token_f1 == 1


def test_raw_input_keeps_spaces_between_latin_words_and_numbers(tmp_path):
    gold = write_text_file(tmp_path / "gold", "New/fw York/fw ၁\u101d/num \u101d.၅/num\n")
    assert mtprep.evaluate(gold).token_f1 == 1
    assert mtprep.evaluate(gold, given="unspaced").token_f1 == 0


def test_train_command_is_deterministic_and_model_evaluates(cli, tmp_path):
    corpus = write_toy_corpus(tmp_path / "train", 3, 0, 200)
    for name in ("compiling", "first", "second"):  # Newly compiled code rounds differently.
        cli("train", corpus, "-o", tmp_path / name)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    scores = json.loads(cli("evaluate", corpus, "--model", tmp_path / "first", "--json"))
    assert (scores["token_f1"], scores["joint_f1"], scores["words"]) == (1, 1, 1600)
    assert "is also an input" in cli.error("train", corpus, "-o", corpus)
    assert "no sentence" in cli.error("train", corpus, "--exclude", corpus, "-o", tmp_path / "m")


def test_cicling_dev_f1_exceeds_threshold(data):
    tagger = mtprep.train_tagger(data / "cicling/train.ibes-pos")
    scores = mtprep.evaluate(data / "cicling/dev.ibes-pos", tagger)
    # Typical scores are 0.966 and 0.947. Both vary by about 0.001 between training runs.
    assert scores.token_f1 > 0.962
    assert scores.joint_f1 > 0.943


def test_words_seen_once_share_weight_rows(tmp_path):
    words = [first + second for first in "ကခဂစဆဇ" for second in "တထဒနပဖ"]
    corpus = write_text_file(tmp_path / "corpus", "".join(f"{word}/n သွား/v\n" for word in words))
    tagger = mtprep.train_tagger(corpus)
    word_rows = tagger.model.entries[:, WORD]
    assert (word_rows > 0).sum() == len(words)
    assert len(set(word_rows[word_rows > 0])) == 1
    assert all(tagger.tag(word + "သွား").words == [word, "သွား"] for word in words)


def test_model_without_multi_syllable_words_loads(tmp_path):
    mtprep.train_tagger(write_text_file(tmp_path / "corpus", "က/n ခ/v"), prune=0).save(
        tmp_path / "model"
    )
    assert mtprep.load_tagger(tmp_path / "model").tag("ကခ").tags == ["n", "v"]


def test_evaluating_only_invisible_characters_raises_error(tmp_path):
    with pytest.raises(MtprepError, match="no words"):
        mtprep.evaluate(write_text_file(tmp_path / "gold", "\u200b/n\n"))
