"""Training of a language model from tokenised files."""

import logging
import operator
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mtprep.errors import MtprepError, validate_range
from mtprep.factors import SEPARATOR, escape
from mtprep.files import StrPath, ensure_path_list, get_display_name
from mtprep.files.spill import SpillAllocator
from mtprep.lm import DEFAULT_ORDER
from mtprep.lm.estimation.counting import (
    Level,
    compute_partition_sizes,
    count_higher_orders,
    count_unigrams,
)
from mtprep.lm.estimation.kneser_ney import estimate_kneser_ney
from mtprep.lm.estimation.memory import MemoryBudget
from mtprep.lm.estimation.pruning import Pruning
from mtprep.lm.model import LanguageModel
from mtprep.lm.sentences import (
    Factor,
    TokenReader,
    encode_block,
    log_blank_lines,
    parse_factor,
)
from mtprep.lm.trie import MAX_NGRAMS, MAX_ORDER
from mtprep.lm.vocabulary import BEGIN, END, RESERVED, UNKNOWN, Ids, Vocabulary
from mtprep.progress import track_progress
from mtprep.text.forms.detection import read_token_blocks

MAX_TOKENS = 1_000_000_000

_log = logging.getLogger(__name__)


def _read_corpus(
    paths: list[StrPath],
    factor: int,
    vocabulary: Vocabulary,
    budget: MemoryBudget,
    reader: TokenReader | None,
) -> Ids:
    """Return the word ids of `paths` as int32 [token_count], and add new words to `vocabulary`."""
    token_bytes, blank_count = bytearray(), 0  # A bytearray grows without being copied.
    for path in paths:
        file_name = get_display_name(path)
        for block in reader(path, factor) if reader else read_token_blocks(path):
            ids = encode_block(vocabulary, block, factor, file_name, add_missing=True)
            blank_count += int(np.count_nonzero((ids[:-1] == BEGIN) & (ids[1:] == END)))
            token_bytes += ids.data
            if (token_count := len(token_bytes) // ids.itemsize) > MAX_TOKENS:
                message = f"the corpus is over the limit of {MAX_TOKENS:,} tokens"
                raise MtprepError(message, file_name)
            budget.validate_token_count(token_count)
    if len(vocabulary) == len(RESERVED):
        file_names = ", ".join(map(get_display_name, paths))
        raise MtprepError("there are no words to train on", file_names or None)
    log_blank_lines(blank_count)
    return np.frombuffer(token_bytes, np.int32)


def _log_input_notices(vocabulary: Vocabulary) -> None:
    """Log if the corpus has literal reserved symbols, or factored tokens that were not split."""
    escaped = [word for word in RESERVED if vocabulary.index(escape(word)) != UNKNOWN]
    if escaped:
        _log.info(
            "%s in the text: escaped and counted as ordinary words. <s> and </s> are added to "
            "every line automatically.",
            " ".join(escaped),
        )
    if vocabulary.to_bytes().count(SEPARATOR.encode()) >= len(vocabulary) - len(RESERVED):
        _log.info(
            "The text looks factored, and whole tokens are modelled. Use --factor to select one "
            "factor."
        )


def _count_ngrams(
    tokens: Ids, vocabulary_size: int, order: int, budget: MemoryBudget
) -> tuple[list[Level], SpillAllocator]:
    """Return the counted n-grams of each order up to `order`, and the allocator that holds them."""
    levels = [count_unigrams(tokens, vocabulary_size)]
    allocator = budget.create_allocator(len(tokens), max(compute_partition_sizes(levels[0])))
    with track_progress("counting", order - 1, "order") as advance_progress:
        for level in count_higher_orders(tokens, levels[0], order, allocator):
            budget.validate_ngram_count(level.boundaries[-1])
            levels.append(level)
            if sum(level.boundaries[-1] for level in levels) > MAX_NGRAMS:
                raise MtprepError(f"the model is over the limit of {MAX_NGRAMS:,} n-grams")
            advance_progress(1)
    return levels, allocator


def train_lm(
    files: StrPath | Iterable[StrPath],
    order: int = DEFAULT_ORDER,
    factor: Factor = None,
    prune: Sequence[int] = (),
    *,
    memory: int | str | None = None,
    reader: TokenReader | None = None,
) -> LanguageModel:
    """Estimate an interpolated modified Kneser-Ney model.

    files: one or more tokenised files, with one sentence per line.
    order: the maximum n-gram length, from 1 to 32.
    factor: the factor of each `word|pos|stem` or `word|pos|lemma` token to model, by name
        or zero-based index. None
        models whole tokens.
    prune: n-grams of order i + 1 that occur at most `prune[i]` times are dropped. The last value
        also applies to all higher orders.
    memory: the memory limit of the process, in bytes or as a size such as "2G". Arrays that do not
        fit are spilled to temporary files.
    reader: `TaggingReader()` to also accept raw Myanmar. By default, the files must be tokenised.
    """
    validate_range("order", operator.index(order), 1, MAX_ORDER)  # NumPy integers are valid too.
    paths, pruning, vocabulary = ensure_path_list(files), Pruning(prune, order), Vocabulary()
    budget = MemoryBudget(memory, vocabulary)
    tokens = _read_corpus(paths, parse_factor(factor), vocabulary, budget, reader)
    _log_input_notices(vocabulary)
    levels, allocator = _count_ngrams(tokens, len(vocabulary), order, budget)
    del tokens
    unigrams = levels[0].ngrams[:]
    info = {
        "data": [Path(get_display_name(path)).name for path in paths],
        "sentences": int(unigrams["occurrences"][END]),
        "words": int(unigrams["occurrences"][len(RESERVED) :].sum()),
        "factor": factor,
        "prune": pruning.thresholds,
    }
    nodes = estimate_kneser_ney(levels, pruning, allocator)
    if pruning.thresholds[0]:
        vocabulary = vocabulary.select_words(pruning.compute_keep_mask(unigrams, 1))
    return LanguageModel(vocabulary, nodes, order, info)
