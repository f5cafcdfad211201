"""The training loop of all networks: seeded, resumable, with model selection on a dev set.

transformers' Trainer is not used because the number of batches varies between epochs here, and
because it can neither average checkpoints nor save them at time intervals.
"""

import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from torch import distributed, nn

from mtprep.errors import MtprepError
from mtprep.files.writing import atomic_write
from mtprep.neural.devices import (
    Batch,
    move_to_device,
    select_device,
    set_torch_seed,
    use_fastest_attention,
)
from mtprep.progress import track_progress

Weights = dict[str, torch.Tensor]

CHECKPOINT_INTERVAL_SECONDS = 120

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """Optimiser and stopping settings. The field names are hashed into checkpoint file names.

    rates: peak learning rates by parameter name prefix. The first matching prefix applies.
    warmup: the fraction of training in which the rates rise linearly, before they decay linearly
        to 0. None keeps them constant.
    clip: the maximum gradient norm.
    patience: stop early after this many epochs without a better dev score.
    average: the number of best epochs whose weights are averaged. The average is used unless its
        dev score is below that of the best epoch.
    """

    epochs: int
    rates: dict[str, float]
    seed: int
    warmup: float | None = None
    weight_decay: float = 0.0
    beta2: float = 0.999
    clip: float | None = None
    patience: int | None = None
    average: int = 1

    def compute_rate_factor(self, epochs_done: float) -> float:
        """Return the multiplier of the peak learning rates after `epochs_done` epochs."""
        if self.warmup is None:
            return 1.0
        fraction = epochs_done / self.epochs
        return min(fraction / self.warmup, (1 - fraction) / (1 - self.warmup))


@dataclass(frozen=True, kw_only=True)
class Task[Item]:
    """A network and its training data.

    network: `network(batch)` returns the loss.
    list_steps: `list_steps(epoch, rng)` returns one item per training step of the epoch.
    load_batch: `load_batch(item, rng)` returns the arrays of one step.
    compute_score: returns the dev score, where higher is better.

    `list_steps` and `load_batch` must use no randomness but `rng`, so that a resumed run gives
    the same weights as an uninterrupted one.
    """

    name: str
    network: nn.Module
    list_steps: Callable[[int, np.random.Generator], Sequence[Item]]
    load_batch: Callable[[Item, np.random.Generator], Batch]
    compute_score: Callable[[], float] | None = None
    score_name: str = "score"


@dataclass
class _TrainingState:
    """Training progress. The field names are keys in checkpoint files."""

    epoch: int = 0
    step: int = 0
    curve: list[float] = field(default_factory=list)  # The dev score of each epoch.
    best: dict[int, Weights] = field(default_factory=dict)  # By epoch, best first.
    is_finished: bool = False


def _make_optimizer(parameters: dict[str, nn.Parameter], schedule: Schedule) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in parameters.items():
        rate = next(rate for prefix, rate in schedule.rates.items() if name.startswith(prefix))
        decay = schedule.weight_decay if parameter.dim() > 1 else 0.0
        groups.setdefault((rate, decay), []).append(parameter)
    return torch.optim.AdamW(
        [
            {"params": group, "peak": rate, "weight_decay": decay}
            for (rate, decay), group in groups.items()
        ],
        betas=(0.9, schedule.beta2),
        fused=True,
    )


