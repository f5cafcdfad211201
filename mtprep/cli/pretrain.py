"""`mtprep pretrain`."""

from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.cli.options import Decorator
from mtprep.tagging.pretraining.settings import PretrainSettings


def _create_setting_option(name: str, help: str) -> Decorator:
    default = getattr(PretrainSettings, name.replace("-", "_"))
    return click.option(f"--{name}", default=default, help=help)


@click.command(cls=Command)
@click.argument("texts", metavar="FILE...", nargs=-1, type=click.Path(allow_dash=True))
@click.option("-o", "--output", required=True, type=click.Path(), help="New output directory.")
@click.option(
    "--corpus",
    "corpora",
    multiple=True,
    type=click.Path(),
    help="An annotated corpus, of which only the text is used. Repeat for several.",
)
@options.tagger_model
@options.ignore_spaces
@_create_setting_option("layers", "Number of Transformer layers.")
@_create_setting_option("hidden", "Size of the hidden states.")
@_create_setting_option("heads", "Number of attention heads.")
@_create_setting_option("pieces", "Maximum vocabulary size of the byte-level BPE.")
@_create_setting_option("length", "Sequence length, in pieces.")
@_create_setting_option("batch-size", "Number of sequences per step and process.")
@_create_setting_option("steps", "Number of optimiser steps.")
@_create_setting_option("learning-rate", "Peak learning rate.")
@_create_setting_option("dropout", "Dropout rate of the Transformer.")
@_create_setting_option("seed", "Random seed of the initial weights, the data order and the masks.")
@click.option(
    "--processes",
    type=click.IntRange(1, 64),
    show_default="one for each GPU",
    help="Number of training processes.",
)
@options.jobs
def pretrain(texts: tuple[str, ...], output: str, model: str | None, **parameters: Any) -> None:
    """Pre-train a MyanBERTa encoder on raw Myanmar text.

    The defaults are the paper's, and take days on a GPU. Run the same command again to resume.
    """
    if not texts and not parameters["corpora"]:
        raise click.UsageError("Give a FILE to pre-train on.")
    from mtprep.tagging.pretraining.trainer import pretrain
    from mtprep.tagging.tagger import load_tagger

    pretrain(texts, output, tagger=load_tagger(model), **parameters)
