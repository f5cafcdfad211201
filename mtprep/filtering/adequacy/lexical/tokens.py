"""The bit layout of a token, which is one int64. A sentence is a slice of an array of tokens.

Saved adequacy models depend on this layout and on the ids that `encoding.py` computes.
"""

from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import inline_kernel

ID_BITS = 21
ID_COUNT = 1 << ID_BITS
ID_MASK = ID_COUNT - 1

# A word or number has the same id in either language. A bigram is two adjacent syllables.
WORD, NUMBER, PUNCTUATION, SYLLABLE, BIGRAM = range(5)
TYPE_COUNT = 5
# The flag of a word that starts with a capital, or of punctuation that ends a sentence.
FLAG = 1 << ID_BITS + 3

_LENGTH_SHIFT, _MAX_LENGTH = ID_BITS + 4, 15
_KEY_SHIFT = _LENGTH_SHIFT + 4
KEY_BITS = 64 - _KEY_SHIFT


@inline_kernel
def pack_token(digest: int, token_type: int, length: int, phonetic_key: int) -> int:
    """Return a token whose id is derived from the hash `digest` and `token_type`.

    `length` is its contribution to the sentence length. `phonetic_key` has at most KEY_BITS bits.
    """
    token = combine_hash(digest, token_type) & ID_MASK | token_type << ID_BITS
    return token | min(length, _MAX_LENGTH) << _LENGTH_SHIFT | phonetic_key << _KEY_SHIFT


@inline_kernel
def get_type(token: int) -> int:
    """Return the type of `token`, such as WORD."""
    return token >> ID_BITS & 7


@inline_kernel
def get_length(token: int) -> int:
    """Return the contribution of `token` to the sentence length, in units of one Latin letter."""
    return token >> _LENGTH_SHIFT & _MAX_LENGTH


@inline_kernel
def get_phonetic_key(token: int) -> int:
    """Return the key of `token` from `phonetics.py`, or 0 if it has none."""
    return token >> _KEY_SHIFT & (1 << KEY_BITS) - 1
