"""The step factories. Each yields the steps of one type of recipe table."""

from collections.abc import Callable, Iterator

from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.step import Step
from mtprep.pipeline.steps.lm import create_lm_steps
from mtprep.pipeline.steps.nmt import create_nmt_steps
from mtprep.pipeline.steps.prepare import create_prepare_steps
from mtprep.pipeline.steps.pretraining import create_pretraining_steps
from mtprep.pipeline.steps.rerank import create_rerank_steps
from mtprep.pipeline.steps.score import create_score_steps
from mtprep.pipeline.steps.smt import create_smt_steps
from mtprep.pipeline.steps.tagger import create_tagger_steps

# In execution order: a step may depend only on earlier steps.
STEP_FACTORIES: tuple[Callable[[RunContext], Iterator[Step]], ...] = (
    create_prepare_steps,
    create_lm_steps,
    create_smt_steps,
    create_nmt_steps,
    create_rerank_steps,
    create_score_steps,
    create_pretraining_steps,
    create_tagger_steps,
)


def create_steps(context: RunContext) -> list[Step]:
    """Return all the steps of `context.recipe`, in execution order."""
    return [step for factory in STEP_FACTORIES for step in factory(context)]
