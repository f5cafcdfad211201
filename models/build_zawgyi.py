"""Build the model of the Zawgyi detector: MTPREP_DATA=... python models/build_zawgyi.py

`zawgyi.md` describes the model and credits its data.
"""

import math
import os
import re
from collections import Counter
from pathlib import Path

import numpy as np

from mtprep.files.bundle import save_bundle
from mtprep.text import MAIN_BLOCK
from mtprep.text.characters import encode_code_points
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.zawgyi import model
from mtprep.text.zawgyi.model import BOUNDARY, ORDER, SEPARATOR, UNITS_PER_NAT
from mtprep.text.zawgyi.screening import BOUNDARY_CLASS, CLASS_COUNT, TRIGRAM_CLASSES
from mtprep.text.zawgyi.synthesis import encode_zawgyi

TEXTS = [
    "xnli/train.my",
    "medical/train.my",
    "android/train.my",
    "mono/mynews.txt",
    "tatoeba/train.my",
]
NAMES = "lexicon/transliterations.tsv"
WORD_LIST = "mono/word-counts.txt"
MIN_WORD_COUNT = 3
MIN_NGRAM_COUNT = 5
DISCOUNT = 3
TRIGRAM_SMOOTHING = 5.0
# A canonical sequence, another spelling of it, and the relative frequency of that spelling.
TYPING_VARIANTS = [
    ("\u1037\u103a", "\u103a\u1037", 1.0),
    ("ဉ", "ဥ", 0.3),
    ("ဦ", "ဥ\u102e", 0.3),
    ("ဈ", "စ\u103b", 0.3),
    ("ဩ", "သ\u103c", 0.3),
    ("ဝ", "၀", 0.1),
    ("\u102d\u102f", "\u102f\u102d", 0.01),
]
# Many typists do not select the positional variants of these Zawgyi glyphs.
PLAIN_GLYPHS = str.maketrans("\u1094\u1095\u1033\u1034\u108f\u1090", "\u1037\u1037\u102f\u1030နရ")
CHUNK = re.compile("[\u1000-\u103f\u104c-\u109f]+")
# Excludes the Zawgyi and the typing errors of the corpora.
WELL_FORMED = re.compile(
    "(?:[က-အဣ-ဧဩဪဿ၌-၏](?:\u103a?\u1039[က-အ])?\u103a?\u103b?\u103c?\u103d?\u103e?\u1031?"
    "[\u102d\u102e\u1032]?[\u102f\u1030]?[\u102b\u102c]?\u1036?\u1037?\u103a?\u1038?)+"
)
STACK = re.compile(".[^\u103a]\u1039..?")
MIN_STACK_RATIO = 0.1
LOANWORD_ASAT = re.compile("(?<=က)\u103a(?=ဆီ(?!း))")


def filter_chunks(counts: Counter[str]) -> Counter[str]:
    """Keep the well-formed chunks whose stacks are not much rarer than the spelling with asat."""
    counts = Counter(
        {chunk: count for chunk, count in counts.items() if WELL_FORMED.fullmatch(chunk)}
    )
    _, _, _, *ngram_counts = count_ngrams(counts)

    def is_attested(stack: str) -> bool:
        table = ngram_counts[len(stack) - 4]
        return table[stack] >= MIN_STACK_RATIO * table[stack.replace("\u1039", "\u103a")]

    return Counter(
        {
            chunk: count
            for chunk, count in counts.items()
            if all(map(is_attested, STACK.findall(BOUNDARY + chunk)))
        }
    )


def add_typing_variants(chunk_counts: Counter[str]) -> Counter[str]:
    """Return `chunk_counts` with common non-canonical spellings, which screening also receives."""
    counts = chunk_counts.copy()
    for canonical, variant, ratio in TYPING_VARIANTS:
        for chunk, count in chunk_counts.items():
            if canonical in chunk:
                counts[chunk.replace(canonical, variant)] += ratio * count
    return counts


def count_chunks(data_directory: Path) -> Counter[str]:
    """Count the runs of Burmese letters in the training data, in canonical spelling."""

    def read_text(name: str) -> str:
        return canonicalize_text((data_directory / name).read_text("utf-8"))

    counts = Counter(CHUNK.findall(read_text(NAMES).replace(" ", "")))
    for text in map(read_text, TEXTS):
        counts.update(CHUNK.findall(text) + CHUNK.findall(text.replace(" ", "")))
    for line in read_text(WORD_LIST).splitlines():
        if (match := re.search("[0-9]+$", line)) and int(match[0]) >= MIN_WORD_COUNT:
            for chunk in CHUNK.findall(line):
                counts[chunk] += math.isqrt(int(match[0]))
    counts = filter_chunks(counts)
    # Loanwords with "xi" are also spelled with a stack, which the training data lacks.
    return counts + Counter(
        {
            variant: count
            for chunk, count in counts.items()
            if (variant := LOANWORD_ASAT.sub("\u1039", chunk)) != chunk
        }
    )


