"""`mtprep init`."""

from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command


@click.command(cls=Command)
@click.argument("files", metavar="[FILE [FILE]]", nargs=-1, type=click.Path())
@click.option("--source", type=click.Path(), help="Source side of the parallel text.")
@click.option("--target", type=click.Path(), help="Target side of the parallel text.")
@options.output_file
@options.force
def init(files: tuple[str, ...], source: str | None, target: str | None, **parameters: Any) -> None:
    """Write a commented recipe for your own parallel text, ready for `mtprep run`.

    The text is two files, or one FILE with both languages. With none, the recipe has
    placeholders for them.
    """
    paths = [*files, *filter(None, [source, target])]
    if len(paths) > 2 or (source is None) != (target is None):
        raise click.UsageError("Give one FILE with both languages, or --source and --target.")
    from mtprep.pipeline.recipe.template import write_recipe

    write_recipe(paths, **parameters)
