"""Sockeye: plain tokens, and a token-parallel file for each factor."""

import json

from mtprep.errors import MtprepError
from mtprep.nmt.exports import base
from mtprep.nmt.exports.base import Batch, Format, Vocabularies

# Sockeye requires these to have ids 0 to 3.
_SPECIAL_TOKENS = ("<pad>", "<unk>", "<s>", "</s>")


class Sockeye(Format):
    """Text and factor files, vocabularies and config.yml for Sockeye, which needs a dev split."""

    command = "sockeye-train --config config.yml"

    def validate_options(self) -> None:
        if "dev" not in self.splits:
            raise MtprepError("Sockeye needs a dev set. Prepare the corpus with --dev-size")

    def format_batch(self, split: str, batch: Batch) -> dict[str, list[str]]:
        streams = dict(batch.tokens)
        for language, factors in batch.factors.items():
            streams |= {f"{name}.{language}": rows for name, rows in factors.items()}
        return {f"{split}.{suffix}": list(map(" ".join, rows)) for suffix, rows in streams.items()}

    def build_config_files(self, vocabularies: Vocabularies) -> dict[str, str]:
        vocabulary_files, files = [], {}
        for language in self.languages:
            vocabulary_files.append(
                "vocab.json" if vocabularies.is_joint else f"vocab.{language}.json"
            )
            tokens = [*_SPECIAL_TOKENS, *vocabularies.tokens[language]]
            ids = {token: id_ for id_, token in enumerate(tokens)}
            files[vocabulary_files[-1]] = json.dumps(ids, ensure_ascii=False, indent=2) + "\n"
        config = self._build_config(vocabulary_files, vocabularies.is_joint)
        return files | {"config.yml": base.format_yaml(config)}

    def _build_config(self, vocabulary_files: list[str], is_joint: bool) -> dict[str, object]:
        """Return options in the form that Sockeye's argument parser produces."""
        config: dict[str, object] = {"output": "model"}
        for side, language, vocabulary_file in zip(
            ("source", "target"), self.languages, vocabulary_files, strict=True
        ):
            config |= {
                side: f"train.{language}",
                f"validation_{side}": f"dev.{language}",
                f"{side}_vocab": vocabulary_file,
            }
            if factors := self.factors[language]:
                config |= {
                    f"{side}_factors": [f"train.{name}.{language}" for name in factors],
                    f"validation_{side}_factors": [f"dev.{name}.{language}" for name in factors],
                    f"{side}_factors_combine": ["sum"] * len(factors),
                }
        return config | {
            "shared_vocab": is_joint,
            "weight_tying_type": "src_trg_softmax" if is_joint else "trg_softmax",
            "num_layers": [base.LAYER_COUNT] * 2,
            "transformer_model_size": [base.HIDDEN_SIZE] * 2,
            "transformer_feed_forward_num_hidden": [base.FEED_FORWARD_SIZE] * 2,
            "transformer_attention_heads": [base.HEAD_COUNT] * 2,
            "transformer_dropout_prepost": [base.DROPOUT] * 2,
            "label_smoothing": base.LABEL_SMOOTHING,
            "initial_learning_rate": base.LEARNING_RATE,
            "learning_rate_warmup": base.WARMUP_STEPS,
            "learning_rate_scheduler_type": "inv-sqrt-decay",
            "batch_type": "word",
            "batch_size": base.BATCH_TOKENS,
            "max_seq_len": [base.MAX_LENGTH] * 2,
            "max_updates": base.MAX_STEPS,
            "checkpoint_interval": base.VALIDATION_STEPS,
            "max_num_checkpoint_not_improved": base.EARLY_STOPPING_ROUNDS,
        }
