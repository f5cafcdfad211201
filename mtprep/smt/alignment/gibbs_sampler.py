"""One direction of word alignment: a Bayesian HMM with fertility, by collapsed Gibbs sampling.

The model follows Östling and Tiedemann (2016). Each word of the generated side is linked to one
word of the conditioning side, or to NULL. Sparse priors stop rare words from collecting links.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mtprep.kernels.jit import float_kernel, inline_kernel, int64, kernel, leaf_kernel
from mtprep.kernels.ragged import Array, Ragged, compute_offsets
from mtprep.smt.alignment.links import UNALIGNED
from mtprep.smt.encoded_text import EncodedText

# The model that a sweep samples from. Each stage adds a component, and initialises the next stage.
_UNIFORM, _LEXICAL, _HMM, _FERTILITY = range(4)
SCHEDULE = (_UNIFORM, *[_LEXICAL] * 3, *[_HMM] * 6, *[_FERTILITY] * 16)
# Link posteriors are accumulated over this many final sweeps of each chain.
_POSTERIOR_SWEEPS = 10

_LEXICAL_PRIOR = np.float32(0.002)
_NULL_PRIOR = np.float32(0.3)
_COUNT_PRIOR = 0.5
_MAX_FERTILITY = 8
_MAX_JUMP = 24
_JUMP_TO_WORD, _JUMP_TO_END = range(2)


class _Corpus(NamedTuple):
    """The word ids of both sides, and the word-pair ids of each sentence pair."""

    conditioning: Ragged
    generated: Ragged
    pair_ids: Ragged  # uint32; each row is a matrix [generated word, conditioning word or NULL]
    prior_mass: np.float32  # the lexical prior, summed over one conditioning word's translations


class _ChainState(NamedTuple):
    """One Markov chain. A link is a position, or the conditioning sentence's length for NULL."""

    links: Array  # int32 [generated token count]
    pair_counts: Array  # int32 [pair_count] links by word-pair id
    word_counts: Array  # int32 [vocabulary_size + 1] links to each conditioning word, then to NULL
    jump_counts: Array  # float64 [_JUMP_TO_WORD or _JUMP_TO_END, jump index], including the prior
    fertility_counts: Array  # int32 [conditioning word, fertility]


class _Sentence(NamedTuple):
    """The conditioning sentence of the pair that is being resampled."""

    words: Array
    fertility: Array  # int64 [position]
    # float64 [position] the factors of a link's weight that do not depend on the generated word
    position_weights: Array


@kernel
def _assign_pair_ids(
    corpus: _Corpus, order: Array, row_indices: Array, vocabulary_size: int, pair_count: int
) -> int:
    """Fill `corpus.pair_ids`, and return the number of distinct word pairs.

    The pair (word, NULL) has the id of the word; other pairs get ids from `pair_count` on. `order`
    sorts the generated tokens by word id, so one array of `vocabulary_size` ids (one for each
    conditioning word) serves each generated word in turn. `row_indices` is each token's sentence.
    """
    conditioning, generated, pair_ids, _ = corpus
    ids_by_word = np.full(vocabulary_size, -1, np.int64)
    word, min_id = -1, pair_count
    for token in order:
        if generated.values[token] != word:
            word, min_id = generated.values[token], pair_count
        row = row_indices[token]
        sentence = conditioning.values[conditioning.starts[row] : conditioning.starts[row + 1]]
        cell = pair_ids.starts[row] + (token - generated.starts[row]) * (len(sentence) + 1)
        for position, conditioning_word in enumerate(sentence):
            if ids_by_word[conditioning_word] < min_id:
                ids_by_word[conditioning_word] = pair_count
                pair_count += 1
            pair_ids.values[cell + position] = ids_by_word[conditioning_word]
        pair_ids.values[cell + len(sentence)] = word
    return pair_count


@inline_kernel
def _get_jump_index(distance: int) -> np.uint64:
    """Return the column of `jump_counts` for a signed `distance`, clipped to _MAX_JUMP."""
    return np.uint64(min(max(distance, -_MAX_JUMP), _MAX_JUMP) + _MAX_JUMP)


@inline_kernel
def _update_position_weight(
    corpus: _Corpus, state: _ChainState, sentence: _Sentence, link: int, stage: int
) -> None:
    """Recompute `sentence.position_weights[link]` from `state`, under the model of `stage`."""
    word, fertility = sentence.words[link], sentence.fertility[link]
    weight = 1 / (state.word_counts[word] + corpus.prior_mass)
    if stage == _FERTILITY and fertility < _MAX_FERTILITY:
        counts = state.fertility_counts[word]
        weight *= (counts[fertility + 1] + _COUNT_PRIOR) / (counts[fertility] - 1 + _COUNT_PRIOR)
    elif stage == _FERTILITY:
        weight /= 10
    sentence.position_weights[link] = weight


