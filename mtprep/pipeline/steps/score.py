"""The steps for a recipe's [score] table."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from mtprep.corpus.splits import get_test_name
from mtprep.pipeline.recipe.paths import extract_settings
from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.scores.computation import compute_file_scores
from mtprep.pipeline.scores.settings import ScoreSettings
from mtprep.pipeline.step import Step
from mtprep.pipeline.steps.results import ScoringResult


def _score_translations(
    context: RunContext, split: str, settings: ScoreSettings, _: Path
) -> ScoringResult:
    paths = context.get_hypothesis_paths(split)
    scores = compute_file_scores(
        list(paths.values()), context.get_reference_paths(split), settings, context.jobs
    )
    systems = [replace(system, name=name) for system, name in zip(scores, paths, strict=True)]
    return ScoringResult(systems, get_test_name(split))


def create_score_steps(context: RunContext) -> Iterator[Step]:
    """Yield one step per test set of `context.recipe` that has translations, which scores them."""
    for split in context.recipe.scored_splits:
        if not (system_names := list(context.get_hypothesis_paths(split))):
            continue
        table = context.recipe.get_score_table(split)
        settings = extract_settings(table, ScoreSettings)
        inputs = {f"system {name}": path for name, path in table.systems.items()}
        yield Step(
            directory=context.layout.get_scoring_directory(split),
            action=partial(_score_translations, context, split, settings),
            result_type=ScoringResult,
            # The order of the systems is a setting, because the first is the baseline.
            settings={**asdict(settings), "systems": system_names},
            inputs=inputs | context.recipe.get_scoring_inputs(split),
            dependencies=[
                *context.get_translation_paths(split).values(),
                *context.list_reference_dependencies(split),
            ],
        )
