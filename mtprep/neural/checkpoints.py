"""Naming and removing training checkpoints. This module does not import torch."""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from mtprep import __version__
from mtprep.files import StrPath

_CHECKPOINT_NAME = re.compile(r"[0-9a-f]{24}\.checkpoint.*")


def get_checkpoint_directory(output: StrPath) -> Path:
    """Return the absolute path `OUTPUT.checkpoints` for the training output `output`."""
    return Path(f"{os.path.abspath(output)}.checkpoints")  # noqa: PTH100 (keeps symlinks)


def compute_checkpoint_path(directory: StrPath | None, *inputs: object) -> Path | None:
    """Return a path in `directory` named by a hash of `inputs`, or None if `directory` is None.

    `inputs` are the training data and settings, as arrays or JSON values. Training with other
    inputs therefore never resumes from this checkpoint.
    """
    if directory is None:
        return None
    digest = hashlib.sha256(__version__.encode())
    for value in inputs:
        if isinstance(value, np.ndarray):
            content = value.tobytes()
        else:
            content = json.dumps(value, default=str).encode()
        digest.update(hashlib.sha256(content).digest())
    return Path(directory, f"{digest.hexdigest()[:24]}.checkpoint")


def remove_checkpoints(directory: Path) -> None:
    """Delete the checkpoint files in `directory`, and then `directory` if it is empty."""
    if directory.is_dir():
        for path in directory.glob("*"):
            if _CHECKPOINT_NAME.fullmatch(path.name):
                path.unlink()
    with suppress(OSError):
        directory.rmdir()
