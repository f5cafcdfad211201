import random
import re
import string

import pytest

import mtprep
from mtprep.files import get_resource_directory
from mtprep.files.bundle import load_bundle
from mtprep.text import MYANMAR, MYANMAR_BLOCKS
from mtprep.translation.transliteration.model import MODEL_NAME, TransliterationModel
from mtprep.translation.transliteration.romanization import romanize_syllable
from mtprep.translation.transliteration.training import Entry, TrainingData, train_model
from mtprep.translation.transliteration.transliterator import transliterate_lines
from mtprep.translation.transliteration.units import join_units, split_units

FINAL = "[က-အ][ျှ]?့?်း?"
SYLLABLE = f"(?:[က-အ][ျြ]?ွ?ှ?(?:ေ[ာါ]်?|ို|[ိီုူေဲာါ])?ံ?|[ဣဤဥဦဧဩဪဿ])့?း?(?:{FINAL}|[က-အ]်?္){{0,3}}"
WELL_FORMED = re.compile(f"(?:{SYLLABLE})+")


def transliterate_all(names):
    return mtprep.transliterate("\n".join(names), zawgyi=False).split("\n")


@pytest.mark.parametrize(
    ("english", "myanmar"),
    [
        ("Aung Min", "အောင်မင်း"),
        ("Daw Mya", "ဒေါ်မြ"),
        ("U Kyaw Zaw", "ဦးကျော်ဇော်"),
        ("U Tun Oo", "ဦးထွန်းဦး"),
        ("Dr. Aung Min", "ဒေါက်တာအောင်မင်း"),
        ("Ma Thida Hlaing", "မသီတာလှိုင်"),
        ("Mandalay", "မန္တလေး"),
        ("Yangon", "ရန်ကုန်"),
        ("China", "တရုတ်"),
    ],
)
def test_burmese_and_listed_names_round_trip(english, myanmar):
    assert transliterate_all([english, myanmar]) == [myanmar, english]


@pytest.mark.parametrize(
    ("variant", "plain"),
    [
        ("José Müller", "Jose Muller"),
        ("Jose\u0301 Łukasz Søren", "Jose Lukasz Soren"),
        ("O’Brien", "O'Brien"),
        ("AUNG MIN", "Aung Min"),
        ("JOHN SMITH", "John Smith"),
        ("aung min", "Aung Min"),
        ("Aung\u00a0Min", "Aung Min"),
        ("OKSANA PETRENKO", "Oksana Petrenko"),
        ("မိုးကုတ်မြို့", "မိုးကုတ်"),
        ("Aung-Min", "Aung Min"),
        ("J.K. Rowling", "J K Rowling"),
        ("ဦး ကျော် ဇော်", "ဦးကျော်ဇော်"),
        ("မန္တလေးမြို့", "မန္တလေး"),
    ],
)
def test_variant_has_the_result_of_the_plain_name(variant, plain):
    actual, expected = transliterate_all([variant, plain])
    assert actual == expected != plain


def test_initials_are_spelled_and_hyphens_are_kept():
    assert mtprep.transliterate("Anna F. Tolkien").split()[1] == "အက်ဖ်"
    assert mtprep.transliterate("ဂျွန် အက်ဖ် ဘရောင်း").startswith("John F. ")
    assert mtprep.transliterate("Anna-Maria") == "-".join(transliterate_all(["Anna", "Maria"]))


def test_acronyms_and_codes_stay_in_latin_letters():
    codes = ["NASA", "U.S.A.", "COVID-19", "A380", "iPhone", "example.org", "a@b.mm", "", "42"]
    assert transliterate_all(codes) == codes
    assert re.fullmatch(f"BBC [{MYANMAR}]+", mtprep.transliterate("BBC London"))


@pytest.mark.parametrize(
    ("syllable", "expected"),
    [("ချောင်း", "chaung"), ("မြွှာ", "hmywa"), ("ရွှေ", "shwe"), ("ဗုဒ္ဓ", "bokda"), ("ဝန်", "wun")],
)
def test_rules_romanize_syllables(syllable, expected):
    assert romanize_syllable(syllable) == expected


@pytest.mark.parametrize("syllable", ["ရွှေ", "ဂေါ့", "ကွင်းစ်", "ပေါင်", "ပြား", "မ"])
def test_units_round_trip(syllable):
    assert join_units(split_units(syllable)) == syllable


def test_random_latin_words_give_well_formed_canonical_myanmar():
    rng = random.Random(0)
    letters = string.ascii_lowercase + "aeiouéñøß"
    words = ["".join(rng.choices(letters, k=rng.randint(2, 12))).title() for _ in range(1500)]
    outputs = transliterate_all([*words, "Na" * 3000])
    assert [
        output for output in outputs if not WELL_FORMED.fullmatch(output.replace(" ", ""))
    ] == []
    assert mtprep.normalize("\n".join(outputs), zawgyi=False).split("\n") == outputs


def test_random_myanmar_gives_capitalized_latin():
    rng = random.Random(0)
    characters = [chr(code) for block in MYANMAR_BLOCKS for code in block]
    characters += [chr(code) for code in range(0x1000, 0x1040)] * 5 + [" "] * 20
    names = ["က" + "".join(rng.choices(characters, k=rng.randint(0, 12))) for _ in range(1500)]
    outputs = transliterate_all([*names, "ဘရောင်းစ်" * 2000])
    assert [output for output in outputs if not (output.isascii() and output[0].isupper())] == []


def test_result_does_not_depend_on_the_other_lines():
    names = ["Zorblatt", "ဇော်ဘလက်စ်", "Kyaukpyu", "Quenneville"]
    assert transliterate_all(names) == list(map(mtprep.transliterate, names))


def test_trained_model_generalizes_and_ignores_translations(tmp_path):
    rng = random.Random(0)
    syllables = {"ka": "ကာ", "li": "လီ", "mo": "မို", "su": "ဆူ", "ra": "ရာ", "ti": "တီ", "no": "နို"}
    samples = list(dict.fromkeys(tuple(rng.choices(list(syllables), k=4)) for _ in range(300)))
    entries = [Entry("".join(keys).title(), "".join(map(syllables.get, keys))) for keys in samples]
    noise = [Entry("Big House", "အိမ်ကြီး")]
    burmese = [Entry("Aung Win", "အောင်ဝင်း"), Entry("Win Aung", "ဝင်းအောင်")]
    path = tmp_path / "model"
    train_model(TrainingData([], entries[20:] + noise, burmese, [], {"big", "house"})).save(path)
    model = TransliterationModel(*load_bundle(path, "transliteration model", 1))
    english, myanmar = map(list, zip(*entries[:20], strict=True))
    assert transliterate_lines(english + myanmar, model) == myanmar + english
    assert "house" not in model.english.foreign_words


def test_shipped_model_is_under_its_size_limit():
    assert (get_resource_directory("models") / MODEL_NAME).stat().st_size < 1_200_000


def test_command_converts_each_line_by_its_script(cli):
    zawgyi = "ဦးေက်ာ္ေဇာ္"
    assert (
        cli("transliterate", stdin=f"\ufeffDaw Mya\r\n\r\n{zawgyi}\r\n") == "ဒေါ်မြ\n\nU Kyaw Zaw\n"
    )
