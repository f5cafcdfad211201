"""Ragged arrays: rows of unequal length, such as sentences or phrases, in two flat arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import leaf_kernel

Array = NDArray[Any]


def compute_offsets(lengths: Array) -> NDArray[np.int64]:
    """Return the start of each row and the end of the last row, as int64 [row_count + 1].

    lengths: integer or bool [row_count].
    """
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


@leaf_kernel
def _copy_rows(values: Array, source_starts: Array, target_starts: Array, output: Array) -> None:
    """Copy row i from `values` at `source_starts[i]` to `output` at `target_starts[i]`.

    source_starts: int64 [row_count].
    target_starts: int64 [row_count + 1], which also determines the row lengths.
    """
    for row in range(len(source_starts)):
        source, target = np.uint64(source_starts[row]), np.uint64(target_starts[row])
        for offset in range(np.uint64(target_starts[row + 1] - target_starts[row])):
            output[target + offset] = values[source + offset]


def build_ranges(start_values: Array, lengths: Array) -> Ragged:
    """Return rows of consecutive integers: row i has `lengths[i]`, from `start_values[i]`."""
    starts = compute_offsets(lengths)
    return Ragged(np.arange(starts[-1]) + np.repeat(start_values - starts[:-1], lengths), starts)


class Ragged(NamedTuple):
    """A ragged array, in which row i is `values[starts[i]:starts[i + 1]]`.

    values: any type [value_count].
    starts: int64 [row_count + 1].
    """

    values: Array
    starts: NDArray[np.int64]

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(self.starts) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The length of each row: int64 [row_count]."""
        return np.diff(self.starts)

    @property
    def row_indices(self) -> NDArray[np.int64]:
        """The row index of each value: int64 [value_count]."""
        return np.repeat(np.arange(self.row_count), self.lengths)

    def get_row(self, index: int) -> Array:
        """Return a view of the values of row `index`."""
        return self.values[self.starts[index] : self.starts[index + 1]]

    def take_rows(self, indices: Array) -> Ragged:
        """Return a copy of the rows at `indices`, in that order."""
        source_starts = self.starts[indices]
        target_starts = compute_offsets(self.starts[1:][indices] - self.starts[indices])
        output = np.empty(target_starts[-1], self.values.dtype)
        _copy_rows(self.values, source_starts, target_starts, output)
        return Ragged(output, target_starts)

    def map_values(self, table: Array) -> Ragged:
        """Return these rows with each value v replaced by `table[v]`."""
        return Ragged(table[self.values], self.starts)

    def expand_values(self, table: Ragged) -> Ragged:
        """Return these rows with each value v replaced by all the values of row v of `table`."""
        values, starts = table.take_rows(self.values)
        return Ragged(values, starts[self.starts])

    def filter_values(self, keep_mask: NDArray[np.bool_]) -> Ragged:
        """Return these rows with only the values where `keep_mask` (bool [value_count]) is true."""
        return Ragged(self.values[keep_mask], compute_offsets(keep_mask)[self.starts])


def concatenate_ragged(arrays: Sequence[Ragged]) -> Ragged:
    """Return the rows of all `arrays`, in order, as one ragged array."""
    lengths = np.concatenate([array.lengths for array in arrays])
    return Ragged(np.concatenate([array.values for array in arrays]), compute_offsets(lengths))
