"""The entry point of `check`. It reads text as `prepare` does, and writes no files."""

from collections.abc import Iterator, Sequence
from functools import partial

from mtprep.corpus.parallel import ParallelInput, Row
from mtprep.corpus.parallel.pairs import read_rows
from mtprep.corpus.splits import sort_splits
from mtprep.files.reading import UnequalLengthsError
from mtprep.pipeline.check.counts import SplitStatistics
from mtprep.pipeline.check.findings import Json
from mtprep.pipeline.prepare.adequacy import score_corpora
from mtprep.pipeline.prepare.batches import (
    create_filter_chain,
    create_preprocessor,
    preprocess_batches,
)
from mtprep.pipeline.prepare.corpora import CorpusInput
from mtprep.pipeline.prepare.settings import PrepareSettings
from mtprep.pipeline.prepare.sources import Source, SourceReader, list_sources


def _read_rows_until_length_mismatch(
    length_errors: dict[str, list[str]], source: Source
) -> Iterator[Row]:
    """Yield the rows of `source` until a file ends, and add any error to `length_errors`, by split.

    `prepare` rejects files of unequal length, but the report can show where they lose alignment.
    """
    try:
        yield from read_rows(source.text, source.settings.columns, allow_monolingual=True)
    except UnequalLengthsError as error:
        length_errors.setdefault(source.split, []).append(str(error))


def check(
    train: CorpusInput,
    *,
    dev: ParallelInput | None = None,
    test: CorpusInput | None = None,
    settings: PrepareSettings | None = None,
    jobs: int | None = None,
    shards: Sequence[ParallelInput] = (),
) -> Json:
    """Return the corpus report that `mtprep check --json` prints.

    train, dev, test: as for `prepare`, or one file of Myanmar text.
    settings, shards: as for `prepare`.
    jobs: the number of worker processes, or None for the default.
    """
    settings, length_errors = settings or PrepareSettings(), dict[str, list[str]]()
    sources = list_sources(train, dev, test, shards, settings)
    reader = SourceReader(sources, partial(_read_rows_until_length_mismatch, length_errors))
    preprocessor = create_preprocessor(settings)
    spacings = [source.settings.tagger_spacing for source in sources]
    splits = sort_splits(source.split for source in sources)
    statistics = {
        split: SplitStatistics(create_filter_chain(settings), reader, split) for split in splits
    }
    # As in `prepare`, the training split is last, so that its filters have the held-out pairs.
    for split in [*splits[1:], "train"]:
        batches = score_corpora(
            reader.read_split(split, statistics[split].add_text_findings), reader, jobs
        )
        for batch in preprocess_batches(batches, preprocessor, jobs, spacings=spacings):
            statistics[split].add_batch(batch)
            if split != "train":
                statistics["train"].filters.add_held_out_pairs(batch.measures)
    return {
        "parts": {
            split: {
                "unequal_lengths": "; ".join(length_errors.get(split, ())) or None,
                **statistics[split].build_report(
                    preprocessor.tagger, None if split == "train" else statistics["train"]
                ),
            }
            for split in splits
        }
    }
