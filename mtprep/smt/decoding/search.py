"""Stack decoding with cube pruning. Stack n holds the hypotheses that cover n source words.

A cell enters the priority queue with estimated language model scores, and exact scores for all
other features. The language models score it only when it is popped. So a stack costs `pop_limit`
language model queries, regardless of its number of cubes.
"""

from typing import NamedTuple

import numpy as np

from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.heap import count_set_bits, pack_heap_entry, pop_heap, push_heap
from mtprep.kernels.jit import inline_kernel, int64, leaf_kernel
from mtprep.kernels.ragged import Array
from mtprep.lm.trie import score_word
from mtprep.lm.vocabulary import END
from mtprep.smt.decoding.coverage import (
    MASK_BITS,
    Chart,
    compute_future_cost_delta,
    compute_order_score,
    cover_span,
    find_allowed_starts,
    find_lowest_set_bit,
)
from mtprep.smt.decoding.hypotheses import (
    NONE,
    Workspace,
    find_slot,
    get_orientation_indices,
    merge_blocks,
)
from mtprep.smt.decoding.target_lm import LN_10, LmTries, score_phrase
from mtprep.smt.decoding.translation_options import TranslationOptions


class SearchModel(NamedTuple):
    """The inputs of the search that are the same for every sentence of a batch."""

    options: TranslationOptions
    tries: LmTries
    lm_weights: Array  # float64 [lm_count]
    distortion_weight: float
    order_weight: float
    distortion_limit: int
    pop_limit: int
    has_reordering: bool
    has_hierarchical_reordering: bool


@inline_kernel
def compute_lm_score(
    model: SearchModel, workspace: Workspace, index: int, lm: int, is_complete: bool
) -> float:
    """Return the log probability of the last phrase of hypothesis `index` under model `lm`.

    This also sets `workspace.lm_states[index, lm]`. With `is_complete`, the score includes the
    end-of-sentence marker.
    """
    hypothesis, cache = workspace.hypotheses[np.uint64(index)], workspace.lm_cache
    state = int64(workspace.lm_states[np.uint64(hypothesis["previous"]), np.uint64(lm)])
    row = hypothesis["option"] * len(model.lm_weights) + lm
    key = row << 32 | state
    entry = cache[np.uint64(combine_hash(0, key) & (len(cache) - 1))]
    if entry["key"] != key:
        entry["key"] = key
        entry["score"], entry["state"] = score_phrase(
            model.tries, lm, state, model.options.lm_ids, row
        )
    workspace.lm_states[np.uint64(index), np.uint64(lm)] = entry["state"]
    if is_complete:
        nodes = model.tries.nodes[model.tries.starts[lm] :]
        return float(
            entry["score"] + LN_10 * score_word(nodes, int64(entry["state"]), int64(END))[0]
        )
    return float(entry["score"])


@inline_kernel
def _fill_cell(
    model: SearchModel,
    workspace: Workspace,
    cell_index: int,
    cube_index: int,
    previous_index: int,
    option_index: int,
) -> float:
    """Fill cell `cell_index`, which extends hypothesis `previous_index` by `option_index`.

    The cell's score excludes the language models. The result is its priority: an estimate of the
    score of the complete translation.
    """
    options, cube = model.options.records, workspace.cubes[np.uint64(cube_index)]
    previous, option = (
        workspace.hypotheses[np.uint64(previous_index)],
        options[np.uint64(option_index)],
    )
    score = previous["score"] + option["score"] + cube["score"]
    if model.has_reordering:
        phrase_backward, phrase_forward, block_backward, block_forward = get_orientation_indices(
            previous, cube["start"], cube["end"]
        )
        previous_scores = options[np.uint64(previous["option"])]["orientation_scores"]
        score += option["orientation_scores"][phrase_backward] + previous_scores[phrase_forward]
        score += option["orientation_scores"][block_backward] + previous_scores[block_forward]
    cell = workspace.cells[np.uint64(cell_index)]
    cell["score"], cell["cube"], cell["previous"], cell["option"] = (
        score,
        cube_index,
        previous_index,
        option_index,
    )
    return float(score + option["lm_estimate"] + cube["heuristic"])


