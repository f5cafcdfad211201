"""Build the adequacy model: MTPREP_DATA=... python -m models.build_adequacy

`adequacy.md` describes the model and credits its data. The network is trained on features from
lexicons that leave out the corpus being scored, so it learns how evidence looks in a new domain.
"""

import os
import random
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.corpora.noise import CLEAN, Corpus, inject_noise, read_corpus
from mtprep.filtering.adequacy.lexical.adaptation import adapt_scorer, assign_folds
from mtprep.filtering.adequacy.lexical.classifier import (
    ALIGNED,
    HIDDEN_SIZE,
    MISALIGNED,
    TRUNCATED,
    Network,
    PairScorer,
)
from mtprep.filtering.adequacy.lexical.encoding import EncodedPairs, concatenate_pairs, encode_pairs
from mtprep.filtering.adequacy.lexical.estimation import (
    Pruning,
    TrainingPairs,
    estimate_counts,
    select_trainable_pairs,
)
from mtprep.filtering.adequacy.lexical.features import (
    DENSE_FEATURE_COUNT,
    SPARSE_FEATURE_COUNT,
    allocate_features,
    extract_features,
)
from mtprep.filtering.adequacy.lexical.lexicon import LinkCounts, build_lexicon, create_empty_counts
from mtprep.filtering.adequacy.lexical.model import MODEL_NAME, AdequacyModel, save_model
from mtprep.kernels.jit import kernel

# The weight of a pair of each corpus in the lexicon, and the number of its pairs that each round
# of `generate_examples` uses.
CORPORA = {
    "xnli/train": (1.0, 12_000),
    "books/train": (1.0, 9000),
    "bible/train": (0.3, 5000),
    "medical/train": (0.7, 6000),
    "massive/train": (0.7, 5000),
    "android/train": (1.0, 5000),
    "school/train": (0.5, 2000),
    "storybooks/train": (1.0, 1000),
    "tatoeba/train": (1.0, 400),
    "lexicon/cldr.tsv": (2.0, 2500),
    "lexicon/transliterations.tsv": (1.0, 1500),
    "lexicon/burmese-names.tsv": (0.3, 500),
}
# One for each step of EM. A link that is pruned early rarely returns, so only the last is strict.
PRUNING_SCHEDULE = [*[Pruning(1.0, 0.001, 400)] * 3, Pruning(1.5, 0.005, 96)]
EPOCH_COUNT = 18
SAMPLE_SIZES = (300, 1000, 1000, 3000, 8000)
PARAGRAPH_SIZES = ((1, 2, 2, 3), (1, 2, 2, 3), (1, 2, 3, 4, 8), (2, 4, 8, 16, 32))
LABELS = {CLEAN: ALIGNED, "misaligned": MISALIGNED, "shifted": MISALIGNED, "truncated": TRUNCATED}


class Examples(NamedTuple):
    features: sparse.csr_array
    labels: np.ndarray
    weights: np.ndarray


def read_corpora(data_directory: Path) -> dict[str, Corpus]:
    corpora = {}
    for name in CORPORA:
        if name.endswith(".tsv"):
            lines = (data_directory / name).read_text("utf-8").splitlines()
            rows = [line.split("\t") for line in lines]
            corpora[name] = Corpus([row[0] for row in rows], [row[1] for row in rows])
        else:
            corpora[name] = read_corpus(data_directory / name)
    return corpora


def encode_distinct_pairs(corpus: Corpus) -> EncodedPairs:
    pairs = encode_pairs(*zip(*dict.fromkeys(zip(*corpus, strict=True)), strict=True))
    return pairs.take_pairs(np.flatnonzero(select_trainable_pairs(pairs)))


def train_links(corpora: Mapping[str, EncodedPairs]) -> LinkCounts:
    """Return the link counts of `corpora`, with one step for each of PRUNING_SCHEDULE."""
    pairs = concatenate_pairs(list(corpora.values()))
    weights = np.repeat(
        np.float32([CORPORA[name][0] for name in corpora]),
        [corpus.pair_count for corpus in corpora.values()],
    )
    training = TrainingPairs(pairs, weights, np.ones(pairs.pair_count, np.int64), 1)
    links = create_empty_counts()
    for pruning in PRUNING_SCHEDULE:
        links = estimate_counts(links, build_lexicon(links), 0.0, training, pruning, pairs.english)
    return links


def train_held_out_links(corpora: Mapping[str, EncodedPairs]) -> dict[str, LinkCounts]:
    """Return, for each of `corpora`, the link counts of all the others."""
    return {
        held_out: train_links({name: corpora[name] for name in corpora if name != held_out})
        for held_out in corpora
    }


@kernel
def fill_features(scorer, pairs, folds, features, output):
    english, myanmar = pairs
    for pair in range(len(output)):
        count, value = extract_features(
            scorer.lexicon,
            scorer.profile,
            folds[pair],
            english.values[english.starts[pair] : english.starts[pair + 1]],
            myanmar.values[myanmar.starts[pair] : myanmar.starts[pair + 1]],
            features,
        )
        for feature in features.sparse[:count]:
            output[pair, feature] += value
        for index in range(DENSE_FEATURE_COUNT):
            output[pair, SPARSE_FEATURE_COUNT + index] = features.dense[index]


