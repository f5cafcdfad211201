"""Tables of results, the same in a terminal and in a report."""

from collections.abc import Sequence
from typing import NamedTuple

from tabulate import tabulate


class Table(NamedTuple):
    """A table of plain-text cells. The first column holds names.

    is_text: whether the other columns hold text, which a report aligns left, instead of numbers.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    is_text: bool = False

    def format_text(self) -> str:
        """Return the header, rows and notes for a terminal, without the title."""
        grid = tabulate(self.rows, self.header, "simple", disable_numparse=True)
        return "\n".join([grid, *self.notes])
