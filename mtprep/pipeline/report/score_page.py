"""The report of `mtprep score`."""

from collections.abc import Sequence

from mtprep.files import StrPath
from mtprep.pipeline.report.analysis import Comparison, build_analysis_tables
from mtprep.pipeline.report.page import write_page
from mtprep.pipeline.report.sentences import build_sentence_listing
from mtprep.pipeline.scores.results import SystemScores, build_score_table


def write_score_report(
    path: StrPath, scores: Sequence[SystemScores], comparison: Comparison
) -> None:
    """Write the table of `scores`, and the analysis of `comparison`, to the HTML file `path`."""
    tables = [build_score_table(scores), *build_analysis_tables(comparison)]
    sentences = build_sentence_listing(comparison.systems, comparison.references, comparison.source)
    write_page(path, "mtprep score", tables, listings={"Sentences": sentences})
