"""Translating messages with a line translator, whose output is never trusted to keep the format."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from mtprep.errors import MtprepError
from mtprep.text.forms.detection import WRONG_LANGUAGE_FORMS
from mtprep.text.forms.entities import decode_entities
from mtprep.text.scripts import detect_language, has_latin_letter, has_myanmar_letter
from mtprep.translation.documents import Code, Message, Parts, Syntax
from mtprep.translation.documents.codes import pair_codes, split_codes
from mtprep.translation.documents.layout import (
    Passage,
    get_text,
    merge_text,
    restore_line_breaks,
    split_layout,
)

type TranslateLines = Callable[[list[str]], list[str]]

_TAG = re.compile(r"(</?[gx]\d+/?>)")
_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
# A directly following letter or digit would extend such a placeholder.
_OPEN_ENDED_CODE = re.compile(r"\$\w+|%L?\d+")
_ASCII_WORD = re.compile(r"\w", re.ASCII)
# These stay attached, as in "%d%%" and "%1$s/%2$s".
_QUOTE_PAIRS = ('""', "''", "“”", "‘’", "«»", "`'", "()", "[]")
_CONNECTOR = re.compile(r"[-/:.@=_×]")


@dataclass
class _Request:
    """A passage of `message` as the translator's `source` line, in which tags stand for codes."""

    message: Message
    passage: Passage
    source: str
    codes_by_tag: dict[str, Parts]
    translation: Parts | None = None


def _attach_quotes(parts: Parts) -> Parts:
    """Return `parts` with the quotes around a placeholder as codes, so that they move with it."""
    parts = list(parts)
    quotes = []
    for index in range(1, len(parts) - 1):
        before, code, after = parts[index - 1 : index + 2]
        is_placeholder = isinstance(code, Code) and code.role == "standalone"
        if not (is_placeholder and isinstance(before, str) and isinstance(after, str)):
            continue
        if before[-1:] + after[:1] in _QUOTE_PAIRS:
            parts[index - 1], parts[index + 1] = before[:-1], after[1:]
            quotes.append((index, before[-1], after[0]))
    for index, opening, closing in reversed(quotes):
        parts[index : index + 1] = Code(opening), parts[index], Code(closing)
    return merge_text(parts)


def _create_request(message: Message, passage: Passage) -> _Request:
    passage = passage._replace(parts=_attach_quotes(passage.parts))
    partners = pair_codes(passage.parts)
    codes_by_tag: dict[str, Parts] = {}
    end_tags: dict[Code, str] = {}
    chunks = [""]
    for index, part in enumerate(passage.parts):
        follows_placeholder = chunks[-1] in codes_by_tag and chunks[-1].endswith("/>")
        if isinstance(part, str):
            following = passage.parts[index + 1 : index + 2]
            is_connector = _CONNECTOR.fullmatch(part) and following and following[0] not in partners
            if follows_placeholder and is_connector:
                codes_by_tag[chunks[-1]].append(part)
            else:
                chunks.append(decode_entities(part))
        elif follows_placeholder and part not in partners:
            codes_by_tag[chunks[-1]].append(part)
        else:
            tag_number = len(codes_by_tag) + 1
            if part in partners and part.role == "start":
                tag, end_tags[partners[part]] = f"<g{tag_number}>", f"</g{tag_number}>"
            else:
                tag = end_tags.get(part, f"<x{tag_number}/>")
            codes_by_tag[tag] = [part]
            chunks.append(tag)
    return _Request(message, passage, "".join(chunks), codes_by_tag)


def _sanitize_text(text: str, syntax: Syntax) -> str:
    """Return the translated `text` with nothing that `syntax` would read as a code."""
    text = _CONTROL_CHARACTER.sub(" ", text)
    while (remainder := _remove_codes(text, syntax)) != text:
        text = remainder
    for character, replacement in syntax.escapes:
        text = text.replace(character, replacement)
    return re.sub("  +", " ", text)


def _remove_codes(text: str, syntax: Syntax) -> str:
    # A percent sign after a number is text, which the syntax escapes if necessary.
    chunks = re.split(r"((?<=\d)%(?!\w))", text)
    chunks[::2] = (get_text(split_codes(chunk, syntax.code_pattern)) for chunk in chunks[::2])
    return "".join(chunks)


def _describe_structure(parts: Parts, partners: dict[Code, Code]) -> list[object] | None:
    """Return what a translation must preserve of the codes in `parts`, or None if pairs overlap."""
    structure: list[object] = []
    open_codes: list[Code] = []
    for code in parts:
        if isinstance(code, str):
            continue
        if code not in partners and code.role != "standalone":  # Its partner is in another passage.
            structure.append((code, len(open_codes), open_codes[-1:]))
        elif code.is_ordered:
            structure.append(code)
        if code in partners and code.role == "start":
            open_codes.append(code)
        elif code in partners and (not open_codes or open_codes.pop() is not partners[code]):
            return None
    return structure


