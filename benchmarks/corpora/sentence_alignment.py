"""Precision, recall and speed of sentence alignment, beside a length-only baseline.

    MTPREP_DATA=... python benchmarks/corpora/sentence_alignment.py [--split dev] [--speed] [--fit]

Documents are built from parallel lines. On each side, 5% of the lines are deleted and 5% are merged
with the next into one sentence. A reference pair is found if the predicted pairs inside it cover it
exactly, because a line may have several sentences. Only those predicted pairs are correct.
`--fit` prints the weights of `sentence_alignment/evidence.py`, fitted on the dev corpora.
"""

import argparse
import math
import random
import re
import sys
import tempfile
import textwrap
from bisect import bisect_right
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from mtprep.filtering.adequacy.lexical.encoding import encode_english, encode_myanmar
from mtprep.filtering.adequacy.lexical.model import load_default_model
from mtprep.sentence_alignment import evidence
from mtprep.sentence_alignment.aligner import encode_document
from mtprep.sentence_alignment.band import find_band, find_cell
from mtprep.sentence_alignment.documents import Document, Sentence, split_document
from mtprep.sentence_alignment.lattice import SHAPES, SKIP_SCORE, compute_posteriors
from mtprep.sentence_alignment.paragraphs import has_terminator
from mtprep.sentence_alignment.search import BeadSearch, align_encoded
from mtprep.text.forms.entities import restore_raw_text
from mtprep.text.normalization.normalizer import normalize
from mtprep.text.sentences import sentences

sys.path.insert(0, str(Path(__file__).parents[1]))
from harness import MTPREP, get_data_directory, measure_command

type Pair = tuple[str, str]

CORPORA = {
    "dev": ["flores/dev", "books/dev", "storybooks/train"],
    "test": ["flores/devtest", "xnli/test", "bible/test"],
}
DELETION_RATE = MERGE_RATE = 0.05
PARAGRAPH_RATE, WRAP_WIDTH, SPEED_SENTENCES = 0.25, 72, 100_000
# The priors of Gale and Church (1993), with that of an omission raised to the true rate.
LENGTH_PRIORS = {
    (1, 1): 0.8,
    (1, 0): 0.05,
    (0, 1): 0.05,
    (1, 2): 0.045,
    (2, 1): 0.045,
    (2, 2): 0.01,
}
LENGTH_VARIANCE, LENGTH_BAND = 6.8, 150
ENCODERS = encode_english, encode_myanmar


def read_pairs(name: str) -> list[Pair]:
    paths = (get_data_directory() / f"{name}.{language}" for language in ("en", "my"))
    sides = (normalize(restore_raw_text(path.read_text("utf-8"))).split("\n") for path in paths)
    pairs = (tuple(" ".join(text.split()) for text in pair) for pair in zip(*sides, strict=True))
    return [pair for pair in pairs if all(pair)]


def inject_edits(pairs: list[Pair], rng: random.Random) -> list[Pair]:
    """Return the reference pairs. A deleted side is empty."""
    edited = []
    for pair in pairs:
        sides = ["" if rng.random() < DELETION_RATE else text for text in pair]
        previous = list(edited[-1]) if edited else [""]
        if all(sides) and all(map(has_terminator, previous)) and rng.random() < 2 * MERGE_RATE:
            side = rng.randrange(2)
            previous[side] = re.sub(r" ?[.?!။]+(\W*)$", rf"{',၊'[side]}\1", previous[side])
            edited[-1] = tuple(map(" ".join, zip(previous, sides, strict=True)))
        elif any(sides):
            edited.append(tuple(sides))
    return edited


def format_lines(texts: list[str], layout: str, rng: random.Random) -> list[str]:
    """Return the lines of a document. Each side has its own paragraph breaks."""
    if layout == "sentences":
        return [sentence for text in texts for sentence in sentences(text)]
    paragraphs = []
    for text in filter(None, texts):
        is_joinable = paragraphs and has_terminator(paragraphs[-1]) and has_terminator(text)
        if is_joinable and rng.random() > PARAGRAPH_RATE:
            paragraphs[-1] += f" {text}"
        else:
            paragraphs.append(text)
    if layout == "paragraphs":
        return paragraphs
    wrapper = textwrap.TextWrapper(WRAP_WIDTH, break_long_words=False, break_on_hyphens=False)
    return [line for paragraph in paragraphs for line in (*wrapper.wrap(paragraph), "")]


def compute_text_offsets(texts) -> list[int]:
    """Return the number of letters and digits before each of `texts`, and in all of them."""
    lengths = [len(re.sub(r"[^A-Za-z0-9က-အ]", "", text)) for text in texts]
    return np.cumsum([0, *lengths]).tolist()


