"""Normalising input text: Zawgyi conversion, then canonical spelling.

All higher layers receive text in this form.
"""

import numpy as np

from mtprep.text.characters import Characters, decode_code_points, encode_code_points
from mtprep.text.normalization.spelling import NormalizedText, SpaceMode, normalize_characters
from mtprep.text.zawgyi import ZawgyiMode
from mtprep.text.zawgyi.conversion import Span, convert_spans, find_origins
from mtprep.text.zawgyi.detection import detect_spans
from mtprep.text.zawgyi.screening import has_changed_candidate

_MAX_CONVERSIONS = 10


def _convert_and_normalize(text: str, spans: list[Span], spaces: SpaceMode) -> NormalizedText:
    converted = normalize_characters(encode_code_points(convert_spans(text, spans)), int(spaces))
    origins = find_origins(text, spans)[converted.origins[: converted.length + 1]]
    return converted._replace(origins=origins)


def _convert_to_fixed_point(result: NormalizedText, spaces: SpaceMode) -> NormalizedText:
    """Convert `result` until no Zawgyi is detected, so that normalisation is idempotent.

    Only random characters, doubly encoded text and borderline lines need
    a further conversion.
    """
    for _ in range(_MAX_CONVERSIONS):
        characters = result.characters[: result.length]
        if not (spans := detect_spans(characters)):
            break
        reconverted = _convert_and_normalize(decode_code_points(characters), spans, spaces)
        if np.array_equal(reconverted.characters[: reconverted.length], characters):
            break
        result = reconverted._replace(origins=result.origins[reconverted.origins])
    return result


def _should_detect_again(source: Characters, result: NormalizedText, zawgyi: ZawgyiMode) -> bool:
    """Whether `result` may have Zawgyi that was not detected in `source`."""
    characters = result.characters[: result.length]
    if zawgyi is None:
        return characters.tobytes() != source.tobytes()
    if zawgyi == "unchanged":  # The other lines were examined with the context of their file.
        return has_changed_candidate(source, characters, result.origins)
    return zawgyi == "converted"


def normalize_with_origins(
    text: str, spaces: SpaceMode, zawgyi: ZawgyiMode
) -> tuple[Characters, NormalizedText]:
    """Return the code points of `text`, and its canonical form with the offset of each character.

    `spaces` selects the handling of spaces, and `zawgyi` is as for `normalize`.
    """
    source = encode_code_points(text)
    if zawgyi is None:
        spans = detect_spans(source)
    else:
        spans = [(0, len(text))] if zawgyi and not isinstance(zawgyi, str) else []
    result = (
        _convert_and_normalize(text, spans, spaces)
        if spans
        else normalize_characters(source, int(spaces))
    )
    if _should_detect_again(source, result, zawgyi):
        result = _convert_to_fixed_point(result, spaces)
    return source, result


def normalize(text: str, *, zawgyi: ZawgyiMode = None) -> str:
    """Return `text` as Unicode in canonical spelling, with the same number of lines.

    `zawgyi=True` converts all of it from Zawgyi, and False none. By default, Zawgyi is detected.
    """
    _, result = normalize_with_origins(text, SpaceMode.KEEP, zawgyi)
    return decode_code_points(result.characters[: result.length])
