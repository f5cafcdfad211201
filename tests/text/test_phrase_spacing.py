"""Spaces between the phrases of Myanmar translations."""

import random
import re
from itertools import accumulate

import pytest

from mtprep.text.joining import detokenize_lines, detokenize_translations
from mtprep.text.phrase_spacing import MAX_PHRASE_CHARACTERS

NOUNS = ["ကျောင်း", "အစိုးရ", "မြို့", "စာအုပ်", "သမ္မတ", "ဆေးရုံ"]
PARTICLES = ["ကို", "များ", "သည်", "တွင်", "ခဲ့", "၏", "၍", "တယ်", "\u102c", "က်", "မ္မ", "။", "၊"]


def join_words(line):
    return detokenize_translations([line], "my")[0]


@pytest.mark.parametrize(
    "marked",
    [
        "ကျွန်တော်+တို့+သည် ကျောင်း+သို့ မ+သွား+ပါ+။",
        "သူ+က Google မှာ ၃ နှစ်+ပါ+။",
        "(+စာအုပ်+) 25+%",
        "",
    ],
)
def test_spaces_separate_phrases(marked):
    assert join_words(marked.replace("+", " ")) == marked.replace("+", "")


def test_spaces_are_only_at_word_starts_and_never_before_particles():
    rng = random.Random(1)
    vocabulary = [*NOUNS, *NOUNS, *PARTICLES, "မ"]
    sentences = [rng.choices(vocabulary, k=rng.randrange(60)) for _ in range(300)]
    lines = list(map(" ".join, sentences))
    outputs = detokenize_translations(lines, "my")
    assert outputs == list(map(join_words, lines))
    assert detokenize_lines(outputs, "my") == detokenize_lines(lines, "my")
    for words, output in zip(sentences, outputs, strict=True):
        indices = {offset: index for index, offset in enumerate(accumulate(map(len, words)))}
        for offset in accumulate(map(len, output.split()[:-1])):
            previous, following = words[indices[offset] : indices[offset] + 2]
            assert previous in "၊။" or (previous != "မ" and following not in PARTICLES)


def test_long_phrase_is_split_unless_it_is_one_word():
    phrases = join_words(" ".join(["ရေး သား"] * 200)).split()
    assert max(map(len, phrases)) <= MAX_PHRASE_CHARACTERS
    assert not re.search(" ", join_words("ကျောင်း" * 30 + " များ ကို"))
