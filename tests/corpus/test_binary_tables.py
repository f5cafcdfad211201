import datetime
import gzip
import io
import os
import sys
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from support.tables import PAIRS, parse_pairs

from mtprep import MtprepError, extras
from mtprep.corpus.parallel.pairs import read_rows
from mtprep.files.reading import read_lines

SHEET = "xl/worksheets/sheet1.xml"


def create_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def serialize_workbook(workbook):
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()


def create_zip(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def replace_in_workbook(workbook, old, new, extra_members=()):
    with zipfile.ZipFile(io.BytesIO(serialize_workbook(workbook))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old in members[SHEET]
    return create_zip(members | {SHEET: members[SHEET].replace(old, new)} | dict(extra_members))


def serialize_parquet(records, schema=None, **options):
    table = pyarrow.Table.from_pylist(records, schema)
    pyarrow.parquet.write_table(table, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def test_each_visible_sheet_is_read_with_its_own_columns(tmp_path, caplog):
    workbook = create_workbook(
        Notes=[["Translate each row."]],
        First=[["Phrase list"], [], ["စဉ်", "English", "မြန်မာ"], [1, *PAIRS[0]], [2, *PAIRS[1]]],
        Empty=[],
        Second=[[], [None, "Travel"], *([None, my, en] for en, my in PAIRS[2:])],
        Old=PAIRS,
    )
    workbook["First"].merge_cells("A1:C1")
    workbook["First"]["E5"] = "checked"
    workbook["Old"].sheet_state = "hidden"
    assert parse_pairs(tmp_path, serialize_workbook(workbook)) == PAIRS
    assert [row.line for row in read_rows(tmp_path / "first", None)] == [4, 5, 8, 9]
    assert "sheet 'Notes': skipped" in caplog.text
    assert "hidden sheet 'Old'" in caplog.text


def test_merged_numeric_and_formula_cells_give_their_values(tmp_path, caplog):
    rows = [
        ["Hello", "မင်္ဂလာပါ"],
        [None, "ဟယ်လို"],
        [2024, "၂၀၂၄"],
        [0.1 + 0.2, "၀.၃"],
        [datetime.date(2024, 1, 2), "ရက်စွဲ"],
        ["Two\r\nlines", "နှစ်ကြောင်း"],
        ["#N/A", "မရှိ"],
        ["=1+1", "နှစ်"],
        ["=1+2", "သုံး"],
    ]
    workbook = create_workbook(Sheet=[[], *([None, *row] for row in rows)])
    workbook["Sheet"].merge_cells("B2:B3")
    workbook["Sheet"]["XFD1000000"].number_format = "0.0"
    content = replace_in_workbook(workbook, b"<f>1+1</f><v></v>", b"<f>1+1</f><v>2</v>")
    english = ["Hello", "Hello", "2024", "0.3", "2024-01-02", "Two lines", "", "2", ""]
    expected = list(zip(english, (row[1] for row in rows), strict=True))
    assert parse_pairs(tmp_path, content, columns=(2, 3)) == expected
    assert "1 formula cell(s) have no stored value" in caplog.text


def test_ambiguous_columns_error_names_the_sheet(tmp_path):
    content = serialize_workbook(create_workbook(Both=[(*pair, pair[1]) for pair in PAIRS]))
    with pytest.raises(MtprepError, match="first, sheet 'Both': has several columns"):
        parse_pairs(tmp_path, content)


def test_workbook_limits_are_enforced(tmp_path):
    workbook = create_workbook(Sheet=PAIRS)
    end = b"</sheetData>"
    repeated_cells = b"<row>" + b'<c t="s"><v>0</v></c>' * 2000 + b"</row>"
    long_string = {"xl/sharedStrings.xml": b"<sst><si><t>%b</t></si></sst>" % (b"a" * 30_000)}
    far_cell = b'<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>'
    implicit_far_cell = b'<row r="1000000">%b<c><v>1</v></c></row>' % (b"<c/>" * 9000)
    contents = [
        (replace_in_workbook(workbook, end, far_cell + end), "50,000,000 cells"),
        (replace_in_workbook(workbook, end, implicit_far_cell + end), "50,000,000 cells"),
        (replace_in_workbook(workbook, end, repeated_cells + end, long_string), "expands from"),
        (replace_in_workbook(workbook, end, end, {"padding": bytes(40_000_000)}), "expands from"),
        (replace_in_workbook(workbook, end, b'<!ENTITY a "b">'), "declares an XML entity"),
        (serialize_workbook(workbook)[:-100], "is not a valid xlsx workbook"),
        (serialize_workbook(create_workbook(Sheet=[["Tea"]])), "has no visible sheet"),
    ]
    for content, message in contents:
        with pytest.raises(MtprepError, match=f"first: .*{message}"):
            parse_pairs(tmp_path, content)


def test_parquet_structs_are_read_across_row_groups(tmp_path):
    records = [
        {"id": n, "translation": {"my": my, "en": en}, "vector": [0.5], "audio": b"\xff"}
        for n, (en, my) in enumerate(PAIRS * 600)
    ]
    content = serialize_parquet([*records, {"translation": None}], row_group_size=1000)
    assert parse_pairs(tmp_path, content) == [*PAIRS * 600, ("", "")]


def test_parquet_maps_binary_text_and_compressed_files_are_read(tmp_path):
    schema = pyarrow.schema({"text": pyarrow.map_(pyarrow.string(), pyarrow.binary())})
    records = [{"text": {"en": en.encode(), "my": my.encode()}} for en, my in PAIRS]
    content = gzip.compress(serialize_parquet(records, schema))
    assert parse_pairs(tmp_path, content, columns=("text.en", "text.my")) == PAIRS


def test_invalid_parquet_is_rejected(tmp_path):
    with pytest.raises(MtprepError, match="first: is not a valid Parquet file"):
        parse_pairs(tmp_path, serialize_parquet([{"en": "Tea"}])[:-20])
    with pytest.raises(MtprepError, match="first: expands from"):
        parse_pairs(tmp_path, serialize_parquet([{"en": "a" * 40_000_000}], compression="zstd"))


def test_missing_parquet_extra_error_has_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(MtprepError, match=r'needs pyarrow.*pip install "\.\[parquet\]"'):
        parse_pairs(tmp_path, serialize_parquet([{"en": "Tea"}]))


def test_workbook_is_read_from_a_pipe(monkeypatch):
    content = serialize_workbook(create_workbook(Sheet=PAIRS))
    read_descriptor, write_descriptor = os.pipe()
    os.write(write_descriptor, content)
    os.close(write_descriptor)
    with os.fdopen(read_descriptor) as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert [row[1:] for row in read_rows("-", None)] == PAIRS


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (create_zip({"[Content_Types].xml": "", "word/document.xml": ""}), "Word document"),
        (create_zip({"xl/styles.bin": "", "xl/workbook.bin": ""}), "xlsb"),
        (create_zip({"train.en": "Tea"}), "ZIP archive"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "xls, doc"),
        (b"{\\rtf1\\ansi", "RTF"),
        (b"\xde\x12\x04\x95\0", "gettext catalog"),
        (b"<!DOCTYPE html>\n<p>Tea</p>", "HTML page"),
        (b'<?xml version="1.0"?>\n<resources/>', "XML, but not TMX or XLIFF"),
        (b"[Script Info]\n", "ASS or SSA"),
    ],
    ids=range(10),
)
@pytest.mark.parametrize("file_count", [1, 2])
def test_unsupported_format_is_rejected_by_name(tmp_path, content, name, file_count):
    with pytest.raises(MtprepError, match=f"first: is .*{name}"):
        parse_pairs(tmp_path, *[content] * file_count)


def test_text_reader_names_a_workbook(tmp_path):
    create_workbook(Sheet=PAIRS).save(path := tmp_path / "book.xlsx")
    with pytest.raises(MtprepError, match="is an Excel workbook"):
        list(read_lines(path))
