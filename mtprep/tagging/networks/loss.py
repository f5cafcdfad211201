"""The tagging loss: per-unit cross-entropy, or the CRF negative log-likelihood of sequences."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from mtprep.kernels.jit import kernel
from mtprep.neural.devices import Batch
from mtprep.tagging.networks.modules import Network
from mtprep.tagging.sequence.forward_backward import (
    MIN_LOG_POTENTIAL,
    Floats,
    make_trellis,
    run_forward_backward,
    subtract_observed_counts,
)
from mtprep.tagging.sequence.labels import Labels, Transitions


@kernel
def compute_crf_gradients(
    log_probs: Floats, labels: Labels, lengths: NDArray[np.int64], factors: Transitions
) -> tuple[Floats, Floats, Floats]:
    """Return the gradients of -log P(labels) for `log_probs` and both arrays of transition scores.

    log_probs: float32 [unit_count, label_count], the emission scores of concatenated sequences.
    labels: uint16 [unit_count], the gold labels.
    lengths: int64 [sequence_count].
    factors: the exponentials of the transition scores, as float32.
    """
    gradients = np.empty_like(log_probs)
    between, within = np.zeros_like(factors.between), np.zeros_like(factors.within)
    counts = Transitions(np.empty_like(between), np.empty_like(within))
    trellis, start = make_trellis(int(lengths.max()), log_probs.shape[1]), 0
    for length in lengths:
        for unit in range(length):
            for label in range(log_probs.shape[1]):
                trellis.potentials[unit, label] = np.exp(
                    max(log_probs[start + unit, label], MIN_LOG_POTENTIAL)
                )
        run_forward_backward(trellis, length, factors, counts)
        subtract_observed_counts(labels[start : start + length], counts)
        between += counts.between
        within += counts.within
        for unit in range(length):
            for label in range(log_probs.shape[1]):
                gradients[start + unit, label] = (
                    trellis.alpha[unit, label] * trellis.beta[unit, label]
                )
            gradients[start + unit, labels[start + unit]] -= 1
        start += length
    return gradients, between, within


class TaggingLoss(nn.Module):
    """The training loss of `network`."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch) -> Tensor:
        """Return a scalar to differentiate. `batch` has the network's inputs, and also:

        labels: int64 [unit_count].
        is_structured: whether to use the CRF loss instead of per-unit cross-entropy.
        weight: the multiplier of each unit's loss.
        """
        log_probs, weight = self.network(batch), float(batch["weight"])
        if not batch["is_structured"]:
            return nn.functional.nll_loss(log_probs, batch["labels"], reduction="sum") * weight
        tensors = (log_probs, self.network.between, self.network.within)
        arrays = [tensor.detach().cpu().numpy() for tensor in tensors]
        gradients = compute_crf_gradients(
            arrays[0],
            batch["labels"].cpu().numpy().astype(np.uint16),
            batch["lengths"].cpu().numpy(),
            Transitions(*map(np.exp, arrays[1:])),
        )
        # A surrogate with the same gradient as the CRF loss, whose value is never needed.
        pairs = zip(tensors, gradients, strict=True)
        terms = [
            (tensor * torch.from_numpy(gradient).to(tensor.device)).sum()
            for tensor, gradient in pairs
        ]
        return torch.stack(terms).sum() * weight
