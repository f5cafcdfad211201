"""Small random Moses models, and a reference decoder that enumerates every derivation."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

import mtprep

LN_10 = math.log(10)
SOURCE_WORDS = ["a", "b", "c", "d"]
TARGET_TOKENS = ["w|n", "x|n", "x|v", "y|v", "z|p"]
MONOTONE, SWAP, DISCONTINUOUS_LEFT, DISCONTINUOUS_RIGHT = range(4)
# For each orientation set, the score index of each of the four orientations.
ORIENTATION_CLASSES = {"msd": "0122", "mslr": "0123", "monotonicity": "0111", "leftright": "0110"}


def classify_orientation(previous_span, span):
    """Return the orientation of `span` after `previous_span`. A span is (start, end)."""
    if span[0] >= previous_span[1]:
        return MONOTONE if span[0] == previous_span[1] else DISCONTINUOUS_RIGHT
    return SWAP if span[1] == previous_span[0] else DISCONTINUOUS_LEFT


def find_last_block(spans):
    """Return the block that contains the last of `spans`, after adjacent spans are merged."""
    stack = []
    for start, end in spans:
        while stack and (stack[-1][1] == start or stack[-1][0] == end):
            block_start, block_end = stack.pop()
            start, end = min(start, block_start), max(end, block_end)
        stack.append((start, end))
    return stack[-1]


def collect_covered_positions(spans):
    """Return the set of source positions in `spans`."""
    return {position for span in spans for position in range(*span)}


def classify_forward_block_orientation(previous_spans, span):
    """Return the hierarchical forward orientation of `span` after `previous_spans`."""
    previous_span, covered = previous_spans[-1], collect_covered_positions(previous_spans)
    orientation = classify_orientation(previous_span, span)
    if orientation == DISCONTINUOUS_RIGHT and previous_span[1] not in covered:
        return MONOTONE
    if orientation == DISCONTINUOUS_LEFT and previous_span[0] - 1 not in covered:
        return SWAP
    return orientation


def extract_surface_words(phrase):
    """Return `phrase` with only the first factor of each token."""
    return " ".join(token.split("|")[0] for token in phrase.split())


@dataclass
class ToyModel:
    """The contents of the Moses model at `ini_path`, with an exhaustive decoder."""

    ini_path: Path
    table: dict
    reordering: dict
    reordering_type: str
    language_models: list
    weights: dict
    distortion_limit: int

    def enumerate_derivations(self, words, spans=((0, 0),), targets=()):
        """Yield (spans, targets) for each derivation of `words` that extends these two."""
        covered = collect_covered_positions(spans)
        if len(covered) == len(words):
            yield spans[1:], targets
            return
        first_gap = min(set(range(len(words))) - covered)
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                can_jump_back = start == first_gap or end - first_gap <= self.distortion_limit
                is_within_limit = abs(start - spans[-1][1]) <= self.distortion_limit
                if covered & set(range(start, end)) or not (can_jump_back and is_within_limit):
                    continue
                source = " ".join(words[start:end])
                unknown_targets = [f"{source}|UNK"] if end == start + 1 else []
                for target in self.table.get(source, unknown_targets):
                    yield from self.enumerate_derivations(
                        words, (*spans, (start, end)), (*targets, target)
                    )

    def _compute_reordering_values(self, pairs, spans):
        model_type, orientation_set, directionality, conditioning = self.reordering_type.split("-")
        classes = ORIENTATION_CLASSES[orientation_set]
        class_count = int(max(classes)) + 1
        is_bidirectional = directionality == "bidirectional"
        directions = ["backward", "forward"] if is_bidirectional else [directionality]
        values = [0.0] * class_count * len(directions)
        for index, span in enumerate(spans):
            previous_spans = [(0, 0), *spans[:index]]
            orientations = dict.fromkeys(directions, classify_orientation(previous_spans[-1], span))
            if model_type == "hier":
                block = find_last_block(previous_spans)
                orientations["backward"] = classify_orientation(block, span)
                orientations["forward"] = classify_forward_block_orientation(previous_spans, span)
            for direction_index, direction in enumerate(directions):
                if direction == "forward" and not index:
                    continue
                source, target = pairs[index - 1 if direction == "forward" else index]
                key = (source, extract_surface_words(target)) if conditioning == "fe" else (source,)
                column = direction_index * class_count + int(classes[orientations[direction]])
                values[column] += math.log(self.reordering.get(key, [1] * 8)[column])
        return values

    def compute_features(self, words, spans, targets):
        """Return the feature values, by name, of translating `spans` of `words` as `targets`."""
        sources = (" ".join(words[start:end]) for start, end in spans)
        pairs = list(zip(sources, targets, strict=True))
        entries = [self.table[source][target] for source, target in pairs if source in self.table]
        text = " ".join(targets)
        ends = [0, *(end for _, end in spans)]
        return {
            "LexicalReordering0": self._compute_reordering_values(pairs, spans),
            "Distortion0": [
                -sum(abs(span[0] - end) for span, end in zip(spans, ends, strict=False))
            ],
            **{f"LM{i}": [lm.score(text, i) * LN_10] for i, lm in enumerate(self.language_models)},
            "WordPenalty0": [-len(text.split())],
            "PhrasePenalty0": [len(spans)],
            "TM": [sum(math.log(scores[i]) for scores in entries) for i in range(2)],
            "UnknownWordPenalty0": [-100 * (len(pairs) - len(entries))],
        }

    def rank_translations(self, sentence):
        """Return each distinct translation's best (score, text, features, spans), best first."""
        best_by_text = {}
        for spans, targets in self.enumerate_derivations(sentence.split()):
            values = self.compute_features(sentence.split(), spans, targets)
            pairs = (zip(values[name], self.weights[name], strict=True) for name in values)
            score = sum(value * weight for pair in pairs for value, weight in pair)
            text = " ".join(" ".join(targets).split())
            if text not in best_by_text or score > best_by_text[text][0]:
                best_by_text[text] = score, text, values, spans
        return sorted(best_by_text.values(), reverse=True, key=lambda entry: entry[0])


