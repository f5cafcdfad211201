"""Corpus-level scores of translations, with confidence intervals and significance tests."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import version

import numpy as np

from mtprep import __version__
from mtprep.concurrency.threads import map_ordered
from mtprep.errors import MtprepError
from mtprep.files import StrPath
from mtprep.metrics.base import Floats, Metric
from mtprep.metrics.bleu import Bleu
from mtprep.metrics.chrf import Chrf
from mtprep.metrics.ribes import Ribes
from mtprep.metrics.significance import compute_confidence_intervals, compute_p_value
from mtprep.metrics.ter import Ter
from mtprep.pipeline.scores.documents import Document, read_documents
from mtprep.pipeline.scores.forms import validate_forms
from mtprep.pipeline.scores.results import SystemScores
from mtprep.pipeline.scores.settings import METRIC_LABELS, ScoreSettings
from mtprep.pipeline.scores.units import STANDARD_UNIT, restore_lines, select_unit
from mtprep.progress import track_progress

METRICS: dict[str, Metric] = {"bleu": Bleu(), "chrf": Chrf(), "ribes": Ribes(), "ter": Ter()}
SENTENCE_BATCH_SIZE = 500
# sacrebleu's standard chrF++ and TER take untokenised text, so they skip the 13a tokeniser.
_UNTOKENIZED_METRICS = ("chrf", "ter")
_get_package_version = cache(version)


def _validate_line_lengths(metric_name: str, documents: Iterable[Document]) -> None:
    if (max_length := METRICS[metric_name].max_tokens) is None:
        return
    for document in documents:
        for line_number, line in enumerate(document.lines, 1):
            if (length := len(line.split())) > max_length:
                message = (
                    f"has {length:,} units, and {METRIC_LABELS[metric_name]} takes at most "
                    f"{max_length:,}. Choose other metrics, or a longer unit"
                )
                raise MtprepError(message, document.name, line_number)


def _validate_sentence_counts(systems: Sequence[Document], references: Sequence[Document]) -> None:
    if not systems:
        raise MtprepError("scoring needs at least one system, got none")
    if not references:
        raise MtprepError("scoring needs at least one reference, got none")
    documents = [*systems, *references]
    if len({len(lines) for _, lines in documents}) > 1:
        sizes = ", ".join(f"{name} has {len(lines)}" for name, lines in documents)
        raise MtprepError(f"the numbers of sentences differ: {sizes}")


def _compute_sentence_statistics(
    metric_name: str, documents: Sequence[Document], system_count: int, jobs: int | None
) -> Floats:
    """Return sufficient statistics: float64 [system_count, sentence_count, statistic_count].

    `documents` holds `system_count` system outputs followed by the references.
    """
    sentence_count = len(documents[0].lines)

    def compute_batch(start: int) -> Floats:
        texts = [lines[start : start + SENTENCE_BATCH_SIZE] for _, lines in documents]
        return METRICS[metric_name].statistics(texts[:system_count], texts[system_count:])

    batches = []
    batch_starts = range(0, sentence_count, SENTENCE_BATCH_SIZE)
    with track_progress(METRIC_LABELS[metric_name], sentence_count, "sentence") as update_progress:
        for batch in map_ordered(compute_batch, batch_starts, jobs):
            batches.append(batch)
            update_progress(batch.shape[1])
    return np.concatenate(batches, axis=1)


def _tokenize_documents(
    systems: Sequence[Document], references: Sequence[Document], settings: ScoreSettings
) -> tuple[str, dict[str, list[Document]]]:
    """Return the unit's name, and for each metric its input: `systems`, then `references`."""
    documents = [
        document.convert_to_unicode(settings.zawgyi) for document in (*systems, *references)
    ]
    unit = select_unit(settings.unit, documents[len(systems) :])
    if unit.name != "none":
        validate_forms(documents[: len(systems)], documents[len(systems) :])
    tokenized = [Document(name, unit.tokenize_lines(lines)) for name, lines in documents]
    if unit.name != STANDARD_UNIT:
        return unit.name, dict.fromkeys(settings.metrics, tokenized)
    untokenized = [Document(name, restore_lines(lines)) for name, lines in documents]
    return unit.name, {
        metric_name: untokenized if metric_name in _UNTOKENIZED_METRICS else tokenized
        for metric_name in settings.metrics
    }


def compute_scores(
    systems: Sequence[Document],
    references: Sequence[Document],
    settings: ScoreSettings,
    jobs: int | None,
) -> list[SystemScores]:
    """Score each of `systems` against `references`, on `jobs` threads.

    Each system after the first is tested for a significant difference from the first.
    """
    _validate_sentence_counts(systems, references)
    unit_name, inputs = _tokenize_documents(systems, references, settings)
    for name, documents in inputs.items():
        _validate_line_lengths(name, documents)
    signature = (
        f"nrefs:{len(references)}|unit:{unit_name}|eff:yes|smooth:exp|seed:{settings.seed}"
        f"|sacrebleu:{_get_package_version('sacrebleu')}|mtprep:{__version__}"
    )
    results = [SystemScores(system.name, {}, {}, {}, signature) for system in systems]
    metric_statistics = [
        (METRICS[name], _compute_sentence_statistics(name, documents, len(systems), jobs))
        for name, documents in inputs.items()
    ]
    intervals = compute_confidence_intervals(metric_statistics, settings.seed)
    for name, (metric, statistics), bounds in zip(
        inputs, metric_statistics, intervals, strict=True
    ):
        for result, rows, (low, high) in zip(results, statistics, bounds, strict=True):
            result.scores[name] = float(metric.score(rows.sum(axis=0)))
            result.intervals[name] = float(low), float(high)
            if result is not results[0]:
                result.p_values[name] = compute_p_value(metric, statistics[0], rows, settings.seed)
    return results


def compute_file_scores(
    hypothesis_paths: Sequence[StrPath],
    reference_paths: Sequence[StrPath],
    settings: ScoreSettings,
    jobs: int | None,
) -> list[SystemScores]:
    """Like `compute_scores`, for the files `hypothesis_paths` and `reference_paths`."""
    documents = read_documents([*hypothesis_paths, *reference_paths])
    system_count = len(hypothesis_paths)
    return compute_scores(documents[:system_count], documents[system_count:], settings, jobs)
