"""The run directory, which records each step's inputs to decide which steps are out of date.

doit is unsuitable: it saves its state only on exit, so a kill loses every finished step; it trusts
an unchanged modification time; and it checks only that an output exists.
"""

import json
import logging
import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from mtprep import __version__
from mtprep.errors import MtprepError
from mtprep.files import compute_file_digest
from mtprep.files.manifest import (
    CORRUPT_DATA_ERRORS,
    RUN_MANIFEST,
    RUN_SUMMARIES,
    read_versioned_json,
)
from mtprep.files.writing import write_json
from mtprep.pipeline.scores.run_scores import Json
from mtprep.pipeline.step import Step, StepResult

FORMAT = "mtprep run"
FORMAT_VERSION = 1

_LOCK_FILE = ".run.lock"
_STAGING_DIRECTORY = ".unfinished-step"
_REMEDY = "Move it away, choose another output directory, or replace it with --force"
logger = logging.getLogger(__name__)

# A record that lacks one of these settings is up to date with any value of it.
_OPTIONAL_SETTINGS = ("detect_spacing",)


@dataclass(frozen=True)
class _StepRecord:
    """A finished step. The field names are keys in run.json.

    mtprep: the version that ran the step.
    inputs, outputs: SHA-256 digests, by input role and by relative output path.
    result_checksum: the CRC-32 of `result`, which detects edits to it.
    """

    mtprep: str
    settings: Json
    inputs: dict[str, str]
    outputs: dict[str, str]
    result: Json
    result_checksum: int


def _compute_checksum(result: Json) -> int:
    return zlib.crc32(json.dumps(result).encode())


@dataclass
class _RunState:
    """The content of run.json.

    summaries: the SHA-256 of scores.json and report.html, or None if they were not recorded.
    """

    steps: dict[str, _StepRecord]
    summaries: dict[str, str] | None = None


def _read_state(path: Path) -> _RunState:
    try:
        return TypeAdapter(_RunState).validate_python(
            read_versioned_json(path, FORMAT, FORMAT_VERSION)
        )
    except CORRUPT_DATA_ERRORS as error:
        message = "is corrupt, or is not the record of a run. Choose another output directory"
        raise MtprepError(message, path) from error


def _list_files(directory: Path) -> list[str]:
    paths = filter(Path.is_file, directory.rglob("*"))
    return sorted(path.relative_to(directory).as_posix() for path in paths)


def _has_digest(path: Path, digest: str | None) -> bool:
    return digest is not None and path.is_file() and compute_file_digest(path) == digest


