"""The HTML report: its tables, its marked differences, and its behaviour in a browser."""

import html
import os
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright
from support.travel import TRAVEL, read_travel_lines, write_lines

import mtprep
from mtprep.pipeline.report.analysis import build_length_table, build_tag_table
from mtprep.pipeline.report.page import render_template
from mtprep.pipeline.report.sentences import MAX_SENTENCES, build_sentence_listing
from mtprep.pipeline.scores.documents import Document

REFERENCES, HYPOTHESES = read_travel_lines("test.my"), read_travel_lines("test.formal.my")
MARKUP = "<img src=x onerror=\"document.title='run'\"></dd><script>document.title='run'</script>"


def render_sentences(hypotheses, references):
    listing = build_sentence_listing(
        [Document("system", hypotheses)],
        [Document("reference", lines) for lines in references],
        None,
    )
    return render_template("sentences.html.jinja", sentences=listing)


def render_differences(line, references):
    """Return the HTML of `line` in a report, when compared with the sentences `references`."""
    section = render_sentences([line], [[reference] for reference in references])
    return re.findall("<dd[^>]*>(.*?)</dd>", section)[-1]


def test_sentence_listing_is_truncated_at_max_sentences():
    lines = ["a"] * (MAX_SENTENCES + 1)
    section = render_sentences(lines, [lines])
    assert section.count("<dl>") == MAX_SENTENCES
    assert "<output>The first 5,000 of 5,001 sentences.</output>" in section


def test_syllables_absent_from_all_references_are_marked():
    assert render_differences("သူကျောင်းသွားမယ်", ["သူ ကျောင်း သွား တယ်"]) == "သူကျောင်းသွား<mark>မယ်</mark>"
    assert render_differences("The big <cat>", ["the cat", "big"]) == (
        "The big <mark>&lt;</mark>cat<mark>&gt;</mark>"
    )


@given(*[st.text("ကတ္်ောိ့ a1<&'.\u200b🙂", max_size=30).map(mtprep.normalize)] * 2)
def test_marking_preserves_text(line, reference):
    marked = re.sub("</?mark>", "", render_differences(line, [reference]))
    assert "<" not in marked and html.unescape(marked).split() == line.split()


def test_length_table_matches_bleu_per_bucket():
    table = build_length_table([Document("a", HYPOTHESES)], [Document("r", REFERENCES)], "syllable")
    lengths = [len(mtprep.syllables(line)) for line in REFERENCES]
    assert sum(map(int, table.rows[0][1:])) == len(REFERENCES)
    for heading, cell in zip(table.header[1:], table.rows[1][1:], strict=True):
        low, high = int(heading.split()[0]), int(heading.split()[-1])
        indices = [index for index, length in enumerate(lengths) if low <= length <= high]
        bleu = mtprep.score([HYPOTHESES[i] for i in indices], [REFERENCES[i] for i in indices]).bleu
        assert cell == f"{bleu:.2f}"


def test_tag_table_has_f_score_per_tag():
    table = build_tag_table([Document("a", ["သူကျောင်းကိုလာတယ်"])], Document("r", ["သူကျောင်းကိုသွားမယ်"]))
    cells = dict(zip(table.header, table.rows[1], strict=True))
    assert cells == {"tag": "a", "pron": "1.00", "n": "1.00", "ppm": "0.50", "v": "0.00"}


@pytest.fixture(scope="module")
def report(cli, tmp_path_factory):
    directory = tmp_path_factory.mktemp("report")
    output = write_lines(directory / "<b>.my", [MARKUP, *HYPOTHESES[1:]])
    files = ["--ref", TRAVEL / "test.my", "--source", TRAVEL / "test.en"]
    cli(
        "score", output, TRAVEL / "test.alternative.my", *files, "--report", directory / "page.html"
    )
    assert "is also an input" in cli.error("score", output, *files, "--report", output)
    return directory / "page.html"


def test_score_writes_every_section_and_escapes_the_text(report):
    page = report.read_text("utf-8")
    assert re.findall("<h2>(.*)</h2>", page) == [
        "Scores", "BLEU by sentence length", "Words by part of speech", "Sentences",
    ]  # fmt: skip
    assert page.count("<script") == 1 and "<img" not in page and "<b>" not in page


def test_browser_loads_font_and_searches_without_requests(report):
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        page, requests = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        assert page.title() == "mtprep score"
        assert page.locator("dd").nth(2).inner_text() == MARKUP
        assert page.evaluate("document.fonts.ready.then(f => [...f].map(x => x.status))") == [
            "loaded"
        ]
        page.fill("input", " ".join(mtprep.syllables(REFERENCES[7])))
        assert page.locator("dl:visible dt").first.inner_text() == "source 8"
        assert page.locator("output").inner_text() == "1 of 50 sentences."
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
