"""Reading text files.

Input is UTF-8, or UTF-16 with a byte-order mark, and may be compressed. Only LF ends a line.
"""

import os
import re
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import BinaryIO

import webencodings
from xopen import xopen

from mtprep.errors import MtprepError
from mtprep.files import STANDARD_STREAM, Block, StrPath, get_display_name, split_lines
from mtprep.files.binary import detect_binary_format
from mtprep.progress import track_progress

BLOCK_BYTES = 1 << 18
# Kernels expand text twentyfold. At this block size, their arrays still fit in a per-core cache.
CONVERSION_BLOCK_BYTES = 1 << 16
MAX_LINE_CHARACTERS = 20_000_000
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 2000, 2_000_000
# A few CRs in a line are stray characters, and are read as spaces.
_MANY_CR_LINES = re.compile(r"^\r*+(?:[^\r\n]++\r++){10}[^\r\n]", re.MULTILINE)
_CR_MESSAGE = "has lines that end in CR alone. Save it with LF or CRLF line endings"


def _open_input(path: StrPath) -> AbstractContextManager[BinaryIO]:
    if path == STANDARD_STREAM:
        return nullcontext(sys.stdin.buffer)
    return Path(path).open("rb")


def read_chunks(path: StrPath, chunk_bytes: int = BLOCK_BYTES) -> Generator[bytes]:
    """Yield the decompressed content of `path`, in chunks of at most `chunk_bytes`."""
    try:
        with _open_input(path) as file:
            file_size = os.fstat(file.fileno()).st_size if path != STANDARD_STREAM else 0
            stream = xopen(file, "rb", threads=0)
            with track_progress(
                Path(get_display_name(path)).name, file_size or None, "B"
            ) as advance:
                previous_position = 0
                # read1 returns the available bytes, so one job can process a pipe line by line.
                while chunk := stream.read1(chunk_bytes):  # type: ignore[attr-defined]
                    position = file.tell() if file_size else previous_position + len(chunk)
                    advance(position - previous_position)
                    previous_position = position
                    yield chunk
    except Exception as error:  # Each of xopen's decompressors raises a different exception class.
        reason = getattr(error, "strerror", None) or str(error)
        raise MtprepError(f"cannot read: {reason}", get_display_name(path)) from error


