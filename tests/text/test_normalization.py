import re
import unicodedata
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.strategies import any_text, edge_case_text

from mtprep import MtprepError, normalize, sentences, syllables, tag
from mtprep.text.normalization.repairs import classify_repairs
from mtprep.text.normalization.spelling import SpaceMode, canonicalize_text
from mtprep.text.syllables import insert_syllable_spaces


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("သင\u103a\u1037", "သင\u1037\u103a"),
        ("က\u102f\u102d", "က\u102d\u102f"),
        ("က\u102d\u102d\u102f", "က\u102d\u102f"),
        ("ယောက\u103b\u103a\u102cး", "ယောက\u103a\u103b\u102cး"),
        ("ကျွန\u102f\u103aပ်", "ကျွန\u103a\u102fပ်"),
        ("ဘ\u1040", "ဘ\u101d"),
        ("\u1040င်", "\u101dင်"),
        ("\u1040တ္ထု", "\u101dတ္ထု"),
        ("၂\u101d၁\u101d", "၂\u1040၁\u1040"),
        ("၁,\u101d\u101d\u101dကျပ်", "၁,\u1040\u1040\u1040ကျပ်"),
        ("\u101d.၅", "\u1040.၅"),
        ("၂\u101d\u1040န်းကျင်", "၂\u1040\u101dန်းကျင်"),
        ("\u1047ေ", "\u101bေ"),
        ("\u1044င်း", "\u104eင်း"),
        ("\u1025\u102eး", "\u1026း"),
        ("ယာ\u1025\u103a", "ယာ\u1009\u103a"),
        ("\u1025\u102eး\u103a", "\u1026\u103aး"),
        ("တယ်၊၊", "တယ်။"),
        ("\u1040\u1047\u103a \u1047\u1040\u103a", "\u101d\u101b\u103a \u101b\u101d\u103a"),
        ("\ufe0fပါ\ufe0f\u200d။\ufe0f \ufe0f", "ပါ။ "),
        ("က\u180eာ\u061c \u3164", "ကာ "),
        ("က\u200cာ", "ကာ"),
        ("\ufeffကား\u200bလမ်း", "ကားလမ်း"),
        ("က\rခ\nဂ\u2028ဃ\n", "က ခ\nဂ ဃ\n"),
        ("\u1005\u103bေး \u1005\u1031\u103bး", "\u1008ေး \u1008ေး"),
        ("မဇ္\u1005\u103bိမ", "မဇ္\u1008ိမ"),
        ("\u101e\u103cဂုတ် အံ့\u101e\u103c", "\u1029ဂုတ် အံ့\u1029"),
        ("\u101e\u103cတ္တပ္ပ", "\u1029တ္တပ္ပ"),
        ("\u101e\u103cော် \u1029ော် \u1031\u1029ာ်", "\u102a \u102a \u102a"),
        ("\u1040\u1040 စားပါ", "\u101d\u101d စားပါ"),
        ("\u101d\u1040လင်လင်", "\u101d\u101dလင်လင်"),
        ("ပြည့်ပြည့်\u1040\u1040။", "ပြည့်ပြည့်\u101d\u101d။"),
        ("ကိစ္စ အ \u1040\u1040 ကို", "ကိစ္စ အ \u101d\u101d ကို"),
        ("သူတို ့နဲ ့ တွေ ့မယ်", "သူတို့နဲ့ တွေ့မယ်"),
        ("သင\u103a  \u200b\u1037", "သင\u1037\u103a"),
        ("က ျ ော င ် း ကမ ္ဘာ ကျွန် ုပ်", "ကျော င်း ကမ္ဘာ ကျွန်ုပ်"),
        ("ဘ\u1040 ့ \u101e\u103c ော်", "ဘ\u101d့ \u102a"),
        ("အ \u1031လာင်း", "အ လောင်း"),
        ("Cafe\u0301 ကို Vie\u0302\u0323t Vi\u00ea\u0323t", "Caf\u00e9 ကို Vi\u1ec7t Vi\u1ec7t"),
        ("e\u200b\u0301", "\u00e9"),
    ],
)
def test_typing_errors_are_corrected(text, expected):
    assert normalize(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "၆.၀%",
        "၀",
        "နှုန်း၀%",
        "ဖုန်း\u1040၉",
        "ဘ\u101d၂",
        "၅\u101dက်",
        "၁၇း၃၀",
        "\u101d\u101d",
        "သင်္ဘော ကိန္နရာ မိုးရွာမလိုပဲ။",
        "မႂ်ႇသုင်ၶႃႈ",
        "ဘာသာမန် တုဲ ကေုာံ",
        "ကညီကျိာ် န့ၣ်",
        "👨\u200d👩\u200d👧 می\u200cخواهم",
        "a\tb  c",
        "၅၀၀၀စား",
        "၀၀",
        "၀၀၇ စား",
        "A၀၀ စီးပါ",
        "၀၀ နာရီ ၀၀ မိနစ်",
        "၁၂ : ၀၀ ရောက်မယ်",
        "၁၂း၀၀ရောက်မယ်",
        "၆၉ , ၀၀ သာ",
        "၁၈ ၀၀၀ သာ",
        "နံပါတ်၀၀ သုံးပါ",
        "၀၀ ကို နှိပ်ပါ",
        "၀၀ က စတယ်",
        "နှုန်း၀၀%",
        "သြန် သြောံ သြိုၚ် သြီ စျၢ",
        "၅၆ ံ ၅၀ ံ",
        "( ာ ) က\u00a0ာ က\t့ က\n့ a ့",
        "ပါသည်။ ံမေ ကျောင်း ို",
        "q\u0301 👍🏽",
        "1\ufe0f\u20e3 ©\ufe0f ‼\ufe0f 🏳\ufe0f\u200d🌈",
    ],
)
def test_valid_text_is_unchanged(text):
    assert normalize(text) == text


