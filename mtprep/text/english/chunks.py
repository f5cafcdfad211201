"""Splitting English into chunks that Moses's rules tokenise identically wherever they occur.

A chunk is the text between two spaces, marked with the context that the rules depend on:
- A final full stop stays on its word before a lower-case letter, and sometimes before a digit. Such
  a chunk gets a tab and an "a" or a "0", which the rules read as the next word.
- An apostrophe or a comma is not split off at the very start or end of a line. A CR marks these.
- The matches for two apostrophes around a space overlap, so their chunks are joined by a tab.
"""

import re
from collections.abc import Callable, Iterable

import regex
from sacremoses import MosesTokenizer

from mtprep.text.english.spans import TEXT_SPAN

# `clean_text` removes the control characters that these three markers use.
_LINE_BOUNDARY = "\r"
_CONTEXT_SUFFIXES = ("\ta", "\t0")
_SEPARATOR = "\x7f"

_APOSTROPHES = "'`´‘‚’"
_ADJACENT_APOSTROPHES = re.compile(f"([{_APOSTROPHES}]) +(?=[{_APOSTROPHES}])")
_LINE_START = re.compile(f"\n *(?=[,{_APOSTROPHES}])")
_LINE_END = re.compile(f"([{_APOSTROPHES}]) *\n")
_STOP_INSIDE_LINE = regex.compile(rf"\.(?= ++(?!{TEXT_SPAN})(?P<next>.))")
_SUFFIX_BY_NEXT_CHARACTER = dict.fromkeys(MosesTokenizer.IsLower, "\ta") | dict.fromkeys(
    "0123456789", "\t0"
)


def split_chunks(text: str) -> list[str]:
    """Split `text`, the result of `clean_text`, into marked chunks. Each LF is a separate chunk."""
    text = _STOP_INSIDE_LINE.sub(
        lambda stop: "." + _SUFFIX_BY_NEXT_CHARACTER.get(stop["next"], ""), text
    )
    text = _ADJACENT_APOSTROPHES.sub("\\1\t", f"\n{text}\n")
    text = _LINE_START.sub(f"\n{_LINE_BOUNDARY}", text)
    text = _LINE_END.sub(f"\\1{_LINE_BOUNDARY}\n", text)
    return list(filter(None, text[1:-1].replace("\n", " \n ").split(" ")))


def join_chunks(chunks: Iterable[str]) -> str:
    """Join tokenised `chunks` into lines."""
    return " ".join(chunks).replace(" \n", "\n").replace("\n ", "\n")


def tokenize_chunks(tokenize: Callable[[str], str], chunks: Iterable[str]) -> dict[str, str]:
    """Map each of `chunks` to the result of `tokenize` on it, in its marked context.

    All the chunks that are not at the start or end of a line are tokenised in one call.
    """
    inner_chunks = []
    tokens = {}
    for chunk in chunks:
        if _LINE_BOUNDARY in chunk:
            line = f"{_SEPARATOR} {chunk} {_SEPARATOR}"
            line = line.removeprefix(f"{_SEPARATOR} {_LINE_BOUNDARY}")
            tokens[chunk] = tokenize(line.removesuffix(f"{_LINE_BOUNDARY} {_SEPARATOR}"))
        else:
            inner_chunks.append(chunk)
    if inner_chunks:
        tokenized_batch = tokenize(f" {_SEPARATOR} ".join(["", *inner_chunks, ""]))
        tokens.update(zip(inner_chunks, tokenized_batch.split(_SEPARATOR)[1:-1], strict=True))
    return {
        chunk: text.strip(f" {_SEPARATOR}")[: -2 if chunk.endswith(_CONTEXT_SUFFIXES) else None]
        for chunk, text in tokens.items()
    }
