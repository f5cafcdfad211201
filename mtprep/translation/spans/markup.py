"""Finding markup: HTML tags and Markdown in raw text, and Moses's XML in tokenised text."""

import re
from itertools import pairwise
from typing import NamedTuple

from mtprep.errors import MtprepError
from mtprep.factors import unescape
from mtprep.translation.spans.model import Span, SpanType

# Indentation, quotation marks, headings, list items, check boxes and subtitle positions.
LINE_PREFIX = re.compile(
    r"\s*+(?:(?:>++\s*+|(?:#{1,6}|[-*+•–]|[0-9]{1,3}[.)]|\[[ xX]\])\s++|\{\\an[1-9]\})\s*+)*+"
)
_TAG = re.compile(
    r"""<(?P<end>/)?(?P<name>[A-Za-z][\w:.-]{0,40}+|[0-9]{1,3}(?=/?>))"""
    r"""(?:\s++[\w:.-]{1,40}+\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>"']++)|\s++[a-z-]++(?=.{0,300}?=))*+"""
    r"""(?:\s++(?:checked|controls|disabled|download|hidden|required|selected))*+\s*+(?P<empty>/)?>"""
    r"|\[(?P<bb_end>/)?(?P<bb_name>b|i|u|s|url|color|quote)(?:=[^\[\]]{1,300})?\]"
    r"|\{\\(?P<style>[biu])(?:1|(?P<style_end>0))\}"
)
_BLOCK_NAMES = re.compile(
    r"(?i)p|br|hr|div|li|[uod]l|d[dt]|t[dhr]|table|tbody|thead|h[1-6]|title|option|blockquote"
)
_VERBATIM_NAMES = frozenset(["code", "kbd", "samp", "var", "pre", "script", "style", "xliff:g"])
_MARKDOWN = re.compile(
    r"(?<![A-Za-z0-9*_\\])(?P<open>\*{1,3}+|_{1,3}+|~~)(?=\S).{1,500}?(?<=[^\s\\])"
    r"(?P<close>(?P=open))(?![A-Za-z0-9*_])"
    r"|(?P<link>!?\[)[^\[\]]{1,500}+(?P<url>\]\((?:[^()]|\([^()]{0,200}+\)){1,2000}+\))"
)
_ICU_START = r"\{\s*\w{1,60}\s*,\s*(?:plural|select|selectordinal)\s*,(?:\s*offset:[0-9]+)?"
_ICU_CASE = r"\s*(?:=[0-9]+|\w{1,60})\s*\{"
# The first alternative skips an argument inside a case.
_ICU_SYNTAX = re.compile(
    rf"\{{\w{{1,60}}\}}|(?P<count>#)|(?P<case>(?:{_ICU_START}|\}}){_ICU_CASE}|\}}\s*\}})"
)
_TABLE_BAR = re.compile(r"(?<!\\)\|")

_MOSES_TAG = re.compile(r"""<(/?)([\w:.-]++)((?:\s++[\w-]++=(?:"[^"]*+"|'[^']*+'))*+)\s*+(/?)>""")
_MOSES_ATTRIBUTE = re.compile(r"""([\w-]+)=(?:"([^"]*)"|'([^']*)')""")


class Element(NamedTuple):
    """The offsets of paired tags: the opening tag ends and the closing tag starts the content."""

    start: int
    content_start: int
    content_end: int
    end: int

    def create_span(self, line: str) -> Span:
        """Return the span of this element of `line`."""
        parts = (line[start:end] for start, end in pairwise(self))
        return Span(self.start, self.end, tuple(parts), SpanType.ELEMENT)


class Markup(NamedTuple):
    """The markup of a line.

    spans: markup that the system positions. They may overlap.
    separators: markup that no word may cross. The one target of each is its output.
    """

    spans: list[Span]
    separators: list[Span]


def _create_verbatim_span(line: str, start: int, end: int) -> Span:
    return Span(start, end, (line[start:end],), SpanType.VERBATIM)


