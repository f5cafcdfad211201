"""Finding likely labelling errors by cross-validation, as in section 3 of Ding et al. (2019)."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from mtprep.concurrency.threads import map_ordered, resolve_job_count
from mtprep.corpus.annotated.loading import Annotated, Layer, read_annotated
from mtprep.errors import MtprepError, validate_choice, validate_range
from mtprep.files import StrPath, ensure_path_list
from mtprep.files.spill import get_physical_memory
from mtprep.tagging.evaluation.comparison import (
    SentenceComparison,
    Span,
    compare_sentences,
    has_tags,
)
from mtprep.tagging.evaluation.evaluator import compute_metrics
from mtprep.tagging.settings import SEGMENTATION_TAG, TrainSettings
from mtprep.tagging.training.trainer import train_on_sentences
from mtprep.text.normalization.spelling import SpaceMode, canonicalize_text

MAX_FOLDS = 100
RANKINGS = ("frequency", "odds")

_CONTEXT_WORD_COUNT = 5
_TRAINING_BYTES_PER_WORD = 3500  # Per block of 16 tags.

logger = logging.getLogger(__name__)

TaggedWords = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Location:
    """One occurrence of a disagreement.

    line: the line of `file` on which the sentence starts.
    word: the 1-based position of the disagreement's first word in the sentence.
    before, after: the neighbouring words.
    """

    file: str | None
    line: int
    word: int
    before: str
    after: str


@dataclass(frozen=True)
class Pattern:
    """A text whose analysis in the corpus, `labelled`, differs from the `predicted` one.

    count: the number of such disagreements, whose locations are `places`.
    labelled_in_corpus, predicted_in_corpus: the frequency of each analysis in the whole corpus.
    """

    labelled: str
    predicted: str
    count: int
    labelled_in_corpus: int
    predicted_in_corpus: int
    places: list[Location]


@dataclass(frozen=True)
class Audit:
    """The cross-validated scores, and the disagreement patterns in ranked order."""

    folds: int
    sentences: int
    words: int
    token_f1: float
    joint_f1: float | None
    disagreements: int
    patterns: list[Pattern]


def _assign_folds(sentences: Sequence[Annotated], folds: int) -> list[int]:
    """Return the fold index of each of `sentences`.

    Duplicates get the same fold, so that their labelling errors do not leak into training.
    """
    text_ids: dict[str, int] = {}
    texts = (canonicalize_text("".join(sentence.words), SpaceMode.DROP) for sentence in sentences)
    fold_indices = [text_ids.setdefault(text, len(text_ids)) % folds for text in texts]
    if len(text_ids) < folds:
        raise MtprepError(
            f"{folds} folds need {folds} different sentences; there are {len(text_ids)}"
        )
    return fold_indices


def _estimate_job_count(sentences: Sequence[Annotated]) -> int:
    """Return the core count, limited so that parallel training uses at most half of the memory."""
    tags = {tag for sentence in sentences for tag in sentence.tags}
    word_count = sum(len(sentence.words) for sentence in sentences)
    bytes_per_job = _TRAINING_BYTES_PER_WORD * word_count * -(-len(tags) // 16)
    return max(1, min(resolve_job_count(None), get_physical_memory() // 2 // bytes_per_job))


def _run_cross_validation(
    sentences: Sequence[Annotated], folds: int, settings: TrainSettings, jobs: int | None
) -> tuple[list[SentenceComparison], bool]:
    """Return the held-out prediction of each of `sentences`, and whether the models assign tags."""
    fold_indices = _assign_folds(sentences, folds)

    def evaluate_fold(fold: int) -> tuple[list[SentenceComparison], bool]:
        training, held_out = [], []
        for sentence, sentence_fold in zip(sentences, fold_indices, strict=True):
            if sentence_fold == fold:
                held_out.append(sentence)
            else:
                training.append(sentence)
        tagger = train_on_sentences(training, settings)
        return list(compare_sentences(held_out, tagger, "raw")), has_tags(tagger)

    results, is_joint = [], False
    jobs = _estimate_job_count(sentences) if jobs is None else jobs
    for comparisons, fold_has_tags in map_ordered(evaluate_fold, range(folds), jobs):
        results.append(iter(comparisons))
        is_joint |= fold_has_tags
        logger.info("fold %d of %d is done", len(results), folds)
    return [next(results[fold]) for fold in fold_indices], is_joint


def _align_spans(gold: list[Span], predicted: list[Span]) -> Iterator[tuple[slice, slice]]:
    """Yield aligned slices of `gold` and `predicted`, split at their common word boundaries.

    The last pair of slices includes all remaining words.
    """
    end_indices = {span.end: index for index, span in enumerate(predicted[:-1], 1)}
    gold_start = predicted_start = 0
    for gold_end, span in enumerate(gold, 1):
        predicted_end = len(predicted) if gold_end == len(gold) else end_indices.get(span.end)
        if predicted_end:
            yield slice(gold_start, gold_end), slice(predicted_start, predicted_end)
            gold_start, predicted_start = gold_end, predicted_end


def _count_occurrences(
    phrases: Iterable[TaggedWords], sentences: Iterable[TaggedWords]
) -> Counter[TaggedWords]:
    counts = Counter(dict.fromkeys(phrases, 0))
    lengths = defaultdict(set)
    for words in filter(None, counts):
        lengths[words[0]].add(len(words))
    for sentence in sentences:
        for start, word in enumerate(sentence):
            for length in lengths.get(word, ()):
                if len(words := sentence[start : start + length]) == length and words in counts:
                    counts[words] += 1
    return counts


def _find_patterns(
    sentences: Sequence[Annotated], comparisons: Sequence[SentenceComparison], is_joint: bool
) -> list[Pattern]:
    normalize_word = cache(canonicalize_text)

    def extract_words(text: str, spans: list[Span]) -> TaggedWords:
        return tuple(
            (
                normalize_word(text[span.start : span.end]),
                span.tag if is_joint else SEGMENTATION_TAG,
            )
            for span in spans
        )

    def format_words(words: TaggedWords, include_tags: bool = is_joint) -> str:
        return " ".join(f"{word}/{tag}" if include_tags else word for word, tag in words)

    locations: defaultdict[tuple[TaggedWords, TaggedWords], list[Location]] = defaultdict(list)
    corpus = [extract_words(comparison.text, comparison.gold) for comparison in comparisons]
    for sentence, gold_words, (text, gold, spans) in zip(
        sentences, corpus, comparisons, strict=True
    ):
        predicted_words = extract_words(text, spans)
        for gold_slice, predicted_slice in _align_spans(gold, spans):
            if gold_words[gold_slice] != predicted_words[predicted_slice]:
                before = gold_words[
                    max(0, gold_slice.start - _CONTEXT_WORD_COUNT) : gold_slice.start
                ]
                after = gold_words[gold_slice.stop : gold_slice.stop + _CONTEXT_WORD_COUNT]
                context = format_words(before, False), format_words(after, False)
                location = Location(sentence.path, sentence.line, gold_slice.start + 1, *context)
                locations[gold_words[gold_slice], predicted_words[predicted_slice]].append(location)
    counts = _count_occurrences((words for pair in locations for words in pair), corpus)
    return [
        Pattern(
            format_words(labeled),
            format_words(predicted),
            len(occurrences),
            counts[labeled],
            counts[predicted],
            occurrences,
        )
        for (labeled, predicted), occurrences in locations.items()
    ]


def _compute_sort_key(pattern: Pattern, ranking: str) -> tuple[float, float]:
    odds = pattern.predicted_in_corpus / pattern.labelled_in_corpus
    return (pattern.count, odds) if ranking == "frequency" else (odds, pattern.count)


def audit(
    corpora: StrPath | Sequence[StrPath],
    *,
    folds: int = 8,
    rank: str = RANKINGS[0],
    layer: Layer = "short",
    column: int | str | None = None,
    jobs: int | None = None,
    **options: Any,
) -> Audit:
    """Cross-validate a tagger on `corpora`, and rank its disagreements with their annotation.

    folds: the number of cross-validation folds.
    rank: "frequency" sorts patterns by count. "odds" sorts them by the corpus frequency of the
        predicted analysis divided by that of the annotated one.
    layer, column: the token layer and the tag column of `corpora`.
    jobs: the number of folds to train in parallel. The default is limited by cores and memory.
    options: the fields of `TrainSettings`.
    """
    validate_range("folds", folds, 2, MAX_FOLDS)
    validate_choice("rank", rank, RANKINGS)
    settings = TrainSettings(**options)
    sentences = read_annotated(ensure_path_list(corpora), layer=layer, column=column)
    comparisons, is_joint = _run_cross_validation(sentences, folds, settings, jobs)
    scores = compute_metrics(comparisons, is_joint, None)
    patterns = _find_patterns(sentences, comparisons, is_joint)
    return Audit(
        folds=folds,
        sentences=scores.sentences,
        words=scores.words,
        token_f1=scores.token_f1,
        joint_f1=scores.joint_f1,
        disagreements=sum(pattern.count for pattern in patterns),
        patterns=sorted(
            patterns, key=lambda pattern: _compute_sort_key(pattern, rank), reverse=True
        ),
    )
