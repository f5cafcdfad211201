"""Notations with a sentence on each line, and each tag beside its word."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from mtprep.corpus.annotated.notations.brackets import format_bracketed_tags, parse_brackets
from mtprep.corpus.annotated.sentence import Annotated
from mtprep.corpus.annotated.tagsets import derive_compound_tag
from mtprep.errors import MtprepError
from mtprep.factors import SEPARATOR, escape, unescape
from mtprep.tokens import LongToken, iterate_long_spans

# A tag can contain a slash only in a NOVA contraction, such as n/o-.
TAG = r"(?:(?<![^/\[\]-])[nvao1]-?/o-|[^\s/|])++"
SLASH_TOKEN = re.compile(rf"(.+?)/({TAG})(?:\||$)")
SPACED_TAG = re.compile(r"\|([^\s|:]+):?")
FACTORED_TOKEN = re.compile(r"([^|]+)\|([^|]+)")

_TaggedWord = tuple[str, str, bool]  # (word, tag, whether the compound continues)


def match_token(pattern: re.Pattern[str], token: str, expected: str) -> re.Match[str]:
    """Return the full match of `pattern` on `token`, or raise an error that names `expected`."""
    if match := pattern.fullmatch(token):
        return match
    raise MtprepError(f"expected {expected}, found '{token[:60]}'")


def _join_compounds(tagged_words: Iterable[_TaggedWord]) -> Annotated:
    words, tags, continuation_flags = zip(*tagged_words, strict=True)
    if not any(continuation_flags[:-1]):
        return Annotated(words, tags)
    stops = [
        stop
        for stop, is_continued in enumerate((*continuation_flags[:-1], False), 1)
        if not is_continued
    ]
    long_tokens = (
        LongToken(stop - start, derive_compound_tag(tags[start:stop]))
        for start, stop in zip([0, *stops], stops, strict=False)
    )
    return Annotated(words, tags, tuple(long_tokens))


@lru_cache(1 << 16)
def _split_slash_token(token: str) -> list[_TaggedWord]:
    tagged_words, position = [], 0
    while position < len(token):
        if not (match := SLASH_TOKEN.match(token, position)):
            raise MtprepError(f"expected word/tag, found '{token[position:][:60]}'")
        position = match.end()
        tagged_words.append((match[1], match[2], position < len(token)))
    return tagged_words


def parse_slash(line: str) -> Annotated:
    """Parse a `line` of `word/tag`, with long tokens marked by myPOS pipes or NOVA brackets."""
    sentence = _join_compounds(
        tagged_word for token in line.split() for tagged_word in _split_slash_token(token)
    )
    if {"[", "]"}.isdisjoint("".join(sentence.tags)):
        return sentence
    bracketed = parse_brackets(sentence.words, sentence.tags)
    if bracketed.tags == sentence.tags:
        return sentence
    if sentence.long_tokens:
        raise MtprepError("marks long tokens with both pipes and brackets. Use one or the other")
    return bracketed


def parse_cicling(line: str) -> Annotated:
    """Parse a `line` of `word |tag`. A colon after the tag continues a compound."""
    tokens = line.split()
    tagged_words = [
        (word, match_token(SPACED_TAG, tag, f"|tag after '{word[:60]}'")[1], tag[-1] == ":")
        for word, tag in zip(tokens[::2], tokens[1::2], strict=False)
    ]
    if len(tokens) % 2:
        raise MtprepError(f"expected |tag after '{tokens[-1][:60]}'")
    return _join_compounds(tagged_words)


@lru_cache(1 << 16)
def _split_factored_token(token: str) -> tuple[str, str]:
    word, tag = match_token(FACTORED_TOKEN, token, "word|tag").groups()
    return unescape(word), unescape(tag)


def parse_factored(line: str) -> Annotated:
    """Parse a `line` of `word|tag` with Moses escapes."""
    words, tags = zip(*map(_split_factored_token, line.split()), strict=True)
    return Annotated(words, tags)


def _format_slash_tokens(words: Sequence[str], tags: Sequence[str]) -> list[str]:
    return [f"{word}/{tag}" for word, tag in zip(words, tags, strict=True)]


def _join_tokens(tokens: list[str], sentence: Annotated, compound_separator: str) -> str:
    if sentence.long_tokens:
        spans = iterate_long_spans(sentence.long_tokens)
        tokens = [compound_separator.join(tokens[start:stop]) for start, stop, _ in spans]
    return " ".join(tokens) + "\n"


def write_words(sentence: Annotated) -> str:
    """Format `sentence` as a line of words without tags."""
    return " ".join(sentence.words) + "\n"


def write_slash(sentence: Annotated) -> str:
    """Format `sentence` as a line of `word/tag`."""
    return " ".join(_format_slash_tokens(sentence.words, sentence.tags)) + "\n"


def write_mypos(sentence: Annotated) -> str:
    """Format `sentence` as a line of `word/tag`, with pipes inside compounds."""
    return _join_tokens(_format_slash_tokens(sentence.words, sentence.tags), sentence, "|")


def write_nova(sentence: Annotated) -> str:
    """Format `sentence` as a line of `word/tag`, with brackets around long tokens."""
    return " ".join(_format_slash_tokens(sentence.words, format_bracketed_tags(sentence))) + "\n"


def write_cicling(sentence: Annotated) -> str:
    """Format `sentence` as a line of `word |tag`, with colons inside compounds."""
    pairs = zip(sentence.words, sentence.tags, strict=True)
    return _join_tokens([f"{word} |{tag}" for word, tag in pairs], sentence, ": ")


def write_factored(sentence: Annotated) -> str:
    """Format `sentence` as a line of `word|tag` with Moses escapes."""
    pairs = zip(sentence.words, sentence.tags, strict=True)
    return " ".join(escape(word) + SEPARATOR + escape(tag) for word, tag in pairs) + "\n"
