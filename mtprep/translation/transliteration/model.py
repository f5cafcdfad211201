"""The transliteration model, and its file format."""

import json
from compression import zstd
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.files import StrPath, get_resource_directory
from mtprep.files.bundle import load_bundle, save_bundle
from mtprep.kernels.ragged import Array
from mtprep.lm.model import LanguageModel
from mtprep.lm.trie import NODE, is_valid_trie
from mtprep.lm.vocabulary import Vocabulary
from mtprep.translation.transliteration.graphones import GraphoneDecoder

MODEL_NAME = "transliteration.model"
_BUNDLE_TYPE, _FORMAT_VERSION = "transliteration model", 1
_LOG_PROBABILITY_STEP = 1 / 64

# A Myanmar spelling, and the natural logarithm of the probability of its English word.
type Spelling = tuple[str, float]


class EnglishTables(NamedTuple):
    """The tables for English input. Keys are folded by `fold_latin`."""

    names: dict[str, str]  # Whole names, with a space between words.
    foreign_words: dict[str, Spelling]
    burmese_words: dict[str, Spelling]
    burmese_syllables: dict[str, Spelling]  # By their romanisation under the rules.
    given_names: list[str]
    common_words: list[str]  # The words that English text usually has in lower case.


class MyanmarTables(NamedTuple):
    """The tables for Myanmar input. Keys are canonical, and have no spaces."""

    names: dict[str, str]  # Whole names, and the words of foreign ones.
    given_names: dict[str, str]
    burmese_words: dict[str, str]
    syllable_log_odds: dict[str, float]  # Of Burmese against foreign words, in nats.
    unit_log_odds: dict[str, float]


def _compress(content: bytes) -> Array:
    return np.frombuffer(zstd.compress(content, 19), np.uint8)


def _pack_column(values: Array) -> Array:
    """Compress the integers `values`, one byte plane after another."""
    return _compress(values.astype("<i4").view(np.uint8).reshape(-1, 4).T.tobytes())


@dataclass(frozen=True)
class TransliterationModel:
    """A stored model. Each of its compressed `arrays` is unpacked on first use."""

    info: dict[str, Any]
    arrays: dict[str, Array]

    def _decompress(self, name: str) -> bytes:
        return zstd.decompress(self.arrays[name].tobytes())

    def _unpack_column(self, name: str) -> Array:
        planes = np.frombuffer(self._decompress(name), np.uint8).reshape(4, -1)
        return np.ascontiguousarray(planes.T).view("<i4").ravel()

    @cached_property
    def english(self) -> EnglishTables:
        """The tables for English input."""
        return EnglishTables(**json.loads(self._decompress("english")))

    @cached_property
    def myanmar(self) -> MyanmarTables:
        """The tables for Myanmar input."""
        return MyanmarTables(**json.loads(self._decompress("myanmar")))

    @cached_property
    def common_words(self) -> frozenset[str]:
        """`english.common_words` as a set."""
        return frozenset(self.english.common_words)

    @cached_property
    def given_names(self) -> frozenset[str]:
        """`english.given_names` as a set."""
        return frozenset(self.english.given_names)

    @cached_property
    def _language_model(self) -> LanguageModel:
        words, order = self._unpack_column("word"), self.info["order"]
        nodes = np.empty(len(words), NODE)
        nodes["word"], nodes["suffix"] = words, self._unpack_column("suffix")
        nodes["first_child"] = np.cumsum(self._unpack_column("child_count"))
        for name in ("log_prob", "backoff"):
            nodes[name] = self._unpack_column(name) * -_LOG_PROBABILITY_STEP
        vocabulary = Vocabulary(self._decompress("graphones"))
        if not is_valid_trie(nodes, order, len(vocabulary)):
            raise MtprepError(f"the {_BUNDLE_TYPE} is damaged. Install or build it again")
        return LanguageModel(vocabulary, nodes, order, {})

    @cached_property
    def english_decoder(self) -> GraphoneDecoder:
        """The decoder of foreign words in Latin letters."""
        return GraphoneDecoder(self._language_model, "en")

    @cached_property
    def myanmar_decoder(self) -> GraphoneDecoder:
        """The decoder of foreign words in Myanmar units."""
        return GraphoneDecoder(self._language_model, "my")

    def save(self, path: StrPath) -> None:
        """Write the model to the bundle file `path`."""
        save_bundle(path, _BUNDLE_TYPE, _FORMAT_VERSION, (self.info, self.arrays))


def pack_model(
    graphones: LanguageModel, english: EnglishTables, myanmar: MyanmarTables
) -> TransliterationModel:
    """Compress the tables and the language model of `graphones`, whose scores are quantised."""
    nodes = graphones.nodes
    columns = {name: nodes[name] for name in ("word", "suffix")}
    columns["child_count"] = np.diff(nodes["first_child"], prepend=0)
    for name in ("log_prob", "backoff"):
        columns[name] = np.round(nodes[name] / -_LOG_PROBABILITY_STEP)
    arrays = {name: _pack_column(values) for name, values in columns.items()}
    arrays["graphones"] = _compress(graphones.vocabulary.to_bytes())
    for name, tables in (("english", english._asdict()), ("myanmar", myanmar._asdict())):
        text = json.dumps(tables, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
        arrays[name] = _compress(text.encode())
    return TransliterationModel({"order": graphones.order}, arrays)


@cache
def load_default_model() -> TransliterationModel:
    """Return the shipped model."""
    path = get_resource_directory("models") / MODEL_NAME
    return TransliterationModel(*load_bundle(path, _BUNDLE_TYPE, _FORMAT_VERSION))
