"""Speed of converting corpora, and of tagging into each format.

python benchmarks/formats.py
"""

import tempfile
from pathlib import Path

from harness import MTPREP, get_data_directory, measure_command


def main() -> None:
    data = get_data_directory()
    with tempfile.TemporaryDirectory() as directory:
        for notation in ("factored", "nova", "ibes", "conll", "conllu", "jsonl"):
            written = Path(directory, notation)
            write = [*MTPREP, "convert", data / "mypos/train.txt", "--to", notation, "-o", written]
            read = [*MTPREP, "convert", written, "--to", "mypos"]
            write_cost, read_cost = (measure_command(c, repeats=1) for c in (write, read))
            print(f"myPOS to {notation:9}{write_cost}  back {read_cost}")
    tag = [*MTPREP, "tag", data / "xnli/train.my", "--jobs", "1"]
    for options in ("", "--tagset upos", "-f nova", "-f conllu", "-f jsonl"):
        print(f"tag {options:14}{measure_command([*tag, *options.split()], repeats=2)}")


if __name__ == "__main__":
    main()
