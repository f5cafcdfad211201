"""CoNLL-U. The tag is XPOS; MISC holds the spacing, the long tokens and extra tags."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from mtprep.corpus.annotated.notations.conll import TAG_COLUMN
from mtprep.corpus.annotated.sentence import Annotated, join_words, normalize_long_tokens
from mtprep.corpus.annotated.tagsets import map_to_upos
from mtprep.errors import MtprepError
from mtprep.tokens import LongToken, iterate_long_spans

FIELDS = ("id", "word", "lemma", "upos", "pos", "feats", "head", "deprel", "deps", "misc")
ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){8,}")
# Key in `Annotated.extras`: comments, ranges and empty nodes, each with the count of preceding
# words.
NON_WORD_LINES_KEY = "conllu_lines"
# Key in `Annotated.columns`: the XPOS field, if the tags were read from UPOS.
XPOS_COLUMN = "xpos"

_NO_SPACE = "SpaceAfter=No"
_LONG_TOKEN = re.compile(r"LongToken=([1-9]\d{0,8}):(\S+)")
_ID_COMMENT = re.compile(r"#\s*sent_id\s*=\s*(.*\S)\s*")
_BOUNDARY_COMMENT = re.compile(r"#\s*new(?:doc|par)\b")
_TEXT_COMMENT = re.compile(r"#\s*text\s*=")


def _iter_long_tokens(
    long_tokens_by_start: dict[int, LongToken], tags: Sequence[str]
) -> Iterator[LongToken]:
    index = 0
    while index < len(tags):
        token = long_tokens_by_start.pop(index, None) or LongToken(1, tags[index])
        index += token.size
        yield token
    if long_tokens_by_start or index > len(tags):
        raise MtprepError("this sentence's long tokens overlap, or run past its end")


def _is_tag_key(key: str) -> bool:
    return key == "NER" or bool(key.startswith("column") and TAG_COLUMN.fullmatch(key))


def _parse_misc(cells: Sequence[str]) -> tuple[list[bool], dict[int, LongToken], dict[str, Any]]:
    """Parse the MISC `cells` of a sentence.

    Return whether a space follows each word, the long tokens by start index, and extra columns.
    """
    spaces, long_tokens_by_start = [True] * len(cells), {}
    columns: dict[str, list[str | None]] = defaultdict(lambda: [None] * len(cells))
    for index, cell in enumerate(cells):
        has_other_items = False
        if cell == "_":
            continue
        for item in cell.split("|"):
            key, _, value = item.partition("=")
            if item == _NO_SPACE:
                spaces[index] = False
            elif match := _LONG_TOKEN.fullmatch(item):
                long_tokens_by_start[index] = LongToken(int(match[1]), match[2])
            elif _is_tag_key(key):
                columns["entity" if key == "NER" else key][index] = value
            else:
                has_other_items = True
        # Store the whole cell if the writer could not reconstruct it in the same order.
        is_final_no_space = index == len(cells) - 1 and not spaces[index]
        if has_other_items or is_final_no_space or _NO_SPACE in cell.split("|")[1:]:
            columns["misc"][index] = cell
    return spaces, long_tokens_by_start, {name: tuple(values) for name, values in columns.items()}


def parse_conllu(lines: Sequence[str]) -> Annotated:
    """Parse the `lines` of one sentence."""
    rows: list[list[str]] = []
    non_word_lines, sentence_id = [], None
    for line_number, line in enumerate(lines, 1):
        cells = line.rstrip().split("\t")
        if match := _ID_COMMENT.fullmatch(line):
            sentence_id = match[1]
        if line.startswith("#"):
            non_word_lines.append((len(rows), line.rstrip()))
        elif len(cells) != len(FIELDS) or not all(cells) or not ROW.fullmatch(line):
            raise MtprepError(f"expected 10 non-empty columns, got '{line[:60]}'", line=line_number)
        elif not cells[0].isdecimal():
            non_word_lines.append((len(rows), line.rstrip()))
        elif cells[0] != str(len(rows) + 1):
            message = (
                f"expected word {len(rows) + 1}, got id {cells[0][:60]}. "
                "A new sentence needs a blank line before it"
            )
            raise MtprepError(message, line=line_number)
        else:
            rows.append(cells)
    if not rows:
        return Annotated((), ())
    fields = dict(zip(FIELDS[1:], list(zip(*rows, strict=True))[1:], strict=True))
    words, tags = fields.pop("word"), fields.pop("pos")
    spaces, long_tokens_by_start, extra_columns = _parse_misc(fields.pop("misc"))
    text, spans = join_words(words, spaces)
    # Lines that the writer would put in the same position need not be stored.
    if non_word_lines[:1] == [(0, f"# sent_id = {sentence_id}")]:
        del non_word_lines[0]
        if non_word_lines[:1] == [(0, f"# text = {text}")]:
            del non_word_lines[0]
    return Annotated(
        words,
        tags,
        normalize_long_tokens(_iter_long_tokens(long_tokens_by_start, tags), tags)
        if long_tokens_by_start
        else (),
        id=sentence_id,
        text=text,
        spans=spans,
        columns={key: cells for key, cells in fields.items() if set(cells) != {"_"}}
        | extra_columns,
        extras={NON_WORD_LINES_KEY: non_word_lines} if non_word_lines else {},
    )


def _find_trailing_spaces(sentence: Annotated) -> list[bool]:
    if sentence.text is None:
        return [True] * len(sentence.words)
    text, spans = sentence.text, sentence.spans
    separators = (text[end:start] for (_, end), (start, _) in pairwise(spans))
    return [
        *(bool(separator) and any(map(str.isspace, separator)) for separator in separators),
        True,
    ]


def _merge_misc(generated: list[str], original: str) -> list[str]:
    """Return the items of the `original` cell in its order, updated from the `generated` ones."""
    by_key = {item.partition("=")[0]: item for item in generated}
    items = []
    for item in original.split("|"):
        key = item.partition("=")[0]
        if key in by_key:
            items.append(by_key.pop(key))
        elif not (_is_tag_key(key) or _LONG_TOKEN.fullmatch(item)):
            items.append(item)
    return [*by_key.values(), *items]


def _format_misc(sentence: Annotated, spaces: Sequence[bool]) -> list[str]:
    items = [[] if has_space else [_NO_SPACE] for has_space in spaces]
    for start, stop, tag in iterate_long_spans(sentence.long_tokens):
        if stop - start > 1 or tag != sentence.tags[start]:
            items[start].append(f"LongToken={stop - start}:{tag}")
    for name, cells in sentence.columns.items():
        if name not in FIELDS and name != XPOS_COLUMN:
            key = "NER" if name == "entity" else name
            for word_items, cell in zip(items, cells, strict=True):
                if cell is not None:
                    word_items.append(item := f"{key}={cell}")
                    if "|" in item:
                        raise MtprepError(f"conllu cannot represent '{item[:60]}'. Choose jsonl")
    for index, cell in enumerate(sentence.columns.get("misc", ())):
        if cell is not None:
            items[index] = _merge_misc(items[index], str(cell))
    return ["|".join(word_items) or "_" for word_items in items]


def _format_comments(sentence: Annotated, text: str) -> list[tuple[int, str]]:
    """Return the non-word lines of `sentence`, adding `sent_id` and `text` if they are missing."""
    lines = [(position, line) for position, line in sentence.extras.get(NON_WORD_LINES_KEY, [])]
    id_index = next((i for i, (_, line) in enumerate(lines) if _ID_COMMENT.fullmatch(line)), None)
    if id_index is None:
        # A sentence that had no id may start a document, and that comment must stay first.
        id_index = (
            0 if sentence.id else sum(bool(_BOUNDARY_COMMENT.match(line)) for _, line in lines)
        )
        lines.insert(id_index, (0, f"# sent_id = {sentence.id or sentence.line}"))
    if not any(_TEXT_COMMENT.match(line) for _, line in lines):
        lines.insert(id_index + 1, (0, f"# text = {text}"))
    return lines


def write_conllu(sentence: Annotated) -> str:
    """Format `sentence`, or return "" if it is empty, which CoNLL-U cannot represent.

    `sent_id` defaults to the sentence's line number.
    """
    if not (word_count := len(sentence.words)):
        return ""
    spaces = _find_trailing_spaces(sentence)
    columns = {"upos": map_to_upos(sentence.tags), **sentence.columns, "pos": sentence.tags}
    if XPOS_COLUMN in columns:
        columns |= {"upos": sentence.tags, "pos": columns[XPOS_COLUMN]}
    fields: dict[str, Sequence[str]] = {name: ["_"] * word_count for name in FIELDS}
    for name, cells in columns.items():
        if name in fields:
            fields[name] = ["_" if cell is None else str(cell) for cell in cells]
    fields.update(id=list(map(str, range(1, word_count + 1))), word=sentence.words)
    fields["misc"] = _format_misc(sentence, spaces)
    rows = [*map("\t".join, zip(*fields.values(), strict=True)), ""]
    for position, line in reversed(
        _format_comments(sentence, join_words(sentence.words, spaces)[0])
    ):
        rows[position] = f"{line}\n{rows[position]}"
    return "\n".join([*rows, ""])


def move_xpos_to_column(sentence: Annotated) -> Annotated:
    """Copy the tags of `sentence` to an extra column, for a corpus that defaults to UPOS."""
    return replace(sentence, columns={**sentence.columns, XPOS_COLUMN: sentence.tags})
