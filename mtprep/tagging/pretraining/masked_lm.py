"""Pre-training RoBERTa by masked language modelling, in one process or several."""

import logging
import math
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor, distributed, nn
from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
from torch.distributed.launcher.api import LaunchConfig, elastic_launch

from mtprep.concurrency.threads import resolve_job_count
from mtprep.errors import MtprepError
from mtprep.neural.devices import (
    Batch,
    limit_threads,
    move_to_device,
    select_device,
    set_torch_seed,
    use_mixed_precision,
)
from mtprep.neural.loop import Schedule, Task, train_network
from mtprep.neural.pretrained import open_pretrained, silence_transformers
from mtprep.tagging.pretraining.byte_bpe import BOS_ID, EOS_ID, MASK_ID, PAD_ID, SPECIAL_TOKENS
from mtprep.tagging.pretraining.settings import PretrainSettings

_TARGET_FRACTION = 0.15  # Of the pieces.
_MASK_FRACTION, _RANDOM_FRACTION = 0.8, 0.1  # Of the targets. The others are left unchanged.
_EVALUATION_COUNT = 20  # The training loop treats the steps between evaluations as one epoch.
_HELD_OUT_STRIDE, _MAX_HELD_OUT_SEQUENCES = 50, 256


class _MaskedLmLoss(nn.Module):
    def __init__(self, model: transformers.RobertaForMaskedLM) -> None:
        super().__init__()
        self.model = model

    def forward(self, batch: Batch) -> Tensor:
        """Return the mean cross-entropy of a `batch` from `apply_dynamic_masking`."""
        with use_mixed_precision(batch["input_ids"].device):
            # Computing logits only for the targets saves most of the output layer's cost.
            logits = self.model.lm_head(
                self.model.roberta(batch["input_ids"])[0][batch["is_target"]]
            )
        return nn.functional.cross_entropy(logits.float(), batch["target_ids"])


def apply_dynamic_masking(
    piece_ids: NDArray[np.int32], vocabulary_size: int, rng: np.random.Generator
) -> Batch:
    """Add BOS_ID and EOS_ID to `piece_ids` [sequence_count, length], and apply RoBERTa's masking.

    `rng` selects the targets, and draws random replacements below `vocabulary_size`. The batch has:

    input_ids: int64 [sequence_count, length + 2].
    is_target: bool [sequence_count, length + 2].
    target_ids: int64 [target_count], the original ids of the targets.
    """
    ids = np.pad(piece_ids.astype(np.int64), ((0, 0), (1, 1)))
    ids[:, 0], ids[:, -1] = BOS_ID, EOS_ID
    target_draws = np.where(ids >= len(SPECIAL_TOKENS), rng.random(ids.shape), 1)
    is_target = target_draws <= max(_TARGET_FRACTION, target_draws.min())
    target_ids, action_draws = ids[is_target], rng.random(is_target.sum())
    random_ids = rng.integers(len(SPECIAL_TOKENS), vocabulary_size, len(target_ids))
    unmasked_ids = np.where(
        action_draws < _MASK_FRACTION + _RANDOM_FRACTION, random_ids, target_ids
    )
    ids[is_target] = np.where(action_draws < _MASK_FRACTION, MASK_ID, unmasked_ids)
    return {"input_ids": ids, "is_target": is_target, "target_ids": target_ids}


def _make_model(
    settings: PretrainSettings, vocabulary_size: int
) -> transformers.RobertaForMaskedLM:
    config = transformers.RobertaConfig(
        vocab_size=vocabulary_size,
        hidden_size=settings.hidden,
        num_hidden_layers=settings.layers,
        num_attention_heads=settings.heads,
        intermediate_size=4 * settings.hidden,
        hidden_dropout_prob=settings.dropout,
        attention_probs_dropout_prob=settings.dropout,
        max_position_embeddings=settings.length + PAD_ID + 1,
        type_vocab_size=1,
        pad_token_id=PAD_ID,
        bos_token_id=BOS_ID,
        eos_token_id=EOS_ID,
    )
    model = transformers.RobertaForMaskedLM(config)
    # With random position embeddings, learning which positions are adjacent takes thousands of
    # steps, so they are initialised with sinusoids.
    table = model.roberta.embeddings.position_embeddings.weight.data
    frequencies = settings.length ** -torch.linspace(0, 1, (settings.hidden + 1) // 2)
    angles = torch.arange(len(table))[:, None] * frequencies
    sinusoids = torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)[:, : settings.hidden]
    table.copy_(sinusoids * config.initializer_range * math.sqrt(2))
    return model


