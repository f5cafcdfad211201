"""Composing letters with their combining accents (NFC), in scripts other than Myanmar."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from mtprep.text import MYANMAR

if TYPE_CHECKING:
    import regex

_ACCENT = rf"[\p{{M}}--[{MYANMAR}]]"
# Composing takes time quadratic in the number of marks. Unicode's stream-safe limit is 30.
MAX_ACCENTS = 30


@cache
def get_accented_character_pattern() -> regex.Pattern[str]:
    """Return the pattern of a character with its accents. Most runs never import `regex`."""
    import regex

    return regex.compile(rf"(?V1)[^\p{{M}}\n]{_ACCENT}{{1,{MAX_ACCENTS}}}+(?!{_ACCENT})")


def compose_accents(text: str) -> str:
    """Return `text` with each character that has at most MAX_ACCENTS accents in NFC."""
    if unicodedata.is_normalized("NFC", text):
        return text
    pattern = get_accented_character_pattern()
    return pattern.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)
