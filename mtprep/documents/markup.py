"""Removing HTML tags from a line, while comparisons and placeholders such as <name> remain."""

import re

from mtprep.documents.inline_codes import WORD_BREAK, join_segment

# These separate words.
_BLOCK_ELEMENTS = frozenset(
    """address article aside blockquote body br button caption center dd details div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe img input label
    legend li main nav ol option p pre section select summary table tbody td textarea tfoot th thead
    title tr ul""".split()  # noqa: SIM905
)
# No placeholder has one of these names, so they are tags even without an end tag or an attribute.
_UNAMBIGUOUS_ELEMENTS = frozenset(
    """blockquote br div em figcaption h1 h2 h3 h4 h5 h6 hr li ol p span strong tbody td tfoot th
    thead tr ul wbr""".split()  # noqa: SIM905
)
_KNOWN_ELEMENTS = (
    _BLOCK_ELEMENTS
    | _UNAMBIGUOUS_ELEMENTS
    | frozenset(
        """a abbr b bdi big cite code del dfn font i ins kbd link mark meta q s samp small strike
        sub sup time tt u var""".split()  # noqa: SIM905
    )
)
# A file of these is rejected as XML, because its lines need not be aligned.
_RECORD_ELEMENTS = frozenset(["seg", "tu", "tuv"])

_TAG = re.compile(
    r"""(?xi)
    <(?P<end>/\ ?)?(?P<name>[a-z][a-z0-9]*+(?:[:-][a-z0-9]++)*+)
    (?P<attributes>(?:
        \s++[a-z][\w:.-]*+\s*+=\s*+(?:\\?"[^"<]*+"|\\?'[^'<]*+'|“[^”<]*+”|[^\s"'<>]++)
      | \s++(?:allowfullscreen|checked|controls|disabled|hidden|nowrap|required|selected)\b
    )*+)
    \s*+(?P<empty>/)?>"""
)
# Neither alternative scans past the start of another match, so a search takes linear time.
_HIDDEN_CONTENT = re.compile(
    r"(?i)<!--(?:(?!<!--).)*?-->|<(script|style)\b[^<>]*+>(?:(?!<script|<style).)*?</\1>"
)


def _is_markup(tag: re.Match[str], paired_names: set[str]) -> bool:
    name = tag["name"].lower()
    if name in paired_names or name in _UNAMBIGUOUS_ELEMENTS:
        return name not in _RECORD_ELEMENTS
    if name not in _KNOWN_ELEMENTS:
        return bool(tag["empty"] and tag["attributes"])
    # A style that starts a line often ends on a later one.
    opens_line = tag.start() == 0 and name in ("b", "i", "u") and tag.string[3:4].strip()
    return bool(tag["end"] or tag["attributes"] or tag["empty"] or opens_line)


def remove_html_tags(line: str) -> str:
    """Return `line` without tags, comments, scripts and styles. Entities are not decoded.

    A tag that ends a block, such as <br> or </li>, becomes a space if it is between two words.
    """
    visible_text = _HIDDEN_CONTENT.sub("", line)
    start_names, end_names = set[str](), set[str]()
    for tag in _TAG.finditer(visible_text):
        (end_names if tag["end"] else start_names).add(tag["name"].lower())
    paired_names = start_names & end_names

    def replace_tag(tag: re.Match[str]) -> str:
        if not _is_markup(tag, paired_names):
            return tag[0]
        return WORD_BREAK if tag["name"].lower() in _BLOCK_ELEMENTS else ""

    text = _TAG.sub(replace_tag, visible_text)
    return line if text == line else re.sub("  +", " ", join_segment([text]))
