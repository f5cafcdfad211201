"""Tokenizing a sentence into windows of subword pieces, and aligning its units with the pieces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mtprep.neural.batching import pad_rows
from mtprep.neural.devices import Batch

IntArray = NDArray[np.int64]


class SubwordEncoding(NamedTuple):
    """One sentence as encoder input. A location is a window index and a position in that window."""

    windows: list[list[int]]  # Piece ids, including special tokens. All have the same length.
    first_piece_locations: IntArray  # [unit_count, 2]
    last_piece_locations: IntArray  # [unit_count, 2]
    boundary_flags: IntArray  # [unit_count]: 1 if the unit starts a piece, plus 2 if it ends one.


class SubwordEncoder:
    """Applies the tokenizer `tokenizer_json`, in windows of at most `window_size` pieces."""

    def __init__(self, tokenizer_json: str, window_size: int) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # Treat "<mask>" in the input as plain text.
        probe = self._tokenizer.encode("a")
        text_positions = [
            position for position, sequence_id in enumerate(probe.sequence_ids) if sequence_id == 0
        ]
        self._prefix_ids = probe.ids[: text_positions[0]]
        self._suffix_ids = probe.ids[text_positions[-1] + 1 :]
        self._placeholder_id = probe.ids[text_positions[0]]
        self._capacity = window_size - len(self._prefix_ids) - len(self._suffix_ids)

    def _split_into_windows(self, ids: list[int]) -> tuple[list[list[int]], IntArray]:
        """Return windows of `ids` that overlap by half, and locations int64 [piece_count, 2].

        Each piece is located in the window whose centre is nearest to it.
        """
        last_start = max(0, len(ids) - self._capacity)
        starts = np.array([*range(0, last_start, max(1, self._capacity // 2)), last_start])
        positions = np.arange(len(ids))
        midpoints = (starts[:-1] + starts[1:] + self._capacity) // 2
        window_indices = np.searchsorted(midpoints, positions, "right")
        windows = [
            self._prefix_ids + ids[start : start + self._capacity] + self._suffix_ids
            for start in starts.tolist()
        ]
        window_positions = positions - starts[window_indices] + len(self._prefix_ids)
        return windows, np.stack([window_indices, window_positions], axis=1)

    def encode_units(self, units: Sequence[str], space_mask: Sequence[bool]) -> SubwordEncoding:
        """Tokenize the concatenated `units`, with a space before those that `space_mask` marks."""
        spaced_units = [
            f" {unit}" if has_space else unit
            for unit, has_space in zip(units, space_mask, strict=True)
        ]
        ends = np.cumsum([len(unit) for unit in spaced_units])
        starts = ends - [len(unit) for unit in units]
        encoding = self._tokenizer.encode("".join(spaced_units), add_special_tokens=False)
        if len(encoding):
            ids, offsets = encoding.ids, encoding.offsets
        else:  # A tokenizer may drop unknown characters, even a whole sentence of them.
            ids, offsets = [self._placeholder_id], [(0, 1)]
        piece_starts, piece_ends = np.maximum.accumulate(offsets).T
        first_pieces = np.minimum(np.searchsorted(piece_ends, starts, "right"), len(ids) - 1)
        last_pieces = np.maximum(np.searchsorted(piece_starts, ends) - 1, first_pieces)
        is_boundary = first_pieces[1:] > last_pieces[:-1]
        windows, locations = self._split_into_windows(ids)
        boundary_flags = np.append(True, is_boundary) + 2 * np.append(is_boundary, True)
        return SubwordEncoding(
            windows, locations[first_pieces], locations[last_pieces], boundary_flags
        )


def build_subword_batch(
    encodings: Sequence[SubwordEncoding], padding_id: int, min_width: int = 0
) -> Batch:
    """Pad `encodings` into int64 arrays, filling windows with `padding_id` to at least `min_width`.

    input_ids, attention_mask: [window_count, width].
    first_piece_indices, last_piece_indices: [sentence_count, max_unit_count], which index the
        flattened `input_ids`.
    boundary_flags: [sentence_count, max_unit_count].
    """
    windows = [window for encoding in encodings for window in encoding.windows]
    ids = pad_rows(windows, padding_id, min_width)
    window_offsets = np.cumsum([0] + [len(encoding.windows) for encoding in encodings])

    def flatten_locations(locations: list[IntArray]) -> IntArray:
        pairs = zip(locations, window_offsets, strict=False)
        return pad_rows(
            [(rows[:, 0] + offset) * ids.shape[1] + rows[:, 1] for rows, offset in pairs]
        )

    return {
        "input_ids": ids,
        "attention_mask": pad_rows([[1] * len(window) for window in windows], 0, min_width),
        "first_piece_indices": flatten_locations(
            [encoding.first_piece_locations for encoding in encodings]
        ),
        "last_piece_indices": flatten_locations(
            [encoding.last_piece_locations for encoding in encodings]
        ),
        "boundary_flags": pad_rows([encoding.boundary_flags for encoding in encodings]),
    }
