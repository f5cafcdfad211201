"""A recipe's [smt.NAME] table."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from mtprep.errors import MtprepError
from mtprep.smt.settings import SearchSettings, TableSettings, TuningSettings

Seed = Annotated[int, Field(ge=0, lt=1 << 32)]


@dataclass(frozen=True, kw_only=True)
class SmtSettings(TableSettings, SearchSettings):
    """One phrase-based system. docs/recipes.md explains each key."""

    lms: tuple[str, ...] = ()
    pos: bool = False
    alignment: Literal["stems", "words"] = "stems"
    alignment_seed: Seed = 0
    order_model: bool = False
    related_words: bool = True
    tuning: TuningSettings = TuningSettings()  # noqa: RUF009
    seeds: Annotated[tuple[Seed, ...], Field(min_length=1, max_length=100)] = (0,)

    def __post_init__(self) -> None:
        TableSettings.__post_init__(self)
        SearchSettings.__post_init__(self)
        for name in ("lms", "seeds"):
            values = getattr(self, name)
            if len(set(values)) < len(values):
                raise MtprepError(f"{name} has a value twice: {list(values)}")
