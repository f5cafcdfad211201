"""`mtprep audit`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.cli.train import optimizer_options

if TYPE_CHECKING:
    from mtprep.tagging.evaluation.audit import Audit


def _format_audit(result: Audit, top: int, location_count: int) -> Iterator[str]:
    joint = "" if result.joint_f1 is None else f", joint F {result.joint_f1:.4f}"
    yield (
        f"{result.sentences:,} sentences, {result.words:,} words, {result.folds} folds: "
        f"token F {result.token_f1:.4f}{joint}"
    )
    yield f"{result.disagreements:,} disagreements in {len(result.patterns):,} patterns"
    for pattern in result.patterns[: top or None]:
        yield (
            f"\n{pattern.count:,} x  {pattern.labelled}  ->  {pattern.predicted}  "
            f"(in the corpus: {pattern.labelled_in_corpus:,} and {pattern.predicted_in_corpus:,})"
        )
        for location in pattern.places[: location_count or None]:
            context = f"{location.before} «{pattern.labelled}» {location.after}".strip()
            yield f"  {location.file}:{location.line}: {context}"


@click.command(cls=Command)
@click.argument("corpora", metavar="CORPUS...", nargs=-1, type=click.Path(allow_dash=True))
@click.option("--folds", default=8, help="Number of cross-validation folds.")
@click.option(
    "--rank",
    type=click.Choice(["frequency", "odds"]),
    default="frequency",
    help="Sort patterns by their count, or by how often the corpus agrees with the model.",
)
@click.option(
    "--top", type=click.IntRange(min=0), default=50, help="Number of patterns to show; 0 for all."
)
@click.option(
    "--places",
    "location_count",
    type=click.IntRange(min=0),
    default=3,
    help="Number of locations to show per pattern; 0 for all.",
)
@options.layer
@options.column
@optimizer_options
@options.jobs
@options.as_json
def audit(
    corpora: tuple[str, ...], top: int, location_count: int, as_json: bool, **settings: Any
) -> None:
    """Find likely labelling errors in an annotated corpus, by cross-validation.

    Each pattern is printed as COUNT x CORPUS LABELS -> PREDICTED LABELS. --json gives every
    pattern and location.
    """
    from mtprep.tagging.evaluation.audit import audit

    result = audit(corpora or "-", **settings)
    if as_json:
        options.echo_json(asdict(result))
    else:
        click.echo("\n".join(_format_audit(result, top, location_count)))
