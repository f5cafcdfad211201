"""Alignment and phrase tables, compared with the textbook definitions and with Moses."""

import gzip
import math
import random
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

import mtprep
from mtprep.kernels.ragged import Ragged
from mtprep.smt.alignment.links import symmetrize_links
from mtprep.smt.encoded_text import encode_lines
from mtprep.smt.phrase_table.estimation import estimate_table
from mtprep.smt.phrase_table.extraction import extract_phrase_pairs
from mtprep.smt.phrase_table.reordering import MONOTONE, SWAP
from mtprep.smt.settings import MOSES_REORDERING
from mtprep.smt.word_order.word_classes import cluster_words

MOSES_SETTINGS = mtprep.TableSettings(smoothing=False, reordering=MOSES_REORDERING)


def create_single_row(values):
    return Ragged(np.array(values, np.int32), np.array([0, len(values)]))


def read_table(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [line.split(" ||| ") for line in lines]
    return {(row[0], row[1]): [float(score) for score in row[2].split()] for row in rows}


def find_consistent_blocks(links, source_length, target_length):
    """Yield each consistent block as (a, b, c, d): source span [a, b) and target span [c, d)."""
    for a, b, c, d in product(
        range(source_length),
        range(source_length + 1),
        range(target_length),
        range(target_length + 1),
    ):
        inside = [(a <= i < b, c <= j < d) for i, j in links]
        if (True, True) in inside and all(
            in_source == in_target for in_source, in_target in inside
        ):
            yield a, b, c, d


@pytest.mark.parametrize("seed", range(25))
def test_extraction_matches_definition_of_consistency_and_orientation(seed):
    rng = random.Random(seed)
    source_length, target_length = rng.randint(1, 7), rng.randint(1, 7)
    links = sorted(
        {
            (rng.randrange(source_length), rng.randrange(target_length))
            for _ in range(rng.randint(1, 6))
        }
    )
    sources, targets = (
        create_single_row([0] * source_length),
        create_single_row([0] * target_length),
    )
    occurrences = extract_phrase_pairs(sources, targets, create_single_row(links), 3)
    blocks = list(find_consistent_blocks(links, source_length, target_length))
    actual = {(a, a + m, c, c + n): list(values) for a, c, m, n, values in occurrences.tolist()}
    assert len(actual) == len(occurrences)
    assert set(actual) == {(a, b, c, d) for a, b, c, d in blocks if b - a <= 3 and d - c <= 3}
    padded_links = {*links, (-1, -1), (source_length, target_length)}
    for (a, b, c, d), orientations in actual.items():
        word_backward, word_forward, block_backward, block_forward = orientations
        before = [(a - 1, c - 1) in padded_links, (b, c - 1) in padded_links]
        after = [(b, d) in padded_links, (a - 1, d) in padded_links]
        for orientation, corners in ((word_backward, before), (word_forward, after)):
            expected = [is_linked and not all(corners) for is_linked in corners]
            assert [orientation == MONOTONE, orientation == SWAP] == expected
        assert (block_backward == MONOTONE) == (
            word_backward == MONOTONE or any((block[1], block[3]) == (a, c) for block in blocks)
        )
        assert (block_forward == MONOTONE) == (
            word_forward == MONOTONE or any((block[0], block[2]) == (b, d) for block in blocks)
        )
        if block_backward != MONOTONE:
            assert (block_backward == SWAP) == (
                word_backward == SWAP or any((block[0], block[3]) == (b, c) for block in blocks)
            )


@pytest.mark.parametrize("seed", range(25))
def test_grow_diag_final_and_is_maximal_between_intersection_and_union(seed):
    rng = random.Random(seed)
    source_to_target = rng.choices(range(-1, 6), k=5)
    target_to_source = rng.choices(range(-1, 5), k=6)
    forward = {(i, j) for i, j in enumerate(source_to_target) if j >= 0}
    backward = {(i, j) for j, i in enumerate(target_to_source) if i >= 0}
    intersection, union = forward & backward, forward | backward
    symmetrized = symmetrize_links(
        create_single_row(source_to_target), create_single_row(target_to_source)
    )
    links = set(map(tuple, symmetrized.values.tolist()))
    assert intersection <= links <= union
    for i, j in union - links:
        is_aligned = [any(i == a for a, _ in links), any(j == b for _, b in links)]
        is_next_to_intersection = any(abs(i - a) <= 1 and abs(j - b) <= 1 for a, b in intersection)
        assert all(is_aligned) if is_next_to_intersection else any(is_aligned)


@pytest.fixture
def reversed_corpus(tmp_path):
    """A corpus in which each target is its reversed source, and the true links of each pair."""
    rng = random.Random(0)
    sentences = [rng.sample(range(40), rng.randint(2, 8)) for _ in range(400)]
    (tmp_path / "s").write_text(
        "".join(" ".join(f"s{word}" for word in sentence) + "\n" for sentence in sentences)
    )
    (tmp_path / "t").write_text(
        "".join(" ".join(f"t{word}|n" for word in sentence[::-1]) + "\n" for sentence in sentences)
    )
    return tmp_path, [
        {f"{i}-{len(sentence) - 1 - i}" for i in range(len(sentence))} for sentence in sentences
    ]


def test_aligner_recovers_true_links_deterministically(reversed_corpus, cli):
    directory, expected = reversed_corpus
    output = cli("smt", "align", directory / "s", directory / "t", "--jobs", 2)
    actual = [set(line.split()) for line in output.splitlines()]
    assert sum(a == b for a, b in zip(actual, expected, strict=True)) > 0.98 * len(expected)
    mtprep.align(directory / "s", directory / "t", directory / "links", jobs=1)
    assert (directory / "links").read_text() == output


def test_empty_sentences_get_no_links(tmp_path):
    (tmp_path / "s").write_text("a\n\na\n\n")
    (tmp_path / "t").write_text("x\nx\n\n\n\n\n")
    mtprep.align(tmp_path / "s", tmp_path / "t", tmp_path / "links")
    assert (tmp_path / "links").read_text().split("\n")[1:] == ["", "", "", ""]


def test_unsmoothed_scores_match_worked_example(tmp_path, cli):
    files = {"s": "a b\na\na\n", "t": "y|v x|n\nx|v\nz|n\n", "links": "0-1 1-0\n0-0\n0-0\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    options = "--no-smoothing", "--reordering", MOSES_REORDERING, "-o", tmp_path / "out"
    cli("smt", "extract", *(tmp_path / name for name in files), *options)
    phrases = read_table(tmp_path / "out/phrase-table.gz")
    assert phrases["a", "x|n"] == pytest.approx([1, 1, 1 / 3, 1 / 3])
    assert phrases["a b", "y|v x|n"] == pytest.approx([1, 1, 1, 1 / 3])
    reordering = read_table(tmp_path / "out/reordering-table.gz")
    assert reordering["a", "x"] == pytest.approx(np.array([1.5, 1.5, 0.5, 1.5, 0.5, 1.5]) / 3.5)


@pytest.mark.parametrize("alignment_count", [1, 3])
def test_smoothing_gives_rare_pairs_lower_probabilities(alignment_count):
    sources, targets = encode_lines(["a"] * 9 + ["b"]), encode_lines(["x"] * 9 + ["y"])
    links = Ragged(np.zeros((10, 2), np.int32), np.arange(11))
    table = estimate_table(sources, targets, [links] * alignment_count, mtprep.TableSettings())
    assert 1 > table.scores[0, 2] > table.scores[1, 2] > 0
    assert table.reordering.reshape(-1, 4).sum(axis=1) == pytest.approx(1)
    assert table.reordering[0, 0] > table.reordering[1, 0] > 0.5


def test_word_classes_are_a_local_optimum():
    rng = random.Random(0)
    text = encode_lines([" ".join(rng.choices("abcdefgh", range(1, 9), k=6)) for _ in range(40)])

    def compute_log_likelihood(classes):
        rows = ([-1, *classes[text.lines.get_row(i)], -1] for i in range(text.lines.row_count))
        pairs = Counter(pair for row in rows for pair in pairwise(row))
        sizes = Counter(classes[text.lines.values].tolist())
        return sum(n * math.log(n) for n in pairs.values()) - 2 * sum(
            n * math.log(n) for n in sizes.values()
        )

    classes = cluster_words(text, 3)
    for word, class_id in product(range(len(classes)), range(3)):
        moved_classes = np.where(np.arange(len(classes)) == word, class_id, classes)
        assert compute_log_likelihood(moved_classes) <= compute_log_likelihood(classes) + 1e-9


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("links", "0-0\n0:0\n", "links, line 2: expected links such as .*got '0:0'"),
        ("links", "0-0\n0-1\n", "links, line 2: the link 0-1 is outside a pair of 1 and 1 words"),
        ("links", "0-0\n", "links: has 1 lines, but the corpus has 2"),
        ("links", "\n\n", "no phrase pair"),
        ("t", "x|n\n", "numbers of lines differ: .*s has 2, .*t has 1"),
        ("t", "x|n\ny\n", "t, line 2: the token 'y' lacks a factor.*expected 2"),
        ("s", "a\nb | c\n", r"s, line 2: the token '\|'"),
        ("s", "", "s: has no words"),
        ("s", "a\n" + "b " * 2001, "s, line 2: has 2,001 words"),
    ],
    ids=range(9),
)
def test_invalid_corpus_raises_error_and_creates_no_output_directory(tmp_path, name, text, message):
    files = {"s": "a\nb\n", "t": "x|n\ny|n\n", "links": "0-0\n0-0\n"} | {name: text}
    for file, content in files.items():
        (tmp_path / file).write_text(content)
    with pytest.raises(mtprep.MtprepError, match=message):
        mtprep.extract_phrases(*(tmp_path / file for file in files), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_extracted_tables_match_moses(reference, tmp_path):
    directory = reference / "moses-school"
    corpus = (directory / name for name in ("train.en", "train.my", "aligned.grow-diag-final-and"))
    mtprep.extract_phrases(*corpus, tmp_path, MOSES_SETTINGS)
    for name in ("phrase-table.gz", "reordering-table.gz"):
        actual, expected = read_table(tmp_path / name), read_table(directory / name)
        assert list(actual) == list(expected)
        assert np.abs(np.array(list(actual.values())) - list(expected.values())).max() < 1e-5
