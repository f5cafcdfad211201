"""A joint-sequence model: an n-gram model of graphones, searched by the phrase-based decoder.

A graphone pairs English letters with the Myanmar units that spell them, as in `ton:တ+န်`. One
language model serves both directions. Each has a phrase table from its side of a graphone to the
graphone itself.
"""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from mtprep.lm.model import LanguageModel
from mtprep.lm.vocabulary import RESERVED
from mtprep.smt.decoding.decoder import Decoder
from mtprep.smt.decoding.target_lm import TargetLanguageModel
from mtprep.smt.encoded_text import encode_lines
from mtprep.smt.features import Feature, create_default_features, get_weights
from mtprep.smt.phrase_table.phrase_trie import build_trie_from_rows
from mtprep.smt.phrase_table.table import PhraseTable
from mtprep.smt.settings import SearchSettings
from mtprep.smt.system import System

_SEARCH = SearchSettings(distortion_limit=0, pop_limit=40, table_limit=30)
# The weights that give a log probability. The search adds a bonus for each graphone.
_PROBABILITY_WEIGHTS = {"lm": 1.0, "unknown": 0.1}
_SEARCH_WEIGHTS = _PROBABILITY_WEIGHTS | {"words": -0.6}
_WORD_BATCH_SIZE, _MAX_SYMBOLS = 5000, 40


class Graphone(NamedTuple):
    """English `letters` and Myanmar `units`. A symbol that the model lacks has one empty side."""

    letters: str
    units: tuple[str, ...]


class Path(NamedTuple):
    """The best `graphones` for a word, and the natural logarithm of their joint probability."""

    graphones: list[Graphone]
    log_probability: float


def format_graphone(graphone: Graphone) -> str:
    """Return the language model's token for `graphone`."""
    return f"{graphone.letters}:{'+'.join(graphone.units)}"


def _parse_graphone(token: str) -> Graphone:
    letters, separator, units = token.partition(":")
    if separator:
        return Graphone(letters, tuple(units.split("+")))
    return Graphone(token, ()) if token.isascii() else Graphone("", (token,))


def _create_features(weights: dict[str, float]) -> list[Feature]:
    return [
        feature._replace(weights=(weights.get(feature.feature_type, 0.0),))
        for feature in create_default_features([], False, 1, 1)
    ]


def _build_table(tokens: list[str], source_language: str) -> PhraseTable:
    graphones = map(_parse_graphone, tokens)
    sides = [letters if source_language == "en" else units for letters, units in graphones]
    sources = encode_lines(list(map(" ".join, sides)))
    source_tree, source_ids = build_trie_from_rows(sources.lines)
    order = np.argsort(source_ids, kind="stable").astype(np.int32)
    return PhraseTable(
        source_words=sources.words,
        target_tokens=tokens,
        source_tree=source_tree,
        target_tree=np.arange(len(tokens), dtype=np.int64),  # Phrase i + 1 is token i.
        sources=source_ids[order],
        targets=order + 1,
        scores=np.ones((len(tokens), 1), np.float32),
        reordering=np.zeros((len(tokens), 0), np.float32),
        reordering_models=(),
    )


class GraphoneDecoder:
    """Decodes words in `source_language` with `model`, a language model of graphones."""

    def __init__(self, model: LanguageModel, source_language: str) -> None:
        tokens = model.vocabulary.list_words()[len(RESERVED) :]
        table = _build_table(tokens, source_language)
        self._decoder = Decoder(System(table=table, language_models=[TargetLanguageModel(model)]))

    def _decode_batch(self, words: Sequence[Sequence[str]]) -> list[Path]:
        sources = encode_lines(list(map(" ".join, words)))
        candidates = self._decoder.collect_candidates(sources, sources)
        _, text, values = self._decoder.decode_batch(
            candidates, _create_features(_SEARCH_WEIGHTS), _SEARCH, 1, str, jobs=1
        )
        graphones = {token: _parse_graphone(token) for token in text.words}
        weights = get_weights(_create_features(_PROBABILITY_WEIGHTS))
        scores = (values * weights).sum(axis=1).tolist()
        return [
            Path([graphones[token] for token in line.split()], score)
            for line, score in zip(text.decode_lines(), scores, strict=True)
        ]

    def decode_words[Word: Sequence[str]](self, words: Iterable[Word]) -> dict[Word, Path]:
        """Return the best path for each of `words`, which are sequences of letters or of units.

        A word is decoded in chunks of _MAX_SYMBOLS, so its length has no limit.
        """
        paths = {word: Path([], 0.0) for word in words}
        chunks = ((word, chunk) for word in paths for chunk in batched(word, _MAX_SYMBOLS))
        for batch in batched(chunks, _WORD_BATCH_SIZE):
            chunk_paths = self._decode_batch([chunk for _, chunk in batch])
            for (word, _), (graphones, score) in zip(batch, chunk_paths, strict=True):
                paths[word].graphones.extend(graphones)
                paths[word] = Path(paths[word].graphones, paths[word].log_probability + score)
        return paths
