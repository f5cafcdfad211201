"""Reading pairs from two subtitle files of the same video."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from mtprep.corpus.parallel import Row
from mtprep.corpus.parallel.cue_alignment import (
    MAX_OFFSET,
    CueGroup,
    Span,
    estimate_offsets,
    group_cues,
)
from mtprep.documents.subtitles import Cue, read_cues, remove_styles
from mtprep.errors import MtprepError, add_error_location

# After offset correction, about 45% of the cues of unrelated files are within each error.
_MIN_MATCHING_FRACTION = 0.55
_MAX_SPAN_ERROR, _MAX_START_ERROR = 600, 150
_MIN_CUES_TO_COMPARE = 20
_MIN_DURATION = 200  # For a cue that ends before it starts.

_log = logging.getLogger(__name__)


def _load_cues(lines: Iterable[str], name: str) -> list[Cue]:
    """Return the cues in `lines` of the file `name` that have text, in time order, unstyled."""
    with add_error_location(name):
        cues = [cue._replace(text=remove_styles(cue.text)) for cue in read_cues(lines)]
        if not any(cue.text for cue in cues):
            raise MtprepError("has no subtitle cue with text")
    return sorted((cue for cue in cues if cue.text), key=attrgetter("start"))


def _list_spans(cues: list[Cue]) -> list[Span]:
    return [(cue.start, max(cue.end, cue.start + _MIN_DURATION)) for cue in cues]


def _has_matching_times(groups: list[CueGroup], source: list[Span], target: list[Span]) -> bool:
    """Return whether the `groups` of `source` and `target` agree in time more than by chance."""
    if min(len(source), len(target)) < _MIN_CUES_TO_COMPARE:
        return bool(groups)
    matching_spans = [group for group in groups if group.error <= _MAX_SPAN_ERROR]
    # Subtitlers agree on when speech starts, but may show a cue for longer.
    matching_starts = [
        group
        for group in groups
        if abs(source[group.source.start][0] - target[group.target.start][0]) <= _MAX_START_ERROR
    ]
    return any(
        sum(len(group.source) for group in matches) >= _MIN_MATCHING_FRACTION * len(source)
        or sum(len(group.target) for group in matches) >= _MIN_MATCHING_FRACTION * len(target)
        for matches in (matching_spans, matching_starts)
    )


def _align_cues(source: list[Cue], target: list[Cue], names: Sequence[str]) -> list[CueGroup]:
    source_spans, target_spans = _list_spans(source), _list_spans(target)
    if source_spans == target_spans:  # Most translations copy the timings.
        return [CueGroup(range(i, i + 1), range(i, i + 1), 0) for i in range(len(source))]
    offsets = estimate_offsets(source_spans, target_spans)
    shifted_spans = [
        (start + offset, end + offset)
        for (start, end), offset in zip(source_spans, offsets, strict=True)
    ]
    groups = group_cues(shifted_spans, target_spans)
    if not _has_matching_times(groups, shifted_spans, target_spans):
        raise MtprepError(
            f"{' and '.join(names)} have too few cues at matching times. They must be for the "
            f"same video, with an offset of at most {MAX_OFFSET // 1000} seconds"
        )
    if (max_offset := max(map(abs, offsets))) >= 1000:
        _log.info("%s: corrected time offsets of up to %.1f s", names[1], max_offset / 1000)
    return groups


def read_subtitle_pairs(sides: Sequence[Iterable[str]], names: Sequence[str]) -> Iterator[Row]:
    """Yield the pairs in `sides`, the lines of the source and the target file `names`.

    A cue with no counterpart gives a pair with an empty side, and has the line of its own file.
    """
    source, target = map(_load_cues, sides, names)
    groups = _align_cues(source, target, names)
    source_index = target_index = 0
    end_marker = CueGroup(range(len(source), 0), range(len(target), 0), 0)
    for group in (*groups, end_marker):
        for cue in source[source_index : group.source.start]:
            yield Row(cue.line, cue.text, "")
        for cue in target[target_index : group.target.start]:
            yield Row(cue.line, "", cue.text)
        if group is not end_marker:
            yield Row(
                source[group.source.start].line,
                " ".join(source[index].text for index in group.source),
                " ".join(target[index].text for index in group.target),
            )
        source_index, target_index = group.source.stop, group.target.stop
    for side, (cues, name) in enumerate(zip((source, target), names, strict=True)):
        if count := len(cues) - sum(len((group.source, group.target)[side]) for group in groups):
            _log.warning("%s: %d of %d cues have no counterpart", name, count, len(cues))
