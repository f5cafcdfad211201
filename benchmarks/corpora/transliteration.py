"""Accuracy and speed of transliteration, beside ICU's transliterators.

    python -m benchmarks.corpora.transliteration [dev|test]

An entry is in test if the CRC-32 of its lower-case English is 0 modulo 10, and in dev if it is 1.
A model is trained on the other entries. Foreign names are scored only if none of their words is in
its training data. Burmese names reuse a few hundred words, so they are also scored without that
condition. Every listed spelling is a reference. ICU has no English-to-Myanmar rules, so its
`Any-my` leaves Latin letters. Case and spaces are ignored, and character F is
chrF of order 6.
"""

import random
import re
import sys
import tempfile
import time
import zlib
from collections import defaultdict
from functools import partial
from pathlib import Path

import icu
from sacrebleu.metrics import CHRF

from benchmarks.harness import MTPREP, get_data_directory, measure_command
from models.build_transliteration import read_training_data
from mtprep import transliterate
from mtprep.text.scripts import has_latin_letter, has_myanmar_letter
from mtprep.translation.transliteration.training import train_model
from mtprep.translation.transliteration.transliterator import transliterate_lines

SPLIT_REMAINDERS = {"test": 0, "dev": 1}
ICU_TRANSFORMS = {"en-my": ["Any-my"], "my-en": ["Myanmar-Latin"]}
ENTRY_LISTS = ("places", "foreign_names", "burmese_names")


def compute_remainder(entry) -> int:
    return zlib.crc32(entry.english.lower().encode()) % 10


def create_icu_systems(direction: str) -> dict:
    def create_system(transform: str):
        transliterator = icu.Transliterator.createInstance(f"{transform}; Latin-ASCII")
        return lambda names: [transliterator.transliterate(name) for name in names]

    return {f"ICU {name}": create_system(name) for name in ICU_TRANSFORMS[direction]}


def fold_text(text: str) -> str:
    return re.sub(r"[\s.-]", "", text.lower())


def print_scores(label: str, entries, model) -> None:
    for direction in ICU_TRANSFORMS:
        references = defaultdict(list)
        for entry in entries:
            source, target = entry if direction == "en-my" else entry[::-1]
            references[source].append(fold_text(target))
        systems = {"mtprep": partial(transliterate_lines, model=model)}
        for name, system in (systems | create_icu_systems(direction)).items():
            prefix = f"{label:24} {len(references):4} {direction} {name:17}"
            if not references:
                print(prefix, "no names")
                continue
            outputs = list(map(fold_text, system(list(references))))
            rows = list(references.values())
            exact = sum(output in row for output, row in zip(outputs, rows, strict=True))
            streams = [[row[i % len(row)] for row in rows] for i in range(max(map(len, rows)))]
            has_source_letter = has_latin_letter if direction == "en-my" else has_myanmar_letter
            print(
                f"{prefix} exact {exact / len(rows):6.1%}",
                f"chrF {CHRF().corpus_score(outputs, streams).score:4.1f}",
                f"source script left {sum(map(has_source_letter, outputs)) / len(rows):5.1%}",
            )


def print_accuracy(data, split: str) -> None:
    lists = {name: getattr(data, name) for name in ENTRY_LISTS}
    train = {name: [e for e in lists[name] if compute_remainder(e) > 1] for name in lists}
    model = train_model(data._replace(**train))
    seen = {word for entries in train.values() for entry in entries for word in entry.key.split()}
    remainder = SPLIT_REMAINDERS[split]
    held_out = {
        name: [e for e in lists[name] if compute_remainder(e) == remainder] for name in lists
    }
    # Acronyms and codes stay in Latin letters by design.
    unseen = {
        name: [
            entry
            for entry in entries
            if seen.isdisjoint(entry.key.split())
            and not re.search(r"[A-Z]\.?[A-Z]|\d", entry.english)
        ]
        for name, entries in held_out.items()
    }
    print_scores("foreign, unseen words", unseen["places"] + unseen["foreign_names"], model)
    print_scores("Burmese, unseen words", unseen["burmese_names"], model)
    print_scores("Burmese, unseen names", held_out["burmese_names"], model)


def print_speed(data) -> None:
    """Time the shipped model on names that are spliced from two entries, so few are listed."""
    rng = random.Random(0)
    entries = [entry for entry in data.foreign_names if entry.english.istitle()]
    pairs = [rng.sample(entries, 2) for _ in range(20_000)]
    people = [rng.sample(data.burmese_names, 2) for _ in pairs]
    inputs = {
        ("en-my", "foreign"): [a.words[0] + b.english.lower()[-3:] for a, b in pairs],
        ("my-en", "foreign"): [a.myanmar + b.myanmar for a, b in pairs],
        ("en-my", "Burmese"): [f"{a.words[0]} {b.english}" for a, b in people],
        ("my-en", "Burmese"): [a.myanmar + b.myanmar for a, b in people],
    }
    for (direction, origin), names in inputs.items():
        systems = {"mtprep": lambda names: transliterate("\n".join(names))}
        for name, system in (systems | create_icu_systems(direction)).items():
            system(names[:10])
            start = time.process_time()
            system(names)
            rate = len(names) / (time.process_time() - start)
            print(f"{direction} {origin} {name:17} {rate:8,.0f} names per CPU second")
        with tempfile.TemporaryDirectory() as directory:
            for count in (1, len(names)):
                path = Path(directory, "names.txt")
                path.write_text("\n".join(names[:count]) + "\n", "utf-8")
                cost = measure_command([*MTPREP, "transliterate", path], repeats=1)
                print(
                    f"{direction} {origin} command, {count:6,} names {cost.cpu_seconds:.2f} s CPU"
                )


if __name__ == "__main__":
    training_data = read_training_data(get_data_directory())
    print_accuracy(training_data, sys.argv[1] if len(sys.argv) > 1 else "test")
    print_speed(training_data)
