"""The features of a bead, whose weighted sum is its log-weight in the lattice.

The adequacy network's log-odds saturate, so they say little about one sentence more or less. The
likelihood ratios of IBM Model 1 in both directions, and the lengths, decide that.
"""

import math
from typing import NamedTuple

import numpy as np

from mtprep.filtering.adequacy.lexical.classifier import (
    PairScorer,
    Workspace,
    allocate_workspace,
    compute_log_odds,
)
from mtprep.filtering.adequacy.lexical.encoding import Tokens
from mtprep.filtering.adequacy.lexical.features import compare_lengths, has_final_punctuation
from mtprep.filtering.adequacy.lexical.lexicon import Floats, Lexicon
from mtprep.filtering.adequacy.lexical.matching import MAX_TOKENS, Matches
from mtprep.filtering.adequacy.lexical.tokens import ID_MASK, PUNCTUATION, get_type
from mtprep.kernels.jit import inline_kernel, int64, leaf_kernel
from mtprep.kernels.ragged import Ragged
from mtprep.sentence_alignment.band import Indices

ALIGNMENT, COMPLETENESS, FEATURE_COUNT = 0, 1, 10
# Fitted by `benchmarks/corpora/sentence_alignment.py --fit`.
FEATURE_WEIGHTS = np.array(
    [0.407, 0.196, -0.112, 0.183, -0.126, 0.041, -0.043, 1.958, 0.186, -0.453], np.float32
)
SHAPE_SCORES = np.array([-0.909, -3.707, -3.79, -8.402, -5.938, -6.557, -7.886, -8.064], np.float32)

_MAX_PRODUCT = 1e200  # Ratios are multiplied up to this, which is faster than adding logarithms.
_COPY_LIFT = 1000.0


class Spans(NamedTuple):
    """Beads, as half-open ranges of sentence indices. Each field is int64 [bead_count]."""

    english_starts: Indices
    english_ends: Indices
    myanmar_starts: Indices
    myanmar_ends: Indices


@inline_kernel
def _compute_ratio(lift: float, is_copy: bool, token: int, other_length: int) -> float:
    """Return the likelihood ratio of `token`, relative to that of a token with no link."""
    if is_copy and get_type(token) != PUNCTUATION:
        lift = max(lift, _COPY_LIFT)
    return 1 + lift / (other_length + 1)


@leaf_kernel
def _add_lexical_features(
    lexicon: Lexicon, english: Tokens, myanmar: Tokens, matches: Matches, output: Floats
) -> None:
    """Set `output` [4] to the log-ratio and the known token count of `english` and `myanmar`."""
    product, total, known_count, distinct_count = 1.0, 0.0, 0, 0
    for index in range(len(myanmar)):
        if matches.first_indices[index] == index:
            token, lift = myanmar[index], matches.myanmar_lifts[index]
            product *= _compute_ratio(lift, matches.myanmar_copies[index], token, len(english))
            known_count += lexicon.myanmar_indices[token & ID_MASK] > 0
            distinct_count += 1
            if product > _MAX_PRODUCT:
                product, total = 1.0, total + math.log(product)
    output[2], output[3] = total + math.log(product), known_count
    product, total, known_count = 1.0, 0.0, 0
    for index in range(len(english)):
        token, lift = english[index], matches.english_lifts[index]
        product *= _compute_ratio(lift, matches.english_copies[index], token, distinct_count)
        known_count += lexicon.english_indices[token & ID_MASK] > 0
        if product > _MAX_PRODUCT:
            product, total = 1.0, total + math.log(product)
    output[0], output[1] = total + math.log(product), known_count


@leaf_kernel
def _fill_features(
    scorer: PairScorer,
    english: Ragged,
    myanmar: Ragged,
    spans: Spans,
    workspace: Workspace,
    features: Floats,
) -> None:
    for bead in range(len(features)):
        start, end = spans.english_starts[bead], spans.english_ends[bead]
        english_tokens = english.values[english.starts[start] : english.starts[end]]
        row = features[bead]
        start, end = spans.myanmar_starts[bead], spans.myanmar_ends[bead]
        myanmar_tokens = myanmar.values[myanmar.starts[start] : myanmar.starts[end]]
        alignment, completeness = compute_log_odds(
            scorer, int64(0), english_tokens, myanmar_tokens, workspace
        )
        row[ALIGNMENT], row[COMPLETENESS] = alignment, completeness
        row[2] = min(completeness, 0) - math.log1p(math.exp(-abs(completeness)))
        if len(english_tokens) and len(myanmar_tokens):
            # These are the prefixes that `compute_log_odds` has matched.
            max_length = max(len(english_tokens), len(myanmar_tokens), MAX_TOKENS)
            _add_lexical_features(
                scorer.lexicon,
                english_tokens[: len(english_tokens) * MAX_TOKENS // max_length],
                myanmar_tokens[: len(myanmar_tokens) * MAX_TOKENS // max_length],
                workspace.features.matches,
                row[3:7],
            )
        ratio, deviation = compare_lengths(english_tokens, myanmar_tokens)
        z_score = (ratio - scorer.profile.ratio_mean) / (deviation * scorer.profile.ratio_deviation)
        row[7], row[8] = -math.log(deviation), math.log1p(z_score**2 / 4)
        row[9] = has_final_punctuation(english_tokens) != has_final_punctuation(myanmar_tokens)


def compute_features(scorer: PairScorer, english: Ragged, myanmar: Ragged, spans: Spans) -> Floats:
    """Return float32 [bead_count, FEATURE_COUNT] for the `spans` of `english` and `myanmar`.

    The features are the two log-odds of the network, the log-probability of completeness, four
    lexical features, two of the lengths, and whether only one side has final punctuation.
    """
    features = np.zeros((len(spans.english_starts), FEATURE_COUNT), np.float32)
    _fill_features(scorer, english, myanmar, spans, allocate_workspace(), features)
    return features
