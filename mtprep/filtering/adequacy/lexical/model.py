"""The adequacy model and its file. `models/build_adequacy.py` builds the shipped one."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtprep.files import StrPath, get_resource_directory
from mtprep.files.bundle import load_bundle, save_bundle
from mtprep.filtering.adequacy.lexical.classifier import Network, PairScorer
from mtprep.filtering.adequacy.lexical.features import CorpusProfile
from mtprep.filtering.adequacy.lexical.lexicon import Floats, LinkCounts, Vocabulary, build_lexicon
from mtprep.filtering.adequacy.lexical.tokens import ID_BITS, ID_MASK
from mtprep.kernels.ragged import compute_offsets

MODEL_NAME, MODEL_TYPE, MODEL_VERSION = "adequacy.model", "pair adequacy model", 1
DEFAULT_PROFILE = CorpusProfile(-0.07, 0.2, 0.05, 0.05)

# A count is stored as its quantised logarithm, in the 11 bits above an id or an index.
_STEPS_PER_OCTAVE, _MIN_EXPONENT = 32, -16
_COUNT_VALUES = np.exp2(np.arange(1 << 32 - ID_BITS) / _STEPS_PER_OCTAVE + _MIN_EXPONENT)


class AdequacyModel:
    """The `links` of a lexicon with one fold, and the `network` that classifies pairs."""

    def __init__(self, links: LinkCounts, network: Network) -> None:
        self.links, self.network = links, network

    @cached_property
    def scorer(self) -> PairScorer:
        """The scorer that is not adapted to any corpus."""
        return PairScorer(build_lexicon(self.links), DEFAULT_PROFILE, self.network)


def _pack_counts(ids: NDArray[np.int32], counts: Floats) -> NDArray[np.uint32]:
    exponents = np.log2(np.maximum(counts[:, 0], _COUNT_VALUES[0])) - _MIN_EXPONENT
    steps = np.rint(_STEPS_PER_OCTAVE * exponents).astype(np.uint32)
    return np.asarray(steps << ID_BITS | ids.astype(np.uint32), np.uint32)


def _unpack_counts(packed: NDArray[np.uint32]) -> tuple[NDArray[np.int32], Floats]:
    counts = _COUNT_VALUES.astype(np.float32).take(packed >> ID_BITS)
    return (packed & ID_MASK).astype(np.int32), counts.reshape(-1, 1)


def save_model(model: AdequacyModel, path: StrPath, info: Mapping[str, Any]) -> None:
    """Write `model` and the JSON values in `info` to the bundle `path`. Counts change by 1%."""
    links = model.links
    arrays = {
        "english": _pack_counts(*links.english),
        "myanmar": _pack_counts(*links.myanmar),
        "row_lengths": np.diff(links.row_starts).astype(np.uint8),
        "links": _pack_counts(links.columns, links.counts),
        **model.network._asdict(),
    }
    save_bundle(path, MODEL_TYPE, MODEL_VERSION, (info, arrays))


def load_model(path: StrPath) -> AdequacyModel:
    """Read a model that `save_model` wrote to `path`. Only its checksum is validated."""
    arrays = load_bundle(path, MODEL_TYPE, MODEL_VERSION).arrays
    links = LinkCounts(
        Vocabulary(*_unpack_counts(arrays["english"])),
        Vocabulary(*_unpack_counts(arrays["myanmar"])),
        compute_offsets(arrays["row_lengths"]),
        *_unpack_counts(arrays["links"]),
    )
    return AdequacyModel(links, Network(arrays["hidden_weights"], arrays["output_weights"]))


@cache
def load_default_model() -> AdequacyModel:
    """Return the shipped model, which is read once."""
    return load_model(get_resource_directory("models") / MODEL_NAME)
