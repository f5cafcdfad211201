"""A translation system's scores, and their formatting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from mtprep.pipeline.scores.settings import METRIC_LABELS
from mtprep.pipeline.scores.tables import Table

SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class SystemScores:
    """The scores of one system. The dictionaries are keyed by the metrics that were requested.

    intervals: 95% confidence intervals, as (low, high).
    p_values: for the difference from the baseline. Empty for the baseline, the first system.
    """

    name: str
    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    p_values: dict[str, float]
    signature: str

    @property
    def bleu(self) -> float:
        return self.scores["bleu"]

    @property
    def chrf(self) -> float:
        return self.scores["chrf"]

    @property
    def ribes(self) -> float:
        return self.scores["ribes"]

    @property
    def ter(self) -> float:
        return self.scores["ter"]

    def as_json(self) -> dict[str, Any]:
        """Return one entry of `systems`, in `score --json` and in a run's scores.json."""
        return {
            "name": self.name,
            **self.scores,
            "signature": self.signature,
            "intervals": {metric: list(interval) for metric, interval in self.intervals.items()},
            "p_values": self.p_values,
        }

    @classmethod
    def parse_json(cls, entry: dict[str, Any]) -> Self:
        """Return the scores for which `as_json` returns `entry`."""
        intervals = {metric: (low, high) for metric, (low, high) in entry["intervals"].items()}
        scores = {metric: entry[metric] for metric in intervals}
        return cls(entry["name"], scores, intervals, entry["p_values"], entry["signature"])


def format_score(score: float, metric: str) -> str:
    """Format `score` with four decimals for the `metric` RIBES, and two for the others."""
    return f"{score:.{4 if metric == 'ribes' else 2}f}"


def _format_score_cell(system: SystemScores, metric: str) -> str:
    scores = system.scores[metric], *system.intervals[metric]
    return "{} [{}, {}]".format(*(format_score(score, metric) for score in scores))


def _format_p_value(p_value: float) -> str:
    return f"p = {p_value:.4f}" + (" *" if p_value < SIGNIFICANCE_LEVEL else "")


def build_score_table(systems: Sequence[SystemScores]) -> Table:
    """Return a row of scores for each of `systems`, followed by a row of any p-values."""
    baseline = systems[0]
    rows = []
    for system in systems:
        rows.append(
            [system.name, *(_format_score_cell(system, metric) for metric in system.scores)]
        )
        if system.p_values:
            rows.append(["", *map(_format_p_value, system.p_values.values())])
    note = "In brackets: the 95% interval."
    if len(systems) > 1:
        note += f" p: against {baseline.name}; * marks p < {SIGNIFICANCE_LEVEL}."
    header = ["system", *(METRIC_LABELS[metric] for metric in baseline.scores)]
    return Table("Scores", header, rows, [note, f"Signature: {baseline.signature}"])
