"""The settings of scoring. `--help` imports this module, so it must not import numpy."""

from dataclasses import dataclass

from mtprep.errors import MtprepError, validate_choice, validate_range

UNITS = ("syllable", "word", "char", "wat", "none")
METRIC_LABELS = {"bleu": "BLEU", "chrf": "chrF++", "ribes": "RIBES", "ter": "TER"}


@dataclass(frozen=True, kw_only=True)
class ScoreSettings:
    """The parameters that affect the scores.

    unit: what Myanmar text is split into, one of UNITS.
    metrics: the keys of METRIC_LABELS to compute.
    seed: the random seed of the confidence intervals and the significance test.
    zawgyi: True if all the texts are Zawgyi, False if none is, and None to detect it for each.
    """

    unit: str = "syllable"
    metrics: tuple[str, ...] = ("bleu", "chrf", "ribes")
    seed: int = 0
    zawgyi: bool | None = None

    def __post_init__(self) -> None:
        validate_choice("unit", self.unit, UNITS)
        if not self.metrics or not set(self.metrics) <= set(METRIC_LABELS):
            known = ", ".join(METRIC_LABELS)
            raise MtprepError(f"metrics must be some of {known}, got {list(self.metrics)}")
        validate_range("seed", self.seed, 0)
