"""Combining the n-best lists of a line's sentences into the n-best list of the line."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtprep.kernels.ragged import Array, compute_offsets
from mtprep.translation.spans.model import Sentence
from mtprep.translation.spans.segmentation import Plan


class ScoredLists(NamedTuple):
    """Concatenated n-best lists, each sorted by descending score."""

    starts: Array  # int64 [list_count + 1] translation offsets
    texts: list[str]
    scores: Array  # float64 [translation_count]
    feature_values: Array  # float64 [translation_count, value_count]


def _find_best_combinations(
    ranges: Sequence[range], scores: list[float], count: int
) -> list[tuple[int, ...]]:
    """Return the `count` tuples, with an index from each of `ranges`, of highest total score."""
    if len(ranges) == 1:
        return [(row,) for row in ranges[0]]
    best = [rows[0] for rows in ranges]
    # An entry has its score deficit, and the (position, row) at which it differs from `best`. A
    # successor changes only its last changed position or a later one, so none is generated twice.
    queue: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]
    combinations: list[tuple[int, ...]] = []
    while queue and len(combinations) < count:
        deficit, changes = heapq.heappop(queue)
        rows = best.copy()
        for position, row in changes:
            rows[position] = row
        combinations.append(tuple(rows))
        for position in range(changes[-1][0] if changes else 0, len(ranges)):
            if (row := rows[position] + 1) in ranges[position]:
                cost = deficit + scores[row - 1] - scores[row]
                heapq.heappush(queue, (cost, (*changes, (position, row))))
    return combinations


def _format_line(plan: Plan, texts: Sequence[str], is_tokenized: bool) -> str:
    remaining = iter(texts)
    chunks, previous_is_sentence = [], False
    for part in filter(None, plan):
        is_sentence = isinstance(part, Sentence)
        if is_sentence and previous_is_sentence:
            chunks.append(" ")
        chunks.append(next(remaining) if isinstance(part, Sentence) else part)
        previous_is_sentence = is_sentence
    return " ".join(" ".join(chunks).split()) if is_tokenized else "".join(chunks)


def combine_lists(
    plans: Sequence[Plan], lists: ScoredLists, count: int, is_tokenized: bool
) -> ScoredLists:
    """Return up to `count` distinct translations for each of `plans`.

    `lists` has a list for each of their sentences. Scores and feature values are summed.
    """
    starts, scores = lists.starts.tolist(), lists.scores.tolist()
    ranges = map(range, starts, starts[1:])
    texts: list[str] = []
    combinations: list[tuple[int, ...]] = []
    lengths = []
    for plan in plans:
        line_ranges = [next(ranges) for part in plan if isinstance(part, Sentence)]
        is_plain = len(line_ranges) == 1 == sum(map(bool, plan))
        rows_by_text: dict[str, tuple[int, ...]] = {}
        for rows in _find_best_combinations(line_ranges, scores, count):
            if is_plain:
                text = lists.texts[rows[0]]
            else:
                text = _format_line(plan, [lists.texts[row] for row in rows], is_tokenized)
            rows_by_text.setdefault(text, rows)
        texts += rows_by_text
        combinations += rows_by_text.values()
        lengths.append(len(rows_by_text))
    sources = np.array([row for rows in combinations for row in rows], np.int64)
    targets = np.repeat(np.arange(len(texts)), list(map(len, combinations)))
    totals = np.zeros((len(texts), 1 + lists.feature_values.shape[1]))
    np.add.at(totals, targets, np.column_stack([lists.scores, lists.feature_values])[sources])
    return ScoredLists(compute_offsets(np.array(lengths)), texts, totals[:, 0], totals[:, 1:])
