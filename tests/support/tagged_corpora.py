"""Small model-written tagged corpora."""

import random
from itertools import product

from hypothesis import strategies as st

import mtprep

NOUNS, VERBS = ["ကာ", "ခီခို", "ဂုံ", "ငဲငါ"], ["စင်း", "ဆိုဆု", "ညီ"]


def write_text_file(path, text):
    """Write `text` to `path` as UTF-8, and return `path`."""
    path.write_text(text, encoding="utf-8")
    return path


def write_toy_corpus(path, tag_count, seed, sentence_count):
    """Write a synthetic corpus in which each word has one tag, and words share syllables."""
    letters = "ကခဂငစဆညတထဒနပဖဗမယလသဟအ"
    rhymes = ["ာ", "ီ", "ို", "င်း", "ုံ"]
    words = [
        "".join(letter + rhyme for rhyme in rhymes[:length]) + letter + "ဲ" + f"/t{tag % tag_count}"
        for tag, letter in enumerate(letters)
        for length in (0, 1, 2, 5)
    ]
    rng = random.Random(seed)
    return write_text_file(
        path, "".join(" ".join(rng.choices(words, k=8)) + "\n" for _ in range(sentence_count))
    )


SENTENCE = "သူမနက်ဖြန်ကျောင်းကိုသွားမယ်။"


TAGGED = "သူ|pron မနက်ဖြန်|n ကျောင်း|n ကို|ppm သွား|v မယ်|ppm ။|punc"


SPACINGS = st.sampled_from(["boundary", "ignore", "segmented"])


def write_compound_corpus(path, seed, sentence_count):
    """Write a synthetic corpus in which a verb plus တေ, and two adjacent nouns, are compounds."""
    rng = random.Random(seed)
    phrases = [
        *(f"{verb}/v|တေ/part" for verb in VERBS),
        *(f"{verb}/v" for verb in VERBS),
        *(f"{noun}/n" for noun in NOUNS),
        *(f"{left}/n|{right}/n" for left, right in product(NOUNS, NOUNS)),
    ]
    lines = (" ပူ/ppm ".join(rng.choices(phrases, k=4)) + "\n" for _ in range(sentence_count))
    return write_text_file(path, "".join(lines))


def save_and_reload(tagger, directory):
    """Save `tagger` in `directory`, and return the tagger loaded from that file."""
    tagger.save(directory / "model")
    return mtprep.load_tagger(directory / "model")
