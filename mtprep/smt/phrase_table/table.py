"""A phrase table with its reordering scores, and its binary file format."""

from typing import NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.factors import SEPARATOR, get_surface_form
from mtprep.files import StrPath, join_lines, split_lines
from mtprep.files.bundle import Bundle, load_bundle, save_bundle
from mtprep.kernels.ragged import Array
from mtprep.smt.encoded_text import assign_word_ids
from mtprep.smt.phrase_table.phrase_trie import PhraseTrie, is_valid_trie, merge_phrases, pack_keys
from mtprep.smt.phrase_table.reordering import parse_reordering

_BUNDLE_TYPE = "phrase table"
_FORMAT_VERSION = 1
# These names are both fields of PhraseTable and array names in the file.
_WORD_LISTS = ("source_words", "target_tokens")
_ARRAY_DTYPES = {
    "source_tree": np.int64,
    "target_tree": np.int64,
    "sources": np.int32,
    "targets": np.int32,
    "scores": np.float32,
    "reordering": np.float32,
}


class PhraseTable(NamedTuple):
    """Entries sorted by source phrase id. Target tokens include their factors, as in `word|POS`."""

    source_words: list[str]
    target_tokens: list[str]
    source_tree: PhraseTrie
    target_tree: PhraseTrie
    sources: Array  # int32 [entry_count] phrase ids in source_tree
    targets: Array  # int32 [entry_count] phrase ids in target_tree
    scores: Array  # float32 [entry_count, score_count] probabilities, not logarithms
    reordering: Array  # float32 [entry_count, the scores of all reordering models, concatenated]
    reordering_models: tuple[str, ...]

    @property
    def factor_count(self) -> int:
        """The number of factors of each target token."""
        return self.target_tokens[0].count(SEPARATOR) + 1

    def count_word_translations(self) -> dict[str, int]:
        """Return the number of entries of each one-word source phrase that has any."""
        word_ids = self.source_tree[: np.searchsorted(self.source_tree, 1 << 32)]
        phrase_ids = np.arange(1, len(word_ids) + 2, dtype=np.int32)
        counts = np.diff(np.searchsorted(self.sources, phrase_ids))
        pairs = zip(word_ids.tolist(), counts.tolist(), strict=True)
        return {self.source_words[word_id]: count for word_id, count in pairs if count}

    def compute_surface_pair_keys(self) -> Array:
        """Return int64 [entry_count] keys, equal for entries that have the same surface words."""
        _, surface_ids = assign_word_ids(map(get_surface_form, self.target_tokens))
        return pack_keys(self.sources, merge_phrases(self.target_tree, surface_ids)[self.targets])

    def save(self, path: StrPath) -> None:
        """Write the table to the bundle file `path`."""
        arrays = {name: getattr(self, name) for name in _ARRAY_DTYPES}
        for name in _WORD_LISTS:
            arrays[name] = np.frombuffer(join_lines(getattr(self, name)).encode(), np.uint8)
        metadata = {"reordering_models": self.reordering_models}
        save_bundle(path, _BUNDLE_TYPE, _FORMAT_VERSION, Bundle(metadata, arrays))


def _validate_table(table: PhraseTable) -> None:
    """Raise ValueError if `table` is inconsistent. Kernels index its arrays unchecked."""
    entry_count = len(table.sources)
    reordering_count = sum(parse_reordering(name).score_count for name in table.reordering_models)
    for name, dtype in _ARRAY_DTYPES.items():
        if (actual_dtype := getattr(table, name).dtype) != dtype:
            raise ValueError(f"{name} has dtype {actual_dtype}, expected {np.dtype(dtype)}")
    expected_shapes = {
        "sources": (entry_count,),
        "targets": (entry_count,),
        "scores": (entry_count, table.scores.shape[-1]),
        "reordering": (entry_count, reordering_count),
    }
    for name, expected_shape in expected_shapes.items():
        if (actual_shape := getattr(table, name).shape) != expected_shape:
            raise ValueError(f"{name} has shape {actual_shape}, expected {expected_shape}")
    if {token.count(SEPARATOR) + 1 for token in table.target_tokens} != {table.factor_count}:
        raise ValueError(f"not all target_tokens have {table.factor_count} factor(s)")
    if not is_valid_trie(table.source_tree, len(table.source_words)):
        raise ValueError("source_tree is not a valid trie")
    if not is_valid_trie(table.target_tree, len(table.target_tokens)):
        raise ValueError("target_tree is not a valid trie")
    if not np.all(table.sources[1:] >= table.sources[:-1]):
        raise ValueError("sources is not sorted")
    if not 0 <= table.targets.min() <= table.targets.max() <= len(table.target_tree):
        raise ValueError(f"targets has a phrase id outside 0 to {len(table.target_tree)}")
    for name in ("scores", "reordering"):
        if not np.isfinite(getattr(table, name).sum()):
            raise ValueError(f"{name} has a value that is not finite")


def load_table(path: StrPath) -> PhraseTable:
    """Load and validate the table in the bundle file `path`."""
    metadata, arrays = load_bundle(path, _BUNDLE_TYPE, _FORMAT_VERSION)
    try:
        words = [split_lines(arrays.pop(name).tobytes().decode()) for name in _WORD_LISTS]
        models = tuple(metadata["reordering_models"])
        table = PhraseTable(words[0], words[1], **arrays, reordering_models=models)
        _validate_table(table)
    except (IndexError, KeyError, TypeError, ValueError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        message = f"the {_BUNDLE_TYPE} is damaged ({reason}). Copy or train it again"
        raise MtprepError(message, path) from error
    return table
