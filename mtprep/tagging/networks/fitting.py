"""Training one network on labelled units, and converting it to a `NetworkModel`."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.files import StrPath
from mtprep.neural.batching import Indexes, make_shuffled_batches
from mtprep.neural.checkpoints import compute_checkpoint_path
from mtprep.neural.devices import Batch
from mtprep.neural.loop import Schedule, Task, train_network
from mtprep.tagging.emissions import SCORE_SCALE, decode_labels, quantize_transitions
from mtprep.tagging.model import NetworkModel, compute_word_checksums
from mtprep.tagging.networks.inputs import InputBuilder, InputSequence
from mtprep.tagging.networks.loss import TaggingLoss
from mtprep.tagging.networks.modules import Network
from mtprep.tagging.networks.scoring import Scorer
from mtprep.tagging.sequence.labels import Transitions
from mtprep.tagging.sequence.viterbi import make_decoder
from mtprep.tagging.training.examples import Examples
from mtprep.tagging.training.label_scoring import compute_label_f1

# Batches of longer sequences have fewer than `batch_size` sequences, which bounds memory.
_MAX_FULL_BATCH_LENGTH = 128


class TrainingConfig(NamedTuple):
    """The training settings of one network."""

    name: str
    schedule: Schedule
    batch_size: int
    local_loss_epochs: int  # The initial epochs, which use cross-entropy without transitions.
    checkpoint_directory: StrPath | None
    extra_checkpoint_key: object = None  # Any other input that affects the trained weights.


def _quantize_transitions(network: Network) -> Transitions:
    weights = (network.between, network.within)
    return quantize_transitions(*(tensor.detach().cpu().numpy() for tensor in weights))


def _export_parameters(network: Network) -> dict[str, NDArray[Any]]:
    parameters = {}
    for name, tensor in network.state_dict().items():
        # float16 suffices: an encoder's matrix products use bfloat16, which is less precise.
        is_encoder_matrix = name.startswith("encoder.") and tensor.dim() > 1
        parameters[name] = (tensor.half() if is_encoder_matrix else tensor).cpu().numpy()
    return parameters


def _build_sequences(builder: InputBuilder, examples: Examples) -> list[InputSequence]:
    return builder.build_sequences(
        examples.text, examples.units, examples.layout, examples.previous_labels
    )


def _make_task(
    scorer: Scorer, examples: Examples, dev: Examples | None, config: TrainingConfig
) -> Task[Any]:
    sequences = _build_sequences(scorer.input_builder, examples)
    dev_sequences = _build_sequences(scorer.input_builder, dev) if dev else []
    sizes = [sequence.size for sequence in sequences]
    # Batches are bucketed by length, so a per-batch mean would overweight short sentences.
    unit_weight = len(sequences) / (config.batch_size * len(examples.labels))

    def list_steps(epoch: int, rng: np.random.Generator) -> list[tuple[Indexes, bool]]:
        max_tokens = config.batch_size * _MAX_FULL_BATCH_LENGTH
        batches = make_shuffled_batches(sizes, config.batch_size, max_tokens, rng)
        return [(indices, epoch >= config.local_loss_epochs) for indices in batches]

    def load_batch(step: tuple[Indexes, bool], _: np.random.Generator) -> Batch:
        indices, is_structured = step
        batch_sequences = [sequences[index] for index in indices]
        labels = np.concatenate(
            [examples.labels[sequence.units] for sequence in batch_sequences], dtype=np.int64
        )
        targets = {"labels": labels, "is_structured": is_structured, "weight": unit_weight}
        return scorer.input_builder.build_batch(batch_sequences) | targets

    def compute_dev_f1() -> float:
        assert dev is not None
        decoder = make_decoder(_quantize_transitions(scorer.network), len(examples.tags))
        labels = decode_labels(
            decoder, scorer.score_sequences(dev_sequences, len(dev.labels)), dev.layout
        )
        return compute_label_f1(labels, examples.tags, dev)

    return Task(
        name=config.name,
        network=TaggingLoss(scorer.network),
        list_steps=list_steps,
        load_batch=load_batch,
        compute_score=compute_dev_f1 if dev else None,
        score_name="F",
    )


def fit_network(
    network: Network,
    tokenizer_json: str,
    examples: Examples,
    dev: Examples | None,
    config: TrainingConfig,
) -> NetworkModel:
    """Train `network` on `examples` according to `config`, and return it as a model.

    `tokenizer_json` is the encoder's tokenizer, or "" for a BiLSTM. With `dev`, the model has the
    weights of the epoch with the best dev F1.
    """
    network_config = asdict(network.config)
    data = [
        value for split in filter(None, (examples, dev)) for value in split.get_checkpoint_key()
    ]
    settings = (
        asdict(config.schedule),
        config.batch_size,
        config.local_loss_epochs,
        config.extra_checkpoint_key,
    )
    scorer = Scorer(network, InputBuilder(network.config, tokenizer_json))
    task = _make_task(scorer, examples, dev, config)
    checkpoint_file = compute_checkpoint_path(
        config.checkpoint_directory, network_config, settings, *data
    )
    dev_scores = train_network(task, config.schedule, checkpoint_file)
    return NetworkModel(
        network_config=network_config,
        parameters=_export_parameters(network),
        tokenizer=np.frombuffer(tokenizer_json.encode(), np.uint8),
        tags=examples.tags,
        transitions=_quantize_transitions(network),
        scale=SCORE_SCALE,
        temperature=1.0,
        vocabulary=compute_word_checksums(examples.collect_words()),
        joins_all=examples.joins_all,
        layer=examples.layer,
        card={"dev_curve": dev_scores},
    )
