"""Cleaning English text, and protecting spans such as URLs from Moses's rules.

sacremoses has `protected_patterns`, but it is limited to 1,000 spans, takes time proportional to
span count times length, and does not cover the punctuation normaliser.
"""

import re
from collections.abc import Callable

import regex

from mtprep.text import MYANMAR, protected
from mtprep.text.normalization.accents import compose_accents

_MYANMAR_RUN = rf"[{MYANMAR}](?:[{MYANMAR}\ufe00]++|(?<=\d)[.,:/](?=\d))*+"
EMAIL, URL = regex.compile(protected.EMAIL), regex.compile(protected.URL)
# sacremoses splits at combining marks, and turns its placeholder "DOTMULTI" into a full stop.
TEXT_SPAN = (
    rf"(?P<url>{protected.URL})|(?P<emoji>{protected.EMOJI})|{protected.EMAIL}"
    rf"|{_MYANMAR_RUN}|\p{{M}}++|(?:DOT)++"
)
SPAN = regex.compile(
    rf"{TEXT_SPAN}|(?P<code>{protected.PLACEHOLDER}|{protected.ADDRESS})"
    rf"|{protected.COMPOUND_NUMBER}"
)
# To sacremoses this is a letter with no case. Being Myanmar, it is always inside a span itself.
_PLACEHOLDER = "က"

_NOT_PRINTABLE_ASCII = re.compile(r"[^\n -~]+")
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")
_INVISIBLE = regex.compile(
    rf"({protected.EMOJI}|{_MYANMAR_RUN}|\ufe0f\u20e3)|\p{{Default_Ignorable_Code_Point}}"
)


def _clean_run(run: re.Match[str]) -> str:
    return _INVISIBLE.sub(r"\1", _SPACE_OR_CONTROL.sub(" ", run[0]))


def clean_text(text: str) -> str:
    """Remove invisible characters from `text`, compose accents, and normalise white space.

    Only spaces and LF remain as white space. A control character becomes a space, because deleting
    it, as sacremoses does, joins two words.
    """
    return compose_accents(_NOT_PRINTABLE_ASCII.sub(_clean_run, text))


def apply_with_protected_spans(
    apply_rules: Callable[[str], str], text: str, *, lower: bool = False, pad_emoji: bool = False
) -> str:
    """Call `apply_rules` on `text`, with each match of SPAN replaced by a placeholder.

    `lower` then lowercases everything except URLs, placeholders and file names.
    `pad_emoji` puts spaces around each emoji.
    """
    spans: list[str] = []

    def mask_span(span: regex.Match[str]) -> str:
        keeps_case = span["url"] or span["code"]
        spans.append(span[0].lower() if lower and not keeps_case else span[0])
        return f" {_PLACEHOLDER} " if pad_emoji and span["emoji"] else _PLACEHOLDER

    text = apply_rules(SPAN.sub(mask_span, text))
    segments = (text.lower() if lower else text).split(_PLACEHOLDER)
    return "".join(segment + span for segment, span in zip(segments, [*spans, ""], strict=True))
