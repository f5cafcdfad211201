"""Coverage vectors, the source spans that may extend them, and future cost estimation.

A coverage is `first_gap`, the position of the first uncovered source word, and `mask`, whose bit i
is set if word first_gap + i is covered. The distortion limit keeps every covered word after
`first_gap` within the mask. A future cost is a log-linear score, so higher is better.
"""

from typing import NamedTuple

import numpy as np

from mtprep.kernels.byte_operations import count_trailing_zeros
from mtprep.kernels.heap import compute_bit_length
from mtprep.kernels.jit import inline_kernel, leaf_kernel
from mtprep.kernels.ragged import Array
from mtprep.smt.decoding.translation_options import TranslationOptions
from mtprep.smt.phrase_table.phrase_trie import NO_PHRASE
from mtprep.smt.settings import MAX_DISTORTION
from mtprep.smt.word_order.classifier import WINDOW_SIZE

# The width of `mask`. As a span length in `Chart.future_costs`, it means the rest of the sentence.
MASK_BITS = 64


class Chart(NamedTuple):
    """The tables that are precomputed for the search of one sentence."""

    spans: Array  # int32 [word_count, max length] the phrase at [start, length - 1], or NO_PHRASE
    # int64 [word_count, max length] at [first_gap, length - 1], bit i is set if a phrase of that
    # length may start at first_gap + i
    start_masks: Array
    future_costs: Array  # float64 [word_count + 1, MASK_BITS + 1] by [start, span length]
    order_scores: Array  # from `OrderModel.compute_scores`, or with no columns


def build_chart(
    spans: Array, order_scores: Array, options: TranslationOptions, distortion_limit: int
) -> Chart:
    """Return the chart of a sentence under `options` and `distortion_limit`.

    `spans` and `order_scores` are the sentence's rows of those fields of `Candidates`.
    """
    future_costs = np.zeros((len(spans) + 1, MASK_BITS + 1))
    chart = Chart(spans, np.zeros(spans.shape, np.int64), future_costs, order_scores)
    _fill_chart(chart, options, distortion_limit)
    return chart


@leaf_kernel
def _fill_chart(chart: Chart, options: TranslationOptions, distortion_limit: int) -> None:
    """Fill `chart.future_costs` from the best `options`, right to left, and `chart.start_masks`."""
    spans, start_masks, future_costs, _ = chart
    for start in range(len(spans) - 1, -1, -1):
        future_costs[start, 1:] = -np.inf
        for length in range(1, spans.shape[1] + 1):
            phrase = spans[start, length - 1]
            if phrase == NO_PHRASE:
                continue
            best = options.records[options.starts[phrase]]
            estimate, suffix_costs = (
                best["score"] + best["lm_estimate"],
                future_costs[start + length],
            )
            for width in range(length, MASK_BITS):
                future_costs[start, width] = max(
                    future_costs[start, width], estimate + suffix_costs[width - length]
                )
            future_costs[start, MASK_BITS] = max(
                future_costs[start, MASK_BITS], estimate + suffix_costs[MASK_BITS]
            )
            # A phrase that does not start at the first gap must end within distortion_limit of it.
            for offset in range(min(start, max(0, distortion_limit - length)) + 1):
                start_masks[start - offset, length - 1] |= 1 << offset


@inline_kernel
def find_lowest_set_bit(bits: int) -> int:
    """Return the index of the lowest set bit of `bits`, or 64 if there is none."""
    return int(count_trailing_zeros(np.uint64(bits)))


@inline_kernel
def find_allowed_starts(
    chart: Chart, first_gap: int, mask: int, previous_end: int, length: int, distortion_limit: int
) -> int:
    """Return a bit set in which bit i means that a phrase of `length` may start at first_gap + i.

    The phrase must be in `chart`, be uncovered, and start within `distortion_limit` of
    `previous_end`, the end of the previous phrase.
    """
    starts = chart.start_masks[first_gap, length - 1]
    if starts:
        for offset in range(length):
            starts &= ~(mask >> offset)
        # Jumps to the left need no check, since first_gap is always within distortion_limit.
        starts &= (2 << min(previous_end + distortion_limit - first_gap, MAX_DISTORTION - 1)) - 1
    return int(starts)


@inline_kernel
def cover_span(first_gap: int, mask: int, start: int, length: int) -> tuple[int, int]:
    """Return the new (first_gap, mask) after `length` words from `start` are covered."""
    mask |= ((1 << length) - 1) << (start - first_gap)
    shift = find_lowest_set_bit(~mask)
    return first_gap + shift, mask >> shift


@inline_kernel
def is_covered(first_gap: int, mask: int, position: int) -> bool:
    """Return whether the coverage (first_gap, mask) includes the word at `position`."""
    return position < first_gap or (
        position - first_gap < MASK_BITS and bool(mask >> (position - first_gap) & 1)
    )


@inline_kernel
def compute_future_cost_delta(
    future_costs: Array, first_gap: int, mask: int, start: int, length: int
) -> float:
    """Return the change in future cost when `length` words from `start` are covered.

    They split an uncovered span of (first_gap, mask) in two. `future_costs` is from the `Chart`.
    """
    offset = start - first_gap
    left_length = offset - compute_bit_length(mask & ((1 << offset) - 1))
    right_length = find_lowest_set_bit(mask >> (offset + length))
    old_cost = future_costs[
        start - left_length, min(left_length + length + right_length, MASK_BITS)
    ]
    return float(
        future_costs[start - left_length, left_length]
        + future_costs[start + length, right_length]
        - old_cost
    )


@inline_kernel
def compute_order_score(scores: Array, first_gap: int, mask: int, start: int, end: int) -> float:
    """Return the word order score of translating [start, end) before all uncovered words.

    `scores` is `Chart.order_scores`. The coverage (first_gap, mask) already includes the span.
    """
    total = 0.0
    while True:
        uncovered_length = find_lowest_set_bit(mask)
        for position in range(start, end):
            start_column = min(max(first_gap - position + WINDOW_SIZE, 0), 2 * WINDOW_SIZE + 1)
            end_column = min(
                max(first_gap + uncovered_length - position + WINDOW_SIZE, 0), 2 * WINDOW_SIZE + 1
            )
            total += scores[position, start_column] - scores[position, end_column if mask else -1]
        if not mask:
            return total
        first_gap, mask = cover_span(first_gap, mask, first_gap, uncovered_length)
