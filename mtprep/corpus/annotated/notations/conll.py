"""CoNLL columns: a word and its tags on each line, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mtprep.corpus.annotated.notations.ibes import join_syllables
from mtprep.corpus.annotated.sentence import Annotated
from mtprep.errors import MtprepError
from mtprep.text import MAIN_RANGE
from mtprep.tokens import is_entity_tagset

TAG_COLUMN = re.compile(r"entity|column\d+")

_COMMENT = re.compile(r"# ?\w[\w. ]* = |-DOCSTART-")
_HEADER = re.compile(r"(?i)((id|index)\s+)?(words?|tokens?|form)\s+([ux]?pos|tags?|labels?|ner)\b")
_MYANMAR = re.compile(f"[{MAIN_RANGE}]")
_SYLLABLE_LABEL = re.compile(r"[ibes]-.+")


def _split_cells(line: str, separator: str | None) -> list[str]:
    """Split `line` into cells at `separator`. Return [] for a comment."""
    if _COMMENT.match(line) or (separator and line.startswith("#") and separator not in line):
        return []
    cells = [cell.strip(" ") for cell in line.rstrip().split(separator)]
    if '"' not in line:
        return cells
    # Spreadsheets quote either every cell or only cells that are quotation marks.
    if all(len(cell) > 2 and cell[0] == cell[-1] == '"' for cell in cells):
        return [cell[1:-1].replace('""', '"') for cell in cells]
    return ['"' if cell == '""""' else cell for cell in cells]


class TableLayout(NamedTuple):
    """The column layout of one CoNLL file."""

    separator: str | None  # None means any whitespace.
    names: tuple[str, ...]  # The default tag column is "pos".
    header: str | None
    has_syllables: bool

    def parse_sentence(self, lines: Sequence[str]) -> Annotated:
        """Parse the `lines` of one sentence."""
        rows = []
        for line_number, line in enumerate(lines, 1):
            if line == self.header or not (cells := _split_cells(line, self.separator)):
                continue
            if len(cells) != len(self.names) or not all(cells):
                message = f"expected {len(self.names)} non-empty columns, got '{line[:60]}'"
                raise MtprepError(message, line=line_number)
            rows.append(cells)
        if not rows:
            return Annotated((), ())
        columns = dict(zip(self.names, zip(*rows, strict=True), strict=True))
        words, tags = columns.pop("word"), columns.pop("pos")
        columns.pop("id", None)
        if self.has_syllables:
            return join_syllables(
                (syllable, tag[:1], tag[2:]) for syllable, tag in zip(words, tags, strict=True)
            )
        return Annotated(words, tags, columns=columns)


def _is_id_column(cells: Sequence[str]) -> bool:
    """Return whether `cells` are word ids, which count up from 1 in each sentence."""
    previous_cells = ["0", *cells]
    return "2" in cells and all(
        cell == "1" or (previous.isdecimal() and cell == str(int(previous[:9]) + 1))
        for previous, cell in zip(previous_cells, cells, strict=False)
    )


def detect_table_layout(sample: Sequence[str]) -> TableLayout | None:
    """Return the column layout of a file, or None if it is not in CoNLL columns.

    `sample` is the first non-blank lines of the file.
    """
    header = sample[0] if _HEADER.match(sample[0]) and len(sample) > 1 else None
    sample = [line for line in sample if line != header]
    uncommented = [line for line in sample if not line.startswith("#")] or sample
    separator = "\t" if 2 * sum("\t" in line for line in uncommented) > len(uncommented) else None
    rows = [cells for line in sample if (cells := _split_cells(line, separator))]
    column_count, row_count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if column_count < 2 or row_count < (len(rows) / 2 if separator else max(2, len(rows) * 0.75)):
        return None
    columns = list(zip(*(row for row in rows if len(row) == column_count), strict=True))
    leading_names = ["id", "word"] if column_count > 2 and _is_id_column(columns[0]) else ["word"]
    tag_cells = dict(enumerate(columns[len(leading_names) :], len(leading_names)))
    # Without this check, any table or any text with short lines would match.
    is_tag_like = (lambda cell: " " not in cell) if separator else str.isascii
    if not all(2 * sum(map(is_tag_like, cells)) > row_count for cells in tag_cells.values()):
        return None
    has_myanmar = [any(map(_MYANMAR.search, cells)) for cells in columns]
    if any(has_myanmar) and not has_myanmar[len(leading_names) - 1]:
        column_number = has_myanmar.index(True) + 1
        raise MtprepError(
            f"has Myanmar text in column {column_number}. Put the words before their tags"
        )
    names = [*leading_names, *(f"column{index + 1}" for index in tag_cells)]
    entity_indices = [index for index, cells in tag_cells.items() if is_entity_tagset(cells)]
    if entity_indices:
        names[entity_indices[0]] = "entity"
    names[min(tag_cells, key=lambda index: index in entity_indices)] = "pos"
    has_syllables = len(tag_cells) == 1 and all(map(_SYLLABLE_LABEL.fullmatch, columns[-1]))
    return TableLayout(separator, tuple(names), header, has_syllables)


def list_tag_columns(sentence: Annotated) -> list[str]:
    """Return the names of the extra columns of `sentence` that CoNLL can represent."""
    return [name for name in sentence.columns if TAG_COLUMN.fullmatch(name)]


def parse_conll_output(lines: Sequence[str]) -> Annotated:
    """Parse `lines` that `write_conll` produced, without layout detection."""
    extra_columns = (
        f"column{column_number}" for column_number in range(3, lines[0].count("\t") + 2)
    )
    return TableLayout("\t", ("word", "pos", *extra_columns), None, False).parse_sentence(lines)


def write_conll(sentence: Annotated) -> str:
    """Format `sentence` as tab-separated rows followed by a blank line."""
    extra_columns = (
        ["_" if cell is None else str(cell) for cell in sentence.columns[name]]
        for name in list_tag_columns(sentence)
    )
    rows = zip(sentence.words, sentence.tags, *extra_columns, strict=True)
    return "\n".join([*map("\t".join, rows), "\n"]) if sentence.words else ""
