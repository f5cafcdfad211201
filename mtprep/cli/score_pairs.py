"""`mtprep score-pairs`."""

from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.cli.parallel import columns_option, parse_columns, source_language_option

_INPUT = click.Path(allow_dash=True)


@click.command("score-pairs", cls=Command)
@click.argument("first", metavar="FILE", type=_INPUT)
@click.argument("second", metavar="[FILE]", required=False, type=_INPUT)
@options.output_file
@click.option("--reasons", is_flag=True, help="Add a column with the reason for a score below 0.5.")
@click.option(
    "--encoder",
    metavar="NAME",
    help="Print the cosine under this sentence encoder, such as sentence-transformers/LaBSE. "
    "Needs the neural extra.",
)
@columns_option
@source_language_option
@options.zawgyi
@options.force
def score_pairs(first: str, second: str | None, columns: str | None, **parameters: Any) -> None:
    """Score from 0 to 1 how well each sentence pair is translated, one score per line.

    The text is two files, in either order, or one table with both languages. A score below 0.5
    marks a pair that is misaligned, shifted, truncated or untranslated.
    """
    from mtprep.pipeline.pair_scoring import score_pair_files

    paths = first if second is None else (first, second)
    score_pair_files(paths, columns=parse_columns(columns), **parameters)
