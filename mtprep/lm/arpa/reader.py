"""Reading of ARPA files, as lmplz, SRILM and IRSTLM write them."""

import logging
import re

import numpy as np

from mtprep.errors import MtprepError
from mtprep.files import Block, StrPath, get_display_name
from mtprep.files.reading import read_blocks
from mtprep.kernels.byte_operations import pad_bytes
from mtprep.lm.arpa.parsing import MALFORMED_LINE, POSITIVE_LOG_PROB, parse_lines
from mtprep.lm.arpa.trie_builder import Section, build_trie, concatenate_sections
from mtprep.lm.model import LanguageModel
from mtprep.lm.trie import MAX_NGRAMS, MAX_ORDER
from mtprep.lm.vocabulary import ABSENT, BEGIN, END, RESERVED, UNKNOWN, Vocabulary

# The value that KenLM uses for a model that has no <unk>.
MISSING_UNKNOWN_LOG_PROB = -100.0

_MAX_PREAMBLE_LINES = 10_000
_COUNT_LINE = re.compile(r"ngram\s+(\d{1,20})\s*=\s*(\d{1,20})")
_NOT_A_MODEL = "is not a language model: expected ARPA, an mtprep .lm file or a KenLM binary"
_CORRUPT_FILE = "The ARPA file is truncated or damaged"
_PARSE_ERRORS = {
    MALFORMED_LINE: "expected a log probability, {n} word(s) and an optional back-off weight",
    POSITIVE_LOG_PROB: "the log probability is above 0",
}

_log = logging.getLogger(__name__)


class _Cursor:
    """A read position in the ARPA file `path`, which is read one block at a time."""

    def __init__(self, path: StrPath) -> None:
        self.file_name = get_display_name(path)
        self._blocks = read_blocks(path)
        self._text, self._first_line, self._offset = b"", 1, 0

    def create_error(self, message: str) -> MtprepError:
        """Return an error with `message`, located at the line of the last byte read."""
        line_number = self._first_line + self._text.count(b"\n", 0, max(self._offset - 1, 0))
        return MtprepError(message, self.file_name, line_number)

    def _read_block(self) -> Block | None:
        try:
            return next(self._blocks, None)
        except MtprepError as error:
            if error.line is None:
                raise
            if error.line == 1:
                raise MtprepError(_NOT_A_MODEL, self.file_name) from error
            message = f"this is not UTF-8 text. {_CORRUPT_FILE}, or in another encoding"
            raise MtprepError(message, self.file_name, error.line) from error

    def _fill_buffer(self) -> bool:
        """Read the next block if the current one is consumed. Return whether any text remains."""
        if self._offset == len(self._text) and (block := self._read_block()):
            self._text, self._first_line, self._offset = block.text.encode(), block.first_line, 0
        return self._offset < len(self._text)

    def read_line(self) -> str | None:
        """Return the next non-blank line, stripped, or None at the end of the file."""
        while self._fill_buffer():
            start, self._offset = self._offset, self._text.index(b"\n", self._offset) + 1
            if line := self._text[start : self._offset].strip():
                return line.decode()
        return None

    def _parse_block(self, n: int, vocabulary: Vocabulary) -> Section:
        capacity = len(self._text) // (2 * n + 2) + 1
        spans, values = np.empty((capacity * n, 2), np.int64), np.empty((capacity, 2), np.float32)
        text = pad_bytes(self._text)
        row_count, self._offset, error_code = parse_lines(text, self._offset, n, spans, values)
        if error_code:
            self._offset += 1
            raise self.create_error(f"{_PARSE_ERRORS[error_code].format(n=n)}. {_CORRUPT_FILE}")
        spans = spans[: row_count * n]
        if n == 1:
            words = vocabulary.add_words(text, spans)
        else:
            words = vocabulary.find_words(text, spans, ABSENT)
        if ABSENT in words:
            start, self._offset = spans[words.argmin()].tolist()
            word = self._text[start : self._offset].decode()
            message = f"the word {word[:80]!r} is not among the 1-grams. {_CORRUPT_FILE}"
            raise self.create_error(message)
        return Section(words.reshape(row_count, n), values[:row_count].copy())

    def read_section(self, n: int, vocabulary: Vocabulary) -> Section:
        """Read the `n`-grams up to the next header. 1-grams are added to `vocabulary`."""
        chunks = []
        while self._fill_buffer():
            chunks.append(self._parse_block(n, vocabulary))
            if self._offset < len(self._text):
                return concatenate_sections(chunks)
        raise self.create_error(f"the file ends among the {n}-grams. {_CORRUPT_FILE}")


