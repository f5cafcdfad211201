"""Warm start: a trained model as the initial parameters for training on more sentences."""

import numpy as np

from mtprep.tagging.crf.adagrad import Parameters, make_parameters
from mtprep.tagging.crf.features import (
    IS_PREFIX,
    NGRAM,
    SLOT_COUNT,
    WORD,
    WORD_ROW_COUNT,
    FeatureIndex,
    extract_all_features,
)
from mtprep.tagging.crf.hash_table import make_hash_table
from mtprep.tagging.crf.indexing import IndexedCorpus
from mtprep.tagging.model import CrfModel
from mtprep.tagging.sequence.labels import POSITION_COUNT, compute_padded_width
from mtprep.tagging.training.examples import Examples


def _expand_parameters(base: CrfModel, row_count: int, tag_count: int) -> Parameters:
    """Return the float parameters of `base`, padded to `row_count` rows and `tag_count` tags."""
    parameters = make_parameters(row_count, tag_count, 0)
    old_width, new_width = compute_padded_width(len(base.tags)), compute_padded_width(tag_count)
    labels = (np.arange(POSITION_COUNT)[:, None] * new_width + np.arange(old_width)).ravel()
    parameters.weights[: len(base.weights), labels] = base.weights / np.float32(base.scale)
    between, within = parameters.transitions
    initial_labels = labels[: 2 * old_width]
    between[np.append(initial_labels, 2 * new_width)[:, None], initial_labels] = (
        base.transitions.between / base.scale
    )
    within[:, :old_width] = base.transitions.within / base.scale
    return parameters


def extend_model(
    base: CrfModel, examples: Examples, indexed: IndexedCorpus
) -> tuple[IndexedCorpus, Parameters]:
    """Merge the features of `base` and `examples`, and return the index and initial parameters.

    indexed: the index of `examples` alone. Each of its n-grams and words gets new rows, which are
        initialized with its rows in `base`, if it has any.
    """
    hashes = np.union1d(base.hashes, indexed.hashes)
    entries, new_entries = (
        np.zeros((len(hashes) + 1, base.entries.shape[1]), np.uint32) for _ in range(2)
    )
    entries[np.searchsorted(hashes, base.hashes) + 1] = base.entries[1:]
    new_entries[np.searchsorted(hashes, indexed.hashes) + 1] = indexed.entries[1:]
    entries[:, IS_PREFIX] |= new_entries[:, IS_PREFIX]
    start_rows, is_moved = entries[:, NGRAM : WORD + 1], new_entries[:, NGRAM : WORD + 1] > 0
    old_rows = (start_rows[is_moved][:, None] + np.arange(WORD_ROW_COUNT)).ravel()
    row_count = len(base.weights) + len(old_rows)
    start_rows[is_moved] = np.arange(len(base.weights), row_count, WORD_ROW_COUNT)

    parameters = _expand_parameters(base, row_count, len(examples.tags))
    parameters.weights[len(base.weights) :] = parameters.weights[old_rows]
    rows = np.zeros((len(examples.labels), SLOT_COUNT), np.uint32)
    extract_all_features(
        FeatureIndex(make_hash_table(hashes), entries),
        examples.text,
        examples.units,
        *examples.layout,
        rows,
    )
    no_shared_rows = np.zeros(row_count, np.uint32), np.zeros(len(entries), np.uint32)
    return IndexedCorpus(hashes, entries, *no_shared_rows, row_count, rows), parameters
