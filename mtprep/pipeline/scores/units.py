"""Tokenising hypotheses and references identically, into the units that are scored."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import batched, chain
from typing import NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.files import compute_file_digest, join_lines, split_lines
from mtprep.metrics.wat import segment_wat_units
from mtprep.pipeline.scores.documents import Document
from mtprep.text import MAIN_BLOCK
from mtprep.text.characters import encode_code_points
from mtprep.text.forms.entities import restore_raw_text
from mtprep.text.normalization.accents import compose_accents
from mtprep.text.normalization.spelling import SpaceMode, canonicalize_text
from mtprep.text.syllables import insert_syllable_spaces

STANDARD_UNIT = "13a"

_MYANMAR_BLOCK = list(map(chr, MAIN_BLOCK))
# The threshold is low because Myanmar has fewer letters per word than English, and often
# includes names in Latin script.
_MIN_MYANMAR_FRACTION = 0.2
_LINE_BATCH_SIZE = 2000


class Unit(NamedTuple):
    """A unit's name in the signature, and the function that tokenises a batch of lines."""

    name: str
    split_batch: Callable[[list[str]], list[str]]

    def tokenize_lines(self, lines: Sequence[str]) -> list[str]:
        """Return `lines` with spaces between the units."""
        return list(chain.from_iterable(map(self.split_batch, _batch_lines(lines))))


def _batch_lines(lines: Sequence[str]) -> Iterator[list[str]]:
    return map(list, batched(lines, _LINE_BATCH_SIZE))


def _apply_to_text(function: Callable[[str], str]) -> Callable[[list[str]], list[str]]:
    return lambda lines: split_lines(function(join_lines(lines)))


def _apply_per_line(function: Callable[[str], str]) -> Callable[[list[str]], list[str]]:
    return lambda lines: list(map(function, lines))


def _remove_spaces(text: str) -> str:
    """Remove spaces and normalise spelling, after decoding the Moses escapes of decoder output."""
    return canonicalize_text(restore_raw_text(text), SpaceMode.DROP)


def restore_lines(lines: Sequence[str]) -> list[str]:
    """Return `lines` with entities decoded and accents composed: the input of the 13a scores."""
    return list(map(compose_accents, split_lines(restore_raw_text(join_lines(lines)))))


def _apply_per_unspaced_line(function: Callable[[str], str]) -> Callable[[list[str]], list[str]]:
    return lambda lines: list(map(function, _apply_to_text(_remove_spaces)(lines)))


def _create_word_unit() -> Unit:
    from mtprep.tagging.tagger import get_default_model_path, load_tagger

    tagger = load_tagger()
    split = _apply_to_text(
        lambda text: tagger.render(_remove_spaces(text), "words", zawgyi=False).decode()
    )
    return Unit(f"word-{compute_file_digest(get_default_model_path())[:8]}", split)


def is_myanmar(reference: Document) -> bool:
    """Return whether `reference` is in Myanmar script. Raise MtprepError if it is blank."""
    counts: Counter[str] = Counter()
    for batch in _batch_lines(reference.lines):
        histogram = np.bincount(encode_code_points("".join(batch)))
        code_points = np.flatnonzero(histogram).tolist()
        counts.update({chr(code_point): int(histogram[code_point]) for code_point in code_points})
    if all(map(str.isspace, counts)):
        raise MtprepError("has no text to score against", reference.name)
    myanmar_count = sum(counts.pop(character, 0) for character in _MYANMAR_BLOCK)
    other_count = sum(count for character, count in counts.items() if character.isalpha())
    return myanmar_count > _MIN_MYANMAR_FRACTION * (myanmar_count + other_count)


def select_unit(name: str, references: Sequence[Document]) -> Unit:
    """Return the unit `name`, or 13a if it is specific to Myanmar and `references` are not."""
    names_by_script = {is_myanmar(reference): reference.name for reference in references}
    if name == "none":
        return Unit(name, list)
    if len(names_by_script) > 1:
        raise MtprepError(f"is not Myanmar, but {names_by_script[True]} is", names_by_script[False])
    if name == "char":
        return Unit(name, _apply_per_unspaced_line(" ".join))
    if False in names_by_script:
        from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

        split = _apply_per_line(Tokenizer13a())  # type: ignore[no-untyped-call]
        return Unit(STANDARD_UNIT, lambda lines: split(restore_lines(lines)))
    if name == "word":
        return _create_word_unit()
    if name == "wat":
        return Unit(name, _apply_per_unspaced_line(segment_wat_units))
    return Unit(
        name,
        _apply_to_text(lambda text: insert_syllable_spaces(_remove_spaces(text), zawgyi=False)),
    )
