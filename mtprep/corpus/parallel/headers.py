"""Detection of a table's header row, and interpretation of its column names."""

import re

from mtprep.corpus.parallel import Record
from mtprep.languages import LANGUAGES
from mtprep.text.scripts import has_myanmar_letter

_LANGUAGES_BY_NAME = {
    **dict.fromkeys(("en", "eng", "english", "အင်္ဂလိပ်", "အင်္ဂလိပ်စာ", "အင်္ဂလိပ်ဘာသာ"), "en"),
    **dict.fromkeys(("my", "mya", "bur", "mm", "myanmar", "burmese"), "my"),
    **dict.fromkeys(("မြန်မာ", "မြန်မာစာ", "မြန်မာဘာသာ", "ဗမာ"), "my"),
}
_SENTENCE_ROLES = {"input", "original", "phrase", "sentence", "text"}
_SOURCE_ROLES, _TARGET_ROLES = {"source", "src"}, {"target", "tgt", "trg"}
# Maps a word in one column's name to the words that may name the other side. "source" often names
# the provenance of a pair, so it counts only with "target".
_OPPOSITE_ROLES = {
    **dict.fromkeys(_TARGET_ROLES, _SOURCE_ROLES | _SENTENCE_ROLES),
    **dict.fromkeys(_SOURCE_ROLES | _SENTENCE_ROLES, _TARGET_ROLES | {"output", "translation"}),
    **dict.fromkeys(("output", "translation"), _SENTENCE_ROLES),
}
_METADATA_NAMES = {
    *("id", "url", "note", "notes", "comment", "comments", "score", "length", "lang", "language"),
    *(
        "author",
        "category",
        "date",
        "domain",
        "label",
        "license",
        "origin",
        "provenance",
        "context",
        "description",
        "split",
    ),
}
_WORD = re.compile("[a-z]+|[\u1000-\u103f]+")
# Language, optional script, and region, as in ms-Latn-MY. Only the primary subtag names the
# language.
_LANGUAGE_TAG = re.compile(
    r"(?<![a-z])(?!src|tgt|trg|col|ref)([a-z]{2,3})(?:[-_](?!text)[a-z]{4})?[-_][a-z]{2}(?![a-z])"
)
_MAX_NAME_LENGTH = 40
_MAX_UNKNOWN_NAME_WORDS = 3
_MAX_TITLE_ROWS = 20


def _split_name(name: str) -> set[str]:
    if len(name) > _MAX_NAME_LENGTH:
        return set()
    return set(_WORD.findall(_LANGUAGE_TAG.sub(r"\1", name.lower())))


def is_metadata_name(name: str) -> bool:
    """Return whether the column `name` denotes metadata, such as an id or a URL."""
    return not _METADATA_NAMES.isdisjoint(_split_name(name))


def parse_language(name: str) -> str | None:
    """Return "en", "my" or None for a `name` such as "my-MM" or "English text"."""
    words = set() if is_metadata_name(name) else _split_name(name)
    languages = {_LANGUAGES_BY_NAME[word] for word in words & _LANGUAGES_BY_NAME.keys()}
    return languages.pop() if len(languages) == 1 else None


def is_name_pair(name: str, other_name: str) -> bool:
    """Return whether `name` and `other_name` are two sides, like "input" and "output"."""
    words = _split_name(name)
    return any(words & _OPPOSITE_ROLES.get(word, set()) for word in _split_name(other_name))


def is_decisive_name(name: str, other_name: str) -> bool:
    """Return whether `name` has only language or role words, apart from those in `other_name`.

    Columns named "en_title", "source_name" or just "source" may hold metadata, not the sentence.
    """
    words = _split_name(name) - _split_name(other_name)
    return words != {"source"} and words <= _LANGUAGES_BY_NAME.keys() | _OPPOSITE_ROLES.keys()


def _has_sentence_ending(cell: str) -> bool:
    return cell.endswith((".", "?", "!", "။"))


def _is_header_candidate(cells: list[str]) -> bool:
    """Return whether `cells` may be a header. With Myanmar, it must name both languages."""
    myanmar_cells = list(filter(has_myanmar_letter, cells))
    if myanmar_cells:
        names = (
            cell for cell in cells if cell in myanmar_cells or cell.lower() in _LANGUAGES_BY_NAME
        )
        languages = set(map(parse_language, names))
        if not languages.issuperset(LANGUAGES):
            return False
    return len(set(cells) - {""}) > 1 and not any(map(_has_sentence_ending, cells))


def _has_known_names(cells: list[str]) -> bool:
    known_words = _LANGUAGES_BY_NAME.keys() | _OPPOSITE_ROLES.keys()
    return sum(not known_words.isdisjoint(_split_name(cell)) for cell in cells) > 1


def _is_pair(cells: list[str]) -> bool:
    has_two_cells = sum(map(bool, cells)) > 1
    return has_two_cells and any(map(has_myanmar_letter, cells)) and not _is_header_candidate(cells)


def find_header(records: list[Record], is_grid: bool) -> tuple[list[str], int]:
    """Return the header in `records` (or []), and the count of records before the first pair.

    is_grid: whether every record has all the columns, as in a worksheet.
    """
    rows = [cells for _, cells in records[:_MAX_TITLE_ROWS]]
    rows = rows[: next((index for index, cells in enumerate(rows) if _is_pair(cells)), 1)]
    candidates = [index for index, cells in enumerate(rows) if _is_header_candidate(cells)]
    for index in candidates:
        if _has_known_names(rows[index]):
            return rows[index], index + 1
    # In a grid, a title is a row with one value.
    unpadded_rows = [list(filter(None, cells)) for cells in rows] if is_grid else rows
    # Unknown names could be an untranslated pair, so they must be short and follow no sentence.
    for index in reversed(candidates):
        is_short = all(len(cell.split()) <= _MAX_UNKNOWN_NAME_WORDS for cell in rows[index])
        preceding_cells = (
            cell for cells in unpadded_rows[:index] if len(cells) > 1 for cell in cells
        )
        if is_short and not any(map(_has_sentence_ending, preceding_cells)):
            return rows[index], index + 1
    # A title has no delimiter, but a pair with an empty side has one.
    is_title = [len(cells) == 1 and not _has_sentence_ending(cells[0]) for cells in unpadded_rows]
    return [], is_title.index(False) if False in is_title else len(rows)
