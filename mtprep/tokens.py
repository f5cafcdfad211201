"""Tokens with their tags and character offsets, and spans of tokens."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mtprep.factors import SEPARATOR, escape

# BIO, BIOES and BILOU, where L and U are equivalent to E and S.
_ENTITY_TAG = re.compile(r"O|[BIESLU]-.+")


class Token(NamedTuple):
    """A word in canonical spelling. `text[start:end]` is its spelling in the input."""

    word: str
    pos: str
    start: int
    end: int


class LongToken(NamedTuple):
    """A token of the long layer: `size` consecutive words, with one `tag`."""

    size: int
    tag: str


class Entity(NamedTuple):
    """A named entity, such as a person or a date, at `text[start:end]`."""

    type: str
    start: int
    end: int


def iterate_long_spans(long_tokens: Iterable[LongToken]) -> Iterator[tuple[int, int, str]]:
    """Yield `(start, end, tag)` for each of `long_tokens`, as word indices with `end` exclusive."""
    start = 0
    for size, tag in long_tokens:
        yield start, start + size, tag
        start += size


def is_entity_tagset(tags: Iterable[str]) -> bool:
    """Whether `tags` is non-empty, and each is `O` or an entity tag such as `B-LOC`."""
    distinct_tags = set(tags)
    return bool(distinct_tags) and all(map(_ENTITY_TAG.fullmatch, distinct_tags))


def find_entities(words: Iterable[tuple[int, int, str]]) -> list[Entity]:
    """Return the entities in `words`, the `(start, end, tag)` triples of one sentence.

    As in conlleval, a tag that cannot continue an entity starts one.
    """
    entities: list[Entity] = []
    open_type = None
    for start, end, tag in words:
        if tag == "O" or not _ENTITY_TAG.fullmatch(tag):
            open_type = None
            continue
        prefix, entity_type = tag[0], tag[2:]
        if entity_type == open_type and prefix in "IEL":
            start = entities.pop().start
        entities.append(Entity(entity_type, start, end))
        open_type = entity_type if prefix in "BI" else None
    return entities


class Sentence(list[Token]):
    """A list of tokens that prints as a line of a factored corpus.

    `long_tokens` covers every token, or is empty if there is only one layer. `confidences` has a
    probability for each token, if they were requested.
    """

    confidences: tuple[float, ...] = ()

    def __init__(self, tokens: Iterable[Token] = (), long_tokens: Sequence[LongToken] = ()) -> None:
        super().__init__(tokens)
        self.long_tokens = tuple(long_tokens)

    @property
    def words(self) -> list[str]:
        return [token.word for token in self]

    @property
    def tags(self) -> list[str]:
        return [token.pos for token in self]

    @property
    def entities(self) -> list[Entity]:
        """The spans that tags such as `B-LOC` mark."""
        return find_entities((token.start, token.end, token.pos) for token in self)

    def long(self) -> Sentence:
        """Return the long layer as a single-layer sentence."""
        if not self.long_tokens:
            return self
        words = self.words
        return Sentence(
            Token("".join(words[start:end]), tag, self[start].start, self[end - 1].end)
            for start, end, tag in iterate_long_spans(self.long_tokens)
        )

    def __str__(self) -> str:
        return " ".join(escape(token.word) + SEPARATOR + escape(token.pos) for token in self)
