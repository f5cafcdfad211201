"""Splitting joined FLORES lines with mtprep, sentencex and ICU.

Usage: python benchmarks/english_sentences.py FLORES_ENGLISH_FILE
"""

import sys
from itertools import accumulate, batched, pairwise
from pathlib import Path

import icu
import sentencex

import mtprep

LINES_PER_PARAGRAPH = 5


def split_with_icu(text):
    breaker = icu.BreakIterator.createSentenceInstance(icu.Locale("en@ss=standard"))
    utf16_text = icu.UnicodeString(text)
    breaker.setText(utf16_text)
    return [str(utf16_text[start:end]) for start, end in pairwise([0, *breaker])]


def compute_boundaries(segments):
    """Return the offsets between `segments`, not counting white space."""
    return set(list(accumulate(len("".join(segment.split())) for segment in segments))[:-1])


def main():
    lines = mtprep.normalize(Path(sys.argv[1]).read_text(encoding="utf-8")).splitlines()
    splitters = {
        "mtprep": mtprep.sentences,
        "sentencex": lambda text: sentencex.segment("en", text),
        "ICU": split_with_icu,
    }
    for name, split in splitters.items():
        expected_count = missed_count = extra_count = 0
        for paragraph in batched(lines, LINES_PER_PARAGRAPH):
            expected = compute_boundaries(paragraph)
            actual = compute_boundaries(split(" ".join(paragraph)))
            expected_count += len(expected)
            missed_count += len(expected - actual)
            extra_count += len(actual - expected)
        print(f"{name}: {missed_count} of {expected_count} missed, {extra_count} inside lines")


if __name__ == "__main__":
    main()
