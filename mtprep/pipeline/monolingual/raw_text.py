"""Reading raw text in one language, and tagging it for a language model."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import get_args

from mtprep.concurrency.threads import map_ordered
from mtprep.errors import MtprepError, validate_choice
from mtprep.factors import FACTOR_NAMES
from mtprep.files import Block, StrPath, get_display_name, split_lines
from mtprep.files.reading import read_blocks
from mtprep.lm.sentences import WHOLE_TOKEN
from mtprep.tagging import FileSpacing, Spacing
from mtprep.text.forms.detection import (
    REJECTED_AS_TOKENS,
    WRONG_LANGUAGE_FORMS,
    Form,
    FormChecker,
    detect_forms,
)
from mtprep.text.forms.filters import RawTextFilter


def decode_raw_blocks(
    blocks: Iterable[Block], name: str, language: str, spacing: FileSpacing, zawgyi: bool | None
) -> Iterator[tuple[Block, Spacing]]:
    """Yield `blocks` of the file `name` as Unicode without tags or entities, and their spacing.

    `spacing` and `zawgyi` are as in `PrepareSettings`, and apply if `language` is "my".
    """
    # Imported here because `lm` does not need them for tokenised text, and they are slow to load.
    from mtprep.tagging.spacing import SpacingDetector, resolve_spacing
    from mtprep.text.zawgyi.documents import ZawgyiConverter

    text_filter, converter = RawTextFilter(name), ZawgyiConverter(name, zawgyi)
    detector = SpacingDetector(name)
    wrong_form = WRONG_LANGUAGE_FORMS[language]
    for block in map(text_filter.apply, blocks):
        # Only the start is checked, because real text has sections in the other language.
        if block.first_line == 1 and any(detect_forms(split_lines(block.text), [wrong_form])):
            raise MtprepError(wrong_form.value, name)
        if language == "en":
            yield block, "boundary"
            continue
        text = converter.convert_text(block.text)
        is_syllable_spaced = spacing == "auto" and detector.classify_block(text)
        yield block._replace(text=text), resolve_spacing(spacing, is_syllable_spaced)
    text_filter.report()
    converter.log_conversions()


def _validate_token_blocks(blocks: Iterable[Block], name: str, factor: int) -> Iterator[Block]:
    try:
        yield from map(FormChecker(name, REJECTED_AS_TOKENS).check, blocks)
    except MtprepError as error:
        if not error.message.endswith(Form.UNSEGMENTED.value):
            raise
        option = "--factor word or --factor pos" if factor == WHOLE_TOKEN else "--raw"
        raise MtprepError(f"{error.message}, or give {option}", name, error.line) from error


@dataclass(frozen=True, kw_only=True)
class TaggingReader:
    """The `reader` of `train_lm` and `score_file` that also accepts raw Myanmar, as `lm` does.

    If a factor is requested and a file is untagged Myanmar that lacks it, the file is normalised,
    segmented and tagged, line for line. Any other file is read as tokens.

    tagger: the tagger's file, or None for the default model.
    spacing, zawgyi: as in `PrepareSettings`.
    is_raw: whether to tag every file, even one that appears to be segmented or tagged.
    jobs: the number of threads. The default is one per core.
    """

    tagger: StrPath | None = None
    spacing: FileSpacing = "auto"
    zawgyi: bool | None = None
    is_raw: bool = False
    jobs: int | None = None

    def __post_init__(self) -> None:
        validate_choice("spacing", self.spacing, get_args(FileSpacing))

    def __call__(self, path: StrPath, factor: int) -> Iterator[Block]:
        """Yield the tokens of `path` in blocks. `factor` is a factor index or WHOLE_TOKEN."""
        name, blocks = get_display_name(path), read_blocks(path)
        initial_blocks = list(islice(blocks, 1))
        blocks = chain(initial_blocks, blocks)
        can_tag = factor != WHOLE_TOKEN and factor < len(FACTOR_NAMES)
        if can_tag and any(self._needs_tagging(block.text, factor) for block in initial_blocks):
            return self._tag_blocks(blocks, name, FACTOR_NAMES[factor] == "stem")
        return _validate_token_blocks(blocks, name, factor)

    def _needs_tagging(self, text: str, factor: int) -> bool:
        """Whether to tag a file that starts with `text`, to read the factor with this index."""
        if self.is_raw:
            return True
        lines = split_lines(text)
        if any(detect_forms(lines, (Form.TAGGED, Form.SUBWORDS))):
            return False
        accepts_words = factor == 0 and self.spacing == "auto" and not self.zawgyi
        return any(detect_forms(lines, [Form.UNSEGMENTED if accepts_words else Form.MYANMAR]))

    def _tag_blocks(self, blocks: Iterable[Block], name: str, stem: bool) -> Iterator[Block]:
        from mtprep.translation.preprocessing import Preprocessor

        logging.getLogger(__name__).info("%s: segmenting and tagging raw Myanmar", name)
        tagger_path = None if self.tagger is None else Path(self.tagger)
        preprocessor = Preprocessor(
            case="keep", spacing="boundary", stem=stem, tagger_path=tagger_path
        )
        # This also loads the tagger before the threads start. A neural one uses every core itself.
        jobs = 1 if preprocessor.tagger.model.is_neural else self.jobs

        def tag_block(item: tuple[Block, Spacing]) -> Block:
            block, spacing = item
            return block._replace(text=preprocessor.tag_myanmar(block.text, spacing).decode())

        raw_blocks = decode_raw_blocks(blocks, name, "my", self.spacing, self.zawgyi)
        return map_ordered(tag_block, raw_blocks, jobs)
