"""Comparing the Unicode and Zawgyi readings of a chunk, which is a run of Myanmar letters.

The cost of a reading is its negative log-probability as Burmese, in nats, plus a penalty for each
typing error that it implies.
"""

import math
import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from mtprep.text.characters import encode_code_points
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.zawgyi.conversion import CLUSTER, INVISIBLE, convert_to_unicode
from mtprep.text.zawgyi.model import BOUNDARY, ORDER, compute_cost
from mtprep.text.zawgyi.screening import screen_lines

_UNICODE_ERROR_COST = 5.0
_ZAWGYI_ERROR_COST = 10.0
# Shan, Mon, Karen and Pali have a uniform model: a cost per chunk, and a cost per character.
_OTHER_LANGUAGE_COST, _OTHER_CHARACTER_COST = 6.0, 3.5
_OTHER_ERROR_WEIGHT = 3  # That model has no other cost for an invalid sequence.
_DETECTOR_WEIGHT, _MAX_DETECTOR_LOG_ODDS = 0.3, 20.0
_INNER_SWITCH_COST = 10.0
# A segment with lower log-odds is Unicode in any context, so they are not computed exactly.
CONCLUSIVE_UNICODE_LOG_ODDS = -16.0

_IGNORED = re.compile(f"{INVISIBLE}| ")
_DIGITS = re.compile("[၀-၉]+")
_MISORDERED_E = re.compile("[\u102b\u102c]\u1031")
_FINAL_VIRAMA = re.compile("\u1039(?![က-အ])")
_MISTYPED_MEDIAL_R = re.compile("(?<=[က-အ])\u103c")
_UNICODE_CLUSTER = re.compile(f".(?:[\u102b-\u103e ]|{INVISIBLE}){{0,12}}")


class _Path(NamedTuple):
    """A reading of a prefix of a chunk. `switches` is a linked list of offsets, last first."""

    cost: float
    context: str
    switches: _Switches


type _Switches = tuple[int, _Switches] | None


class _Reading(NamedTuple):
    text: str
    error_cost: float


@cache
def _load_detector() -> Callable[[str], float]:
    from myanmartools import ZawgyiDetector

    detect: Callable[[str], float] = ZawgyiDetector().get_zawgyi_probability
    return detect


def _compute_detector_log_odds(chunk: str) -> float:
    """Return the log-odds of myanmartools, whose training data includes Shan, Mon and Karen."""
    probability = _load_detector()(chunk)
    if probability < 0:  # The chunk has only digits.
        return 0.0
    min_probability = math.exp(-_MAX_DETECTOR_LOG_ODDS)
    return math.log(max(probability, min_probability) / max(1 - probability, min_probability))


@lru_cache(maxsize=1 << 14)
def _compute_readings(source: str) -> tuple[_Reading, _Reading]:
    """Return the readings of `source` as Unicode and as Zawgyi, in canonical spelling."""
    visible = _IGNORED.sub("", source)
    [[unicode_errors, zawgyi_errors, *_]] = screen_lines(encode_code_points(visible)).tolist()
    converted = convert_to_unicode(visible)
    unicode_text, zawgyi_text = canonicalize_text(f"{visible}\n{converted}").split("\n")
    unicode_errors += len(_MISORDERED_E.findall(visible))
    unicode_errors += max(visible.count("\u1031") - unicode_text.count("\u1031"), 0)
    # A deleted mark would otherwise lower the cost of a reading.
    zawgyi_errors += "\u103e" in visible and len(zawgyi_text) < len(visible)
    return (
        _Reading(_DIGITS.sub(BOUNDARY, unicode_text), _UNICODE_ERROR_COST * unicode_errors),
        _Reading(_DIGITS.sub(BOUNDARY, zawgyi_text), _ZAWGYI_ERROR_COST * zawgyi_errors),
    )


