"""The accumulated n-best lists of all tuning rounds, as feature values and BLEU statistics."""

from typing import NamedTuple

import numpy as np

from mtprep.kernels.jit import kernel
from mtprep.kernels.ragged import Array, Ragged, compute_offsets
from mtprep.metrics.bleu import Bleu


class NBestPool(NamedTuple):
    """The translations of sentence i are the rows from starts[i] up to starts[i + 1]."""

    starts: Array  # int64 [sentence_count + 1]
    feature_values: Array  # float64 [translation_count, tuned weight count]
    fixed_scores: Array  # float64 [translation_count] the score of the features that are not tuned
    statistics: Array  # [translation_count, STATISTICS] BLEU sufficient statistics

    @property
    def sentence_indices(self) -> Array:
        """The sentence of each translation: int64 [translation_count]."""
        return Ragged(self.fixed_scores, self.starts).row_indices

    def compute_scores(self, weights: Array) -> Array:
        """Return the model score of each translation under the tuned `weights`."""
        return np.asarray(np.einsum("ij,j->i", self.feature_values, weights) + self.fixed_scores)

    def compute_bleu(self, weights: Array) -> float:
        """Return the corpus BLEU of each sentence's highest-scoring translation under `weights`."""
        best_rows = _find_best_rows(self.starts, self.compute_scores(weights))
        return float(Bleu().score(self.statistics[best_rows].sum(axis=0)))


@kernel
def _find_best_rows(starts: Array, scores: Array) -> Array:
    """Return the index of the maximum of `scores` in each range starts[i]:starts[i + 1]."""
    best_rows = starts[:-1].copy()
    for sentence in range(len(best_rows)):
        best_rows[sentence] += np.argmax(scores[starts[sentence] : starts[sentence + 1]])
    return best_rows


def merge_pools(old: NBestPool, new: NBestPool) -> NBestPool:
    """Return the union of the pools `old` and `new`.

    Rows with equal sentence, feature values and statistics are duplicates to an optimiser.
    """
    sentence_indices = np.append(old.sentence_indices, new.sentence_indices)
    values, fixed_scores, statistics = (
        np.concatenate(pair) for pair in zip(old[1:], new[1:], strict=True)
    )
    bits = (
        np.column_stack([sentence_indices, values, statistics]).astype(np.float32).view(np.uint32)
    )
    multipliers = np.random.default_rng(0).integers(1 << 63, size=bits.shape[1], dtype=np.uint64)
    hashes = np.einsum("ij,j->i", bits, multipliers)
    unique_rows = np.sort(np.unique(hashes, return_index=True)[1])
    unique_rows = unique_rows[np.argsort(sentence_indices[unique_rows], kind="stable")]
    starts = compute_offsets(np.bincount(sentence_indices[unique_rows]))
    return NBestPool(
        starts, values[unique_rows], fixed_scores[unique_rows], statistics[unique_rows]
    )