@inline_kernel
def _update_link_counts(
    state: _ChainState,
    sentence: _Sentence,
    link: int,
    previous_link: int,
    next_link: int,
    delta: int,
) -> None:
    """Add `delta` (1 or -1) to the word, jump and fertility counts of `link` in `state`.

    `previous_link` and `next_link` are the nearest non-NULL links on each side.
    """
    length = len(sentence.words)
    outgoing_jumps = state.jump_counts[int(next_link == length)]
    if link == length:
        state.word_counts[-1] += delta
        outgoing_jumps[_get_jump_index(next_link - previous_link)] += delta
        return
    word = sentence.words[link]
    state.word_counts[word] += delta
    state.jump_counts[_JUMP_TO_WORD, _get_jump_index(link - previous_link)] += delta
    outgoing_jumps[_get_jump_index(next_link - link)] += delta
    state.fertility_counts[word, min(sentence.fertility[link], _MAX_FERTILITY)] -= 1
    sentence.fertility[link] += delta
    state.fertility_counts[word, min(sentence.fertility[link], _MAX_FERTILITY)] += 1


@inline_kernel
def _compute_link_cdf(
    corpus: _Corpus,
    state: _ChainState,
    sentence: _Sentence,
    pair_ids: Array,
    previous_link: int,
    next_link: int,
    stage: int,
    cdf: Array,
) -> None:
    """Fill `cdf` with the unnormalised cumulative distribution of one generated word's link.

    pair_ids: uint32 [sentence length + 1], the word's pair with each position, then with NULL.
    previous_link, next_link: the nearest non-NULL links on each side.
    cdf: float64 [at least sentence length + 1].
    """
    length, total = len(sentence.words), 0.0
    incoming, outgoing = (
        state.jump_counts[_JUMP_TO_WORD],
        state.jump_counts[int(next_link == length)],
    )
    for link in range(length):
        weight = (state.pair_counts[pair_ids[link]] + _LEXICAL_PRIOR) * sentence.position_weights[
            link
        ]
        if stage >= _HMM:
            weight *= (
                incoming[_get_jump_index(link - previous_link)]
                * outgoing[_get_jump_index(next_link - link)]
            )
        total += weight if stage != _UNIFORM else 1
        cdf[link] = total
    weight = _NULL_PRIOR * (state.pair_counts[pair_ids[length]] + _LEXICAL_PRIOR)
    weight /= state.word_counts[-1] + corpus.prior_mass
    if stage >= _HMM:
        # A NULL link has one jump and the others have two. Jump counts are not normalised, so the
        # number of non-NULL links is multiplied in to put all weights on the same scale.
        weight *= outgoing[_get_jump_index(next_link - previous_link)] * (
            len(state.links) - state.word_counts[-1]
        )
    cdf[length] = total + (weight if stage != _UNIFORM else 1)


@float_kernel
def _run_gibbs_sweep(
    corpus: _Corpus,
    state: _ChainState,
    stage: int,
    uniforms: Array,
    buffers: _Sentence,
    cdf: Array,
    posteriors: Array,
) -> None:
    """Resample every link of `state` under the model of `stage`.

    uniforms: float32 [generated token count], random numbers in [0, 1).
    buffers, cdf: work arrays that are longer than any conditioning sentence.
    posteriors: float32, indexed like `corpus.pair_ids.values`. Each link's probability is added
        to its cell, unless the array is empty.
    """
    conditioning, generated, links = corpus.conditioning, corpus.generated, state.links
    for row in range(len(conditioning.starts) - 1):
        words = conditioning.values[conditioning.starts[row] : conditioning.starts[row + 1]]
        sentence = _Sentence(words, buffers.fertility, buffers.position_weights)
        start, end, length = generated.starts[row], generated.starts[row + 1], len(words)
        sentence.fertility[: length + 1] = 0
        for link in links[start:end]:
            sentence.fertility[link] += 1
        for link in range(length):
            _update_position_weight(corpus, state, sentence, link, stage)
        previous_link, next_token = int64(-1), start
        for token in range(start, end):
            while next_token <= token or (next_token < end and links[next_token] == length):
                next_token += 1
            next_link = links[next_token] if next_token < end else length
            cell = corpus.pair_ids.starts[row] + (token - start) * (length + 1)
            pair_ids, link = corpus.pair_ids.values[cell : cell + length + 1], int64(links[token])
            for delta in (-1, 1):  # Remove the old link from the counts, then add a new one.
                if delta > 0:
                    _compute_link_cdf(
                        corpus, state, sentence, pair_ids, previous_link, next_link, stage, cdf
                    )
                    link = links[token] = _sample_link(
                        cdf[: length + 1], uniforms[token], posteriors[cell:]
                    )
                state.pair_counts[pair_ids[link]] += delta
                _update_link_counts(state, sentence, link, previous_link, next_link, delta)
                if link < length:
                    _update_position_weight(corpus, state, sentence, link, stage)
            previous_link = link if link < length else previous_link


