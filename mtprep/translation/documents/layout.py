"""Separating the sentences of a message from its layout: line breaks, dashes and outer tags."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from mtprep.text.english_sentences import find_english_boundaries
from mtprep.translation.documents import Code, Message, Parts
from mtprep.translation.documents.codes import pair_codes

_LINE_BREAK = re.compile(r"[^\S\n]*+\n[^\S\n]*+")
# White space that is layout, a column separator, or the space before a second speaker's dash.
_SEPARATOR = re.compile(
    r"(\s{2,}+|[^\S \xa0\u202f]|(?<=[.?!။]) [-–—] ?(?=[^\W\d])| ?\|++ ?| ?[\x00-\x08\x0e-\x1b]++)"
)
_DIALOGUE_START = re.compile(r"[-–—‐♪♫#\[(]|>>|[A-Z][A-Z .]++:")
_PREFIX = re.compile(r"(?:\s|[-–—‐](?![-\d])|[♪♫•]|>>|[*#]++(?= ))*+")
_SUFFIX_CHARACTERS = " \xa0\u202f♪♫:…"
_PASSAGE_END = re.compile(r"[။♪♫\])][\"”’]?$")
_CONTINUED_LINE = re.compile(r"[^.:?!။]$")
# In a message that is not a cue, a shorter line was broken on purpose.
_MIN_WRAPPED_LENGTH = 30


class Passage(NamedTuple):
    """Text that is translated as one line. It had `line_breaks`, which are now spaces."""

    parts: Parts
    line_breaks: list[str]


type Layout = list[str | Code | Passage]


def merge_text(parts: Parts) -> Parts:
    """Return `parts` with adjacent strings joined, and without empty ones."""
    merged: Parts = []
    for is_code, group in groupby(filter(None, parts), lambda part: isinstance(part, Code)):
        run = list(group)
        merged += run if is_code else [get_text(run)]
    return merged


def get_text(parts: Parts) -> str:
    """Return the text of `parts` without their codes."""
    return "".join(part for part in parts if isinstance(part, str))


def _is_continuation(previous: Parts, following: Parts, is_wrapped: bool) -> bool:
    """Whether a sentence runs from the line `previous` into the line `following`."""
    left, right = get_text(previous).strip(), get_text(following).strip()
    if not left or not right:
        return False
    if not is_wrapped:
        is_long = len(left) >= _MIN_WRAPPED_LENGTH
        starts_word = right[0].isalpha() and not right[0].isupper()
        return is_long and starts_word and bool(_CONTINUED_LINE.search(left))
    has_speaker = isinstance(following[0], Code) and following[0].role == "prefix"
    if has_speaker or _DIALOGUE_START.match(right) or _PASSAGE_END.search(left):
        return False
    return len(left) not in find_english_boundaries(f"{left} {right}")


def _split_lines(parts: Parts, is_wrapped: bool) -> tuple[list[Parts], Parts]:
    """Return the lines or columns of `parts`, and the separator after each."""
    lines: list[Parts] = [[]]
    separators: Parts = []
    for part in parts:
        for index, chunk in enumerate(_SEPARATOR.split(part) if isinstance(part, str) else [part]):
            if index % 2 and is_wrapped and not str(chunk).strip(" "):
                lines[-1].append(" ")
            elif index % 2 or (isinstance(chunk, Code) and chunk.role == "separator"):
                separators.append(chunk)
                lines.append([])
            elif chunk:
                lines[-1].append(chunk)
    return lines, [*separators, ""]


def _split_affixes(passage: Passage) -> Layout:
    """Separate the white space, dashes and tags that surround the whole `passage`."""
    parts, partners = deque(merge_text(passage.parts)), pair_codes(passage.parts)
    prefix: Parts = []
    suffix: Parts = []
    while parts:
        first, last = parts[0], parts[-1]
        if isinstance(first, str) and (match := _PREFIX.match(first)) and match[0]:
            prefix.append(match[0])
            parts.popleft()
            parts.extendleft(filter(None, [first[match.end() :]]))
        elif isinstance(last, str) and (text := last.rstrip(_SUFFIX_CHARACTERS)) != last:
            suffix.append(last[len(text) :])
            parts.pop()
            parts.extend(filter(None, [text]))
        elif isinstance(first, Code) and partners.get(first) is last:
            prefix.append(parts.popleft())
            suffix.append(parts.pop())
        elif isinstance(first, Code) and first.role != "standalone" and first not in partners:
            prefix.append(parts.popleft())
        elif isinstance(last, Code) and last.role != "standalone" and last not in partners:
            suffix.append(parts.pop())
        else:
            break
    return [*prefix, passage._replace(parts=list(parts)), *reversed(suffix)]


def split_layout(message: Message) -> Iterator[str | Code | Passage]:
    """Yield the passages of `message`, and the parts around them, which are not translated."""
    lines, separators = _split_lines(message.parts, message.syntax.is_wrapped)
    passage = Passage(list(lines[0]), [])
    for line, separator, following in zip(lines, separators, [*lines[1:], []], strict=True):
        if (
            isinstance(separator, str)
            and _LINE_BREAK.fullmatch(separator)
            and _is_continuation(line, following, message.syntax.is_wrapped)
        ):
            passage.parts.extend([" ", *following])
            passage.line_breaks.append(separator)
        else:
            yield from _split_affixes(passage)
            yield separator
            passage = Passage(list(following), [])


def restore_line_breaks(parts: Parts, line_breaks: list[str]) -> Parts:
    """Replace spaces in `parts` with `line_breaks`, so that the lines have similar lengths.

    A word is never split, so there may be fewer lines.
    """
    if not line_breaks:
        return parts
    tokens: Parts = []
    for part in parts:
        tokens += filter(None, re.split("( )", part)) if isinstance(part, str) else [part]
    spaces, length = deque[tuple[int, int]](), 0
    for index, token in enumerate(tokens):
        if token == " ":
            spaces.append((length, index))
        length += len(token) if isinstance(token, str) else 0
    for break_number, line_break in enumerate(line_breaks, 1):
        ideal_offset = length * break_number / (len(line_breaks) + 1)
        while len(spaces) > 1 and spaces[0][0] + spaces[1][0] < 2 * ideal_offset:
            spaces.popleft()
        if spaces:
            tokens[spaces.popleft()[1]] = line_break
    return merge_text(tokens)
