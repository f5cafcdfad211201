"""Reading XLIFF 1.2 and 2.x, with lxml. Elements are matched by local name, in any namespace."""

import re
from collections.abc import Iterable, Iterator, Mapping

from lxml import etree

from mtprep.documents import TranslationUnit, limit_document_size, validate_xml_depth
from mtprep.documents.inline_codes import WORD_BREAK, is_word_break, join_segment
from mtprep.errors import MtprepError

type _Element = etree._Element

_CHUNK_LENGTH = 1 << 16
UNIT_TAGS = ("{*}trans-unit", "{*}unit")
_LANGUAGE_ATTRIBUTES = ("source-language", "target-language", "srcLang", "trgLang")
UNTRANSLATED_STATES = ("new", "needs-translation")
_SUGGESTION_QUALIFIERS = ("fuzzy-match", "mt-suggestion", "tm-suggestion")
# XLIFF 2 has no standard value for a machine translation.
MACHINE_SUBSTATE = "mtprep:needs-review"
# The content of these elements is native markup. That of the others, such as <g>, is text.
CODE_ELEMENTS = frozenset(["x", "ph", "bx", "ex", "bpt", "ept", "it", "sc", "ec"])


def get_local_name(element: _Element) -> str:
    """Return the tag of `element` without its namespace."""
    return str(element.tag).rpartition("}")[2]


def _append_content(
    element: _Element, native_codes: Mapping[str, str], chunks: list[str], depth: int = 1
) -> None:
    """Append the text of `element` to `chunks`. `native_codes` has the <data> of its unit by id."""
    validate_xml_depth(depth, element.sourceline)
    chunks.append(element.text or "")
    for child in element:
        name = get_local_name(child)
        code = native_codes.get(child.get("dataRef") or child.get("dataRefStart") or "", "")
        code += child.get("equiv-text") or child.get("equiv") or ""
        if name in CODE_ELEMENTS:
            if is_word_break(code + (child.text or ""), is_placeholder=name in ("x", "ph")):
                chunks.append(WORD_BREAK)
        elif name == "cp":  # A control character, which XML cannot contain.
            chunks.append(WORD_BREAK)
        elif child.get("mtype") != "x-sdl-deleted":
            separator = WORD_BREAK if is_word_break(code, is_placeholder=False) else ""
            chunks.append(separator)
            _append_content(child, native_codes, chunks, depth + 1)
            chunks.append(separator)
        chunks.append(child.tail or "")


def _extract_text(element: _Element | None, native_codes: Mapping[str, str]) -> str:
    chunks: list[str] = []
    if element is not None:
        _append_content(element, native_codes, chunks)
    return join_segment(chunks)


def index_children(element: _Element) -> dict[str, _Element]:
    """Return the children of `element` by local name."""
    return {get_local_name(child): child for child in element}


def index_segment_marks(element: _Element | None) -> dict[str | None, _Element]:
    """Return the segment <mrk> elements in the XLIFF 1.2 `element`, by mid."""
    marks = () if element is None else element.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _read_version_1_segments(unit: _Element) -> Iterator[tuple[str, str, bool]]:
    """Yield the source, the target and the draft status of each segment of a <trans-unit>."""
    children = index_children(unit)
    target = children.get("target")
    state = "" if target is None else target.get("state", "")
    is_draft = target is not None and (
        state in UNTRANSLATED_STATES
        or (state.startswith("needs-") and target.get("state-qualifier") in _SUGGESTION_QUALIFIERS)
    )
    source_marks = index_segment_marks(children.get("seg-source"))
    target_marks = index_segment_marks(target) if source_marks else {}
    if target_marks and target_marks.keys() <= source_marks.keys():
        for mark_id, mark in source_marks.items():
            yield _extract_text(mark, {}), _extract_text(target_marks.get(mark_id), {}), is_draft
    else:
        yield _extract_text(children.get("source"), {}), _extract_text(target, {}), is_draft


def _read_version_2_segments(unit: _Element) -> Iterator[tuple[str, str, bool]]:
    """Yield the source, the target and the draft status of each <segment> of a <unit>."""
    native_codes = {data.get("id", ""): data.text or "" for data in unit.iter("{*}data")}
    for segment in unit.iterchildren("{*}segment"):
        children = index_children(segment)
        source, target = (
            _extract_text(children.get(name), native_codes) for name in ("source", "target")
        )
        # "initial" is the default state, so many tools leave it on finished translations.
        is_copy = segment.get("state") == "initial" and source == target
        is_unreviewed = segment.get("state") == "translated"
        yield (
            source,
            target,
            is_copy or (is_unreviewed and segment.get("subState") == MACHINE_SUBSTATE),
        )