@inline_kernel
def _fill_cube(
    model: SearchModel, chart: Chart, cube: np.void, group: np.void, start: int, end: int
) -> None:
    """Fill `cube` for source span [start, end). `group` is the best hypothesis of its group."""
    first_gap, mask = cover_span(group["first_gap"], group["mask"], start, end - start)
    phrase = chart.spans[start, end - start - 1]
    cube["first_gap"], cube["mask"], cube["start"], cube["end"] = first_gap, mask, start, end
    cube["first_option"] = model.options.starts[phrase]
    cube["last_option"] = model.options.starts[phrase + 1] - 1
    delta = compute_future_cost_delta(
        chart.future_costs, group["first_gap"], group["mask"], start, end - start
    )
    cube["future_cost"] = group["future_cost"] + delta
    cube["score"] = -model.distortion_weight * abs(start - group["end"])
    if model.order_weight:
        cube["score"] += model.order_weight * compute_order_score(
            chart.order_scores, first_gap, mask, start, end
        )
    # A completion must jump back to the first gap, and then over the covered words after it.
    future_distortion = (
        abs(end - first_gap) + count_set_bits(mask) if first_gap < len(chart.spans) else 0
    )
    cube["heuristic"] = cube["future_cost"] - model.distortion_weight * future_distortion


@inline_kernel
def _initialize_cubes(model: SearchModel, chart: Chart, workspace: Workspace, stack: int) -> int:
    """Create the cubes of `stack`, push the best cell of each, and return the number of cubes."""
    count = 0
    for length in range(1, min(stack, chart.spans.shape[1]) + 1):
        for best in workspace.groups[stack - length, : workspace.group_counts[stack - length]]:
            group = workspace.hypotheses[np.uint64(best)]
            first_gap, mask = group["first_gap"], group["mask"]
            starts = find_allowed_starts(
                chart, first_gap, mask, group["end"], length, model.distortion_limit
            )
            while starts:
                start, cube = (
                    first_gap + find_lowest_set_bit(starts),
                    workspace.cubes[np.uint64(count)],
                )
                starts &= starts - 1
                _fill_cube(model, chart, cube, group, start, start + length)
                priority = _fill_cell(model, workspace, count, count, best, cube["first_option"])
                count = push_heap(workspace.heap, count, pack_heap_entry(priority, count))
    return count


@inline_kernel
def _create_hypothesis(
    model: SearchModel, workspace: Workspace, cell: np.void, index: int, is_complete: bool
) -> int:
    """Fill hypothesis `index` from `cell`; return its recombination key (0 if `is_complete`)."""
    cube, hypothesis = (
        workspace.cubes[np.uint64(cell["cube"])],
        workspace.hypotheses[np.uint64(index)],
    )
    option = model.options.records[np.uint64(cell["option"])]
    hypothesis["previous"], hypothesis["option"] = cell["previous"], cell["option"]
    hypothesis["first_gap"], hypothesis["mask"] = cube["first_gap"], cube["mask"]
    hypothesis["start"], hypothesis["end"] = cube["start"], cube["end"]
    hypothesis["future_cost"] = cube["future_cost"]
    key = _compute_group_key(hypothesis)
    if model.has_reordering:
        # The start matters only if a later phrase can lie to its left.
        key = combine_hash(
            combine_hash(key, max(cube["start"], cube["first_gap"])), option["forward_key"]
        )
    if model.has_hierarchical_reordering:
        merge_blocks(workspace.hypotheses, hypothesis)
        key = combine_hash(key, hypothesis["block_stack_hash"])
    lm_score = 0.0
    for lm in range(len(model.lm_weights)):
        lm_score += model.lm_weights[lm] * compute_lm_score(
            model, workspace, index, lm, is_complete
        )
        key = combine_hash(key, workspace.lm_states[np.uint64(index), np.uint64(lm)])
    hypothesis["score"] = cell["score"] + lm_score
    return 0 if is_complete else key


@inline_kernel
def _compute_group_key(hypothesis: np.void) -> int:
    """Hash the coverage and the end position of `hypothesis`."""
    return combine_hash(
        combine_hash(0, hypothesis["mask"]), hypothesis["first_gap"] << 16 | hypothesis["end"]
    )


