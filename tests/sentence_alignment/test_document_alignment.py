"""Alignment through the Python API and the command line. The sentences are model-written."""

import json
import random
import textwrap

import pytest
from click.testing import CliRunner
from support.travel import read_travel_lines, write_lines

import mtprep
from mtprep.cli import mtprep as command
from mtprep.corpus.parallel.pairs import read_rows
from mtprep.sentence_alignment import documents
from mtprep.sentence_alignment.directories import list_document_pairs
from mtprep.sentence_alignment.paragraphs import restore_paragraphs
from mtprep.text.zawgyi.synthesis import encode_zawgyi

PAIRS = [
    ("Chapter 1", "အခန်း ၁"),
    ("The doctor gave the children medicine.", "ဆရာဝန်က ကလေးတွေကို ဆေးပေးတယ်။"),
    ("The train arrives in Mandalay at 9 in the morning.", "ရထားက မနက် ၉ နာရီမှာ မန္တလေးကို ရောက်မယ်။"),
    (
        "My mother bought fish and vegetables at the market.",
        "ကျွန်တော့်အမေက ဈေးမှာ ငါးနဲ့ ဟင်းသီးဟင်းရွက် ဝယ်ခဲ့တယ်။",
    ),
    ("The students are reading books in the library.", "ကျောင်းသားတွေက စာကြည့်တိုက်မှာ စာအုပ်ဖတ်နေကြတယ်။"),
    ("The government built 25 new bridges last year.", "အစိုးရက မနှစ်က တံတားအသစ် ၂၅ စင်း တည်ဆောက်ခဲ့တယ်။"),
]
ENGLISH, MYANMAR = map(list, zip(*PAIRS, strict=True))
EXTRA = "Nobody remembered where the old lighthouse keeper had hidden his telescope."


def get_texts(alignment):
    return [pair[:2] for pair in alignment.pairs]


