"""A recipe's [tagger] and [pretrain] tables, and the expansion of lists into a grid of taggers."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import Field

from mtprep.corpus.annotated.loading import Layer
from mtprep.errors import MtprepError
from mtprep.pipeline.recipe.paths import File, Pretrained, convert_table_errors, extract_settings
from mtprep.tagging import EvaluationInput
from mtprep.tagging.pretraining.settings import PretrainSettings
from mtprep.tagging.settings import TrainSettings

MAX_GRID_SIZE = 1000

Files = Annotated[tuple[File, ...], Field(min_length=1)]
FScore = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, kw_only=True)
class TaggerSettings(TrainSettings):
    """One tagger to train and score. docs/recipes.md explains each key."""

    train: Files
    test: Files
    word_list: File | None = None
    dev: tuple[File, ...] = ()
    method: Literal["crf", "bilstm", "encoder", "combination", "longest-match"] = "crf"
    encoder: Pretrained | None = None
    members: tuple[str, ...] = ()
    stems: Literal[4, 7, "rules"] | None = None
    layer: Layer | None = None
    column: int | str | None = None
    drop_overlap: bool = True
    closed: bool = False
    given: EvaluationInput = "raw"
    halvings: Annotated[int, Field(ge=0, le=20)] = 0
    published: dict[Literal["token_f1", "joint_f1"], FScore] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.members and self.method == "crf":
            object.__setattr__(self, "method", "combination")
        with convert_table_errors():
            TrainSettings.__post_init__(self)
        if self.method == "combination" and len(self.members) < 2:
            raise ValueError(f"a combination needs at least 2 members, got {len(self.members)}")
        if self.method != "combination" and len(self.members) > 1:
            raise ValueError(f'members needs method = "combination", got "{self.method}"')
        if self.members and self.halvings:
            raise ValueError(
                f"a combination is not trained, so halvings must be 0, got {self.halvings}"
            )
        if self.stems:
            self._validate_stemmer_keys()
        if len(set(self.test)) < len(self.test):
            raise ValueError(f"test has a file twice: {max(self.test, key=self.test.count)}")

    def _validate_stemmer_keys(self) -> None:
        conflicts = {
            "tags = false": not self.tags,
            f"layer = {self.layer!r}": self.layer,
            f"layers = {self.layers!r}": self.layers != "short",
            f"column = {self.column!r}": self.column,
        }
        for setting, is_set in conflicts.items():
            if is_set:
                raise ValueError(f"stems cannot be combined with {setting}")

    @property
    def training(self) -> TrainSettings:
        """The fields that the trainer takes."""
        return extract_settings(self, TrainSettings)


@dataclass(frozen=True, kw_only=True)
class PretrainTable(PretrainSettings):
    """One encoder to pre-train. docs/recipes.md explains each key."""

    text: tuple[File, ...] = ()
    corpora: tuple[File, ...] = ()
    model: File | None = None
    processes: Annotated[int, Field(ge=1, le=64)] | None = None

    def __post_init__(self) -> None:
        with convert_table_errors():
            PretrainSettings.__post_init__(self)
        if not self.text and not self.corpora:
            raise ValueError("give text or corpora")

    @property
    def training(self) -> PretrainSettings:
        """The fields that the trainer takes."""
        return extract_settings(self, PretrainSettings)


_FILE_LIST_KEYS = ("train", "dev", "test")
_AXIS_KEYS = {
    attribute.name
    for attribute in fields(TaggerSettings)
    if attribute.name not in (*_FILE_LIST_KEYS, "word_list", "members", "published")
}


def _format_label(key: str, value: object) -> str:
    """Return the component of a tagger's name for `key` = `value`, safe in a directory name."""
    if isinstance(value, bool):
        return key if value else f"no-{key}"
    return re.sub(r"[^a-z0-9_-]", "-", str(value).rpartition("/")[2].lower())


def _get_published_score(scores: Any, indices: tuple[int, ...], shape: list[int], key: str) -> Any:
    """Index the nested lists `scores`, which must have the grid's `shape`, by `indices`."""
    for index, size in zip(indices, shape, strict=True):
        if not isinstance(scores, list) or len(scores) != size:
            sizes = " x ".join(map(str, shape))
            raise MtprepError(f"{key}: should be lists of {sizes} figures, like the grid")
        scores = scores[index]
    return scores


def _iterate_grid_cells(name: str, table: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the name and table of each cell in the Cartesian product of the lists in `table`."""
    table = table | {key: [table[key]] for key in _FILE_LIST_KEYS if type(table.get(key)) is str}
    axes = {
        key: values for key, values in table.items() if key in _AXIS_KEYS and type(values) is list
    }
    shape = [len(values) for values in axes.values()]
    if math.prod(shape) > MAX_GRID_SIZE:
        raise MtprepError(
            f"tagger.{name}: the grid has {math.prod(shape):,} cells, "
            f"over the limit of {MAX_GRID_SIZE:,} taggers"
        )
    for key, values in axes.items():
        if not values:
            raise MtprepError(f"tagger.{name}.{key}: a list needs values, got []")
        if len({_format_label(key, value) for value in values}) < len(values):
            raise MtprepError(f"tagger.{name}.{key}: values must be distinct, got {values}")
    for indices in product(*map(range, shape)):
        selected_values = {key: axes[key][index] for key, index in zip(axes, indices, strict=True)}
        cell = table | selected_values
        if isinstance(published := table.get("published"), dict):
            cell["published"] = {
                key: _get_published_score(scores, indices, shape, f"tagger.{name}.published.{key}")
                for key, scores in published.items()
            }
        yield ".".join([name, *map(_format_label, selected_values, selected_values.values())]), cell


def expand_grids(tables: dict[str, Any]) -> dict[str, Any]:
    """Expand the [tagger] `tables` into one table per grid cell, named NAME.VALUE.VALUE."""
    expanded: dict[str, Any] = {}
    for name, table in tables.items():
        expanded |= (
            dict(_iterate_grid_cells(name, table)) if isinstance(table, dict) else {name: table}
        )
    return expanded
