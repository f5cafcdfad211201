"""Loading of language models. The format is detected from the file's content, not its name."""

from pathlib import Path

from mtprep.errors import MtprepError
from mtprep.files import StrPath
from mtprep.files.bundle import is_bundle
from mtprep.lm.arpa.reader import read_arpa
from mtprep.lm.kenlm.binary import KenlmBinary
from mtprep.lm.model import LanguageModel, read_binary_model
from mtprep.lm.scoring import Scorer

_KENLM_MAGIC = b"mmap lm "


def _is_kenlm_binary(path: StrPath) -> bool:
    # A pipe can be read only once, and only ARPA can be read from one.
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as stream:
        return stream.read(len(_KENLM_MAGIC)) == _KENLM_MAGIC


def load_ngrams(path: StrPath) -> LanguageModel:
    """Load the ARPA or .lm file `path`, as a model that can be saved and queried from kernels."""
    if _is_kenlm_binary(path):
        raise MtprepError("a KenLM binary can only score text. Use its ARPA file here", path)
    return read_binary_model(path) if is_bundle(path) else read_arpa(path)


def load_lm(path: StrPath) -> Scorer:
    """Load `path` for scoring: an ARPA file, a .lm file or (with kenlm) a KenLM binary."""
    return KenlmBinary(path) if _is_kenlm_binary(path) else load_ngrams(path)
