"""The in-memory language model, and its binary file format."""

from pathlib import Path
from typing import Any

import numpy as np

from mtprep.errors import MtprepError, validate_text
from mtprep.files import Block, StrPath
from mtprep.files.bundle import COMPRESSED_SUFFIXES, load_bundle, save_bundle
from mtprep.files.spill import FileArray, StoredArray
from mtprep.kernels.jit import leaf_kernel
from mtprep.lm.arpa.writer import write_arpa
from mtprep.lm.batch import score_sentences
from mtprep.lm.scoring import Scorer, ScoreRows
from mtprep.lm.sentences import Factor, build_block, encode_block, parse_factor
from mtprep.lm.trie import NODE, Nodes, begin_state, find_order_starts, is_valid_trie, score_word
from mtprep.lm.vocabulary import Ids, Vocabulary
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.outputs import validate_output

BINARY_SUFFIX = ".lm"
_BUNDLE_TYPE = "language model"
_FORMAT_VERSION = 1


@leaf_kernel
def _score_sentence(nodes: Nodes, ids: Ids) -> float:
    """Return the log10 probability of `ids` (int32 [token_count]), from BEGIN to END."""
    total, state = 0.0, begin_state(nodes)
    for word in ids[1:]:
        log_prob, state = score_word(nodes, state, word)
        total += log_prob
    return total


def is_binary_name(path: StrPath) -> bool:
    """Return whether a model saved to `path` is in the binary format rather than ARPA.

    Raise MtprepError if `path` names a compressed binary file, such as `model.lm.gz`.
    """
    name = Path(path)
    if name.suffix in COMPRESSED_SUFFIXES and Path(name.stem).suffix == BINARY_SUFFIX:
        raise MtprepError(f"only ARPA can be compressed. Use .lm or .arpa{name.suffix}", path)
    return name.suffix == BINARY_SUFFIX


class LanguageModel(Scorer):
    """A back-off n-gram model.

    vocabulary: the mapping between words and ids.
    nodes: the trie, which kernels query through `mtprep.lm.trie.score_word`.
    order: the maximum n-gram length.
    info: the metadata that is saved in the binary format.
    """

    def __init__(
        self, vocabulary: Vocabulary, nodes: StoredArray, order: int, info: dict[str, Any]
    ) -> None:
        self.vocabulary = vocabulary
        self.nodes: Nodes = np.asarray(nodes)
        self._file_array = nodes if isinstance(nodes, FileArray) else None
        self.order = order
        self.info = info

    @property
    def counts(self) -> list[int]:
        """The number of n-grams of each order, starting with the 1-grams."""
        return [int(count) for count in np.diff(find_order_starts(self.nodes, self.order)[1:])]

    def score(self, sentence: str, factor: Factor = None) -> float:
        """Return the log10 probability of `sentence`, or of its factor `factor`."""
        validate_text("sentence", sentence)
        ids = encode_block(self.vocabulary, build_block([sentence]), parse_factor(factor), None)
        return _score_sentence(self.nodes, ids)

    def score_block(self, block: Block, factor: int, file_name: str | None) -> ScoreRows:
        """Score the lines of `block` with interleaved lookups. See `Scorer.score_block`."""
        return score_sentences(self.nodes, encode_block(self.vocabulary, block, factor, file_name))

    def save(self, path: StrPath, jobs: int | None = None, *, force: bool = False) -> None:
        """Write the binary format if `path` ends in .lm, and otherwise ARPA (.gz compresses).

        `jobs` is the number of threads that format ARPA. `force` replaces an existing file that is
        not a language model.
        """
        validate_output(path, [ContentType.LANGUAGE_MODEL], force)
        # Nodes that were spilled to a file are read in slices, to stay within the memory limit.
        nodes = self._file_array or self.nodes
        if not is_binary_name(path):
            write_arpa(path, self.vocabulary, nodes, self.order, jobs)
            return
        arrays = {
            "words": np.frombuffer(self.vocabulary.to_bytes(), np.uint8),
            "nodes": nodes.view(np.dtype(("<i4", NODE.itemsize // 4))),
        }
        save_bundle(
            path, _BUNDLE_TYPE, _FORMAT_VERSION, ({**self.info, "order": self.order}, arrays)
        )


def read_binary_model(path: StrPath) -> LanguageModel:
    """Load and validate the .lm file `path`."""
    info, arrays = load_bundle(path, _BUNDLE_TYPE, _FORMAT_VERSION)
    try:
        order = info.pop("order")
        vocabulary = Vocabulary(arrays["words"].tobytes())
        nodes = arrays["nodes"].reshape(-1).view(NODE)
        if not is_valid_trie(nodes, order, len(vocabulary)):
            raise ValueError(f"nodes is not a valid trie of order {order}")
    except (KeyError, TypeError, ValueError) as error:
        raise MtprepError(f"the {_BUNDLE_TYPE} is damaged. Copy or train it again", path) from error
    return LanguageModel(vocabulary, nodes, order, info)
