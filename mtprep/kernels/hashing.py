"""Hashing for kernels. Saved taggers and word order models depend on the exact hash values."""

import numpy as np

from mtprep.kernels.jit import inline_kernel

# Unsigned, because the compiler assumes that signed integers never overflow. Odd, so that
# multiplication by it is invertible modulo 2**64.
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SALT = 0x5851F42D4C957F2D  # Without it, every sequence of zeros would hash to zero.


@inline_kernel
def combine_hash(digest: int, value: int) -> int:
    """Return the int64 hash of a sequence that has the hash `digest`, extended by `value`."""
    product = np.uint64(digest ^ value ^ _SALT) * MULTIPLIER
    return int(np.int64(product ^ product >> np.uint64(32)))
