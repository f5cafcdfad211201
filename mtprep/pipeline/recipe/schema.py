"""The schema of a recipe: one frozen dataclass per TOML table. Field names are recipe keys."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    with_config,
)

from mtprep.corpus.splits import is_test_split
from mtprep.languages import Language
from mtprep.lm import DEFAULT_ORDER
from mtprep.lm.trie import MAX_ORDER
from mtprep.pipeline.prepare.settings import PrepareSettings
from mtprep.pipeline.recipe.data import Data, Name
from mtprep.pipeline.recipe.nmt import NmtTable, RerankTable
from mtprep.pipeline.recipe.paths import File, FilePatterns, label_paths, resolve_file
from mtprep.pipeline.recipe.smt import SmtSettings
from mtprep.pipeline.recipe.tagger import PretrainTable, TaggerSettings
from mtprep.pipeline.scores.settings import ScoreSettings
from mtprep.tagging import FileSpacing
from mtprep.tagging.tagger import get_default_model_path


def _resolve_model_path(settings: PrepareSettings, info: ValidationInfo) -> PrepareSettings:
    if settings.model is None:
        return settings
    return replace(settings, model=str(resolve_file(settings.model, info)))


def _require_training_data(data: Data) -> Data:
    if data.corpus is None and data.train is None:
        raise ValueError("give either corpus or train")
    return data


@dataclass(frozen=True, kw_only=True)
class LanguageModelSettings:
    """A model of one factor of one side of the prepared corpus, or of `monolingual` files."""

    factor: Literal["word", "pos", "stem", "lemma"]
    language: Language = "my"
    order: Annotated[int, Field(ge=1, le=MAX_ORDER)] = DEFAULT_ORDER
    prune: tuple[int, ...] = ()
    monolingual: FilePatterns = ()
    spacing: FileSpacing = "auto"

    @property
    def model_settings(self) -> dict[str, Any]:
        """The keys that describe the model rather than its text."""
        return {key: getattr(self, key) for key in ("factor", "language", "order", "prune")}

    def __post_init__(self) -> None:
        if self.spacing != "auto" and not (self.monolingual and self.language == "my"):
            raise ValueError("spacing applies only to monolingual files in Myanmar")
        if self.language == "en" and self.factor == "stem":
            raise ValueError('English has no factor "stem". Set factor = "lemma"')
        if self.language == "my" and self.factor == "lemma":
            raise ValueError(
                'Myanmar has no factor "lemma". Set language = "en" or factor = "stem"'
            )


@dataclass(frozen=True, kw_only=True)
class ScoreTable(ScoreSettings):
    """The [score] table. `systems` are external translations. `references` default to test's."""

    systems: dict[str, File] = field(default_factory=dict)
    references: tuple[File, ...] = ()
    baseline: str | None = None


@with_config(ConfigDict(extra="forbid", strict=True))
@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Each field is a table of the TOML file. `tagger` has an entry for each cell of a grid."""

    data: Annotated[Data, AfterValidator(_require_training_data)] = field(default_factory=Data)
    prepare: Annotated[PrepareSettings, AfterValidator(_resolve_model_path)] = field(
        default_factory=PrepareSettings
    )
    lm: dict[Name, LanguageModelSettings] = field(default_factory=dict)
    smt: dict[Name, SmtSettings] = field(default_factory=dict)
    nmt: dict[Name, NmtTable] = field(default_factory=dict)
    rerank: dict[Name, RerankTable] = field(default_factory=dict)
    pretrain: dict[Name, PretrainTable] = field(default_factory=dict)
    tagger: dict[str, TaggerSettings] = field(default_factory=dict)
    score: ScoreTable = field(default_factory=ScoreTable)

    @property
    def splits(self) -> list[str]:
        """The splits that the prepared corpus will have."""
        return self.prepare.list_output_splits(self.data.list_input_splits())

    @property
    def held_out_splits(self) -> list[str]:
        """The dev and test splits."""
        return [split for split in self.splits if split != "train"]

    @property
    def test_splits(self) -> list[str]:
        """The splits that each system translates: "test" and each "test-NAME"."""
        return list(filter(is_test_split, self.splits))

    @property
    def scored_splits(self) -> list[str]:
        """`test_splits`, and "test" if [score] has external systems and their references."""
        return list(dict.fromkeys((["test"] if self.score.systems else []) + self.test_splits))

    def get_score_table(self, split: str) -> ScoreTable:
        """Return [score], with the `systems` and `references` of the test set `split`."""
        if table := self.data.test_sets.get(split):
            return replace(self.score, systems=table.systems, references=table.references)
        return self.score

    @property
    def systems(self) -> list[str]:
        """The names of the translation systems that the recipe builds."""
        return [*self.smt, *self.nmt, *self.rerank]

    def get_target_language(self, name: str) -> str:
        """Return the language that the system `name` translates into."""
        if name in self.rerank:
            return self.get_target_language(self.rerank[name].system)
        if name in self.nmt:
            return self.nmt[name].language
        return self.lm[self.smt[name].lms[0]].language

    @property
    def is_neural(self) -> bool:
        """Whether any step needs the `neural` extra."""
        methods = {tagger.method for tagger in self.tagger.values()}
        return bool(self.nmt or self.pretrain or methods & {"bilstm", "encoder"})

    @property
    def tagger_path(self) -> Path:
        """The model that tags the parallel corpus."""
        return Path(self.prepare.model or get_default_model_path())

    @property
    def unit_inputs(self) -> dict[str, Path]:
        """The files that decide how text is split for scoring, by their role."""
        return {"tagger model": get_default_model_path()} if self.score.unit == "word" else {}

    def get_scoring_inputs(self, split: str) -> dict[str, Path]:
        """Return the external files that affect the scores of `split`, except hypotheses."""
        return label_paths("reference", self.get_score_table(split).references) | self.unit_inputs
