"""User dictionaries: words that a tagger must keep whole, with optional forced tags."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.errors import MtprepError, add_error_location
from mtprep.files import StrPath, get_display_name, join_lines
from mtprep.kernels.jit import kernel, leaf_kernel
from mtprep.tagging.crf.features import WORD, FeatureIndex, hash_unit
from mtprep.tagging.crf.hash_table import Hashes, HashTable, extend_hash, find_hash, make_hash_table
from mtprep.tagging.sequence.constraints import BOUNDARY, JOINED, BoundaryConstraints
from mtprep.tagging.word_lists import read_word_list
from mtprep.text.characters import Characters, encode_code_points
from mtprep.text.normalization.normalizer import normalize
from mtprep.text.normalization.spelling import SpaceMode, normalize_characters
from mtprep.text.syllables import LINE_END, Units, split_units

ANY_TAG = -1
_PREFIX_ONLY = -2

Indices = NDArray[np.intp]
ForcedTags = NDArray[np.int16]  # For each unit, the tag that it must get, or ANY_TAG.


class Dictionary(NamedTuple):
    """Every prefix, in whole units, of every entry, keyed by the hash of its exact spelling."""

    table: HashTable
    hashes: Hashes
    tags: ForcedTags  # A tag index, ANY_TAG, or _PREFIX_ONLY if the prefix is not an entry.


def _validate_entry(word: str, tag: str | None, tags: Sequence[str]) -> None:
    if len(word.split()) != 1:
        raise MtprepError(f"a dictionary word must be one word, not {word[:60]!r}")
    if tag and tag not in tags:
        raise MtprepError(f"'{tag[:60]}' is not one of the model's tags: {' '.join(tags)}")


def read_dictionary(
    source: StrPath | Mapping[str, str | None], tags: Sequence[str]
) -> dict[str, str]:
    """Return a mapping from words in canonical spelling to their tags, or to "" for no tag.

    source: a word list file, or a mapping from words to tags. The last entry for a word is used.
    tags: the model's tags. Any other tag raises MtprepError.
    """
    entries = {}
    if isinstance(source, Mapping):
        for word, tag in source.items():
            spelling = normalize(word).strip()
            _validate_entry(spelling, tag, tags)
            entries[spelling] = tag or ""
        return entries
    if not isinstance(source, str | os.PathLike):
        raise MtprepError(f"words must be a path or a mapping, got {type(source).__name__}")
    for word, tag, line_number in read_word_list(source, "tag"):
        with add_error_location(get_display_name(source), line_number):
            for separator in "|/,;":
                if not tag and word.partition(separator)[2] in tags:
                    raise MtprepError(
                        f"separate a word from its tag by a space or a tab, not {separator!r}"
                    )
            _validate_entry(word, tag, tags)
        entries[word] = tag
    return entries


@leaf_kernel
def _extend_hash_with_unit(key: np.uint64, text: Characters, units: Units, unit: int) -> np.uint64:
    """Return the hash `key` extended with the characters of `unit`."""
    for position in range(units.starts[unit], units.ends[unit]):
        key = extend_hash(key, np.uint64(text[position]))
    return key


@kernel
def _hash_prefixes(text: Characters, units: Units) -> Hashes:
    """Return uint64 [unit_count]: the hash of each unit's line, up to and including the unit."""
    hashes, key = np.zeros(len(units.types), np.uint64), np.uint64(0)
    for unit, unit_type in enumerate(units.types):
        key = hashes[unit] = (
            np.uint64(0)
            if unit_type == LINE_END
            else _extend_hash_with_unit(key, text, units, unit)
        )
    return hashes


