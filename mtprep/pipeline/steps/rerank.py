"""The steps for a recipe's [rerank.NAME] tables: assemble the models, tune, and translate."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from mtprep.factors import FACTOR_INDICES
from mtprep.files.reading import read_lines
from mtprep.languages import OTHER_LANGUAGE
from mtprep.nmt.system import is_inference_file
from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.scores.documents import Document
from mtprep.pipeline.scores.run_scores import RerankerScores
from mtprep.pipeline.scores.units import select_unit
from mtprep.pipeline.step import Step
from mtprep.pipeline.steps.results import RerankResult
from mtprep.pipeline.steps.translation import create_translation_step
from mtprep.smt.tuning.tuner import tune_reranking
from mtprep.translation.loading import load_translator
from mtprep.translation.preprocessing import MYANMAR_TAGGER_FILE
from mtprep.translation.reranker import BASE_DIRECTORY, Reranker, RerankerManifest


def _copy_inference_files(model_directory: Path, destination: Path) -> None:
    def list_ignored_names(directory: str, names: list[str]) -> list[str]:
        parent = Path(directory).relative_to(model_directory)
        return [name for name in names if not is_inference_file((parent / name).as_posix())]

    shutil.copytree(model_directory, destination, ignore=list_ignored_names)


def _assemble_reranker(context: RunContext, name: str, output_directory: Path) -> Reranker:
    """Write an untuned reranker, with a copy of each of its models, and load it."""
    layout, table = context.layout, context.recipe.rerank[name]
    _copy_inference_files(
        context.get_system_directory(table.system), output_directory / BASE_DIRECTORY
    )
    for index, scorer in enumerate(table.scorers):
        _copy_inference_files(layout.get_nmt_directory(scorer), output_directory / f"scorer{index}")
    for index, lm in enumerate(table.lms):
        shutil.copyfile(layout.get_lm_path(lm), output_directory / f"lm{index}.lm")
    context.preprocessor.save(output_directory, MYANMAR_TAGGER_FILE)
    factors = [FACTOR_INDICES[context.recipe.lm[lm].factor] for lm in table.lms]
    settings = RerankerManifest(
        n_best=table.n_best, lm_factors=factors, scorers=len(table.scorers), weights={}
    )
    settings.save(output_directory)
    return Reranker(output_directory, load_translator)


def _tune_reranker(context: RunContext, name: str, output_directory: Path) -> RerankResult:
    table, target_language = context.recipe.rerank[name], context.recipe.get_target_language(name)
    reranker = _assemble_reranker(context, name, output_directory)
    source_lines, reference_lines = (
        list(read_lines(context.layout.corpus.get_text_path("dev", language)))
        for language in (OTHER_LANGUAGE[target_language], target_language)
    )
    n_best_lists = reranker.generate_n_best_lists(source_lines, context.jobs)
    unit = select_unit(context.recipe.score.unit, [Document("the dev set", reference_lines)])
    feature_matrix = n_best_lists.stack_features()
    weights, curve = tune_reranking(
        n_best_lists.starts,
        feature_matrix,
        unit.tokenize_lines(n_best_lists.texts),
        unit.tokenize_lines(reference_lines),
        np.eye(feature_matrix.shape[1])[0],
        table.method,
        table.seed,
    )
    remaining_weights = iter(weights.tolist())
    weights_by_feature = {
        feature: list(islice(remaining_weights, columns.shape[1]))
        for feature, columns in n_best_lists.values.items()
    }
    replace(reranker.settings, weights=weights_by_feature).save(output_directory)
    return RerankResult(RerankerScores(name, table.system, curve, weights_by_feature))


def create_rerank_steps(context: RunContext) -> Iterator[Step]:
    """Yield the tuning step of each reranker of `context.recipe`, and its translation step."""
    recipe, layout = context.recipe, context.layout
    for name, table in recipe.rerank.items():
        directory = layout.get_reranker_directory(name)
        yield Step(
            directory=directory,
            action=partial(_tune_reranker, context, name),
            result_type=RerankResult,
            settings=vars(table) | {"unit": recipe.score.unit},
            inputs=recipe.unit_inputs | {"corpus tagger": recipe.tagger_path},
            dependencies=[
                *map(context.get_system_directory, (table.system, *table.scorers)),
                *map(layout.get_lm_path, table.lms),
                *layout.list_text_paths("dev"),
            ],
        )
        if recipe.test_splits:
            yield create_translation_step(context, name, directory)
