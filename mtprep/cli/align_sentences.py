"""`mtprep align-sentences`."""

from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command

_PATH = click.Path(allow_dash=True)


@click.command("align-sentences", cls=Command)
@click.argument("first", metavar="FILE", type=_PATH)
@click.argument("second", metavar="FILE", type=_PATH)
@options.output_file
@click.option(
    "--unaligned", type=_PATH, help="List the sentences that are in no pair here, as JSON Lines."
)
@options.zawgyi
@options.force
def align_sentences(**parameters: Any) -> None:
    """Pair the sentences of an English and a Myanmar document, given in either order.

    The output is TSV that `prepare` reads: English, Myanmar, and the probability of the pair.
    A document's lines may be paragraphs, sentences or hard-wrapped.
    """
    from mtprep.sentence_alignment.files import align_sentence_files

    align_sentence_files(**parameters)
