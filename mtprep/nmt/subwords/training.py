"""Training a sentencepiece model whose pieces are whole syllables.

Sentencepiece trains on a text in which each syllable is one character. Its pieces are then mapped
back to syllables, and scored so that sentencepiece keeps those syllables whole in ordinary text.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched, repeat
from typing import NamedTuple

from sentencepiece import SentencePieceTrainer

from mtprep.errors import MtprepError
from mtprep.factors import SEPARATOR
from mtprep.nmt.subwords.settings import SubwordSettings
from mtprep.nmt.subwords.spelling import compute_merge_priorities, rank_constituents
from mtprep.nmt.subwords.storage import (
    BYTE_PIECES,
    CONTROL_PIECES,
    FIRST_TEXT_ID,
    build_model_proto,
    read_scores,
)
from mtprep.nmt.subwords.units import SPACE_MARK, mark_fragments, split_into_units
from mtprep.text import MYANMAR

# CJK ideographs replace syllables, since sentencepiece treats them as one non-Latin script.
_PLACEHOLDER_CODES = range(0x20000, 0x2A6D0)
_MYANMAR_CHARACTER = re.compile(f"[{MYANMAR}]")
# These are always encoded as bytes. Sentencepiece's trainer reserves U+2585.
_RESERVED_CHARACTERS = f"{SEPARATOR}{SPACE_MARK}\u2585"
# Long lines are passed to the trainer in chunks, split before a space if there is one.
_MAX_CHUNK_LENGTH = 1000
_CHUNK = re.compile(rf".{{1,{_MAX_CHUNK_LENGTH}}}(?= |$)|.{{1,{_MAX_CHUNK_LENGTH}}}", re.MULTILINE)
_LINE_BATCH_SIZE = 2000
# Far below any path through whole syllables, so unigram splits only unknown syllables.
_FALLBACK_SCORE = -250.0
# The maximum fraction of the vocabulary for each type of piece.
_CHARACTER_FRACTION, _CONSTITUENT_FRACTION, _SYLLABLE_FRACTION = 0.5, 0.13, 0.6
_MAX_CONSTITUENTS = 80


class _Alphabet(NamedTuple):
    """The trainer merges `units`. Other units fall back to `constituents` and `characters`."""

    units: list[str]
    characters: list[str]
    constituents: list[str]


def _iterate_unit_batches(lines: Sequence[str], include_space: bool) -> Iterator[list[str]]:
    for batch in batched(lines, _LINE_BATCH_SIZE):
        yield split_into_units("".join(f" {line}\n" for line in batch if line), include_space)


def _select_characters(counts: Mapping[str, int], capacity: int) -> list[str]:
    character_counts: Counter[str] = Counter()
    for unit, count in counts.items():
        for character in unit:
            character_counts[character] += count
    # A rare ASCII character needs no entry, since its byte is already a single piece.
    count_threshold = character_counts.total() / capacity / 100
    candidates = [
        character
        for character, count in character_counts.most_common()
        if character.isprintable() and character not in f" {_RESERVED_CHARACTERS}"
        if count > count_threshold or not character.isascii()
    ]
    max_characters = min(int(capacity * _CHARACTER_FRACTION), len(_PLACEHOLDER_CODES) // 2)
    return [" ", *candidates][:max_characters]


def _select_alphabet(counts: Counter[str], capacity: int) -> _Alphabet:
    """Select the base pieces by their `counts`, leaving some of `capacity` for merged pieces."""
    characters = _select_characters(counts, capacity)
    units = [unit for unit, _ in counts.most_common()]
    complete_units = [
        unit
        for unit, is_fragment in zip(units, mark_fragments(units), strict=True)
        if not is_fragment
    ]
    syllables = [unit for unit in complete_units if len(unit) > 1 and unit.isprintable()]
    # Other languages need capacity too. One syllable is weighted as three Latin letters.
    myanmar_weight = 3 * sum(
        count for unit, count in counts.items() if _MYANMAR_CHARACTER.search(unit)
    )
    latin_weight = sum(count for unit, count in counts.items() if unit.isalpha() and unit.isascii())
    remaining = capacity - len(characters)
    quota = int(
        remaining * _SYLLABLE_FRACTION * myanmar_weight / (myanmar_weight + latin_weight + 1)
    )
    max_syllables = min(quota, len(_PLACEHOLDER_CODES) // 2)
    # Unseen syllables resemble the rare ones, so each selected syllable counts only once.
    fallback_counts = {
        syllable: counts[syllable] if rank >= max_syllables else 1
        for rank, syllable in enumerate(syllables)
    }
    max_constituents = min(int(remaining * _CONSTITUENT_FRACTION), _MAX_CONSTITUENTS)
    selected_syllables = set(syllables[:max_syllables])
    standalone = set(complete_units).intersection(characters)
    constituents = [
        text for text in rank_constituents(fallback_counts) if text not in selected_syllables
    ]
    return _Alphabet(
        [
            *(character for character in characters if character in standalone),
            *syllables[:max_syllables],
        ],
        [character for character in characters if character not in standalone],
        constituents[:max_constituents],
    )


def _assign_placeholders(units: Sequence[str]) -> dict[str, str]:
    """Map each of `units` to one character. Most map to themselves, which keeps their script."""
    return {
        unit: chr(code)
        if _MYANMAR_CHARACTER.search(unit) or ord(unit) >= _PLACEHOLDER_CODES.start
        else unit
        for unit, code in zip(units, _PLACEHOLDER_CODES, strict=False)
    }


def _train_piece_scores(
    lines: Sequence[str], units: Sequence[str], size: int, settings: SubwordSettings
) -> dict[str, float]:
    """Train on `lines`, and return scores for up to `size` pieces: `units` and their merges."""
    placeholders = _assign_placeholders(units)
    chunks = [
        chunk
        for batch in _iterate_unit_batches(lines, settings.input == "syllables")
        for chunk in _CHUNK.findall("".join(map(placeholders.get, batch, repeat("\n"))))
    ]
    if not any(map(str.strip, chunks)):
        return dict.fromkeys(units, 0.0)
    model_buffer = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(chunks),
        model_writer=model_buffer,
        model_type=settings.algorithm,
        vocab_size=size + 1,  # Sentencepiece always adds <unk>.
        bos_id=-1,
        eos_id=-1,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        # In tokenised input, punctuation is separate, and &apos;s may be a single piece.
        split_by_unicode_script=settings.input != "words",
        num_threads=1,  # The result depends on the thread count.
        minloglevel=2,
    )
    units_by_code = {ord(code): unit for unit, code in placeholders.items()}
    units_by_code[ord(SPACE_MARK)] = " "
    scores = read_scores(model_buffer.getvalue())
    return {piece.translate(units_by_code): score for piece, score in scores.items()}


def train_model_proto(lines: Sequence[str], settings: SubwordSettings) -> bytes:
    """Return a serialised sentencepiece model trained on normalised `lines` with `settings`."""
    if not any(map(str.strip, lines)):
        raise MtprepError("there is no text to learn subwords from")
    counts: Counter[str] = Counter()
    for batch in _iterate_unit_batches(lines, settings.input == "syllables"):
        counts.update(batch)
    capacity = settings.size - FIRST_TEXT_ID
    units, characters, constituents = _select_alphabet(counts, capacity)
    scores = _train_piece_scores(
        lines, units, capacity - len(characters) - len(constituents), settings
    )
    for name in (*CONTROL_PIECES, *BYTE_PIECES):
        scores.pop(name, None)
    scores |= dict.fromkeys([*constituents, *characters], _FALLBACK_SCORE)
    if settings.algorithm == "unigram":
        return build_model_proto("unigram", scores)
    # Trained merges score at most 0, so they apply only after all syllables are built.
    priorities = compute_merge_priorities(units, constituents)
    unused_pieces = [
        (piece, priority) for piece, priority in priorities.items() if piece not in scores
    ]
    scores = {piece: priorities.get(piece, score) for piece, score in scores.items()}
    return build_model_proto("bpe", scores, unused_pieces)
