"""Translating PO, XLIFF and subtitle files into the same format.

A format's module turns the file into messages, and puts their translations back into it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

import regex

from mtprep.corpus.parallel.units import parse_language_tag
from mtprep.errors import MtprepError


@dataclass(frozen=True, eq=False)
class Code:
    """An inline code or a placeholder, which a translation must contain exactly once.

    markup: its text in the file, unless it is the XML node `element`.
    role: a "start" is paired with the "end" that has the same `pair_key`. A "prefix" stays at the
        start of a line. The text on each side of a "separator" is translated separately.
    is_ordered: whether it must keep its order relative to the other ordered codes.
    """

    markup: str
    role: Literal["start", "end", "standalone", "prefix", "separator"] = "standalone"
    pair_key: object = None
    is_ordered: bool = False
    element: Any = None


type Parts = list[str | Code]


class Syntax(NamedTuple):
    """The rules for the text of a message.

    code_pattern: matches its codes. See `codes.compile_code_pattern`.
    is_wrapped: whether a line break may be anywhere in a sentence, as in a subtitle cue.
    escapes: the replacements for characters of a translation that would be read as markup.
    """

    code_pattern: regex.Pattern[str]
    is_wrapped: bool = False
    escapes: tuple[tuple[str, str], ...] = ()


class Message(NamedTuple):
    """Text to translate, which starts on `line` of its file."""

    line: int
    parts: Parts
    syntax: Syntax


class Languages(NamedTuple):
    """The languages of a translator, "en" or "my"."""

    source: str
    target: str


type TranslateMessages = Callable[[Sequence[Message]], list[Parts]]


class TranslateDocument(Protocol):
    """Returns the translated text of the file with `lines`."""

    def __call__(
        self, lines: list[str], languages: Languages, translate_messages: TranslateMessages
    ) -> str: ...


def join_parts(parts: Parts) -> str:
    """Return the text of `parts`, with the markup of their codes."""
    return "".join(part if isinstance(part, str) else part.markup for part in parts)


def validate_language_tag(name: str, tag: str, expected: str, line: int | None = None) -> None:
    """Raise MtprepError if the file's field `name`, on `line`, is a `tag` other than `expected`."""
    if tag and parse_language_tag(tag) != expected:
        raise MtprepError(
            f"has {name} {tag[:20]!r}, but the system needs {expected!r}. Use a system for the "
            f"file's languages, or correct {name}",
            line=line,
        )
