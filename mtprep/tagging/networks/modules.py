"""The torch modules that compute each unit's emission scores.

The attribute names of submodules and parameters are keys in saved models.
"""

from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from mtprep.neural.devices import Batch, use_mixed_precision
from mtprep.neural.pretrained import sanitize_config, silence_transformers
from mtprep.tagging.sequence.forward_backward import MIN_LOG_POTENTIAL
from mtprep.tagging.sequence.labels import POSITION_COUNT, compute_padded_width
from mtprep.text.syllables import LINE_END

UNKNOWN_ID_COUNT = LINE_END + 1  # The id of an out-of-vocabulary unit is its unit type.
BOUNDARY_CLASS_COUNT = 4  # The values of `SubwordEncoding.boundary_flags`.

# Table 10 of Ding et al.
_EMBEDDING_SIZE, _HIDDEN_SIZE, _CLASSIFIER_SIZE = 128, 64, 64
_LABEL_EMBEDDING_SIZE = 32
_PROJECTION_SIZE, _HEAD_HIDDEN_SIZE = 256, 192


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    """A network's architecture. The field names are JSON keys in saved models."""

    tag_count: int
    syllables: list[str]  # The unit vocabulary.
    earlier_labels: int = 0  # The label count of the previous pass, if its labels are an input.
    dropout: float = 0.0
    encoder: dict[str, Any] | None = None  # The transformers configuration, or None for a BiLSTM.
    head: str = "bilstm"
    reads: str = "text"  # How the encoder's input is spaced: "text", "syllables" or "words".
    window: int = 0  # The encoder's maximum input length in pieces, including special tokens.


