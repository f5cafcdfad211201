"""The steps for a recipe's [lm.NAME] tables: prepare any monolingual text, and train."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from mtprep.lm.training import train_lm
from mtprep.pipeline.monolingual.preparation import MonolingualSettings, write_monolingual_text
from mtprep.pipeline.recipe.paths import label_paths
from mtprep.pipeline.recipe.schema import Recipe
from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.scores.run_scores import LanguageModelScores, MonolingualStatistics
from mtprep.pipeline.step import Step
from mtprep.pipeline.steps.results import LanguageModelResult, MonolingualResult
from mtprep.text.english.spacy_pipeline import get_model_version


def _list_models_with_same_text(recipe: Recipe, name: str) -> list[str]:
    """Return the models that share the monolingual text of `name`. The first names its step."""
    keys = {
        model_name: (model.monolingual, model.language, model.spacing)
        for model_name, model in recipe.lm.items()
    }
    return [model_name for model_name, key in keys.items() if key == keys[name]]


def _create_monolingual_step(context: RunContext, names: list[str]) -> Step:
    """Return the step that prepares the monolingual text of the models `names`."""
    recipe, layout, table = context.recipe, context.layout, context.recipe.lm[names[0]]
    factors, is_english = {recipe.lm[name].factor for name in names}, table.language == "en"
    dependencies = [
        layout.corpus.get_text_path(split, table.language) for split in recipe.held_out_splits
    ]
    references = [
        path for split in recipe.scored_splits for path in recipe.get_score_table(split).references
    ]
    settings = MonolingualSettings(
        language=table.language,
        spacing=table.spacing,
        preprocessor=replace(context.preprocessor, stem="stem" in factors),
        has_english_factors=is_english and factors != {"word"},
        held_out_paths=(*dependencies, *references),
    )
    output_path = layout.get_monolingual_path(names[0], table.language)

    def prepare_text(output_directory: Path) -> MonolingualResult:
        read_count, drop_counts = write_monolingual_text(
            table.monolingual, output_directory / output_path.name, settings, context.jobs
        )
        kept_count = read_count - sum(drop_counts.values())
        return MonolingualResult(
            MonolingualStatistics(names[0], read_count, kept_count, drop_counts)
        )

    inputs = label_paths("text", table.monolingual) | label_paths("reference", references)
    if not is_english:
        inputs["tagger model"] = recipe.tagger_path
    elif settings.preprocessor.truecaser_path:
        dependencies.append(settings.preprocessor.truecaser_path)
    return Step(
        directory=output_path.parent,
        action=prepare_text,
        result_type=MonolingualResult,
        settings={
            "language": table.language,
            "spacing": table.spacing,
            "stem": settings.preprocessor.stem,
            "case": recipe.prepare.case if is_english else None,
            "english_tagger": get_model_version() if settings.has_english_factors else None,
        },
        inputs=inputs,
        dependencies=dependencies,
    )


def _get_token_paths(context: RunContext, name: str) -> dict[str, Path]:
    """Return, for each split, the file that the model `name` reads.

    Monolingual text has all its factors. The other files have only the model's.
    """
    table, layout = context.recipe.lm[name], context.layout
    paths = {
        split: layout.corpus.get_factor_path(split, table.factor, table.language)
        for split in context.recipe.splits
    }
    if table.monolingual:
        text_name = _list_models_with_same_text(context.recipe, name)[0]
        paths["train"] = layout.get_monolingual_path(text_name, table.language)
    return paths


def _train_model(context: RunContext, name: str, output_directory: Path) -> LanguageModelResult:
    table, layout = context.recipe.lm[name], context.layout
    paths = _get_token_paths(context, name)
    factor = table.factor if table.monolingual else None
    model = train_lm(paths.pop("train"), table.order, factor, table.prune)
    for path in (layout.get_arpa_path(name), layout.get_lm_path(name)):
        model.save(output_directory / path.name, context.jobs)
    scores = {split: model.score_file(path, jobs=context.jobs) for split, path in paths.items()}
    return LanguageModelResult(
        LanguageModelScores(
            name, **table.model_settings, ngrams=model.counts, held_out_scores=scores
        )
    )


def create_lm_steps(context: RunContext) -> Iterator[Step]:
    """Yield the steps that train and score each language model of `context.recipe`."""
    for name, table in context.recipe.lm.items():
        names = _list_models_with_same_text(context.recipe, name)
        if table.monolingual and name == names[0]:
            yield _create_monolingual_step(context, names)
        yield Step(
            directory=context.layout.get_lm_directory(name),
            action=partial(_train_model, context, name),
            result_type=LanguageModelResult,
            settings=table.model_settings,
            dependencies=list(_get_token_paths(context, name).values()),
        )
