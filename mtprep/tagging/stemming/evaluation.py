"""Evaluating a stemmer on whole words, as the paper does, and on stems and roots."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtprep.corpus.annotated.loading import Annotated
from mtprep.files import StrPath, ensure_path_list
from mtprep.metrics.spans import score_spans
from mtprep.tagging import EvaluationInput
from mtprep.tagging.evaluation.comparison import (
    Analyzer,
    SentenceComparison,
    Span,
    compare_sentences,
)
from mtprep.tagging.evaluation.evaluator import Evaluation, compute_metrics
from mtprep.tagging.stemming.attachment import TokenAnalyzer, attach_affixes
from mtprep.tagging.stemming.corpus import read_stems
from mtprep.tagging.stemming.labels import (
    FOUR_TAG_ROOT,
    analyze_labeled_morpheme,
    convert_to_four_tags,
    select_token_analyzer,
)
from mtprep.tagging.stemming.stemmer import Stemmer, load_stemmer
from mtprep.tagging.stemming.words import StemmedWord
from mtprep.text.normalization.spelling import canonicalize_word
from mtprep.tokens import Token


@dataclass(frozen=True)
class StemEvaluation(Evaluation):
    """Stemming metrics. A word includes its affixes, and its tag is a shape like "root+suffix".

    Joint scores also require the correct stem boundaries. Root scores count only the roots.
    """

    root_f1: float
    root_precision: float
    root_recall: float


def _convert_to_span(word: StemmedWord) -> Span:
    prefix_length, suffix_length = sum(map(len, word.prefixes)), sum(map(len, word.suffixes))
    shape = "root" if word.is_root else "simple"
    if prefix_length:
        shape = f"prefix^{shape}"
    if suffix_length:
        shape += "+suffix"
    return Span(word.start, word.end, shape, (prefix_length, suffix_length))


def _group_into_words(text: str, spans: list[Span], analyze_token: TokenAnalyzer) -> list[Span]:
    tokens = [
        Token(canonicalize_word(text[start:end]), tag, start, end) for start, end, tag, _ in spans
    ]
    return list(map(_convert_to_span, attach_affixes(tokens, analyze_token)))


def _extract_root_offsets(words: list[Span]) -> list[tuple[int, int]]:
    return [word.stem_offsets for word in words if "root" in word.tag]


def evaluate_stems_on_sentences(
    sentences: Sequence[Annotated], tagger: Analyzer, input_mode: EvaluationInput = "raw"
) -> StemEvaluation:
    """Evaluate `tagger` on `sentences` with 7-tag labels, which are converted for a 4-tag model.

    `input_mode` is the `given` parameter of `evaluate`.
    """
    analyze_token = select_token_analyzer(tagger.model.tags)
    if FOUR_TAG_ROOT in tagger.model.tags:
        sentences = list(map(convert_to_four_tags, sentences))
    comparisons = [
        SentenceComparison(
            text,
            _group_into_words(text, gold, analyze_labeled_morpheme),
            _group_into_words(text, predicted, analyze_token),
        )
        for text, gold, predicted in compare_sentences(sentences, tagger, input_mode)
    ]
    scores = compute_metrics(comparisons, True, tagger.knows)
    root_scores = score_spans(
        (_extract_root_offsets(comparison.predicted) for comparison in comparisons),
        (_extract_root_offsets(comparison.gold) for comparison in comparisons),
    )
    scores.intervals["root_f1"] = root_scores.interval
    return StemEvaluation(
        **vars(scores),
        root_f1=root_scores.f1,
        root_precision=root_scores.precision,
        root_recall=root_scores.recall,
    )


def evaluate_stems(
    gold: StrPath | Sequence[StrPath],
    stemmer: Stemmer | None = None,
    given: EvaluationInput = "raw",
) -> StemEvaluation:
    """Stem the text of the corpora `gold`, and score it against their stem or rule-derived labels.

    stemmer: the stemmer to evaluate. None applies the rules to the default tagger.
    given: the spacing of the stemmer's input, as in `evaluate`.
    """
    return evaluate_stems_on_sentences(
        read_stems(ensure_path_list(gold)), (stemmer or load_stemmer()).tagger, given
    )
