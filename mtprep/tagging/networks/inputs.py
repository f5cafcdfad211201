"""Converting units of text to network inputs, for both training and inference."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.neural.batching import pad_rows
from mtprep.neural.devices import Batch
from mtprep.tagging.networks.modules import UNKNOWN_ID_COUNT, NetworkConfig
from mtprep.tagging.networks.pieces import SubwordEncoder, SubwordEncoding, build_subword_batch
from mtprep.tagging.sequence.constraints import Layout
from mtprep.tagging.sequence.labels import SINGLE, Labels, compute_padded_width
from mtprep.text.characters import Characters, decode_code_points
from mtprep.text.syllables import LINE_END, MYANMAR_NUMBER, STACK, URL, Units

# Units that occur once are treated as unknown, so that the unknown-unit embeddings are trained.
_MIN_UNIT_FREQUENCY = 2
# Longer units, such as a pasted key, are truncated so that they do not fill an encoder's windows.
_MAX_UNIT_LENGTH = 64
_PADDING_MULTIPLE = 8


class InputSequence(NamedTuple):
    """The input for one independently tagged sequence, which is usually a sentence."""

    units: slice  # Its range among the units of the text.
    unit_ids: NDArray[np.int64]  # [unit_count]
    previous_labels: Labels  # [unit_count], from the previous pass. Empty if there is none.
    subwords: SubwordEncoding | None  # None for a BiLSTM.

    @property
    def size(self) -> int:
        """The number of input positions, which determines time and memory."""
        if self.subwords is None:
            return len(self.unit_ids)
        return len(self.subwords.windows) * len(self.subwords.windows[0])


def _extract_unit_strings(text: Characters, units: Units) -> list[str]:
    string = decode_code_points(text)
    ends = np.minimum(units.ends, units.starts + _MAX_UNIT_LENGTH)
    return [
        string[start:end] for start, end in zip(units.starts.tolist(), ends.tolist(), strict=True)
    ]


def build_unit_vocabulary(text: Characters, units: Units) -> list[str]:
    """Return the sorted strings of the `units` that occur more than once in `text`."""
    counts = Counter(_extract_unit_strings(text, units))
    return sorted(
        unit for unit, count in counts.items() if count >= _MIN_UNIT_FREQUENCY and unit != "\n"
    )


class InputBuilder:
    """Builds the inputs of a network with `config`. Only an encoder uses `tokenizer_json`."""

    def __init__(self, config: NetworkConfig, tokenizer_json: str) -> None:
        self._config = config
        self._unit_ids = {
            unit: index for index, unit in enumerate(config.syllables, UNKNOWN_ID_COUNT)
        }
        self._subword_encoder = (
            SubwordEncoder(tokenizer_json, config.window) if config.encoder else None
        )

    def _compute_space_mask(self, units: Units, previous_labels: Labels) -> list[bool]:
        """Return whether each unit has a space before it in the encoder's input.

        Spaces in the original text are ignored here. They only constrain the decoder.
        """
        if self._config.reads == "words":
            has_space = previous_labels // compute_padded_width(1) <= SINGLE
        elif self._config.reads == "syllables":
            has_space = units.types != STACK
        else:
            is_non_syllable = np.isin(units.types, range(MYANMAR_NUMBER, URL + 1))
            has_space = is_non_syllable | np.append(False, is_non_syllable[:-1])
        return list((has_space & (units.types != LINE_END)).tolist())

    def build_sequences(
        self, text: Characters, units: Units, layout: Layout, previous_labels: Labels
    ) -> list[InputSequence]:
        """Return one input per sequence of `layout`, which partitions the `units` of `text`.

        previous_labels: uint16 [unit_count] from the previous pass, or empty.
        """
        strings = _extract_unit_strings(text, units)
        unit_ids = np.array(list(map(self._unit_ids.get, strings, units.types.tolist())), np.int64)
        spans = [slice(start, end) for start, end in layout.sequence_spans.tolist()]
        encodings: Sequence[SubwordEncoding | None] = [None] * len(spans)
        if self._subword_encoder:
            has_space = self._compute_space_mask(units, previous_labels)
            encodings = [
                self._subword_encoder.encode_units(strings[span], [False, *has_space[span][1:]])
                for span in spans
            ]
        return [
            InputSequence(span, unit_ids[span], previous_labels[span], encoding)
            for span, encoding in zip(spans, encodings, strict=True)
        ]

    def compute_padded_width(self, sequence: InputSequence) -> int:
        """Return the padded length of the windows of `sequence`, independent of its batch."""
        length = len(sequence.subwords.windows[0]) if sequence.subwords else 0
        return min(-(-length // _PADDING_MULTIPLE) * _PADDING_MULTIPLE, self._config.window)

    def build_batch(self, sequences: Sequence[InputSequence], min_width: int = 0) -> Batch:
        """Pad `sequences` into one batch of int64 arrays.

        unit_ids, previous_labels: [sequence_count, max_unit_count]; the latter if it is an input.
        lengths: [sequence_count].

        An encoder also gets the arrays of `build_subword_batch`, padded to at least `min_width`.
        """
        batch = {
            "unit_ids": pad_rows([sequence.unit_ids for sequence in sequences]),
            "lengths": np.array([len(sequence.unit_ids) for sequence in sequences]),
        }
        if self._config.earlier_labels:
            batch["previous_labels"] = pad_rows(
                [sequence.previous_labels for sequence in sequences]
            )
        if self._config.encoder:
            padding_id = self._config.encoder.get("pad_token_id") or 0
            encodings = [sequence.subwords for sequence in sequences if sequence.subwords]
            batch |= build_subword_batch(encodings, padding_id, min_width)
        return batch