def _make_task(ids_path: Path, network: _MaskedLmLoss, settings: PretrainSettings) -> Task[int]:
    piece_ids, row_length = np.memmap(ids_path, np.int32, "r"), settings.length - 2
    vocabulary_size, row_count = network.model.config.vocab_size, len(piece_ids) // row_length
    held_out_rows = np.arange(
        0, row_count, max(_HELD_OUT_STRIDE, row_count // _MAX_HELD_OUT_SEQUENCES)
    )
    # A sequence starts anywhere in one row and ends in the next, so neither may be held out.
    training_rows = np.setdiff1d(
        np.arange(row_count - 1), np.append(held_out_rows, held_out_rows - 1)
    )
    epoch_count = min(_EVALUATION_COUNT, settings.steps)

    def read_batch(starts: NDArray[np.int64], rng: np.random.Generator) -> Batch:
        sequences = piece_ids[starts[:, None] + np.arange(row_length)]
        return apply_dynamic_masking(sequences, vocabulary_size, rng)

    def sample_batch(_: int, rng: np.random.Generator) -> Batch:
        rows = rng.choice(training_rows, settings.batch_size)
        offsets = rng.integers(row_length, size=settings.batch_size)
        return read_batch(rows * row_length + offsets, rng)

    def compute_log_likelihood() -> float:
        rng = np.random.default_rng(0)
        row_groups = np.array_split(held_out_rows, -(-len(held_out_rows) // settings.batch_size))
        batches = (
            move_to_device(read_batch(rows * row_length, rng), select_device())
            for rows in row_groups
        )
        return -float(np.mean([network(batch).item() for batch in batches]))

    def list_steps(epoch: int, _: np.random.Generator) -> Sequence[int]:
        return range(epoch, settings.steps, epoch_count)

    return Task(
        name="MyanBERTa",
        network=network,
        list_steps=list_steps,
        load_batch=sample_batch,
        compute_score=compute_log_likelihood,
        score_name="log P",
    )


def _run_worker(
    ids_path: Path,
    settings: PretrainSettings,
    model_directory: Path,
    checkpoint_file: Path | None,
    thread_count: int,
) -> list[float]:
    set_torch_seed(settings.seed)
    vocabulary_size = len(open_pretrained(transformers.AutoTokenizer, os.fspath(model_directory)))
    network = _MaskedLmLoss(_make_model(settings, vocabulary_size))
    schedule = Schedule(
        epochs=min(_EVALUATION_COUNT, settings.steps),
        rates={"": settings.learning_rate},
        seed=settings.seed,
        warmup=0.06,
        weight_decay=0.01,
        beta2=0.98,
        clip=1.0,
    )
    with limit_threads(thread_count):
        scores = train_network(_make_task(ids_path, network, settings), schedule, checkpoint_file)
    if not distributed.is_initialized() or distributed.get_rank() == 0:
        with silence_transformers():
            network.model.save_pretrained(model_directory)
    return [-score for score in scores]


def _run_distributed_worker(log_level: int, *arguments: object) -> list[float]:
    """Call `_run_worker(*arguments)` in a process that the elastic launcher has started."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("mtprep").setLevel(log_level)
    if (device := select_device()).type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        return _run_worker(*arguments)  # type: ignore[arg-type]
    finally:
        distributed.destroy_process_group()


def train_masked_lm(
    ids_path: Path,
    settings: PretrainSettings,
    model_directory: Path,
    checkpoint_file: Path | None,
    processes: int | None,
    jobs: int | None,
) -> list[float]:
    """Train RoBERTa with `settings` on the int32 ids in `ids_path`, and return the held-out losses.

    model_directory: holds the tokenizer, and receives the model.
    checkpoint_file: where training saves its state and resumes from.
    processes: the number of data-parallel processes, by default one per GPU.
    jobs: the total number of CPU threads.
    """
    if (piece_count := ids_path.stat().st_size // 4) < (min_count := 4 * settings.length):
        raise MtprepError(
            f"the text has {piece_count:,} pieces, and pre-training needs at least {min_count:,} "
            f"with length {settings.length:,}"
        )
    gpu_count = torch.cuda.device_count()
    if (processes := processes or gpu_count or 1) > gpu_count > 0:
        raise MtprepError(
            f"processes must be at most the number of GPUs, {gpu_count}, got {processes}"
        )
    thread_count = max(1, resolve_job_count(jobs) // processes)
    arguments = (ids_path, settings, model_directory, checkpoint_file, thread_count)
    if processes == 1:
        return _run_worker(*arguments)
    launch_config = LaunchConfig(  # Equivalent to `torchrun --standalone`.
        min_nodes=1,
        max_nodes=1,
        nproc_per_node=processes,
        run_id=os.urandom(8).hex(),
        rdzv_backend="c10d",
        rdzv_endpoint="localhost:0",
        local_addr="localhost",
        max_restarts=0,
    )
    log_level = logging.getLogger("mtprep").getEffectiveLevel()
    try:
        return list(
            elastic_launch(launch_config, _run_distributed_worker)(log_level, *arguments)[0]
        )
    except ChildFailedError as error:
        message = error.get_first_failure()[1].message
        reason = message.get("message") if isinstance(message, dict) else message
        raise MtprepError(f"a training process failed: {reason}") from error