def _reject_binary_formats(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    head = next(chunks, b"")
    if binary_format := detect_binary_format(head):
        raise MtprepError(binary_format.value, name)
    return chain([head], chunks)


def _decode_chunks(chunks: Iterable[bytes]) -> Iterator[str]:
    """Decode `chunks`. The text before an invalid byte is yielded, so that lines can be counted."""
    decoder = webencodings.IncrementalDecoder("utf-8", errors="strict")
    try:
        yield from map(decoder.decode, chunks)
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        yield error.object[: error.start].decode(error.encoding)
        raise


def _convert_line_ends(text: str, name: str, first_line: int) -> str:
    """Replace CRLF with LF. Raises MtprepError if `text` uses CR alone as a line ending."""
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if "\r" in text and (match := _MANY_CR_LINES.search(text)):
        raise MtprepError(_CR_MESSAGE, name, first_line + text.count("\n", 0, match.start()))
    return text


def _read_line_blocks(chunks: Iterator[bytes], name: str) -> Iterator[Block]:
    line_number = 1
    pending_chunks: list[str] = []
    pending_length = 0
    try:
        for chunk in _decode_chunks(_reject_binary_formats(chunks, name)):
            if "\0" in chunk:
                raise MtprepError(
                    "contains a NUL byte: it is binary, or UTF-16 with no byte-order mark. "
                    "Save it as UTF-8 text",
                    name,
                    line_number + chunk.count("\n", 0, chunk.index("\0")),
                )
            head, newline, tail = chunk.rpartition("\n")
            if newline:
                text = "".join([*pending_chunks, head, newline])
                yield Block(_convert_line_ends(text, name, line_number), line_number)
                line_number += text.count("\n")
                pending_chunks, pending_length = [], 0
            pending_chunks.append(tail)
            pending_length += len(tail)
            if pending_length > MAX_LINE_CHARACTERS:
                message = f"is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
                raise MtprepError(message, name, line_number)
    except UnicodeDecodeError as error:
        invalid_byte, encoding = error.object[error.start], error.encoding.upper()
        message = f"byte 0x{invalid_byte:02X} is not valid {encoding}. Save the file as UTF-8"
        raise MtprepError(message, name, line_number) from error
    last_line = "".join(pending_chunks)
    if line_number == 1 and last_line.count("\r") > 1:
        raise MtprepError(_CR_MESSAGE, name)
    if last_line:
        yield Block(_convert_line_ends(last_line + "\n", name, line_number), line_number)


def read_blocks(
    path: StrPath, block_bytes: int = BLOCK_BYTES, chunks: Iterator[bytes] | None = None
) -> Iterator[Block]:
    """Yield blocks of complete lines, of about `block_bytes` each, from `path` ("-" is stdin).

    chunks: the result of `read_chunks`, if `path` is already open.
    """
    blocks = _read_line_blocks(chunks or read_chunks(path, block_bytes), get_display_name(path))
    initial_blocks = list(islice(blocks, 1))
    # An editor may have added a final LF to a short file whose lines end in CR.
    text = initial_blocks[0].text.strip() if initial_blocks else ""
    if "\n" not in text and "\r" in text and len(re.findall(r"\S\r", text)) > 1:
        initial_blocks += islice(blocks, 1)
        if not any(block.text.strip() for block in initial_blocks[1:]):
            raise MtprepError(_CR_MESSAGE, get_display_name(path))
    yield from chain(initial_blocks, blocks)


def read_file_text(path: StrPath) -> str:
    """Return the entire text of `path`, with an LF after each line."""
    return "".join(block.text for block in read_blocks(path))


def read_lines(path: StrPath, chunks: Iterator[bytes] | None = None) -> Iterator[str]:
    """Yield the lines of `path`, without their endings. `chunks` is as for `read_blocks`."""
    for block in read_blocks(path, chunks=chunks):
        yield from split_lines(block.text)


def peek_sample[Item](
    items: Iterator[Item], get_size: Callable[[Item], int]
) -> tuple[list[Item], Iterator[Item]]:
    """Return a sample from the start of `items`, and an iterator over all of `items`.

    The sample is large enough to detect the format. `get_size` returns the character count of an
    item.
    """
    initial_items, total_size = [], 0
    for item in items:
        initial_items.append(item)
        total_size += get_size(item)
        if total_size >= _SAMPLE_CHARACTERS or len(initial_items) == _SAMPLE_LINES:
            break
    return initial_items, chain(initial_items, items)


class UnequalLengthsError(MtprepError):
    """Parallel files have different line counts."""


def create_unequal_lengths_error(
    paths: Iterable[StrPath], line_counts: Iterable[int]
) -> MtprepError:
    """Return an error that lists each of `paths` with its entry in `line_counts`."""
    descriptions = (
        f"{get_display_name(path)} has {count}"
        for path, count in zip(paths, line_counts, strict=True)
    )
    return UnequalLengthsError(f"the numbers of lines differ: {', '.join(descriptions)}")


def read_parallel_lines(*paths: StrPath) -> Iterator[tuple[str, ...]]:
    """Yield tuples of corresponding lines from `paths`. See `zip_lines`."""
    return zip_lines(map(read_lines, paths), paths)


def zip_lines(
    files: Iterable[Iterable[str]], paths: Sequence[StrPath]
) -> Iterator[tuple[str, ...]]:
    """Yield tuples of corresponding lines from `files`, which were read from `paths`.

    Unequal lengths raise UnequalLengthsError, with every line count. Blank lines past the end of
    the shortest file are ignored, because editors often add them.
    """
    first_missing_lines = [0] * len(paths)
    has_extra_lines = False
    for line_number, row in enumerate(zip_longest(*files), 1):
        if None not in row:
            yield row
            continue
        has_extra_lines |= any(line and line.strip() for line in row)
        for index, line in enumerate(row):
            if line is None and not first_missing_lines[index]:
                first_missing_lines[index] = line_number
    if has_extra_lines:
        raise create_unequal_lengths_error(
            paths, [missing - 1 if missing else line_number for missing in first_missing_lines]
        )


def is_interactive(path: StrPath) -> bool:
    """Whether `path` is standard input on a terminal, where reading ahead would delay output."""
    return path == STANDARD_STREAM and sys.stdin.isatty()
