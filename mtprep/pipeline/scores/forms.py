"""Rejecting annotated text, whose ids, tags or subwords would be scored as if they were words."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mtprep.errors import MtprepError
from mtprep.files import Block, join_lines
from mtprep.pipeline.scores.documents import Document
from mtprep.text.forms.detection import (
    REJECTED_AS_RAW_TEXT,
    Form,
    FormChecker,
    classify_line,
    detect_forms,
)
from mtprep.text.forms.entities import has_split_clitic
from mtprep.text.forms.inline_tags import remove_tags

_REMEDY = "To score it as it is, choose the unit 'none'"
_SECTION_LINES = 200
_LEADING_INTEGER = re.compile(r"\s*([0-9]{1,9})[.)|,:\s]")


def _reject_annotations(document: Document) -> None:
    """This is stricter than for other commands, because one annotated line changes a score."""
    name, lines = document
    if tagged_indices := remove_tags(join_lines(lines))[1]:
        line_number = tagged_indices[0] + 1 if len(tagged_indices) < len(lines) else None
        raise MtprepError(f"{Form.TAGGED.value}. {_REMEDY}", name, line_number)
    for form in detect_forms(lines, REJECTED_AS_RAW_TEXT):
        raise MtprepError(f"{form.value}. {_REMEDY}", name)
    line_forms = list(map(classify_line, lines))
    for form, min_count in ((Form.SUBWORDS, 1), (Form.TABLE, max(2, len(lines) / 5))):
        if line_forms.count(form) >= min_count:
            raise MtprepError(f"{form.value}. {_REMEDY}", name, line_forms.index(form) + 1)
    if unknown_indices := [index for index, line in enumerate(lines) if "|UNK" in line]:
        raise MtprepError(f"{Form.TAGGED.value}. {_REMEDY}", name, unknown_indices[0] + 1)
    checker = FormChecker(name, REJECTED_AS_RAW_TEXT)
    for start in range(0, len(lines), _SECTION_LINES):
        checker.check(Block(join_lines(lines[start : start + _SECTION_LINES]), start + 1))


def _is_numbered(document: Document) -> bool:
    """Return whether the lines of `document` start with consecutive numbers."""
    matches = [_LEADING_INTEGER.match(line) for line in document.lines[:_SECTION_LINES]]
    differences = [int(b[1]) - int(a[1]) for a, b in pairwise(matches) if a and b]
    return differences.count(1) > max(1, 0.8 * (len(matches) - 1))


def _is_tokenized(document: Document) -> bool:
    return any(detect_forms(document.lines, [Form.TOKENIZED]))


def _has_moses_tokens(document: Document) -> bool:
    text = join_lines(document.lines)
    return has_split_clitic(text) or "&quot; " in text or " @-@ " in text


def validate_forms(systems: Sequence[Document], references: Sequence[Document]) -> None:
    """Raise MtprepError, naming the form, unless `systems` and `references` are plain text."""
    for document in (*systems, *references):
        _reject_annotations(document)
    # Numbers that every document has, such as those of verses, are part of the text.
    numbered = list(filter(_is_numbered, [*systems, *references]))
    if 0 < len(numbered) < len(systems) + len(references):
        raise MtprepError(f"{Form.IDS.value}. {_REMEDY}", numbered[0].name)
    # Moses's tokeniser also rewrites quotes and dashes, so its output cannot match raw text.
    for system in systems:
        is_moses_output = _has_moses_tokens(system) and _is_tokenized(system)
        if is_moses_output and not any(map(_is_tokenized, references)):
            raise MtprepError(Form.TOKENIZED.value, system.name)
