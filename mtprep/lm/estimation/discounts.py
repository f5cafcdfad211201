"""The adjusted counts and discounts of modified Kneser-Ney, computed as in lmplz."""

from fractions import Fraction

import numpy as np

from mtprep.lm.estimation.counting import Level
from mtprep.lm.vocabulary import Ids

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


def compute_adjusted_counts(level: Level, higher_level: Level | None) -> Ids:
    """Return the adjusted count of each n-gram of `level`, as int32 [ngram_count].

    That is the number of distinct words that precede the n-gram in `higher_level`. It is the raw
    count if the n-gram starts with <s> or `higher_level` is None.
    """
    counts = np.zeros(level.boundaries[-1], np.int32)
    if higher_level is not None:
        for _, ngrams in higher_level.iterate_partitions():
            np.add.at(counts, ngrams["suffix"], np.int32(1))
    for span, ngrams in level.iterate_partitions():
        np.copyto(counts[span], ngrams["occurrences"], where=counts[span] == 0)
    return counts


def find_last_extension(level: Level, suffix_index: int | None) -> int | None:
    """Return the index of the last n-gram of `level` whose suffix is `suffix_index`, or None.

    If `suffix_index` is the last n-gram of the level below in suffix order (by words read
    backwards), the result is the last n-gram of `level` in suffix order.
    """
    if suffix_index is None:
        return None
    last_index = None
    for span, ngrams in level.iterate_partitions():
        if len(extensions := np.flatnonzero(ngrams["suffix"] == suffix_index)):
            last_index = span.start + int(extensions[-1])
    return last_index


def compute_discounts(
    level: Level, adjusted_counts: Ids, last_index: int | None
) -> list[float] | None:
    """Return the discounts of `level` for counts 1, 2 and 3+ (Chen and Goodman's equation 26).

    Return None if they are undefined or not all positive.

    adjusted_counts: int32 [ngram_count].
    last_index: the result of `find_last_extension` for `level`.
    """
    partitions = np.split(adjusted_counts, level.boundaries[1:-1])
    count_of_counts = {
        k: sum(int(np.count_nonzero(partition == k)) for partition in partitions)
        for k in range(1, 5)
    }
    if last_index is not None:
        # lmplz uses the raw count of this one n-gram in the counts of counts. With a small
        # vocabulary, such as a tag set, that changes every probability.
        [raw_count] = level.ngrams[last_index : last_index + 1]["occurrences"]
        count_of_counts = {
            k: count_of_counts[k] + int(raw_count == k) - int(adjusted_counts[last_index] == k)
            for k in count_of_counts
        }
    if not (count_of_counts[1] and count_of_counts[2] and count_of_counts[3]):
        return None
    scale = Fraction(count_of_counts[1], count_of_counts[1] + 2 * count_of_counts[2])
    discounts = [
        k - (k + 1) * scale * count_of_counts[k + 1] / count_of_counts[k] for k in (1, 2, 3)
    ]
    # A discount of zero could give some words a probability of zero.
    return [float(discount) for discount in discounts] if min(discounts) > 0 else None
