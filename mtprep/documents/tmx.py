"""Reading the units of a TMX translation memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.parsers import expat

from mtprep.documents import validate_xml_depth
from mtprep.documents.inline_codes import WORD_BREAK, is_word_break, join_segment
from mtprep.errors import MtprepError

# These hold the formatting codes of the original document, and no text.
_CODE_ELEMENTS = ("bpt", "ept", "it", "ph", "ut")


class TmxUnit(NamedTuple):
    """The `segments` of the <tu> that starts on `line`: the first for each language tag."""

    line: int
    segments: dict[str, str]


class _UnitCollector:
    """A streaming XML parser that appends to `units` at the end of each <tu>."""

    def __init__(self) -> None:
        self.units: list[TmxUnit] = []
        self._segments: dict[str, list[str]] = {}
        self._text_chunks: list[str] = []
        self._code_chunks: list[str] = []
        self._line = self._depth = self._segment_depth = self._code_depth = 0
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start_element
        self.parser.EndElementHandler = self._end_element
        self.parser.CharacterDataHandler = self._add_text
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._reject_entity

    def _reject_entity(self, name: str, *_: object) -> None:
        message = f"has the entity '{name[:60]}', which TMX does not allow"
        raise MtprepError(message, line=self.parser.CurrentLineNumber)

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        validate_xml_depth(self._depth, self.parser.CurrentLineNumber)
        if name == "tu":
            self._segments, self._line = {}, self.parser.CurrentLineNumber
        elif name == "tuv":
            language_tag = attributes.get("xml:lang", attributes.get("lang", ""))
            self._text_chunks = []
            self._segments.setdefault(language_tag, self._text_chunks)
        self._segment_depth += name == "seg"
        self._code_depth += name in _CODE_ELEMENTS

    def _add_text(self, text: str) -> None:
        if self._segment_depth:
            (self._code_chunks if self._code_depth else self._text_chunks).append(text)

    def _end_element(self, name: str) -> None:
        self._depth -= 1
        self._code_depth -= name in _CODE_ELEMENTS
        if name in _CODE_ELEMENTS and self._segment_depth and not self._code_depth:
            code, self._code_chunks = "".join(self._code_chunks), []
            if is_word_break(code, is_placeholder=name == "ph"):
                self._text_chunks.append(WORD_BREAK)
        self._segment_depth -= name == "seg"
        if name == "tu":
            segments = {tag: join_segment(chunks) for tag, chunks in self._segments.items()}
            self.units.append(TmxUnit(self._line, segments))


def read_tmx_units(lines: Iterable[str]) -> Iterator[TmxUnit]:
    """Yield the translation units in the XML `lines`, without their inline codes."""
    collector = _UnitCollector()
    try:
        for line in lines:
            collector.parser.Parse(line + "\n")
            yield from collector.units
            collector.units.clear()
        collector.parser.Parse("", True)
    except expat.ExpatError as error:
        message = f"is not well-formed XML: {expat.ErrorString(error.code)}"
        raise MtprepError(message, line=error.lineno) from error
    yield from collector.units
