"""How good a translation each decoder finds, under one model. `speed.py` times them.

    python benchmarks/decoding.py INPUTS

INPUTS is a directory that `speed.py --inputs` filled, with Moses's programs on PATH.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import MTPREP, run_command


def main(inputs: Path, n_best_path: Path) -> None:
    mtprep_command = [
        *MTPREP,
        "translate",
        "--tokenized",
        "--n-best",
        1,
        "-o",
        n_best_path,
        "--model",
    ]
    moses_options = ["-v", 0, "-n-best-list", n_best_path, 1, "-f"]
    decoders = {
        "mtprep": [*mtprep_command, inputs / "system"],
        "Moses2": ["moses2", *moses_options, inputs / "moses/moses2.ini"],
        "Moses": ["moses", *moses_options, inputs / "moses/moses1.ini"],
    }
    for name, command in decoders.items():
        run_command(*command, input=(inputs / "usual/source").read_text())
        # Moses2 lists one translation more than it is asked for.
        rows = [line.split("|||") for line in n_best_path.read_text().splitlines()]
        scores = {row[0]: float(row[3]) for row in reversed(rows)}
        print(f"{name:8}mean model score {statistics.mean(scores.values()):.2f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(sys.argv[1]).absolute(), Path(temporary_directory, "best"))
