"""Translating PO, XLIFF and subtitle files, with fake translators and a saved system."""

import gettext
import io
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import polib
import pysubs2
import pytest
from support.paths import ROOT

from mtprep.documents.xliff import read_xliff_units
from mtprep.errors import MtprepError
from mtprep.smt.settings import TextSettings
from mtprep.translation.base import BaseTranslator, Translation
from mtprep.translation.files import translate_file

TAG = re.compile(r"(</?[gx]\d+/?>)")


def convert_to_upper_case(line):
    return "".join(chunk if TAG.match(chunk) else chunk.upper() for chunk in TAG.split(line))


class FakeTranslator(BaseTranslator):
    def __init__(self, convert=convert_to_upper_case, source="en", target="my"):
        self.text = TextSettings(source_language=source, target_language=target)
        self.convert, self.sources = convert, []

    def translate_many(self, lines, *_, **__):
        self.sources += lines
        return list(map(self.convert, lines))

    def search_n_best(self, lines, *_):
        return ([Translation(self.convert(line), 0.0, {})] for line in lines)


def create_faulty_translator(seed):
    """Return a translator that reorders, drops and repeats tags, and invents markup."""
    rng = random.Random(seed)
    noise = [*'%{}<>&"\\$\n\r\0', "%s", "%1$d", "{0}", "<b>", "&amp;", "<x9/>", "-->", "5%", "\n\n"]

    def convert(line):
        tokens = [*TAG.findall(line), *rng.choices([*noise, "က", " "], k=rng.randrange(8))]
        if rng.random() < 0.5:
            rng.shuffle(tokens)
        if rng.random() < 0.2:
            tokens = rng.choices(tokens, k=len(tokens))
        return rng.choice(["", " "]).join(tokens)

    return FakeTranslator(convert)


