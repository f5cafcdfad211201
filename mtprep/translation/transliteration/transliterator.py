"""Transliteration of lines of names, in the direction that the script of each implies."""

import re

from mtprep.files import join_lines, split_lines
from mtprep.text import MYANMAR
from mtprep.text.normalization.normalizer import normalize
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.zawgyi import ZawgyiMode
from mtprep.translation.transliteration.model import TransliterationModel, load_default_model
from mtprep.translation.transliteration.to_english import transliterate_to_english
from mtprep.translation.transliteration.to_myanmar import transliterate_to_myanmar

_MYANMAR_CHARACTER = re.compile(f"[{MYANMAR}]")


def transliterate_lines(lines: list[str], model: TransliterationModel) -> list[str]:
    """Return the canonical `lines` in the other script."""
    is_myanmar = [bool(_MYANMAR_CHARACTER.search(line)) for line in lines]
    myanmar = [line for line, flag in zip(lines, is_myanmar, strict=True) if flag]
    english = [line for line, flag in zip(lines, is_myanmar, strict=True) if not flag]
    # The tables of a direction are loaded only if it is used.
    romanized = iter(transliterate_to_english(myanmar, model) if myanmar else ())
    spelled = transliterate_to_myanmar(english, model) if english else []
    canonical = iter(split_lines(canonicalize_text(join_lines(spelled))))
    return [next(romanized if flag else canonical) for flag in is_myanmar]


def transliterate(text: str, *, zawgyi: ZawgyiMode = None) -> str:
    """Return the names in `text`, one on each line, in the other script.

    A line that has Myanmar text is written in Latin letters, and any other line in Myanmar.
    Acronyms and codes stay in Latin letters. `zawgyi` is as for `normalize`.
    """
    lines = normalize(text, zawgyi=zawgyi).split("\n")
    return "\n".join(transliterate_lines(lines, load_default_model()))
