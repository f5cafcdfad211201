"""The step that translates each test set with a neural or reranked system."""

from pathlib import Path

from mtprep.languages import OTHER_LANGUAGE
from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.step import Step
from mtprep.translation.files import translate_file
from mtprep.translation.loading import load_translator


def create_translation_step(context: RunContext, name: str, model_directory: Path) -> Step:
    """Return the step that translates each test set with the system `name` in `model_directory`."""
    layout, target_language = context.layout, context.recipe.get_target_language(name)
    source_paths = {
        split: layout.corpus.get_text_path(split, OTHER_LANGUAGE[target_language])
        for split in context.recipe.test_splits
    }

    def translate_test_sets(output_directory: Path) -> None:
        translator = load_translator(model_directory)
        for split, source_path in source_paths.items():
            file_name = layout.get_translation_path(name, split, target_language).name
            output_path = output_directory / file_name
            translate_file(translator, source_path, output_path, zawgyi=False, jobs=context.jobs)

    return Step(
        directory=layout.get_translation_directory(name),
        action=translate_test_sets,
        settings={},
        dependencies=[model_directory, *source_paths.values()],
    )
