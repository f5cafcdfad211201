"""`FilterChain` against a brute-force implementation of the cleaning rules in docs/preparing.md."""

import random
import unicodedata
from itertools import batched, product

import pytest

from mtprep.corpus.parallel.pairs import Pairs
from mtprep.filtering.adequacy.filters import ADEQUACY_REASONS
from mtprep.filtering.chain import ACCEPTED, REASONS
from mtprep.filtering.measures import measure_pairs
from mtprep.pipeline.prepare.batches import create_filter_chain
from mtprep.pipeline.prepare.settings import PrepareSettings

CANONICAL_SPELLING, VARIANT_SPELLING = "က\u102d\u102f", "က\u102f\u102d"
URL = "https://example.org/a"
# The vocabularies are small, so that duplicates and overlap are frequent.
ENGLISH_TOKENS = ["tea", "Tea", "hot", "teahot", "café", "CAFÉ", "1948", "."]
MYANMAR_TOKENS = ["ရေ", "စာ", "ရေစာ", CANONICAL_SPELLING, VARIANT_SPELLING, "၁၉", "။"]
FOREIGN_TOKENS = ["a", "tea", "BBC", URL, "да", "утро", "ရေ", "1948"]


def generate_side(rng, vocabulary):
    """Return a line of space-separated tokens, which is sometimes empty or in the wrong script."""
    if rng.random() < 0.15:
        return " ".join(rng.sample(FOREIGN_TOKENS, rng.randint(1, 3)))
    token_count = rng.choice([0, 1, 1, 1, 2, 2, 2, 3, 4, 5, 6, 7, 9])
    return " ".join(rng.choices(vocabulary, k=token_count))


def generate_pairs(rng, pair_count):
    return [
        (generate_side(rng, ENGLISH_TOKENS), generate_side(rng, MYANMAR_TOKENS))
        for _ in range(pair_count)
    ]


def measure_batch(pairs):
    english, myanmar = map(list, zip(*pairs, strict=True))
    batch = Pairs(english, myanmar, list(range(1, len(pairs) + 1)))
    return measure_pairs(batch, list(map(str.encode, english)), list(map(str.encode, myanmar)))


def list_letter_scripts(text):
    return [unicodedata.name(letter).split()[0] for letter in text if letter.isalpha()]


def has_wrong_script(english, myanmar):
    english_scripts = list_letter_scripts(english)
    if 3 * english_scripts.count("LATIN") < len(english_scripts):
        return True
    if "MYANMAR" in list_letter_scripts(myanmar):
        return False
    words = [token for token in myanmar.split() if token != URL and list_letter_scripts(token)]
    is_lone_acronym = len(words) == 1 and words[0].isupper()
    return bool(words) and not is_lone_acronym


def normalize_side(text):
    return text.replace(VARIANT_SPELLING, CANONICAL_SPELLING).replace(" ", "").casefold()


def compute_expected_reasons(training_pairs, held_out_pairs, settings):
    """Return the first rule that each of `training_pairs` breaks, or ACCEPTED."""
    held_out_english = [normalize_side(english) for english, _ in held_out_pairs]
    held_out_myanmar = [normalize_side(myanmar) for _, myanmar in held_out_pairs]
    reasons, accepted_pairs = [], []
    for pair in training_pairs:
        min_length, max_length = sorted(len(side.split()) for side in pair)
        english, myanmar = map(normalize_side, pair)
        if min_length == 0:
            reasons.append("empty")
        elif settings.drop_wrong_script and has_wrong_script(*pair):
            reasons.append("wrong_script")
        elif max_length > settings.max_tokens:
            reasons.append("too_long")
        elif max_length > settings.max_ratio * max(min_length, 2):
            reasons.append("length_ratio")
        elif settings.drop_overlap and (english in held_out_english or myanmar in held_out_myanmar):
            reasons.append("overlap")
        elif settings.drop_duplicates and (english, myanmar) in accepted_pairs:
            reasons.append("duplicate")
        else:
            reasons.append(ACCEPTED)
            accepted_pairs.append((english, myanmar))
    return reasons


@pytest.mark.parametrize(
    ("drop_wrong_script", "drop_overlap", "drop_duplicates"), list(product([True, False], repeat=3))
)
def test_filter_chain_matches_brute_force(drop_wrong_script, drop_overlap, drop_duplicates):
    observed_reasons = set()
    for seed in range(25):
        rng = random.Random(seed)
        settings = PrepareSettings(
            max_tokens=rng.choice([1, 3, 6, 200]),
            max_ratio=rng.choice([1, 1.5, 2.5, 3, 9.0]),
            drop_wrong_script=drop_wrong_script,
            drop_overlap=drop_overlap,
            drop_duplicates=drop_duplicates,
            drop_untranslated=False,
            drop_garbled=False,
            drop_wrong_language=False,
            drop_near_overlap=False,
            drop_near_duplicates=False,
        )
        held_out_pairs = generate_pairs(rng, rng.choice([0, 2, 8]))
        training_pairs = generate_pairs(rng, 300)
        filters = create_filter_chain(settings)
        for pairs in batched(held_out_pairs, 3):
            filters.add_held_out_pairs(measure_batch(pairs))
        actual = []
        for pairs in batched(training_pairs, rng.choice([1, 7, 64, 300])):
            actual += filters.apply_filters(measure_batch(pairs)).tolist()
        expected = compute_expected_reasons(training_pairs, held_out_pairs, settings)
        assert actual == expected, f"seed {seed}"
        observed_reasons.update(actual)
    # The generated pairs must exercise every enabled filter.
    is_enabled = {
        "wrong_script": drop_wrong_script,
        "overlap": drop_overlap,
        "duplicate": drop_duplicates,
    } | dict.fromkeys(
        [
            "untranslated",
            "garbled",
            "wrong_language",
            "near_overlap",
            "near_duplicate",
            *ADEQUACY_REASONS,
        ]
    )
    assert observed_reasons == {ACCEPTED, *(name for name in REASONS if is_enabled.get(name, True))}
