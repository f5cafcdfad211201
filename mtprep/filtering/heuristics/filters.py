"""The heuristic filters. Each scores a pair True if it is to be dropped."""

from typing import override

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.base import Mask, PairFilter
from mtprep.filtering.hash_set import HashSet
from mtprep.filtering.heuristics.edits import IDENTICAL, TOKEN_EDIT, TYPO, Signatures
from mtprep.filtering.heuristics.identification import is_known_foreign_language, is_not_english
from mtprep.filtering.heuristics.measures import HeuristicMeasures
from mtprep.filtering.heuristics.signature_index import Queries, SignatureIndex
from mtprep.filtering.measures import Measures

# The minimum skeleton lengths, English and Myanmar, for each edit. In a shorter sentence, one
# character or token often distinguishes two translations.
_MIN_TYPO_LENGTHS = np.array([[32], [32]])
_MIN_TOKEN_EDIT_LENGTHS = np.array([[42], [54]])
# In nats per letter. Romanised Burmese, which the identifier lacks, is between the two.
_MAX_GARBLED_LETTER_LOG_ODDS, _MIN_ROMANIZED_LETTER_LOG_ODDS = -0.45, -0.95


class _PredicateFilter(PairFilter[np.bool_]):
    @override
    def accept(self, scores: Mask) -> Mask:
        return ~scores


class UntranslatedFilter(_PredicateFilter):
    """Drops a pair in which one side is wholly or mostly a copy of the other."""

    reason = "untranslated"

    @override
    def score(self, measures: Measures) -> Mask:
        return measures.heuristics.is_copy[measures.heuristics.indices]


class GarbledFilter(_PredicateFilter):
    """Drops a pair with an encoding error, or with letters or syllables that are not language."""

    reason = "garbled"

    @override
    def score(self, measures: Measures) -> Mask:
        heuristics = measures.heuristics
        is_garbled = heuristics.is_garbled.copy()
        for index in heuristics.suspect_english.keys() & heuristics.indices.tolist():
            line, log_odds = heuristics.suspect_english[index]
            if is_garbled[index] or log_odds > _MAX_GARBLED_LETTER_LOG_ODDS:
                continue
            is_foreign = is_not_english(line) and (
                log_odds > _MIN_ROMANIZED_LETTER_LOG_ODDS or is_known_foreign_language(line)
            )
            is_garbled[index] = not is_foreign
        return is_garbled[heuristics.indices]


class LanguageFilter(_PredicateFilter):
    """Drops a pair that has a side in a language other than English or Burmese."""

    reason = "wrong_language"

    @override
    def score(self, measures: Measures) -> Mask:
        heuristics = measures.heuristics
        is_foreign = heuristics.has_foreign_script.copy()
        for index in heuristics.suspect_english.keys() & heuristics.indices.tolist():
            is_foreign[index] |= is_not_english(heuristics.suspect_english[index].line)
        return is_foreign[heuristics.indices]


def _compute_max_edits(signatures: Signatures) -> NDArray[np.int64]:
    """Return the largest edit that is insignificant in each line of `signatures` [2, count]."""
    lengths = signatures["character_count"]
    conditions = [lengths >= _MIN_TOKEN_EDIT_LENGTHS, lengths >= _MIN_TYPO_LENGTHS]
    return np.select(conditions, [TOKEN_EDIT, TYPO], IDENTICAL)


def _build_line_queries(heuristics: HeuristicMeasures) -> tuple[Queries, NDArray[np.int64]]:
    """Return a query per line, and the rows of the selected pairs' non-empty skeletons."""
    signatures = heuristics.signatures
    rows = np.concatenate([heuristics.indices, heuristics.indices + signatures.shape[1]])
    max_edits = _compute_max_edits(signatures).ravel()
    queries = Queries(heuristics.skeletons, signatures.reshape(-1, 1), max_edits)
    return queries, rows[heuristics.skeletons.lengths[rows] > 0]


class NearOverlapFilter(_PredicateFilter):
    """Drops a pair with a side that nearly equals a dev or test side, or has one as a sentence."""

    reason = "near_overlap"

    def __init__(self) -> None:
        self._index, self._hashes, self._is_empty = SignatureIndex(1), HashSet(), True

    def add_held_out_pairs(self, measures: Measures) -> None:
        """Record the dev or test pairs in `measures`."""
        queries, rows = _build_line_queries(measures.heuristics)
        # A near copy of another held-out line must be stored too.
        queries.max_edits[:] = IDENTICAL
        self._index.search(queries, rows, should_insert=True)
        self._hashes.add(queries.signatures["character_hash"][rows, 0])
        self._is_empty = False

    @override
    def score(self, measures: Measures) -> Mask:
        heuristics = measures.heuristics
        if self._is_empty:
            return np.zeros(len(heuristics.indices), np.bool_)
        queries, rows = _build_line_queries(heuristics)
        has_match = np.zeros(heuristics.signatures.size, np.bool_)
        has_match[rows] = self._index.search(queries, rows)
        has_match[heuristics.span_rows[self._hashes.contains(heuristics.span_hashes)]] = True
        english_matches, myanmar_matches = has_match.reshape(2, -1)[:, heuristics.indices]
        return np.asarray(english_matches | myanmar_matches)


class NearCopySampleFilter(_PredicateFilter):
    """Drops a candidate for dev or test that has a near overlap with an earlier candidate.

    `score` records its pairs.
    """

    reason = NearOverlapFilter.reason

    def __init__(self) -> None:
        self._index, self._line_hashes, self._span_hashes = (
            SignatureIndex(1),
            set[int](),
            set[int](),
        )

    @override
    def score(self, measures: Measures) -> Mask:
        heuristics = measures.heuristics
        queries, rows = _build_line_queries(heuristics)
        has_match = np.zeros(heuristics.signatures.size, np.bool_)
        has_match[rows] = self._index.search(queries, rows, should_insert=True)
        span_starts = heuristics.span_rows.searchsorted(np.arange(len(has_match) + 1))
        line_hashes = queries.signatures["character_hash"][:, 0].tolist()
        for row in rows[~has_match[rows]].tolist():
            spans = heuristics.span_hashes[span_starts[row] : span_starts[row + 1]].tolist()
            if line_hashes[row] in self._span_hashes or not self._line_hashes.isdisjoint(spans):
                has_match[row] = True
            else:
                self._line_hashes.add(line_hashes[row])
                self._span_hashes.update(spans)
        return np.asarray(has_match.reshape(2, -1)[:, heuristics.indices].any(axis=0))


class NearDuplicateFilter(_PredicateFilter):
    """Drops a pair that nearly repeats an earlier one on both sides. `score` records its pairs."""

    reason = "near_duplicate"

    def __init__(self) -> None:
        self._index = SignatureIndex(2)

    @override
    def score(self, measures: Measures) -> Mask:
        heuristics = measures.heuristics
        signatures, indices = heuristics.signatures, heuristics.indices
        max_edits, _ = _compute_max_edits(signatures)
        queries = Queries(heuristics.skeletons, signatures.T.copy(), max_edits)
        # Symbols, such as "$" and "£", have empty skeletons.
        has_text = signatures["character_count"].all(axis=0)[indices]
        has_match = np.zeros(len(indices), np.bool_)
        has_match[has_text] = self._index.search(queries, indices[has_text], should_insert=True)
        return has_match
