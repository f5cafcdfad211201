"""The directory that `prepare` writes: the names of its files, and its summary."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from mtprep.corpus import TRUECASER_FILE
from mtprep.corpus.splits import sort_splits
from mtprep.errors import MtprepError
from mtprep.factors import ENGLISH_FACTOR_NAMES, FACTOR_NAMES
from mtprep.files import StrPath
from mtprep.files.manifest import CORPUS_MANIFEST, CORRUPT_DATA_ERRORS, read_versioned_json
from mtprep.languages import LANGUAGES, OTHER_LANGUAGE

FORMAT = "mtprep corpus"
FORMAT_VERSION = 1
DROPPED_FILE = "dropped.jsonl"


def read_corpus_manifest(path: Path, format: str, version: int, command: str) -> dict[str, Any]:
    """Read and validate the JSON manifest `path`, which `mtprep <command>` wrote.

    It must have the name `format`, and a format version of at most `version`.
    """
    if not path.is_file():
        message = f"has no {path.name}. Give a directory that `mtprep {command}` wrote"
        raise MtprepError(message, path.parent)
    with suppress(*CORRUPT_DATA_ERRORS):
        if (manifest := read_versioned_json(path, format, version))["source_language"] in LANGUAGES:
            return manifest
    message = f"is damaged: expected a valid {format!r} manifest. Run `mtprep {command}` again"
    raise MtprepError(message, path)


class PreparedCorpus:
    """A prepared corpus in `directory`. Its paths are known before it has been written."""

    def __init__(self, directory: StrPath) -> None:
        self.directory = Path(directory)
        self.summary_path = self.directory / CORPUS_MANIFEST
        self.dropped_path = self.directory / DROPPED_FILE
        self.truecaser_path = self.directory / TRUECASER_FILE

    def get_tokens_path(self, split: str, language: str) -> Path:
        """Return the file of English tokens, or of Myanmar tokens with all their factors."""
        return self.directory / f"{split}.{language}"

    def get_factored_path(self, split: str, language: str) -> Path:
        """Return the file of tokens with all their factors. For English, it is optional."""
        if language == "en":
            return self.directory / f"{split}.factored.en"
        return self.get_tokens_path(split, language)

    def get_factor_path(self, split: str, factor: str, language: str = "my") -> Path:
        """Return the file with one `factor` of the tokens in `language`."""
        if language == "en" and factor == "word":
            return self.get_tokens_path(split, language)
        return self.directory / f"{split}.{factor}.{language}"

    def list_english_factor_paths(self, split: str) -> list[Path]:
        """Return the files that English factors add to `split`: all factors, POS and lemma."""
        streams = [self.get_factor_path(split, name, "en") for name in ENGLISH_FACTOR_NAMES[1:]]
        return [self.get_factored_path(split, "en"), *streams]

    def get_text_path(self, split: str, language: str) -> Path:
        """Return the file of untokenised text, which only dev and test have."""
        return self.directory / f"{split}.text.{language}"

    def list_split_paths(self, split: str, factors: Iterable[str]) -> list[Path]:
        """Return the files of `split`, in a corpus that has only the Myanmar `factors`."""
        paths = [self.get_tokens_path(split, language) for language in LANGUAGES]
        paths += [self.get_factor_path(split, factor) for factor in factors]
        if split != "train":
            paths += [self.get_text_path(split, language) for language in LANGUAGES]
        return paths

    @cached_property
    def _summary(self) -> dict[str, Any]:
        summary = read_corpus_manifest(self.summary_path, FORMAT, FORMAT_VERSION, "prepare")
        with suppress(KeyError, TypeError):
            if isinstance(summary["parts"], dict) and "stem" in summary["settings"]:
                return summary
        message = "is damaged: expected 'parts' and 'settings.stem'. Run `mtprep prepare` again"
        raise MtprepError(message, self.summary_path)

    @property
    def source_language(self) -> str:
        return str(self._summary["source_language"])

    @property
    def target_language(self) -> str:
        return OTHER_LANGUAGE[self.source_language]

    @property
    def adequacy(self) -> dict[str, Any] | None:
        """The distribution of the adequacy scores, or None if the pairs were not scored."""
        return self._summary.get("adequacy")

    @property
    def splits(self) -> list[str]:
        """The splits, including one "test-NAME" for each named test set."""
        return sort_splits(["train", *self._summary["parts"]])

    @property
    def corpus_line_ranges(self) -> dict[str, range]:
        """The 0-based lines of the training files, by corpus name. Unnamed text is "train"."""
        corpora = self._summary.get("corpora") or {"train": self._summary["parts"]["train"]}
        ranges, start = {}, 0
        for name, counts in corpora.items():
            ranges[name] = range(start, start := start + counts["kept"])
        return ranges

    @property
    def spacing(self) -> str:
        """The spacing of most of the training text. An older summary has only the setting."""
        return str(self._summary.get("spacing") or self._summary["settings"]["spacing"])

    def get_factor_names(self, language: str) -> tuple[str, ...]:
        """Return the factors that the tokens in `language` have, starting with "word"."""
        settings = self._summary["settings"]
        if language == "en":
            has_factors = settings.get("english_factors")  # An older summary has no such key.
            return ENGLISH_FACTOR_NAMES if has_factors else ENGLISH_FACTOR_NAMES[:1]
        return FACTOR_NAMES if settings["stem"] else FACTOR_NAMES[:2]
