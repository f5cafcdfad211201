"""Encoding of tokenised lines as word ids, for both training and scoring."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from mtprep.errors import MtprepError
from mtprep.factors import ENGLISH_FACTOR_NAMES, FACTOR_INDICES, FACTOR_NAMES, SEPARATOR, escape
from mtprep.files import Block, StrPath
from mtprep.kernels.byte_operations import (
    NEWLINE,
    PADDING,
    Bytes,
    find_token_end,
    is_blank,
    pad_bytes,
)
from mtprep.kernels.jit import int64, leaf_kernel
from mtprep.lm.vocabulary import Ids, Spans, Vocabulary
from mtprep.text import MYANMAR

Factor = str | int | None
# Yields the tokenised lines of a file. The second argument is the factor index or WHOLE_TOKEN.
TokenReader = Callable[[StrPath, int], Iterator[Block]]

WHOLE_TOKEN = -1
MAX_FACTOR = 999
_SEPARATOR_BYTE = ord(SEPARATOR)
_MARKERS = b"<s></s>"
_BEGIN_SIZE, _MARKERS_SIZE = len("<s>"), len(_MARKERS)

# KenLM reads <UNK> as <unk>, so it is reserved too.
_RESERVED_TEMPLATE = "<(?<![^{0}]<)(?:/?s|unk|UNK)>(?=[{0}])"
_RESERVED_TOKEN = re.compile(_RESERVED_TEMPLATE.format(r" \t\r\n"))
_RESERVED_FACTOR = re.compile(_RESERVED_TEMPLATE.format(r" \t\r\n" + SEPARATOR))
_MYANMAR_CHARACTER = re.compile(f"[{MYANMAR}]")

_log = logging.getLogger(__name__)


def parse_factor(factor: Factor) -> int:
    """Return the zero-based index of `factor`, a name or an index. None gives WHOLE_TOKEN."""
    if factor is None:
        return WHOLE_TOKEN
    if factor in FACTOR_INDICES:
        return FACTOR_INDICES[factor]
    if str(factor).isdecimal() and int(factor) <= MAX_FACTOR:
        return int(factor)
    names = ", ".join(FACTOR_INDICES)
    raise MtprepError(f"factor must be {names} or a number from 0 to {MAX_FACTOR}, got {factor!r}")


def get_factor_names(text: str) -> tuple[str, ...]:
    """Return the factor names of the predominant script of `text`, for error messages."""
    tokens = text.split()
    myanmar_count = sum(bool(_MYANMAR_CHARACTER.search(token)) for token in tokens)
    return FACTOR_NAMES if 2 * myanmar_count >= len(tokens) else ENGLISH_FACTOR_NAMES


def log_blank_lines(count: int) -> None:
    """Log that `count` blank lines were treated as empty sentences, unless `count` is 0."""
    if count:
        _log.info("Counted %d blank line(s) as empty sentences, as KenLM does.", count)


def build_block(sentences: Iterable[str], first_line: int = 1) -> Block:
    """Join `sentences` into a block whose line numbers start at `first_line`.

    A newline within a sentence is replaced by a space.
    """
    return Block("".join([line.replace("\n", " ") + "\n" for line in sentences]), first_line)


@leaf_kernel
def _split_tokens(text: Bytes, factor: int, spans: Spans) -> tuple[int, int]:
    """Write the span of factor `factor` of each token in `text` to `spans`.

    The lines in `text` are followed by _MARKERS, which each line's first and last span point to.
    Return the span count, and the offset of the first token that lacks the factor, or -1.
    """
    markers_start = len(text) - PADDING - _MARKERS_SIZE
    offset = count = int64(0)
    while offset < markers_start:
        spans[count, 0], spans[count, 1] = markers_start, markers_start + _BEGIN_SIZE
        count += 1
        while text[offset] != NEWLINE:
            if is_blank(text[offset]):
                offset += 1
                continue
            token_start = start = offset
            offset = end = find_token_end(text, token_start)
            if factor != WHOLE_TOKEN:
                end = token_start - 1
                for _ in range(factor + 1):
                    start = end = min(end + 1, offset)
                    while end < offset and text[end] != _SEPARATOR_BYTE:
                        end += 1
                if start == end:
                    return count, token_start
            spans[count, 0], spans[count, 1] = start, end
            count += 1
        spans[count, 0], spans[count, 1] = (
            markers_start + _BEGIN_SIZE,
            markers_start + _MARKERS_SIZE,
        )
        count += 1
        offset += 1
    return count, -1


def encode_block(
    vocabulary: Vocabulary,
    block: Block,
    factor: int,
    file_name: str | None,
    add_missing: bool = False,
) -> Ids:
    """Encode each line of `block` as BEGIN, its word ids and END. Return int32 [token_count].

    `factor` is a factor index or WHOLE_TOKEN, and `file_name` is for error messages. A word that
    is not in `vocabulary` is added if `add_missing`, and is otherwise UNKNOWN. A literal <s>, </s>
    or <unk> is escaped as in Moses, and is then an ordinary word.
    """
    lines = block.text
    if "<" in lines:
        pattern = _RESERVED_TOKEN if factor == WHOLE_TOKEN else _RESERVED_FACTOR
        lines = pattern.sub(lambda match: escape(match[0]), lines)
    text = pad_bytes(lines.encode() + _MARKERS)
    spans = np.empty((2 * len(lines), 2), np.int64)
    count, error_offset = _split_tokens(text, factor, spans)
    if error_offset >= 0:
        token = text[error_offset : find_token_end(text, error_offset)].tobytes().decode()
        names = get_factor_names(block.text)
        factor_name = f"{names[factor]} factor" if factor < len(names) else f"factor {factor}"
        message = f"the token {token[:80]!r} has no {factor_name}. Factors are written word|pos"
        if names == ENGLISH_FACTOR_NAMES:
            message += ". For English, use train.factored.en of `prepare --english-factors`"
        line_number = block.first_line + int(np.sum(text[:error_offset] == NEWLINE))
        raise MtprepError(message, file_name, line_number)
    return (vocabulary.add_words if add_missing else vocabulary.find_words)(text, spans[:count])
