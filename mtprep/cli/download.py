"""`mtprep download`."""

import click

from mtprep.cli.command import Command
from mtprep.corpus.datasets.catalog import CORPORA, DEFAULT_MIRROR


@click.command(cls=Command)
@click.argument("name", required=False, type=click.Choice(CORPORA))
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False),
    show_default="$MTPREP_DATA, or data",
    help="Directory in which to create the corpus directory.",
)
@click.option(
    "--mirror",
    metavar="URL",
    default=DEFAULT_MIRROR,
    help="Base URL of a server with GitHub's paths.",
)
def download(name: str | None, output: str | None, mirror: str) -> None:
    """Download a public corpus, or with no name list those that can be."""
    if name is None:
        for corpus_name, corpus in CORPORA.items():
            click.echo(f"{corpus_name:9}{corpus.content}. Licence: {corpus.license}")
        return
    from mtprep.corpus.datasets.download import download

    click.echo(download(name, output, mirror=mirror))
