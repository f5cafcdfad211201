"""Scoring a tagger against an annotated corpus."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from mtprep.corpus.annotated.loading import Annotated, Layer, read_annotated
from mtprep.errors import MtprepError
from mtprep.files import StrPath, ensure_path_list
from mtprep.metrics.spans import score_spans
from mtprep.tagging import EvaluationInput
from mtprep.tagging.evaluation.comparison import (
    Analyzer,
    SentenceComparison,
    Span,
    compare_sentences,
    has_tags,
)
from mtprep.tagging.tagger import load_tagger
from mtprep.tokens import Entity, find_entities, is_entity_tagset

logger = logging.getLogger(__name__)

WordPredicate = Callable[[str], bool]


@dataclass(frozen=True)
class TagErrors:
    """Error counts for the gold words with `tag`. `boundary_errors` have a wrong start or end."""

    tag: str
    words: int
    errors: int
    boundary_errors: int
    rate: float


@dataclass(frozen=True)
class Confusion:
    """The `count` of correctly segmented words tagged `predicted` instead of `gold`."""

    gold: str
    predicted: str
    count: int


@dataclass(frozen=True)
class Evaluation:
    """Token scores require correct word boundaries; joint scores also require the correct tag.

    Joint scores are None if the model has none of the corpus's tags. Entity scores are None unless
    the tags are entity tags, such as B-LOC. Unseen words are those not in the training data; their
    recall is None if there are none. `intervals` are 95% bootstrap confidence intervals.
    """

    token_f1: float
    token_precision: float
    token_recall: float
    joint_f1: float | None
    joint_precision: float | None
    joint_recall: float | None
    entity_f1: float | None
    entity_precision: float | None
    entity_recall: float | None
    sentences: int
    words: int
    intervals: dict[str, tuple[float, float]]
    unseen_words: int | None
    unseen_token_recall: float | None
    unseen_joint_recall: float | None
    tags: list[TagErrors]
    confusions: list[Confusion]


def _extract_offsets(spans: list[Span]) -> list[tuple[int, int]]:
    return [span[:2] for span in spans]


def _extract_entities(spans: list[Span]) -> list[Entity]:
    return find_entities(span[:3] for span in spans)


def _match_gold_words(
    comparisons: Sequence[SentenceComparison],
) -> Iterator[tuple[str, Span, Span | None]]:
    """Yield each gold word's stem, its span, and the predicted span with the same boundaries."""
    for text, gold, predicted in comparisons:
        predicted_by_offsets = {span[:2]: span for span in predicted}
        for span in gold:
            yield text[slice(*span.stem_offsets)], span, predicted_by_offsets.get(span[:2])


class _MatchCounts:
    """Counts of gold words, of boundary matches, and of matches in both boundaries and tag."""

    word_count = token_matches = joint_matches = 0

    def add_word(self, gold: Span, predicted: Span | None) -> None:
        self.word_count += 1
        self.token_matches += predicted is not None
        self.joint_matches += predicted == gold

    def compute_errors(self, tag: str, is_joint: bool) -> TagErrors:
        errors = self.word_count - (self.joint_matches if is_joint else self.token_matches)
        return TagErrors(
            tag,
            self.word_count,
            errors,
            self.word_count - self.token_matches,
            errors / self.word_count,
        )


def compute_metrics(
    comparisons: Sequence[SentenceComparison], is_joint: bool, is_known: WordPredicate | None
) -> Evaluation:
    """Compute the metrics of `comparisons`, including the joint scores if `is_joint`.

    `is_known` returns whether a word was in the training data. None omits the unseen-word metrics.
    """
    gold = [comparison.gold for comparison in comparisons]
    predicted = [comparison.predicted for comparison in comparisons]
    if not any(gold):
        raise MtprepError("there are no words to evaluate on")
    token = score_spans(map(_extract_offsets, predicted), map(_extract_offsets, gold))
    joint = score_spans(predicted, gold) if is_joint else None
    has_entities = is_joint and is_entity_tagset(span.tag for spans in gold for span in spans)
    entity = None
    if has_entities:
        entity = score_spans(map(_extract_entities, predicted), map(_extract_entities, gold))
    scores_by_key = {"token_f1": token, "joint_f1": joint, "entity_f1": entity}

    is_unseen = cache(lambda word: is_known is not None and not is_known(word))
    counts_by_tag: defaultdict[str, _MatchCounts] = defaultdict(_MatchCounts)
    unseen = _MatchCounts()
    confusion_counts: Counter[tuple[str, str]] = Counter()
    for word, span, match in _match_gold_words(comparisons):
        counts_by_tag[span.tag].add_word(span, match)
        if is_unseen(word):
            unseen.add_word(span, match)
        if is_joint and match and match.tag != span.tag:
            confusion_counts[span.tag, match.tag] += 1
    tags = [counts.compute_errors(tag, is_joint) for tag, counts in counts_by_tag.items()]
    return Evaluation(
        token_f1=token.f1,
        token_precision=token.precision,
        token_recall=token.recall,
        joint_f1=joint.f1 if joint else None,
        joint_precision=joint.precision if joint else None,
        joint_recall=joint.recall if joint else None,
        entity_f1=entity.f1 if entity else None,
        entity_precision=entity.precision if entity else None,
        entity_recall=entity.recall if entity else None,
        sentences=len(comparisons),
        words=sum(map(len, gold)),
        intervals={key: score.interval for key, score in scores_by_key.items() if score},
        unseen_words=unseen.word_count if is_known else None,
        unseen_token_recall=unseen.token_matches / unseen.word_count if unseen.word_count else None,
        unseen_joint_recall=(
            unseen.joint_matches / unseen.word_count if unseen.word_count and is_joint else None
        ),
        tags=sorted(tags, key=lambda errors: (-errors.words, errors.tag)),
        confusions=[Confusion(*pair, count) for pair, count in confusion_counts.most_common()],
    )


def evaluate_on_sentences(
    sentences: Sequence[Annotated],
    tagger: Analyzer,
    input_mode: EvaluationInput = "raw",
    layer: Layer | None = None,
) -> Evaluation:
    """Evaluate `tagger` on `sentences`. `input_mode` and `layer` are as in `compare_sentences`."""
    comparisons = list(compare_sentences(sentences, tagger, input_mode, layer))
    is_joint = has_tags(tagger)
    tags = {span.tag for comparison in comparisons for span in comparison.gold}
    if is_joint and tags and tags.isdisjoint(tagger.model.tags):
        logger.warning(
            "the corpus has none of the model's tags, so only word boundaries are scored"
        )
        is_joint = False
    return compute_metrics(comparisons, is_joint, tagger.knows)


def evaluate(
    gold: StrPath | Sequence[StrPath],
    tagger: Analyzer | None = None,
    given: EvaluationInput = "raw",
    *,
    layer: Layer | None = None,
    column: int | str | None = None,
) -> Evaluation:
    """Tag the text of the annotated files `gold`, and score the result against their annotation.

    tagger: the tagger to evaluate. None selects the default model.
    given: the tagger's input. "raw" has spaces only between two Latin words or numbers, "unspaced"
        has none, and "words" has the gold word boundaries, so that only tags are scored.
    layer: the token layer of both `gold` and the predictions, by default the tagger's.
    column: the tag column of `gold`. An entity tagger defaults to the entity column.
    """
    tagger = tagger or load_tagger()
    if column is None and is_entity_tagset(tagger.model.tags):
        column = "entity"
    return evaluate_on_sentences(
        read_annotated(ensure_path_list(gold), column=column), tagger, given, layer
    )
