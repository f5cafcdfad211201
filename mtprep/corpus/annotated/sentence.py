"""The notation-independent representation of an annotated sentence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mtprep.tokens import LongToken, iterate_long_spans

Spans = tuple[tuple[int, int], ...]


@dataclass(frozen=True, slots=True)
class Annotated:
    """A sentence in its corpus's spelling: tagged short tokens, grouped into long tokens.

    `long_tokens` covers every word, or is empty if the two layers are identical. Equality compares
    only the two layers.
    """

    words: tuple[str, ...]
    tags: tuple[str, ...]
    long_tokens: tuple[LongToken, ...] = ()
    path: str | None = field(default=None, compare=False)
    line: int = field(default=0, compare=False)
    # The remaining fields make conversion lossless.
    id: str | None = field(default=None, compare=False)
    text: str | None = field(default=None, compare=False, repr=False)
    spans: Spans = field(default=(), compare=False, repr=False)  # Word offsets in `text`.
    # Additional values per word (such as "entity" or "lemma"), and per sentence.
    columns: Mapping[str, tuple[Any, ...]] = field(default_factory=dict, compare=False, repr=False)
    extras: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def long(self) -> Annotated:
        """Return a single-layer sentence whose words are the long tokens."""
        if not self.long_tokens:
            return self
        groups, spans = list(iterate_long_spans(self.long_tokens)), self.spans
        return replace(
            self,
            words=tuple("".join(self.words[start:stop]) for start, stop, _ in groups),
            tags=tuple(token.tag for token in self.long_tokens),
            long_tokens=(),
            spans=spans
            and tuple((spans[start][0], spans[stop - 1][1]) for start, stop, _ in groups),
            columns={},
            extras={},
        )


def normalize_long_tokens(
    long_tokens: Iterable[LongToken], tags: Sequence[str]
) -> tuple[LongToken, ...]:
    """Return `long_tokens` as a tuple, or () if they duplicate the short tokens' `tags`."""
    layer = tuple(long_tokens)
    return () if len(layer) == len(tags) and [tag for _, tag in layer] == list(tags) else layer


def join_words(words: Iterable[str], spaces: Iterable[bool]) -> tuple[str, Spans]:
    """Return the text of `words`, and the (start, end) offsets of each word in it.

    `spaces` says whether a space follows each word.
    """
    segments, spans, start = [], [], 0
    for word, has_space in zip(words, spaces, strict=True):
        segments.append(word + " " if has_space else word)
        spans.append((start, start + len(word)))
        start += len(segments[-1])
    return "".join(segments)[: spans[-1][1] if spans else 0], tuple(spans)
