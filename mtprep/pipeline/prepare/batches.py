"""Preprocessing of batches of pairs, in threads, processes or a cluster."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import compress
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from mtprep.concurrency.adaptive import map_adaptive
from mtprep.concurrency.cluster import map_on_cluster
from mtprep.concurrency.threads import resolve_job_count
from mtprep.corpus.parallel.pairs import Pairs
from mtprep.files import join_lines
from mtprep.filtering.adequacy import filters as adequacy
from mtprep.filtering.base import PairFilter
from mtprep.filtering.chain import FilterChain
from mtprep.filtering.deduplication import DuplicateFilter, OverlapFilter
from mtprep.filtering.heuristics import filters as heuristics
from mtprep.filtering.measures import Measures, measure_pairs
from mtprep.filtering.rules import EmptyFilter, LengthFilter, LengthRatioFilter, ScriptFilter
from mtprep.pipeline.prepare.adequacy import ScoredPairs
from mtprep.pipeline.prepare.settings import PrepareSettings
from mtprep.pipeline.prepare.sources import split_line_number
from mtprep.translation.preprocessing import Preprocessor

# About as many characters as one process handles in the time that workers take to start.
MAX_LOCAL_CHARACTERS = 16_000_000
_MAX_DEFAULT_THREADS = 3  # More would only wait for the GIL.


class Batch(NamedTuple):
    """Raw `pairs`, their tokenised `english` and factored `myanmar` lines, and their `measures`."""

    pairs: Pairs
    english: list[bytes]
    myanmar: list[bytes]
    measures: Measures


_Preprocessed = tuple[list[bytes], list[bytes], Measures]


def create_preprocessor(settings: PrepareSettings) -> Preprocessor:
    """Return the preprocessor for `settings`. Truecasing is a later pass, once it is trained."""
    tagger_path = None if settings.model is None else Path(settings.model)
    return Preprocessor(
        case=settings.case,
        spacing=settings.tagger_spacing,
        stem=settings.stem,
        tagger_path=tagger_path,
    )


def create_filter_chain(settings: PrepareSettings) -> FilterChain:
    """Return the filters that `settings` enables, in the order of their reasons."""
    filters: list[tuple[PairFilter[Any], bool]] = [
        (EmptyFilter(), True),
        (ScriptFilter(), settings.drop_wrong_script),
        (LengthFilter(settings.max_tokens), True),
        (LengthRatioFilter(settings.max_ratio), True),
        (
            heuristics.UntranslatedFilter(),
            settings.drop_untranslated and settings.drop_wrong_script,
        ),
        (heuristics.GarbledFilter(), settings.drop_garbled),
        (heuristics.LanguageFilter(), settings.drop_wrong_language and settings.drop_wrong_script),
        (OverlapFilter(), settings.drop_overlap),
        (heuristics.NearOverlapFilter(), settings.drop_near_overlap and settings.drop_overlap),
        (adequacy.ShiftedFilter(), settings.drop_shifted),
        (adequacy.MisalignedFilter(), settings.drop_misaligned),
        (adequacy.TruncatedFilter(), settings.drop_truncated),
        (DuplicateFilter(), settings.drop_duplicates),
        (
            heuristics.NearDuplicateFilter(),
            settings.drop_near_duplicates and settings.drop_duplicates,
        ),
    ]
    return FilterChain(pair_filter for pair_filter, is_enabled in filters if is_enabled)


def _tag_pairs(pairs: Pairs, preprocessor: Preprocessor, spacings: Sequence[str]) -> list[bytes]:
    """Return the factored Myanmar of `pairs`, each tagged with the spacing of its source."""
    if len(set(spacings)) <= 1:
        return preprocessor.tag_myanmar(join_lines(pairs.myanmar), *spacings[:1]).split(b"\n")[:-1]
    # The candidates for a sampled split are batched in random order, so sources can be mixed.
    pair_spacings = [spacings[split_line_number(line)[0]] for line in pairs.lines]
    tagged_lines = {}
    for spacing in set(pair_spacings):
        text = join_lines(compress(pairs.myanmar, map(spacing.__eq__, pair_spacings)))
        tagged_lines[spacing] = iter(preprocessor.tag_myanmar(text, spacing).split(b"\n"))
    return [next(tagged_lines[spacing]) for spacing in pair_spacings]


def _preprocess_pairs(
    pairs: Pairs, preprocessor: Preprocessor, spacings: Sequence[str]
) -> _Preprocessed:
    english = preprocessor.tokenize_english(join_lines(pairs.english)).encode()
    english_lines, myanmar_lines = (
        english.split(b"\n")[:-1],
        _tag_pairs(pairs, preprocessor, spacings),
    )
    return (english_lines, myanmar_lines, measure_pairs(pairs, english_lines, myanmar_lines))


def preprocess_batches(
    batches: Iterable[ScoredPairs],
    preprocessor: Preprocessor,
    jobs: int | None,
    scheduler: str | None = None,
    spacings: Sequence[str] = (),
) -> Iterator[Batch]:
    """Tokenise, tag and measure `batches` with `preprocessor`, and yield the results in order.

    The work runs on `jobs` local workers, or on the Dask cluster at the address `scheduler`.
    `spacings`, by source index, replace the spacing of `preprocessor`.
    """
    # The tagger is loaded here, so that workers receive its checksum and not only its path.
    is_neural = preprocessor.tagger.model.is_neural
    preprocess = partial(_preprocess_pairs, preprocessor=preprocessor, spacings=spacings)
    # The raw pairs are queued here, so that workers need not send them back.
    pending: deque[ScoredPairs] = deque()

    def enqueue_batches() -> Iterator[Pairs]:
        for batch in batches:
            pending.append(batch)
            yield batch.pairs

    if scheduler is None:
        # A neural tagger already uses every core, and each process would load a copy of it.
        # By default there are only threads: with processes, a large corpus would need over 1 GB.
        local_size = sys.maxsize if is_neural or jobs is None else MAX_LOCAL_CHARACTERS
        jobs = jobs or min(resolve_job_count(None), _MAX_DEFAULT_THREADS)
        results = map_adaptive(
            preprocess, enqueue_batches(), jobs, attrgetter("character_count"), local_size
        )
    else:
        results = map_on_cluster(preprocess, enqueue_batches(), scheduler)
    for english, myanmar, measures in results:
        pairs, adequacy_results = pending.popleft()
        yield Batch(pairs, english, myanmar, measures._replace(adequacy=adequacy_results))
