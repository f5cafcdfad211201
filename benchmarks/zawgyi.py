"""Finding and converting Zawgyi, beside myanmartools and ICU used line by line.

python benchmarks/zawgyi.py
"""

import random
import re
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import icu
from harness import MTPREP, get_data_directory, measure_command
from myanmartools import ZawgyiDetector

CLEAN = ["cicling/all.txt", "mypos/train.txt", "mypos/dev.txt"]
ZAWGYI = {
    "mmgov_zawgyi_src": "mmgov_unicode_out",
    "udhr_mya_zawgyi_out": "udhr_mya_unicode_src",
}
# The detector's model was not built from these. Its thresholds were not tuned on their Zawgyi.
HELD_OUT = ["cicling/test.ibes-pos", "mypos/dev.txt"]
RAW = ["massive/train.my", "flores/dev.my", "flores/devtest.my"]
THRESHOLD = 0.95
MEGABYTES = 10
WORD = re.compile("[က-ဿ၌-၏]+")
PEER = f"""
import sys, icu, myanmartools
detect = myanmartools.ZawgyiDetector().get_zawgyi_probability
convert = icu.Transliterator.createInstance("Zawgyi-my").transliterate
for line in open(sys.argv[1], encoding="utf-8"):
    sys.stdout.write(convert(line) if detect(line) > {THRESHOLD} else line)
"""


def load_lines(name: str) -> list[str]:
    return (get_data_directory() / name).read_text("utf-8").splitlines()


def compare_accuracy() -> None:
    from mtprep.corpus.annotated.notations.reading import read_corpus
    from mtprep.text.normalization.spelling import canonicalize_text
    from mtprep.text.zawgyi.documents import ZawgyiConverter

    clean = [
        "".join(sentence.words)
        for name in CLEAN
        for sentence in read_corpus(get_data_directory() / name)
    ]
    pairs = [
        (original, canonicalize_text(expected))
        for names in ZAWGYI.items()
        for original, expected in zip(*(load_lines(f"zawgyi/{n}.txt") for n in names), strict=True)
        if canonicalize_text(original) != canonicalize_text(expected)
    ]
    detect = ZawgyiDetector().get_zawgyi_probability
    convert = icu.Transliterator.createInstance("Zawgyi-my").transliterate
    systems = {
        "mtprep, in one file": lambda lines: ZawgyiConverter("").convert_lines(lines),
        "mtprep, each alone": lambda lines: [
            ZawgyiConverter("").convert_text(line) for line in lines
        ],
        "peer": lambda lines: [convert(x) if detect(x) > THRESHOLD else x for x in lines],
    }
    rows = [*pairs, *((line, None) for line in clean)]
    random.Random(0).shuffle(rows)
    print(f"{len(pairs)} lines of Zawgyi shuffled among {len(clean):,} of Unicode")
    for name, system in systems.items():
        results = list(zip(rows, system([original for original, _ in rows]), strict=True))
        corrupted = sum(
            expected is None and actual != original for (original, expected), actual in results
        )
        converted = sum(
            expected is not None and actual != original for (original, expected), actual in results
        )
        exact = sum(canonicalize_text(actual) == expected for (_, expected), actual in results)
        print(f"  {name:22}{corrupted} corrupted, {converted} converted, {exact} exact")


def measure_short_lines() -> None:
    """Measure the restoration of machine-made Zawgyi, and the conversion of Unicode, by line."""
    from mtprep import normalize
    from mtprep.corpus.annotated.notations.reading import read_corpus
    from mtprep.text.normalization.spelling import canonicalize_text
    from mtprep.text.zawgyi.documents import ZawgyiConverter
    from mtprep.text.zawgyi.synthesis import encode_zawgyi

    def load_words(names: list[str]) -> list[tuple[str, ...]]:
        return [row.words for name in names for row in read_corpus(get_data_directory() / name)]

    detect = ZawgyiDetector().get_zawgyi_probability
    convert = icu.Transliterator.createInstance("Zawgyi-my").transliterate
    systems = {
        "mtprep": normalize,
        "peer": lambda line: canonicalize_text(convert(line) if detect(line) > THRESHOLD else line),
    }
    sentences = load_words(HELD_OUT)
    word_pairs = [
        pair for words in sentences for pair in pairwise(words) if all(map(WORD.fullmatch, pair))
    ]
    texts = {
        "two words": map(" ".join, word_pairs),
        "two words, unspaced": map("".join, word_pairs),
        "sentences": [*map("".join, sentences), *load_lines("flores/devtest.my")],
    }
    for text_name, lines in texts.items():
        pairs = [(encode_zawgyi(line), line) for line in map(canonicalize_text, lines)]
        pairs = [(zawgyi, line) for zawgyi, line in pairs if zawgyi != line]
        for name, system in systems.items():
            restored_count = sum(system(zawgyi) == line for zawgyi, line in pairs)
            print(f"{text_name}, {name}: {restored_count / len(pairs):.2%} of {len(pairs):,}")
    corpora = {name: load_lines(name) for name in RAW}
    corpora["tagged corpora"] = list(map("".join, load_words(CLEAN)))
    for name, lines in corpora.items():
        counts = [
            sum(ZawgyiConverter("").convert_lines([*context, line])[-1] != line for line in lines)
            for context in ([], ["ျမန္မာစာ"] * 10)
        ]
        print(f"{name}: of {len(lines):,} lines, {counts} converted alone and after Zawgyi")


def compare_speed() -> None:
    texts = {
        "Unicode": load_lines("xnli/train.my"),
        "Zawgyi": [line for name in ZAWGYI for line in load_lines(f"zawgyi/{name}.txt")],
    }
    with tempfile.TemporaryDirectory() as directory:
        for name, lines in texts.items():
            text, path = ("\n".join(lines) + "\n").encode(), Path(directory, name)
            path.write_bytes(text * round(MEGABYTES * 1e6 / len(text)))
            print(f"{path.stat().st_size / 1e6:.1f} MB of {name}")
            print(f"  mtprep {measure_command([*MTPREP, 'normalize', '--jobs', 1, path])}")
            print(f"  peer   {measure_command([sys.executable, '-c', PEER, path], repeats=1)}")


if __name__ == "__main__":
    compare_speed()
    compare_accuracy()
    measure_short_lines()