class _Trainer[Item]:
    def __init__(self, task: Task[Item], schedule: Schedule, checkpoint_file: Path | None) -> None:
        self.task, self.schedule, self.checkpoint_file = task, schedule, checkpoint_file
        self.device, self.state, self.saved_at = select_device(), _TrainingState(), time.monotonic()
        self.loss_module: nn.Module = task.network.to(self.device)
        use_fastest_attention(task.network, self.device)
        self.parameters = {
            name: parameter
            for name, parameter in task.network.named_parameters()
            if parameter.requires_grad
        }
        self.optimizer = _make_optimizer(self.parameters, schedule)
        self.rank = 0
        if distributed.is_initialized():
            self.rank = distributed.get_rank()
            self.loss_module = nn.parallel.DistributedDataParallel(task.network)

    def _copy_weights(self) -> Weights:
        return {
            name: parameter.detach().to("cpu", copy=True)
            for name, parameter in self.parameters.items()
        }

    def _set_weights(self, weights: Weights) -> None:
        self.task.network.load_state_dict(weights, strict=False)

    def _save_checkpoint(self) -> None:
        if self.checkpoint_file is None or self.rank:
            return
        optimizer_state = None if self.state.is_finished else self.optimizer.state_dict()
        with atomic_write(self.checkpoint_file) as stream:
            torch.save((vars(self.state), self._copy_weights(), optimizer_state), stream)
        self.saved_at = time.monotonic()

    def _load_checkpoint(self) -> None:
        if self.checkpoint_file is None or not self.checkpoint_file.exists():
            return
        try:
            state, weights, optimizer_state = torch.load(
                self.checkpoint_file, "cpu", weights_only=True
            )
            self.state = _TrainingState(**state)
            self._set_weights(weights)
            if optimizer_state:
                self.optimizer.load_state_dict(optimizer_state)
        except (EOFError, OSError, RuntimeError, TypeError, UnpicklingError, ValueError) as error:
            message = "this checkpoint is damaged. Delete it to restart training"
            raise MtprepError(message, self.checkpoint_file) from error
        if not self.state.is_finished:
            logger.info("%s: resuming in epoch %d", self.task.name, self.state.epoch + 1)

    def _train_step(self, item: Item, epochs_done: float) -> None:
        seed_keys = (self.schedule.seed, self.state.epoch, self.state.step + 1, self.rank)
        set_torch_seed(*seed_keys)
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * self.schedule.compute_rate_factor(epochs_done)
        batch = self.task.load_batch(item, np.random.default_rng(seed_keys))
        loss = self.loss_module(move_to_device(batch, self.device))
        if not math.isfinite(loss.item()):
            raise MtprepError(
                f"{self.task.name} diverged: the loss is {loss.item()} in epoch "
                f"{self.state.epoch + 1}. Lower the learning rate"
            )
        loss.backward()
        if self.schedule.clip:
            nn.utils.clip_grad_norm_(self.parameters.values(), self.schedule.clip, foreach=True)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def _train_epoch(self) -> None:
        state = self.state
        items = self.task.list_steps(
            state.epoch, np.random.default_rng((self.schedule.seed, state.epoch))
        )
        label = f"{self.task.name}, epoch {state.epoch + 1} of {self.schedule.epochs}"
        self.task.network.train()
        with track_progress(label, len(items) - state.step, "step") as update_progress:
            while state.step < len(items):
                self._train_step(items[state.step], state.epoch + (state.step + 0.5) / len(items))
                state.step += 1
                update_progress(1)
                if time.monotonic() - self.saved_at > CHECKPOINT_INTERVAL_SECONDS:
                    self._save_checkpoint()
        if self.task.compute_score:
            state.curve.append(self._compute_dev_score())
            label += f": dev {self.task.score_name} {state.curve[-1]:.4f}"
            best_epochs = self._rank_epochs()[: self.schedule.average]
            state.best = {
                epoch: state.best.get(epoch) or self._copy_weights() for epoch in best_epochs
            }
        if not self.rank:
            logger.info("%s", label)
        state.epoch, state.step = state.epoch + 1, 0

    def _compute_dev_score(self) -> float:
        self.task.network.eval()
        with torch.no_grad():
            return self.task.compute_score() if self.task.compute_score else 0.0

    def _rank_epochs(self) -> list[int]:
        """Sort the epochs by descending dev score. Ties go to the later, better trained epoch."""
        return sorted(range(len(self.state.curve)), key=self.state.curve.__getitem__)[::-1]

    def _has_reached_stopping_criterion(self) -> bool:
        epochs_since_best = self.state.epoch - 1 - self._rank_epochs()[0] if self.state.curve else 0
        return (
            self.state.epoch == self.schedule.epochs or epochs_since_best == self.schedule.patience
        )

    def _restore_best_weights(self) -> None:
        snapshots = list(self.state.best.values())
        if len(snapshots) > 1:
            mean_weights = {
                name: torch.stack([weights[name] for weights in snapshots]).mean(0)
                for name in snapshots[0]
            }
            self._set_weights(mean_weights)
            score = self._compute_dev_score()
            logger.info(
                "%s, average of the best %d epochs: %.4f", self.task.name, len(snapshots), score
            )
            if score >= max(self.state.curve):
                return
        if snapshots:
            self._set_weights(snapshots[0])

    def run_epochs(self) -> list[float]:
        """Run the remaining epochs, and return the dev score of every epoch."""
        self._load_checkpoint()
        while not self.state.is_finished:
            self._train_epoch()
            if self._has_reached_stopping_criterion():
                self._restore_best_weights()
                self.state.best, self.state.is_finished = {}, True
            self._save_checkpoint()
        self.task.network.eval()
        return self.state.curve


def train_network(task: Task[Any], schedule: Schedule, checkpoint_file: Path | None) -> list[float]:
    """Train `task.network` in place according to `schedule`, and return each epoch's dev score.

    Training resumes from `checkpoint_file` if it exists, and saves to it unless it is None.
    """
    try:
        return _Trainer(task, schedule, checkpoint_file).run_epochs()
    except torch.OutOfMemoryError as error:
        raise MtprepError("the GPU is out of memory. Use smaller batches") from error
