"""Protected spans, markup, sentences and glossaries, with toy tables and the saved systems."""

import random
import re
from collections import Counter
from itertools import product

import pytest
from support.paths import SAVED
from support.travel import write_lines

import mtprep
from mtprep.factors import strip_factors
from mtprep.smt.decoding import entry_filter
from mtprep.translation.preprocessing import Preprocessor
from mtprep.translation.spans.model import Sentence, Span, SpanType, create_marker
from mtprep.translation.spans.stand_ins import repair_output

# English, Myanmar, a probability and a lexical weight. The most probable entries are wrong.
ENTRIES = [
    ("give", "ပေး", 0.5, 0.5),
    ("250", "၁၅၀", 0.9, 0.9),
    ("250", "၂၅၀", 0.01, 0.01),
    ("250 mg", "မီလီဂရမ်", 0.9, 0.9),
    ("mg", "မီလီဂရမ်", 0.1, 0.1),
    ("mg", "၅ မီလီဂရမ်", 0.9, 0.9),
    ("syrup", "ဆေးရည်", 0.1, 0.1),
    ("syrup", "Zorbex ဆေးရည်", 0.9, 0.9),
    ("in 1999", "၁၉၉၉ ခုနှစ်", 0.9, 0.9),
    ("1999", "၁၉၉၉", 0.5, 0.5),
    ("nurse", "သူနာပြု", 0.1, 0.1),
    ("nurse", "သူနာပြု စုစု", 0.9, 1e-5),
    ("21st", "၂၁ ရက်", 0.9, 0.9),
    ("21", "၂၁", 0.1, 0.1),
    ("two", "၂", 0.5, 0.5),
    ("water", "ရေ", 0.5, 0.5),
    ("ice", "ရေခဲ", 0.5, 0.5),
    ("people", "လူ", 0.5, 0.5),
    (".", "။", 0.9, 0.9),
]
CODES = """%1$s %2$d %(name)s {userName} {{count}} ${total} {0:.2f} $1 $HOME ^1 example.org/hotel
    ticket_2.pdf https://x.org/a_b?c=1&d=2 su@mail.com /usr/local/bin 😊🙏 👍🏽 COVID-19 HDR10+
    <name> <img/> `a|b` zqxjakaq @user_1""".split()  # noqa: SIM905
WORDS = ["give", "Where is", "the hotel", "thank", ",", ".", "?", "I'm fine"]
TO_MYANMAR = str.maketrans("0123456789", "၀၁၂၃၄၅၆၇၈၉")


def write_model(directory, entries):
    rows = (f"{a} ||| {b} ||| {p} {p} {p} {weight}" for a, b, p, weight in entries)
    write_lines(directory / "phrases", rows)
    (directory / "moses.ini").write_text(
        "[feature]\nUnknownWordPenalty\nDistortion\n"
        "PhraseDictionaryMemory name=Table num-features=4 path=phrases\n"
        "[weight]\nTable= 1 1 1 0\nDistortion0= 1\nUnknownWordPenalty0= 1\n"
    )
    return directory / "moses.ini"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("en-my"), ENTRIES)


@pytest.fixture(scope="module")
def reverse_model(tmp_path_factory):
    entries = [(b, a, *scores) for a, b, *scores in ENTRIES]
    return write_model(tmp_path_factory.mktemp("my-en"), entries)


@pytest.fixture(scope="module")
def translator(model):
    return mtprep.load_translator(model)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Give 250 mg syrup.", "ပေး ၂၅၀ မီလီဂရမ်ဆေးရည်။"),
        ("Give 2.5mg", "ပေး ၂.၅ မီလီဂရမ်"),
        ("Give 3/4 water 6:45 ice 01 234 567", "ပေး ၃/၄ ရေ ၆:၄၅ ရေခဲ ၀၁ ၂၃၄ ၅၆၇"),
        ("in 2024", "၂၀၂၄ ခုနှစ်"),
        ("two people", "၂ လူ"),
        ("Give %1$s COVID-19", "ပေး %1$s COVID-19"),
        ("Give <b>two <i>ice</i></b> water", "ပေး <b>၂ <i>ရေခဲ</i></b> ရေ"),
        ("Give [water](http://a.org/b) **ice**", "ပေး [ရေ](http://a.org/b) **ရေခဲ**"),
        ("<li>Water<br>ice</li>", "<li>ရေ<br>ရေခဲ</li>"),
        ("Give <code>water</code>", "ပေး <code>water</code>"),
        ("  1. ## Water", "  1. ## ရေ"),
        (r"Water\nice", r"ရေ\nရေခဲ"),
        ("Give water. Give ice.", "ပေးရေ။ ပေးရေခဲ။"),
        ("00:00:01,000 --> 00:00:03,500", "00:00:01,000 --> 00:00:03,500"),
        ("{n, plural, one {# ice} other {water}}", "{n, plural, one {# ရေခဲ} other {ရေ}}"),
        ("Give $1 water $5", "ပေး $1 ရေ $၅"),
        ("%1$s / %2$s", "%1$s / %2$s"),
    ],
)
def test_english_spans_are_preserved(translator, source, expected):
    # Spaces between Myanmar words are not under test.
    actual, expected = (
        re.sub("(?<=[က-ဿ]) (?=[က-အ])", "", text)
        for text in (translator.translate(source), expected)
    )
    assert actual == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("လူ ၄၃၇", "People 437"),
        ("လူ ၂ဝ၁ဝ ရေ ၉း၃၀", "People 2010 water 9:30"),
        (
            "လူ <b>ရေ</b>။ <i>ရေခဲ</i> {userName}ရေ",
            "People <b>water</b>. <i>Ice</i> {userName} water",
        ),
        ("၄င်း ရေ", "Lakaung water"),
        ("၄၂ ရက် ရေ", "42nd water"),
        ("ticket_2.pdf ရေ", "ticket_2.pdf water"),
        ("<b>ရေ ပေး။</b>", "<b>Water give.</b>"),
    ],
)
def test_myanmar_spans_are_preserved(reverse_model, source, expected):
    assert mtprep.load_translator(reverse_model).translate(source) == expected


