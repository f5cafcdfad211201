"""The sources that `prepare` reads: one per shard of each training corpus, dev set and test set.

Sources are read in order, and no batch has pairs of two sources. A batch's line numbers include
the index of its source, so that each pair can be traced through sampling and filtering.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mtprep.corpus.parallel import ParallelInput, Row, list_paths
from mtprep.corpus.parallel.pairs import PairReader, Pairs, read_rows, validate_distinct_pipes
from mtprep.corpus.splits import get_test_split
from mtprep.errors import MtprepError
from mtprep.files import get_display_name
from mtprep.pipeline.prepare.corpora import CorpusInput, list_corpora
from mtprep.pipeline.prepare.documents import DocumentReader, UnalignedLog
from mtprep.pipeline.prepare.settings import PrepareSettings
from mtprep.pipeline.prepare.spacing import BatchInspector, SyllableJoiner
from mtprep.sentence_alignment.directories import list_document_pairs
from mtprep.tagging import Spacing

LINE_BITS = 40  # An encoded line number has the source index above these bits.


def split_line_number(encoded_line: int) -> tuple[int, int]:
    """Return the source index of `encoded_line`, and its line number in that source."""
    return divmod(encoded_line, 1 << LINE_BITS)


def _encode_line_numbers(pairs: Pairs, source_index: int) -> Pairs:
    offset = source_index << LINE_BITS
    return pairs._replace(
        lines=[offset + line for line in pairs.lines],
        zawgyi_lines=[offset + line for line in pairs.zawgyi_lines],
    )


class Source(NamedTuple):
    """One shard, `text`, of the corpus `corpus_name` in `split`, and its own `settings`."""

    split: str
    corpus_name: str | None
    text: ParallelInput
    settings: PrepareSettings
    is_document_pair: bool = False

    def read_rows(self) -> Iterator[Row]:
        """Return an iterator over the pairs of `text`."""
        return read_rows(self.text, self.settings.columns)


def list_sources(
    train: CorpusInput,
    dev: ParallelInput | None,
    test: CorpusInput | None,
    shards: Sequence[ParallelInput],
    settings: PrepareSettings,
) -> list[Source]:
    """Validate these arguments of `prepare`, and return their sources, training sources first."""
    training_corpora, dev_corpora = list_corpora("train", train), list_corpora("dev", dev)
    if not training_corpora:
        raise MtprepError("train must be parallel text, got None")
    if len(training_corpora) > 1 and not all(corpus.name for corpus in training_corpora):
        raise MtprepError("each of several training corpora needs a name, got None")
    if len(dev_corpora) > 1:
        raise MtprepError(f"dev must be one corpus, got {len(dev_corpora)}")
    if shards:
        if (first := training_corpora[0]).name:
            raise MtprepError("with named corpora, give shards to the Corpus that they belong to")
        training_corpora = [replace(first, shards=[*first.shards, *shards])]
    corpora = [("train", corpus) for corpus in training_corpora]
    corpora += [("dev", corpus) for corpus in dev_corpora]
    corpora += [(get_test_split(corpus.name), corpus) for corpus in list_corpora("test", test)]
    if conflicts := {split for split, _ in corpora} & settings.held_out_sizes.keys():
        raise MtprepError(
            f"give either {min(conflicts)} files or a {min(conflicts)} size, not both"
        )
    sources = [
        Source(split, corpus.name, text, corpus.override_settings(settings), corpus.documents)
        for split, corpus in corpora
        for shard in (corpus.text, *corpus.shards)
        for text in (list_document_pairs(shard, log_unpaired=True) if corpus.documents else [shard])
    ]
    validate_distinct_pipes([path for source in sources for path in list_paths(source.text)])
    return sources


class SourceReader:
    """Reads `sources`, from `list_sources`, once, with `read_source_rows`.

    The first shard of each corpus is opened at once, so that most errors precede the long work.

    source_language: the language of the first of two files, in every source.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        read_source_rows: Callable[[Source], Iterator[Row]] = Source.read_rows,
    ) -> None:
        self.sources, self._read_source_rows = sources, read_source_rows
        self._shard_counts = Counter((source.split, source.corpus_name) for source in sources)
        first_indices: dict[tuple[str, str | None], int] = {}
        for index, source in enumerate(sources):
            first_indices.setdefault((source.split, source.corpus_name), index)
        self._readers = {index: self._open_reader(index) for index in first_indices.values()}
        language = sources[0].settings.source_language
        self._is_language_explicit = language != "auto"
        self.source_language = language if self._is_language_explicit else self._detect_language()
        for reader in self._readers.values():
            reader.validate_source_language(self.source_language, self._is_language_explicit)
        self._pair_counts, self._ignored_counts = Counter[int](), Counter[int]()
        self.unaligned = UnalignedLog(self.source_language)

    def _open_reader(self, index: int) -> PairReader | DocumentReader:
        source = self.sources[index]
        if source.is_document_pair:
            return DocumentReader(source.text)
        return PairReader(source.text, self._read_source_rows(source))

    def _detect_language(self) -> str:
        """Return the source language of the first training corpus that is in two files."""
        for index, reader in self._readers.items():
            if (
                self.sources[index].split == "train"
                and len(list_paths(self.sources[index].text)) > 1
            ):
                return reader.find_source_language()
        return "en"

    def _read_source(self, index: int, inspect_batch: BatchInspector | None) -> Iterator[Pairs]:
        source = self.sources[index]
        if (reader := self._readers.pop(index, None)) is None:
            reader = self._open_reader(index)
            reader.validate_source_language(self.source_language, self._is_language_explicit)
        batches = reader.read_batches(self.source_language, source.settings.zawgyi)
        if index:
            batches = (_encode_line_numbers(pairs, index) for pairs in batches)
        should_join = source.settings.spacing == "auto"
        joiner = SyllableJoiner(source.text, self.source_language, should_join)
        if should_join or inspect_batch:
            batches = joiner.join_batches(batches, inspect_batch)
        for pairs in batches:
            self._pair_counts[index] += len(pairs.lines)
            yield pairs
        if isinstance(reader, DocumentReader):
            self.unaligned.add_sentences(reader, source.corpus_name)
        is_ignored = source.settings.spacing == "ignore"
        self._ignored_counts[index] = (
            self._pair_counts[index] if is_ignored else joiner.joined_count
        )

    def read_split(
        self, split: str, inspect_batch: BatchInspector | None = None
    ) -> Iterator[Pairs]:
        """Yield the batches of the sources of `split`. With "auto" spacing, they are joined."""
        for index, source in enumerate(self.sources):
            if source.split == split:
                yield from self._read_source(index, inspect_batch)

    def get_source(self, pairs: Pairs) -> Source:
        """Return the source of the batch `pairs`."""
        return self.sources[split_line_number(pairs.lines[0])[0]]

    def get_location(self, encoded_line: int) -> dict[str, object]:
        """Return the `line` of a pair, any `corpus` name, and its `file` if it is in a shard."""
        index, line_number = split_line_number(encoded_line)
        source = self.sources[index]
        location: dict[str, object] = {"line": line_number}
        if source.corpus_name:
            location["corpus"] = source.corpus_name
        if self._shard_counts[source.split, source.corpus_name] > 1:
            location["file"] = get_display_name(list_paths(source.text)[0])
        return location

    def compute_spacing(self, corpus_name: str | None = None) -> Spacing:
        """Return the spacing of most of the training pairs, or those of `corpus_name`, once read.

        It is "segmented" only if all of the text is, because that mode cannot read other text.
        """
        indices = [
            index
            for index, source in enumerate(self.sources)
            if corpus_name is None or (source.split, source.corpus_name) == ("train", corpus_name)
        ]
        if all(self.sources[index].settings.spacing == "segmented" for index in indices):
            return "segmented"
        indices = [index for index in indices if self.sources[index].split == "train"]
        ignored_count = sum(self._ignored_counts[index] for index in indices)
        pair_count = sum(self._pair_counts[index] for index in indices)
        return "ignore" if 2 * ignored_count > pair_count else "boundary"
