"""`mtprep train` and `train-stemmer`."""

from pathlib import Path
from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.cli.options import Decorator
from mtprep.tagging.settings import (
    BILSTM_DEFAULTS,
    CHOICES,
    CRF_DEFAULTS,
    ENCODER_CHOICES,
    ENCODER_DEFAULTS,
    METHODS,
    TrainSettings,
)

_CORPUS = click.Path(allow_dash=True)

_exclude = click.option(
    "--exclude",
    multiple=True,
    type=_CORPUS,
    help="Leave out the sentences of this corpus, such as a test set. Repeat for several.",
)
_word_list = click.option(
    "--word-list", type=_CORPUS, help="File of known words, one per line, with an optional count."
)


def _create_choice_option(name: str, help: str) -> Decorator:
    default = getattr(TrainSettings, name)
    return click.option(f"--{name}", type=click.Choice(CHOICES[name]), default=default, help=help)


_DEFAULT_EPOCHS, _DEFAULT_PRUNE = (f"usually {value}" for value in CRF_DEFAULTS)
optimizer_options = options.combine_options(
    click.option(
        "--epochs", type=int, show_default=_DEFAULT_EPOCHS, help="Number of training epochs."
    ),
    click.option(
        "--prune",
        type=float,
        show_default=_DEFAULT_PRUNE,
        help="Drop n-grams whose weights are all below this. Higher gives a smaller model.",
    ),
    click.option("--seed", default=0, help="Random seed of the data order and the dropout."),
)


def _create_encoder_option(name: str, help: str) -> Decorator:
    value_type = click.Choice(ENCODER_CHOICES[name]) if name in ENCODER_CHOICES else int
    default_text = str(getattr(ENCODER_DEFAULTS, name, "all"))
    return click.option(
        f"--{name}", type=value_type, show_default=default_text, help=f"Encoder: {help}"
    )


def _create_network_option(name: str, value_type: type, help: str) -> Decorator:
    bilstm, encoder = (
        getattr(defaults, name.replace("-", "_"))
        for defaults in (BILSTM_DEFAULTS, ENCODER_DEFAULTS)
    )
    default_text = f"{bilstm} for a BiLSTM, {encoder} for an encoder"
    return click.option(f"--{name}", type=value_type, show_default=default_text, help=help)


_neural_options = options.combine_options(
    click.option("--method", type=click.Choice(METHODS), default=METHODS[0], help="Model type."),
    click.option(
        "--dev",
        multiple=True,
        type=_CORPUS,
        help="Corpus on which a network's best epoch is selected.",
    ),
    click.option(
        "--ensemble",
        type=int,
        show_default=str(BILSTM_DEFAULTS.ensemble),
        help="Number of BiLSTMs in the ensemble.",
    ),
    click.option("--encoder", metavar="NAME|DIR", help="Fine-tune this Hugging Face encoder."),
    click.option(
        "--pretrained/--from-scratch",
        default=None,
        help="Encoder: start from its pretrained weights, or from random ones.",
    ),
    _create_encoder_option("depth", "number of layers to keep."),
    _create_encoder_option("head", "output network that scores the labels."),
    _create_encoder_option("reads", "spacing of the input text."),
    _create_encoder_option("window", "maximum input length, in pieces."),
    _create_network_option("batch-size", int, "Number of sentences per step."),
    _create_network_option("learning-rate", float, "Peak learning rate."),
    _create_network_option("dropout", float, "Dropout rate of a BiLSTM, or of an encoder's head."),
    options.jobs,
)


