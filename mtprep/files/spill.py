"""Large arrays that are kept in memory up to a budget, and spill to temporary files beyond it."""

import copy
import os
import re
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mtprep.errors import MtprepError

_BYTES_PER_UNIT = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}
_SIZE_PATTERN = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([KMGT])(?:I?B)?")


def parse_byte_size(size: int | str) -> int:
    """Return `size` in bytes. It is a byte count, or a string such as "500M" or "1.5G"."""
    if isinstance(size, int):
        return size
    if not (match := _SIZE_PATTERN.fullmatch(str(size).strip().upper())):
        raise MtprepError(f"expected a size such as 500M or 4G, got {size!r}")
    return int(float(match[1]) * _BYTES_PER_UNIT[match[2]])


def get_physical_memory() -> int:
    """Return the physical memory in bytes, or 1 TiB on a platform without `os.sysconf`."""
    has_sysconf = hasattr(os, "sysconf")
    return (
        os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        if has_sysconf
        else _BYTES_PER_UNIT["T"]
    )


@contextmanager
def _wrap_temporary_file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"cannot write: {error.strerror}. Set TMPDIR to a directory with more free space"
        raise MtprepError(message, tempfile.gettempdir()) from error


class FileArray:
    """An array of `row_count` rows of `row_dtype`, stored in an unnamed temporary file.

    The operating system deletes the file however the process ends. Slicing returns a copy, and
    `np.asarray` memory-maps the whole array.
    """

    def __init__(self, row_count: int, row_dtype: DTypeLike) -> None:
        self._row_count, self._row_dtype = row_count, np.dtype(row_dtype)
        self._base: FileArray | None = None  # The owner of the file, if this is a view.
        with _wrap_temporary_file_errors():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            self._file.truncate(row_count * self._row_dtype.itemsize)
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._row_count

    @property
    def shape(self) -> tuple[int, ...]:
        return self._row_count, *self._row_dtype.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._row_dtype.base

    def view(self, row_dtype: DTypeLike) -> FileArray:
        """Return a view of the same rows as `row_dtype`, which must have the same item size."""
        other = copy.copy(self)
        other._row_dtype, other._base = np.dtype(row_dtype), self
        return other

    def __getitem__(self, span: slice) -> NDArray[Any]:
        start, stop, _ = span.indices(self._row_count)
        self._file.seek(start * self._row_dtype.itemsize)
        return np.fromfile(self._file, self._row_dtype, stop - start)

    def __setitem__(self, span: slice, rows: NDArray[Any]) -> None:
        with _wrap_temporary_file_errors():
            self._file.seek(span.indices(self._row_count)[0] * self._row_dtype.itemsize)
            self._file.write(rows.view(np.uint8).data)
            self._file.flush()

    def __array__(self, dtype: None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.memmap(self._file, self._row_dtype, "r+", shape=self._row_count)


StoredArray = NDArray[Any] | FileArray


class SpillAllocator:
    """Allocates arrays in memory up to `budget_bytes` in total, and in temporary files beyond it.

    The bytes of a garbage-collected array return to the budget.
    """

    def __init__(self, budget_bytes: int) -> None:
        self._available_bytes = budget_bytes

    def _release_bytes(self, byte_count: int) -> None:
        self._available_bytes += byte_count

    def allocate_zeros(self, row_count: int, row_dtype: DTypeLike) -> StoredArray:
        """Return a zero-filled array of `row_count` rows of `row_dtype`."""
        byte_count = row_count * np.dtype(row_dtype).itemsize
        if byte_count > self._available_bytes:
            return FileArray(row_count, row_dtype)
        self._available_bytes -= byte_count
        array = np.zeros(row_count, row_dtype)
        weakref.finalize(array, self._release_bytes, byte_count)
        return array