def _add_tags(line: str, markup: Markup) -> None:
    open_tags: dict[str, list[re.Match[str]]] = {}
    for tag in _TAG.finditer(line):
        name = (tag["name"] or tag["bb_name"] or tag["style"]).lower()
        span = _create_verbatim_span(line, *tag.span())
        if _BLOCK_NAMES.fullmatch(name):
            markup.separators.append(span)
        elif not (tag["end"] or tag["bb_end"] or tag["style_end"]):
            markup.spans.append(span)  # Any element that it opens is longer, and replaces it.
            if not tag["empty"]:
                open_tags.setdefault(name, []).append(tag)
        elif not open_tags.get(name):
            markup.separators.append(span)
        else:
            opening = open_tags[name].pop()
            # If elements cross, the first is selected, and this tag stays after it.
            markup.separators.append(span)
            if name in _VERBATIM_NAMES:
                markup.spans.append(_create_verbatim_span(line, opening.start(), tag.end()))
            else:
                markup.spans.append(Element(*opening.span(), *tag.span()).create_span(line))
    # A style that continues on the next line applies to all the text after it.
    for name in ("a", "b", "i", "u", "em", "strong", "span", "font"):
        markup.separators.extend(
            _create_verbatim_span(line, *tag.span()) for tag in open_tags.get(name, ())
        )


def find_markup(line: str) -> Markup:
    """Return the tags, Markdown emphasis, links, ICU cases and table bars of the raw `line`."""
    markup = Markup([], [])
    if "<" in line or "[" in line or "{\\" in line:
        _add_tags(line, markup)
    if any(map(line.__contains__, "*_~]")):
        for match in _MARKDOWN.finditer(line):
            opening, closing = ("open", "close") if match["open"] else ("link", "url")
            markup.spans.append(
                Element(*match.span(opening), *match.span(closing)).create_span(line)
            )
    if "{" in line and re.search(_ICU_START, line):
        for match in _ICU_SYNTAX.finditer(line):
            if match.lastgroup:
                spans = markup.spans if match["count"] else markup.separators
                spans.append(_create_verbatim_span(line, *match.span()))
    if line.startswith("|"):
        bars = _TABLE_BAR.finditer(line)
        markup.separators.extend(_create_verbatim_span(line, *bar.span()) for bar in bars)
    return markup


def _parse_probabilities(text: str | None, target_count: int) -> tuple[float, ...]:
    if text is None:
        return ()
    try:
        probabilities = tuple(map(float, text.split("||")))
    except ValueError:
        probabilities = ()
    if len(probabilities) != target_count or not all(0 <= value <= 1 for value in probabilities):
        raise MtprepError(
            f"prob must be {target_count} number(s) from 0 to 1, separated by ||, got {text[:60]!r}"
        )
    return probabilities


def _create_moses_span(line: str, opening: re.Match[str], closing: re.Match[str]) -> Span:
    attributes = {key: a or b for key, a, b in _MOSES_ATTRIBUTE.findall(opening[3])}
    translation = attributes.get("translation", attributes.get("english"))
    if translation is None:
        content = line[opening.end() : closing.start()]
        return Span(opening.start(), closing.end(), ("", content, ""), SpanType.ELEMENT)
    targets = tuple(
        " ".join(unescape(token.partition("|")[0]) for token in target.split())
        for target in translation.split("||")
    )
    probabilities = _parse_probabilities(attributes.get("prob"), len(targets))
    return Span(opening.start(), closing.end(), targets, SpanType.TERM, probabilities)


def has_moses_markup(line: str) -> bool:
    """Return whether the tokenised `line` has a translation, a zone or a wall."""
    return "<" in line and bool(re.search(r"\s(?:translation|english)=|<zone>|<wall\s*/>", line))


def strip_moses_markup(line: str) -> str:
    """Return the tokenised `line` without its XML tags."""
    return _MOSES_TAG.sub(" ", line) if has_moses_markup(line) else line


def find_moses_markup(line: str) -> Markup:
    """Return the XML markup of the tokenised `line`. Malformed markup raises MtprepError."""
    markup = Markup([], [])
    if not has_moses_markup(line):
        return markup
    open_tags: list[re.Match[str]] = []
    for tag in _MOSES_TAG.finditer(line):
        if tag[4]:
            markup.separators.append(Span(*tag.span(), ("",), SpanType.VERBATIM))
        elif not tag[1]:
            open_tags.append(tag)
        elif open_tags and open_tags[-1][2] == tag[2]:
            markup.spans.append(_create_moses_span(line, open_tags.pop(), tag))
        else:
            raise MtprepError(f"has the XML tag {tag[0][:60]} without a matching opening tag")
    if open_tags:
        raise MtprepError(f"has the XML tag <{open_tags[-1][2][:60]}> without a closing tag")
    if "<" in _MOSES_TAG.sub("", line):
        raise MtprepError("has malformed XML markup. Quote attribute values, and escape < as &lt;")
    return markup
