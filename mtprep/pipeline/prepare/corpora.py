"""The named inputs of `prepare`. `--help` imports this module, so it has no heavy imports."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from mtprep.corpus.parallel import ParallelInput
from mtprep.corpus.splits import NAME_PATTERN, NAME_RULE
from mtprep.errors import MtprepError
from mtprep.pipeline.prepare.settings import PrepareSettings

MAX_CORPORA = 100
# The fields of `PrepareSettings` that a corpus can override.
CORPUS_SETTINGS = ("spacing", "columns", "zawgyi")


@dataclass(frozen=True, eq=False)
class Corpus:
    """One of several training corpora or test sets.

    name: up to 64 of a-z, 0-9, - and _. None is the unnamed test set, whose files are test.*.
    text: the pairs, in any form that `prepare` reads.
    shards: more pairs of the same corpus.
    documents: `text` and `shards` are pairs of documents or of directories, to be aligned.
    spacing, columns, zawgyi: if not None, these replace the fields of `PrepareSettings`.
    """

    name: str | None
    text: ParallelInput
    _: KW_ONLY
    shards: Sequence[ParallelInput] = ()
    documents: bool = False
    spacing: str | None = None
    columns: tuple[str | int, str | int] | None = None
    zawgyi: bool | None = None

    def __post_init__(self) -> None:
        is_valid = isinstance(self.name, str) and re.fullmatch(NAME_PATTERN, self.name)
        if not is_valid and self.name is not None:
            raise MtprepError(f"invalid corpus name {self.name!r:.80}: {NAME_RULE}")
        if isinstance(self.shards, str) or not isinstance(self.shards, Sequence):
            raise MtprepError(f"shards must be a list, got {type(self.shards).__name__}")
        if not isinstance(self.documents, bool):
            raise MtprepError(f"documents must be True or False, got {self.documents!r:.80}")
        self.override_settings(PrepareSettings())

    def override_settings(self, settings: PrepareSettings) -> PrepareSettings:
        """Return `settings` with the values that this corpus sets."""
        values: dict[str, Any] = {key: getattr(self, key) for key in CORPUS_SETTINGS}
        return replace(settings, **{key: v for key, v in values.items() if v is not None})


CorpusInput = ParallelInput | Corpus | Sequence[Corpus]


def list_corpora(parameter: str, value: Any) -> list[Corpus]:
    """Return `value`, the argument `parameter` of `prepare`, as corpora with distinct names."""
    if value is None:
        return []
    items = list(value) if isinstance(value, list | tuple) else [value]
    if not any(isinstance(item, Corpus) for item in items):
        return [Corpus(None, value)]
    if not all(isinstance(item, Corpus) for item in items):
        raise MtprepError(f"{parameter} has a Corpus, so each of its items must be a Corpus")
    if len(items) > MAX_CORPORA:
        raise MtprepError(f"{parameter} has {len(items):,} corpora. The limit is {MAX_CORPORA}")
    [(name, count)] = Counter(corpus.name for corpus in items).most_common(1)
    if count > 1:
        raise MtprepError(f"{count} {parameter} corpora are named {name}. Names must be distinct")
    return items
