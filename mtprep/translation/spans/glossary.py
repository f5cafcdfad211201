"""Glossaries: required translations, and terms that stay untranslated."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, partial

import regex

from mtprep.corpus.parallel.delimited import read_delimited
from mtprep.errors import MtprepError, add_error_location
from mtprep.factors import unescape
from mtprep.files import StrPath, get_display_name, join_lines, split_lines
from mtprep.files.reading import read_file_text
from mtprep.text import MYANMAR
from mtprep.text.forms.entities import decode_entities
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.syllables import syllables
from mtprep.text.zawgyi.documents import convert_zawgyi_lines
from mtprep.translation.spans.model import Span, SpanType

# A file, or a mapping from each term to its equivalent in the other language, or to None.
type GlossarySource = StrPath | Mapping[str, str | None]

MAX_TERMS = 1_000_000
MAX_TERM_LENGTH = 500
_SAMPLE_LINE_COUNT = 1000
_MAX_HEADER_ROWS = 5  # A title may precede the header.

# Terms are compared unit by unit, without spaces. Myanmar has no word delimiter, so each of its
# characters is a unit, and the ends of a match are checked afterwards.
_UNIT = regex.compile(
    rf"(?V1)&(?:[a-z]+|#[0-9]+);|[[\p{{L}}\p{{M}}\d]--[{MYANMAR}]]++(?:['’]t\b)?|[^\s\p{{Cf}}]"
)
_MYANMAR_CHARACTER = re.compile(f"[{MYANMAR}]")
_HEADER_CELL = re.compile(
    r"(?i)(?:english|myanmar|burmese|en|eng|my|mya|mm|source|target|term|translation|မြန်မာ(?:စာ|ဘာသာ)?)"
    r"(?:[-_ ](?:[a-z]{2}|term|text))?"
)
# A tagger may join a name of this many syllables to the next word, and it rarely occurs by chance.
_MIN_UNAMBIGUOUS_SYLLABLES = 3


def _get_unit_key(unit: str) -> str:
    return (unescape(unit) if unit[0] == "&" else unit).casefold().replace("’", "'")


def _order_terms(cells: list[str]) -> tuple[str, str]:
    """Return the English and the Myanmar of an entry. An untranslated term is both."""
    if len(cells) > 2:
        raise MtprepError(
            f"expected two columns, English and Myanmar, got {len(cells)}. "
            "Quote a term that has the delimiter, or add a header if the others are notes"
        )
    for cell in cells:
        if len(cell) > MAX_TERM_LENGTH:
            raise MtprepError(f"has a term of {len(cell):,} characters, over {MAX_TERM_LENGTH}")
    first, second = sorted((cells[0], cells[-1]), key=lambda c: bool(_MYANMAR_CHARACTER.search(c)))
    if len(cells) == 1 and _MYANMAR_CHARACTER.search(first) and re.search("[A-Za-z]", first):
        raise MtprepError(f"expected a tab or a comma between the terms, got {first[:60]!r}")
    return first, second


def _find_term_columns(cells: list[str]) -> list[int]:
    """Return the indices of the two term columns if `cells` is a header, or else an empty list."""
    columns = [index for index, cell in enumerate(cells) if _HEADER_CELL.fullmatch(cell)][:2]
    names = [cells[index].lower() for index in columns]
    # "Myanmar" beside its own translation is a term.
    is_header = len(columns) == 2 and ("".join(names).isascii() or "english" in names)
    return columns if is_header else []


def _read_rows(path: StrPath) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the non-empty cells of each entry in the file `path`."""
    name = get_display_name(path)
    lines = convert_zawgyi_lines(name, split_lines(decode_entities(read_file_text(path))), None)
    lines = split_lines(canonicalize_text(join_lines(lines)))
    # A tab is preferred unless it is much rarer, since a term may have a comma.
    counts = {delimiter: sum(delimiter in line for line in lines) for delimiter in "\t,;"}
    counts["\t"] *= 2
    with add_error_location(name):
        rows = [
            (line_number, [" ".join(cell.split()) for cell in cells])
            for line_number, cells in read_delimited(
                lines, lines[:_SAMPLE_LINE_COUNT], max(counts, key=counts.__getitem__)
            )
        ]
    columns: list[int] = []
    for index, (_, cells) in enumerate(rows[:_MAX_HEADER_ROWS]):
        if columns := _find_term_columns(cells):
            rows = rows[index + 1 :]
            break
    for line_number, cells in rows:
        terms = [cells[column] for column in columns if column < len(cells)] if columns else cells
        if any(terms) and not cells[0].startswith(("# ", "sep=")):
            yield line_number, list(filter(None, terms))


