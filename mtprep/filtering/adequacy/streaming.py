"""Scoring a stream of batches in bounded memory, with a model adapted to each window of it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from mtprep.concurrency.threads import map_one_ahead
from mtprep.filtering.adequacy.lexical.adaptation import adapt_scorer
from mtprep.filtering.adequacy.lexical.encoding import EncodedPairs, concatenate_pairs
from mtprep.filtering.adequacy.lexical.model import AdequacyModel, load_default_model
from mtprep.filtering.adequacy.results import Results
from mtprep.filtering.adequacy.scoring import score_corpus

WINDOW_TOKENS, _SAMPLE_TOKENS = 3_000_000, 500_000
MAX_WINDOW_PAIRS = 100_000
_CONTEXT_PAIRS = 50  # On each side of a window, for shifts that cross its boundary.


def _split_windows[Batch](
    batches: Iterable[Batch], get_pairs: Callable[[Batch], EncodedPairs]
) -> Iterator[tuple[list[tuple[Batch, EncodedPairs]], EncodedPairs | None]]:
    """Yield windows of `batches` with their pairs, and the pairs of the next batch, if any.

    A final window of less than half the usual size is joined to the one before it.
    """
    pending: list[tuple[Batch, EncodedPairs]] = []
    size, window_size, batch_count = 0.0, 0.0, 0
    for batch in batches:
        pairs = get_pairs(batch)
        pending.append((batch, pairs))
        size += max(pairs.token_counts.sum() / WINDOW_TOKENS, pairs.pair_count / MAX_WINDOW_PAIRS)
        if not batch_count and size >= 1:
            window_size, batch_count = size, len(pending)
        elif batch_count and size - window_size >= 0.5:
            window, pending = pending[:batch_count], pending[batch_count:]
            size, batch_count = size - window_size, 0
            yield window, pending[0][1]
    if pending:
        yield pending, None


class _Window[Batch](NamedTuple):
    """`batches` with their pair counts, and `pairs`: theirs from `start`, between the contexts."""

    batches: deque[tuple[Batch, int]]
    pairs: EncodedPairs
    start: int


def _add_context[Batch](
    windows: Iterable[tuple[list[tuple[Batch, EncodedPairs]], EncodedPairs | None]],
) -> Iterator[_Window[Batch]]:
    """Concatenate the pairs of each of `windows`, from `_split_windows`, and empty its list."""
    context: list[EncodedPairs] = []
    for window, following in windows:
        start = sum(pairs.pair_count for pairs in context)
        batches = deque((batch, pairs.pair_count) for batch, pairs in window)
        end = start + sum(pair_count for _, pair_count in batches)
        context += [pairs for _, pairs in window]
        window.clear()
        if following is not None:
            context.append(following.take_pairs(np.arange(following.pair_count)[:_CONTEXT_PAIRS]))
        corpus = concatenate_pairs(context)
        context = [corpus.take_pairs(np.arange(max(0, end - _CONTEXT_PAIRS), end))]
        yield _Window(batches, corpus, start)
        del corpus  # It would otherwise be held while the next window is read.


def _score_window[Batch](
    model: AdequacyModel | None, window: _Window[Batch]
) -> tuple[deque[tuple[Batch, int]], Results]:
    """Return the batches of `window`, and results that start with those of the first batch."""
    scorer = adapt_scorer(
        model or load_default_model(), window.pairs, max_sample_tokens=_SAMPLE_TOKENS
    )
    return window.batches, score_corpus(scorer, window.pairs)[window.start :]


def score_batches[Batch](
    batches: Iterable[Batch],
    get_pairs: Callable[[Batch], EncodedPairs],
    model: AdequacyModel | None = None,
    jobs: int | None = 1,
) -> Iterator[tuple[Batch, Results]]:
    """Yield each of `batches`, which are consecutive parts of one corpus, with its results.

    `get_pairs` returns the encoded pairs of a batch. `model` defaults to the shipped one, and is
    adapted afresh to each window of about WINDOW_TOKENS. At most 1.5 windows are read ahead. With
    several `jobs`, one more window is scored on a thread while the caller consumes the last.
    """
    score_window = partial(_score_window, model)
    windows = _add_context(_split_windows(batches, get_pairs))
    for window_batches, results in map_one_ahead(score_window, windows, jobs):
        end = 0
        while window_batches:  # Each batch is freed once it is consumed.
            batch, pair_count = window_batches.popleft()
            yield batch, results[end : (end := end + pair_count)]
