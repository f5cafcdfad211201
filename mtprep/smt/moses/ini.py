"""Parsing of moses.ini, and validation that mtprep supports everything in it."""

import re
from pathlib import Path
from typing import NamedTuple

from mtprep.errors import MtprepError
from mtprep.files.reading import read_lines
from mtprep.smt.features import FeatureType
from mtprep.smt.phrase_table.reordering import parse_reordering

_LM_ARGUMENTS = "path factor order lazyken load"
# For each Moses feature class: its type, and the arguments it supports besides _COMMON_ARGUMENTS.
FEATURE_CLASSES: dict[str, tuple[FeatureType, str]] = {
    "LexicalReordering": ("reordering", "path type input-factor output-factor"),
    "Distortion": ("distortion", ""),
    "KENLM": ("lm", _LM_ARGUMENTS),
    "SRILM": ("lm", _LM_ARGUMENTS),
    "WordPenalty": ("words", ""),
    "PhrasePenalty": ("phrases", ""),
    "PhraseDictionaryMemory": ("table", "path input-factor output-factor table-limit"),
    "UnknownWordPenalty": ("unknown", ""),
}
_COMMON_ARGUMENTS = "name num-features tuneable"
_REPEATABLE_TYPES = ("reordering", "lm")

# The pattern that each line of a supported section must match. The sections of the last entry do
# not affect the model.
_SECTION_PATTERNS = {
    "feature": ".*",
    "weight": ".*",
    "distortion-limit": ".*",
    "cube-pruning-pop-limit": ".*",
    "input-factors": "0",
    "output-factors": "0",
    "inputtype": "0",
    "mapping": "(0 )?T 0",
    "max-phrase-length": "20",
    "search-algorithm": "[01]",
    **dict.fromkeys(("stack", "threads", "verbose", "v", "beam-threshold"), ".*"),
}
_HEADER_PATTERN = re.compile(r"\[(.*)\]")


class SectionLine(NamedTuple):
    """A non-empty line of a section, split at whitespace."""

    line_number: int
    words: list[str]


class FeatureLine(NamedTuple):
    """A parsed line of the [feature] section."""

    line_number: int
    feature_type: FeatureType
    name: str
    arguments: dict[str, str]


class MosesConfig(NamedTuple):
    """A moses.ini file: the lines of each section by its name, and the parsed features."""

    sections: dict[str, list[SectionLine]]
    features: list[FeatureLine]


def _read_sections(path: Path) -> dict[str, list[SectionLine]]:
    sections: dict[str, list[SectionLine]] = {}
    lines = None
    for line_number, line in enumerate(read_lines(path), 1):
        text = line.partition("#")[0].strip()
        if header := _HEADER_PATTERN.fullmatch(text):
            lines = sections.setdefault(header[1], [])
        elif text and lines is None:
            raise MtprepError("is not a moses.ini: expected a [section]", path, line_number)
        elif text and lines is not None:
            lines.append(SectionLine(line_number, text.split()))
    return sections


def count_factors(factor_list: str) -> int:
    """Return the length of a `factor_list` such as "0,1", or 0 unless it counts up from 0."""
    count = factor_list.count(",") + 1
    return count if factor_list == ",".join(map(str, range(count))) else 0


def _find_unsupported_arguments(feature_class: str, arguments: dict[str, str]) -> list[str]:
    supported_keys = f"{_COMMON_ARGUMENTS} {FEATURE_CLASSES[feature_class][1]}".split()
    unsupported_keys = [key for key in arguments if key not in supported_keys]
    if arguments.get("input-factor", "0") != "0":
        unsupported_keys.append("input-factor")
    if not count_factors(arguments.get("output-factor", "0")):
        unsupported_keys.append("output-factor")
    try:
        if "type" in arguments:
            parse_reordering(arguments["type"])
    except ValueError:
        unsupported_keys.append("type")
    return [f"{feature_class} {key}={arguments[key]}" for key in unsupported_keys]


def read_ini(path: Path) -> MosesConfig:
    """Parse the moses.ini file `path`. A single MtprepError lists all that is unsupported in it."""
    sections = _read_sections(path)
    unsupported = [f"[{name}]" for name in sections if name not in _SECTION_PATTERNS]
    for name in sections.keys() & _SECTION_PATTERNS.keys():
        texts = (" ".join(line.words) for line in sections[name])
        pattern = _SECTION_PATTERNS[name]
        unsupported += [f"[{name}] {text}" for text in texts if not re.fullmatch(pattern, text)]
    features: list[FeatureLine] = []
    for line_number, (feature_class, *assignments) in sections.get("feature", []):
        if feature_class not in FEATURE_CLASSES:
            unsupported.append(f"{feature_class} (line {line_number})")
            continue
        feature_type = FEATURE_CLASSES[feature_class][0]
        arguments = dict(assignment.partition("=")[::2] for assignment in assignments)
        previous_count = sum(feature.feature_type == feature_type for feature in features)
        errors = _find_unsupported_arguments(feature_class, arguments)
        if previous_count and feature_type not in _REPEATABLE_TYPES:
            errors.append(f"a second {feature_class}")
        unsupported += [f"{error} (line {line_number})" for error in errors]
        name = arguments.get("name", f"{feature_class}{previous_count}")
        features.append(FeatureLine(line_number, feature_type, name, arguments))
    if unsupported:
        raise MtprepError(f"mtprep does not support {', '.join(sorted(unsupported))}", path)
    if not any(feature.feature_type == "table" for feature in features):
        raise MtprepError("has no PhraseDictionaryMemory under [feature]", path)
    return MosesConfig(sections, features)
