"""The model file: a sentencepiece protobuf, and a trailer field that sentencepiece ignores."""

import struct
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sentencepiece import sentencepiece_model_pb2

from mtprep.errors import MtprepError, validate_format_version
from mtprep.files import StrPath
from mtprep.nmt.subwords.settings import INPUTS
from mtprep.nmt.subwords.units import SPACE_MARK

FORMAT_VERSION = 1
CONTROL_PIECES = ("<unk>", "<s>", "</s>", "<pad>")
UNKNOWN_ID, START_ID, END_ID, PADDING_ID = range(4)
BYTE_PIECES = tuple(f"<0x{byte:02X}>" for byte in range(256))
FIRST_BYTE_ID = len(CONTROL_PIECES)
LINE_FEED_ID = FIRST_BYTE_ID + ord("\n")
FIRST_TEXT_ID = FIRST_BYTE_ID + len(BYTE_PIECES)

_schema: Any = sentencepiece_model_pb2  # Its classes are generated at import time.
_PIECE_TYPES = _schema.ModelProto.SentencePiece
# The tag of field 200, which is the first extension field; the length, 12 bytes; and "mtprep".
_SIGNATURE = b"\xc2\x0c\x0cmtprep"
_METADATA, _CHECKSUM = struct.Struct("BB"), struct.Struct("<I")
_TRAILER_SIZE = len(_SIGNATURE) + _METADATA.size + _CHECKSUM.size


def read_scores(model_proto: bytes) -> dict[str, float]:
    """Return the score of each text piece in the serialised `model_proto`, in id order."""
    pieces = _schema.ModelProto.FromString(model_proto).pieces
    return {entry.piece: entry.score for entry in pieces if entry.type == _PIECE_TYPES.NORMAL}


def read_algorithm(model_proto: bytes) -> str:
    """Return the algorithm of the serialised `model_proto`: "unigram" or "bpe"."""
    trainer = _schema.ModelProto.FromString(model_proto).trainer_spec
    return str(_schema.TrainerSpec.ModelType.Name(trainer.model_type)).lower()


def build_model_proto(
    algorithm: str, scores: Mapping[str, float], unused_pieces: Iterable[tuple[str, float]] = ()
) -> bytes:
    """Return a serialised sentencepiece model for `algorithm` that does not normalise text.

    scores: the score of each text piece.
    unused_pieces: (piece, score) of intermediate BPE merges, which are never emitted.
    """
    model = _schema.ModelProto()
    for piece in CONTROL_PIECES:
        model.pieces.add(piece=piece, type=_PIECE_TYPES.CONTROL)
    model.pieces[UNKNOWN_ID].type = _PIECE_TYPES.UNKNOWN
    for piece in BYTE_PIECES:
        model.pieces.add(piece=piece, type=_PIECE_TYPES.BYTE)
    for piece_type, pieces in (
        (_PIECE_TYPES.NORMAL, scores.items()),
        (_PIECE_TYPES.UNUSED, unused_pieces),
    ):
        for piece, score in pieces:
            model.pieces.add(piece=piece.replace(" ", SPACE_MARK), score=score, type=piece_type)
    trainer, normalizer = model.trainer_spec, model.normalizer_spec
    trainer.model_type = _schema.TrainerSpec.ModelType.Value(algorithm.upper())
    trainer.vocab_size, trainer.byte_fallback, trainer.pad_id = len(model.pieces), True, PADDING_ID
    trainer.split_by_whitespace = not any(" " in piece[1:] for piece in scores)
    normalizer.name, normalizer.remove_extra_whitespaces = "identity", False
    return bytes(model.SerializeToString())


def append_trailer(model_proto: bytes, input_type: str) -> bytes:
    """Return `model_proto` with a trailer of the format version, `input_type` and a CRC-32."""
    payload = model_proto + _SIGNATURE + _METADATA.pack(FORMAT_VERSION, INPUTS.index(input_type))
    return payload + _CHECKSUM.pack(zlib.crc32(payload))


def read_model_file(path: StrPath) -> tuple[bytes, str]:
    """Validate the model file `path`, and return its sentencepiece protobuf and its input type."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise MtprepError(f"cannot read: {error.strerror}", path) from error
    model_proto, trailer = content[:-_TRAILER_SIZE], content[-_TRAILER_SIZE:]
    has_trailer = bool(model_proto) and trailer.startswith(_SIGNATURE)
    if not has_trailer and BYTE_PIECES[0].encode() not in content[:128]:
        raise MtprepError("is not a model that `mtprep subword train` wrote", path)
    payload, checksum = content[: -_CHECKSUM.size], content[-_CHECKSUM.size :]
    if not has_trailer or checksum != _CHECKSUM.pack(zlib.crc32(payload)):
        raise MtprepError(
            "the subword model is truncated, damaged or rewritten by another program. "
            "Copy or train it again",
            path,
        )
    version, input_index = _METADATA.unpack_from(trailer, len(_SIGNATURE))
    validate_format_version(version, FORMAT_VERSION, path)
    if input_index >= len(INPUTS):
        raise MtprepError(f"has input type {input_index}, which needs a newer mtprep", path)
    return model_proto, INPUTS[input_index]
