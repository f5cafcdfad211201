"""The record of a `prepare` run, and the names of the files that it writes."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from mtprep.corpus.prepared import DROPPED_FILE, FORMAT, FORMAT_VERSION, PreparedCorpus
from mtprep.pipeline.prepare.settings import PrepareSettings


def list_output_files(splits: Iterable[str], settings: PrepareSettings) -> list[str]:
    """Return the name of every file written for `splits` with `settings`, except the summary."""
    corpus = PreparedCorpus("")
    paths = []
    for split in splits:
        paths += corpus.list_split_paths(split, settings.factors)
        if settings.english_factors:
            paths += corpus.list_english_factor_paths(split)
    paths.append(corpus.dropped_path)
    if settings.case == "truecase":
        paths.append(corpus.truecaser_path)
    return [path.name for path in paths]


def format_drop_counts(counts: dict[str, int]) -> str:
    """Format the non-zero `counts`, by rejection reason, as a comma-separated list."""
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)


@dataclass
class SplitCounts:
    """The counts of one split. The field names are keys in the summary file.

    read, kept: the number of pairs before and after filtering.
    english_tokens, myanmar_tokens: the number of tokens after filtering.
    zawgyi: the number of lines converted from Zawgyi.
    """

    read: int = 0
    kept: int = 0
    english_tokens: int = 0
    myanmar_tokens: int = 0
    zawgyi: int = 0


@dataclass
class CorpusCounts(SplitCounts):
    """The counts of one named training corpus. The field names are keys in the summary file.

    first_line: the line of the training files, from 1, at which its `kept` lines start.
    spacing: the spacing of most of its text.
    dropped: the number of its pairs that were dropped for each reason.
    """

    first_line: int = 1
    spacing: str = "boundary"
    dropped: dict[str, int] = field(default_factory=dict)


def _format_outcome(counts: SplitCounts, dropped: dict[str, int]) -> str:
    reasons = format_drop_counts(dropped)
    return f"kept {counts.kept:,} of {counts.read:,}" + (f"; dropped {reasons}" if reasons else "")


@dataclass(frozen=True)
class PrepareSummary:
    """The result of `prepare`.

    parts: the counts of "train", and of any "dev", "test" and "test-NAME".
    dropped: how many training pairs were dropped for each reason.
    files: the SHA-256 of each file written, by file name. The summary is not listed.
    spacing: the spacing of most of the training text, which is never "auto".
    corpora: the counts of each named training corpus, in the order of the training files.
    adequacy: the distribution of the training pairs' scores, if they were scored.
    """

    source_language: str
    target_language: str
    settings: PrepareSettings
    parts: dict[str, SplitCounts]
    dropped: dict[str, int]
    files: dict[str, str]
    spacing: str
    corpora: dict[str, CorpusCounts] = field(default_factory=dict)
    adequacy: dict[str, Any] | None = None

    def as_json(self) -> dict[str, Any]:
        """Return the content of the summary file."""
        content = {"format": FORMAT, "version": FORMAT_VERSION, **asdict(self)}
        if not self.corpora:
            del content["corpora"]
        return content

    def __str__(self) -> str:
        train = self.parts["train"]
        message = f"Kept {train.kept:,} of {train.read:,} training pairs."
        if reasons := format_drop_counts(self.dropped):
            message += f" Dropped, and listed in {DROPPED_FILE}: {reasons}."
        for name, counts in self.corpora.items():
            message += f"\n  {name}: {_format_outcome(counts, counts.dropped)}"
        return message
