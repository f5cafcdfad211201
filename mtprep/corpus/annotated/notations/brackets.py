"""NOVA's tags: `n[v o-]n` is a long token tagged n, of two words tagged v and o-."""

import re
from collections.abc import Sequence

from mtprep.corpus.annotated.sentence import Annotated, normalize_long_tokens
from mtprep.errors import MtprepError
from mtprep.tokens import LongToken, iterate_long_spans

_BRACKETED = re.compile(r"((?:[^\[\]]+\[)*)([^\[\]]+)((?:\][^\[\]]+)*)")


def parse_brackets(words: Sequence[str], labels: Sequence[str]) -> Annotated:
    """Build a sentence from `words` and their bracketed `labels`.

    If brackets are nested, the outermost pair defines the long token.
    """
    tags: list[str] = []
    long_tokens = []
    open_tags: list[str] = []
    start = 0
    for label in labels:
        match = _BRACKETED.fullmatch(label)
        opening_brackets, tag, closing_brackets = match.groups() if match else ("", label, "")
        tags.append(tag)
        open_tags += opening_brackets.split("[")[:-1]
        for tag in closing_brackets.split("]")[1:]:
            if not open_tags:
                raise MtprepError(f"'{label[:60]}' closes a bracket that is not open")
            if (open_tag := open_tags.pop()) != tag:
                raise MtprepError(f"'{label[:60]}' closes a bracket that opened as '{open_tag}['")
        if not open_tags:
            long_tokens.append(LongToken(len(tags) - start, tag))
            start = len(tags)
    if open_tags:
        raise MtprepError(f"the bracket '{open_tags[0]}[' at '{words[start][:60]}' is not closed")
    return Annotated(tuple(words), tuple(tags), normalize_long_tokens(long_tokens, tags))


def format_bracketed_tags(sentence: Annotated) -> list[str]:
    """Return a label per word of `sentence`, with brackets around each long token."""
    labels = list(sentence.tags)
    for start, stop, tag in iterate_long_spans(sentence.long_tokens):
        if stop - start > 1 or tag != labels[start]:
            labels[start] = f"{tag}[{labels[start]}"
            labels[stop - 1] += f"]{tag}"
    return labels
