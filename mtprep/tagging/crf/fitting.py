"""Training of one CRF pass from labeled units."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mtprep.tagging.crf.adagrad import Parameters, make_parameters
from mtprep.tagging.crf.compaction import compact_model
from mtprep.tagging.crf.features import NGRAM, TEMPLATE_SLOTS
from mtprep.tagging.crf.indexing import IndexedCorpus, index_examples
from mtprep.tagging.crf.optimization import optimize_with_adagrad
from mtprep.tagging.crf.priors import set_prior_weights
from mtprep.tagging.crf.schemes import ParameterTies, make_parameter_ties
from mtprep.tagging.crf.templates import (
    SECOND_PASS_TEMPLATES,
    TEMPLATE_4_ADDITIONS,
    hash_templates,
    pack_templates,
)
from mtprep.tagging.crf.warm_start import extend_model
from mtprep.tagging.model import CrfModel, compute_word_checksums
from mtprep.tagging.sequence.labels import compute_padded_width
from mtprep.tagging.settings import TrainSettings
from mtprep.tagging.training.examples import Examples


def _get_temperature(settings: TrainSettings) -> float:
    """Return the factor by which margin training inflates the scores, measured on dev sets."""
    if settings.trainer == "lbfgs":
        return 1.0
    return 1.5 if settings.template else 1.9


def _select_template_features(
    indexed: IndexedCorpus, template: int, extra_slot_count: int
) -> IndexedCorpus:
    """Keep the n-grams of the paper's `template`, and the last `extra_slot_count` slots."""
    slots = [*TEMPLATE_SLOTS[min(template, 3)], *range(-extra_slot_count, 0)]
    entries = indexed.entries * (np.arange(indexed.entries.shape[1]) == NGRAM)
    return indexed._replace(entries=entries, rows=np.ascontiguousarray(indexed.rows[:, slots]))


def _initialize_parameters(
    examples: Examples, row_count: int, ties: ParameterTies, settings: TrainSettings
) -> Parameters:
    parameters = make_parameters(row_count, len(examples.tags), 0)
    if settings.template is None and not ties.has_ties:
        set_prior_weights(examples, parameters.weights)
    return parameters


def fit_crf(
    examples: Examples,
    settings: TrainSettings,
    word_counts: Mapping[str, int],
    base: CrfModel | None = None,
) -> CrfModel:
    """Train a CRF on `examples` with `settings`.

    word_counts: an external word list, whose words become features. It may be empty.
    base: a model to warm-start from. Its tags must be a prefix of `examples.tags`.
    """
    template_list = []
    if settings.template == 4:
        template_list += TEMPLATE_4_ADDITIONS
    if len(examples.previous_labels) > 0:
        template_list += SECOND_PASS_TEMPLATES
    templates = pack_templates(template_list)
    text, units, layout = examples.text, examples.units, examples.layout
    template_hashes = hash_templates(
        templates, text, units, layout.sequence_spans, examples.previous_labels
    )
    indexed = index_examples(examples, template_hashes, word_counts)
    if settings.template is not None:
        indexed = _select_template_features(indexed, settings.template, len(templates))
    ties = make_parameter_ties(settings.scheme, compute_padded_width(len(examples.tags)))
    epochs, prune = settings.crf_hyperparameters
    if settings.trainer == "lbfgs":
        from mtprep.tagging.crf.lbfgs import optimize_with_lbfgs

        parameters = optimize_with_lbfgs(examples, indexed, ties, epochs)
    else:
        if base is None:
            initial_parameters = _initialize_parameters(examples, indexed.row_count, ties, settings)
        else:
            indexed, initial_parameters = extend_model(base, examples, indexed)
        parameters = optimize_with_adagrad(
            examples, indexed.rows, initial_parameters, ties, epochs, settings.seed
        )
    model = CrfModel(
        **compact_model(parameters, indexed, prune)._asdict(),
        tags=examples.tags,
        templates=templates,
        vocabulary=compute_word_checksums(examples.collect_words()),
        temperature=_get_temperature(settings),
        joins_all=examples.joins_all,
        layer=examples.layer,
    )
    if base is None:
        return model
    vocabulary = np.union1d(base.vocabulary, model.vocabulary)
    return replace(
        model, vocabulary=vocabulary, joins_all=base.joins_all, dictionary=base.dictionary
    )
