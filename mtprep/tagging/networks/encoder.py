"""Fine-tuning a Hugging Face encoder, as in section III of the MyanBERTa paper."""

import json

import torch
import transformers
from torch import nn

from mtprep.errors import MtprepError
from mtprep.files import StrPath
from mtprep.neural.devices import limit_threads, set_torch_seed
from mtprep.neural.loop import Schedule
from mtprep.neural.pretrained import (
    compute_model_fingerprint,
    open_config,
    open_pretrained,
    sanitize_config,
)
from mtprep.tagging.model import NetworkModel
from mtprep.tagging.networks.fitting import TrainingConfig, fit_network
from mtprep.tagging.networks.inputs import build_unit_vocabulary
from mtprep.tagging.networks.modules import (
    NetworkConfig,
    make_network,
    make_untrained_encoder,
    remove_pooler,
)
from mtprep.tagging.settings import ENCODER_DEFAULTS, TrainSettings
from mtprep.tagging.training.examples import Examples

_HEAD_LEARNING_RATE, _TRANSITION_LEARNING_RATE = 1.5e-3, 1e-2
_ATTENTION_DROPOUT_KEYS = ("attention_probs_dropout_prob", "attention_dropout")
# Larger embedding tables are frozen: a multilingual table holds most of a model's weights, and a
# corpus updates few of its rows.
_MAX_TRAINABLE_VOCABULARY_SIZE = 100_000


def _load_encoder(
    name: str, is_pretrained: bool, depth: int | None
) -> tuple[nn.Module, dict[str, object], str, int]:
    """Return the encoder `name`, its configuration, its tokenizer JSON and its maximum window."""
    config = open_config(name)
    if config.is_encoder_decoder:
        raise MtprepError("is a sequence-to-sequence model, not an encoder", name)
    if depth and depth < config.num_hidden_layers:
        config.num_hidden_layers = depth
    # On a CPU, sampling the attention dropout masks takes a tenth of the training time.
    config.update({key: 0.0 for key in _ATTENTION_DROPOUT_KEYS if hasattr(config, key)})
    tokenizer = open_pretrained(transformers.AutoTokenizer, name)
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) < 10:
        raise MtprepError("has no fast tokenizer, which is required for character offsets", name)
    config_dict = sanitize_config(json.loads(config.to_json_string(use_diff=False)))
    if is_pretrained:
        encoder = remove_pooler(
            open_pretrained(transformers.AutoModel, name, config=config, dtype=torch.float32)
        )
    else:
        encoder = make_untrained_encoder(config_dict)
    if len(tokenizer) > _MAX_TRAINABLE_VOCABULARY_SIZE and is_pretrained:
        encoder.get_input_embeddings().requires_grad_(False)  # type: ignore[operator]
    # RoBERTa's first two positions are reserved.
    position_count = getattr(config, "max_position_embeddings", tokenizer.model_max_length) - 2
    max_window = min(tokenizer.model_max_length, position_count)
    return encoder, config_dict, tokenizer.backend_tokenizer.to_str(), max_window


def fit_encoder(
    examples: Examples,
    dev: Examples | None,
    settings: TrainSettings,
    checkpoint_directory: StrPath | None,
    jobs: int | None,
) -> NetworkModel:
    """Fine-tune `settings.encoder` on `examples`, using `jobs` threads.

    `dev` selects the best epoch. Training saves to and resumes from `checkpoint_directory`.
    """
    name, is_pretrained = str(settings.encoder), settings.pretrained is not False
    set_torch_seed(settings.seed)
    encoder, encoder_config, tokenizer_json, max_window = _load_encoder(
        name, is_pretrained, settings.depth
    )
    network_config = NetworkConfig(
        tag_count=len(examples.tags),
        syllables=build_unit_vocabulary(examples.text, examples.units),
        dropout=ENCODER_DEFAULTS.dropout if settings.dropout is None else settings.dropout,
        encoder=encoder_config,
        head=settings.head or ENCODER_DEFAULTS.head,
        reads=settings.reads or ENCODER_DEFAULTS.reads,
        window=min(settings.window or ENCODER_DEFAULTS.window, max_window),
    )
    schedule = Schedule(
        epochs=settings.epochs or ENCODER_DEFAULTS.epochs,
        rates={
            "network.encoder.": settings.learning_rate or ENCODER_DEFAULTS.learning_rate,
            "network.between": _TRANSITION_LEARNING_RATE,
            "network.within": _TRANSITION_LEARNING_RATE,
            "": _HEAD_LEARNING_RATE,
        },
        seed=settings.seed,
        warmup=0.05,
        weight_decay=0.01,
        clip=1.0,
    )
    training_config = TrainingConfig(
        name="encoder",
        schedule=schedule,
        batch_size=settings.batch_size or ENCODER_DEFAULTS.batch_size,
        local_loss_epochs=0,
        checkpoint_directory=checkpoint_directory,
        extra_checkpoint_key=(compute_model_fingerprint(name), is_pretrained),
    )
    with limit_threads(jobs):
        network = make_network(network_config, encoder)
        return fit_network(network, tokenizer_json, examples, dev, training_config)
