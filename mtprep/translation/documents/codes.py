"""Finding the placeholders, tags and entities in the text of a message."""

import regex

from mtprep.text.forms.entities import decode_entities
from mtprep.translation.documents import Code, Parts

_TAG = r"""
    <(?P<end>/)?(?P<name>[A-Za-z][\w:-]*+|\d++(?=/?>))
    (?:[\s.](?:"[^"<]*+"|[^<>])*?)?(?P<empty>/)?>
"""
_ENTITY = r"&(?:\#\d{1,8}|\#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][\w.-]{0,40}+);"
# Arguments are numbered or named, or else consumed in order.
_PRINTF = r"""
    %(?:\d++\$|\([^()\s]*+\)|<\w++>(?=[a-z])|(?P<ordered>))
    [-+\#0'I,{space}]*+(?:\d++|\*(?:\d++\$)?)?(?:\.(?:\d++|\*(?:\d++\$)?)?)?
    (?:(?:hh|ll|[hlLjzZq]|t)?[A-Za-z@]|<PRI\w++>)
"""
# Qt, Ruby, shell, and the brace formats of Python, Java and ICU, which nest up to four levels.
_BRACES = r"\{(?:[^{}]++|" * 4 + r"(?!)" + r")*+\}" * 4
_OTHER_PLACEHOLDER = rf"""
    %% | %L?\d++ | \$\d\b(?![.,]\d) | \$[A-Za-z_][A-Za-z0-9_]*+ | \$\([\w.]++\)
  | (?P<ordered>)(?:\{{(?:[:!][^{{}}]*+)?\}}) | [%$]?{_BRACES} | (?P<ordered>)[{{}}]
"""
_UNNUMBERED = regex.compile(r"%(?!\d++\$|\().|\{\}")
_LETTER = regex.compile(r"[\p{L}'’]")
_VOID_ELEMENTS = ("br", "hr", "img", "wbr")


def compile_code_pattern(*patterns: str) -> regex.Pattern[str]:
    """Compile a pattern that matches the verbose `patterns`, and then tags and entities.

    A match of the group "ordered", "prefix" or "separator" gives a code that property.
    """
    return regex.compile("|".join([*patterns, _TAG, _ENTITY]), regex.VERBOSE)


# "50% done" has no directive, unless the message is declared to be a printf format.
INTERFACE_CODES = compile_code_pattern(_PRINTF.format(space=""), _OTHER_PLACEHOLDER)
PRINTF_CODES = compile_code_pattern("%%", _PRINTF.format(space=r"\x20"), _OTHER_PLACEHOLDER, "%")
ICU_SELECTION = r"\{\s*+\w++\s*+,\s*+(?:plural|selectordinal|select)\s*+,"
_ICU_CASE = r"\s*+(?:offset:\d++\s*+)?[=\w-]++\s*+\{"
ICU_CODES = compile_code_pattern(
    rf"(?P<separator>)(?:{ICU_SELECTION}{_ICU_CASE}|\}}(?:{_ICU_CASE})?)",
    r"\#",
    _PRINTF.format(space=""),
    _OTHER_PLACEHOLDER,
)
LISP_CODES = compile_code_pattern(r"(?P<ordered>)~(?:[-+\d,:@\#vV]|'.)*+(?s:.)")


def _create_code(match: regex.Match[str]) -> Code:
    groups = match.groupdict()
    if groups.get("separator") is not None:
        return Code(match[0], "separator")
    if groups.get("prefix") is not None:
        return Code(match[0], "prefix", is_ordered=True)
    # A tag or a brace may enclose an unnumbered argument, as in <a href="%s">.
    is_ordered = groups.get("ordered") is not None or bool(_UNNUMBERED.search(match[0], 1))
    name = (groups["name"] or "").lower()
    if name and not groups["empty"] and name not in _VOID_ELEMENTS:
        return Code(match[0], "end" if groups["end"] else "start", name, is_ordered)
    return Code(match[0], is_ordered=is_ordered)


def split_codes(text: str, code_pattern: regex.Pattern[str]) -> Parts:
    """Split `text` into the codes that `code_pattern` matches, and the text between them.

    An entity for a letter or an apostrophe is part of a word, so it remains text.
    """
    parts: Parts = []
    start = 0
    for match in code_pattern.finditer(text):
        if not _LETTER.fullmatch(decode_entities(match[0])):
            parts += [text[start : match.start()], _create_code(match)]
            start = match.end()
    return list(filter(None, [*parts, text[start:]]))


def pair_codes(parts: Parts) -> dict[Code, Code]:
    """Return the partner of each start and end code in `parts` that is properly nested."""
    partners: dict[Code, Code] = {}
    open_codes: list[Code] = []
    open_depths: dict[object, list[int]] = {}
    for code in parts:
        if isinstance(code, str):
            continue
        if code.role == "start":
            open_depths.setdefault(code.pair_key, []).append(len(open_codes))
            open_codes.append(code)
        elif code.role == "end" and (depths := open_depths.get(code.pair_key)):
            depth = depths[-1]
            partners[code], partners[open_codes[depth]] = open_codes[depth], code
            while len(open_codes) > depth:
                open_depths[open_codes.pop().pair_key].pop()
    return partners
