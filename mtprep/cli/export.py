"""`mtprep export`: a prepared corpus for other neural toolkits, and their output back to text."""

from typing import Any

import click
from click.core import ParameterSource

from mtprep.cli import options, subword
from mtprep.cli.command import Group
from mtprep.languages import LANGUAGES
from mtprep.nmt.exports import TOOLKITS
from mtprep.nmt.subwords.settings import SubwordSettings

_export_options = options.combine_options(
    click.argument("corpus", type=click.Path()),
    click.option(
        "-o", "--output", required=True, type=click.Path(), help="New directory to write."
    ),
    click.option(
        "--source-language",
        type=click.Choice(LANGUAGES),
        show_default="the corpus's",
        help="Language to translate from.",
    ),
    click.option(
        "--factors",
        type=click.Choice(["pos", "stem", "pos,stem", "none"]),
        default="pos",
        help="Factors of each Myanmar token.",
    ),
    click.option(
        "--english-factors",
        type=click.Choice(["pos", "lemma", "pos,lemma", "none"]),
        show_default="pos if the corpus has English factors",
        help="Factors of each English token.",
    ),
    click.option(
        "--subwords",
        type=click.Path(),
        show_default="learnt from both sides",
        help="Subword model to use.",
    ),
    click.option("--no-subwords", is_flag=True, help="Keep words whole."),
    subword.size,
    subword.algorithm,
)


@click.group(cls=Group)
def export() -> None:
    """Write a prepared corpus for another neural toolkit."""


def _parse_factors(value: str) -> list[str]:
    return [] if value == "none" else value.split(",")


def _export_corpus(
    factors: str,
    english_factors: str | None,
    subwords: str | None,
    no_subwords: bool,
    size: int,
    algorithm: str,
    **arguments: Any,
) -> None:
    context = click.get_current_context()
    sources = {context.get_parameter_source(name) for name in ("size", "algorithm")}
    if (subwords is not None) + no_subwords + (sources != {ParameterSource.DEFAULT}) > 1:
        raise click.UsageError("Give only one of --subwords, --no-subwords and --size/--algorithm.")
    subword_settings = None if no_subwords else SubwordSettings(size=size, algorithm=algorithm)
    from mtprep.pipeline.export.exporter import export_corpus

    export_corpus(
        toolkit=str(context.command.name),
        factors=_parse_factors(factors),
        english_factors=None if english_factors is None else _parse_factors(english_factors),
        subwords=subword_settings if subwords is None else subwords,
        **arguments,
    )


for _name, _title in TOOLKITS.items():
    _help = f"Write CORPUS, a directory from `prepare`, for {_title}, with a starting config."
    _command = export.command(_name, help=_help, short_help=f"Write a corpus for {_title}.")
    _command(_export_options(lambda **parameters: _export_corpus(**parameters)))


@export.command()
@click.argument("directory", type=click.Path())
@options.input_file
@options.output_file
@options.force
def restore(directory: str, file: str, output: str, force: bool) -> None:
    """Turn a toolkit's translations in FILE into text. DIRECTORY is the export it trained on."""
    from mtprep.pipeline.export.exporter import restore_translations

    restore_translations(directory, file, output, force=force)
