"""Build the model of the heuristic filters: MTPREP_DATA=... python models/build_fluency.py

`fluency.md` describes the model and credits its data.
"""

import math
import os
import random
import re
from collections import Counter
from functools import reduce
from itertools import pairwise
from pathlib import Path

import numpy as np

from mtprep.files.bundle import save_bundle
from mtprep.filtering.heuristics import fluency
from mtprep.filtering.heuristics.fluency import ALPHABET_SIZE, LETTER_ORDER, UNITS_PER_NAT
from mtprep.filtering.heuristics.skeletons import (
    CODE_MASK,
    SENTENCE_START,
    TOKEN_START,
    build_myanmar_skeletons,
)
from mtprep.kernels.hashing import combine_hash
from mtprep.text.zawgyi.conversion import convert_to_unicode

CORPORA = ["xnli/train", "medical/train", "android/train", "tatoeba/train", "bible/train"]
MONOLINGUAL = ["mono/mynews.txt", "mono/wiki.txt", "mypos/train.txt", "mypos/untagged.txt"]
NAMES = "lexicon/transliterations.tsv"
WORD_LIST, MIN_WORD_COUNT = "mono/word-counts.txt", 5
DISCOUNT = 0.8
MIN_SYLLABLE_COUNT = 2
# The bounds limit the effect of one name, typo or unusual phrase. All are in nats.
WORD_BOUNDS, SYLLABLE_BOUNDS, BIGRAM_BOUNDS = (-3, 3), (-5, 1.5), (-1.5, 3)
GARBLED_SAMPLE_STEP = 4
BURMESE_CHARACTERS = [chr(code) for code in range(0x1000, 0x1040)]


def quantize_log_odds(log_odds, bounds):
    return np.round(UNITS_PER_NAT * np.clip(log_odds, *bounds)).astype(np.int8)


def hash_text(text: str) -> int:
    return reduce(combine_hash, map(ord, text), 0)


