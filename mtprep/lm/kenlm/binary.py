"""KenLM's binary models, through the kenlm package.

These files have no checksum and KenLM does not validate their pointers, so a corrupt file can crash
or hang it. KenLM therefore runs in a subprocess, and either failure becomes an MtprepError.
"""

import json
import os
import re
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import numpy as np

from mtprep.errors import MtprepError
from mtprep.files import Block, StrPath, split_lines
from mtprep.lm.kenlm import worker
from mtprep.lm.kenlm.installation import INSTALL_COMMAND
from mtprep.lm.scoring import Scorer, ScoreRows
from mtprep.lm.sentences import encode_block
from mtprep.lm.vocabulary import BEGIN, END, Vocabulary

_CORRUPT_FILE = "the KenLM binary is truncated or damaged. Copy or build it again"


def _stop_worker(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(BrokenPipeError), process:  # Leaving the block closes the pipes and waits.
        pass


def _format_load_error(reason: str) -> str:
    """Return the error message for `reason`, the text of the exception that kenlm raised."""
    if "KenLM was compiled to support up to" in reason:
        order = re.findall(r"has order (\d+)", reason)[0]
        return (
            f"has order {order}, which is too high for this build of kenlm. "
            f"Run: {INSTALL_COMMAND} --max-order {order}"
        )
    return f"{_CORRUPT_FILE} (kenlm: {reason.strip().splitlines()[-1]})"


def _extract_sentences(block: Block, factor: int, file_name: str | None) -> list[str]:
    """Return `factor` of each line of `block`, with reserved symbols escaped by `encode_block`."""
    vocabulary = Vocabulary()
    ids = encode_block(vocabulary, block, factor, file_name, add_missing=True)
    words = vocabulary.list_words()
    words[BEGIN], words[END] = "", "\n"
    return split_lines(" ".join(map(words.__getitem__, ids.tolist())))


class KenlmBinary(Scorer):
    """The model in the file `path`, which KenLM's build_binary wrote."""

    def __init__(self, path: StrPath) -> None:
        if find_spec("kenlm") is None:
            message = f"a KenLM binary needs the kenlm package. Run: {INSTALL_COMMAND}"
            raise MtprepError(message, path)
        self._path = path
        self._lock = threading.Lock()
        self._worker = subprocess.Popen(
            [sys.executable, "-P", "-u", worker.__file__, os.fspath(path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        weakref.finalize(self, _stop_worker, self._worker)
        response = self._read_response()
        if isinstance(response, str):
            raise MtprepError(_format_load_error(response), path)
        self.order = response

    def _read_response(self) -> Any:
        assert self._worker.stdout
        response = self._worker.stdout.readline()
        if not response.endswith(b"\n"):
            raise MtprepError(_CORRUPT_FILE, self._path)
        return json.loads(response)

    def score_block(self, block: Block, factor: int, file_name: str | None) -> ScoreRows:
        """Score the lines of `block` in the worker process. See `Scorer.score_block`."""
        request = json.dumps(_extract_sentences(block, factor, file_name)).encode() + b"\n"
        assert self._worker.stdin
        with self._lock:
            with suppress(BrokenPipeError):  # `_read_response` reports a dead worker.
                self._worker.stdin.write(request)
                self._worker.stdin.flush()
            rows = np.array(self._read_response(), np.float64)
        if not np.isfinite(rows).all():
            raise MtprepError(_CORRUPT_FILE, self._path)
        return rows
