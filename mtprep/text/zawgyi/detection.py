"""Detecting the spans of a text that are Zawgyi.

In each line that screening selects, the two readings of each chunk are compared. A run of chunks is
converted if its log-odds exceed the penalty for a change of encoding.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress, groupby

import numpy as np
from numpy.typing import NDArray

from mtprep.text import EXTENDED_RANGES
from mtprep.text.characters import Characters, decode_code_points, encode_code_points
from mtprep.text.zawgyi.conversion import INVISIBLE, MARK, Span
from mtprep.text.zawgyi.readings import CONCLUSIVE_UNICODE_LOG_ODDS, has_unicode_error, score_chunk
from mtprep.text.zawgyi.screening import IS_CANDIDATE, LINE_END, NOT_ZAWGYI, screen_lines

_LETTERS = f"[\u1000-\u1049\u104c-\u109f{EXTENDED_RANGES}]"
# Unicode text may have a stray space between a virama and its subscript.
_SPLIT_STACK = "|".join(
    f"(?<={upper}\u1039)[ ][{upper}{chr(ord(upper) + 1)}]" for upper in "ကဂစဇတဒပဗ"
)
_CHUNK = re.compile(
    f"{_LETTERS}(?:{INVISIBLE}*+{_LETTERS}|[ ]{MARK}|(?<=\u1039)(?:{_SPLIT_STACK}))*+"
)

# Scores are log-odds of Zawgyi against Unicode, in nats.
# A conclusive segment outweighs a switch on each side.
_SWITCH_PENALTY, _MIXED_SWITCH_PENALTY = -CONCLUSIVE_UNICODE_LOG_ODDS / 2, 2.0
# In a line with Unicode, a span that is valid Unicode is more often a rare word than Zawgyi.
_MIN_VALID_SPAN_LOG_ODDS = 12.0
# A line's prior log-odds, outside and inside a run of Zawgyi lines.
_DEFAULT_PRIOR = -5.0
_RUN_PRIOR = -2.0
# The same, for a line that is valid Unicode and follows a Unicode line. It may be a rare word.
_UNICODE_PRIOR = -9.0

# The number of Zawgyi lines, with no Unicode line between, after which _RUN_PRIOR applies.
_MIN_RUN_LENGTH = 8


def _decode_viterbi(
    emission_scores: Sequence[float], prior: float, switch_penalty: float
) -> list[bool]:
    """Return whether each chunk is Zawgyi, by the Viterbi algorithm over two states.

    `emission_scores` has the log-odds of each chunk, and `prior` those of the start state. `margin`
    is the score of the best path that ends in Zawgyi, minus that of the best that ends in Unicode.
    """
    margins, margin = [], prior
    for emission_score in emission_scores:
        margin = emission_score + min(max(margin, -switch_penalty), switch_penalty)
        margins.append(margin)
    is_zawgyi, threshold = [], 0.0
    for margin in reversed(margins):
        is_zawgyi.append(margin > threshold)
        threshold = -switch_penalty if is_zawgyi[-1] else switch_penalty
    return is_zawgyi[::-1]


def _find_line_spans(line: str, prior: float) -> tuple[list[Span], bool]:
    """Return the Zawgyi spans of `line`, and whether they include all its chunks.

    `prior` is the log-odds that the line starts in Zawgyi.
    """
    segments = [
        (chunk.start() + start, chunk.start() + end, log_odds)
        for chunk in _CHUNK.finditer(line)
        for start, end, log_odds in score_chunk(chunk[0])
    ]
    scores = [log_odds for _, _, log_odds in segments]
    labels = _decode_viterbi(scores, prior, _SWITCH_PENALTY)
    if all(labels) or not any(labels):
        return ([(segments[0][0], segments[-1][1])], True) if any(labels) else ([], False)
    # The line has both encodings, so further changes between them are likely.
    labels = _decode_viterbi(scores, prior, _MIXED_SWITCH_PENALTY)
    spans = []
    for is_zawgyi, group in groupby(range(len(segments)), labels.__getitem__):
        starts, ends, span_scores = zip(*(segments[index] for index in group), strict=True)
        if is_zawgyi and (
            sum(span_scores) > _MIN_VALID_SPAN_LOG_ODDS
            or has_unicode_error(line[starts[0] : ends[-1]])
        ):
            spans.append((starts[0], ends[-1]))
    return spans, False


@lru_cache(maxsize=256)  # Most lines are unchanged when they are examined after normalisation.
def _has_zawgyi_chunk(line: str) -> bool:
    """Whether the chunks of `line` that screening selects outweigh the default prior.

    Most candidate lines are Unicode with one typing error, and need no other chunk scored.
    """
    chunks = _CHUNK.findall(line)
    is_candidate = screen_lines(encode_code_points("\n".join(chunks)))[:, IS_CANDIDATE].tolist()
    segments = chain.from_iterable(map(score_chunk, compress(chunks, is_candidate)))
    return sum(max(log_odds, 0) for _, _, log_odds in segments) > -_DEFAULT_PRIOR


def _is_all_zawgyi(line: str) -> bool:
    """Whether all the chunks of `line` are Zawgyi, with the default prior."""
    segments = chain.from_iterable(map(score_chunk, _CHUNK.findall(line)))
    if any(log_odds < CONCLUSIVE_UNICODE_LOG_ODDS for _, _, log_odds in segments):
        return False  # The remaining chunks need no scores.
    return _find_line_spans(line, _DEFAULT_PRIOR)[1]


def _compute_initial_run_length(text: Characters, rows: NDArray[np.uint32]) -> int | None:
    """Return the initial run length for `text`, from the first lines that show an encoding.

    An ambiguous title has no preceding lines, so the following lines decide. `rows` is the result
    of `screen_lines`. Returns None if no line shows an encoding.
    """
    run_length, line_start = None, 0
    for row in rows:
        _, zawgyi_errors, is_candidate, line_end = row.tolist()
        if is_candidate and _is_all_zawgyi(decode_code_points(text[line_start:line_end])):
            if (run_length := (run_length or 0) + 1) == _MIN_RUN_LENGTH:
                break
        elif zawgyi_errors:
            return 0
        line_start = line_end + 1
    return run_length and _MIN_RUN_LENGTH


class SpanDetector:
    """Detects Zawgyi in the successive blocks of one text.

    `zawgyi=True` or False forces the encoding.
    """

    def __init__(self, zawgyi: bool | None = None) -> None:
        self._forced_zawgyi = zawgyi
        self._run_length: int | None = None  # None until a line has shown its encoding.

    def find_spans(self, text: Characters) -> list[Span]:
        """Return the `(start, end)` offsets of the Zawgyi in `text`, which is complete lines."""
        if self._forced_zawgyi is not None:
            return [(0, len(text))] if self._forced_zawgyi else []
        return self.examine_lines(text, screen_lines(text))

    def examine_lines(self, text: Characters, rows: NDArray[np.uint32]) -> list[Span]:
        """Return the detected spans of `text`. `rows` is the result of `screen_lines`."""
        candidates = rows[:, IS_CANDIDATE].nonzero()[0].tolist()
        if candidates and self._run_length is None:
            self._run_length = _compute_initial_run_length(text, rows)
        spans, index = [], 0
        for candidate in [*candidates, len(rows)]:
            while index < candidate and self._is_in_run():
                spans += self._examine_line(text, rows, index)
                index += 1
            # Outside a run, the other lines can only show that the text is Unicode.
            if self._run_length != 0 and np.count_nonzero(rows[index:candidate, NOT_ZAWGYI]):
                self._run_length = 0
            if candidate < len(rows):
                spans += self._examine_line(text, rows, candidate)
            index = candidate + 1
        return spans

    def _is_in_run(self) -> bool:
        return (self._run_length or 0) >= _MIN_RUN_LENGTH

    def _examine_line(self, text: Characters, rows: NDArray[np.uint32], index: int) -> list[Span]:
        """Return the Zawgyi spans of line `index` of `text`, and update the run length."""
        unicode_errors, zawgyi_errors, is_candidate, line_end = rows[index].tolist()
        line_start = rows.item(index - 1, LINE_END) + 1 if index else 0
        line = decode_code_points(text[line_start:line_end])
        is_in_run, is_all_zawgyi, spans = self._is_in_run(), False, list[Span]()
        if is_candidate and zawgyi_errors and not is_in_run:
            is_candidate = _has_zawgyi_chunk(line)
        if is_candidate or (is_in_run and not zawgyi_errors):
            prior = _RUN_PRIOR if is_in_run else _DEFAULT_PRIOR
            if self._run_length == 0 and not unicode_errors:
                prior = _UNICODE_PRIOR
            spans, is_all_zawgyi = _find_line_spans(line, prior)
        if is_all_zawgyi:
            self._run_length = (self._run_length or 0) + 1
        elif zawgyi_errors:
            self._run_length = 0
        return [(line_start + start, line_start + end) for start, end in spans]


def detect_spans(text: Characters) -> list[Span]:
    """Return the `(start, end)` offsets of the Zawgyi in `text`, which has no other context."""
    rows = screen_lines(text)
    has_candidate = np.count_nonzero(rows[:, IS_CANDIDATE])
    return SpanDetector().examine_lines(text, rows) if has_candidate else []