def build_hash_table(log_odds: dict[int, float], bounds: tuple[float, float]) -> np.ndarray:
    table = np.zeros(1 << (len(log_odds) * 3 // 2).bit_length(), np.int32)
    values = quantize_log_odds(list(log_odds.values()), bounds).tolist()
    for digest, value in zip(log_odds, values, strict=True):
        fluency.insert_value(table, digest, value)
    return table


def estimate_english(lines: list[str]) -> dict[str, np.ndarray]:
    """Estimate word unigrams, and letter n-grams with Witten-Bell smoothing."""
    word_counts = Counter(re.findall(r"\b[a-z]{2,}\b", "\n".join(lines).lower()))
    symbols = {word: [ord(letter) - ord("a") + 1 for letter in word] + [0] for word in word_counts}
    counts = np.zeros((ALPHABET_SIZE,) * LETTER_ORDER)
    for word, count in word_counts.items():
        padded = [0] * (LETTER_ORDER - 1) + symbols[word]
        for start in range(len(word) + 1):
            counts[tuple(padded[start : start + LETTER_ORDER])] += math.sqrt(count)
    unigrams = probabilities = counts.reshape(-1, ALPHABET_SIZE).sum(0) / counts.sum()
    for order in range(2, LETTER_ORDER + 1):
        order_counts = counts.sum(tuple(range(LETTER_ORDER - order)))
        weights = 3 * (order_counts > 0).sum(-1, keepdims=True) + 1
        totals = order_counts.sum(-1, keepdims=True) + weights
        probabilities = (order_counts + weights * probabilities) / totals
    total = word_counts.total()
    word_log_odds = {
        hash_text(word): math.log(count / total) - np.log(unigrams[symbols[word]]).sum() - 1
        for word, count in word_counts.items()
    }
    return {
        "words": build_hash_table(word_log_odds, WORD_BOUNDS),
        "letter_ngrams": quantize_log_odds(np.log(probabilities / unigrams), (-8, 8)).ravel(),
    }


def split_syllables(lines: list[str]) -> list[list[str]]:
    """Return the runs of Myanmar syllables in `lines`, as the scorer divides them."""
    elements = build_myanmar_skeletons(lines).values.tolist()
    text = "".join(
        "\n" * (element >= SENTENCE_START)
        + " " * bool(element & TOKEN_START)
        + chr(element & CODE_MASK)
        for element in elements
    )
    return [run.split() for run in re.findall("[\u1000-\u109f ]+", text)]


def garble_lines(lines: list[str]) -> list[str]:
    """Return `lines` after a wrong Zawgyi conversion, shuffled, and replaced by random letters."""
    rng = random.Random(0)
    converted = list(map(convert_to_unicode, lines))
    shuffled = ["".join(rng.sample(line, len(line))) for line in lines[::2]]
    randomized = ["".join(rng.choices(BURMESE_CHARACTERS, k=len(line))) for line in lines[::8]]
    consonants = ["".join(rng.choices(BURMESE_CHARACTERS[:34], k=len(line))) for line in lines[::8]]
    return converted + shuffled + randomized + consonants


def estimate_myanmar(lines: list[str]) -> dict[str, np.ndarray]:
    """Estimate syllable log-odds, and bigrams with absolute discounting."""
    runs = split_syllables(lines)
    counts = Counter(syllable for run in runs for syllable in run)
    garbled_runs = split_syllables(garble_lines(lines[::GARBLED_SAMPLE_STEP]))
    garbled_counts = Counter(syllable for run in garbled_runs for syllable in run)
    total, garbled_total = counts.total(), garbled_counts.total()
    hashes = {syllable: hash_text(syllable) for syllable in counts}
    syllable_log_odds = {
        hashes[syllable]: math.log(count / total * garbled_total / (garbled_counts[syllable] + 1))
        for syllable, count in counts.items()
        if count >= MIN_SYLLABLE_COUNT
    }
    bigram_counts = Counter(bigram for run in runs for bigram in pairwise(run))
    context_counts, type_counts = Counter(), Counter()
    for (first, _), count in bigram_counts.items():
        context_counts[first] += count
        type_counts[first] += 1
    backoffs = {first: DISCOUNT * type_counts[first] / n for first, n in context_counts.items()}
    bigram_log_odds = {
        fluency.hash_bigram(hashes[first], hashes[second]): math.log(
            (count - DISCOUNT) / context_counts[first] * total / counts[second] + backoffs[first]
        )
        for (first, second), count in bigram_counts.items()
    }
    backoff_log_odds = {hashes[first]: math.log(weight) for first, weight in backoffs.items()}
    return {
        "syllables": build_hash_table(syllable_log_odds, SYLLABLE_BOUNDS),
        "bigrams": build_hash_table(bigram_log_odds, BIGRAM_BOUNDS),
        "backoffs": build_hash_table(backoff_log_odds, BIGRAM_BOUNDS),
    }


def build_model() -> None:
    def read_lines(*names: str) -> list[str]:
        paths = [Path(os.environ["MTPREP_DATA"], name) for name in names]
        return [line for path in paths for line in path.read_text("utf-8").split("\n")]

    myanmar = read_lines(*(f"{name}.my" for name in CORPORA))
    # Remove the tags of myPOS, and the English column of the names.
    myanmar += [re.sub(r"/[a-z]+\|?|.*\t", "", line) for line in read_lines(*MONOLINGUAL, NAMES)]
    entries = (re.fullmatch(r"(.+)\s([0-9]+)", line) for line in read_lines(WORD_LIST))
    myanmar += [entry[1] for entry in entries if entry and int(entry[2]) >= MIN_WORD_COUNT]
    arrays = estimate_english(read_lines(*(f"{name}.en" for name in CORPORA)))
    arrays |= estimate_myanmar(myanmar)
    info = {"licence": "CC BY-NC-SA 4.0", "data": [*CORPORA, *MONOLINGUAL, NAMES, WORD_LIST]}
    path = Path(__file__).with_name(fluency.MODEL_NAME)
    save_bundle(path, fluency.MODEL_TYPE, fluency.MODEL_VERSION, (info, arrays))


if __name__ == "__main__":
    build_model()
