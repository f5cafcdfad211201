"""Reading parallel text as batches of English and Unicode Myanmar, in either direction."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from mtprep.corpus.parallel import ParallelInput, Row, is_file_input, list_paths
from mtprep.corpus.parallel.objects import read_object
from mtprep.corpus.parallel.one_file import read_one_file
from mtprep.corpus.parallel.two_files import read_two_files
from mtprep.documents.markup import remove_html_tags
from mtprep.errors import MtprepError
from mtprep.files import STANDARD_STREAM, StrPath, get_display_name
from mtprep.languages import LANGUAGE_NAMES, OTHER_LANGUAGE
from mtprep.text.forms.detection import REJECTED_AS_RAW_TEXT, Form
from mtprep.text.forms.filters import RawTextFilter
from mtprep.text.forms.win_fonts import WIN_FONT_MESSAGE, is_win_font_text
from mtprep.text.scripts import detect_pair_languages
from mtprep.text.zawgyi.documents import ZawgyiConverter

BATCH_CHARACTERS = 1 << 18
MAX_BATCH_PAIRS = 4000
SAMPLE_BATCH_COUNT = 8
SAMPLE_PAIRS_PER_BATCH = 200

# The minimum fraction of sampled pairs whose sides are in different languages.
_MIN_BILINGUAL_FRACTION = 0.1


class Pairs(NamedTuple):
    """A batch of pairs. `lines` has their line numbers, and `zawgyi_lines` those converted."""

    english: list[str]
    myanmar: list[str]
    lines: list[int]
    zawgyi_lines: Sequence[int] = ()

    @property
    def character_count(self) -> int:
        return sum(map(len, self.english)) + sum(map(len, self.myanmar))

    def iter_rows(self) -> Iterator[Row]:
        """Return an iterator over the pairs as rows, with the English first."""
        return map(Row, self.lines, self.english, self.myanmar)


def validate_distinct_pipes(paths: list[StrPath]) -> None:
    """Raise MtprepError if two of `paths` are one pipe, whose lines they would divide."""
    pipes = Counter(
        Path("/dev/stdin" if path == STANDARD_STREAM else path).resolve()
        for path in paths
        if path == STANDARD_STREAM or Path(path).is_fifo()
    )
    if any(count > 1 for count in pipes.values()):
        raise MtprepError("a pipe can be read only once, but two inputs name the same pipe")


def _batch_rows(input_rows: Iterable[Row]) -> Iterator[list[Row]]:
    rows: list[Row] = []
    character_count = 0
    for row in input_rows:
        rows.append(row)
        character_count += len(row.first_text) + len(row.second_text)
        if character_count >= BATCH_CHARACTERS or len(rows) == MAX_BATCH_PAIRS:
            yield rows
            rows, character_count = [], 0
    if rows:
        yield rows


def _remove_markup(rows: list[Row]) -> int:
    """Remove the HTML tags from `rows` in place, and return the number of rows that had any."""
    changed_count = 0
    for index, row in enumerate(rows):
        if "<" in row.first_text or "<" in row.second_text:
            rows[index] = Row(row.line, *map(remove_html_tags, row[1:]))
            changed_count += rows[index] != row
    return changed_count


def _filter_batches(batches: Iterable[list[Row]], file_names: list[str]) -> Iterator[list[Row]]:
    """Remove markup, POS tags and entities, and reject forms that are not sentences."""
    # The cells of a table have been extracted, so any tabs or ids in them are text.
    forms = REJECTED_AS_RAW_TEXT if len(file_names) == 2 else (Form.SUBWORDS, Form.TAGGED)
    filters = [RawTextFilter(name, forms) for name in (file_names[0], file_names[-1])]
    markup_count = 0
    for rows in batches:
        markup_count += _remove_markup(rows)
        lines, *sides = zip(*rows, strict=True)
        first_line = lines[-1] - len(lines) + 1  # An error names the last line of a batch.
        texts = (f.apply_to_lines(side, first_line) for f, side in zip(filters, sides, strict=True))
        yield list(map(Row, lines, *texts))
    for text_filter in filters:
        text_filter.report()
    if markup_count:
        logging.getLogger(__name__).warning(
            "%s: removed the HTML tags from %d pair(s)", " and ".join(file_names), markup_count
        )


def _create_pairs(rows: list[Row], is_english_first: bool = True) -> Pairs:
    lines, first_texts, second_texts = map(list, zip(*rows, strict=True))
    return (
        Pairs(first_texts, second_texts, lines)
        if is_english_first
        else Pairs(second_texts, first_texts, lines)
    )


def batch_pairs(rows: Iterable[Row]) -> Iterator[Pairs]:
    """Group `rows`, which have the English first, into batches."""
    return map(_create_pairs, _batch_rows(rows))


def read_rows(
    paths: ParallelInput, columns: Sequence[str | int] | None, allow_monolingual: bool = False
) -> Iterator[Row]:
    """Yield the pairs of one table, two files or a Python object in `paths`.

    `columns` and `allow_monolingual` apply to a single file, as in `read_one_file`.
    """
    if not is_file_input(paths):
        return read_object(paths, columns)
    files = list_paths(paths)
    if len(files) == 2:
        return read_two_files(*files)
    if len(files) == 1:
        return read_one_file(files[0], columns, allow_monolingual)
    raise MtprepError(f"parallel text must be 1 or 2 files, got {len(files)}")


class PairReader:
    """Batches the `rows` of the files in `paths`. They are read once, so they may be pipes."""

    def __init__(self, paths: ParallelInput, rows: Iterable[Row]) -> None:
        self._file_names = list(map(get_display_name, list_paths(paths)))
        self._joined_names = " and ".join(self._file_names)
        self._is_one_file = len(self._file_names) == 1
        self._remaining_batches = _filter_batches(_batch_rows(rows), self._file_names)
        self._sample_batches = list(islice(self._remaining_batches, SAMPLE_BATCH_COUNT))
        if not self._sample_batches:
            raise MtprepError(
                f"{self._joined_names} {'has no pairs' if self._is_one_file else 'are empty'}"
            )

    def _count_languages(self) -> Counter[tuple[str, str]]:
        """Count the sampled pairs by the languages of their two sides."""
        sampled_rows = (
            rows[:: len(rows) // SAMPLE_PAIRS_PER_BATCH + 1] for rows in self._sample_batches
        )
        return Counter(
            filter(None, (detect_pair_languages(*row[1:]) for row in chain(*sampled_rows)))
        )

    def _validate_two_languages(self, language_counts: Counter[tuple[str, str]]) -> None:
        if (
            language_counts["en", "my"] + language_counts["my", "en"]
            < _MIN_BILINGUAL_FRACTION * language_counts.total()
        ):
            _, *sides = zip(*self._sample_batches[0], strict=True)
            for name, side in zip(self._file_names, sides, strict=True):
                if is_win_font_text(side):
                    raise MtprepError(WIN_FONT_MESSAGE, name)
            language = LANGUAGE_NAMES[
                "my" if language_counts["my", "my"] > language_counts["en", "en"] else "en"
            ]
            raise MtprepError(
                f"{self._joined_names} both look like {language}, but one must be English "
                "and the other Myanmar. If they are, set the source language"
            )

    def find_source_language(self) -> str:
        """Return the language of the first file, detected from a sample, or "en" for a table."""
        if self._is_one_file:
            return "en"
        self._validate_two_languages(language_counts := self._count_languages())
        if language_counts["en", "my"] == language_counts["my", "en"]:
            message = (
                f"cannot detect which of {self._joined_names} is Myanmar. Set the source language"
            )
            raise MtprepError(message)
        return "en" if language_counts["en", "my"] > language_counts["my", "en"] else "my"

    def validate_source_language(self, language: str, is_explicit: bool) -> None:
        """Raise MtprepError if the sample shows that the first of two files is not in `language`.

        If the user set the language (`is_explicit`), two files in the same language are accepted.
        """
        if self._is_one_file:
            return
        language_counts, target_language = self._count_languages(), OTHER_LANGUAGE[language]
        if not is_explicit:
            self._validate_two_languages(language_counts)
        if language_counts[target_language, language] > language_counts[language, target_language]:
            raise MtprepError(
                f"{self._joined_names} are the wrong way round: "
                f"the training source is {LANGUAGE_NAMES[language]}"
            )

    def read_batches(self, source_language: str, zawgyi: bool | None) -> Iterator[Pairs]:
        """Yield all the pairs in batches. This consumes the reader.

        source_language: the language of the first of two files.
        zawgyi: whether the Myanmar is Zawgyi, or None to detect it.
        """
        batches, self._sample_batches = (
            chain(iter(self._sample_batches), self._remaining_batches),
            [],
        )
        is_english_first = self._is_one_file or source_language == "en"
        converter = ZawgyiConverter(self._file_names[-1 if is_english_first else 0], zawgyi)
        for rows in batches:
            english, original_texts, lines, _ = _create_pairs(rows, is_english_first)
            myanmar = converter.convert_lines(original_texts)
            sides = zip(lines, original_texts, myanmar, strict=True)
            yield Pairs(
                english,
                myanmar,
                lines,
                [line for line, original, converted in sides if original != converted],
            )
        converter.log_conversions()