def has_unicode_error(text: str) -> bool:
    """Whether `text`, without its spaces, has a sequence that is common only in Zawgyi.

    Medial r after the wrong letter is excluded, because it is also a typing error in Unicode.
    """
    return _compute_readings(_MISTYPED_MEDIAL_R.sub("", text))[0].error_cost > 0


def _compute_chunk_cost(reading: _Reading) -> float:
    words = filter(None, reading.text.split(BOUNDARY))
    return reading.error_cost + sum(compute_cost(word + BOUNDARY) for word in words)


def _compute_log_odds(chunk: str) -> float:
    """Return the log-odds that `chunk` is Zawgyi instead of Unicode."""
    unicode, zawgyi = _compute_readings(chunk)
    if unicode.text == zawgyi.text:
        return unicode.error_cost - zawgyi.error_cost
    # In Unicode, a virama with no subscript is a typing error for asat.
    visible = _IGNORED.sub("", chunk)
    corrected, correction_count = _FINAL_VIRAMA.subn("\u103a", visible)
    if correction_count:
        text, error_cost = _compute_readings(corrected)[0]
        unicode = _Reading(text, error_cost + _UNICODE_ERROR_COST * correction_count)
    unicode_cost = _compute_chunk_cost(unicode)
    other_language_cost = _OTHER_LANGUAGE_COST + _OTHER_CHARACTER_COST * len(unicode.text)
    unicode_cost = min(unicode_cost, other_language_cost + _OTHER_ERROR_WEIGHT * unicode.error_cost)
    log_odds = unicode_cost - _compute_chunk_cost(zawgyi)
    if log_odds + _DETECTOR_WEIGHT * _MAX_DETECTOR_LOG_ODDS < CONCLUSIVE_UNICODE_LOG_ODDS:
        return log_odds
    return log_odds + _DETECTOR_WEIGHT * _compute_detector_log_odds(visible)


def _find_switches(chunk: str) -> list[int]:
    """Return the offsets at which the encoding changes in the best reading of `chunk`.

    This is a Viterbi search over clusters, whose states are an offset and an encoding.
    """
    initial_path = _Path(0.0, BOUNDARY, None)
    paths = {0: {False: initial_path, True: initial_path}}
    for start in range(len(chunk)):
        if not (previous_paths := paths.pop(start, None)):
            continue
        for is_zawgyi, pattern in ((False, _UNICODE_CLUSTER), (True, CLUSTER)):
            cluster = pattern.match(chunk, start)
            end = cluster.end() if cluster else start + 1
            text, error_cost = _compute_readings(chunk[start:end])[is_zawgyi]
            if not is_zawgyi and chunk[end - 1] == "\u1039" and end < len(chunk):
                error_cost = 0.0  # The subscript is in the next cluster.
            for was_zawgyi, (cost, context, switches) in previous_paths.items():
                cost += error_cost + compute_cost(text + BOUNDARY * (end == len(chunk)), context)
                if was_zawgyi != is_zawgyi:
                    cost, switches = cost + _INNER_SWITCH_COST, (start, switches)
                next_paths = paths.setdefault(end, {})
                if is_zawgyi not in next_paths or cost < next_paths[is_zawgyi].cost:
                    next_paths[is_zawgyi] = _Path(cost, (context + text)[-ORDER:], switches)
    offsets, switches = [], min(paths[len(chunk)].values(), key=lambda path: path.cost).switches
    while switches:
        offset, switches = switches
        offsets.append(offset)
    return offsets[::-1]


@lru_cache(maxsize=1 << 16)
def score_chunk(chunk: str) -> tuple[tuple[int, int, float], ...]:
    """Return `(start, end, log_odds)` for each part of `chunk` that has one encoding.

    `log_odds` are those of Zawgyi against Unicode, in nats.
    """
    is_mixed = _compute_readings(chunk)[1].error_cost and has_unicode_error(chunk)
    offsets = [0, *(_find_switches(chunk) if is_mixed else ()), len(chunk)]
    return tuple(
        (start, end, _compute_log_odds(chunk[start:end])) for start, end in pairwise(offsets)
    )