def test_unaligned_content_word_is_not_inserted(model, translator, monkeypatch):
    assert "စုစု" in translator.translate("nurse")  # In a table this small, every word is frequent.
    monkeypatch.setattr(entry_filter, "_FREQUENT_WORD_COUNT", 0)
    assert mtprep.load_translator(model).translate("nurse") == "သူနာပြု"


@pytest.mark.parametrize(
    ("digits", "expected"), [("latin", "2 7 8"), ("myanmar", "၂ ၇ ၈"), ("source", "၂ 7 ၈")]
)
def test_digits_option_selects_script_outside_codes(model, cli, digits, expected):
    output = cli("translate", "-m", model, "--digits", digits, stdin="two 7 water ၈ %1$s water A4")
    assert [word for word in output.split() if word != "ရေ"] == [*expected.split(), "%1$s", "A4"]


@pytest.mark.parametrize("name", ["system", "reranked", "reranked/base"])
def test_random_spans_occur_exactly_once_in_every_translation(name):
    rng, translator = random.Random(0), mtprep.load_translator(SAVED / f"version-1.{name}")
    cases = []
    for _ in range(40):
        numbers = [
            f"{rng.randrange(1000, 9999)}{rng.choice(['', '.5', ':45', '/12'])}"
            for _ in range(rng.randrange(3))
        ]
        spans = rng.choices(CODES, k=rng.randrange(4)) + numbers + ["<b>you</b>"]
        rng.shuffle(spans)
        cases.append(
            (" ".join(f"{rng.choice(WORDS)} {span} you" for span in spans), spans, numbers)
        )
    lists = translator.n_best([line for line, *_ in cases], 3)
    for (line, spans, numbers), translations in zip(cases, lists, strict=True):
        for text, *_ in translations:
            assert len(re.findall("<b>[^<>]*</b>", text)) == 1, line
            for code in sorted(set(spans) & set(CODES), key=len, reverse=True):
                assert text.count(code) == spans.count(code), (line, text)
                text = text.replace(code, " ")
            actual = re.findall(r"\d+(?:[.:/]\d+)?", text)
            assert Counter(actual) == Counter(n.translate(TO_MYANMAR) for n in numbers), line


def test_placeholders_without_index_keep_their_order():
    translator = mtprep.load_translator(SAVED / "version-1.system")
    for text, *_ in next(translator.n_best(["%s are you from %d name %f"], 50)):
        assert re.findall("%.", text) == ["%s", "%d", "%f"]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("က ၂၁ ခ ၂၅၀ ။", "က B ခ A ။"),
        ("က ၂၅၀ ၂၁ ၂၅၀ ၂၁ ။", "က A B ။"),
        ("က ၁၅၀ ခ ၂၁ ၉ ။", "က A ခ B ။"),
        ("က ခ ၂ ။", "A က ခ ၂ B ။"),
        ("", "A B"),
    ],
)
def test_network_output_is_repaired(output, expected):
    spans = [Span(0, 3, ("၂၅၀",), SpanType.NUMBER), Span(12, 14, ("%s",), SpanType.VERBATIM)]
    sentence = Sentence("250 and two %s", spans, 1)
    actual = repair_output(output, "250 and two 21", sentence, ["250", "21"])
    assert actual.replace(create_marker(0), "A").replace(create_marker(1), "B") == expected


def test_n_best_list_of_several_sentences_matches_brute_force():
    translator = mtprep.load_translator(SAVED / "version-1.system")
    sentences = ["Good morning.", "Where are you from?", "Thank you."]
    combinations = product(*translator.n_best(sentences, 8))
    expected = sorted((sum(entry.score for entry in row) for row in combinations), reverse=True)
    [translations] = translator.n_best([" ".join(sentences)], 8)
    assert [entry.score for entry in translations] == pytest.approx(expected[:8])
    assert translations[0].text == " ".join(translator.translate_many(sentences))


