"""The network and its loss: M2M-100 from scratch, or a pretrained sequence-to-sequence model."""

from typing import Any

import torch
import transformers
from torch import Tensor, nn

from mtprep.errors import MtprepError
from mtprep.neural.devices import Batch, use_mixed_precision
from mtprep.neural.pretrained import open_config, open_pretrained
from mtprep.nmt.codecs import SubwordCodec
from mtprep.nmt.settings import MAX_LENGTH, NmtSettings

IGNORE_INDEX = -100
_DEFAULT_DROPOUT = 0.2
# M2M-100 offsets position ids by the padding id, and CTranslate2 assumes that it is 1. In the
# subword vocabulary that is <s>, which no sequence contains.
_PADDING_ID = 1


def create_model(codec: SubwordCodec, settings: NmtSettings) -> Any:
    """Return an untrained Transformer with the vocabulary of `codec` and the sizes in `settings`.

    M2M-100 uses pre-layer normalisation, which trains much more reliably on a small corpus.
    """
    subwords = codec.subwords
    stack_options = {
        "layers": settings.layers,
        "attention_heads": settings.heads,
        "ffn_dim": 4 * settings.hidden,
        "layerdrop": 0.0,
    }
    options: dict[str, Any] = {
        f"{stack}_{key}": value
        for stack in ("encoder", "decoder")
        for key, value in stack_options.items()
    }
    config = transformers.M2M100Config(
        **options,
        vocab_size=len(codec.names),
        d_model=settings.hidden,
        dropout=_DEFAULT_DROPOUT if settings.dropout is None else settings.dropout,
        attention_dropout=0.0,
        max_position_embeddings=MAX_LENGTH + 24,
        pad_token_id=_PADDING_ID,
        bos_token_id=subwords.start_id,
        eos_token_id=subwords.end_id,
        decoder_start_token_id=subwords.end_id,
    )
    model: Any = transformers.M2M100ForConditionalGeneration(config)
    for module in model.model.modules():
        if isinstance(module, nn.Linear):
            nn.init.xavier_uniform_(module.weight)
    # The default initial embeddings are too small relative to the positional encodings.
    nn.init.normal_(model.get_input_embeddings().weight, std=0.7 * settings.hidden**-0.5)
    return model


def load_pretrained_model(settings: NmtSettings) -> Any:
    """Load `settings.pretrained` in float32, with no LayerDrop and any `settings.dropout`."""
    name = str(settings.pretrained)
    config = open_config(name)
    if not config.is_encoder_decoder:
        raise MtprepError("is not a sequence-to-sequence model", name)
    overrides = {"encoder_layerdrop": 0.0, "decoder_layerdrop": 0.0}
    if settings.dropout is not None:
        overrides |= {"dropout": settings.dropout, "dropout_rate": settings.dropout}
    config.update({key: value for key, value in overrides.items() if hasattr(config, key)})
    model_class = transformers.AutoModelForSeq2SeqLM
    return open_pretrained(model_class, name, config=config, dtype=torch.float32)


class TranslationLoss(nn.Module):
    """The summed cross-entropy of `model` with `label_smoothing`. A batch has these keys:

    sources: int64 [batch_size, source_length].
    source_mask: int64 [batch_size, source_length], 0 for padding and 1 elsewhere.
    targets: int64 [batch_size, target_length], padded with IGNORE_INDEX.
    weight: the factor by which the loss is multiplied.
    """

    def __init__(self, model: Any, label_smoothing: float) -> None:
        super().__init__()
        self.model, self._label_smoothing = model, label_smoothing

    def _build_decoder_inputs(self, targets: Tensor) -> Tensor:
        if hasattr(self.model, "prepare_decoder_input_ids_from_labels"):
            return self.model.prepare_decoder_input_ids_from_labels(labels=targets)  # type: ignore[no-any-return]
        config = self.model.config
        shifted = nn.functional.pad(targets[:, :-1], (1, 0), value=config.decoder_start_token_id)
        return shifted.masked_fill(shifted == IGNORE_INDEX, config.pad_token_id)

    def compute_logits(self, batch: Batch) -> Tensor:
        """Run `batch` with teacher forcing: float32 [batch_size, target_length, vocab_size]."""
        with use_mixed_precision(batch["sources"].device):
            output = self.model(
                input_ids=batch["sources"],
                attention_mask=batch["source_mask"],
                decoder_input_ids=self._build_decoder_inputs(batch["targets"]),
                use_cache=False,
            )
        return output.logits.float()  # type: ignore[no-any-return]

    def forward(self, batch: Batch) -> Tensor:
        """Return the weighted loss of `batch`, as a scalar."""
        total_loss = nn.functional.cross_entropy(
            self.compute_logits(batch).flatten(0, 1),
            batch["targets"].flatten(),
            ignore_index=IGNORE_INDEX,
            label_smoothing=self._label_smoothing,
            reduction="sum",
        )
        return total_loss * float(batch["weight"])
