"""F1 computed directly from label arrays, for selecting epochs and tuning ensemble weights."""

from collections.abc import Sequence

from mtprep.tagging.sequence.labels import Labels, compute_padded_width, find_word_spans
from mtprep.tagging.training.examples import Examples
from mtprep.tokens import find_entities, is_entity_tagset


def _extract_spans(labels: Labels, tags: Sequence[str]) -> set[tuple[object, ...]]:
    width = compute_padded_width(len(tags))
    first_units, last_units = find_word_spans(labels, width)
    word_tags = (tags[index] for index in (labels[first_units] % width).tolist())
    words = zip(first_units.tolist(), last_units.tolist(), word_tags, strict=True)
    return set(find_entities(words)) if is_entity_tagset(tags) else set(words)


def compute_label_f1(labels: Labels, tags: Sequence[str], gold: Examples) -> float:
    """Return the joint F1 of `labels`, uint16 [unit_count], against `gold`.

    `tags` is the tag set of `labels`. For entity tags, the result is the entity F1.
    """
    predicted, reference = _extract_spans(labels, tags), _extract_spans(gold.labels, gold.tags)
    return 2 * len(predicted & reference) / max(1, len(predicted) + len(reference))
