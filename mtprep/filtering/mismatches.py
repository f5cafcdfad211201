"""Mismatches of length and of numerals, which `check` reports although a pair may be adequate."""

import re

import numpy as np
from numpy.typing import NDArray

LogLengths = NDArray[np.float32]  # The log of each sentence's smoothed length.

_LENGTH_SMOOTHING = 10  # Added to each length, because short sentences vary most.
_STANDARD_DEVIATION = 0.22  # Of the difference in log length between the sides of aligned pairs.
_OUTLIER_THRESHOLD = 4.0  # In standard deviations.
_MULTI_DIGIT_NUMERAL = re.compile(r"\d(?:[, ]?\d)+")


def compute_log_lengths(lines: list[str]) -> LogLengths:
    """Return float32 [line_count]: the log of the smoothed non-space length of each of `lines`."""
    counts = np.array([len(line) - line.count(" ") for line in lines], np.float32)
    return np.log(counts + _LENGTH_SMOOTHING)


def _extract_numerals(line: str) -> set[str]:
    """Return the numerals of two or more digits in `line`, in ASCII digits."""
    numerals = (
        numeral.replace(",", "").replace(" ", "") for numeral in _MULTI_DIGIT_NUMERAL.findall(line)
    )
    return {n if n.isascii() else "".join([str(int(digit)) for digit in n]) for n in numerals}


def has_number_mismatch(english: str, myanmar: str) -> bool:
    """Return whether `english` and `myanmar` have multi-digit numerals, but none in common."""
    english_numerals = _extract_numerals(english)
    myanmar_numerals = english_numerals and _extract_numerals(myanmar)
    return bool(myanmar_numerals) and english_numerals.isdisjoint(myanmar_numerals)


def find_length_outliers(english: LogLengths, myanmar: LogLengths) -> NDArray[np.intp]:
    """Return the indices of pairs with an outlying length ratio.

    english, myanmar: float32 [pair_count], from `compute_log_lengths`.
    """
    log_ratios = myanmar - english
    deviations = abs(log_ratios - log_ratios.mean())
    return np.flatnonzero(deviations > _OUTLIER_THRESHOLD * _STANDARD_DEVIATION)
