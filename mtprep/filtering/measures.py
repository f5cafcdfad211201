"""The per-pair measurements that filters use."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.corpus.parallel.pairs import Pairs
from mtprep.filtering.adequacy.results import Results, create_accepting_results
from mtprep.filtering.hash_set import Hashes
from mtprep.filtering.heuristics.measures import HeuristicMeasures, measure_heuristics
from mtprep.text.normalization.spelling import SpaceMode, canonicalize_text
from mtprep.text.scripts import is_plausible_english, is_plausible_myanmar


class Measures(NamedTuple):
    """Arrays of shape [pair_count]. The hashes ignore spacing, case and variant spellings."""

    english_token_counts: NDArray[np.int64]
    myanmar_token_counts: NDArray[np.int64]
    has_expected_scripts: NDArray[np.bool_]
    english_hashes: Hashes
    myanmar_hashes: Hashes
    heuristics: HeuristicMeasures
    adequacy: Results  # Accepts every pair, until it is replaced by the results of `score_batches`.

    @property
    def min_token_counts(self) -> NDArray[np.int64]:
        return np.minimum(self.english_token_counts, self.myanmar_token_counts)

    @property
    def max_token_counts(self) -> NDArray[np.int64]:
        return np.maximum(self.english_token_counts, self.myanmar_token_counts)

    def select(self, mask: NDArray[np.bool_]) -> Measures:
        """Return the measures of the pairs in `mask` [pair_count]."""
        return Measures._make(values[mask] for values in self)


def _count_tokens(lines: list[bytes]) -> NDArray[np.int64]:
    return np.array([line.count(b" ") + 1 if line else 0 for line in lines], np.int64)


def _hash_lines(lines: Iterable[bytes]) -> Hashes:
    digests = [blake2b(line.replace(b" ", b""), digest_size=8).digest() for line in lines]
    return np.frombuffer(b"".join(digests), np.uint64)


def _fold_case(line: bytes) -> bytes:
    return line.lower() if line.isascii() else line.decode().casefold().encode()


def measure_pairs(pairs: Pairs, english: list[bytes], myanmar: list[bytes]) -> Measures:
    """Measure the raw `pairs`, whose tokenised UTF-8 lines are `english` and `myanmar`."""
    # Hash the raw Myanmar, not its tokens: a stray space changes how a syllable is normalised.
    unspaced = canonicalize_text("\n".join(pairs.myanmar), SpaceMode.DROP).encode().lower()
    raw_pairs = zip(pairs.english, pairs.myanmar, strict=True)
    return Measures(
        _count_tokens(english),
        _count_tokens(myanmar),
        np.array([is_plausible_english(en) and is_plausible_myanmar(my) for en, my in raw_pairs]),
        _hash_lines(map(_fold_case, english)),
        _hash_lines(unspaced.split(b"\n")),
        measure_heuristics(pairs.english, pairs.myanmar),
        create_accepting_results(len(english)),
    )
