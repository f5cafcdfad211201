"""Hypotheses (partial translations), and the preallocated arrays of a search."""

from typing import NamedTuple

import numpy as np

from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import inline_kernel
from mtprep.kernels.ragged import Array
from mtprep.smt.decoding.coverage import is_covered
from mtprep.smt.phrase_table.reordering import (
    BLOCK_BACKWARD,
    BLOCK_FORWARD,
    DISCONTINUOUS_LEFT,
    DISCONTINUOUS_RIGHT,
    MONOTONE,
    ORIENTATION_COUNT,
    PHRASE_BACKWARD,
    PHRASE_FORWARD,
    SWAP,
    classify_orientation,
)

NONE = -1

HYPOTHESIS = np.dtype(
    [
        ("score", "f8"),
        ("future_cost", "f8"),  # the estimated score of the uncovered words
        ("mask", "i8"),
        ("block_stack_hash", "i8"),
        ("previous", "i4"),  # the back pointer
        ("option", "i4"),
        ("alternative", "i4"),  # the next in the list of worse hypotheses recombined with this one
        ("next_in_group", "i4"),  # the next best unrecombined hypothesis with this coverage and end
        ("block_below", "i4"),  # the hypothesis whose block is below this one's on the block stack
        ("first_gap", "i2"),
        ("start", "i2"),
        ("end", "i2"),
        # Adjacent phrases merge into blocks, as in Galley and Manning's shift-reduce algorithm.
        ("block_start", "i2"),
        ("block_end", "i2"),
    ],
    align=True,
)
# A group is the hypotheses of one stack that have the same coverage and end. A cube is the product
# of a group and the options of one span that may extend it. A cell is one element of a cube.
CUBE = np.dtype(
    [
        ("mask", "i8"),
        ("future_cost", "f8"),
        ("score", "f8"),  # the span's distortion and word order scores, equal for all its options
        ("heuristic", "f8"),  # `future_cost` plus an estimate of the remaining distortion
        ("first_option", "i4"),
        ("last_option", "i4"),
        ("first_gap", "i2"),
        ("start", "i2"),
        ("end", "i2"),
    ],
    align=True,
)
CELL = np.dtype([("score", "f8"), ("cube", "i4"), ("previous", "i4"), ("option", "i4")], align=True)
_SLOT = np.dtype([("key", "i8"), ("generation", "i4"), ("hypothesis", "i4")])
_LM_CACHE_ENTRY = np.dtype([("key", "i8"), ("score", "f4"), ("state", "i4")])
_LM_CACHE_SIZE = 1 << 15


class Workspace(NamedTuple):
    """The arrays for one search at a time, with one set of options. Hypothesis 0 is empty."""

    hypotheses: Array  # HYPOTHESIS [max_length * pop_limit + 1]
    lm_states: Array  # int32 [hypothesis_count, lm_count]
    groups: Array  # int32 [max_length + 1, pop_limit] the best hypothesis of each group, by stack
    group_counts: Array  # int64 [max_length + 1]
    cubes: Array  # CUBE
    cells: Array  # CELL
    heap: Array  # int64
    slots: Array  # an open-addressing hash table, cleared by incrementing `generation`
    generation: Array  # int32 [1]
    lm_cache: Array  # a direct-mapped cache of scores, keyed by option, language model and state


def create_workspace(
    max_length: int, cubes_per_group: int, lm_count: int, pop_limit: int
) -> Workspace:
    """Allocate a workspace for sentences of up to `max_length` words.

    `cubes_per_group` is the maximum number of spans that can extend one group. `lm_count` is the
    number of language models, and `pop_limit` the maximum number of hypotheses in a stack.
    """
    hypothesis_count = max_length * pop_limit + 1
    cell_count = pop_limit * cubes_per_group + 2 * pop_limit
    return Workspace(
        np.zeros(hypothesis_count, HYPOTHESIS),
        np.empty((hypothesis_count, lm_count), np.int32),
        np.empty((max_length + 1, pop_limit), np.int32),
        np.empty(max_length + 1, np.int64),
        np.empty(pop_limit * cubes_per_group, CUBE),
        np.empty(cell_count, CELL),
        np.empty(cell_count + 1, np.int64),
        np.zeros(2 << pop_limit.bit_length(), _SLOT),
        np.zeros(1, np.int32),
        np.zeros(_LM_CACHE_SIZE, _LM_CACHE_ENTRY),
    )


@inline_kernel
def find_slot(workspace: Workspace, key: int) -> np.void:
    """Return the slot of `key` in `workspace.slots`. A new key is inserted with hypothesis NONE."""
    slots, index = workspace.slots, key
    while True:
        slot: np.void = slots[np.uint64(index & (len(slots) - 1))]
        if slot["generation"] != workspace.generation[0]:
            slot["generation"], slot["key"], slot["hypothesis"] = workspace.generation[0], key, NONE
        if slot["key"] == key:
            return slot
        index += 1


@inline_kernel
def get_orientation_indices(previous: np.void, start: int, end: int) -> tuple[int, int, int, int]:
    """Return the orientation indices of source span [start, end) after hypothesis `previous`.

    There is one for each reordering context: context * ORIENTATION_COUNT + orientation.
    """
    phrase = block_forward = classify_orientation(previous["start"], previous["end"], start, end)
    first_gap, mask = previous["first_gap"], previous["mask"]
    # In the forward block context, a span on either side of the previous phrase counts as adjacent
    # if the word next to that phrase on the same side is still uncovered.
    if phrase == DISCONTINUOUS_RIGHT and not is_covered(first_gap, mask, previous["end"]):
        block_forward = MONOTONE
    elif phrase == DISCONTINUOUS_LEFT and not is_covered(first_gap, mask, previous["start"] - 1):
        block_forward = SWAP
    block_backward = classify_orientation(
        previous["block_start"], previous["block_end"], start, end
    )
    return (
        PHRASE_BACKWARD * ORIENTATION_COUNT + phrase,
        PHRASE_FORWARD * ORIENTATION_COUNT + phrase,
        BLOCK_BACKWARD * ORIENTATION_COUNT + block_backward,
        BLOCK_FORWARD * ORIENTATION_COUNT + block_forward,
    )


@inline_kernel
def merge_blocks(hypotheses: Array, new: np.void) -> None:
    """Push the span of hypothesis `new` on its block stack, and merge it with adjacent blocks.

    The stack is a linked list through `hypotheses` (HYPOTHESIS [hypothesis_count]).
    """
    start, end, below = new["start"], new["end"], new["previous"]
    while below != NONE:
        top = hypotheses[below]
        if top["block_end"] != start and top["block_start"] != end:
            break
        start, end = min(start, top["block_start"]), max(end, top["block_end"])
        below = top["block_below"]
    new["block_start"], new["block_end"], new["block_below"] = start, end, below
    new["block_stack_hash"] = combine_hash(
        0 if below == NONE else hypotheses[below]["block_stack_hash"], start << 16 | end
    )
