"""Accuracy and speed of the adequacy filters: python -m benchmarks.corpora.filtering SECTION...

dev: injected noise in flores/dev and xnli/dev, with the shipped model.
test: the same in flores/devtest and xnli/test.
domains: each training corpus, with a lexicon and a network that are trained without it.
speed: pairs per CPU second, beside a sentence encoder if --encoder names one.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import mtprep
from benchmarks.corpora.noise import CLEAN, Corpus, inject_noise, read_corpus
from benchmarks.harness import MTPREP, get_data_directory, measure_command
from mtprep.files import join_lines
from mtprep.filtering.adequacy.filters import find_reasons
from mtprep.filtering.adequacy.lexical.encoding import encode_pairs
from mtprep.filtering.adequacy.lexical.model import AdequacyModel
from mtprep.filtering.adequacy.streaming import score_batches

NOISE_FRACTIONS = {"misaligned": 0.05, "shifted": 0.05, "truncated": 0.05}
SAMPLE_PAIRS, SAMPLE_COUNT = 4000, 10
ENCODER_PAIRS = 100
SPEED_CORPORA = ("xnli", "books", "bible", "medical", "massive", "android")


def find_dropped_pairs(corpus: Corpus, model: AdequacyModel | None) -> np.ndarray:
    [(_, results)] = score_batches([corpus], lambda batch: encode_pairs(*batch), model)
    return find_reasons(results) != ""


def iterate_samples(corpus: Corpus) -> Iterator[Corpus]:
    """Yield SAMPLE_COUNT evenly spaced ranges of `corpus`. A small corpus is repeated whole."""
    for start in np.linspace(
        0, max(0, len(corpus.english) - SAMPLE_PAIRS), SAMPLE_COUNT, dtype=int
    ):
        yield corpus.slice_pairs(start, start + SAMPLE_PAIRS)


def report_accuracy(name: str, corpus: Corpus, model: AdequacyModel | None = None) -> None:
    """Print the percentage dropped of `corpus` as it is, and of each label after adding noise."""
    unchanged, dropped, labels = [], [], []
    for seed, sample in enumerate(iterate_samples(corpus)):
        noisy, sample_labels = inject_noise(sample, NOISE_FRACTIONS, seed)
        unchanged.append(find_dropped_pairs(sample, model))
        dropped.append(find_dropped_pairs(noisy, model))
        labels.append(sample_labels)
    dropped, labels = np.hstack(dropped), np.hstack(labels)
    rates = (
        f"{label} {dropped[labels == label].mean():6.1%}" for label in (CLEAN, *NOISE_FRACTIONS)
    )
    print(f"{name:30}no noise {np.hstack(unchanged).mean():5.1%}", *rates, sep="  ", flush=True)


def report_domains(data_directory: Path) -> None:
    from models import build_adequacy as build

    corpora = build.read_corpora(data_directory)
    encoded = {name: build.encode_distinct_pairs(corpus) for name, corpus in corpora.items()}
    links = build.train_held_out_links(encoded)
    examples = build.collect_examples(corpora, links)
    for name, corpus in corpora.items():
        network = build.train_network(examples[other] for other in corpora if other != name)
        report_accuracy(name, corpus, AdequacyModel(links[name], network))


def measure_rate(score_pairs: Callable[..., object], corpus: Corpus, repeat_count: int) -> float:
    """Return the highest pairs per CPU second of `score_pairs` on `corpus`."""
    durations = []
    for _ in range(repeat_count):
        start = time.process_time()
        score_pairs(*corpus)
        durations.append(time.process_time() - start)
    return len(corpus.english) / min(durations)


def report_speed(data_directory: Path, encoder_name: str | None) -> None:
    flores = read_corpus(data_directory / "flores/dev")
    parts = [read_corpus(data_directory / name / "train") for name in SPEED_CORPORA]
    pooled = Corpus(*([line for part in parts for line in part[side]] for side in range(2)))
    corpora = {"flores/dev": flores, "xnli/train": parts[0], "six corpora": pooled}
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, name) for name in ("pairs.en", "pairs.my")]
        for name, corpus in corpora.items():
            for path, side in zip(paths, corpus, strict=True):
                path.write_text(join_lines(side), "utf-8")
            cost = measure_command([*MTPREP, "score-pairs", *paths])
            print(f"{name:12}{len(corpus.english):7,} pairs: command {cost.cpu_seconds:.2f} s CPU")
    rates = {name: measure_rate(mtprep.score_pairs, corpus, 3) for name, corpus in corpora.items()}
    for name, rate in rates.items():
        print(f"{name:12}score_pairs {rate:9,.0f} pairs per CPU second")
    if encoder_name:
        from mtprep.filtering.adequacy.sentence_encoder import SentenceEncoder

        sample = flores.slice_pairs(0, ENCODER_PAIRS)
        rate = measure_rate(SentenceEncoder(encoder_name).score_pairs, sample, 2)
        print(f"flores/dev  encoder {rate:.1f}: {rates['flores/dev'] / rate:,.0f} times slower")


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="+", choices=("dev", "test", "domains", "speed"))
    parser.add_argument("--encoder", help="For example, sentence-transformers/LaBSE.")
    arguments, data_directory = parser.parse_args(), get_data_directory()
    if "speed" in arguments.sections:
        report_speed(data_directory, arguments.encoder)
    splits = {"dev": ("flores/dev", "xnli/dev"), "test": ("flores/devtest", "xnli/test")}
    for section in arguments.sections:
        for name in splits.get(section, ()):
            report_accuracy(name, read_corpus(data_directory / name))
    if "domains" in arguments.sections:
        report_domains(data_directory)


if __name__ == "__main__":
    run_benchmark()
