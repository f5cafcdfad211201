"""Passing spans through a network, which cannot be constrained.

The network sees a number, its stand-in, for each span, because networks copy numbers most reliably.
Its output is then repaired, so that it has one marker for each span and no number of its own.
"""

import re
from collections import defaultdict, deque
from itertools import count

from mtprep.factors import get_surface_form
from mtprep.text.numbers import SYMBOLS_BY_WORD, get_number_key
from mtprep.text.protected import convert_digits
from mtprep.translation.spans.model import MARKER, Sentence, Span, SpanType, create_marker

_SHORT_NUMBER = re.compile(r"\d{1,4}")
_NUMBER = re.compile(
    r"(?<![\d#])\d++(?:[.,:/]\d++)*+(?P<suffix>(?:st|nd|rd|th)\b)?|(?<=(?<!&)#)\d++"
)
_REMOVED = "\0"
_REMOVED_TOKEN = re.compile(rf"(?<!\S){_REMOVED}+(?:\|\S*)?(?!\S)|{_REMOVED}")
# A term may cross tokens, but starts and ends at a Latin word or Myanmar syllable boundary.
_TERM_START, _TERM_END = "(?<![A-Za-z|္])", "(?![A-Za-zါ-ှ]|[က-အ]့?[်္])"
_TOKEN_GAP = r"(?:(?:\|\S*)? )?"
_TERMINATORS = (".", "?", "!", "။")
_MIN_STAND_IN = 21  # Smaller numbers are often translated as words.


def assign_stand_ins(sentence: Sentence) -> list[str]:
    """Return a number in Latin digits for each span of `sentence`. A short number is its own."""
    numbers = [
        get_number_key(span.targets[0])
        if span.span_type is SpanType.NUMBER and _SHORT_NUMBER.fullmatch(span.targets[0])
        else None
        for span in sentence.spans
    ]
    reserved = {*numbers, *SYMBOLS_BY_WORD.values()}
    unused = (number for number in map(str, count(_MIN_STAND_IN)) if number not in reserved)
    return [number or next(unused) for number in numbers]


def mask_with_stand_ins(sentence: Sentence, stand_ins: list[str], language: str) -> str:
    """Return the text of `sentence` with `stand_ins`, in the digits of the source `language`."""
    script = "myanmar" if language == "my" else "latin"
    return sentence.mask_spans(lambda index, _: convert_digits(stand_ins[index], script))


def _create_best_marker(index: int, span: Span) -> str:
    probabilities = span.probabilities or (1,)
    return create_marker(index, probabilities.index(max(probabilities)))


def _mark_generated_term(line: str, index: int, span: Span) -> str | None:
    """Return `line` with a marker in place of the TERM `span`'s target, or None if it has none."""
    if span.span_type is not SpanType.TERM:
        return None
    characters = map(re.escape, span.targets[0].replace(" ", ""))
    pattern = _TERM_START + _TOKEN_GAP.join(characters) + _TERM_END
    line, match_count = re.subn(pattern, create_marker(index), line, count=1, flags=re.IGNORECASE)
    return line if match_count and span.targets[0].strip() else None


def _insert_missing_markers(line: str, sentence: Sentence, indices: list[int], suffix: str) -> str:
    """Insert the marker of each span in `indices` at its relative position in the source."""
    words = line.split()
    length = len(words) - any(get_surface_form(word) in _TERMINATORS for word in words[-1:])
    for index in reversed(indices):
        span = sentence.spans[index]
        other_length = len(sentence.text.rstrip("".join(_TERMINATORS))) - (span.end - span.start)
        position = round(length * min(span.start / max(other_length, 1), 1))
        words.insert(position, _create_best_marker(index, span) + suffix)
    return " ".join(words)


def repair_output(
    line: str, source: str, sentence: Sentence, stand_ins: list[str], suffix: str = ""
) -> str:
    """Return the network's output `line` for `sentence` with exactly one marker for each span.

    A number that matches no stand-in replaces a missing one, in order, or else is removed, unless
    a word of the tokenised `source` spells it. `suffix` has the factors of an inserted marker.
    """
    line = MARKER.sub("", line)
    numbers = list(_NUMBER.finditer(line))
    if not (numbers or stand_ins):
        return line
    unmatched: defaultdict[str, deque[int]] = defaultdict(deque)
    for span_index, stand_in in enumerate(stand_ins):
        unmatched[stand_in].append(span_index)
    keys = [get_number_key(number[0]) for number in numbers]
    indices = [unmatched[key].popleft() if unmatched[key] else None for key in keys]
    missing = deque(sorted(index for queue in unmatched.values() for index in queue))
    spelled = {SYMBOLS_BY_WORD.get(get_surface_form(word).lower()) for word in source.split()}
    replacements = []
    for number, key, index in zip(numbers, keys, indices, strict=True):
        if index is None and key not in spelled and key not in stand_ins and missing:
            index = missing.popleft()
        if index is not None:
            marker = _create_best_marker(index, sentence.spans[index])
            replacements.append(marker + (number["suffix"] or ""))
        else:
            replacements.append(number[0] if key in spelled else _REMOVED)
    remaining = iter(replacements)
    line = _REMOVED_TOKEN.sub("", _NUMBER.sub(lambda _: next(remaining), line))
    for index in list(missing):
        if marked_line := _mark_generated_term(line, index, sentence.spans[index]):
            line = marked_line
            missing.remove(index)
    return _insert_missing_markers(line, sentence, list(missing), suffix)
