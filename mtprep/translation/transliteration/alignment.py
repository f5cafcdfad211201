"""Monotone alignment of names with their Myanmar spellings, for training.

The word aligner links letters to units. The smallest blocks that no link crosses are the initial
graphones, and expectation maximisation refines them. A translation has no likely segmentation,
so the same step removes the noise of a lexicon.
"""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, compress, pairwise, product
from typing import NamedTuple

import numpy as np

from mtprep.kernels.ragged import Array
from mtprep.smt.alignment.aligner import align_corpus
from mtprep.smt.encoded_text import encode_lines
from mtprep.translation.transliteration.graphones import Graphone
from mtprep.translation.transliteration.units import is_onset, is_valid_unit, split_units

_GRAPHONE_SHAPES = ((1, 1), (2, 1), (3, 1), (4, 1), (1, 2))  # The counts of letters and of units.
_BAND_WIDTH = 3  # The maximum distance of a path from the diagonal, in units.
_INITIAL_COUNT, _MIN_COUNT, _MIN_REGULAR_COUNT = 5.0, 0.05, 1.2
_ITERATIONS, _LENGTH_EXPONENT = 10, 0.2
_MIN_SCORE_PER_SYMBOL = -3.9  # In nats.


class NamePair(NamedTuple):
    """The lower-case English `words` of a name, and its Myanmar `syllables`."""

    words: tuple[str, ...]
    syllables: tuple[str, ...]

    @property
    def units(self) -> tuple[str, ...]:
        """The onsets and rhymes of all the syllables."""
        return tuple(chain.from_iterable(map(split_units, self.syllables)))


class AlignedWord(NamedTuple):
    """One English word of a name, its Myanmar spelling, and their graphones."""

    english: str
    myanmar: str
    graphones: tuple[Graphone, ...]
    is_regular: bool  # Every graphone is well formed, and also occurs in another name.


def _extract_blocks(pair: NamePair, links: list[list[int]]) -> Iterator[Graphone]:
    """Yield the minimal blocks of `links`. An unaligned letter or rhyme joins the block before."""
    letters, units = "".join(pair.words), pair.units
    boundaries = [(0, 0)]
    for index in range(1, len(links)):
        last_unit = max(unit for _, unit in links[:index])
        next_unit = min(unit for _, unit in links[index:])
        if links[index - 1][0] < links[index][0] and last_unit < next_unit:
            if next_unit - 1 > last_unit and not is_onset(units[next_unit]):
                next_unit -= is_onset(units[next_unit - 1])
            boundaries.append((links[index][0], next_unit))
    for start, end in pairwise([*boundaries, (len(letters), len(units))]):
        yield Graphone(letters[start[0] : end[0]], units[start[1] : end[1]])


def _list_edges(pair: NamePair) -> Iterator[tuple[int, int, int, int]]:
    """Yield the letter start, unit start, letter end and unit end of each possible graphone.

    A graphone is inside one word, and a word ends at the end of a syllable.
    """
    word_ends = list(accumulate(map(len, pair.words)))
    syllable_ends = list(accumulate(len(split_units(text)) for text in pair.syllables))
    letter_count, unit_count = word_ends[-1], syllable_ends[-1]
    for start in range(letter_count):
        word_end = next(end for end in word_ends if end > start)
        diagonal = start * unit_count // letter_count
        unit_starts = range(max(0, diagonal - _BAND_WIDTH), diagonal + _BAND_WIDTH + 1)
        for unit_start, (letter_step, unit_step) in product(unit_starts, _GRAPHONE_SHAPES):
            end, unit_end = start + letter_step, unit_start + unit_step
            if (
                unit_end in syllable_ends
                if end == word_end
                else (end < word_end and unit_end < unit_count)
            ):
                yield start, unit_start, end, unit_end


