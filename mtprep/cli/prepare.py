"""`mtprep prepare`: raw parallel text to a cleaned, factored corpus."""

from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.options import Decorator
from mtprep.cli.parallel import CorpusCommand, parallel_options, read_options
from mtprep.pipeline.prepare.settings import CHOICES, PrepareSettings


def _create_filter_flag(name: str, help_text: str) -> Decorator:
    default = getattr(PrepareSettings, f"drop_{name.replace('-', '_')}")
    return click.option(f"--drop-{name}/--keep-{name}", default=default, help=help_text)


@click.command(cls=CorpusCommand)
@click.option("-o", "--output", required=True, type=click.Path(), help="Output directory.")
@options.force
@parallel_options
@click.option("--dev-size", default=0, help="Number of pairs to sample as a dev set.")
@click.option("--test-size", default=0, help="Number of pairs to sample as a test set.")
@click.option("--seed", default=0, help="Random seed of the dev and test samples.")
@click.option("--stem", is_flag=True, help="Add a third factor: word|POS|stem.")
@click.option(
    "--english-factors",
    is_flag=True,
    help="Also write English as word|POS|lemma. Requires the english extra.",
)
@click.option(
    "--case",
    type=click.Choice(CHOICES["case"]),
    default=PrepareSettings.case,
    help="Casing of the English tokens.",
)
@_create_filter_flag("wrong-script", "Drop untranslated and swapped pairs.")
@_create_filter_flag("untranslated", "Drop pairs whose sides are mostly copies of each other.")
@_create_filter_flag("garbled", "Drop mojibake, and shuffled or random characters.")
@_create_filter_flag("wrong-language", "Drop languages other than English and Burmese.")
@_create_filter_flag("shifted", "Drop stretches whose Myanmar belongs to other lines.")
@_create_filter_flag("misaligned", "Drop pairs whose sides are not translations of each other.")
@_create_filter_flag("truncated", "Drop pairs in which one side translates only part of the other.")
@_create_filter_flag("near-overlap", "Drop near copies of dev and test sentences.")
@_create_filter_flag("near-duplicates", "Drop pairs that nearly repeat an earlier one.")
@_create_filter_flag("overlap", "Drop training pairs with a side that is also in dev or test.")
@_create_filter_flag("duplicates", "Drop pairs that repeat an earlier pair on both sides.")
@options.process_jobs
@options.scheduler
@options.as_json
def prepare(
    output: str,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    **parameters: Any,
) -> None:
    """Tokenise, tag and clean parallel text into a factored corpus for Moses.

    The text is two files, or one FILE with both languages: TSV, CSV, JSON Lines, xlsx, Parquet,
    TMX, XLIFF or PO. Two SRT or VTT files are paired by time.
    Repeat --corpus to train on several corpora, and --test-set to hold out several test sets.
    """
    settings = read_options(parameters)
    from mtprep.pipeline.prepare.preparation import prepare

    summary = prepare(output=output, jobs=jobs, force=force, scheduler=scheduler, **settings)
    if as_json:
        options.echo_json(summary.as_json())
