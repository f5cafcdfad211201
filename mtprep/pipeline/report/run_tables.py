"""The tables of a run's results, built from its `RunScores`."""

from mtprep.pipeline.report.taggers import (
    build_curve_table,
    build_encoder_table,
    build_tagger_table,
)
from mtprep.pipeline.scores.results import build_score_table, format_score
from mtprep.pipeline.scores.run_scores import (
    CorpusStatistics,
    LanguageModelScores,
    MetricStatistics,
    MonolingualStatistics,
    NeuralScores,
    PhraseBasedScores,
    RerankerScores,
    RunScores,
    SeedStatistics,
    SplitStatistics,
)
from mtprep.pipeline.scores.settings import METRIC_LABELS
from mtprep.pipeline.scores.tables import Table

_COUNT_HEADER = "pairs read", "pairs kept", "English tokens", "Myanmar tokens"


def add_test_name(title: str, test_name: str | None) -> str:
    """Return `title`, followed by `test_name` unless that is None."""
    return title if test_name is None else f"{title}: {test_name}"


def _format_counts(counts: SplitStatistics) -> list[str]:
    values = counts.read, counts.kept, counts.english_tokens, counts.myanmar_tokens
    return [f"{value:,}" for value in values]


def _build_corpus_tables(corpus: CorpusStatistics) -> list[Table]:
    title = f"Corpus, {corpus.source_language} to {corpus.target_language}"
    split_rows = [[split, *_format_counts(counts)] for split, counts in corpus.splits.items()]
    corpus_rows = [
        [name, *_format_counts(counts), counts.spacing] for name, counts in corpus.corpora.items()
    ]
    drop_rows = [
        [reason, f"{count:,}", *(f"{c.dropped[reason]:,}" for c in corpus.corpora.values())]
        for reason, count in corpus.drop_counts.items()
        if count
    ]
    note = "Each is listed in prepare/dropped.jsonl."
    return [
        Table(title, ["part", *_COUNT_HEADER], split_rows),
        Table("Training corpora", ["training corpus", *_COUNT_HEADER, "spacing"], corpus_rows),
        Table(
            "Dropped training pairs", ["dropped as", "pairs", *corpus.corpora], drop_rows, [note]
        ),
    ]


def _build_monolingual_table(texts: list[MonolingualStatistics]) -> Table:
    rows = [
        [text.name, *(f"{count:,}" for count in (text.read, text.kept, *text.dropped.values()))]
        for text in texts
    ]
    header = ["monolingual text of", "sentences read", "kept", *texts[0].dropped]
    return Table("Monolingual text", header, rows)


def _build_language_model_table(models: list[LanguageModelScores]) -> Table:
    header = ["language model", "factor", "order", "n-grams"]
    for split in models[0].held_out_scores:
        header += [f"{split} perplexity", f"{split} OOV"]
    rows = []
    for model in models:
        row = [model.name, model.factor, str(model.order), f"{sum(model.ngrams):,}"]
        for score in model.held_out_scores.values():
            row += [f"{score.perplexity:,.2f}", f"{score.oov:,}"]
        rows.append(row)
    return Table("Language models", header, rows)


def _build_tuning_table(systems: list[PhraseBasedScores]) -> Table:
    rows = [
        [system.name, f"{system.phrase_pairs:,}", str(run.seed)]
        + [f"{bleu:.2f}" for bleu in (run.curve[0], run.dev_bleu)]
        for system in systems
        for run in system.runs
        if run.curve
    ]
    header = ["phrase-based system", "phrase pairs", "seed", "dev BLEU untuned", "tuned"]
    return Table("Tuning", header, rows)


def _build_neural_table(systems: list[NeuralScores]) -> Table:
    rows = []
    for system in systems:
        row = [system.name, f"{system.pairs:,}", f"{system.pieces:,}", f"{system.weights:,}"]
        if system.curve:
            row += [str(len(system.curve)), f"{max(system.curve):.4f}", f"{system.dev_bleu:.2f}"]
        else:
            row += ["", "", ""]
        rows.append(row)
    header = ["neural system", "pairs", "pieces", "weights", "epochs", "dev accuracy", "dev BLEU"]
    return Table("Neural training", header, rows)


def _build_reranking_table(rerankers: list[RerankerScores]) -> Table:
    rows = [
        [reranker.name, reranker.system, *(f"{bleu:.2f}" for bleu in reranker.curve)]
        for reranker in rerankers
    ]
    return Table("Reranking", ["reranked system", "lists of", "dev BLEU before", "after"], rows)


def _format_mean_and_deviation(statistics: MetricStatistics, metric: str) -> str:
    return f"{format_score(statistics.mean, metric)} ± {format_score(statistics.deviation, metric)}"


def _build_seed_table(systems: list[SeedStatistics]) -> Table:
    metrics = [metric for metric in METRIC_LABELS if metric in systems[0].metrics]
    rows = [
        [add_test_name(system.name, system.test_name), str(len(system.seeds))]
        + [_format_mean_and_deviation(system.metrics[metric], metric) for metric in metrics]
        for system in systems
    ]
    header = ["system", "seeds", *(METRIC_LABELS[metric] for metric in metrics)]
    note = "Test scores over tuning seeds: the mean and standard deviation."
    return Table("Spread over seeds", header, rows, [note])


def build_setup_tables(scores: RunScores) -> list[Table]:
    """Return the non-empty tables that describe the corpus and the models of `scores`."""
    tables = []
    if scores.corpus:
        tables += _build_corpus_tables(scores.corpus)
    if scores.monolingual:
        tables.append(_build_monolingual_table(scores.monolingual))
    if scores.language_models:
        tables.append(_build_language_model_table(scores.language_models))
    tables.append(_build_tuning_table(scores.phrase_based))
    tables.append(_build_neural_table(scores.neural))
    tables.append(_build_reranking_table(scores.reranked))
    tables.append(build_encoder_table(scores.encoders))
    return [table for table in tables if table.rows]


def build_result_tables(scores: RunScores) -> list[Table]:
    """Return the non-empty tables of the test results in `scores`."""
    tables = []
    if scores.seed_statistics:
        tables.append(_build_seed_table(scores.seed_statistics))
    for test_name, systems in scores.translations.items():
        table = build_score_table(systems)
        # A terminal shows no titles, so the header also names the test set.
        header = [f"system on {test_name}" if test_name else table.header[0], *table.header[1:]]
        tables.append(table._replace(title=add_test_name(table.title, test_name), header=header))
    tables.append(build_tagger_table(scores.taggers))
    tables.append(build_curve_table(scores.curve_points))
    return [table for table in tables if table.rows]
