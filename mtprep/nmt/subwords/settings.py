"""The settings of subword training. `--help` imports this module, so it must import quickly."""

from dataclasses import dataclass

from mtprep.errors import validate_choice, validate_range

ALGORITHMS = ("unigram", "bpe")
INPUTS = ("raw", "syllables", "words")
MIN_SIZE, MAX_SIZE = 300, 1_000_000


@dataclass(frozen=True, kw_only=True)
class SubwordSettings:
    """The hyperparameters of a subword model.

    size: the maximum vocabulary size, including 4 control symbols and 256 bytes. A small text
        gives a smaller vocabulary.
    algorithm: "unigram" or "bpe".
    input: "raw" text; text spaced by "syllables", where a piece may span the spaces between
        Myanmar syllables; or tokenised "words", which are not normalised.
    """

    size: int = 4000
    algorithm: str = "unigram"
    input: str = "raw"

    def __post_init__(self) -> None:
        validate_range("size", self.size, MIN_SIZE, MAX_SIZE)
        validate_choice("algorithm", self.algorithm, ALGORITHMS)
        validate_choice("input", self.input, INPUTS)