class _Lattice:
    """Every segmentation of `pairs`, as one graph. A node is a prefix of letters and of units."""

    def __init__(self, pairs: Sequence[NamePair]) -> None:
        graphone_ids: dict[tuple[str, tuple[str, ...]], int] = {}
        edges, offsets = array("i"), [0]
        for pair in pairs:
            letters, units, offset = "".join(pair.words), pair.units, offsets[-1]
            width = len(units) + 1
            for start, unit_start, end, unit_end in _list_edges(pair):
                key = letters[start:end], units[unit_start:unit_end]
                source, target = start * width + unit_start, end * width + unit_end
                graphone_id = graphone_ids.setdefault(key, len(graphone_ids))
                edges.extend((offset + source, offset + target, graphone_id, start))
            offsets.append(offset + (len(letters) + 1) * width)
        self.graphones = [Graphone(*key) for key in graphone_ids]
        self.offsets = np.array(offsets)
        table = np.array(edges).reshape(-1, 4)
        # By letter start, which is a topological order: rows of sources, targets and graphone ids.
        self.levels = [table[table[:, 3] == start, :3].T for start in np.unique(table[:, 3])]

    def compute_expected_counts(self, weights: Array) -> Array:
        """Run forward-backward with the graphone `weights`: float64 [graphone_count]."""
        forward, backward = np.zeros((2, self.offsets[-1]))
        forward[self.offsets[:-1]] = 1
        for sources, targets, ids in self.levels:
            np.add.at(forward, targets, forward[sources] * weights[ids])
        goals = self.offsets[1:] - 1
        backward[goals] = 1 / np.maximum(forward[goals], 1e-280)
        counts = np.zeros(len(weights))
        for sources, targets, ids in reversed(self.levels):
            scores = backward[targets] * weights[ids]
            np.add.at(backward, sources, scores)
            np.add.at(counts, ids, forward[sources] * scores)
        return counts

    def find_best_paths(self, weights: Array) -> Iterator[list[Graphone]]:
        """Yield the best graphones of each pair under `weights`, or none if it has no path."""
        best = np.zeros(self.offsets[-1])
        best[self.offsets[1:] - 1] = 1
        next_nodes, next_ids = np.zeros((2, len(best)), np.int32)
        for sources, targets, ids in reversed(self.levels):
            scores = best[targets] * weights[ids]
            np.maximum.at(best, sources, scores)
            is_best = scores == best[sources]
            next_nodes[sources[is_best]], next_ids[sources[is_best]] = (
                targets[is_best],
                ids[is_best],
            )
        for start, end in pairwise(self.offsets.tolist()):
            path, node = [], start
            while best[start] and node != end - 1:
                path.append(self.graphones[next_ids[node]])
                node = next_nodes[node]
            yield path


def _split_path(pair: NamePair, path: list[Graphone]) -> Iterator[tuple[str, str, list[Graphone]]]:
    """Yield each English word of `pair`, its Myanmar text, and its graphones in `path`."""
    syllable_ends = list(accumulate((len(split_units(s)) for s in pair.syllables), initial=0))
    letter_offsets = list(accumulate((len(graphone.letters) for graphone in path), initial=0))
    unit_offsets = list(accumulate((len(graphone.units) for graphone in path), initial=0))
    boundaries = map(letter_offsets.index, accumulate(map(len, pair.words), initial=0))
    for word, (start, end) in zip(pair.words, pairwise(boundaries), strict=True):
        syllables = slice(*(syllable_ends.index(unit_offsets[index]) for index in (start, end)))
        yield word, "".join(pair.syllables[syllables]), path[start:end]


def _count_initial_graphones(pairs: Sequence[NamePair]) -> Counter[Graphone]:
    sources = encode_lines([" ".join("".join(pair.words)) for pair in pairs])
    targets = encode_lines([" ".join(pair.units) for pair in pairs])
    [links] = align_corpus(sources, targets, jobs=1)
    rows = (links.get_row(index).tolist() for index in range(len(pairs)))
    return Counter(chain.from_iterable(map(_extract_blocks, pairs, rows)))


def align_names(pairs: Sequence[NamePair]) -> list[list[AlignedWord]]:
    """Return the aligned words of each of `pairs`, without those that are translated."""
    lattice, initial_counts = _Lattice(pairs), _count_initial_graphones(pairs)
    counts = np.array([initial_counts[graphone] + _INITIAL_COUNT for graphone in lattice.graphones])
    is_valid = np.array([all(map(is_valid_unit, units)) for _, units in lattice.graphones])
    # A unigram model prefers few, long graphones. The exponent offsets that.
    lengths = np.array([len(letters) + len(units) for letters, units in lattice.graphones])
    exponents = 1 + _LENGTH_EXPONENT * (lengths - 2)
    for _ in range(_ITERATIONS):
        counts = lattice.compute_expected_counts(is_valid * (counts / counts.sum()) ** exponents)
    counts = np.maximum(counts, _MIN_COUNT)
    weights = (counts / counts.sum()) ** exponents
    paths = lattice.find_best_paths(weights)
    scores = dict(zip(lattice.graphones, np.log(weights).tolist(), strict=True))
    is_regular = is_valid & (counts >= _MIN_REGULAR_COUNT)
    regular_graphones = set(compress(lattice.graphones, is_regular))

    def is_likely(graphones: list[Graphone]) -> bool:
        symbol_count = sum(len(letters) + len(units) for letters, units in graphones)
        return (
            sum(scores[graphone] for graphone in graphones) > _MIN_SCORE_PER_SYMBOL * symbol_count
        )

    return [
        [
            AlignedWord(word, text, tuple(graphones), regular_graphones.issuperset(graphones))
            for word, text, graphones in _split_path(pair, path)
            if is_likely(graphones)
        ]
        if path and is_likely(path)
        else []
        for pair, path in zip(pairs, paths, strict=True)
    ]
