"""Aligning encoded sentences, in two passes. The second uses the length ratio of the first."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.adaptation import estimate_profile
from mtprep.filtering.adequacy.lexical.classifier import PairScorer
from mtprep.filtering.adequacy.lexical.encoding import EncodedPairs
from mtprep.filtering.adequacy.lexical.lexicon import Floats
from mtprep.filtering.adequacy.lexical.model import AdequacyModel
from mtprep.kernels.jit import inline_kernel, kernel
from mtprep.kernels.ragged import Ragged
from mtprep.sentence_alignment import evidence
from mtprep.sentence_alignment.band import Band, Indices, find_band, find_cell
from mtprep.sentence_alignment.evidence import ALIGNMENT, COMPLETENESS, Spans, compute_features
from mtprep.sentence_alignment.lattice import SHAPES, compute_posteriors

# Above one half, no two beads can overlap or cross, because no path has both.
MIN_PROBABILITY = 0.501
_MIN_PROFILE_PROBABILITY, _MAX_PROFILE_PAIRS = 0.8, 5000
_MIN_CERTAIN_PROBABILITY, _MIN_CERTAIN_SCORE = 0.99, 4.0
_MIN_RESCORING_PROBABILITY = 1e-6
_MIN_OVERLAP_LOG_ODDS = -1.0
_BATCH_SIZE = 1 << 18


class EncodedDocument(NamedTuple):
    """The tokens of `sentences`, and `join_costs`: that of joining each to the next in a bead."""

    sentences: Ragged
    join_costs: Floats


@inline_kernel
def _has_outside_partner(partners: Indices, start: int, end: int) -> bool:
    """Whether one of `partners`, other than -1, is outside the range from `start` to `end`."""
    has_partner = False
    for partner in partners:
        has_partner |= partner >= 0 and not start <= partner < end
    return has_partner


@kernel
def _select_candidates(
    band: Band, is_overlapping: NDArray[np.bool_], row_partners: Indices, column_partners: Indices
) -> NDArray[np.bool_]:
    """Return bool [cell_count, len(SHAPES)]: the larger beads that are worth scoring.

    They contain a pair of sentences for which `is_overlapping` [cell_count] is true, or two such
    pairs if they have more than three sentences. They separate no sentence from its certain
    translation, whose index is in `row_partners` or `column_partners`.
    """
    is_candidate = np.zeros((len(is_overlapping), len(SHAPES)), np.bool_)
    for row in range(len(band.starts)):
        for column in range(band.starts[row], band.ends[row]):
            for shape in range(1, len(SHAPES)):
                height, width = SHAPES[shape, 0], SHAPES[shape, 1]
                if find_cell(band, row + height, column + width) < 0:
                    continue
                overlap_count = certain_count = 0
                for index in range(height * width):
                    pair_row, pair_column = row + index // width, column + index % width
                    cell = find_cell(band, pair_row, pair_column)
                    overlap_count += cell >= 0 and is_overlapping[cell]
                    certain_count += row_partners[pair_row] == pair_column
                is_candidate[find_cell(band, row, column), shape] = not (
                    overlap_count < (1 if height + width == 3 else 2)
                    or certain_count > 1
                    or _has_outside_partner(
                        row_partners[row : row + height], column, column + width
                    )
                    or _has_outside_partner(
                        column_partners[column : column + width], row, row + height
                    )
                )
    return is_candidate


class BeadSearch:
    """The beads of two documents in `band`. A bead's index is `cell * len(SHAPES) + shape`.

    scores: the argument of `compute_posteriors`.
    """

    def __init__(self, english: EncodedDocument, myanmar: EncodedDocument, band: Band) -> None:
        self._english, self._myanmar, self.band = english.sentences, myanmar.sentences, band
        self._cumulative_costs = [
            np.cumulative_sum(document.join_costs, dtype=np.float64, include_initial=True)
            for document in (english, myanmar)
        ]
        self.scores = np.full((band.offsets[-1], len(SHAPES)), -np.inf, np.float32)

    def get_spans(self, beads: Indices) -> Spans:
        """Return the sentence ranges of `beads`."""
        cells, shapes = np.divmod(beads, len(SHAPES))
        rows, columns = self.band.get_coordinates(cells)
        return Spans(rows, rows + SHAPES[shapes, 0], columns, columns + SHAPES[shapes, 1])

    def score_beads(self, scorer: PairScorer, beads: Indices) -> NDArray[np.bool_]:
        """Set the scores of `beads`, and return whether each is at least a partial translation."""
        is_overlapping = np.empty(len(beads), np.bool_)
        for start in range(0, len(beads), _BATCH_SIZE):
            batch = beads[start : start + _BATCH_SIZE]
            spans = self.get_spans(batch)
            features = compute_features(scorer, self._english, self._myanmar, spans)
            scores = features @ evidence.FEATURE_WEIGHTS
            scores += evidence.SHAPE_SCORES[batch % len(SHAPES)]
            sides = zip(self._cumulative_costs, spans[::2], spans[1::2], strict=True)
            for costs, starts, ends in sides:
                scores -= costs[ends - 1] - costs[starts]
            self.scores.flat[batch] = scores
            log_odds = features[:, ALIGNMENT] - np.minimum(features[:, COMPLETENESS], 0)
            is_overlapping[start : start + _BATCH_SIZE] = log_odds > _MIN_OVERLAP_LOG_ODDS
        return is_overlapping

    def score_band(self, scorer: PairScorer) -> None:
        """Score each pair of single sentences, and then the larger beads around the likely ones."""
        rows, columns = self.band.get_coordinates(np.arange(len(self.scores)))
        has_pair = (rows < self._english.row_count) & (columns < self._myanmar.row_count)
        is_overlapping = np.zeros(len(self.scores), np.bool_)
        is_overlapping[has_pair] = self.score_beads(scorer, np.flatnonzero(has_pair) * len(SHAPES))
        posteriors = compute_posteriors(self.band, self.scores)[0][:, 0]
        is_certain = (posteriors > _MIN_CERTAIN_PROBABILITY) & (
            self.scores[:, 0] > _MIN_CERTAIN_SCORE
        )
        row_partners = np.full(self._english.row_count, -1)
        column_partners = np.full(self._myanmar.row_count, -1)
        rows, columns = rows[is_certain], columns[is_certain]
        row_partners[rows], column_partners[columns] = columns, rows
        is_candidate = _select_candidates(self.band, is_overlapping, row_partners, column_partners)
        self.score_beads(scorer, np.flatnonzero(is_candidate))


def align_encoded(
    model: AdequacyModel, english: EncodedDocument, myanmar: EncodedDocument
) -> tuple[Spans, Floats]:
    """Return the beads of `english` and `myanmar` in order, and the probability of each."""
    search = BeadSearch(english, myanmar, find_band(model, english.sentences, myanmar.sentences))
    search.score_band(model.scorer)
    posteriors, _ = compute_posteriors(search.band, search.scores)
    cells = np.flatnonzero(posteriors[:, 0] > _MIN_PROFILE_PROBABILITY)
    if len(cells):
        rows, columns = search.band.get_coordinates(cells[:: len(cells) // _MAX_PROFILE_PAIRS + 1])
        pairs = EncodedPairs(
            english.sentences.take_rows(rows), myanmar.sentences.take_rows(columns)
        )
        scorer = model.scorer._replace(profile=estimate_profile(pairs))
        search.scores.fill(-np.inf)
        search.score_beads(scorer, np.flatnonzero(posteriors > _MIN_RESCORING_PROBABILITY))
        posteriors, _ = compute_posteriors(search.band, search.scores)
    beads = np.flatnonzero(posteriors > MIN_PROBABILITY)
    return search.get_spans(beads), np.minimum(posteriors.ravel()[beads], 1)
