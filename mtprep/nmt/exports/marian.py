"""Marian: `piece|factor` tokens, with a factored vocabulary that declares every one."""

from collections.abc import Sequence

from mtprep.errors import MtprepError
from mtprep.files import join_lines
from mtprep.nmt.exports import base
from mtprep.nmt.exports.base import Batch, Format, Vocabularies

_SPECIAL_TOKENS = ("</s>", "<unk>")
# These characters are syntax in a factored vocabulary. They are escaped even without factors,
# so that `read_output` can always unescape them.
_escape_text = base.create_escaper("#:_|")


def _format_tag_factor(tag: str) -> str:
    """Return the factor for `tag`, which must start with its group's name and differ from any word.

    No escaped word contains "<".
    """
    return f"p<{_escape_text(tag)}>"


def _build_factored_vocabulary(tokens: Sequence[str], tags: Sequence[str]) -> list[str]:
    return [
        *("_lemma", "", "_p"),
        *(f"{_format_tag_factor(tag)} : _p" for tag in tags),
        *("_has_p", ""),
        *(f"{symbol} : _lemma" for symbol in _SPECIAL_TOKENS),
        *(f"{_escape_text(token)} : _lemma _has_p" for token in tokens),
    ]


class Marian(Format):
    """Text files, vocabularies and config.yml for Marian. POS is the only supported factor."""

    command = "marian --config config.yml"

    def validate_options(self) -> None:
        if names := self.list_lexical_factors("my") + self.list_lexical_factors("en"):
            raise MtprepError(
                f"factors cannot include {names[0]} for Marian, which enumerates every combination "
                "of factor values. Export pos alone, or choose sockeye"
            )

    def format_batch(self, split: str, batch: Batch) -> dict[str, list[str]]:
        lines = {
            language: [_escape_text(" ".join(row)) for row in batch.tokens[language]]
            for language in self.languages
        }
        for language in filter(self.factors.get, self.languages):
            lines[language] = [
                " ".join(
                    f"{token}|{_format_tag_factor(tag)}"
                    for token, tag in zip(line.split(), tags, strict=True)
                )
                for line, tags in zip(lines[language], batch.factors[language]["pos"], strict=True)
            ]
        return {f"{split}.{language}": lines[language] for language in self.languages}

    def build_config_files(self, vocabularies: Vocabularies) -> dict[str, str]:
        is_tied = vocabularies.is_joint and not any(self.factors.values())
        vocabulary_files, files = [], {}
        for language in self.languages:
            tokens = vocabularies.tokens[language]
            if self.factors[language]:
                vocabulary_files.append(f"vocab.{language}.fsv")
                entries = _build_factored_vocabulary(tokens, vocabularies.factors[language]["pos"])
            else:
                vocabulary_files.append("vocab.txt" if is_tied else f"vocab.{language}.txt")
                entries = [*_SPECIAL_TOKENS, *map(_escape_text, tokens)]
            files[vocabulary_files[-1]] = join_lines(entries)
        config = self._build_config(vocabulary_files, is_tied)
        return files | {"config.yml": base.format_yaml(config)}

    def _build_config(self, vocabulary_files: list[str], is_tied: bool) -> dict[str, object]:
        config: dict[str, object] = {
            "relative-paths": True,
            "model": "model.npz",
            "train-sets": self.get_file_names("train"),
            "vocabs": vocabulary_files,
            "type": "transformer",
            "enc-depth": base.LAYER_COUNT,
            "dec-depth": base.LAYER_COUNT,
            "dim-emb": base.HIDDEN_SIZE,
            "transformer-dim-ffn": base.FEED_FORWARD_SIZE,
            "transformer-heads": base.HEAD_COUNT,
            "tied-embeddings-all" if is_tied else "tied-embeddings": True,
            "transformer-dropout": base.DROPOUT,
            "label-smoothing": base.LABEL_SMOOTHING,
            "cost-type": "ce-mean-words",
            "learn-rate": base.LEARNING_RATE,
            "lr-warmup": base.WARMUP_STEPS,
            "lr-decay-inv-sqrt": [base.WARMUP_STEPS],
            "mini-batch-words": base.BATCH_TOKENS,
            "max-length": base.MAX_LENGTH,
            "after": f"{base.MAX_STEPS}u",
            "save-freq": base.VALIDATION_STEPS,
            "overwrite": True,
        }
        if self.factors[self.target]:
            config["lemma-dependency"] = "soft-transformer-layer"
        if "dev" in self.splits:
            config |= {
                "valid-sets": self.get_file_names("dev"),
                "valid-metrics": ["ce-mean-words"],
                "valid-freq": base.VALIDATION_STEPS,
                "early-stopping": base.EARLY_STOPPING_ROUNDS,
                "keep-best": True,
            }
        return config

    @staticmethod
    def read_output(line: str) -> list[str]:
        return list(map(base.unescape_text, Format.read_output(line)))