@pytest.fixture
def translate(tmp_path):
    def translate_text(text, translator=None, name="input", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        output = tmp_path / "output"
        translate_file(
            translator or FakeTranslator(), tmp_path / name, output, force=True, **options
        )
        return output.read_bytes().decode()

    return translate_text


def compile_catalog(text):
    """Return the catalog that `msgfmt --check` compiles from `text`, with its fuzzy entries."""
    if not shutil.which("msgfmt"):
        pytest.skip("needs gettext's msgfmt")
    command = ["msgfmt", "--check", "--use-fuzzy", "-o", "-", "-"]
    result = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    assert result.returncode == 0, f"{result.stderr.decode()}\n{text}"
    return gettext.GNUTranslations(io.BytesIO(result.stdout))


PO = r"""# A title.
msgid ""
msgstr ""
"Project-Id-Version: shop 1\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#. A note.
#: a.c:1
#| msgid "Opened"
msgctxt "menu"
msgid "_Open..."
msgstr ""

msgid "Close"
msgstr "ပိတ်ရန်"

#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

#, c-format, no-wrap
msgid ""
"\n  Copy %s to \"%s\" at %d%%, if the destination\n"
"has <b>free</b> space\tor not\n"
msgstr ""
""

#, python-brace-format
msgid "Hello {user.name}, see {0:>{width}} &amp; file_name"
msgstr ""

#, c-format
msgid "Read <a href=\"%s\">the log</a> of {%u} and %Zd"
msgstr ""

#, python-format
msgid "%(count)d of %(total)d left"
msgstr ""

#, sh-format
msgid "Run $PROGRAM in ${HOME} now"
msgstr ""

#~ msgid "Old"
#~ msgstr ""
"""


def test_po_changes_only_header_flags_and_empty_msgstr(translate):
    translator = FakeTranslator()
    output = translate(PO, translator)
    catalog = compile_catalog(output)
    assert catalog.info()["language"] == "my"
    assert catalog.info()["plural-forms"] == "nplurals=1; plural=0;"
    assert catalog.pgettext("menu", "_Open...") == "OPEN (_O)..."
    assert catalog.ngettext("One file", "%d files", 1) == "%d FILES"
    assert "<x1/> to <x2/> at <x3/>, if the destination has <g4>free" in translator.sources[2]
    source_entries, entries = polib.pofile(PO), polib.pofile(output)
    assert re.fullmatch(
        r'\n  COPY %s TO "%s" AT %d%%,.*\n.*</b> SPACE\tOR NOT\n', entries[3].msgstr
    )
    assert entries[4].msgstr == "HELLO {user.name}, SEE {0:>{width}} &amp; FILE_NAME"
    assert [entry.fuzzy for entry in entries] == [True, False, *[True] * 6, False]
    assert [e.flags[e.fuzzy :] for e in entries] == [entry.flags for entry in source_entries]
    unchanged = re.compile(r'^(?:#[^,].*|msgid.*|msgctxt.*|msgstr "ပ.*)$', re.MULTILINE)
    assert unchanged.findall(output) == unchanged.findall(PO)
    assert translate(output) == output


def test_po_without_header_gets_english_plural_forms(translate):
    text = 'msgid "ဖိုင်"\nmsgid_plural "ဖိုင်များ"\nmsgstr[0] ""\n'
    translator = FakeTranslator({"ဖိုင်": "file", "ဖိုင်များ": "files"}.get, "my", "en")
    catalog = compile_catalog(translate(text, translator))
    assert [catalog.ngettext("ဖိုင်", "", count) for count in (1, 2)] == ["file", "files"]


def test_po_keeps_the_plural_count_of_existing_translations(translate):
    text = PO + '\nmsgid "Cat"\nmsgid_plural "Cats"\nmsgstr[0] "က"\nmsgstr[1] "ခ"\n'
    catalog = compile_catalog(translate(text))
    assert catalog.ngettext("Cat", "Cats", 2) == "ခ"
    assert catalog.ngettext("One file", "%d files", 2) == "%d FILES"


def test_unnumbered_arguments_keep_their_order(translate, caplog):
    translator = FakeTranslator(lambda line: " ".join(line.split()[::-1]))
    text = 'msgid "Give %s about %d coins"\nmsgstr ""\n\nmsgid "Give %1$s about %2$d"\nmsgstr ""\n'
    actual = [entry.msgstr for entry in polib.pofile(translate(text, translator))]
    assert actual == ["Give %s about %d coins", "%2$d about %1$s Give"]
    assert "in chunks: 1 (lines 1)" in caplog.text


XLIFF_1 = """<?xml version="1.0" encoding="UTF-8"?>
<!-- A comment. -->
<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file original="a" source-language="en-US" datatype="html"><body>
  <trans-unit id="codes">
    <source> Buy <g id="1">two <x id="2"/></g> of <bpt id="3">&lt;a&gt;</bpt>these\
<ept id="3">&lt;/a&gt;</ept> at <mrk mtype="protected">Shwe</mrk> </source>
    <note><![CDATA[a < b]]></note>
  </trans-unit>
  <trans-unit id="human"><source>Close</source><target>ပိတ်ရန်</target></trans-unit>
  <trans-unit id="copy"><source>Save %@</source><target state="new">Save %@</target></trans-unit>
  <group translate="no"><trans-unit id="no"><source>Brand</source></trans-unit></group>
  <trans-unit id="segments"><source>Go. Stop.</source>
    <seg-source><mrk mtype="seg" mid="1">Go.</mrk> <mrk mtype="seg" mid="2">Stop.</mrk></seg-source>
  </trans-unit>
</body></file>
</xliff>
"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en">
<file id="f"><unit id="1"><notes><note>A note.</note></notes>
<segment>
<source>Buy <pc id="1">two <ph id="2"/></pc> at <mrk id="3" translate="no">Shwe</mrk></source>
</segment>
<ignorable><source> </source></ignorable>
<segment>
<source>See <sm id="4" translate="no"/>Moe<em startRef="4"/> and \
<sc id="5"/>me<ec startRef="5"/></source></segment>
<segment state="final"><source>OK</source><target>OK</target></segment></unit>
<unit id="2" translate="no"><segment><source>Brand</source></segment></unit></file></xliff>
"""


def list_targets(text):
    return re.findall("<target.*?>(.*?)</target>", text)


def test_xliff_1_gets_targets_with_the_source_codes(translate):
    output = translate(XLIFF_1)
    assert list_targets(output) == [
        ' BUY <g id="1">TWO <x id="2"/></g> OF <bpt id="3">&lt;a&gt;</bpt>THESE'
        '<ept id="3">&lt;/a&gt;</ept> AT <mrk mtype="protected">Shwe</mrk> ',
        "ပိတ်ရန်",
        "SAVE %@",
        '<mrk mtype="seg" mid="1">GO.</mrk> <mrk mtype="seg" mid="2">STOP.</mrk>',
    ]
    assert output.count('state="needs-review-translation" state-qualifier="mt-suggestion"') == 3
    assert ElementTree.fromstring(output)[0].get("target-language") == "my"
    added = re.compile(r'<target.*?</target>| target-language="my"|\s')
    assert added.sub("", output) == added.sub("", XLIFF_1)
    assert translate(output) == output


def test_xliff_2_targets_are_drafts_for_prepare(translate):
    output = translate(XLIFF_2)
    assert list_targets(output) == [
        'BUY <pc id="1">TWO <ph id="2"/></pc> AT <mrk id="3" translate="no">Shwe</mrk>',
        'SEE <sm id="4" translate="no"/>Moe<em startRef="4"/> AND <sc id="5"/>ME<ec startRef="5"/>',
        "OK",
    ]
    assert ElementTree.fromstring(output).get("trgLang") == "my"
    units = read_xliff_units(output.split("\n"))
    assert [unit.is_draft for unit in units] == [True, True, False, False]


def test_icu_cases_are_translated_separately(translate):
    source = '{n, plural, =0 {no one} one {{name} and # guest} other {<x id="n"/> guests}} came'
    output = translate(XLIFF_1.replace("Save %@", source))
    assert list_targets(output)[2] == (
        '{n, plural, =0 {NO ONE} one {{name} AND # GUEST} other {<x id="n"/> GUESTS}} CAME'
    )


SRT = """7
00:00:01,000 --> 00:00:03,500 X1:10
{\\an8}<i>I think that Mr.
Smith is here.</i>

8
00:00:04,000 --> 00:00:05,000
- Are <b>you</b> sure
- Yes. - No.

9
00:00:06,000 --> 00:00:07,000
♪ 1984 ♪
"""
VTT = """WEBVTT
Language: en

STYLE
::cue { color: red }

first cue
00:01.000 --> 00:03.500 align:start line:0
<v Mya>Salt &amp; pepper
<v Hla>it&#39;s <c.loud>hot</c>

NOTE a comment
on two lines

00:04.000 --> 00:05.000
one <00:04.500>two
"""


def test_srt_sentence_is_translated_whole_and_dashes_stay(translate):
    translator = FakeTranslator()
    output = translate(SRT, translator)
    assert translator.sources == [
        "I think that Mr. Smith is here.",
        "Are <g1>you</g1> sure",
        "Yes.",
        "No.",
    ]
    assert output == re.sub(r"\b[A-Za-z]{2,}\b", lambda word: word[0].upper(), SRT)


def test_vtt_keeps_ids_settings_and_notes(translate):
    expected = VTT.replace(": en", ": my").replace("it&#39;s", "IT'S")
    expected = re.sub(r"Salt|pepper|hot|one|(?<=>)two", lambda word: word[0].upper(), expected)
    assert translate(VTT) == expected


@pytest.mark.parametrize("text", [PO, XLIFF_1, SRT, VTT], ids=["po", "xliff", "srt", "vtt"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_encoding_gives_the_same_output(translate, text, encoding):
    assert translate(text.replace("\n", "\r\n").encode(encoding)) == translate(text)


def describe_codes(element):
    return sorted((code.tag, sorted(code.items())) for code in element.iterfind(".//*"))


@pytest.mark.filterwarnings("ignore:Possible missed subtitle")  # It sees a karaoke timestamp.
@pytest.mark.parametrize("seed", range(40))
def test_faulty_translations_never_break_a_format(translate, seed):
    translator = create_faulty_translator(seed)
    compile_catalog(translate(PO, translator))
    for text in (XLIFF_1, XLIFF_2):
        for parent in ElementTree.fromstring(translate(text, translator)).iterfind(
            ".//{*}target/.."
        ):
            *_, source = (child for child in parent if child.tag.endswith("source"))
            assert describe_codes(parent.find("{*}target")) == describe_codes(source)
    for text in (SRT, VTT):
        output = translate(text, translator)
        actual, expected = map(pysubs2.SSAFile.from_string, (output, text))
        assert [(cue.start, cue.end) for cue in actual] == [
            (cue.start, cue.end) for cue in expected
        ]
        assert all(output.count(mark) == text.count(mark) for mark in ("\n\n", "-->", "<b>", "<v "))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<tmx version="1.4"><body/></tmx>', "is a TMX file"),
        ("<!DOCTYPE html>\n<p>Hello</p>", "is an HTML page"),
        ('<?xml version="1.0"?>\n<TS/>', "is XML other than XLIFF"),
        ('<resources>\n<string name="a">Hello</string>', "is an Android resource file"),
        ('[\n "Hello",\n "Goodbye"\n]', "is JSON"),
        ("[Script Info]\nTitle: a", "is an ASS or SSA"),
        ('key,text\nhi,"Hello, you"\nbye,Goodbye', "is a table"),
        ("# Labels\na.title=Hello\nstop=Stop it\ngo=Go", "is a properties"),
        ("en:\n  hello: Hello\n  bye: Goodbye", "is a YAML file"),
        ('"a" = "Hello";\n"b" = "Go";\n"c" = "Stop";', "is an Apple strings file"),
        (b"PK\x03\x04" + bytes(26) + b"word/document.xml", "docx"),
        (PO.replace("Language: ", "Language: de"), "has Language 'de'"),
        (XLIFF_1.replace("en-US", "fr"), "line 4: has source-language 'fr'"),
        (XLIFF_1.replace("</body>", ""), "line 15: is not well-formed"),
        ('msgid "မင်္ဂလာပါ"\nmsgstr ""', "is in Myanmar, but English is expected"),
        ('msgid "a"\nmsgstr ""\n\nmsgid "Hello"', "line 4: is not valid PO"),
    ],
    ids=range(16),
)
def test_unsupported_input_is_rejected_by_name(translate, tmp_path, text, expected):
    with pytest.raises(MtprepError, match=expected):
        translate(text)
    assert not (tmp_path / "output").exists()


def test_plain_text_that_resembles_records_is_translated(translate):
    text = "Mya: Yes, I do.\nHla: No, you don't.\nNote: fine, then.\n"
    assert translate(text) == text.upper()


def test_document_output_is_validated(translate, tmp_path):
    translate(SRT)
    with pytest.raises(MtprepError, match="may have reviewed translations"):
        translate_file(FakeTranslator(), tmp_path / "input", tmp_path / "output")
    with pytest.raises(MtprepError, match="the output is SRT"):
        translate_file(FakeTranslator(), tmp_path / "input", tmp_path / "a.vtt")
    with pytest.raises(MtprepError, match="n-best lists"):
        translate(SRT, n_best=2)


def test_command_translates_a_piped_catalog_with_a_saved_system(cli):
    text = PO + '\nmsgid "Where is the hotel?"\nmsgstr ""\n'
    output = cli("translate", "--model", ROOT / "tests/saved/version-1.system", stdin=text)
    assert re.search("[က-အ]", compile_catalog(output).gettext("Where is the hotel?"))