def invoke_command(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def read_records(path):
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


@pytest.fixture
def paths(tmp_path):
    english = write_lines(tmp_path / "a.txt", [*ENGLISH[:3], EXTRA, *ENGLISH[3:]])
    return english, write_lines(tmp_path / "b.txt", [MYANMAR[0], " ".join(MYANMAR[1:])])


@pytest.mark.parametrize("width", [45, 70, 1000])
def test_layout_and_order_do_not_change_pairs(width):
    english, myanmar = (
        [side[0], *textwrap.wrap(" ".join(side[1:]), width)] for side in (ENGLISH, MYANMAR)
    )
    assert get_texts(mtprep.align_sentences(english, MYANMAR)) == PAIRS
    assert get_texts(mtprep.align_sentences("\n\n".join(english), MYANMAR)) == PAIRS
    assert get_texts(mtprep.align_sentences("\r\n".join(myanmar), english)) == PAIRS


def test_line_numbers_follow_wrapped_lines():
    english = ["", *textwrap.wrap(" ".join(ENGLISH[1:]), 45)]
    for pair in mtprep.align_sentences(english, MYANMAR).pairs:
        start = " ".join(english).index(pair.english)
        assert pair.english_line == "\n".join(english).count("\n", 0, start) + 1
        assert MYANMAR[pair.myanmar_line - 1] == pair.myanmar


def test_zawgyi_is_converted():
    myanmar = encode_zawgyi("\n".join(MYANMAR))
    assert get_texts(mtprep.align_sentences(ENGLISH, myanmar)) == PAIRS


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("side", [0, 1])
def test_merged_sentences_form_one_pair(side, count):
    merged = [" ".join(texts[2 : 2 + count]) for texts in (ENGLISH, MYANMAR)]
    merged[side] = merged[side].replace(". ", ", ").replace("။ ", "၊ ")
    expected = [*PAIRS[:2], tuple(merged), *PAIRS[2 + count :]]
    assert get_texts(mtprep.align_sentences(*zip(*expected, strict=True))) == expected


def test_passage_left_in_english_is_unaligned():
    alignment = mtprep.align_sentences([*ENGLISH, EXTRA], [*MYANMAR, EXTRA])
    assert get_texts(alignment) == PAIRS
    assert alignment.unaligned == [("en", 7, EXTRA), ("my", 7, EXTRA)]


@pytest.mark.parametrize("blank", ["", " \n\n", "\u200b", []])
def test_blank_document_gives_no_pairs(blank):
    alignment = mtprep.align_sentences(blank, MYANMAR)
    assert (alignment.pairs, [s.text for s in alignment.unaligned]) == ([], MYANMAR)
    assert mtprep.align_sentences(blank, blank).unaligned == []


@pytest.mark.parametrize("seed", range(4))
def test_each_sentence_is_paired_or_unaligned_once(seed):
    rng = random.Random(seed)
    sides = [
        [line for line in read_travel_lines(f"train.{language}")[:250] if rng.random() > seed / 8]
        for language in ("en", "my")
    ]
    alignment = mtprep.align_sentences(*sides)
    for index, language in enumerate(("en", "my")):
        texts = [pair[index] for pair in alignment.pairs]
        texts += [s.text for s in alignment.unaligned if s.language == language]
        expected = mtprep.sentences("\n".join(sides[index]))
        assert sorted(" ".join(texts).split()) == sorted(" ".join(expected).split())
        lines = [pair[3 + index] for pair in alignment.pairs]
        assert lines == sorted(lines)


def test_long_omissions_and_unrelated_text(data):
    english, myanmar = (
        (data / f"flores/dev.{language}").read_text("utf-8").splitlines()
        for language in ("en", "my")
    )
    # Blank lines keep the line numbers equal. The padding makes the search use several levels.
    padding = (data / "books/train.en").read_text("utf-8").splitlines()
    kept_myanmar = [line * (not 400 <= index < 700) for index, line in enumerate(myanmar)]
    pairs = mtprep.align_sentences(english + padding * 3, kept_myanmar).pairs
    correct_lines = {pair.english_line for pair in pairs if pair.english_line == pair.myanmar_line}
    assert len(correct_lines) > 0.98 * 697
    assert sum(pair.english_line != pair.myanmar_line for pair in pairs) < 7
    assert len(mtprep.align_sentences(english[:480], myanmar[500:]).pairs) < 3


def test_unwrapped_lines_are_not_joined():
    for lines in (ENGLISH, [line.lower().rstrip(".") for line in ENGLISH], [EXTRA] * 5):
        assert [paragraph.text for paragraph in restore_paragraphs(lines)] == lines


def test_hyphen_is_removed_only_from_a_known_word():
    lines = ["The government said that a new govern-", "ment office would give help to the low-"]
    [paragraph] = restore_paragraphs([*lines, "income families."])
    assert "new government office" in paragraph.text
    assert "low-income" in paragraph.text


def test_invalid_documents_are_rejected(tmp_path, monkeypatch):
    with pytest.raises(mtprep.MtprepError, match="both look like English"):
        mtprep.align_sentences(ENGLISH, ENGLISH)
    with pytest.raises(mtprep.MtprepError, match="first must be a str"):
        mtprep.align_sentences(tmp_path, MYANMAR)
    subtitles = write_lines(tmp_path / "a.srt", ["1", "00:00:01,000 --> 00:00:02,000", "Hello."])
    with pytest.raises(mtprep.MtprepError, match="not running text"):
        mtprep.align_sentence_files(subtitles, subtitles, "-")
    monkeypatch.setattr(documents, "MAX_SENTENCES", 5)
    with pytest.raises(mtprep.MtprepError, match="limit of 5 sentences"):
        mtprep.align_sentences(ENGLISH, MYANMAR)


def test_command_writes_pairs_and_unaligned_sentences(paths, tmp_path, caplog):
    output, unaligned = tmp_path / "pairs.tsv", tmp_path / "unaligned.jsonl"
    for _ in range(2):  # The second run replaces the first one's files.
        invoke_command("align-sentences", *paths[::-1], "-o", output, "--unaligned", unaligned)
    rows = [line.split("\t") for line in output.read_text("utf-8").splitlines()]
    assert [tuple(row[:2]) for row in rows] == PAIRS
    assert all(0.5 < float(row[2]) <= 1 for row in rows)
    assert read_records(unaligned) == [
        {"line": 4, "file": str(paths[0]), "reason": "unaligned", "source": EXTRA, "target": ""}
    ]
    assert "1 English and 0 Myanmar" in caplog.text


def test_other_files_are_not_replaced(paths, tmp_path):
    table = write_lines(tmp_path / "table.tsv", map("\t".join, PAIRS))
    for output, message in ((paths[0], "is also an input"), (table, "not this command's output")):
        with pytest.raises(mtprep.MtprepError, match=message):
            mtprep.align_sentence_files(*paths, output)
        with pytest.raises(mtprep.MtprepError, match=message):
            mtprep.align_sentence_files(*paths, "-", unaligned=output)


def test_output_round_trips_through_the_table_reader(tmp_path):
    prefixes = ["", '"', "", "- ", "=", ""]
    paths = [
        write_lines(tmp_path / name, map(str.__add__, prefixes, side))
        for name, side in (("a", ENGLISH), ("b", MYANMAR))
    ]
    alignment = mtprep.align_sentence_files(*paths, output := tmp_path / "pairs.tsv")
    assert len(alignment.pairs) == len(PAIRS)
    assert [row[1:] for row in read_rows(output, None)] == get_texts(alignment)
    assert "\n =" in output.read_text("utf-8")


@pytest.fixture
def directories(tmp_path):
    for name, lines in {
        "en/one.txt": [*ENGLISH[:3], EXTRA],
        "my/one.txt": MYANMAR[:3],
        "en/more/two.en.txt": ENGLISH[3:],
        "my/more/two_my.txt": MYANMAR[3:],
        "en/unpaired.txt": [EXTRA],
        "en/unrelated.txt": [EXTRA],
        "my/unrelated.txt": [],
        "en/.hidden": [],
        "my/.hidden": [],
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write_lines(tmp_path / name, lines)
    return tmp_path / "en", tmp_path / "my"


def test_directories_are_paired_by_name(directories, caplog):
    pairs = list_document_pairs(directories, log_unpaired=True)
    assert [second.name for _, second in pairs] == ["two_my.txt", "one.txt", "unrelated.txt"]
    assert "skipped 1 document(s)" in caplog.text
    with pytest.raises(mtprep.MtprepError, match="only one of"):
        list_document_pairs((directories[0], pairs[0][1]))


def test_prepare_aligns_documents(directories, paths, tmp_path, caplog):
    output = tmp_path / "corpus"
    arguments = ["--documents", *directories, "--documents", *paths[::-1]]
    summary = json.loads(invoke_command("prepare", *arguments, "-o", output, "--json").stdout)
    assert (summary["parts"]["train"]["read"], summary["parts"]["train"]["kept"]) == (12, 6)
    records = [r for r in read_records(output / "dropped.jsonl") if r["reason"] == "unaligned"]
    assert [(record["line"], record["source"]) for record in records] == [
        (4, EXTRA),
        (1, EXTRA),
        (4, EXTRA),
    ]
    assert "3 English and 0 Myanmar" in caplog.text


def test_recipe_aligns_documents(directories, tmp_path):
    recipe = write_lines(tmp_path / "a.toml", ["[data.train.guides]", 'documents = ["my", "en"]'])
    mtprep.run(recipe, tmp_path / "run")
    [dropped_path] = (tmp_path / "run").rglob("dropped.jsonl")
    assert {(r["corpus"], r["target"]) for r in read_records(dropped_path)} == {("guides", EXTRA)}
    assert len((dropped_path.parent / "train.en").read_text("utf-8").splitlines()) == len(PAIRS)
