"""Reading and validating the input of subword training, encoding and decoding."""

import re
from typing import override

from mtprep.errors import MtprepError
from mtprep.factors import ESCAPES, SEPARATOR
from mtprep.files import Block, StrPath, get_display_name, split_lines
from mtprep.files.reading import read_blocks
from mtprep.nmt.subwords.pieces import split_factors
from mtprep.nmt.subwords.units import SPACE_MARK
from mtprep.text.forms.detection import STRUCTURED_FORMS, Form
from mtprep.text.forms.filters import BlockFilter
from mtprep.text.normalization.normalizer import normalize
from mtprep.text.zawgyi import ZawgyiMode
from mtprep.text.zawgyi.documents import ZawgyiConverter

_FACTORED_TOKEN = re.compile(r"[^|]+(?:\|[^|]+)+")


class TextReader(BlockFilter):
    """Validates and parses the successive blocks of the file `name`.

    input_type: the `input` of the subword model.
    factored: whether tokens have factors. None detects it from the first block that has tokens.
    """

    def __init__(self, name: str, input_type: str, factored: bool | None) -> None:
        super().__init__(name, (*STRUCTURED_FORMS, Form.SUBWORDS))
        self._input_type, self._is_factored = input_type, factored
        self._factor_count: int | None = None

    def _detect_factors(self, text: str) -> None:
        if self._is_factored is None and (tokens := text.split()):
            factored_count = sum(bool(_FACTORED_TOKEN.fullmatch(token)) for token in tokens)
            # Raw text may contain literal pipes, so every token must match. Tokenised text with a
            # few missing factors counts as factored, so that they are reported as errors.
            self._is_factored = factored_count / len(tokens) >= (
                0.5 if self._input_type == "words" else 1
            )
        if self._is_factored and self._input_type == "syllables":
            raise MtprepError(
                "has factors, which a model with input type syllables does not support. "
                "Train it with --input words, or pass --plain",
                self._name,
            )
        if self._is_factored and self._factor_count is None:
            token = next(filter(_FACTORED_TOKEN.fullmatch, text.split()), None)
            self._factor_count = token.count(SEPARATOR) if token else None

    @override
    def apply(self, block: Block) -> Block:
        self._detect_factors(super().apply(block).text)
        return block

    def _validate_factors(self, line: str, line_number: int) -> None:
        for token in line.split():
            if token.count(SEPARATOR) != self._factor_count or token.startswith(SEPARATOR):
                expected_form = "word" + "|factor" * (self._factor_count or 1)
                raise MtprepError(
                    f"the token {token!r} is not {expected_form}. Write a literal pipe as "
                    f"{ESCAPES[SEPARATOR]}, or pass --plain if the text has no factors",
                    self._name,
                    line_number,
                )

    def parse_block(
        self, block: Block, zawgyi: ZawgyiMode
    ) -> tuple[list[str], list[list[str]] | None]:
        """Return the normalised lines of `block` without factors, and their factors or None.

        `block` must have passed through `apply`. `zawgyi` is the mode for `normalize`.
        """
        lines = split_lines(normalize(block.text, zawgyi=zawgyi))
        if not self._is_factored:
            return lines, None
        for line_number, line in enumerate(lines, block.first_line):
            self._validate_factors(line, line_number)
        rows = list(map(split_factors, lines))
        return [words for words, _ in rows], [factors for _, factors in rows]


def read_words(
    path: StrPath, input_type: str, factored: bool | None, zawgyi: bool | None
) -> list[str]:
    """Return the lines of the file `path`, normalised and without factors.

    `input_type` and `factored` are as for `TextReader`. `zawgyi` is None to detect the encoding.
    """
    name = get_display_name(path)
    reader, converter = TextReader(name, input_type, factored), ZawgyiConverter(name, zawgyi)
    lines = []
    for text, first_line in map(reader.apply, read_blocks(path)):
        block = Block(converter.convert_text(text), first_line)
        lines += reader.parse_block(block, converter.output_mode)[0]
    converter.log_conversions()
    return lines


class PieceFilter(BlockFilter):
    """Rejects text that has no sentencepiece pieces, since joining it would delete its spaces."""

    def __init__(self, name: str) -> None:
        super().__init__(name, STRUCTURED_FORMS)
        self._has_pieces = False

    @override
    def apply(self, block: Block) -> Block:
        self._has_pieces = self._has_pieces or SPACE_MARK in block.text
        if not self._has_pieces and " " in block.text.strip():
            raise MtprepError(f"holds no subword pieces: no token has {SPACE_MARK}", self._name)
        return super().apply(block)
