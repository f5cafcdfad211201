"""Conversion of an annotated corpus to another notation, tag set or layer."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from typing import get_args

from mtprep.corpus.annotated.notations import WRITABLE_NOTATIONS, Layer
from mtprep.corpus.annotated.notations.alt import get_paired_paths, list_corpus_files
from mtprep.corpus.annotated.notations.detection import SAMPLE_LINE_COUNT
from mtprep.corpus.annotated.notations.reading import LINE_PARSERS, read_corpus, read_records
from mtprep.corpus.annotated.notations.writing import list_unsupported_annotations, write_sentence
from mtprep.corpus.annotated.sentence import Annotated
from mtprep.corpus.annotated.tagsets import TAGSETS
from mtprep.errors import MtprepError, validate_choice
from mtprep.files import STANDARD_STREAM, StrPath, get_display_name
from mtprep.files.writing import atomic_write, validate_no_input_overwrite
from mtprep.text.streaming.content_types import ContentType, classify_content
from mtprep.text.streaming.outputs import validate_output

logger = logging.getLogger(__name__)


def _validate_detectable_notation(head: Sequence[Annotated], to: str, tagset: str | None) -> None:
    """Raise MtprepError if `head`, written in `to`, would be detected as another notation."""
    text = "".join(write_sentence(sentence, to, tagset) for sentence in head)
    expected = [sentence for sentence in head if sentence.words]
    if to in ("words", "alt") or not expected:
        return
    try:
        actual = [sentence for sentence in read_records(text.split("\n"), to) if sentence.words]
    except MtprepError:
        actual = []
    is_same = len(actual) == len(expected) and all(
        parsed.words == original.words
        and (tagset or original.tags in (parsed.tags, *parsed.columns.values()))
        for original, parsed in zip(expected, actual, strict=True)
    )
    if not is_same:
        message = f"in {to}, this corpus would be detected as another notation. Choose jsonl"
        raise MtprepError(message, head[0].path)


def _log_omitted_annotations(sentences: Iterable[Annotated], to: str) -> Iterator[Annotated]:
    """Yield `sentences`, then log the annotations that the notation `to` cannot represent."""
    omitted: set[str] = set()
    for sentence in sentences:
        omitted.update(list_unsupported_annotations(sentence, to))
        yield sentence
    if omitted:
        logger.info(f"omitted, because {to} cannot represent them: {', '.join(sorted(omitted))}")


def _list_output_paths(output: StrPath, to: str) -> Sequence[StrPath]:
    if to != "alt":
        return [output]
    if paired_paths := get_paired_paths(output):
        return paired_paths
    message = "alt is a pair of files. Name one of them as the output, such as corpus-tok.nova"
    raise MtprepError(message, get_display_name(output, "standard output"))


def _list_replaceable_types(
    output: StrPath, head: Sequence[Annotated], to: str, tagset: str | None
) -> list[ContentType]:
    """Return the content types that an earlier conversion may have written to `output`.

    `head` is the first sentences of this conversion.
    """
    if to in (*LINE_PARSERS, "alt") and output != STANDARD_STREAM and Path(output).is_file():
        with suppress(MtprepError):
            list(islice(read_corpus(output, notation=to), SAMPLE_LINE_COUNT))
            return list(ContentType)
    if to == "alt":  # ALT files have ids, so they are indistinguishable from other tables.
        return [ContentType.TABLE]
    sample_bytes = "".join(write_sentence(sentence, to, tagset) for sentence in head).encode()
    return [classify_content(sample_bytes), *([] if to == "words" else [ContentType.TAGGED])]


def convert(
    path: StrPath,
    output: StrPath = STANDARD_STREAM,
    *,
    to: str,
    tagset: str | None = None,
    layer: Layer = "short",
    column: int | str | None = None,
    notation: str | None = None,
    force: bool = False,
) -> None:
    """Stream the corpus in `path` to `output`, in the notation `to`.

    tagset: "nova" or "upos" to map the tags, or None to leave them unchanged.
    layer, column, notation: as for `read_annotated`.
    force: whether to overwrite an output file of another content type.
    """
    validate_choice("to", to, WRITABLE_NOTATIONS)
    validate_choice("layer", layer, get_args(Layer))
    if tagset is not None:
        validate_choice("tagset", tagset, TAGSETS)
    output_paths = _list_output_paths(output, to)
    validate_no_input_overwrite(output_paths, list_corpus_files([path]))
    sentences = read_corpus(path, column, notation)
    sentences = _log_omitted_annotations(
        map(Annotated.long, sentences) if layer == "long" else sentences, to
    )
    head = list(islice(sentences, SAMPLE_LINE_COUNT))
    _validate_detectable_notation(head, to, tagset)
    for file in output_paths:
        validate_output(file, _list_replaceable_types(file, head, to, tagset), force)
    with ExitStack() as stack:
        streams = [stack.enter_context(atomic_write(file)) for file in output_paths]
        for sentence in chain(head, sentences):
            record = write_sentence(sentence, to, tagset).encode()
            chunks = record.splitlines(keepends=True) if to == "alt" else [record]
            for stream, chunk in zip(streams, chunks, strict=True):
                stream.write(chunk)
