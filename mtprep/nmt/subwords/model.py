"""Subword models: training, loading, and conversion between text, pieces and ids."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
from sentencepiece import SentencePieceProcessor

from mtprep.errors import MtprepError, iter_texts
from mtprep.files import StrPath, ensure_path_list, join_lines, split_lines
from mtprep.files.bundle import COMPRESSED_SUFFIXES
from mtprep.files.writing import atomic_write
from mtprep.nmt.subwords.pieces import (
    PieceRenderer,
    decode_line_bytes,
    get_piece_bytes,
    join_pieces,
)
from mtprep.nmt.subwords.reading import read_words
from mtprep.nmt.subwords.sampling import Sampler
from mtprep.nmt.subwords.settings import SubwordSettings
from mtprep.nmt.subwords.storage import (
    BYTE_PIECES,
    CONTROL_PIECES,
    END_ID,
    FIRST_BYTE_ID,
    LINE_FEED_ID,
    PADDING_ID,
    START_ID,
    UNKNOWN_ID,
    append_trailer,
    read_model_file,
    read_scores,
)
from mtprep.nmt.subwords.training import train_model_proto
from mtprep.nmt.subwords.units import SPACE_MARK
from mtprep.text.normalization.normalizer import normalize
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.outputs import validate_output

_LINE_BATCH_SIZE = 2000
_SPACE_MARK_IDS = [FIRST_BYTE_ID + byte for byte in SPACE_MARK.encode()]


def _prepare_lines(lines: Iterable[str], input_type: str) -> list[str]:
    if isinstance(lines, str):
        raise MtprepError("lines must be a list of lines, got one string")
    single_lines = [line.replace("\n", " ") for line in iter_texts("lines", lines)]
    return (
        single_lines if input_type == "words" else split_lines(normalize(join_lines(single_lines)))
    )


def _restore_space_marks(ids: Iterable[int]) -> list[int]:
    """Return `ids` with each line feed replaced by the bytes of ▁."""
    restored_ids = []
    for id_ in ids:
        if id_ == LINE_FEED_ID:
            restored_ids += _SPACE_MARK_IDS
        else:
            restored_ids.append(id_)
    return restored_ids


def validate_model_path(path: StrPath) -> None:
    """Raise MtprepError if the model file `path` has the suffix of a compressed file."""
    if str(path).endswith(COMPRESSED_SUFFIXES):
        raise MtprepError("sentencepiece cannot read a compressed model. Remove the suffix", path)


class Subwords:
    """A subword model. It normalises its input lines, unless `input` is "words".

    input: the input type that the model was trained on; see `SubwordSettings`.
    pieces: the vocabulary by id, with ▁ for a space: 4 control symbols, 256 bytes, and then text.
    starts_word: bool [piece_count], whether the piece starts with a space, as a line's first does.
    """

    unknown_id, start_id, end_id, padding_id = UNKNOWN_ID, START_ID, END_ID, PADDING_ID

    def __init__(self, model_proto: bytes, input_type: str) -> None:
        self.input = input_type
        self._model_proto = model_proto
        self._processor = SentencePieceProcessor(model_proto=model_proto)
        self.pieces: Sequence[str] = (*CONTROL_PIECES, *BYTE_PIECES, *read_scores(model_proto))
        self._piece_bytes = list(map(get_piece_bytes, self.pieces))
        self.starts_word = np.array([content.startswith(b" ") for content in self._piece_bytes])

    def __len__(self) -> int:
        return len(self.pieces)

    def __reduce__(self) -> tuple[type[Subwords], tuple[bytes, str]]:
        return Subwords, (self._model_proto, self.input)

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self._model_proto, self.input == "syllables")

    @cached_property
    def _renderer(self) -> PieceRenderer:
        return PieceRenderer(self._piece_bytes)

    def _segment_lines(self, lines: Sequence[str], dropout: float, seed: int) -> list[list[int]]:
        if not 0 <= dropout <= 1:
            raise MtprepError(f"dropout must be from 0 to 1, got {dropout!r}")
        # Sentencepiece would read a literal ▁ as a space. A line feed is a safe placeholder for
        # it, since no line contains one.
        masked_lines = [line.replace(SPACE_MARK, "\n") for line in lines]
        rows: list[list[int]] = self._processor.encode(masked_lines, num_threads=1)
        for line, ids in zip(lines, rows, strict=True):
            if SPACE_MARK in line:
                ids[:] = _restore_space_marks(ids)
        return self._sampler.sample_segmentations(rows, dropout, seed) if dropout else rows

    def encode_ids(
        self, lines: Iterable[str], *, dropout: float = 0.0, seed: int = 0
    ) -> list[list[int]]:
        """Return the ids of each of `lines`, with no control symbols.

        `dropout` above 0 samples a segmentation, which `seed` determines. A syllable is split
        into several ids only if it is not in the vocabulary.
        """
        return self._segment_lines(_prepare_lines(lines, self.input), dropout, seed)

    def decode_ids(self, ids_lists: Iterable[Iterable[int]]) -> list[str]:
        """Return one line per list in `ids_lists`, omitting control symbols and invalid UTF-8."""
        return [
            decode_line_bytes(b"".join(map(self._piece_bytes.__getitem__, ids)))
            for ids in ids_lists
        ]

    def encode(
        self, lines: Iterable[str], *, spell: bool = False, dropout: float = 0.0, seed: int = 0
    ) -> list[list[str]]:
        """Return the pieces of each of `lines`. `dropout` and `seed` are as for `encode_ids`.

        An out-of-vocabulary syllable or character is not split. With `spell`, it is split into
        smaller pieces, so that every piece is in the vocabulary.
        """
        return self.encode_normalized_lines(_prepare_lines(lines, self.input), spell, dropout, seed)

    def encode_normalized_lines(
        self, lines: Sequence[str], spell: bool = False, dropout: float = 0.0, seed: int = 0
    ) -> list[list[str]]:
        """Apply `encode` with `spell`, `dropout` and `seed`, without normalising `lines`."""
        batch_starts = range(0, len(lines), _LINE_BATCH_SIZE)
        batches = (lines[start : start + _LINE_BATCH_SIZE] for start in batch_starts)
        rows = iter(self._segment_lines(lines, dropout, seed))
        if spell:
            return [list(map(self.pieces.__getitem__, ids)) for ids in rows]
        texts = (
            self._renderer.render_lines(batch, islice(rows, len(batch))).decode()
            for batch in batches
        )
        return [line.split() for text in texts for line in split_lines(text)]

    def render_normalized_lines(self, lines: Sequence[str]) -> bytes:
        """Return the pieces of normalised `lines` as UTF-8 lines, with no object per piece."""
        return self._renderer.render_lines(lines, self._segment_lines(lines, 0, 0))

    @staticmethod
    def decode(pieces_lists: Iterable[Iterable[str]]) -> list[str]:
        """Return one line per list in `pieces_lists`: the normalised input of `encode`."""
        if not isinstance(pieces_lists, Iterable):
            raise MtprepError(f"pieces_lists must be a list, got {type(pieces_lists).__name__}")
        return [join_pieces(iter_texts("pieces", pieces)) for pieces in pieces_lists]

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model to `path`, for `load_subwords` or sentencepiece.

        `force` overwrites a file that is not a subword model.
        """
        validate_model_path(path)
        validate_output(path, [ContentType.SUBWORD_MODEL], force)
        with atomic_write(path) as stream:
            stream.write(append_trailer(self._model_proto, self.input))


def learn_subwords(lines: Iterable[str], settings: SubwordSettings | None = None) -> Subwords:
    """Train a model with `settings` on `lines`, which have no factors and may mix languages."""
    settings = settings or SubwordSettings()
    return Subwords(
        train_model_proto(_prepare_lines(lines, settings.input), settings), settings.input
    )


def train_subwords(
    paths: StrPath | Iterable[StrPath],
    settings: SubwordSettings | None = None,
    *,
    factored: bool | None = None,
    zawgyi: bool | None = None,
) -> Subwords:
    """Train one model with `settings` on the normalised text of the files `paths`.

    factored: whether tokens have factors, which training ignores. None detects it.
    zawgyi: whether the files are Zawgyi. None detects it.
    """
    settings = settings or SubwordSettings()
    lines = [
        line
        for path in ensure_path_list(paths)
        for line in read_words(path, settings.input, factored, zawgyi)
    ]
    return Subwords(train_model_proto(lines, settings), settings.input)


def load_subwords(path: StrPath) -> Subwords:
    """Load the model that `Subwords.save` wrote to `path`."""
    return Subwords(*read_model_file(path))
