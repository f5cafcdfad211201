"""Word alignments as `source-target` links: their file format, and grow-diag-final-and."""

import re

import numpy as np

from mtprep.errors import MtprepError
from mtprep.files import StrPath, get_display_name, join_lines
from mtprep.files.reading import read_lines
from mtprep.files.writing import atomic_write
from mtprep.kernels.jit import kernel, leaf_kernel
from mtprep.kernels.ragged import Array, Ragged, compute_offsets

# A row for each sentence pair. Values are int32 [link_count, 2]: source position, target position.
# The links of a row are sorted.
Links = Ragged

UNALIGNED = -1
_LINE_PATTERN = re.compile(r"\s*+(?:[0-9]{1,6}-[0-9]{1,6}(?:\s++|$))*+")
_NEIGHBOR_OFFSETS = ((0, -1), (-1, 0), (0, 1), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1))


def read_links(path: StrPath, sources: Ragged, targets: Ragged) -> Links:
    """Read the Moses-format alignment `path`, and validate it against `sources` and `targets`."""
    file_name, rows = get_display_name(path), []
    for line_number, line in enumerate(read_lines(path), 1):
        if not _LINE_PATTERN.fullmatch(line):
            message = f"expected links such as 0-0 2-1, got {line[:80]!r}"
            raise MtprepError(message, file_name, line_number)
        positions = list(map(int, line.replace("-", " ").split()))
        rows.append(sorted(set(zip(positions[::2], positions[1::2], strict=True))))
    if len(rows) < sources.row_count or any(rows[sources.row_count :]):
        raise MtprepError(
            f"has {len(rows)} lines, but the corpus has {sources.row_count}", file_name
        )
    pairs = np.array([link for row in rows for link in row], np.int32).reshape(-1, 2)
    links = Ragged(
        pairs, compute_offsets(np.array(list(map(len, rows[: sources.row_count])), np.int64))
    )
    lengths = np.column_stack([sources.lengths, targets.lengths])[links.row_indices]
    if len(invalid_indices := np.flatnonzero((pairs >= lengths).any(axis=1))):
        index = invalid_indices[0]
        (source, target), (source_length, target_length) = pairs[index], lengths[index]
        raise MtprepError(
            f"the link {source}-{target} is outside a pair of {source_length} and "
            f"{target_length} words. Positions start at 0",
            file_name,
            int(links.row_indices[index]) + 1,
        )
    return links


def write_links(path: StrPath, links: Links) -> None:
    """Write `links` to `path` in Moses's format, one line for each sentence pair."""
    formatted = [f"{source}-{target}" for source, target in links.values.tolist()]
    starts = links.starts.tolist()
    lines = (" ".join(formatted[starts[row] : starts[row + 1]]) for row in range(links.row_count))
    with atomic_write(path) as stream:
        stream.write(join_lines(lines).encode())


def compute_corpus_positions(links: Links, sources: Ragged, targets: Ragged) -> tuple[Array, Array]:
    """Return each link's index in `sources.values` and `targets.values`: int64 [link_count]."""
    rows = links.row_indices
    return sources.starts[rows] + links.values[:, 0], targets.starts[rows] + links.values[:, 1]


@leaf_kernel
def _add_link(
    matrix: Array, source_aligned: Array, target_aligned: Array, source: int, target: int
) -> None:
    """Link positions `source` and `target` in `matrix`, and mark both as aligned."""
    matrix[source, target] = source_aligned[source] = target_aligned[target] = True


@kernel
def _run_grow_diag_final_and(source_to_target: Array, target_to_source: Array) -> Array:
    """Return the symmetrised alignment of one sentence pair: bool [source_length, target_length].

    source_to_target: int32 [source_length], a target position or UNALIGNED.
    target_to_source: int32 [target_length], a source position or UNALIGNED.
    """
    source_length, target_length = len(source_to_target), len(target_to_source)
    matrix = np.zeros((source_length, target_length), np.bool_)
    source_aligned, target_aligned = (
        np.zeros(source_length, np.bool_),
        np.zeros(target_length, np.bool_),
    )
    for target, source in enumerate(target_to_source):
        if source != UNALIGNED and source_to_target[source] == target:
            _add_link(matrix, source_aligned, target_aligned, source, target)
    has_grown = True
    while has_grown:
        has_grown = False
        for target in range(target_length):
            for source in range(source_length):
                if not matrix[source, target]:
                    continue
                for source_offset, target_offset in _NEIGHBOR_OFFSETS:
                    i, j = source + source_offset, target + target_offset
                    is_in_union = (
                        0 <= i < source_length
                        and 0 <= j < target_length
                        and (source_to_target[i] == j or target_to_source[j] == i)
                    )
                    if is_in_union and not (source_aligned[i] and target_aligned[j]):
                        _add_link(matrix, source_aligned, target_aligned, i, j)
                        has_grown = True
    for target, source in enumerate(target_to_source):
        if source != UNALIGNED and not (source_aligned[source] or target_aligned[target]):
            _add_link(matrix, source_aligned, target_aligned, source, target)
    for source, target in enumerate(source_to_target):
        if target != UNALIGNED and not (source_aligned[source] or target_aligned[target]):
            _add_link(matrix, source_aligned, target_aligned, source, target)
    return matrix


@kernel
def symmetrize_links(source_to_target: Ragged, target_to_source: Ragged) -> Links:
    """Combine two directional alignments of a corpus by grow-diag-final-and.

    `source_to_target` and `target_to_source` have an int32 row for each sentence, which gives each
    word a position on the other side, or UNALIGNED.
    """
    pairs = np.empty((len(source_to_target.values) + len(target_to_source.values), 2), np.int32)
    starts = np.zeros(len(source_to_target.starts), np.int64)
    link_count = 0
    for row in range(len(starts) - 1):
        matrix = _run_grow_diag_final_and(
            source_to_target.values[
                source_to_target.starts[row] : source_to_target.starts[row + 1]
            ],
            target_to_source.values[
                target_to_source.starts[row] : target_to_source.starts[row + 1]
            ],
        )
        for source in range(matrix.shape[0]):
            for target in range(matrix.shape[1]):
                if matrix[source, target]:
                    pairs[link_count, 0], pairs[link_count, 1] = source, target
                    link_count += 1
        starts[row + 1] = link_count
    return Ragged(pairs[:link_count], starts)
