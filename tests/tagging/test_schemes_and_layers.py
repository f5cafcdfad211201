"""The paper's templates, schemes and trainers, and models of two layers."""

import json
import random
from itertools import pairwise, product

import numpy as np
import pytest
from support.label_paths import enumerate_legal_paths, score_path
from support.tagged_corpora import (
    save_and_reload,
    write_compound_corpus,
    write_text_file,
    write_toy_corpus,
)

import mtprep
from mtprep import MtprepError
from mtprep.tagging.sequence.constraints import FREE
from mtprep.tagging.sequence.labels import BEGIN, END, INSIDE, SINGLE, compute_padded_width


@pytest.mark.parametrize("trainer", ["adagrad", "lbfgs"])
@pytest.mark.parametrize(
    ("template", "scheme", "tags"),
    [
        (2, "ie", False),
        (3, "ib", True),
        (4, "ibes", True),
        (None, "ie", True),
        (None, "ibes", False),
    ],
)
def test_configuration_trains_and_survives_saving(tmp_path, trainer, template, scheme, tags):
    tagger = mtprep.train_tagger(
        write_toy_corpus(tmp_path / "train", 3, 0, 500),
        trainer=trainer,
        template=template,
        scheme=scheme,
        tags=tags,
    )
    scores = mtprep.evaluate(
        write_toy_corpus(tmp_path / "test", 3, 1, 50), save_and_reload(tagger, tmp_path)
    )
    assert scores.token_f1 > 0.98
    assert scores.joint_f1 > 0.98 if tags else scores.joint_f1 is None


@pytest.mark.parametrize(("template", "window_size"), [(2, 1), (3, 2), (4, 3)])
@pytest.mark.parametrize("distance", [1, 2, 3])
def test_template_window_size_matches_the_paper(tmp_path, template, window_size, distance):
    filler = "ဂ/x " * (distance - 1)
    corpus = write_text_file(tmp_path / "corpus", f"မ/n {filler}က/x\nမ/v {filler}ခ/x\n" * 50)
    scores = mtprep.evaluate(corpus, mtprep.train_tagger(corpus, template=template))
    assert (scores.joint_f1 == 1) == (distance <= window_size)


