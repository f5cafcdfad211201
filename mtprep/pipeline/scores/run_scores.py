"""The typed content of a run's scores.json, and its mapping to JSON keys."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from mtprep import __version__
from mtprep.corpus.splits import sort_splits
from mtprep.lm.scoring import TextScore
from mtprep.pipeline.scores.results import SystemScores
from mtprep.pipeline.scores.settings import METRIC_LABELS
from mtprep.tagging.evaluation.evaluator import Evaluation
from mtprep.tagging.stemming.evaluation import StemEvaluation

Json = dict[str, Any]

F_SCORE_LABELS = {
    "token_f1": "token F",
    "joint_f1": "joint F",
    "entity_f1": "entity F",
    "root_f1": "root F",
}


def _build_test_key(test_name: str | None) -> Json:
    return {} if test_name is None else {"test": test_name}


def build_system_entries(systems: Sequence[SystemScores], test_name: str | None) -> list[Json]:
    """Return the JSON object of each of `systems`, which were scored on the set `test_name`."""
    return [system.as_json() | _build_test_key(test_name) for system in systems]


class ScoresEntry:
    """A dataclass that is stored in scores.json. By default, its field names are its JSON keys."""

    def build_json(self) -> Json:
        """Return the JSON object of this entry."""
        return dict(vars(self))

    @classmethod
    def parse_json(cls, entry: Json) -> Self:
        """Return the instance whose JSON object is `entry`."""
        return cls(**entry)


@dataclass(frozen=True)
class SplitStatistics(ScoresEntry):
    """One split's pairs before and after filtering, its tokens, and its lines that were Zawgyi."""

    read: int
    kept: int
    english_tokens: int
    myanmar_tokens: int
    zawgyi: int


@dataclass(frozen=True)
class NamedCorpusStatistics(SplitStatistics):
    """One named training corpus. The fields are those of `CorpusCounts`."""

    first_line: int
    spacing: str
    dropped: dict[str, int]


@dataclass(frozen=True)
class CorpusStatistics(ScoresEntry):
    """The size of each split and named training corpus, and the dropped pairs by reason."""

    source_language: str
    target_language: str
    splits: dict[str, SplitStatistics]
    drop_counts: dict[str, int]
    corpora: dict[str, NamedCorpusStatistics]

    def build_json(self) -> Json:
        entry: Json = {
            "source_language": self.source_language,
            "target_language": self.target_language,
            "parts": {split: counts.build_json() for split, counts in self.splits.items()},
            "dropped": self.drop_counts,
        }
        if self.corpora:
            entry["corpora"] = {name: counts.build_json() for name, counts in self.corpora.items()}
        return entry

    @classmethod
    def parse_json(cls, entry: Json) -> Self:
        splits = {
            split: SplitStatistics.parse_json(counts) for split, counts in entry["parts"].items()
        }
        corpora = {
            name: NamedCorpusStatistics.parse_json(counts)
            for name, counts in entry.get("corpora", {}).items()
        }
        languages = entry["source_language"], entry["target_language"]
        return cls(*languages, splits, entry["dropped"], corpora)


@dataclass(frozen=True)
class MonolingualStatistics(ScoresEntry):
    """The sentences in the monolingual text of the language model `name`, by outcome."""

    name: str
    read: int
    kept: int
    dropped: dict[str, int]


@dataclass(frozen=True)
class LanguageModelScores(ScoresEntry):
    """A language model's settings, its n-gram counts by order, and its scores by held-out split."""

    name: str
    factor: str
    language: str
    order: int
    prune: Sequence[int]
    ngrams: list[int]
    held_out_scores: dict[str, TextScore]

    def build_json(self) -> Json:
        entry = super().build_json()
        del entry["held_out_scores"]
        return entry | {split: score._asdict() for split, score in self.held_out_scores.items()}

    @classmethod
    def parse_json(cls, entry: Json) -> Self:
        scores = {split: TextScore(**entry[split]) for split in sort_splits(entry)}
        values = {key: value for key, value in entry.items() if key not in scores}
        return cls(**values, held_out_scores=scores)