@inline_kernel
def _recombine_hypothesis(workspace: Workspace, index: int, key: int) -> None:
    """Recombine hypothesis `index` with the others that have `key`.

    Only the best is extended. The others form its `alternative` list, for n-best extraction.
    """
    slot, hypothesis = find_slot(workspace, key), workspace.hypotheses[np.uint64(index)]
    hypothesis["next_in_group"] = NONE
    if (
        slot["hypothesis"] == NONE
        or hypothesis["score"] > workspace.hypotheses[slot["hypothesis"]]["score"]
    ):
        hypothesis["alternative"], slot["hypothesis"] = slot["hypothesis"], index
    else:
        best = workspace.hypotheses[slot["hypothesis"]]
        hypothesis["alternative"], best["alternative"] = best["alternative"], index


@inline_kernel
def _fill_stack(
    model: SearchModel, workspace: Workspace, heap_size: int, stack_start: int, is_complete: bool
) -> int:
    """Pop up to `model.pop_limit` cells into hypotheses from `stack_start`; return their end index.

    `heap_size` is the number of queued cells. `is_complete` is true for the last stack.
    """
    cell_count, index = heap_size, stack_start
    workspace.generation[0] += 1
    while heap_size and index < stack_start + model.pop_limit:
        cell_index, heap_size = pop_heap(workspace.heap, heap_size)
        cell = workspace.cells[np.uint64(cell_index)]
        _recombine_hypothesis(
            workspace, index, _create_hypothesis(model, workspace, cell, index, is_complete)
        )
        index += 1
        previous, option, cube = (
            cell["previous"],
            cell["option"],
            workspace.cubes[np.uint64(cell["cube"])],
        )
        if option < cube["last_option"]:
            priority = _fill_cell(model, workspace, cell_count, cell["cube"], previous, option + 1)
            heap_size = push_heap(workspace.heap, heap_size, pack_heap_entry(priority, cell_count))
            cell_count += 1
        # Only cells of the first option push the group's next hypothesis, so none is pushed twice.
        successor = workspace.hypotheses[np.uint64(previous)]["next_in_group"]
        if option == cube["first_option"] and successor != NONE:
            priority = _fill_cell(model, workspace, cell_count, cell["cube"], successor, option)
            heap_size = push_heap(workspace.heap, heap_size, pack_heap_entry(priority, cell_count))
            cell_count += 1
    return index


@inline_kernel
def _group_hypotheses(workspace: Workspace, stack: int, stack_start: int) -> None:
    """Link the best hypothesis of each recombination key into groups, by descending score.

    `stack_start` is the index of the first hypothesis of `stack`.
    """
    heap_size = 0
    for slot in workspace.slots:
        if slot["generation"] == workspace.generation[0]:
            best = workspace.hypotheses[np.uint64(slot["hypothesis"])]
            entry = pack_heap_entry(best["score"], slot["hypothesis"] - stack_start)
            heap_size = push_heap(workspace.heap, heap_size, entry)
    workspace.generation[0] += 1
    group_count = 0
    while heap_size:
        offset, heap_size = pop_heap(workspace.heap, heap_size)
        tail = find_slot(workspace, _compute_group_key(workspace.hypotheses[stack_start + offset]))
        if tail["hypothesis"] == NONE:
            workspace.groups[stack, group_count] = stack_start + offset
            group_count += 1
        else:
            workspace.hypotheses[tail["hypothesis"]]["next_in_group"] = stack_start + offset
        tail["hypothesis"] = stack_start + offset
    workspace.group_counts[stack] = group_count


@leaf_kernel
def run_stack_search(model: SearchModel, chart: Chart, workspace: Workspace) -> int:
    """Decode the sentence of `chart` with `model`, and return the best complete hypothesis.

    The result is an index into `workspace.hypotheses`. Every other complete hypothesis is in its
    `alternative` list.
    """
    word_count, empty = len(chart.spans), workspace.hypotheses[0]
    empty["future_cost"] = chart.future_costs[0, MASK_BITS]
    empty["alternative"] = empty["next_in_group"] = empty["block_below"] = NONE
    for lm in range(len(model.lm_weights)):
        workspace.lm_states[0, lm] = model.tries.begin_states[lm]
    workspace.groups[0, 0], workspace.group_counts[0] = 0, 1
    stack_start = 1
    for stack in range(1, word_count + 1):
        heap_size = _initialize_cubes(model, chart, workspace, stack)
        stack_end = _fill_stack(model, workspace, heap_size, stack_start, stack == word_count)
        _group_hypotheses(workspace, stack, stack_start)
        stack_start = stack_end
    return int(workspace.groups[word_count, 0])
