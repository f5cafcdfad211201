"""Hiding placeholders, file names and paths from the Myanmar tagger, which would split them."""

import re

from mtprep.factors import escape
from mtprep.text import protected

# A run of ASCII with a character that every such code has. Runs are rare, and quick to find.
_CANDIDATE = re.compile(r"[!-~](?<![!-~].)(?=[!-~]*?(?<=[%${^_@/\\.])[!-~])[!-~]*+")
# The tagger keeps a URL or an e-mail address whole.
_CODE = re.compile(
    rf"(?:://|www\.).*|{protected.EMAIL}|(?P<code>{protected.PLACEHOLDER}|{protected.ADDRESS})"
)
_MASK_PREFIX = "Zqxjmask"
_MASK = re.compile(rf"{_MASK_PREFIX}([0-9]+)x".encode())


def mask_codes(text: str) -> tuple[str, list[str]]:
    """Return `text` with a numbered Latin word for each code, and the codes."""
    codes: list[str] = []

    def mask_code(match: re.Match[str]) -> str:
        if not match["code"]:
            return match[0]
        codes.append(match[0])
        return f" {_MASK_PREFIX}{len(codes) - 1}x "

    if _MASK_PREFIX in text:  # It could not be told from a mask.
        return text, codes
    return _CANDIDATE.sub(lambda run: _CODE.sub(mask_code, run[0]), text), codes


def restore_codes(tokens: bytes, codes: list[str]) -> bytes:
    """Return the escaped UTF-8 `tokens` of a result of `mask_codes`, with its `codes`."""
    if not codes:
        return tokens
    return _MASK.sub(lambda mask: escape(codes[int(mask[1])]).encode(), tokens)