@dataclass(frozen=True)
class TuningRun(ScoresEntry):
    """One seed's dev BLEU by round, and its maximum. Without tuning, they are empty and None."""

    seed: int
    dev_bleu: float | None
    curve: list[float]


@dataclass(frozen=True)
class PhraseBasedScores(ScoresEntry):
    """A phrase-based system's table size, and one tuning run per seed."""

    name: str
    phrase_pairs: int
    runs: list[TuningRun]

    def build_json(self) -> Json:
        return asdict(self)

    @classmethod
    def parse_json(cls, entry: Json) -> Self:
        runs = list(map(TuningRun.parse_json, entry["runs"]))
        return cls(entry["name"], entry["phrase_pairs"], runs)


@dataclass(frozen=True)
class MetricStatistics(ScoresEntry):
    """One metric's test score for each tuning seed, with their mean and standard deviation."""

    scores: list[float]
    mean: float
    deviation: float


@dataclass(frozen=True)
class SeedStatistics(ScoresEntry):
    """How the test scores of a phrase-based system vary with the tuning seed, by metric.

    test_name: the name of the test set, if it has one.
    """

    name: str
    seeds: Sequence[int]
    metrics: dict[str, MetricStatistics]
    test_name: str | None

    def build_json(self) -> Json:
        metrics = {metric: values.build_json() for metric, values in self.metrics.items()}
        return {
            "name": self.name,
            **_build_test_key(self.test_name),
            "seeds": self.seeds,
            **metrics,
        }

    @classmethod
    def parse_json(cls, entry: Json) -> Self:
        metrics = {
            key: MetricStatistics.parse_json(entry[key]) for key in entry if key in METRIC_LABELS
        }
        return cls(entry["name"], entry["seeds"], metrics, entry.get("test"))


@dataclass(frozen=True)
class NeuralScores(ScoresEntry):
    """A neural system's training statistics.

    pairs, pieces, weights: the numbers of training pairs, subword types and parameters.
    curve: the dev accuracy after each epoch. Empty without a dev set.
    dev_bleu: None without a dev set.
    """

    name: str
    pairs: int
    pieces: int
    weights: int
    curve: list[float]
    dev_bleu: float | None = None


@dataclass(frozen=True)
class RerankerScores(ScoresEntry):
    """A reranker's base `system`, its dev BLEU before and after tuning, and its feature weights."""

    name: str
    system: str
    curve: list[float]
    weights: dict[str, list[float]]


@dataclass(frozen=True)
class EncoderScores(ScoresEntry):
    """A pre-trained encoder's settings, the subword count of its text, and its loss curve."""

    name: str
    settings: Json
    pieces_of_text: int
    held_out_loss: list[float]

    @property
    def step_count(self) -> int:
        return int(self.settings["steps"])


@dataclass(frozen=True)
class CurvePoint(ScoresEntry):
    """A point of a learning curve. `f_scores` has keys of F_SCORE_LABELS."""

    name: str
    tagger: str
    test: str
    training_sentences: int
    f_scores: dict[str, float | None]

    @property
    def table_name(self) -> str:
        """The recipe table that defines the tagger. A grid's taggers are named TABLE.VALUE."""
        return self.tagger.partition(".")[0]

    def build_json(self) -> Json:
        entry = super().build_json()
        del entry["f_scores"]
        return entry | self.f_scores

    @classmethod
    def parse_json(cls, entry: Json) -> Self:
        f_scores = {key: entry[key] for key in F_SCORE_LABELS if key in entry}
        values = {key: value for key, value in entry.items() if key not in f_scores}
        return cls(**values, f_scores=f_scores)


@dataclass(frozen=True)
class ScoreRange(ScoresEntry):
    """The minimum and maximum F score among the members of an ensemble."""

    worst: float
    best: float


