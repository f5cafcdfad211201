import gzip

import pytest
from support.tables import parse_pairs

from mtprep import MtprepError, documents
from mtprep.corpus.parallel.pairs import read_rows

CATALOG = r"""# A comment
#without a space
msgid ""
msgstr ""
"Language: my_MM\n"
"Content-Type: text/plain; charset=CHARSET\n"

#: main.c:1
msgctxt "menu"
msgid "Open"
msgstr "ဖွင့်ပါ"

msgid ""
"Say \"yes\"\n"
"now"
msgstr "ဟုတ်ကဲ့ "
"ပြောပါ"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "ဖိုင် %d ခု"

msgid "One page"
msgid_plural "%d pages"
msgstr[0] "စာမျက်နှာ %d ခု"

msgid "book"
msgid_plural "books"
msgstr[0] "စာအုပ်"
msgstr[1] "စာအုပ်များ"

msgid "Close"
msgstr ""

#, fuzzy, c-format
#| msgid "Save"
msgid "Delete"
msgstr "သိမ်းပါ"

#~ msgid "Quit"
#~ msgstr "ထွက်ပါ"

msgid"Print"
msgstr"ပုံနှိပ်ပါ"
#,
"""
CATALOG_PAIRS = [
    ("Open", "ဖွင့်ပါ"),
    ('Say "yes" now', "ဟုတ်ကဲ့ ပြောပါ"),
    ("%d file", "ဖိုင် %d ခု"),
    ("%d files", "ဖိုင် %d ခု"),
    ("%d pages", "စာမျက်နှာ %d ခု"),
    ("book", "စာအုပ်"),
    ("books", "စာအုပ်များ"),
    ("Close", ""),
    ("Delete", ""),
    ("Print", "ပုံနှိပ်ပါ"),
]
UNIT = "<trans-unit id='1'><source>Tea</source><target>လက်ဖက်ရည်</target></trans-unit>"


def format_xliff(units, languages='source-language="en-US" target-language="my"', doctype=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>{doctype}\n'
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
        f"<file {languages}><body>\n{units}\n</body></file></xliff>"
    )


@pytest.mark.parametrize(
    "content",
    [
        CATALOG,
        CATALOG.replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(CATALOG.encode("utf-8-sig")),
    ],
    ids=["plain", "utf-16", "gzip"],
)
def test_po_entries_become_pairs(tmp_path, caplog, content):
    assert parse_pairs(tmp_path, content) == CATALOG_PAIRS
    for count in ("1 untranslated", "1 fuzzy", "1 skipped as obsolete"):
        assert count in caplog.text
    assert [row.line for row in read_rows(tmp_path / "first", None)][:3] == [8, 13, 19]


def test_po_may_have_a_myanmar_source_and_unicode_line_separators(tmp_path):
    catalog = 'msgid "ရေ\u2028ခဲ"\nmsgstr "Ice"\n\nmsgid "မီး"\nmsgstr ""\n'
    assert parse_pairs(tmp_path, catalog) == [("Ice", "ရေ\u2028ခဲ"), ("", "မီး")]


def test_access_keys_are_removed_but_identifiers_are_not(tmp_path):
    labels = [("Co_nnect", "ချိတ်ပါ (_N)"), ("Save &As...", "&သိမ်းပါ...")]
    others = [("Set file_name", "file_name ထည့်ပါ"), ("R&D", "သုတေသန"), ("Salt &amp tea", "ဆား")]
    catalog = "".join(f'msgid "{en}"\nmsgstr "{my}"\n' for en, my in labels + others)
    expected = [("Connect", "ချိတ်ပါ"), ("Save As...", "သိမ်းပါ..."), *others]
    assert parse_pairs(tmp_path, catalog) == expected


