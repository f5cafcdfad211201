"""A run's report: its scores, its training curves, its translations and some dropped pairs."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from mtprep.corpus.prepared import PreparedCorpus
from mtprep.files.reading import read_lines
from mtprep.pipeline.report.adequacy import (
    build_histogram_table,
    build_threshold_table,
    format_location,
)
from mtprep.pipeline.report.analysis import Comparison, build_analysis_tables
from mtprep.pipeline.report.charts import LineChart, build_line_chart
from mtprep.pipeline.report.page import write_page
from mtprep.pipeline.report.run_tables import add_test_name, build_result_tables, build_setup_tables
from mtprep.pipeline.report.sentences import build_sentence_listing
from mtprep.pipeline.report.taggers import build_curve_charts
from mtprep.pipeline.scores.run_scores import RunScores
from mtprep.pipeline.scores.tables import Table

_MAX_EXAMPLES_PER_REASON = 3
_MAX_RECORDS_READ = 100_000
_MAX_EXAMPLE_LENGTH = 200


def _build_dropped_examples_table(dropped_path: Path) -> Table:
    rows_by_reason: dict[str, list[list[str]]] = {}
    for record in map(json.loads, islice(read_lines(dropped_path), _MAX_RECORDS_READ)):
        reason_rows = rows_by_reason.setdefault(record["reason"], [])
        if len(reason_rows) < _MAX_EXAMPLES_PER_REASON:
            sides = (record[side][:_MAX_EXAMPLE_LENGTH] for side in ("source", "target"))
            reason_rows.append([record["reason"], format_location(record), *sides])
    header = ["dropped as", "line", "source", "target"]
    rows = list(chain.from_iterable(rows_by_reason.values()))
    return Table("Examples of dropped pairs", header, rows, is_text=True)


def _build_training_charts(scores: RunScores) -> Iterator[LineChart]:
    tuning = {
        f"{system.name}, seed {run.seed}": run.curve
        for system in scores.phrase_based
        for run in system.runs
    }
    neural = {system.name: system.curve for system in scores.neural}
    pretraining = {encoder.name: encoder.held_out_loss for encoder in scores.encoders}
    for title, x_title, x_start, curves in (
        ("Tuning: dev BLEU", "round", 0, tuning),
        ("Neural training: dev accuracy", "epoch", 1, neural),
        ("Pre-training: held-out loss", "twentieths", 1, pretraining),
    ):
        series = {name: list(enumerate(curve, x_start)) for name, curve in curves.items() if curve}
        if series:
            yield build_line_chart(title, x_title, series, is_logarithmic=False)
    yield from build_curve_charts(scores.curve_points)


def write_run_report(
    path: Path,
    title: str,
    scores: RunScores,
    comparisons: Mapping[str | None, Comparison],
    corpus: PreparedCorpus,
) -> None:
    """Write the HTML file `path`: the results in `scores` first, then the corpus and the models.

    comparisons: the scored translations, by the name of the test set.
    corpus: the prepared corpus, which is read only if the run has one.
    """
    tables, listings = build_result_tables(scores), {}
    for test_name, comparison in comparisons.items():
        tables += [
            table._replace(title=add_test_name(table.title, test_name))
            for table in build_analysis_tables(comparison)
        ]
        listings[add_test_name("Sentences", test_name)] = build_sentence_listing(
            comparison.systems, comparison.references, comparison.source
        )
    tables += build_setup_tables(scores)
    if scores.corpus and (examples := _build_dropped_examples_table(corpus.dropped_path)).rows:
        tables.append(examples)
    if scores.corpus and (adequacy := corpus.adequacy):
        tables += [build_histogram_table(adequacy), build_threshold_table(adequacy)]
    write_page(path, title, tables, list(_build_training_charts(scores)), listings)
