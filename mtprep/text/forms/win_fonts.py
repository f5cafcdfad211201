"""Recognising Burmese typed in a Win font, which draws Myanmar glyphs for Latin characters.

A line is recognised if its Latin tokens parse as Burmese syllables in the Win Innwa layout, and
have sequences that are common in Burmese and rare in English and in code.
"""

import re
from collections.abc import Sequence

WIN_FONT_MESSAGE = "is typed in a Win font, which mtprep does not convert. Convert it to Unicode"

_CONSONANT = r"""[uc*CipqZnñ#X!¡Pwx'"eEyzAbr,&½v0o\[VtO{ÚÓó]"""
# Subscript consonants and rare ligatures are on the code points above ASCII.
_SUBSCRIPT = r"[\xa2-\xbc\xbe-\xff|@$]"
_FINAL = rf"{_CONSONANT}[hUY]?f"
# In visual order: the vowel e and the medial ra precede the consonant.
_SYLLABLE = (
    rf"(?>a?[jMNB`~<>]?{_CONSONANT}{_SUBSCRIPT}?F?[sGSRQWTI]{{0,3}}"
    rf"(?:[dDJH][sGSI]?[kKlL]?|[kKlL][dH]?|[mg]f?|:)?F?(?:{_FINAL}(?:sm|[kK])?)?[hUY]?;?"
    rf"(?:{_FINAL}){{0,2}})"
)
_TOKEN = re.compile(rf"(?:4if;|{_SYLLABLE}|[1-9%íü/?\\\]}}().\-^])++")
# Sequences that English and code have too: a final consonant ("elif"), a mark ("newDef") or a
# tone ("sum;").
_WEAK_PATTERN = re.compile("[uipnweyr]f|[a-z,&*][GSJHDF]|[mgDlkJf];")
# Sequences that are frequent only in Burmese: tones, vowels, medials and whole syllables.
_STRONG_PATTERN = re.compile(
    r"[mgDlkJf];(?=[a-z&/])|(?:bl|[vsGp]m|mif|[yu]D);|[DJ][h/]|d[kK]|[kK][dH]|[m,]f"
    r"|[GS](?:[ie]f|[mkDJ])|[*o]F|yg|jzpf|jr[ei]f|jyef|onf\b"
)
_ADDRESS = re.compile(r"://|www\.|\w@\w+\.[a-z]")
_LATIN_RUN = re.compile(r"[!-~\xa1-\xff]+")
_LETTER = re.compile("[A-Za-z]")

_MAX_LINE_LENGTH = 2000
_MIN_MATCH_COUNT = 2
_MAX_CHARACTERS_PER_MATCH = 14
# Of the Latin text. The lower fraction applies with many matches, to allow for English names.
_MIN_PARSED_FRACTION, _MIN_MIXED_PARSED_FRACTION = 0.8, 0.4
_HIGH_MATCH_COUNT = 4


def is_win_font_line(line: str) -> bool:
    """Return whether most of the Latin text at the start of `line` is Burmese in a Win font."""
    if not _STRONG_PATTERN.search(line, 0, _MAX_LINE_LENGTH):
        return False
    tokens = [
        token
        for token in _LATIN_RUN.findall(line, 0, _MAX_LINE_LENGTH)
        if _LETTER.search(token) and not _ADDRESS.search(token)
    ]
    parsed = " ".join(filter(_TOKEN.fullmatch, tokens))
    if not (matches := _STRONG_PATTERN.findall(parsed)):
        return False
    has_many_matches = len(set(matches)) >= _HIGH_MATCH_COUNT
    min_fraction = _MIN_MIXED_PARSED_FRACTION if has_many_matches else _MIN_PARSED_FRACTION
    if len(parsed) < min_fraction * len(" ".join(tokens)):
        return False
    matches += _WEAK_PATTERN.findall(_STRONG_PATTERN.sub(" ", parsed))
    is_dense = len(parsed) <= _MAX_CHARACTERS_PER_MATCH * len(matches)
    return is_dense and len(set(matches)) >= _MIN_MATCH_COUNT


def is_win_font_text(lines: Sequence[str]) -> bool:
    """Return whether most of the non-empty `lines` are in a Win font."""
    return 2 * sum(map(is_win_font_line, lines)) > sum(map(bool, lines))
