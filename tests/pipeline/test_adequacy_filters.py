"""The adequacy filters in `prepare`, `check` and the report. The sentences are model-written."""

import json

import pytest
from support.prepared_corpora import read_file_lines, write_parallel_files
from support.travel import read_travel_lines

import mtprep
from mtprep import Corpus, PrepareSettings
from mtprep.filtering.adequacy import streaming
from mtprep.filtering.adequacy.filters import ADEQUACY_REASONS

PAIRS = list(zip(read_travel_lines("train.en"), read_travel_lines("train.my"), strict=True))
MISALIGNED_LINES, TRUNCATED_LINES, SHIFTED_LINES = range(10, 100, 10), [110], range(201, 231)
LONG_ENGLISH = "The doctor came to our village yesterday and gave the children some medicine."
LONG_MYANMAR = "ဆရာဝန်က မနေ့က ကျွန်တော်တို့ရွာကို လာပြီး ကလေးတွေကို ဆေးပေးခဲ့တယ်။"


@pytest.fixture
def noisy_files(tmp_path):
    pairs = list(PAIRS)
    for line in MISALIGNED_LINES:
        pairs[line - 1] = (f"{LONG_ENGLISH} {line}", PAIRS[line + 300][1])
    pairs[TRUNCATED_LINES[0] - 1] = (f"{LONG_ENGLISH} {PAIRS[0][0]}", "ဆရာဝန်က မနေ့က ရွာကို")
    for line in SHIFTED_LINES:
        pairs[line - 1] = (PAIRS[line - 1][0], PAIRS[line][1])
    return write_parallel_files(tmp_path, "noisy", pairs)


def read_dropped_records(directory):
    return list(map(json.loads, read_file_lines(directory / "dropped.jsonl")))


@pytest.mark.parametrize("pair_count", [3, 20, 60, len(PAIRS)])
def test_clean_corpus_loses_no_pair(tmp_path, pair_count):
    assert mtprep.prepare(PAIRS[:pair_count], tmp_path / "out").parts["train"].kept == pair_count


def test_dropped_records_have_the_scores_of_score_pairs(tmp_path, noisy_files):
    summary = mtprep.prepare(noisy_files, tmp_path / "out")
    scores = mtprep.score_pairs(*map(read_file_lines, noisy_files))
    records = {record["line"]: record for record in read_dropped_records(tmp_path / "out")}
    expected = {line: score for line, score in enumerate(scores, 1) if score < 0.5}
    assert {line: r["score"] for line, r in records.items()} == pytest.approx(expected, abs=1e-4)
    assert {*MISALIGNED_LINES, *TRUNCATED_LINES, *SHIFTED_LINES[2:-2]} <= records.keys()
    assert {record["reason"] for record in records.values()} == set(ADEQUACY_REASONS)
    histogram, below, above = (summary.adequacy[key] for key in ("histogram", "below", "above"))
    assert (sum(histogram[:5]), sum(histogram)) == (len(records), len(PAIRS))
    nearest = sorted(scores)[len(records) - 5 : len(records) + 5]
    assert [e["score"] for e in (*below[::-1], *above)] == pytest.approx(nearest, abs=1e-4)


@pytest.mark.parametrize("reason", ADEQUACY_REASONS)
def test_each_filter_can_be_disabled(tmp_path, noisy_files, reason):
    settings = PrepareSettings(**{f"drop_{reason}": False})
    dropped = mtprep.prepare(noisy_files, tmp_path / "out", settings=settings).dropped
    assert {name for name, count in dropped.items() if count} == {*ADEQUACY_REASONS} - {reason}


def test_keep_flags_disable_scoring(cli, tmp_path, noisy_files):
    flags = [f"--keep-{reason}" for reason in ADEQUACY_REASONS]
    summary = json.loads(cli("prepare", *noisy_files, "-o", tmp_path / "out", "--json", *flags))
    assert (summary["parts"]["train"]["kept"], summary["adequacy"]) == (len(PAIRS), None)