def count_ngrams(chunk_counts: Counter[str], max_count: float = math.inf) -> list[Counter[str]]:
    """Return the counts of the n-grams of each length from 1 to ORDER.

    An n-gram adds at most `max_count` to the count of its suffix, as in Kneser-Ney smoothing.
    """
    counts: list[Counter[str]] = [Counter() for _ in range(ORDER)]
    for chunk, count in chunk_counts.items():
        padded = BOUNDARY + chunk + BOUNDARY
        for end in range(2, len(padded) + 1):
            ngram = padded[max(end - ORDER, 0) : end]
            counts[len(ngram) - 1][ngram] += count
    for length in range(ORDER - 1, 0, -1):
        for ngram, count in counts[length].items():
            counts[length - 1][ngram[1:]] += min(count, max_count)
    return counts


def estimate_language_model(chunk_counts: Counter[str]) -> dict[str, np.ndarray]:
    """Estimate a character model by interpolated absolute discounting, with count pruning."""
    probabilities, backoffs = {"": 1 / len(MAIN_BLOCK)}, {}
    for counts in count_ngrams(chunk_counts, MIN_NGRAM_COUNT):
        totals, retained = Counter(), Counter()
        frequent_counts = {
            ngram: count for ngram, count in counts.items() if count >= MIN_NGRAM_COUNT
        }
        for ngram, count in counts.items():
            totals[ngram[:-1]] += count
        for ngram, count in frequent_counts.items():
            retained[ngram[:-1]] += count - DISCOUNT
        backoffs |= {context: 1 - mass / totals[context] for context, mass in retained.items()}
        for ngram, count in frequent_counts.items():
            lower_order = backoffs[ngram[:-1]] * probabilities[ngram[1:]]
            probabilities[ngram] = (count - DISCOUNT) / totals[ngram[:-1]] + lower_order
    ngrams = sorted(filter(None, probabilities))

    def quantize_costs(values: dict[str, float]) -> np.ndarray:
        costs = -UNITS_PER_NAT * np.log([values.get(ngram, 1.0) for ngram in ngrams])
        return costs.round().clip(0, 255).astype(np.uint8)

    return {
        "ngrams": (encode_code_points(SEPARATOR.join(ngrams)) - MAIN_BLOCK.start).astype(np.uint8),
        "costs": quantize_costs(probabilities),
        "backoffs": quantize_costs(backoffs),
    }


def estimate_trigrams(chunks: list[str], chunk_counts: list[float]) -> np.ndarray:
    """Return the log-probability of each class after two others, as a flat array."""
    padded = [BOUNDARY + chunk + BOUNDARY for chunk in chunks]
    classes = TRIGRAM_CLASSES[encode_code_points("".join(padded)) - MAIN_BLOCK.start]
    counts = np.zeros((CLASS_COUNT,) * 3)
    weights = np.repeat(chunk_counts, list(map(len, padded)))
    np.add.at(counts, (classes[:-2], classes[1:-1], classes[2:]), weights[2:])
    probabilities = np.full(CLASS_COUNT, 1 / CLASS_COUNT)
    for order_counts in (counts.sum((0, 1)), counts.sum(0), counts):
        totals = order_counts.sum(-1, keepdims=True) + TRIGRAM_SMOOTHING
        probabilities = (order_counts + TRIGRAM_SMOOTHING * probabilities) / totals
    # The first character of a chunk is independent of the previous chunk.
    probabilities[:, BOUNDARY_CLASS] = probabilities[BOUNDARY_CLASS, BOUNDARY_CLASS]
    probabilities[:, BOUNDARY_CLASS, BOUNDARY_CLASS] = 1
    return np.log(probabilities).ravel()


def build_model() -> None:
    chunk_counts = count_chunks(Path(os.environ["MTPREP_DATA"]))
    variant_counts = add_typing_variants(chunk_counts)
    chunks, counts = list(variant_counts), list(variant_counts.values())
    zawgyi_chunks = list(map(encode_zawgyi, chunks))
    zawgyi_chunks += [chunk.translate(PLAIN_GLYPHS) for chunk in zawgyi_chunks]
    log_odds = estimate_trigrams(zawgyi_chunks, counts * 2) - estimate_trigrams(chunks, counts)
    arrays = estimate_language_model(chunk_counts)
    arrays["trigram_log_odds"] = (UNITS_PER_NAT * log_odds).round().clip(-127, 127).astype(np.int8)
    info = {"licence": "CC BY-NC-SA 4.0", "data": [*TEXTS, NAMES, WORD_LIST]}
    path = Path(__file__).with_name(model.MODEL_NAME)
    save_bundle(path, model.MODEL_TYPE, model.MODEL_VERSION, (info, arrays))


if __name__ == "__main__":
    build_model()
