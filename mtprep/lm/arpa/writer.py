"""Writing of ARPA files, in the layout of lmplz but sorted by context."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mtprep.concurrency.threads import map_ordered, resolve_job_count
from mtprep.files import StrPath
from mtprep.files.spill import StoredArray
from mtprep.files.writing import atomic_write
from mtprep.kernels.byte_operations import (
    NEWLINE,
    PADDING,
    SPACE,
    TAB,
    Bytes,
    copy_bytes,
    store_chunk,
)
from mtprep.kernels.jit import int64, leaf_kernel, prefetch_element
from mtprep.lm.trie import DECIMALS, Nodes, find_order_starts
from mtprep.lm.vocabulary import Ids, Vocabulary, WordTable
from mtprep.progress import track_progress

_Batch = tuple[Ids, Nodes]  # The word ids, as int32 [ngram_count, n], and the n-grams' nodes.

_NGRAM_BATCH_SIZE = 1 << 13
_BUFFER_BYTES = 1 << 20
_MAX_THREADS = 4  # Further threads would only wait for the disk, with their lines in memory.
_MAX_FLOAT_BYTES = 16
_SCALE = 10**DECIMALS
_MINUS, _POINT, _ZERO = b"-.0"
# The four ASCII digits of each integer below 10,000, as the low half of a chunk.
_DIGITS = np.frombuffer(b"".join(b"%04d" % value for value in range(10_000)), "<u4")


@leaf_kernel
def _write_float(buffer: Bytes, offset: int, value: float) -> int:
    """Write `value` with seven decimals to `buffer` at `offset`, and return the end offset."""
    scaled = np.int64(abs(np.float64(value)) * _SCALE + 0.5)
    if scaled == 0:
        buffer[offset] = _ZERO
        return offset + 1
    buffer[offset] = _MINUS
    offset += value < 0
    integer, fraction = scaled // _SCALE, scaled % _SCALE
    power = 1
    while power * 10 <= integer:
        power *= 10
    while power > 1:
        buffer[offset] = _ZERO + integer // power % 10
        power //= 10
        offset += 1
    buffer[offset] = _ZERO + integer % 10
    high, low = np.uint64(_DIGITS[fraction // 10_000]), np.uint64(_DIGITS[fraction % 10_000])
    store_chunk(buffer, offset + 1, high | low << np.uint64(32))
    buffer[offset + 1] = _POINT  # This overwrites the first of eight digits, which is always zero.
    return offset + 2 + DECIMALS


@leaf_kernel
def _write_word(buffer: Bytes, offset: int, table: WordTable, word: int) -> int:
    """Write `word` of `table` and a space to `buffer` at `offset`, and return the end offset."""
    offset = copy_bytes(
        table.word_bytes, table.starts[word], table.starts[word + 1], buffer, offset
    )
    buffer[offset - 1] = SPACE
    return offset


@leaf_kernel
def _write_ngrams(
    buffer: Bytes, table: WordTable, words: Ids, nodes: Nodes, row: int, has_backoffs: bool
) -> tuple[int, int]:
    """Write one line per n-gram, from `row` until `words` ends or `buffer` is full.

    Return the number of bytes written and the next row.

    words: int32 [ngram_count, n], ids in `table`.
    nodes: the log probability of each n-gram, and its back-off weight, written if `has_backoffs`.
    """
    offset = int64(0)
    while row < len(words) and offset < _BUFFER_BYTES:
        offset = _write_float(buffer, offset, nodes[row]["log_prob"])
        buffer[offset] = TAB
        offset += 1
        # Word ids are in random order, so prefetch offsets 8 rows ahead and bytes 4 rows ahead.
        far_row, near_row = words[min(row + 8, len(words) - 1)], words[min(row + 4, len(words) - 1)]
        for column in range(words.shape[1]):
            prefetch_element(table.starts, far_row[column])
            prefetch_element(table.word_bytes, table.starts[np.uint32(near_row[column])])
            offset = _write_word(buffer, offset, table, words[row, column])
        if has_backoffs:
            buffer[offset - 1] = TAB
            offset = _write_float(buffer, offset, nodes[row]["backoff"]) + 1
        buffer[offset - 1] = NEWLINE
        row += 1
    return offset, row


def _iterate_batches(
    nodes: StoredArray, n: int, contexts: Ids, child_starts: Ids
) -> Iterator[_Batch]:
    """Yield the `n`-grams that start with one of `contexts`, in batches.

    Only slices of `nodes` are read, so a model in a file is never loaded whole.

    contexts: int32 [context_count, context_length], word ids.
    child_starts: [context_count + 1], the boundaries of the contexts' children in `nodes`.
    """
    for start in range(child_starts[0], child_starts[-1], _NGRAM_BATCH_SIZE):
        end = min(start + _NGRAM_BATCH_SIZE, child_starts[-1])
        batch_nodes = nodes[start : end + 1]
        words = np.empty((end - start, contexts.shape[1] + 1), np.int32)
        words[:, :-1] = contexts.repeat(np.diff(child_starts.clip(start, end)), axis=0)
        words[:, -1] = batch_nodes["word"][:-1]
        if words.shape[1] == n:
            yield words, batch_nodes
        else:
            yield from _iterate_batches(nodes, n, words, batch_nodes["first_child"])


def _format_batch(
    table: WordTable, has_backoffs: bool, max_line_bytes: int, batch: _Batch
) -> tuple[list[Bytes], int]:
    """Return the lines of `batch` in one or more buffers, and the line count."""
    buffers, row = [], 0
    while row < len(batch[0]):
        buffer = np.empty(_BUFFER_BYTES + max_line_bytes, np.uint8)
        size, row = _write_ngrams(buffer, table, *batch, row, has_backoffs)
        buffers.append(buffer[:size])
    return buffers, row


def write_arpa(
    path: StrPath, vocabulary: Vocabulary, nodes: StoredArray, order: int, jobs: int | None = None
) -> None:
    """Write the trie `nodes`, of `order` and over `vocabulary`, to the ARPA file `path`.

    `jobs` is the number of threads that format lines. At most four are used.
    """
    starts, jobs = find_order_starts(nodes, order), min(resolve_job_count(jobs), _MAX_THREADS)
    max_word_bytes = int(np.diff(vocabulary.table.starts[: len(vocabulary) + 1]).max())
    with (
        atomic_write(path) as stream,
        track_progress("writing", len(nodes) - 2, "n-gram") as advance_progress,
    ):
        stream.write(b"\\data\\\n")
        for n in range(1, order + 1):
            stream.write(b"ngram %d=%d\n" % (n, starts[n + 1] - starts[n]))
        for n in range(1, order + 1):
            stream.write(b"\n\\%d-grams:\n" % n)
            max_line_bytes = n * max_word_bytes + 2 * _MAX_FLOAT_BYTES + PADDING
            format_batch = partial(_format_batch, vocabulary.table, n < order, max_line_bytes)
            batches = _iterate_batches(nodes, n, np.empty((1, 0), np.int32), np.array(starts[1:3]))
            for buffers, line_count in map_ordered(format_batch, batches, jobs):
                stream.writelines(buffer.data for buffer in buffers)
                advance_progress(line_count)
        stream.write(b"\n\\end\\\n")
