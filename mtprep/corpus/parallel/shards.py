"""Reading a parallel text that is divided into shards."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from mtprep.corpus.parallel import ParallelPaths
from mtprep.errors import MtprepError
from mtprep.files import StrPath
from mtprep.languages import OTHER_LANGUAGE

_LANGUAGE_SUFFIX = re.compile(r"\.(en|my)(?=(\.(gz|bz2|xz|zst))?$)")


def pair_shards(paths: Sequence[StrPath], source_language: str) -> list[ParallelPaths]:
    """Group `paths` into shards, with the file in `source_language` first in each pair.

    NAME.en is paired with NAME.my, whether compressed or not. Any other file is a table.
    """
    groups: dict[str, dict[str, StrPath]] = {}
    for path in paths:
        name = os.fspath(path)
        suffix_match = _LANGUAGE_SUFFIX.search(name)
        shard_files = groups.setdefault(
            name[: suffix_match.start()] + "." if suffix_match else name, {}
        )
        if (language := suffix_match[1] if suffix_match else "") in shard_files:
            raise MtprepError(f"is the same shard as {Path(shard_files[language]).name}", path)
        shard_files[language] = path
    for shard_files in groups.values():
        if len(shard_files) == 1 and "" not in shard_files:
            [(language, path)] = shard_files.items()
            raise MtprepError(f"has no .{OTHER_LANGUAGE[language]} file to pair with", path)
    source = "my" if source_language == "my" else "en"
    return [
        shard_files.get("") or (shard_files[source], shard_files[OTHER_LANGUAGE[source]])
        for shard_files in groups.values()
    ]
