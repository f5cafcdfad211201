"""A classifier of whether two source words are swapped in translation (Tromble and Eisner 2009).

Its log odds are a decoder feature. Using them to pre-order the source gives worse translations.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.files import StrPath
from mtprep.files.bundle import Bundle, load_bundle, save_bundle
from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import inline_kernel, kernel
from mtprep.kernels.ragged import Array, Ragged
from mtprep.smt.alignment.links import Links, compute_corpus_positions
from mtprep.smt.encoded_text import EncodedText
from mtprep.smt.word_order.word_classes import cluster_words

WINDOW_SIZE = 12  # Words that are farther apart than this are not compared.

_BUNDLE_TYPE = "word order model"
_FORMAT_VERSION = 1
_CLASS_COUNTS = (100, 25)
_MIN_WORD_COUNT = 3
_LEARNING_RATE = 0.025
_MAX_WEIGHT_COUNT = 1 << 23
_MAX_FEATURE_COUNT = 128
_UNSEEN, _BOUNDARY = -1, -2


def _get_suffix_token(word: str) -> str:
    """Return the replacement for a rare `word`. The space keeps it distinct from real tokens."""
    return " " + word[-2:]


@inline_kernel
def _hash_feature(template: int, a: int, b: int, c: int) -> int:
    """Hash the id of a `template` with its three values `a`, `b` and `c`."""
    return combine_hash(combine_hash(combine_hash(template, a), b), c)


@kernel
def _extract_pair_features(sentence: Array, i: int, j: int, features: Array) -> int:
    """Write the feature hashes of the words in columns `i` < `j`, and return their number.

    sentence: from `_gather_attributes`.
    features: int64 [_MAX_FEATURE_COUNT].
    """
    distance = j - i
    bucket, capped = (distance if distance < 5 else 5 + distance // 8), min(distance, 2)
    count = 0
    for attribute in range(len(sentence)):
        x = sentence[attribute]
        templates = (
            *((x[i], 0, 0), (x[j], 0, 0), (x[i], x[j], 0), (x[i], bucket, 0), (x[j], bucket, 0)),
            *((x[i - 1], x[i], 0), (x[i], x[i + 1], 0), (x[j - 1], x[j], 0), (x[j], x[j + 1], 0)),
            *((x[i - 1], 0, 0), (x[i + 1], capped, 0), (x[j - 1], capped, 0), (x[j + 1], 0, 0)),
            *((x[i], sentence[-1, j], 0), (sentence[-1, i], x[j], 0)),
            # Word triples are too sparse, so the last five templates apply only to classes.
            *((x[i], x[j], bucket), (x[i - 1], x[i], x[j]), (x[i], x[i + 1], x[j])),
            *((x[i], x[j - 1], x[j]), (x[i], x[j], x[j + 1])),
        )
        for template in range(len(templates) if attribute else len(templates) - 5):
            a, b, c = templates[template]
            features[count] = _hash_feature(count + 1 << 32, a, b, c)
            count += 1
    features[count] = _hash_feature(-1 << 32, min(i, 5), min(sentence.shape[1] - j, 6), 0)
    for k in range(i + 1, j):
        features[count + 1] = _hash_feature(-2 << 32, sentence[0, k], 0, 0)
        features[count + 2] = _hash_feature(-3 << 32, sentence[1, k], sentence[-1, i], 0)
        features[count + 3] = _hash_feature(-4 << 32, sentence[1, k], sentence[-1, j], 0)
        count += 3
    return count + 1


@kernel
def _gather_attributes(attributes: Array, words: Array) -> Array:
    """Return the `attributes` of a sentence's `words`: int64 [attribute_count, word_count + 2].

    Row 0 has word ids and the other rows have classes. The first and last columns are _BOUNDARY.
    """
    sentence = np.full((attributes.shape[1], len(words) + 2), _BOUNDARY, np.int64)
    for position, word in enumerate(words):
        for attribute in range(len(sentence)):
            sentence[attribute, position + 1] = attributes[word, attribute]
    return sentence


@kernel
def _compute_swap_logit(
    weights: Array, sentence: Array, i: int, j: int, features: Array
) -> tuple[float, int]:
    """Return the log odds that word `j` is translated before word `i`, and the feature count.

    `sentence` is from `_gather_attributes`. `features` receives the indices into `weights`.
    """
    count, logit = _extract_pair_features(sentence, i + 1, j + 1, features), 0.0
    for index in range(count):
        features[index] &= len(weights) - 1
        logit += weights[features[index]]
    return logit, count


@kernel
def _train_epoch(
    weights: Array, attributes: Array, lines: Ragged, target_positions: Array, order: Array
) -> None:
    """Update `weights` by one epoch of logistic regression with AdaGrad.

    attributes: as in `OrderModel`.
    lines: the word ids of the source sentences, which are visited in `order`.
    target_positions: float64 [token_count], each word's mean target position, or -1 if unaligned.
    """
    squared_gradients, features = np.ones_like(weights), np.empty(_MAX_FEATURE_COUNT, np.int64)
    for row in order:
        start, end = lines.starts[row], lines.starts[row + 1]
        sentence, positions = (
            _gather_attributes(attributes, lines.values[start:end]),
            target_positions[start:end],
        )
        for i in range(len(positions)):
            for j in range(i + 1, min(i + WINDOW_SIZE + 1, len(positions))):
                if min(positions[i], positions[j]) < 0 or positions[i] == positions[j]:
                    continue
                logit, count = _compute_swap_logit(weights, sentence, i, j, features)
                error = (positions[j] < positions[i]) - 1 / (1 + np.exp(-logit))
                for feature in features[:count]:
                    squared_gradients[feature] += error * error
                    weights[feature] += _LEARNING_RATE * error / np.sqrt(squared_gradients[feature])


@kernel
def _fill_pair_scores(weights: Array, attributes: Array, lines: Ragged, scores: Array) -> None:
    """Fill scores[i, WINDOW_SIZE + d] with the score of translating token i before token i + d.

    It is half the log odds of that order if they are negative, and otherwise 0. `weights` and
    `attributes` are as in `OrderModel`, and `lines` has the word ids of the source sentences.
    """
    features = np.empty(_MAX_FEATURE_COUNT, np.int64)
    for row in range(len(lines.starts) - 1):
        start, end = lines.starts[row], lines.starts[row + 1]
        sentence = _gather_attributes(attributes, lines.values[start:end])
        for i in range(end - start):
            for j in range(i + 1, min(i + WINDOW_SIZE + 1, end - start)):
                logit = _compute_swap_logit(weights, sentence, i, j, features)[0]
                scores[start + i, WINDOW_SIZE + j - i] = min(0, -logit) / 2
                scores[start + j, WINDOW_SIZE + i - j] = min(0, logit) / 2


class OrderModel(NamedTuple):
    """A logistic regression on hashed features of two source words and their context."""

    words: dict[str, int]  # the ids of frequent words, and of the suffix tokens of rare ones
    # int64 [len(words) + 1, 3] a word's id and its classes; the last row is for unseen suffixes
    attributes: Array
    weights: Array  # float32 [a power of two] indexed by feature hash

    def compute_scores(self, sources: EncodedText) -> Array:
        """Return cumulative order scores of `sources`: float64 [token_count, 2 * WINDOW_SIZE + 2].

        [i, WINDOW_SIZE + d] is the score of translating token i before all tokens from i + d on.
        """
        word_ids = [
            self.words.get(word, self.words.get(_get_suffix_token(word), _UNSEEN))
            for word in sources.words
        ]
        scores = np.zeros((len(sources.lines.values), 2 * WINDOW_SIZE + 2))
        lines = sources.lines.map_values(np.array(word_ids, np.int32))
        _fill_pair_scores(self.weights, self.attributes, lines, scores)
        return np.ascontiguousarray(np.cumsum(scores[:, ::-1], axis=1)[:, ::-1])

    def save(self, path: StrPath) -> None:
        """Write the model to the bundle file `path`."""
        arrays = {"attributes": self.attributes, "weights": self.weights}
        bundle = Bundle({"words": list(self.words)}, arrays)
        save_bundle(path, _BUNDLE_TYPE, _FORMAT_VERSION, bundle)


def load_order_model(path: StrPath) -> OrderModel:
    """Load and validate the model in the bundle file `path`."""
    metadata, arrays = load_bundle(path, _BUNDLE_TYPE, _FORMAT_VERSION)
    try:
        words, weights = metadata["words"], arrays["weights"].astype(np.float32).ravel()
        attributes = arrays["attributes"].astype(np.int64)
        expected_shape = (len(words) + 1, len(_CLASS_COUNTS) + 1)
        if attributes.shape != expected_shape:
            raise ValueError(f"attributes has shape {attributes.shape}, expected {expected_shape}")
        if len(weights).bit_count() != 1:
            raise ValueError(f"weights has length {len(weights)}, expected a power of two")
        if not np.isfinite(weights.sum()):
            raise ValueError("weights has a value that is not finite")
        return OrderModel({word: index for index, word in enumerate(words)}, attributes, weights)
    except (KeyError, TypeError, ValueError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        message = f"the {_BUNDLE_TYPE} is damaged ({reason}). Copy or train it again"
        raise MtprepError(message, path) from error


def _compute_mean_target_positions(
    sources: Ragged, targets: Ragged, alignments: Sequence[Links]
) -> Array:
    """Return the mean linked target position of each token of `sources`, or -1 if unaligned."""
    source_indices = np.concatenate(
        [compute_corpus_positions(links, sources, targets)[0] for links in alignments]
    )
    target_positions = np.concatenate([links.values[:, 1] for links in alignments])
    link_counts = np.bincount(source_indices, minlength=len(sources.values))
    position_sums = np.bincount(source_indices, target_positions, len(link_counts))
    return np.where(link_counts, position_sums / np.maximum(link_counts, 1), -1)


def train_order_model(
    sources: EncodedText, targets: EncodedText, alignments: Sequence[Links]
) -> OrderModel:
    """Train a model on the word order of `sources` in `targets`, according to `alignments`."""
    counts = np.bincount(sources.lines.values, minlength=len(sources.words))
    text = sources.map_words(
        word if count >= _MIN_WORD_COUNT else _get_suffix_token(word)
        for word, count in zip(sources.words, counts, strict=True)
    )
    columns = [np.arange(len(text.words)), *(cluster_words(text, count) for count in _CLASS_COUNTS)]
    attributes = np.vstack([np.column_stack(columns), np.full(len(columns), _UNSEEN)])
    weight_count = min(32 << len(text.lines.values).bit_length(), _MAX_WEIGHT_COUNT)
    weights = np.zeros(weight_count, np.float32)
    target_positions = _compute_mean_target_positions(sources.lines, targets.lines, alignments)
    order = np.random.default_rng(0).permutation(text.lines.row_count)
    _train_epoch(weights, attributes, text.lines, target_positions, order)
    return OrderModel({word: index for index, word in enumerate(text.words)}, attributes, weights)
