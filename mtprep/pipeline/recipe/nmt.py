"""A recipe's [nmt.NAME] and [rerank.NAME] tables."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from mtprep.languages import Language
from mtprep.nmt.settings import NmtSettings
from mtprep.pipeline.recipe.paths import (
    File,
    ModelPath,
    Pretrained,
    SplitFiles,
    convert_table_errors,
)
from mtprep.pipeline.recipe.smt import Seed
from mtprep.smt.settings import MAX_N_BEST


@dataclass(frozen=True, kw_only=True)
class NmtTable(NmtSettings):
    """One neural system. docs/neural.md explains each key."""

    pretrained: Pretrained | None = None
    language: Language = "my"
    extra: tuple[SplitFiles, ...] = ()
    monolingual: tuple[File, ...] = ()
    back_translator: ModelPath | None = None

    def __post_init__(self) -> None:
        with convert_table_errors():
            NmtSettings.__post_init__(self)
        if self.back_translator and not self.monolingual:
            raise ValueError(
                "back_translator needs monolingual text to translate, but monolingual is empty"
            )


@dataclass(frozen=True, kw_only=True)
class RerankTable:
    """One reranked system. docs/neural.md explains each key."""

    system: str
    lms: tuple[str, ...] = ()
    scorers: tuple[str, ...] = ()
    n_best: Annotated[int, Field(ge=2, le=MAX_N_BEST)] = 20
    method: Literal["mert", "mira"] = "mert"
    seed: Seed = 0

    def __post_init__(self) -> None:
        if not self.lms and not self.scorers:
            raise ValueError("give lms or scorers to rerank with")
