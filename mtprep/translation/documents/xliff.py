"""Translating an XLIFF 1.2 or 2.x file. Only targets, states and a missing language change."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import groupby

from lxml import etree

from mtprep.documents import validate_xml_depth
from mtprep.documents.xliff import (
    CODE_ELEMENTS,
    MACHINE_SUBSTATE,
    UNIT_TAGS,
    UNTRANSLATED_STATES,
    collect_inherited_attributes,
    get_local_name,
    index_children,
    index_segment_marks,
    is_gettext_header,
    load_xliff_tree,
)
from mtprep.translation.documents import (
    Code,
    Languages,
    Parts,
    TranslateMessages,
    validate_language_tag,
)
from mtprep.translation.documents.interface import create_message, translate_interface_messages

type _Element = etree._Element
# A source element, and the element that gets its translation.
type _Segment = tuple[_Element, _Element]

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_START_CODES, _END_CODES = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")
_PROTECTED_MARKS = ("protected", "x-sdl-deleted")


def _create_empty_code(element: _Element) -> Code:
    """Return the code for an `element` that has no translatable content."""
    name = get_local_name(element)
    is_ordered = element.get("canReorder", "yes") != "yes" or name == "it"
    if name not in _START_CODES + _END_CODES:
        return Code("", is_ordered=is_ordered, element=element)
    pair_key = element.get("startRef") or element.get("rid") or element.get("id")
    return Code("", "start" if name in _START_CODES else "end", pair_key, is_ordered, element)


def _has_translatable_content(element: _Element) -> bool:
    return (
        isinstance(element.tag, str)
        and bool(element.text or len(element))
        and get_local_name(element) not in CODE_ELEMENTS
        and element.get("translate") != "no"
        and element.get("mtype") not in _PROTECTED_MARKS
    )


def _read_parts(element: _Element, protected_ids: set[str | None], depth: int = 1) -> Parts:
    """Return the content of `element`. `protected_ids` has the open <sm translate="no"> marks."""
    validate_xml_depth(depth, element.sourceline)

    def read_text(text: str | None) -> str | Code:
        return Code(text, is_ordered=True) if text and protected_ids else text or ""

    parts = [read_text(element.text)]
    for child in element:
        if _has_translatable_content(child):
            is_ordered = child.get("canReorder", "yes") != "yes"
            parts.append(Code("", "start", child, is_ordered, child))
            parts += _read_parts(child, protected_ids, depth + 1)
            parts.append(Code("", "end", child, is_ordered, child))
        elif get_local_name(child) == "sm" and child.get("translate") == "no":
            protected_ids.add(child.get("id"))
            parts.append(Code("", is_ordered=True, element=child))
        elif get_local_name(child) == "em" and child.get("startRef") in protected_ids:
            protected_ids.remove(child.get("startRef"))
            parts.append(Code("", is_ordered=True, element=child))
        else:
            parts.append(_create_empty_code(child))
        parts.append(read_text(child.tail))
    return parts


def _write_parts(target: _Element, parts: Parts) -> None:
    """Replace the content of `target` with `parts`."""
    target.text = None
    del target[:]
    parent = target
    previous: _Element | None = None
    for is_text, group in groupby(
        parts, lambda part: isinstance(part, str) or part.element is None
    ):
        if is_text:
            text = "".join(part if isinstance(part, str) else part.markup for part in group)
            if previous is None:
                parent.text = text
            else:
                previous.tail = text
            continue
        for code in (part for part in group if isinstance(part, Code)):
            if not isinstance(code.pair_key, etree._Element):
                previous = deepcopy(code.element)
                previous.tail = None
                parent.append(previous)
            elif code.role == "start":
                parent = etree.SubElement(parent, code.element.tag, code.element.attrib)
                previous = None
            else:
                parent, previous = next(parent.iterancestors()), parent


def _serialize_content(element: _Element | None) -> str:
    """Return the text of `element`, with a character for each code, or "" if it is blank."""
    if element is None:
        return ""
    codes = (child for child in element.iterdescendants("{*}*") if child.get("mtype") != "seg")
    return "".join(map(str, element.itertext())).strip() + "".join("\0" for _ in codes)


def _needs_translation(source: _Element, target: _Element | None, is_new: bool) -> bool:
    """Whether `target` is blank, or is a copy of `source` in a state that `is_new`."""
    source_content, target_content = _serialize_content(source), _serialize_content(target)
    is_copy = is_new and target_content == source_content
    return bool(source_content) and (not target_content or is_copy)


def _insert_target(source: _Element) -> _Element:
    """Add an empty <target> after `source`, with the same indentation."""
    target = source.makeelement(etree.QName(etree.QName(source).namespace, "target"))
    previous = source.getprevious()
    indentation = next(source.iterancestors()).text if previous is None else previous.tail
    for name, value in source.items():
        if name.endswith("}space"):
            target.set(name, value)
    target.tail, source.tail = source.tail, None
    source.addnext(target)
    source.tail = indentation if indentation and indentation.isspace() else None
    return target


def _prepare_version_1_unit(unit: _Element, language: str) -> list[_Segment]:
    """Return the segments of the <trans-unit> to translate, and mark its target for review."""
    children = index_children(unit)
    source, target = children.get("seg-source", children.get("source")), children.get("target")
    if source is None or unit.get("approved") == "yes":
        return []
    is_new = target is not None and target.get("state") in UNTRANSLATED_STATES
    source_marks, target_marks = index_segment_marks(source), index_segment_marks(target)
    if not (source_marks and target_marks) and _needs_translation(source, target, is_new):
        target = _insert_target(source) if target is None else target
        _write_parts(target, _read_parts(source, set()))
        target_marks, is_new = index_segment_marks(target), True
    if target is None:
        return []
    pairs = [(mark, target_marks[mid]) for mid, mark in source_marks.items() if mid in target_marks]
    segments = [pair for pair in pairs or [(source, target)] if _needs_translation(*pair, is_new)]
    if segments:
        target.attrib.update(
            {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
        )
        if source.get(_XML_LANG) and not target.get(_XML_LANG):
            target.set(_XML_LANG, language)
    return segments


def _prepare_version_2_unit(unit: _Element) -> Iterator[_Segment]:
    """Yield the segments of the <unit> to translate, and mark them for review."""
    for segment in unit.iterchildren("{*}segment"):
        children = index_children(segment)
        source, target = children.get("source"), children.get("target")
        is_new = segment.get("state", "initial") == "initial"
        if source is not None and _needs_translation(source, target, is_new):
            segment.attrib.update({"state": "translated", "subState": MACHINE_SUBSTATE})
            yield source, _insert_target(source) if target is None else target


def _declare_languages(root: _Element, languages: Languages) -> None:
    """Validate the languages that the document declares, and add a missing target language."""
    if root.get("version", "").startswith("2"):
        elements, names = [root], ("srcLang", "trgLang")
    else:
        elements, names = list(root.iterchildren("{*}file")), ("source-language", "target-language")
    for element in elements:
        for name, language in zip(names, languages, strict=True):
            validate_language_tag(name, element.get(name, ""), language, element.sourceline)
        element.set(names[1], element.get(names[1]) or languages.target)


def translate_xliff(
    lines: list[str], languages: Languages, translate_messages: TranslateMessages
) -> str:
    """Return the XLIFF `lines` with a target, marked for review, in each untranslated segment."""
    root = load_xliff_tree(lines)
    _declare_languages(root, languages)
    messages, targets = [], []
    for unit in list(root.iter(*UNIT_TAGS)):
        attributes = collect_inherited_attributes(unit, unit.sourceline)
        if attributes.get("translate") == "no" or is_gettext_header(unit):
            continue
        if get_local_name(unit) == "unit":
            segments = list(_prepare_version_2_unit(unit))
        else:
            segments = _prepare_version_1_unit(unit, languages.target)
        protected_ids = set[str | None]()
        for source, target in segments:
            parts = _read_parts(source, protected_ids)
            messages.append(create_message(source.sourceline or 1, parts))
            targets.append(target)
    translations = translate_interface_messages(messages, translate_messages)
    for target, parts in zip(targets, translations, strict=True):
        _write_parts(target, parts)
    document = etree.tostring(root.getroottree(), encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'
