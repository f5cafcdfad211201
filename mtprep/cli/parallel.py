"""The options with which `prepare` and `check` are given parallel text."""

import re
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command
from mtprep.corpus import SPLITS
from mtprep.errors import MtprepError
from mtprep.pipeline.prepare.corpora import CORPUS_SETTINGS, Corpus
from mtprep.pipeline.prepare.settings import CHOICES, PrepareSettings

if TYPE_CHECKING:
    from mtprep.corpus.parallel import ParallelPaths

_MISSING_TEXT_MESSAGE = "Give one FILE with both languages, or --source and --target."
_INPUT = click.Path(allow_dash=True)
columns_option = click.option(
    "--columns",
    metavar="EN,MY",
    show_default="detected",
    help="The English and the Myanmar column, by heading or number.",
)
source_language_option = click.option(
    "--source-language",
    type=click.Choice(CHOICES["source_language"]),
    default=PrepareSettings.source_language,
    help="Language of the source side.",
)
_split_options = options.combine_options(
    click.argument("train", metavar="[FILE [FILE]]", nargs=-1, type=_INPUT),
    click.option(
        "--source", "sources", multiple=True, type=_INPUT, help="Source side of the training text."
    ),
    click.option(
        "--target", "targets", multiple=True, type=_INPUT, help="Target side of the training text."
    ),
    click.option("--dev", type=_INPUT, help="Dev set, as one table."),
    click.option("--dev-source", type=_INPUT, help="Source side of the dev set."),
    click.option("--dev-target", type=_INPUT, help="Target side of the dev set."),
)
_reading_options = options.combine_options(
    columns_option,
    source_language_option,
    options.zawgyi,
    options.tagger_model,
    options.spacing,
    options.ignore_spaces,
    options.segmented,
    click.option(
        "--max-tokens",
        default=PrepareSettings.max_tokens,
        help="Maximum number of tokens on either side of a training pair.",
    ),
    click.option(
        "--max-ratio",
        default=PrepareSettings.max_ratio,
        help="Maximum ratio of the token counts of the two sides.",
    ),
)
_test_options = (
    click.option(flag, multiple=True, type=_INPUT, help=f"{description} May be repeated.")
    for flag, description in (
        ("--test", "Test set, as one table."),
        ("--test-source", "Source side of the test set."),
        ("--test-target", "Target side of the test set."),
    )
)
_corpus_options = options.combine_options(
    click.option(
        "--corpus",
        "corpora",
        multiple=True,
        metavar="NAME FILE... [KEY=VALUE]...",
        help="A named training corpus: one table, source and target files, or shards. The keys "
        "spacing, columns, zawgyi and documents apply to this corpus only. May be repeated.",
    ),
    click.option(
        "--test-set",
        "test_sets",
        multiple=True,
        metavar="NAME FILE... [KEY=VALUE]...",
        help="A named test set, given like --corpus. May be repeated.",
    ),
    click.option(
        "--documents",
        multiple=True,
        nargs=2,
        type=click.Path(),
        metavar="PATH PATH",
        help="A document and its translation, or two directories of them, whose sentences are "
        "aligned for training. May be repeated.",
    ),
    click.option(
        "--shards",
        is_flag=True,
        help="Read any number of FILEs: tables, or pairs of NAME.en and NAME.my.",
    ),
)
# The command must be a CorpusCommand.
parallel_options = options.combine_options(
    _split_options, *_test_options, _corpus_options, _reading_options
)
_CORPUS_FLAGS = ("--corpus", "--test-set")
_CORPUS_KEYS = (*CORPUS_SETTINGS, "documents")
_ARGUMENT_SEPARATOR = "\0"  # No command-line argument can contain it.


