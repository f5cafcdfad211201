"""Temporary names for outputs that are not complete, and removal of those left by killed runs.

The writer holds a lock on its partial file or directory. The system releases the lock when the
process ends, so an entry that can be locked is stale.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL_PREFIX = ".partial-"

_PARTIAL_NAME = re.compile(rf"{re.escape(PARTIAL_PREFIX)}[a-z0-9_]{{8}}(?:\.[^.]*)?")


@contextmanager
def _try_lock(path: Path, *, blocking: bool) -> Iterator[bool]:
    """Yield whether `path` was locked. Windows and some network file systems cannot lock it."""
    descriptor, is_locked = None, False
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            # NFS grants an exclusive lock only on a file that is open for writing.
            mode = os.O_RDONLY if path.is_dir() else os.O_WRONLY
            descriptor = os.open(path, mode | os.O_NOFOLLOW | os.O_NONBLOCK)
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if blocking else fcntl.LOCK_NB))
            is_locked = True
    try:
        yield is_locked
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _remove_entry(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def remove_stale_partials(directory: Path) -> None:
    """Delete the partial files and directories in `directory` that no process is writing."""
    with suppress(OSError):
        for name in filter(_PARTIAL_NAME.fullmatch, os.listdir(directory)):  # noqa: PTH208
            with _try_lock(directory / name, blocking=False) as is_locked:
                if is_locked:
                    _remove_entry(directory / name)


@contextmanager
def create_partial(
    directory: Path, suffix: str = "", *, is_directory: bool = False
) -> Iterator[Path]:
    """Yield a new, locked file or directory in `directory`. It is deleted unless it is renamed."""
    while True:
        path = directory / f"{PARTIAL_PREFIX}{os.urandom(4).hex()}{suffix}"
        try:
            if is_directory:
                path.mkdir()
            else:
                path.touch()
            with _try_lock(path, blocking=True):
                if path.exists():  # Another process may have removed it before it was locked.
                    yield path
                    return
        finally:
            _remove_entry(path)
