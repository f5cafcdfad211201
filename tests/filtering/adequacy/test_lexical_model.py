"""The lexical model's encoding, matching and estimation, against brute-force implementations."""

import random
from collections import Counter

import numpy as np
import pytest
from support.travel import read_travel_lines

from mtprep.files import get_resource_directory
from mtprep.filtering.adequacy.lexical.classifier import (
    allocate_workspace,
    compute_log_odds,
    score_candidates,
)
from mtprep.filtering.adequacy.lexical.encoding import (
    encode_english,
    encode_myanmar,
    encode_pairs,
    hash_words,
)
from mtprep.filtering.adequacy.lexical.estimation import (
    MIN_BACKGROUND,
    NULL_WEIGHT,
    Pruning,
    TrainingPairs,
    estimate_counts,
)
from mtprep.filtering.adequacy.lexical.lexicon import (
    SMOOTHING,
    build_lexicon,
    create_empty_counts,
)
from mtprep.filtering.adequacy.lexical.matching import MAX_TOKENS, allocate_matches, match_tokens
from mtprep.filtering.adequacy.lexical.model import (
    MODEL_NAME,
    load_default_model,
    load_model,
    save_model,
)
from mtprep.filtering.adequacy.lexical.phonetics import has_transliteration
from mtprep.filtering.adequacy.lexical.tokens import ID_MASK, SYLLABLE, get_phonetic_key, get_type

NO_PRUNING = Pruning(0.0, 1e-9, 500)
WORDS = ["water", "rice", "school", "train", "hotel", "doctor", "7", "?"]
SYLLABLES = ["ရေ", "ထ", "မင်း", "ကျောင်း", "ရ", "ထား", " ၇ ", " hotel ", "။"]


def list_ids(sentences, row=0):
    return (sentences.get_row(row) & ID_MASK).tolist()


def generate_pairs(seed, pair_count):
    rng = random.Random(seed)
    english = [" ".join(rng.choices(WORDS, k=rng.randint(1, 6))) for _ in range(pair_count)]
    myanmar = ["".join(rng.choices(SYLLABLES, k=rng.randint(1, 9))) for _ in range(pair_count)]
    return encode_pairs(english, myanmar)


def list_links(links, values, fold):
    """Return `values[link, fold]` by the English and the Myanmar id of each link."""
    english_ids = np.repeat(links.english.ids, np.diff(links.row_starts)).tolist()
    keys = zip(english_ids, links.myanmar.ids[links.columns].tolist(), strict=True)
    return dict(zip(keys, values[:, fold].tolist(), strict=True))


def train_counts(pairs, pruning=NO_PRUNING):
    size, empty = pairs.pair_count, create_empty_counts()
    training = TrainingPairs(pairs, np.ones(size, np.float32), np.ones(size, np.int64), 1)
    return estimate_counts(empty, build_lexicon(empty), 0, training, pruning, pairs.english)


def score_pair(english, myanmar):
    rows = np.zeros(1, np.int64)
    pairs = encode_pairs([english], [myanmar])
    return score_candidates(load_default_model().scorer, *pairs, rows, rows, rows)[0]


@pytest.mark.parametrize(
    ("english", "myanmar"),
    [
        ("1,250", "၁၂၅၀"),
        ("2019", "၂ ၀ ၁ ၉"),
        ("06:45", "၆:၄၅"),
        ("BBC News", "bbc news"),
        ("BBC", "B B C"),
    ],
)
def test_numbers_and_latin_words_have_the_same_ids_on_both_sides(english, myanmar):
    assert list_ids(encode_english([english])) == list_ids(encode_myanmar([myanmar])) != []


@pytest.mark.parametrize(
    "words",
    ["walk Walks walked WALKING", "city cities", "stop stopped", "run running", "box boxes"],
)
def test_inflections_have_one_id(words):
    assert len(set(list_ids(encode_english([words])))) == 1


def test_different_words_have_different_ids():
    assert len(set(list_ids(encode_english(["not note car care thing the 12 21"])))) == 8


def test_myanmar_tokens_ignore_spacing_and_mark_order():
    sentences = encode_myanmar(["သူကိုမြင်တယ်။", "သူ က\u102f\u102d မြင် တယ် ။"])
    assert list_ids(sentences, 0) == list_ids(sentences, 1)
    assert sentences.lengths.tolist() == [4 + 3 + 1] * 2  # Syllables, bigrams and the full stop.


