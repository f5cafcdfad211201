"""The steps for a recipe's [nmt.NAME] tables: prepare extra data, back-translate, and train."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtprep.corpus.parallel.pairs import PairReader, read_rows
from mtprep.corpus.prepared import PreparedCorpus
from mtprep.corpus.splits import get_test_name
from mtprep.errors import MtprepError
from mtprep.files import join_lines
from mtprep.files.reading import read_lines
from mtprep.files.writing import atomic_write
from mtprep.languages import OTHER_LANGUAGE
from mtprep.nmt.settings import NmtSettings
from mtprep.pipeline.prepare.corpora import Corpus as NamedCorpus
from mtprep.pipeline.prepare.preparation import PrepareSettings, prepare
from mtprep.pipeline.recipe.paths import (
    FilePair,
    SplitFiles,
    extract_settings,
    get_pretrained_inputs,
    get_split_inputs,
    get_split_paths,
    label_paths,
)
from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.scores.computation import compute_scores
from mtprep.pipeline.scores.documents import Document
from mtprep.pipeline.scores.run_scores import NeuralScores
from mtprep.pipeline.scores.settings import ScoreSettings
from mtprep.pipeline.step import Step
from mtprep.pipeline.steps.results import NeuralDevResult, NeuralTrainingResult
from mtprep.pipeline.steps.translation import create_translation_step
from mtprep.text.forms.filters import create_raw_filter
from mtprep.text.zawgyi.documents import convert_zawgyi_lines
from mtprep.translation.loading import list_model_files, load_translator
from mtprep.translation.preprocessing import MYANMAR_TAGGER_FILE

if TYPE_CHECKING:
    from mtprep.nmt.training import Corpus


def _read_split(
    corpora: Sequence[PreparedCorpus], split: str, languages: tuple[str, str]
) -> Corpus:
    """Concatenate the tokenised `split` of `corpora`. `languages` is (source, target)."""
    from mtprep.nmt.training import Corpus

    sources, targets = (
        [line for corpus in corpora for line in read_lines(corpus.get_tokens_path(split, language))]
        for language in languages
    )
    return Corpus(sources, targets)


class _NeuralSteps:
    """The steps of the table [nmt.`name`]."""

    def __init__(self, context: RunContext, name: str) -> None:
        self.context, self.recipe, self.layout = context, context.recipe, context.layout
        self.name, self.table = name, context.recipe.nmt[name]
        self.languages = OTHER_LANGUAGE[self.table.language], self.table.language
        self.extra_corpora = [
            self.layout.get_extra_corpus(name, index + 1) for index in range(len(self.table.extra))
        ]
        self.held_out_splits = self.recipe.held_out_splits

    def _validate_target_language(self) -> None:
        actual, expected = self.layout.corpus.target_language, self.table.language
        if actual != expected:
            raise MtprepError(
                f"the corpus's target language is {actual}, but [nmt.{self.name}] translates into "
                f'{expected}. Set language = "{actual}" in that table'
            )

    def _prepare_extra_corpus(
        self, files: SplitFiles, settings: PrepareSettings, output_directory: Path
    ) -> None:
        """Prepare `files`, dropping the pairs that overlap the run's dev and test sets."""
        self._validate_target_language()
        paths = get_split_paths(files)
        reader = PairReader(paths, read_rows(paths, self.recipe.prepare.columns))
        source_language = reader.find_source_language()
        languages = source_language, OTHER_LANGUAGE[source_language]
        held_out_paths: dict[str, Any] = {
            split: tuple(self.layout.corpus.get_text_path(split, code) for code in languages)
            for split in self.held_out_splits
        }
        test_sets = [
            NamedCorpus(get_test_name(split), held_out_paths[split])
            for split in self.recipe.test_splits
        ]
        settings = replace(
            settings,
            source_language=source_language,
            english_factors=False,
            zawgyi=None,
            dev_size=0,
            test_size=0,
        )
        prepare(
            paths,
            output_directory,
            dev=held_out_paths.get("dev"),
            test=test_sets or None,
            settings=settings,
            jobs=self.context.jobs,
            allow_empty=True,
        )

    def _list_synthetic_corpora(self, is_reverse: bool) -> list[PreparedCorpus]:
        if is_reverse or not self.table.monolingual:
            return []
        return [self.layout.get_synthetic_corpus(self.name)]

    def _list_training_corpora(self, is_reverse: bool) -> list[PreparedCorpus]:
        return [self.layout.corpus, *self.extra_corpora, *self._list_synthetic_corpora(is_reverse)]

    def _train_system(
        self, is_reverse: bool, output_directory: Path
    ) -> NeuralTrainingResult | None:
        """Train the system, or if `is_reverse` the target-to-source one for back-translation."""
        from mtprep.nmt.training import train_system

        self._validate_target_language()
        languages = self.languages[::-1] if is_reverse else self.languages
        train = _read_split(self._list_training_corpora(is_reverse), "train", languages)
        synthetic = _read_split(self._list_synthetic_corpora(is_reverse), "train", languages)
        dev_corpora = [self.layout.corpus] if "dev" in self.held_out_splits else []
        settings = extract_settings(self.table, NmtSettings)
        if settings.language_codes and is_reverse:
            settings = replace(settings, language_codes=settings.language_codes[::-1])
        self.context.preprocessor.save(output_directory, MYANMAR_TAGGER_FILE)
        statistics = train_system(
            f"{self.name} in reverse" if is_reverse else self.name,
            train._replace(back_translated=len(synthetic.sources)),
            _read_split(dev_corpora, "dev", languages),
            languages,
            settings,
            {"case": self.recipe.prepare.case, "spacing": self.layout.corpus.spacing},
            output_directory,
            self.layout.checkpoint_directory,
            self.context.jobs,
        )
        return None if is_reverse else NeuralTrainingResult(NeuralScores(self.name, **statistics))

    def _score_dev_set(self, _: Path) -> NeuralDevResult:
        """This is a separate step so that changing the scoring unit does not repeat training."""
        sources, references = (
            list(read_lines(self.layout.corpus.get_text_path("dev", language)))
            for language in self.languages
        )
        translator = load_translator(self.layout.get_nmt_directory(self.name))
        hypotheses = translator.translate_many(sources, jobs=self.context.jobs, zawgyi=False)
        [result] = compute_scores(
            [Document("system", hypotheses)],
            [Document("reference 1", references)],
            ScoreSettings(unit=self.recipe.score.unit, metrics=("bleu",)),
            self.context.jobs,
        )
        return NeuralDevResult(self.name, result.bleu)

    def _write_back_translations(self, output_directory: Path) -> None:
        source_language, target_language = self.languages
        model_path = self.table.back_translator or self.layout.get_reverse_directory(self.name)
        translator = load_translator(model_path)
        if translator.text.source_language != target_language:
            raise MtprepError(
                f"back_translator must translate from {target_language}, "
                f"but translates from {translator.text.source_language}",
                model_path,
            )
        target_lines = []
        for path in self.table.monolingual:
            text_filter = create_raw_filter(str(path), target_language)
            lines = list(filter(str.strip, text_filter.apply_to_lines(list(read_lines(path)))))
            target_lines += (
                convert_zawgyi_lines(str(path), lines) if target_language == "my" else lines
            )
        source_lines = translator.search_best(target_lines, "text", self.context.jobs)
        for language, lines in ((target_language, target_lines), (source_language, source_lines)):
            file_name = self.layout.get_back_translation_path(self.name, language).name
            with atomic_write(output_directory / file_name) as stream:
                stream.write(join_lines(lines).encode())

    def _create_prepare_step(
        self,
        corpus: PreparedCorpus,
        files: SplitFiles,
        inputs: dict[str, Path],
        dependencies: list[Path],
    ) -> Step:
        held_out_paths = [
            path for split in self.held_out_splits for path in self.layout.list_text_paths(split)
        ]
        settings = self.recipe.prepare
        if corpus.directory == self.layout.get_synthetic_corpus(self.name).directory:
            # Back-translated pairs are aligned by construction.
            settings = replace(
                settings, drop_shifted=False, drop_misaligned=False, drop_truncated=False
            )
        return Step(
            directory=corpus.directory,
            action=partial(self._prepare_extra_corpus, files, settings),
            settings=settings.build_step_settings()
            | {"model": None, "language": self.table.language},
            inputs=inputs | {"tagger model": self.recipe.tagger_path},
            dependencies=dependencies + held_out_paths,
        )

    def _create_training_step(self, directory: Path, is_reverse: bool) -> Step:
        settings = asdict(extract_settings(self.table, NmtSettings))
        settings["languages"] = self.languages[::-1] if is_reverse else self.languages
        if pretrained_inputs := get_pretrained_inputs(self.table.pretrained):
            settings["pretrained"] = None
        return Step(
            directory=directory,
            action=partial(self._train_system, is_reverse),
            result_type=None if is_reverse else NeuralTrainingResult,
            settings=settings,
            inputs=pretrained_inputs | {"tagger model": self.recipe.tagger_path},
            dependencies=[corpus.directory for corpus in self._list_training_corpora(is_reverse)],
        )

    def _create_back_translation_steps(self) -> Iterator[Step]:
        name, table, layout = self.name, self.table, self.layout
        inputs = label_paths("text", table.monolingual)
        dependencies = []
        if table.back_translator:
            inputs |= label_paths("model file", list_model_files(table.back_translator), start=0)
        else:
            dependencies.append(layout.get_reverse_directory(name))
            yield self._create_training_step(layout.get_reverse_directory(name), is_reverse=True)
        directory = layout.get_back_translation_directory(name)
        yield Step(
            directory=directory,
            action=self._write_back_translations,
            settings={"language": table.language},
            inputs=inputs,
            dependencies=dependencies,
        )
        files = FilePair(
            *(layout.get_back_translation_path(name, language) for language in self.languages)
        )
        yield self._create_prepare_step(layout.get_synthetic_corpus(name), files, {}, [directory])

    def __iter__(self) -> Iterator[Step]:
        for corpus, files in zip(self.extra_corpora, self.table.extra, strict=True):
            yield self._create_prepare_step(corpus, files, get_split_inputs(files), [])
        if self.table.monolingual:
            yield from self._create_back_translation_steps()
        model_directory = self.layout.get_nmt_directory(self.name)
        yield self._create_training_step(model_directory, is_reverse=False)
        if "dev" in self.held_out_splits:
            yield Step(
                directory=self.layout.get_dev_scoring_directory(self.name),
                action=self._score_dev_set,
                result_type=NeuralDevResult,
                settings={"unit": self.recipe.score.unit},
                inputs=self.recipe.unit_inputs,
                dependencies=[model_directory, *self.layout.list_text_paths("dev")],
            )
        if self.recipe.test_splits:
            yield create_translation_step(self.context, self.name, model_directory)


def create_nmt_steps(context: RunContext) -> Iterator[Step]:
    """Yield the steps of each neural system of `context.recipe`."""
    for name in context.recipe.nmt:
        yield from _NeuralSteps(context, name)
