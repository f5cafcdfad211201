"""Atomic writing of output files. A file appears under its name only once it is complete."""

import json
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from mtprep.errors import MtprepError
from mtprep.files import STANDARD_STREAM, StrPath, get_display_name
from mtprep.files.partial import create_partial, remove_stale_partials


class _AbortWriteError(Exception):
    """Aborts a trial write, so that no file is created."""


def _get_file_id(path: StrPath, standard_descriptor: int) -> tuple[int, int] | None:
    """Return the device and inode of `path`, or None if it is not a regular file.

    For "-", the file is the one that `standard_descriptor` is redirected to.
    """
    try:
        status = os.stat(standard_descriptor if path == STANDARD_STREAM else path)  # noqa: PTH116
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def validate_no_input_overwrite(outputs: Iterable[StrPath], inputs: Iterable[StrPath]) -> None:
    """Raise MtprepError if one of `outputs` is the same regular file as one of `inputs`."""
    input_ids = {_get_file_id(path, 0) for path in inputs} - {None}
    for output in outputs:
        if _get_file_id(output, 1) in input_ids:
            name = get_display_name(output, "standard output")
            raise MtprepError("is also an input. Choose another output path", name)


@contextmanager
def _replace_on_success(target: Path, remove_stale: bool) -> Iterator[BinaryIO]:
    target.parent.mkdir(parents=True, exist_ok=True)
    if remove_stale:
        remove_stale_partials(target.parent)
    # The suffix is kept because it selects the compression format.
    with create_partial(target.parent, target.suffix) as partial:
        with xopen(partial, "wb", threads=0) as stream:
            yield stream
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)


def is_device(path: Path) -> bool:
    """Whether `path` is in /dev or /dev/fd. Like /dev/stdout, it may resolve to a regular file."""
    return path.parent in (Path("/dev"), Path("/dev/fd"))


def _open_output(path: StrPath, remove_stale: bool) -> AbstractContextManager[BinaryIO]:
    if path == STANDARD_STREAM:
        return nullcontext(sys.stdout.buffer)
    target = Path(path)
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise MtprepError("is a directory, expected a file path", path)
    # A device or a pipe is written to, not replaced.
    if target.exists() and (is_device(target) or not target.is_file()):
        return target.open("ab")
    return _replace_on_success(target.resolve(), remove_stale)


@contextmanager
def atomic_write(path: StrPath, *, remove_stale: bool = True) -> Iterator[BinaryIO]:
    """Yield a stream to the file `path`, which appears only if the block succeeds.

    "-" is standard output. A name that ends in .gz, .bz2, .xz or .zst is compressed. Missing
    directories are created. `remove_stale` deletes the partial files of killed runs, which requires
    a listing of the directory.
    """
    try:
        with _open_output(path, remove_stale) as stream:
            yield stream
            if path == STANDARD_STREAM:
                stream.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        name = get_display_name(path, "standard output")
        raise MtprepError(f"cannot write: {error.strerror or error}", name) from error


def validate_writable_path(path: StrPath) -> None:
    """Raise MtprepError if `atomic_write(path)` would fail. Call it before a long computation."""
    if Path(path).is_fifo():  # Its reader would see end-of-file after the trial write.
        return
    with suppress(_AbortWriteError), atomic_write(path):
        raise _AbortWriteError


def write_json(path: StrPath, value: object) -> None:
    """Write `value` to `path` atomically, as indented JSON."""
    with atomic_write(path) as stream:
        stream.write(json.dumps(value, ensure_ascii=False, indent=2).encode() + b"\n")