class RunDirectory:
    """A locked run directory. Create one with `open_run_directory`.

    executed_steps: the names of the steps that were out of date, and so were run.
    """

    def __init__(self, path: Path, state: _RunState, force: bool) -> None:
        self._path, self._state, self._force = path, state, force
        self._records = state.steps
        self.executed_steps: list[str] = []

    def save_state(self) -> None:
        """Write run.json atomically."""
        state = {"format": FORMAT, "version": FORMAT_VERSION, **asdict(self._state)}
        write_json(self._path / RUN_MANIFEST, state)

    def _validate_replacement(
        self, directory: Path, names: Iterable[str], digests: Mapping[str, str]
    ) -> None:
        """Raise MtprepError if one of the files `names` exists without its recorded digest."""
        if self._force:
            return
        for name in names:
            if not os.path.lexists(path := directory / name):
                continue
            if name not in digests:
                raise MtprepError(f"already exists, and no run wrote it. {_REMEDY}", path)
            if not _has_digest(path, digests[name]):
                raise MtprepError(f"has been changed since the run wrote it. {_REMEDY}", path)

    def validate_summaries(self) -> None:
        """Raise MtprepError if scores.json or report.html is not what the last run wrote."""
        if self._state.summaries is not None:
            self._validate_replacement(self._path, RUN_SUMMARIES, self._state.summaries)

    def _remove_summaries(self) -> None:
        self.validate_summaries()
        for name in RUN_SUMMARIES:
            (self._path / name).unlink(missing_ok=True)
        self._state.summaries = {}

    def write_summaries(self, write_files: Callable[[Path], None]) -> None:
        """Replace scores.json and report.html with those that `write_files` puts in a directory."""
        with self._create_staging_directory() as staging_directory:
            write_files(staging_directory)
            self._remove_summaries()
            self._state.summaries = {
                name: compute_file_digest(staging_directory / name) for name in RUN_SUMMARIES
            }
            self.save_state()
            for name in RUN_SUMMARIES:
                (staging_directory / name).replace(self._path / name)

    def _compute_input_digests(self, step: Step) -> dict[str, str]:
        """Hash the external inputs of `step`, and add the recorded digests of its dependencies."""
        digests = {role: compute_file_digest(path) for role, path in step.inputs.items()}
        for dependency in step.dependencies:
            producer, _, file = dependency.relative_to(self._path).as_posix().partition("/")
            outputs = self._records[producer].outputs
            names = [file] if file else list(outputs)
            digests |= {f"{producer}/{name}": outputs[name] for name in names}
        return digests

    def update_step(self, step: Step) -> StepResult | None:
        """Run `step` unless it is up to date, and return its result."""
        # Hashed before the action, so that a file edited meanwhile counts as changed next time.
        inputs = self._compute_input_digests(step)
        settings = json.loads(json.dumps(step.settings))
        reason = self._find_stale_reason(step.name, settings, inputs)
        logger.info("%s: %s", step.name, f"running ({reason})" if reason else "up to date")
        if reason:
            self._execute_step(step, settings, inputs)
        if step.result_type is None:
            return None
        return step.result_type.parse_record(self._records[step.name].result)

    def _execute_step(self, step: Step, settings: Json, inputs: dict[str, str]) -> None:
        previous_digests = self._records[step.name].outputs if step.name in self._records else {}
        self._validate_replacement(step.directory, previous_digests, previous_digests)
        with self._create_staging_directory() as staging_directory:
            result = json.loads(json.dumps(step.run_action(staging_directory)))
            files = _list_files(staging_directory)
            outputs = {file: compute_file_digest(staging_directory / file) for file in files}
            checksum = _compute_checksum(result)
            record = _StepRecord(__version__, settings, inputs, outputs, result, checksum)
            self._commit_outputs(step.name, staging_directory, record, previous_digests)
        self.executed_steps.append(step.name)

    def _find_stale_reason(self, name: str, settings: Json, inputs: dict[str, str]) -> str | None:
        """Return why the step `name` must run, or None if it is up to date."""
        record = self._records.get(name)
        if record is None:
            return "not done yet"
        if record.mtprep != __version__:
            return f"done by mtprep {record.mtprep}"
        if record.result_checksum != _compute_checksum(record.result):
            return f"its result in {RUN_MANIFEST} was changed"
        # A setting that a step no longer declares cannot affect its outputs.
        recorded = {key: settings.get(key) for key in _OPTIONAL_SETTINGS} | record.settings
        changed = [key for key in settings if recorded.get(key) != settings[key]]
        changed += [
            key for key in record.inputs | inputs if record.inputs.get(key) != inputs.get(key)
        ]
        if changed:
            return f"{', '.join(changed)} changed"
        for output, digest in record.outputs.items():
            if not _has_digest(self._path / name / output, digest):
                return f"{name}/{output} is missing or changed"
        return None

    @contextmanager
    def _create_staging_directory(self) -> Iterator[Path]:
        staging_directory = self._path / _STAGING_DIRECTORY
        staging_directory.mkdir()
        try:
            yield staging_directory
        finally:
            shutil.rmtree(staging_directory, ignore_errors=True)

    def _commit_outputs(
        self,
        name: str,
        staging_directory: Path,
        record: _StepRecord,
        previous_digests: Mapping[str, str],
    ) -> None:
        """Replace the files of step `name` in `previous_digests` with the staged files.

        The record is saved between removing and adding files. After a kill at any point, files
        may be missing, but the next run cannot mistake a remaining file for the user's.
        """
        directory = self._path / name
        # A file that already has the new content loses nothing by being replaced.
        new_files = [
            file
            for file in record.outputs
            if not _has_digest(directory / file, record.outputs[file])
        ]
        self._validate_replacement(directory, new_files, previous_digests)
        self._remove_summaries()
        for file in _list_files(directory):
            if file in record.outputs or _has_digest(directory / file, previous_digests.get(file)):
                (directory / file).unlink()
        self._records[name] = record
        self.save_state()
        for file in record.outputs:
            (directory / file).parent.mkdir(parents=True, exist_ok=True)
            (staging_directory / file).replace(directory / file)


def _validate_run_directory(path: Path, steps: Sequence[Step], force: bool) -> None:
    """Raise MtprepError if the run could overwrite an input, or a file that no run wrote."""
    if path.is_file():
        raise MtprepError("is a file, and a run needs a directory", path)
    output_paths = [step.directory for step in steps]
    output_paths += [path / name for name in (*RUN_SUMMARIES, _STAGING_DIRECTORY)]
    for input_path in (input_path for step in steps for input_path in step.inputs.values()):
        if any(input_path.resolve().is_relative_to(output.resolve()) for output in output_paths):
            message = "is an input, but the run writes there. Copy it elsewhere"
            raise MtprepError(message, input_path)
    # Listed before checking for run.json, because a concurrent run may be creating both.
    existing = [output for output in output_paths if output.exists()]
    if existing and not force and not (path / RUN_MANIFEST).exists():
        raise MtprepError(f"already exists, and no run wrote it. {_REMEDY}", existing[0])


@contextmanager
def open_run_directory(
    path: Path, steps: Sequence[Step], force: bool = False
) -> Iterator[RunDirectory]:
    """Create and lock the directory `path` for a run of `steps`.

    The operating system releases the lock even if the process is killed.
    `force` replaces outputs that were edited, and the user's files that have an output's name.
    """
    _validate_run_directory(path, steps, force)
    try:
        path.mkdir(parents=True, exist_ok=True)
        with FileLock(path / _LOCK_FILE, blocking=False):
            state_path = path / RUN_MANIFEST
            state = _read_state(state_path) if state_path.exists() else _RunState({}, {})
            run_directory = RunDirectory(path, state, force)
            run_directory.validate_summaries()
            run_directory.save_state()
            shutil.rmtree(path / _STAGING_DIRECTORY, ignore_errors=True)
            yield run_directory
    except Timeout as error:
        message = "another run is using this directory. Wait for it, or choose another"
        raise MtprepError(message, path) from error
    except OSError as error:
        raise MtprepError(error.strerror or str(error), error.filename or path) from error
