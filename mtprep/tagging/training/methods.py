"""Fitting the passes of a tagger with the method that its settings select."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple, cast

import numpy as np

from mtprep.corpus.annotated.loading import Annotated, Layer
from mtprep.errors import MtprepError
from mtprep.files import StrPath
from mtprep.tagging.crf.fitting import fit_crf
from mtprep.tagging.model import Model
from mtprep.tagging.passes import make_pass
from mtprep.tagging.sequence.labels import Labels
from mtprep.tagging.settings import SEGMENTATION_TAG, TrainSettings
from mtprep.tagging.training.examples import Examples, make_examples, make_word_examples
from mtprep.tokens import LongToken

_FOLD_COUNT = 4
# An encoder's default dev set is every 20th sentence, up to about 1,000.
_DEV_STRIDE, _MAX_DEV_SENTENCES = 20, 1000


class TrainingContext(NamedTuple):
    """The training inputs other than sentences and settings. See `train_tagger`."""

    word_counts: Mapping[str, int] = MappingProxyType({})
    dev: Sequence[Annotated] = ()
    checkpoint_directory: StrPath | None = None
    jobs: int | None = None


def remove_tags(sentences: Sequence[Annotated]) -> list[Annotated]:
    """Return `sentences` with the tag of a segmentation-only model on every token."""
    return [
        replace(
            sentence,
            tags=(SEGMENTATION_TAG,) * len(sentence.words),
            long_tokens=tuple(
                LongToken(token.size, SEGMENTATION_TAG) for token in sentence.long_tokens
            ),
        )
        for sentence in sentences
    ]


def make_matching_examples(reference: Examples | Model, sentences: Sequence[Annotated]) -> Examples:
    """Label `sentences` with the layer, tag indices and boundary constraints of `reference`."""
    return make_examples(sentences, reference.layer, reference.tags, reference.joins_all)


def _fit_pass(
    examples: Examples, dev: Examples | None, settings: TrainSettings, context: TrainingContext
) -> Model:
    if settings.method == "crf":
        return fit_crf(examples, settings, context.word_counts)
    from mtprep.tagging.networks import bilstm, encoder

    fit_networks = bilstm.fit_bilstm if settings.method == "bilstm" else encoder.fit_encoder
    return fit_networks(examples, dev, settings, context.checkpoint_directory, context.jobs)


def _predict_labels(model: Model, examples: Examples) -> Labels:
    model_pass = make_pass(model)
    return model_pass.find_best_labels(
        model_pass.prepare_input(examples.text, examples.units, examples.layout)
    )


def _fit_word_encoder(
    sentences: Sequence[Annotated],
    examples: Examples,
    settings: TrainSettings,
    context: TrainingContext,
) -> Model:
    """Fit a CRF segmenter, and an encoder whose input is spaced by that segmenter.

    The encoder trains on jackknifed segmentations: each fold is segmented by a CRF that was
    trained on the other folds.
    """
    if len(sentences) < _FOLD_COUNT:
        raise MtprepError(
            f"reads 'words' needs at least {_FOLD_COUNT} training sentences, got {len(sentences)}"
        )
    untagged = remove_tags(sentences)

    def fit_segmenter(subset: Sequence[Annotated]) -> Model:
        subset_examples = make_examples(subset, examples.layer, (), examples.joins_all)
        return fit_crf(subset_examples, TrainSettings(seed=settings.seed), context.word_counts)

    fold_boundaries = [len(untagged) * fold // _FOLD_COUNT for fold in range(_FOLD_COUNT + 1)]
    fold_labels = [
        _predict_labels(
            fit_segmenter(untagged[:start] + untagged[end:]),
            make_matching_examples(examples, sentences[start:end]),
        )
        for start, end in pairwise(fold_boundaries)
    ]
    segmenter = fit_segmenter(untagged)
    dev = make_matching_examples(examples, context.dev) if context.dev else None
    dev = dev and dev._replace(previous_labels=_predict_labels(segmenter, dev))
    model = _fit_pass(
        examples._replace(previous_labels=np.concatenate(fold_labels)), dev, settings, context
    )
    return replace(model, before=segmenter)


def _fit_second_pass(
    sentences: Sequence[Annotated],
    first_pass_examples: Examples,
    layer: Layer,
    settings: TrainSettings,
    context: TrainingContext,
) -> Model:
    """Fit a pass for `layer` whose input is the gold labels of the first pass, as in the paper."""

    def stack_examples(inputs: Examples, targets: Examples) -> Examples:
        if settings.layers == "short-long":
            return make_word_examples(inputs, targets)
        return targets._replace(previous_labels=inputs.labels)

    targets, dev = make_examples(sentences, layer), None
    if context.dev:
        dev = stack_examples(
            make_matching_examples(first_pass_examples, context.dev),
            make_matching_examples(targets, context.dev),
        )
    if settings.layers == "short-long":
        context = context._replace(word_counts={})
    return _fit_pass(stack_examples(first_pass_examples, targets), dev, settings, context)


def fit_layers(
    sentences: Sequence[Annotated], settings: TrainSettings, context: TrainingContext
) -> Model:
    """Fit the one or two passes of `settings.layers` on `sentences`, using `context`."""
    layers = cast(list[Layer], settings.layers.split("-")[:2])
    if settings.layers != "short" and not any(sentence.long_tokens for sentence in sentences):
        raise MtprepError(
            f"layers {settings.layers!r} needs long tokens, but the corpora mark no compounds"
        )
    if context.word_counts and settings.method != "crf" and settings.reads != "words":
        raise MtprepError(
            f"word_list cannot be used with method {settings.method!r}. Use a dictionary instead"
        )
    examples = make_examples(sentences, layers[0])
    if settings.method == "encoder" and not context.dev and len(sentences) >= 2 * _DEV_STRIDE:
        stride = max(_DEV_STRIDE, len(sentences) // _MAX_DEV_SENTENCES)
        context = context._replace(dev=sentences[::stride])
        sentences = [sentence for index, sentence in enumerate(sentences) if index % stride]
        # Keep the full tag set: a rare tag may occur only in the dev sentences.
        examples = make_matching_examples(examples, sentences)
    if settings.reads == "words":
        return _fit_word_encoder(sentences, examples, settings, context)
    dev = make_matching_examples(examples, context.dev) if context.dev else None
    first_pass = _fit_pass(examples, dev, settings, context)
    if len(layers) == 1:
        return first_pass
    second_pass = _fit_second_pass(sentences, examples, layers[1], settings, context)
    if settings.layers == "short-long":
        return replace(first_pass, above=second_pass)
    return replace(second_pass, before=first_pass)
