"""Undoing the escaping and tokenising of other tools: HTML references, and Moses's tokens."""

import html
import re
from html.entities import name2codepoint

# The HTML 4 names. HTML5 adds 2,000 that text does not use but typing errors match, such as &It;.
_NAMES = frozenset([*name2codepoint, "apos", "AMP", "GT", "LT", "QUOT"])
_REFERENCE = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9A-Fa-f]{1,6}|([A-Za-z][A-Za-z0-9]{1,7}));")
_CLITIC = r"(?:{0}(?:s|t|re|ve|ll|d|m|clock|S|T|RE|VE|LL|D|M)\b(?!{0})|n{0}t\b)"
_ESCAPED_CLITIC = re.compile(rf" (?<=[\w.] )(?={_CLITIC.format('&(?:apos|#39);')})")
_PLAIN_CLITIC = re.compile(rf" (?<=[\w.] )(?={_CLITIC.format("'")})")


def _decode_reference(reference: re.Match[str]) -> str:
    if reference[1] and reference[1] not in _NAMES:
        return reference[0]
    character = html.unescape(reference[0])
    return " " if character in ("\t", "\n", "\r", "\xa0") else character


def decode_entities(text: str) -> str:
    """Decode each reference once, so `&amp;lt;` gives `&lt;`. The number of lines is unchanged.

    Unlike `html.unescape`, this requires the semicolon, so `?a=1&copy=2` in a URL is unchanged.
    """
    return _REFERENCE.sub(_decode_reference, text) if "&" in text else text


def _join_plain_clitics(line: str) -> str:
    is_tokenized = line.rstrip().endswith((" .", " ?", " !"))
    return _PLAIN_CLITIC.sub("", line) if is_tokenized else line


def has_split_clitic(text: str) -> bool:
    """Whether `text` has a token such as `'s` or `&apos;t`."""
    return bool(_ESCAPED_CLITIC.search(text) or _PLAIN_CLITIC.search(text))


def restore_raw_text(text: str) -> str:
    """Decode references, and join the tokens that would otherwise be tokenised differently.

    `don &apos;t` becomes `don't`, and `well @-@ known` becomes `well-known`.
    """
    if "'" in text and _PLAIN_CLITIC.search(text):
        text = "\n".join(map(_join_plain_clitics, text.split("\n")))
    if "@" in text:
        text = text.replace(" @-@ ", "-")
    return decode_entities(_ESCAPED_CLITIC.sub("", text)) if "&" in text else text
