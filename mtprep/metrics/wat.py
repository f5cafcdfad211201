"""The unit that the Workshop on Asian Translation scores Myanmar in (NICT's `myseg.py`).

It is close to mtprep's syllable, but kinzi joins the syllables on both sides of it (မင်္ဂ လာ), and
each digit and Latin letter is a separate unit.
"""

import re

_MARK = "[\u102b-\u1032\u1036-\u1038\u103a-\u103e]"
_ASAT = "\u103a"
_VIRAMA = "\u1039"
# A syllable-final consonant has an asat and at most one other mark. With more marks, as in ကျော်,
# the consonant starts a syllable.
_FINAL_CONSONANT = f".(?:{_ASAT}{_MARK}?|{_MARK}{_ASAT})(?!{_MARK})"
_UNIT = re.compile(f"(?:^|(?!{_FINAL_CONSONANT})).{_MARK}*+(?:{_FINAL_CONSONANT})?|.{_MARK}*")


def segment_wat_units(line: str) -> str:
    """Lowercase `line`, which is normalised and has no spaces, and separate its units by spaces."""
    return " ".join(_UNIT.findall(line.lower())).replace(f" {_VIRAMA} ", _VIRAMA)