def collect_inherited_attributes(unit: _Element, line: int | None) -> dict[str, str]:
    """Return the attributes of `unit`, which is on `line`, over those of its ancestors."""
    inherited: dict[str, str] = {}
    ancestors = list(unit.iterancestors())
    validate_xml_depth(len(ancestors), line)
    for element in (*reversed(ancestors), unit):
        inherited.update(element.items())
    return inherited


def is_gettext_header(unit: _Element) -> bool:
    """Return whether `unit` has the header of the PO file that it was converted from."""
    return str(unit.get("restype")) == "x-gettext-domain-header"


def _read_unit(unit: _Element, line: int) -> Iterator[TranslationUnit]:
    if is_gettext_header(unit):
        return
    inherited = collect_inherited_attributes(unit, line)
    languages = tuple(inherited[name] for name in _LANGUAGE_ATTRIBUTES if name in inherited)
    is_version_2 = get_local_name(unit) == "unit"
    read_segments = _read_version_2_segments if is_version_2 else _read_version_1_segments
    is_excluded = inherited.get("translate") == "no"
    for source, target, is_draft in read_segments(unit):
        if source or target:
            yield TranslationUnit(line, source, target, is_draft, is_excluded, languages)


def _reject_entities(unit: _Element, line: int, is_first: bool) -> None:
    names = [entity.name for entity in unit.iter(etree.Entity)]
    if is_first and (dtd := unit.getroottree().docinfo.internalDTD) is not None:
        names += [entity.name for entity in dtd.iterentities()]
    if names:
        raise MtprepError(f"has the entity '{names[0][:60]}', which is not supported", line=line)


def _parse_events(
    lines: Iterable[str], is_lossless: bool = False
) -> Iterator[tuple[int, str, _Element]]:
    """Yield the line number, the event ("start" or "end") and the element of each unit's tags.

    The last event is "close", with the root. `is_lossless` keeps comments, processing instructions
    and CDATA sections.
    """
    parser = etree.XMLPullParser(
        ("start", "end"),
        tag=UNIT_TAGS,
        encoding="utf-8",
        resolve_entities=False,
        remove_comments=not is_lossless,
        remove_pis=not is_lossless,
        strip_cdata=not is_lossless,
        collect_ids=False,
        huge_tree=True,  # Some tools embed the original document in one text node.
    )
    blank_count = 0
    try:
        for line_number, line in enumerate(lines, 1):
            text = line + "\n"
            if line_number == blank_count + 1:  # Nothing may precede an XML declaration.
                text = text.lstrip()
                blank_count += not text
            for start in range(0, len(text), _CHUNK_LENGTH):
                parser.feed(text[start : start + _CHUNK_LENGTH].encode())
                for event, element in parser.read_events():
                    yield line_number, event, element
                # lxml does not raise for an undefined entity, but starts a new document after it.
                if "&" in text and (errors := parser.feed_error_log.filter_from_fatals()):
                    raise etree.XMLSyntaxError(errors[0].message, 0, errors[0].line, 0)
        yield 0, "close", parser.close()
    except etree.XMLSyntaxError as error:
        reason = re.split(r", (?:line \d|use XML_|see xml|try XML_)|\n", error.msg)[0]
        message = f"is not well-formed XML, or exceeds a limit: {reason}"
        raise MtprepError(message, line=(error.lineno or 1) + blank_count) from error


def load_xliff_tree(lines: Iterable[str]) -> _Element:
    """Return the root of the whole XLIFF document in `lines`."""
    is_first = True
    for line_number, event, element in _parse_events(limit_document_size(lines), is_lossless=True):
        if event == "end":
            _reject_entities(element, line_number, is_first)
            is_first = False
    return element


def read_xliff_units(lines: Iterable[str]) -> Iterator[TranslationUnit]:
    """Yield a unit for each segment in the XLIFF `lines`, without inline codes. It streams."""
    start_line, is_first = 1, True
    for line_number, event, element in _parse_events(lines):
        if event != "end":
            start_line = line_number
            continue
        _reject_entities(element, start_line, is_first)
        is_first = False
        yield from _read_unit(element, start_line)
        element.clear(keep_tail=True)
        for node in (element, *element.iterancestors()):
            while (parent := node.getparent()) is not None and node.getprevious() is not None:
                del parent[0]
