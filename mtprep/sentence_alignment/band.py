"""The part of the alignment grid that is searched, found from coarse to fine.

Blocks of sentences are embedded in one space, by translating the English through the lexicon. The
best path through large blocks restricts the search through blocks of half the size, and so on.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.lexicon import SMOOTHING, Floats
from mtprep.filtering.adequacy.lexical.model import AdequacyModel
from mtprep.filtering.adequacy.lexical.tokens import ID_COUNT, ID_MASK, WORD, get_type
from mtprep.kernels.jit import kernel, leaf_kernel
from mtprep.kernels.ragged import Ragged, compute_offsets

type Indices = NDArray[np.int64]

_DIMENSION = 1024  # A token id selects a dimension with its low bits, and a sign with the next.
_MIN_LINK_PROBABILITY, _MIN_LINK_LIFT = 0.03, 4.0
_MEAN_PRIOR_SENTENCES = 20  # Shrinks the mean embedding of a short document towards 0.
_MAX_FULL_SENTENCE_CELLS, _MAX_FULL_BLOCK_CELLS = 10_000, 4_000_000
_MIN_BLOCK_SIZE = 2
_BLOCK_RADIUS, _FINAL_RADIUS = 8, 3  # In blocks of the coarser level.
_TILE_ROWS, _TILE_COLUMNS = 256, 4096
_DIAGONAL, _DOWN, _RIGHT = range(3)


class Band(NamedTuple):
    """The cells of a grid in columns `starts[row]` to `ends[row]`, exclusive, of each row.

    Both increase with the row. Cells are indexed row by row, from `offsets[row]`.
    """

    starts: Indices
    ends: Indices
    offsets: Indices

    def get_coordinates(self, cells: Indices) -> tuple[Indices, Indices]:
        """Return the row and the column of each of `cells`."""
        rows = np.searchsorted(self.offsets, cells, "right") - 1
        return rows, cells - self.offsets[rows] + self.starts[rows]


@leaf_kernel
def find_cell(band: Band, row: int, column: int) -> int:
    """Return the index of the cell at `row` and `column`, or -1 if it is not in `band`."""
    if 0 <= row < len(band.starts) and band.starts[row] <= column < band.ends[row]:
        return int(band.offsets[row] + column - band.starts[row])
    return -1


def _create_band(starts: Indices, ends: Indices) -> Band:
    return Band(starts, ends, compute_offsets(ends - starts))


def create_full_band(row_count: int, column_count: int) -> Band:
    """Return the band with every cell of a grid."""
    return _create_band(np.zeros(row_count, np.int64), np.full(row_count, column_count, np.int64))


def _refine_path(path: Band, radius: int, row_count: int, column_count: int) -> Band:
    """Return the cells within `radius` of `path`, in a grid of twice its resolution."""
    rows = np.arange(row_count) // 2
    starts = np.minimum(
        path.starts.take(rows - radius, mode="clip"), path.starts.take(rows, mode="clip") - radius
    )
    ends = np.maximum(
        path.ends.take(rows + radius, mode="clip"), path.ends.take(rows, mode="clip") + radius
    )
    return _create_band(np.maximum(2 * starts, 0), np.minimum(2 * ends, column_count))


class _Translations(NamedTuple):
    """The strong links of a lexicon.

    rows: the row of `token_ids` for each token id, int32 [ID_COUNT]. Row 0 is empty.
    weights: parallel to the values of `token_ids`.
    """

    rows: NDArray[np.int32]
    token_ids: Ragged
    weights: Floats


@cache
def _select_translations(model: AdequacyModel) -> _Translations:
    links, lexicon = model.links, model.scorer.lexicon
    token_ids = Ragged(lexicon.link_ids, lexicon.row_starts)
    totals = np.repeat(links.english.counts[:, 0] + np.float32(SMOOTHING), token_ids.lengths)
    probabilities = (links.counts[:, 0] / totals).astype(np.float32)
    keep_mask = (probabilities >= _MIN_LINK_PROBABILITY) & (lexicon.lifts[:, 0] >= _MIN_LINK_LIFT)
    return _Translations(
        lexicon.english_indices, token_ids.filter_values(keep_mask), probabilities[keep_mask]
    )


@kernel
def _compute_token_weights(myanmar: Ragged) -> Floats:
    """Return the signed inverse frequency of each token id in `myanmar`, or 0 if it is absent."""
    counts, weights = np.zeros(ID_COUNT, np.int32), np.zeros(ID_COUNT, np.float32)
    for token in myanmar.values:
        counts[token & ID_MASK] += 1
    for token in myanmar.values:
        token_id = token & ID_MASK
        if weights[token_id] == 0:
            weight = np.log1p(len(myanmar.starts) / counts[token_id])
            weights[token_id] = weight if token_id & _DIMENSION else -weight
    return weights


@leaf_kernel
def _add_embeddings(
    blocks: Ragged, translations: _Translations, weights: Floats, embeddings: Floats
) -> None:
    """Add the tokens of each of `blocks`, and their translations, to its row of `embeddings`."""
    link_ids, link_starts = translations.token_ids
    for block in range(len(embeddings)):
        for token in blocks.values[blocks.starts[block] : blocks.starts[block + 1]]:
            embeddings[block, token & _DIMENSION - 1] += weights[token & ID_MASK]
            if get_type(token) == WORD:
                row = translations.rows[token & ID_MASK]
                for link in range(link_starts[row], link_starts[row + 1]):
                    embeddings[block, link_ids[link] & _DIMENSION - 1] += translations.weights[link]


class _Embedder:
    """Embeds blocks of `sentences` on demand, so that memory does not grow with their number."""

    def __init__(self, sentences: Ragged, translations: _Translations, weights: Floats) -> None:
        self._sentences, self._translations, self._weights = sentences, translations, weights
        total = np.zeros((1, _DIMENSION), np.float32)
        document = Ragged(sentences.values, sentences.starts[[0, -1]])
        _add_embeddings(document, translations, weights, total)
        shrinkage = sentences.row_count / (sentences.row_count + _MEAN_PRIOR_SENTENCES)
        self._token_mean = total * np.float32(shrinkage / max(len(sentences.values), 1))

    def count_blocks(self, block_size: int) -> int:
        return -(-self._sentences.row_count // block_size)

    def embed_blocks(self, block_size: int, start: int, end: int) -> Floats:
        """Return the centred unit vectors of the blocks from `start` to `end`, exclusive."""
        starts = self._sentences.starts.take(block_size * np.arange(start, end + 1), mode="clip")
        blocks = Ragged(self._sentences.values, starts)
        embeddings = -self._token_mean * blocks.lengths[:, None].astype(np.float32)
        _add_embeddings(blocks, self._translations, self._weights, embeddings)
        embeddings /= np.sqrt(np.vecdot(embeddings, embeddings))[:, None] + np.float32(1e-6)
        return np.asarray(embeddings, np.float32)


@leaf_kernel
def _store_gains(band: Band, cosines: Floats, row: int, column: int, gains: Floats) -> None:
    """Store the gains of the tile `cosines`, which starts at `row` and `column` of `band`."""
    for row_offset in range(cosines.shape[0]):
        for column_offset in range(cosines.shape[1]):
            cell = find_cell(band, row + row_offset, column + column_offset)
            if cell >= 0:
                gains[cell] = max(cosines[row_offset, column_offset], 0) ** 2


def _compute_gains(band: Band, english: _Embedder, myanmar: _Embedder, block_size: int) -> Floats:
    """Return the squared positive cosine of each cell of `band`."""
    gains = np.empty(band.offsets[-1], np.float32)
    for row in range(0, len(band.starts), _TILE_ROWS):
        row_end = min(row + _TILE_ROWS, len(band.starts))
        rows, column_end = english.embed_blocks(block_size, row, row_end), band.ends[row_end - 1]
        for column in range(band.starts[row], column_end, _TILE_COLUMNS):
            end = min(column + _TILE_COLUMNS, int(column_end))
            cosines = rows @ myanmar.embed_blocks(block_size, column, end).T
            _store_gains(band, cosines, row, column, gains)
    return gains


@kernel
def _find_best_path(band: Band, gains: Floats) -> tuple[Indices, Indices]:
    """Return the starts and ends of the monotone path through `band` with the highest total gain.

    Only a diagonal step gains, so each block counts once, and a long omission adds up no noise.
    """
    totals, steps = np.empty(len(gains)), np.empty(len(gains), np.uint8)
    for row in range(len(band.starts)):
        for column in range(band.starts[row], band.ends[row]):
            cell = find_cell(band, row, column)
            best = float(gains[cell]) if row == 0 or column == 0 else -np.inf
            steps[cell] = _DIAGONAL
            for step in (_DIAGONAL, _DOWN, _RIGHT):
                previous = find_cell(band, row - (step != _RIGHT), column - (step != _DOWN))
                if previous >= 0:
                    total = totals[previous] + gains[cell] * (step == _DIAGONAL)
                    if total > best:
                        best, steps[cell] = total, step
            totals[cell] = best
    starts, ends, column = band.starts.copy(), band.ends.copy(), band.ends[-1] - 1
    for row in range(len(starts) - 1, -1, -1):
        ends[row] = column + 1
        while steps[find_cell(band, row, column)] == _RIGHT:
            column -= 1
        starts[row] = column if row else 0
        if steps[find_cell(band, row, column)] == _DIAGONAL and column == 0:
            starts[:row], ends[:row] = 0, 1
            break
        column -= steps[find_cell(band, row, column)] == _DIAGONAL
    return starts, ends


def find_band(model: AdequacyModel, english: Ragged, myanmar: Ragged) -> Band:
    """Return the plausible cells for the encoded sentences `english` and `myanmar`.

    The cell at row i and column j is the point after i English and j Myanmar sentences.
    """
    shape = english.row_count + 1, myanmar.row_count + 1
    if english.row_count * myanmar.row_count <= _MAX_FULL_SENTENCE_CELLS:
        return create_full_band(*shape)
    translations, weights = _select_translations(model), _compute_token_weights(myanmar)
    link_weights = translations.weights * weights[translations.token_ids.values]
    translations = translations._replace(weights=link_weights)
    rows, columns = (_Embedder(side, translations, weights) for side in (english, myanmar))
    size = _MIN_BLOCK_SIZE
    while rows.count_blocks(size) * columns.count_blocks(size) > _MAX_FULL_BLOCK_CELLS:
        size *= 2
    band = create_full_band(rows.count_blocks(size), columns.count_blocks(size))
    while True:
        path = _create_band(*_find_best_path(band, _compute_gains(band, rows, columns, size)))
        if size == _MIN_BLOCK_SIZE:
            return _refine_path(path, _FINAL_RADIUS, *shape)
        size //= 2
        band = _refine_path(
            path, _BLOCK_RADIUS, rows.count_blocks(size), columns.count_blocks(size)
        )
