"""Detecting text that has a space after every syllable, whose spaces are not word boundaries.

Such text has almost no token of several syllables. A short segmented text may have none either,
so the default tagger must also find known words that span the spaces.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import get_args

from mtprep.errors import validate_choice
from mtprep.tagging import FileSpacing, Spacing
from mtprep.tagging.tagger import load_tagger

# A letter that starts a syllable. A stack does not, as most syllable splitters keep it whole.
_ONSET = "[\u1000-\u102a](?![\u1037\u103b\u103e]?[\u1039\u103a])"
_ONSET_PATTERN = re.compile(_ONSET)
_SYLLABLE_END = "[\u1000-\u1038\u103a-\u103f]"
_UNSPACED_BOUNDARY = re.compile(f"{_SYLLABLE_END}(?={_ONSET})")
_SPACED_BOUNDARY = re.compile(rf"{_SYLLABLE_END}[^\S\n]++(?=[\u1000-\u102a])")

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 60, 12_000
_PROBE_CHARACTERS, _PROBE_BOUNDARIES = 200, 5
# Fractions of the syllable boundaries that have no space. Segmented text has about a third.
_MAX_UNSPACED_FRACTION, _MIN_ORDINARY_FRACTION = 0.04, 0.12
# The spaces inside known words, as a count and as a fraction of all the spaces between syllables.
_MIN_INNER_SPACES, _MIN_INNER_FRACTION = 3, 0.15
# A later block overrides the earlier ones only if its sample has this many syllable boundaries.
_MIN_OVERRIDE_BOUNDARIES = 200


def _sample_lines(text: str) -> str:
    """Return distinct Myanmar lines from all parts of `text`, truncated to _SAMPLE_CHARACTERS."""
    lines = list(dict.fromkeys(filter(_ONSET_PATTERN.search, text.split("\n"))))
    lines = lines[:: len(lines) // _SAMPLE_LINES + 1]
    return "\n".join(line[: _SAMPLE_CHARACTERS // len(lines)] for line in lines)


def _count_inner_spaces(text: str) -> Counter[str]:
    """Count the spaces inside the words of `text` that the default tagger knows, by word."""
    tagger, counts = load_tagger(), Counter[str]()
    for token in tagger.tag(text, "ignore", zawgyi=False):
        counts[token.word] += len(_SPACED_BOUNDARY.findall(text, token.start, token.end))
    return Counter({word: count for word, count in counts.items() if count and tagger.knows(word)})


def detect_syllable_spacing(text: str, previous_result: bool | None = None) -> bool | None:
    """Return whether the Unicode `text` is spaced by syllable, or None if it is inconclusive.

    previous_result: the result for the file's earlier text, which only a large sample overrides.
    """
    min_boundary_count = 1 if previous_result is None else _MIN_OVERRIDE_BOUNDARIES
    sample = _sample_lines(text)
    unspaced_count = len(_UNSPACED_BOUNDARY.findall(sample))
    spaced_count = len(_SPACED_BOUNDARY.findall(sample))
    if (boundary_count := unspaced_count + spaced_count) < min_boundary_count:
        return None
    if unspaced_count > _MIN_ORDINARY_FRACTION * boundary_count:
        return False
    if previous_result or unspaced_count > _MAX_UNSPACED_FRACTION * boundary_count:
        return None
    threshold = max(_MIN_INNER_SPACES, _MIN_INNER_FRACTION * spaced_count)
    counts = _count_inner_spaces(sample)
    # One word is no evidence, because segmentation standards differ on compounds.
    return True if len(counts) > 1 and counts.total() >= threshold else None


def _has_unspaced_start(text: str) -> bool:
    """Whether `text` starts with tokens of several syllables. It takes constant time."""
    matches = _UNSPACED_BOUNDARY.finditer(text, 0, _PROBE_CHARACTERS)
    return any(islice(matches, _PROBE_BOUNDARIES - 1, None))


class SpacingDetector:
    """Detects syllable spacing in the successive blocks of one file, and logs it once.

    The result can change between blocks, because files are often concatenated. `name` is the
    file's name in the log message, or None to log nothing.
    """

    def __init__(self, name: str | None = None) -> None:
        self._name, self._should_log = name, name is not None
        self._is_syllable_spaced: bool | None = None

    def classify_block(self, text: str) -> bool:
        """Return whether to read `text`, the file's next Unicode lines, as spaced by syllable."""
        if self._is_syllable_spaced is False and _has_unspaced_start(text):
            return False
        if (result := detect_syllable_spacing(text, self._is_syllable_spaced)) is not None:
            self._is_syllable_spaced = result
        if result and self._should_log:
            self._should_log = False
            logging.getLogger(__name__).warning(
                "%s: the Myanmar is spaced by syllable, so its spaces are ignored. "
                "With spacing 'boundary', they separate words",
                self._name,
            )
        return bool(self._is_syllable_spaced)


def select_spacing_classifier(
    spacing: FileSpacing,
) -> Callable[[str], Callable[[str], bool]] | None:
    """Validate `spacing`, and return the `create_spacing_classifier` of `convert_files` for it."""
    validate_choice("spacing", spacing, get_args(FileSpacing))
    return (lambda name: SpacingDetector(name).classify_block) if spacing == "auto" else None


def resolve_spacing(spacing: FileSpacing, is_syllable_spaced: bool) -> Spacing:
    """Return `spacing`, or for "auto" the mode that `is_syllable_spaced` selects."""
    if spacing != "auto":
        return spacing
    return "ignore" if is_syllable_spaced else "boundary"