def test_each_corpus_is_scored_by_itself(tmp_path, noisy_files):
    mtprep.prepare(noisy_files, tmp_path / "alone")
    mtprep.prepare([Corpus("a", PAIRS[400:]), Corpus("b", noisy_files)], tmp_path / "both")
    actual = [record for record in read_dropped_records(tmp_path / "both") if "score" in record]
    assert actual == [r | {"corpus": "b"} for r in read_dropped_records(tmp_path / "alone")]


def test_scoring_thread_does_not_change_the_output(tmp_path, noisy_files, monkeypatch):
    monkeypatch.setattr(streaming, "MAX_WINDOW_PAIRS", 150)
    monkeypatch.setattr("mtprep.corpus.parallel.pairs.MAX_BATCH_PAIRS", 50)
    summaries = [mtprep.prepare(noisy_files, tmp_path / "out", jobs=jobs) for jobs in (1, 2)]
    assert summaries[0] == summaries[1]


def test_sampled_dev_set_has_no_noise(tmp_path, noisy_files):
    mtprep.prepare(noisy_files, tmp_path / "all")
    mtprep.prepare(noisy_files, tmp_path / "split", settings=PrepareSettings(dev_size=400))
    noisy_english = {record["source"] for record in read_dropped_records(tmp_path / "all")}
    assert noisy_english.isdisjoint(read_file_lines(tmp_path / "split/dev.text.en"))


@pytest.mark.parametrize("seed", range(3))
def test_sampled_pairs_are_not_near_copies(tmp_path, seed):
    copies = [(f"{n}. {LONG_ENGLISH}", f"{n}။ {LONG_MYANMAR}") for n in range(1, 20)]
    copies += [(f"{en} {LONG_ENGLISH}", f"{my} {LONG_MYANMAR}") for en, my in PAIRS[40:41]]
    settings = PrepareSettings(dev_size=5, test_size=5, seed=seed)
    mtprep.prepare(PAIRS[:20] + copies, tmp_path / "out", settings=settings)
    text = "".join((tmp_path / f"out/{s}.text.en").read_text("utf-8") for s in ("dev", "test"))
    assert text.count(LONG_ENGLISH) == 1


def test_check_reports_what_prepare_drops_from_several_corpora(cli, tmp_path, noisy_files):
    first_files = write_parallel_files(tmp_path, "first", [(LONG_ENGLISH, LONG_MYANMAR)])
    test_files = write_parallel_files(tmp_path, "test", PAIRS[500:502])
    arguments = ["--corpus", "a", *first_files, "--corpus", "b", *noisy_files]
    arguments += ["--test-set", "held", *test_files]
    summary = json.loads(cli("prepare", *arguments, "-o", tmp_path / "out", "--json"))
    parts = json.loads(cli("check", *arguments, "--json"))["parts"]
    train = parts["train"]
    findings = train["faults"] | train["duplicates"] | train["misalignment"]
    assert {name: findings[name]["count"] for name in summary["dropped"]} == summary["dropped"]
    assert train["adequacy"] == summary["adequacy"]
    assert findings["overlap"]["locations"] == [{"line": n, "corpus": "b"} for n in (501, 502)]
    assert parts["test-held"]["overlap"]["lines"] == [1, 2]
    [shift] = findings["shifts"]
    assert (shift["corpus"], shift["offset"]) == ("b", -1)
    text = cli("check", *arguments)
    assert f"from about line b {shift['first_line']} to" in text
    assert summary["adequacy"]["above"][0]["english"] in text


def test_run_report_shows_the_scores(cli, tmp_path, noisy_files):
    source, target = (json.dumps(str(path)) for path in noisy_files)
    recipe = f"[data]\ntrain = {{ source = {source}, target = {target} }}\n"
    (tmp_path / "recipe.toml").write_text(recipe + "[prepare]\ndrop_truncated = false\n", "utf-8")
    cli("run", tmp_path / "recipe.toml", "-o", tmp_path / "run")
    page = (tmp_path / "run/report.html").read_text("utf-8")
    for text in ("Adequacy scores", "<td>0.4 to 0.5</td>", "<td>shifted</td>", "<td>kept</td>"):
        assert text in page
    assert "<td>truncated</td>" not in page