def _skip_preamble(cursor: _Cursor) -> None:
    for _ in range(_MAX_PREAMBLE_LINES):
        line = cursor.read_line()
        if line == "\\data\\":
            return
        if line is not None and line.startswith(("iARPA", "qARPA", "blmt", "Qblmt")):
            message = "this is an IRSTLM format, not ARPA. Convert it with compile-lm --text=yes"
            raise cursor.create_error(message)
    raise MtprepError(_NOT_A_MODEL, cursor.file_name)


def _read_counts(cursor: _Cursor) -> list[int]:
    """Read the `ngram N=COUNT` lines and the header of the 1-grams, and return the counts."""
    counts: list[int] = []
    while (line := cursor.read_line()) != "\\1-grams:" or not counts:
        match = _COUNT_LINE.fullmatch(line or "")
        if not match or int(match[1]) != len(counts) + 1:
            raise cursor.create_error(f"expected 'ngram {len(counts) + 1}=COUNT'. {_CORRUPT_FILE}")
        counts.append(int(match[2]))
        if len(counts) > MAX_ORDER:
            message = f"over the limit of order {MAX_ORDER}: the header has order {len(counts)}"
            raise cursor.create_error(message)
        if sum(counts) > MAX_NGRAMS:
            message = f"over the limit of {MAX_NGRAMS:,} n-grams: the header has {sum(counts):,}"
            raise cursor.create_error(message)
    return counts


def _read_sections(cursor: _Cursor, vocabulary: Vocabulary) -> list[Section]:
    _skip_preamble(cursor)
    counts = _read_counts(cursor)
    sections = []
    for n, expected_count in enumerate(counts, 1):
        sections.append(cursor.read_section(n, vocabulary))
        next_header = f"\\{n + 1}-grams:" if n < len(counts) else "\\end\\"
        if cursor.read_line() != next_header:
            raise cursor.create_error(f"expected {next_header}. {_CORRUPT_FILE}")
        if (actual_count := len(sections[-1].words)) != expected_count:
            raise cursor.create_error(
                f"found {actual_count:,} {n}-grams, but the header says {expected_count:,}. "
                f"{_CORRUPT_FILE}"
            )
    # Reading to the end of the file also verifies a compressed file's checksum.
    if cursor.read_line() is not None:
        raise cursor.create_error(f"text follows \\end\\. {_CORRUPT_FILE}")
    return sections


def _add_unknown_word(sections: list[Section], vocabulary: Vocabulary) -> Vocabulary:
    """Add <unk> to `sections`, by renaming <UNK> or as a new 1-gram. Return the new vocabulary."""
    uppercase_id = vocabulary.index("<UNK>")
    if uppercase_id == UNKNOWN:
        _log.info("The model has no <unk>: unknown words score %g.", MISSING_UNKNOWN_LOG_PROB)
        values = np.array([[MISSING_UNKNOWN_LOG_PROB, 0]], np.float32)
        unigram = Section(np.array([[UNKNOWN]], np.int32), values)
        sections[0] = concatenate_sections([unigram, sections[0]])
        return vocabulary
    for words, _ in sections:
        words[words == uppercase_id] = UNKNOWN
        words -= words > uppercase_id
    return vocabulary.select_words(np.arange(len(vocabulary)) != uppercase_id)


def read_arpa(path: StrPath) -> LanguageModel:
    """Load the ARPA file `path`. It may be compressed, and its sections need not be sorted."""
    cursor, vocabulary = _Cursor(path), Vocabulary()
    sections = _read_sections(cursor, vocabulary)
    for symbol in (BEGIN, END):
        if symbol not in sections[0].words:
            raise MtprepError(f"the model has no 1-gram {RESERVED[symbol]}", cursor.file_name)
    if UNKNOWN not in sections[0].words:
        vocabulary = _add_unknown_word(sections, vocabulary)
    order = len(sections)
    return LanguageModel(vocabulary, build_trie(sections, vocabulary, cursor.file_name), order, {})