class CorpusCommand(Command):
    """Joins the values of each of _CORPUS_FLAGS. A click option has a fixed number of values."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        joined: list[str] = []
        for argument in args:
            flag, _, value = argument.partition("=")
            is_value = argument == "-" or not argument.startswith("-")
            if flag in _CORPUS_FLAGS and value:
                joined += [flag, value]
            elif is_value and len(joined) > 1 and joined[-2] in _CORPUS_FLAGS:
                joined[-1] += _ARGUMENT_SEPARATOR + argument
            else:
                joined.append(argument)
        return super().parse_args(ctx, joined)


def _parse_corpus(flag: str, value: str, is_sharded: bool, source_language: str) -> Corpus:
    """Return the corpus for `value`, the joined NAME, FILEs and KEY=VALUE settings of `flag`."""
    from mtprep.corpus.parallel.shards import pair_shards

    name, *arguments = value.split(_ARGUMENT_SEPARATOR)
    files, settings = [], dict[str, Any]()
    for argument in arguments:
        key, separator, text = argument.partition("=")
        if separator and key in _CORPUS_KEYS and key not in settings:
            settings[key] = text
        elif separator and key.isidentifier() and not Path(argument).exists():
            keys = ", ".join(_CORPUS_KEYS)
            raise click.UsageError(f"{flag} {name}: give each of {keys} at most once, got {key}.")
        else:
            files.append(argument)
    if not files:
        raise click.UsageError(f"Give {flag} a NAME and then its files, got only {name}.")
    if "columns" in settings:
        settings["columns"] = parse_columns(settings["columns"])
    for key in settings.keys() & {"zawgyi", "documents"}:
        settings[key] = click.BOOL(settings[key])
    texts: list[Any] = [tuple(files) if len(files) == 2 else files[0]]
    if settings.get("documents"):
        texts = list(batched(files, 2, strict=False))
    elif is_sharded or len(files) > 2:
        texts = pair_shards(files, source_language)
    try:
        return Corpus(name, texts[0], shards=texts[1:], **settings)
    except MtprepError as error:
        raise click.UsageError(f"{flag}: {error}.") from error


def _derive_test_names(paths: Sequence[str]) -> list[str]:
    """Name test sets after their files `paths` or, if those names repeat, their directories."""
    file_names = [Path(path).name.partition(".")[0] for path in paths]
    for labels in (file_names, [Path(path).absolute().parent.name for path in paths]):
        names = [re.sub(r"[^a-z0-9_]+", "-", label.lower()).strip("-")[:64] for label in labels]
        if all(names) and len(set(names)) == len(names):
            return names
    raise click.UsageError(
        "The test files do not give distinct names. Give each by --test-set NAME FILE [FILE]."
    )


def _pop_repeated_tests(parameters: dict[str, Any]) -> list[Corpus]:
    """Return the test sets if --test options are repeated, and leave single values otherwise."""
    keys = "test", "test_source", "test_target"
    tables, sources, targets = (parameters[key] for key in keys)
    if len(tables) + max(len(sources), len(targets)) <= 1:
        parameters.update({key: next(iter(parameters[key]), None) for key in keys})
        return []
    if len(sources) != len(targets):
        raise click.UsageError(
            f"Give one --test-target for each --test-source, not {len(targets)} for {len(sources)}."
        )
    parameters.update(dict.fromkeys(keys))
    texts = [*tables, *zip(sources, targets, strict=True)]
    return list(map(Corpus, _derive_test_names([*tables, *sources]), texts))


def parse_columns(columns: str | None) -> tuple[str, ...] | None:
    """Return the names in `columns`, the value of --columns."""
    return None if columns is None else tuple(name.strip() for name in columns.split(","))


def _pop_split_paths(split: str, parameters: dict[str, Any]) -> ParallelPaths | None:
    table, source, target = (
        parameters.pop(split + suffix) for suffix in ("", "_source", "_target")
    )
    files = [table] if isinstance(table, str) else list(table or ())
    flag = "--" if split == "train" else f"--{split}-"
    if files and (source or target):
        raise click.UsageError(f"Give the {split} text by {flag}source or without it, not both.")
    if (source is None) != (target is None):
        one_file = "as FILE" if split == "train" else f"by --{split}"
        raise click.UsageError(f"Give both {flag}source and {flag}target, or one table {one_file}.")
    if len(files) > 2:
        raise click.UsageError(_MISSING_TEXT_MESSAGE)
    files = files if source is None else [source, target]
    return (files[0], files[1]) if len(files) == 2 else next(iter(files), None)


def _read_unnamed_inputs(parameters: dict[str, Any], has_named_corpora: bool) -> dict[str, Any]:
    """Return the result of `read_options`, without the named corpora and test sets.

    Each --source and --target after the first pair is a shard. With `has_named_corpora`,
    `train` is None.
    """
    sources, targets = parameters.pop("sources"), parameters.pop("targets")
    if len(sources) != len(targets) and max(len(sources), len(targets)) > 1:
        raise click.UsageError(
            f"Give one --target for each --source, not {len(targets)} for {len(sources)}."
        )
    parameters["train_source"], parameters["train_target"] = (
        next(iter(s), None) for s in (sources, targets)
    )
    shards = list(zip(sources[1:], targets[1:], strict=True))
    splits = {split: _pop_split_paths(split, parameters) for split in SPLITS}
    if has_named_corpora and splits["train"] is not None:
        raise click.UsageError("Give every training corpus by --corpus, or none of them.")
    if not has_named_corpora and splits["train"] is None:
        raise click.UsageError(_MISSING_TEXT_MESSAGE)
    spacing = options.select_spacing(
        parameters.pop("spacing"), parameters.pop("ignore_spaces"), parameters.pop("segmented")
    )
    parameters["columns"] = parse_columns(parameters["columns"])
    return splits | {"shards": shards, "settings": PrepareSettings(spacing=spacing, **parameters)}


def read_options(parameters: dict[str, Any]) -> dict[str, Any]:
    """Return the keywords `train`, `dev`, `test`, `shards` and `settings` for `parameters`."""
    corpora, test_sets, shards = map(parameters.pop, ("corpora", "test_sets", "shards"))
    later_shards: list[Any] = []
    if shards and parameters["train"]:
        from mtprep.corpus.parallel.shards import pair_shards

        parameters["train"], *later_shards = pair_shards(
            parameters["train"], parameters["source_language"]
        )
    language = parameters["source_language"]
    named_corpora = [_parse_corpus("--corpus", value, shards, language) for value in corpora]
    if documents := parameters.pop("documents"):
        if parameters["train"] or parameters["sources"]:
            raise click.UsageError("With --documents, give other training text by --corpus.")
        name = "documents" if corpora else None
        named_corpora.append(Corpus(name, documents[0], shards=documents[1:], documents=True))
    named_tests = _pop_repeated_tests(parameters)
    named_tests += [_parse_corpus("--test-set", value, False, language) for value in test_sets]
    settings = _read_unnamed_inputs(parameters, bool(named_corpora))
    settings["train"] = named_corpora or settings["train"]
    if named_tests:
        unnamed_tests = [Corpus(None, settings["test"])] if settings["test"] else []
        settings["test"] = unnamed_tests + named_tests
    settings["shards"] += later_shards
    return settings
