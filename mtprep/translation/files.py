"""`mtprep translate`: a file's translations, or its n-best lists in Moses's format."""

from collections.abc import Iterator
from functools import partial

from mtprep.errors import MtprepError, add_error_location, validate_choice, validate_range
from mtprep.factors import ESCAPES, SEPARATOR
from mtprep.files import Block, StrPath, get_display_name, join_lines, split_lines
from mtprep.smt.moses.tables import FIELD_SEPARATOR
from mtprep.smt.settings import MAX_N_BEST
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.driver import InputFile, convert_files
from mtprep.text.zawgyi import ZawgyiMode
from mtprep.translation.base import STYLES, BaseTranslator, Style
from mtprep.translation.documents import Languages
from mtprep.translation.documents.files import open_input, translate_document

# The content types that translation can write, and so may overwrite, by target language.
_OUTPUT_TYPES = {
    "en": (ContentType.N_BEST, ContentType.RAW_ENGLISH, ContentType.TOKENIZED_ENGLISH),
    "my": (
        ContentType.N_BEST,
        ContentType.TAGGED,
        ContentType.RAW_MYANMAR,
        ContentType.SEGMENTED_MYANMAR,
    ),
}


def _generate_n_best_lines(
    translator: BaseTranslator,
    lines: list[str],
    start_index: int,
    count: int,
    style: Style,
    jobs: int | None,
) -> Iterator[str]:
    n_best_lists = translator.search_n_best(lines, count, style, jobs)
    for line_index, translations in enumerate(n_best_lists, start_index):
        for text, score, features in translations:
            visible_names = (name for name in features if name not in translator.hidden_features)
            values = (
                f"{name}= {' '.join(f'{value:.7g}' for value in features[name])}"
                for name in visible_names
            )
            fields = (
                str(line_index),
                text.replace(SEPARATOR, ESCAPES[SEPARATOR]) if style == "text" else text,
                " ".join(values),
                f"{score:.7g}",
            )
            yield f" {FIELD_SEPARATOR} ".join(fields)


def translate_file(
    translator: BaseTranslator,
    path: StrPath = "-",
    output: StrPath = "-",
    *,
    style: Style = "text",
    n_best: int | None = None,
    zawgyi: bool | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> None:
    """Translate each line of the file `path` with `translator`, and write it to `output`.

    A PO, XLIFF, SRT or WebVTT file is translated into the same format.

    style, zawgyi, jobs: see `BaseTranslator`.
    n_best: write up to this many translations per line, as `index ||| text ||| features ||| score`.
    force: overwrite `output` whatever it contains.
    """
    validate_choice("style", style, STYLES)
    if n_best is not None:
        validate_range("n_best", n_best, 1, MAX_N_BEST)
    text_format, blocks = open_input(path)
    if text_format:
        if style != "text" or n_best is not None:
            message = "is a document, so it cannot be translated to tokens, factors or n-best lists"
            raise MtprepError(message, get_display_name(path))
        languages = Languages(translator.text.source_language, translator.text.target_language)
        translate_lines = partial(translator.translate_many, jobs=jobs, zawgyi=zawgyi)
        translate_document(translate_lines, languages, text_format, blocks, path, output, force)
        return

    def translate_block(block: Block, _: ZawgyiMode, file: InputFile) -> bytes:
        lines = split_lines(block.text)
        with add_error_location(file.name, block.first_line):
            if n_best is None:
                return join_lines(translator.search_best(lines, style, jobs)).encode()
            start_index = block.first_line - 1
            entries = _generate_n_best_lines(translator, lines, start_index, n_best, style, jobs)
            return join_lines(entries).encode()

    # Blocks are converted one at a time, since the decoder uses all `jobs` threads on each.
    convert_files(
        translate_block,
        path,
        output,
        1,
        zawgyi if translator.has_raw_myanmar_source(style) else False,
        create_filter=partial(translator.create_source_filter, style=style),
        read_input=lambda *_: blocks,
        force=force,
        replaceable=_OUTPUT_TYPES[translator.text.target_language],
    )
