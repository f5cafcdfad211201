"""Pre-training settings. `--help` imports this module, so it must not import numpy or torch."""

from dataclasses import dataclass

from mtprep.errors import MtprepError, validate_range

_RANGES = {
    "layers": (1, 96),
    "hidden": (8, 8192),
    "heads": (1, 128),
    "pieces": (300, 1_000_000),
    "length": (16, 8192),
    "batch_size": (1, 8192),
    "steps": (1, 100_000_000),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True, kw_only=True)
class PretrainSettings:
    """The hyperparameters of MyanBERTa pre-training. The default sizes are the paper's.

    layers, hidden, heads: the Transformer's layer count, hidden size and attention head count.
    pieces: the maximum vocabulary size of the byte-level BPE.
    length: the sequence length in pieces, which is also the model's maximum input length.
    batch_size: the number of sequences per step and process.
    ignore_spaces: whether word segmentation ignores the spaces in the text.
    """

    layers: int = 12
    hidden: int = 768
    heads: int = 12
    pieces: int = 30_522
    length: int = 512
    batch_size: int = 8
    steps: int = 528_000
    learning_rate: float = 5e-5
    dropout: float = 0.1
    ignore_spaces: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (minimum, maximum) in _RANGES.items():
            validate_range(name, getattr(self, name), minimum, maximum)
        if self.hidden % self.heads:
            raise MtprepError(
                f"hidden must be a multiple of heads ({self.heads}), got {self.hidden}"
            )
        if not 0 < self.learning_rate < 1:
            raise MtprepError(
                f"learning_rate must be above 0 and below 1, got {self.learning_rate!r}"
            )
        if not 0 <= self.dropout < 1:
            raise MtprepError(f"dropout must be at least 0 and below 1, got {self.dropout!r}")
