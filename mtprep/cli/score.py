"""`mtprep score`."""

from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.pipeline.scores.settings import METRIC_LABELS, ScoreSettings


@click.command(cls=Command)
@click.argument("hypotheses", metavar="[HYP]...", nargs=-1, type=click.Path(allow_dash=True))
@click.option(
    "-r",
    "--ref",
    "references",
    required=True,
    multiple=True,
    type=click.Path(allow_dash=True),
    help="Reference translation. Repeat the option for several.",
)
@options.unit
@click.option(
    "-m",
    "--metrics",
    metavar="LIST",
    default=[",".join(ScoreSettings.metrics)],
    multiple=True,
    help=f"Comma-separated metrics, from {','.join(METRIC_LABELS)}.",
)
@click.option(
    "--seed",
    default=ScoreSettings.seed,
    help="Random seed of the confidence intervals and p-values.",
)
@click.option("--report", type=click.Path(), help="Also write an HTML report to this file.")
@click.option(
    "--source", type=click.Path(allow_dash=True), help="Source text to show in the report."
)
@options.force
@options.zawgyi
@options.jobs
@options.as_json
def score(
    hypotheses: tuple[str, ...],
    references: tuple[str, ...],
    unit: str,
    metrics: tuple[str, ...],
    as_json: bool,
    **settings: Any,
) -> None:
    """Score translations with BLEU, chrF++, RIBES and TER.

    Each HYP is one system's output, one sentence per line; with none, standard input is read.
    Every system after the first is tested for a significant difference from the first.
    """
    from mtprep.pipeline.scores.results import build_score_table
    from mtprep.pipeline.scoring import score_files

    names = " ".join(metrics).lower().replace(",", " ").split()
    systems = score_files(hypotheses or "-", references, unit=unit, metrics=names, **settings)
    if as_json:
        options.echo_json({"systems": [system.as_json() for system in systems]})
    else:
        click.echo(build_score_table(systems).format_text())
