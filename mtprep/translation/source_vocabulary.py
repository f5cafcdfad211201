"""What a phrase table or a network knows about a source word, for finding names."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from mtprep.factors import escape, get_surface_form, unescape
from mtprep.kernels.ragged import Array
from mtprep.nmt.codecs import Codec, SubwordCodec
from mtprep.smt.phrase_table.phrase_trie import unpack_keys
from mtprep.smt.phrase_table.table import PhraseTable
from mtprep.translation.transliteration.model import load_default_model

_FREQUENT_TOKEN_COUNT = 500


class TableVocabulary:
    """The `SourceVocabulary` of `table`. `spelling_variants` maps a word to the table's form."""

    def __init__(
        self, table: PhraseTable, words: Mapping[str, int], spelling_variants: Mapping[str, str]
    ) -> None:
        self._table, self._words, self._spelling_variants = table, words, spelling_variants

    @cached_property
    def _phrase_ids(self) -> Mapping[str, int]:
        tree, words = self._table.source_tree, self._table.source_words
        word_ids = tree[: np.searchsorted(tree, 1 << 32)].tolist()
        return {words[word_id]: phrase_id for phrase_id, word_id in enumerate(word_ids, 1)}

    @cached_property
    def _phrase_words(self) -> frozenset[str]:
        return frozenset(self._table.source_words)

    @cached_property
    def _is_frequent(self) -> Array:
        """Bool [target_token_count]."""
        table = self._table
        counts = np.bincount(unpack_keys(table.target_tree)[1], minlength=len(table.target_tokens))
        return np.asarray(counts > np.sort(counts)[-_FREQUENT_TOKEN_COUNT:][0])

    def _find_table_form(self, word: str) -> str | None:
        token = escape(word)
        forms = token, token.title(), self._spelling_variants.get(token)
        return next((form for form in forms if form in self._words), None)

    def has_word(self, word: str) -> bool:
        return self._find_table_form(word) is not None

    def is_only_in_phrases(self, word: str) -> bool:
        return not self.has_word(word) and not self._phrase_words.isdisjoint((word, word.title()))

    def get_rare_translation(self, word: str) -> str | None:
        if (form := self._find_table_form(word)) is None:
            return None
        table = self._table
        start = int(np.searchsorted(table.sources, np.int32(self._phrase_ids[form])))
        scores = table.scores[start : start + self._words[form]].prod(axis=1, dtype=np.float64)
        phrase_id, token_ids = table.targets[start + scores.argmax()], []
        while phrase_id:
            phrase_id, token_id = unpack_keys(table.target_tree[phrase_id - 1])
            token_ids.append(token_id)
        if self._is_frequent[token_ids].all():
            return None
        tokens = (table.target_tokens[token_id] for token_id in reversed(token_ids))
        return unescape(" ".join(map(get_surface_form, tokens)))


class NetworkVocabulary:
    """The `SourceVocabulary` of a network with `codec`, which translates from `language`.

    A pretrained network knows every word. Another knows the words that are one piece, and reads
    other Myanmar words by their pieces unless they are listed names.
    """

    def __init__(self, codec: Codec, language: str) -> None:
        self._codec, self._language = codec, language

    def has_word(self, word: str) -> bool:
        if not isinstance(self._codec, SubwordCodec):
            return True
        rows = self._codec.subwords.encode_ids([escape(word), escape(word.title())])
        if any(len(ids) == 1 for ids in rows):
            return True
        return self._language == "my" and word not in load_default_model().myanmar.names

    def is_only_in_phrases(self, word: str) -> bool:
        return False

    def get_rare_translation(self, word: str) -> str | None:
        return None
