"""The CRF's feature extractor, used by both training and prediction.

Each unit gets one weight row in each of SLOT_COUNT slots; row 0 is all zeros, for "no feature".
The features are the syllable n-grams of Ding et al.'s template 3, the types of nearby units,
reduplication, and the longest known words that start at, end at, cover and adjoin the unit.
The features of one n-gram have consecutive rows, so one lookup finds them all.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import inline_kernel, int64, kernel, leaf_kernel, prefetch_element
from mtprep.tagging.crf.hash_table import Hashes, HashTable, extend_hash, find_hash, find_hashes
from mtprep.tagging.sequence.constraints import BOUNDARY, MAX_SEQUENCE_LENGTH, BoundaryConstraints
from mtprep.text.characters import LOOKAHEAD, Characters
from mtprep.text.syllables import FOREIGN_WORD, LINE_END, MYANMAR_NUMBER, PUNCTUATION, STACK, Units

Rows = NDArray[np.uint32]

# Rows per n-gram, by order: one for each unit that it covers. A unigram also has rows for the two
# units on each side.
NGRAM_ROW_COUNTS = (5, 2, 3)
MAX_ORDER = len(NGRAM_ROW_COUNTS)
MAX_WORD_UNITS = 12

# The columns of `FeatureIndex.entries`. NGRAM and WORD hold a start row in the weights, or 0.
NGRAM, WORD, IS_PREFIX = range(3)
ENTRY_COLUMN_COUNT = 3

# A known word of two or more units has a row for each of these positions relative to a unit.
STARTING, ENDING, COVERING, ENDED_BEFORE, STARTING_AFTER = range(5)
WORD_ROW_COUNT = 5

UNIT_TYPE_COUNT = LINE_END + 1
ZERO_ROW_COUNT = max(*NGRAM_ROW_COUNTS, WORD_ROW_COUNT)  # The rows of unknown n-grams.
_UNIT_TYPE_ROW_OFFSET = ZERO_ROW_COUNT
_REDUPLICATION_ROW_OFFSET = _UNIT_TYPE_ROW_OFFSET + UNIT_TYPE_COUNT**3
RESERVED_ROW_COUNT = _REDUPLICATION_ROW_OFFSET + (1 << 5)

# The slots of the paper's templates: unigrams from right to left, then bigrams, then trigrams.
TEMPLATE_SLOTS = {2: [1, 2, 3, 5, 6], 3: list(range(sum(NGRAM_ROW_COUNTS)))}
WORD_SLOT = sum(NGRAM_ROW_COUNTS) + 2
SLOT_COUNT = WORD_SLOT + WORD_ROW_COUNT

# A sequence is padded on both sides with this many units, whose hash is PADDING_HASH.
PADDING = 2
PADDING_HASH = np.uint64(0xED6E)
# [n, i]: the base of the polynomial hash to the power n - i, or 0 if i > n.
_POWERS = np.array(
    [
        [pow(0x10FFFF + 2, n - i, 1 << 64) if i <= n else 0 for i in range(LOOKAHEAD + 1)]
        for n in range(LOOKAHEAD + 1)
    ],
    np.uint64,
)


class FeatureIndex(NamedTuple):
    """The known n-grams of units. `entries[find_hash(table, key)]` gives an n-gram's rows."""

    table: HashTable
    entries: Rows  # [ngram_count + 1, ENTRY_COLUMN_COUNT]


class Workspace(NamedTuple):
    """Reusable buffers for one sequence, indexed by position in the padded sequence."""

    hashes: Hashes
    keys: Hashes  # The hash of the n-gram that starts here, for one order at a time.
    unit_types: NDArray[np.uint8]
    ngrams: Rows  # [MAX_ORDER, position_count]: the entry of the n-gram that starts here
    words: Rows  # [3, position_count]: start row of the longest word STARTING, ENDING or COVERING


@kernel
def make_workspace(unit_count: int) -> Workspace:
    """Allocate the buffers for sequences of up to `unit_count` units."""
    size = unit_count + 2 * PADDING + MAX_ORDER
    return Workspace(
        np.empty(size, np.uint64),
        np.empty(size, np.uint64),
        np.empty(size, np.uint8),
        np.empty((MAX_ORDER, size), np.uint32),
        np.empty((3, size), np.uint32),
    )


