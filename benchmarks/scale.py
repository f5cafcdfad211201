"""Time and memory on huge files, and on one huge line. It needs 6 GB of disk.

python benchmarks/scale.py
"""

import tempfile
from itertools import count, cycle
from pathlib import Path

from harness import MTPREP, get_data_directory, measure_command


def write_corpus(directory: Path, megabytes: int, ending: bytes) -> list[Path]:
    """`megabytes` of Myanmar and its English. Pairs are numbered, so none is a duplicate."""
    sides = [
        (get_data_directory() / f"bible/train.{side}").read_bytes().splitlines()
        for side in ("en", "my")
    ]
    paths = [directory / "text.en", directory / "text.my"]
    with paths[0].open("wb") as english, paths[1].open("wb") as myanmar:
        for line_index, pair in zip(count(), cycle(zip(*sides, strict=True))):
            for stream, line in zip((english, myanmar), pair, strict=True):
                stream.write(b"%b %d%b" % (line, line_index, ending))
            if myanmar.tell() >= megabytes * 1e6:
                break
    return paths


def main() -> None:
    for megabytes, ending in ((10, b" "), (100, b"\n"), (1000, b"\n")):
        with tempfile.TemporaryDirectory() as directory:
            paths = write_corpus(Path(directory), megabytes, ending)
            print(f"{megabytes} MB{' in one line' * (ending == b' ')}")
            for jobs in (1, 2):
                cost = measure_command([*MTPREP, "tag", paths[1], "--jobs", jobs])
                print(f"  tag --jobs {jobs}{cost}")
            commands = [["prepare", *paths, "-o", Path(directory, "out")], ["check", *paths]]
            for command in commands[: 1 if megabytes > 100 else 2]:
                cost = measure_command([*MTPREP, *command, "--jobs", 1], repeats=1)
                print(f"  {command[0]:12}{cost}", flush=True)


if __name__ == "__main__":
    main()
