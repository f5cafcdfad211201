"""The Zawgyi, Shan, Mon and Karen samples here are model-written."""

import json
import random
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.prepared_corpora import VALID_PAIRS, read_file_lines, write_parallel_files

import mtprep
from mtprep.corpus.annotated.notations.reading import read_corpus
from mtprep.files import join_lines
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.zawgyi.documents import ZawgyiConverter
from mtprep.text.zawgyi.synthesis import encode_zawgyi

PAIRS = [
    ("ျမန္မာစာ", "မြန်မာစာ"),
    ("သၾကၤန္က်ၿပီ", "သင်္ကြန်ကျပြီ"),
    ("သူမနက္ျဖန္ေက်ာင္းကိုသြားမယ္။", "သူမနက်ဖြန်ကျောင်းကိုသွားမယ်။"),
    ("ဇူလိုင္ ၄ ရက္ ၀.၅ မိုင္ေ၀းတယ္", "ဇူလိုင် ၄ ရက် ၀.၅ မိုင်ဝေးတယ်"),
    ("၎င္းတို႔ႏွင့္ ၎တို႔", "၎င်းတို့နှင့် ၎င်းတို့"),
    ("ရန္ကုန္ၿမိဳ ႕ COVID-19 ပစၥည္း", "ရန်ကုန်မြို့ COVID-19 ပစ္စည်း"),
    ("ဒါေပမဲ့ သူ မလာဘူး။", "ဒါပေမဲ့ သူ မလာဘူး။"),
    ("ပညာေရး", "ပညာရေး"),
    ("မဟုတ္ဘူး", "မဟုတ်ဘူး"),
    ("ဝယ္မလား", "ဝယ်မလား"),
    ("မဂၤလာပါ", "မင်္ဂလာပါ"),
    ("ဘာမွ မရွိဘူး", "ဘာမှ မရှိဘူး"),
    ("ကြၽႏု္ပ္တို႔", "ကျွန်ုပ်တို့"),
    ("ဣေျႏၵ", "ဣန္ဒြေ"),
]
ZAWGYI, UNICODE = PAIRS[2]
AMBIGUOUS, AMBIGUOUS_CONVERTED = "က်ပါ", "ကျပါ"  # Zawgyi is only slightly likelier.
VALID_UNICODE = [
    *("မိုးရွာမလိုပဲ။", "ကိန္နရာ", "မက္ဆီကို", "သမ္မတ", "ယောက်ျား ကျွန်ုပ်", AMBIGUOUS),
    *("ဒါ ဘာကြီးလဲ။", "သွားမလား", "ကြစို့", "တသ္မာ", "ကိစ္ စအတွက် ဘီးပြား"),
    *("မႂ်ႇသုင်ၶႃႈ", "ၾႆး", "ၵဝ်ႁၵ်ႉမႂ်း ႑႒႓", "ၽႃႇသႃႇတႆး"),
    *("ဘာသာမန် ပ္ဍဲဍုၚ်", "မ္ၚဵုရအဴ", "ဂၠိုၚ်", "ကညီကျိာ်", "ဂီၤလၢအဂ့ၤ", "တၢ်ဘျုး"),
]

myanmar_block = st.text([*map(chr, range(0x1000, 0x10A0)), *"ေျ်္ြာိ့ကငမ၀ \u200b\n" * 8], max_size=30)


def convert_document(input_lines):
    return ZawgyiConverter("text").convert_lines(input_lines)


@pytest.mark.parametrize(("zawgyi", "unicode"), PAIRS)
def test_zawgyi_line_is_converted(zawgyi, unicode):
    assert mtprep.normalize(zawgyi) == mtprep.normalize(zawgyi, zawgyi=True) == unicode
    assert mtprep.normalize(zawgyi, zawgyi=False) == canonicalize_text(zawgyi) != unicode


@pytest.mark.parametrize("text", VALID_UNICODE)
def test_unicode_is_unchanged(text):
    assert mtprep.normalize(text) == text
    mixed = [UNICODE, text, ZAWGYI, text, ZAWGYI, UNICODE, text]
    assert convert_document(mixed) == [UNICODE if line == ZAWGYI else line for line in mixed]


@pytest.mark.parametrize("text", [UNICODE, *(text for text in VALID_UNICODE if text != AMBIGUOUS)])
def test_unicode_is_unchanged_in_zawgyi_file(text):
    assert convert_document([*[ZAWGYI] * 20, text, ZAWGYI])[20] == text


def test_ambiguous_line_is_converted_in_run_of_zawgyi_lines():
    assert convert_document([AMBIGUOUS, "Title", ZAWGYI, AMBIGUOUS]) == [
        AMBIGUOUS_CONVERTED,
        "Title",
        UNICODE,
        AMBIGUOUS_CONVERTED,
    ]
    result = convert_document([UNICODE, *[ZAWGYI] * 8, AMBIGUOUS, UNICODE, AMBIGUOUS])
    assert result[-3:] == [AMBIGUOUS_CONVERTED, UNICODE, AMBIGUOUS]


