"""A word as a stem with affixes, and the paper's notation for it: `prefix^[root]+suffix`."""

import re
from typing import NamedTuple

from mtprep.factors import EntityEscaper

# The characters that the notation reserves.
_ESCAPER = EntityEscaper(
    {"&": "&amp;"} | {character: f"&#{ord(character)};" for character in "[]+^_"}
)
escape_notation, _unescape_notation = _ESCAPER.escape, _ESCAPER.unescape

_MORPHEME = r"[^\[\]+^]++"
_WORD_PATTERN = re.compile(
    rf"((?:{_MORPHEME}\^)*)(?:\[({_MORPHEME})\]|({_MORPHEME}))((?:\+{_MORPHEME})*)"
)


class StemmedWord(NamedTuple):
    """A word in canonical spelling. `text[start:end]` is the whole word in the input text.

    The stem is a root or, if not `is_root`, a simple word such as a pronoun or a postposition.
    """

    prefixes: tuple[str, ...]
    stem: str
    suffixes: tuple[str, ...]
    is_root: bool
    start: int = 0
    end: int = 0

    @property
    def word(self) -> str:
        """The whole word, including its affixes."""
        return "".join([*self.prefixes, self.stem, *self.suffixes])

    def __str__(self) -> str:
        stem = f"[{escape_notation(self.stem)}]" if self.is_root else escape_notation(self.stem)
        stem = "+".join([stem, *map(escape_notation, self.suffixes)])
        return "^".join([*map(escape_notation, self.prefixes), stem])


class StemmedSentence(list[StemmedWord]):
    """A list of words. `str` formats it in the notation `prefix^[root]+suffix`."""

    @property
    def stems(self) -> list[str]:
        """The stem of each word."""
        return [word.stem for word in self]

    @property
    def roots(self) -> list[str]:
        """The stems that are roots."""
        return [word.stem for word in self if word.is_root]

    def __str__(self) -> str:
        return " ".join(map(str, self))


def parse_word(text: str) -> StemmedWord | None:
    """Parse `text` in stem notation, or return None if it is malformed. Prefixes need a root."""
    if not (match := _WORD_PATTERN.fullmatch(text)) or (match[1] and not match[2]):
        return None
    prefixes, suffixes = match[1].split("^")[:-1], match[4].split("+")[1:]
    stem = _unescape_notation(match[2] or match[3])
    return StemmedWord(
        tuple(map(_unescape_notation, prefixes)),
        stem,
        tuple(map(_unescape_notation, suffixes)),
        bool(match[2]),
    )