class _BiLstm(nn.Module):
    """One LSTM per direction over padded rows, because packed sequences are far slower on a CPU."""

    def __init__(self, input_size: int, hidden_size: int, layer_count: int, dropout: float) -> None:
        super().__init__()
        sizes = [input_size] + [2 * hidden_size] * (layer_count - 1)
        self.forwards = nn.ModuleList(
            nn.LSTM(size, hidden_size, batch_first=True) for size in sizes
        )
        self.backwards = nn.ModuleList(
            nn.LSTM(size, hidden_size, batch_first=True) for size in sizes
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """Map `states` [row_count, max_length, input_size] to [..., 2 * hidden_size].

        lengths: int64 [row_count], the row lengths without padding.
        """
        row_count, max_length = states.shape[:2]
        positions = torch.arange(max_length, device=states.device)
        reversed_positions = torch.where(
            positions < lengths[:, None], lengths[:, None] - 1 - positions, positions
        )
        row_offsets = max_length * torch.arange(row_count, device=states.device)[:, None]
        order = (reversed_positions + row_offsets).flatten()

        def reverse_rows(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, order).view(row_count, max_length, -1)

        for forward, backward in zip(self.forwards, self.backwards, strict=True):
            states = self.dropout(states)
            states = torch.cat(
                [forward(states)[0], reverse_rows(backward(reverse_rows(states))[0])], dim=2
            )
        return self.dropout(states)  # type: ignore[no-any-return]


class Network(nn.Module):
    """The base class: the transition scores, and an `output` layer over `_compute_states`."""

    output: nn.Linear

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config, self.width = config, compute_padded_width(config.tag_count)
        self.between = nn.Parameter(torch.zeros(2 * self.width + 1, 2 * self.width))
        self.within = nn.Parameter(torch.zeros(4, self.width))

    def _compute_states(self, batch: Batch) -> Tensor:
        """Return float32 [sequence_count, max_unit_count, output.in_features]."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> Tensor:
        """Return float32 [unit_count, label_count]: log probabilities without transition scores.

        `batch` comes from `InputBuilder.build_batch`. Its sequences are concatenated in the result.
        """
        states = self._compute_states(batch)
        is_unit = torch.arange(states.shape[1], device=states.device) < batch["lengths"][:, None]
        log_probs = self.output(states[is_unit]).log_softmax(1).unflatten(1, (POSITION_COUNT, -1))
        padding = (0, self.width - self.config.tag_count)
        return nn.functional.pad(log_probs, padding, value=4 * float(MIN_LOG_POTENTIAL)).flatten(1)


class BiLstmNetwork(Network):
    """Figure 10 of Ding et al.: embeddings, two bidirectional layers, and a tanh classifier."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        self.syllables = nn.Embedding(UNKNOWN_ID_COUNT + len(config.syllables), _EMBEDDING_SIZE)
        self.earlier = (
            nn.Embedding(config.earlier_labels, _LABEL_EMBEDDING_SIZE)
            if config.earlier_labels
            else None
        )
        input_size = _EMBEDDING_SIZE + (_LABEL_EMBEDDING_SIZE if self.earlier else 0)
        self.lstm = _BiLstm(input_size, _HIDDEN_SIZE, 2, config.dropout)
        self.classifier = nn.Linear(2 * _HIDDEN_SIZE, _CLASSIFIER_SIZE)
        self.output = nn.Linear(_CLASSIFIER_SIZE, POSITION_COUNT * config.tag_count)
        for name, parameter in self.named_parameters():
            if "weight" in name:
                nn.init.xavier_uniform_(parameter)
        # Xavier initialisation would shrink the embeddings as the vocabulary grows.
        for table in filter(None, (self.syllables, self.earlier)):
            nn.init.normal_(table.weight, std=table.embedding_dim**-0.5)

    def _compute_states(self, batch: Batch) -> Tensor:
        inputs = self.syllables(batch["unit_ids"])
        if self.earlier:
            inputs = torch.cat([inputs, self.earlier(batch["previous_labels"])], dim=2)
        return torch.tanh(self.classifier(self.lstm(inputs, batch["lengths"])))


class EncoderNetwork(Network):
    """An encoder with a linear head over the states of each unit's first and last piece."""

    def __init__(self, config: NetworkConfig, encoder: Any) -> None:
        super().__init__(config)
        self.encoder = encoder
        self.dropout = nn.Dropout(config.dropout)
        self._add_head(2 * encoder.config.hidden_size + BOUNDARY_CLASS_COUNT)

    def _add_head(self, input_size: int) -> None:
        self.output = nn.Linear(input_size, POSITION_COUNT * self.config.tag_count)

    def _compute_states(self, batch: Batch) -> Tensor:
        with use_mixed_precision(self.between.device):
            piece_states = self.encoder(
                input_ids=batch["input_ids"], attention_mask=batch["attention_mask"]
            )[0]
        piece_states = self.dropout(piece_states.float().flatten(0, 1))
        unit_states = [
            nn.functional.embedding(batch[key], piece_states)
            for key in ("first_piece_indices", "last_piece_indices")
        ]
        boundaries = nn.functional.one_hot(batch["boundary_flags"], BOUNDARY_CLASS_COUNT)
        return torch.cat([*unit_states, boundaries], dim=2)


class EncoderBiLstmNetwork(EncoderNetwork):
    """An encoder with a BiLSTM head over units, which can distinguish the units of one piece."""

    def _add_head(self, input_size: int) -> None:
        self.syllables = nn.Embedding(
            UNKNOWN_ID_COUNT + len(self.config.syllables), _EMBEDDING_SIZE
        )
        nn.init.normal_(self.syllables.weight, std=0.3)
        self.projection = nn.Linear(input_size - BOUNDARY_CLASS_COUNT, _PROJECTION_SIZE)
        lstm_input_size = _PROJECTION_SIZE + BOUNDARY_CLASS_COUNT + _EMBEDDING_SIZE
        self.lstm = _BiLstm(lstm_input_size, _HEAD_HIDDEN_SIZE, 1, self.config.dropout)
        super()._add_head(2 * _HEAD_HIDDEN_SIZE + _PROJECTION_SIZE)

    def _compute_states(self, batch: Batch) -> Tensor:
        sizes = [self.projection.in_features, BOUNDARY_CLASS_COUNT]
        unit_states, boundaries = super()._compute_states(batch).split(sizes, dim=2)
        unit_states = self.projection(unit_states)
        inputs = torch.cat([unit_states, boundaries, self.syllables(batch["unit_ids"])], dim=2)
        return torch.cat([self.lstm(inputs, batch["lengths"]), unit_states], dim=2)


def make_untrained_encoder(config: dict[str, Any]) -> nn.Module:
    """Return an encoder with random weights. `config` must name a class built into transformers."""
    with silence_transformers():
        model_config = transformers.AutoConfig.for_model(**sanitize_config(config))
        encoder = transformers.AutoModel.from_config(
            model_config, trust_remote_code=False, dtype=torch.float32
        )
    return remove_pooler(encoder)


def remove_pooler(encoder: nn.Module) -> nn.Module:
    """Remove the sentence-level pooling layer of `encoder`, if any, and return `encoder`."""
    if type(getattr(encoder, "pooler", None)).__name__.endswith("Pooler"):
        encoder.pooler = None  # type: ignore[assignment]
    return encoder


def make_network(config: NetworkConfig, encoder: nn.Module | None = None) -> Network:
    """Build the network that `config` describes. `encoder` defaults to an untrained one."""
    if config.encoder is None:
        return BiLstmNetwork(config)
    network_class = {"linear": EncoderNetwork, "bilstm": EncoderBiLstmNetwork}[config.head]
    return network_class(config, encoder or make_untrained_encoder(config.encoder))
