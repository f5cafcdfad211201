"""Estimates of the memory that training requires, and of the budget for arrays that can spill."""

from mtprep.errors import MtprepError
from mtprep.files.spill import SpillAllocator, get_physical_memory, parse_byte_size
from mtprep.lm.vocabulary import Vocabulary

_MEGABYTE = 1 << 20
# Python with numpy and numba, one block of text, and the buffered lines of ARPA output.
_BASE_BYTES = 160 * _MEGABYTE
_BYTES_PER_WORD = 64
# The arrays of one partition, during counting or estimation.
_BYTES_PER_PARTITION_OCCURRENCE = 80
# Counting holds the tokens. Estimation holds three values for each n-gram of one order.
_BYTES_PER_TOKEN, _BYTES_PER_NGRAM = 4, 12


class MemoryBudget:
    """Checks the memory that training needs, including `vocabulary`, against `limit`.

    `limit` is in bytes, or a size such as "2G". If it is None, no check fails, and arrays are
    spilled to files beyond half of the physical memory.
    """

    def __init__(self, limit: int | str | None, vocabulary: Vocabulary) -> None:
        self._is_strict = limit is not None
        self._limit = get_physical_memory() // 2 if limit is None else parse_byte_size(limit)
        self._vocabulary = vocabulary
        self._max_partition_size = self._sufficient_bytes = 0

    def _estimate_total_bytes(self, array_bytes: int) -> int:
        vocabulary_bytes = self._vocabulary.nbytes + _BYTES_PER_WORD * len(self._vocabulary)
        partition_bytes = _BYTES_PER_PARTITION_OCCURRENCE * self._max_partition_size
        return _BASE_BYTES + vocabulary_bytes + partition_bytes + array_bytes

    def _validate_array_bytes(self, array_bytes: int) -> None:
        if not self._is_strict:
            return
        required_bytes = self._estimate_total_bytes(array_bytes)
        if required_bytes <= self._limit:
            return
        if self._sufficient_bytes:
            remedy = f"{-(-self._sufficient_bytes // _MEGABYTE)}M is enough"
        else:
            remedy = f"the text so far needs {-(-required_bytes // _MEGABYTE)}M"
        limit = f"{self._limit / _MEGABYTE:g}M"
        raise MtprepError(f"the memory limit is too low: {remedy}, and the limit is {limit}")

    def validate_token_count(self, token_count: int) -> None:
        """Raise MtprepError if counting `token_count` tokens would exceed the limit."""
        self._validate_array_bytes(_BYTES_PER_TOKEN * token_count)

    def validate_ngram_count(self, ngram_count: int) -> None:
        """Raise MtprepError if one order with `ngram_count` n-grams would exceed the limit."""
        self._validate_array_bytes(_BYTES_PER_NGRAM * ngram_count)

    def create_allocator(self, token_count: int, max_partition_size: int) -> SpillAllocator:
        """Return an allocator for the memory that remains when counting starts.

        Memory is reserved for a partition of `max_partition_size` occurrences, and for
        `token_count` n-grams, which is an upper bound for any one order.
        """
        self._max_partition_size = max_partition_size
        self._sufficient_bytes = self._estimate_total_bytes(_BYTES_PER_NGRAM * token_count)
        self.validate_token_count(token_count)
        return SpillAllocator(self._limit - self._sufficient_bytes)
