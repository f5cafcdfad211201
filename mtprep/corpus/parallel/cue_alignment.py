"""Pairing the cues of two subtitle files by time.

`estimate_offsets` maps the source's clock to the target's. `group_cues` then selects the runs of
cues that start and end together. Times are in milliseconds, and cues are sorted by start.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Span = tuple[int, int]
type _Scores = NDArray[np.float32]

MAX_OFFSET = 120_000  # At the start of the file, or at a cut.
MAX_GROUP_CUES = 10  # On both sides together.

_STEP = 100  # The resolution of offsets.
_STEP_INDICES = np.arange(-MAX_OFFSET // _STEP, MAX_OFFSET // _STEP + 1, dtype=np.float32)
# The search is centred again for each window, so drift may accumulate beyond MAX_OFFSET.
_WINDOW_CUES, _LOOKAHEAD_CUES = 200, 60
# A boundary scores 1 if the target has one at the same time, and 0 at this distance.
_MATCH_DISTANCE = 500
# What an arbitrary offset scores per boundary, wherever the target has one within the distance.
_CHANCE_SCORE, _CHANCE_DISTANCE = 0.25, 3000
_INITIAL_STEP_COST, _MAX_INITIAL_COST = 0.1, 5
_DRIFT_STEP_COST, _JUMP_COST = 0.3, 10
_TYPICAL_CUE_INTERVAL = 3000

# Two groups are merged if their common boundary differs by more than half of this.
_ERROR_SCALE = 1200
_CUE_REWARD = 0.4
_MIN_OVERLAP_FRACTION = 0.4
_PARTNER_RADIUS = 3


class CueGroup(NamedTuple):
    """Corresponding runs of cues, by index. `error` is the sum of the two boundary differences."""

    source: range
    target: range
    error: int


def _score_boundaries(times: NDArray[np.int64], target_times: NDArray[np.int64]) -> _Scores:
    """Return float32 [len(times), offset count]: how well each offset matches each of `times`."""
    scores = np.empty((len(times), len(_STEP_INDICES)), np.float32)
    steps = np.rint(times / _STEP).astype(np.int64)
    # Tabulate the score over only the steps that some offset reaches, as times may be far apart.
    order = np.argsort(steps)
    for run in np.split(order, np.flatnonzero(np.diff(steps[order]) > len(_STEP_INDICES)) + 1):
        first_step, last_step = steps[run[0]], steps[run[-1]]
        grid = np.arange(first_step * _STEP - MAX_OFFSET, last_step * _STEP + MAX_OFFSET + 1, _STEP)
        indices = np.searchsorted(target_times, grid)
        previous_times, next_times = (target_times.take(indices - i, mode="clip") for i in (1, 0))
        distances = np.minimum(abs(grid - previous_times), abs(next_times - grid))
        table = np.maximum(0, 1 - distances / _MATCH_DISTANCE)
        table -= _CHANCE_SCORE * (distances < _CHANCE_DISTANCE)
        windows = np.lib.stride_tricks.sliding_window_view(table, len(_STEP_INDICES))
        scores[run] = windows[steps[run] - first_step]
    return scores


def _find_best_path(scores: _Scores, step_costs: list[float]) -> list[int]:
    """Return the Viterbi path through `scores` [cue, offset], which is overwritten.

    Changing the offset before cue i costs `step_costs[i]` per step, and at most _JUMP_COST.
    """
    for index in range(1, len(scores)):
        previous, ramp = scores[index - 1], _STEP_INDICES * step_costs[index]
        from_below = np.maximum.accumulate(previous + ramp) - ramp
        from_above = np.maximum.accumulate((previous - ramp)[::-1])[::-1] + ramp
        scores[index] += np.maximum(np.maximum(from_below, from_above), previous.max() - _JUMP_COST)
    path = [int(scores[-1].argmax())]
    for index in range(len(scores) - 1, 0, -1):
        costs = abs(_STEP_INDICES - _STEP_INDICES[path[-1]]) * step_costs[index]
        path.append(int((scores[index - 1] - np.minimum(costs, _JUMP_COST)).argmax()))
    return path[::-1]


def estimate_offsets(source: Sequence[Span], target: Sequence[Span]) -> list[int]:
    """Return what to add to the times of each `source` cue, so that they match those of `target`.

    The offset may drift, as between frame rates, and may jump, as at a cut.
    """
    spans, target_times = np.array(source), np.sort(np.array(target).T)
    intervals = np.maximum(np.diff(spans[:, 0], prepend=spans[0, 0]), _TYPICAL_CUE_INTERVAL)
    step_costs = (_DRIFT_STEP_COST * _TYPICAL_CUE_INTERVAL / intervals).tolist()
    offsets: list[int] = []
    for start in range(0, len(spans), _WINDOW_CUES):
        window = slice(start, start + _WINDOW_CUES + _LOOKAHEAD_CUES)
        center = offsets[-1] if offsets else 0
        start_scores, end_scores = map(_score_boundaries, (spans[window] + center).T, target_times)
        scores = start_scores + end_scores
        if offsets:
            scores[0] -= np.minimum(abs(_STEP_INDICES) * step_costs[start], _JUMP_COST)
        else:
            scores[0] -= np.minimum(abs(_STEP_INDICES) * _INITIAL_STEP_COST, _MAX_INITIAL_COST)
        path = _find_best_path(scores, step_costs[window])
        offsets += [center + index * _STEP - MAX_OFFSET for index in path[:_WINDOW_CUES]]
    return offsets


def _compute_overlap(span: Span, other: Span) -> int:
    return min(span[1], other[1]) - max(span[0], other[0])


def _is_connected(span: Span, other: Span) -> bool:
    min_duration = min(span[1] - span[0], other[1] - other[0])
    return _compute_overlap(span, other) >= _MIN_OVERLAP_FRACTION / 2 * min_duration


def _is_covered(spans: Sequence[Span], other: Span) -> bool:
    return all(
        _compute_overlap(span, other) >= _MIN_OVERLAP_FRACTION * (span[1] - span[0])
        for span in spans
    )


def _generate_groups(
    source: Sequence[Span], target: Sequence[Span], source_start: int, target_start: int
) -> Iterator[CueGroup]:
    """Yield the valid groups that begin with the given cues, by adding one overlapping cue each."""
    source_span, target_span = source[source_start], target[target_start]
    source_end, target_end = source_start + 1, target_start + 1
    for _ in range(MAX_GROUP_CUES - 1):
        if _is_covered(source[source_start:source_end], target_span) and _is_covered(
            target[target_start:target_end], source_span
        ):
            error = abs(source_span[0] - target_span[0]) + abs(source_span[1] - target_span[1])
            yield CueGroup(range(source_start, source_end), range(target_start, target_end), error)
        if source_end < len(source) and _is_connected(source[source_end], target[target_end - 1]):
            source_span = source_span[0], max(source_span[1], source[source_end][1])
            source_end += 1
        elif target_end < len(target) and _is_connected(target[target_end], source[source_end - 1]):
            target_span = target_span[0], max(target_span[1], target[target_end][1])
            target_end += 1
        else:
            return


class _Chain(NamedTuple):
    """A linked list of groups in ascending order on both sides, from the last, and its score."""

    score: float
    group: CueGroup | None = None
    previous: _Chain | None = None


def group_cues(source: Sequence[Span], target: Sequence[Span]) -> list[CueGroup]:
    """Return the best sequence of groups that ascends in both `source` and `target`.

    Both are on the same clock. A group scores 1 minus its scaled error, plus a reward per cue.
    """
    target_starts = [start for start, _ in target]
    # A Fenwick tree of the best chain by its end index in `target`. A chain is inserted when the
    # loop reaches its end index in `source`.
    tree = [_Chain(0)] * (len(target) + 1)
    pending_chains: dict[int, list[_Chain]] = {}

    def find_best_chain(end_index: int) -> _Chain:
        best = tree[0]
        while end_index:
            best = tree[end_index] if tree[end_index].score > best.score else best
            end_index &= end_index - 1
        return best

    def insert_chain(chain: _Chain) -> None:
        end_index = chain.group.target.stop if chain.group else len(tree)
        while end_index < len(tree) and chain.score > tree[end_index].score:
            tree[end_index] = chain
            end_index += end_index & -end_index

    for source_index, span in enumerate(source):
        nearest = bisect_left(target_starts, span[0])
        for target_index in range(len(target))[
            max(0, nearest - _PARTNER_RADIUS) : nearest + _PARTNER_RADIUS
        ]:
            if not _is_connected(span, target[target_index]):
                continue
            previous = find_best_chain(target_index)
            for group in _generate_groups(source, target, source_index, target_index):
                cue_count = len(group.source) + len(group.target)
                score = previous.score + 1 - group.error / _ERROR_SCALE + _CUE_REWARD * cue_count
                pending_chains.setdefault(group.source.stop, []).append(
                    _Chain(score, group, previous)
                )
        for chain in pending_chains.pop(source_index + 1, ()):
            insert_chain(chain)
    groups, chain = [], find_best_chain(len(target))
    while chain.group and chain.previous:
        groups.append(chain.group)
        chain = chain.previous
    return groups[::-1]
