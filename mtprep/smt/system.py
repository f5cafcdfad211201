"""A complete phrase-based system, and its storage in a directory."""

import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from mtprep.errors import MtprepError, add_error_location
from mtprep.files.manifest import read_manifest, write_manifest
from mtprep.lm.model import read_binary_model
from mtprep.smt.decoding.target_lm import TargetLanguageModel
from mtprep.smt.features import MAX_WEIGHT, Feature, FeatureType, create_default_features
from mtprep.smt.phrase_table.reordering import parse_reordering
from mtprep.smt.phrase_table.table import PhraseTable, load_table
from mtprep.smt.settings import SearchSettings, TextSettings
from mtprep.smt.word_order.classifier import OrderModel, load_order_model

FORMAT = "mtprep phrase-based system"
FORMAT_VERSION = 1
SYSTEM_FILE = "system.json"
_TABLE_FILE = "phrases.table"
_ORDER_FILE = "order.model"


def _list_weight_counts(features: list[Feature]) -> list[tuple[FeatureType, int]]:
    return [(feature.feature_type, len(feature.weights)) for feature in features]


def _validate_features(features: list[Feature], default_features: list[Feature]) -> None:
    actual, expected = _list_weight_counts(features), _list_weight_counts(default_features)
    if actual != expected:
        raise MtprepError(
            "the features do not match the tables and language models: their types and weight "
            f"counts are {actual}, expected {expected}"
        )
    for feature in features:
        for weight in feature.weights:
            if not math.fabs(weight) <= MAX_WEIGHT:  # Also true for NaN.
                raise MtprepError(
                    f"weights must be numbers from {-MAX_WEIGHT:,} to {MAX_WEIGHT:,}, "
                    f"got {weight!r} for {feature.name}"
                )
    names = [feature.name for feature in features]
    if duplicates := [name for name in names if names.count(name) > 1]:
        raise MtprepError(f"two features are named {duplicates[0]}")


@dataclass(frozen=True, kw_only=True)
class System:
    """The models, weights and settings of a system. Empty `features` select the initial weights."""

    table: PhraseTable
    language_models: list[TargetLanguageModel]
    order_model: OrderModel | None = None
    features: list[Feature] = field(default_factory=list)
    search: SearchSettings = field(default_factory=SearchSettings)
    text: TextSettings = field(default_factory=TextSettings)

    def __post_init__(self) -> None:
        default_features = create_default_features(
            [parse_reordering(name).score_count for name in self.table.reordering_models],
            self.order_model is not None,
            len(self.language_models),
            self.table.scores.shape[1],
        )
        object.__setattr__(self, "features", self.features or default_features)
        _validate_features(self.features, default_features)
        for _, factor in self.language_models:
            if not 0 <= factor < self.table.factor_count:
                raise MtprepError(
                    f"a language model uses factor {factor}, which the table lacks: "
                    f"expected a factor from 0 to {self.table.factor_count - 1}"
                )


class _StoredFeature(NamedTuple):
    """The fields of `Feature`, in the same order, under their keys in system.json."""

    name: str
    kind: FeatureType
    weights: tuple[float, ...]
    is_tuned: bool = True


@dataclass(frozen=True)
class _Manifest:
    features: list[_StoredFeature]
    language_model_factors: list[int]
    search: SearchSettings
    text: TextSettings


def write_system(system: System, directory: Path) -> None:
    """Write the files of `system` into the existing `directory`."""
    system.table.save(directory / _TABLE_FILE)
    for index, (model, _) in enumerate(system.language_models):
        model.save(directory / f"lm{index}.lm")
    if system.order_model is not None:
        system.order_model.save(directory / _ORDER_FILE)
    manifest = {
        "features": [_StoredFeature(*feature)._asdict() for feature in system.features],
        "language_model_factors": [factor for _, factor in system.language_models],
        "search": asdict(system.search),
        "text": asdict(system.text),
    }
    write_manifest(directory / SYSTEM_FILE, FORMAT, FORMAT_VERSION, manifest)


def read_system(directory: Path) -> System:
    """Load the system that `write_system` wrote into `directory`."""
    with add_error_location(directory / SYSTEM_FILE):
        manifest = read_manifest(directory / SYSTEM_FILE, FORMAT, FORMAT_VERSION, _Manifest)
        features = [Feature(*stored) for stored in manifest.features]
        has_order_model = any(feature.feature_type == "order" for feature in features)
        return System(
            table=load_table(directory / _TABLE_FILE),
            language_models=[
                TargetLanguageModel(read_binary_model(directory / f"lm{index}.lm"), factor)
                for index, factor in enumerate(manifest.language_model_factors)
            ],
            order_model=load_order_model(directory / _ORDER_FILE) if has_order_model else None,
            features=features,
            search=manifest.search,
            text=manifest.text,
        )
