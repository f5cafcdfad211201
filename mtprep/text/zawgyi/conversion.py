"""Converting Zawgyi with ICU, one cluster at a time.

Converting by cluster preserves offsets and allows caching. It also hides digits and spaces from
ICU, whose rules turn the 4 of "၄ ရက်" into ၎.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

import numpy as np

from mtprep.text.characters import Offsets
from mtprep.text.zawgyi.screening import ZAWGYI_LETTERS, ZAWGYI_MEDIAL_R

Span = tuple[int, int]

_PREBASE_MARK = f"[\u1031{ZAWGYI_MEDIAL_R}]"
MARK = f"(?![{ZAWGYI_LETTERS}]|{_PREBASE_MARK})[\u102b-\u103e\u105a\u1060-\u1096]"
INVISIBLE = "[\u200b-\u200d\ufeff]"
# Typists put a space before a mark to move it aside, and type ၀ and ၇ for ဝ and ရ.
CLUSTER = re.compile(
    f"""
    (?: (?:{_PREBASE_MARK}{INVISIBLE}*+){{1,4}}[{ZAWGYI_LETTERS}၀၇]?
      | [{ZAWGYI_LETTERS}] | [၀၇](?={MARK}(?<!\u1038)) | {MARK}
    ) (?:(?:[ ]|{INVISIBLE})?{MARK}){{0,12}}
    | ၎(?![ ]?င)
    """,
    re.VERBOSE,
)
_TYPING_CORRECTIONS = str.maketrans("၀၇", "ဝရ", " \u200b\u200c\u200d\ufeff")

_KINZI, _ZAWGYI_KINZI = "င\u103a\u1039", "\u1064"
_KINZI_LIGATURES = str.maketrans(
    {"\u108b": "\u1064\u102d", "\u108c": "\u1064\u102e", "\u108d": "\u1064\u1036"}
)
_SUBSCRIPT = re.compile("[\u1060-\u1063\u1065-\u1069\u106c\u106d\u1070-\u107c\u1085\u1093\u1096]")
_ASAT_AFTER_U = re.compile("(?<![\u102d\u102e])([\u102f\u1033])\u1039(?![\u102d\u102e])")
_UNICODE_CLUSTER = re.compile("([\u1031\u103c]*)([က-ဪဿ](?:\u1039[က-အ])?)(.*)")


@cache
def _load_transliterator() -> Callable[[str], str]:
    import icu

    convert: Callable[[str], str] = icu.Transliterator.createInstance("Zawgyi-my").transliterate
    return convert


@lru_cache(maxsize=1 << 16)
def convert_cluster(cluster: str) -> str:
    """Convert `cluster`, a match of CLUSTER, to Unicode.

    ICU misplaces a kinzi or a subscript beside some marks, so those are converted separately. It
    also deletes an asat after the vowel u, and leaves the vowel e before ဿ.
    """
    transliterate = _load_transliterator()
    cluster = _ASAT_AFTER_U.sub("\u1039\\1", cluster.translate(_TYPING_CORRECTIONS))
    expanded = cluster.translate(_KINZI_LIGATURES)
    remainder = _SUBSCRIPT.sub("", expanded.replace(_ZAWGYI_KINZI, ""))
    if not (match := _UNICODE_CLUSTER.fullmatch(transliterate(remainder))):
        return transliterate(cluster)
    prebase_marks, base, marks = match.groups()
    glyphs = dict.fromkeys(_SUBSCRIPT.findall(cluster))
    subscripts = "".join(transliterate("က" + glyph)[1:] for glyph in glyphs)
    if subscripts and base == "ဈ" and "စ" in cluster:  # ICU reads စ with medial y as ဈ.
        base, marks = "စ", "\u103b" + marks
    stack = (base + subscripts + prebase_marks + marks).replace("\u1039စ\u103b", "\u1039ဈ")
    return _KINZI + stack if _ZAWGYI_KINZI in expanded else stack


def convert_to_unicode(zawgyi_text: str) -> str:
    """Convert all the Myanmar in `zawgyi_text` to Unicode."""
    return CLUSTER.sub(lambda cluster: convert_cluster(cluster[0]), zawgyi_text)


def _iterate_converted_segments(text: str, spans: Iterable[Span]) -> Iterator[str]:
    position = 0
    for start, end in spans:
        yield text[position:start]
        yield convert_to_unicode(text[start:end])
        position = end
    yield text[position:]


def convert_spans(text: str, spans: Iterable[Span]) -> str:
    """Return `text` with its `spans`, sorted `(start, end)` pairs, converted to Unicode."""
    return "".join(_iterate_converted_segments(text, spans))


def find_origins(text: str, spans: Iterable[Span]) -> Offsets:
    """Return the offset in `text` of each character of `convert_spans(text, spans)`.

    The result is `uint32 [converted_length + 1]`, and its last element is `len(text)`.
    """
    origins: list[int] = []
    position = 0
    for span_start, span_end in spans:
        for cluster in CLUSTER.finditer(text[span_start:span_end]):
            start, end = (span_start + offset for offset in cluster.span())
            origins += range(position, start)
            origins += (
                min(start + index, end - 1) for index in range(len(convert_cluster(cluster[0])))
            )
            position = end
    return np.array([*origins, *range(position, len(text) + 1)], np.uint32)
