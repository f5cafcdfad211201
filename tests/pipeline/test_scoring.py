import json

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from mtprep.errors import MtprepError
from mtprep.files.reading import read_lines
from mtprep.pipeline.scores import computation
from mtprep.pipeline.scoring import score, score_files, score_systems

ALL_METRICS = ("bleu", "chrf", "ribes", "ter")
PERFECT = {"bleu": 100, "chrf": 100, "ribes": 1, "ter": 0}
MYANMAR_UNITS = ["syllable", "word", "char", "wat"]
REFERENCE = ["သူကျောင်းသွားတယ်။", "မနက်ဖြန် New York ကို ၁၂ နာရီမှာ ရောက်မယ်။", "ရေတစ်ခွက်ပေးပါ။"]
HYPOTHESES = ["သူမကျောင်းကိုသွားတယ်။", "New York ကို မနက်ဖြန် ၁၀ နာရီမှာ ရောက်မယ်။", "ရေပေးပါ။"]
ENGLISH = ["The cat sat on the mat.", "It costs $3.50, doesn't it?", "We say မင်္ဂလာပါ to greet."]
ENGLISH_HYPOTHESES = [
    "the cat is on the mat.",
    "It costs $3.50, does it?",
    "We say hello to greet.",
]


@pytest.fixture
def file_factory(tmp_path):
    def write_lines(name, lines, encoding="utf-8", ending="\n"):
        (tmp_path / name).write_bytes("".join(line + ending for line in lines).encode(encoding))
        return tmp_path / name

    return write_lines


@pytest.mark.parametrize("unit", MYANMAR_UNITS)
@pytest.mark.parametrize(
    ("hypothesis", "reference"),
    [
        ("သူကျောင်းသွားတယ်။", "သူ ကျောင်း သွား တယ် ။"),
        ("သင\u103a\u1037", "သင\u1037\u103a"),
        ("က\u102f\u102d", "က\u102d\u102f"),
        ("ဘ\u1040", "ဘ\u101d"),
        ("ကား\u200bလမ်း", "ကားလမ်း"),
        ("က", "က"),
        ("\u1005\u103bေးကို \u101e\u103cဂုတ်မှာ", "\u1008ေးကို \u1029ဂုတ်မှာ"),
        ("\u101e\u103cော် \u1040\u1040 စားပါ", "\u102a \u101d\u101d စားပါ"),
        ("သူတို ့နဲ ့ တွေ ့မယ်", "သူတို့နဲ့ တွေ့မယ်"),
        ("Cafe\u0301 ကို သွားမယ်", "Caf\u00e9 ကို သွားမယ်"),
        ("We met at the Cafe\u0301 today.", "We met at the Caf\u00e9 today."),
    ],
)
def test_equivalent_spellings_score_perfectly_at_any_length(hypothesis, reference, unit):
    assert score([hypothesis], [reference], unit=unit, metrics=ALL_METRICS).scores == PERFECT


@pytest.mark.parametrize("unit", MYANMAR_UNITS)
@settings(max_examples=15)
@given(st.randoms(use_true_random=True))
def test_spacing_does_not_affect_scores(unit, rng):
    def randomize_spaces(lines):
        separators = ["", "", "", " ", "  ", "\t", "\u00a0", "\u200b"]
        return [
            "".join(c + rng.choice(separators) for c in line.replace(" ", "")) for line in lines
        ]

    expected = score(HYPOTHESES, REFERENCE, unit=unit, metrics=ALL_METRICS)
    assert (
        score(
            randomize_spaces(HYPOTHESES),
            randomize_spaces(REFERENCE),
            unit=unit,
            metrics=ALL_METRICS,
        )
        == expected
    )


def test_syllable_scores_match_sacrebleu_on_syllables():
    result = score(["သူမကျောင်းကိုသွားတယ်။"], ["သူကျောင်းကိုသွားတယ်။"], metrics=ALL_METRICS)
    texts = ["သူ မ ကျောင်း ကို သွား တယ် ။"], [["သူ ကျောင်း ကို သွား တယ် ။"]]
    assert result.bleu == pytest.approx(sacrebleu.corpus_bleu(*texts, tokenize="none").score)
    assert result.chrf == pytest.approx(sacrebleu.corpus_chrf(*texts, word_order=2).score)
    assert result.ter == pytest.approx(100 / 6)
    assert result.ribes == pytest.approx((6 / 7) ** 0.25)
    assert result.signature.startswith("nrefs:1|unit:syllable|")