@leaf_kernel
def hash_unit(characters: Characters, start: int, end: int, unit_type: int) -> np.uint64:
    """Return the hash of the unit `characters[start:end]`, whose type is `unit_type`.

    Syllables, punctuation and single Myanmar digits are hashed by spelling, and other units only
    by shape. `characters` must be padded, as normalization leaves it.
    """
    start, end = int64(start), int64(end)
    value = np.uint64(unit_type + 1)
    if (
        unit_type <= STACK
        or unit_type == PUNCTUATION
        or (unit_type == MYANMAR_NUMBER and end - start == 1)
    ):
        # A polynomial hash in fixed-size blocks, because the length is an unpredictable branch.
        for block in range(start, end, LOOKAHEAD):
            powers = _POWERS[np.uint64(min(end - block, LOOKAHEAD))]
            value *= powers[0]
            for offset in range(LOOKAHEAD):
                value += powers[offset + 1] * np.uint64(characters[np.uint64(block + offset)])
    elif unit_type == MYANMAR_NUMBER:
        value += np.uint64(UNIT_TYPE_COUNT * min(end - start, 5))
    elif unit_type == FOREIGN_WORD:
        value += np.uint64(UNIT_TYPE_COUNT * (characters[end - 1] < ord("a")))
    return extend_hash(np.uint64(0), value)


@leaf_kernel
def get_unit_type_row(left: int, current: int, right: int) -> int:
    """Return the weight row for the trigram of unit types `left`, `current` and `right`."""
    return _UNIT_TYPE_ROW_OFFSET + (left * UNIT_TYPE_COUNT + current) * UNIT_TYPE_COUNT + right


@leaf_kernel
def _load_sequence(
    text: Characters, units: Units, start: int, unit_count: int, workspace: Workspace
) -> None:
    """Write the padded hashes and types of `unit_count` units from `start` to `workspace`."""
    for padding_index in range(PADDING):
        workspace.hashes[padding_index] = workspace.hashes[PADDING + unit_count + padding_index] = (
            PADDING_HASH
        )
        workspace.unit_types[padding_index] = workspace.unit_types[
            PADDING + unit_count + padding_index
        ] = LINE_END
    for offset in range(unit_count):
        unit, current = np.uint64(start + offset), np.uint64(PADDING + offset)
        workspace.hashes[current] = hash_unit(
            text, units.starts[unit], units.ends[unit], units.types[unit]
        )
        workspace.unit_types[current] = units.types[unit]


@leaf_kernel
def _find_ngrams(index: FeatureIndex, unit_count: int, workspace: Workspace) -> None:
    """Fill `workspace.ngrams` with the entry of each n-gram in the loaded sequence."""
    keys = workspace.keys[: unit_count + 2 * PADDING]
    keys[:] = 0
    for order in range(MAX_ORDER):
        hashes, entries = workspace.hashes[order:], workspace.ngrams[order]
        for position in range(len(keys)):
            keys[position] = extend_hash(keys[position], hashes[position])
        find_hashes(index.table, keys, entries)
        for position in range(len(keys)):
            prefetch_element(index.entries, entries[position] * ENTRY_COLUMN_COUNT)


@leaf_kernel
def _find_words(
    index: FeatureIndex, constraints: BoundaryConstraints, unit_count: int, workspace: Workspace
) -> None:
    """Fill `workspace.words` with the longest known words of two or more units.

    A word cannot span a BOUNDARY in `constraints`.
    """
    entries, words = index.entries, workspace.words
    words[:, : unit_count + 2 * PADDING] = 0
    for offset in range(
        unit_count - 2, -1, -1
    ):  # Backwards, so that a longer word is written later.
        start = np.uint64(PADDING + offset)
        second, third = np.uint64(start + 1), np.uint64(start + 2)
        bigram = workspace.ngrams[1, start] * (constraints[np.uint64(offset + 1)] != BOUNDARY)
        trigram = workspace.ngrams[2, start] * (
            (bigram > 0) & (constraints[np.uint64(offset + 2)] != BOUNDARY)
        )
        bigram_word, trigram_word = entries[bigram, WORD], entries[trigram, WORD]
        words[STARTING, start] = trigram_word + bigram_word * (trigram_word == 0)
        words[ENDING, second] = bigram_word
        words[ENDING, third] = trigram_word + words[ENDING, third] * (trigram_word == 0)
        words[COVERING, second] = trigram_word
        if entries[trigram, IS_PREFIX]:
            _find_long_words(index, constraints, unit_count, offset, workspace)


