"""Arguments and options that mean the same in every command."""

import json
import os
from collections.abc import Callable
from typing import Any, get_args

import click

from mtprep.corpus.annotated.notations import Layer
from mtprep.corpus.annotated.tagsets import TAGSETS
from mtprep.pipeline.scores.settings import UNITS, ScoreSettings
from mtprep.tagging import FileSpacing

type Decorator = Callable[[Any], Any]

DEFAULT_MODEL = "default"


def _limit_threads(_: click.Context, __: click.Parameter, jobs: int | None) -> int | None:
    """Set the variables that torch and tokenizers read when they create their thread pools."""
    if jobs is not None:
        os.environ["OMP_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = str(jobs)
    return jobs


input_file = click.argument("file", default="-", type=click.Path(allow_dash=True))
output_file = click.option(
    "-o",
    "--output",
    default="-",
    show_default="standard output",
    type=click.Path(allow_dash=True),
    help="Output file. A name ending in .gz, .bz2, .xz or .zst is compressed.",
)
force = click.option(
    "--force", is_flag=True, help="Replace an existing file that is not this command's output."
)


def create_jobs_option(default: str) -> Decorator:
    value_type = click.IntRange(min=1)
    return click.option(
        "-j",
        "--jobs",
        type=value_type,
        callback=_limit_threads,
        show_default=default,
        help="Number of CPU cores to use.",
    )


jobs = create_jobs_option("all")
# For the commands that start worker processes.
process_jobs = create_jobs_option("up to 3 threads, and no processes")
new_model = click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False), help="Model file to write."
)
shard_files = click.argument(
    "files", metavar="[FILE]...", nargs=-1, type=click.Path(allow_dash=True)
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
tagger_model = click.option(
    "-m", "--model", type=click.Path(), show_default="built in", help="Tagger model file."
)
dictionary = click.option(
    "--dictionary",
    "dictionaries",
    multiple=True,
    type=click.Path(),
    help="File of words to keep whole, one per line, with an optional tag. May be repeated.",
)
layer = click.option(
    "--layer",
    type=click.Choice(get_args(Layer)),
    default="short",
    help="Token layer. In the long layer, each compound or bracketed token is one word.",
)
column = click.option(
    "--column", help="Column that holds the tags: a number from 1, entity, upos or xpos."
)
tagset = click.option(
    "--tagset",
    type=click.Choice(TAGSETS),
    help="Map the tags to the NOVA or the universal tag set.",
)
zawgyi = click.option(
    "--zawgyi/--unicode",
    default=None,
    show_default="detected",
    help="Read all Myanmar text as Zawgyi, or none of it.",
)
spacing = click.option(
    "--spacing",
    type=click.Choice(get_args(FileSpacing)),
    default="auto",
    help="Whether spaces in Myanmar text are word boundaries, are ignored, or are the only "
    "boundaries. auto ignores them in a file that is spaced by syllable.",
)
ignore_spaces = click.option("--ignore-spaces", is_flag=True, help="The same as --spacing ignore.")
segmented = click.option("--segmented", is_flag=True, help="The same as --spacing segmented.")
unit = click.option(
    "--unit",
    type=click.Choice(UNITS),
    default=ScoreSettings.unit,
    help="Unit of scoring. For text that is not Myanmar, syllable, word and wat become 13a.",
)
translation_model = click.option(
    "-m",
    "--model",
    required=True,
    type=click.Path(),
    help="System directory, run directory or moses.ini.",
)


def combine_options(*options: Decorator) -> Decorator:
    """Return one decorator that adds `options`, which `--help` lists in this order."""

    def add_options(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return add_options


def select_spacing(spacing: FileSpacing, ignore_spaces: bool, segmented: bool) -> FileSpacing:
    if ignore_spaces and segmented:
        raise click.UsageError("Give --ignore-spaces or --segmented, not both.")
    if spacing != "auto" and (ignore_spaces or segmented):
        flag = "--ignore-spaces" if ignore_spaces else "--segmented"
        raise click.UsageError(f"Give --spacing or {flag}, not both.")
    return "ignore" if ignore_spaces else "segmented" if segmented else spacing


def resolve_model_path(name: str) -> str:
    from mtprep.tagging.tagger import get_default_model_path

    return os.fspath(get_default_model_path()) if name == DEFAULT_MODEL else name


def echo_json(value: object) -> None:
    """Print the result of a command that was given --json."""
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))