@pytest.mark.parametrize("syllable", ["ကြောင", "မြို့", "လျှော့", "ကျော့်", "သုံး", "မြွှေး"])
def test_every_order_of_marks_gives_one_spelling(syllable):
    letter, marks, remainder = re.fullmatch("(.)([\u102b-\u103e]*)(.*)", syllable).groups()
    assert {normalize(letter + "".join(order) + remainder) for order in permutations(marks)} == {
        syllable
    }


@settings(max_examples=3000)
@given(any_text)
def test_normalize_is_idempotent_and_preserves_line_count(text):
    normalized = normalize(text)
    assert normalize(normalized) == normalized
    assert len(f"{normalized}.".splitlines()) == text.count("\n") + 1


SPELLING_FRAGMENTS = [
    *"ကအစသဩဥဝ၀၇၁ ျြောို့်း္ံ.e\u0301\u0323\u200b\n",
    *("စျ", "သြ", "ော်", "၀၀", " ", " ့", "နာရီ"),
]


@settings(max_examples=1500, derandomize=True)
@given(st.lists(st.sampled_from(SPELLING_FRAGMENTS), max_size=12).map("".join))
def test_respelling_is_idempotent_and_token_offsets_cover_the_source(text):
    canonical = canonicalize_text(text)
    assert canonicalize_text(canonical) == canonical
    tokens = tag(text, zawgyi=False)
    covered = "".join(text[token.start : token.end] for token in tokens)
    assert re.sub(r"[\s\u200b]", "", covered) == re.sub(r"[\s\u200b]", "", text)


@given(st.text("aeouAE \u00ea\u01d6\u0300\u0301\u0302\u0308\u0323\u0344и", max_size=12))
def test_accents_are_composed_as_in_nfc(text):
    assert normalize(f"a{text}") == unicodedata.normalize("NFC", f"a{text}")


def test_token_offsets_refer_to_the_original_spelling():
    words = ["Cafe\u0301", "\u1005\u103bေး", "\u101e\u103cော်", "နဲ ့", "\u101e\u103cဂုတ်", "။"]
    text = " ".join(words)
    assert [text[token.start : token.end] for token in tag(text, zawgyi=False)] == words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\u1005\u103bေး ကျ", ["lookalikes"]),
        ("\u101e\u103cော် \u1029ော် \u1025\u102eး", ["lookalikes"]),
        ("\u1040\u1040 စား", ["lookalikes"]),
        ("\u1005\u103bေးး", ["doubled_marks", "lookalikes"]),
        ("နဲ ့", ["detached_marks"]),
        ("နဲ ့\u2028က", ["invisible_characters", "detached_marks"]),
        ("က\ufe0f", ["invisible_characters"]),
        ("အ \u1031လး", ["mark_order"]),
        ("Cafe\u0301 ကို", ["decomposed_accents"]),
    ],
)
def test_repairs_are_classified(text, expected):
    assert classify_repairs(text, canonicalize_text(text)) == expected


@given(edge_case_text)
def test_drop_mode_equals_removing_spaces_first(text):
    text = text.replace("\u200c", "").replace("\u200d", "")
    assert canonicalize_text(text, SpaceMode.DROP) == canonicalize_text(
        re.sub(r"[^\S\n]", "", text)
    )


@pytest.mark.parametrize(
    ("spaced", "joined"),
    [
        ("မြန် မာ စ ာ", "မြန်မာစာ"),
        ("New York သို့ ၂၀၁၀ ၂၀၁၁", "New Yorkသို့၂၀၁၀ ၂၀၁၁"),
        (" B B C ၁ ၉ ၄ ၈ ခု \n က", "BBC၁၉၄၈ခု\nက"),
    ],
)
def test_ignore_mode_preserves_spaces_between_foreign_words(spaced, joined):
    assert canonicalize_text(spaced, SpaceMode.IGNORE) == joined


