"""`mtprep subword`: learn subwords that keep syllables whole, and split or join text with them."""

import logging
from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Group
from mtprep.nmt.subwords.settings import ALGORITHMS, INPUTS, SubwordSettings

size = click.option(
    "--size", "--vocab-size", default=SubwordSettings.size, help="Maximum vocabulary size."
)
algorithm = click.option(
    "--algorithm",
    type=click.Choice(ALGORITHMS),
    default=SubwordSettings.algorithm,
    help="Subword algorithm.",
)
_factored = click.option(
    "--factored/--plain",
    default=None,
    show_default="detected",
    help="Whether the tokens are word|POS.",
)


@click.group(cls=Group)
def subword() -> None:
    """Learn and apply sentencepiece subwords that keep syllables whole."""


@subword.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True))
@click.option("-o", "--output", required=True, type=click.Path(), help="Model to write.")
@options.force
@size
@algorithm
@click.option(
    "--input",
    type=click.Choice(INPUTS),
    default=SubwordSettings.input,
    help="Form of the input: raw, spaced by syllable, or tokenised.",
)
@_factored
@options.zawgyi
def train(
    files: tuple[str, ...],
    output: str,
    force: bool,
    factored: bool | None,
    zawgyi: bool | None,
    **parameters: Any,
) -> None:
    """Learn one model from FILES, in any mix of Myanmar and English."""
    from mtprep.nmt.subwords.model import train_subwords, validate_model_path
    from mtprep.text.streaming.content_types import ContentType
    from mtprep.text.streaming.outputs import validate_model_output

    settings, files = SubwordSettings(**parameters), files or ("-",)
    validate_model_path(output)
    validate_model_output(output, files, ContentType.SUBWORD_MODEL, force)
    model = train_subwords(files, settings, factored=factored, zawgyi=zawgyi)
    model.save(output, force=force)
    reason = ", which is all that the text has" if len(model) < settings.size else ""
    logging.getLogger(__name__).info("Learnt %s pieces%s.", f"{len(model):,}", reason)


@subword.command()
@options.input_file
@click.option("-m", "--model", required=True, type=click.Path(), help="Subword model to use.")
@click.option(
    "--spell",
    is_flag=True,
    help="Spell out syllables that the vocabulary lacks, so that no piece is unknown.",
)
@click.option(
    "--dropout",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Above 0, sample the pieces: BPE-dropout, or unigram sampling. 0.1 is usual.",
)
@click.option("--seed", default=0, help="Random seed of the sampling.")
@_factored
@options.zawgyi
@options.output_file
@options.force
@options.jobs
def encode(file: str, model: str, output: str, **settings: Any) -> None:
    """Normalise FILE and split it into pieces, each with any factors of its word."""
    from mtprep.files.writing import validate_no_input_overwrite
    from mtprep.nmt.subwords.files import encode_subwords
    from mtprep.nmt.subwords.model import load_subwords

    validate_no_input_overwrite([output], [model])
    encode_subwords(load_subwords(model), file, output, **settings)


@subword.command()
@options.input_file
@click.option(
    "-m",
    "--model",
    type=click.Path(),
    help="Subword model. It is only validated: decoding needs none.",
)
@options.output_file
@options.force
def decode(file: str, model: str | None, output: str, force: bool) -> None:
    """Join the pieces in FILE into text again."""
    from mtprep.files.writing import validate_no_input_overwrite
    from mtprep.nmt.subwords.files import decode_subwords
    from mtprep.nmt.subwords.storage import read_model_file

    if model is not None:
        validate_no_input_overwrite([output], [model])
        read_model_file(model)
    decode_subwords(file, output, force=force)
