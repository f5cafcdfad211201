"""Reading the cues of SubRip (SRT) and WebVTT files.

pysubs2 converts the timestamps. Its parser is not used, because it has no line numbers, and puts
WebVTT comments, cue identifiers and cues with a malformed time into the preceding cue's text.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pysubs2.time import timestamp_to_ms

from mtprep.documents import limit_document_size
from mtprep.errors import MtprepError

_TIMESTAMP = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,3})\d{0,3})?"
# The lookahead excludes a range of clock times in the text, such as "9:00 -> 9:30".
_TIMING = re.compile(rf"(?=\d+:\d+[:.,]){_TIMESTAMP}\s*+-{{1,2}} ?>\s*+{_TIMESTAMP}(?!\S)")
_MALFORMED_TIMING = re.compile(
    r"-?\w+:\w+[:.,][\w:.,]*+\s*+(?:[-–—]+ ?>|→)|.*-->\s*+\d+:\d+[:.,]|(?:\d\d:){2}\d\d[.,]\d{3}\s"
)
_WEBVTT_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
# HTML-like styles, WebVTT spans and karaoke times, ruby annotations, and SubStation overrides.
_STYLE_TAG = re.compile(
    r"(?i)<rt>[^<]*+|</? ?(?:[bius]|c|v|lang|font|ruby|rt)(?:[ .][^<>]*+)?>"
    r"|<[\d:]++\.\d++>|\{\\[^{}]*+\}|\{/?[biu]\}|\{y:[biu]++\}"
)
_SPACE_CODE = re.compile(r"\\[Nh]|<br ?/?>")


class Cue(NamedTuple):
    """The `text` that is shown from `start` to `end`, in milliseconds. Its timing is on `line`.

    text_lines: the numbers of the lines that have its text, except blank ones.
    """

    line: int
    start: int
    end: int
    text: str
    text_lines: tuple[int, ...] = ()


def remove_styles(text: str) -> str:
    """Return the cue text `text` on one line, without styling tags. Entities are not decoded."""
    return " ".join(_SPACE_CODE.sub(" ", _STYLE_TAG.sub("", text)).split())


def _create_cue(
    timing: tuple[int, int, int], lines: list[str], is_webvtt: bool, is_last: bool
) -> Cue:
    """Return the cue whose `lines` extend from its `timing` to that of the next cue."""
    if not is_last and lines and lines[-1]:
        starts_block = len(lines) > 1 and not lines[-2]
        is_number = lines[-1].isdecimal() and not is_webvtt
        if is_number or (is_webvtt and starts_block):
            lines = lines[:-1]  # The next cue's number or identifier.
    indices, is_text = [], True
    for index, line in enumerate(lines):
        if is_webvtt and index and not lines[index - 1]:
            is_text = not _WEBVTT_BLOCK.match(line)
        if line and is_text:
            indices.append(index)
    text = "\n".join(lines[index] for index in indices)
    return Cue(*timing, text, tuple(timing[0] + 1 + index for index in indices))


def read_cues(lines: Iterable[str]) -> list[Cue]:
    """Return the cues in the `lines` of an SRT or WebVTT file, in file order, with their tags."""
    timings: list[tuple[int, int, int]] = []
    cue_lines: list[list[str]] = [[]]
    for line_number, raw_line in enumerate(limit_document_size(lines), 1):
        line = raw_line.strip().lstrip("\ufeff")
        if timing := _TIMING.match(line):
            fields = timing.groups("0")
            timings.append((line_number, timestamp_to_ms(fields[:4]), timestamp_to_ms(fields[4:])))
            cue_lines.append([])
        elif _MALFORMED_TIMING.match(line):
            raise MtprepError(
                f"has the cue timing {line[:60]!r}, expected 00:00:01,000 --> 00:00:03,500",
                line=line_number,
            )
        else:
            cue_lines[-1].append(line)
    is_webvtt = any(line.startswith("WEBVTT") for line in cue_lines[0])
    return [
        _create_cue(timing, cue_lines[index], is_webvtt, index == len(timings))
        for index, timing in enumerate(timings, 1)
    ]
