"""From raw monolingual files to sentences that are tokenised like a prepared corpus."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from mtprep.concurrency.adaptive import map_adaptive
from mtprep.documents.markup import remove_html_tags
from mtprep.errors import MtprepError
from mtprep.files import Block, get_display_name, join_lines, split_lines
from mtprep.files.reading import read_blocks
from mtprep.pipeline.monolingual.held_out import HeldOutIndex
from mtprep.pipeline.monolingual.raw_text import decode_raw_blocks
from mtprep.pipeline.prepare.batches import MAX_LOCAL_CHARACTERS
from mtprep.pipeline.prepare.english_factors import MAX_LOCAL_BYTES
from mtprep.pipeline.prepare.summary import format_drop_counts
from mtprep.tagging import FileSpacing, Spacing
from mtprep.text.forms.filters import RawTextFilter
from mtprep.text.normalization.spelling import SpaceMode, canonicalize_text
from mtprep.text.scripts import is_plausible_english, is_plausible_myanmar
from mtprep.text.sentences import sentences as list_sentences
from mtprep.text.zawgyi.documents import ZawgyiConverter
from mtprep.translation.preprocessing import Preprocessor


class MonolingualSettings(NamedTuple):
    """How to read and tokenise monolingual text in `language`.

    spacing: as in `PrepareSettings`.
    has_english_factors: whether English is written as word|POS|lemma.
    held_out_paths: the dev and test text in `language`.
    """

    language: str
    spacing: FileSpacing
    preprocessor: Preprocessor
    has_english_factors: bool
    held_out_paths: tuple[Path, ...]


@lru_cache(maxsize=1)
def _load_held_out_index(paths: tuple[Path, ...]) -> HeldOutIndex:
    """Index each line of `paths`, and each sentence in it. A process does this once."""
    sentences = []
    for path in paths:
        name = get_display_name(path)
        text_filter, converter = RawTextFilter(name, ()), ZawgyiConverter(name)
        for block in map(text_filter.apply, read_blocks(path)):
            text = converter.convert_text(block.text)
            sentences += split_lines(text) + list_sentences(text, zawgyi=False)
    return HeldOutIndex(sentences)


def _read_files(
    paths: Sequence[Path], settings: MonolingualSettings
) -> Iterator[tuple[Block, Spacing]]:
    for path in paths:
        name, blocks = get_display_name(path), read_blocks(path)
        yield from decode_raw_blocks(blocks, name, settings.language, settings.spacing, None)


def _preprocess_block(
    item: tuple[Block, Spacing], settings: MonolingualSettings
) -> tuple[bytes, Counter[str]]:
    """Return the tokens of the block's accepted sentences, and its sentence counts by outcome."""
    (text, _), spacing = item
    if "<" in text:
        text = join_lines(map(remove_html_tags, split_lines(text)))
    if spacing == "ignore":
        text = canonicalize_text(text, SpaceMode.IGNORE)
    sentences = list_sentences(text, zawgyi=False)
    has_overlap = _load_held_out_index(settings.held_out_paths).find_overlap(sentences)
    counts = Counter(read=len(sentences), overlap=int(has_overlap.sum()))
    is_plausible = is_plausible_english if settings.language == "en" else is_plausible_myanmar
    sentences = list(filter(is_plausible, compress(sentences, (~has_overlap).tolist())))
    counts["wrong_script"] = counts["read"] - counts["overlap"] - len(sentences)
    if not sentences:
        return b"", counts
    preprocessor = settings.preprocessor
    if settings.language == "my":
        return preprocessor.tag_myanmar(join_lines(sentences), spacing), counts
    if settings.has_english_factors:
        return join_lines(preprocessor.tag_english_lines(sentences)).encode(), counts
    return preprocessor.tokenize_english(join_lines(sentences)).encode(), counts


def write_monolingual_text(
    paths: Sequence[Path], output: Path, settings: MonolingualSettings, jobs: int | None
) -> tuple[int, dict[str, int]]:
    """Stream the sentences of `paths` to `output` as tokens, using `jobs` workers.

    Return the number of sentences read, and the number dropped for each reason.
    """
    local_size = MAX_LOCAL_BYTES if settings.has_english_factors else MAX_LOCAL_CHARACTERS
    if settings.language == "my" and settings.preprocessor.tagger.model.is_neural:
        local_size = sys.maxsize
    _load_held_out_index.cache_clear()  # An earlier run may have had other text at these paths.
    _load_held_out_index(settings.held_out_paths)
    results = map_adaptive(
        partial(_preprocess_block, settings=settings),
        _read_files(paths, settings),
        jobs,
        lambda item: len(item[0].text),
        local_size,
    )
    totals = Counter(read=0, wrong_script=0, overlap=0)
    with output.open("wb") as stream:
        for tokens, counts in results:
            stream.write(tokens)
            totals.update(counts)
    read_count = totals.pop("read")
    if totals.total() == read_count:
        cause = f"dropped {format_drop_counts(totals)}" if read_count else "it is empty"
        raise MtprepError(f"the monolingual text has no sentence to train on: {cause}", paths[0])
    return read_count, dict(totals)