def align_by_length(english: list[Sentence], myanmar: list[Sentence]) -> list[tuple[int, ...]]:
    """Align as Gale and Church do, but an omission costs only its prior, which is more accurate."""
    rows, columns = (np.cumsum([0, *(len(s.text) for s in side)]) for side in (english, myanmar))
    rows, columns = rows.tolist(), (columns * rows[-1] / columns[-1]).tolist()
    best = {(0, 0): (0.0, None)}
    for row in range(len(rows)):
        center = row * len(columns) // len(rows)
        for column in range(max(center - LENGTH_BAND, 0), min(center + LENGTH_BAND, len(columns))):
            for (height, width), prior in LENGTH_PRIORS.items():
                if (start := (row - height, column - width)) not in best:
                    continue
                cost = best[start][0] - math.log(prior)
                if height and width:
                    first, second = rows[row] - rows[start[0]], columns[column] - columns[start[1]]
                    delta = abs(first - second) / math.sqrt(LENGTH_VARIANCE * (first + second))
                    cost -= math.log(math.erfc(delta) + 1e-300)
                if cost < best.get((row, column), (math.inf,))[0]:
                    best[row, column] = cost, start
    spans, end = [], (len(english), len(myanmar))
    while start := best[end][1]:
        if start[0] < end[0] and start[1] < end[1]:
            spans.append((start[0], end[0], start[1], end[1]))
        end = start
    return spans


def align_by_model(english: list[Sentence], myanmar: list[Sentence]) -> list[tuple[int, ...]]:
    documents = map(encode_document, (english, myanmar), ENCODERS)
    return list(zip(*align_encoded(load_default_model(), *documents)[0], strict=True))


def count_matches(reference: list[Pair], sides: list[list[Sentence]], spans) -> list[int]:
    """Return the counts of correct, predicted, recalled and reference pairs."""
    expected = [compute_text_offsets(side) for side in zip(*reference, strict=True)]
    actual = [compute_text_offsets(s.text for s in side) for side in sides]
    assert [offsets[-1] for offsets in expected] == [offsets[-1] for offsets in actual]
    covered_lengths, pair_counts = Counter(), Counter()
    for span in spans:
        ranges = [
            (actual[side][span[2 * side]], actual[side][span[2 * side + 1]]) for side in (0, 1)
        ]
        index = min(bisect_right(expected[0], ranges[0][0]), len(reference)) - 1
        bounds = zip(ranges, expected, strict=True)
        if all(ends[index] <= start and end <= ends[index + 1] for (start, end), ends in bounds):
            covered_lengths[index] += sum(end - start for start, end in ranges)
            pair_counts[index] += 1
    recalled = [
        index
        for index, length in covered_lengths.items()
        if length == sum(ends[index + 1] - ends[index] for ends in expected)
    ]
    return [
        sum(map(pair_counts.get, recalled)),
        len(spans),
        len(recalled),
        sum(map(all, reference)),
    ]


def split_reference(reference: list[Pair], layout: str, rng: random.Random) -> list[list[Sentence]]:
    sides = (format_lines(list(side), layout, rng) for side in zip(*reference, strict=True))
    return [split_document(Document("document", lines), False) for lines in sides]


def remove_chapters(reference: list[Pair]) -> list[Pair]:
    """Remove the first tenth of the English, and a fifth of the Myanmar from the middle."""
    positions = (index / len(reference) for index in range(len(reference)))
    edited = (
        (english * (position > 0.1), myanmar * (not 0.5 < position < 0.7))
        for position, (english, myanmar) in zip(positions, reference, strict=True)
    )
    return list(filter(any, edited))


def report_accuracy(name: str, has_baseline: bool) -> None:
    pairs = read_pairs(name)
    for seed, case in enumerate(["paragraphs", "wrapped", "sentences", "chapters", "short"]):
        rng = random.Random(seed)
        reference = inject_edits(pairs, rng)
        references = [remove_chapters(reference) if case == "chapters" else reference]
        if case == "short":
            references = [reference[start : start + 20] for start in range(0, len(reference), 20)]
        layout = case if seed < 3 else "paragraphs"
        documents = [(part, split_reference(part, layout, rng)) for part in references]
        print(f"{name:17} {case:11}", end="")
        for align in (align_by_model, align_by_length)[: 1 + has_baseline]:
            counts = [count_matches(part, sides, align(*sides)) for part, sides in documents]
            correct, predicted, recalled, total = np.sum(counts, 0)
            print(
                f"  {align.__name__} P {correct / predicted:.3f} R {recalled / total:.3f}", end=""
            )
        print()
    half = len(pairs) // 2
    unrelated = [(a[0], b[1]) for a, b in zip(pairs, pairs[half + 5 :], strict=False)]
    pair_count = len(align_by_model(*split_reference(unrelated, "paragraphs", rng)))
    print(f"{name:17} unrelated    {pair_count} pairs from {len(unrelated)} lines")


