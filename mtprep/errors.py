"""User errors and parameter validation. Any other uncaught exception is a bug."""

import math
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real


class MtprepError(Exception):
    """An error in the user's input or settings.

    `message` is one line. `path` and `line` (from 1) give the location, if it is known.
    """

    def __init__(
        self, message: str, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(message, path, line)
        self.message = message
        self.path = path
        self.line = line

    def __str__(self) -> str:
        location = [] if self.path is None else [os.fspath(self.path)]
        if self.line is not None:
            location.append(f"line {self.line}")
        return f"{', '.join(location)}: {self.message}" if location else self.message


@contextmanager
def add_error_location(
    path: str | os.PathLike[str] | None, first_line: int | None = None
) -> Iterator[None]:
    """Add `path` to errors that have none. Their line numbers count from `first_line`."""
    try:
        yield
    except MtprepError as error:
        if error.path is not None:
            raise
        line = first_line if error.line is None else error.line + (first_line or 1) - 1
        raise MtprepError(error.message, path, line) from error


def validate_range(name: str, value: int, minimum: int, maximum: int | None = None) -> None:
    """Raise MtprepError unless the parameter `name` is an integer from `minimum` to `maximum`."""
    is_integer = isinstance(value, Integral)
    if not is_integer or value < minimum or (maximum is not None and value > maximum):
        bounds = f"of at least {minimum}" if maximum is None else f"from {minimum} to {maximum:,}"
        raise MtprepError(f"{name} must be an integer {bounds}, got {value!r}")


def validate_float_range(
    name: str, value: float, minimum: float, maximum: float = math.inf
) -> None:
    """Raise MtprepError unless the parameter `name` is finite and from `minimum` to `maximum`."""
    if not (isinstance(value, Real) and minimum <= value <= maximum and value < math.inf):
        bounds = f"of at least {minimum}" if maximum == math.inf else f"from {minimum} to {maximum}"
        raise MtprepError(f"{name} must be a finite number {bounds}, got {value!r}")


def validate_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Raise MtprepError unless the parameter `name` is one of `choices`."""
    if value not in choices:
        raise MtprepError(f"{name} must be one of {', '.join(map(str, choices))}, got {value!r}")


def validate_text(name: str, value: object) -> None:
    """Raise MtprepError, with a remedy, unless the parameter `name` is a string."""
    if isinstance(value, str):
        return
    remedy = ""
    if isinstance(value, bytes | bytearray):
        remedy = ". Decode it first"
    elif isinstance(value, os.PathLike):
        remedy = ". Read the file first"
    elif isinstance(value, Iterable):
        remedy = ". Pass each string separately"
    raise MtprepError(f"{name} must be a string, got {type(value).__name__}{remedy}")


def iter_texts(name: str, values: Iterable[str]) -> Iterator[str]:
    """Yield `values`. Raise MtprepError unless the parameter `name` is an iterable of strings."""
    if isinstance(values, str | bytes | bytearray) or not isinstance(values, Iterable):
        actual = "one string" if isinstance(values, str) else type(values).__name__
        raise MtprepError(f"{name} must be a list of strings, got {actual}")
    for index, value in enumerate(values):
        if not isinstance(value, str):
            validate_text(f"{name}[{index}]", value)
        yield value


def validate_format_version(version: int, max_version: int, path: str | os.PathLike[str]) -> None:
    """Raise MtprepError if the file `path` has a format `version` that this release cannot read."""
    if version > max_version:
        raise MtprepError(
            f"has format version {version}, and this release reads up to {max_version}. "
            "It was saved by a newer mtprep; upgrade to open it",
            path,
        )
