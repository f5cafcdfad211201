"""`score-pairs`: one adequacy score for each sentence pair of files or of lists."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.corpus.parallel import ParallelPaths, Row, clean_cell, list_paths
from mtprep.corpus.parallel.pairs import PairReader, Pairs, read_rows, validate_distinct_pipes
from mtprep.errors import MtprepError, validate_choice
from mtprep.extras import require_extra
from mtprep.files import STANDARD_STREAM, StrPath, join_lines
from mtprep.files.writing import validate_no_input_overwrite
from mtprep.filtering.adequacy.filters import find_reasons
from mtprep.filtering.adequacy.lexical.encoding import encode_pairs
from mtprep.filtering.adequacy.results import combine_scores, round_scores
from mtprep.filtering.adequacy.streaming import score_batches
from mtprep.filtering.rules import EmptyFilter, ScriptFilter
from mtprep.pipeline.prepare.settings import CHOICES
from mtprep.progress import track_progress
from mtprep.text.scripts import is_plausible_english, is_plausible_myanmar
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.outputs import validate_output, write_output


class _ScoredBatch(NamedTuple):
    pairs: Pairs
    scores: NDArray[np.float32]
    reasons: list[str]


def _read_batches(reader: PairReader, source_language: str, zawgyi: bool | None) -> Iterator[Pairs]:
    validate_choice("source_language", source_language, CHOICES["source_language"])
    if source_language == "auto":
        source_language = reader.find_source_language()
    reader.validate_source_language(source_language, is_explicit=True)
    return reader.read_batches(source_language, zawgyi)


def _score_with_lexicon(batches: Iterable[Pairs]) -> Iterator[_ScoredBatch]:
    for pairs, results in score_batches(batches, lambda p: encode_pairs(p.english, p.myanmar)):
        yield _ScoredBatch(pairs, combine_scores(results), find_reasons(results).tolist())


def _score_with_encoder(batches: Iterable[Pairs], name: str) -> Iterator[_ScoredBatch]:
    require_extra("a sentence encoder", ("sentence_transformers",))
    from mtprep.filtering.adequacy.sentence_encoder import SentenceEncoder

    encoder = SentenceEncoder(name)
    for pairs in batches:
        scores = encoder.score_pairs(pairs.english, pairs.myanmar)
        yield _ScoredBatch(pairs, scores, [""] * len(scores))


def _score_all(batches: Iterable[Pairs], encoder: StrPath | None) -> Iterator[_ScoredBatch]:
    """Score `batches`. A pair that has an empty side or is untranslated scores 0."""
    scored_batches = (
        _score_with_lexicon(batches)
        if encoder is None
        else _score_with_encoder(batches, str(encoder))
    )
    with track_progress("scoring", None, "pairs") as advance_progress:
        for batch in scored_batches:
            for index, (_, english, myanmar) in enumerate(batch.pairs.iter_rows()):
                if not (english.strip() and myanmar.strip()):
                    batch.scores[index], batch.reasons[index] = 0, EmptyFilter.reason
                elif not (is_plausible_english(english) and is_plausible_myanmar(myanmar)):
                    batch.scores[index], batch.reasons[index] = 0, ScriptFilter.reason
            advance_progress(len(batch.scores))
            yield batch


def _list_sentences(name: str, sentences: Iterable[str]) -> list[str]:
    """Return `sentences`, the parameter `name`, each on one line."""
    if isinstance(sentences, str | bytes) or not isinstance(sentences, Iterable):
        raise MtprepError(f"{name} must be a list of sentences, got {type(sentences).__name__}")
    lines = []
    for index, sentence in enumerate(sentences):
        if not isinstance(sentence, str):
            raise MtprepError(f"{name}[{index}] must be a string, got {type(sentence).__name__}")
        lines.append(clean_cell(sentence))
    return lines


def score_pairs(
    source: Iterable[str],
    target: Iterable[str],
    *,
    encoder: StrPath | None = None,
    source_language: str = "auto",
    zawgyi: bool | None = None,
) -> list[float]:
    """Return the adequacy score, from 0 to 1, of each sentence of `source` with that of `target`.

    Pass a whole corpus, in order: the model adapts to it, and compares neighbouring pairs. A score
    below 0.5 marks a pair that is misaligned, shifted, truncated or untranslated.

    encoder: a sentence-transformers model name or directory. The score is then its cosine.
    source_language: "en", "my" or "auto".
    zawgyi: whether the Myanmar is Zawgyi, or None to detect it.
    """
    source, target = _list_sentences("source", source), _list_sentences("target", target)
    if len(source) != len(target):
        raise MtprepError(f"source has {len(source):,} sentences, but target has {len(target):,}")
    if not source:
        return []
    reader = PairReader(("source", "target"), map(Row, range(1, len(source) + 1), source, target))
    batches = _score_all(_read_batches(reader, source_language, zawgyi), encoder)
    return [score for batch in batches for score in batch.scores.tolist()]


def _format_batch(batch: _ScoredBatch, reasons: bool) -> bytes:
    lines = [f"{score:.4f}" for score in round_scores(batch.scores).tolist()]
    if reasons:
        lines = list(map("\t".join, zip(lines, batch.reasons, strict=True)))
    return join_lines(lines).encode()


def score_pair_files(
    paths: ParallelPaths,
    output: StrPath = STANDARD_STREAM,
    *,
    encoder: StrPath | None = None,
    reasons: bool = False,
    columns: Sequence[str | int] | None = None,
    source_language: str = "auto",
    zawgyi: bool | None = None,
    force: bool = False,
) -> None:
    """Write to `output` one line for each pair in `paths`, with its score from `score_pairs`.

    paths: one table, or (source, target) files. They are streamed, and may be pipes.
    reasons: add a tab and the reason for a score below 0.5. It cannot be used with `encoder`.
    columns: the English and the Myanmar column of a table, by heading or number.
    force: replace an `output` that is not a file of scores.
    """
    if reasons and encoder is not None:
        raise MtprepError("reasons cannot be used with encoder, whose cosine has no threshold")
    validate_distinct_pipes(list_paths(paths))
    validate_no_input_overwrite([output], list_paths(paths))
    validate_output(output, [ContentType.PAIR_SCORES], force)
    batches = _read_batches(PairReader(paths, read_rows(paths, columns)), source_language, zawgyi)
    chunks = (_format_batch(batch, reasons) for batch in _score_all(batches, encoder))
    write_output(chunks, output, force)
