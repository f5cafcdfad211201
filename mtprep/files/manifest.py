"""Manifests: JSON files with a directory's format, version, settings and file checksums."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from mtprep.errors import MtprepError, validate_format_version
from mtprep.files import compute_file_digest
from mtprep.files.reading import read_file_text
from mtprep.files.writing import write_json

CORRUPT_DATA_ERRORS = (AttributeError, KeyError, RecursionError, TypeError, ValueError)
RUN_MANIFEST, CORPUS_MANIFEST = "run.json", "prepare.json"
SCORES_FILE, REPORT_FILE = RUN_SUMMARIES = ("scores.json", "report.html")


def write_manifest(
    path: Path,
    format: str,
    version: int,
    values: dict[str, Any],
    needs_checksum: Callable[[str], bool] | None = None,
) -> None:
    """Write `values` to `path` as JSON, with the `format` name and its `version`.

    Checksums are added for the files in its directory whose relative paths satisfy
    `needs_checksum`: those that a library would load without validation.
    """
    if needs_checksum:
        files = (file for file in sorted(path.parent.rglob("*")) if file.is_file())
        names = filter(needs_checksum, (file.relative_to(path.parent).as_posix() for file in files))
        values = values | {
            "files": {name: compute_file_digest(path.parent / name) for name in names}
        }
    write_json(path, {"format": format, "version": version, **values})


def read_versioned_json(path: Path, format: str, max_version: int) -> dict[str, Any]:
    """Read the JSON file `path`, which must have `format` and a version up to `max_version`.

    A newer version raises MtprepError. Other content raises one of CORRUPT_DATA_ERRORS, so that the
    caller can choose the message.
    """
    values: dict[str, Any] = json.loads(read_file_text(path))
    if values["format"] != format:
        raise ValueError(f"format is {values['format']!r}, expected {format!r}")
    validate_format_version(values["version"], max_version, path)
    return values


def read_manifest[Record](
    path: Path, format: str, max_version: int, record_type: type[Record]
) -> Record:
    """Read the manifest `path` as a `record_type`, and verify the checksums of its files.

    `format` and `max_version` are as for `read_versioned_json`.
    """
    from pydantic import TypeAdapter  # Imported lazily, because `prepare` does not need it.

    try:
        values = read_versioned_json(path, format, max_version)
        for name, digest in values.get("files", {}).items():
            if not (file := path.parent / name).is_file() or compute_file_digest(file) != digest:
                raise MtprepError("is missing or damaged. Copy or train the system again", file)
        return TypeAdapter(record_type).validate_python(values)
    except CORRUPT_DATA_ERRORS as error:
        raise MtprepError("is damaged. Copy or train the system again", path) from error


def _list_manifest_files(path: Path) -> set[str]:
    """Return the relative paths of the files that a run's or a corpus's manifest accounts for."""
    with suppress(MtprepError, *CORRUPT_DATA_ERRORS):
        manifest = json.loads(read_file_text(path))
        if manifest["format"] == "mtprep corpus":
            return {path.name, *manifest["files"]}
        if manifest["format"] == "mtprep run":
            steps = manifest["steps"].items()
            outputs = (f"{name}/{file}" for name, step in steps for file in step["outputs"])
            return {path.name, *RUN_SUMMARIES, *outputs}
    return set()


def find_owning_directory(path: Path) -> Path | None:
    """Return the run or prepared corpus that the file `path` is part of, if there is one."""
    file = path.resolve()
    for directory in file.parents:
        name = file.relative_to(directory).as_posix()
        manifests = filter(Path.is_file, (directory / RUN_MANIFEST, directory / CORPUS_MANIFEST))
        if any(name in _list_manifest_files(manifest) for manifest in manifests):
            return directory
    return None
