"""Classifying the typing errors that canonical spelling corrected in a line."""

from collections import Counter

import regex

from mtprep.text.normalization.accents import compose_accents

REPAIR_TYPES = (
    "invisible_characters",
    "doubled_marks",
    "lookalikes",
    "mark_order",
    "detached_marks",
    "decomposed_accents",
)

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Zl}\p{Zp}]")
_SPACE_OR_SEPARATOR = regex.compile(r"[ \x0b-\r\x1c-\x1f\x85\u2028\u2029]")
# Marks that become part of a letter are neither doubled nor reordered.
_LIGATURE_MARKS = str.maketrans(
    {
        "\u1026": "\u102e",
        "\u1008": "\u103b",
        "\u1029": "\u103c",
        "\u102a": "\u103c\u1031\u102c\u103a",
    }
)


def classify_repairs(original: str, corrected: str) -> list[str]:
    """Return the REPAIR_TYPES that explain the difference between `original` and `corrected`."""
    composed = compose_accents(original)
    original_counts, canonical_counts = Counter(composed), Counter(corrected)
    removed, added = original_counts - canonical_counts, canonical_counts - original_counts
    del added[" "]  # An added space replaces a line separator.
    original_marks, canonical_marks = _extract_marks(composed), _extract_marks(corrected)
    doubled = Counter(original_marks) - Counter(canonical_marks)
    is_repaired = {
        "invisible_characters": any(map(_INVISIBLE.match, removed)),
        "doubled_marks": doubled,
        "lookalikes": added,
        "mark_order": [mark for mark in original_marks if mark not in doubled]
        != [mark for mark in canonical_marks if mark not in doubled]
        or (not removed and composed != corrected),
        "detached_marks": len(_SPACE_OR_SEPARATOR.findall(original)) > canonical_counts[" "],
        "decomposed_accents": composed != original,
    }
    return [repair_type for repair_type in REPAIR_TYPES if is_repaired[repair_type]]


def _extract_marks(text: str) -> list[str]:
    return regex.findall(r"(?V1)[\p{M}--\p{DI}]", text.translate(_LIGATURE_MARKS))
