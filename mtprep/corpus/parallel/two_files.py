"""Reading two files that are aligned by line, by time or, as in ALT, by sentence ids."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee, zip_longest
from typing import NamedTuple

from mtprep.corpus.parallel import Row
from mtprep.documents.detection import TextFormat, detect_text_format
from mtprep.errors import MtprepError
from mtprep.files import StrPath, get_display_name
from mtprep.files.reading import peek_sample, read_lines, zip_lines
from mtprep.text.forms.detection import ID_PREFIX

_ID_SAMPLE_LINE_COUNT = 200


class _Entry(NamedTuple):
    line: int
    id: str
    text: str


def _has_ids(lines: list[str]) -> bool:
    nonblank_lines = [line for line in islice(lines, _ID_SAMPLE_LINE_COUNT) if line.strip()]
    id_count = sum(
        ("\t" in line or "SNT." in line) and bool(ID_PREFIX.match(line)) for line in nonblank_lines
    )
    return 2 * id_count > len(nonblank_lines)


def _split_ids(lines: Iterator[str], path: StrPath) -> Iterator[_Entry]:
    for line_number, line in enumerate(lines, 1):
        if match := ID_PREFIX.match(line):
            yield _Entry(line_number, match[1], line[match.end() :])
        elif line.strip():
            message = (
                "has no id and tab, though most lines do. "
                "An id must have a digit; remove any header"
            )
            raise MtprepError(message, get_display_name(path), line_number)


def _index_by_id(
    entries: Iterable[_Entry | None], previous: _Entry | None, path: StrPath
) -> dict[str, _Entry]:
    """Return `entries` by id. Raise MtprepError if an id repeats, or is that of `previous`."""
    index: dict[str, _Entry] = {}
    for entry in filter(None, entries):
        duplicate = previous if previous and previous.id == entry.id else index.get(entry.id)
        if duplicate:
            message = f"repeats the id {entry.id[:60]} of line {duplicate.line}"
            raise MtprepError(message, get_display_name(path), entry.line)
        index[entry.id] = entry
    return index


def _join_by_id(sides: list[Iterator[str]], paths: list[StrPath]) -> Iterator[Row]:
    """Yield the pairs in the source's order, and then the sentences that only the target has.

    The files are streamed while their ids agree. After that, the rest is held in memory.
    """
    entry_pairs = zip_longest(*map(_split_ids, sides, paths))
    previous: tuple[_Entry | None, ...] = (None, None)
    for source, target in entry_pairs:
        if source is None or target is None or source.id != target.id:
            break
        yield Row(source.line, source.text, target.text)
        previous = source, target
    else:
        return
    remainders = zip(*chain([(source, target)], entry_pairs), strict=True)
    sources, targets = map(_index_by_id, remainders, previous, paths)
    if previous[0] is None and sources.keys().isdisjoint(targets):
        raise MtprepError(f"{' and '.join(map(get_display_name, paths))} have no id in common")
    for line, key, text in sources.values():
        yield Row(line, text, targets.pop(key).text if key in targets else "")
    yield from (Row(line, "", text) for line, _, text in targets.values())


def _strip_ids(lines: Iterator[str]) -> Iterator[str]:
    return (line[match.end() :] if (match := ID_PREFIX.match(line)) else line for line in lines)


def _iter_side(rows: Iterable[tuple[str | None, ...]], side_index: int) -> Iterator[str]:
    """Yield item `side_index` of each of `rows`, up to the end of that side's file."""
    for row in rows:
        if (line := row[side_index]) is None:
            return
        yield line


def _reject_structured_files(text_formats: list[TextFormat | None], paths: list[StrPath]) -> None:
    for path, text_format in zip(paths, text_formats, strict=True):
        if text_format and text_format is not TextFormat.SUBTITLES:
            raise MtprepError(text_format.value, get_display_name(path))
    if any(text_formats):
        message = "is not an SRT or VTT file, but the other file is. Subtitles are paired by time"
        raise MtprepError(message, get_display_name(paths[text_formats.index(None)]))


def read_two_files(source: StrPath, target: StrPath) -> Iterator[Row]:
    """Yield the pairs of the files `source` and `target`, joined by time or id if possible."""
    paths = [source, target]
    # Read the files in lockstep, because one process may be writing both to pipes.
    sample_rows, rows = peek_sample(
        zip_longest(*map(read_lines, paths)), lambda row: sum(map(len, filter(None, row)))
    )
    side_samples = [list(_iter_side(sample_rows, side)) for side in range(2)]
    sides = [_iter_side(copy, side) for side, copy in enumerate(tee(rows))]
    text_formats = list(map(detect_text_format, side_samples))
    if set(text_formats) == {TextFormat.SUBTITLES}:
        from mtprep.corpus.parallel.subtitles import read_subtitle_pairs

        yield from read_subtitle_pairs(sides, list(map(get_display_name, paths)))
        return
    _reject_structured_files(text_formats, paths)
    if len(side_samples[0]) == len(side_samples[1]) == 1:
        source_cr_count, target_cr_count = (lines[0].count("\r") for lines in side_samples)
        if source_cr_count == target_cr_count > 0:
            message = "end their lines with CR alone. Save them with LF or CRLF"
            raise MtprepError(f"{' and '.join(map(get_display_name, paths))} {message}")
    has_ids = list(map(_has_ids, side_samples))
    if all(has_ids):
        yield from _join_by_id(sides, paths)
        return
    texts = [
        _strip_ids(side) if side_has_ids else side
        for side, side_has_ids in zip(sides, has_ids, strict=True)
    ]
    for line_number, pair in enumerate(zip_lines(texts, paths), 1):
        yield Row(line_number, *pair)
