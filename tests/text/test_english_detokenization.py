import random

import pytest
from sacremoses import MosesDetokenizer

from mtprep.factors import escape
from mtprep.files.reading import read_lines
from mtprep.text.english import detokenize, tokenize
from mtprep.text.joining import detokenize_lines

FRAGMENTS = [*"\"\"''`“”’.,:?!()/\\%$#@^_+<>-&15sdi\n", "boys", "said", "mr.", "b", "က", "😊"]


@pytest.mark.parametrize(
    "text",
    [
        "The bus leaves at 6:45 and/or 7:15.",
        "Open 24/7, 9:00-17:30, from 3/4/2025 at 10:15:30 p.m.",
        "Step 1: 20 people came. In 2010: 45 left.",
        "00:00:01,000 --> 00:00:03,500",
        'A 14" screen shows "ready" at once.',
        'Buy a 13" or 15.6" laptop, not the "big" one.',
        'The frame is 8" x 10".',
        'He is 5\'10" tall and says "hi".',
        '"The 27" monitor is broken," she said.',
        'In 2010 "Apollo 13" was shown.',
        'Room 12 "is the best" they say.',
        "The boys' and girls' rooms say 'keep out' in red.",
        "She likes 'big red buses' a lot, and the dogs' food.",
        "'Where is it?' he asked. 'Here.'",
        "\"She said 'go home' twice,\" I wrote.",
        'Come back," he said.',
        'He said, "Come back.',
        'Type "." or "?" then "a".',
        "Acme Inc.'s staff are goin' to play rock 'n' roll from the '90s.",
        "It costs $5, US$30, €4.50 or 5 € each (10%-20% off).",
        "Call +95 9 123 4567 at 37°C, ages 18+ only.",
        "Delete %1$s and %d of %2$d items for {userName} or {{count}}?",
        "Use C++ or C# at AT&T with Tom & Jerry, @mya and #1.",
        "Open ticket_2.pdf in C:\\Users or /usr/bin.",
        "See https://x.org/a / https://x.org/b now.",
        "## I want <b>two</b> ticket(s) with Wi‑Fi™ 😊🙏",
        "If x < 5 and y >= 2 then x + 2 = 4 - or not.",
        "It means 中文.",
    ],
)
def test_round_trip_with_case_preserves_text(text):
    assert detokenize(tokenize(text, lower=False), capitalize=False) == text


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("She wrote “ paid ” on it .", "She wrote “paid” on it."),
        ("yes , i think i &apos;ll stay .", "Yes, I think I'll stay."),
        ("“ why ? ” she asked . “ i don ’ t know . ”", "“Why?” she asked. “I don’t know.”"),
        ('" why ? " the door shut .', '"Why?" The door shut.'),
        ('he said , " go , " and left .', 'He said, "Go," and left.'),
        ('" yes , " he said , " we can . "', '"Yes," he said, "we can."'),
        ("we do n't like well @-@ known ones", "We don't like well-known ones"),
        ("so am i. are you ? ( so am i )", "So am I. Are you? (So am I)"),
        ("( i ) the i / o port , i.e. this", "(i) The i/o port, i.e. this"),
        ("ask dr. Mya on monday : it may be june", "Ask Dr. Mya on Monday: it may be June"),
        ("acme inc . ' s staff", "Acme inc.'s staff"),
        ("iPhone . su@x.org . example.org", "iPhone. su@x.org. example.org"),
    ],
)
def test_detokenize_restores_spacing_and_capitals(tokens, expected, cli):
    assert detokenize(tokens) == expected
    assert detokenize_lines([tokens], "en") == [expected]
    assert cli("english", "detokenize", stdin=tokens) == f"{expected}\n"


def test_detokenize_changes_only_spacing_and_case_and_treats_lines_independently():
    rng = random.Random(0)
    for _ in range(2000):
        lines = " ".join(rng.choices(FRAGMENTS, k=rng.randrange(14))).split("\n")
        actual_lines = detokenize(escape("\n".join(lines))).split("\n")
        assert actual_lines == [detokenize(escape(line)) for line in lines]
        for line, actual in zip(lines, actual_lines, strict=True):
            assert actual.lower().replace(" ", "") == line.replace(" ", "")
            assert actual == " ".join(actual.split())


@pytest.mark.parametrize("name", ["android/train.en", "flores/dev.en", "xnli/train.en"])
def test_round_trip_preserves_more_lines_than_sacremoses(data, name):
    lines = list(read_lines(data / name))
    tokens = tokenize("\n".join(lines), lower=False)
    reference_detokenizer = MosesDetokenizer("en")
    reference_lines = [
        reference_detokenizer.detokenize(line.split()) for line in tokens.split("\n")
    ]
    actual_lines = detokenize(tokens, capitalize=False).split("\n")
    assert sum(map(str.__eq__, lines, actual_lines)) > sum(map(str.__eq__, lines, reference_lines))
