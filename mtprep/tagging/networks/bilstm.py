"""Section 5 of Ding et al. (2019): a voting ensemble of BiLSTMs, each trained for a few epochs."""

import logging
from functools import partial

from mtprep.concurrency.processes import map_in_processes
from mtprep.concurrency.threads import resolve_job_count
from mtprep.files import StrPath
from mtprep.neural.devices import limit_threads, select_device, set_torch_seed
from mtprep.neural.loop import Schedule
from mtprep.progress import track_progress
from mtprep.tagging.model import Model, NetworkModel
from mtprep.tagging.networks.fitting import TrainingConfig, fit_network
from mtprep.tagging.networks.inputs import build_unit_vocabulary
from mtprep.tagging.networks.modules import BiLstmNetwork, NetworkConfig
from mtprep.tagging.sequence.labels import MAX_TAGS, POSITION_COUNT
from mtprep.tagging.settings import BILSTM_DEFAULTS, TrainSettings
from mtprep.tagging.training.ensembles import build_voting_ensemble
from mtprep.tagging.training.examples import Examples

# Smaller corpora train in one process, because a worker takes seconds to import torch.
_MIN_UNITS_FOR_MULTIPROCESSING = 50_000


def _get_default_epochs(examples: Examples, has_syllable_units: bool) -> int:
    """Return the paper's epoch count, which includes one epoch without transitions.

    Three more follow for segmentation alone or a second pass over syllables, and otherwise five.
    """
    is_second_syllable_pass = len(examples.previous_labels) > 0 and has_syllable_units
    return 4 if len(examples.tags) == 1 or is_second_syllable_pass else 6


def _fit_member(
    network_config: NetworkConfig,
    examples: Examples,
    dev: Examples | None,
    training_config: TrainingConfig,
) -> NetworkModel:
    # A second thread does not speed up a network this small, and would change its rounding.
    with limit_threads(1):
        set_torch_seed(training_config.schedule.seed)
        return fit_network(BiLstmNetwork(network_config), "", examples, dev, training_config)


def fit_bilstm(
    examples: Examples,
    dev: Examples | None,
    settings: TrainSettings,
    checkpoint_directory: StrPath | None,
    jobs: int | None,
) -> Model:
    """Train `settings.ensemble` BiLSTMs on `examples`, in up to `jobs` processes.

    `dev` selects each member's best epoch. A member does not depend on the ensemble size, so a
    larger ensemble reuses the members in `checkpoint_directory`.
    """
    member_count = settings.ensemble or BILSTM_DEFAULTS.ensemble
    network_config = NetworkConfig(
        tag_count=len(examples.tags),
        syllables=build_unit_vocabulary(examples.text, examples.units),
        earlier_labels=POSITION_COUNT * MAX_TAGS if len(examples.previous_labels) else 0,
        dropout=settings.dropout or BILSTM_DEFAULTS.dropout,
    )
    epochs = settings.epochs or _get_default_epochs(examples, settings.layers != "short-long")
    rates = {"": settings.learning_rate or BILSTM_DEFAULTS.learning_rate}
    training_configs = [
        TrainingConfig(
            name=f"BiLSTM {index + 1}",
            schedule=Schedule(epochs=epochs, rates=rates, seed=settings.seed << 16 | index),
            batch_size=settings.batch_size or BILSTM_DEFAULTS.batch_size,
            local_loss_epochs=1,
            checkpoint_directory=checkpoint_directory,
        )
        for index in range(member_count)
    ]
    is_parallel = (
        select_device().type == "cpu" and len(examples.labels) > _MIN_UNITS_FOR_MULTIPROCESSING
    )
    worker_count = min(resolve_job_count(jobs), member_count) if is_parallel else 1
    members = []
    with track_progress("BiLSTMs", member_count, "model") as update_progress:
        fit_member = partial(_fit_member, network_config, examples, dev)
        for member in map_in_processes(fit_member, training_configs, worker_count):
            members.append(member)
            logging.getLogger(__name__).info(
                "%d of %d BiLSTMs are trained", len(members), member_count
            )
            update_progress(1)
    return build_voting_ensemble(members, examples)
