"""The training loop, checkpoints and batching, tested on a one-variable linear regression."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mtprep import MtprepError
from mtprep.neural import loop
from mtprep.neural.batching import make_shuffled_batches
from mtprep.neural.checkpoints import compute_checkpoint_path, remove_checkpoints
from mtprep.neural.devices import set_torch_seed

SCHEDULE = loop.Schedule(epochs=4, rates={"": 0.2}, seed=3, warmup=0.1)


class LinearRegression(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(torch.nn.Dropout(0.01), torch.nn.Linear(1, 1))

    def forward(self, batch):
        return (self.layers(batch["x"]) - 3 * batch["x"]).square().mean()

    def get_weight(self):
        return self.layers[1].weight.item()


class TrainingInterruptedError(Exception):
    pass


def fit_regression(schedule=SCHEDULE, checkpoint=None, max_steps=1000, scores=None):
    set_torch_seed(0)
    model, steps, epoch_weights = LinearRegression(), [], []

    def load_batch(_, rng):
        if len(steps) == max_steps:
            raise TrainingInterruptedError
        steps.append(1)
        return {"x": rng.normal(size=(8, 1)).astype(np.float32)}

    def compute_score():
        epoch_weights.append(model.get_weight())
        return scores[len(epoch_weights) - 1]

    task = loop.Task(
        name="line",
        network=model,
        list_steps=lambda *_: range(20),
        load_batch=load_batch,
        compute_score=scores and compute_score,
    )
    loop.train_network(task, schedule, checkpoint)
    return model.get_weight(), len(steps), epoch_weights


@pytest.mark.parametrize("max_steps", [7, 20, 53])
def test_resumed_training_gives_identical_weights(tmp_path, monkeypatch, max_steps):
    monkeypatch.setattr(loop, "CHECKPOINT_INTERVAL_SECONDS", -1)
    uninterrupted_weight, _, _ = fit_regression()
    assert uninterrupted_weight == pytest.approx(3, abs=0.2)
    with pytest.raises(TrainingInterruptedError):
        fit_regression(checkpoint=tmp_path / "state", max_steps=max_steps)
    assert fit_regression(checkpoint=tmp_path / "state")[:2] == (
        uninterrupted_weight,
        80 - max_steps,
    )
    assert fit_regression(checkpoint=tmp_path / "state")[:2] == (uninterrupted_weight, 0)


def test_early_stopping_restores_best_epoch():
    schedule = loop.Schedule(epochs=9, rates={"": 0.01}, seed=0, patience=2)
    weight, steps, epoch_weights = fit_regression(schedule, scores=[1, 5, 4, 3, 9, 9, 9, 9, 9])
    assert (weight, steps) == (epoch_weights[1], 80)


@pytest.mark.parametrize("mean_score", [4, 6])
def test_averaged_weights_are_used_only_if_they_score_better(mean_score):
    schedule = loop.Schedule(epochs=3, rates={"": 0.01}, seed=0, average=2)
    weight, _, epoch_weights = fit_regression(schedule, scores=[5, 1, 3, mean_score])
    assert weight == pytest.approx(
        (epoch_weights[0] + epoch_weights[2]) / 2 if mean_score > 5 else epoch_weights[0]
    )


@pytest.mark.parametrize("remaining_fraction", [0, 0.5])
def test_corrupt_checkpoint_error_includes_path(tmp_path, remaining_fraction):
    path = tmp_path / "state"
    fit_regression(checkpoint=path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * remaining_fraction)])
    with pytest.raises(MtprepError, match="state: this checkpoint is damaged"):
        fit_regression(checkpoint=path)


def test_checkpoint_names_depend_on_inputs_and_removal_preserves_other_files(tmp_path):
    paths = {
        compute_checkpoint_path(tmp_path, np.arange(size), seed)
        for size in (2, 3)
        for seed in (0, 1)
    }
    assert len(paths) == 4
    for path in [*paths, tmp_path / "notes.txt"]:
        path.touch()
    remove_checkpoints(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@given(st.lists(st.integers(1, 50)), st.integers(1, 9), st.integers(1, 120))
def test_batches_partition_sequences_within_size_and_token_limits(
    lengths, max_sequences, max_tokens
):
    batches = make_shuffled_batches(lengths, max_sequences, max_tokens, np.random.default_rng(0))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        assert 1 <= len(batch) <= max_sequences
        assert len(batch) == 1 or len(batch) * max(lengths[index] for index in batch) <= max_tokens
