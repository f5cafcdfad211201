"""Streaming the sentences of a corpus, each with its file and line."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

from mtprep.corpus.annotated.notations import (
    READABLE_NOTATIONS,
    alt,
    conllu,
    ibes,
    inline,
    jsonl,
    treebank,
)
from mtprep.corpus.annotated.notations.conll import detect_table_layout
from mtprep.corpus.annotated.notations.detection import SAMPLE_LINE_COUNT, detect_notation
from mtprep.corpus.annotated.sentence import Annotated, normalize_long_tokens
from mtprep.corpus.annotated.tagsets import derive_compound_tag, map_to_upos
from mtprep.errors import MtprepError, add_error_location, validate_choice
from mtprep.files import StrPath, get_display_name
from mtprep.files.reading import read_lines, read_parallel_lines
from mtprep.tokens import LongToken, is_entity_tagset, iterate_long_spans

LINE_PARSERS: dict[str, Callable[[str], Annotated]] = {
    "factored": inline.parse_factored,
    "slash": inline.parse_slash,
    "mypos": inline.parse_slash,
    "nova": inline.parse_slash,
    "cicling": inline.parse_cicling,
    "ibes": ibes.parse_ibes,
    "jsonl": jsonl.parse_jsonl,
    "treebank": treebank.parse_treebank,
}

Column = int | str | None
_NumberedLines = Iterable[tuple[int, str]]

_BYTE_ORDER_MARK = "\ufeff"  # Concatenated files have one at the start of a later line.
_SINGLE_TAG_COLUMNS = ("word", "pos")


def _parse_lines(rows: _NumberedLines, notation: str, file_name: str) -> Iterator[Annotated]:
    for line_number, line in rows:
        sentence_id, remainder = alt.split_id(line)
        if remainder.strip():
            with add_error_location(file_name, line_number):
                sentence = LINE_PARSERS[notation](remainder)
            yield replace(sentence, path=file_name, line=line_number, id=sentence_id or sentence.id)
        elif notation != "jsonl":
            yield Annotated((), (), path=file_name, line=line_number, id=sentence_id)


def _parse_paragraphs(
    rows: _NumberedLines, parse_sentence: Callable[[Sequence[str]], Annotated], file_name: str
) -> Iterator[Annotated]:
    for has_text, paragraph in groupby(rows, lambda row: bool(row[1].strip())):
        if has_text:
            line_numbers, lines = zip(*paragraph, strict=True)
            with add_error_location(file_name, line_numbers[0]):
                sentence = parse_sentence(lines)
            if sentence.words:
                yield replace(sentence, path=file_name, line=line_numbers[0])


def _parse_paired_files(word_file: str, tag_file: str) -> Iterator[Annotated]:
    for line_number, lines in enumerate(read_parallel_lines(word_file, tag_file), 1):
        with add_error_location(tag_file, line_number):
            sentence = alt.parse_alt(*(line.lstrip(_BYTE_ORDER_MARK) for line in lines))
        yield replace(sentence, path=tag_file, line=line_number)


def _resolve_column_name(column: Column, names: Sequence[str], path: str) -> str:
    """Return the name that `column` refers to, in a file `path` with the columns `names`."""
    if column is None or str(column).lower() == "xpos":
        return "pos"
    if not str(column).isdecimal():
        return "entity" if str(column).lower() == "ner" else str(column)
    min_column = names.index("word") + 2
    if not min_column <= int(column) <= len(names):
        tag_range = (
            f"columns {min_column} to {len(names)}"
            if min_column < len(names)
            else f"column {min_column} only"
        )
        raise MtprepError(f"has no tags in column {column}; they are in {tag_range}", path)
    return names[int(column) - 1]


def _replace_tags(sentence: Annotated, column: str) -> Annotated:
    """Return `sentence` with its tags taken from `column`."""
    if column == "pos" or not sentence.words:
        return sentence
    columns = dict(sentence.columns)
    if column not in columns:
        if column == "entity" and is_entity_tagset(sentence.tags):
            return sentence
        message = f"has no column '{column}'. Expected one of {', '.join(['pos', *columns])}"
        raise MtprepError(message, sentence.path, sentence.line)
    tags = tuple("" if cell is None else str(cell) for cell in columns.pop(column))
    # Long token tags belong to the replaced tag set, so they are mapped or derived again.
    long_tags = [token.tag for token in sentence.long_tokens]
    mapped = map_to_upos(long_tags) if column == "upos" else [None] * len(long_tags)
    long_tokens = (
        LongToken(
            stop - start, tag if tag and stop - start > 1 else derive_compound_tag(tags[start:stop])
        )
        for (start, stop, _), tag in zip(
            iterate_long_spans(sentence.long_tokens), mapped, strict=True
        )
    )
    return replace(
        sentence, tags=tags, long_tokens=normalize_long_tokens(long_tokens, tags), columns=columns
    )


def _select_tags(
    sentences: Iterable[Annotated], column: str, missing_marker: str = ""
) -> Iterator[Annotated]:
    """Yield `sentences` with the tags of `column`.

    Raise MtprepError if a tag is empty, equals `missing_marker` or contains whitespace.
    """
    valid_tags: set[str] = set()
    for original in sentences:
        sentence = _replace_tags(original, column)
        if not valid_tags.issuperset(sentence.tags):
            for word, tag in zip(sentence.words, sentence.tags, strict=True):
                if tag == missing_marker or tag.split() != [tag]:
                    error_detail = (
                        "no tag"
                        if tag in ("", missing_marker)
                        else f"a space in its tag '{tag[:60]}'"
                    )
                    raise MtprepError(
                        f"'{word[:60]}' has {error_detail}", sentence.path, sentence.line
                    )
            valid_tags.update(sentence.tags)
        yield sentence


def _create_untagged_error(file_name: str, line: int, first_line: str) -> MtprepError:
    if pair := alt.get_paired_paths(file_name):
        missing_names = [Path(path).name for path in pair if path != file_name]
        return MtprepError(
            f"is one of a pair of ALT files. Put {missing_names[0]} in the same directory",
            file_name,
        )
    expected = "word/tag, word|tag, syllable/b-tag, CoNLL columns or JSON Lines"
    if alt.split_id(first_line)[0]:
        expected = "ALT's trees, or its two files named *-tok.nova and *-tag.nova"
    return MtprepError(f"has no tags. Expected {expected}", file_name, line)


def read_records(
    lines: Iterable[str], file_name: str, column: Column = None, notation: str | None = None
) -> Iterator[Annotated]:
    """Parse the `lines` of a file, which errors refer to as `file_name`.

    `column` and `notation` are as for `read_corpus`. In a notation with one sentence per line, a
    blank line gives an empty sentence.
    """
    rows = enumerate((line.lstrip(_BYTE_ORDER_MARK) for line in lines), 1)
    nonblank_rows = []
    for row in rows:
        if row[1].strip():
            nonblank_rows.append(row)
            if len(nonblank_rows) == SAMPLE_LINE_COUNT:
                break
    if not nonblank_rows:
        raise MtprepError("holds no sentences", file_name)
    sample, lines_by_number = [line for _, line in nonblank_rows], dict(nonblank_rows)
    consumed_rows = ((n, lines_by_number.get(n, "")) for n in range(1, row[0] + 1))
    all_rows = chain(consumed_rows, rows)
    if notation is None and alt.get_paired_paths(file_name) and alt.split_id(sample[0])[0]:
        raise _create_untagged_error(file_name, *nonblank_rows[0])
    with add_error_location(file_name):
        notation = notation or detect_notation(sample)
        layout = detect_table_layout(sample) if notation == "conll" else None
    if notation in LINE_PARSERS:
        sentences = _parse_lines(all_rows, notation, file_name)
        return _select_tags(sentences, _resolve_column_name(column, _SINGLE_TAG_COLUMNS, file_name))
    if notation == "conllu":
        cells = [line.split("\t") for line in sample if conllu.ROW.fullmatch(line)]
        xpos = [row[4] for row in cells if row[0].isdecimal()]
        sentences = _parse_paragraphs(all_rows, conllu.parse_conllu, file_name)
        if column is None and 2 * xpos.count("_") >= len(xpos):
            sentences, column = map(conllu.move_xpos_to_column, sentences), "upos"
        return _select_tags(
            sentences, _resolve_column_name(column, conllu.FIELDS, file_name), missing_marker="_"
        )
    if layout:
        sentences = _parse_paragraphs(all_rows, layout.parse_sentence, file_name)
        return _select_tags(sentences, _resolve_column_name(column, layout.names, file_name))
    raise _create_untagged_error(file_name, *nonblank_rows[0])


def read_corpus(
    path: StrPath,
    column: Column = None,
    notation: str | None = None,
    lines: Iterable[str] | None = None,
) -> Iterator[Annotated]:
    """Yield the sentences of the file `path`, or of the pair of ALT files that it belongs to.

    column: the name or 1-based number of the tag column, or None for the default.
    notation: the file's notation, or None to detect it.
    lines: the file's lines, if the caller has read them. A pipe cannot be read twice.
    """
    if notation is not None:
        validate_choice("notation", notation, READABLE_NOTATIONS)
    file_name = get_display_name(path)
    if notation in (None, "alt") and (pair := alt.find_paired_files(path)):
        sentences = _select_tags(
            _parse_paired_files(*pair), _resolve_column_name(column, _SINGLE_TAG_COLUMNS, file_name)
        )
    elif notation == "alt" and not alt.get_paired_paths(path):
        raise MtprepError("is not one of two files named *-tok.nova and *-tag.nova", file_name)
    else:
        sentences = read_records(
            read_lines(path) if lines is None else lines, file_name, column, notation
        )
    is_empty = True
    for sentence in sentences:
        is_empty = is_empty and not sentence.words
        yield sentence
    if is_empty:
        raise MtprepError("holds no sentences", file_name)
