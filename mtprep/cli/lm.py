"""`mtprep lm`: train, score with and convert n-gram language models."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command, Group
from mtprep.lm import DEFAULT_ORDER

if TYPE_CHECKING:
    from mtprep.lm.sentences import TokenReader

_factor = click.option(
    "--factor",
    metavar="word|pos|stem|N",
    show_default="whole tokens",
    help="Factor of word|pos|stem or word|pos|lemma tokens to use, by name or by index from 0. "
    "`prepare --stem` and `stem --format factored` write stems, and "
    "`prepare --english-factors` lemmas. With a factor, raw Myanmar is segmented and tagged.",
)
_raw_options = options.combine_options(
    click.option(
        "--raw",
        "is_raw",
        is_flag=True,
        help="Segment and tag the text even if it appears to be tokenised. Requires --factor.",
    ),
    click.option(
        "--tagger", type=click.Path(), show_default="built in", help="Tagger model for raw text."
    ),
    options.spacing,
    options.zawgyi,
)
_outputs = click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    default=["-"],
    show_default="ARPA on standard output",
    type=click.Path(allow_dash=True),
    help="X.arpa, X.arpa.gz, or X.lm for the binary format. May be repeated.",
)


class _TrainCommand(Command):
    """Takes `--prune 0 0 1` as lmplz does. A click option has a fixed number of values."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        joined: list[str] = []
        for argument in args:
            if argument.isdecimal() and joined[-2:-1] == ["--prune"]:
                joined[-1] += " " + argument
            else:
                joined.append(argument)
        return super().parse_args(ctx, joined)


def _parse_thresholds(text: str) -> list[int]:
    if not re.fullmatch(r"\d+([ ,]+\d+)*", text):
        raise ValueError(f"expected counts such as 0 0 1, not {text!r}")
    return [int(count) for count in re.findall(r"\d+", text)]


def _validate_outputs(outputs: Iterable[str], inputs: Iterable[str], force: bool) -> None:
    """Raise MtprepError before training if one of `outputs` cannot be written."""
    from mtprep.files.writing import validate_no_input_overwrite
    from mtprep.lm.model import is_binary_name
    from mtprep.text.streaming.content_types import ContentType
    from mtprep.text.streaming.outputs import validate_output

    validate_no_input_overwrite(outputs, inputs)
    for output in outputs:
        is_binary_name(output)
        validate_output(output, [ContentType.LANGUAGE_MODEL], force)


def _create_reader(
    factor: str | None, jobs: int | None, raw_options: dict[str, Any]
) -> TokenReader:
    from mtprep.pipeline.monolingual.raw_text import TaggingReader

    if factor is None and TaggingReader(**raw_options) != TaggingReader():
        raise click.UsageError("The options for raw text require --factor word, pos or stem.")
    return TaggingReader(jobs=jobs, **raw_options)


@click.group(cls=Group)
def lm() -> None:
    """Train and query n-gram language models."""


@lm.command(cls=_TrainCommand)
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True))
@click.option("--order", default=DEFAULT_ORDER, help="Maximum n-gram length.")
@_factor
@_raw_options
@click.option(
    "--prune",
    type=_parse_thresholds,
    default="0",
    metavar="COUNT...",
    help="Count threshold per order; the last applies to higher orders. "
    "0 0 1 drops the n-grams of order 3 and above that occur once.",
)
@click.option(
    "-S",
    "--memory",
    metavar="SIZE",
    show_default="half of physical memory",
    help="Memory limit, such as 500M or 4G. Data beyond it is spilled to TMPDIR.",
)
@_outputs
@options.force
@options.jobs
def train(
    files: tuple[str, ...],
    order: int,
    factor: str | None,
    prune: list[int],
    memory: str | None,
    outputs: tuple[str, ...],
    force: bool,
    jobs: int | None,
    **raw_options: Any,
) -> None:
    """Estimate a modified Kneser-Ney model from FILES, one sentence per line.

    The text is tokenised or, with --factor, may be raw Myanmar.
    """
    from mtprep.lm.training import train_lm

    files = files or ("-",)
    reader = _create_reader(factor, jobs, raw_options)
    _validate_outputs(outputs, files, force)
    model = train_lm(files, order, factor, prune, memory=memory, reader=reader)
    for output in outputs:
        model.save(output, jobs, force=force)


@lm.command()
@click.argument("model", type=click.Path())
@_outputs
@options.force
@options.jobs
def convert(model: str, outputs: tuple[str, ...], force: bool, jobs: int | None) -> None:
    """Convert MODEL from ARPA to the binary form, or back."""
    from mtprep.lm.loading import load_ngrams

    _validate_outputs(outputs, [model], force)
    loaded = load_ngrams(model)
    for output in outputs:
        loaded.save(output, jobs, force=force)


@lm.command()
@click.argument("model", type=click.Path())
@options.input_file
@_factor
@_raw_options
@click.option(
    "--per-sentence",
    is_flag=True,
    help="Print each line's log10 probability, unknown words and tokens.",
)
@options.as_json
@options.output_file
@options.force
@options.jobs
def score(
    model: str,
    file: str,
    factor: str | None,
    per_sentence: bool,
    as_json: bool,
    output: str,
    force: bool,
    jobs: int | None,
    **raw_options: Any,
) -> None:
    """Score FILE with MODEL: ARPA, a .lm file or a KenLM binary.

    The text is tokenised or, with --factor, may be raw Myanmar.
    """
    import json

    from mtprep.files.writing import atomic_write, validate_no_input_overwrite
    from mtprep.lm.loading import load_lm
    from mtprep.lm.scoring import build_sentence_scores, summarize_scores
    from mtprep.text.streaming.content_types import ContentType
    from mtprep.text.streaming.outputs import validate_output

    validate_no_input_overwrite([output], [model, file])
    validate_output(output, [ContentType.LM_SCORES], force)
    reader = _create_reader(factor, jobs, raw_options)
    blocks = load_lm(model).score_lines(file, factor, jobs, reader=reader)
    with atomic_write(output) as stream:
        if as_json:
            stored_blocks = list(blocks) if per_sentence else []
            result = summarize_scores(stored_blocks or blocks, file)._asdict()
            if per_sentence:
                result["per_sentence"] = [
                    s._asdict() for b in stored_blocks for s in build_sentence_scores(b)
                ]
            stream.write(json.dumps(result, indent=2).encode() + b"\n")
        elif per_sentence:
            for rows in blocks:
                stream.write(
                    b"".join(b"%.6f\t%d\t%d\n" % row for row in build_sentence_scores(rows))
                )
        else:
            for key, value in summarize_scores(blocks, file)._asdict().items():
                stream.write(f"{key:<24}{round(value, 4)}\n".encode())


@lm.command("install-kenlm")
@click.option(
    "--max-order",
    default=10,  # KenLM's own default is 6, and POS models usually have order 9.
    type=click.IntRange(2, 255),
    help="Highest order of the models that it can load.",
)
def install_kenlm(max_order: int) -> None:
    """Build and install the kenlm package, which reads KenLM binaries.

    Downloads its source with pip, and needs a C++ compiler.
    """
    from mtprep.lm.kenlm.installation import install_kenlm

    install_kenlm(max_order)
