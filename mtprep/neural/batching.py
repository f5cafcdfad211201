"""Length bucketing: batches hold sequences of similar length, which minimises padding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Indexes = NDArray[np.intp]


def _split_into_batches(
    order: Indexes, lengths: Indexes, max_sequences: int, max_tokens: int
) -> list[Indexes]:
    """Split `order`, which sorts `lengths` in ascending order, into consecutive batches."""
    boundaries, start = [], 0
    for position, length in enumerate(lengths[order].tolist()):
        size = position - start
        if size > 0 and (size == max_sequences or (size + 1) * length > max_tokens):
            boundaries.append(start := position)
    return np.split(order, boundaries) if len(order) else []


def make_sorted_batches(lengths: ArrayLike, max_sequences: int, max_tokens: int) -> list[Indexes]:
    """Return batches of indices into `lengths`, from the shortest sequences to the longest.

    A batch has at most `max_sequences` sequences and `max_tokens` tokens, including padding. A
    sequence longer than `max_tokens` is a batch by itself.
    """
    sizes = np.asarray(lengths)
    return _split_into_batches(np.argsort(sizes, kind="stable"), sizes, max_sequences, max_tokens)


def make_shuffled_batches(
    lengths: ArrayLike, max_sequences: int, max_tokens: int, rng: np.random.Generator
) -> list[Indexes]:
    """Like `make_sorted_batches`, but `rng` breaks ties in `lengths` and shuffles the batches."""
    order = rng.permutation(len(np.asarray(lengths)))
    batches = make_sorted_batches(np.asarray(lengths)[order], max_sequences, max_tokens)
    return [order[batches[index]] for index in rng.permutation(len(batches))]


def pad_rows(rows: Sequence[Any], value: int = 0, min_width: int = 0) -> NDArray[np.int64]:
    """Right-pad `rows` with `value` into int64 [row_count, max(min_width, max row length)]."""
    table = np.full((len(rows), max(min_width, *map(len, rows))), value, np.int64)
    for padded_row, row in zip(table, rows, strict=True):
        padded_row[: len(row)] = row
    return table
