"""Indexing of a corpus's n-grams and words, and allocation of their weight rows.

Lexicon features must behave in training as they will on new text, where some words are unknown.
So the features of each fold use a lexicon that is built from the other folds (jackknifing).

Rare words share parameters with similar words: the rows of their profile at their own units, and
those of their class at adjacent units. The shared rows are extra slots in training. Afterwards
they are added to each word's rows, so they cost nothing at prediction time. The n-grams of an
external word list share rows in the same way.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.files import join_lines
from mtprep.kernels.jit import kernel
from mtprep.tagging.crf.features import (
    ENTRY_COLUMN_COUNT,
    IS_PREFIX,
    MAX_ORDER,
    MAX_WORD_UNITS,
    NGRAM,
    NGRAM_ROW_COUNTS,
    PADDING,
    PADDING_HASH,
    RESERVED_ROW_COUNT,
    SLOT_COUNT,
    WORD,
    WORD_ROW_COUNT,
    WORD_SLOT,
    FeatureIndex,
    Rows,
    extract_all_features,
    hash_unit,
)
from mtprep.tagging.crf.hash_table import Hashes, extend_hash, make_hash_table
from mtprep.tagging.crf.templates import find_template_rows
from mtprep.tagging.sequence.labels import compute_padded_width, find_word_spans
from mtprep.tagging.training.examples import Examples
from mtprep.text.characters import Characters, encode_code_points
from mtprep.text.normalization.spelling import SpaceMode, normalize_characters
from mtprep.text.syllables import LINE_END, STACK, Units, split_units

Integers = NDArray[np.intp]

FOLD_COUNT = 10
_MAX_CLASS_LENGTH = 5
_MIN_SECOND_TAG_FRACTION = 0.1
_COUNT_BINS = (2, 4, 11)
_WORD_LIST_COUNT_BINS = (2, 4, 10, 40, 200)
_RELIABILITY_BINS = (0.1, 0.35, 0.65, 0.9)


_PROFILE, _CLASS = range(2)
# For each shared row of a word: its offset among the word's rows, and the group that shares it.
_SINGLE_UNIT_SHARING = {1: _CLASS, 2: _PROFILE, 3: _CLASS}  # Offsets in the unigram's rows.
_MULTI_UNIT_SHARING = dict(enumerate([_PROFILE, _PROFILE, _PROFILE, _CLASS, _CLASS]))
_SHARING_SLOTS = [
    *_SINGLE_UNIT_SHARING,
    *(WORD_SLOT + row_offset for row_offset in _MULTI_UNIT_SHARING),
]
_WORD_LIST_SLOTS = list(range(NGRAM_ROW_COUNTS[0], sum(NGRAM_ROW_COUNTS)))


class IndexedCorpus(NamedTuple):
    """A corpus's features. `entries` and `shared_rows` use the lexicon of the whole corpus."""

    hashes: Hashes
    entries: Rows
    shared_rows: Rows  # For each unshared row, the shared row that is added to it, or 0.
    fallback_rows: Rows  # For each entry, the start row to use if its n-gram has no rows, or 0.
    row_count: int
    rows: Rows  # [unit_count, slot_count]: the features to train on


class _Lexicon(NamedTuple):
    """Counts for each word of the corpus, by fold."""

    hashes: Hashes
    lengths: Integers
    tag_counts: NDArray[np.int32]  # [FOLD_COUNT, word_count, tag_count]
    spelling_counts: NDArray[np.int32]  # [FOLD_COUNT, word_count]: as a word or otherwise


@kernel
def _hash_ngrams(text: Characters, units: Units, positions: Integers, size: int) -> Hashes:
    """Return uint64 [MAX_WORD_UNITS, size]: each n-gram's hash, by length - 1 and start position.

    positions: intp [unit_count], each unit's position, or -1 to omit it. Unused positions are
        padding.
    """
    unit_hashes = np.full(size + MAX_WORD_UNITS, PADDING_HASH, np.uint64)
    for unit, position in enumerate(positions):
        if position >= 0:
            unit_hashes[position] = hash_unit(
                text, units.starts[unit], units.ends[unit], units.types[unit]
            )
    ngrams = np.empty((MAX_WORD_UNITS, size), np.uint64)
    for position in range(size):
        key = np.uint64(0)
        for length in range(MAX_WORD_UNITS):
            key = ngrams[length, position] = extend_hash(key, unit_hashes[position + length])
    return ngrams


