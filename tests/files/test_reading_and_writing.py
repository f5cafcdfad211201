import gzip
import lzma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.strategies import any_text

from mtprep import MtprepError
from mtprep.factors import escape, unescape
from mtprep.files import reading
from mtprep.files.bundle import Bundle, load_bundle, save_bundle
from mtprep.files.reading import read_blocks, read_lines, read_parallel_lines
from mtprep.files.writing import atomic_write
from mtprep.text.streaming.driver import convert_files

LINES = ["က\rခ", "", "ဂ\u2028ဃ 👍"]
TEXT = "\n".join(LINES) + "\n"


@pytest.mark.parametrize("block_bytes", [1, 2, 5, 1000])
@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT[:-1].encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        ("\ufeff" + TEXT).encode("utf-16-be"),
        gzip.compress(TEXT.encode(), mtime=0),
        lzma.compress(TEXT.encode()),
    ],
    ids=["plain", "no final newline", "windows", "utf-16", "utf-16-be", "gzip", "xz"],
)
def test_all_encodings_and_compressions_give_same_text(tmp_path, content, block_bytes):
    (tmp_path / "in").write_bytes(content)
    blocks = list(read_blocks(tmp_path / "in", block_bytes))
    assert "".join(block.text for block in blocks) == TEXT
    assert all(block.text.startswith(LINES[block.first_line - 1] + "\n") for block in blocks)


@pytest.mark.parametrize("block_bytes", [3, 1000])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.encode() + b"caf\xe9\n", "line 4: byte 0xE9"),
        (TEXT.encode() + "က".encode()[:2], "line 4: byte 0xE1"),
        ("ခ\nက\n".encode("utf-16-le"), "line 2: contains a NUL"),
        ("က\rခ\rဂ\r".encode(), "CR alone"),
        ("က\rခ\rဂ\n\n".encode(), "CR alone"),
        (("က\n" + "ခ\r" * 40 + "\nဂ\n").encode(), "line 2: has lines that end in CR alone"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-9], "cannot read"),
        (gzip.compress(TEXT.encode(), mtime=0)[:10] + b"\xff" * 30, "cannot read"),
    ],
    ids=[
        "latin-1",
        "truncated character",
        "utf-16 without BOM",
        "CR endings",
        "final LF",
        "concatenated",
        "truncated gzip",
        "corrupt gzip",
    ],
)
def test_unreadable_file_error_includes_cause_and_line_number(
    tmp_path, content, message, block_bytes
):
    (tmp_path / "in").write_bytes(content)
    with pytest.raises(MtprepError, match=message):
        list(read_blocks(tmp_path / "in", block_bytes))


def test_line_over_max_length_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_LINE_CHARACTERS", 100)
    (tmp_path / "in").write_text("a\n" + "b" * 200)
    with pytest.raises(MtprepError, match="line 2: is longer than the limit"):
        list(read_blocks(tmp_path / "in", 10))


def test_parallel_files_may_differ_only_by_trailing_blank_lines(tmp_path):
    for name, text in {"a": "1\n2\n", "b": "3\n4\n\n \n", "c": "5\n6\n\n7\n8\n"}.items():
        (tmp_path / name).write_text(text)
    assert list(read_parallel_lines(tmp_path / "a", tmp_path / "b")) == [("1", "3"), ("2", "4")]
    with pytest.raises(MtprepError, match=r"a has 2, .*b has 4, .*c has 5"):
        list(read_parallel_lines(tmp_path / "a", tmp_path / "b", tmp_path / "c"))


def test_failed_write_preserves_existing_file(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / "out") as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_convert_files_preserves_order_compresses_and_does_not_overwrite_input(tmp_path):
    lines = [f"line {index}" for index in range(100_000)]
    (tmp_path / "in").write_text("\n".join(lines))
    (tmp_path / "link").symlink_to(tmp_path / "in")

    def convert_to_upper_case(block, *_):
        return block.text.upper().encode()

    convert_files(convert_to_upper_case, tmp_path / "in", tmp_path / "new/out.gz", 3, False)
    assert (tmp_path / "new/out.gz").read_bytes().startswith(b"\x1f\x8b")
    assert list(read_lines(tmp_path / "new/out.gz")) == [line.upper() for line in lines]
    with pytest.raises(MtprepError, match="is also an input"):
        convert_files(convert_to_upper_case, tmp_path / "in", tmp_path / "link", 1, False)


def test_bundle_round_trips_and_rejects_wrong_version_type_or_corruption(tmp_path):
    path = tmp_path / "model"
    save_bundle(path, "toy", 2, Bundle({"name": "က"}, {"values": np.arange(5)}))
    info, arrays = load_bundle(path, "toy", 3)
    assert (info, arrays["values"].tolist()) == ({"name": "က"}, [0, 1, 2, 3, 4])
    with pytest.raises(MtprepError, match="newer mtprep"):
        load_bundle(path, "toy", 1)
    with pytest.raises(MtprepError, match="is a toy, not a tagger"):
        load_bundle(path, "tagger", 2)
    content = path.read_bytes()
    for corrupt_content in [
        *(content[:length] for length in range(len(content))),
        content[:-1] + b"\1",
    ]:
        path.write_bytes(corrupt_content)
        with pytest.raises(MtprepError):
            load_bundle(path, "toy", 2)


@given(st.lists(any_text | st.sampled_from(["&amp;", "&#124;", "&", "lt;"])).map("".join))
def test_escaping_is_reversible(text):
    assert not set(escape(text)) & set("|<>[]'\"")
    assert unescape(escape(text)) == text


def test_directory_is_rejected_as_file_path(tmp_path):
    with pytest.raises(MtprepError, match="is a directory"), atomic_write(f"{tmp_path}/new/"):
        pass
    assert not list(tmp_path.iterdir())
    with pytest.raises(MtprepError, match="is a directory or a pipe"):
        load_bundle(tmp_path, "toy", 1)


def test_bundle_with_non_object_info_is_rejected(tmp_path):
    save_bundle(tmp_path / "model", "thing", 1, Bundle(1.5, {}))
    with pytest.raises(MtprepError, match="damaged"):
        load_bundle(tmp_path / "model", "thing", 1)
