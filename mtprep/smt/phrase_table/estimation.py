"""Estimation of a phrase table, with Moses's four scores and a reordering model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.kernels.ragged import Array, Ragged, concatenate_ragged
from mtprep.smt.alignment.links import Links, compute_corpus_positions
from mtprep.smt.encoded_text import EncodedText
from mtprep.smt.phrase_table.extraction import extract_phrase_pairs
from mtprep.smt.phrase_table.lexical_weights import CorpusSide, compute_lexical_weights
from mtprep.smt.phrase_table.phrase_trie import build_trie, pack_keys, unpack_keys
from mtprep.smt.phrase_table.reordering import parse_reordering
from mtprep.smt.phrase_table.smoothing import (
    compute_kneser_ney_discounts,
    estimate_conditional_probabilities,
    estimate_orientation_probabilities,
)
from mtprep.smt.phrase_table.table import PhraseTable
from mtprep.smt.settings import NO_REORDERING, TableSettings


class _PhrasePairs(NamedTuple):
    """The distinct phrase pairs of a corpus, sorted by source phrase id."""

    sources: Array  # int32 [pair_count] phrase ids
    targets: Array  # int32 [pair_count] phrase ids
    occurrences: Ragged  # a row of occurrence indices for each pair


def _group_occurrences(source_ids: Array, target_ids: Array) -> _PhrasePairs:
    keys = pack_keys(source_ids, target_ids)
    order = np.argsort(keys).astype(np.int32)
    keys = keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    representatives = order[starts]
    occurrences = Ragged(order, np.append(starts, len(keys)))
    return _PhrasePairs(source_ids[representatives], target_ids[representatives], occurrences)


def _estimate_phrase_probabilities(
    pairs: _PhrasePairs, alignment_count: int, is_smoothed: bool
) -> tuple[Array, Array]:
    """Return p(source | target) and p(target | source) of each of `pairs`."""
    counts = pairs.occurrences.lengths / alignment_count
    discounts = compute_kneser_ney_discounts(counts) if is_smoothed else None
    backward = estimate_conditional_probabilities(counts, pairs.sources, pairs.targets, discounts)
    forward = estimate_conditional_probabilities(counts, pairs.targets, pairs.sources, discounts)
    return backward, forward


def _estimate_translation_model(
    sources: EncodedText, targets: EncodedText, alignments: Sequence[Links], settings: TableSettings
) -> tuple[PhraseTable, Ragged]:
    """Return a table with no reordering model, and the orientations of each entry's occurrences."""
    alignment_count, links = len(alignments), concatenate_ragged(alignments)
    source_lines = concatenate_ragged([sources.lines] * alignment_count)
    target_lines = concatenate_ragged([targets.lines] * alignment_count)
    extracted = extract_phrase_pairs(source_lines, target_lines, links, settings.max_phrase_length)
    if not len(extracted):
        raise MtprepError(
            f"no phrase pair with up to {settings.max_phrase_length} words a side "
            "(max_phrase_length) is consistent with the word alignment"
        )
    source_positions, target_positions = compute_corpus_positions(links, source_lines, target_lines)
    source = CorpusSide(
        source_lines.values, source_positions, extracted["source_start"], extracted["source_length"]
    )
    target = CorpusSide(
        target_lines.values, target_positions, extracted["target_start"], extracted["target_length"]
    )
    source_tree, source_ids = build_trie(source.words, source.starts, source.lengths)
    target_tree, target_ids = build_trie(target.words, target.starts, target.lengths)
    pairs = _group_occurrences(source_ids, target_ids)
    backward, forward = _estimate_phrase_probabilities(pairs, alignment_count, settings.smoothing)

    # With several alignments, half of the pairs occur only once. Pruning them does not lower
    # translation quality. Pairs with a one-word source are never pruned.
    is_single_word = pairs.sources <= np.searchsorted(source_tree, 1 << 32)
    is_frequent = pairs.occurrences.lengths >= min(alignment_count, 2)
    selected = np.flatnonzero(is_frequent | is_single_word)
    pairs = _PhrasePairs(
        pairs.sources[selected], pairs.targets[selected], pairs.occurrences.take_rows(selected)
    )
    scores = [
        *(backward[selected], compute_lexical_weights(source, target, pairs.occurrences)),
        *(forward[selected], compute_lexical_weights(target, source, pairs.occurrences)),
    ]
    table = PhraseTable(
        *(sources.words, targets.words, source_tree, target_tree, pairs.sources, pairs.targets),
        *(np.column_stack(scores), np.zeros((len(selected), 0), np.float32), ()),
    )
    return table, pairs.occurrences.map_values(extracted["orientations"])


def _estimate_reordering_scores(
    table: PhraseTable, orientations: Ragged, alignment_count: int, settings: TableSettings
) -> Array:
    """Return float32 [entry_count, score_count]. Counts are pooled by surface phrase pair."""
    keys, pair_ids = np.unique(table.compute_surface_pair_keys(), return_inverse=True)
    phrase_ids = unpack_keys(keys) if settings.smoothing else None
    occurrence_pair_ids = np.repeat(pair_ids, orientations.lengths)
    model = parse_reordering(settings.reordering)
    scores = np.empty((len(pair_ids), model.score_count), np.float32)
    for context, columns in model.columns.items():
        start, class_count = min(columns), len(set(columns))
        classes = (np.array(columns, np.uint8) - start)[orientations.values[:, context]]
        counts = np.zeros((len(keys), class_count), np.float32)
        np.add.at(counts.ravel(), occurrence_pair_ids * class_count + classes, np.float32(1))
        counts /= alignment_count
        probabilities = estimate_orientation_probabilities(counts, phrase_ids)
        scores[:, start : start + class_count] = probabilities[pair_ids]
    return scores


def estimate_table(
    sources: EncodedText, targets: EncodedText, alignments: Sequence[Links], settings: TableSettings
) -> PhraseTable:
    """Extract and score the phrase pairs of `sources` and `targets`, as `settings` specifies.

    Counts are averaged over `alignments`, each of which covers the whole corpus.
    """
    table, orientations = _estimate_translation_model(sources, targets, alignments, settings)
    if settings.reordering == NO_REORDERING:
        return table
    scores = _estimate_reordering_scores(table, orientations, len(alignments), settings)
    return table._replace(reordering=scores, reordering_models=(settings.reordering,))
