"""Reading a pair of documents as a source of `prepare`."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mtprep.corpus.parallel import ParallelInput, Row, list_paths
from mtprep.corpus.parallel.pairs import Pairs, batch_pairs
from mtprep.sentence_alignment.aligner import UnalignedSentence, align_documents
from mtprep.sentence_alignment.documents import is_english_first
from mtprep.sentence_alignment.files import (
    format_unaligned_counts,
    format_unaligned_record,
    read_document,
)


class DocumentReader:
    """A `PairReader` for the two documents `paths`. A pair's line is that in the first.

    unaligned: each sentence that is in no pair, with its file's name, after `read_batches`.
    """

    def __init__(self, paths: ParallelInput) -> None:
        self._documents = list(map(read_document, list_paths(paths)))
        self._first_language = "en" if is_english_first(*self._documents) else "my"
        self.unaligned: list[tuple[str, UnalignedSentence]] = []

    def find_source_language(self) -> str:
        """Return the language of the first document."""
        return self._first_language

    def validate_source_language(self, language: str, is_explicit: bool) -> None:
        """Accept every `language`, because documents may be in either order."""

    def read_batches(self, source_language: str, zawgyi: bool | None) -> Iterator[Pairs]:
        """Return the aligned pairs in batches. This consumes the reader."""
        (first, second), self._documents = self._documents, []
        alignment = align_documents(first, second, zawgyi)
        self.unaligned = [
            (first.name if sentence.language == self._first_language else second.name, sentence)
            for sentence in alignment.unaligned
        ]
        is_english = self._first_language == "en"
        return batch_pairs(
            Row(pair.english_line if is_english else pair.myanmar_line, pair.english, pair.myanmar)
            for pair in alignment.pairs
        )


class UnalignedLog:
    """The unaligned sentences of all documents, for dropped.jsonl."""

    def __init__(self, source_language: str) -> None:
        self._source_language = source_language
        self._records: list[bytes] = []
        self._counts = Counter[str]()

    def add_sentences(self, reader: DocumentReader, corpus_name: str | None) -> None:
        """Add the unaligned sentences of `reader`, which has read the corpus `corpus_name`."""
        corpus = {"corpus": corpus_name} if corpus_name else {}
        for name, sentence in reader.unaligned:
            location: dict[str, object] = {**corpus, "file": name}
            self._records.append(format_unaligned_record(sentence, location, self._source_language))
            self._counts[sentence.language] += 1

    def append_records(self, dropped_path: Path) -> None:
        """Append the sentences to `dropped_path`, and log their counts."""
        if self._records:
            with dropped_path.open("ab") as stream:
                stream.writelines(self._records)
            logging.getLogger(__name__).warning(
                "%s, and are listed in %s.",
                format_unaligned_counts(self._counts),
                dropped_path.name,
            )
