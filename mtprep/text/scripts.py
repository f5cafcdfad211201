"""Distinguishing English lines from Myanmar lines by their scripts."""

import re
from collections.abc import Iterable

import regex

from mtprep.text import MYANMAR
from mtprep.text.english.spans import EMAIL, URL
from mtprep.text.normalization.spelling import SpaceMode, canonicalize_text

_MYANMAR_LETTER = regex.compile(rf"(?V1)[[{MYANMAR}]&&[\p{{L}}\u104c-\u104f]]")
_LATIN_LETTER = regex.compile(r"\p{Latin}")
_NON_LATIN_LETTER = regex.compile(r"(?V1)[\p{L}--\p{Latin}--\p{Common}]")
_WORD = re.compile(r"[^\W\d_]+")
# A lower-case word after another word, or a word that ends a sentence.
_ENGLISH_PHRASE = re.compile(r"[A-Za-z],? [a-z]+(?![^\s,.?!'])|[a-z]{2} ?[.?!]\s*$")
_ACRONYM = re.compile(r"[A-Z]{1,6}")

# An English sentence may quote a Myanmar phrase that has more letters than the rest of it.
_MAX_NON_LATIN_RATIO = 2


def has_myanmar_letter(text: str) -> bool:
    """Whether `text` contains a letter of the Myanmar script."""
    return bool(_MYANMAR_LETTER.search(text))


def has_latin_letter(text: str) -> bool:
    """Whether `text` contains a letter of the Latin script."""
    return bool(_LATIN_LETTER.search(text))


def is_plausible_english(line: str) -> bool:
    """Whether `line` is in the Latin script, except for a few foreign words, or has no letters."""
    if line.isascii() or not _NON_LATIN_LETTER.search(line):
        return True
    non_latin_count, latin_count = (
        len(_NON_LATIN_LETTER.findall(line)),
        len(_LATIN_LETTER.findall(line)),
    )
    return non_latin_count <= _MAX_NON_LATIN_RATIO * latin_count


def is_plausible_myanmar(line: str) -> bool:
    """Whether `line` has a Myanmar letter, or has nothing that needs translation.

    Numbers, URLs, e-mail addresses and a single acronym are written the same in both languages.
    """
    if has_myanmar_letter(line):
        return True
    joined = canonicalize_text(line, SpaceMode.IGNORE)  # Text spaced by syllable has "B B C".
    words = _WORD.findall(URL.sub(" ", EMAIL.sub(" ", joined)).replace(".", ""))
    return not words or bool(_ACRONYM.fullmatch(" ".join(words)))


def detect_pair_languages(first_side: str, second_side: str) -> tuple[str, str] | None:
    """Return the language ("en" or "my") of `first_side` and of `second_side` of a pair.

    Returns None if a side has no Latin or Myanmar letter.
    """
    if not all(
        has_myanmar_letter(side) or has_latin_letter(side) for side in (first_side, second_side)
    ):
        return None
    is_myanmar = [has_myanmar_letter(line) for line in (first_side, second_side)]
    if all(is_myanmar):
        is_myanmar = [not is_plausible_english(line) for line in (first_side, second_side)]
    return "my" if is_myanmar[0] else "en", "my" if is_myanmar[1] else "en"


def detect_language(lines: Iterable[str]) -> str | None:
    """Return the majority language of `lines`, "en" or "my", or None if there is a tie.

    Names, acronyms, single letters, numbers and addresses occur in both languages, and do not
    count.
    """
    english_count = myanmar_count = 0
    for line in lines:
        if myanmar_letters := set(_MYANMAR_LETTER.findall(line)):
            myanmar_count += len(myanmar_letters) > 1 and not is_plausible_english(line)
        elif _ENGLISH_PHRASE.search(line):
            english_count += 1
    if english_count == myanmar_count:
        return None
    return "en" if english_count > myanmar_count else "my"
