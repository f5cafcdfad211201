"""Construction of a trie from lists of n-grams, which may be unsorted and lack some contexts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.errors import MtprepError
from mtprep.kernels.jit import int64, leaf_kernel
from mtprep.lm.trie import Nodes, allocate_nodes, find_longest_match
from mtprep.lm.vocabulary import ABSENT, Ids, Vocabulary
from mtprep.progress import track_progress


class Section(NamedTuple):
    """The n-grams of one order.

    words: int32 [ngram_count, n], word ids.
    values: float32 [ngram_count, 2], the log probability and the back-off weight.
    """

    words: Ids
    values: NDArray[np.float32]


def concatenate_sections(sections: list[Section]) -> Section:
    """Return the n-grams of all `sections`, which have the same order, as one section."""
    words, values = zip(*sections, strict=True)
    return Section(np.concatenate(words), np.concatenate(values))


@leaf_kernel
def _compare_rows(left: Ids, i: int, right: Ids, j: int) -> int:
    """Compare `left[i]`, truncated to the width of `right`, with `right[j]` lexicographically.

    The result is negative if it is less, zero if it is equal, and positive if it is greater.
    """
    for column in range(right.shape[1]):
        if left[i, column] != right[j, column]:
            return int(left[i, column] - right[j, column])
    return 0


@leaf_kernel
def _find_unsorted_row(words: Ids) -> int:
    """Return the first row of `words` that is not greater than the previous row, or ABSENT."""
    for row in range(1, len(words)):
        if _compare_rows(words, row, words, row - 1) <= 0:
            return row
    return ABSENT


@leaf_kernel
def _find_contexts(words: Ids, lower_words: Ids, contexts: Ids) -> None:
    """Set `contexts[i]` to the row of `lower_words` that is a prefix of `words[i]`, or ABSENT.

    words: int32 [ngram_count, n], sorted.
    lower_words: int32 [lower_ngram_count, n - 1], sorted.
    """
    context = int64(0)
    for row in range(len(words)):
        while context < len(lower_words) and _compare_rows(words, row, lower_words, context) > 0:
            context += 1
        is_match = (
            context < len(lower_words) and _compare_rows(words, row, lower_words, context) == 0
        )
        contexts[row] = context if is_match else ABSENT


@leaf_kernel
def _link_suffixes(nodes: Nodes) -> None:
    """Link each of `nodes` to its longest suffix, as in Aho-Corasick, and fill in NaN scores."""
    for context in range(1, len(nodes) - 1):
        for child in range(nodes[context]["first_child"], nodes[context + 1]["first_child"]):
            node = nodes[child]
            context_suffix = int64(nodes[context]["suffix"])
            log_prob, node["suffix"] = find_longest_match(
                nodes, context_suffix, int64(node["word"])
            )
            if math.isnan(node["log_prob"]):
                node["log_prob"] = nodes[context]["backoff"] + log_prob


def _argsort_rows(words: Ids, vocabulary_size: int) -> NDArray[np.uint32]:
    """Return the permutation that sorts the rows of `words`, by a radix sort from the last column.

    Each pass sorts 64-bit keys that hold several columns and the row's rank from the previous pass.
    """
    rank_bits, word_bits = len(words).bit_length(), vocabulary_size.bit_length()
    columns_per_pass = (64 - rank_bits) // word_bits
    ranks = permutation = np.arange(len(words), dtype=np.uint32)
    for end in range(words.shape[1], 0, -columns_per_pass):
        keys = np.zeros(len(words), np.uint64)
        for column in range(max(end - columns_per_pass, 0), end):
            keys <<= word_bits
            keys |= words[:, column].view(np.uint32)
        keys = keys.take(permutation)
        keys <<= rank_bits
        keys |= ranks
        keys.sort()
        keys &= (1 << rank_bits) - 1
        permutation = permutation.take(keys.view(np.int64))
    return permutation


def _sort_section(section: Section, vocabulary: Vocabulary, file_name: str) -> Section:
    """Return `section` sorted by word ids. Raise MtprepError if it has a duplicate n-gram."""
    if _find_unsorted_row(section.words) == ABSENT:
        return section
    permutation = _argsort_rows(section.words, len(vocabulary))
    section = Section(
        section.words.take(permutation, axis=0), section.values.take(permutation, axis=0)
    )
    duplicate_row = _find_unsorted_row(section.words)
    if duplicate_row != ABSENT:
        words = vocabulary.list_words()
        ngram = " ".join(words[word_id] for word_id in section.words[duplicate_row])
        message = f"the n-gram {ngram!r} is listed twice. The ARPA file is damaged"
        raise MtprepError(message, file_name)
    return section


def _add_missing_contexts(
    section: Section, lower_section: Section, vocabulary: Vocabulary, file_name: str
) -> tuple[Section, Ids]:
    """Return `lower_section`, sorted and with every context of `section`, and each context's row.

    Some tools prune an n-gram but keep its extensions. Such an n-gram is added with a back-off
    weight of 0 and a NaN probability, which `_link_suffixes` replaces with the backed-off one.
    """
    lower_section = _sort_section(lower_section, vocabulary, file_name)
    contexts = np.empty(len(section.words), np.int32)
    _find_contexts(section.words, lower_section.words, contexts)
    if ABSENT not in contexts:
        return lower_section, contexts
    missing = np.unique(section.words[contexts == ABSENT, :-1], axis=0)
    placeholders = Section(missing, np.full((len(missing), 2), (np.nan, 0), np.float32))
    return _add_missing_contexts(
        section, concatenate_sections([lower_section, placeholders]), vocabulary, file_name
    )


def build_trie(sections: list[Section], vocabulary: Vocabulary, file_name: str) -> Nodes:
    """Return the trie of `sections`, which hold the n-grams of each order as ids in `vocabulary`.

    `sections` is emptied, to save memory. `file_name` is for error messages.
    """
    levels = []
    with track_progress("indexing", len(sections) + 1, "step") as advance_progress:
        section = _sort_section(sections.pop(), vocabulary, file_name)
        section.values[:, 1] = 0  # N-grams of the highest order are never contexts.
        while sections:
            lower_section, contexts = _add_missing_contexts(
                section, sections.pop(), vocabulary, file_name
            )
            levels.append((section.words[:, -1].copy(), section.values, contexts))
            section = lower_section
            advance_progress(1)
        levels.append((section.words[:, 0], section.values, np.zeros(len(vocabulary), np.int32)))

        nodes = allocate_nodes([len(words) for words, _, _ in reversed(levels)])
        lower_start, start = 0, 1
        while levels:
            words, values, contexts = levels.pop()
            child_counts = np.bincount(contexts, minlength=start - lower_start)
            nodes["first_child"][lower_start:start] = np.cumsum(child_counts) - child_counts + start
            ngrams = nodes[start : start + len(words)]
            ngrams["word"], ngrams["log_prob"], ngrams["backoff"] = words, *values.T
            lower_start, start = start, start + len(words)
        advance_progress(1)
        _link_suffixes(nodes)
    return nodes
