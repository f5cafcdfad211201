"""Finding protected spans: numbers, codes, placeholders, addresses and emoji."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import regex

from mtprep.factors import unescape
from mtprep.files import join_lines, split_lines
from mtprep.text import protected
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.protected import convert_digits
from mtprep.translation.spans.model import Span, SpanType

# Limited to ASCII in its host name, so that a Myanmar particle after a domain is not a part of it.
_URL = rf"(?=[A-Za-z0-9]{{1,16}}+://|[Ww]{{3}}\.)(?:[!-~]{{1,300}}?\.[a-z]{{2,}}+(?=[က-၏])|{protected.URL})"
_SPACED_PLACEHOLDER = (
    r"\{\{[^{}]{1,80}\}\}|\{%[^{}]{1,80}%\}|<%[^<>]{1,80}%>|`[^`]{1,300}`(?!\w)|<!--.{0,500}?-->"
    r"|\{[A-Za-z0-9_]{1,60}+,\ ?(?:number|date|time)[^{}]{0,40}\}"
)
_SINGLE = "|".join(
    (
        rf"(?<![A-Za-z0-9]){_URL}",
        protected.EMAIL,
        _SPACED_PLACEHOLDER,
        protected.PLACEHOLDER,
        protected.ADDRESS,
        protected.EMOJI,
        r"(?<![\w#&])#[A-Za-z][A-Za-z0-9_]++|&[A-Za-z]{2,8};(?<!&(?:amp|lt|gt|apos|quot);)",
        r"[A-Za-z]{0,30}(?i:zqxj)[A-Za-z]*+",  # Text that could be taken for a marker.
    )
)

_DIGIT = "[0-9၀-၉]"
_DIGITS = rf"{_DIGIT}++(?:(?:[.,:/–း-]|၊(?={_DIGIT}{{3}}(?!{_DIGIT}))){_DIGIT}++)*+"
_UNITS = (
    "(?i:[ap]m|[ap]\\.m)|[mk]?[gml]|mL|cm|mcg|cc|mph|kph|km2|m2|ft|in|lbs?|oz|hrs?|h|mins?|secs?|ms"
    "|yrs?|bn|k|x|[a-z]{4,}"
)
_CODE_TAIL = r"(?:[A-Za-z0-9၀-၉]|[.+-](?=[0-9၀-၉])|-(?=[A-Z]))*+(?:\++(?![\w(]))?"
_NUMBER = rf"""
    (?<![A-Za-z0-9၀-၉]|&\#)
    (?: (?P<code>
          (?:[A-Za-z]++(?=[0-9])|[A-Z]{{2,}}+[+-]|(?:Covid|covid)-|[A-Z]-){_DIGIT}{_CODE_TAIL}
        | [A-Z]{{2,}}+(?:-[A-Za-z]++){{1,3}}-{_DIGIT}{_CODE_TAIL}
        | {_DIGITS}(?!(?:st|nd|rd|th|s|{_UNITS})(?![A-Za-z0-9]))[A-Za-z]{_CODE_TAIL}
      )
      | (?P<number>
          (?:(?<![^\s(])[-−+.]|\({_DIGIT}{{2,4}}\)\ ?(?={_DIGIT}{{3}}))?
          {_DIGITS}
          (?: (?:\ {_DIGIT}(?=\ {_DIGIT}{{3}}))?  # The groups of a telephone number.
              (?:\ {_DIGIT}{{2,}}+(?:-{_DIGIT}++)*+(?![A-Za-z]|[.,:/]{_DIGIT}))++
            | \ {_DIGIT}/{_DIGIT}{{1,2}}+(?![/0-9၀-၉])
            | \ ?[¼-¾⅐-⅞]
          )?
        | [¼-¾⅐-⅞]
      ) (?:(?:st|nd|rd|th|s)(?![A-Za-z0-9]))?
    )
    | (?<=[A-Za-z0-9၀-၉]) (?<!&\#[0-9]*) (?P<number>{_DIGITS})
"""
_NUMBER_OR_CODE = regex.compile(_NUMBER, regex.VERBOSE)
_SMALL_AMOUNT = regex.compile(r"\$[4-9]")
_HAS_DIGIT = regex.compile("[0-9၀-၉¼-¾⅐-⅞]")
# Every verbatim span has one of these, so most lines need no further search.
_VERBATIM_TRIGGER = regex.compile(r"(?i)[^\w\s,.?!'’\"();၊-၏-]|_|\.\w|zqxj|[\u20e3ℹ]")
# The forms into which Moses's tokeniser splits a placeholder or a number.
_SPLIT_TOKENS = regex.compile(
    rf"(?<!\S)(?:% [0-9]{{1,2}} \$ [a-z]|(?P<number>{_DIGITS}(?: [:/] {_DIGITS})++))(?!\S)"
)
_TO_LATIN_SEPARATORS = str.maketrans("း၊", ":,")
_SCRIPTS_BY_LANGUAGE = {"en": "latin", "my": "myanmar"}
_LETTER = regex.compile(r"[\p{L}၌-၏]")


def has_letter(text: str) -> bool:
    """Return whether `text` has a letter of any script."""
    return bool(_LETTER.search(text))


def resolve_digit_script(digits: str, target_language: str) -> str:
    """Return "latin", "myanmar" or "source" for the `digits` setting."""
    return _SCRIPTS_BY_LANGUAGE[target_language] if digits == "target" else digits


@cache
def _compile_verbatim_pattern() -> regex.Pattern[str]:
    """Compile the pattern on first use, since that is slow and plain sentences do not need it."""
    # Spans that touch, such as %1$d/%2$d or a row of emoji, are one span.
    adjacent = rf"(?!\\n)[/:–-]?(?:{protected.PLACEHOLDER})|{protected.EMOJI}"
    return regex.compile(rf"(?:\\n)++|(?:{_SINGLE})(?:{adjacent})*+")


def _match_verbatim(line: str) -> Sequence[regex.Match[str]]:
    return (
        list(_compile_verbatim_pattern().finditer(line)) if _VERBATIM_TRIGGER.search(line) else ()
    )


def canonicalize_unprotected_text(lines: Sequence[str]) -> list[str]:
    """Return Myanmar `lines` in canonical spelling, except for their verbatim spans.

    A letter that was typed for a digit, or the reverse, is thus corrected before numbers are found.
    """
    matches_by_line = list(map(_match_verbatim, lines))
    gaps = []
    for line, matches in zip(lines, matches_by_line, strict=True):
        starts, ends = [0, *(match.end() for match in matches)], [m.start() for m in matches]
        gaps += [line[start:end] for start, end in zip(starts, [*ends, len(line)], strict=True)]
    canonical_gaps = iter(split_lines(canonicalize_text(join_lines(gaps))))
    return [
        "".join(gap + match[0] for match, gap in zip(matches, canonical_gaps, strict=False))
        + "".join(islice(canonical_gaps, 1))
        for matches in matches_by_line
    ]


def _create_number_span(match: regex.Match[str], script: str) -> Span:
    number = match["number"]
    if number is None:
        code = convert_digits(match[0], "latin") if script == "latin" else match[0]
        return Span(*match.span(), (code,), SpanType.VERBATIM)
    if script == "latin":
        number = number.translate(_TO_LATIN_SEPARATORS)
    target = number if script == "source" else convert_digits(number, script)
    return Span(*match.span(), (target,), SpanType.NUMBER)


def find_protected_spans(line: str, script: str, is_tokenized: bool) -> Iterator[Span]:
    """Yield the protected spans of `line`, which may overlap.

    script: the digit script of the numbers' targets, from `resolve_digit_script`.
    is_tokenized: whether `line` is escaped tokens.
    """
    matches = _match_verbatim(line)
    texts = {match[0] for match in matches}
    for match in matches:
        # "$5" is an amount, unless it continues a series of placeholders.
        if _SMALL_AMOUNT.fullmatch(match[0]) and f"${int(match[0][1]) - 1}" not in texts:
            continue
        target = unescape(match[0]) if is_tokenized else match[0]
        yield Span(*match.span(), (target,), SpanType.VERBATIM)
    if _HAS_DIGIT.search(line):
        for pattern in (_SPLIT_TOKENS, _NUMBER_OR_CODE) if is_tokenized else (_NUMBER_OR_CODE,):
            yield from (_create_number_span(match, script) for match in pattern.finditer(line))