@pytest.mark.parametrize("name", ["system", "reranked"])
def test_glossary_and_xml_apply_to_saved_systems(name):
    glossary = {"New York": "နယူးယောက်", "gmail": None}
    translator = mtprep.load_translator(SAVED / f"version-1.{name}", glossary=glossary)
    text = translator.translate("Are you from NEW  york, GMail?")
    assert (text.count("နယူးယောက်"), text.count("GMail")) == (1, 1)
    tokens = translator.translate('are <n translation="ဃ ဈ">you</n> from new york ?', "tokens")
    assert "ဃ ဈ" in tokens and "နယူးယောက်" in tokens.split()


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("water\tသောက်ရေ\nice\n", "utf-8"),
        ('English,Myanmar,Notes\r\n"Water", သောက်ရေ,a noun\r\n\r\nice,,\r\n', "utf-8-sig"),
        ('Terms\nid,English,,Myanmar\n1,"water\n",,သောက်ရေ\n2,ice,,\n', "utf-8"),
        ("ေသာက္ေရ;water\nice;ice", "utf-16"),
    ],
)
def test_glossary_file_forms_give_same_translation(model, cli, tmp_path, content, encoding):
    (tmp_path / "terms").write_bytes(content.encode(encoding))
    output = cli(
        "translate", "-m", model, "--glossary", tmp_path / "terms", stdin="WATER Ice waters"
    )
    assert output == "သောက်ရေ Ice waters\n"


def test_myanmar_glossary_matches_whole_words(reverse_model):
    translator = mtprep.load_translator(reverse_model, glossary={"aqua": "ရေ"})
    assert translator.translate_many(["ရေ ၅", "ရေခဲ", "ရေး"]) == ["Aqua 5", "Ice", "Ray"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tက\nb\tခ\tc", "line 2: expected two"),
        ("water ရေ", "line 1: expected a tab"),
        ("", "no terms"),
    ],
)
def test_invalid_glossary_error_includes_location(model, cli, tmp_path, content, message):
    path = write_lines(tmp_path / "terms", [content])
    assert message in cli.error("translate", "-m", model, "--glossary", path, stdin="water")


def test_glossary_is_not_overwritten_by_output(model, cli, tmp_path):
    path = write_lines(tmp_path / "terms", ["water"])
    arguments = "translate", "-m", model, "--glossary", path, "-o", path, "--force"
    assert "is also an input" in cli.error(*arguments, stdin="water")


def test_moses_markup_selects_most_probable_translation(model, cli):
    line = (
        '<zone> give <n translation="က||ခ ဂ" prob="0.1||0.9">water</n> </zone> <wall/> 6 : 45 ice'
    )
    assert (
        cli("translate", "-m", model, "--tokenized", "--digits", "myanmar", stdin=line)
        == "ပေး ခ ဂ ၆ : ၄၅ ရေခဲ\n"
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [('<n translation="a">b', "without a closing"), ('<n translation="a" prob="x">b</n>', "prob")],
)
def test_malformed_moses_markup_error_includes_line_number(translator, line, message):
    with pytest.raises(mtprep.MtprepError, match=f"line 2: .*{message}"):
        translator.translate_many(["water", line], "tokens")


def test_tokenized_input_is_decoded_as_in_moses_by_default(translator):
    assert translator.translate("250 water", "tokens") == "၁၅၀ ရေ"


def test_deep_nesting_is_rejected(translator):
    with pytest.raises(mtprep.MtprepError, match="line 1: has tags that are nested deeper"):
        translator.translate("<b>give " * 60 + "</b>" * 60)


@pytest.mark.parametrize(("probability", "expected"), [(1.0, "ဃ"), (0.001, "ပေးရေ")])
def test_optional_span_competes_with_table(model, monkeypatch, probability, expected):
    translator = mtprep.load_translator(model)
    span = Span(0, 10, ("ဃ",), probabilities=(probability,), is_forced=False)
    monkeypatch.setattr(translator, "list_span_finders", lambda _: [lambda _: [span]])
    assert translator.translate("give water").replace(" ", "") == expected


@pytest.mark.parametrize(("language", "word"), [("en", "see"), ("my", "ရေ")])
def test_preprocessor_keeps_spans_whole(language, word):
    spans = ["%1$s", "{userName}", "{{count}}", "example.org/hotel", "ticket_2.pdf", "6:45", "3/4"]
    preprocessor = Preprocessor(case="lower", spacing="boundary")
    lines = preprocessor.tokenize_lines([f"{word} ({span})" for span in spans], language)
    assert list(map(strip_factors, lines)) == [f"{word} ( {span} )" for span in spans]