def make_dictionary(entries: Mapping[str, str], tags: Sequence[str]) -> Dictionary:
    """Build the lookup table of `entries`, from `read_dictionary`, for a model with `tags`."""
    text = normalize_characters(encode_code_points(join_lines(entries)), SpaceMode.KEEP.value)
    units = split_units(text)
    prefixes = _hash_prefixes(text.characters, units)
    hashes = np.unique(prefixes)
    entry_tags = np.full(len(hashes), _PREFIX_ONLY, np.int16)
    entry_indices = np.searchsorted(hashes, prefixes[np.flatnonzero(units.types == LINE_END) - 1])
    entry_tags[entry_indices] = [tags.index(tag) if tag else ANY_TAG for tag in entries.values()]
    return Dictionary(make_hash_table(hashes), hashes, entry_tags)


@leaf_kernel
def _find_longest_entry(
    dictionary: Dictionary,
    text: Characters,
    units: Units,
    constraints: BoundaryConstraints,
    start: int,
) -> tuple[int, int]:
    """Return the exclusive end (0 if none) and the tag of the longest entry at unit `start`."""
    key, end, tag = np.uint64(0), 0, ANY_TAG
    for unit in range(start, len(units.types)):
        if unit > start and units.starts[unit] > units.ends[unit - 1]:
            break
        key = _extend_hash_with_unit(key, text, units, unit)
        index = int(find_hash(dictionary.table, key)) - 1
        if index < 0 or dictionary.hashes[index] != key:
            break
        if dictionary.tags[index] != _PREFIX_ONLY and constraints[unit + 1] != JOINED:
            end, tag = unit + 1, dictionary.tags[index]
    return end, tag


@kernel
def find_in_lexicon(
    index: FeatureIndex, text: Characters, units: Units, start_units: Indices, final_units: Indices
) -> NDArray[np.bool_]:
    """Return bool [word_count]: whether each word is in the lexicon of a CRF's `index`.

    start_units, final_units: intp [word_count], each word's first and last index in `units`.
    """
    is_known = np.zeros(len(start_units), np.bool_)
    for word, start in enumerate(start_units):
        key = np.uint64(0)
        for unit in range(start, final_units[word] + 1):
            unit_hash = hash_unit(text, units.starts[unit], units.ends[unit], units.types[unit])
            key = extend_hash(key, unit_hash)
        is_known[word] = index.entries[find_hash(index.table, key), WORD] > 0
    return is_known


@kernel
def compute_enclosing_spans(unit_count: int, start_units: Indices, final_units: Indices) -> Indices:
    """Return intp [unit_count, 2]: the first and last unit of the word that contains each unit.

    start_units, final_units: intp [word_count]. A unit in none of these words gets (0, 0).
    """
    spans = np.zeros((unit_count, 2), np.intp)
    for word, start in enumerate(start_units):
        spans[start : final_units[word] + 1, 0], spans[start : final_units[word] + 1, 1] = (
            start,
            final_units[word],
        )
    return spans


@kernel
def apply_dictionary(
    dictionary: Dictionary,
    text: Characters,
    units: Units,
    constraints: BoundaryConstraints,
    known_spans: Indices,
) -> ForcedTags:
    """Match `dictionary` in `text`, leftmost-longest, and return forced tags, int16 [unit_count].

    constraints: uint8 [unit_count + 1], updated in place so that each match is one word.
    known_spans: intp [unit_count, 2], from `compute_enclosing_spans`. A match strictly inside one
        of these known words is skipped, or a short entry would split every word that contains it.
    """
    forced_tags = np.full(len(units.types), ANY_TAG, np.int16)
    previous_end = 0
    for start in range(len(forced_tags)):
        if start < previous_end or constraints[start] == JOINED:
            continue
        end, tag = _find_longest_entry(dictionary, text, units, constraints, start)
        is_inside_known_word = (
            end - 1 <= known_spans[start, 1]
            and end - 1 - start < known_spans[start, 1] - known_spans[start, 0]
        )
        if end and not is_inside_known_word:
            constraints[start + 1 : end] = JOINED
            constraints[start] = constraints[end] = BOUNDARY
            forced_tags[start:end] = tag
            previous_end = end
    return forced_tags
