"""`mtprep stem`."""

from typing import Any, get_args

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.tagging import FileSpacing
from mtprep.tagging.stemming import StemFormat


@click.command(cls=Command)
@options.input_file
@options.output_file
@options.force
@click.option(
    "-m",
    "--model",
    type=click.Path(),
    show_default="the built-in tagger",
    help="A trained stemmer, or a tagger of myPOS tags to apply the rules to.",
)
@click.option(
    "-f",
    "--format",
    type=click.Choice(get_args(StemFormat)),
    default="notation",
    help="Output format: prefix^[root]+suffix, stems, roots only, or word|POS|stem.",
)
@click.option(
    "--annotated",
    is_flag=True,
    help="Read FILE as a labelled corpus, and write it as prefix^[root]+suffix.",
)
@options.dictionary
@options.spacing
@options.ignore_spaces
@options.segmented
@options.zawgyi
@options.jobs
def stem(
    file: str,
    output: str,
    model: str | None,
    format: StemFormat,
    annotated: bool,
    dictionaries: tuple[str, ...],
    spacing: FileSpacing,
    ignore_spaces: bool,
    segmented: bool,
    **arguments: Any,
) -> None:
    """Split Myanmar text into words, and those into roots and affixes."""
    spacing = options.select_spacing(spacing, ignore_spaces, segmented)
    is_plain = (format, spacing, arguments["zawgyi"]) == ("notation", "auto", None)
    if annotated and (model or dictionaries or not is_plain):
        raise click.UsageError(
            "--annotated takes no model, dictionary, format, spacing or encoding."
        )
    from mtprep.files.writing import validate_no_input_overwrite
    from mtprep.tagging.stemming.corpus import read_words
    from mtprep.tagging.stemming.stemmer import Stemmer, load_stemmer, stem_file
    from mtprep.text.streaming.outputs import write_output

    validate_no_input_overwrite([output], filter(None, [file, model, *dictionaries]))
    if annotated:
        lines = (f"{words}\n".encode() for _, words in read_words(file))
        write_output(lines, output, arguments["force"])
    else:
        stemmer = load_stemmer(model)
        for dictionary in dictionaries:
            stemmer = Stemmer(stemmer.tagger.with_dictionary(dictionary))
        stem_file(file, output, stemmer=stemmer, format=format, spacing=spacing, **arguments)
