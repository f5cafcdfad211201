"""Language identification with py3langid, whose model is loaded only if a line needs it."""

import math
from functools import lru_cache

_MAX_LENGTH = 400  # The identifier's time is linear in the length, and a prefix is sufficient.
_ENGLISH_LABELS = ("en", "pcm")  # Informal English is often labelled Nigerian Pidgin.
_NON_LINGUISTIC_LABEL = "zxx"
# In nats per square root of a character, the scale at which py3langid's scores are calibrated.
# Each is the lowest multiple of 0.25 that none of 32,700 clean English lines exceeds.
_MIN_FOREIGN_MARGIN, _MIN_CONFIDENT_MARGIN = 1.25, 2.25
_BASELINE_RANK = 5  # Related languages, such as Indonesian and Malay, have similar scores.


@lru_cache(maxsize=1 << 12)
def _compute_margins(line: str) -> tuple[float, float]:
    """Return the margins of the best label for `line` over English, and over unrelated labels."""
    import py3langid

    ranking = py3langid.rank(line)
    scores, scale = dict(ranking), math.sqrt(len(line))
    best_label, best_score = ranking[0]
    english_margin = best_score - max(scores[label] for label in _ENGLISH_LABELS)
    if best_label == _NON_LINGUISTIC_LABEL or best_label in _ENGLISH_LABELS:
        return english_margin / scale, 0.0
    return english_margin / scale, (best_score - ranking[_BASELINE_RANK][1]) / scale


def is_not_english(line: str) -> bool:
    """Whether some other language is much more probable than English for `line`."""
    return _compute_margins(line[:_MAX_LENGTH])[0] > _MIN_FOREIGN_MARGIN


def is_known_foreign_language(line: str) -> bool:
    """Whether one foreign language, or one group of them, is much more probable for `line`."""
    return _compute_margins(line[:_MAX_LENGTH])[1] > _MIN_CONFIDENT_MARGIN
