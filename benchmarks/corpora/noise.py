"""Injecting labelled noise into a clean parallel corpus."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtprep.corpus.parallel.pairs import PairReader, read_rows
from mtprep.text.syllables import insert_syllable_spaces

CLEAN = "clean"
STRETCH_LENGTHS = range(5, 41)
STRETCH_OFFSETS = (-3, -2, -1, -1, -1, 1, 1, 1, 2, 3)


class Corpus(NamedTuple):
    english: list[str]
    myanmar: list[str]

    def slice_pairs(self, start: int, end: int) -> Corpus:
        return Corpus(self.english[start:end], self.myanmar[start:end])


def read_corpus(prefix: Path) -> Corpus:
    """Read `prefix`.en and `prefix`.my as `prepare` does."""
    paths = (prefix.with_suffix(".en"), prefix.with_suffix(".my"))
    batches = list(PairReader(paths, read_rows(paths, None)).read_batches("en", None))
    return Corpus(*([line for batch in batches for line in batch[side]] for side in range(2)))


def truncate_sentence(sentence: str, is_myanmar: bool, rng: random.Random) -> str:
    """Return half of the words or syllables of `sentence`.

    It is the first half, the first half with the final punctuation, or the second half, in the
    ratio 2:1:1.
    """
    units = (insert_syllable_spaces(sentence, False) if is_myanmar else sentence).split()
    middle, variant = len(units) // 2, rng.randrange(4)
    if variant == 0:
        return " ".join(units[middle:])
    ending = sentence.rstrip()[-1:]
    return " ".join(units[:middle]) + (ending if variant == 1 and ending in ".!?။" else "")


def _shift_stretches(
    clean: Corpus, noisy: Corpus, labels: list[str], pair_count: int, rng: random.Random
) -> None:
    """Shift the Myanmar of separate stretches of `noisy`, with about `pair_count` pairs in all."""
    margin = max(STRETCH_OFFSETS)
    for _ in range(len(labels)):
        length, offset = rng.choice(STRETCH_LENGTHS), rng.choice(STRETCH_OFFSETS)
        if pair_count <= 0 or len(labels) <= length + 2 * margin:
            return
        start = rng.randrange(margin, len(labels) - length - margin)
        if set(labels[start - margin : start + length + margin]) == {CLEAN}:
            for index in range(start, start + length):
                noisy.myanmar[index], labels[index] = clean.myanmar[index + offset], "shifted"
            pair_count -= length


def inject_noise(
    clean: Corpus, fractions: Mapping[str, float], seed: int
) -> tuple[Corpus, np.ndarray]:
    """Return `clean` with some pairs replaced by noise, and the label of each pair.

    `fractions` has the fraction of pairs for each label:
    shifted: in a stretch of 5 to 40 pairs, the Myanmar is from 1 to 3 lines earlier or later.
    misaligned: the Myanmar is from a random line.
    truncated: half of one side is missing. Only pairs of at least four English words are selected.

    A pair that occurs anywhere in `clean` has the label CLEAN.
    """
    rng, size = random.Random(seed), len(clean.english)
    noisy, labels = Corpus(*map(list, clean)), [CLEAN] * size
    _shift_stretches(clean, noisy, labels, round(fractions.get("shifted", 0) * size), rng)

    def select_indices(label: str, candidates: Sequence[int]) -> list[int]:
        available = [index for index in candidates if labels[index] == CLEAN]
        indices = rng.sample(available, min(len(available), round(fractions.get(label, 0) * size)))
        for index in indices:
            labels[index] = label
        return indices

    for index in select_indices("misaligned", range(size)):
        noisy.myanmar[index] = rng.choice(clean.myanmar)
    long_indices = [index for index, line in enumerate(clean.english) if len(line.split()) > 3]
    for index in select_indices("truncated", long_indices):
        side = rng.randrange(2)
        noisy[side][index] = truncate_sentence(clean[side][index], side == 1, rng)
    clean_pairs = set(zip(*clean, strict=True))
    is_clean = [pair in clean_pairs for pair in zip(*noisy, strict=True)]
    return noisy, np.where(is_clean, CLEAN, labels)
