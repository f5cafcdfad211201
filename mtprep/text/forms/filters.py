"""The first step of every command that reads raw text: accept processed text, or name its form."""

import logging
from collections.abc import Collection, Sequence
from typing import override

from mtprep.files import Block, join_lines, split_lines
from mtprep.text.forms.detection import (
    REJECTED_AS_RAW_TEXT,
    WRONG_LANGUAGE_FORMS,
    Form,
    FormChecker,
)
from mtprep.text.forms.entities import restore_raw_text
from mtprep.text.forms.inline_tags import remove_tags


class BlockFilter:
    """Checks the form of the successive blocks of one file, and leaves their text unchanged.

    `name` is the file's name in messages. A block that has one of `rejected_forms` raises
    MtprepError.
    """

    def __init__(self, name: str | None, rejected_forms: Collection[Form] = ()) -> None:
        self._name = name
        self._checker = FormChecker(name, rejected_forms) if rejected_forms else None

    def apply(self, block: Block) -> Block:
        """Return the filtered block, which has the same number of lines."""
        return self._checker.check(block) if self._checker else block

    def apply_to_lines(self, lines: Sequence[str], first_line: int = 1) -> list[str]:
        """`apply` for a list. A line feed inside one of `lines` becomes a space."""
        text = join_lines(line.replace("\n", " ") for line in lines)
        return split_lines(self.apply(Block(text, first_line)).text)

    def report(self) -> None:
        """Log what was changed, after the last block."""


class RawTextFilter(BlockFilter):
    """Removes POS tags and escapes before it checks the form."""

    def __init__(
        self, name: str | None, rejected_forms: Collection[Form] = REJECTED_AS_RAW_TEXT
    ) -> None:
        super().__init__(name, rejected_forms)
        self._tagged_line_count = 0

    @override
    def apply(self, block: Block) -> Block:
        untagged, line_indices = remove_tags(block.text)
        self._tagged_line_count += len(line_indices)
        return super().apply(Block(restore_raw_text(untagged), block.first_line))

    @override
    def report(self) -> None:
        if count := self._tagged_line_count:
            lines = "1 line" if count == 1 else f"{count:,} lines"
            logging.getLogger(__name__).warning(
                "%s: removed the POS tags from %s", self._name or "the text", lines
            )


def create_raw_filter(name: str | None, language: str) -> RawTextFilter:
    """Return a filter that also rejects text in the other language than `language`."""
    return RawTextFilter(name, (*REJECTED_AS_RAW_TEXT, WRONG_LANGUAGE_FORMS[language]))
