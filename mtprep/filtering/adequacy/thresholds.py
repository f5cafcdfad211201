"""Selecting a threshold for a corpus, by comparing its log-odds with those of synthetic noise.

The corpus is a mixture of clean pairs and noise. The fraction of noise follows from the lowest
log-odds, and the excess below a threshold is then the clean pairs that it would drop. So the
threshold falls for a free translation, whose clean pairs have little evidence. It also falls
as the noise becomes rare, so a corpus without noise loses almost nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from mtprep.filtering.adequacy.lexical.lexicon import Floats

MIN_CALIBRATION_PAIRS = 30
_MIN_THRESHOLD, _THRESHOLD_STEP = -7.0, 0.05
_NOISE_QUANTILES = (0.3, 0.5, 0.7, 0.85)
_MIN_NOISE_FRACTION, _MAX_NOISE_FRACTION = 1e-9, 0.9
# Without evidence, a clean corpus is distributed like noise. So the estimate is scaled down unless
# this fraction of the synthetic noise is below these log-odds.
_MIN_CLEAR_FRACTION, _CLEAR_LOG_ODDS = 0.6, -3.0
# In log-odds, relative to the prior log-odds of noise. They bound the threshold on each side.
_MIN_PRIOR_MARGIN, _MAX_PRIOR_MARGIN = -1.4, 3.3


class ThresholdPolicy(NamedTuple):
    """The `max_loss`, as a fraction of clean pairs, and two thresholds in log-odds.

    `minimum` applies to a corpus with no noise, or with fewer than MIN_CALIBRATION_PAIRS. `maximum`
    is negative, so that a pair with no evidence is kept.
    """

    max_loss: float
    minimum: float
    maximum: float


def estimate_noise_fraction(log_odds: Floats, noise_log_odds: Floats) -> float:
    """Return the largest fraction of `log_odds` that can be distributed like `noise_log_odds`.

    Both are sorted. Half a standard error is added to each count, to offset taking a minimum.
    """
    bounds = np.quantile(noise_log_odds, _NOISE_QUANTILES)
    counts = log_odds.searchsorted(bounds, "right")
    noise_fractions = noise_log_odds.searchsorted(bounds, "right") / len(noise_log_odds)
    fractions = (counts + np.sqrt(counts + 1) / 2) / (len(log_odds) * noise_fractions)
    detectability = (noise_log_odds.searchsorted(_CLEAR_LOG_ODDS) + 1) / len(noise_log_odds)
    scale = min(float(detectability) / _MIN_CLEAR_FRACTION, 1)
    return scale * min(float(fractions.min()), _MAX_NOISE_FRACTION)


def _compute_logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


def select_threshold(log_odds: Floats, noise_log_odds: Floats, policy: ThresholdPolicy) -> float:
    """Return the highest threshold for `log_odds` whose estimated loss is within `policy`.

    It is never so low that it keeps a pair that is four times as likely to be noise as clean. Above
    `policy.minimum`, it is never so high that it drops a pair that is almost certainly clean.
    """
    if min(len(log_odds), len(noise_log_odds)) < MIN_CALIBRATION_PAIRS:
        return policy.minimum
    log_odds, noise_log_odds = np.sort(log_odds), np.sort(noise_log_odds)
    noise_fraction = estimate_noise_fraction(log_odds, noise_log_odds)
    thresholds = np.arange(policy.maximum, _MIN_THRESHOLD, -_THRESHOLD_STEP)
    dropped = log_odds.searchsorted(thresholds) / len(log_odds)
    caught = noise_log_odds.searchsorted(thresholds) / len(noise_log_odds)
    is_allowed = dropped - noise_fraction * caught <= policy.max_loss * (1 - noise_fraction)
    lower_bound = _compute_logit(noise_fraction) + _MIN_PRIOR_MARGIN
    # One pair is discounted, because the estimate is positive even without noise.
    prior_log_odds = _compute_logit(max(noise_fraction - 1 / len(log_odds), _MIN_NOISE_FRACTION))
    upper_bound = min(max(prior_log_odds + _MAX_PRIOR_MARGIN, policy.minimum), policy.maximum)
    return min(float(thresholds[is_allowed].max(initial=lower_bound)), upper_bound)
