"""Accuracy and training time on the CICLING split of Ding et al. (2019).

python benchmarks/accuracy.py [--dev]
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from harness import MTPREP, get_data_directory, measure_command


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="train on train alone, score on dev")
    splits = ["train", "dev"] if parser.parse_args().dev else ["train", "dev", "test"]
    *training, gold = [get_data_directory() / f"cicling/{split}.ibes-pos" for split in splits]
    with tempfile.TemporaryDirectory() as directory:
        model = Path(directory, "cicling.tagger")
        print(f"training {measure_command([*MTPREP, 'train', *training, '-o', model], repeats=2)}")
        for input_form in ("raw", "unspaced", "words"):
            command = [*MTPREP, "evaluate", gold, "--model", model, "--given", input_form, "--json"]
            scores = json.loads(subprocess.check_output(command))
            print(
                f"{input_form:9}token F {scores['token_f1']:.4f}  joint F {scores['joint_f1']:.4f}"
            )


if __name__ == "__main__":
    main()