def test_only_zawgyi_span_of_line_is_converted():
    assert mtprep.normalize("မြန်မာစာ ျမန္မာစာ") == "မြန်မာစာ မြန်မာစာ"
    assert mtprep.normalize(ZAWGYI + UNICODE + ZAWGYI) == UNICODE * 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ရေသောက်ပါ ေရေသာက္ပါ", "ရေသောက်ပါ ရေသောက်ပါ"),
        ("ကျောင်းသားတွေ ရောက်ၿပီ။", "ကျောင်းသားတွေ ရောက်ပြီ။"),
        ("ကျောင်းသားတွေ ဒါေပမဲ့ မလာကြဘူး", "ကျောင်းသားတွေ ဒါပေမဲ့ မလာကြဘူး"),
        ("ေနေကာင္းလား သွားမလား", "နေကောင်းလား သွားမလား"),
        ("မြန်မာစာျမန္မာစာ", "မြန်မာစာမြန်မာစာ"),
    ],
)
def test_encoding_changes_between_and_inside_words(text, expected):
    assert mtprep.normalize(text) == expected


@pytest.mark.parametrize("text", ["ဒီနေ့ မိုးရွာမယ့္ ပုံပဲ", "သူ ဘယ်အချိန်လြ", "ဆေး လိုအပ်တယ္"])
def test_typing_error_does_not_convert_unicode_word(text):
    assert convert_document([text]) == [text]


@pytest.mark.parametrize(
    ("prefix", "marks", "expected"),
    [
        ("ႏ", "\u102f\u1039", "န်ု"),
        ("ေဘ", "\u1064\u102c", "င်္ဘော"),
        ("ေၾက", "\u1064", "င်္ကြေ"),
        ("ခ", "\u103a\u108b\u1033", "င်္ချို"),
        ("ျႏ", "\u1075\u102c", "န္ဒြာ"),
        ("တ", "\u1071\u1036\u1094", "တ္တံ့"),
        ("ဇ", "\u1065\u103a", "ဇ္ဈ"),
        ("ေႆ", "\u102c", "ဿော"),
    ],
)
def test_conversion_is_independent_of_mark_order(prefix, marks, expected):
    for order in permutations(marks):
        assert mtprep.normalize(prefix + "".join(order), zawgyi=True) == expected


@pytest.mark.parametrize(("zawgyi", "unicode"), [*PAIRS[:3], *PAIRS[6:12], PAIRS[-1]])
def test_synthetic_zawgyi_equals_typed_zawgyi(zawgyi, unicode):
    assert encode_zawgyi(unicode) == zawgyi


def test_misordered_vowel_e_is_reordered_and_not_detected_as_zawgyi():
    assert mtprep.normalize("သူကျောင်းမှာ ေနပြီးေတာ့ ကြားတယ်") == "သူကျောင်းမှာ နေပြီးတော့ ကြားတယ်"


def test_conversion_is_independent_of_block_boundaries():
    rng = random.Random(0)
    text = [UNICODE, *rng.choices([ZAWGYI, UNICODE, AMBIGUOUS, ""], [12, 1, 4, 1], k=500)]
    converter = ZawgyiConverter("text")
    assert [converter.convert_lines([line])[0] for line in text] == convert_document(text)


def test_functions_accept_zawgyi_and_return_source_offsets():
    for function in (mtprep.syllables, mtprep.sentences, mtprep.segment):
        assert function(ZAWGYI) == function(UNICODE) != function(ZAWGYI, zawgyi=False)
    assert str(mtprep.stem(ZAWGYI)) == str(mtprep.stem(UNICODE))
    text = f"မြန်မာစာ {ZAWGYI}"
    source_spans = [text[token.start : token.end] for token in mtprep.tag(text)]
    assert source_spans[-7:] == ["သူ", "မနက္ျဖန္", "ေက်ာင္း", "ကို", "သြား", "မယ္", "။"]
    assert mtprep.score([UNICODE], [ZAWGYI]).bleu == pytest.approx(100)


@pytest.mark.parametrize(
    "command", ["normalize", "sentences", "syllables", "segment", "tag", "stem"]
)
def test_commands_convert_zawgyi_and_log_line_count(cli, command):
    result = cli.run(command, stdin=join_lines([ZAWGYI, AMBIGUOUS, "OK"]))
    assert result.stdout == cli(
        command, "--unicode", stdin=join_lines([UNICODE, AMBIGUOUS_CONVERTED, "OK"])
    )
    assert "standard input: converted 2 lines from Zawgyi" in result.stderr


