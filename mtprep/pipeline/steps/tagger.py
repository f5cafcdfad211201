"""The steps for a recipe's [tagger.NAME] tables: train, evaluate, and compute learning curves."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import cast, get_args

from mtprep.corpus.annotated.loading import Annotated, Layer, read_annotated
from mtprep.pipeline.recipe.paths import get_pretrained_inputs, label_paths
from mtprep.pipeline.run_context import RunContext
from mtprep.pipeline.scores.run_scores import ScoreRange, TaggerScores
from mtprep.pipeline.step import Step
from mtprep.pipeline.steps.results import LearningCurveResult, TaggerEvaluationResult
from mtprep.tagging.evaluation.comparison import Analyzer
from mtprep.tagging.evaluation.evaluator import Evaluation, evaluate_on_sentences
from mtprep.tagging.model import EnsembleModel
from mtprep.tagging.stemming.corpus import read_stems
from mtprep.tagging.stemming.evaluation import evaluate_stems_on_sentences
from mtprep.tagging.tagger import Tagger, load_tagger
from mtprep.tagging.training.combining import build_combined_tagger
from mtprep.tagging.training.examples import merge_corpora
from mtprep.tagging.training.longest_match import LongestMatcher
from mtprep.tagging.training.methods import TrainingContext
from mtprep.tagging.training.trainer import train_on_sentences
from mtprep.tagging.word_lists import read_word_counts

_CLOSED_TEST_NAME = "training data"


def _find_unique_suffixes(paths: Sequence[Path]) -> list[str]:
    """Return the last components of each of `paths`, as few as make the results distinct."""
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        suffixes = ["/".join(path.parts[-depth:]) for path in paths]
        if len(set(suffixes)) == len(suffixes):
            break
    return suffixes


class _TaggerSteps:
    """The steps of the tagger `name`. Longest matching is fast to build, so it is never saved."""

    def __init__(self, context: RunContext, name: str) -> None:
        self.context, self.layout = context, context.layout
        self.name, self.table = name, context.recipe.tagger[name]
        test_names = _find_unique_suffixes(self.table.test)
        self.test_paths = dict(zip(test_names, self.table.test, strict=True))
        self.has_model = self.table.method != "longest-match"

    def _read_corpora(self, paths: Sequence[Path], is_gold: bool = False) -> list[Annotated]:
        """With stems = "rules", training data has POS tags, and `is_gold` data has stem labels."""
        stems = self.table.stems
        if stems is None or (stems == "rules" and not is_gold):
            return read_annotated(paths, column=self.table.column)
        return read_stems(paths, 4 if stems == 4 else 7)

    def _read_training_sentences(self, is_gold: bool = False) -> list[Annotated]:
        if not self.table.drop_overlap:
            return self._read_corpora(self.table.train, is_gold)
        corpora = [self._read_corpora([path], is_gold) for path in self.table.train]
        held_out = self._read_corpora([*self.table.test, *self.table.dev], is_gold=True)
        return merge_corpora(corpora, held_out)

    def _load_model(self, name: str) -> Tagger:
        return load_tagger(self.layout.get_tagger_path(name))

    def _train_model(self, sentences: list[Annotated]) -> Tagger:
        table, dev = self.table, self._read_corpora(self.table.dev)
        if table.members:
            return build_combined_tagger(list(map(self._load_model, table.members)), dev)
        settings = table.training
        if table.encoder in self.context.recipe.pretrain:
            encoder_directory = self.layout.get_encoder_directory(table.encoder)
            settings = replace(settings, encoder=str(encoder_directory))
        word_counts = read_word_counts(table.word_list)
        resources = TrainingContext(
            word_counts, dev, self.layout.checkpoint_directory, self.context.jobs
        )
        return train_on_sentences(sentences, settings, resources)

    def _build_analyzer(self, sentences: list[Annotated]) -> Analyzer:
        if self.has_model:
            return self._train_model(sentences)
        return LongestMatcher(sentences, self.table.tags, self.table.layer or "short")

    def _write_model(self, output_directory: Path) -> None:
        tagger = self._train_model(self._read_training_sentences())
        tagger.save(output_directory / self.layout.get_tagger_path(self.name).name)

    def _evaluate_sentences(self, tagger: Analyzer, gold: list[Annotated]) -> Evaluation:
        if self.table.stems:
            return evaluate_stems_on_sentences(gold, tagger, self.table.given)
        return evaluate_on_sentences(gold, tagger, self.table.given, self.table.layer)

    def _score_test_set(
        self, tagger: Analyzer, training_size: int, test_name: str, gold: list[Annotated]
    ) -> TaggerScores:
        is_only_test = len(self.test_paths) == 1 and test_name != _CLOSED_TEST_NAME
        label = self.name if is_only_test else f"{self.name} on {test_name}"
        evaluation = self._evaluate_sentences(tagger, gold)
        return TaggerScores(label, self.name, test_name, training_size, evaluation)

    def _score_open_tests(self, tagger: Analyzer, training_size: int) -> list[TaggerScores]:
        return [
            self._score_test_set(
                tagger, training_size, name, self._read_corpora([path], is_gold=True)
            )
            for name, path in self.test_paths.items()
        ]

    def _score_ensemble_members(self, ensemble: Tagger) -> ScoreRange:
        """Return the range of the F scores of the members of `ensemble` on the first test set."""
        gold = self._read_corpora(self.table.test[:1], is_gold=True)
        members = cast(EnsembleModel, ensemble.model).members
        evaluations = [self._evaluate_sentences(Tagger(member), gold) for member in members]
        f_scores = [evaluation.joint_f1 or evaluation.token_f1 for evaluation in evaluations]
        return ScoreRange(min(f_scores), max(f_scores))

    def _evaluate_tagger(self, _: Path) -> TaggerEvaluationResult:
        table, sentences = self.table, self._read_training_sentences()
        tagger = self._load_model(self.name) if self.has_model else self._build_analyzer(sentences)
        entries = self._score_open_tests(tagger, len(sentences))
        curve_points = [entry.curve_point for entry in entries] if table.halvings else []
        entries[0] = replace(entries[0], published=cast(dict[str, float], table.published))
        if table.method == "bilstm" and table.layers in get_args(Layer):
            member_range = self._score_ensemble_members(cast(Tagger, tagger))
            entries[0] = replace(entries[0], single_models=member_range)
        if table.closed:
            gold = sentences
            if table.stems == "rules":
                gold = self._read_training_sentences(is_gold=True)
            entries.append(self._score_test_set(tagger, len(sentences), _CLOSED_TEST_NAME, gold))
        return TaggerEvaluationResult(entries, curve_points)

    def _compute_curve_points(self, halvings: int, _: Path) -> LearningCurveResult:
        # With a stride, each subset is contained in the previous one and spans a sorted corpus.
        sentences = self._read_training_sentences()[:: 2**halvings]
        entries = self._score_open_tests(self._build_analyzer(sentences), len(sentences))
        return LearningCurveResult([entry.curve_point for entry in entries])

    def __iter__(self) -> Iterator[Step]:
        name, table, layout = self.name, self.table, self.layout
        settings = asdict(table)
        for key in ("train", "dev", "test", "word_list", "members"):
            del settings[key]
        training_inputs = label_paths("train", table.train) | label_paths("dev", table.dev)
        dependencies = list(map(layout.get_tagger_directory, table.members))
        if table.encoder in self.context.recipe.pretrain:
            dependencies.append(layout.get_encoder_directory(table.encoder))
        elif pretrained_inputs := get_pretrained_inputs(table.encoder):
            training_inputs |= pretrained_inputs
            settings["encoder"] = None
        if table.word_list:
            training_inputs["word list"] = table.word_list
        all_inputs = training_inputs | label_paths("test", table.test)
        scoring_settings = {key: settings.pop(key) for key in ("given", "layer")}
        scoring_settings["tests"] = list(self.test_paths)
        report_settings = {key: settings.pop(key) for key in ("closed", "published", "halvings")}
        if self.has_model:
            yield Step(
                directory=layout.get_tagger_directory(name),
                action=self._write_model,
                settings=settings,
                inputs=all_inputs if table.drop_overlap else training_inputs,
                dependencies=dependencies,
            )
        yield Step(
            directory=layout.get_evaluation_directory(name),
            action=self._evaluate_tagger,
            result_type=TaggerEvaluationResult,
            settings=settings | scoring_settings | report_settings,
            inputs=all_inputs,
            dependencies=[layout.get_tagger_directory(name)] if self.has_model else [],
        )
        for halvings in range(1, table.halvings + 1):
            yield Step(
                directory=layout.get_curve_directory(name, halvings),
                action=partial(self._compute_curve_points, halvings),
                result_type=LearningCurveResult,
                settings=settings | scoring_settings,
                inputs=all_inputs,
                dependencies=dependencies,
            )


def create_tagger_steps(context: RunContext) -> Iterator[Step]:
    """Yield the steps of each tagger of `context.recipe`."""
    for name in context.recipe.tagger:
        yield from _TaggerSteps(context, name)
