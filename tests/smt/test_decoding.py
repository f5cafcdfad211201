"""The decoder, compared with an exhaustive search and with Moses."""

import random
from dataclasses import replace

import numpy as np
import pytest
from support.toy_models import SOURCE_WORDS, create_toy_model

import mtprep
from mtprep.kernels.heap import pack_heap_entry, pop_heap, push_heap
from mtprep.kernels.ragged import Ragged
from mtprep.smt.decoding.coverage import compute_order_score, cover_span
from mtprep.smt.encoded_text import encode_lines
from mtprep.smt.word_order.classifier import WINDOW_SIZE, train_order_model

MODEL_CONFIGS = [
    ("wbe-msd-bidirectional-fe", 3),
    ("wbe-msd-bidirectional-fe", 0),
    ("hier-mslr-bidirectional-fe", 5),
    ("hier-msd-bidirectional-fe", 3),
    ("phrase-monotonicity-backward-f", 2),
    ("wbe-leftright-forward-fe", 4),
]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("reordering_type", "distortion_limit"), MODEL_CONFIGS)
def test_n_best_lists_match_exhaustive_search(tmp_path, reordering_type, distortion_limit, seed):
    toy = create_toy_model(tmp_path, seed, reordering_type, distortion_limit)
    rng = random.Random(seed)
    sentences = [" ".join(rng.choices(SOURCE_WORDS, k=length)) for length in (1, 2, 3, 4, 4, 5)]
    translator = mtprep.load_translator(toy.ini_path, pop_limit=20_000)
    for sentence, translations in zip(
        sentences, translator.n_best(sentences, 30, "factors"), strict=True
    ):
        expected = toy.rank_translations(sentence)
        expected_scores = [score for score, *_ in expected[:30]]
        assert [translation.score for translation in translations] == pytest.approx(
            expected_scores, abs=1e-4
        )
        assert len({translation.text for translation in translations}) == len(translations)
        best_scores = {text: score for score, text, *_ in expected}
        assert all(
            translation.score == pytest.approx(best_scores[translation.text], abs=1e-4)
            for translation in translations
        )
        if len(expected) == 1 or expected[0][0] - expected[1][0] > 1e-3:
            for name, values in expected[0][2].items():
                assert translations[0].features[name] == pytest.approx(values, abs=1e-4)


def test_pop_limit_of_one_translates_every_word(tmp_path):
    translator = mtprep.load_translator(
        create_toy_model(tmp_path, 0, distortion_limit=-1).ini_path, pop_limit=1
    )
    rng = random.Random(0)
    words = [rng.choice([*SOURCE_WORDS, f"u{index}"]) for index in range(500)]
    output = translator.translate(" ".join(words), "tokens").split()
    unknown_words = [word for word in words if word[0] == "u"]
    assert sorted(word for word in output if word[0] == "u") == sorted(unknown_words)


def test_translation_is_independent_of_batch_and_job_count(tmp_path):
    translator = mtprep.load_translator(create_toy_model(tmp_path, 1).ini_path, pop_limit=7)
    rng = random.Random(1)
    lines = [" ".join(rng.choices(SOURCE_WORDS, k=rng.randrange(12))) for _ in range(200)]
    unbatched = [next(translator.n_best([line], 3, "tokens", jobs=1)) for line in lines]
    assert list(translator.n_best(lines, 3, "tokens", jobs=3)) == unbatched


def test_heap_pops_by_descending_score_then_ascending_index():
    scores = np.random.default_rng(0).integers(-20, 20, 300) / 4
    heap, size = np.empty(301, np.int64), 0
    for item, score in enumerate(scores):
        size = push_heap(heap, size, pack_heap_entry(score, item))
    popped = [pop_heap(heap, remaining)[0] for remaining in range(size, 0, -1)]
    assert popped == np.argsort(-scores, kind="stable").tolist()


