"""`mtprep smt`: single stages of a phrase-based system, and moving one to or from Moses."""

from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Group
from mtprep.smt.settings import REORDERINGS, TUNERS, TableSettings, TuningSettings

_output_directory = click.option(
    "-o", "--output", required=True, metavar="DIR", help="New or empty output directory."
)
_seed = click.option("--seed", default=0, type=click.IntRange(min=0), help="Random seed.")
_source = click.argument("source", type=click.Path(allow_dash=True))
_target = click.argument("target", type=click.Path(allow_dash=True))


@click.group(cls=Group)
def smt() -> None:
    """Align, extract phrases, tune, and exchange models with Moses.

    `mtprep run` trains a whole system from raw text.
    """


@smt.command()
@_source
@_target
@options.output_file
@options.force
@_seed
@options.jobs
def align(source: str, target: str, output: str, force: bool, seed: int, jobs: int | None) -> None:
    """Align the words of two tokenised files, in both directions, by grow-diag-final-and."""
    from mtprep.pipeline.smt_stages import align

    align(source, target, output, seed=seed, jobs=jobs, force=force)


@smt.command()
@_source
@_target
@click.argument("links", type=click.Path(allow_dash=True))
@_output_directory
@click.option(
    "--max-phrase-length",
    default=TableSettings.max_phrase_length,
    help="Maximum phrase length, in words.",
)
@click.option(
    "--smoothing/--no-smoothing",
    default=TableSettings.smoothing,
    help="Smooth the phrase and orientation probabilities. Moses does not.",
)
@click.option(
    "--reordering",
    type=click.Choice(REORDERINGS),
    default=TableSettings.reordering,
    help="Lexicalised reordering model.",
)
def extract(source: str, target: str, links: str, output: str, **settings: Any) -> None:
    """Write Moses's phrase table and reordering table for an aligned corpus."""
    from mtprep.pipeline.smt_stages import extract_phrases

    extract_phrases(source, target, links, output, TableSettings(**settings))


@smt.command()
@options.translation_model
@click.option(
    "--source", required=True, type=click.Path(), help="Source side of the dev set, as raw text."
)
@click.option(
    "-r", "--ref", required=True, type=click.Path(), help="Reference translation of the dev set."
)
@_output_directory
@options.unit
@click.option(
    "--method", type=click.Choice(TUNERS), default=TuningSettings.method, help="Tuning algorithm."
)
@click.option("--rounds", default=TuningSettings.rounds, help="Number of tuning rounds.")
@click.option("--n-best", default=TuningSettings.n_best, help="Size of the n-best lists.")
@click.option(
    "--pop-limit", default=TuningSettings.pop_limit, help="Cube pruning pop limit during tuning."
)
@_seed
@options.zawgyi
@options.jobs
def tune(
    model: str,
    source: str,
    ref: str,
    output: str,
    unit: str,
    seed: int,
    zawgyi: bool | None,
    jobs: int | None,
    **parameters: Any,
) -> None:
    """Write a copy of a system with the weights that give the best BLEU on a dev set."""
    settings = TuningSettings(**parameters)
    from mtprep.pipeline.smt_stages import tune_translator
    from mtprep.translation.loading import load_phrase_based_translator

    curve = tune_translator(
        load_phrase_based_translator(model),
        source,
        ref,
        output,
        unit=unit,
        settings=settings,
        seed=seed,
        zawgyi=zawgyi,
        jobs=jobs,
    )
    click.echo(f"Dev BLEU: {curve[0]:.2f} before tuning, {max(curve):.2f} after.")


@smt.command()
@options.translation_model
@_output_directory
@click.option(
    "--drop-order-model", is_flag=True, help="Omit the word order model, which Moses cannot run."
)
@options.jobs
def export(model: str, output: str, drop_order_model: bool, jobs: int | None) -> None:
    """Write a system as a directory that `moses -f moses.ini` can run."""
    from mtprep.pipeline.smt_stages import export_moses
    from mtprep.translation.loading import load_phrase_based_translator

    export_moses(
        load_phrase_based_translator(model), output, drop_order_model=drop_order_model, jobs=jobs
    )


@smt.command(name="import")
@options.translation_model
@_output_directory
def import_(model: str, output: str) -> None:
    """Convert a Moses model to mtprep's binary format, which loads faster."""
    from mtprep.pipeline.smt_stages import save_translator
    from mtprep.translation.loading import load_phrase_based_translator

    save_translator(load_phrase_based_translator(model), output)
