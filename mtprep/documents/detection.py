"""Identifying a structured text format from the first lines of a file."""

import re
from collections.abc import Sequence
from enum import Enum
from itertools import islice

_MAX_SAMPLE_LINE_LENGTH = 10_000
_GIVE_ALONE = "which has both languages. Give it as one FILE, and further files with --shards"


class TextFormat(Enum):
    """A file format. The value is the error message of a reader that does not support it."""

    PO = f"is a gettext PO file, {_GIVE_ALONE}"
    XLIFF = f"is an XLIFF file, {_GIVE_ALONE}"
    TMX = f"is a TMX file, {_GIVE_ALONE}"
    SUBTITLES = "is a subtitle file. Give two SRT or VTT files, one for each language"
    SUBSTATION = "is an ASS or SSA subtitle file, which is not supported. Convert it to SRT"
    HTML = "is an HTML page, which is not supported. Save its text as UTF-8"
    XML = "is XML, but not TMX or XLIFF, so it is not supported. Extract the text"


_XML_ROOT = re.compile(
    r"\s*+(?P<prolog>(?:<\?.*?\?>\s*+|<!--.*?-->\s*+)*+)"
    r"<(?P<doctype>!(?i:doctype)\s++)?(?:[\w.-]++:)?(?P<name>[\w.-]++)(?P<alone>[^<>]*+>[ \t]*\n)?",
    re.DOTALL,
)
_XML_FORMATS = {"tmx": TextFormat.TMX, "xliff": TextFormat.XLIFF}
_PO_KEYWORD = re.compile(r'(?:#~\s*)?(?:msgid|msgctxt)\s*"')
_CUE_TIMING = re.compile(r"\d+:\d\d?[:.,][\d:.,]+\s*-{1,2} ?>\s*\d+:\d")
_WEBVTT_SIGNATURE = re.compile(r"WEBVTT(?:\s|$)")


def _detect_xml_format(text: str) -> TextFormat | None:
    root = _XML_ROOT.match(text)
    if root is None:
        return TextFormat.XML if text.startswith("<?xml") else None
    name = root["name"].lower()
    if name == "html" and (root["doctype"] or root["alone"]):
        return TextFormat.HTML
    is_declared = root["doctype"] or root["prolog"].startswith("<?xml")
    return _XML_FORMATS.get(name, TextFormat.XML if is_declared else None)


def detect_text_format(sample_lines: Sequence[str]) -> TextFormat | None:
    """Return the format of the file that starts with `sample_lines`, or None for any other text."""
    lines = [line[:_MAX_SAMPLE_LINE_LENGTH].strip(" \t\r\ufeff") for line in sample_lines]
    if not (lines := list(filter(None, lines))):
        return None
    if lines[0].startswith("<"):
        return _detect_xml_format("\n".join(lines))
    if lines[0] == "[Script Info]":
        return TextFormat.SUBSTATION
    timing_count = sum(bool(_CUE_TIMING.match(line)) for line in islice(lines, 20))
    has_numbered_cue = lines[0].isdecimal() and len(lines) > 1 and _CUE_TIMING.match(lines[1])
    starts_with_cue = has_numbered_cue or _CUE_TIMING.match(lines[0])
    if _WEBVTT_SIGNATURE.match(lines[0]) or starts_with_cue or timing_count > 2:
        return TextFormat.SUBTITLES
    statement = next((line for line in lines if line[0] != "#" or _PO_KEYWORD.match(line)), "")
    return TextFormat.PO if _PO_KEYWORD.match(statement) else None