def test_flags_force_encoding(cli):
    assert cli("normalize", "--zawgyi", stdin=AMBIGUOUS) == AMBIGUOUS_CONVERTED + "\n"
    assert cli("normalize", "--unicode", stdin="ျမန္မာစာ") == "ျမန္မာစာ\n"


def test_score_and_prepare_report_converted_line_count(cli, tmp_path):
    source, zawgyi_path = write_parallel_files(
        tmp_path, "zawgyi", [(VALID_PAIRS[0][0], ZAWGYI), VALID_PAIRS[1]]
    )
    unicode_path = write_parallel_files(tmp_path, "unicode", VALID_PAIRS[:2])[1]
    result = cli.run("score", unicode_path, "--ref", zawgyi_path, "--json")
    assert json.loads(result.stdout)["systems"][0]["bleu"] == pytest.approx(100)
    assert "zawgyi.my: converted 1 line from" in result.stderr
    summary = mtprep.prepare((source, zawgyi_path), tmp_path / "out")
    assert summary.parts["train"].zawgyi == 1
    assert read_file_lines(tmp_path / "out/train.my")[0] == str(mtprep.tag(UNICODE))


def test_zawgyi_corpora_and_dictionaries_are_converted(tmp_path):
    (tmp_path / "corpus").write_text("ျမန္မာ/n စာ/n ေရး/v တယ္/ppm\n", "utf-8")
    assert mtprep.read_annotated(tmp_path / "corpus")[0].words == ("မြန်မာ", "စာ", "ရေး", "တယ်")
    (tmp_path / "words").write_text('"ေက်ာင္းကို"\t"int"\n', "utf-8")
    assert "ကျောင်းကို|int" in str(
        mtprep.load_tagger().with_dictionary(tmp_path / "words").tag(UNICODE)
    )


@settings(max_examples=2000)
@given(myanmar_block)
def test_random_text_normalizes_idempotently_and_tags_losslessly(text):
    normalized = mtprep.normalize(text)
    assert mtprep.normalize(normalized) == normalized
    assert normalized.count("\n") == text.count("\n")
    sentence = mtprep.tag(text)
    assert "".join(sentence.words) == "".join(normalized.split())
    offsets = [0, *(offset for token in sentence for offset in token[2:]), len(text)]
    assert offsets == sorted(offsets)


def test_tagged_corpora_have_no_zawgyi_false_positives(data):
    for name in ("cicling/all.txt", "mypos/train.txt", "mypos/dev.txt"):
        for separator in ("", " "):
            text = [separator.join(sentence.words) for sentence in read_corpus(data / name)]
            assert convert_document(text) == text
            assert all(convert_document([line]) == [line] for line in text)
            lines = [line for sentence in text[::10] for line in (*[ZAWGYI] * 8, sentence)]
            assert convert_document(lines)[8::9] == text[::10]


def test_two_words_of_zawgyi_are_restored_without_context(data):
    phrases = [
        canonicalize_text(" ".join(sentence.words[:2]))
        for sentence in read_corpus(data / "mypos/dev.txt")
    ]
    pairs = [(encode_zawgyi(phrase), phrase) for phrase in phrases]
    restored = [mtprep.normalize(zawgyi) == phrase for zawgyi, phrase in pairs if zawgyi != phrase]
    assert sum(restored) > 0.99 * len(restored) > 1000


@pytest.mark.parametrize(
    "names",
    [("mmgov_zawgyi_src", "mmgov_unicode_out"), ("udhr_mya_zawgyi_out", "udhr_mya_unicode_src")],
)
def test_real_zawgyi_is_converted_alone_and_mixed_with_unicode(data, names):
    zawgyi, unicode = (read_file_lines(data / f"zawgyi/{name}.txt") for name in names)
    converted_lines = convert_document(zawgyi)
    mismatches = [
        actual
        for actual, expected in zip(converted_lines, unicode, strict=True)
        if canonicalize_text(actual) != canonicalize_text(expected)
    ]
    assert len(mismatches) <= 1
    rows = [
        *zip(zawgyi, converted_lines, strict=True),
        *((line, line) for line in read_file_lines(data / "flores/dev.my")),
    ]
    random.Random(0).shuffle(rows)
    assert convert_document([row[0] for row in rows]) == [row[1] for row in rows]


def test_word_list_in_unicode_is_unchanged(data):
    sentences = read_corpus(data / "mypos/train.txt")
    words = {word for sentence in sentences for word in sentence.words}
    lines = sorted(word for word in words if not word.endswith("\u1039"))
    assert ZawgyiConverter("").convert_lines(lines) == lines


def test_short_zawgyi_between_unicode_lines_is_converted():
    lines = ["မြန်မာနိုင်ငံ", "ဝယ္မလား", "မြန်မာနိုင်ငံ", "ဆူမတြား"]
    assert ZawgyiConverter("").convert_lines(lines) == [lines[0], "ဝယ်မလား", *lines[2:]]
