"""Brute-force enumeration and scoring of label sequences."""

from itertools import pairwise, product

import numpy as np

from mtprep.tagging.sequence.constraints import BOUNDARY, FREE, JOINED
from mtprep.tagging.sequence.labels import BEGIN, END, INSIDE, SINGLE


def enumerate_legal_paths(constraints, tags, width):
    """Yield every labeling of `len(constraints) - 1` units with `tags` that obeys `constraints`."""
    boundary_options = [
        {FREE: (True, False), BOUNDARY: (True,), JOINED: (False,)}[constraint]
        for constraint in constraints[1:-1]
    ]
    for is_boundary in product(*boundary_options):
        lengths = np.diff([0, *(np.flatnonzero(is_boundary) + 1), len(constraints) - 1])
        word_positions = [
            [SINGLE] if n == 1 else [BEGIN, *[INSIDE] * (n - 2), END] for n in lengths
        ]
        for word_tags in product(tags, repeat=len(word_positions)):
            yield [
                position * width + tag
                for positions, tag in zip(word_positions, word_tags, strict=True)
                for position in positions
            ]


def score_path(path, scores, transitions):
    """Return the sum of the label `scores` and the `transitions` along `path`."""
    cells = enumerate_transitions(path, transitions.within.shape[1])
    return sum(scores[range(len(path)), path]) + sum(
        transitions[matrix_index][cell] for matrix_index, cell in cells
    )


def enumerate_transitions(path, width):
    """Yield the index of the `Transitions` matrix, and the cell in it, for each step of `path`."""
    within = [(BEGIN, END), (BEGIN, INSIDE), (INSIDE, END), (INSIDE, INSIDE)]
    yield 0, (2 * width, path[0])
    for previous, label in pairwise(path):
        if label // width in (BEGIN, SINGLE):
            yield 0, (previous - width, label)
        else:
            yield 1, (within.index((previous // width, label // width)), label % width)
