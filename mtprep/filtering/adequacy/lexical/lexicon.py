"""The translation lexicon: counts of links between tokens, and the tables that scoring reads.

The last axis of most arrays is the fold. Fold k has the statistics of all pairs except those in
fold k, so a pair is scored without its own counts. The shipped lexicon has one fold.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.tokens import ID_COUNT
from mtprep.kernels.jit import float_kernel

type Floats = NDArray[np.float32]

SMOOTHING = 3.0  # Added to the count of each token.
# A token's class is 0 if it is unknown. Otherwise it combines the bin of its count with the bin of
# its highest squared cosine association, count(e, m)^2 / (count(e) count(m)).
_COUNT_BINS, _ASSOCIATION_BINS = (0.1, 3.5, 20, 200, 3000), (0.02, 0.12)
CLASS_COUNT = 1 + len(_COUNT_BINS) * (len(_ASSOCIATION_BINS) + 1)
_ASSOCIATION_BY_CLASS = np.array(
    [0, *list(range(len(_ASSOCIATION_BINS) + 1)) * len(_COUNT_BINS)], np.uint8
)
FIRST_FREQUENT_CLASS = 1 + 3 * (len(_ASSOCIATION_BINS) + 1)


class Vocabulary(NamedTuple):
    """The tokens of one language: `ids`, int32 [size], and `counts`, float32 [size, fold_count].

    Index 0 stands for all unknown tokens, and has a count of 0.
    """

    ids: NDArray[np.int32]
    counts: Floats

    def build_indices(self) -> NDArray[np.int32]:
        """Return the index of each token id, or 0 if it is unknown: int32 [ID_COUNT]."""
        indices = np.zeros(ID_COUNT, np.int32)
        indices[self.ids[1:]] = np.arange(1, len(self.ids), dtype=np.int32)
        return indices


class LinkCounts(NamedTuple):
    """The expected number of times that each English token generated each Myanmar token.

    It is a sparse matrix with one row per English index.
    row_starts: int64 [english_size + 1].
    columns: Myanmar indices, int32 [link_count].
    counts: float32 [link_count, fold_count].
    """

    english: Vocabulary
    myanmar: Vocabulary
    row_starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    counts: Floats


class Lexicon(NamedTuple):
    """`LinkCounts` in the form that kernels read.

    english_indices, myanmar_indices: from `Vocabulary.build_indices`.
    english_classes, myanmar_classes: uint8 [size, fold_count], below CLASS_COUNT.
    link_ids: the Myanmar token id of each link, int32 [link_count].
    lifts: P(Myanmar token | English token) / P(Myanmar token), float32 [link_count, fold_count].
    """

    english_indices: NDArray[np.int32]
    myanmar_indices: NDArray[np.int32]
    english_classes: NDArray[np.uint8]
    myanmar_classes: NDArray[np.uint8]
    row_starts: NDArray[np.int64]
    link_ids: NDArray[np.int32]
    lifts: Floats


def create_empty_counts() -> LinkCounts:
    """Return the counts of a corpus with no pairs."""
    vocabulary = Vocabulary(np.zeros(1, np.int32), np.zeros((1, 1), np.float32))
    columns, counts = np.zeros(0, np.int32), np.zeros((0, 1), np.float32)
    return LinkCounts(vocabulary, vocabulary, np.zeros(2, np.int64), columns, counts)


@float_kernel
def _normalize_links(
    links: LinkCounts, rates: Floats, lifts: Floats, row_maxima: Floats, column_maxima: Floats
) -> None:
    """Fill `lifts`, and the highest association of each row and column of `links`, per fold.

    `rates` is as for `build_lexicon`.
    """
    smoothing = np.float32(SMOOTHING)
    for row in range(len(row_maxima)):
        for link in range(links.row_starts[row], links.row_starts[row + 1]):
            column = np.uint64(links.columns[link])
            for fold in range(lifts.shape[1]):
                count = links.counts[link, fold]
                probability = count / (links.english.counts[row, fold] + smoothing)
                lifts[link, fold] = probability / rates[column, fold]
                association = probability * count / (links.myanmar.counts[column, fold] + smoothing)
                row_maxima[row, fold] = max(row_maxima[row, fold], association)
                column_maxima[column, fold] = max(column_maxima[column, fold], association)


def _classify_tokens(counts: Floats, associations: Floats) -> NDArray[np.uint8]:
    """Return the class of each token, from its `counts` and its highest `associations`."""
    classes = np.ones(counts.shape, np.uint8)
    for bound in _COUNT_BINS[1:]:
        classes += (counts > bound) * np.uint8(len(_ASSOCIATION_BINS) + 1)
    for bound in _ASSOCIATION_BINS:
        classes += associations > bound
    classes *= counts > _COUNT_BINS[0]
    return classes


def inherit_associations(classes: NDArray[np.uint8], prior_classes: NDArray[np.uint8]) -> None:
    """Raise the association bin in `classes` to that in `prior_classes`, which has fewer rows."""
    classes = classes[: len(prior_classes)]
    bins, prior_bins = (
        _ASSOCIATION_BY_CLASS.take(classes),
        _ASSOCIATION_BY_CLASS.take(prior_classes),
    )
    classes += np.maximum(bins, prior_bins) - bins


def compute_rates(links: LinkCounts) -> Floats:
    """Return the smoothed count of each Myanmar token of `links` per English token, per fold."""
    total = float(links.english.counts.sum()) / links.counts.shape[1]
    return np.asarray((links.myanmar.counts + SMOOTHING) / max(total, 1), np.float32)


def build_lexicon(links: LinkCounts, rates: Floats | None = None) -> Lexicon:
    """Return the scoring tables of `links`.

    `rates`, the denominators of the lifts, defaults to `compute_rates(links)`.
    """
    rates = compute_rates(links) if rates is None else rates
    english, myanmar = links.english, links.myanmar
    lifts = np.empty_like(links.counts)
    row_maxima, column_maxima = np.zeros_like(english.counts), np.zeros_like(myanmar.counts)
    _normalize_links(links, rates, lifts, row_maxima, column_maxima)
    return Lexicon(
        english.build_indices(),
        myanmar.build_indices(),
        _classify_tokens(english.counts, row_maxima),
        _classify_tokens(myanmar.counts, column_maxima),
        links.row_starts,
        myanmar.ids[links.columns],
        lifts,
    )
