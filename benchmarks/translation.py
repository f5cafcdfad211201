"""Phrase-based systems from raw text to scores, on one core, with their cost.

    python benchmarks/translation.py OUTPUT_DIRECTORY [EXPERIMENT...]

"ablation" never sees the test set: it holds out every sixth training pair, adds those to dev, and
gives the tuned BLEU there of the best system and of that system without each of its parts.
"""

import subprocess
import sys
from pathlib import Path

from harness import MTPREP, get_data_directory, measure_command

RECIPES = Path(__file__).parent.parent / "recipes"
WITHOUT = {
    "order-model": "",
    "stems": 'alignment = "words"',
    "hierarchy": 'reordering = "wbe-msd-bidirectional-fe"',
    "smoothing": "smoothing = false",
    "related-words": "related_words = false",
    "pos-lm": 'lms = ["word"]',
}


def read_recipe(name: str, corpus: str = "xnli") -> str:
    text = (RECIPES / f"{name}.toml").read_text().replace('"xnli"', f'"{corpus}"')
    return text if corpus == "xnli" else text + '[prepare]\nspacing = "ignore"\n'


def build_pos_lm_recipe() -> str:
    text = read_recipe("pos-lm")
    return text[: text.index("[smt.")] + text[text.index("[smt.pos-lm]") :]


def build_ablation_recipe(directory: Path) -> str:
    for side in ("en", "my"):
        train, dev = (
            (get_data_directory() / f"xnli/{split}.{side}").read_bytes().splitlines(keepends=True)
            for split in ("train", "dev")
        )
        (directory / f"dev.{side}").write_bytes(b"".join(dev + train[::6]))
        del train[::6]
        (directory / f"train.{side}").write_bytes(b"".join(train))
    split_lines = (
        f'{split} = {{ source = "{split}.en", target = "{split}.my" }}'
        for split in ("train", "dev")
    )
    text = (
        read_recipe("smt-best")
        .partition("[smt.")[0]
        .replace('corpus = "xnli"', "\n".join(split_lines))
    )
    systems = {"best": "", **{f"no-{name}": change for name, change in WITHOUT.items()}}
    for name, change in systems.items():
        text += f"[smt.{name}]\n{change}\norder_model = {str(name != 'no-order-model').lower()}\n"
        text += "tuning = { rounds = 8, n_best = 50, pop_limit = 200 }\n"
    return text


def main(output: str, *selected_names: str) -> None:
    directory = Path(output)
    directory.mkdir(parents=True, exist_ok=True)
    experiments = {
        "one-system": build_pos_lm_recipe(),
        "xnli": read_recipe("pos-lm").replace("tuning.method", "seeds = [0, 1, 2]\ntuning.method"),
        "books": read_recipe("pos-lm", "books"),
        "bible": read_recipe("pos-lm", "bible"),
        "best": read_recipe("smt-best"),
        "my-en": read_recipe("smt-my-en"),
        "ablation": build_ablation_recipe(directory),
    }
    for name in selected_names or experiments:
        path = directory / f"{name}.toml"
        path.write_text(experiments[name])
        command = [*MTPREP, "run", path, "-o", directory / name, "--jobs", "1"]
        print(name, measure_command(command, repeats=1), flush=True)
        subprocess.run(command, check=True)  # Nothing is left to do but to print the tables.


if __name__ == "__main__":
    main(*sys.argv[1:])
