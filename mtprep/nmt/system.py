"""The directory layout and manifest of a neural system. docs/neural.md describes them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from mtprep.files.manifest import read_manifest, write_manifest
from mtprep.nmt.settings import MAX_BEAM, MAX_LENGTH

FORMAT = "mtprep neural system"
FORMAT_VERSION = 1
NEURAL_FILE = "neural.json"
SUBWORDS_FILE = "subwords.model"
TRANSFORMERS_DIRECTORY = "transformers"
CTRANSLATE2_DIRECTORY = "ctranslate2"


@dataclass(frozen=True, kw_only=True)
class NeuralManifest:
    """The content of neural.json. Each field's stored key is its alias, or else its name.

    languages: the source and target languages.
    text: the `TextSettings` with which the training corpus was tokenised.
    tags: the POS tags in the vocabulary.
    max_source_length: the maximum number of pieces in a training source.
    length_ratio: the 99th percentile of target pieces per source piece, in training.
    """

    languages: tuple[str, str]
    text: dict[str, Any]
    tags: list[str]
    is_pretrained: bool
    language_codes: tuple[str, str] | None
    max_source_length: Annotated[int, Field(alias="longest_source", ge=1, le=MAX_LENGTH)]
    length_ratio: Annotated[float, Field(alias="growth", gt=0, le=MAX_LENGTH)]
    beam: Annotated[int, Field(ge=1, le=MAX_BEAM)]


def is_inference_file(name: str) -> bool:
    """Return whether inference needs the system's file with the relative path `name`.

    It needs all but the weights for transformers, which are large.
    """
    return not (name.startswith(f"{TRANSFORMERS_DIRECTORY}/") and "safetensors" in name)


def write_neural_manifest(manifest: NeuralManifest, directory: Path) -> None:
    """Write `manifest` into `directory`, with checksums of the files that inference needs."""
    values = TypeAdapter(NeuralManifest).dump_python(manifest, by_alias=True)
    write_manifest(directory / NEURAL_FILE, FORMAT, FORMAT_VERSION, values, is_inference_file)


def read_neural_manifest(directory: Path) -> NeuralManifest:
    """Read the manifest of the system in `directory`, and verify its checksums."""
    return read_manifest(directory / NEURAL_FILE, FORMAT, FORMAT_VERSION, NeuralManifest)