def _count_words(
    examples: Examples, ngrams: Hashes, positions: Integers, folds: Integers
) -> _Lexicon:
    """Count the tags and spellings of the words of at most MAX_WORD_UNITS units, by fold."""
    width = compute_padded_width(len(examples.tags))
    start_units, final_units = find_word_spans(examples.labels, width)
    is_short = final_units - start_units < MAX_WORD_UNITS
    start_units, lengths = start_units[is_short], (final_units - start_units + 1)[is_short]
    hashes, occurrence_indices, word_indices = np.unique(
        ngrams[lengths - 1, positions[start_units]], return_index=True, return_inverse=True
    )
    tag_counts = np.zeros((FOLD_COUNT, len(hashes), len(examples.tags)), np.int32)
    np.add.at(
        tag_counts, (folds[start_units], word_indices, examples.labels[start_units] % width), 1
    )
    spelling_counts = np.zeros((FOLD_COUNT, len(hashes)), np.int32)
    padded_hashes, unit_folds = np.append(hashes, PADDING_HASH), folds[positions >= 0]
    for ngram_hashes in ngrams[:, positions[positions >= 0]]:
        insertion_indices = np.searchsorted(hashes, ngram_hashes)
        is_word = padded_hashes[insertion_indices] == ngram_hashes
        np.add.at(spelling_counts, (unit_folds[is_word], insertion_indices[is_word]), 1)
    return _Lexicon(hashes, lengths[occurrence_indices], tag_counts, spelling_counts)


def _compute_word_codes(lexicon: _Lexicon, fold_mask: NDArray[np.bool_]) -> Integers:
    """Return [2, word_count]: each word's profile and class in the folds of `fold_mask`.

    The class encodes the length and the most frequent tags. The profile adds the word's frequency,
    and how often its spelling is that word rather than a substring of others. Both are 0 for a word
    that does not occur in those folds.
    """
    tag_counts = np.pad(lexicon.tag_counts[fold_mask].sum(axis=0), ((0, 0), (0, 1)))
    counts, tag_limit = tag_counts.sum(axis=1), tag_counts.shape[1]
    top_tag, second_tag = np.argsort(-tag_counts, axis=1, kind="stable")[:, :2].T
    has_second_tag = (
        tag_counts[np.arange(len(counts)), second_tag] >= _MIN_SECOND_TAG_FRACTION * counts
    )
    classes = np.minimum(lexicon.lengths, _MAX_CLASS_LENGTH) * tag_limit + top_tag
    classes = classes * tag_limit + np.where(has_second_tag, second_tag, top_tag)
    reliability = counts / np.maximum(lexicon.spelling_counts[fold_mask].sum(axis=0), 1)
    profiles = classes * (len(_COUNT_BINS) + 1) + np.digitize(counts, _COUNT_BINS)
    profiles = profiles * (len(_RELIABILITY_BINS) + 1)
    profiles += np.digitize(reliability, _RELIABILITY_BINS)
    codes: Integers = np.stack([profiles, classes]) * (counts > 0)
    return codes


def _allocate_rows(codes: Integers, start_row: int, block_size: int) -> tuple[Integers, int]:
    """Allocate `block_size` rows from `start_row` for each distinct nonzero value of `codes`.

    Returns each code's start row (0 for code 0), and the new row count.
    """
    distinct = np.unique(codes[codes > 0])
    rows = (start_row + np.searchsorted(distinct, codes) * block_size) * (codes > 0)
    return rows, start_row + len(distinct) * block_size


def _assign_positions_and_folds(examples: Examples) -> tuple[Integers, Integers]:
    """Return each unit's position with PADDING between sequences (-1 for a line end), and fold."""
    starts, ends = examples.layout.sequence_spans.T.astype(np.intp)
    unit_indices = np.arange(len(examples.labels))
    sequence_indices = np.searchsorted(starts, unit_indices, side="right") - 1
    is_tagged = (sequence_indices >= 0) & (unit_indices < ends[sequence_indices])
    positions = np.where(is_tagged, unit_indices + PADDING * (sequence_indices + 1), -1)
    return positions, sequence_indices % FOLD_COUNT


def _hash_word_list(word_counts: Mapping[str, int]) -> tuple[Hashes, Integers]:
    """Return the hashes of the words of two or three syllables, and codes for length and count."""
    text = normalize_characters(encode_code_points(join_lines(word_counts)), SpaceMode.KEEP.value)
    units = split_units(text)
    ends = np.flatnonzero(units.types == LINE_END)
    lengths = np.diff(ends, prepend=-1) - 1
    non_syllable_counts = np.diff(np.cumsum(units.types > STACK)[ends], prepend=0) - 1
    is_selected = (lengths > 1) & (lengths <= MAX_ORDER) & (non_syllable_counts == 0)
    ngrams = _hash_ngrams(text.characters, units, np.arange(len(units.types)), len(units.types))
    count_bins = np.digitize(list(word_counts.values()), _WORD_LIST_COUNT_BINS)
    codes = count_bins * (MAX_ORDER + 1) + lengths
    return ngrams[lengths[is_selected] - 1, (ends - lengths)[is_selected]], codes[is_selected]


