"""Extraction of one factor from factored text."""

import numpy as np
from numpy.typing import NDArray

from mtprep.factors import FACTOR_INDICES, SEPARATOR
from mtprep.kernels.jit import leaf_kernel

_SEPARATOR, _SPACE, _LINE_FEED = f"{SEPARATOR} \n".encode()


@leaf_kernel
def _copy_factor(text: NDArray[np.uint8], factor_index: int, stream: NDArray[np.uint8]) -> int:
    """Copy factor `factor_index` of each token to `stream`, and return the byte count.

    text: uint8 [byte_count], factored UTF-8.
    stream: uint8 [byte_count], the output buffer.
    """
    length = factor = 0
    for byte in text:
        is_token_end = byte in (_SPACE, _LINE_FEED)
        factor = 0 if is_token_end else factor + (byte == _SEPARATOR)
        stream[np.uint64(length)] = byte
        length += is_token_end or (factor == factor_index and byte != _SEPARATOR)
    return length


def extract_factor(factored: bytes, factor: str) -> bytes:
    """Return the text `factored` with each token reduced to the factor named `factor`.

    Words stay escaped, so they match the factored text.
    """
    stream = np.empty(len(factored), np.uint8)
    length = _copy_factor(np.frombuffer(factored, np.uint8), FACTOR_INDICES[factor], stream)
    return stream[:length].tobytes()
