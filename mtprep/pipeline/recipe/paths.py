"""Path types and helpers for recipe tables. A path is relative to the recipe, or is public:NAME."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Discriminator, PlainValidator, Tag, ValidationInfo

from mtprep.corpus import DATA_VARIABLE
from mtprep.errors import MtprepError
from mtprep.files import StrPath, list_directory_files

PUBLIC_PREFIX = "public:"


def _resolve_path(path: StrPath, info: ValidationInfo) -> Path:
    return Path(info.context or ".", os.path.expanduser(path))  # noqa: PTH111


def _locate_file(path: StrPath, info: ValidationInfo) -> Path:
    name = os.fspath(path)
    if not name.startswith(PUBLIC_PREFIX):
        return _resolve_path(path, info)
    name = name.removeprefix(PUBLIC_PREFIX)
    if not os.environ.get(DATA_VARIABLE):
        raise ValueError(f"set {DATA_VARIABLE} to the directory that holds {name}")
    return Path(os.environ[DATA_VARIABLE], name).absolute()


def resolve_file(path: StrPath, info: ValidationInfo) -> Path:
    """Return `path` as an absolute path. `info.context` is the recipe's directory.

    Raise ValueError unless it is a regular file, because steps read their inputs more than once.
    """
    resolved = _locate_file(path, info)
    if not os.path.isfile(resolved):  # noqa: PTH113 (Path raises if a name is too long)
        remedy = f". Check {DATA_VARIABLE}" if os.fspath(path).startswith(PUBLIC_PREFIX) else ""
        raise ValueError(f"there is no file {resolved}{remedy}")
    return resolved


def _expand_patterns(value: Any, info: ValidationInfo) -> tuple[Path, ...]:
    """Return the distinct files of one or more patterns. In a file name, * matches any text."""
    patterns = value if isinstance(value, list) else [value]
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise ValueError("should be a file name or a list of file names")
    paths = []
    for pattern in patterns:
        resolved = _locate_file(pattern, info)
        name_pattern = "*".join(map(glob.escape, resolved.name.split("*")))
        matches = resolved.parent.glob(name_pattern) if "*" in resolved.name else []
        files = sorted(p for p in matches if p.is_file() and not p.name.startswith("."))
        paths += files or [resolve_file(pattern, info)]
    return tuple(dict.fromkeys(paths))


def _resolve_pretrained(name: str, info: ValidationInfo) -> str:
    """Return the absolute path if `name` is a directory. Otherwise it is a model's name."""
    directory = _resolve_path(name, info)
    return os.fspath(directory) if name and os.path.isdir(directory) else name  # noqa: PTH112


def _resolve_existing_path(path: Path, info: ValidationInfo) -> Path:
    resolved = _resolve_path(path, info)
    if not os.path.exists(resolved):  # noqa: PTH110
        raise ValueError(f"there is no file or directory {resolved}")
    return resolved


def label_paths(role: str, paths: Iterable[Path], start: int = 1) -> dict[str, Path]:
    """Return `paths` as step inputs, keyed by `role` and a count from `start`: "train 1"."""
    return {f"{role} {index}": path for index, path in enumerate(paths, start)}


def get_pretrained_inputs(name: str | None) -> dict[str, Path]:
    """Return the files of the pretrained model `name` as step inputs, if it is a directory."""
    files = list_directory_files(name) if name and Path(name).is_absolute() else []
    return {f"pretrained {file.name}": file for file in files}


@contextmanager
def convert_table_errors() -> Iterator[None]:
    """Convert MtprepError to ValueError, to which pydantic adds the table's location."""
    try:
        yield
    except MtprepError as error:
        raise ValueError(error.message) from error


def extract_settings[Base](table: object, base_class: type[Base]) -> Base:
    """Return an instance of the dataclass `base_class`, with its field values from `table`."""
    names = [field.name for field in fields(base_class)]  # type: ignore[arg-type]
    return base_class(**{name: getattr(table, name) for name in names})


ExistingPath = Annotated[Path, AfterValidator(_resolve_existing_path)]
ModelPath = ExistingPath
Pretrained = Annotated[str, AfterValidator(_resolve_pretrained)]
File = Annotated[Path, AfterValidator(resolve_file)]
FilePatterns = Annotated[tuple[Path, ...], PlainValidator(_expand_patterns)]


@dataclass(frozen=True)
class FilePair:
    """A parallel corpus in two line-aligned files."""

    source: File
    target: File


# The union's tags, which pydantic inserts into error locations.
SPLIT_FILE_TAGS = ("one file", "two files")
SplitFiles = Annotated[
    Annotated[File, Tag(SPLIT_FILE_TAGS[0])] | Annotated[FilePair, Tag(SPLIT_FILE_TAGS[1])],
    Discriminator(lambda value: SPLIT_FILE_TAGS[not isinstance(value, str)]),
]


def get_split_paths(files: SplitFiles) -> Path | tuple[Path, Path]:
    """Return `files` as `prepare` takes a split: a table's path, or (source, target)."""
    return (files.source, files.target) if isinstance(files, FilePair) else files


def get_split_inputs(files: SplitFiles) -> dict[str, Path]:
    """Return `files` as step inputs, keyed by "source" and "target", or by "table"."""
    return vars(files) if isinstance(files, FilePair) else {"table": files}