def _sample_phrase(rng, words, min_length, max_length):
    return " ".join(rng.choices(words, k=rng.randint(min_length, max_length)))


def _sample_probabilities(rng, count):
    return [round(rng.uniform(0.05, 1), 4) for _ in range(count)]


def _format_table_line(phrases, scores):
    return " ||| ".join([*phrases, " ".join(map(str, scores))]) + "\n"


def create_toy_model(
    directory,
    seed,
    reordering_type="wbe-msd-bidirectional-fe",
    distortion_limit=3,
    min_target_length=0,
):
    """Write a random Moses model for `seed` into `directory`, and return it as a ToyModel."""
    rng = random.Random(seed)
    sources = [*SOURCE_WORDS[:3], *(_sample_phrase(rng, SOURCE_WORDS, 2, 3) for _ in range(8))]
    table = {
        source: {
            _sample_phrase(rng, TARGET_TOKENS, min_length, 2): _sample_probabilities(rng, 2)
            for min_length in (min_target_length, 1)
        }
        for source in sources
    }
    pairs = [(source, target) for source in table for target in table[source]]
    _, orientation_set, directionality, conditioning = reordering_type.split("-")
    class_count = int(max(ORIENTATION_CLASSES[orientation_set])) + 1
    score_count = class_count * (2 if directionality == "bidirectional" else 1)
    keys = [
        (source, extract_surface_words(target))[: len(conditioning)] for source, target in pairs
    ]
    reordering = {
        key: _sample_probabilities(rng, score_count) for key in keys if rng.random() < 0.9
    }
    phrase_lines = (_format_table_line(pair, table[pair[0]][pair[1]]) for pair in pairs)
    (directory / "phrases").write_text("".join(phrase_lines))
    reordering_lines = (_format_table_line(key, scores) for key, scores in reordering.items())
    (directory / "orders").write_text("".join(reordering_lines))
    text_lines = (_sample_phrase(rng, TARGET_TOKENS, 1, 6) + "\n" for _ in range(30))
    (directory / "text").write_text("".join(text_lines))
    lms = [mtprep.train_lm(directory / "text", 3 + factor, factor) for factor in (0, 1)]
    for factor, lm in enumerate(lms):
        lm.save(directory / f"{factor}.arpa")
    weight_counts = {"LexicalReordering0": score_count, "TM": 2}
    names = ["Distortion0", "LM0", "LM1", "WordPenalty0", "PhrasePenalty0", *weight_counts]
    weights = {
        name: [rng.uniform(-0.3, 1) for _ in range(weight_counts.get(name, 1))] for name in names
    }
    weights["UnknownWordPenalty0"] = [1]
    ini_path = directory / "moses.ini"
    ini_path.write_text(
        f"[distortion-limit]\n{distortion_limit}\n[feature]\n"
        "UnknownWordPenalty\nWordPenalty\nPhrasePenalty\nDistortion\n"
        "PhraseDictionaryMemory name=TM num-features=2 path=phrases output-factor=0,1\n"
        f"LexicalReordering type={reordering_type}-allff path=orders output-factor=0\n"
        "KENLM name=LM0 factor=0 path=0.arpa\nKENLM name=LM1 factor=1 path=1.arpa\n[weight]\n"
        + "".join(f"{name}= {' '.join(map(str, weights[name]))}\n" for name in weights)
    )
    return ToyModel(ini_path, table, reordering, reordering_type, lms, weights, distortion_limit)
