"""Reading gettext PO catalogs, with polib."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import polib

from mtprep.documents import TranslationUnit, limit_document_size
from mtprep.errors import MtprepError

# polib takes quadratic time to join the lines of a string.
MAX_STRING_CHARACTERS = 200_000

_STATEMENT = re.compile(
    r"(msgid_plural|msgid|msgctxt|msgstr(?:\[\d\])?)?\s*+(\"(?:[^\"\\]++|\\.)*+\")"
)
_KEYWORD = re.compile("(?:#~ )?msg|#: ")
_COMMENT_WITHOUT_SPACE = re.compile(r"#[.:,|~]?+(?=[^\s#])")
_EMPTY_COMMENT = re.compile(r"#[.:,|~]|#~\|.*")
_PLACEHOLDER = re.compile(r"%(?:\d+\$|\(\w+\))?[-#0'I]*\d*l*[a-zA-Z]|%\d|\{\w*\}")


def _normalize_line(line: str, line_number: int) -> str:
    """Return `line` as polib needs it. polib would silently truncate a string with no end quote."""
    line = line.strip().lstrip("\ufeff")
    if line.startswith("#"):
        if _EMPTY_COMMENT.fullmatch(line):
            return ""
        prefix = _COMMENT_WITHOUT_SPACE.match(line)
        return f"{prefix[0]} {line[prefix.end() :]}" if prefix else line
    if statement := _STATEMENT.fullmatch(line):
        return f"{statement[1] or ''} {statement[2]}".replace("\r", " ")
    if line:
        raise MtprepError(
            "is not valid PO: expected a comment, or a quoted string whose inner quotes are "
            f"escaped, got {line[:40]!r}",
            line=line_number,
        )
    return line


def _normalize_lines(lines: Iterable[str]) -> Iterator[str]:
    string_length = 0
    for line_number, line in enumerate(lines, 1):
        normalized_line = _normalize_line(line, line_number)
        if _KEYWORD.match(normalized_line):
            string_length = 0
        if (string_length := string_length + len(line)) > MAX_STRING_CHARACTERS:
            message = f"has a message longer than the limit of {MAX_STRING_CHARACTERS:,} characters"
            raise MtprepError(message, line=line_number)
        yield normalized_line + "\n"


def load_catalog(lines: Iterable[str]) -> polib.POFile:
    """Parse the `lines` of a PO file. Its charset header is ignored, because they are decoded."""
    with tempfile.TemporaryDirectory() as directory:
        # Given a string instead of a file, polib would also end a line at U+2028 and the like.
        path = Path(directory, "catalog.po")
        with path.open("w", encoding="utf-8") as file:
            file.writelines(_normalize_lines(limit_document_size(lines)))
        try:
            return polib.pofile(str(path), encoding="utf-8")
        except OSError as error:
            if not (location := re.search(r"\(line (\d+)\)", str(error))):
                raise
            message = "is not valid PO: expected msgctxt, msgid and msgstr, in that order"
            raise MtprepError(message, line=int(location[1])) from error


class EntryLocation(NamedTuple):
    """The line indices of a PO entry: its first statement, its first msgstr, and its end."""

    start: int
    msgstr_start: int
    end: int


def locate_entries(lines: Iterable[str]) -> list[EntryLocation]:
    """Locate the header and each entry, except obsolete ones, in the valid PO `lines`."""
    locations: list[EntryLocation] = []
    start: int | None = None
    for index, line in enumerate(lines):
        if not (statement := _STATEMENT.fullmatch(_normalize_line(line, index + 1))):
            continue
        keyword = statement[1] or ""
        if keyword in ("msgctxt", "msgid") and start is None:
            start = index
        elif start is not None and keyword.startswith("msgstr"):
            locations.append(EntryLocation(start, index, index + 1))
            start = None
        elif start is None and locations:
            locations[-1] = locations[-1]._replace(end=index + 1)
    return locations


def _pair_plural_forms(entry: polib.POEntry) -> list[tuple[str, str]]:
    forms = [form for _, form in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
    if not entry.msgid_plural:
        return [(entry.msgid, forms[0])]
    if any(forms[1:]):
        return [(entry.msgid, forms[0]), (entry.msgid_plural, forms[1])]
    # One form translates both, unless it has the count that a singular such as "One file" lacks.
    singular_count, plural_count, form_count = (
        len(_PLACEHOLDER.findall(text)) for text in (entry.msgid, entry.msgid_plural, forms[0])
    )
    if singular_count < plural_count == form_count:
        return [(entry.msgid_plural, forms[0])]
    if forms[0] and singular_count == form_count < plural_count:
        return [(entry.msgid, forms[0]), (entry.msgid_plural, "")]
    return [(entry.msgid, forms[0]), (entry.msgid_plural, forms[0])]


def read_po_units(lines: Iterable[str]) -> Iterator[TranslationUnit]:
    """Yield a unit for each message and plural in the PO `lines`. Contexts are not included."""
    catalog = load_catalog(lines)
    languages = (catalog.metadata.get("Language", ""),)
    for entry in catalog:
        if not entry.msgid:
            continue  # The header of a concatenated catalog.
        for source, target in _pair_plural_forms(entry):
            yield TranslationUnit(
                entry.linenum or 1, source, target, entry.fuzzy, bool(entry.obsolete), languages
            )
