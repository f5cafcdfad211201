"""Streaming of files through a tagger, into any of the output formats."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, cast, get_args

from mtprep.corpus.annotated.notations.writing import write_sentence
from mtprep.corpus.annotated.sentence import Annotated, normalize_long_tokens
from mtprep.corpus.annotated.tagsets import TAGSETS, has_tagset_mapping
from mtprep.errors import MtprepError, validate_choice
from mtprep.factors import SEPARATOR, escape
from mtprep.files import STANDARD_STREAM, Block, StrPath, ensure_path_list, split_lines
from mtprep.tagging import FORMATS, FileSpacing
from mtprep.tagging.spacing import resolve_spacing, select_spacing_classifier
from mtprep.tagging.tagger import Style, Tagger, load_tagger
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.driver import InputFile, convert_files, resolve_shard_outputs
from mtprep.text.zawgyi import ZawgyiMode
from mtprep.tokens import Sentence, is_entity_tagset, iterate_long_spans

_CONFIDENCE_FORMATS = ("jsonl", "conllu")
_ENTITY_FORMATS = ("factored", "jsonl", "conll", "conllu")


def _predict_entity_tags(tagger: Tagger, tokens: Sentence, text: str) -> list[str]:
    """Return the tag that the entity `tagger` gives each of `tokens`, the words of `text`."""
    ends = [next_token.start for next_token in tokens[1:]] + [len(text)]
    separators = (
        "\n" if "\n" in text[token.end : end] else " "
        for token, end in zip(tokens, ends, strict=False)
    )
    separated_words = [
        token.word + separator for token, separator in zip(tokens, separators, strict=True)
    ]
    entity_tokens = tagger.tag("".join(separated_words), "segmented", zawgyi=False)
    starts = [token.start for token in entity_tokens]
    indices = (
        bisect_right(starts, start) - 1
        for start in accumulate(map(len, separated_words[:-1]), initial=0)
    )
    return [entity_tokens[max(index, 0)].pos for index in indices] if tokens else []


def _build_extra_columns(
    tokens: Sentence, text: str, entities: Tagger | None
) -> dict[str, list[Any]]:
    """Return the entity and confidence columns, where they apply, for the `tokens` of `text`."""
    columns: dict[str, list[Any]] = {}
    if entities:
        columns["entity"] = _predict_entity_tags(entities, tokens, text)
    if tokens.confidences:
        columns["confidence"] = [round(probability, 4) for probability in tokens.confidences]
    return columns


def _format_with_entity_factor(sentence: Annotated) -> str:
    factors = zip(sentence.words, sentence.tags, sentence.columns["entity"], strict=True)
    return " ".join(SEPARATOR.join(map(escape, word_factors)) for word_factors in factors) + "\n"


def _split_lines(
    tokens: Sentence, columns: dict[str, list[Any]], block: Block, file_name: str
) -> Iterator[Annotated]:
    """Yield a sentence for each line of the tagged `block`, with offsets relative to the line."""
    words, tags, starts = tokens.words, tokens.tags, [token.start for token in tokens]
    long_starts = [
        starts[word_index] for word_index, _, _ in iterate_long_spans(tokens.long_tokens)
    ]
    offset = 0
    for line_number, line in enumerate(split_lines(block.text), block.first_line):
        end = offset + len(line)
        word_slice = slice(bisect_left(starts, offset), bisect_left(starts, end))
        long_token_slice = slice(bisect_left(long_starts, offset), bisect_left(long_starts, end))
        yield Annotated(
            tuple(words[word_slice]),
            tuple(tags[word_slice]),
            normalize_long_tokens(tokens.long_tokens[long_token_slice], tags[word_slice]),
            file_name,
            line_number,
            text=line,
            spans=tuple(
                [(token.start - offset, token.end - offset) for token in tokens[word_slice]]
            ),
            columns={key: tuple(cells[word_slice]) for key, cells in columns.items()},
        )
        offset = end + 1


def _validate_output_options(format: str, confidence: bool, entities: Tagger | None) -> None:
    validate_choice("format", format, FORMATS)
    if confidence and format not in _CONFIDENCE_FORMATS:
        raise MtprepError(
            f"only {' and '.join(_CONFIDENCE_FORMATS)} support confidence, got format {format!r}"
        )
    if entities and format not in _ENTITY_FORMATS:
        raise MtprepError(
            f"only {', '.join(_ENTITY_FORMATS)} support entities, got format {format!r}"
        )
    if entities and not is_entity_tagset(entities.model.tags):
        tags = " ".join(entities.model.tags)
        raise MtprepError(
            f"the entity model's tags are not like B-LOC: {tags}. Train it with --column entity"
        )


def _resolve_tagset(tagset: str | None, format: str, tagger: Tagger) -> str | None:
    """Validate `tagset`, or if it is None, return the default of `format` for `tagger`."""
    if tagset is None:
        return "nova" if format == "nova" and has_tagset_mapping(tagger.model.tags) else None
    validate_choice("tagset", tagset, TAGSETS)
    return tagset


def tag_file(
    path: StrPath | Sequence[StrPath],
    output: StrPath = STANDARD_STREAM,
    *,
    tagger: Tagger | None = None,
    format: str = FORMATS[0],
    tagset: str | None = None,
    spacing: FileSpacing = "auto",
    confidence: bool = False,
    entities: Tagger | None = None,
    zawgyi: bool | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> None:
    """Tag the file or files `path` into `output`, in constant memory. "-" is stdin or stdout.

    output: several inputs are concatenated, or keep their names if this is a directory.
    tagger: None for the default model.
    format: one of FORMATS.
    tagset: maps the model's tags. The nova format uses NOVA's tags if a mapping exists.
    spacing: "auto" ignores the spaces of a file that is spaced by syllable, and is otherwise
        "boundary". The other values are as in `Tagger`.
    zawgyi: see `Tagger`.
    confidence: add each word's probability, in jsonl or conllu.
    entities: a second tagger, whose tags, such as B-LOC, each word also gets.
    jobs, scheduler: the worker count, and the address of a Dask cluster to run on.
    force: replace an `output` that holds something other than such text.
    """
    _validate_output_options(format, confidence, entities)
    active_tagger = tagger or load_tagger()
    tagset = _resolve_tagset(tagset, format, active_tagger)
    is_inline = format in get_args(Style)
    # The other writers map tags themselves, as CoNLL-U's UPOS is derived from the original tag.
    if tagset is not None and is_inline:
        active_tagger = active_tagger.with_tagset(tagset)
    # A sentence's id is its line number, which is unique only within one input.
    paths = ensure_path_list(path)
    needs_file_in_ids = (
        format == "conllu" and len(paths) > 1 and not resolve_shard_outputs(paths, output)
    )

    def tag_block(block: Block, zawgyi: ZawgyiMode, file: InputFile) -> bytes:
        mode = resolve_spacing(spacing, file.is_syllable_spaced)
        if is_inline and not entities:
            return active_tagger.render(block.text, cast(Style, format), mode, zawgyi=zawgyi)
        tokens = active_tagger.tag(block.text, mode, confidence=confidence, zawgyi=zawgyi)
        columns = _build_extra_columns(tokens, block.text, entities)
        lines = _split_lines(tokens, columns, block, file.name)
        if needs_file_in_ids:
            lines = (replace(line, id=f"{file.file_index + 1}-{line.line}") for line in lines)
        if is_inline:
            return "".join(map(_format_with_entity_factor, lines)).encode()
        return "".join(write_sentence(line, format, tagset) for line in lines).encode()

    convert_files(
        tag_block,
        paths,
        output,
        jobs,
        zawgyi,
        scheduler,
        is_slow=active_tagger.model.is_neural,
        create_spacing_classifier=select_spacing_classifier(spacing),
        force=force,
        replaceable=() if format == "words" else [ContentType.TAGGED],
    )
