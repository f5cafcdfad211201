"""Writing a command's output file without destroying a file of another type."""

from collections.abc import Collection, Iterable
from itertools import chain
from pathlib import Path

from xopen import xopen

from mtprep.errors import MtprepError
from mtprep.files import STANDARD_STREAM, StrPath
from mtprep.files.manifest import find_owning_directory
from mtprep.files.writing import (
    atomic_write,
    is_device,
    validate_no_input_overwrite,
    validate_writable_path,
)
from mtprep.text.streaming.content_types import SAMPLE_BYTES, ContentType, classify_content

FORCE_HINT = "Choose another output path, or replace it with --force"


def is_existing_file(path: StrPath) -> bool:
    """Whether `path` is a regular file, which writing would replace."""
    return path != STANDARD_STREAM and Path(path).is_file() and not is_device(Path(path))


def _classify_file(path: StrPath) -> ContentType:
    try:
        with Path(path).open("rb") as file, xopen(file, "rb", threads=0) as stream:
            return classify_content(stream.read(SAMPLE_BYTES))
    except Exception:  # Each of xopen's decompressors raises a different exception class.
        return ContentType.BINARY


def validate_output(path: StrPath, replaceable: Collection[ContentType], force: bool) -> None:
    """Raise MtprepError unless `force` is set or the file `path` may be replaced.

    It may if it is empty or has one of the `replaceable` types, and if it is not part of a run or
    a prepared corpus.
    """
    if force or not is_existing_file(path):
        return
    if owning_directory := find_owning_directory(Path(path)):
        raise MtprepError(f"is part of {owning_directory}. {FORCE_HINT}", path)
    if (actual := _classify_file(path)) not in (ContentType.EMPTY, *replaceable):
        message = f"holds {actual.value}, which is not this command's output. {FORCE_HINT}"
        raise MtprepError(message, path)


def write_output(
    chunks: Iterable[bytes],
    path: StrPath,
    force: bool,
    replaceable: Collection[ContentType] = (),
    *,
    remove_stale: bool = True,
) -> None:
    """Write `chunks` to `path`, which may replace a file of their type or a `replaceable` one.

    Comparing types, instead of listing them, lets a command replace its own output whatever the
    input was. `remove_stale` is as for `atomic_write`.
    """
    if not force and is_existing_file(path):
        remaining, sample = iter(chunks), bytearray()
        while len(sample) < SAMPLE_BYTES and (chunk := next(remaining, None)) is not None:
            sample += chunk
        chunks = chain([bytes(sample)], remaining)
        validate_output(path, [classify_content(bytes(sample)), *replaceable], force)
    with atomic_write(path, remove_stale=remove_stale) as stream:
        for chunk in chunks:
            stream.write(chunk)
            if path == STANDARD_STREAM:
                stream.flush()


def validate_model_output(
    path: StrPath, input_paths: Iterable[StrPath], model_type: ContentType, force: bool
) -> None:
    """Raise MtprepError before training if a model of `model_type` cannot be saved as `path`.

    `path` must not be one of `input_paths`. `force` is as for `validate_output`.
    """
    validate_no_input_overwrite([path], input_paths)
    validate_output(path, [model_type], force)
    validate_writable_path(path)