@pytest.mark.parametrize("encode", [encode_english, encode_myanmar])
def test_each_sentence_is_encoded_independently_of_its_batch(encode):
    rng = random.Random(0)
    alphabet = [*'aAesZé19 ,.?"\n\r\0\u2028😀ကငရေျ်္ိ့၁။၏ႄ', "ing", "ed", " "]
    sentences = ["".join(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(500)]
    batch = encode(sentences)
    assert batch.row_count == len(sentences)
    for row, sentence in enumerate(sentences):
        assert batch.get_row(row).tolist() == encode([sentence]).values.tolist(), sentence


def test_hash_words_ignores_case_numbers_and_punctuation():
    hashes = hash_words(encode_english(["The train left.", "12. the train left", "The bus left."]))
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize(
    ("name", "myanmar", "expected"),
    [
        ("Obama", "သမ္မတအိုဘားမားက", True),
        ("Mandalay", "မန္တလေးမြို့", True),
        ("Helsinki", "ဟယ်လ်စင်ကီ", True),
        ("Chicago", "ချီကာဂို", True),
        ("BBC", "ဘီဘီစီသတင်း", True),
        ("Obama", "ချီကာဂိုမြို့", False),
        ("Helsinki", "ဟယ်လ်စင်", False),
    ],
)
def test_has_transliteration(name, myanmar, expected):
    tokens = encode_myanmar([myanmar]).values
    keys = np.uint8([get_phonetic_key(token) for token in tokens if get_type(token) == SYLLABLE])
    key = get_phonetic_key(encode_english([name]).values[0])
    assert has_transliteration(key, keys) == expected


def test_match_tokens_equals_brute_force():
    links = train_counts(generate_pairs(0, 30))
    lexicon, matches, pairs = build_lexicon(links), allocate_matches(), generate_pairs(1, 50)
    lifts = Counter(list_links(links, lexicon.lifts, 0))
    for row in range(pairs.pair_count):
        english, myanmar = list_ids(pairs.english, row), list_ids(pairs.myanmar, row)
        match_tokens(lexicon, 0, pairs.english.get_row(row), pairs.myanmar.get_row(row), matches)
        first_indices = matches.first_indices[: len(myanmar)]
        expected = [sum(lifts[e, m] for m in set(myanmar)) for e in english]
        assert matches.english_lifts[: len(english)] == pytest.approx(expected, rel=1e-4)
        expected = [sum(lifts[e, m] for e in english) for m in myanmar]
        assert matches.myanmar_lifts[first_indices] == pytest.approx(expected, rel=1e-4)
        assert matches.english_copies[: len(english)].tolist() == [e in myanmar for e in english]
        assert matches.myanmar_copies[first_indices].tolist() == [m in english for m in myanmar]
        assert not matches.slots.any()


def test_each_fold_has_the_expected_counts_of_the_other_folds():
    prior, pairs, rng = (
        train_counts(generate_pairs(0, 4)),
        generate_pairs(1, 40),
        np.random.default_rng(0),
    )
    lexicon = build_lexicon(prior)
    training = TrainingPairs(pairs, rng.random(40, np.float32) + 1, rng.integers(0, 3, 40), 3)
    actual = estimate_counts(prior, lexicon, 0.5, training, NO_PRUNING, pairs.english)
    lifts = Counter(list_links(prior, lexicon.lifts, 0))
    word_counts = Counter(dict(zip(prior.english.ids, prior.english.counts[:, 0], strict=True)))
    for fold in range(3):
        expected = Counter({k: v / 2 for k, v in list_links(prior, prior.counts, 0).items()})
        for row in np.flatnonzero(training.folds != fold):
            english = list_ids(pairs.english, row)
            backgrounds = [SMOOTHING / (word_counts[e] + SMOOTHING) for e in english]
            for m in list_ids(pairs.myanmar, row):
                scores = np.maximum(backgrounds, MIN_BACKGROUND) + [lifts[e, m] for e in english]
                for e, score in zip(english, scores, strict=True):
                    expected[e, m] += training.weights[row] * score / (scores.sum() + NULL_WEIGHT)
        counts = list_links(actual, actual.counts, fold)
        assert expected.keys() <= counts.keys()
        assert counts == pytest.approx({key: expected[key] for key in counts}, rel=1e-3, abs=1e-5)


def test_pruning_keeps_the_most_probable_links_of_each_row():
    pairs = generate_pairs(0, 30)
    full, pruned = train_counts(pairs), train_counts(pairs, Pruning(0.0, 1e-9, 10))
    assert 0 < np.diff(pruned.row_starts).max() <= 10
    for row in range(len(full.english.ids)):
        expected, actual = (
            sorted(links.counts[links.row_starts[row] : links.row_starts[row + 1], 0], reverse=True)
            for links in (full, pruned)
        )
        assert actual == expected[: len(actual)]


def test_shipped_model_is_small_and_survives_saving(tmp_path):
    assert (get_resource_directory("models") / MODEL_NAME).stat().st_size < 6_000_000
    model = load_default_model()
    save_model(model, tmp_path / "copy", {})
    copy = load_model(tmp_path / "copy")
    np.testing.assert_equal((copy.links, copy.network), (model.links, model.network))


def test_numbers_and_names_are_evidence():
    myanmar = "ဘိုလိုကာဒီတွင် လူ ၄၃၇ ဦး နေထိုင်သည်။"
    expected = score_pair("437 people live in Bolokadi.", myanmar)[0]
    assert expected > 3
    assert score_pair("862 people live in Bolokadi.", myanmar)[0] < expected - 1
    assert score_pair("437 people live in Tirumesa.", myanmar)[0] < expected - 0.5


def test_span_of_sentences_scores_higher_than_its_part():
    english = encode_english(["The doctor came to our village.", "She gave the children medicine."])
    myanmar = encode_myanmar(["ဆရာဝန်သည် ကျွန်ုပ်တို့ရွာသို့ လာပြီး ကလေးများကို ဆေးပေးခဲ့သည်။"])
    scorer, workspace = load_default_model().scorer, allocate_workspace()
    whole, part = (
        compute_log_odds(scorer, 0, tokens, myanmar.values, workspace)
        for tokens in (english.values, english.get_row(0))
    )
    assert min(whole) > 0
    assert part[1] < whole[1] - 2


def test_pair_longer_than_max_tokens_is_scored():
    english, myanmar = read_travel_lines("train.en"), read_travel_lines("train.my")
    assert len(encode_myanmar(myanmar[:150]).values) > 2 * MAX_TOKENS
    aligned = score_pair(" ".join(english[:150]), " ".join(myanmar[:150]))[0]
    assert aligned > max(0, score_pair(" ".join(english[:150]), " ".join(myanmar[300:450]))[0])
    assert score_pair("Yes.", " ".join(myanmar)).min() < -3