def test_unit_none_does_not_normalize_or_tokenize():
    assert score(["သင\u103a\u1037"], ["သင\u1037\u103a"], unit="none").bleu == 0
    assert score(["a b."], ["a b ."], unit="none", metrics=["ter"]).ter == pytest.approx(200 / 3)
    assert score(["a\tb  c"], ["a b c"], unit="none", metrics=ALL_METRICS).scores == PERFECT


@pytest.mark.parametrize("unit", ["syllable", "word", "wat"])
def test_english_gets_sacrebleus_standard_scores(unit):
    result = score(ENGLISH_HYPOTHESES, ENGLISH, unit=unit, metrics=ALL_METRICS)
    texts = ENGLISH_HYPOTHESES, [ENGLISH]
    assert result.bleu == pytest.approx(sacrebleu.corpus_bleu(*texts).score)
    assert result.chrf == pytest.approx(sacrebleu.corpus_chrf(*texts, word_order=2).score)
    assert result.ter == pytest.approx(sacrebleu.corpus_ter(*texts).score)
    assert 0.8 < result.ribes < 1
    assert "|unit:13a|" in result.signature


def test_script_is_detected_per_document():
    reference = [*REFERENCE, "COVID-19 https://example.org/a?b=1"]
    result = score([*REFERENCE, "COVID - 19 https://example.org/a?b=1"], reference)
    assert result.bleu == 100
    assert "|unit:syllable|" in result.signature


def test_matching_any_reference_scores_perfectly():
    result = score(HYPOTHESES, [REFERENCE, HYPOTHESES])
    assert (result.bleu, result.chrf, result.ribes) == (100, 100, 1)
    assert result.signature.startswith("nrefs:2|")


def test_string_is_one_sentence_and_newlines_do_not_split_it():
    assert score(HYPOTHESES[0], REFERENCE[0]) == score(HYPOTHESES[:1], REFERENCE[:1])
    assert score([line + "\n" for line in HYPOTHESES], REFERENCE) == score(HYPOTHESES, REFERENCE)


def test_empty_lines_are_scored():
    assert score(["", *REFERENCE], ["", *REFERENCE], metrics=ALL_METRICS).scores == PERFECT
    worst_scores = {"bleu": 0, "chrf": 0, "ribes": 0, "ter": 100}
    assert score(["", " ", ""], REFERENCE, metrics=ALL_METRICS).scores == worst_scores
    assert score(["", *REFERENCE[1:]], REFERENCE).ribes == pytest.approx(2 / 3)


def test_identical_systems_are_not_different():
    baseline, candidate = score_systems(
        {"a": HYPOTHESES * 9, "b": HYPOTHESES * 9}, REFERENCE * 9, metrics=ALL_METRICS
    )
    assert baseline.p_values == {}
    assert candidate.p_values == dict.fromkeys(ALL_METRICS, 1)
    assert candidate.intervals == baseline.intervals


def test_better_system_is_significant_and_seed_is_deterministic():
    systems, references = {"a": HYPOTHESES * 9, "b": REFERENCE * 9}, REFERENCE * 9
    baseline, candidate = score_systems(systems, references)
    assert max(candidate.p_values.values()) < 0.01
    assert baseline.intervals["bleu"][0] < baseline.bleu < baseline.intervals["bleu"][1]
    assert score_systems(systems, references) == [baseline, candidate]
    assert score_systems(systems, references, seed=1)[0].intervals != baseline.intervals
    assert score(systems["a"], references).intervals == baseline.intervals


def test_scores_do_not_depend_on_batching_or_job_count(monkeypatch):
    texts = HYPOTHESES * 15, REFERENCE * 15
    expected = score(*texts, metrics=ALL_METRICS, jobs=1)
    # Twelve batches whose contents differ, so losing or reordering one changes the intervals.
    monkeypatch.setattr(computation, "SENTENCE_BATCH_SIZE", 4)
    assert score(*texts, metrics=ALL_METRICS, jobs=2) == expected


