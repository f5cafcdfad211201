"""Replacing the inline codes of TMX and XLIFF, which stand for the original document's markup."""

import re
from collections.abc import Iterable

_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n\s*+")
# Codes that separate words, and codes that may occur inside a word.
_BREAKING_CODE = re.compile(
    r"(?i)[\t\n]|\\(?:[nt]|par|line|tab)\b|</?(?:w:)?(?:br|hr|p|div|li|t[dhr]|h[1-6]|tab)\b"
)
_INLINE_CODE = re.compile(r"(?i)</?(?:[abiu]|em|strong|span|font|su[bp]|wbr)\b|\xad|&shy;")
# XML text cannot contain NUL, so NUL marks a word break. Punctuation stays attached.
WORD_BREAK = "\0"
_REDUNDANT_BREAK = re.compile(r"(?<![^\s(\[“‘])\0++|(?<!\0)\0++(?![^\s.,;:!?)\]”’၊။])")


def is_word_break(code: str, is_placeholder: bool) -> bool:
    """Return whether the native markup `code` separates words.

    An unpaired code (`is_placeholder`) does, unless it is known to occur inside words.
    """
    return bool(_BREAKING_CODE.search(code) or (is_placeholder and not _INLINE_CODE.search(code)))


def join_segment(chunks: Iterable[str]) -> str:
    """Join `chunks` on one line. A WORD_BREAK between two words becomes a space."""
    text = "".join(chunks)
    if WORD_BREAK in text:
        text = re.sub("\0+", " ", _REDUNDANT_BREAK.sub("", text))
    return (_LINE_BREAK.sub(" ", text) if "\n" in text else text).strip()
