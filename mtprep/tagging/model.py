"""The data of trained taggers, by architecture. docs/tagging.md describes the stored format."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, get_args

import numpy as np
from numpy.typing import NDArray

from mtprep.corpus.annotated.notations import Layer
from mtprep.errors import MtprepError, validate_choice, validate_float_range, validate_range
from mtprep.tagging.crf.features import ENTRY_COLUMN_COUNT, RESERVED_ROW_COUNT, WORD_ROW_COUNT, Rows
from mtprep.tagging.crf.hash_table import Hashes
from mtprep.tagging.crf.templates import Templates, validate_templates
from mtprep.tagging.sequence.labels import (
    MAX_TAGS,
    POSITION_COUNT,
    Transitions,
    compute_padded_width,
)
from mtprep.tagging.sequence.viterbi import MAX_TRANSITION_SCORE


def _validate_array(name: str, array: NDArray[Any], dtype: Any, *shape: int) -> None:
    if array.dtype != dtype:
        raise MtprepError(f"{name} has dtype {array.dtype}, expected {np.dtype(dtype)}")
    if array.shape != shape:
        raise MtprepError(f"{name} has shape {array.shape}, expected {shape}")


def _validate_transitions(name: str, transitions: Transitions, width: int) -> None:
    _validate_array(f"{name}.between", transitions.between, np.int16, 2 * width + 1, 2 * width)
    _validate_array(f"{name}.within", transitions.within, np.int16, 4, width)
    max_score = max(int(abs(matrix.astype(int)).max()) for matrix in transitions)
    validate_range(f"the largest absolute score in {name}", max_score, 0, MAX_TRANSITION_SCORE)


@dataclass(frozen=True, kw_only=True)
class Model:
    """The fields that taggers of every architecture have."""

    architecture: ClassVar[str]

    tags: tuple[str, ...]
    transitions: Transitions
    scale: float  # Stored scores per unit of log probability.
    vocabulary: NDArray[np.uint32]  # `compute_word_checksums` of the training words.
    temperature: float  # Divides the scores to calibrate the confidences.
    joins_all: bool  # Whether numbers, Latin words and punctuation can be inside words.
    layer: Layer  # Whether this model's words are short or long tokens.
    dictionary: dict[str, str] = field(default_factory=dict)
    card: dict[str, Any] = field(default_factory=dict)  # Data, settings, licence and scores.
    before: Model | None = None  # A pass whose labels this one reads.
    above: Model | None = None  # A pass that groups this one's words into long tokens.

    @property
    def width(self) -> int:
        """The padded tag count. See `sequence.labels`."""
        return compute_padded_width(len(self.tags))

    @property
    def inverse_temperature(self) -> float:
        """Calibrated log probability per unit of stored score."""
        return 1 / (self.scale * self.temperature)

    @property
    def submodels(self) -> tuple[Model, ...]:
        """The models nested directly in this one."""
        return tuple(model for model in (self.before, self.above) if model)

    @property
    def is_neural(self) -> bool:
        """Whether this model or any nested one is a network."""
        return any(submodel.is_neural for submodel in self.submodels)

    def get_base_fields(self) -> dict[str, Any]:
        """Return the values of the fields that `Model` itself defines, by name."""
        return {base_field.name: getattr(self, base_field.name) for base_field in fields(Model)}

    def validate_fields(self) -> None:
        """Raise MtprepError unless the kernels, which check no bounds, can run on this model."""
        validate_range("the tag count", len(self.tags), 1, MAX_TAGS)
        for tag in self.tags:
            if tag.split() != [tag]:
                raise MtprepError(f"a tag must be nonempty with no whitespace, got {tag!r:.60}")
        _validate_transitions("transitions", self.transitions, self.width)
        _validate_array("vocabulary", self.vocabulary, np.uint32, len(self.vocabulary))
        validate_range("the vocabulary size", len(self.vocabulary), 1)
        validate_choice("layer", self.layer, get_args(Layer))
        if not isinstance(self.joins_all, bool):
            raise MtprepError(f"joins_all must be a boolean, got {self.joins_all!r:.60}")
        if not isinstance(self.card, dict):
            raise MtprepError(f"card must be a JSON object, got {self.card!r:.60}")
        for name, value in (("scale", self.scale), ("temperature", self.temperature)):
            if not 0 < value < np.inf:
                raise MtprepError(f"{name} must be a finite number above 0, got {value!r}")
        if unknown_tags := set(self.dictionary.values()) - {"", *self.tags}:
            raise MtprepError(f"dictionary has tags that are not the model's: {unknown_tags!r:.60}")
        for submodel in self.submodels:
            submodel.validate_fields()


@dataclass(frozen=True, kw_only=True)
class CrfModel(Model):
    """A linear-chain CRF with int8 weights."""

    architecture = "crf"

    hashes: Hashes  # [ngram_count]: the sorted hashes of the known n-grams
    entries: Rows  # [ngram_count + 1, ENTRY_COLUMN_COUNT]
    weights: NDArray[np.int8]  # [row_count, label_count]
    templates: Templates

    def validate_fields(self) -> None:
        """Also check that every row that `entries` refers to exists in `weights`."""
        super().validate_fields()
        _validate_array("hashes", self.hashes, np.uint64, len(self.hashes))
        _validate_array(
            "entries", self.entries, np.uint32, len(self.hashes) + 1, ENTRY_COLUMN_COUNT
        )
        _validate_array(
            "weights", self.weights, np.int8, len(self.weights), POSITION_COUNT * self.width
        )
        min_row_count = max(RESERVED_ROW_COUNT, int(self.entries.max()) + WORD_ROW_COUNT)
        validate_range("the row count of weights", len(self.weights), min_row_count)
        validate_templates(self.templates)


@dataclass(frozen=True, kw_only=True)
class NetworkModel(Model):
    """One BiLSTM, or one encoder with its head. Its fields are validated when torch builds it."""

    architecture = "network"

    network_config: dict[str, Any]  # The configuration that `networks.modules` builds it from.
    parameters: dict[str, NDArray[Any]]
    tokenizer: NDArray[np.uint8]  # The JSON of an encoder's tokenizer, or empty.

    @property
    def is_neural(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class EnsembleModel(Model):
    """Models whose scores are averaged with `member_weights`, or that vote if `legal` is set."""

    architecture = "ensemble"

    members: tuple[Model, ...]
    member_weights: tuple[float, ...]
    legal: Transitions | None = None  # 0 for each label pair seen in training.

    @property
    def submodels(self) -> tuple[Model, ...]:
        return (*super().submodels, *self.members)

    def validate_fields(self) -> None:
        """Also check that the members have one weight each, and the ensemble's tag count."""
        super().validate_fields()
        validate_range("the member count", len(self.members), 1)
        if len(self.member_weights) != len(self.members):
            raise MtprepError(
                f"shares has {len(self.member_weights)} values, expected {len(self.members)}"
            )
        for index, (member, weight) in enumerate(
            zip(self.members, self.member_weights, strict=True)
        ):
            validate_float_range(f"shares[{index}]", weight, 0, 1)
            if len(member.tags) != len(self.tags):
                raise MtprepError(
                    f"member{index} has {len(member.tags)} tags, expected {len(self.tags)}"
                )
        if self.legal is not None:
            _validate_transitions("legal", self.legal, self.width)


def compute_word_checksums(words: Iterable[str]) -> NDArray[np.uint32]:
    """Return the sorted, distinct CRC-32s of `words`, which must be in canonical spelling."""
    return np.unique(np.array([zlib.crc32(word.encode()) for word in words], np.uint32))


def find_in_vocabulary(model: Model, words: Iterable[str]) -> NDArray[np.bool_]:
    """Return bool [word_count]: whether `model` was trained on each of the canonical `words`."""
    checksums = np.array([zlib.crc32(word.encode()) for word in words], np.uint32)
    indices = np.minimum(model.vocabulary.searchsorted(checksums), len(model.vocabulary) - 1)
    return np.asarray(model.vocabulary[indices] == checksums)
