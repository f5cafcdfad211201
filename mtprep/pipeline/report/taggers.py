"""The tables and learning curves of a run's taggers."""

from collections import defaultdict
from collections.abc import Iterator

from mtprep.pipeline.report.charts import LineChart, build_line_chart
from mtprep.pipeline.scores.run_scores import (
    F_SCORE_LABELS,
    CurvePoint,
    EncoderScores,
    TaggerScores,
)
from mtprep.pipeline.scores.tables import Table


def _format_optional_score(score: float | None) -> str:
    return "" if score is None else f"{score:.4f}"


def _format_f_score_cells(tagger: TaggerScores, key: str) -> list[str]:
    """Return the F score `key` with its interval, and the published score with the difference."""
    if (score := tagger.f_scores.get(key)) is None:
        return ["", ""]
    low, high = tagger.evaluation.intervals[key]
    published = tagger.published.get(key)
    comparison = "" if published is None else f"{published:.3f} ({score - published:+.4f})"
    return [f"{score:.4f} [{low:.4f}, {high:.4f}]", comparison]


def _remove_empty_columns(table: Table) -> Table:
    columns = [index for index in range(len(table.header)) if any(row[index] for row in table.rows)]
    header, *rows = ([row[index] for index in columns] for row in (table.header, *table.rows))
    return table._replace(header=header, rows=rows)


def build_tagger_table(taggers: list[TaggerScores]) -> Table:
    """Return one row per entry of `taggers`, without the columns that are empty in every row."""
    header = ["tagger"]
    for label in F_SCORE_LABELS.values():
        header += [label, "published"]
    header += ["unseen recall", "single models"]
    rows = []
    for tagger in taggers:
        row = [tagger.name]
        for key in F_SCORE_LABELS:
            row += _format_f_score_cells(tagger, key)
        row.append(_format_optional_score(tagger.evaluation.unseen_token_recall))
        members = tagger.single_models
        row.append(f"{members.worst:.4f} to {members.best:.4f}" if members else "")
        rows.append(row)
    notes = ["In square brackets: the 95% interval."]
    if any(tagger.published for tagger in taggers):
        notes.append("In round brackets: ours minus the published figure.")
    return _remove_empty_columns(Table("Taggers", header, rows, notes))


def build_encoder_table(encoders: list[EncoderScores]) -> Table:
    """Return the text size, step count and minimum held-out loss of each of `encoders`."""
    rows = [
        [
            encoder.name,
            f"{encoder.pieces_of_text:,}",
            f"{encoder.step_count:,}",
            f"{min(encoder.held_out_loss):.3f}",
        ]
        for encoder in encoders
    ]
    return Table("Pre-training", ["encoder", "pieces of text", "steps", "held-out loss"], rows)


def build_curve_table(points: list[CurvePoint]) -> Table:
    """Return one row per curve and F score. Each curve's `points` are in decreasing data size."""
    curves = defaultdict(list)
    for point in points:
        curves[point.name].append(point)
    max_point_count = max(map(len, curves.values()), default=0)
    rows = []
    for name, curve in curves.items():
        for key, label in F_SCORE_LABELS.items():
            cells = [_format_optional_score(point.f_scores.get(key)) for point in curve]
            cells += [""] * (max_point_count - len(curve))
            if any(cells):
                rows.append([name, label, *cells[::-1]])
    fractions = [f"1/{2**halvings}" if halvings else "all" for halvings in range(max_point_count)]
    note = "Scores by the share of the training sentences."
    return Table("Learning curves", ["tagger", "score", *fractions[::-1]], rows, [note])


def build_curve_charts(points: list[CurvePoint]) -> Iterator[LineChart]:
    """Yield a chart of `points` for each recipe table, test set and F score."""
    series_by_title: defaultdict[str, dict[str, list[tuple[int, float]]]] = defaultdict(dict)
    for point in points:
        for key, label in F_SCORE_LABELS.items():
            if (score := point.f_scores.get(key)) is not None:
                series = series_by_title[f"{point.table_name}: {label} on {point.test}"]
                series.setdefault(point.tagger, []).append((point.training_sentences, score))
    for title, series in series_by_title.items():
        yield build_line_chart(title, "training sentences", series)
