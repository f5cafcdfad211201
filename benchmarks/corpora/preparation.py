"""The filters of `prepare`, end to end: python -m benchmarks.corpora.preparation SECTION...

accuracy: the percentage dropped of clean pairs and of each type of injected noise.
speed: `prepare` and `check`, beside the checkout that --baseline names.
memory: the peak memory of all processes of `prepare`, on 1 GB of varied text.
bleu: xnli from English to Myanmar, clean and with 30% noise, with and without the filters.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path

import numpy as np
import psutil

import mtprep
from benchmarks.corpora import rule_filters
from benchmarks.corpora.noise import CLEAN, Corpus, inject_noise, read_corpus
from benchmarks.harness import MTPREP, get_data_directory, measure_command, run_command

ADEQUACY_NOISE = ("misaligned", "shifted", "truncated")
TEXT_NOISE = {
    "copied": [edit for name, edit in rule_filters.STATELESS_NOISE.items() if "copy" in name],
    "garbled": [
        edit
        for name, edit in rule_filters.STATELESS_NOISE.items()
        if name.startswith(("shuffled", "random", "Myanmar read"))
    ],
    "near_duplicate": list(rule_filters.NEAR_COPIES.values()),
}
LABELS = (CLEAN, *ADEQUACY_NOISE, *TEXT_NOISE)
TEST_SETS = ("flores/devtest", "xnli/test", "books/test", "bible/test", "school/test")
SEED_COUNT, NOISE_FRACTION, MAX_VARIED_LENGTH = 5, 0.03, 130
ADDED_NOISE_FRACTION = 0.3 / 0.7  # Of the clean pairs. It is 30% of the noisy corpus.
# The filters that release 0.1.0 has stay enabled in an unfiltered run.
BASIC_FILTERS = ("drop_wrong_script", "drop_overlap", "drop_duplicates")
RECIPE = """
[data]
corpus = "xnli"
train = {{ source = "train.en", target = "train.my" }}
[prepare]
{settings}
[lm.word]
factor = "word"
order = 5
[smt.baseline]
lms = ["word"]
seeds = [0, 1, 2]
"""


def write_pairs(prefix: Path, pairs: Iterable[tuple[str, str]]) -> tuple[Path, Path]:
    paths = prefix.with_suffix(".en"), prefix.with_suffix(".my")
    with paths[0].open("wb") as english_file, paths[1].open("wb") as myanmar_file:
        for english, myanmar in pairs:
            english_file.write(f"{english}\n".encode())
            myanmar_file.write(f"{myanmar}\n".encode())
    return paths


def add_noise(
    corpus: Corpus, fraction: float, seed: int
) -> tuple[list[tuple[str, str]], list[str]]:
    """Return `corpus` with `fraction` of each type of noise, and the label of each pair.

    Near duplicates are appended. The other noise replaces pairs.
    """
    noisy, labels = inject_noise(corpus, dict.fromkeys(ADEQUACY_NOISE, fraction), seed)
    pairs, labels, rng = list(zip(*noisy, strict=True)), labels.tolist(), random.Random(seed)
    indices = [
        index
        for index, (english, myanmar) in enumerate(pairs)
        if labels[index] == CLEAN
        and min(len(english.split()), len(myanmar) // 3) >= rule_filters.MIN_WORD_COUNT
    ]
    rng.shuffle(indices)
    count = min(round(fraction * len(pairs)), len(indices) // len(TEXT_NOISE))
    for label, edits in TEXT_NOISE.items():
        for index in (indices.pop() for _ in range(count)):
            pair = rng.choice(edits)(*pairs[index])
            if label == "near_duplicate":
                pairs.append(pair)
                labels.append(label)
            else:
                pairs[index], labels[index] = pair, label
    return pairs, labels


def find_reasons(pairs: list[tuple[str, str]], directory: Path) -> np.ndarray:
    mtprep.prepare(write_pairs(directory / "train", pairs), directory / "corpus", jobs=1)
    reasons = np.full(len(pairs), "", object)
    for record in map(json.loads, (directory / "corpus/dropped.jsonl").read_bytes().splitlines()):
        reasons[record["line"] - 1] = record["reason"]
    return reasons


def report_accuracy(data_directory: Path, directory: Path) -> None:
    """Pairs that the basic filters drop from a corpus as it is are removed first."""
    print(f"{'':16}{'no noise':>9}", *(f"{label[:10]:>10}" for label in LABELS))
    for name in TEST_SETS:
        pairs = list(zip(*read_corpus(data_directory / name), strict=True))
        basic_reasons = ["empty", "wrong_script", "too_long", "length_ratio", "duplicate"]
        is_faulty = np.isin(find_reasons(pairs, directory), basic_reasons)
        pairs = [pairs[index] for index in np.flatnonzero(~is_faulty)]
        corpus, outcomes = Corpus(*map(list, zip(*pairs, strict=True))), defaultdict(list)
        for seed in range(SEED_COUNT):
            noisy_pairs, labels = add_noise(corpus, NOISE_FRACTION, seed)
            for label, reason in zip(labels, find_reasons(noisy_pairs, directory), strict=True):
                outcomes[label].append(reason != "")
        rates = (f"{np.mean(outcomes[label]):10.1%}" for label in LABELS)
        print(f"{name:16}{np.mean(find_reasons(pairs, directory) != ''):9.1%}", *rates, flush=True)


def write_varied_text(data_directory: Path, prefix: Path, byte_count: int) -> tuple[Path, Path]:
    """Write `byte_count` of distinct pairs, each of which joins two random training pairs."""
    pool = [
        pair
        for name in rule_filters.CORPORA[:6]
        for pair in zip(*read_corpus(data_directory / name / "train"), strict=True)
        if len(pair[0]) < MAX_VARIED_LENGTH
    ]
    rng, mean_size = random.Random(0), np.mean([len(" ".join(pair).encode()) + 1 for pair in pool])
    samples = (rng.choices(pool, k=2) for _ in range(int(byte_count / (2 * mean_size))))
    return write_pairs(prefix, (tuple(map(" ".join, zip(*s, strict=True))) for s in samples))


def report_speed(data_directory: Path, directory: Path, baseline: Path | None) -> None:
    inputs = {
        name: [data_directory / name / f"train.{side}" for side in ("en", "my")]
        for name in ("xnli", "bible")
    }
    inputs["100 MB"] = list(write_varied_text(data_directory, directory / "varied", 10**8))
    checkouts = {"baseline": baseline, "current": Path.cwd()}
    for name, paths in inputs.items():
        for command in ("prepare", "check"):
            for label, checkout in filter(all, checkouts.items()):
                output = ["-o", directory / label] if command == "prepare" else []
                cost = measure_command(
                    [*MTPREP, command, *paths, *output, "--jobs", 1],
                    repeats=1 if name == "100 MB" else 3,
                    cwd=checkout,
                    env=os.environ | {"PYTHONPATH": str(checkout)},
                )
                print(f"{name:8}{command:8}{label:9}{cost.cpu_seconds:6.2f} s CPU", flush=True)


def measure_peak_memory(command: list[object]) -> float:
    """Return the peak proportional set size of `command` and its descendants, in megabytes."""
    process, peak_bytes = psutil.Popen(list(map(str, command))), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            members = [process, *process.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(m.memory_full_info().pss for m in members))
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak_bytes / 1e6


def report_memory(data_directory: Path, directory: Path) -> None:
    paths = write_varied_text(data_directory, directory / "varied", 10**9)
    command = [*MTPREP, "prepare", *paths, "-o", directory / "corpus"]
    print(f"1 GB: {measure_peak_memory(command):.0f} MB", flush=True)


def report_bleu(data_directory: Path, directory: Path) -> None:
    """Noise is added to the clean pairs, so a perfect filter would restore the clean corpus."""
    corpus = read_corpus(data_directory / "xnli/train")
    clean_pairs = list(zip(*corpus, strict=True))
    pairs, labels = add_noise(corpus, ADDED_NOISE_FRACTION / (len(LABELS) - 1), 0)
    noisy_pairs = pairs + [
        pair for pair, label in zip(clean_pairs, labels, strict=False) if label != CLEAN
    ]
    names = [field.name for field in fields(mtprep.PrepareSettings)]
    disabled = [f"{n} = false" for n in names if n.startswith("drop_") and n not in BASIC_FILTERS]
    for name, training_pairs in {"clean": clean_pairs, "noisy": noisy_pairs}.items():
        write_pairs(directory / "train", training_pairs)
        for label, settings in {"unfiltered": disabled, "filtered": []}.items():
            recipe_path, run_directory = directory / "recipe.toml", directory / f"{name}-{label}"
            recipe_path.write_text(RECIPE.format(settings="\n".join(settings)), "utf-8")
            print(name, label, flush=True)
            print(run_command(*MTPREP, "run", recipe_path, "-o", run_directory, "--jobs", 1))


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="+", choices=("accuracy", "speed", "memory", "bleu"))
    parser.add_argument("--baseline", type=Path, help="A checkout of another release.")
    arguments, data_directory = parser.parse_args(), get_data_directory()
    reports = {
        "accuracy": report_accuracy,
        "speed": partial(report_speed, baseline=arguments.baseline),
        "memory": report_memory,
        "bleu": report_bleu,
    }
    for section in arguments.sections:
        with tempfile.TemporaryDirectory() as directory:
            reports[section](data_directory, Path(directory))


if __name__ == "__main__":
    run_benchmark()
