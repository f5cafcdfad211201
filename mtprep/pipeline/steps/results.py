"""The result of each type of step. The record keys are part of the format of run.json."""

from dataclasses import dataclass, replace
from typing import Self

from mtprep.pipeline.scores.results import SystemScores
from mtprep.pipeline.scores.run_scores import (
    CorpusStatistics,
    CurvePoint,
    EncoderScores,
    Json,
    LanguageModelScores,
    MonolingualStatistics,
    NeuralScores,
    PhraseBasedScores,
    RerankerScores,
    RunScores,
    SeedStatistics,
    TaggerScores,
    build_json_list,
    build_system_entries,
)
from mtprep.pipeline.step import StepResult


@dataclass(frozen=True)
class PrepareResult(StepResult):
    """The result of preparing the run's corpus."""

    corpus: CorpusStatistics

    def build_record(self) -> Json:
        return {"corpus": self.corpus.build_json()}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        return cls(CorpusStatistics.parse_json(record["corpus"]))

    def update_scores(self, scores: RunScores) -> None:
        scores.corpus = self.corpus


@dataclass(frozen=True)
class MonolingualResult(StepResult):
    """The result of preparing the monolingual text of a language model."""

    text: MonolingualStatistics

    def build_record(self) -> Json:
        return {"monolingual": [self.text.build_json()]}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        return cls(MonolingualStatistics.parse_json(record["monolingual"][0]))

    def update_scores(self, scores: RunScores) -> None:
        scores.monolingual.append(self.text)


@dataclass(frozen=True)
class LanguageModelResult(StepResult):
    """The result of training a language model."""

    model: LanguageModelScores

    def build_record(self) -> Json:
        return {"language_models": [self.model.build_json()]}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        return cls(LanguageModelScores.parse_json(record["language_models"][0]))

    def update_scores(self, scores: RunScores) -> None:
        scores.language_models.append(self.model)


@dataclass(frozen=True)
class PhraseBasedResult(StepResult):
    """The result of assembling a tuned phrase-based system."""

    system: PhraseBasedScores

    def build_record(self) -> Json:
        return {"phrase_based": [self.system.build_json()]}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        return cls(PhraseBasedScores.parse_json(record["phrase_based"][0]))

    def update_scores(self, scores: RunScores) -> None:
        scores.phrase_based.append(self.system)


@dataclass(frozen=True)
class MultiSeedResult(StepResult):
    """The result of translating each test set with the weights of several tuning seeds."""

    statistics: list[SeedStatistics]

    def build_record(self) -> Json:
        return {"spreads": build_json_list(self.statistics)}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        return cls(list(map(SeedStatistics.parse_json, record["spreads"])))

    def update_scores(self, scores: RunScores) -> None:
        scores.seed_statistics += self.statistics


@dataclass(frozen=True)
class NeuralTrainingResult(StepResult):
    """The result of training a neural system."""

    system: NeuralScores

    def build_record(self) -> Json:
        return {"neural": [self.system.build_json()]}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        return cls(NeuralScores.parse_json(record["neural"][0]))

    def update_scores(self, scores: RunScores) -> None:
        scores.neural.append(self.system)


@dataclass(frozen=True)
class NeuralDevResult(StepResult):
    """The dev BLEU of the neural system `name`, which an earlier step trained."""

    name: str
    dev_bleu: float

    def build_record(self) -> Json:
        return {"neural": {self.name: {"dev_bleu": self.dev_bleu}}}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        [(name, values)] = record["neural"].items()
        return cls(name, values["dev_bleu"])

    def update_scores(self, scores: RunScores) -> None:
        scores.neural = [
            replace(system, dev_bleu=self.dev_bleu) if system.name == self.name else system
            for system in scores.neural
        ]


@dataclass(frozen=True)
class RerankResult(StepResult):
    """The result of tuning a reranker."""

    system: RerankerScores

    def build_record(self) -> Json:
        return {"reranked": [self.system.build_json()]}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        return cls(RerankerScores.parse_json(record["reranked"][0]))

    def update_scores(self, scores: RunScores) -> None:
        scores.reranked.append(self.system)


@dataclass(frozen=True)
class ScoringResult(StepResult):
    """The scores of all the translations of the test set `test_name`, baseline first."""

    systems: list[SystemScores]
    test_name: str | None

    def build_record(self) -> Json:
        return {"systems": build_system_entries(self.systems, self.test_name)}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        return cls(
            list(map(SystemScores.parse_json, record["systems"])), record["systems"][0].get("test")
        )

    def update_scores(self, scores: RunScores) -> None:
        scores.translations[self.test_name] = self.systems


@dataclass(frozen=True)
class PretrainingResult(StepResult):
    """The result of pre-training an encoder."""

    encoder: EncoderScores

    def build_record(self) -> Json:
        return {"encoders": [self.encoder.build_json()]}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        return cls(EncoderScores.parse_json(record["encoders"][0]))

    def update_scores(self, scores: RunScores) -> None:
        scores.encoders.append(self.encoder)


@dataclass(frozen=True)
class TaggerEvaluationResult(StepResult):
    """A tagger's scores on each test set, and the full-data points of any learning curves."""

    taggers: list[TaggerScores]
    curve_points: list[CurvePoint]

    def build_record(self) -> Json:
        record = {"systems": build_json_list(self.taggers)}
        if self.curve_points:
            record["curves"] = build_json_list(self.curve_points)
        return record

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        taggers = list(map(TaggerScores.parse_json, record["systems"]))
        return cls(taggers, list(map(CurvePoint.parse_json, record.get("curves", []))))

    def update_scores(self, scores: RunScores) -> None:
        scores.taggers += self.taggers
        scores.curve_points += self.curve_points


@dataclass(frozen=True)
class LearningCurveResult(StepResult):
    """One point per test set, for a tagger that was trained on a subset of its data."""

    curve_points: list[CurvePoint]

    def build_record(self) -> Json:
        return {"curves": build_json_list(self.curve_points)}

    @classmethod
    def parse_record(cls, record: Json) -> Self:
        return cls(list(map(CurvePoint.parse_json, record["curves"])))

    def update_scores(self, scores: RunScores) -> None:
        scores.curve_points += self.curve_points
