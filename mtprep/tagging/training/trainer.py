"""Training a tagger from annotated corpora."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mtprep.corpus.annotated.loading import Annotated, deduplicate_corpus_paths, read_annotated
from mtprep.corpus.annotated.notations.inline import parse_factored
from mtprep.errors import MtprepError, validate_choice
from mtprep.extras import require_extra
from mtprep.files import StrPath, ensure_path_list, get_display_name, join_lines
from mtprep.files.reading import read_lines
from mtprep.tagging.crf.fitting import fit_crf
from mtprep.tagging.model import CrfModel, Model
from mtprep.tagging.settings import METHODS, SEGMENTATION_TAG, TrainSettings
from mtprep.tagging.tagger import Tagger
from mtprep.tagging.training.examples import make_examples, merge_corpora
from mtprep.tagging.training.methods import TrainingContext, fit_layers, remove_tags
from mtprep.tagging.word_lists import read_word_counts
from mtprep.text.forms.detection import REJECTED_AS_RAW_TEXT, Form
from mtprep.text.forms.filters import RawTextFilter
from mtprep.text.zawgyi.documents import convert_zawgyi_lines

MAX_TRAINING_WORDS = 10_000_000

logger = logging.getLogger(__name__)

Paths = StrPath | Sequence[StrPath]


def _continue_training(
    base: Model, sentences: Sequence[Annotated], settings: TrainSettings
) -> CrfModel:
    if not isinstance(base, CrfModel):
        raise MtprepError(
            f"only a CRF can be trained further, got the architecture '{base.architecture}'"
        )
    if base.before or base.above:
        raise MtprepError("a model with two passes cannot be trained further")
    if len(base.templates):
        raise MtprepError("a model with template 4 cannot be trained further")
    if replace(settings, epochs=None, prune=None, seed=0) != TrainSettings():
        raise MtprepError(
            "further training keeps the model's design: only epochs, prune and seed can be set"
        )
    return fit_crf(make_examples(sentences, base.layer, base.tags), settings, {}, base)


def train_on_sentences(
    sentences: Sequence[Annotated],
    settings: TrainSettings,
    context: TrainingContext | None = None,
    base: Tagger | None = None,
) -> Tagger:
    """Train a tagger on `sentences` with `settings` and `context`, starting from `base` if set."""
    context = context or TrainingContext()
    word_count = sum(len(sentence.words) for sentence in sentences)
    if word_count > MAX_TRAINING_WORDS:
        raise MtprepError(
            f"the corpora have {word_count:,} words, over the limit of {MAX_TRAINING_WORDS:,}"
        )
    if not settings.tags or (base is not None and base.model.tags == (SEGMENTATION_TAG,)):
        sentences = remove_tags(sentences)
        context = context._replace(dev=remove_tags(context.dev))
    card: dict[str, Any] = {"sentences": len(sentences), "words": word_count}
    card |= settings.get_effective_settings()
    if base is None:
        model = fit_layers(sentences, settings, context)
        return Tagger(replace(model, card=card | model.card))
    if context.word_counts:
        raise MtprepError("word_list cannot be used in further training. Use a dictionary instead")
    # The base model's licence and credit also apply to the new model.
    card |= {key: value for key, value in base.model.card.items() if key in ("licence", "credit")}
    model = _continue_training(base.model, sentences, settings)
    return Tagger(replace(model, card=card | {"continued_from": base.model.card}))


def _tag_segmented_file(tagger: Tagger, path: StrPath) -> list[Annotated]:
    name = get_display_name(path)
    text_filter = RawTextFilter(name, (*REJECTED_AS_RAW_TEXT, Form.UNSEGMENTED))
    text = join_lines(
        convert_zawgyi_lines(name, text_filter.apply_to_lines(list(read_lines(path))))
    )
    text_filter.report()
    lines = tagger.render(text, "factored", "segmented").decode().split("\n")
    return [parse_factored(line) for line in lines if line.strip()]


def train_tagger(
    corpora: Paths,
    *,
    exclude: Paths = (),
    untagged: Paths = (),
    word_list: StrPath | None = None,
    base: Tagger | None = None,
    column: int | str | None = None,
    dev: Paths = (),
    checkpoints: StrPath | None = None,
    jobs: int | None = None,
    **options: Any,
) -> Tagger:
    """Train a tagger on annotated `corpora`. A sentence in several gets the first one's labels.

    exclude: annotated files whose sentences are removed from the training data.
    untagged: word-segmented files without tags. An initial model tags them for the final training.
    word_list: a file of words, with optional counts, that the CRF uses as lexicon features.
    base: a tagger whose weights training starts from.
    column: the tag column of `corpora` and `dev`.
    dev: annotated files that select a network's best epoch. They are excluded from training.
    checkpoints: a directory in which networks save their state, and from which they resume.
    jobs: the number of CPU cores that networks use.
    options: the fields of `TrainSettings`.
    """
    settings, paths = TrainSettings(**options), deduplicate_corpus_paths(ensure_path_list(corpora))
    validate_choice("method", settings.method, METHODS)
    if settings.method != "crf":
        require_extra(f"the method {settings.method}")
    elif ensure_path_list(dev):
        raise MtprepError("method 'crf' has no use for a dev set. Pass it as exclude instead")
    layers = base.model.layer if base else settings.layers
    if ensure_path_list(untagged) and layers != "short":
        raise MtprepError(
            "untagged text has only short tokens, so it cannot teach long ones: "
            f"layers must be 'short', got {layers!r}"
        )
    corpus_sentences = [read_annotated([path], column=column) for path in paths]
    dev_sentences = read_annotated(ensure_path_list(dev), column=column)
    held_out = read_annotated(ensure_path_list(exclude)) + dev_sentences
    context = TrainingContext(read_word_counts(word_list), dev_sentences, checkpoints, jobs)
    if ensure_path_list(untagged):
        tagged_sentences = merge_corpora(corpus_sentences, held_out)
        initial_tagger = (
            base
            if base and not tagged_sentences
            else train_on_sentences(tagged_sentences, settings, context, base)
        )
        corpus_sentences += [
            _tag_segmented_file(initial_tagger, path) for path in ensure_path_list(untagged)
        ]
    sentences = merge_corpora(corpus_sentences, held_out)
    excluded_count = sum(map(len, corpus_sentences)) - len(sentences)
    logger.info(
        f"training on {len(sentences):,} sentences; "
        f"{excluded_count:,} were excluded or in an earlier corpus"
    )
    tagger = train_on_sentences(sentences, settings, context, base)
    data_paths = [*paths, *ensure_path_list(untagged), *ensure_path_list(word_list or ())]
    tagger.model.card["data"] = ["/".join(Path(path).parts[-2:]) for path in data_paths]
    tagger.model.card["column"] = column
    return tagger
