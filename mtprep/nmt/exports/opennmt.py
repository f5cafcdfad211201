"""OpenNMT-py: source factors after U+FFE8. It has no target factors, so tags become tokens."""

from collections.abc import Iterator, Sequence
from functools import partial

from mtprep.errors import MtprepError
from mtprep.files import join_lines
from mtprep.languages import LANGUAGE_NAMES
from mtprep.nmt.exports import base
from mtprep.nmt.exports.base import Batch, Format, Vocabularies
from mtprep.nmt.subwords.units import SPACE_MARK

_FEATURE_SEPARATOR, _JOINER, _TAG_START, _TAG_END = "￨￭｟｠"
_escape_text = base.create_escaper(_FEATURE_SEPARATOR + _JOINER + _TAG_START + _TAG_END)


def _format_tag_token(tag: str) -> str:
    return f"{_TAG_START}pos:{_escape_text(tag)}{_TAG_END}"


class OpenNmt(Format):
    """Text files, vocabularies and config.yml for OpenNMT-py."""

    command = "onmt_train -config config.yml"

    def validate_options(self) -> None:
        if names := self.list_lexical_factors(self.target):
            raise MtprepError(
                f"factors cannot include {names[0]} when {LANGUAGE_NAMES[self.target]} is the "
                "target: OpenNMT-py has no target factors, and only tags can be interleaved. "
                "Export pos alone, or choose sockeye"
            )

    def _interleave_tags(self, tokens: Sequence[str], tags: Sequence[str]) -> Iterator[str]:
        for token, tag in zip(tokens, tags, strict=True):
            if not self.has_subwords or token.startswith(SPACE_MARK):
                yield _format_tag_token(tag)
            yield _escape_text(token)

    def _format_line(self, language: str, tokens: Sequence[str], *factors: Sequence[str]) -> str:
        if not factors:
            return _escape_text(" ".join(tokens))
        if language == self.target:
            return " ".join(self._interleave_tags(tokens, *factors))
        if not tokens:  # With features, an empty line makes onmt_translate fail.
            return _FEATURE_SEPARATOR.join(["<unk>"] * (1 + len(factors)))
        rows = zip(tokens, *factors, strict=True)
        return " ".join(_FEATURE_SEPARATOR.join(map(_escape_text, row)) for row in rows)

    def format_batch(self, split: str, batch: Batch) -> dict[str, list[str]]:
        return {
            f"{split}.{language}": list(
                map(partial(self._format_line, language), tokens, *batch.factors[language].values())
            )
            for language, tokens in batch.tokens.items()
        }

    def build_config_files(self, vocabularies: Vocabularies) -> dict[str, str]:
        has_features = bool(self.factors[self.source])
        is_shared = vocabularies.is_joint and not has_features
        tags = map(_format_tag_token, vocabularies.factors[self.target].get("pos", []))
        # A shared vocabulary gets the target's entries, which come last and include any tags.
        tag_tokens = {self.source: [], self.target: list(tags)}
        vocabulary_files = [
            "vocab.txt" if is_shared else f"vocab.{language}.txt" for language in self.languages
        ]
        entries = {
            name: [*tag_tokens[language], *map(_escape_text, vocabularies.tokens[language])]
            for name, language in zip(vocabulary_files, self.languages, strict=True)
        }
        config = self._build_config(
            vocabulary_files, max(map(len, entries.values())), is_shared, has_features
        )
        for index, values in enumerate(vocabularies.factors[self.source].values()):
            entries[f"{vocabulary_files[0]}_feat{index}"] = list(map(_escape_text, values))
        files = {name: join_lines(lines) for name, lines in entries.items()}
        return files | {"config.yml": base.format_yaml(config)}

    def _build_config(
        self, vocabulary_files: list[str], vocabulary_size: int, is_shared: bool, has_features: bool
    ) -> dict[str, object]:
        transforms = ["inferfeats"] if has_features else []
        corpora = {
            name: dict(zip(("path_src", "path_tgt"), self.get_file_names(split), strict=True))
            for split, name in (("train", "corpus"), ("dev", "valid"))
            if split in self.splits
        }
        config: dict[str, object] = {
            "data": corpora,
            "transforms": [*transforms, "filtertoolong"],
            "src_seq_length": base.MAX_LENGTH,
            "tgt_seq_length": base.MAX_LENGTH,
            "src_vocab": vocabulary_files[0],
            "tgt_vocab": vocabulary_files[1],
            # The default would truncate a large vocabulary. OpenNMT-py adds four special tokens.
            "src_vocab_size": vocabulary_size + 4,
            "tgt_vocab_size": vocabulary_size + 4,
            "share_vocab": is_shared,
            "share_embeddings": is_shared,
            "share_decoder_embeddings": True,
            "save_model": "model",
            "encoder_type": "transformer",
            "decoder_type": "transformer",
            "position_encoding": True,
            "layers": base.LAYER_COUNT,
            "hidden_size": base.HIDDEN_SIZE,
            "word_vec_size": base.HIDDEN_SIZE,
            "transformer_ff": base.FEED_FORWARD_SIZE,
            "heads": base.HEAD_COUNT,
            "dropout": [base.DROPOUT],
            "label_smoothing": base.LABEL_SMOOTHING,
            "param_init": 0,
            "param_init_glorot": True,
            "optim": "adam",
            "decay_method": "noam",
            # At its peak, the Noam schedule divides the rate by this square root.
            "learning_rate": round(
                base.LEARNING_RATE * (base.HIDDEN_SIZE * base.WARMUP_STEPS) ** 0.5, 2
            ),
            "warmup_steps": base.WARMUP_STEPS,
            "batch_type": "tokens",
            "normalization": "tokens",
            "batch_size": base.BATCH_TOKENS,
            "valid_batch_size": base.BATCH_TOKENS,
            "bucket_size": 32_768,
            "train_steps": base.MAX_STEPS,
            "save_checkpoint_steps": base.VALIDATION_STEPS,
            "keep_checkpoint": base.EARLY_STOPPING_ROUNDS + 1,
        }
        if "dev" in self.splits:
            config |= {
                "valid_steps": base.VALIDATION_STEPS,
                "early_stopping": base.EARLY_STOPPING_ROUNDS,
            }
        if has_features:
            config |= {"n_src_feats": len(self.factors[self.source]), "feat_merge": "sum"}
        return config

    @staticmethod
    def read_output(line: str) -> list[str]:
        return [
            base.unescape_text(token) for token in line.split() if not token.startswith(_TAG_START)
        ]
