import json
from dataclasses import astuple, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mtprep
from mtprep.corpus.annotated.loading import Annotated
from mtprep.metrics.spans import score_spans
from mtprep.tagging.evaluation.evaluator import evaluate_on_sentences
from mtprep.tagging.training.longest_match import LongestMatcher
from mtprep.tokens import LongToken, Sentence

WORDS = st.lists(st.text("ကခဂ", min_size=1, max_size=4), min_size=1, max_size=8)


def parse_sentence(text):
    return Annotated(*zip(*(token.split("/") for token in text.split()), strict=True))


TRAINING_SENTENCES = [parse_sentence("ကခ/n ဂ/v ဃ/p င/n")]
# The matcher predicts ကခ/n ဂ/v ဃ/p, then စ/n ဆ/n ဇ/n.
GOLD = [parse_sentence("ကခ/n ဂ/n ဃ/p"), parse_sentence("စ/v ဆဇ/n")]


def test_evaluation_reports_tag_errors_confusions_and_unseen_words():
    scores = evaluate_on_sentences(GOLD, LongestMatcher(TRAINING_SENTENCES))
    assert (scores.token_f1, scores.joint_f1) == (8 / 11, 4 / 11)
    assert list(map(astuple, scores.tags)) == [
        ("n", 3, 2, 1, 2 / 3),
        ("p", 1, 0, 0, 0),
        ("v", 1, 1, 0, 1),
    ]
    assert list(map(astuple, scores.confusions)) == [("n", "v", 1), ("v", "n", 1)]
    assert (scores.unseen_words, scores.unseen_token_recall) == (2, 0.5)
    assert scores.unseen_joint_recall == 0
    # A quarter of the resamples contain only one sentence, and a quarter only the other.
    assert scores.intervals["token_f1"] == (2 / 5, 1)


def test_segmenter_has_no_joint_score():
    scores = evaluate_on_sentences(GOLD, LongestMatcher(TRAINING_SENTENCES, has_tags=False))
    assert (scores.token_f1, scores.joint_f1, scores.unseen_joint_recall) == (8 / 11, None, None)
    assert (list(scores.intervals), scores.confusions) == (["token_f1"], [])
    assert [tag_errors.errors for tag_errors in scores.tags] == [1, 0, 0]


def test_long_layer_applies_to_gold_and_predicted_tokens():
    class TwoLayerMatcher(LongestMatcher):
        def tag(self, text, spacing, zawgyi):
            return Sentence(super().tag(text, spacing), [LongToken(2, "n"), LongToken(1, "p")])

    gold = [
        replace(parse_sentence("ကခ/n ဂ/n ဃ/p"), long_tokens=(LongToken(2, "n"), LongToken(1, "p")))
    ]
    scores = evaluate_on_sentences(gold, TwoLayerMatcher(TRAINING_SENTENCES), layer="long")
    assert (scores.words, scores.joint_f1) == (2, 1)
    assert evaluate_on_sentences(gold, TwoLayerMatcher(TRAINING_SENTENCES)).joint_f1 == 2 / 3


def test_bootstrap_interval_matches_normal_approximation():
    gold = [[0]] * 2500
    low, high = score_spans([[0], [1]] * 1250, gold).interval
    assert (low, high) == pytest.approx((0.5 - 1.96 * 0.01, 0.5 + 1.96 * 0.01), abs=0.003)


def test_sentences_stay_aligned_across_batches():
    gold = [*GOLD, Annotated(("\u200b",), ("n",))] * 1500
    assert evaluate_on_sentences(gold, LongestMatcher(TRAINING_SENTENCES)).joint_f1 == 4 / 11


@given(WORDS, st.text("ကခဂ ", max_size=20))
def test_longest_matching_equals_brute_force(words, text):
    expected = []
    for remainder in text.split():
        while remainder:
            expected.append(max([remainder[0], *filter(remainder.startswith, words)], key=len))
            remainder = remainder[len(expected[-1]) :]
    tokens = LongestMatcher([Annotated(tuple(words), ("n",) * len(words))]).tag(text)
    assert tokens.words == expected == [text[token.start : token.end] for token in tokens]


def test_longest_matching_never_splits_syllable_or_stack():
    matcher = LongestMatcher([parse_sentence("က/n သ/n ၁/num")])
    assert str(matcher.tag("ကောင်းသမ္မတ၂၃")) == "ကောင်း|n သမ္မ|n တ|n ၂၃|num"
    assert matcher.tag("ကသ သ", "segmented").words == ["ကသ", "သ"]


def test_evaluate_command_accepts_layer_and_column(cli, tmp_path):
    text = "သူ/pron ကျောင်း/n|ကို/ppm သွား/v မယ်/ppm ။/punc\n"
    assert "joint F 1.0000" in cli("evaluate", stdin=text)
    assert json.loads(cli("evaluate", "--layer", "long", "--json", stdin=text))["words"] == 5
    columns = tmp_path / "gold.conll"
    columns.write_text("သူ\tX\tpron\nသွား\tX\tv\nမယ်\tX\tppm\n", "utf-8")
    assert "joint F 1.0000" in cli("evaluate", columns, "--column", 3)


def test_word_counts_per_tag_match_table_17(data):
    tags = mtprep.evaluate(data / "cicling/test.ibes-pos").tags
    assert [(tag_errors.tag, tag_errors.words) for tag_errors in tags[:3]] == [
        ("n", 5652),
        ("part", 4670),
        ("ppm", 3400),
    ]


def test_entity_model_is_scored_on_entity_column(tmp_path):
    rows = "ရန်\tn\tB-LOC\nကုန်\tn\tE-LOC\nကို\tppm\tO\nမြ\tn\t{}\n\n"
    (tmp_path / "train").write_text(rows.format("S-PER") * 20, "utf-8")
    (tmp_path / "gold").write_text(rows.format("O"), "utf-8")
    scores = mtprep.evaluate(tmp_path / "gold", mtprep.train_tagger(tmp_path / "train", column=3))
    assert (scores.entity_precision, scores.entity_recall, scores.joint_f1) == (0.5, 1, 0.75)


def test_disjoint_tag_set_disables_joint_scores(tmp_path, caplog):
    (tmp_path / "gold").write_text("သူ/PRON လာ/VERB တယ်/ADP\n", "utf-8")
    scores = mtprep.evaluate(tmp_path / "gold")
    assert (scores.token_f1, scores.joint_f1, scores.entity_f1) == (1, None, None)
    assert "none of the model's tags" in caplog.text
