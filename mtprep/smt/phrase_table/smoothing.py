"""Smoothed probability estimates from the counts of phrase pairs and of their orientations."""

import numpy as np

from mtprep.kernels.ragged import Array

# Moses's additive smoothing constant for each orientation.
_MOSES_PSEUDOCOUNT = 0.5
# The total pseudocount of the prior on a phrase pair's orientations, and on a single phrase's.
_PAIR_PRIOR_STRENGTH = 2.0
_PHRASE_PRIOR_STRENGTH = 5.0


def compute_kneser_ney_discounts(counts: Array) -> Array:
    """Return the modified Kneser-Ney discount of each of `counts` (float64 [pair_count]).

    The discounts come from how many pairs occur 1, 2, 3 and 4 times. Those of fractional counts
    are interpolated.
    """
    rounded_counts = np.minimum(np.ceil(counts), 5).astype(np.int64)
    n = np.bincount(rounded_counts, minlength=6)[1:5] + 1  # Counts of counts, plus one.
    k = np.arange(1, 4)
    discounts = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
    discounts = np.clip(discounts, 0.1, k - 0.1)
    return np.asarray(np.interp(counts, [0, *k], [0, *discounts]))


def estimate_conditional_probabilities(
    counts: Array, generated_ids: Array, conditioning_ids: Array, discounts: Array | None
) -> Array:
    """Return p(generated | conditioning) of each phrase pair: float32 [pair_count].

    counts: float64 [pair_count].
    generated_ids, conditioning_ids: int32 [pair_count], phrase ids.
    discounts: float64 [pair_count], or None for relative frequencies. The discounted mass goes to
        each generated phrase in proportion to the number of distinct pairs that it is in.
    """
    totals = np.bincount(conditioning_ids, counts)[conditioning_ids]
    if discounts is None:
        return np.asarray(counts / totals, np.float32)
    backoff_counts = (
        np.bincount(conditioning_ids, discounts)[conditioning_ids]
        * np.bincount(generated_ids)[generated_ids]
        / len(counts)
    )
    return np.asarray((counts - discounts + backoff_counts) / totals, np.float32)


def _apply_dirichlet_prior(counts: Array, prior: Array | float, strength: float) -> Array:
    """Normalise each row of `counts` after adding `strength` times the distribution `prior`."""
    probabilities: Array = counts + strength * prior
    probabilities /= np.einsum("ij->i", counts)[:, None] + strength
    return probabilities


def estimate_orientation_probabilities(
    counts: Array, phrase_ids: tuple[Array, Array] | None
) -> Array:
    """Return p(orientation | phrase pair) from `counts`, both float32 [pair_count, class_count].

    phrase_ids: each pair's source and target phrase id. A pair's prior is the mean of its two
        phrases' distributions. With None, the smoothing is additive, as in Moses.
    """
    class_count = counts.shape[1]
    if phrase_ids is None:
        return _apply_dirichlet_prior(counts, 1 / class_count, _MOSES_PSEUDOCOUNT * class_count)
    corpus_counts = counts.sum(axis=0, keepdims=True, dtype=np.float64)
    corpus_prior = _apply_dirichlet_prior(corpus_counts, 1 / class_count, 1)
    prior = np.zeros_like(counts)
    for side_ids in phrase_ids:
        totals = np.column_stack([np.bincount(side_ids, column) for column in counts.T])
        phrase_priors = _apply_dirichlet_prior(totals, corpus_prior, _PHRASE_PRIOR_STRENGTH)
        prior += phrase_priors.astype(np.float32)[side_ids] / len(phrase_ids)
    return _apply_dirichlet_prior(counts, prior, _PAIR_PRIOR_STRENGTH)
