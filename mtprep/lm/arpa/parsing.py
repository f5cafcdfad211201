"""Parsing of ARPA n-gram lines: a log probability, n words and an optional back-off weight."""

import math

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.byte_operations import (
    NEWLINE,
    PADDING,
    Bytes,
    find_token_end,
    is_blank,
    load_chunk,
)
from mtprep.kernels.jit import leaf_kernel
from mtprep.lm.vocabulary import Spans

# The error codes of `parse_lines`.
NO_ERROR, MALFORMED_LINE, POSITIVE_LOG_PROB = range(3)

LOG_OF_ZERO = -99.0
_MAX_MAGNITUDE = 1000.0
# IRSTLM's rounding can produce a probability slightly above one.
_LOG_PROB_TOLERANCE = 1e-3
_MINUS, _PLUS, _POINT, _ZERO, _NINE, _E, _BACKSLASH = b"-+.09e\\"
_LOWERCASE_BIT = 0x20
_INF, _INFINITY = int.from_bytes(b"inf", "little"), int.from_bytes(b"infinity", "little")
_POWERS_OF_TEN = np.array([10.0**power for power in range(309)])


@leaf_kernel
def _skip_blanks(text: Bytes, offset: int) -> int:
    """Return the offset of the first byte of `text[offset:]` that is not a blank."""
    while is_blank(text[offset]):
        offset += 1
    return offset


@leaf_kernel
def _parse_float(text: Bytes, offset: int, end: int) -> float:
    """Return the decimal value of `text[offset:end]`, or NaN if it is malformed or too large.

    "-inf" and values below -_MAX_MAGNITUDE give LOG_OF_ZERO.
    """
    sign = -1.0 if text[offset] == _MINUS else 1.0
    offset += text[offset] == _MINUS or text[offset] == _PLUS
    lowercase = np.int64(load_chunk(text, offset)) | 0x2020202020202020
    is_inf = end - offset == 3 and lowercase & 0xFFFFFF == _INF
    if sign < 0 and (is_inf or (end - offset == 8 and lowercase == _INFINITY)):
        return LOG_OF_ZERO
    mantissa = exponent = digit_count = 0
    in_fraction = False
    while _ZERO <= text[offset] <= _NINE or (text[offset] == _POINT and not in_fraction):
        if text[offset] == _POINT:
            in_fraction = True
        elif mantissa < 10**17:
            mantissa = 10 * mantissa + (text[offset] - _ZERO)
            exponent -= in_fraction
            digit_count += 1
        elif not in_fraction:
            exponent += 1
        offset += 1
    if text[offset] | _LOWERCASE_BIT == _E:
        exponent_sign = -1 if text[offset + 1] == _MINUS else 1
        offset += 1 + (text[offset + 1] == _MINUS or text[offset + 1] == _PLUS)
        digit_count *= offset < end
        explicit_exponent = 0
        while _ZERO <= text[offset] <= _NINE:
            explicit_exponent = min(10 * explicit_exponent + (text[offset] - _ZERO), 9999)
            offset += 1
        exponent += exponent_sign * explicit_exponent
    if offset != end or not digit_count:
        return math.nan
    power = _POWERS_OF_TEN[min(abs(exponent), len(_POWERS_OF_TEN) - 1)]
    value: float = sign * (mantissa / power if exponent < 0 else mantissa * power)
    return (
        LOG_OF_ZERO if value < -_MAX_MAGNITUDE else value if value <= _MAX_MAGNITUDE else math.nan
    )


@leaf_kernel
def parse_lines(
    text: Bytes, offset: int, n: int, spans: Spans, values: NDArray[np.float32]
) -> tuple[int, int, int]:
    """Parse `n`-gram lines of the padded `text` from `offset`, up to a header, an error or the end.

    Return the number of lines parsed, the offset where parsing stopped, and an error code.

    spans: int64 [capacity * n, 2], receives the start and end offset of each word.
    values: float32 [capacity, 2], receives each line's log probability and back-off weight.
    """
    row = 0
    while offset < len(text) - PADDING:
        offset = _skip_blanks(text, offset)
        if text[offset] == _BACKSLASH:
            break
        if text[offset] != NEWLINE:
            end = find_token_end(text, offset)
            log_prob, backoff = _parse_float(text, offset, end), 0.0
            if not log_prob <= _LOG_PROB_TOLERANCE:
                return row, offset, MALFORMED_LINE if math.isnan(log_prob) else POSITIVE_LOG_PROB
            for column in range(n):
                offset = _skip_blanks(text, end)
                if text[offset] == NEWLINE:
                    return row, offset, MALFORMED_LINE
                end = find_token_end(text, offset)
                spans[row * n + column, 0], spans[row * n + column, 1] = offset, end
            offset = _skip_blanks(text, end)
            if text[offset] != NEWLINE:
                end = find_token_end(text, offset)
                backoff = _parse_float(text, offset, end)
                offset = _skip_blanks(text, end)
            if math.isnan(backoff) or text[offset] != NEWLINE:
                return row, offset, MALFORMED_LINE
            values[row, 0], values[row, 1] = log_prob, backoff
            row += 1
        offset += 1
    return row, offset, NO_ERROR
