"""Identifying files that are not plain text by their first bytes, and opening them for seeking."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import IO

from mtprep.errors import MtprepError
from mtprep.files import STANDARD_STREAM, StrPath

MAX_SPOOLED_BYTES = 1 << 32

_SAVE_AS_TEXT = "Save its text as UTF-8"
_SAVE_AS_TABLE = "Save it as xlsx or CSV"
_GIVE_AS_TABLE = "`prepare` and `check` read it as one FILE with both languages"


class BinaryFormat(Enum):
    """A file format. The value is the error message of a reader that does not support it."""

    XLSX = f"is an Excel workbook (xlsx), not text. {_GIVE_AS_TABLE}"
    PARQUET = f"is a Parquet file, not text. {_GIVE_AS_TABLE}"
    XLSB = f"is a binary Excel workbook (xlsb), which is not supported. {_SAVE_AS_TABLE}"
    ODS = f"is an OpenDocument spreadsheet (ods), which is not supported. {_SAVE_AS_TABLE}"
    NUMBERS = f"is a Numbers or Pages document, which is not supported. {_SAVE_AS_TABLE}"
    OLE = (
        "is an xls, doc or password-protected Office file, which is not supported. "
        "Save it as xlsx, CSV or UTF-8 text, without a password"
    )
    DOCX = f"is a Word document (docx), which is not supported. {_SAVE_AS_TEXT}"
    PPTX = f"is a PowerPoint presentation (pptx), which is not supported. {_SAVE_AS_TEXT}"
    ODT = f"is an OpenDocument file (odt or odp), which is not supported. {_SAVE_AS_TEXT}"
    EPUB = f"is an EPUB book, which is not supported. {_SAVE_AS_TEXT}"
    PDF = f"is a PDF document, which is not supported. {_SAVE_AS_TEXT}"
    RTF = f"is an RTF document, which is not supported. {_SAVE_AS_TEXT}"
    MO = "is a compiled gettext catalog (mo), which is not supported. Convert it with `msgunfmt`"
    ARROW = "is an Arrow or Feather file, which is not supported. Save it as Parquet"
    SQLITE = "is an SQLite database, which is not supported. Export a table as CSV"
    ZIP = "is a ZIP archive. Extract its files first"
    ARCHIVE = "is a tar, 7z or RAR archive. Extract its files first"


_SIGNATURES = {
    BinaryFormat.ZIP: rb"PK\x03\x04",
    BinaryFormat.PARQUET: rb"PAR1\x15",
    BinaryFormat.OLE: rb"\xd0\xcf\x11\xe0",
    BinaryFormat.PDF: rb"%PDF-\d\.\d",
    BinaryFormat.RTF: rb"\{\\rtf1",
    BinaryFormat.MO: rb"\xde\x12\x04\x95|\x95\x04\x12\xde",
    BinaryFormat.ARROW: rb"ARROW1\0|\xff\xff\xff\xff",
    BinaryFormat.SQLITE: rb"SQLite format 3\0",
    BinaryFormat.ARCHIVE: rb"7z\xbc\xaf|Rar!\x1a|(?s:.{256})\0ustar",
}
# The member names that identify a ZIP container. Each follows a local header of 30 bytes.
_ZIP_MEMBERS = {
    BinaryFormat.DOCX: rb"word/",
    BinaryFormat.PPTX: rb"ppt/",
    BinaryFormat.XLSB: rb"xl/workbook\.bin",
    BinaryFormat.XLSX: rb"xl/",
    BinaryFormat.ODS: rb"mimetypeapplication/vnd\.oasis\.opendocument\.spreadsheet",
    BinaryFormat.ODT: rb"mimetypeapplication/vnd\.oasis",
    BinaryFormat.EPUB: rb"mimetypeapplication/epub",
    BinaryFormat.NUMBERS: rb"Index/\w+\.iwa",
}
_SIGNATURE = re.compile(b"|".join(b"(%b)" % pattern for pattern in _SIGNATURES.values()))


def detect_binary_format(head: bytes) -> BinaryFormat | None:
    """Return the format of the file that starts with `head`, or None if it may be text."""
    if not (match := _SIGNATURE.match(head)):
        return None
    binary_format = list(_SIGNATURES)[(match.lastindex or 1) - 1]
    if binary_format is BinaryFormat.ZIP:
        for container_format, member in _ZIP_MEMBERS.items():
            if re.search(rb"(?s)PK\x03\x04.{26}" + member, head):
                return container_format
    return binary_format


@contextmanager
def open_seekable(path: StrPath, head: bytes, chunks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """Open `path`, whose decompressed content is `head` and then `chunks`, for random access.

    A pipe or a compressed file is copied to a temporary file.
    """
    if path != STANDARD_STREAM and Path(path).is_file():
        with Path(path).open("rb") as file:
            if file.read(len(head)) == head:
                file.seek(0)
                yield file
                return
    with tempfile.TemporaryFile() as spool:
        spool.write(head)
        for chunk in chunks:
            if spool.tell() + len(chunk) > MAX_SPOOLED_BYTES:
                raise MtprepError(
                    f"exceeds the limit of {MAX_SPOOLED_BYTES:,} bytes for a piped or compressed "
                    "binary file. Give it as an uncompressed file"
                )
            spool.write(chunk)
        spool.seek(0)
        yield spool
