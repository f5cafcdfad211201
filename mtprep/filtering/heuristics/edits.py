"""Recognising a small edit between a skeleton and a stored signature, without the stored text.

A sequence v has the polynomial hash sum(v[i] * BASE**i) modulo 2**64. BASE is invertible, so for
each position of a new sequence one can solve for the character that an insertion or a substitution
must write to give the stored hash. Codes are small, so a small solution identifies a typo.

Each token also toggles one of 64 bits of a sketch. The Hamming distance of two sketches estimates
the number of tokens that only one line has.
"""

import numpy as np
from numpy.typing import NDArray

from mtprep.filtering.hash_set import Hashes
from mtprep.filtering.heuristics.skeletons import (
    CODE_MASK,
    SENTENCE_START,
    Skeleton,
    hash_token,
    is_digit,
    is_myanmar,
)
from mtprep.kernels.hashing import MULTIPLIER, combine_hash
from mtprep.kernels.jit import inline_kernel, kernel, leaf_kernel
from mtprep.text.characters import is_one_of

# The anchors are hashes of the first and last ANCHOR_LENGTH characters. One edit preserves one.
SIGNATURE = np.dtype(
    [
        ("character_hash", np.uint64),
        ("token_sketch", np.uint64),
        ("character_count", np.uint16),
        ("anagram_hash", np.uint16),
        ("number_hash", np.uint16),
        ("leading_number_hash", np.uint8),
        ("polarity_hash", np.uint8),
        ("token_count", np.uint16),
        ("prefix_anchor", np.uint16),
        ("suffix_anchor", np.uint16),
    ]
)
type Signatures = NDArray[np.void]

# The results of `classify_edit`, in ascending order of difference.
IDENTICAL, TYPO, TOKEN_EDIT, DIFFERENT = range(4)
ANCHOR_LENGTH = 12
MAX_LENGTH = 0xFFFF  # Longer skeletons are compared only for identity.
MIN_SPAN_LENGTH = 20  # A shorter sentence, such as "I don't know", recurs by chance.
_MAX_SPAN_SENTENCES = 8

_BASE, _INVERSE_BASE = MULTIPLIER, np.uint64(pow(int(MULTIPLIER), -1, 1 << 64))
_ZERO, _ONE = np.uint64(0), np.uint64(1)
_MIN_SKETCH_DISTANCE, _MAX_SKETCH_DISTANCE, _TOKENS_PER_DIFFERENCE = 2, 8, 6
_MA = ord("မ")  # The negator, and the feminine suffix.


def _pack_word(word: str) -> int:
    return int.from_bytes(word.encode())


# "t" is the last token of "don't".
_POLARITY_WORDS = tuple(map(_pack_word, ["no", "not", "t", "never", "cannot", "on", "off"]))


@inline_kernel
def _is_polarity_token(skeleton: Skeleton, start: int, end: int) -> bool:
    """Whether the token `skeleton[start:end]` reverses the meaning of a sentence."""
    if is_myanmar(skeleton[start]):
        return bool(end == start + 1 and skeleton[start] & CODE_MASK == _MA)
    packed = 0
    for index in range(start, min(end, start + 7)):
        packed = packed << 8 | skeleton[index] & 0xFF
    return is_one_of(packed, _POLARITY_WORDS)


@inline_kernel
def _fill_token_fields(skeleton: Skeleton, signature: np.void) -> None:
    sketch, start = _ZERO, 0
    token_count = number_hash = leading_number_hash = polarity_hash = 0
    while start < len(skeleton):
        digest, end = hash_token(skeleton, start)
        if not is_digit(skeleton[start]):
            sketch ^= _ONE << np.uint64(digest & 63)
            polarity_hash += (digest & 0xFF | 1) * _is_polarity_token(skeleton, start, end)
        elif start == 0:
            leading_number_hash = (digest & 0xFFFF) % 255 + 1
        else:
            number_hash = combine_hash(number_hash, digest)
        start, token_count = end, token_count + 1
    signature["token_sketch"], signature["token_count"] = sketch, min(token_count, MAX_LENGTH)
    signature["number_hash"], signature["leading_number_hash"] = number_hash, leading_number_hash
    signature["polarity_hash"] = polarity_hash


@inline_kernel
def _hash_anchor(skeleton: Skeleton, start: int) -> int:
    digest = 0
    for index in range(max(start, 0), min(start + ANCHOR_LENGTH, len(skeleton))):
        digest = combine_hash(digest, skeleton[index] & CODE_MASK)
    return digest & 0xFFFF


@leaf_kernel
def fill_signatures(elements: Skeleton, starts: NDArray[np.int64], signatures: Signatures) -> None:
    """Write to `signatures` [line_count] those of the Ragged skeletons `elements`, `starts`."""
    for line_index in range(len(signatures)):
        skeleton = elements[starts[line_index] : starts[line_index + 1]]
        signature = signatures[line_index]
        digest = anagram_hash = _ZERO
        for index in range(len(skeleton) - 1, -1, -1):
            code = np.uint64(skeleton[index] & CODE_MASK)
            digest, anagram_hash = digest * _BASE + code, anagram_hash + code * code * code
        signature["character_hash"], signature["anagram_hash"] = digest, anagram_hash
        _fill_token_fields(skeleton, signature)
        signature["character_count"] = min(len(skeleton), MAX_LENGTH)
        signature["prefix_anchor"] = _hash_anchor(skeleton, 0)
        signature["suffix_anchor"] = _hash_anchor(skeleton, len(skeleton) - ANCHOR_LENGTH)


