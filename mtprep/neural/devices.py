"""Torch runtime settings: device, precision, thread count and random seed."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

Batch = dict[str, Any]


def select_device() -> torch.device:
    """Return the GPU with index LOCAL_RANK, which a distributed launcher sets, or else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cpu")


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def use_mixed_precision(device: torch.device) -> torch.autocast:
    """Return a context that autocasts to bfloat16 if `device` supports it natively.

    Emulated bfloat16 is slower than float32.
    """
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device))


def use_fastest_attention(network: torch.nn.Module, device: torch.device) -> None:
    """Switch `network` to eager attention if `device` is a CPU with bfloat16.

    There, the backward pass of fused attention takes five times as long as that of eager attention.
    """
    if device.type == "cpu" and _has_bfloat16(device):
        for module in network.modules():
            if set_implementation := getattr(module, "set_attn_implementation", None):
                set_implementation("eager")


def move_to_device(batch: Mapping[str, Any], device: torch.device) -> Batch:
    """Return `batch` with its numpy arrays converted to tensors on `device`."""
    return {
        name: torch.from_numpy(value).to(device) if isinstance(value, np.ndarray) else value
        for name, value in batch.items()
    }


@contextmanager
def limit_threads(thread_count: int | None) -> Iterator[None]:
    """Make torch use `thread_count` CPU threads in this context. None keeps the current count."""
    previous_count = torch.get_num_threads()
    torch.set_num_threads(thread_count or previous_count)
    try:
        yield
    finally:
        torch.set_num_threads(previous_count)


def set_torch_seed(*keys: int) -> None:
    """Seed dropout and weight initialisation with a value derived from `keys`.

    This avoids `torch.manual_seed`, which takes as long as a small training step.
    """
    seed = int(np.random.SeedSequence(keys).generate_state(1, np.uint64)[0])
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_available():
        torch.cuda.manual_seed_all(seed)
