"""`mtprep convert`."""

from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.corpus.annotated.notations import READABLE_NOTATIONS, WRITABLE_NOTATIONS


@click.command(cls=Command)
@options.input_file
@options.output_file
@options.force
@click.option(
    "-t", "--to", required=True, type=click.Choice(WRITABLE_NOTATIONS), help="Notation to write."
)
@click.option(
    "--from",
    "notation",
    type=click.Choice(READABLE_NOTATIONS),
    show_default="detected",
    help="Notation to read.",
)
@options.tagset
@options.layer
@options.column
def convert(file: str, output: str, **settings: Any) -> None:
    """Rewrite a tagged corpus in another notation or tag set."""
    from mtprep.corpus.annotated.conversion import convert

    convert(file, output, **settings)
