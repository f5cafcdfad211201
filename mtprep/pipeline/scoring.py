"""The public functions that score translations. `scores` computes, and `report` writes HTML."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from mtprep.errors import MtprepError, iter_texts
from mtprep.files import StrPath, ensure_path_list
from mtprep.files.writing import validate_no_input_overwrite
from mtprep.pipeline.scores.computation import compute_scores
from mtprep.pipeline.scores.documents import Document, read_documents
from mtprep.pipeline.scores.results import SystemScores
from mtprep.pipeline.scores.settings import ScoreSettings
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.outputs import validate_output

__all__ = ["SystemScores", "score", "score_files", "score_systems"]

# The sentences of one reference, or one such sequence per reference.
References = Sequence[str] | Sequence[Sequence[str]]


def _create_document(name: str, sentences: Sequence[str]) -> Document:
    return Document(
        name, [sentences] if isinstance(sentences, str) else list(iter_texts(name, sentences))
    )


def score_systems(
    systems: Mapping[str, Sequence[str]],
    references: References,
    *,
    unit: str = ScoreSettings.unit,
    metrics: Sequence[str] = ScoreSettings.metrics,
    seed: int = ScoreSettings.seed,
    zawgyi: bool | None = None,
    jobs: int | None = None,
) -> list[SystemScores]:
    """Score `systems`, a mapping from name to sentences, and test each against the first.

    references: one sentence per hypothesis, or one such sequence per reference.
    unit, metrics, seed, zawgyi: as in `ScoreSettings`.
    jobs: the number of threads. The default is one per core.
    """
    if not isinstance(systems, Mapping):
        raise MtprepError(f"systems must map names to sentences, got {type(systems).__name__}")
    is_single = True
    if isinstance(references, Iterable) and not isinstance(references, str | bytes):
        references = cast(References, list(references))
        is_single = not references or isinstance(references[0], str)
    reference_texts = cast(Sequence[Sequence[str]], [references] if is_single else references)
    return compute_scores(
        [_create_document(name, sentences) for name, sentences in systems.items()],
        [
            _create_document(f"reference {index + 1}", sentences)
            for index, sentences in enumerate(reference_texts)
        ],
        ScoreSettings(unit=unit, metrics=tuple(metrics), seed=seed, zawgyi=zawgyi),
        jobs,
    )


def score(
    hypotheses: Sequence[str],
    references: References,
    *,
    unit: str = ScoreSettings.unit,
    metrics: Sequence[str] = ScoreSettings.metrics,
    seed: int = ScoreSettings.seed,
    zawgyi: bool | None = None,
    jobs: int | None = None,
) -> SystemScores:
    """Score one system's sentences: `score(hypotheses, references).bleu`.

    The other parameters are those of `score_systems`.
    """
    systems = {"system": hypotheses}
    return score_systems(
        systems, references, unit=unit, metrics=metrics, seed=seed, zawgyi=zawgyi, jobs=jobs
    )[0]


def score_files(
    hypotheses: StrPath | Iterable[StrPath],
    references: StrPath | Iterable[StrPath],
    *,
    unit: str = ScoreSettings.unit,
    metrics: Sequence[str] = ScoreSettings.metrics,
    seed: int = ScoreSettings.seed,
    zawgyi: bool | None = None,
    jobs: int | None = None,
    report: StrPath | None = None,
    source: StrPath | None = None,
    force: bool = False,
) -> list[SystemScores]:
    """Score the files `hypotheses` against the files `references`, with one sentence per line.

    report: the path of an HTML report to write.
    source: a file of source sentences to show in `report`.
    force: let `report` replace a file that is not a report.
    The other parameters are those of `score_systems`.
    """
    settings = ScoreSettings(unit=unit, metrics=tuple(metrics), seed=seed, zawgyi=zawgyi)
    if source and not report:
        raise MtprepError("the source is shown only in a report. Set report, or omit source")
    hypothesis_paths, reference_paths = ensure_path_list(hypotheses), ensure_path_list(references)
    paths = [*hypothesis_paths, *reference_paths, *ensure_path_list(source or ())]
    if report:
        validate_no_input_overwrite([report], paths)
        validate_output(report, [ContentType.REPORT], force)
    documents = read_documents(paths)
    system_slice = slice(len(hypothesis_paths))
    reference_slice = slice(system_slice.stop, system_slice.stop + len(reference_paths))
    results = compute_scores(documents[system_slice], documents[reference_slice], settings, jobs)
    if report:
        from mtprep.pipeline.report.analysis import Comparison
        from mtprep.pipeline.report.score_page import write_score_report

        texts = [document.convert_to_unicode(zawgyi, is_logged=False) for document in documents]
        source_text = texts[-1] if source else None
        comparison = Comparison(texts[system_slice], texts[reference_slice], source_text, unit)
        write_score_report(report, results, comparison)
    return results
