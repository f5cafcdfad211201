"""Translating an SRT or WebVTT file. Only the text of its cues changes."""

import re
from collections.abc import Iterator
from itertools import groupby

from mtprep.documents.subtitles import read_cues
from mtprep.files import join_lines
from mtprep.translation.documents import Languages, Message, Syntax, TranslateMessages, join_parts
from mtprep.translation.documents.codes import compile_code_pattern, split_codes

_CUE_CODES = compile_code_pattern(
    r"(?P<prefix>)(?:<v[\x20.][^<>]*+>|&gt;&gt;|\{\\(?:an?\d|pos)[^{}]*+\})",  # Speaker, position.
    r"(?P<ordered>)(?:</v>|<[\d:]++\.\d++>|\{[\\/yY][^{}]*+\}|\{[biu]\}|\\[Nh])",
    r"<rt>[^<]*+(?:</rt>)?",
)
_SRT_SYNTAX = Syntax(_CUE_CODES, True, (("->", "→"),))
_WEBVTT_SYNTAX = Syntax(_CUE_CODES, True, (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")))
_LANGUAGE_HEADER = re.compile(r"^Language: *\S+")


def is_webvtt(lines: list[str]) -> bool:
    """Return whether the subtitle `lines` start with the WebVTT signature."""
    return next(filter(str.strip, lines)).lstrip(" \t\ufeff").startswith("WEBVTT")


def _find_text_ranges(lines: list[str]) -> Iterator[range]:
    """Yield the indices of each run of consecutive lines of cue text."""
    for cue in read_cues(lines):
        for _, run in groupby(enumerate(cue.text_lines), lambda item: item[1] - item[0]):
            line_numbers = [line_number for _, line_number in run]
            yield range(line_numbers[0] - 1, line_numbers[-1])


def translate_subtitles(
    lines: list[str], languages: Languages, translate_messages: TranslateMessages
) -> str:
    """Return the subtitle `lines` with the text of each cue translated."""
    syntax = _WEBVTT_SYNTAX if is_webvtt(lines) else _SRT_SYNTAX
    text_ranges = list(_find_text_ranges(lines))
    texts = ("\n".join(lines[indices.start : indices.stop]) for indices in text_ranges)
    messages = [
        Message(indices.start + 1, split_codes(text, syntax.code_pattern), syntax)
        for indices, text in zip(text_ranges, texts, strict=True)
    ]
    header_end = text_ranges[0].start if is_webvtt(lines) and text_ranges else 0
    output = [_LANGUAGE_HEADER.sub(f"Language: {languages.target}", s) for s in lines[:header_end]]
    start = header_end
    for indices, parts in zip(text_ranges, translate_messages(messages), strict=True):
        # A blank line would end the cue.
        output += [*lines[start : indices.start], *filter(str.strip, join_parts(parts).split("\n"))]
        start = indices.stop
    return join_lines([*output, *lines[start:]])
