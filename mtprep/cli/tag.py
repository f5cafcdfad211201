"""`mtprep tag` and `segment`."""

from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.tagging import FORMATS, FileSpacing


def _tag_files(
    files: tuple[str, ...],
    output: str,
    model: str | None,
    format: str,
    spacing: FileSpacing,
    ignore_spaces: bool,
    jobs: int | None,
    dictionaries: tuple[str, ...],
    segmented: bool = False,
    entities: str | None = None,
    **settings: Any,
) -> None:
    spacing = options.select_spacing(spacing, ignore_spaces, segmented)
    from mtprep.files.writing import validate_no_input_overwrite
    from mtprep.tagging.files import tag_file
    from mtprep.tagging.tagger import load_tagger
    from mtprep.text.streaming.driver import resolve_shard_outputs

    validate_no_input_overwrite(
        resolve_shard_outputs(files, output) or [output],
        filter(None, [model, *dictionaries, entities]),
    )
    tagger = load_tagger(model)
    for dictionary in dictionaries:
        tagger = tagger.with_dictionary(dictionary)
    if entities is not None:
        settings["entities"] = load_tagger(entities)
    tag_file(
        files or "-", output, tagger=tagger, format=format, spacing=spacing, jobs=jobs, **settings
    )


@click.command(cls=Command)
@options.shard_files
@options.output_file
@options.force
@options.tagger_model
@options.dictionary
@click.option(
    "-f", "--format", type=click.Choice(FORMATS), default=FORMATS[0], help="Output notation."
)
@options.tagset
@click.option(
    "--confidence", is_flag=True, help="Give each word's probability, in jsonl or conllu."
)
@click.option(
    "--entities", type=click.Path(), metavar="MODEL", help="Add this model's tags: word|POS|B-LOC."
)
@options.spacing
@options.ignore_spaces
@options.segmented
@options.zawgyi
@options.jobs
@options.scheduler
def tag(**arguments: Any) -> None:
    """Split Myanmar text into words and tag them: word|POS.

    If -o names a directory, each FILE is written there under its own name.
    """
    _tag_files(**arguments)


@click.command(cls=Command)
@options.shard_files
@options.output_file
@options.force
@options.tagger_model
@options.dictionary
@options.spacing
@options.ignore_spaces
@options.zawgyi
@options.jobs
@options.scheduler
def segment(**arguments: Any) -> None:
    """Split Myanmar text into words."""
    _tag_files(format="words", **arguments)
