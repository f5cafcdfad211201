"""The steps for a recipe's [smt.NAME] tables: align, train, tune per seed, and translate."""

import json
import statistics
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from mtprep.corpus.splits import get_test_name
from mtprep.errors import MtprepError
from mtprep.factors import FACTOR_INDICES, SEPARATOR
from mtprep.files.reading import read_file_text
from mtprep.files.writing import write_json
from mtprep.languages import LANGUAGES, OTHER_LANGUAGE
from mtprep.lm.model import read_binary_model
from mtprep.pipeline.recipe.paths import extract_settings
from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.scores.computation import compute_file_scores
from mtprep.pipeline.scores.run_scores import (
    Json,
    MetricStatistics,
    PhraseBasedScores,
    SeedStatistics,
    TuningRun,
)
from mtprep.pipeline.scores.settings import ScoreSettings
from mtprep.pipeline.smt_stages import tune_weights, write_translator
from mtprep.pipeline.step import Step
from mtprep.pipeline.steps.results import MultiSeedResult, PhraseBasedResult
from mtprep.smt.alignment.aligner import STEMMING_SCHEMES, align_corpus
from mtprep.smt.alignment.links import read_links, write_links
from mtprep.smt.decoding.target_lm import TargetLanguageModel
from mtprep.smt.encoded_text import EncodedText, read_corpus
from mtprep.smt.features import get_weights, replace_weights
from mtprep.smt.phrase_table.estimation import estimate_table
from mtprep.smt.settings import SearchSettings, TableSettings, TextSettings
from mtprep.smt.system import System, write_system
from mtprep.smt.tuning.tuner import TuningResult
from mtprep.smt.word_order.classifier import train_order_model
from mtprep.translation.files import translate_file
from mtprep.translation.loading import load_phrase_based_translator
from mtprep.translation.phrase_based import Translator
from mtprep.translation.preprocessing import SOURCE_TAGGER_FILE