def _read_entries(source: GlossarySource) -> Iterator[tuple[str, str]]:
    if isinstance(source, Mapping):
        for term, translation in source.items():
            if not (isinstance(term, str) and term.strip() and isinstance(translation, str | None)):
                raise MtprepError(
                    f"glossary must map a term to a string or None, got {term!r}: {translation!r}"
                )
            cells = [
                " ".join(canonicalize_text(cell or "").split()) for cell in (term, translation)
            ]
            yield _order_terms(list(filter(None, cells)) or [term])
        return
    if not isinstance(source, str | os.PathLike):
        raise MtprepError(f"glossary must be a path or a mapping, got {type(source).__name__}")
    name, entry_count = get_display_name(source), 0
    for entry_count, (line_number, cells) in enumerate(_read_rows(source), 1):
        with add_error_location(name, line_number):
            if entry_count > MAX_TERMS:
                raise MtprepError(f"is over the limit of {MAX_TERMS:,} terms")
            entry = _order_terms(cells)
        yield entry
    if not entry_count:
        raise MtprepError("has no terms", name)


def _find_syllable_boundaries(line: str) -> set[int]:
    boundaries, end = set(), 0
    for syllable in syllables(line, zawgyi=False):
        if (start := line.find(syllable, end)) >= 0:
            end = start + len(syllable)
            boundaries |= {start, end}
    return boundaries


class Glossary:
    """The terms of `source`, for translating from `source_language`."""

    def __init__(self, source: GlossarySource, source_language: str) -> None:
        # By the unit keys of each term, its targets. An empty target copies the matched text.
        self._targets: dict[tuple[str, ...], dict[str, None]] = {}
        lengths: dict[str, set[int]] = {}
        for english, myanmar in _read_entries(source):
            term, target = (english, myanmar) if source_language == "en" else (myanmar, english)
            if key := tuple(map(_get_unit_key, _UNIT.findall(term))):
                self._targets.setdefault(key, {})["" if target == term else target] = None
                lengths.setdefault(key[0], set()).add(len(key))
        self._lengths = {unit: sorted(values, reverse=True) for unit, values in lengths.items()}

    def _match_terms(self, line: str, is_tokenized: bool) -> Iterator[Span]:
        units = list(_UNIT.finditer(line))
        keys = tuple(_get_unit_key(unit[0]) for unit in units)
        for index, key in enumerate(keys):
            for length in self._lengths.get(key, ()):
                targets = self._targets.get(keys[index : index + length])
                if targets and index + length <= len(keys):
                    start, end = units[index].start(), units[index + length - 1].end()
                    if "" not in targets:
                        yield Span(start, end, tuple(targets))
                    else:
                        text = unescape(line[start:end]) if is_tokenized else line[start:end]
                        yield Span(start, end, (text,), SpanType.VERBATIM)

    def find_spans(
        self, line: str, find_word_boundaries: Callable[[str], Collection[int]] | None
    ) -> Iterable[Span]:
        """Yield the occurrences of terms in `line`, as whole words in any case.

        `find_word_boundaries` segments raw Myanmar. It is None if `line` is escaped tokens.
        """
        get_syllable_boundaries = cache(partial(_find_syllable_boundaries, line))
        get_word_boundaries = find_word_boundaries and cache(partial(find_word_boundaries, line))

        def is_boundary(offset: int, term: str) -> bool:
            context = line[max(offset - 1, 0) : offset + 1]
            if len(context) < 2 or offset == 0 or " " in context:
                return True
            if get_word_boundaries is None:
                return False
            if not all(map(_MYANMAR_CHARACTER.match, context)):
                return True
            if offset not in get_syllable_boundaries():
                return False
            is_long = len(syllables(term, zawgyi=False)) >= _MIN_UNAMBIGUOUS_SYLLABLES
            return is_long or offset in get_word_boundaries()

        for span in self._match_terms(line, find_word_boundaries is None):
            term = line[span.start : span.end]
            if is_boundary(span.start, term) and is_boundary(span.end, term):
                yield span
