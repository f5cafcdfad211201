import random

import pytest

from mtprep.text.scripts import has_latin_letter
from mtprep.translation.transliteration.name_finder import (
    NameSpan,
    find_english_names,
    find_myanmar_names,
)

UNKNOWN_WORDS = {"zorblatt", "mya", "aung", "encrypt", "photosynthesis", "tolkien", "nasa", "ooms"}


def is_known(word):
    return word not in UNKNOWN_WORDS


@pytest.mark.parametrize(
    "marked",
    [
        "Please call [Dr. Aung Min] today .",
        "Please call [Dr . Min] today .",
        "[Daw Mya] is a nurse .",
        "We met [U Win] and [Tin Win] there .",
        "[Grace Green] is a teacher .",
        "[Grace Green]",
        "I gave it to [Grace] yesterday .",
        "They asked [John Brown] and [Mr. White] .",
        "They asked President [Bush] about it .",
        "[Zorblatt] won the race .",
        "She studies at [Zorblatt] University in London .",
        "A book by [J. R. Tolkien] and [Peter van Ooms] .",
        "She lives in London with John .",
        "The World Health Organization met on Monday .",
        "Green tea is good .",
        "Will John come in May ?",
        "She joined the Green Party and visited the White House .",
        "Photosynthesis needs light .",
        "Encrypt phone",
        "Go to [Zorblatt]",
        "Mark All As Read",
        "Bill Payment Settings",
        "DAW MYA IS A NURSE",
        "She works for NASA in the U.S. Army .",
        "",
    ],
)
def test_english_names_are_the_bracketed_tokens(marked):
    tokens = [token.strip("[]") for token in marked.split()]
    actual = tokens.copy()
    for start, end, target in find_english_names([tokens], is_known)[0]:
        actual[start] = "[" + actual[start]
        actual[end - 1] += "]"
        assert target and not has_latin_letter("".join(target))
    assert " ".join(actual) == marked


def test_english_name_has_its_myanmar_words():
    tokens = ["Ask", "Dr.", "Aung", "Min", "."]
    assert find_english_names([tokens], is_known)[0] == [NameSpan(1, 4, ("ဒေါက်တာအောင်မင်း",))]


def test_english_spans_are_disjoint_and_have_no_latin_letter():
    rng = random.Random(0)
    vocabulary = "Dr. Dr . U Daw Mya Min Grace Green van J. F the ran Zorblatt O'Ooms , Will NASA É"
    for _ in range(400):
        tokens, previous_end = rng.choices(vocabulary.split(), k=rng.randint(1, 9)), 0
        for start, end, target in find_english_names([tokens], is_known)[0]:
            assert previous_end <= start < end <= len(tokens)
            assert target and not has_latin_letter("".join(target)), tokens
            previous_end = end


@pytest.mark.parametrize(
    ("tagged", "unknown", "expected"),
    [
        ("ဒေါ်မြ/n သည်/ppm ဆရာမ/n ပါ/part", "ဒေါ်မြ", [(0, 1, ("Daw", "Mya"))]),
        ("ဒေါ်/n မြ/n သည်/ppm", "", [(0, 2, ("Daw", "Mya"))]),
        ("ဒေါက်တာ/n အောင်မင်း/n ကို/ppm", "အောင်မင်း", [(0, 2, ("Dr.", "Aung", "Min"))]),
        ("မန္တလေး/n မြို့/n", "မန္တလေး", [(0, 1, ("Mandalay",))]),
        ("မန္တလေး/n မြို့/n", "", []),
        ("မ/part နှင်းဝတ်ရည်/n က/ppm", "နှင်းဝတ်ရည်", [(0, 2, ("Ma", "Hnin", "Wut", "Yi"))]),
        ("နှုတ်ခမ်းမွေး/n", "နှုတ်ခမ်းမွေး", []),
        ("သုံး/tn ဦး/part မြင့်/v", "", []),
        ("ဆရာ/n ဝင်း/n ထဲ/ppm", "", []),
        ("သူ/pron ချောင်း/v NASA/fw ၁၂/num", "ချောင်း NASA ၁၂", []),
    ],
)
def test_myanmar_names(tagged, unknown, expected):
    words, tags = zip(*(token.split("/") for token in tagged.split()), strict=True)
    assert find_myanmar_names([words], [tags], lambda word: word not in unknown.split()) == [
        expected
    ]