def _parse_translation(request: _Request, line: str) -> Parts | None:
    """Return the parts of the translated `line`, or None if it has no text or invalid tags."""
    chunks = _TAG.split(line.strip())
    if Counter(chunks[1::2]) != Counter(request.codes_by_tag.keys()):
        return None
    parts: Parts = []
    for index, chunk in enumerate(chunks):
        if index % 2:
            parts += request.codes_by_tag[chunk]
            continue
        text = _sanitize_text(chunk, request.message.syntax)
        previous = parts[-1].markup if parts and isinstance(parts[-1], Code) else ""
        needs_space = _OPEN_ENDED_CODE.fullmatch(previous) and _ASCII_WORD.match(text)
        parts.append(f" {text}" if needs_space else text)
    parts = merge_text(parts)
    for index, strip in ((0, str.lstrip), (-1, str.rstrip)):
        if parts and isinstance(edge := parts[index], str):
            parts[index] = strip(edge)
    partners = pair_codes(request.passage.parts)
    expected = _describe_structure(request.passage.parts, partners)
    is_valid = get_text(parts).strip() and _describe_structure(parts, partners) == expected
    return parts if is_valid else None


class MessageTranslator:
    """Translates messages from `source_language` with `translate_lines`.

    If a translation has invalid codes, the text between the codes is translated chunk by chunk.
    `fallback_lines` has the file lines of those messages.
    """

    def __init__(self, translate_lines: TranslateLines, source_language: str) -> None:
        self._translate_lines, self._source_language = translate_lines, source_language
        self._has_source_letter = (
            has_myanmar_letter if source_language == "my" else has_latin_letter
        )
        self.message_count = 0
        self.fallback_lines: list[int] = []

    def _translate_distinct(self, sources: Iterable[tuple[str, int]]) -> dict[str, str]:
        """Translate each distinct text of `sources`, which have the file line for errors."""
        line_numbers = dict(sources)
        try:
            translations = self._translate_lines(list(line_numbers)) if line_numbers else []
        except MtprepError as error:
            line = error.line and list(line_numbers.values())[error.line - 1]
            raise MtprepError(error.message, line=line) from error
        return dict(zip(line_numbers, translations, strict=True))

    def _translate_chunks(self, requests: list[_Request]) -> None:
        """Set the translation of `requests` with their codes in the source's order."""
        translations = self._translate_distinct(
            (decode_entities(part.strip()), request.message.line)
            for request in requests
            for part in request.passage.parts
            if isinstance(part, str) and self._has_source_letter(part)
        )
        for request in requests:
            request.translation = []
            for part in request.passage.parts:
                if isinstance(part, str) and self._has_source_letter(part):
                    source = part.strip()
                    text = translations[decode_entities(source)]
                    text = _sanitize_text(text, request.message.syntax).strip()
                    request.translation.append(part.replace(source, text or source))
                else:
                    request.translation.append(part)
            self.fallback_lines.append(request.message.line)

    def _translate_requests(self, requests: list[_Request]) -> None:
        texts = [get_text(request.passage.parts) for request in requests]
        if detect_language(texts) not in (None, self._source_language):
            raise MtprepError(WRONG_LANGUAGE_FORMS[self._source_language].value)
        pending = [
            request
            for request, text in zip(requests, texts, strict=True)
            if self._has_source_letter(text)
        ]
        translations = self._translate_distinct(
            (request.source, request.message.line) for request in pending
        )
        for request in pending:
            request.translation = _parse_translation(request, translations[request.source])
        self._translate_chunks([request for request in pending if request.translation is None])

    def __call__(self, messages: Sequence[Message]) -> list[Parts]:
        """Return the translation of each of `messages`, with the same codes and layout."""
        layouts = [
            [
                _create_request(message, item) if isinstance(item, Passage) else item
                for item in split_layout(message)
            ]
            for message in messages
        ]
        self._translate_requests(
            [item for layout in layouts for item in layout if isinstance(item, _Request)]
        )
        self.message_count += len(messages)
        results = []
        for layout in layouts:
            parts: Parts = []
            for item in layout:
                if isinstance(item, _Request):
                    translation = item.translation or item.passage.parts
                    parts += restore_line_breaks(translation, item.passage.line_breaks)
                else:
                    parts.append(item)
            results.append(merge_text(parts))
        return results
