"""The steps for a recipe's [pretrain.NAME] tables."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

from mtprep.pipeline.recipe.paths import label_paths
from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.scores.run_scores import EncoderScores
from mtprep.pipeline.step import Step
from mtprep.pipeline.steps.results import PretrainingResult
from mtprep.tagging.pretraining.trainer import write_encoder
from mtprep.tagging.tagger import get_default_model_path, load_tagger


def _pretrain_encoder(context: RunContext, name: str, output_directory: Path) -> PretrainingResult:
    table = context.recipe.pretrain[name]
    model_card = write_encoder(
        table.text,
        table.corpora,
        load_tagger(table.model),
        table.training,
        output_directory,
        context.layout.checkpoint_directory,
        table.processes,
        context.jobs,
    )
    return PretrainingResult(EncoderScores(name, **model_card))


def create_pretraining_steps(context: RunContext) -> Iterator[Step]:
    """Yield one step per encoder of `context.recipe`."""
    for name, table in context.recipe.pretrain.items():
        inputs = label_paths("text", table.text) | label_paths("corpus", table.corpora)
        yield Step(
            directory=context.layout.get_encoder_directory(name),
            action=partial(_pretrain_encoder, context, name),
            result_type=PretrainingResult,
            settings=asdict(table.training) | {"processes": table.processes},
            inputs=inputs | {"tagger model": table.model or get_default_model_path()},
        )
