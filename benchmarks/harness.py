"""What every benchmark shares: the public corpora, and timing of whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MTPREP = [sys.executable, "-m", "mtprep", "--quiet"]


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.wall_seconds:7.2f} s wall {self.cpu_seconds:7.2f} s CPU "
            f"{self.peak_megabytes:6.0f} MB"
        )


def get_data_directory() -> Path:
    if "MTPREP_DATA" not in os.environ:
        sys.exit("Set MTPREP_DATA to the directory of public corpora (see docs/benchmarks.md).")
    return Path(os.environ["MTPREP_DATA"])


def run_command(*command: object, **options) -> str:
    """What a command prints. It must succeed."""
    arguments = list(map(str, command))
    return subprocess.run(arguments, check=True, capture_output=True, text=True, **options).stdout


def _time_process(command: list[object], stdin: Path | str, options: dict) -> Cost:
    with Path(stdin).open("rb") as source, tempfile.TemporaryFile() as messages:
        streams = {"stdin": source, "stdout": subprocess.DEVNULL, "stderr": messages}
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), **streams, **options)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            messages.seek(0)
            stderr_tail = messages.read()[-1000:].decode(errors="replace")
            raise ChildProcessError(f"{process.args} failed:\n{stderr_tail}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure_command(
    command: list[object], stdin: Path | str = os.devnull, repeats: int = 3, **options
) -> Cost:
    """The fastest of some runs, so that compiling and a cold disk do not count.

    Linux starts a child's peak memory at its parent's, so keep the calling process small.
    """
    return min(_time_process(command, stdin, options) for _ in range(repeats))
