"""The measurements of the heuristic filters. Workers compute them, and filters read them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.files import join_lines
from mtprep.filtering.hash_set import Hashes
from mtprep.filtering.heuristics.character_counts import (
    ASCII_LETTER,
    BURMESE,
    NON_BURMESE_MYANMAR,
    OTHER_NON_ASCII,
    OTHER_SCRIPT,
    QUESTION_MARK,
    count_characters,
)
from mtprep.filtering.heuristics.copies import is_english_copy, is_myanmar_copy
from mtprep.filtering.heuristics.edits import (
    SIGNATURE,
    Signatures,
    fill_signatures,
    hash_sentence_spans,
)
from mtprep.filtering.heuristics.encoding_errors import has_mojibake, has_replaced_characters
from mtprep.filtering.heuristics.fluency import score_english, score_myanmar
from mtprep.filtering.heuristics.skeletons import build_english_skeletons, build_myanmar_skeletons
from mtprep.kernels.ragged import Ragged, concatenate_ragged
from mtprep.text.characters import encode_code_points

type _Mask = NDArray[np.bool_]
type _Counts = NDArray[np.int32]

# Log-odds are in nats.
_MIN_WORD_COUNT, _MAX_SUSPECT_WORD_LOG_ODDS, _MAX_SUSPECT_LETTER_LOG_ODDS = 3, -1.5, -12.0
_MAX_GARBLED_SPELLING_LOG_ODDS = -7.0
# By syllable count. A short clean line has too few syllables to outweigh one unusual word.
_ORDER_SYLLABLE_COUNTS, _MAX_GARBLED_ORDER_LOG_ODDS = (4, 8, 14), (-7.0, -3.5, -1.5)
_NAME_LOG_ODDS = 4.0  # The transliteration of a name has unusual syllables, in an unusual order.
_MIN_NON_BURMESE_FRACTION, _MIN_OTHER_SCRIPT_COUNT = 0.03, 4
_MIN_COPIED_LETTER_COUNT = 4


class SuspectLine(NamedTuple):
    """A `line` that may not be English, and the mean `letter_log_odds` of its words."""

    line: str
    letter_log_odds: float


@dataclass(frozen=True)
class HeuristicMeasures:
    """Measurements of a batch. Indexing with a mask changes only `indices`, the selected pairs.

    is_copy, is_garbled, has_foreign_script: bool [pair_count].
    suspect_english: by pair index, the English lines to pass to the language identifier.
    skeletons: those of all the English lines, then those of all the Myanmar lines.
    signatures: SIGNATURE [2, pair_count], in the same order.
    span_hashes, span_rows: the hash and the row in `skeletons` of each run of sentences.
    """

    indices: NDArray[np.int64]
    is_copy: _Mask
    is_garbled: _Mask
    has_foreign_script: _Mask
    suspect_english: dict[int, SuspectLine]
    skeletons: Ragged
    signatures: Signatures
    span_hashes: Hashes
    span_rows: NDArray[np.int64]

    def __getitem__(self, mask: _Mask) -> HeuristicMeasures:
        return replace(self, indices=self.indices[mask])


def _confirm_candidates(is_candidate: _Mask, predicate: Callable[[int], bool]) -> _Mask:
    """Return whether each index is in `is_candidate` and satisfies `predicate`."""
    is_confirmed = is_candidate.copy()
    is_confirmed[is_candidate] = list(map(predicate, np.flatnonzero(is_candidate).tolist()))
    return is_confirmed


def _find_encoding_errors(lines: Sequence[str], counts: _Counts) -> _Mask:
    has_non_ascii = counts[OTHER_NON_ASCII] + counts[OTHER_SCRIPT] > 0
    return _confirm_candidates(
        has_non_ascii, lambda index: has_mojibake(lines[index])
    ) | _confirm_candidates(
        counts[QUESTION_MARK] > 0, lambda index: has_replaced_characters(lines[index])
    )


def _find_copies(
    english: Sequence[str],
    myanmar: Sequence[str],
    counts: tuple[_Counts, _Counts],
    syllable_counts: _Counts,
) -> _Mask:
    english_counts, myanmar_counts = counts
    latin_counts = myanmar_counts[ASCII_LETTER]
    return _confirm_candidates(
        latin_counts >= np.maximum(english_counts[ASCII_LETTER] // 2, _MIN_COPIED_LETTER_COUNT),
        lambda index: is_english_copy(english[index], myanmar[index], syllable_counts[index]),
    ) | _confirm_candidates(
        english_counts[BURMESE] > english_counts[ASCII_LETTER],
        lambda index: is_myanmar_copy(english[index], myanmar[index]),
    )


def _find_foreign_scripts(
    english_counts: _Counts, myanmar_counts: _Counts, spelling_log_odds: NDArray[np.float32]
) -> _Mask:
    """Return whether a side is mostly in another script, or in another language of Myanmar."""
    burmese_counts, non_burmese_counts = myanmar_counts[[BURMESE, NON_BURMESE_MYANMAR]]
    # Each such letter is evidence, but Burmese may quote a word or have a stray Zawgyi mark.
    is_non_burmese = (non_burmese_counts > _MIN_NON_BURMESE_FRACTION * burmese_counts) & (
        spelling_log_odds < non_burmese_counts.clip(max=4) - 6
    )
    # A name in another script is on both sides.
    excess_counts = myanmar_counts[OTHER_SCRIPT] - english_counts[OTHER_SCRIPT]
    native_counts = np.where(excess_counts > 0, burmese_counts, english_counts[ASCII_LETTER])
    has_other_script = abs(excess_counts) > np.maximum(native_counts // 2, _MIN_OTHER_SCRIPT_COUNT)
    return np.asarray(is_non_burmese | has_other_script)


def _find_disfluent_myanmar(scores: NDArray[np.void], name_counts: _Counts) -> _Mask:
    """Return whether the syllables of each line are malformed, or in a random order."""
    allowances = _NAME_LOG_ODDS * name_counts
    thresholds = np.interp(
        scores["syllable_count"], _ORDER_SYLLABLE_COUNTS, _MAX_GARBLED_ORDER_LOG_ODDS
    )
    is_malformed = scores["spelling_log_odds"] + allowances < _MAX_GARBLED_SPELLING_LOG_ODDS
    return np.asarray(is_malformed | (scores["order_log_odds"] + allowances < thresholds))


def _find_suspect_english(lines: Sequence[str], scores: NDArray[np.void]) -> dict[int, SuspectLine]:
    has_rare_words = scores["word_log_odds"] < _MAX_SUSPECT_WORD_LOG_ODDS
    has_rare_letters = scores["letter_log_odds"] < _MAX_SUSPECT_LETTER_LOG_ODDS
    is_suspect = (has_rare_words & (scores["word_count"] >= _MIN_WORD_COUNT)) | (
        has_rare_letters & (scores["word_count"] > 1)
    )
    means = scores["letter_log_odds"] / scores["letter_count"].clip(min=1)
    indices = np.flatnonzero(is_suspect).tolist()
    return {index: SuspectLine(lines[index], means.item(index)) for index in indices}


def measure_heuristics(english: Sequence[str], myanmar: Sequence[str]) -> HeuristicMeasures:
    """Measure the pairs of raw `english` and `myanmar` lines, which have no line feeds."""
    pair_count = len(english)
    # An upper-case sentence is not a series of acronyms.
    cased = [line.lower() if line.isupper() and line.count(" ") > 3 else line for line in english]
    english_text = encode_code_points(join_lines(cased))
    english_counts = count_characters(english_text, pair_count)
    myanmar_counts = count_characters(encode_code_points(join_lines(myanmar)), pair_count)
    myanmar_skeletons = build_myanmar_skeletons(myanmar)
    english_scores = score_english(english_text, pair_count)
    myanmar_scores = score_myanmar(myanmar_skeletons)
    spelling_log_odds = myanmar_scores["spelling_log_odds"]

    has_foreign_script = _find_foreign_scripts(english_counts, myanmar_counts, spelling_log_odds)
    is_disfluent = _find_disfluent_myanmar(myanmar_scores, english_scores["name_count"])
    skeletons = concatenate_ragged([build_english_skeletons(english), myanmar_skeletons])
    signatures = np.empty(2 * pair_count, SIGNATURE)
    fill_signatures(*skeletons, signatures)
    return HeuristicMeasures(
        np.arange(pair_count),
        _find_copies(
            english, myanmar, (english_counts, myanmar_counts), myanmar_scores["syllable_count"]
        ),
        _find_encoding_errors(english, english_counts)
        | _find_encoding_errors(myanmar, myanmar_counts)
        | (is_disfluent & ~has_foreign_script),
        has_foreign_script,
        _find_suspect_english(english, english_scores),
        skeletons,
        signatures.reshape(2, pair_count),
        *hash_sentence_spans(*skeletons),
    )