def report_speed() -> None:
    """Time the command on FLORES dev, whose long sentences are repeated in random order."""
    rng = random.Random(0)
    pairs = rng.choices(read_pairs("flores/dev"), k=round(1.05 * SPEED_SENTENCES))
    reference = inject_edits(pairs, rng)
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, name) for name in ("english.txt", "myanmar.txt", "pairs.tsv")]
        for path, side in zip(paths, zip(*reference, strict=True), strict=False):
            path.write_text("\n".join(format_lines(list(side), "paragraphs", rng)), "utf-8")
        cost = measure_command([*MTPREP, "align-sentences", *paths[:2], "-o", paths[2]], repeats=1)
        pair_count = paths[2].read_bytes().count(b"\n")
    print(f"{cost}  {pair_count:,} pairs, for {sum(map(all, reference)):,} in the reference")


def create_training_lattice(name: str, seed: int):
    """Return a band, its beads, their features, and the indices of the reference beads in those.

    The last value is the number of sentences that the reference skips.
    """
    model, sides, reference_beads = load_default_model(), ([], []), []
    shapes = {tuple(shape): index for index, shape in enumerate(SHAPES.tolist())}
    for pair in inject_edits(read_pairs(name), random.Random(seed)):
        shape = tuple(map(len, parts := list(map(sentences, pair))))
        if min(shape) == 0 or (min(shape) == 1 and shape in shapes):
            if shape in shapes:
                reference_beads.append((*map(len, sides), shapes[shape]))
            for side, texts in zip(sides, parts, strict=True):
                side.extend(Sentence(text, 1, True) for text in texts)
    documents = list(map(encode_document, sides, ENCODERS))
    tokens = [document.sentences for document in documents]
    search = BeadSearch(*documents, band := find_band(model, *tokens))
    search.score_band(model.scorer)
    expected = [find_cell(band, *cell) * len(SHAPES) + shape for *cell, shape in reference_beads]
    expected = np.array([bead for bead in expected if bead >= 0])
    beads = np.union1d(np.flatnonzero(search.scores > -np.inf), expected)
    features = evidence.compute_features(model.scorer, *tokens, search.get_spans(beads))
    features = np.hstack([features, np.eye(len(SHAPES))[beads % len(SHAPES)]])
    skip_count = sum(map(len, sides)) - SHAPES[expected % len(SHAPES)].sum()
    return band, beads, features, np.searchsorted(beads, expected), skip_count


def fit_weights() -> None:
    """Maximise the conditional likelihood of the reference alignments."""
    names = ["flores/dev"] * 4 + ["books/dev", "storybooks/train", "bible/dev", "xnli/dev"] * 2
    lattices = [create_training_lattice(name, 100 + seed) for seed, name in enumerate(names)]
    shape_priors = np.array([0.0, -3.0, -3.0, -6.0, -5.0, -5.0, -7.0, -7.0])
    prior = np.concatenate([np.zeros(evidence.FEATURE_COUNT), shape_priors])
    scales = np.concatenate([lattices[0][2].std(0)[: evidence.FEATURE_COUNT] + 1, np.ones(8)])

    def compute_loss(parameters):
        weights = prior + parameters / scales
        loss, gradient = parameters @ parameters / 2, parameters.copy()
        for band, beads, features, expected, skip_count in lattices:
            scores = np.full((band.offsets[-1], len(SHAPES)), -np.inf, np.float32)
            scores.flat[beads] = features @ weights
            posteriors, total = compute_posteriors(band, scores)
            loss += total - features[expected].sum(0) @ weights - SKIP_SCORE * skip_count
            gradient += (posteriors.ravel()[beads] @ features - features[expected].sum(0)) / scales
        return loss, gradient

    result = minimize(compute_loss, 0 * prior, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    weights = (prior + result.x / scales).round(3).tolist()
    print("FEATURE_WEIGHTS", weights[: evidence.FEATURE_COUNT])
    print("SHAPE_SCORES", weights[evidence.FEATURE_COUNT :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=CORPORA, default="test")
    for flag in ("--speed", "--fit", "--no-baseline"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_args()
    if arguments.fit:
        fit_weights()
    elif arguments.speed:
        report_speed()
    else:
        for name in CORPORA[arguments.split]:
            report_accuracy(name, not arguments.no_baseline)


if __name__ == "__main__":
    main()
