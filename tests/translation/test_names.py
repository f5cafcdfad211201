"""Names in translations, with toy tables and the saved systems."""

import random

import pytest
from support.paths import SAVED
from support.travel import write_lines

import mtprep
from mtprep.text.scripts import has_latin_letter, has_myanmar_letter
from mtprep.translation.spans.model import Sentence, Span, create_marker
from mtprep.translation.spans.names import romanize_myanmar_words
from mtprep.translation.spans.stand_ins import repair_output
from mtprep.translation.transliteration.model import load_default_model

PAIRS = [
    ("water", "ရေ"),
    ("give", "ပေး"),
    ("give water", "ရေ ပေး"),
    ("min", "မိနစ်"),
    ("green", "အစိမ်း"),
    ("green water", "အစိမ်း ရေ"),
    ("grace", "ကျေးဇူး"),
    ("miami", "မန္တလေး"),
    ("french", "ပြင်သစ်"),
    ("zorblatt water", "ဆေးရည်"),
    ("&apos;s", "ရဲ့"),
    (".", "။"),
]


def write_model(directory, pairs):
    write_lines(directory / "phrases", (f"{a} ||| {b} ||| 0.9" for a, b in pairs))
    (directory / "moses.ini").write_text(
        "[feature]\nUnknownWordPenalty\nDistortion\nPhrasePenalty\n"
        "PhraseDictionaryMemory name=Table num-features=1 path=phrases\n"
        "[weight]\nTable= 1\nDistortion0= 1\nUnknownWordPenalty0= 1\nPhrasePenalty0= -1\n"
    )
    return directory / "moses.ini"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("en-my"), PAIRS)


@pytest.fixture(scope="module")
def reverse_model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("my-en"), [(b, a) for a, b in PAIRS])


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("Give Dr. Aung Min water.", "Dr. Aung Min"),
        ("Grace Green", "Grace Green"),
        ("Give 2 <b>Daw Mya</b> water.", "Daw Mya"),
        ("Give Tamika O’Rourke water.", "Tamika O'Rourke"),
        ("Give Miami water.", "Miami"),
        ("Give Zorblatt.", "Zorblatt"),
    ],
)
def test_english_name_is_transliterated_once(model, source, name):
    assert mtprep.load_translator(model).translate(source).count(mtprep.transliterate(name)) == 1


def test_table_translates_known_names_and_phrases_with_names(model):
    texts = mtprep.load_translator(model).translate_many(["Give French.", "Give Zorblatt water."])
    assert [text.replace(" ", "") for text in texts] == ["ပေးပြင်သစ်။", "ပေးဆေးရည်။"]


def test_particle_attaches_to_name_of_several_words(model):
    text = mtprep.load_translator(model).translate("Grace Green's water")
    assert text.startswith(mtprep.transliterate("Grace Green") + "ရဲ့")


@pytest.mark.parametrize(
    ("source", "expected"),
    [("မန္တလေး", "Mandalay"), ("ဒေါ်မြ ရေ ၅", "Daw Mya water 5"), ("ပြင်သစ်", "French")],
)
def test_myanmar_names(reverse_model, source, expected):
    assert mtprep.load_translator(reverse_model).translate(source) == expected


def test_glossary_term_has_priority_over_longer_name(model):
    translator = mtprep.load_translator(model, glossary={"Min": "ဃဃ", "Zorblatt": None})
    text = translator.translate("Give Dr. Aung Min Zorblatt.")
    assert "ဃဃ" in text and "Zorblatt" in text


def test_transliteration_can_be_disabled(model, reverse_model, cli):
    assert "Mya" in cli("translate", "-m", model, "--no-transliterate", stdin="Give Daw Mya water.")
    assert "ဒေါ်မြ" in mtprep.load_translator(reverse_model, transliterate=False).translate("ဒေါ်မြ")
    assert mtprep.load_translator(reverse_model).translate("ဒေါ်မြ", "tokens") == "ဒေါ်မြ"


def test_saved_reranker_transliterates_names():
    translator = mtprep.load_translator(SAVED / "version-1.reranked")
    [translations] = translator.n_best(["Where is Dr. Aung Min?"], 3)
    assert {entry.text.count("ဒေါက်တာအောင်မင်း") for entry in translations} == {1}


def test_english_output_has_myanmar_letters_only_in_spans(reverse_model):
    rng, words = (
        random.Random(0),
        ["ရေ", "သမ္ဗုဒ္ဓဿ", "၏", "ၵူၼ်း", "၎င်း", "ဘီ52", "ဦးဘ", "သွား", "။", "၌"],
    )
    lines = ["ပေး " + " ".join(rng.choices(words, k=5)) for _ in range(100)]
    translator = mtprep.load_translator(reverse_model)
    assert not any(map(has_myanmar_letter, translator.translate_many(lines, zawgyi=False)))
    assert translator.translate("ရေ <code>ဃဃ</code>") == "Water <code>ဃဃ</code>"


@pytest.mark.parametrize(
    ("target", "output", "expected"),
    [
        ("ဒေါ်မြ", "က|n ဒေါ်|n မြ|n ။|punc", "က|n @|n ။|punc"),
        ("ဒေါ်မြ", "ဒေါ်မြင့်", "@ ဒေါ်မြင့်"),
        ("Daw Mya", "i see daw mya .", "i see @ ."),
        ("Mya", "myanmar", "@ myanmar"),
    ],
)
def test_name_that_network_generates_is_not_inserted_again(target, output, expected):
    sentence = Sentence("a b", [Span(0, 1, (target,))], 1)
    assert repair_output(output, "21 b", sentence, ["21"]) == expected.replace(
        "@", create_marker(0)
    )


def test_romanization_keeps_factors_and_digits():
    assert romanize_myanmar_words(["a|DT ချောင်း|UNK ၅|CD"]) == ["a|DT chaung|UNK ၅|CD"]


def test_sentence_without_candidate_loads_no_model(model, reverse_model):
    load_default_model.cache_clear()
    assert not has_latin_letter(mtprep.load_translator(model).translate("Water 5."))
    assert mtprep.load_translator(reverse_model).translate("ရေ ၅") == "Water 5"
    assert load_default_model.cache_info().currsize == 0
