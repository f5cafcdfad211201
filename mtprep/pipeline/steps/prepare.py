"""The step for a recipe's [data] and [prepare] tables."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mtprep.pipeline.prepare.preparation import prepare
from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.scores.run_scores import CorpusStatistics
from mtprep.pipeline.step import Step
from mtprep.pipeline.steps.results import PrepareResult
from mtprep.text.english.spacy_pipeline import get_model_version


def _prepare_corpus(context: RunContext, output_directory: Path) -> PrepareResult:
    recipe = context.recipe
    paths = recipe.data.create_prepare_arguments(recipe.prepare.source_language)
    summary = prepare(output=output_directory, **paths, settings=recipe.prepare, jobs=context.jobs)
    return PrepareResult(CorpusStatistics.parse_json(summary.as_json()))


def create_prepare_steps(context: RunContext) -> Iterator[Step]:
    """Yield the step that prepares the parallel corpus of `context.recipe`, if it has one."""
    recipe = context.recipe
    if not recipe.data.splits:
        return
    settings = recipe.prepare.build_step_settings()
    del settings["model"]
    # None also matches the record of an earlier release, which lacks these keys.
    settings["english_tagger"] = get_model_version() if recipe.prepare.english_factors else None
    settings["corpora"] = recipe.data.build_step_settings() or None
    inputs = {"tagger model": recipe.tagger_path} | recipe.data.get_step_inputs()
    yield Step(
        directory=context.layout.corpus.directory,
        action=partial(_prepare_corpus, context),
        result_type=PrepareResult,
        settings=settings,
        inputs=inputs,
    )
