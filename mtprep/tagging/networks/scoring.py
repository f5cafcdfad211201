"""Batched inference: emission scores from a network."""

import threading
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import torch
from transformers.initialization import no_init_weights

from mtprep.errors import MtprepError
from mtprep.neural.batching import make_sorted_batches
from mtprep.neural.devices import move_to_device, select_device
from mtprep.tagging.emissions import quantize_log_probabilities
from mtprep.tagging.model import NetworkModel
from mtprep.tagging.networks.inputs import InputBuilder, InputSequence
from mtprep.tagging.networks.modules import Network, NetworkConfig, make_network
from mtprep.tagging.sequence.constraints import Layout
from mtprep.tagging.sequence.labels import POSITION_COUNT, Labels
from mtprep.tagging.sequence.viterbi import Scores
from mtprep.text.characters import Characters
from mtprep.text.syllables import Units

_MAX_BATCH_SEQUENCES, _MAX_BATCH_TOKENS = 64, 2048
# torch uses all cores for one batch, so only one thread runs a batch at a time.
_INFERENCE_LOCK = threading.Lock()


class Scorer:
    """Runs `network` on the batches that `input_builder` builds."""

    def __init__(self, network: Network, input_builder: InputBuilder) -> None:
        self.network, self.input_builder = network, input_builder

    def _group_into_batches(
        self, sequences: Sequence[InputSequence]
    ) -> Iterator[tuple[int, list[InputSequence]]]:
        """Yield (padded width, sequences of that width).

        Padding affects bfloat16 rounding, so a sequence's padding must not depend on its batch.
        """
        compute_width = self.input_builder.compute_padded_width
        for width, group in groupby(sorted(sequences, key=compute_width), compute_width):
            bucket = list(group)
            sizes = [sequence.size for sequence in bucket]
            for indices in make_sorted_batches(sizes, _MAX_BATCH_SEQUENCES, _MAX_BATCH_TOKENS):
                yield width, [bucket[index] for index in indices]

    def score_sequences(self, sequences: Sequence[InputSequence], unit_count: int) -> Scores:
        """Return emission scores, int16 [unit_count, label_count]; 0 outside `sequences`."""
        scores = np.zeros((unit_count, POSITION_COUNT * self.network.width), np.int16)
        for width, batch_sequences in self._group_into_batches(sequences):
            arrays = self.input_builder.build_batch(batch_sequences, width)
            batch = move_to_device(arrays, self.network.between.device)
            with _INFERENCE_LOCK, torch.inference_mode():
                log_probs = self.network(batch).cpu().numpy()
            scores[np.r_[tuple(sequence.units for sequence in batch_sequences)]] = (
                quantize_log_probabilities(log_probs)
            )
        return scores

    def score_units(
        self, text: Characters, units: Units, layout: Layout, previous_labels: Labels
    ) -> Scores:
        """Return emission scores, int16 [unit_count, label_count], for the `units` of `text`.

        `layout` and `previous_labels` are as in `InputBuilder.build_sequences`.
        """
        sequences = self.input_builder.build_sequences(text, units, layout, previous_labels)
        return self.score_sequences(sequences, len(units.types))


def open_network(model: NetworkModel) -> Scorer:
    """Build the network of `model` for inference. Raise MtprepError if `model` is inconsistent."""
    try:
        config = NetworkConfig(**model.network_config)
        if config.tag_count != len(model.tags):
            raise ValueError(f"tag_count is {config.tag_count!r}, expected {len(model.tags)}")
        if config.reads == "words" and not model.before:
            raise ValueError("reads is 'words', but the model has no segmentation pass")
        with no_init_weights():
            network = make_network(config)
        network.load_state_dict(
            {name: torch.from_numpy(array) for name, array in model.parameters.items()}
        )
        input_builder = InputBuilder(config, model.tokenizer.tobytes().decode())
    except Exception as error:  # tokenizers raises plain Exception.
        reason = str(error).partition("\n")[0][:200]
        raise MtprepError(f"this tagger's network cannot be built: {reason}") from error
    return Scorer(network.to(select_device()).eval(), input_builder)