def test_long_line_is_scored_by_default_and_rejected_for_ter():
    lines = ["က", "မြန်မာ" * 20_000]
    assert score(lines, lines).bleu == 100
    with pytest.raises(MtprepError, match="system, line 2: has 40,000 units, and TER takes"):
        score(lines, lines, metrics=ALL_METRICS)


@pytest.mark.parametrize(
    ("hypotheses", "references", "options", "message"),
    [
        (HYPOTHESES, [*REFERENCE, "က"], {}, "system has 3, reference 1 has 4"),
        ([], [], {}, "reference 1: has no text"),
        (["က"], [" "], {"unit": "none"}, "reference 1: has no text"),
        (HYPOTHESES, [REFERENCE, ENGLISH], {}, "reference 2: is not Myanmar, but reference 1 is"),
        (["သူ လာ"], ["သူ|pron လာ|v"], {}, r"reference 1: holds word\|POS tokens"),
        (HYPOTHESES, REFERENCE, {"unit": "line"}, "unit must be one of syllable"),
        (HYPOTHESES, REFERENCE, {"metrics": ["meteor"]}, "metrics must be some of bleu"),
        (HYPOTHESES, REFERENCE, {"seed": -1}, "seed must be an integer of at least 0, got -1"),
    ],
)
def test_invalid_input_raises_descriptive_error(hypotheses, references, options, message):
    with pytest.raises(MtprepError, match=message):
        score(hypotheses, references, **options)


def test_files_with_bom_and_crlf_are_scored(file_factory):
    hypothesis = file_factory("hyp", HYPOTHESES, "utf-16", "\r\n")
    [result] = score_files(hypothesis, file_factory("ref", REFERENCE, "utf-8-sig"))
    assert result.scores == score(HYPOTHESES, REFERENCE).scores


def test_script_of_public_references_is_detected(data):
    for corpus in ("xnli", "books", "bible", "school"):
        for language, unit in (("my", "syllable"), ("en", "13a")):
            lines = list(read_lines(data / corpus / f"test.{language}"))
            assert f"|unit:{unit}|" in score(lines, lines, metrics=["ribes"]).signature


def test_command_prints_json(cli, file_factory):
    paths = (
        file_factory("a", HYPOTHESES),
        file_factory("a", HYPOTHESES),
        file_factory("b", REFERENCE),
    )
    systems = json.loads(cli("score", *paths, "--ref", paths[2], "--json"))["systems"]
    assert [system["name"] for system in systems] == list(map(str, paths))
    assert set(systems[0]) == {
        "name",
        "bleu",
        "chrf",
        "ribes",
        "signature",
        "intervals",
        "p_values",
    }
    assert systems[0]["bleu"] == score(HYPOTHESES, REFERENCE).bleu
    assert systems[1]["p_values"] == {"bleu": 1, "chrf": 1, "ribes": 1}
    assert systems[2]["intervals"]["bleu"] == [100, 100]


def test_command_prints_a_table_for_standard_input(cli, file_factory):
    reference = file_factory("ref", REFERENCE)
    table = cli("score", "--ref", reference, "--metrics", "ter,BLEU", stdin="\n".join(REFERENCE))
    header, _, row, *_ = table.splitlines()
    assert header.split() == ["system", "TER", "BLEU"]
    assert " ".join(row.split()) == "standard input 0.00 [0.00, 0.00] 100.00 [100.00, 100.00]"


def test_command_reports_invalid_files(cli, file_factory):
    three, four, empty = (
        file_factory("three", HYPOTHESES),
        file_factory("four", [*REFERENCE, "က"]),
        file_factory("empty", []),
    )
    assert f"{three} has 3, {four} has 4" in cli.error("score", three, "--ref", four)
    assert f"{empty}: has no text" in cli.error("score", empty, "--ref", empty)
    assert "only one of the files" in cli.error("score", "--ref", "-")


@pytest.mark.parametrize("unit", ["syllable", "word", "char", "wat"])
def test_moses_escapes_do_not_affect_scores(unit):
    decoded, reference = "သူ &quot; လာ မယ် &quot; &#91; ၁ &#93; ။", 'သူ "လာမယ်" [၁]။'
    assert score([decoded], [reference], unit=unit).bleu == pytest.approx(100)
