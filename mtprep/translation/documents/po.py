"""Translating a PO catalog. Only the header, and the flags and msgstr of new entries, change."""

import re
from bisect import bisect_left
from collections.abc import Iterator

import polib

from mtprep.documents.po import EntryLocation, load_catalog, locate_entries
from mtprep.errors import MtprepError
from mtprep.files import join_lines
from mtprep.translation.documents import (
    Languages,
    TranslateMessages,
    join_parts,
    validate_language_tag,
)
from mtprep.translation.documents.interface import create_message, translate_interface_messages

_FORM_COUNTS = {"my": 1, "en": 2}
_PLURAL_FORMS = {1: "nplurals=1; plural=0;", 2: "nplurals=2; plural=(n != 1);"}
# Translators put their names in these entries.
_CREDIT_IDS = ("translator-credits", "translator_credits", "Your names", "Your emails")


def _is_translated(entry: polib.POEntry) -> bool:
    return bool(entry.msgstr or any(entry.msgstr_plural.values()))


def _format_string(keyword: str, text: str) -> list[str]:
    """Return the lines of the statement `keyword`, with a line for each line of `text`."""
    lines = [f'"{polib.escape(line)}"' for line in re.findall(r"[^\n]*\n|[^\n]+", text)]
    return [f"{keyword} {lines[0]}"] if len(lines) == 1 else [f'{keyword} ""', *lines]


def _update_metadata(catalog: polib.POFile, language: str) -> int:
    """Set the header of `catalog` for `language`, and return its number of plural forms."""
    metadata = catalog.metadata
    translated = [entry for entry in catalog if _is_translated(entry) and not entry.obsolete]
    if translated:
        validate_language_tag("Language", metadata.get("Language", ""), language)
    if not translated or not metadata.get("Language"):
        metadata["Language"] = language
    metadata.setdefault("MIME-Version", "1.0")
    metadata["Content-Type"] = "text/plain; charset=UTF-8"
    metadata["Content-Transfer-Encoding"] = "8bit"
    # The header must agree with the existing translations, which may repeat the one form.
    existing_counts = [len(entry.msgstr_plural) for entry in translated if entry.msgid_plural]
    form_count = max(existing_counts, default=0) or _FORM_COUNTS[language]
    declared = re.search(r"nplurals\s*=\s*(\d+)", metadata.get("Plural-Forms", ""))
    if not (existing_counts and declared and declared[1] == str(form_count)):
        default = f"nplurals={form_count}; plural=0;"
        metadata["Plural-Forms"] = _PLURAL_FORMS.get(form_count, default)
    return form_count


def _list_sources(entry: polib.POEntry, form_count: int) -> dict[str, str]:
    """Return the source text of each msgstr keyword of `entry`."""
    if not entry.msgid_plural:
        return {"msgstr": entry.msgid}
    return {
        f"msgstr[{index}]": entry.msgid if index == 0 and form_count > 1 else entry.msgid_plural
        for index in range(form_count)
    }


def _mark_fuzzy(lines: list[str], entry: polib.POEntry, location: EntryLocation) -> tuple[int, str]:
    """Return the index of the line that gets the fuzzy flag of `entry`, and its new text."""
    comment_indices = range(max((entry.linenum or 0) - 1, 0), location.start)
    for index in reversed(comment_indices):
        if (comment := lines[index].strip()).startswith("#,"):
            return index, f"#, fuzzy, {comment[2:].strip()}".rstrip(", ")
    previous_ids = (index for index in comment_indices if lines[index].lstrip().startswith("#|"))
    index = next(previous_ids, location.start)
    return index, f"#, fuzzy\n{lines[index]}"


def _pair_locations(
    catalog: polib.POFile, locations: list[EntryLocation]
) -> Iterator[tuple[polib.POEntry, EntryLocation]]:
    starts = [location.start for location in locations]
    for entry in catalog:
        if entry.obsolete:
            continue
        index = bisect_left(starts, (entry.linenum or 0) - 1)
        if index == len(starts):
            raise MtprepError("is not valid PO: expected msgstr after msgid", line=entry.linenum)
        yield entry, locations[index]


def translate_po(
    lines: list[str], languages: Languages, translate_messages: TranslateMessages
) -> str:
    """Return the PO `lines` with a fuzzy translation in each untranslated entry."""
    catalog, locations = load_catalog(lines), locate_entries(lines)
    form_count = _update_metadata(catalog, languages.target)
    entries = list(_pair_locations(catalog, locations))
    pending = [
        (entry, location, _list_sources(entry, form_count))
        for entry, location in entries
        if entry.msgid and entry.msgid not in _CREDIT_IDS and not _is_translated(entry)
    ]
    messages = [
        create_message(location.start + 1, [source], entry.flags)
        for entry, location, sources in pending
        for source in sources.values()
    ]
    translations = map(join_parts, translate_interface_messages(messages, translate_messages))
    output: list[str | None] = list(lines)

    def replace_msgstr(location: EntryLocation, new_lines: list[str]) -> None:
        _, start, end = location
        output[start:end] = ["\n".join(new_lines), *[None] * (end - start - 1)]

    for entry, location, sources in pending:
        statements = (_format_string(keyword, next(translations)) for keyword in sources)
        replace_msgstr(location, [line for statement in statements for line in statement])
        if not entry.fuzzy:
            index, output[index] = _mark_fuzzy(lines, entry, location)
    fields = "".join(f"{name}: {value}\n" for name, value in catalog.metadata.items())
    header = _format_string("msgstr", fields)
    if header_locations := set(locations).difference(location for _, location in entries):
        replace_msgstr(min(header_locations), header)
    else:
        output[:0] = ['msgid ""', *header, ""]
    return join_lines(line for line in output if line is not None)
