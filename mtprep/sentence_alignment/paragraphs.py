"""Restoring the paragraphs of a document whose lines may be hard-wrapped."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from mtprep.text import MYANMAR

_MIN_WIDTH, _MAX_WIDTH, _WIDTH_QUANTILE = 25, 250, 0.9
_MIN_FULL_FRACTION = 0.8  # Of the width. Lines in a proportional font vary in length.
_MIN_TERMINATORS_PER_LINE = 0.05  # Text with fewer is a list, or has no punctuation.
_MIN_WRAPPED_FRACTION = 0.6
_MAX_DOUBLE_SPACED_ADJACENCY = 0.05  # The fraction of lines that no blank line follows.
_MAX_SYLLABLE_LENGTH = 6
_TERMINATOR = re.compile("[.?!…။]")
_FINAL_TERMINATOR = re.compile(r"""[.?!…။][\s"'”’»)\]]*+\Z""")
_LIST_ITEM = re.compile(r"(?:[•◦▪*]|#+|\(\w\)|\d{1,2}[)။]) ")
_WORD = re.compile("[a-z]+")
_HYPHENATED_WORD = re.compile(r"([A-Za-z]{1,30})-\n([a-z]+)")
_MYANMAR_BREAK = re.compile(f"(?<=[{MYANMAR}])(?<![၊။])\n(?=[{MYANMAR}])")


class Paragraph(NamedTuple):
    """The `text` of the `line_count` lines that start at index `line_index`."""

    text: str
    line_index: int
    line_count: int


def has_terminator(text: str) -> bool:
    """Whether `text` ends like a sentence, unlike a heading."""
    return bool(_FINAL_TERMINATOR.search(text[-10:]))


def _is_full(line: str, next_line: str, width: int) -> bool:
    """Whether `line` is about `width` long with the first word of `next_line`."""
    length = len(line) + 1 + len(next_line.partition(" ")[0])
    return length > _MIN_FULL_FRACTION * width and not _LIST_ITEM.match(next_line)


def _detect_width(lines: Sequence[str]) -> int | None:
    """Return the width at which `lines` are wrapped, or None if they are not wrapped."""
    lengths = sorted(filter(None, map(len, lines)))
    width = lengths[int(_WIDTH_QUANTILE * len(lengths))] if lengths else 0
    terminator_count = sum(bool(_TERMINATOR.search(line)) for line in lines)
    if not _MIN_WIDTH <= width <= _MAX_WIDTH:
        return None
    if terminator_count < _MIN_TERMINATORS_PER_LINE * len(lengths):
        return None
    breaks = [
        (_is_full(line, next_line, width), not has_terminator(line))
        for line, next_line in pairwise(lines)
        if line and next_line
    ]
    wrapped_count = sum(map(all, breaks))
    full_count = sum(is_full for is_full, _ in breaks)
    open_count = sum(is_open for _, is_open in breaks)
    is_wrapped = wrapped_count > max(_MIN_WRAPPED_FRACTION * open_count, full_count / 2)
    return width if is_wrapped else None


def _is_continued(line: str, next_line: str, width: int) -> bool:
    if not (line and next_line):
        return False
    if next_line[0].islower() and not has_terminator(line):
        return True
    return _is_full(line, next_line, width)


def _has_breaks_inside_phrases(lines: Sequence[str], width: int) -> bool:
    """Whether `lines` are fuller than wrapping at their spaces could have made them."""
    open_lines = [line for line in lines if line and not has_terminator(line)]
    phrase_length = sum(map(len, lines)) / sum(line.count(" ") + 1 for line in lines if line)
    slack = width - median(map(len, open_lines))
    return phrase_length > 2 * _MAX_SYLLABLE_LENGTH and slack < phrase_length / 4


def _join_lines(lines: Sequence[str], words: set[str], joins_phrases: bool) -> str:
    """Join wrapped `lines`. A final hyphen is removed if the joined word is in `words`."""

    def join_word(match: re.Match[str]) -> str:
        return ("" if (match[1] + match[2]).lower() in words else "-").join(match.groups())

    text = "".join(
        line if unicodedata.category(line[0]).startswith("M") else f"\n{line}" for line in lines
    )
    if "-\n" in text:
        text = _HYPHENATED_WORD.sub(join_word, text)
    if joins_phrases:
        text = _MYANMAR_BREAK.sub("", text)
    return text.replace("\n", " ").lstrip()


def _skip_double_spacing(lines: Sequence[str]) -> Sequence[int]:
    """Return the indices of `lines`. If a blank line follows nearly every other, it is omitted."""
    adjacent_count = sum(map(all, pairwise(lines)))
    if adjacent_count > _MAX_DOUBLE_SPACED_ADJACENCY * sum(map(bool, lines)):
        return range(len(lines))
    return [index for index, line in enumerate(lines) if line or not (index and lines[index - 1])]


def restore_paragraphs(lines: Sequence[str]) -> list[Paragraph]:
    """Return the paragraphs and headings of `lines`, with single spaces for all white space."""
    lines = [" ".join(line.split()) for line in lines]
    indices = _skip_double_spacing(lines)
    lines = [lines[index] for index in indices]
    if (width := _detect_width(lines)) is None:
        return [
            Paragraph(line, index, 1) for index, line in zip(indices, lines, strict=True) if line
        ]
    words = set(_WORD.findall(" ".join(lines).lower()))
    joins_phrases = _has_breaks_inside_phrases(lines, width)
    ends = (end for end, pair in enumerate(pairwise(lines), 1) if not _is_continued(*pair, width))
    return [
        Paragraph(
            _join_lines(lines[start:end], words, joins_phrases),
            indices[start],
            indices[end - 1] + 1 - indices[start],
        )
        for start, end in pairwise([0, *ends, len(lines)])
        if lines[start]
    ]
