"""Stored models: JSON and arrays in one safetensors file, so that loading runs no code."""

import json
import math
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
from numpy.typing import NDArray

from mtprep.errors import MtprepError, validate_format_version
from mtprep.files import StrPath
from mtprep.files.spill import FileArray, StoredArray
from mtprep.files.writing import atomic_write

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_CHUNK_BYTES = 1 << 22


class Bundle(NamedTuple):
    """A stored model: JSON-serialisable `info`, and named `arrays`."""

    info: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


def _iterate_chunks(array: StoredArray) -> Iterator[memoryview]:
    rows_per_chunk = max(
        1, _CHUNK_BYTES // max(1, array.dtype.itemsize * math.prod(array.shape[1:]))
    )
    for start in range(0, len(array), rows_per_chunk):
        yield array[start : start + rows_per_chunk].reshape(-1).view(np.uint8).data


def _compute_checksum(info: Mapping[str, Any], arrays: Mapping[str, StoredArray]) -> int:
    checksum = zlib.crc32(json.dumps(info, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum)
        for chunk in _iterate_chunks(array):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def _encode_header(metadata: Mapping[str, str], arrays: Mapping[str, StoredArray]) -> bytes:
    """Return the safetensors header. The library's writer would load and copy every array."""
    entries: dict[str, object] = {"__metadata__": metadata}
    end = 0
    for name, array in arrays.items():
        type_code, item_size = array.dtype.kind.upper(), array.dtype.itemsize
        data_offsets = [end, end := end + item_size * math.prod(array.shape)]
        dtype = "BOOL" if type_code == "B" else f"{type_code}{8 * item_size}"
        entries[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": data_offsets}
    text = json.dumps(entries, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text


def save_bundle(
    path: StrPath,
    model_type: str,
    version: int,
    bundle: tuple[Mapping[str, Any], Mapping[str, StoredArray]],
) -> None:
    """Write `bundle`, a pair of info and arrays, to `path` in format `version`.

    `model_type`, such as "tagger" or "language model", is checked on loading.
    """
    if Path(path).suffix in COMPRESSED_SUFFIXES:
        message = (
            f"a binary {model_type} cannot be compressed. Remove the {Path(path).suffix} suffix"
        )
        raise MtprepError(message, path)
    info = json.loads(json.dumps(bundle[0]))
    # With the widest types first, every array is aligned.
    arrays = {
        name: array if isinstance(array, FileArray) else np.ascontiguousarray(array)
        for name, array in sorted(bundle[1].items(), key=lambda item: -item[1].dtype.itemsize)
    }
    header = {
        "kind": model_type,
        "version": version,
        "checksum": _compute_checksum(info, arrays),
        "info": info,
    }
    with atomic_write(path) as stream:
        stream.write(_encode_header({"mtprep": json.dumps(header)}, arrays))
        for array in arrays.values():
            stream.writelines(_iterate_chunks(array))


def is_bundle(path: StrPath) -> bool:
    """Whether the file `path` starts with the signature of a bundle. The rest may be corrupt."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as stream:
        return stream.read(32)[8:].startswith(b'{"__metadata__":{"mtprep')


def read_bundle_checksum(path: StrPath) -> object:
    """Return the checksum in the header of `path`, or None if it is not a readable bundle."""
    with suppress(safetensors.SafetensorError, KeyError, OSError, TypeError, ValueError):
        if is_bundle(path):
            with safetensors.safe_open(path, "np") as file:
                return json.loads(file.metadata()["mtprep"])["checksum"]
    return None


def load_bundle(path: StrPath, model_type: str, max_version: int) -> Bundle:
    """Read the bundle at `path`.

    Raises MtprepError if it is corrupt, is not a `model_type`, or has a format version above
    `max_version`.
    """
    if not Path(path).exists():
        raise MtprepError("cannot read: No such file or directory", path)
    if not Path(path).is_file():
        raise MtprepError(f"is a directory or a pipe, but a {model_type} must be a file", path)
    if not is_bundle(path):
        raise MtprepError(f"is not an mtprep {model_type}", path)
    try:
        with safetensors.safe_open(path, "np") as file:
            header = json.loads(file.metadata()["mtprep"])
            if header["kind"] != model_type:
                raise MtprepError(f"is a {header['kind']}, not a {model_type}", path)
            validate_format_version(header["version"], max_version, path)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        info = header["info"]
        if not isinstance(info, dict) or _compute_checksum(info, arrays) != header["checksum"]:
            raise ValueError("checksum mismatch")
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError) as error:
        message = f"the {model_type} is truncated or damaged. Copy or train it again"
        raise MtprepError(message, path) from error
    return Bundle(info, arrays)
