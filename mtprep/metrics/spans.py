"""Precision, recall and F1 over spans, for evaluating word segmentation and tagging."""

from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple, cast

import numpy as np

from mtprep.metrics.base import Floats, Metric, divide_or_zero
from mtprep.metrics.significance import compute_confidence_intervals

Sentences = Iterable[Collection[Hashable]]


class SpanScore(NamedTuple):
    """Scores from 0 to 1. `interval` is the 95% bootstrap interval of `f1`."""

    f1: float
    precision: float
    recall: float
    interval: tuple[float, float]


class _SpanF1:
    """F1 with only the `score` method of a Metric, which is all that resampling needs."""

    def score(self, totals: Floats) -> Floats:
        """Return F1 for `totals` (float64 [..., 3]): the correct, predicted and gold counts."""
        return divide_or_zero(2 * totals[..., 0], totals[..., 1] + totals[..., 2])


def score_spans(predicted: Sentences, gold: Sentences) -> SpanScore:
    """Score `predicted` against `gold`, which each have one collection of spans per sentence.

    A predicted span is correct only if the same sentence of `gold` has it.
    """
    pairs = zip(predicted, gold, strict=True)
    counts = np.array(
        [
            (len(set(spans).intersection(gold_spans)), len(spans), len(gold_spans))
            for spans, gold_spans in pairs
        ],
        float,
    )
    totals, metric = counts.sum(axis=0), _SpanF1()
    precision, recall = divide_or_zero(totals[0], totals[1:]).tolist()
    [[[low, high]]] = compute_confidence_intervals([(cast(Metric, metric), counts[None])], seed=0)
    return SpanScore(float(metric.score(totals)), precision, recall, (float(low), float(high)))
