"""Helpers for both reading and writing: paths, display names and lines of text."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from mtprep.errors import MtprepError

StrPath = str | os.PathLike[str]
STANDARD_STREAM = "-"


class Block(NamedTuple):
    """Complete lines, each ending in LF. `first_line` is the first line number, from 1."""

    text: str
    first_line: int


def join_lines(lines: Iterable[str]) -> str:
    """Concatenate `lines`, with an LF after each."""
    return "\n".join([*lines, ""])


def split_lines(text: str) -> list[str]:
    """Return the LF-terminated lines of `text`, without the LF: the inverse of `join_lines`."""
    return text.split("\n")[:-1]


def format_json_line(record: object) -> str:
    """Serialise `record` as one line of JSON Lines, including the LF."""
    text = json.dumps(record, ensure_ascii=False)
    # JSON allows these unescaped, but many readers treat them as line breaks.
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text + "\n"


def parse_json_line(line: str) -> Any:
    """Parse `line` as JSON. Raises MtprepError if it is invalid or has a lone surrogate."""
    try:
        value = json.loads(line)
        if "\\u" in line:  # An escape can denote a lone surrogate, which UTF-8 cannot encode.
            format_json_line(value).encode()
    except (ValueError, RecursionError) as error:
        message = f"is not valid JSON on one line: {getattr(error, 'msg', error)}"
        raise MtprepError(message) from None
    return value


def ensure_path_list(paths: StrPath | Iterable[StrPath]) -> list[StrPath]:
    """Return `paths`, which is one path or an iterable of paths, as a list."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def get_resource_directory(name: str) -> Path:
    """Return the data directory `name`: inside an installed package, or beside it in a checkout."""
    package_directory = Path(__file__).parent.parent
    return (
        package_directory / name
        if (package_directory / name).is_dir()
        else package_directory.parent / name
    )


def get_display_name(path: StrPath, stream_name: str = "standard input") -> str:
    """Return the name of `path` for messages, or `stream_name` if it is "-"."""
    return stream_name if path == STANDARD_STREAM else os.fspath(path)


def list_directory_files(path: StrPath) -> list[Path]:
    """Return the sorted files directly in `path`, or an empty list if it is not a directory."""
    is_directory = os.path.isdir(path)  # noqa: PTH112 (Path raises if a name is too long)
    return sorted(filter(Path.is_file, Path(path).iterdir())) if is_directory else []


def compute_file_digest(path: StrPath) -> str:
    """Return the SHA-256 digest of the file `path`, in hexadecimal."""
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
