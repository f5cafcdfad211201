"""Turning a system's output tokens, in which markers stand for spans, into the final text."""

import re
from collections.abc import Callable, Sequence

from mtprep.factors import escape, strip_factors
from mtprep.text import MYANMAR
from mtprep.text.joining import detokenize_translations
from mtprep.text.protected import LATIN_DIGITS, convert_digits
from mtprep.translation.spans.model import MARKER, Sentence, Span, SpanType, parse_marker

# Converts lines of escaped tokens, with any factors, in a language to text.
type TokenJoiner = Callable[[Sequence[str], str], list[str]]

_SUFFIXED_MARKER = re.compile(rf"{MARKER.pattern}(st|nd|rd|th|s)\b")
_ORDINAL_SUFFIXES = {"1": "st", "2": "nd", "3": "rd"}
_FACTORED_MARKER = re.compile(rf"{MARKER.pattern}([a-z]*\|\S*)?")
# Targets that detokenising cannot alter. They replace their markers first, and are spaced as words.
_PLAIN_TARGETS = {
    SpanType.NUMBER: re.compile(r"\d[\d.,:/–-]*"),
    SpanType.TERM: re.compile(rf"(?:(?![\d၊။])[{MYANMAR}])+"),
}
_PLAIN_TARGETS[SpanType.ELEMENT] = _PLAIN_TARGETS[SpanType.TERM]
_LOWER_CASE_START = re.compile(r"((?:<[^<>]*>|[*_~\[])*+)([a-z]++)(?![.:/@_-]?\w)")
_TERMINATOR = re.compile(r" ?(?<!\.)[.။](?:\|\S*)?$")
# Precedes a fragment, so that the detokeniser does not capitalise it.
_LEADING_WORD = "zqxj"


def join_tokens(lines: Sequence[str], language: str) -> list[str]:
    """Return the text of `lines` of output tokens in `language`. Tokens may have factors.

    All raw output of a system that generates tokens is joined here. A marker is a Latin word.
    """
    return detokenize_translations(list(map(strip_factors, lines)), language)


def _split_last_word(span: Span, target_index: int) -> tuple[str, str]:
    """Return a target without its last word, and that word, if a Myanmar particle can attach to it.

    Otherwise, return the target and "".
    """
    target = span.targets[target_index]
    head, _, word = target.rpartition(" ")
    is_split = (
        head and span.span_type is SpanType.TERM and _PLAIN_TARGETS[SpanType.TERM].fullmatch(word)
    )
    return (head, word) if is_split else (target, "")


def _insert_plain_targets(line: str, sentence: Sentence) -> str:
    def replace_marker(marker: re.Match[str]) -> str:
        span_index, target_index = parse_marker(marker)
        span = sentence.spans[span_index]
        pattern, target = _PLAIN_TARGETS.get(span.span_type), span.targets[target_index]
        if pattern and pattern.fullmatch(target):
            return target
        return f"{marker[0]} {_split_last_word(span, target_index)[1]}".rstrip()

    return MARKER.sub(replace_marker, line)


def _insert_text_targets(text: str, sentence: Sentence) -> str:
    """Replace each marker in `text`, the detokenised translation of `sentence`, by its target."""

    def replace_marker(marker: re.Match[str]) -> str:
        span_index, target_index = parse_marker(marker)
        span = sentence.spans[span_index]
        target, _ = _split_last_word(span, target_index)
        is_capitalized = marker[0][0].isupper() and span.span_type is not SpanType.VERBATIM
        if is_capitalized and (start := _LOWER_CASE_START.match(target)):
            return start[1] + start[2].capitalize() + target[start.end() :]
        return target

    return MARKER.sub(replace_marker, text) if sentence.spans else text


def _insert_token_targets(line: str, sentence: Sentence) -> str:
    def replace_marker(marker: re.Match[str]) -> str:
        span_index, target_index = parse_marker(marker)
        words = escape(sentence.spans[span_index].targets[target_index]).split()
        return " ".join(word + (marker[3] or "") for word in words)

    return " ".join(_FACTORED_MARKER.sub(replace_marker, line).split()) if sentence.spans else line


def _adapt_numbers(line: str, sentence: Sentence, script: str | None) -> str:
    """Return `line` with its digits in `script`, and each marker's suffix fit for its target.

    A suffix such as "th" was generated for a stand-in.
    """

    def replace_suffix(marker: re.Match[str]) -> str:
        span, bare_marker = sentence.spans[parse_marker(marker)[0]], marker[0][: -len(marker[3])]
        number = span.targets[0]
        if span.span_type is not SpanType.NUMBER or number[-1] not in LATIN_DIGITS:
            return bare_marker
        if marker[3] == "s":
            return marker[0]
        is_teen = number[-2:-1] == "1"
        return bare_marker + ("th" if is_teen else _ORDINAL_SUFFIXES.get(number[-1], "th"))

    if sentence.spans:
        line = _SUFFIXED_MARKER.sub(replace_suffix, line)
    return line if script is None or script == "source" else convert_digits(line, script)


def restore_tokens(
    lines: Sequence[str], sentences: Sequence[Sentence], script: str | None
) -> list[str]:
    """Return the output tokens `lines` of `sentences`, with targets, and digits in `script`."""
    return [
        _insert_token_targets(_adapt_numbers(line, sentence, script), sentence)
        for line, sentence in zip(lines, sentences, strict=True)
    ]


def restore_text(
    lines: Sequence[str],
    sentences: Sequence[Sentence],
    script: str | None,
    language: str,
    join: TokenJoiner = join_tokens,
) -> list[str]:
    """Like `restore_tokens`, but return text in `language`, detokenised by `join`."""
    token_lines = []
    for line, sentence in zip(lines, sentences, strict=True):
        line = _adapt_numbers(line, sentence, script)
        if sentence.spans:
            line = _insert_plain_targets(line, sentence)
        if not sentence.is_final:
            line = _TERMINATOR.sub("", line)
        is_continuation = language == "en" and not sentence.is_initial
        token_lines.append(f"{_LEADING_WORD} {line}" if is_continuation else line)
    texts = join(token_lines, language)
    for index, sentence in enumerate(sentences):
        if language == "en" and not sentence.is_initial:
            texts[index] = texts[index][len(_LEADING_WORD) :].lstrip()
    return list(map(_insert_text_targets, texts, sentences))
