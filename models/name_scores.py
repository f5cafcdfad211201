"""Score a tagger on names that it was not trained on: python models/name_scores.py [MODEL]"""

import os
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import names

import mtprep
from mtprep.corpus.annotated.loading import read_annotated
from mtprep.files.reading import read_lines
from mtprep.tagging.tagger import Tagger
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.syllables import syllables

_LABELLED_CORPORA = ["mypos/train.txt", "cicling/all.txt", names.ENTITY_CORPUS]
_SAMPLES_PER_NAME = 5
_CAPITALIZED_RUN = re.compile(r"\b[A-Z]\w+(?:[ -][A-Z]\w+)*")


class Sample(NamedTuple):
    """A `name` between the texts `left` and `right`. Its word may include the `title`."""

    left: str
    title: str
    name: str
    right: str


def _find_flores_contexts(stem: Path, foreign_names: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the Myanmar text on each side of each listed name that both sides have."""
    lines = zip(*(read_lines(stem.with_suffix(suffix)) for suffix in (".en", ".my")), strict=True)
    for english, myanmar in lines:
        myanmar, english_words = canonicalize_text(myanmar), set(_CAPITALIZED_RUN.findall(english))
        for name in (name for name, spelling in foreign_names.items() if spelling in english_words):
            left, is_found, right = myanmar.partition(name)
            parts = (
                syllables(left, zawgyi=False)
                + syllables(name, zawgyi=False)
                + syllables(right, zawgyi=False)
            )
            if is_found and parts == syllables(myanmar, zawgyi=False):
                yield left, right


def make_samples(data: Path) -> dict[str, list[Sample]]:
    """Return the held-out names that are in no other name or corpus, in context, by category."""
    corpus = read_annotated([data / name for name in _LABELLED_CORPORA])
    word_counts = Counter(canonicalize_text(word) for line in corpus for word in line.words)
    foreign = names.remove_translations(names.read_names(data / names.FOREIGN_NAMES), word_counts)
    burmese = names.read_names(data / names.BURMESE_NAMES)

    def select_unseen(candidates: dict[str, str]) -> list[str]:
        other_names = [name for name in candidates if not names.is_held_out(candidates[name])]
        seen_text = "\n".join([*word_counts, *other_names])
        return [name for name in candidates if name not in seen_text]

    rng = random.Random(0)
    contexts = list(_find_flores_contexts(data / "flores/devtest", foreign))
    samples: dict[str, list[Sample]] = {"one word": [], "several words": [], "Burmese": []}
    for name in select_unseen(foreign):
        samples["several words" if " " in foreign[name] else "one word"] += [
            Sample(left, "", name, right) for left, right in rng.sample(contexts, _SAMPLES_PER_NAME)
        ]
    slots = names.find_pronoun_slots(read_annotated([data / "mypos/dev.txt"]))
    for name in select_unseen(burmese):
        for title in (*names.HONORIFICS, rng.choice(names.TITLES)):
            sentence, index = rng.choice(slots)
            left, right = "".join(sentence.words[:index]), "".join(sentence.words[index + 1 :])
            samples["Burmese"].append(Sample(left, title, name, right))
    return samples


def score_samples(tagger: Tagger, samples: Sequence[Sample]) -> tuple[float, float]:
    """Return the fractions of `samples` whose name is not cut, and is exactly one noun."""
    uncut_count = exact_count = 0
    for sample in samples:
        title_start, start, end, _ = accumulate(map(len, sample))
        token = next(token for token in tagger.tag("".join(sample)) if token.end > start)
        uncut_count += token.end >= end
        exact_count += token.start in (title_start, start) and (token.end, token.pos) == (end, "n")
    return uncut_count / len(samples), exact_count / len(samples)


def format_scores(tagger: Tagger, samples: dict[str, list[Sample]]) -> str:
    """Return a Markdown table of the scores of `tagger` on each category of `samples`."""
    rows = ["| names | samples | not cut | exactly one noun |", "|---|---|---|---|"]
    for category, group in samples.items():
        uncut, exact = score_samples(tagger, group)
        label = "Burmese, after a title" if category == "Burmese" else f"Foreign, {category}"
        rows.append(f"| {label} | {len(group):,} | {uncut:.3f} | {exact:.3f} |")
    return "\n".join(rows)


if __name__ == "__main__":
    test_samples = make_samples(Path(os.environ["MTPREP_DATA"]))
    print(format_scores(mtprep.load_tagger(*sys.argv[1:]), test_samples))
