"""Plain-Python reference implementations and test data for the language model tests."""

import gzip
import math
import random
from collections import Counter, defaultdict
from fractions import Fraction


def parse_arpa(path):
    """Return {n-gram: (log probability, back-off weight)} for the ARPA file `path`."""
    content = path.read_bytes()
    text = (gzip.decompress(content) if path.suffix == ".gz" else content).decode()
    rows = [line.split("\t") for line in text.split("\n") if "\t" in line]
    table = {tuple(row[1].split(" ")): (float(row[0]), float([*row, 0][2])) for row in rows}
    assert len(table) == len(rows)
    return table


def assert_same_model(actual, expected, tolerance=1e-5):
    """Assert that the tables `actual` and `expected` have equal values, within `tolerance`."""
    assert actual.keys() == expected.keys()
    max_error = max(
        abs(a - b) for key in actual for a, b in zip(actual[key], expected[key], strict=True)
    )
    assert max_error < tolerance


def compute_word_log_prob(table, history, word):
    """Return log10 p(`word` | `history`) in `table`, by the ARPA back-off definition."""
    if (*history, word) in table:
        return table[(*history, word)][0]
    return table.get(history, (0, 0))[1] + compute_word_log_prob(table, history[1:], word)


def compute_sentence_log_prob(table, sentence):
    """Return the log10 probability of `sentence` in `table`, from <s> to </s>."""
    words = [word if (word,) in table else "<unk>" for word in sentence.split()]
    padded = ("<s>", *words, "</s>")
    return sum(compute_word_log_prob(table, padded[:i], padded[i]) for i in range(1, len(padded)))


def generate_random_lines(seed, line_count=200, vocabulary_size=40):
    """Return `line_count` Zipfian sentences over `vocabulary_size` words, determined by `seed`.

    They include repeated phrases and a few blank lines.
    """
    rng = random.Random(seed)
    vocabulary = [f"{'ကw'[rank % 2] * (rank % 13)}{rank}" for rank in range(vocabulary_size)]
    weights = [1 / (rank + 1) for rank in range(vocabulary_size)]
    phrases = [
        " ".join(rng.choices(vocabulary, weights, k=rng.randint(1, 4))) for _ in range(line_count)
    ]
    other_lines = [
        " ".join(rng.choices(phrases, k=rng.randint(0, 4))) for _ in range(line_count - 1)
    ]
    return [phrases[0], *other_lines]


def write_lines(path, lines):
    """Write `lines` to `path` in UTF-8, and return `path`."""
    path.write_bytes("".join(line + "\n" for line in lines).encode())
    return path


def _compute_discounts(counts):
    """Return the discounts for counts of 0, 1, 2 and 3+, from the counts of counts `t`."""
    t = Counter(counts)
    if t[1] and t[2] and t[3]:
        y = Fraction(t[1], t[1] + 2 * t[2])
        discounts = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
        if min(discounts) > 0:
            return [0, *map(float, discounts)]
    return [0, 0.5, 1, 1.5]


def estimate_by_brute_force(lines, order, prune=(0,)):
    """Estimate modified Kneser-Ney on `lines` with dictionaries, in the format of `parse_arpa`.

    `order` and `prune` are as in `train_lm`.
    """
    sentences = [("<s>", *line.split(), "</s>") for line in lines]
    ids = dict.fromkeys(["<unk>", "<s>", "</s>", *(word for s in sentences for word in s)])
    ids = {word: word_id for word_id, word in enumerate(ids)}
    counts = Counter(
        s[i : i + n] for s in sentences for n in range(1, order + 1) for i in range(len(s) - n + 1)
    )
    counts[("<s>",)] = counts[("<unk>",)] = 0
    continuation_counts = Counter(ngram[1:] for ngram in counts)
    adjusted = {
        g: counts[g] if len(g) == order or g[0] == "<s>" else continuation_counts[g] for g in counts
    }
    retained = {g for g in counts if counts[g] > prune[min(len(g), len(prune)) - 1]}
    retained |= {("<unk>",), ("<s>",), ("</s>",)}
    last_ngram = max(counts, key=lambda g: [ids[word] for word in reversed(g)])

    probs, backoffs = {(): 1 / (sum(len(g) == 1 for g in retained) - 1)}, {}
    for n in range(1, order + 1):
        ngrams = [g for g in counts if len(g) == n]
        discounts = _compute_discounts(
            counts[g] if g == last_ngram[-n:] else adjusted[g] for g in ngrams
        )
        by_context = defaultdict(list)
        for g in ngrams:
            by_context[g[:-1]].append(g)
        for context, group in by_context.items():
            total = sum(adjusted[g] for g in group)
            discounted = {
                g: (adjusted[g] - discounts[min(adjusted[g], 3)]) / total
                for g in group
                if g in retained
            }
            backoffs[context] = 1 - sum(discounted.values())
            probs.update({g: p + backoffs[context] * probs[g[1:]] for g, p in discounted.items()})
    probs[("<s>",)] = 1
    return {g: (math.log10(probs[g]), math.log10(backoffs.get(g, 1))) for g in retained}