@pytest.fixture(scope="module")
def order_model():
    """A model trained on a corpus in which the words on the two sides of "of" are swapped."""
    rng, lines, links = random.Random(0), [], []
    for _ in range(1500):
        words = [*rng.choices("pqrs", k=2), rng.choice(["of", "and"]), *rng.choices("pqrs", k=2)]
        lines.append(" ".join(words))
        links += enumerate([0, 3, 2, 1, 4] if "of" in words else range(5))
    text = encode_lines(lines)
    return train_order_model(text, text, [Ragged(np.array(links), text.lines.starts)])


def compute_pair_scores(model, sentence):
    """Return a matrix whose [i, j] is the score of translating word i before word j."""
    cumulative_scores = model.compute_scores(encode_lines([sentence]))
    pair_scores = np.zeros((len(cumulative_scores), len(cumulative_scores)))
    for i, j in np.ndindex(pair_scores.shape):
        if abs(j - i) <= WINDOW_SIZE:
            pair_scores[i, j] = (
                cumulative_scores[i, WINDOW_SIZE + j - i]
                - cumulative_scores[i, WINDOW_SIZE + j - i + 1]
            )
    return pair_scores


def test_order_model_learns_swapped_word_pairs(order_model):
    swapped = compute_pair_scores(order_model, "p q of r s")
    monotone = compute_pair_scores(order_model, "p q and r s")
    assert swapped[1, 3] < -1e-6 < swapped[3, 1]
    assert monotone[3, 1] < -1e-6 < monotone[1, 3]


def test_order_score_sums_over_uncovered_words(order_model):
    rng = random.Random(0)
    sentence = " ".join(rng.choices(["p", "q", "of", "unseen"], k=40))
    cumulative_scores = order_model.compute_scores(encode_lines([sentence]))
    pair_scores = compute_pair_scores(order_model, sentence)
    uncovered, first_gap, mask = set(range(40)), 0, 0
    for start in rng.sample(range(0, 40, 2), 20):
        uncovered -= {start, start + 1}
        first_gap, mask = cover_span(first_gap, mask, start, 2)
        expected = pair_scores[start : start + 2, sorted(uncovered)].sum()
        actual = compute_order_score(cumulative_scores, first_gap, mask, start, start + 2)
        assert actual == pytest.approx(expected, abs=1e-9)


def test_n_best_list_with_order_model_is_sorted_by_recomputed_score(tmp_path, order_model):
    system = mtprep.load_translator(create_toy_model(tmp_path, 2).ini_path).system
    translator = mtprep.Translator(replace(system, order_model=order_model, features=[]))
    [translations] = translator.n_best(["p a of b s c"], 200, "tokens")
    assert len({translation.features["WordOrder0"] for translation in translations}) > 10
    assert np.all(np.diff([translation.score for translation in translations]) < 1e-5)


def test_feature_values_and_best_scores_match_moses(reference):
    directory = reference / "moses-school"
    sentences = (directory / "test.en").read_text("utf-8").splitlines()
    n_best_lists = list(
        mtprep.load_translator(directory / "moses.ini").n_best(sentences, 20, "factors")
    )
    entries = [
        line.split("|||") for line in (directory / "test.nbest").read_text("utf-8").splitlines()
    ]
    search_errors, match_count = set(), 0
    for sentence_index, text, features, score in entries:
        translations = n_best_lists[int(sentence_index)]
        if float(score) > translations[0].score + 1e-3:
            search_errors.add(sentence_index)
        for translation in translations:
            if translation.text == text.strip() and abs(translation.score - float(score)) < 1e-3:
                values = [value for values in translation.features.values() for value in values]
                expected = [float(word) for word in features.split() if not word.endswith("=")]
                assert values[:-1] == pytest.approx(expected, abs=1e-3)
                match_count += 1
    assert len(search_errors) <= len(sentences) / 100
    assert match_count > 0.97 * len(entries)
