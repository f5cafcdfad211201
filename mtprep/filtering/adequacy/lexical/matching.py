"""Matching the tokens of an English and a Myanmar sentence through the lexicon."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.adequacy.lexical.encoding import Tokens
from mtprep.filtering.adequacy.lexical.lexicon import Floats, Lexicon
from mtprep.filtering.adequacy.lexical.tokens import ID_MASK
from mtprep.kernels.jit import inline_kernel, leaf_kernel, prefetch_element

MAX_TOKENS = 1024  # On each side of one call of `match_tokens`.
MAX_ROW_LINKS = 512  # For one English token.
_SLOT_COUNT = 8 * MAX_TOKENS


class Matches(NamedTuple):
    """The output of `match_tokens`. The first five arrays have one element per token.

    english_lifts, myanmar_lifts: the sum of the lifts of the token's links to the other side.
    english_copies, myanmar_copies: whether the other side has the same token.
    first_indices: the index of the first Myanmar token with the same id. Only that has results.
    slots: a hash table of Myanmar token indices plus 1, which is all zeros between calls.
    candidates: the links of one English token that may match.
    """

    english_lifts: Floats
    myanmar_lifts: Floats
    english_copies: NDArray[np.bool_]
    myanmar_copies: NDArray[np.bool_]
    first_indices: NDArray[np.int16]
    slots: NDArray[np.uint16]
    candidates: NDArray[np.uint64]


def allocate_matches() -> Matches:
    """Return the buffers for `match_tokens`. Each thread needs its own."""
    return Matches(
        np.zeros(MAX_TOKENS, np.float32),
        np.zeros(MAX_TOKENS, np.float32),
        np.zeros(MAX_TOKENS, np.bool_),
        np.zeros(MAX_TOKENS, np.bool_),
        np.zeros(MAX_TOKENS, np.int16),
        np.zeros(_SLOT_COUNT, np.uint16),
        np.zeros(MAX_ROW_LINKS, np.uint64),
    )


@inline_kernel
def _find_slot(slots: NDArray[np.uint16], myanmar: Tokens, token_id: int) -> np.uint64:
    """Return the index in `slots` of the token of `myanmar` with `token_id`, or of a free slot."""
    slot = np.uint64(token_id & _SLOT_COUNT - 1)
    while slots[slot] and myanmar[np.uint64(slots[slot] - 1)] & ID_MASK != token_id:
        slot = (slot + np.uint64(1)) & np.uint64(_SLOT_COUNT - 1)
    return slot


@leaf_kernel
def match_tokens(
    lexicon: Lexicon, fold: int, english: Tokens, myanmar: Tokens, matches: Matches
) -> None:
    """Fill `matches` for `english` and `myanmar`, with the links of `fold` in `lexicon`.

    Each side has at most MAX_TOKENS. The time is linear in their lengths.
    """
    slots, candidates, link_ids = matches.slots, matches.candidates, lexicon.link_ids
    for index in range(len(english)):
        prefetch_element(lexicon.english_indices, english[index] & ID_MASK)
    for index in range(len(myanmar)):
        prefetch_element(lexicon.myanmar_indices, myanmar[index] & ID_MASK)  # For the caller.
        slot = _find_slot(slots, myanmar, myanmar[index] & ID_MASK)
        slots[slot] = slots[slot] or index + 1
        matches.first_indices[index] = slots[slot] - 1
        matches.myanmar_lifts[index], matches.myanmar_copies[index] = 0, False
    for index in range(len(english)):
        token_id = english[index] & ID_MASK
        position = slots[_find_slot(slots, myanmar, token_id)]
        matches.english_copies[index] = position != 0
        if position:
            matches.myanmar_copies[position - 1] = True
        row, total = lexicon.english_indices[token_id], np.float32(0)
        start, end = np.uint64(lexicon.row_starts[row]), np.uint64(lexicon.row_starts[row + 1])
        # Most links have a free slot. They are removed first, without an unpredictable branch.
        candidate_count = np.uint64(0)
        for link in range(start, end):
            candidates[candidate_count] = link
            candidate_count += np.uint64(slots[np.uint64(link_ids[link] & _SLOT_COUNT - 1)] != 0)
        for candidate in range(candidate_count):
            link = candidates[candidate]
            position = slots[_find_slot(slots, myanmar, link_ids[link])]
            if position:
                lift = lexicon.lifts[link, fold]
                matches.myanmar_lifts[np.uint64(position - 1)] += lift
                total += lift
        matches.english_lifts[index] = total
    # In reverse order of insertion, so that no probe sequence is interrupted.
    for index in range(len(myanmar) - 1, -1, -1):
        if matches.first_indices[index] == index:
            slots[_find_slot(slots, myanmar, myanmar[index] & ID_MASK)] = 0
