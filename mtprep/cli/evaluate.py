"""`mtprep evaluate`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, get_args

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.corpus.annotated.notations import Layer
from mtprep.tagging import EvaluationInput

_MAX_CONFUSIONS_SHOWN = 10


def _format_summary(scores: dict[str, Any]) -> Iterator[str]:
    yield f"{scores['sentences']:,} sentences, {scores['words']:,} words"
    levels = [key.removesuffix("_f1") for key in scores["intervals"]]
    for level in levels:
        f1, precision, recall = (scores[f"{level}_{key}"] for key in ("f1", "precision", "recall"))
        low, high = scores["intervals"][f"{level}_f1"]
        yield (
            f"{level} F {f1:.4f} (precision {precision:.4f}, recall {recall:.4f}), "
            f"95% interval {low:.4f} to {high:.4f}"
        )
    if scores["unseen_words"]:
        recalls = ((level, scores.get(f"unseen_{level}_recall")) for level in levels)
        formatted_recalls = (
            f"{level} recall {recall:.4f}" for level, recall in recalls if recall is not None
        )
        yield f"{scores['unseen_words']:,} words unseen in training: {', '.join(formatted_recalls)}"


def _format_tables(scores: dict[str, Any]) -> Iterator[str]:
    from tabulate import tabulate

    errors = [
        [
            entry["tag"],
            entry["words"],
            entry["errors"],
            f"{entry['rate']:.1%}",
            entry["boundary_errors"],
        ]
        for entry in scores["tags"]
    ]
    confusions = [list(entry.values()) for entry in scores["confusions"][:_MAX_CONFUSIONS_SHOWN]]
    for rows, header, name_column_count in (
        (errors, ["tag", "words", "errors", "rate", "boundary errors"], 1),
        (confusions, ["tag", "predicted", "count"], 2),
    ):
        if rows:
            alignment = ["left"] * name_column_count + ["right"] * (len(header) - name_column_count)
            yield "\n" + tabulate(rows, header, disable_numparse=True, colalign=alignment)


@click.command(cls=Command)
@click.argument("gold", default="-", type=click.Path(allow_dash=True))
@options.tagger_model
@click.option(
    "--given",
    type=click.Choice(get_args(EvaluationInput)),
    default="raw",
    help="Input to the tagger: text spaced only between Latin words or numbers, text with no "
    "spaces at all, or the gold words.",
)
@click.option(
    "--layer",
    type=click.Choice(get_args(Layer)),
    show_default="the model's own",
    help="Token layer to score.",
)
@options.column
@click.option("--stems", is_flag=True, help="Score stemming. A trained stemmer implies it.")
@options.as_json
def evaluate(
    gold: str,
    model: str | None,
    given: EvaluationInput,
    layer: Layer | None,
    column: str | None,
    stems: bool,
    as_json: bool,
) -> None:
    """Score a tagger against an annotated corpus, and show which tags it gets wrong."""
    from mtprep.tagging.evaluation.evaluator import evaluate
    from mtprep.tagging.stemming.evaluation import evaluate_stems
    from mtprep.tagging.stemming.labels import is_stemmer
    from mtprep.tagging.stemming.stemmer import Stemmer
    from mtprep.tagging.tagger import load_tagger

    tagger = load_tagger(model)
    if stems or is_stemmer(tagger.model.tags):
        if layer or column:
            raise click.UsageError("--layer and --column do not apply to stems.")
        scores = asdict(evaluate_stems(gold, Stemmer(tagger), given))
    else:
        scores = asdict(evaluate(gold, tagger, given, layer=layer, column=column))
    if as_json:
        options.echo_json(scores)
    else:
        click.echo("\n".join([*_format_summary(scores), *_format_tables(scores)]))
