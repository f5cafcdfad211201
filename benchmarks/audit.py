"""How many errors injected into CICLING's training part an audit finds, and how long it takes.

python benchmarks/audit.py
"""

import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from harness import get_data_directory

import mtprep

ERRORS_PER_TYPE = 100
TOP_PATTERN_COUNT = 200


def inject_errors(sentences: list[list[tuple[str, str]]]) -> dict[tuple[int, int], str]:
    """Change random tags, and join random words. Return the error type by (line, word)."""
    rng, injected = random.Random(0), {}
    tags = [tag for sentence in sentences for _, tag in sentence]
    rows = [row for row, sentence in enumerate(sentences) if len(sentence) > 2]
    for count, row in enumerate(rng.sample(rows, 2 * ERRORS_PER_TYPE)):
        sentence = sentences[row]
        index = rng.randrange(len(sentence) - 2)
        word, tag = sentence[index]
        if count < ERRORS_PER_TYPE:
            sentence[index] = word, rng.choice([other for other in tags if other != tag])
        else:
            sentence[index : index + 2] = [(word + sentence[index + 1][0], tag)]
        injected[row + 1, index + 1] = "wrong tag" if count < ERRORS_PER_TYPE else "joined words"
    return injected


def count_detected(patterns: list, injected: dict[tuple[int, int], str]) -> dict[str, int]:
    reported = {
        (location.line, location.word + offset)
        for pattern in patterns
        for location in pattern.places
        for offset in range(len(pattern.labelled.split()))
    }
    return dict(
        Counter(error_type for location, error_type in injected.items() if location in reported)
    )


def main() -> None:
    corpus_sentences = mtprep.read_annotated(get_data_directory() / "cicling/train.ibes-pos")
    sentences = [
        list(zip(sentence.words, sentence.tags, strict=True)) for sentence in corpus_sentences
    ]
    injected = inject_errors(sentences)
    with tempfile.TemporaryDirectory() as directory:
        corpus = Path(directory, "corpus")
        lines = (
            " ".join(f"{word}/{tag}" for word, tag in sentence) + "\n" for sentence in sentences
        )
        corpus.write_text("".join(lines), "utf-8")
        wall, cpu = time.perf_counter(), time.process_time()
        result = mtprep.audit(corpus, rank="odds")
    print(f"{time.perf_counter() - wall:.0f} s wall, {time.process_time() - cpu:.0f} s CPU")
    print(f"{result.words:,} words, {result.disagreements:,} disagreements")
    by_frequency = sorted(result.patterns, key=lambda pattern: -pattern.count)
    for name, patterns in (
        (f"all {len(result.patterns):,} patterns", result.patterns),
        (f"the first {TOP_PATTERN_COUNT} by odds", result.patterns[:TOP_PATTERN_COUNT]),
        (f"the first {TOP_PATTERN_COUNT} by frequency", by_frequency[:TOP_PATTERN_COUNT]),
    ):
        location_count = sum(pattern.count for pattern in patterns)
        detected = count_detected(patterns, injected)
        print(f"{name} ({location_count:,} locations): {detected} of {ERRORS_PER_TYPE} each")


if __name__ == "__main__":
    main()
