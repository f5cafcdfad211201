"""The decoder's language models, each of which scores one factor of the target tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtprep.factors import SEPARATOR
from mtprep.kernels.jit import inline_kernel, int64, leaf_kernel
from mtprep.kernels.ragged import Array, Ragged, compute_offsets
from mtprep.lm.model import LanguageModel
from mtprep.lm.sentences import build_block
from mtprep.lm.trie import NODE, ROOT, Nodes, begin_state, score_word
from mtprep.smt.encoded_text import encode_tokens

# Moses's value for every factor of an unknown word except the first.
UNKNOWN_FACTOR = "UNK"
LN_10 = float(np.log(10))


def pad_factors(token: str, factor_count: int) -> list[str]:
    """Return the first `factor_count` factors of `token`, padded with UNKNOWN_FACTOR.

    An unknown word that was passed through has only one factor.
    """
    return [*token.split(SEPARATOR), *[UNKNOWN_FACTOR] * factor_count][:factor_count]


class TargetLanguageModel(NamedTuple):
    """A language `model`, and the index of the target `factor` that it scores."""

    model: LanguageModel
    factor: int = 0

    def get_ids(self, tokens: Sequence[str]) -> Array:
        """Return the model's word id for the scored factor of each of `tokens`."""
        words = [pad_factors(token, self.factor + 1)[-1] for token in tokens]
        return encode_tokens(self.model.vocabulary, build_block(words)).values


class LmTries(NamedTuple):
    """The tries of several models in one array, so that kernels compile once for any count."""

    nodes: Nodes
    starts: Array  # int64 [lm_count + 1] node offsets
    begin_states: Array  # int32 [lm_count]


def concatenate_tries(models: Sequence[TargetLanguageModel]) -> LmTries:
    """Concatenate the tries of `models`.

    Each model's `nodes` becomes a view of the result, so that memory use is not doubled.
    """
    starts = compute_offsets(np.array([len(model.nodes) for model, _ in models], np.int64))
    nodes = np.empty(starts[-1], NODE)
    for (model, _), start, end in zip(models, starts[:-1], starts[1:], strict=True):
        # Copied as bytes, because numpy copies records one field at a time.
        nodes[start:end].view(np.uint8)[:] = model.nodes.view(np.uint8)
        model.nodes = nodes[start:end]
    states = np.array([begin_state(model.nodes) for model, _ in models], np.int32)
    return LmTries(nodes, starts, states)


@inline_kernel
def score_phrase(tries: LmTries, lm: int, state: int, ids: Ragged, row: int) -> tuple[float, int]:
    """Return ln p(row `row` of `ids` | `state`) under model `lm` of `tries`, and the next state."""
    nodes = tries.nodes[tries.starts[lm] :]
    total = 0.0
    for index in range(ids.starts[row], ids.starts[row + 1]):
        log_prob, state = score_word(nodes, state, ids.values[index])
        total += log_prob
    return total * LN_10, state


@leaf_kernel
def score_without_context(tries: LmTries, ids: Ragged, scores: Array) -> None:
    """Fill `scores` with each phrase's log probability under `tries`, from an empty context.

    ids: word ids, in row lm_index * phrase_count + phrase.
    scores: float64 [lm_count, phrase_count].
    """
    lm_count, phrase_count = scores.shape
    for lm in range(lm_count):
        for phrase in range(phrase_count):
            row = lm * phrase_count + phrase
            scores[lm, phrase] = score_phrase(tries, lm, int64(ROOT), ids, row)[0]
