import json
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mtprep
from mtprep.errors import MtprepError
from mtprep.tagging.evaluation.audit import _align_spans
from mtprep.tagging.evaluation.comparison import Span

NOUNS = ["ကျောင်း", "စာအုပ်", "ဈေး", "ရုံးခန်း", "ဆေးရုံ", "ထမင်း", "လမ်း", "မြို့"]
VERBS = ["သွား", "ဖတ်", "ဝယ်", "ကြည့်ရှု", "ရှာ", "တွေ့"]


@pytest.fixture
def noisy_corpus(tmp_path):
    """A synthetic corpus with the same tag error on three lines, and one segmentation error."""
    choice = random.Random(0).choice
    lines = [
        f"{choice(NOUNS)}/n မှာ/ppm {choice(NOUNS)}/n ကို/ppm {choice(VERBS)}/v တယ်/ppm"
        for _ in range(400)
    ]
    for line_number in (10, 111, 212):
        lines[line_number - 1] = lines[line_number - 1].replace("ကို/ppm", "ကို/n")
    lines[299] = "ဈေး/n မှာ/ppm စာ/n အုပ်/n ကို/ppm ဝယ်/v တယ်/ppm"
    lines[4] = ""
    (tmp_path / "corpus").write_text("\n".join(lines), "utf-8")
    return tmp_path / "corpus"


def test_audit_ranks_and_locates_injected_errors(noisy_corpus):
    result = mtprep.audit(noisy_corpus, jobs=2)
    tag, split = result.patterns
    assert (tag.labelled, tag.predicted, tag.count) == ("ကို/n", "ကို/ppm", 3)
    assert (tag.labelled_in_corpus, tag.predicted_in_corpus) == (3, 396)
    assert [(location.line, location.word) for location in tag.places] == [
        (10, 4),
        (111, 4),
        (212, 4),
    ]
    assert (split.labelled, split.predicted) == ("စာ/n အုပ်/n", "စာအုပ်/n")
    [location] = split.places
    assert (location.file, location.line) == (str(noisy_corpus), 300)
    assert (location.before, location.after) == ("ဈေး မှာ", "ကို ဝယ် တယ်")
    assert mtprep.audit(noisy_corpus, jobs=1) == result


def test_duplicate_sentences_do_not_mask_an_error(noisy_corpus):
    with noisy_corpus.open("a", encoding="utf-8") as stream:
        stream.write("\nလမ်း/n မှာ/ppm လမ်း/v ကို/ppm ရှာ/v တယ်/ppm" * 16)
    assert mtprep.audit(noisy_corpus).patterns[0].count == 16


def test_audit_command_prints_patterns_and_locations(cli, noisy_corpus):
    output = cli("audit", noisy_corpus, "--top", 1, "--places", 2)
    assert "3 x  ကို/n  ->  ကို/ppm" in output
    assert [line.split(":")[-2] for line in output.splitlines()[-2:]] == ["10", "111"]
    assert json.loads(cli("audit", noisy_corpus, "--json", "--rank", "odds"))["disagreements"] == 4


def test_fewer_distinct_sentences_than_folds_raises_error(tmp_path):
    (tmp_path / "corpus").write_text("က/n\n" * 20, "utf-8")
    with pytest.raises(MtprepError, match="8 folds need 8 different sentences; there are 1"):
        mtprep.audit(tmp_path / "corpus")


@given(st.sets(st.integers(1, 11)), st.sets(st.integers(1, 11)))
def test_aligned_spans_end_exactly_at_common_boundaries(gold_boundaries, predicted_boundaries):
    boundaries = [sorted({0, 12, *offsets}) for offsets in (gold_boundaries, predicted_boundaries)]
    gold, predicted = (
        [Span(start, end, "n") for start, end in pairwise(offsets)] for offsets in boundaries
    )
    aligned_pairs = [
        (gold[gold_slice], predicted[predicted_slice])
        for gold_slice, predicted_slice in _align_spans(gold, predicted)
    ]
    for side, spans in enumerate((gold, predicted)):
        assert [pair[side][-1].end for pair in aligned_pairs] == sorted(
            {12, *gold_boundaries & predicted_boundaries}
        )
        assert [span for pair in aligned_pairs for span in pair[side]] == spans
