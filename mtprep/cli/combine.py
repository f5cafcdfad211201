"""`mtprep combine`."""

import click

from mtprep.cli import options
from mtprep.cli.command import Command


@click.command(cls=Command)
@click.argument("models", metavar="MODEL MODEL...", nargs=-1, required=True, type=click.Path())
@options.new_model
@options.force
@click.option(
    "--dev",
    multiple=True,
    type=click.Path(allow_dash=True),
    show_default="equal weights",
    help="Held-out corpus on which to tune the models' weights.",
)
@click.option(
    "--share",
    "weights",
    multiple=True,
    type=float,
    help="Weight of a model, instead of --dev. Give one per model.",
)
@options.column
@options.jobs
def combine(
    models: tuple[str, ...],
    output: str,
    force: bool,
    dev: tuple[str, ...],
    weights: tuple[float, ...],
    column: str | None,
    jobs: int | None,
) -> None:
    """Combine taggers into one that adds their label scores. A MODEL may be 'default'."""
    from mtprep.corpus.annotated.loading import list_corpus_files
    from mtprep.tagging.tagger import load_tagger
    from mtprep.tagging.training.combining import combine_taggers
    from mtprep.text.streaming.content_types import ContentType
    from mtprep.text.streaming.outputs import validate_model_output

    paths = list(map(options.resolve_model_path, models))
    validate_model_output(output, [*paths, *list_corpus_files(dev)], ContentType.TAGGER, force)
    tagger = combine_taggers(list(map(load_tagger, paths)), dev, shares=weights, column=column)
    tagger.save(output, force=force)
