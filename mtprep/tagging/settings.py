"""Tagger training settings. This module imports no numpy, so `--help` can show the defaults."""

import os
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from mtprep.errors import MtprepError, validate_choice, validate_range

METHODS = ("crf", "bilstm", "encoder")
CHOICES = {
    "scheme": ("ibes", "ib", "ie"),
    "trainer": ("adagrad", "lbfgs"),
    "layers": ("short", "long", "short-long", "short-long-syllables", "long-short"),
}
ENCODER_CHOICES = {"head": ("bilstm", "linear"), "reads": ("text", "syllables", "words")}
MAX_ENSEMBLE = 400  # Each member's vote must be at least 1 after quantization.
SEGMENTATION_TAG = "w"  # The single tag of a model that only segments.


class CrfHyperparameters(NamedTuple):
    """The CRF settings whose defaults depend on the trainer and the template."""

    epochs: int
    prune: float


CRF_DEFAULTS = CrfHyperparameters(8, 0.1)
# With fewer features, each weight matters more and takes longer to converge.
_TEMPLATE_DEFAULTS = CrfHyperparameters(24, 0.02)
_LBFGS_DEFAULTS = CrfHyperparameters(100, 0.005)


class _BilstmDefaults(NamedTuple):
    ensemble: int = 5
    batch_size: int = 8
    learning_rate: float = 3e-3  # Table 10 has 0.001, which underfits with this batching.
    dropout: float = 0.0


class _EncoderDefaults(NamedTuple):
    epochs: int = 5
    batch_size: int = 16
    learning_rate: float = 5e-5
    dropout: float = 0.15
    head: str = "bilstm"
    reads: str = "text"
    window: int = 256


BILSTM_DEFAULTS, ENCODER_DEFAULTS = _BilstmDefaults(), _EncoderDefaults()
_NEURAL_SETTINGS = ("batch_size", "learning_rate", "dropout")
# The settings that only some methods have.
_METHOD_SETTINGS = {
    "crf": ("template", "scheme", "trainer", "prune"),
    "bilstm": (*_NEURAL_SETTINGS, "ensemble"),
    "encoder": (*_NEURAL_SETTINGS, "encoder", "pretrained", "depth", "head", "reads", "window"),
}
_RANGES = {
    "ensemble": (1, MAX_ENSEMBLE),
    "batch_size": (1, 4096),
    "window": (16, 8192),
    "depth": (1, 1000),
}


@dataclass(frozen=True, kw_only=True)
class TrainSettings:
    """The settings that, with the corpora, determine a model.

    template: one of Ding et al.'s feature sets, instead of the default features.
    scheme: which positions in a word have distinct labels.
    tags: if false, the model only segments.
    layers: the token layers to predict, in one pass or two.
    epochs: passes over the data.
    prune: an n-gram is dropped if all its weights are below this.

    The defaults of `epochs` and `prune` depend on the trainer and the template.
    docs/neural-taggers.md explains `method` and the fields after `seed`, where None is the method's
    default.
    """

    method: str = "crf"
    template: Literal[2, 3, 4] | None = None
    scheme: str = "ibes"
    tags: bool = True
    trainer: str = "adagrad"
    layers: str = "short"
    epochs: int | None = None
    prune: float | None = None
    seed: int = 0
    ensemble: int | None = None
    encoder: str | None = None
    pretrained: bool | None = None
    depth: int | None = None
    head: str | None = None
    reads: str | None = None
    window: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    dropout: float | None = None

    @property
    def crf_hyperparameters(self) -> CrfHyperparameters:
        """`epochs` and `prune`, with None replaced by the default for the trainer and template."""
        adagrad_defaults = _TEMPLATE_DEFAULTS if self.template else CRF_DEFAULTS
        epochs, prune = _LBFGS_DEFAULTS if self.trainer == "lbfgs" else adagrad_defaults
        return CrfHyperparameters(
            epochs if self.epochs is None else self.epochs,
            prune if self.prune is None else self.prune,
        )

    def get_effective_settings(self) -> dict[str, object]:
        """Return the settings that apply to `method`, with defaults filled in, for a model card."""
        defaults: Any = {
            "crf": self.crf_hyperparameters,
            "bilstm": BILSTM_DEFAULTS,
            "encoder": ENCODER_DEFAULTS,
        }[self.method]
        names = ("method", "tags", "layers", "epochs", "seed", *_METHOD_SETTINGS[self.method])
        values = {name: getattr(self, name) for name in names}
        return values | {
            name: default for name, default in defaults._asdict().items() if values[name] is None
        }

    def _validate_method_settings(self) -> None:
        all_names = {name for names in _METHOD_SETTINGS.values() for name in names}
        for name in sorted(all_names.difference(_METHOD_SETTINGS.get(self.method, ()))):
            if (value := getattr(self, name)) != getattr(TrainSettings, name):
                raise MtprepError(
                    f"{name} is not a setting of the method {self.method}, got {name}={value!r}"
                )
        for name, choices in ENCODER_CHOICES.items():
            validate_choice(name, getattr(self, name) or choices[0], choices)
        for name, (minimum, maximum) in _RANGES.items():
            if getattr(self, name) is not None:
                validate_range(name, getattr(self, name), minimum, maximum)
        if not 0 <= (self.dropout or 0) < 1:
            raise MtprepError(f"dropout must be at least 0 and below 1, got {self.dropout!r}")
        if self.learning_rate is not None and not 0 < self.learning_rate < 1:
            raise MtprepError(
                f"learning_rate must be above 0 and below 1, got {self.learning_rate!r}"
            )
        if self.method == "encoder" and not self.encoder:
            raise MtprepError("name the encoder to fine-tune, such as FacebookAI/xlm-roberta-base")
        if self.method == "encoder" and self.layers not in ("short", "long"):
            raise MtprepError(
                f"an encoder makes one pass, so layers must be short or long, got {self.layers!r}"
            )

    def __post_init__(self) -> None:
        if self.encoder is not None:
            object.__setattr__(self, "encoder", os.fspath(self.encoder))
            object.__setattr__(self, "method", "encoder" if self.method == "crf" else self.method)
        self._validate_method_settings()
        for name, choices in CHOICES.items():
            validate_choice(name, getattr(self, name), choices)
        if self.template not in (None, 2, 3, 4):
            raise MtprepError(f"template must be 2, 3 or 4, not {self.template!r}")
        epochs, prune = self.crf_hyperparameters
        validate_range("epochs", epochs, 1)
        validate_range("seed", self.seed, 0)
        if not prune >= 0:
            raise MtprepError(f"prune must be at least 0, got {prune!r}")
