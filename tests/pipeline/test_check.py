"""Tests of `check`. The sentences are model-written."""

import json
import random

import pytest
from support.paths import ROOT
from support.prepared_corpora import EXTRA_PAIRS, VALID_PAIRS, read_file_lines, write_parallel_files

import mtprep

PAIRS_WITH_ERRORS = [
    *VALID_PAIRS,
    ("I read.", "ျမန္မာစာ ဖတ္တယ္။"),
    ("Life.", "ဘ\u1040"),
    ("To me.", "ငါ့က\u102f\u102d\u200b"),
    ("To him.", "သူ့က\u102d\u102d\u102f"),
    VALID_PAIRS[1],
    ("", "ဟုတ်ကဲ့"),
    ("Hello.", "မႂ်ႇသုင်ၶႃႈ"),
    ("It was 1948.", "၂၀၁၀ ခုနှစ်ပါ။"),
    ("It was 1,948.", "၁၉၄၈ ခုနှစ်ပါ\ufffd"),
    ("Itâ€™s a very long sentence about many things, and it goes on and on and on.", "ဟုတ်"),
]


def collect_finding_lines(split_report):
    sections = (
        split_report[name]
        for name in ("encoding", "spelling", "duplicates", "faults", "misalignment")
    )
    findings = {name: finding for section in sections for name, finding in section.items()}
    return {
        name: finding["lines"] for name, finding in findings.items() if finding and finding["count"]
    }


def test_findings_include_line_numbers(tmp_path):
    test = write_parallel_files(tmp_path, "test", [*EXTRA_PAIRS, ("the TEA is hot.", "ပူတယ်။")])
    split_reports = mtprep.check(
        write_parallel_files(tmp_path, "in", PAIRS_WITH_ERRORS), test=test
    )["parts"]
    assert collect_finding_lines(split_reports["train"]) == {
        "zawgyi": [4],
        "lookalikes": [5],
        "invisible_characters": [6],
        "mark_order": [6],
        "doubled_marks": [7],
        **{name: [8] for name in ("duplicate", "repeated_en", "repeated_my")},
        "empty": [9],
        **{name: [10] for name in ("other_languages", "wrong_language")},
        "overlap": [2, 8],
        "different_numbers": [11],
        **{name: [12] for name in ("replacement_characters", "garbled")},
        **{name: [13] for name in ("mojibake", "odd_lengths", "length_ratio")},
    }
    assert split_reports["test"]["overlap"] == {"count": 1, "lines": [2]}
    # Of "where is the market ?" and "the tea is hot .", three tokens are new.
    assert split_reports["test"]["unknown_words"]["en"] == 0.3
    assert split_reports["test"]["lengths"]["en"] == {
        "tokens": 10,
        "mean": 5,
        "median": 5,
        "p95": 5,
        "max": 5,
    }


@pytest.mark.parametrize("offset", [0, -1, 3, 10])
def test_shifted_range_is_located(data, tmp_path, offset):
    english, myanmar = (read_file_lines(data / f"flores/dev.{side}") for side in ("en", "my"))
    myanmar[300:500] = myanmar[300 - offset : 500 - offset]
    report = mtprep.check(
        write_parallel_files(tmp_path, "in", list(zip(english, myanmar, strict=True)))
    )
    line_range = {"first_line": pytest.approx(300, abs=10), "last_line": pytest.approx(500, abs=10)}
    expected = [line_range | {"offset": offset}] if offset else []
    assert report["parts"]["train"]["misalignment"]["shifts"] == expected


def test_shuffled_text_reports_no_shift(data, tmp_path):
    english, myanmar = (read_file_lines(data / f"flores/dev.{side}") for side in ("en", "my"))
    random.Random(0).shuffle(myanmar)
    report = mtprep.check(
        write_parallel_files(tmp_path, "in", list(zip(english, myanmar, strict=True)))
    )
    assert report["parts"]["train"]["misalignment"]["shifts"] == []


def test_check_command_accepts_unequal_files_and_monolingual_text(cli, tmp_path):
    english, myanmar = (ROOT / f"examples/travel/train.{side}" for side in ("en", "my"))
    (tmp_path / "short").write_text("\n".join(read_file_lines(myanmar)[:-1]), "utf-8")
    assert "ERROR: the numbers of lines differ" in cli("check", english, tmp_path / "short")
    text = "".join(pair[1] + "\n" for pair in PAIRS_WITH_ERRORS)
    assert "Zawgyi, which is converted: 1 (7.7%), at line 4\n" in cli("check", "-", stdin=text)
    split_report = json.loads(cli("check", "-", "--json", stdin=text))["parts"]["train"]
    assert (split_report["pairs"], split_report["faults"], list(split_report["lengths"])) == (
        13,
        None,
        ["my"],
    )
