"""Writing the files of the train, dev and test splits."""

from collections.abc import Iterable
from itertools import compress, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mtprep.corpus.factor_streams import extract_factor
from mtprep.corpus.prepared import PreparedCorpus
from mtprep.files import join_lines
from mtprep.filtering.adequacy.distribution import ScoreDistribution
from mtprep.filtering.adequacy.filters import ADEQUACY_REASONS
from mtprep.filtering.adequacy.results import combine_scores, round_scores
from mtprep.filtering.chain import ACCEPTED, REASONS, FilterChain
from mtprep.filtering.dropped import format_dropped_record
from mtprep.pipeline.prepare.batches import Batch
from mtprep.pipeline.prepare.english_factors import get_cased_tokens_path
from mtprep.pipeline.prepare.settings import PrepareSettings
from mtprep.pipeline.prepare.sources import SourceReader
from mtprep.pipeline.prepare.summary import CorpusCounts, SplitCounts
from mtprep.tagging.tagger import SPACES
from mtprep.text.english.tokenizer import tokenize_decoded
from mtprep.text.normalization.spelling import canonicalize_text


def _add_batch_counts(counts: SplitCounts, batch: Batch, keep_mask: NDArray[np.bool_]) -> None:
    counts.read += len(keep_mask)
    counts.zawgyi += len(batch.pairs.zawgyi_lines)
    counts.kept += int(keep_mask.sum())
    counts.english_tokens += int(batch.measures.english_token_counts[keep_mask].sum())
    counts.myanmar_tokens += int(batch.measures.myanmar_token_counts[keep_mask].sum())


class CorpusWriter:
    """Writes a corpus with `settings` into the staging `directory`, and counts its pairs.

    Write dev and test first, so that `filters` can drop the training pairs that overlap them.
    The batches come from `reader`.
    """

    def __init__(
        self, directory: Path, filters: FilterChain, settings: PrepareSettings, reader: SourceReader
    ) -> None:
        self._corpus = PreparedCorpus(directory)
        self._filters = filters
        self._factors, self._reader = settings.factors, reader
        self._has_english_factors = settings.english_factors
        self.dropped = dict.fromkeys(REASONS, 0)
        self.scores = ScoreDistribution(reader.get_location)
        self.corpora = {
            source.corpus_name: CorpusCounts(dropped=dict(self.dropped))
            for source in reader.sources
            if source.split == "train" and source.corpus_name
        }

    def write_held_out(self, split: str, batches: Iterable[Batch]) -> SplitCounts:
        """Write every pair in `batches` to `split`, with its untokenised text for scoring."""
        counts = SplitCounts()
        for batch in batches:
            self._filters.add_held_out_pairs(batch.measures)
            keep_mask = np.ones(len(batch.english), np.bool_)
            self._write_pairs(split, batch, keep_mask)
            _add_batch_counts(counts, batch, keep_mask)
            spaces = SPACES[self._reader.get_source(batch.pairs).settings.tagger_spacing]
            english, myanmar = join_lines(batch.pairs.english), join_lines(batch.pairs.myanmar)
            self._append_bytes(self._corpus.get_text_path(split, "en"), english.encode())
            self._append_bytes(
                self._corpus.get_text_path(split, "my"),
                canonicalize_text(myanmar, spaces).encode(),
            )
        return counts

    def write_training(self, batches: Iterable[Batch]) -> SplitCounts:
        """Write the accepted pairs in `batches`, and a record of each rejected pair."""
        counts = SplitCounts()
        for batch in batches:
            reasons = self._filters.apply_filters(batch.measures)
            keep_mask = reasons == ACCEPTED
            self._write_pairs("train", batch, keep_mask)
            self._write_dropped_records(batch, reasons)
            self.scores.add_batch(batch.pairs, batch.measures.adequacy, reasons)
            _add_batch_counts(counts, batch, keep_mask)
            drop_counts = [self.dropped]
            if name := self._reader.get_source(batch.pairs).corpus_name:
                _add_batch_counts(self.corpora[name], batch, keep_mask)
                drop_counts.append(self.corpora[name].dropped)
            for reason, totals in product(reasons[~keep_mask], drop_counts):
                totals[reason] += 1
        first_line = 1
        for name, corpus in self.corpora.items():
            corpus.first_line, corpus.spacing = first_line, self._reader.compute_spacing(name)
            first_line += corpus.kept
        return counts

    def _write_dropped_records(self, batch: Batch, reasons: NDArray[np.object_]) -> None:
        pairs, scores = batch.pairs, round_scores(combine_scores(batch.measures.adequacy))
        source, target = pairs.english, pairs.myanmar
        if self._reader.source_language == "my":
            source, target = target, source
        records = [
            format_dropped_record(
                self._reader.get_location(pairs.lines[index]),
                reasons[index],
                source[index],
                target[index],
                scores.item(index) if reasons[index] in ADEQUACY_REASONS else None,
            )
            for index in np.flatnonzero(reasons != ACCEPTED).tolist()
        ]
        self._append_bytes(self._corpus.dropped_path, b"".join(records))

    def _write_pairs(self, split: str, batch: Batch, keep_mask: NDArray[np.bool_]) -> None:
        factored = b"\n".join([*compress(batch.myanmar, keep_mask.tolist()), b""])
        self._append_bytes(
            self._corpus.get_tokens_path(split, "en"),
            b"\n".join([*compress(batch.english, keep_mask.tolist()), b""]),
        )
        self._append_bytes(self._corpus.get_tokens_path(split, "my"), factored)
        for factor in self._factors:
            self._append_bytes(
                self._corpus.get_factor_path(split, factor), extract_factor(factored, factor)
            )
        if self._has_english_factors:
            english = join_lines(compress(batch.pairs.english, keep_mask.tolist()))
            self._append_bytes(
                get_cased_tokens_path(self._corpus, split),
                tokenize_decoded(english, lower=False).encode(),
            )

    def _append_bytes(self, path: Path, content: bytes) -> None:
        with path.open("ab") as stream:
            stream.write(content)