def _index_ngrams(
    examples: Examples,
    ngrams: Hashes,
    positions: Integers,
    template_hashes: Hashes,
    word_hashes: Hashes,
) -> tuple[Hashes, Rows, int]:
    """Return the sorted hashes, their entries with the WORD column unset, and the row count."""
    start_units, final_units = find_word_spans(
        examples.labels, compute_padded_width(len(examples.tags))
    )
    prefixes = np.concatenate(
        [
            ngrams[n - 1, positions[start_units[final_units - start_units >= n]]]
            for n in range(MAX_ORDER, MAX_WORD_UNITS)
        ]
    )
    hashes_by_order = [
        *(np.unique(ngrams[order]) for order in range(MAX_ORDER)),
        np.unique(template_hashes),
    ]
    hashes = np.unique(np.concatenate([*hashes_by_order, word_hashes, prefixes]))
    entries = np.zeros((len(hashes) + 1, ENTRY_COLUMN_COUNT), np.uint32)
    entries[np.searchsorted(hashes, prefixes) + 1, IS_PREFIX] = 1
    row_count = RESERVED_ROW_COUNT
    for keys, block_size in zip(hashes_by_order, (*NGRAM_ROW_COUNTS, 1), strict=True):
        start_rows, row_count = _allocate_rows(np.arange(len(keys)) + 1, row_count, block_size)
        entries[np.searchsorted(hashes, keys) + 1, NGRAM] = start_rows
    return hashes, entries, row_count


def _share_word_list_rows(
    entries: Rows,
    fallback_rows: Rows,
    lengths: Integers,
    listed_entries: Integers,
    shared_rows: Rows,
) -> None:
    """Link listed n-grams to the rows of their count bin. One not in the corpus has no others."""
    ngram_rows, bin_rows = entries[listed_entries, NGRAM], fallback_rows[listed_entries]
    for row_offset in range(MAX_ORDER):
        has_row = (ngram_rows > 0) & (row_offset < lengths)
        shared_rows[ngram_rows[has_row] + row_offset] = bin_rows[has_row] + row_offset
    entries[listed_entries[ngram_rows == 0], NGRAM] = bin_rows[ngram_rows == 0]


def index_examples(
    examples: Examples, template_hashes: Hashes, word_counts: Mapping[str, int]
) -> IndexedCorpus:
    """Allocate weight rows for the n-grams and words of `examples`, and extract their features.

    template_hashes: uint64 [unit_count, template_count], which give the last slots of `rows`.
    word_counts: an external word list, which may be empty.
    """
    positions, folds = _assign_positions_and_folds(examples)
    ngrams = _hash_ngrams(
        examples.text, examples.units, positions, int(positions.max()) + 1 + PADDING
    )
    lexicon = _count_words(examples, ngrams, positions, folds)
    listed_hashes, listed_codes = _hash_word_list(word_counts)
    word_hashes = np.append(lexicon.hashes, listed_hashes)
    hashes, entries, row_count = _index_ngrams(
        examples, ngrams, positions, template_hashes, word_hashes
    )

    word_entries, listed_entries = (
        np.searchsorted(hashes, keys) + 1 for keys in (lexicon.hashes, listed_hashes)
    )
    fallback_rows = np.zeros(len(entries), np.uint32)
    fallback_rows[listed_entries], row_count = _allocate_rows(listed_codes, row_count, MAX_ORDER)
    is_multi_unit = lexicon.lengths > 1
    word_rows, row_count = _allocate_rows(word_entries * is_multi_unit, row_count, WORD_ROW_COUNT)
    start_rows = np.where(is_multi_unit, word_rows, entries[word_entries, NGRAM])
    shared_rows = np.zeros(row_count, np.uint32)
    _share_word_list_rows(
        entries, fallback_rows, listed_codes % (MAX_ORDER + 1), listed_entries, shared_rows
    )
    # The last mask holds out no fold, and gives the lexicon of the saved model.
    fold_masks = [np.arange(FOLD_COUNT) != fold for fold in range(FOLD_COUNT + 1)]
    codes = np.stack([_compute_word_codes(lexicon, fold_mask) for fold_mask in fold_masks])
    for group in (_PROFILE, _CLASS):
        codes[:, group], row_count = _allocate_rows(codes[:, group], row_count, WORD_ROW_COUNT)

    index = FeatureIndex(make_hash_table(hashes), entries)
    slots = list(_SHARING_SLOTS)
    if len(listed_entries) > 0:
        slots += _WORD_LIST_SLOTS
    rows = np.zeros((len(positions), SLOT_COUNT + len(slots)), np.uint32)
    constraints, sequence_spans = examples.layout
    sharing_rules = (~is_multi_unit, _SINGLE_UNIT_SHARING), (is_multi_unit, _MULTI_UNIT_SHARING)
    for fold, shared_start_rows in enumerate(codes):
        entries[word_entries, WORD] = word_rows * (shared_start_rows[_CLASS] > 0)
        for word_mask, sharing in sharing_rules:
            for row_offset, group in sharing.items():
                shared_rows[start_rows[word_mask] + row_offset] = (
                    shared_start_rows[group, word_mask] + row_offset
                )
        if fold < FOLD_COUNT:
            fold_spans = np.ascontiguousarray(sequence_spans[fold::FOLD_COUNT])
            extract_all_features(
                index, examples.text, examples.units, constraints, fold_spans, rows
            )
            rows[folds == fold, SLOT_COUNT:] = shared_rows[rows[folds == fold][:, slots]]
    if template_hashes.size:
        rows = np.hstack([rows, find_template_rows(index, template_hashes)])
    return IndexedCorpus(hashes, entries, shared_rows, fallback_rows, row_count, rows)