@click.command(cls=Command)
@click.argument("corpora", metavar="CORPUS...", nargs=-1, type=_CORPUS)
@options.new_model
@options.force
@_exclude
@options.column
@click.option(
    "--untagged", multiple=True, type=_CORPUS, help="Text with spaces between words, but no tags."
)
@_word_list
@click.option(
    "--from",
    "base",
    metavar="MODEL",
    help=f"Train this model further. May be '{options.DEFAULT_MODEL}'.",
)
@options.dictionary
@_create_choice_option("layers", "Token layers to predict, in order.")
@click.option("--tags/--no-tags", default=True, help="Without tags, the model only segments.")
@click.option(
    "--template", type=click.IntRange(2, 4), help="Use one of Ding et al.'s feature sets."
)
@_create_choice_option("scheme", "Labelling scheme for the positions in a word.")
@_create_choice_option(
    "trainer", "CRF training algorithm. lbfgs uses CRFsuite, and is much slower."
)
@optimizer_options
@_neural_options
def train(
    corpora: tuple[str, ...],
    output: str,
    force: bool,
    base: str | None,
    dictionaries: tuple[str, ...],
    **parameters: Any,
) -> None:
    """Train a segmenter and tagger.

    A CORPUS is in any notation that `convert` reads. Where corpora share a sentence, the first
    one's labels count. With --from, --untagged or --dictionary may stand in for a corpus.
    If a network's training is interrupted, the same command resumes it.
    """
    if not (corpora or (base and (dictionaries or parameters["untagged"]))):
        raise click.UsageError("Give a CORPUS to train on.")
    from mtprep.corpus.annotated.loading import list_corpus_files
    from mtprep.neural.checkpoints import get_checkpoint_directory, remove_checkpoints
    from mtprep.tagging.tagger import load_tagger
    from mtprep.tagging.training.trainer import train_tagger
    from mtprep.tagging.word_lists import read_word_list
    from mtprep.text.streaming.content_types import ContentType
    from mtprep.text.streaming.outputs import validate_model_output

    base_path = options.resolve_model_path(base) if base else None
    other_paths = filter(
        None, [base_path, *dictionaries, parameters["word_list"], *parameters["untagged"]]
    )
    input_paths = [
        *list_corpus_files([*corpora, *parameters["exclude"], *parameters["dev"]]),
        *other_paths,
    ]
    validate_model_output(output, input_paths, ContentType.TAGGER, force)
    for dictionary in dictionaries:
        # It is validated before training, unless it is a pipe, which can be read only once.
        if dictionary != "-" and not Path(dictionary).is_fifo():
            list(read_word_list(dictionary, "tag"))
    tagger, checkpoints = (
        load_tagger(base_path) if base_path else None,
        get_checkpoint_directory(output),
    )
    if tagger is None or corpora or parameters["untagged"]:
        tagger = train_tagger(corpora, base=tagger, checkpoints=checkpoints, **parameters)
    for dictionary in dictionaries:
        tagger = tagger.with_dictionary(dictionary)
    tagger.save(output, force=force)
    if parameters["method"] != METHODS[0] or parameters["encoder"]:
        remove_checkpoints(checkpoints)


@click.command("train-stemmer", cls=Command)
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=_CORPUS)
@options.new_model
@options.force
@click.option("--tags", type=click.Choice([4, 7]), default=7, help="Size of the stem tag set.")
@_exclude
@_word_list
@optimizer_options
def train_stemmer(corpora: tuple[str, ...], output: str, force: bool, **parameters: Any) -> None:
    """Train a joint segmenter and stemmer.

    A CORPUS has a sentence on each line: as prefix^[root]+suffix, as syllable/R_B, or with myPOS
    tags, from which rules derive the labels.
    """
    from mtprep.corpus.annotated.loading import list_corpus_files
    from mtprep.tagging.stemming.training import train_stemmer
    from mtprep.text.streaming.content_types import ContentType
    from mtprep.text.streaming.outputs import validate_model_output

    corpus_paths = list_corpus_files([*corpora, *parameters["exclude"]])
    input_paths = [*corpus_paths, *filter(None, [parameters["word_list"]])]
    validate_model_output(output, input_paths, ContentType.TAGGER, force)
    train_stemmer(corpora, **parameters).save(output, force=force)