@dataclass(frozen=True)
class TaggerScores(ScoresEntry):
    """The evaluation of one tagger on one test set.

    name: the label in tables, which includes `test` if the tagger has several test sets.
    single_models: the range of an ensemble's members.
    published: F scores from the literature, by key of F_SCORE_LABELS.
    """

    name: str
    tagger: str
    test: str
    training_sentences: int
    evaluation: Evaluation
    single_models: ScoreRange | None = None
    published: dict[str, float] = field(default_factory=dict)

    @property
    def f_scores(self) -> dict[str, float | None]:
        """The F scores by key of F_SCORE_LABELS. Only a stemmer has root_f1."""
        evaluation = self.evaluation
        scores = {
            "token_f1": evaluation.token_f1,
            "joint_f1": evaluation.joint_f1,
            "entity_f1": evaluation.entity_f1,
        }
        if isinstance(evaluation, StemEvaluation):
            scores["root_f1"] = evaluation.root_f1
        return scores

    @property
    def curve_point(self) -> CurvePoint:
        return CurvePoint(self.name, self.tagger, self.test, self.training_sentences, self.f_scores)

    def build_json(self) -> Json:
        entry = {
            "name": self.name,
            "tagger": self.tagger,
            "test": self.test,
            "training_sentences": self.training_sentences,
            **asdict(self.evaluation),
        }
        if self.single_models:
            entry["single_models"] = self.single_models.build_json()
        if self.published:
            entry["published"] = self.published
        return entry

    @classmethod
    def parse_json(cls, entry: Json) -> Self:
        evaluation_type = StemEvaluation if "root_f1" in entry else Evaluation
        values = {attribute.name: entry[attribute.name] for attribute in fields(evaluation_type)}
        values["intervals"] = {key: tuple(bounds) for key, bounds in entry["intervals"].items()}
        member_range = entry.get("single_models")
        return cls(
            name=entry["name"],
            tagger=entry["tagger"],
            test=entry["test"],
            training_sentences=entry["training_sentences"],
            evaluation=evaluation_type(**values),
            single_models=ScoreRange.parse_json(member_range) if member_range else None,
            published=entry.get("published", {}),
        )


def build_json_list(entries: Sequence[ScoresEntry]) -> list[Json]:
    """Return the JSON object of each of `entries`."""
    return [entry.build_json() for entry in entries]


@dataclass
class RunScores:
    """The results of all the steps of a run. Each list is in step order.

    translations: the scores by the name of the test set, which is None for the unnamed one.
    """

    corpus: CorpusStatistics | None = None
    monolingual: list[MonolingualStatistics] = field(default_factory=list)
    language_models: list[LanguageModelScores] = field(default_factory=list)
    phrase_based: list[PhraseBasedScores] = field(default_factory=list)
    seed_statistics: list[SeedStatistics] = field(default_factory=list)
    neural: list[NeuralScores] = field(default_factory=list)
    reranked: list[RerankerScores] = field(default_factory=list)
    translations: dict[str | None, list[SystemScores]] = field(default_factory=dict)
    encoders: list[EncoderScores] = field(default_factory=list)
    taggers: list[TaggerScores] = field(default_factory=list)
    curve_points: list[CurvePoint] = field(default_factory=list)

    def build_json(self, format_version: int) -> Json:
        """Return the content of scores.json, with `format_version` as its `version`."""
        translations = [
            entry
            for test_name, systems in self.translations.items()
            for entry in build_system_entries(systems, test_name)
        ]
        document = {
            "version": format_version,
            "mtprep": __version__,
            "systems": translations + build_json_list(self.taggers),
            "language_models": build_json_list(self.language_models),
        }
        optional_sections = {
            "corpus": self.corpus.build_json() if self.corpus else None,
            "monolingual": build_json_list(self.monolingual),
            "phrase_based": build_json_list(self.phrase_based),
            "spreads": build_json_list(self.seed_statistics),
            "neural": build_json_list(self.neural),
            "reranked": build_json_list(self.reranked),
            "encoders": build_json_list(self.encoders),
            "curves": build_json_list(self.curve_points),
        }
        document |= {key: section for key, section in optional_sections.items() if section}
        # The round trip turns tuples into lists, so that the result equals the parsed file.
        return dict(json.loads(json.dumps(document)))