class _PhraseBasedSteps:
    """The steps of the table [smt.`name`]."""

    def __init__(self, context: RunContext, name: str) -> None:
        self.context, self.recipe, self.layout = context, context.recipe, context.layout
        self.name, self.table = name, context.recipe.smt[name]
        self.target_language = self.recipe.get_target_language(name)
        self.source_language = OTHER_LANGUAGE[self.target_language]
        self.languages = self.source_language, self.target_language
        self.untuned_directory = self.layout.get_untuned_directory(name)

    def _get_target_path(self, has_factors: bool) -> Path:
        corpus = self.layout.corpus
        get_path = corpus.get_factored_path if has_factors else corpus.get_tokens_path
        return get_path("train", self.target_language)

    def _read_training_corpus(self, has_factors: bool = False) -> tuple[EncodedText, EncodedText]:
        corpus = self.layout.corpus
        if corpus.target_language != self.target_language:
            raise MtprepError(
                f"the corpus's target language is {corpus.target_language}, but the language "
                f"models of [smt.{self.name}] are for {self.target_language}. "
                f'Set language = "{corpus.target_language}" in their [lm] tables'
            )
        return read_corpus(
            corpus.get_tokens_path("train", self.source_language),
            self._get_target_path(has_factors),
        )

    def _list_links_paths(self) -> list[Path]:
        method, seed = self.table.alignment, self.table.alignment_seed
        return [
            self.layout.get_links_path(method, seed, index)
            for index in range(len(STEMMING_SCHEMES[method]))
        ]

    def _align_words(self, output_directory: Path) -> None:
        method, seed = self.table.alignment, self.table.alignment_seed
        alignments = align_corpus(*self._read_training_corpus(), method, seed, self.context.jobs)
        for path, links in zip(self._list_links_paths(), alignments, strict=True):
            write_links(output_directory / path.name, links)

    def _create_text_settings(self, spacing: str) -> TextSettings:
        return TextSettings(
            source_language=self.source_language,
            target_language=self.target_language,
            case=self.recipe.prepare.case,
            spacing=spacing,
            related_words=self.table.related_words,
        )

    def _train_system(self, output_directory: Path) -> None:
        table = self.table
        sources, targets = self._read_training_corpus(table.pos)
        factors = [FACTOR_INDICES[self.recipe.lm[lm].factor] for lm in table.lms]
        # A factor that no language model reads would only fragment the phrase table's counts.
        factor_count = max(*factors, int(table.pos)) + 1
        trimmed = (SEPARATOR.join(word.split(SEPARATOR)[:factor_count]) for word in targets.words)
        sources, targets = sources.strip_factors(), targets.map_words(trimmed)
        alignments = [
            read_links(path, sources.lines, targets.lines) for path in self._list_links_paths()
        ]
        system = System(
            table=estimate_table(
                sources, targets, alignments, extract_settings(table, TableSettings)
            ),
            language_models=[
                TargetLanguageModel(read_binary_model(self.layout.get_lm_path(lm)), factor)
                for factor, lm in zip(factors, table.lms, strict=True)
            ],
            order_model=train_order_model(sources, targets, alignments)
            if table.order_model
            else None,
            search=extract_settings(table, SearchSettings),
            text=self._create_text_settings(self.layout.corpus.spacing),
        )
        write_system(system, output_directory)
        self.context.preprocessor.save(output_directory, SOURCE_TAGGER_FILE, [self.source_language])

    def _tune_system(self, seed: int, output_directory: Path) -> None:
        translator = load_phrase_based_translator(self.untuned_directory)
        tuned = TuningResult(translator.system.features, [])
        if "dev" in self.recipe.splits:
            tuned = tune_weights(
                translator,
                *(self.layout.corpus.get_text_path("dev", language) for language in self.languages),
                unit=self.recipe.score.unit,
                settings=self.table.tuning,
                seed=seed,
                jobs=self.context.jobs,
            )
        write_json(
            output_directory / self.layout.get_weights_path(self.name, seed).name,
            {"weights": get_weights(tuned.features).tolist(), "curve": tuned.bleu_by_round},
        )

    def _read_tuning_output(self, seed: int) -> dict[str, list[float]]:
        return dict(json.loads(read_file_text(self.layout.get_weights_path(self.name, seed))))

    def _apply_tuned_weights(self, translator: Translator, seed: int) -> Translator:
        weights = np.array(self._read_tuning_output(seed)["weights"])
        system = replace(
            translator.system, features=replace_weights(translator.system.features, weights)
        )
        return Translator(system, translator.directory)

    def _assemble_system(self, output_directory: Path) -> PhraseBasedResult:
        untuned = load_phrase_based_translator(self.untuned_directory)
        translator = self._apply_tuned_weights(untuned, self.table.seeds[0])
        write_translator(translator, output_directory)
        curves = {seed: self._read_tuning_output(seed)["curve"] for seed in self.table.seeds}
        runs = [TuningRun(seed, max(curve, default=None), curve) for seed, curve in curves.items()]
        phrase_pair_count = len(translator.system.table.sources)
        return PhraseBasedResult(PhraseBasedScores(self.name, phrase_pair_count, runs))

    def _translate_test_sets(self, output_directory: Path) -> MultiSeedResult | None:
        untuned, seeds = load_phrase_based_translator(self.untuned_directory), self.table.seeds
        output_paths: dict[str, list[Path]] = {split: [] for split in self.recipe.test_splits}
        for seed in seeds:
            translator = self._apply_tuned_weights(untuned, seed)
            for split, paths in output_paths.items():
                source_path = self.layout.corpus.get_text_path(split, self.source_language)
                file_name = self.layout.get_translation_path(
                    self.name, split, self.target_language, None if seed == seeds[0] else seed
                ).name
                paths.append(output_directory / file_name)
                translate_file(
                    translator, source_path, paths[-1], zawgyi=False, jobs=self.context.jobs
                )
        if len(seeds) == 1:
            return None
        return MultiSeedResult(
            [self._compute_seed_statistics(split, paths) for split, paths in output_paths.items()]
        )

    def _get_scoring_settings(self) -> Json:
        """Return the [score] keys that affect corpus scores. `seed` affects only the intervals."""
        score = self.recipe.score
        return {"unit": score.unit, "metrics": score.metrics, "zawgyi": score.zawgyi}

    def _compute_seed_statistics(self, split: str, hypothesis_paths: list[Path]) -> SeedStatistics:
        settings = ScoreSettings(**self._get_scoring_settings())
        results = compute_file_scores(
            hypothesis_paths, self.context.get_reference_paths(split), settings, self.context.jobs
        )
        metrics = {}
        for metric in self.recipe.score.metrics:
            scores = [result.scores[metric] for result in results]
            mean, deviation = statistics.mean(scores), statistics.stdev(scores)
            metrics[metric] = MetricStatistics(scores, mean, deviation)
        return SeedStatistics(self.name, self.table.seeds, metrics, get_test_name(split))

    def _create_training_steps(self) -> Iterator[Step]:
        layout, table = self.layout, self.table
        corpus_paths = [layout.corpus.get_tokens_path("train", language) for language in LANGUAGES]
        alignment_directory = layout.get_alignment_directory(table.alignment, table.alignment_seed)
        yield Step(
            directory=alignment_directory,
            action=self._align_words,
            settings={"source": self.source_language},
            dependencies=corpus_paths,
        )
        settings = asdict(table)
        del settings["tuning"], settings["seeds"]
        dependencies = [*corpus_paths, alignment_directory, *map(layout.get_lm_path, table.lms)]
        dependencies.append(self._get_target_path(table.pos))
        if self.recipe.prepare.case == "truecase":
            dependencies.append(layout.corpus.truecaser_path)
        text_settings = self._create_text_settings(self.recipe.prepare.tagger_spacing)
        yield Step(
            directory=self.untuned_directory,
            action=self._train_system,
            settings=settings | asdict(text_settings),
            inputs={"tagger model": self.recipe.tagger_path},
            dependencies=dependencies,
        )

    def _create_tuning_step(self, seed: int) -> Step:
        dev_paths = self.layout.list_text_paths("dev") if "dev" in self.recipe.splits else []
        return Step(
            directory=self.layout.get_tuning_directory(self.name, seed),
            action=partial(self._tune_system, seed),
            settings=asdict(self.table.tuning) | {"unit": self.recipe.score.unit},
            inputs=self.recipe.unit_inputs,
            dependencies=[self.untuned_directory, *dev_paths],
        )

    def _create_translation_step(self, model_paths: list[Path]) -> Step:
        splits, corpus = self.recipe.test_splits, self.layout.corpus
        source_paths = [corpus.get_text_path(split, self.source_language) for split in splits]
        step = Step(
            directory=self.layout.get_translation_directory(self.name),
            action=self._translate_test_sets,
            settings={"seeds": self.table.seeds},
            dependencies=[*model_paths, *source_paths],
        )
        if len(self.table.seeds) == 1:
            return step
        inputs, dependencies = dict[str, Path](), list(step.dependencies)
        for split in splits:
            prefix = "" if split == "test" else f"{split} "
            scoring_inputs = self.recipe.get_scoring_inputs(split)
            inputs |= {prefix + role: path for role, path in scoring_inputs.items()}
            dependencies += self.context.list_reference_dependencies(split)
        return replace(
            step,
            result_type=MultiSeedResult,
            settings=step.settings | self._get_scoring_settings(),
            inputs=inputs,
            dependencies=dependencies,
        )

    def __iter__(self) -> Iterator[Step]:
        seeds = self.table.seeds
        yield from self._create_training_steps()
        yield from map(self._create_tuning_step, seeds)
        weights_paths = [self.layout.get_weights_path(self.name, seed) for seed in seeds]
        model_paths = [self.untuned_directory, *weights_paths]
        yield Step(
            directory=self.layout.get_smt_directory(self.name),
            action=self._assemble_system,
            result_type=PhraseBasedResult,
            settings={"seeds": seeds},
            dependencies=model_paths,
        )
        if self.recipe.test_splits:
            yield self._create_translation_step(model_paths)


def create_smt_steps(context: RunContext) -> Iterator[Step]:
    """Yield the steps of each phrase-based system of `context.recipe`.

    Systems with the same alignment settings share one alignment step.
    """
    steps = (step for name in context.recipe.smt for step in _PhraseBasedSteps(context, name))
    yield from {step.name: step for step in steps}.values()
