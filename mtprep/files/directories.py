"""Writing a directory through a staging directory, so that concurrent runs never mix files."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from mtprep.errors import MtprepError
from mtprep.files import StrPath
from mtprep.files.partial import PARTIAL_PREFIX, create_partial, remove_stale_partials


@contextmanager
def _lock_directory(directory: Path) -> Iterator[None]:
    path = directory / f"{PARTIAL_PREFIX}lock"
    with FileLock(path):
        try:
            yield
        finally:
            with suppress(OSError):  # A waiting run recreates the lock file.
                path.unlink()


@contextmanager
def stage_directory(
    path: StrPath, validate_directory: Callable[[], object], publish: Callable[[Path], None]
) -> Iterator[Path]:
    """Yield a staging directory inside `path`, and pass it to `publish` if the block succeeds.

    `validate_directory` is called first, and raises if `path` must not be written. Both callbacks
    run under a lock on `path`.
    """
    directory = Path(path)
    created_directories = [
        parent for parent in (directory, *directory.parents) if not os.path.lexists(parent)
    ]
    try:
        directory.mkdir(parents=True, exist_ok=True)
        remove_stale_partials(directory)
        with create_partial(directory, is_directory=True) as staging_directory:
            with _lock_directory(directory):
                validate_directory()
            yield staging_directory
            with _lock_directory(directory):
                publish(staging_directory)
    except OSError as error:
        raise MtprepError(f"cannot write: {error.strerror or error}", path) from error
    finally:
        for created in created_directories:
            with suppress(OSError):  # It is empty only after a failure.
                created.rmdir()


def stage_new_directory(path: StrPath, marker_name: str) -> AbstractContextManager[Path]:
    """Yield a staging directory, whose files are moved into `path` if the block succeeds.

    `path` must be new or empty. The file named `marker_name` is moved last, so its presence shows
    that the directory is complete.
    """

    def validate_directory() -> None:
        if any(not entry.name.startswith(PARTIAL_PREFIX) for entry in Path(path).iterdir()):
            raise MtprepError("is not empty. Choose a new output directory", path)

    def publish_files(staging_directory: Path) -> None:
        validate_directory()
        for file in sorted(staging_directory.iterdir(), key=lambda file: file.name == marker_name):
            file.replace(Path(path, file.name))

    return stage_directory(path, validate_directory, publish_files)
