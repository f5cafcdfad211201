"""English POS and lemma factors. The sentences are model-written and model-labelled."""

import random

import pytest
from support.english_model import require_english_model
from support.travel import read_travel_lines

from mtprep.factors import escape, strip_factors, unescape
from mtprep.text.english import spacy_pipeline, tag, tokenize
from mtprep.text.english.files import tokenize_file


@pytest.fixture(autouse=True)
def english_model():
    require_english_model()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The children ran.", "the|DT|the children|NNS|child ran|VBD|run .|.|."),
        ("I met Bill.", "bill|NNP|bill"),
        ("I paid the bill.", "bill|NN|bill"),
        ("She didn’t go.", "didn|VBD|do &apos;t|RB|not go|VB|go"),
        ("He won't go.", "won|MD|will &apos;t|RB|not"),
        ("He won a prize.", "won|VBD|win"),
        ("WE DON'T KNOW", "|do &apos;t|RB|not"),
        ("We cannot stay.", "cannot|MD|can stay|VB|stay"),
        ("It's Tom's car.", "&apos;s|VBZ|be tom|NNP|tom &apos;s|POS|&apos;s"),
        ("I saw Mr. O'Neil today.", "o|NNP|o &apos;neil|NNP|&apos;neil today|NN|today"),
        ("'The dogs ate bones'", "&apos;the|DT|the dogs|NNS|dog ate|VBD|eat bones&apos;|NNS|bone"),
        ("I like dogs. they bark", "dogs.|NNS|dog they|PRP|they"),
        ('He said "yes".', "&quot;|&apos;&apos;|&quot;"),
        ("See http://a.org/Dogs now.", "|http://a.org/Dogs now"),
    ],
)
def test_tag_returns_expected_factors(text, expected):
    assert expected in tag(text)


def test_cased_lemmas_keep_only_the_capitals_of_names():
    assert tag("The dogs saw London.", lower=False) == (
        "The|DT|the dogs|NNS|dog saw|VBD|see London|NNP|London .|.|."
    )


@pytest.mark.parametrize("lower", [True, False])
def test_random_text_keeps_its_tokens_and_gets_three_escaped_factors(lower):
    fragments = "Dogs|ran|n|N't|'t|'s|'|don|cannot|s|İ|ß|ကား|😀|&amp;|<s>|[|.|-|\"|www.A.org/Bs"
    fragments = [*fragments.split("|"), "|", "x" * 150, "\t", "\xa0", "\u2028", "\n", *" " * 12]
    text = "".join(random.Random(0).choices(fragments, k=4000))
    factored = tag(text, lower=lower)
    assert "\n".join(map(strip_factors, factored.split("\n"))) == tokenize(text, lower=lower)
    for token in factored.split():
        word, pos, lemma = token.split("|")
        assert all(value and escape(unescape(value)) == value for value in (pos, lemma))
        assert not lower or lemma in (word, lemma.lower())


def test_long_line_is_tagged_as_without_windows(monkeypatch):
    line = " ".join(read_travel_lines("train.en")[:150])
    assert len(line.split()) > 2 * spacy_pipeline.WINDOW_SIZE
    actual = tag(line)
    monkeypatch.setattr(spacy_pipeline, "WINDOW_SIZE", len(line))
    assert actual == tag(line)


def test_tags_equal_those_of_spacy_on_its_own_tokens():
    lines = [line for line in read_travel_lines("train.en") if "-" not in line][:200]
    assert any("n't" in line for line in lines)
    documents = spacy_pipeline.load_pipeline().pipe(lines)
    pairs = [
        (unescape(token.split("|")[1]), expected.tag_)
        for line, document in zip(tag("\n".join(lines)).split("\n"), documents, strict=True)
        if len(line.split()) == len(document)
        for token, expected in zip(line.split(), document, strict=True)
    ]
    assert len(pairs) > 1000
    assert sum(actual == expected for actual, expected in pairs) > 0.99 * len(pairs)


def test_tokenize_file_writes_factors_for_windows_text(tmp_path):
    source, output = tmp_path / "raw.en", tmp_path / "factored.en"
    source.write_text("The children ran.\n\nI met Bill.\n", "utf-16", newline="\r\n")
    for _ in range(2):  # The second call replaces the output of the first.
        tokenize_file(source, output, lower=True, truecaser_path=None, factors=True, force=False)
    assert output.read_text("utf-8") == tag("The children ran.\n\nI met Bill.\n")