def compute_features(scorer: PairScorer, pairs: EncodedPairs) -> sparse.csr_array:
    output = np.zeros((pairs.pair_count, SPARSE_FEATURE_COUNT + DENSE_FEATURE_COUNT), np.float32)
    fill_features(scorer, pairs, assign_folds(scorer, pairs.english), allocate_features(), output)
    return sparse.csr_array(output)


def sample_corpus(corpus: Corpus, rng: random.Random) -> Corpus:
    """Return consecutive pairs of `corpus`, at times joined into paragraphs or unpunctuated."""
    size = rng.choice(SAMPLE_SIZES)
    start = rng.randrange(max(1, len(corpus.english) - size))
    sample, variant = corpus.slice_pairs(start, start + size), rng.random()
    if variant < 0.2:
        bounds = np.cumsum([0, *rng.choices(rng.choice(PARAGRAPH_SIZES), k=size)])
        bounds = bounds[bounds <= len(sample.english)].tolist()
        spans = list(map(slice, bounds, bounds[1:]))
        return Corpus(*([" ".join(side[span]) for span in spans] for side in sample))
    if variant < 0.4:
        rates = rng.choice([(1, 1), (0, 1), (1, 0), (0.1, 0.1), (0, 0.3)])
        return Corpus(
            *(
                [line.rstrip(" .။") if rng.random() < rate else line for line in side]
                for side, rate in zip(sample, rates, strict=True)
            )
        )
    return sample


def generate_examples(
    corpus: Corpus, model: AdequacyModel, pair_count: int, is_adapted: bool, seed: int
) -> Iterator[Examples]:
    """Yield about `pair_count` examples from noisy samples of `corpus`, scored with `model`."""
    rng = random.Random(seed)
    while pair_count > 0:
        fractions = {
            "misaligned": rng.uniform(0.1, 0.3),
            "shifted": rng.uniform(0.0, 0.1),
            "truncated": rng.uniform(0.03, 0.15),
        }
        noisy, names = inject_noise(sample_corpus(corpus, rng), fractions, rng.getrandbits(32))
        pairs = encode_pairs(*noisy)
        scorer = adapt_scorer(model, pairs) if is_adapted else model.scorer
        indices = np.flatnonzero((pairs.english.lengths > 0) & (pairs.myanmar.lengths > 0))
        indices = np.array(rng.sample(indices.tolist(), min(len(indices), 2500)))
        labels = np.array([LABELS[name] for name in names[indices]])
        # The classes are equally probable in each sample, so the outputs are likelihood ratios.
        weights = np.minimum(len(labels) / (3 * np.bincount(labels)[labels]), 10)
        yield Examples(compute_features(scorer, pairs.take_pairs(indices)), labels, weights)
        pair_count -= len(labels)


def train_network(examples: Iterable[list[Examples]], epoch_count: int = EPOCH_COUNT) -> Network:
    features, labels, weights = zip(*chain.from_iterable(examples), strict=True)
    features, labels, weights = sparse.vstack(features), np.hstack(labels), np.hstack(weights)
    classifier = MLPClassifier(
        (HIDDEN_SIZE,), alpha=0.02, batch_size=512, random_state=0, warm_start=True
    )
    warnings.simplefilter("ignore", ConvergenceWarning)
    for learning_rate, max_iter in ((5e-3, epoch_count), (5e-4, epoch_count // 3)):
        classifier.set_params(learning_rate_init=learning_rate, max_iter=max_iter)
        classifier.fit(features, labels, sample_weight=weights.astype(np.float32))
    hidden, output = map(np.vstack, zip(classifier.coefs_, classifier.intercepts_, strict=True))
    return Network(np.ascontiguousarray(hidden, "f4"), np.ascontiguousarray(output.T, "f4"))


def collect_examples(
    corpora: Mapping[str, Corpus], held_out_links: Mapping[str, LinkCounts]
) -> dict[str, list[Examples]]:
    """Return the examples of each of `corpora`, from unadapted and from adapted lexicons.

    Adaptation needs a network, so a first one is trained on the unadapted examples.
    """
    network = Network(np.zeros((0, 0), np.float32), np.zeros((0, 0), np.float32))
    examples = {name: [] for name in corpora}
    for is_adapted, scale in ((False, 1), (True, 4)):
        if is_adapted:
            network = train_network(examples.values(), 6)
        for seed, (name, corpus) in enumerate(corpora.items(), 100 * is_adapted):
            model = AdequacyModel(held_out_links[name], network)
            pair_count = scale * CORPORA[name][1]
            examples[name] += generate_examples(corpus, model, pair_count, is_adapted, seed)
    return examples


def build_model() -> None:
    corpora = read_corpora(Path(os.environ["MTPREP_DATA"]))
    encoded = {name: encode_distinct_pairs(corpus) for name, corpus in corpora.items()}
    examples = collect_examples(corpora, train_held_out_links(encoded))
    network = train_network(examples.values())
    model = AdequacyModel(train_links(encoded), network)
    save_model(model, Path(__file__).with_name(MODEL_NAME), {"data": list(CORPORA)})


if __name__ == "__main__":
    build_model()
