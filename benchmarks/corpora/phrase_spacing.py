"""Phrase spacing on FLORES: python -m benchmarks.corpora.phrase_spacing SPLIT [SYSTEM]

SPLIT is dev or devtest, and SYSTEM translates English to Myanmar.
The references are stripped of spaces, segmented and spaced again.
"""

import re
import sys
import time
from itertools import accumulate

from sacrebleu.metrics import CHRF

import mtprep
from benchmarks.harness import get_data_directory
from mtprep.files.reading import read_lines
from mtprep.text.joining import detokenize_lines, detokenize_translations

LONG_RUN = re.compile("[\u1000-\u109f]{60}")


def find_spaces(lines: list[str]) -> set[tuple[int, int]]:
    """Return the line index and the offset, not counting spaces, of each space in `lines`."""
    return {
        (index, offset)
        for index, line in enumerate(lines)
        for offset in accumulate(map(len, line.split()))
    }


def format_long_fraction(lines: list[str]) -> str:
    return f"{sum(map(bool, map(LONG_RUN.search, lines))) / len(lines):.1%} with a run of 60"


def score_references(references: list[str]) -> None:
    """Print precision and recall of the spaces between two Myanmar words."""
    references = [" ".join(mtprep.normalize(line, zawgyi=False).split()) for line in references]
    unspaced = detokenize_lines(references, "my")
    words = [" ".join(mtprep.segment(line, zawgyi=False)) for line in unspaced]
    spaced = detokenize_translations(words, "my")
    expected = find_spaces(references) - find_spaces(unspaced)
    predicted = find_spaces(spaced) - find_spaces(detokenize_lines(words, "my"))
    match_count = len(expected & predicted)
    print(f"precision {match_count / len(predicted):.3f}, recall {match_count / len(expected):.3f}")
    print(f"references {format_long_fraction(references)}, respaced {format_long_fraction(spaced)}")


def score_system(model: str, sources: list[str], references: list[str]) -> None:
    """Print chrF++ on untouched text, and the time, without and with phrase spacing."""
    translator = mtprep.load_translator(model)
    tokens = translator.preprocessor.tokenize_lines(sources, "en")
    translator.translate_many(tokens[:5], "tokens", 1)
    start = time.process_time()
    words = translator.translate_many(tokens, "tokens", 1)
    print(f"decoding: {time.process_time() - start:.3f} s CPU")
    for join_words in (detokenize_lines, detokenize_translations):
        start = time.process_time()
        lines = join_words(words, "my")
        seconds = time.process_time() - start
        score = CHRF(word_order=2).corpus_score(lines, [references]).score
        print(
            f"{join_words.__name__}: chrF++ {score:.2f}, {format_long_fraction(lines)}, "
            f"{seconds:.3f} s CPU"
        )


if __name__ == "__main__":
    english, myanmar = (
        list(read_lines(get_data_directory() / f"flores/{sys.argv[1]}.{language}"))
        for language in ("en", "my")
    )
    score_references(myanmar)
    for system in sys.argv[2:]:
        score_system(system, english, myanmar)
