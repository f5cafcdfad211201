"""One tagging pass over units, by a CRF, a network or an ensemble."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.extras import require_extra
from mtprep.tagging.crf.features import Rows
from mtprep.tagging.crf.predictor import ExtraInputs, make_predictor, predict_labels, score_units
from mtprep.tagging.crf.templates import find_template_rows, hash_templates
from mtprep.tagging.dictionary import (
    ForcedTags,
    apply_dictionary,
    compute_enclosing_spans,
    find_in_lexicon,
    make_dictionary,
)
from mtprep.tagging.emissions import (
    apply_forced_tags,
    decode_labels,
    quantize_log_probabilities,
    quantize_votes,
)
from mtprep.tagging.model import CrfModel, EnsembleModel, Model, NetworkModel, find_in_vocabulary
from mtprep.tagging.sequence.confidence import compute_word_confidences
from mtprep.tagging.sequence.constraints import Layout, compute_boundary_constraints
from mtprep.tagging.sequence.forward_backward import Floats
from mtprep.tagging.sequence.labels import POSITION_COUNT, Labels, find_word_spans
from mtprep.tagging.sequence.viterbi import Scores, make_decoder
from mtprep.text.characters import Characters, decode_code_points
from mtprep.text.syllables import Units

NO_LABELS = np.zeros(0, np.uint16)
_NO_FORCED_TAGS = np.zeros(0, np.int16)
_NO_ROWS = np.zeros((0, 0), np.uint32)


class PassInput(NamedTuple):
    """A text that is ready to decode. The type of `precomputed` depends on the `Pass` subclass."""

    text: Characters
    units: Units
    layout: Layout
    precomputed: Any
    forced_tags: ForcedTags = _NO_FORCED_TAGS


class LabeledInput(NamedTuple):
    """A pass's input, and the label that it predicted for each unit."""

    pass_input: PassInput
    labels: Labels


class Pass(ABC):
    """Runs `model`, after its `before` pass if it has one. Use `make_pass` to create one."""

    def __init__(self, model: Model) -> None:
        self.model, self.width = model, model.width
        self._decoder = make_decoder(model.transitions, len(model.tags))
        self._previous_pass = make_pass(model.before) if model.before else None
        self._dictionary = (
            make_dictionary(model.dictionary, model.tags) if model.dictionary else None
        )

    @abstractmethod
    def _precompute_scoring_data(
        self, text: Characters, units: Units, layout: Layout, previous_labels: Labels
    ) -> Any:
        """Return the value of `PassInput.precomputed`."""

    @abstractmethod
    def compute_scores(self, pass_input: PassInput) -> Scores:
        """Return scores for `pass_input`, int16 [unit_count, label_count], at the model's scale."""

    def find_best_labels(self, pass_input: PassInput) -> Labels:
        """Return the Viterbi labels of `pass_input`, uint16 [unit_count]."""
        return decode_labels(self._decoder, self.compute_scores(pass_input), pass_input.layout)

    def _find_known_words(
        self, pass_input: PassInput, start_units: Any, final_units: Any
    ) -> NDArray[np.bool_]:
        """Return bool [word_count]: whether the model knows the word in each span of units."""
        text, units = decode_code_points(pass_input.text), pass_input.units
        spans = zip(
            units.starts[start_units].tolist(), units.ends[final_units].tolist(), strict=True
        )
        return find_in_vocabulary(self.model, (text[start:end] for start, end in spans))

    def prepare_input(
        self, text: Characters, units: Units, layout: Layout, previous_labels: Labels = NO_LABELS
    ) -> PassInput:
        """Do the work on `text`, `units` and `layout` that does not depend on forced tags.

        previous_labels: uint16 [unit_count] from the previous pass, or empty. A model that has a
            `before` pass runs that instead.
        """
        if previous_pass := self._previous_pass:
            # This pass's boundary constraints do not apply to tokens of another layer.
            is_same_layer = previous_pass.model.layer == self.model.layer
            previous_layout = (
                layout
                if is_same_layer
                else compute_boundary_constraints(text, units, False, previous_pass.model.joins_all)
            )
            previous_labels = previous_pass.find_best_labels(
                previous_pass.prepare_input(text, units, previous_layout)
            )
        precomputed = self._precompute_scoring_data(text, units, layout, previous_labels)
        return PassInput(text, units, layout, precomputed)

    def label_units(self, text: Characters, units: Units, is_segmented: bool) -> LabeledInput:
        """Label the `units` of `text`, and decode again under the dictionary if there is one.

        is_segmented: whether spaces are the only word boundaries.
        """
        layout = compute_boundary_constraints(text, units, is_segmented, self.model.joins_all)
        pass_input = self.prepare_input(text, units, layout)
        labels = self.find_best_labels(pass_input)
        if self._dictionary is None:
            return LabeledInput(pass_input, labels)
        start_units, final_units = find_word_spans(labels, self.width)
        is_known = self._find_known_words(pass_input, start_units, final_units)
        known_spans = compute_enclosing_spans(
            len(labels), start_units[is_known], final_units[is_known]
        )
        forced_tags = apply_dictionary(
            self._dictionary, text, units, layout.boundary_constraints, known_spans
        )
        pass_input = pass_input._replace(forced_tags=forced_tags)
        return LabeledInput(pass_input, self.find_best_labels(pass_input))

    def compute_confidences(self, labeled: LabeledInput) -> Floats:
        """Return float32 [unit_count], with each `labeled` word's probability at its last unit."""
        pass_input, labels = labeled
        return compute_word_confidences(
            self.model, self.compute_scores(pass_input), pass_input.layout, labels
        )