@inline_kernel
def _sample_link(cdf: Array, uniform: float, posteriors: Array) -> int:
    """Return the link that `uniform` selects from `cdf` (float64 [sentence length + 1]).

    Unless `posteriors` is empty, each link's probability is added to it.
    """
    sampled_link, threshold = 0, uniform * cdf[-1]
    for link in range(len(cdf) - 1):
        sampled_link += cdf[link] <= threshold
    if len(posteriors):
        scale = 1 / cdf[-1]
        posteriors[0] += cdf[0] * scale
        for link in range(len(cdf) - 1):
            posteriors[link + 1] += (cdf[link + 1] - cdf[link]) * scale
    return sampled_link


def _create_initial_state(corpus: _Corpus, vocabulary_size: int, pair_count: int) -> _ChainState:
    """Return a state in which every generated word is linked to NULL."""
    conditioning, generated = corpus.conditioning, corpus.generated
    jump_counts = np.full((2, 2 * _MAX_JUMP + 1), _COUNT_PRIOR)
    jump_indices = np.minimum(conditioning.lengths + 1, _MAX_JUMP) + _MAX_JUMP
    np.add.at(jump_counts[_JUMP_TO_END], jump_indices, 1)
    fertility_counts = np.zeros((vocabulary_size, _MAX_FERTILITY + 1), np.int32)
    fertility_counts[:, 0] = np.bincount(conditioning.values, minlength=vocabulary_size)
    return _ChainState(
        np.repeat(conditioning.lengths, generated.lengths).astype(np.int32),
        np.bincount(generated.values, minlength=pair_count).astype(np.int32),
        np.append(np.zeros(vocabulary_size, np.int32), np.int32(len(generated.values))),
        jump_counts,
        fertility_counts,
    )


@leaf_kernel
def _select_best_links(corpus: _Corpus, posteriors: Array, links: Array) -> None:
    """Fill `links` (int32 [generated token count]) with each token's argmax of `posteriors`."""
    cell = 0
    for row in range(len(corpus.generated.starts) - 1):
        length = corpus.conditioning.starts[row + 1] - corpus.conditioning.starts[row]
        for token in range(corpus.generated.starts[row], corpus.generated.starts[row + 1]):
            best = 0
            for link in range(length + 1):
                best = link if posteriors[cell + link] > posteriors[cell + best] else best
            links[token] = best if best < length else UNALIGNED
            cell += length + 1


def sample_links(
    conditioning: EncodedText,
    generated: EncodedText,
    chain_count: int,
    rng: np.random.Generator,
    update_progress: Callable[[int], object],
) -> Ragged:
    """Return the most probable position in `conditioning` of each word of `generated`.

    The result has an int32 row for each sentence, with UNALIGNED for NULL. Posteriors are summed
    over `chain_count` chains that draw from `rng`. `update_progress(1)` is called after each sweep.
    """
    starts = compute_offsets(generated.lines.lengths * (conditioning.lines.lengths + 1))
    pair_ids = Ragged(np.empty(starts[-1], np.uint32), starts)
    prior_mass = _LEXICAL_PRIOR * np.float32(len(generated.words))
    corpus = _Corpus(conditioning.lines, generated.lines, pair_ids, prior_mass)
    order = np.argsort(generated.lines.values, kind="stable")
    vocabulary_size = len(conditioning.words)
    pair_count = _assign_pair_ids(
        corpus, order, generated.lines.row_indices, vocabulary_size, len(generated.words)
    )
    capacity = conditioning.lines.lengths.max(initial=0) + 1
    buffers = _Sentence(conditioning.lines.values, np.zeros(capacity, np.int64), np.zeros(capacity))
    cdf, posteriors = np.zeros(capacity), np.zeros(len(pair_ids.values), np.float32)
    for _ in range(chain_count):
        state = _create_initial_state(corpus, vocabulary_size, pair_count)
        for sweep_index, stage in enumerate(SCHEDULE):
            is_burn_in = len(SCHEDULE) - sweep_index > _POSTERIOR_SWEEPS
            accumulator = posteriors[:0] if is_burn_in else posteriors
            uniforms = rng.random(len(order), np.float32)
            _run_gibbs_sweep(corpus, state, stage, uniforms, buffers, cdf, accumulator)
            update_progress(1)
    links = np.empty(len(order), np.int32)
    _select_best_links(corpus, posteriors, links)
    return Ragged(links, generated.lines.starts)
