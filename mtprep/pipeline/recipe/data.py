"""A recipe's [data] table, with its [data.train.NAME] and [data.test.NAME] tables."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag

from mtprep.corpus import SPLITS
from mtprep.corpus.parallel import ParallelPaths, list_paths
from mtprep.corpus.parallel.shards import pair_shards
from mtprep.corpus.splits import NAME_PATTERN, get_test_split
from mtprep.pipeline.prepare.corpora import CORPUS_SETTINGS, MAX_CORPORA, Corpus
from mtprep.pipeline.recipe.paths import (
    SPLIT_FILE_TAGS,
    ExistingPath,
    File,
    FilePair,
    FilePatterns,
    SplitFiles,
    convert_table_errors,
    get_split_inputs,
    get_split_paths,
    label_paths,
)
from mtprep.sentence_alignment.directories import list_document_pairs

Name = Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")]
# The tags of the unions, which pydantic inserts into error locations.
UNION_TAGS = (*SPLIT_FILE_TAGS, "unnamed text", "named corpora")


@dataclass(frozen=True, kw_only=True)
class CorpusTable:
    """One named corpus. docs/recipes.md explains each key."""

    source: File | None = None
    target: File | None = None
    file: File | None = None
    shards: FilePatterns = ()
    documents: tuple[ExistingPath, ExistingPath] | None = None
    spacing: str | None = None
    columns: tuple[str | int, str | int] | None = None
    zawgyi: bool | None = None

    def __post_init__(self) -> None:
        keys = [k for k in ("source", "target", "file", "shards", "documents") if getattr(self, k)]
        if keys not in (["source", "target"], ["file"], ["shards"], ["documents"]):
            actual = " and ".join(keys) or "none of them"
            raise ValueError(
                f"give source and target, or file, or shards, or documents, got {actual}"
            )
        with convert_table_errors():
            self.create_corpus(None, "auto")

    @property
    def settings(self) -> dict[str, Any]:
        """The keys that replace those of [prepare]."""
        return {key: getattr(self, key) for key in CORPUS_SETTINGS}

    def list_texts(self, source_language: str) -> list[ParallelPaths]:
        """Return each shard's files. A pair of `shards` starts with that in `source_language`."""
        if self.documents:
            return [*list_document_pairs(self.documents)]
        if self.source and self.target:
            return [(self.source, self.target)]
        return [self.file] if self.file else pair_shards(self.shards, source_language)

    def create_corpus(self, name: str | None, source_language: str) -> Corpus:
        """Return this table as the corpus `name`. See `list_texts` for `source_language`."""
        if self.documents:
            return Corpus(name, self.documents, documents=True, **self.settings)
        text, *shards = self.list_texts(source_language)
        return Corpus(name, text, shards=shards, **self.settings)


@dataclass(frozen=True, kw_only=True)
class TestSetTable(CorpusTable):
    """One named test set. `systems` and `references` are as in [score], for this set."""

    systems: dict[str, File] = field(default_factory=dict)
    references: tuple[File, ...] = ()


def _select_union_tag(value: object) -> str:
    is_named = isinstance(value, dict) and any(isinstance(item, dict) for item in value.values())
    return UNION_TAGS[-1 if is_named else -2]


_Unnamed = Annotated[SplitFiles, Tag(UNION_TAGS[-2])]
_NAMED = Field(max_length=MAX_CORPORA)
TrainingData = Annotated[
    _Unnamed | Annotated[dict[Name, CorpusTable], _NAMED, Tag(UNION_TAGS[-1])],
    Discriminator(_select_union_tag),
]
TestData = Annotated[
    _Unnamed | Annotated[dict[Name, TestSetTable], _NAMED, Tag(UNION_TAGS[-1])],
    Discriminator(_select_union_tag),
]


@dataclass(frozen=True, kw_only=True)
class Data:
    """The [data] table. `train`, `dev` and `test` override the splits of the public `corpus`."""

    corpus: Name | None = None
    train: TrainingData | None = None
    dev: SplitFiles | None = None
    test: TestData | None = None

    @property
    def splits(self) -> dict[str, Path | FilePair | dict[str, CorpusTable]]:
        """The files, or the named tables, of each of "train", "dev" and "test" that is set."""
        return {split: files for split in SPLITS if (files := getattr(self, split))}

    @property
    def test_sets(self) -> dict[str, TestSetTable]:
        """The named test sets, by split."""
        tables = self.test if isinstance(self.test, dict) else {}
        return {get_test_split(name): table for name, table in tables.items()}

    def list_input_splits(self) -> list[str]:
        """Return the splits of the prepared corpus that are read from files."""
        splits = [split for split in self.splits if split != "test" or not self.test_sets]
        return [*splits, *self.test_sets]

    def create_prepare_arguments(self, source_language: str) -> dict[str, Any]:
        """Return `train`, `dev` and `test` for `prepare`, whose setting is `source_language`."""
        return {
            split: [table.create_corpus(name, source_language) for name, table in files.items()]
            if isinstance(files, dict)
            else get_split_paths(files)
            for split, files in self.splits.items()
        }

    def build_step_settings(self) -> list[dict[str, Any]]:
        """Return the split, name and settings of each named corpus, in order, for run.json."""
        return [
            {"split": split, "name": name, **table.settings}
            | ({"documents": True} if table.documents else {})
            for split, tables in self.splits.items()
            if isinstance(tables, dict)
            for name, table in tables.items()
        ]

    def get_step_inputs(self) -> dict[str, Path]:
        """Return the files of all the parallel text, by their role."""
        inputs: dict[str, Path] = {}
        for split, files in self.splits.items():
            if not isinstance(files, dict):
                inputs |= {f"{split} {role}": p for role, p in get_split_inputs(files).items()}
                continue
            for name, table in files.items():
                for index, text in enumerate(table.list_texts("auto"), 1):
                    role = f"{split}.{name} shard {index} file"
                    inputs |= label_paths(role, map(Path, list_paths(text)))
        return inputs
