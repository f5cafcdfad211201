"""Removing the spaces of the inputs that are spaced by syllable."""

from collections.abc import Callable, Iterable, Iterator

from mtprep.corpus.parallel import ParallelInput, list_paths
from mtprep.corpus.parallel.pairs import Pairs
from mtprep.files import get_display_name, join_lines, split_lines
from mtprep.tagging.spacing import SpacingDetector
from mtprep.text.normalization.spelling import SpaceMode, canonicalize_text

# Receives each batch before it is joined, and whether it is spaced by syllable.
type BatchInspector = Callable[[Pairs, bool], None]


def join_syllables(pairs: Pairs) -> Pairs:
    """Return `pairs` with canonical Myanmar that has only the spaces that "ignore" keeps."""
    text = canonicalize_text(join_lines(pairs.myanmar), SpaceMode.IGNORE)
    return pairs._replace(myanmar=split_lines(text))


class SyllableJoiner:
    """Joins the syllables of the parallel `text`, where it is spaced by syllable.

    source_language: the language of the first of two files.
    should_join: if false, the spacing is only detected.
    joined_count: the number of pairs joined so far.
    """

    def __init__(self, text: ParallelInput, source_language: str, should_join: bool) -> None:
        file_name = get_display_name(list_paths(text)[0 if source_language == "my" else -1])
        self._detector = SpacingDetector(file_name if should_join else None)
        self._should_join, self.joined_count = should_join, 0

    def join_batches(
        self, batches: Iterable[Pairs], inspect_batch: BatchInspector | None
    ) -> Iterator[Pairs]:
        """Pass each of `batches` to any `inspect_batch`, and yield it, joined where needed."""
        for pairs in batches:
            is_syllable_spaced = self._detector.classify_block(join_lines(pairs.myanmar))
            if inspect_batch:
                inspect_batch(pairs, is_syllable_spaced)
            if is_syllable_spaced and self._should_join:
                self.joined_count += len(pairs.lines)
                pairs = join_syllables(pairs)
            yield pairs
