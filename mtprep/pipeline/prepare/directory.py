"""Replacing a prepared corpus in a directory that may also contain the user's files.

A file counts as an output only if the directory's summary lists it with its current checksum.
"""

import os
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from mtprep.corpus.prepared import FORMAT, FORMAT_VERSION
from mtprep.errors import MtprepError
from mtprep.files import StrPath, compute_file_digest
from mtprep.files.directories import stage_directory
from mtprep.files.manifest import CORPUS_MANIFEST, CORRUPT_DATA_ERRORS, read_versioned_json
from mtprep.files.writing import validate_no_input_overwrite

_REMEDY = "Move it, choose another output directory, or replace it with --force"


def _read_listed_files(directory: Path, force: bool) -> dict[str, str]:
    path = directory / CORPUS_MANIFEST
    with suppress(*CORRUPT_DATA_ERRORS):
        if os.path.lexists(path):
            return dict(read_versioned_json(path, FORMAT, FORMAT_VERSION)["files"])
        return {}
    if force:
        return {}
    raise MtprepError(f"already exists, and is not a summary that prepare wrote. {_REMEDY}", path)


def _find_files_to_remove(
    directory: Path, names: list[str], inputs: list[StrPath], force: bool
) -> list[Path]:
    """Return the files that an earlier run left, and with `force` any others in `names`.

    Raises MtprepError if one is an input or, without `force`, is not an unchanged output.
    """
    digests = _read_listed_files(directory, force)
    paths = [path for path in sorted(directory.iterdir()) if path.name in (*names, *digests)]
    validate_no_input_overwrite([*paths, directory / CORPUS_MANIFEST], inputs)
    modified_paths = [
        p for p in paths if not p.is_file() or compute_file_digest(p) != digests.get(p.name)
    ]
    if modified_paths and not force:
        if modified_paths[0].name in digests:
            raise MtprepError(
                f"has been changed since prepare wrote it. {_REMEDY}", modified_paths[0]
            )
        raise MtprepError(
            f"already exists, and prepare did not write it. {_REMEDY}", modified_paths[0]
        )
    return [path for path in paths if path.name in names or path not in modified_paths]


def replace_corpus(
    output: StrPath, names: list[str], inputs: list[StrPath], force: bool
) -> AbstractContextManager[Path]:
    """Yield a staging directory, whose summary and files `names` then replace those in `output`.

    A file in `inputs` is never replaced. Any other file that is not an unmodified output is
    replaced only with `force`.
    """
    output_directory = Path(output)
    find_replaced_files = partial(_find_files_to_remove, output_directory, names, inputs, force)

    def publish_files(staging_directory: Path) -> None:
        # In this order, a killed run leaves no mix of old and new files, and no output that the
        # next run would treat as a user's file. The directory may have changed, so validate it
        # again.
        for path in find_replaced_files():
            path.unlink()
        for name in (CORPUS_MANIFEST, *names):
            (staging_directory / name).replace(output_directory / name)

    return stage_directory(output, find_replaced_files, publish_files)
