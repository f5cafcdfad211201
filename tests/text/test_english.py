import random

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesPunctNormalizer, MosesTokenizer

from mtprep.factors import unescape
from mtprep.files.reading import read_blocks
from mtprep.text.english import tokenizer
from mtprep.text.english.spans import SPAN, TEXT_SPAN, clean_text
from mtprep.text.english.tokenizer import detokenize, tokenize, tokenize_decoded

NORMALIZER = MosesPunctNormalizer("en", norm_quote_commas=False, norm_numbers=False)
TOKENIZER = MosesTokenizer("en")
# Everything that one of Moses's rules looks for, weighted towards those that look past a space.
FRAGMENTS = [*"'''’‘`´‚,,...      \"()%:;?!-—…“”«»aAs5éß&|<[", "Mr", "No", "pp", "U.S", "I"]


def tokenize_with_sacremoses(line):
    return " ".join(TOKENIZER.tokenize(NORMALIZER.normalize(line)))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Mr. Lee didn’t say “no”.", "mr. lee didn &apos;t say &quot; no &quot; ."),
        ("See No. 5. Say No. Then go. now", "see no. 5 . say no . then go. now"),
        ("a|b <s> [c] &amp;", "a &#124; b &lt; s &gt; &#91; c &#93; &amp;"),
        ("1\u00a0000 kyats", "1 000 kyats"),
        (
            "DOTMULTI DOTDOTMULTI... THISISPROTECTED000",
            "dotmulti dotdotmulti ... thisisprotected000",
        ),
        ("a\x01b\rc\u2028d\x85e\x0cf\tg\x7fh", "a b c d e f g h"),
        ("\ufeffco\u00adop\u200berate \u200d", "cooperate"),
        ("Cafe\u0301 q\u0323x", "café q\u0323x"),
        ("Say မင်္ဂလာပါ, က or ၁,၀၀၀.", "say မင်္ဂလာပါ , က or ၁,၀၀၀ ."),
        ("သင\u103a\u1037 ရန်ကုန်'s", "သင\u103a\u1037 ရန်ကုန် &apos;s"),
        ("(See https://x.org/A_(b)?c=1&d=2).", "( see https://x.org/A_(b)?c=1&amp;d=2 ) ."),
        ("Go on. www.x.org/A, or Su@x.org.", "go on . www.x.org/A , or su@x.org ."),
        ("ok👍🏽👩\u200d💻🇲🇲1\ufe0f\u20e3", "ok 👍🏽 👩\u200d💻 🇲🇲 1\ufe0f\u20e3"),
        ("\n \na\n\n\nb\n", "\n\na\n\n\nb\n"),
        ("", ""),
    ],
)
def test_tokenize_gives_expected_tokens(text, tokens):
    assert tokenize(text) == tokens


def test_url_count_above_sacremoses_limit_is_protected():
    line = " ".join(f"http://x.org/{index}" for index in range(1500))
    assert tokenize(line) == line


def test_equals_sacremoses_on_dense_punctuation():
    rng = random.Random(0)
    lines = ["".join(rng.choices(FRAGMENTS, k=rng.randrange(10))) for _ in range(5000)]
    lines = [line for line in lines if not SPAN.search(line)]
    assert tokenize("\n".join(lines), lower=False).split("\n") == list(
        map(tokenize_with_sacremoses, lines)
    )


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.characters(exclude_categories=["Cs"])).map("".join))
def test_equals_sacremoses_on_any_text_without_spans(text):
    lines = [line for line in clean_text(text).split("\n") if not SPAN.search(line)]
    assert tokenize("\n".join(lines), lower=False) == "\n".join(
        map(tokenize_with_sacremoses, lines)
    )


def test_equals_sacremoses_on_the_public_corpora(data):
    compared_count = line_count = 0
    for path in data.glob("*/*.en"):
        for text, _ in read_blocks(path):
            lines = zip(
                text.split("\n"), tokenize_decoded(text, lower=False).split("\n"), strict=True
            )
            for line, tokens in lines:
                line_count += 1
                chunks = line.split()
                if regex.search(TEXT_SPAN, line) or clean_text(line).split() != chunks:
                    continue
                compared_count += 1
                expected = tokenize_with_sacremoses(line)
                if any(map(SPAN.search, chunks)):  # Placeholders, paths and times are not split.
                    assert tokens.replace(" ", "") == expected.replace(" ", "")
                else:
                    assert tokens == expected
    assert compared_count > 0.995 * line_count > 0


@given(st.text(st.sampled_from("ကမာ့်ေ။၁,.' aD\n\r\x85\u2028|&<👍\u200d")))
def test_no_visible_character_or_line_is_lost(text):
    def extract_visible_text(line):
        return "".join(line.replace("\u200d", "").replace('"', "''").split())

    lines = unescape(tokenize(text, lower=False)).split("\n")
    assert list(map(extract_visible_text, lines)) == list(
        map(extract_visible_text, text.split("\n"))
    )
    assert all(line == " ".join(line.split()) for line in lines)


def test_cache_eviction_does_not_change_tokens(monkeypatch):
    monkeypatch.setattr(tokenizer, "MAX_CACHED_CHARACTERS", 1)
    assert [tokenize("Well, it's so.") for _ in range(3)] == ["well , it &apos;s so ."] * 3


@pytest.mark.parametrize(
    "text",
    [
        'He said: "It isn\'t $5 (or 5%)." Then he left.',
        "Use [a] | b.\n\nSay မင်္ဂလာပါ.\n",
        "https://x.org/A?b=1&copy=&bar;d is down.",
    ],
)
def test_detokenize_inverts_tokenize(text):
    assert detokenize(tokenize(text)) == text


def test_commands_tokenize_and_detokenize_standard_input(cli):
    tokens = cli("english", "tokenize", stdin="It’s Su.\r\n\r\nA\rb")
    assert tokens == "it &apos;s su .\n\na b\n"
    assert cli("english", "detokenize", stdin=tokens) == "It's su.\n\nA b\n"
    assert cli("english", "tokenize", "--keep-case", stdin="It’s") == "It &apos;s\n"
    assert cli("english", "detokenize", "--keep-case", stdin="a , b") == "a, b\n"


def test_commands_reject_invalid_input_without_writing_output(cli, tmp_path):
    path = tmp_path / "a.en"
    path.write_bytes(b"a\n\xff\n")
    assert "a.en, line 2" in cli.error("english", "tokenize", path, "-o", tmp_path / "out")
    assert "also an input" in cli.error("english", "detokenize", path, "-o", path)
    assert list(tmp_path.iterdir()) == [path]
