"""Moses's text phrase tables and reordering tables: `source ||| target ||| scores`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.factors import SEPARATOR
from mtprep.files import Block, StrPath, join_lines
from mtprep.files.reading import read_blocks
from mtprep.files.writing import atomic_write
from mtprep.kernels.ragged import Array, build_ranges, concatenate_ragged
from mtprep.smt.encoded_text import EncodedText, TextBuilder, assign_word_ids, find_malformed_token
from mtprep.smt.phrase_table.phrase_trie import (
    NO_PHRASE,
    build_trie_from_rows,
    find_keys,
    get_phrase_words,
    pack_keys,
)
from mtprep.smt.phrase_table.reordering import parse_reordering
from mtprep.smt.phrase_table.table import PhraseTable

FIELD_SEPARATOR = "|||"
_MAX_PHRASE_WORDS = 255
_PHRASE_BATCH_SIZE = 20_000


class _TableRows(NamedTuple):
    """The non-blank lines of a table."""

    sources: EncodedText
    targets: EncodedText
    scores: Array  # float32 [row_count, score_count]
    line_numbers: Array  # int64 [row_count]


def _parse_scores(fields: list[str], score_count: int) -> Array | None:
    """Return float64 [len(fields), score_count], or None if any of `fields` is invalid."""
    if not all(map(str.strip, fields)):
        return None
    try:
        scores = np.loadtxt(fields, comments=None, ndmin=2)
    except ValueError:
        return None
    is_valid = scores.shape == (len(fields), score_count) and np.all(
        (scores >= 0) & (scores < 1e30)
    )
    return scores if is_valid else None


def _read_rows(path: StrPath, score_count: int, has_targets: bool = True) -> _TableRows:
    sources, targets, scores, line_numbers = TextBuilder(), TextBuilder(), [], []
    score_column = 2 if has_targets else 1
    for block in read_blocks(path):
        lines = block.text.split("\n")
        line_indices = [index for index, line in enumerate(lines) if line.strip()]
        if not line_indices:
            continue
        rows = [lines[index].split(FIELD_SEPARATOR, score_column + 1) for index in line_indices]
        fields = [row[score_column] if len(row) > score_column else "" for row in rows]
        if (block_scores := _parse_scores(fields, score_count)) is None:
            invalid_index = next(
                index
                for index, field in zip(line_indices, fields, strict=True)
                if _parse_scores([field], score_count) is None
            )
            layout = "source ||| target |||" if has_targets else "source |||"
            raise MtprepError(
                f"expected {layout} {score_count} probabilities, got {lines[invalid_index][:80]!r}",
                path,
                block.first_line + invalid_index,
            )
        sources.add_block(Block(join_lines(row[0] for row in rows), 1))
        targets.add_block(Block(join_lines(row[1] if has_targets else "" for row in rows), 1))
        scores.append(block_scores.astype(np.float32))
        line_numbers.append(np.array(line_indices) + block.first_line)
    if not scores:
        raise MtprepError("the table is empty", path)
    return _TableRows(
        sources.build_text(),
        targets.build_text(),
        np.concatenate(scores),
        np.concatenate(line_numbers),
    )


def _validate_phrases(
    path: StrPath, rows: _TableRows, text: EncodedText, factor_count: int
) -> None:
    if malformed := find_malformed_token(text, factor_count):
        row, token = malformed
        message = f"the token {token[:80]!r} should have {factor_count} factor(s), as in moses.ini"
        raise MtprepError(message, path, int(rows.line_numbers[row]))
    if (lengths := text.lines.lengths).max() > _MAX_PHRASE_WORDS:
        message = f"a phrase has {lengths.max():,} words, over the limit of {_MAX_PHRASE_WORDS}"
        raise MtprepError(message, path, int(rows.line_numbers[lengths.argmax()]))


def read_phrase_table(path: StrPath, score_count: int, factor_count: int) -> PhraseTable:
    """Read the table `path`, which has `score_count` scores and `factor_count` target factors.

    Fields after the scores are ignored.
    """
    rows = _read_rows(path, score_count)
    _validate_phrases(path, rows, rows.sources, 1)
    _validate_phrases(path, rows, rows.targets, factor_count)
    if not rows.targets.words:
        raise MtprepError("the table has no target words", path)
    source_tree, source_ids = build_trie_from_rows(rows.sources.lines)
    target_tree, target_ids = build_trie_from_rows(rows.targets.lines)
    order = np.argsort(source_ids, kind="stable")
    return PhraseTable(
        *(rows.sources.words, rows.targets.words, source_tree, target_tree),
        *(source_ids[order], target_ids[order], rows.scores[order]),
        *(np.zeros((len(order), 0), np.float32), ()),
    )


def _assign_joint_phrase_ids(left: EncodedText, right: EncodedText) -> tuple[Array, Array]:
    """Return an id for each row of `left` and of `right`. Rows with equal words get equal ids."""
    _, word_ids = assign_word_ids([*left.words, *right.words])
    lines = concatenate_ragged(
        [left.lines.map_values(word_ids), right.lines.map_values(word_ids[len(left.words) :])]
    )
    phrase_ids = build_trie_from_rows(lines)[1]
    return phrase_ids[: left.lines.row_count], phrase_ids[left.lines.row_count :]


def _get_entry_phrases(
    table: PhraseTable, entries: Array | slice, factor_count: int
) -> tuple[EncodedText, EncodedText]:
    """Return the source and target phrases of `entries`, with `factor_count` target factors."""
    source_lines = get_phrase_words(table.source_tree, table.sources[entries])
    target_lines = get_phrase_words(table.target_tree, table.targets[entries])
    sources = EncodedText(table.source_words, source_lines)
    if not factor_count:
        return sources, EncodedText(
            [], target_lines.filter_values(np.zeros(len(target_lines.values), bool))
        )
    targets = EncodedText(table.target_tokens, target_lines)
    truncated = (SEPARATOR.join(token.split(SEPARATOR)[:factor_count]) for token in targets.words)
    return sources, targets.map_words(truncated)


def add_reordering_table(
    table: PhraseTable, path: StrPath, name: str, factor_count: int
) -> PhraseTable:
    """Return `table` with the scores of the reordering table `path` appended.

    `name` is the model's type, and `factor_count` its number of target factors. As in Moses, a
    phrase pair that is not in the file gets probability 1 for every orientation.
    """
    model = parse_reordering(name)
    if not model.depends_on_target:
        factor_count = 0
    rows = _read_rows(path, model.score_count, model.depends_on_target)
    _validate_phrases(path, rows, rows.sources, 1)
    _validate_phrases(path, rows, rows.targets, factor_count)
    entry_phrases = _get_entry_phrases(table, slice(None), factor_count)
    phrase_ids = map(_assign_joint_phrase_ids, entry_phrases, (rows.sources, rows.targets))
    entry_keys, row_keys = (pack_keys(*ids) for ids in zip(*phrase_ids, strict=True))
    order = np.argsort(row_keys)
    indices = find_keys(row_keys[order], entry_keys)
    scores = np.where((indices != NO_PHRASE)[:, None], rows.scores[order[indices]], np.float32(1))
    return table._replace(
        reordering=np.hstack([table.reordering, scores]),
        reordering_models=(*table.reordering_models, name),
    )


def _iterate_sorted_batches(table: PhraseTable) -> Iterator[Array]:
    """Yield entry indices in batches, such that sorting the lines of each sorts the whole file."""
    phrase_ids, starts, counts = np.unique(table.sources, return_index=True, return_counts=True)
    lines = get_phrase_words(table.source_tree, phrase_ids)
    phrases = EncodedText(table.source_words, lines).decode_lines()
    order = np.array(sorted(range(len(phrases)), key=lambda i: f"{phrases[i]} {FIELD_SEPARATOR}"))
    for batch_start in range(0, len(order), _PHRASE_BATCH_SIZE):
        batch = order[batch_start : batch_start + _PHRASE_BATCH_SIZE]
        yield build_ranges(starts[batch], counts[batch]).values


def _write_rows(path: StrPath, table: PhraseTable, scores: Array, factor_count: int) -> None:
    """Write each distinct line once. With a `factor_count` of 0, there is no target field."""
    side_count = 2 if factor_count else 1
    line_format = f" {FIELD_SEPARATOR} ".join(["%s"] * side_count + [""])
    line_format += " ".join(["%.7g"] * scores.shape[1])
    with atomic_write(path) as stream:
        for entries in _iterate_sorted_batches(table):
            sides = _get_entry_phrases(table, entries, factor_count)[:side_count]
            columns = [side.decode_lines() for side in sides] + scores[entries].T.tolist()
            lines = {line_format % row for row in zip(*columns, strict=True)}
            stream.write(join_lines(sorted(lines)).encode())


def write_phrase_table(path: StrPath, table: PhraseTable) -> None:
    """Write `table` to `path`, in the order of `LC_ALL=C sort`, which Moses's binarisers need."""
    _write_rows(path, table, table.scores, table.factor_count)


def write_reordering_table(path: StrPath, table: PhraseTable, index: int) -> int:
    """Write reordering model `index` of `table` to `path`. Return its number of target factors."""
    models = list(map(parse_reordering, table.reordering_models))
    start = sum(model.score_count for model in models[:index])
    scores = table.reordering[:, start : start + models[index].score_count]
    factor_count = 0
    if models[index].depends_on_target:
        factor_count = 1 if _is_determined_by_surface(table, scores) else table.factor_count
    _write_rows(path, table, scores, factor_count)
    return factor_count


def _is_determined_by_surface(table: PhraseTable, scores: Array) -> bool:
    """Return whether entries of `table` that have the same surface words have the same `scores`."""
    keys = table.compute_surface_pair_keys()
    _, representatives, key_indices = np.unique(keys, return_index=True, return_inverse=True)
    return np.array_equal(scores, scores[representatives[key_indices]])