@inline_kernel
def _find_long_words(
    index: FeatureIndex,
    constraints: BoundaryConstraints,
    unit_count: int,
    offset: int,
    workspace: Workspace,
) -> None:
    """Record the known words of more than MAX_ORDER units that start at unit `offset`."""
    start = PADDING + offset
    key = np.uint64(0)
    for length in range(1, unit_count - offset + 1):
        key = extend_hash(key, workspace.hashes[start + length - 1])
        if length <= MAX_ORDER:
            continue
        if constraints[offset + length - 1] == BOUNDARY:
            return
        entry = find_hash(index.table, key)
        word = index.entries[entry, WORD]
        if word:
            workspace.words[STARTING, start] = workspace.words[ENDING, start + length - 1] = word
            workspace.words[COVERING, start + 1 : start + length - 1] = word
        if not index.entries[entry, IS_PREFIX]:
            return


@leaf_kernel
def _fill_rows(entries: Rows, unit_count: int, workspace: Workspace, rows: Rows) -> None:
    """Fill `rows` [unit_count, SLOT_COUNT] from the n-grams and words in `workspace`."""
    hashes, _, unit_types, ngrams, words = workspace
    for unit in range(unit_count):
        far_left, left, current = np.uint64(unit), np.uint64(unit + 1), np.uint64(unit + 2)
        right, far_right = np.uint64(unit + 3), np.uint64(unit + 4)
        slot = 0
        for order in range(MAX_ORDER):
            rightmost = PADDING + unit + (2 if order == 0 else 0)
            for row_offset in range(NGRAM_ROW_COUNTS[order]):
                entry = ngrams[order, np.uint64(rightmost - row_offset)]
                rows[unit, slot] = entries[entry, NGRAM] + row_offset
                slot += 1

        rows[unit, slot] = get_unit_type_row(
            unit_types[left], unit_types[current], unit_types[right]
        )
        rows[unit, slot + 1] = _REDUPLICATION_ROW_OFFSET + (
            (hashes[current] == hashes[left])
            + 2 * (hashes[current] == hashes[right])
            + 4 * (hashes[current] == hashes[far_left])
            + 8 * (hashes[current] == hashes[far_right])
            + 16 * (hashes[left] == hashes[right])
        )

        word_lookups = (
            (STARTING, current),
            (ENDING, current),
            (COVERING, current),
            (ENDING, left),
            (STARTING, right),
        )
        for row_offset in range(WORD_ROW_COUNT):
            role, position = word_lookups[row_offset]
            rows[unit, WORD_SLOT + row_offset] = words[role, position] + row_offset


@inline_kernel
def extract_features(
    index: FeatureIndex,
    text: Characters,
    units: Units,
    constraints: BoundaryConstraints,
    start: int,
    workspace: Workspace,
    rows: Rows,
) -> None:
    """Write the weight row of each feature of the sequence that begins at unit `start`.

    index: the model's known n-grams.
    text, units, constraints: those of the whole text.
    workspace: from `make_workspace`, with capacity for the sequence.
    rows: uint32 [sequence_length, SLOT_COUNT], the output.
    """
    unit_count = len(rows)
    _load_sequence(text, units, start, unit_count, workspace)
    _find_ngrams(index, unit_count, workspace)
    _find_words(index, constraints[start:], unit_count, workspace)
    _fill_rows(index.entries, unit_count, workspace, rows)


@kernel
def extract_all_features(
    index: FeatureIndex,
    text: Characters,
    units: Units,
    constraints: BoundaryConstraints,
    sequence_spans: Rows,
    rows: Rows,
) -> None:
    """Run `extract_features` on each of `sequence_spans`, uint32 [sequence_count, 2].

    rows: uint32 [unit_count, SLOT_COUNT or more], the output. Other units are left unchanged.
    """
    workspace = make_workspace(min(len(rows), MAX_SEQUENCE_LENGTH))
    for sequence in range(len(sequence_spans)):
        start, end = int64(sequence_spans[sequence, 0]), int64(sequence_spans[sequence, 1])
        extract_features(index, text, units, constraints, start, workspace, rows[start:end])
