"""Recognising text that was decoded or saved in the wrong encoding."""

import re

# The first bytes of the UTF-8 of Myanmar, general punctuation, U+FFFD, the BOM and emoji.
_UTF8_PREFIXES = [b"\xe1\x80", b"\xe1\x81", b"\xe2\x80", b"\xef\xbf", b"\xef\xbb", b"\xf0\x9f"]
_LEGACY_ENCODINGS = ["latin-1", "cp1252", "cp1250", "cp1251", "cp437", "cp850", "mac-roman"]
_CONTINUATIONS = "\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore")
_MOJIBAKE = re.compile(
    "|".join(
        [
            *(
                re.escape(prefix.decode(name, "replace"))
                for prefix in _UTF8_PREFIXES
                for name in _LEGACY_ENCODINGS
            ),
            f"(?<![A-Z]{{2}})[ÂÃ][{_CONTINUATIONS}]|(?<=[a-z])[ÄÅ][{_CONTINUATIONS}]",
            "[a-z]√[©®†°±≥∂º§ß]|\ufffd|[\ue000-\uf8ff]{3}",
        ]
    )
)
_QUESTION_MARKS = re.compile(r"\?+")
# A replaced apostrophe or accented letter, unlike a URL's query; or replaced spaced letters.
_REPLACEMENT_MARKS = re.compile(r"\?(?:(?<=[A-Za-z]\?)[a-z](?![^ =]{0,40}=)| \? \? \?)")
_MAX_EMPHATIC_RUN = 4


def has_mojibake(line: str) -> bool:
    """Whether `line` has U+FFFD, or UTF-8 that was decoded as a single-byte encoding."""
    return bool(_MOJIBAKE.search(line))


def has_replaced_characters(line: str) -> bool:
    """Whether `line` has question marks that replace characters, and are not punctuation."""
    if "??" not in line:
        return bool(_REPLACEMENT_MARKS.search(line))
    for run in _QUESTION_MARKS.finditer(line):
        start, end = run.span()
        if end - start == 1:
            continue
        follows_word = start > 0 and not line[start - 1].isspace()
        precedes_word = line[end : end + 1].isalpha() or "\u102b" <= line[end : end + 1] <= "\u103e"
        is_final = start > 0 and end >= len(line.rstrip(" !\"'”’)။"))
        ends_sentence = follows_word and not line[end : end + 2].lstrip().islower()
        if end - start > _MAX_EMPHATIC_RUN or precedes_word or not (ends_sentence or is_final):
            return True
    return False
