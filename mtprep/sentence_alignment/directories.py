"""Pairing the documents of two directories by their file names."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from mtprep.corpus.parallel import ParallelInput, is_file_input, list_paths
from mtprep.errors import MtprepError
from mtprep.files import StrPath

_LANGUAGE_MARKER = re.compile(
    r"(?i)[._ -](?:en|eng|english|my|mya|mm|bur|myanmar|burmese)(?=(?:\.\w+)*\Z)"
    r"|\A(?:en|my|mm)[._-]"
)
_IGNORED_NAMES = ("Thumbs.db", "desktop.ini", "__MACOSX")
_MAX_LISTED_NAMES = 10


def _list_documents(directory: StrPath) -> dict[Path, Path]:
    """Return the visible files under `directory`, in order, by their relative paths."""
    paths = {path.relative_to(directory): path for path in sorted(Path(directory).rglob("*"))}
    return {
        key: path
        for key, path in paths.items()
        if path.is_file() and not any(p.startswith(".") or p in _IGNORED_NAMES for p in key.parts)
    }


def _index_unmarked(paths: Sequence[tuple[Path, Path]]) -> dict[Path, Path]:
    """Return `paths`, which are (relative, full), by relative path without a language marker."""
    indexed: dict[Path, Path] = {}
    for key, path in paths:
        other = indexed.setdefault(key.parent / _LANGUAGE_MARKER.sub("", key.name), path)
        if other != path:
            message = (
                f"differs from {other.name} only in its language. Give each language a directory"
            )
            raise MtprepError(message, path)
    return indexed


def _pair_directories(
    first: StrPath, second: StrPath
) -> tuple[list[tuple[Path, Path]], list[Path]]:
    """Return the pairs of files of `first` and `second`, and the files with no counterpart."""
    if Path(first).samefile(second):
        raise MtprepError("is given twice. Give each language a directory", first)
    files = _list_documents(first), _list_documents(second)
    shared = files[0].keys() & files[1].keys()
    pairs = [(files[0][key], files[1][key]) for key in shared]
    left, right = (
        _index_unmarked([item for item in side.items() if item[0] not in shared]) for side in files
    )
    pairs += [(left.pop(key), right.pop(key)) for key in left.keys() & right.keys()]
    if not pairs:
        raise MtprepError(f"has no file with the name of a file in {second}", first)
    return sorted(pairs), [*left.values(), *right.values()]


def list_document_pairs(
    text: ParallelInput, *, log_unpaired: bool = False
) -> Sequence[tuple[StrPath, StrPath]]:
    """Return the pairs of files in `text`, which is two files or two directories.

    Files are paired by relative path, ignoring a language marker as in a.en.txt and a.my.txt.
    log_unpaired: log the files that have no counterpart.
    """
    if not is_file_input(text) or len(paths := list_paths(text)) != 2:
        raise MtprepError("documents must be two files or two directories")
    first, second = paths
    if Path(first).is_dir() != Path(second).is_dir():
        raise MtprepError(
            f"only one of {first} and {second} is a directory. Give two, or two files"
        )
    if not Path(first).is_dir():
        return [(first, second)]
    pairs, unpaired = _pair_directories(first, second)
    if unpaired and log_unpaired:
        names = ", ".join(map(str, unpaired[:_MAX_LISTED_NAMES]))
        suffix = ", ..." if len(unpaired) > _MAX_LISTED_NAMES else ""
        logging.getLogger(__name__).warning(
            "skipped %d document(s) with no counterpart: %s%s", len(unpaired), names, suffix
        )
    return pairs