class _CrfPass(Pass):
    """Precomputes the templates' weight rows. The other features are extracted while decoding."""

    def __init__(self, model: CrfModel) -> None:
        super().__init__(model)
        self._predictor, self._templates = make_predictor(model), model.templates

    def _precompute_scoring_data(
        self, text: Characters, units: Units, layout: Layout, previous_labels: Labels
    ) -> Rows:
        if not len(self._templates):
            return _NO_ROWS
        hashes = hash_templates(
            self._templates, text, units, layout.sequence_spans, previous_labels
        )
        return find_template_rows(self._predictor.index, hashes)

    def compute_scores(self, pass_input: PassInput) -> Scores:
        text, units, layout, template_rows, forced_tags = pass_input
        return score_units(
            self._predictor, text, units, layout, ExtraInputs(template_rows, forced_tags)
        )

    def find_best_labels(self, pass_input: PassInput) -> Labels:
        text, units, layout, template_rows, forced_tags = pass_input
        return predict_labels(
            self._predictor, text, units, layout, ExtraInputs(template_rows, forced_tags)
        )

    def _find_known_words(
        self, pass_input: PassInput, start_units: Any, final_units: Any
    ) -> NDArray[np.bool_]:
        return find_in_lexicon(
            self._predictor.index, pass_input.text, pass_input.units, start_units, final_units
        )


class _NetworkPass(Pass):
    """Precomputes the label scores."""

    def __init__(self, model: NetworkModel) -> None:
        super().__init__(model)
        require_extra("a neural tagger")
        from mtprep.tagging.networks.scoring import open_network

        self._scorer = open_network(model)

    def _precompute_scoring_data(
        self, text: Characters, units: Units, layout: Layout, previous_labels: Labels
    ) -> Scores:
        return self._scorer.score_units(text, units, layout, previous_labels)

    def compute_scores(self, pass_input: PassInput) -> Scores:
        return apply_forced_tags(pass_input.precomputed, pass_input.forced_tags)


class _EnsemblePass(Pass):
    """Precomputes the members' mean scores, and the scores to decode: that mean, or the votes."""

    def __init__(self, model: EnsembleModel) -> None:
        super().__init__(model)
        self._members = [make_pass(member) for member in model.members]
        self._member_weights, self._is_voting = model.member_weights, model.legal is not None
        self._decoder = make_decoder(model.legal or model.transitions, len(model.tags))

    def _precompute_scoring_data(
        self, text: Characters, units: Units, layout: Layout, previous_labels: Labels
    ) -> tuple[Scores, Scores]:
        shape = (len(units.types), POSITION_COUNT * self.width)
        log_probabilities, votes = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        for member, weight in zip(self._members, self._member_weights, strict=True):
            pass_input = member.prepare_input(text, units, layout, previous_labels)
            log_probabilities += member.compute_scores(pass_input) * np.float32(
                weight * member.model.inverse_temperature
            )
            if self._is_voting:
                votes[np.arange(len(votes)), member.find_best_labels(pass_input)] += weight
        mean_scores = quantize_log_probabilities(log_probabilities)
        return mean_scores, quantize_votes(votes) if self._is_voting else mean_scores

    def compute_scores(self, pass_input: PassInput) -> Scores:
        return apply_forced_tags(pass_input.precomputed[0], pass_input.forced_tags)

    def find_best_labels(self, pass_input: PassInput) -> Labels:
        scores = apply_forced_tags(pass_input.precomputed[1], pass_input.forced_tags)
        return decode_labels(self._decoder, scores, pass_input.layout)


def make_pass(model: Model) -> Pass:
    """Return the `Pass` for the architecture of `model`."""
    pass_classes = {"crf": _CrfPass, "network": _NetworkPass, "ensemble": _EnsemblePass}
    return pass_classes[model.architecture](model)  # type: ignore[no-any-return]
