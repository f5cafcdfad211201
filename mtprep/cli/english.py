"""`mtprep english`: English text to Moses's tokens and back."""

import click

from mtprep.cli import options
from mtprep.cli.command import Group


@click.group(cls=Group)
def english() -> None:
    """Turn English into Moses's tokens, and back."""


@english.command()
@options.input_file
@options.output_file
@options.force
@click.option("--keep-case", is_flag=True, help="Do not lowercase.")
@click.option(
    "--truecaser",
    type=click.Path(),
    help="Truecase with this model, such as the truecase-model.en of `prepare --case truecase`.",
)
@click.option("--factors", is_flag=True, help="Write word|POS|lemma. Requires the english extra.")
def tokenize(
    file: str, output: str, force: bool, keep_case: bool, truecaser: str | None, factors: bool
) -> None:
    """Normalise punctuation, tokenise, lowercase and escape, as `prepare` does."""
    if keep_case and truecaser is not None:
        raise click.UsageError("Give --keep-case or --truecaser, not both.")
    from mtprep.text.english.files import tokenize_file

    tokenize_file(
        file, output, lower=not keep_case, truecaser_path=truecaser, factors=factors, force=force
    )


@english.command()
@options.input_file
@options.output_file
@options.force
@click.option("--keep-case", is_flag=True, help="Do not add capitals.")
def detokenize(file: str, output: str, force: bool, keep_case: bool) -> None:
    """Capitalise sentences and "I", unescape, and join tokens into text."""
    from mtprep.text.english.files import detokenize_file

    detokenize_file(file, output, capitalize=not keep_case, force=force)