@pytest.mark.parametrize("trainer", ["adagrad", "lbfgs"])
@pytest.mark.parametrize(
    ("scheme", "merged"),
    [("ib", {SINGLE: BEGIN, END: INSIDE}), ("ie", {BEGIN: INSIDE, SINGLE: END})],
)
def test_a_smaller_scheme_scores_only_its_own_labels(tmp_path, trainer, scheme, merged):
    """Transitions that are equal after merging labels must have equal scores."""
    corpus = write_toy_corpus(tmp_path / "train", 2, 0, 100)
    model = mtprep.train_tagger(corpus, scheme=scheme, template=2, trainer=trainer).model
    width = compute_padded_width(2)
    for position, merged_position in merged.items():
        blocks = (
            model.weights[:, index * width : (index + 1) * width]
            for index in (position, merged_position)
        )
        assert np.array_equal(*blocks)
    scores_by_bag = {}
    for path in enumerate_legal_paths([FREE] * 6, range(2), width):
        labels = [(merged.get(label // width, label // width), label % width) for label in path]
        bag = labels[0], *sorted(pairwise(labels))
        score = score_path(path, np.zeros((5, 4 * width)), model.transitions)
        assert scores_by_bag.setdefault(bag, score) == score
    assert len(set(scores_by_bag.values())) > 10


@pytest.mark.parametrize(
    ("layers", "words"),
    [
        ("short", "စင်း|v တေ|part ပူ|ppm ကာ|n ဂုံ|n"),
        ("long-short", "စင်း|v တေ|part ပူ|ppm ကာ|n ဂုံ|n"),
        ("short-long", "စင်း|v တေ|part ပူ|ppm ကာ|n ဂုံ|n"),
        ("long", "စင်းတေ|n ပူ|ppm ကာဂုံ|n"),
        ("short-long-syllables", "စင်းတေ|n ပူ|ppm ကာဂုံ|n"),
    ],
)
def test_layer_order_determines_predicted_tokens(tmp_path, layers, words):
    trained = mtprep.train_tagger(write_compound_corpus(tmp_path / "train", 0, 400), layers=layers)
    tagger = save_and_reload(trained, tmp_path)
    assert str(tagger.tag("စင်းတေပူကာဂုံ")) == tagger.render("စင်းတေပူကာဂုံ").decode().strip() == words
    assert tagger.tag("") == tagger.tag("\n\n") == []
    gold = write_compound_corpus(tmp_path / "test", 1, 50)
    assert mtprep.evaluate(gold, tagger).joint_f1 == 1
    finds_long = layers not in ("short", "long-short")
    assert (mtprep.evaluate(gold, tagger, layer="long").joint_f1 == 1) == finds_long


def test_model_trained_on_alt_files_writes_brackets(cli, tmp_path):
    corpus, words = write_compound_corpus(tmp_path / "train", 0, 400), tmp_path / "data.my-tok.nova"
    mtprep.convert(corpus, words, to="alt", tagset="nova")
    cli("train", words, "--layers", "short-long", "-o", tmp_path / "model")
    options, text = ["--model", tmp_path / "model", "--format"], "စင်းတေပူညီ\n\nကာ ဂုံ\n"
    assert cli("tag", *options, "nova", stdin=text) == (
        "စင်း/n[v တေ/o-]n ပူ/o- ညီ/v\n\nကာ/n[n ဂုံ/n]n\n"
    )
    final_record = json.loads(cli("tag", *options, "jsonl", stdin=text).splitlines()[-1])
    assert final_record["long_tokens"] == [{"word": "ကာဂုံ", "pos": "n", "size": 2}]


def test_word_list_improves_unseen_word_recall(tmp_path):
    syllables = [letter + rhyme for letter in "ကစဆညတထနဖဗမယလသဟ" for rhyme in ("ာ", "ီ", "ို", "ဲ")]
    rng = random.Random(0)
    listed = rng.sample(["".join(pair) for pair in product(syllables, syllables)], 200)

    def write_corpus(name, words):
        lines = (rng.choices(words, k=1) + rng.choices(syllables, k=4) for _ in range(300))
        return write_text_file(
            tmp_path / name,
            "".join("/n ".join(rng.sample(line_words, 5)) + "/n\n" for line_words in lines),
        )

    train, test = write_corpus("train", listed[:150]), write_corpus("test", listed[150:])
    word_list = write_text_file(tmp_path / "list", "".join(f"{word}\t5\n" for word in listed))
    baseline_recall, word_list_recall = (
        mtprep.evaluate(test, mtprep.train_tagger(train, word_list=path)).unseen_token_recall
        for path in (None, word_list)
    )
    assert word_list_recall > baseline_recall + 0.4


def test_untagged_text_supplies_word_boundaries(tmp_path):
    corpus = write_text_file(tmp_path / "corpus", "ကာ/n စီ/v\nမို/n ညီ/v\n" * 20)
    untagged = write_text_file(tmp_path / "untagged", "ကာမို စီ\n" * 20)
    assert mtprep.train_tagger(corpus).segment("ကာမိုစီ") == ["ကာ", "မို", "စီ"]
    assert str(mtprep.train_tagger(corpus, untagged=untagged).tag("ကာမိုစီ")) == "ကာမို|n စီ|v"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"layers": "short-long"}, "mark no compounds"),
        ({"layers": "long", "untagged": "text"}, "cannot teach long ones"),
        ({"template": 5}, "template must be 2, 3 or 4"),
        ({"scheme": "bio"}, "scheme must be one of"),
        ({"epochs": 0}, "epochs must be an integer of at least 1, got 0"),
    ],
)
def test_invalid_settings_are_rejected(tmp_path, settings, message):
    with pytest.raises(MtprepError, match=message):
        mtprep.train_tagger(write_text_file(tmp_path / "corpus", "က/n ခ/v"), **settings)


def test_unwritable_output_is_reported_before_training(cli, tmp_path):
    output = write_text_file(tmp_path / "file", "") / "model"
    assert "cannot write" in cli.error("train", tmp_path / "missing", "-o", output)
