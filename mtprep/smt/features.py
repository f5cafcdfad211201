"""The features of a log-linear translation model, and their weights."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from mtprep.kernels.ragged import Array

# The decoder stores feature values in this order. Features of one type keep their relative order.
FeatureType = Literal[
    "reordering", "distortion", "order", "lm", "words", "phrases", "table", "unknown"
]

# The name prefix and initial weight of each type. They are Moses's, for every type that it has.
FEATURE_DEFAULTS: dict[FeatureType, tuple[str, float]] = {
    "reordering": ("LexicalReordering", 0.3),
    "distortion": ("Distortion", 0.3),
    "order": ("WordOrder", 0.3),
    "lm": ("LM", 0.5),
    "words": ("WordPenalty", -1.0),
    "phrases": ("PhrasePenalty", 0.2),
    "table": ("TranslationModel", 0.2),
    "unknown": ("UnknownWordPenalty", 1.0),
}
# At the default weight, a second language model makes the output so short that MERT is misled.
_ADDITIONAL_LM_WEIGHT = 0.1
# Moses's logarithm of zero, which is also the feature value of an unknown word.
LOG_ZERO = -100.0
MAX_WEIGHT = 1_000_000


class Feature(NamedTuple):
    """A feature function with one weight for each of its values.

    If `is_tuned` is false, tuning leaves the weights unchanged and n-best lists omit the feature.
    """

    name: str
    feature_type: FeatureType
    weights: tuple[float, ...]
    is_tuned: bool = True


def _get_initial_weight(feature_type: FeatureType, index: int) -> float:
    if feature_type == "lm" and index > 0:
        return _ADDITIONAL_LM_WEIGHT
    return FEATURE_DEFAULTS[feature_type][1]


def create_default_features(
    reordering_score_counts: Sequence[int],
    has_order_model: bool,
    lm_count: int,
    table_score_count: int,
) -> list[Feature]:
    """Return a system's features with their initial weights, in the decoder's order.

    reordering_score_counts: the number of scores of each reordering model.
    has_order_model: whether the system has a word order model.
    lm_count: the number of language models.
    table_score_count: the number of scores of a phrase table entry.
    """
    weight_counts = {
        "reordering": reordering_score_counts,
        "order": [1] if has_order_model else [],
        "lm": [1] * lm_count,
        "table": [table_score_count],
    }
    features = []
    for feature_type, (prefix, _) in FEATURE_DEFAULTS.items():
        is_tuned = feature_type != "unknown"
        for index, weight_count in enumerate(weight_counts.get(feature_type, [1])):
            weights = (_get_initial_weight(feature_type, index),) * weight_count
            features.append(Feature(f"{prefix}{index}", feature_type, weights, is_tuned))
    return features


def get_weights(features: Sequence[Feature], *feature_types: FeatureType) -> Array:
    """Return the float64 weights of the `features` of `feature_types` (default: every type)."""
    if feature_types:
        features = [feature for feature in features if feature.feature_type in feature_types]
    return np.array([weight for feature in features for weight in feature.weights], np.float64)


def get_tuned_mask(features: Sequence[Feature]) -> Array:
    """Return bool [weight_count]: whether tuning may change each weight of `features`."""
    return np.array([feature.is_tuned for feature in features for _ in feature.weights])


def split_values(features: Sequence[Feature], values: Array) -> list[tuple[float, ...]]:
    """Split `values` (float [weight_count]) into one tuple for each of `features`."""
    remaining = iter(values.tolist())
    return [tuple(next(remaining) for _ in feature.weights) for feature in features]


def replace_weights(features: Sequence[Feature], weights: Array) -> list[Feature]:
    """Return a copy of `features` that has `weights` (float [weight_count])."""
    pairs = zip(features, split_values(features, weights), strict=True)
    return [feature._replace(weights=values) for feature, values in pairs]
