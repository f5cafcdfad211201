"""`mtprep translate`."""

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.nmt.settings import MAX_BEAM
from mtprep.smt.settings import DIGIT_SCRIPTS, MAX_DISTORTION, MAX_N_BEST, MAX_POP_LIMIT

_MODEL_DEFAULT = "from the model"


@click.command(cls=Command)
@options.input_file
@options.output_file
@options.force
@options.translation_model
@click.option("--tokenized", is_flag=True, help="Read and write escaped tokens, as Moses does.")
@click.option("--factors", is_flag=True, help="Like --tokenized, but write word|POS.")
@click.option(
    "--glossary",
    metavar="FILE",
    help="Required terms, in two columns: English and Myanmar. A term alone stays untranslated.",
)
@click.option(
    "--digits",
    type=click.Choice(DIGIT_SCRIPTS),
    default=DIGIT_SCRIPTS[0],
    show_default=True,
    help="The script of numbers. Codes and placeholders keep their digits.",
)
@click.option(
    "--transliterate/--no-transliterate",
    default=True,
    show_default=True,
    help="Write the names of raw text in the target's script.",
)
@click.option(
    "--n-best",
    metavar="N",
    type=click.IntRange(1, MAX_N_BEST),
    help="Write the N best distinct translations with their features, in Moses's format.",
)
@click.option(
    "--distortion-limit",
    type=click.IntRange(0, MAX_DISTORTION),
    show_default=_MODEL_DEFAULT,
    help="Maximum jump between source phrases, in words.",
)
@click.option(
    "--pop-limit",
    type=click.IntRange(1, MAX_POP_LIMIT),
    show_default=_MODEL_DEFAULT,
    help="Hypotheses scored per stack. Decoding time is proportional to it.",
)
@click.option(
    "--beam",
    type=click.IntRange(1, MAX_BEAM),
    show_default=_MODEL_DEFAULT,
    help="Beam size of a neural system.",
)
@options.zawgyi
@options.jobs
def translate(
    file: str,
    output: str,
    force: bool,
    model: str,
    tokenized: bool,
    factors: bool,
    glossary: str | None,
    digits: str,
    transliterate: bool,
    n_best: int | None,
    distortion_limit: int | None,
    pop_limit: int | None,
    beam: int | None,
    zawgyi: bool | None,
    jobs: int | None,
) -> None:
    """Translate raw text line by line, or a PO, XLIFF, SRT or VTT file into the same format."""
    from mtprep.files.writing import validate_no_input_overwrite
    from mtprep.translation.files import translate_file
    from mtprep.translation.loading import list_model_files, load_translator

    inputs = [file] if glossary is None else [file, glossary]
    validate_no_input_overwrite([output], inputs if force else [*inputs, *list_model_files(model)])
    translate_file(
        load_translator(
            model,
            distortion_limit=distortion_limit,
            pop_limit=pop_limit,
            beam=beam,
            glossary=glossary,
            digits=digits,
            transliterate=transliterate,
        ),
        file,
        output,
        style="factors" if factors else "tokens" if tokenized else "text",
        n_best=n_best,
        zawgyi=zawgyi,
        jobs=jobs,
        force=force,
    )
