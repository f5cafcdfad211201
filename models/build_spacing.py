"""Build the phrase spacing model: MTPREP_DATA=... python models/build_spacing.py

`spacing.md` describes the model and credits its data. This script needs scikit-learn.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

import mtprep
from mtprep.files.bundle import save_bundle
from mtprep.files.reading import read_lines
from mtprep.text import phrase_spacing
from mtprep.text.joining import detokenize_myanmar
from mtprep.text.phrase_spacing import CONTEXT_OFFSETS, UNITS_PER_NAT, list_word_features
from mtprep.text.scripts import has_myanmar_letter

TEXTS = [
    "xnli/train.my",
    "android/train.my",
    "storybooks/train.my",
    "tatoeba/train.my",
    "mono/wiki.txt",
]
TAGGED_TEXT = "mypos/train.txt"
PARTICLE_TAGS = ("part", "ppm")
MIN_PARTICLE_COUNT = 3
# Particles that attach to the next word, and conjunctions that attach to the preceding one.
PREFIXES = ["မ", "အ", "တ", "ခပ်"]
CLAUSE_SUFFIXES = "ပြီး လျှင် ရင် သော်လည်း ပေမဲ့ ပေမယ့် သဖြင့် သောကြောင့် လို့ ကာ လျက် ရန် ဖို့ အောင် စဉ် နှင့် နဲ့"
FEATURE_COUNT = 2800
REGULARIZATION = 1 / 0.3


def label_words(line: str) -> tuple[list[str], list[bool]]:
    """Return the words of `line`, and whether a space follows each. The tagger sees no spaces."""
    chunks = mtprep.normalize(line, zawgyi=False).split()
    words = mtprep.segment(detokenize_myanmar(" ".join(chunks)), zawgyi=False)
    if "".join(words) != "".join(chunks):
        return [], []
    space_offsets = set(accumulate(map(len, chunks)))
    return words, [offset in space_offsets for offset in accumulate(map(len, words))]


def collect_examples(lines: Iterable[str]) -> tuple[list[dict[str, int]], list[bool]]:
    """Return the features and the label of each gap between two Myanmar words in `lines`."""
    examples, labels = [], []
    for words, has_spaces in map(label_words, lines):
        features = list(map(list_word_features, ["", *words, ""]))
        for index, pair in enumerate(pairwise(words)):
            if all(map(has_myanmar_letter, pair)):
                examples.append(
                    {
                        f"{column}{feature}": 1
                        for column, offset in enumerate(CONTEXT_OFFSETS)
                        for feature in features[index + 1 + offset]
                    }
                )
                labels.append(has_spaces[index])
    return examples, labels


def fit_weights(examples: list[dict[str, int]], labels: list[bool]) -> tuple[list[str], Any, float]:
    """Return the most frequent word features, their weights by context offset, and the bias."""
    counts = Counter(name[1:] for example in examples for name in example)
    features = sorted(feature for feature, _ in counts.most_common(FEATURE_COUNT))
    names = [f"{column}{name}" for name in features for column in range(len(CONTEXT_OFFSETS))]
    vectorizer = DictVectorizer(sort=False).fit([dict.fromkeys(names, 1)])
    classifier = LogisticRegression(alpha=REGULARIZATION, max_iter=500)
    classifier.fit(vectorizer.transform(examples), labels)
    return features, classifier.coef_.reshape(len(features), -1), classifier.intercept_[0]


def find_particles(path: Path) -> list[str]:
    """Return the words of the myPOS file `path` that are usually particles or postpositions."""
    text = mtprep.normalize(path.read_text(encoding="utf-8"), zawgyi=False)
    tokens = re.findall(r"([^\s|/]+)/([a-z]+)", text)
    word_counts = Counter(word for word, _ in tokens)
    particle_counts = Counter(word for word, tag in tokens if tag in PARTICLE_TAGS)
    particles = {
        word
        for word, count in particle_counts.items()
        if count >= MIN_PARTICLE_COUNT and 2 * count > word_counts[word]
    }
    return sorted(particles.union(mtprep.normalize(CLAUSE_SUFFIXES).split()).difference(PREFIXES))


def encode_words(words: Iterable[str]) -> Any:
    return np.frombuffer(" ".join(words).encode("utf-16-le"), np.uint8)


def build_model() -> None:
    data_directory = Path(os.environ["MTPREP_DATA"])
    lines = (line for name in TEXTS for line in read_lines(data_directory / name))
    features, weights, bias = fit_weights(*collect_examples(lines))
    arrays = {
        "features": encode_words(features),
        "weights": (UNITS_PER_NAT * weights).round().clip(-127, 127).astype(np.int8),
        "particles": encode_words(find_particles(data_directory / TAGGED_TEXT)),
        "prefixes": encode_words(PREFIXES),
    }
    info = {
        "licence": "CC BY-NC-SA 4.0",
        "data": [*TEXTS, TAGGED_TEXT],
        "bias": round(UNITS_PER_NAT * bias),
    }
    path = Path(__file__).with_name(phrase_spacing.MODEL_NAME)
    save_bundle(path, phrase_spacing.MODEL_TYPE, phrase_spacing.MODEL_VERSION, (info, arrays))


if __name__ == "__main__":
    build_model()
