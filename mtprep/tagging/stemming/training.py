"""Training a stemmer: the tagger's CRF, on morphemes and their labels."""

from collections.abc import Sequence
from typing import Any

from mtprep.files import StrPath, ensure_path_list
from mtprep.tagging.settings import TrainSettings
from mtprep.tagging.stemming.corpus import read_stems
from mtprep.tagging.stemming.stemmer import Stemmer
from mtprep.tagging.training.examples import merge_corpora
from mtprep.tagging.training.methods import TrainingContext
from mtprep.tagging.training.trainer import train_on_sentences
from mtprep.tagging.word_lists import read_word_counts


def train_stemmer(
    corpora: StrPath | Sequence[StrPath],
    *,
    tags: int = 7,
    exclude: StrPath | Sequence[StrPath] = (),
    word_list: StrPath | None = None,
    **options: Any,
) -> Stemmer:
    """Train a stemmer on `corpora`. A sentence in several corpora gets the first one's labels.

    tags: the size of the tag set, 4 or 7.
    exclude: corpora whose sentences are removed from the training data.
    word_list, options: as in `train_tagger`.
    """
    settings = TrainSettings(**options)
    corpus_sentences = [read_stems([path], tags) for path in ensure_path_list(corpora)]
    sentences = merge_corpora(corpus_sentences, read_stems(ensure_path_list(exclude)))
    return Stemmer(
        train_on_sentences(sentences, settings, TrainingContext(read_word_counts(word_list)))
    )
