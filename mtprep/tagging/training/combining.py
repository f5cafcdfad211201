"""Combining trained taggers, such as a CRF and an encoder, into a weighted ensemble."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mtprep.corpus.annotated.loading import Annotated, read_annotated
from mtprep.errors import MtprepError
from mtprep.files import ensure_path_list
from mtprep.tagging.settings import SEGMENTATION_TAG
from mtprep.tagging.tagger import Tagger
from mtprep.tagging.training.ensembles import (
    build_weighted_ensemble,
    tune_weights,
    validate_members,
)
from mtprep.tagging.training.methods import make_matching_examples, remove_tags
from mtprep.tagging.training.trainer import Paths
from mtprep.tokens import is_entity_tagset


def _validate_weights(weights: Sequence[float], member_count: int) -> None:
    if len(weights) != member_count:
        raise MtprepError(
            f"shares must have one value per model: expected {member_count}, got {len(weights)}"
        )
    for weight in weights:
        if not 0 < weight < np.inf:
            raise MtprepError(f"shares must be finite numbers above 0, got {weight!r}")


def build_combined_tagger(
    taggers: Sequence[Tagger], dev: Sequence[Annotated], weights: Sequence[float] = ()
) -> Tagger:
    """Combine `taggers` with `weights`, with weights tuned on `dev`, or else with equal weights."""
    members = [tagger.model for tagger in taggers]
    validate_members(members)
    if weights:
        if dev:
            raise MtprepError("dev and shares cannot both be set: dev is used to tune the shares")
        _validate_weights(weights, len(members))
    weights = [weight / sum(weights) for weight in weights] or [1 / len(members)] * len(members)
    if dev:
        dev = remove_tags(dev) if members[0].tags == (SEGMENTATION_TAG,) else dev
        weights = tune_weights(members, make_matching_examples(members[0], dev))
    # The members' licences and credits also apply to the combination.
    card = {
        "method": "combination",
        "shares": weights,
        "members": [member.card for member in members],
    }
    return Tagger(replace(build_weighted_ensemble(members, weights), card=card))


def combine_taggers(
    taggers: Sequence[Tagger],
    dev: Paths = (),
    *,
    shares: Sequence[float] = (),
    column: int | str | None = None,
) -> Tagger:
    """Return a tagger that uses the weighted sum of the label scores of `taggers`.

    dev: annotated files on which the weights are tuned.
    shares: one positive weight per tagger, instead of `dev`. With neither, the weights are equal.
    column: the tag column of `dev`. Entity taggers default to the entity column.
    """
    if column is None and taggers and is_entity_tagset(taggers[0].model.tags):
        column = "entity"
    return build_combined_tagger(
        taggers, read_annotated(ensure_path_list(dev), column=column), shares
    )
