"""Reading a recipe's TOML, and validating the references between its tables."""

import json
import os
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import (
    TypeAdapter,
    ValidationError,
)

from mtprep.corpus import DATA_VARIABLE, SPLITS
from mtprep.corpus.splits import NAME_PATTERN, NAME_RULE
from mtprep.errors import MtprepError
from mtprep.files import StrPath
from mtprep.files.reading import read_file_text
from mtprep.languages import OTHER_LANGUAGE
from mtprep.nmt.settings import MAX_BEAM
from mtprep.pipeline.prepare.settings import PrepareSettings
from mtprep.pipeline.recipe.data import UNION_TAGS, Data
from mtprep.pipeline.recipe.paths import FilePair
from mtprep.pipeline.recipe.schema import Recipe
from mtprep.pipeline.recipe.smt import SmtSettings
from mtprep.pipeline.recipe.tagger import expand_grids

# pydantic's messages for these error types use Python and JSON terms instead of TOML terms.
_MESSAGES = {
    "unexpected_keyword_argument": "unknown key",
    "missing": "this key is required",
    "dataclass_type": "should be a table",
    "dict_type": "should be a table",
    "string_pattern_mismatch": NAME_RULE,
}


def _fill_from_corpus(recipe: Recipe) -> Recipe:
    """Fill the splits that `recipe` does not set from its public corpus, `data.corpus`."""
    name = recipe.data.corpus
    if name is None:
        return recipe
    if not os.environ.get(DATA_VARIABLE):
        raise MtprepError(f"data.corpus: set {DATA_VARIABLE} to the directory that holds {name}/")
    directory = Path(os.environ[DATA_VARIABLE], name).absolute()
    source = "my" if recipe.prepare.source_language == "my" else "en"
    split_files: dict[str, Any] = {}
    for split in SPLITS:
        if split not in (*recipe.data.splits, *recipe.prepare.held_out_sizes):
            paths = [
                directory / f"{split}.{language}" for language in (source, OTHER_LANGUAGE[source])
            ]
            if missing := [path for path in paths if not path.is_file()]:
                raise MtprepError(
                    f"data.corpus: there is no file {missing[0]}. Check {DATA_VARIABLE}"
                )
            split_files[split] = FilePair(*paths)
    return replace(recipe, data=replace(recipe.data, **split_files))


def _enable_factors(recipe: Recipe) -> Recipe:
    """Set `prepare.stem` and `prepare.english_factors` if a model of `recipe` reads them."""
    settings, models = recipe.prepare, recipe.lm.values()
    if any(model.factor == "stem" for model in models):
        settings = replace(settings, stem=True)
    if any(model.language == "en" and model.factor != "word" for model in models) or any(
        table.pos and recipe.get_target_language(name) == "en" for name, table in recipe.smt.items()
    ):
        settings = replace(settings, english_factors=True)
    return replace(recipe, prepare=settings)


def _list_external_systems(recipe: Recipe) -> list[str]:
    return [
        name for split in recipe.scored_splits for name in recipe.get_score_table(split).systems
    ]


def _validate_score_table(recipe: Recipe) -> None:
    if recipe.score.baseline not in (None, *_list_external_systems(recipe), *recipe.systems):
        raise MtprepError(f"score.baseline: no system is named {recipe.score.baseline}")
    if recipe.data.test_sets and "test" not in recipe.splits:
        for key in ("systems", "references"):
            if getattr(recipe.score, key):
                raise MtprepError(
                    f"score.{key}: the test sets are named, so give {key} under [data.test.NAME]"
                )
    if recipe.score.systems and not recipe.score.references and "test" not in recipe.splits:
        raise MtprepError("score.systems needs data.test or score.references to score against")


def _resolve_smt_table(recipe: Recipe, name: str) -> SmtSettings:
    """Validate [smt.`name`] against `recipe`, and return it with `lms` and `pos` resolved."""
    settings = recipe.smt[name]
    lms = settings.lms or tuple(recipe.lm)
    if not lms or (missing := set(lms) - set(recipe.lm)):
        raise MtprepError(f"smt.{name}: add a table [lm.{min(missing) if lms else 'word'}]")
    languages = {recipe.lm[lm].language for lm in lms}
    if len(languages) > 1:
        raise MtprepError(
            f"smt.{name}.lms: every model must be of the target language, got {sorted(languages)}"
        )
    if "dev" not in recipe.splits and settings.tuning.rounds:
        raise MtprepError(f"smt.{name}: tuning needs data.dev. To skip it, set tuning.rounds = 0")
    pos = settings.pos or any(recipe.lm[lm].factor != "word" for lm in lms)
    return replace(settings, lms=lms, pos=pos)


