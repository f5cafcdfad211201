"""Scoring the adequacy of raw pairs. It precedes tagging, so that a window needs little memory."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from mtprep.corpus.parallel.pairs import Pairs
from mtprep.filtering.adequacy.lexical.encoding import EncodedPairs, encode_pairs
from mtprep.filtering.adequacy.results import Results, create_accepting_results
from mtprep.filtering.adequacy.streaming import score_batches
from mtprep.pipeline.prepare.sources import SourceReader


class ScoredPairs(NamedTuple):
    """A batch of `pairs` and their `adequacy` results."""

    pairs: Pairs
    adequacy: Results


def skip_scoring(batches: Iterable[Pairs]) -> Iterator[ScoredPairs]:
    """Yield `batches` with results that every filter accepts."""
    return (ScoredPairs(pairs, create_accepting_results(len(pairs.lines))) for pairs in batches)


def _encode_batch(pairs: Pairs) -> EncodedPairs:
    return encode_pairs(pairs.english, pairs.myanmar)


def score_corpora(
    batches: Iterable[Pairs], reader: SourceReader, jobs: int | None
) -> Iterator[ScoredPairs]:
    """Yield `batches`, one whole split of `reader`, scored with a model adapted to each corpus.

    Monolingual text is not scored, and neither is any text if no adequacy filter is enabled.
    """

    def get_group_key(pairs: Pairs) -> tuple[str | None, bool]:
        source = reader.get_source(pairs)
        return source.corpus_name, source.settings.has_adequacy_filters and any(pairs.english)

    for (_, should_score), group in groupby(batches, get_group_key):
        if should_score:
            yield from map(ScoredPairs._make, score_batches(group, _encode_batch, jobs=jobs))
        else:
            yield from skip_scoring(group)
