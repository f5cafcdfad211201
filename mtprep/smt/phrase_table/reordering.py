"""Lexicalised reordering models, named as in Moses, and the orientations that they score."""

import re
from typing import NamedTuple

from mtprep.kernels.jit import inline_kernel

# An orientation is the position of a phrase's source span relative to that of the previous phrase.
MONOTONE, SWAP, DISCONTINUOUS_LEFT, DISCONTINUOUS_RIGHT = range(4)
ORIENTATION_COUNT = 4

# A reordering context is what an orientation is relative to: the previous (backward) or the next
# (forward) phrase, or block of merged phrases in a hierarchical model.
PHRASE_BACKWARD, PHRASE_FORWARD, BLOCK_BACKWARD, BLOCK_FORWARD = range(4)
CONTEXT_COUNT = 4

# For each orientation set, the class (the index among one direction's scores) of each orientation.
_ORIENTATION_CLASSES = {
    "msd": (0, 1, 2, 2),
    "mslr": (0, 1, 2, 3),
    "monotonicity": (0, 1, 1, 1),
    "leftright": (0, 1, 1, 0),
}
_DIRECTIONS = {"backward": (0,), "unidirectional": (0,), "forward": (1,), "bidirectional": (0, 1)}
_NAME_PATTERN = re.compile(
    rf"(?:(wbe|phrase|hier)-)?({'|'.join(_ORIENTATION_CLASSES)})"
    rf"(?:-({'|'.join(_DIRECTIONS)}))?-(fe|f)(?:-allff)?"
)


class ReorderingModel(NamedTuple):
    """The layout of a reordering model's scores."""

    name: str
    columns: dict[int, tuple[int, ...]]  # [context][orientation] score index, for scored contexts
    score_count: int
    depends_on_target: bool


def parse_reordering(name: str) -> ReorderingModel:
    """Parse a model `name` such as wbe-msd-bidirectional-fe. Raise ValueError if it is invalid."""
    if not (match := _NAME_PATTERN.fullmatch(name)):
        raise ValueError(
            f"unknown reordering type {name!r}, expected a name such as wbe-msd-bidirectional-fe"
        )
    model_type, orientation_set, directionality, conditioning = match.groups()
    backward_context = BLOCK_BACKWARD if model_type == "hier" else PHRASE_BACKWARD
    classes = _ORIENTATION_CLASSES[orientation_set]
    directions = _DIRECTIONS[directionality or "backward"]
    class_count = max(classes) + 1
    columns = {
        backward_context + direction: tuple(index * class_count + offset for offset in classes)
        for index, direction in enumerate(directions)
    }
    return ReorderingModel(name, columns, class_count * len(directions), conditioning == "fe")


@inline_kernel
def classify_orientation(previous_start: int, previous_end: int, start: int, end: int) -> int:
    """Return the orientation of source span [start, end) after [previous_start, previous_end)."""
    if start >= previous_end:
        return MONOTONE if start == previous_end else DISCONTINUOUS_RIGHT
    return SWAP if end == previous_start else DISCONTINUOUS_LEFT