def _validate_distinct_names(recipe: Recipe) -> None:
    definitions = dict.fromkeys(_list_external_systems(recipe), "a test set's systems table")
    definitions |= dict.fromkeys(recipe.score.systems, "score.systems")
    definitions |= dict.fromkeys(recipe.tagger, "a tagger")
    for table_type in ("smt", "nmt", "rerank"):
        for name in getattr(recipe, table_type):
            if name in definitions:
                raise MtprepError(f"{table_type}.{name}: {definitions[name]} has that name too")
            definitions[name] = f"an [{table_type}] table"


def _validate_rerank_table(recipe: Recipe, name: str) -> None:
    table = recipe.rerank[name]
    references = (
        ("system", [table.system], recipe.smt | recipe.nmt),
        ("lms", table.lms, recipe.lm),
        ("scorers", table.scorers, recipe.nmt),
    )
    for key, model_names, defined_tables in references:
        if missing := [model for model in model_names if model not in defined_tables]:
            raise MtprepError(f"rerank.{name}.{key}: there is no such table as {missing[0]}")
    target_language = recipe.get_target_language(name)
    model_languages: list[tuple[str, str]]
    model_languages = [(f"lm.{lm}", recipe.lm[lm].language) for lm in table.lms]
    model_languages += [
        (f"nmt.{scorer}", recipe.get_target_language(scorer)) for scorer in table.scorers
    ]
    for model, language in model_languages:
        if language != target_language:
            raise MtprepError(
                f"rerank.{name}: the target language is {target_language}, "
                f"but [{model}] is for {language}"
            )
    for lm in table.lms:
        if (factor := recipe.lm[lm].factor) not in ("word", "pos"):
            raise MtprepError(
                f'rerank.{name}.lms: the factor of [lm.{lm}] must be "word" or "pos", '
                f'got "{factor}"'
            )
    if table.system in recipe.nmt and table.n_best > MAX_BEAM:
        raise MtprepError(
            f"rerank.{name}.n_best: must be at most {MAX_BEAM} for a neural system, "
            f"got {table.n_best}"
        )
    if "dev" not in recipe.splits:
        raise MtprepError(f"rerank.{name}: tuning needs data.dev")


def _expand_taggers(tables: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(taggers := tables.get("tagger"), dict):
        return tables
    for name in taggers:
        if not re.fullmatch(NAME_PATTERN, name):
            raise MtprepError(f"tagger.{name}: {_MESSAGES['string_pattern_mismatch']}")
    return tables | {"tagger": expand_grids(taggers)}


def _validate_members(recipe: Recipe) -> None:
    trained_names = []
    for name, tagger in recipe.tagger.items():
        if unknown := [member for member in tagger.members if member not in trained_names]:
            raise MtprepError(
                f"tagger.{name}.members: no trained tagger above is named {unknown[0]}"
            )
        if tagger.method != "longest-match":
            trained_names.append(name)


def _require_data(recipe: Recipe) -> None:
    """Raise MtprepError if [data] is missing, unless `recipe` has only taggers and encoders."""
    needs_data = recipe.lm or recipe.systems or recipe.prepare != PrepareSettings()
    if recipe.data == Data() and (needs_data or not (recipe.tagger or recipe.pretrain)):
        raise MtprepError(f"data: {_MESSAGES['missing']}")


def _format_validation_error(error: ValidationError) -> str:
    """Describe one error. An unknown key has priority, since a misspelt key is also missing."""
    detail = min(error.errors(), key=lambda detail: detail["type"] != "unexpected_keyword_argument")
    key = ".".join(str(name) for name in detail["loc"] if name not in ("[key]", *UNION_TAGS))
    message = detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{key}: {_MESSAGES.get(detail['type'], message)}"


def load_recipe(path: StrPath) -> Recipe:
    """Read and validate the TOML file `path`. Every path in the result is absolute and exists."""
    text = read_file_text(path)
    try:
        # Strict pydantic, which rejects "5" for 5, builds dataclasses from tables only in JSON.
        document = json.dumps(_expand_taggers(tomllib.loads(text)), default=str)
        recipe = TypeAdapter(Recipe).validate_json(document, context=Path(path).absolute().parent)
        _require_data(recipe)
        _validate_members(recipe)
        recipe = _fill_from_corpus(recipe)
        _validate_score_table(recipe)
        _validate_distinct_names(recipe)
        recipe = replace(
            recipe, smt={name: _resolve_smt_table(recipe, name) for name in recipe.smt}
        )
        for name in recipe.rerank:
            _validate_rerank_table(recipe, name)
        return _enable_factors(recipe)
    except ValidationError as error:
        raise MtprepError(_format_validation_error(error), path) from error
    except (ValueError, RecursionError) as error:
        raise MtprepError(f"is not valid TOML: {error}", path) from error
    except MtprepError as error:
        raise MtprepError(error.message, path) from error
