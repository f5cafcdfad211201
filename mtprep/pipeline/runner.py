"""Running a recipe in a run directory, and resuming any earlier run there."""

import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mtprep.corpus.splits import get_test_split
from mtprep.errors import MtprepError
from mtprep.extras import require_extra
from mtprep.files import StrPath, get_resource_directory
from mtprep.files.manifest import REPORT_FILE, SCORES_FILE
from mtprep.files.writing import write_json
from mtprep.neural.checkpoints import remove_checkpoints
from mtprep.pipeline.recipe.loading import load_recipe
from mtprep.pipeline.report.analysis import Comparison
from mtprep.pipeline.report.run_page import write_run_report
from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.run_directory import FORMAT_VERSION, open_run_directory
from mtprep.pipeline.run_layout import RunLayout
from mtprep.pipeline.scores.documents import Document, read_documents
from mtprep.pipeline.scores.run_scores import Json, RunScores
from mtprep.pipeline.steps.registry import create_steps
from mtprep.text.english.spacy_pipeline import require_spacy


class RunResult(NamedTuple):
    """The content of scores.json, the path of report.html, and the steps that were run."""

    scores: Json
    report: Path
    steps_done: list[str]


class CompletedRun(NamedTuple):
    """The typed form of `RunResult`."""

    scores: RunScores
    report_path: Path
    executed_steps: list[str]


def _find_recipe(recipe: StrPath) -> StrPath:
    """Return the shipped recipe named `recipe`, unless a file has that name, or else `recipe`."""
    is_name = re.fullmatch(r"[a-z-]{1,64}", os.fspath(recipe)) and not Path(recipe).is_file()
    shipped_path = get_resource_directory("recipes") / f"{recipe}.toml"
    return shipped_path if is_name and shipped_path.is_file() else recipe


def _read_comparison(context: RunContext, split: str) -> Comparison:
    """Read the translations of `split`, its references, and its source if the lengths match."""
    hypothesis_paths = context.get_hypothesis_paths(split)
    settings, corpus = context.recipe.score, context.layout.corpus
    texts = [
        document.convert_to_unicode(settings.zawgyi, is_logged=False).lines
        for document in read_documents(
            [*hypothesis_paths.values(), *context.get_reference_paths(split)]
        )
    ]
    source = None
    if split in context.recipe.splits:
        [source] = read_documents([corpus.get_text_path(split, corpus.source_language)])
    return Comparison(
        systems=list(map(Document, hypothesis_paths, texts)),
        references=[Document("reference", lines) for lines in texts[len(hypothesis_paths) :]],
        source=source if source and len(source.lines) == len(texts[0]) else None,
        unit=settings.unit,
    )


def _write_summaries(title: str, scores: RunScores, context: RunContext, directory: Path) -> None:
    comparisons = {
        name: _read_comparison(context, get_test_split(name)) for name in scores.translations
    }
    write_run_report(directory / REPORT_FILE, title, scores, comparisons, context.layout.corpus)
    write_json(directory / SCORES_FILE, scores.build_json(FORMAT_VERSION))


def run_recipe(recipe: StrPath, output: StrPath, jobs: int | None, force: bool) -> CompletedRun:
    """Like `run`, but return the scores as `RunScores`."""
    path, recipe = Path(output).absolute(), _find_recipe(recipe)
    context = RunContext(load_recipe(recipe), RunLayout(path), jobs)
    if context.recipe.is_neural:
        require_extra(f"the recipe {recipe}")
    if context.recipe.prepare.english_factors:
        require_spacy(f"the recipe {recipe}")
    steps = create_steps(context)
    scores = RunScores()
    with open_run_directory(path, steps, force) as run_directory:
        for step in steps:
            try:
                result = run_directory.update_step(step)
            except MtprepError as error:
                if error.path is not None:
                    raise
                raise MtprepError(f"step {step.name}: {error}", recipe) from error
            if result is not None:
                result.update_scores(scores)
        title = Path(recipe).stem
        run_directory.write_summaries(partial(_write_summaries, title, scores, context))
        remove_checkpoints(context.layout.checkpoint_directory)
    return CompletedRun(scores, Path(output, REPORT_FILE), run_directory.executed_steps)


def run(
    recipe: StrPath, output: StrPath, *, jobs: int | None = None, force: bool = False
) -> RunResult:
    """Run the steps of `recipe` that are not up to date in the directory `output`.

    recipe: a TOML file, or the name of a shipped recipe.
    jobs: the number of cores to use. The default is all of them.
    force: replace edited outputs, and other files that have an output's name.
    """
    scores, report_path, executed_steps = run_recipe(recipe, output, jobs, force)
    return RunResult(scores.build_json(FORMAT_VERSION), report_path, executed_steps)
