"""Encoding Unicode as Zawgyi, to train and evaluate the detector. ICU has no such transform."""

import re
from functools import lru_cache

_KINZI = "င\u103a\u1039"
_CLUSTER = re.compile(f"({_KINZI})?([က-ဪဿ])(?:\u1039([က-အ]))?([\u102b-\u1038\u103a-\u103e]*)")
_WIDE_LETTERS = "ကဃဆညဏတထဘယလသဟအ"
_DESCENDING_LETTERS = "ဈဉညဋဌဍဠဥ"
_SUBSCRIPTS = dict(
    zip(
        "ကခဂဃစဆဇဈဋဌဏတထဒဓနပဖဗဘမလ",
        "\u1060\u1061\u1062\u1063\u1065\u1066\u1068\u1069\u106c\u106d\u1070"
        "\u1071\u1073\u1075\u1076\u1077\u1078\u1079\u107a\u107b\u107c\u1085",
        strict=True,
    )
)
_LIGATURES = {"ဍဍ": "\u106e", "ဍဎ": "\u106f", "ဏဍ": "\u1091", "ဋဌ": "\u1092", "ဋဋ": "\u1097"}
_MARK_TABLE = str.maketrans("\u103a\u103b\u103d\u103e", "\u1039\u103a\u103c\u103d", "\u1031\u103c")
_MARK_LIGATURES = {
    "\u103c\u103d": "\u108a",
    "\u103a\u103d": "\u103d\u103a",
    "\u103a\u103c": "\u103c\u107d",
    "\u102b\u1039": "\u105a",
    "\u1064\u102d": "\u108b",
    "\u1064\u102e": "\u108c",
    "\u1064\u1036": "\u108d",
}


def _contains_any(text: str, characters: str) -> bool:
    return any(character in text for character in characters)


def _select_medial_r(letter: str, marks: str) -> str:
    """Return the glyph of medial r that fits around `letter` and its Unicode `marks`."""
    has_upper_mark = _contains_any(marks, "\u102d\u102e\u1032\u1036")
    glyphs = "\u107f\u1080" if has_upper_mark else "\u103b\u107e"
    if "\u103d" in marks and not has_upper_mark:
        glyphs = "\u1081\u1082"
    return glyphs[letter in _WIDE_LETTERS]


@lru_cache(maxsize=1 << 14)
def _encode_cluster(kinzi: str, letter: str, subscript: str, marks: str) -> str:
    prefix = "\u1031" * ("\u1031" in marks)
    if "\u103c" in marks:
        prefix += _select_medial_r(letter, marks)
    has_lower_mark = bool(subscript) or _contains_any(marks, "\u102f\u1030\u103d\u103e")
    suffix = marks.replace("\u1037\u103a", "\u103a\u1037").translate(_MARK_TABLE)
    if kinzi:
        suffix = re.sub("^[\u103a\u103c\u103d]*", "\\g<0>\u1064", suffix)
    for sequence, ligature in _MARK_LIGATURES.items():
        suffix = suffix.replace(sequence, ligature)
    if subscript or letter in _DESCENDING_LETTERS or _contains_any(marks, "\u103b\u103c\u103d"):
        suffix = suffix.replace("\u102f", "\u1033").replace("\u1030", "\u1034")
    suffix = suffix.replace("\u103d\u102f", "\u1088")
    if letter == "ရ" or _contains_any(marks, "\u103b\u103d"):
        suffix = suffix.replace("\u1037", "\u1095")
    elif letter == "န" or has_lower_mark:
        suffix = suffix.replace("\u1037", "\u1094")
    if ligature := _LIGATURES.get(letter + subscript, ""):
        return prefix + ligature + suffix
    if letter == "န" and (has_lower_mark or "\u103c" in marks):
        letter = "\u108f"
    elif letter == "ရ" and _contains_any(marks, "\u102f\u1030"):
        letter = "\u1090"
    subscript = subscript and _SUBSCRIPTS.get(subscript, "\u1039" + subscript)
    return prefix + letter.replace("ဿ", "\u1086") + subscript + suffix


def encode_zawgyi(text: str) -> str:
    """Return `text`, which is Burmese in canonical Unicode, in Zawgyi."""
    return _CLUSTER.sub(lambda cluster: _encode_cluster(*cluster.groups("")), text)
