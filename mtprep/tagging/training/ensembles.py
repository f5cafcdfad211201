"""Building ensembles that vote or sum weighted scores, and tuning the weights on a dev set."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from mtprep.errors import MtprepError
from mtprep.tagging.emissions import (
    SCORE_SCALE,
    decode_labels,
    quantize_log_probabilities,
    quantize_transitions,
)
from mtprep.tagging.model import EnsembleModel, Model
from mtprep.tagging.passes import make_pass
from mtprep.tagging.sequence.forward_backward import subtract_observed_counts
from mtprep.tagging.sequence.labels import Transitions
from mtprep.tagging.sequence.viterbi import MAX_TRANSITION_SCORE, make_decoder
from mtprep.tagging.training.examples import Examples
from mtprep.tagging.training.label_scoring import compute_label_f1

_WEIGHT_GRID = np.arange(1, 10) / 10


def build_weighted_ensemble(members: Sequence[Model], weights: Sequence[float]) -> EnsembleModel:
    """Return an ensemble that sums the log scores of `members`, multiplied by `weights`."""
    factors = [
        weight * member.inverse_temperature for member, weight in zip(members, weights, strict=True)
    ]
    member_transitions = zip(*(member.transitions for member in members), strict=True)
    fields: dict[str, Any] = members[0].get_base_fields() | {
        "before": None,
        "card": {},
        "scale": SCORE_SCALE,
        "temperature": 1.0,
    }
    fields |= {
        "transitions": quantize_transitions(
            *(np.tensordot(factors, arrays, 1) for arrays in member_transitions)
        ),
        "joins_all": any(member.joins_all for member in members),
        "vocabulary": reduce(np.union1d, (member.vocabulary for member in members)),
        "dictionary": {word: tag for member in members for word, tag in member.dictionary.items()},
    }
    return EnsembleModel(
        **fields, members=tuple(members), member_weights=tuple(map(float, weights))
    )


def build_voting_ensemble(members: Sequence[Model], examples: Examples) -> EnsembleModel:
    """Return an ensemble whose `members` vote, limited to the label bigrams in `examples`."""
    negative_counts = Transitions(
        *(np.zeros(array.shape, np.float32) for array in members[0].transitions)
    )
    for start, end in examples.layout.sequence_spans.tolist():
        subtract_observed_counts(examples.labels[start:end], negative_counts)
    penalties = (
        np.where(array < 0, 0, -MAX_TRANSITION_SCORE).astype(np.int16) for array in negative_counts
    )
    ensemble = build_weighted_ensemble(members, [1 / len(members)] * len(members))
    return replace(ensemble, legal=Transitions(*penalties))


def validate_members(members: Sequence[Model]) -> None:
    """Raise MtprepError unless `members` are two or more models with the same tags and layer."""
    if len(members) < 2:
        raise MtprepError(f"combining needs at least 2 models, got {len(members)}")
    if any(member.above for member in members):
        raise MtprepError("a model with layers 'short-long' cannot be combined")
    if len({member.tags for member in members}) > 1:
        raise MtprepError("the models have different tags. Train them on the same corpora")
    if len({member.layer for member in members}) > 1:
        layers = ", ".join(member.layer for member in members)
        raise MtprepError(f"the models must have the same layer, got {layers}")


def tune_weights(members: Sequence[Model], dev: Examples) -> list[float]:
    """Return weights for `members` that maximise F1 on `dev`, by two rounds of coordinate ascent.

    The weights start equal. Each step tries 0.1 to 0.9 for one member, and rescales the other
    weights so that the sum stays 1.
    """
    log_scores = []
    for member in members:
        member_pass = make_pass(member)
        scores = member_pass.compute_scores(
            member_pass.prepare_input(dev.text, dev.units, dev.layout)
        )
        log_scores.append(scores * np.float32(member.inverse_temperature))

    def compute_dev_f1(weights: list[float]) -> float:
        transitions = build_weighted_ensemble(members, weights).transitions
        decoder = make_decoder(transitions, len(members[0].tags))
        combined_scores = quantize_log_probabilities(
            np.tensordot(np.array(weights, np.float32), log_scores, 1)
        )
        return compute_label_f1(
            decode_labels(decoder, combined_scores, dev.layout), members[0].tags, dev
        )

    best_weights = [1 / len(members)] * len(members)
    for tuned_index in [*range(len(members))] * 2:
        remainder = 1 - best_weights[tuned_index]
        candidates = [
            [
                new_weight if index == tuned_index else weight * (1 - new_weight) / remainder
                for index, weight in enumerate(best_weights)
            ]
            for new_weight in _WEIGHT_GRID.tolist()
        ]
        best_weights = max([best_weights, *candidates], key=compute_dev_f1)
    return best_weights
