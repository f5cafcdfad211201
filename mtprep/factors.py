"""The `word|POS` notation of Moses, and the escaping of its reserved characters."""

import re
from collections.abc import Mapping

SEPARATOR = "|"
FACTOR_NAMES = ("word", "pos", "stem")
ENGLISH_FACTOR_NAMES = ("word", "pos", "lemma")
FACTOR_INDICES = {
    name: index
    for names in (FACTOR_NAMES, ENGLISH_FACTOR_NAMES)
    for index, name in enumerate(names)
}
# The stem factor of a prefix and of a suffix.
AFFIX_STEMS = ("^", "+")

ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}


class EntityEscaper:
    """Escapes and unescapes reserved characters.

    `entities` maps each character to its entity. Its first key must be "&".
    """

    def __init__(self, entities: Mapping[str, str]) -> None:
        self._entities = entities
        self._characters = {entity: character for character, entity in entities.items()}
        self._pattern = re.compile("|".join(self._characters))

    def escape(self, text: str) -> str:
        """Replace each reserved character in `text` with its entity."""
        # The ampersand is replaced first, so no entity is escaped twice.
        for character, entity in self._entities.items():
            text = text.replace(character, entity)
        return text

    def unescape(self, text: str) -> str:
        """Replace each entity in `text` with its character: the exact inverse of `escape`."""
        return self._pattern.sub(lambda entity: self._characters[entity[0]], text)


_MOSES_ESCAPER = EntityEscaper(ESCAPES)
escape, unescape = _MOSES_ESCAPER.escape, _MOSES_ESCAPER.unescape


def get_surface_form(token: str) -> str:
    """Return the first factor of `token`, which is the word."""
    return token.partition(SEPARATOR)[0]


def strip_factors(line: str) -> str:
    """Return `line` with each token reduced to its surface form."""
    return " ".join(map(get_surface_form, line.split()))
