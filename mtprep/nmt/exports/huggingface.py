"""Hugging Face datasets: JSON Lines with a card, and arguments for Transformers' example script."""

import json

from mtprep.files import format_json_line
from mtprep.nmt.exports import base
from mtprep.nmt.exports.base import Batch, Format, Vocabularies
from mtprep.text.joining import detokenize_lines

# A dataset is named after its directory, so the config cannot call it ".".
_DATASET_DIRECTORY = "dataset"
_SPLIT_NAMES = {"train": "train", "dev": "validation", "test": "test"}
# The script uses a language code's prefix before "_" as the key in `translation`. That excludes
# NLLB, whose codes start with "eng" and "mya".
_PRETRAINED_MODEL = "facebook/mbart-large-50-many-to-many-mmt"
_LANGUAGE_CODES = {"en": "en_XX", "my": "my_MM"}
_COLUMN_PREFIXES = {"my": "", "en": "english_"}


class HuggingFace(Format):
    """A dataset directory, and the arguments with which run_translation.py fine-tunes mBART-50."""

    command = "python run_translation.py config.json"

    def _list_factor_columns(self) -> list[tuple[str, str, str]]:
        """Return the column name, language and factor name of each exported factor."""
        return [
            (prefix + name, language, name)
            for language, prefix in _COLUMN_PREFIXES.items()
            for name in self.factors[language]
        ]

    def format_batch(self, split: str, batch: Batch) -> dict[str, list[str]]:
        texts = {
            language: detokenize_lines(batch.words[language], language)
            for language in self.languages
        }
        factor_columns = self._list_factor_columns()
        records = [
            {
                "translation": {language: texts[language][index] for language in self.languages},
                "tokens": {language: batch.tokens[language][index] for language in self.languages},
                **{
                    column: batch.factors[language][name][index]
                    for column, language, name in factor_columns
                },
            }
            for index in range(len(texts[self.source]))
        ]
        path = f"{_DATASET_DIRECTORY}/{_SPLIT_NAMES.get(split, split)}.jsonl"
        return {path: [format_json_line(record)[:-1] for record in records]}

    def build_config_files(self, vocabularies: Vocabularies) -> dict[str, str]:
        config = json.dumps(self._build_config(), indent=2) + "\n"
        return {
            f"{_DATASET_DIRECTORY}/README.md": self._format_dataset_card(),
            "config.json": config,
        }

    def _format_dataset_card(self) -> str:
        data_files = [
            {"split": _SPLIT_NAMES[split], "path": f"{_SPLIT_NAMES[split]}.jsonl"}
            for split in self.splits
            if split in _SPLIT_NAMES
        ]
        features = [
            {"name": "translation", "dtype": {"translation": {"languages": self.languages}}},
            {
                "name": "tokens",
                "struct": [{"name": name, "list": "string"} for name in self.languages],
            },
            *({"name": column, "list": "string"} for column, _, _ in self._list_factor_columns()),
        ]
        header = {
            "language": self.languages,
            "task_categories": ["translation"],
            "configs": [{"config_name": "default", "data_files": data_files}],
            "dataset_info": {"features": features},
        }
        token_type = "subwords" if self.has_subwords else "words"
        factors = "".join(
            f"- `{column}`: one for each of `tokens.{language}`.\n"
            for column, language, _ in self._list_factor_columns()
        )
        return (
            f"---\n{base.format_yaml(header)}---\n\n"
            "# An English-Myanmar corpus prepared by mtprep\n\n"
            "- `translation`: each side as text, joined again from its words.\n"
            f"- `tokens`: each side's {token_type}, with Moses's escapes.\n{factors}"
        )

    def _build_config(self) -> dict[str, object]:
        return {
            "model_name_or_path": _PRETRAINED_MODEL,
            "dataset_name": _DATASET_DIRECTORY,
            "source_lang": _LANGUAGE_CODES[self.source],
            "target_lang": _LANGUAGE_CODES[self.target],
            "forced_bos_token": _LANGUAGE_CODES[self.target],
            "output_dir": "model",
            "do_train": True,
            "do_eval": "dev" in self.splits,
            "do_predict": "test" in self.splits,
            "predict_with_generate": True,
            "max_source_length": base.MAX_LENGTH,
            "max_target_length": base.MAX_LENGTH,
            "per_device_train_batch_size": 8,
            "learning_rate": 3e-5,
            "num_train_epochs": 3,
            "save_total_limit": 2,
        }
