"""From raw parallel text to a cleaned, factored corpus that Moses can train on.

For each split (train, dev, test or test-NAME) the directory gets SPLIT.en, SPLIT.my (word|POS),
SPLIT.word.my and SPLIT.pos.my. Dev and test also get the untokenised SPLIT.text.en and
SPLIT.text.my. With stems, SPLIT.my is word|POS|stem, and there is a SPLIT.stem.my. English
factors add SPLIT.factored.en (word|POS|lemma), SPLIT.pos.en and SPLIT.lemma.en.
"""

import json
import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mtprep.corpus.parallel import ParallelInput, list_paths
from mtprep.corpus.prepared import PreparedCorpus
from mtprep.corpus.splits import sort_splits
from mtprep.errors import MtprepError
from mtprep.files import StrPath, compute_file_digest, get_display_name
from mtprep.languages import OTHER_LANGUAGE
from mtprep.pipeline.prepare.adequacy import score_corpora, skip_scoring
from mtprep.pipeline.prepare.batches import (
    create_filter_chain,
    create_preprocessor,
    preprocess_batches,
)
from mtprep.pipeline.prepare.corpora import CorpusInput
from mtprep.pipeline.prepare.directory import replace_corpus
from mtprep.pipeline.prepare.english_factors import write_english_factors
from mtprep.pipeline.prepare.settings import PrepareSettings
from mtprep.pipeline.prepare.sources import SourceReader, list_sources
from mtprep.pipeline.prepare.splitting import split_corpus
from mtprep.pipeline.prepare.summary import PrepareSummary, format_drop_counts, list_output_files
from mtprep.pipeline.prepare.truecasing import truecase_corpus
from mtprep.pipeline.prepare.writer import CorpusWriter
from mtprep.text.english.spacy_pipeline import require_spacy

__all__ = ["PrepareSettings", "PrepareSummary", "prepare"]


def prepare(
    train: CorpusInput,
    output: StrPath,
    *,
    dev: ParallelInput | None = None,
    test: CorpusInput | None = None,
    settings: PrepareSettings | None = None,
    jobs: int | None = None,
    shards: Sequence[ParallelInput] = (),
    scheduler: str | None = None,
    force: bool = False,
    allow_empty: bool = False,
) -> PrepareSummary:
    """Write a cleaned, factored corpus into the directory `output`, and return its summary.

    `output` changes only if the run succeeds, and only files of an earlier run are replaced.

    train, dev, test: each is one table, (source, target) files, or an object such as a DataFrame.
        Several training corpora or test sets are a list of `Corpus`.
    settings: the preprocessing and filter options.
    jobs: the number of worker processes, or None for the default.
    shards: additional training text.
    scheduler: the address of a Dask cluster to run on.
    force: also replace outputs that were edited, and other files that have an output's name.
    allow_empty: do not raise MtprepError if every training pair is dropped.
    """
    settings = settings or PrepareSettings()
    if settings.english_factors:
        require_spacy("tagging English")
    sources = list_sources(train, dev, test, shards, settings)
    input_files = [path for source in sources for path in list_paths(source.text)]
    splits = settings.list_output_splits(source.split for source in sources)
    with replace_corpus(
        output, list_output_files(splits, settings), input_files, force
    ) as staging_directory:
        summary = _write_corpus(staging_directory, SourceReader(sources), settings, jobs, scheduler)
        if not (summary.parts["train"].kept or allow_empty):
            raise MtprepError(
                f"all {summary.parts['train'].read:,} training pairs were dropped: "
                f"{format_drop_counts(summary.dropped)}. `mtprep check` lists their lines",
                get_display_name(input_files[0]),
            )
    logging.getLogger(__name__).info("%s", summary)
    return summary


def _write_corpus(
    staging_directory: Path,
    reader: SourceReader,
    settings: PrepareSettings,
    jobs: int | None,
    scheduler: str | None,
) -> PrepareSummary:
    """Write the sources of `reader` into `staging_directory`."""
    preprocess = partial(
        preprocess_batches,
        preprocessor=create_preprocessor(settings),
        jobs=jobs,
        scheduler=scheduler,
        spacings=[source.settings.tagger_spacing for source in reader.sources],
    )
    splits = {
        source.split: skip_scoring(reader.read_split(source.split))
        for source in reader.sources
        if source.split != "train"
    }
    filters = create_filter_chain(settings)
    writer = CorpusWriter(staging_directory, filters, settings, reader)
    train = score_corpora(reader.read_split("train"), reader, jobs)
    counts = {
        split_name: writer.write_held_out(split_name, preprocess(pairs))
        for split_name, pairs in splits.items()
    }
    if settings.held_out_sizes:
        splits = split_corpus(
            train, settings.held_out_sizes, settings.seed, filters, preprocess, staging_directory
        )
        train = splits.pop("train")
        counts |= {
            split_name: writer.write_held_out(split_name, preprocess(pairs))
            for split_name, pairs in splits.items()
        }
    counts["train"] = writer.write_training(preprocess(train))
    reader.unaligned.append_records(PreparedCorpus(staging_directory).dropped_path)
    counts = {split_name: counts[split_name] for split_name in sort_splits(counts)}
    if settings.case == "truecase":
        truecase_corpus(staging_directory, list(counts), jobs)
    if settings.english_factors:
        is_lowercased = settings.case == "lower"
        write_english_factors(staging_directory, list(counts), is_lowercased, jobs, scheduler)
    files = {
        name: compute_file_digest(staging_directory / name)
        for name in list_output_files(counts, settings)
    }
    summary = PrepareSummary(
        reader.source_language,
        OTHER_LANGUAGE[reader.source_language],
        settings,
        counts,
        writer.dropped,
        files,
        reader.compute_spacing(),
        writer.corpora,
        writer.scores.build_json() if settings.has_adequacy_filters else None,
    )
    PreparedCorpus(staging_directory).summary_path.write_bytes(
        json.dumps(summary.as_json(), indent=2).encode() + b"\n"
    )
    return summary