@kernel
def hash_sentence_spans(
    elements: Skeleton, starts: NDArray[np.int64]
) -> tuple[Hashes, NDArray[np.int64]]:
    """Return the character hash and the line index of each run of sentences in Ragged skeletons."""
    capacity = _MAX_SPAN_SENTENCES * np.count_nonzero(elements >= SENTENCE_START)
    hashes, line_indices, size = np.empty(capacity, np.uint64), np.empty(capacity, np.int64), 0
    for line_index in range(len(starts) - 1):
        line_end = starts[line_index + 1]
        for start in range(starts[line_index], line_end):
            if elements[start] < SENTENCE_START:
                continue
            digest, power, sentence_count = _ZERO, _ONE, 0
            for end in range(start + 1, line_end + 1):
                digest += np.uint64(elements[end - 1] & CODE_MASK) * power
                power *= _BASE
                if end == line_end or elements[end] >= SENTENCE_START:
                    hashes[size], line_indices[size] = digest, line_index
                    size += end - start >= MIN_SPAN_LENGTH
                    sentence_count += 1
                    if sentence_count == _MAX_SPAN_SENTENCES:
                        break
    return hashes[:size], line_indices[:size]


@inline_kernel
def _solve_edit(
    suffix_hash: np.uint64, stored_suffix_hash: np.uint64, value: int, length_change: int
) -> np.uint64:
    """Return the value that an edit at the start of a suffix must write, or 0 if it is a deletion.

    `value` is the first of the suffix. `length_change` is 1 for an insertion, 0 for a substitution
    and -1 for a deletion. The result is pseudo-random if no such edit gives `stored_suffix_hash`.
    """
    if length_change == 1:
        return stored_suffix_hash - suffix_hash * _BASE
    if length_change == 0:
        return stored_suffix_hash - suffix_hash + np.uint64(value)
    return stored_suffix_hash - (suffix_hash - np.uint64(value)) * _INVERSE_BASE


@inline_kernel
def _remove_first_value(digest: np.uint64, value: int) -> np.uint64:
    return (digest - np.uint64(value)) * _INVERSE_BASE


@leaf_kernel
def _has_typo(skeleton: Skeleton, signature: np.void, stored: np.void) -> bool:
    """Whether one insertion, deletion, substitution or transposition of non-digits suffices."""
    length_change = int(np.int64(stored["character_count"])) - len(skeleton)
    if abs(length_change) > 1:
        return False
    digest, stored_digest = signature["character_hash"], stored["character_hash"]
    for index in range(len(skeleton) + (length_change == 1)):
        code = skeleton[index] & CODE_MASK if index < len(skeleton) else 0
        solution = _solve_edit(digest, stored_digest, code, length_change)
        if solution <= np.uint64(CODE_MASK) and (solution == _ZERO) == (length_change == -1):
            return not (is_digit(int(np.int64(solution))) or (length_change < 1 and is_digit(code)))
        if length_change == 0 and index + 1 < len(skeleton):
            step = np.uint64(skeleton[index + 1] & CODE_MASK) - np.uint64(code)
            if stored_digest - digest == step - step * _BASE:
                return not is_digit(code)
        digest = _remove_first_value(digest, code)
        stored_digest = _remove_first_value(stored_digest, code)
    return False


@inline_kernel
def _count_bits(value: np.uint64) -> int:
    count = 0
    while value:
        value, count = value & value - _ONE, count + 1
    return count


@leaf_kernel
def classify_edit(skeleton: Skeleton, signature: np.void, stored: np.void) -> int:
    """Return how `skeleton`, which has `signature`, differs from the line that has `stored`.

    An edit of a number or a negation is DIFFERENT, but an added leading number is a TYPO.
    """
    if signature["character_hash"] == stored["character_hash"]:
        return IDENTICAL
    if len(skeleton) >= MAX_LENGTH or signature["number_hash"] != stored["number_hash"]:
        return DIFFERENT
    distance = _count_bits(signature["token_sketch"] ^ stored["token_sketch"])
    leading_hash, stored_hash = signature["leading_number_hash"], stored["leading_number_hash"]
    if leading_hash != stored_hash:
        return TYPO if distance == 0 and min(leading_hash, stored_hash) == 0 else DIFFERENT
    has_same_polarity = signature["polarity_hash"] == stored["polarity_hash"]
    # Normalisation reorders the marks around a transposition, so it may move several characters.
    is_anagram = distance > 0 and signature["anagram_hash"] == stored["anagram_hash"]
    if distance <= _MAX_SKETCH_DISTANCE and (is_anagram or _has_typo(skeleton, signature, stored)):
        # A distance of 1 is a whole token, and not a misspelling of another one.
        return TYPO if has_same_polarity or distance > 1 else TOKEN_EDIT
    token_count = max(signature["token_count"], stored["token_count"])
    max_distance = max(_MIN_SKETCH_DISTANCE, token_count // _TOKENS_PER_DIFFERENCE)
    is_small = distance <= min(max_distance, _MAX_SKETCH_DISTANCE)
    return TOKEN_EDIT if is_small and has_same_polarity else DIFFERENT