def test_xliff_1_units_become_pairs(tmp_path):
    units = """<group><trans-unit id="1"><source>Boil <g id="1">the</g> water<x id="2"/>then
      wait<ph id="3">&lt;br/&gt;</ph>.</source><note>Not text</note>
      <target><bpt id="1">&lt;b&gt;</bpt>ရေ<ept id="1">&lt;/b&gt;</ept>ကျိုပါ<!-- x --></target>
      <alt-trans><source>Other</source><target>အခြား</target></alt-trans></trans-unit></group>
    <trans-unit id="2"><source>Go. Stop.</source>
      <seg-source><mrk mtype="seg" mid="1">Go.</mrk>
      <mrk mtype="seg" mid="2">Stop.</mrk></seg-source>
      <target><mrk mtype="seg" mid="2">ရပ်ပါ။</mrk><mrk mtype="seg" mid="1">သွားပါ။</mrk></target>
    </trans-unit>
    <trans-unit id="3"><source><![CDATA[Salt & rice]]></source></trans-unit>
    <trans-unit id="4"><source>Milk</source><target state="new">Milk</target></trans-unit>
    <group translate="no"><trans-unit id="5"><source>ID</source></trans-unit></group>
    </body></file><file source-language="en" target-language="shn-Mymr"><body>
    <trans-unit id="6"><source>Water</source><target>ၼမ်ႉ</target></trans-unit>"""
    assert parse_pairs(tmp_path, "\n" + format_xliff(units)) == [
        ("Boil the water then wait.", "ရေကျိုပါ"),
        ("Go.", "သွားပါ။"),
        ("Stop.", "ရပ်ပါ။"),
        ("Salt & rice", ""),
        ("Milk", ""),
    ]
    assert [row.line for row in read_rows(tmp_path / "first", None)] == [5, 9, 9, 14, 15]


def test_xliff_2_segments_become_pairs(tmp_path):
    document = """<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0"
    srcLang="my" trgLang="en">
    <x:file><x:unit id="1"><x:originalData><x:data id="d">&lt;wbr></x:data></x:originalData>
    <x:segment state="initial"><x:source><x:pc id="1">ထီး</x:pc>ယူပါ။</x:source>
    <x:target>Take an um<x:ph id="2" dataRef="d"/>brella<x:ph id="3"/>now.</x:target></x:segment>
    <x:ignorable><x:source> - </x:source></x:ignorable>
    <x:segment><x:source>သွားပါ။</x:source></x:segment></x:unit></x:file></x:xliff>"""
    assert parse_pairs(tmp_path, document) == [("Take an umbrella now.", "ထီးယူပါ။"), ("", "သွားပါ။")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('msgid "Tea"\nmsgstr "လက်ဖက်', "line 2: is not valid PO"),
        ('msgid "Tea"\nmsgid "Rice"\nmsgstr "ထမင်း"', "line 2: is not valid PO"),
        ('msgid "Tea"\nmsgstr ""', "no unit that is translated.*1 untranslated"),
        (CATALOG.replace("my_MM", "shn"), "skipped for the language 'shn'"),
        (format_xliff(UNIT, 'source-language="fr"'), "skipped for the language 'fr'"),
        (format_xliff(UNIT)[:-10], "line 6: is not well-formed XML"),
        (format_xliff(UNIT.replace("Tea", "&nbsp;") + "\n" + UNIT), "line 4: .*'nbsp'"),
        (format_xliff(UNIT, doctype='<!DOCTYPE xliff [<!ENTITY a "b">]>'), "has the entity 'a'"),
        (format_xliff(UNIT.replace("Tea", "<g>" * 300 + "</g>" * 300)), "line 4: .*256 levels"),
        ('msgid ""\n' + '"abcdefghij"\n' * 20_000, "line 16668: .*limit of 200,000"),
        ("<tmx>" + "<hi>" * 300, "limit of 256 levels"),
    ],
    ids=range(11),
)
def test_invalid_file_error_names_the_cause(tmp_path, content, message):
    with pytest.raises(MtprepError, match=f"first.*{message}"):
        parse_pairs(tmp_path, content)


def test_catalog_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_CHARACTERS", 100)
    with pytest.raises(MtprepError, match="limit of 100 characters"):
        parse_pairs(tmp_path, CATALOG)


def test_bilingual_files_are_not_paired_by_line(tmp_path):
    with pytest.raises(MtprepError, match="first: is a gettext PO file"):
        parse_pairs(tmp_path, CATALOG, CATALOG)
