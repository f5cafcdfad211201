"""The unit of work in a run, and the interface of its result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from mtprep.pipeline.scores.run_scores import Json, RunScores


class StepResult(ABC):
    """A step's contribution to the run's scores. It is stored in run.json for resuming."""

    @abstractmethod
    def build_record(self) -> Json:
        """Return the step's `result` object in run.json."""

    @classmethod
    @abstractmethod
    def parse_record(cls, record: Json) -> Self:
        """Return the result that `build_record` stored as `record`."""

    @abstractmethod
    def update_scores(self, scores: RunScores) -> None:
        """Add this result to `scores`, which has the results of the earlier steps."""


@dataclass(frozen=True, kw_only=True)
class Step:
    """A task whose outputs depend only on what it declares.

    directory: the subdirectory of the run directory that will hold its outputs, from `RunLayout`.
    action: writes the outputs into the empty staging directory that it receives.
    result_type: the class that `action` returns, or None if it returns None.
    settings: JSON-serialisable values that affect the outputs.
    inputs: files from outside the run, by role. Their contents are compared, not their paths.
    dependencies: outputs of earlier steps. A step's directory stands for all of its files.
    """

    directory: Path
    action: Callable[[Path], StepResult | None]
    result_type: type[StepResult] | None = None
    settings: Json
    inputs: Mapping[str, Path] = field(default_factory=dict)
    dependencies: Sequence[Path] = ()

    @property
    def name(self) -> str:
        """The step's key in run.json."""
        return self.directory.name

    def run_action(self, output_directory: Path) -> Json:
        """Run the action in `output_directory`, and return the record of its result."""
        result = self.action(output_directory)
        actual_type = None if result is None else type(result)
        if actual_type is not self.result_type:
            raise TypeError(f"step {self.name} returned {actual_type}, expected {self.result_type}")
        return {} if result is None else result.build_record()
