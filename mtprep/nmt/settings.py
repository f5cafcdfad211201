"""The settings of a neural system. This module must not import torch."""

from dataclasses import dataclass

from mtprep.errors import MtprepError, validate_choice, validate_range
from mtprep.nmt.subwords.settings import ALGORITHMS, MAX_SIZE, MIN_SIZE

DEFAULT_BEAM, MAX_BEAM = 5, 200
MAX_LENGTH = 1000  # In pieces, for a source or a target.

_INTEGER_RANGES = {
    "pieces": (MIN_SIZE, MAX_SIZE),
    "layers": (1, 48),
    "hidden": (8, 8192),
    "heads": (1, 64),
    "epochs": (1, 10_000),
    "patience": (1, 10_000),
    "average": (1, 50),
    "batch_tokens": (1, 1_000_000),
    "max_length": (8, MAX_LENGTH),
    "beam": (1, MAX_BEAM),
    "seed": (0, 2**32 - 1),
}
_FRACTION_FIELDS = ("subword_dropout", "dropout", "label_smoothing", "learning_rate")
_ARCHITECTURE_FIELDS = (
    "pos",
    "pieces",
    "algorithm",
    "subword_dropout",
    "layers",
    "hidden",
    "heads",
)


@dataclass(frozen=True, kw_only=True)
class NmtSettings:
    """The hyperparameters of a neural system. docs/neural.md explains each field."""

    pretrained: str | None = None
    language_codes: tuple[str, str] | None = None
    pos: bool = False
    pieces: int = 3000
    algorithm: str = "bpe"
    subword_dropout: float = 0.05
    layers: int = 2
    hidden: int = 192
    heads: int = 4
    dropout: float | None = None
    label_smoothing: float = 0.1
    learning_rate: float | None = None
    batch_tokens: int = 700
    epochs: int = 90
    patience: int = 15
    average: int = 5
    max_length: int = 400
    beam: int = DEFAULT_BEAM
    seed: int = 0

    def __post_init__(self) -> None:
        validate_choice("algorithm", self.algorithm, ALGORITHMS)
        for name, (minimum, maximum) in _INTEGER_RANGES.items():
            validate_range(name, getattr(self, name), minimum, maximum)
        for name in _FRACTION_FIELDS:
            if not 0 <= (value := getattr(self, name) or 0) < 1:
                raise MtprepError(f"{name} must be at least 0 and less than 1, got {value!r}")
        if self.hidden % (2 * self.heads):
            raise MtprepError(
                f"hidden must be a multiple of 2 * heads ({2 * self.heads}), got {self.hidden}"
            )
        if self.language_codes and not self.pretrained:
            raise MtprepError(
                f"language_codes requires pretrained, got {self.language_codes!r} without it"
            )
        if self.pretrained:
            for name in _ARCHITECTURE_FIELDS:
                if (value := getattr(self, name)) != getattr(NmtSettings, name):
                    raise MtprepError(
                        f"{name} cannot be set with pretrained, which determines the architecture "
                        f"and tokenizer; got {value!r}"
                    )