@pytest.mark.parametrize(
    "units",
    [
        "သ မ္မ တ တ ရား ဝင် ဖြစ် လာ လိမ့် မည် ။",
        "အ င်္ဂ လိပ် ပ စ္စည်း ယောက်ျား ကျွန်ုပ် ဘတ်စ် ဒေ့ရှ်",
        "၎င်း ၏ ၌ ၍ ပြ ဿ နာ",
        "COVID-19 ကို https://example.org/a?b=1 တွင် 3.5 % 👍🏽",
        "၁,၀၀၀.၅ ကျပ် 9:30 ၊ U.S. ၊ don't ၊ a.b@c.org ၊ caf\u00e9 ၊ q\u0301",
        "( www.example.org/a_(b) ) 🇲🇲 🇬🇧 👨\u200d👩\u200d👧 ❤\ufe0f",
        "https://my.example.org/wiki/မြန်မာ ။",
    ],
)
def test_unspaced_text_is_split_into_units(units):
    assert syllables(units.replace(" ", "")) == units.split()


@given(any_text)
def test_splitting_preserves_characters_and_lines(text):
    expected = "".join(normalize(text).split())
    assert "".join(syllables(text)) == expected
    assert "".join("".join(sentences(text)).split()) == expected
    lines = insert_syllable_spaces(text).split("\n")
    assert len(lines) == text.count("\n") + 1
    assert all(line == " ".join(line.split()) for line in lines)


def test_syllables_match_cicling_corpus(data):
    """The corpus differs from its paper's rule only at a second final consonant, as in ဂိတ် စ်."""
    text = (data / "cicling/dev.ibes-pos").read_text(encoding="utf-8")
    words = re.findall(r"(?:\S+/[bi]-\S+ )*\S+/[es]-", text)
    compared_count = 0
    for word in words:
        units = [normalize(token.rpartition("/")[0]) for token in word.split()]
        if all(re.fullmatch("[က-အ](?!်(?!္)|[ျှ]်)[က-ဿ]*", unit) for unit in units):
            assert syllables("".join(units)) == units
            compared_count += 1
    assert compared_count > 0.8 * len(words)


def test_canonical_spelling_is_nfc(data):
    text = normalize((data / "xnli/train.my").read_text(encoding="utf-8"))
    assert unicodedata.is_normalized("NFC", text)


@pytest.mark.parametrize(
    "expected",
    [
        ["သူလာတယ်။", "ငါသွားမယ်။"],
        ["သူ၏အိမ်ဖြစ်သည်။"],
        ["လာမလား?", "ဟုတ်ကဲ့!", "ကောင်းပြီ"],
        ["၁။ သူလာသည်။", "(က)။ ငါသွားမည်။"],
        ["“လာပါ။” ဟု ပြောသည်။", "“မလာဘူး။”", "သူပြန်သွားသည်။"],
        ["https://example.org/a?b=1 ကိုကြည့်ပါ။", "၃.၅ ဖြစ်သည်။"],
        ["မှန်လား။", "ဟုတ်တယ်။"],
        ["ရောက်ပြီ။", "ဟုမ္မလင်းပါ။", "ဟူစတန်မဟုတ်ပါ။", "ဟူး။"],
        ["“လာပါ။” ဟူ၍ ဆိုသည်။", "“သွား။” ဟူသော စကား။"],
        ['" လာ ပါ ။ " ဟု ပြော သည် ။', "( သူ လာ တယ် ။ )", "“ သွား ပါ ။ ”"],
    ],
)
@pytest.mark.parametrize("separator", ["", " "])
def test_text_is_split_at_sentence_boundaries(expected, separator):
    assert sentences(separator.join(expected)) == expected


def test_doubled_little_section_ends_sentence():
    assert sentences("သူလာတယ်၊၊ ငါသွားမယ်၊၊") == ["သူလာတယ်။", "ငါသွားမယ်။"]


def test_lone_surrogate_error_includes_offset():
    with pytest.raises(MtprepError, match="offset 1"):
        normalize("က\udc80")


def test_commands_preserve_blank_lines(cli):
    text = "က\u102f\u102dယ်။သူ\n\nခ"
    assert cli("normalize", stdin=text) == "ကိုယ်။သူ\n\nခ\n"
    assert cli("syllables", stdin=text) == "ကိုယ် ။ သူ\n\nခ\n"
    assert cli("sentences", stdin=text) == "ကိုယ်။\nသူ\n\nခ\n"
