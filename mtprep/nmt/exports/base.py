"""The base class, hyperparameters and escaping that all export formats use."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from mtprep.factors import SEPARATOR

# The Transformer in the generated configs, sized for tens of thousands of pairs.
LAYER_COUNT, HIDDEN_SIZE, FEED_FORWARD_SIZE, HEAD_COUNT = 3, 256, 1024, 4
DROPOUT, LABEL_SMOOTHING = 0.3, 0.1
LEARNING_RATE, WARMUP_STEPS, MAX_STEPS = 0.0005, 2000, 100_000
BATCH_TOKENS, MAX_LENGTH = 4096, 400
VALIDATION_STEPS, EARLY_STOPPING_ROUNDS = 500, 10

_ESCAPE_PATTERN = re.compile(r"\\(x[0-9A-F]{2}|u[0-9A-F]{4})")


class Batch(NamedTuple):
    """Consecutive sentence pairs of one split of a corpus.

    words: by language, the lines of escaped words.
    tokens: by language, each line's words or pieces.
    factors: by language and factor name, each line's values, one for each token.
    """

    words: Mapping[str, Sequence[str]]
    tokens: Mapping[str, Sequence[Sequence[str]]]
    factors: Mapping[str, Mapping[str, Sequence[Sequence[str]]]]


class Vocabularies(NamedTuple):
    """Tokens by language, and values by language and factor name.

    If `is_joint`, both languages have the same tokens.
    """

    tokens: Mapping[str, Sequence[str]]
    factors: Mapping[str, Mapping[str, Sequence[str]]]
    is_joint: bool


@dataclass(frozen=True)
class Format(ABC):
    """Generates one toolkit's files for one corpus.

    source, target: the language codes.
    splits: those of "train", "dev", "test" and "test-NAME" that the corpus has.
    factors: by language, the names of the factors to export.
    has_subwords: whether tokens are subword pieces, not words.
    command: the training command, to be run in the export directory.
    """

    source: str
    target: str
    splits: Sequence[str]
    factors: Mapping[str, Sequence[str]]
    has_subwords: bool

    command: ClassVar[str]

    def validate_options(self) -> None:  # noqa: B027
        """Raise MtprepError if the toolkit does not support these splits or factors."""

    @abstractmethod
    def format_batch(self, split: str, batch: Batch) -> dict[str, list[str]]:
        """Return the lines that `batch` adds to each file of `split`, by file name."""

    @abstractmethod
    def build_config_files(self, vocabularies: Vocabularies) -> dict[str, str]:
        """Return the content of the config and of any files of `vocabularies`, by file name."""

    @staticmethod
    def read_output(line: str) -> list[str]:
        """Return the words or pieces, without factors, in a `line` of the toolkit's output."""
        return [token.partition(SEPARATOR)[0] for token in line.split()]

    @property
    def languages(self) -> tuple[str, str]:
        """The source and target languages."""
        return self.source, self.target

    def list_lexical_factors(self, language: str) -> list[str]:
        """Return the exported factors of `language` that are an open set: stems or lemmas."""
        return [name for name in self.factors[language] if name != "pos"]

    def get_file_names(self, split: str) -> list[str]:
        """Return the names of the source and target files of `split`."""
        return [f"{split}.{language}" for language in self.languages]


def create_escaper(reserved: str) -> Callable[[str], str]:
    r"""Return a function that escapes the `reserved` characters and `\`, as \x23 or \uFFE8."""
    code_points = map(ord, reserved + "\\")
    table = {code: f"\\x{code:02X}" if code < 0x100 else f"\\u{code:04X}" for code in code_points}
    return lambda text: text.translate(table)


def unescape_text(text: str) -> str:
    """Undo `create_escaper` in `text`. Escapes of unprintable characters are left unchanged."""

    def decode_escape(escape: re.Match[str]) -> str:
        character = chr(int(escape[1][1:], 16))
        return character if character.isprintable() else escape[0]

    return _ESCAPE_PATTERN.sub(decode_escape, text)


def format_yaml(options: Mapping[str, object]) -> str:
    """Return `options` as YAML, one per line. The values are JSON, which is valid YAML."""
    return "".join(f"{name}: {json.dumps(value)}\n" for name, value in options.items())
