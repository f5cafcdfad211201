"""Scoring pairs with a multilingual sentence encoder, such as LaBSE. It needs the neural extra."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from mtprep.neural.pretrained import open_with_loader
from mtprep.text.normalization.spelling import canonicalize_text


class SentenceEncoder:
    """The sentence-transformers model `name`, a Hugging Face name or a directory."""

    def __init__(self, name: str) -> None:
        self._model = open_with_loader(SentenceTransformer, name)

    def _embed_sentences(self, sentences: list[str]) -> NDArray[np.float32]:
        vectors = self._model.encode(sentences, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)

    def score_pairs(self, english: Sequence[str], myanmar: Sequence[str]) -> NDArray[np.float32]:
        """Return the cosine of each of `english` with its Unicode `myanmar`, clipped to [0, 1]."""
        english_vectors = self._embed_sentences(list(english))
        myanmar_vectors = self._embed_sentences(list(map(canonicalize_text, myanmar)))
        return np.asarray(np.vecdot(english_vectors, myanmar_vectors).clip(0, 1), np.float32)
