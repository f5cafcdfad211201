"""The recipe, layout and options from which a run's steps are created."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mtprep.pipeline.recipe.schema import Recipe
from mtprep.pipeline.run_layout import RunLayout
from mtprep.translation.preprocessing import Preprocessor


class RunContext(NamedTuple):
    """One run of `recipe`. `jobs` must not affect any output, except a network's rounding."""

    recipe: Recipe
    layout: RunLayout
    jobs: int | None

    @property
    def preprocessor(self) -> Preprocessor:
        """The preprocessor of the prepared corpus, which its systems save."""
        settings = self.recipe.prepare
        is_truecased = settings.case == "truecase"
        return Preprocessor(
            case=settings.case,
            spacing=settings.tagger_spacing,
            tagger_path=self.recipe.tagger_path,
            truecaser_path=self.layout.corpus.truecaser_path if is_truecased else None,
        )

    def get_reference_paths(self, split: str) -> Sequence[Path]:
        """Return the references of the test set `split`, after the corpus has been prepared."""
        corpus = self.layout.corpus
        return self.recipe.get_score_table(split).references or [
            corpus.get_text_path(split, corpus.target_language)
        ]

    def list_reference_dependencies(self, split: str) -> list[Path]:
        """Return the step outputs that `get_reference_paths` can name for `split`."""
        has_references = self.recipe.get_score_table(split).references
        return [] if has_references else self.layout.list_text_paths(split)

    def get_translation_paths(self, split: str) -> dict[str, Path]:
        """Return the translation of `split` by each system that the recipe trains, by name."""
        if split not in self.recipe.splits:
            return {}
        return {
            name: self.layout.get_translation_path(
                name, split, self.recipe.get_target_language(name)
            )
            for name in self.recipe.systems
        }

    def get_hypothesis_paths(self, split: str) -> dict[str, Path]:
        """Return every scored translation of `split`, by system name, with the baseline first."""
        paths = self.recipe.get_score_table(split).systems | self.get_translation_paths(split)
        return dict(sorted(paths.items(), key=lambda item: item[0] != self.recipe.score.baseline))

    def get_system_directory(self, name: str) -> Path:
        """Return the directory of the phrase-based or neural system `name`."""
        if name in self.recipe.smt:
            return self.layout.get_smt_directory(name)
        return self.layout.get_nmt_directory(name)
