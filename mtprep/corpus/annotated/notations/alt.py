"""The Asian Language Treebank's NOVA files: words in `*-tok.nova`, tags in `*-tag.nova`."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from mtprep.corpus.annotated.notations.brackets import format_bracketed_tags, parse_brackets
from mtprep.corpus.annotated.sentence import Annotated
from mtprep.errors import MtprepError
from mtprep.files import StrPath

_PAIRED_NAME = re.compile(r"(.*(?<![A-Za-z]))(?:tok|tag)(\.nova(?:\.\w+)?)", re.DOTALL)
_ALT_ID = re.compile(r"\s*(SNT\.[\w.]+)(?:\s|$)")


def get_paired_paths(path: StrPath) -> tuple[str, str] | None:
    """Return the paths of the word file and the tag file, if `path` is named like either."""
    match = _PAIRED_NAME.fullmatch(os.fspath(path))
    return match and (f"{match[1]}tok{match[2]}", f"{match[1]}tag{match[2]}")


def find_paired_files(path: StrPath) -> tuple[str, str] | None:
    """Return the word file and the tag file of the pair that has `path`, if both exist."""
    paired_paths = get_paired_paths(path)
    return (
        paired_paths if paired_paths and all(Path(name).exists() for name in paired_paths) else None
    )


def list_corpus_files(paths: Iterable[StrPath]) -> list[StrPath]:
    """Return every file that is opened to read the corpora in `paths`."""
    return [file for path in paths for file in find_paired_files(path) or [path]]


def deduplicate_corpus_paths(paths: Iterable[StrPath]) -> list[StrPath]:
    """Return `paths` with only one entry for each pair of ALT files."""
    distinct, seen = [], set()
    for path in paths:
        pair = find_paired_files(path)
        identity = pair and Path(pair[0]).resolve()
        if identity is None or identity not in seen:
            distinct.append(path)
            seen.add(identity)
    return distinct


def split_id(line: str) -> tuple[str | None, str]:
    """Return the leading ALT sentence id of `line` (or None), and the rest of the line."""
    match = _ALT_ID.match(line)
    return (match[1], line[match.end() :]) if match else (None, line)


def _split_any_id(line: str) -> tuple[str | None, str]:
    sentence_id, tab, remainder = line.rstrip(" ").partition("\t")
    return (sentence_id, remainder) if tab and sentence_id else split_id(line)


def parse_alt(word_line: str, tag_line: str) -> Annotated:
    """Parse a sentence from its `word_line` and its `tag_line`, whose ids must match."""
    (word_id, words), (tag_id, tags) = _split_any_id(word_line), _split_any_id(tag_line)
    if word_id != tag_id:
        raise MtprepError(f"has the id {tag_id} where the word file has {word_id}")
    tokens, labels = words.split(), tags.split()
    if len(tokens) != len(labels):
        raise MtprepError(f"has {len(labels)} tags where the word file has {len(tokens)} words")
    return replace(parse_brackets(tokens, labels), id=word_id)


def write_alt(sentence: Annotated) -> str:
    """Format `sentence` as a line of the word file followed by a line of the tag file."""
    sentence_id = sentence.id or f"SNT.{sentence.line}"
    words, tags = " ".join(sentence.words), " ".join(format_bracketed_tags(sentence))
    return f"{sentence_id}\t{words}\n{sentence_id}\t{tags}\n"
