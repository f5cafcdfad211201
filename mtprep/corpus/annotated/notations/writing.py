"""Formatting a sentence in any notation, with a check that it round-trips."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from mtprep.corpus.annotated.notations import alt, conll, conllu, ibes, inline, jsonl
from mtprep.corpus.annotated.notations.reading import LINE_PARSERS
from mtprep.corpus.annotated.sentence import Annotated, normalize_long_tokens
from mtprep.corpus.annotated.tagsets import derive_compound_tag, map_tag, map_to_upos
from mtprep.errors import MtprepError
from mtprep.text import MAIN_RANGE
from mtprep.tokens import LongToken, iterate_long_spans

_COMPOUNDS, _LONG_TAGS, _IDS, _COLUMNS = "long tokens", "long tokens' tags", "ids", "columns"


class _Writer(NamedTuple):
    write: Callable[[Annotated], str]
    capabilities: tuple[str, ...] = ()  # In addition to the words and their tags.


_WRITERS = {
    "words": _Writer(inline.write_words),
    "factored": _Writer(inline.write_factored),
    "slash": _Writer(inline.write_slash),
    "ibes": _Writer(ibes.write_ibes),
    "mypos": _Writer(inline.write_mypos, (_COMPOUNDS,)),
    "cicling": _Writer(inline.write_cicling, (_COMPOUNDS,)),
    "nova": _Writer(inline.write_nova, (_COMPOUNDS, _LONG_TAGS)),
    "alt": _Writer(alt.write_alt, (_COMPOUNDS, _LONG_TAGS, _IDS)),
    "conll": _Writer(conll.write_conll),
    "conllu": _Writer(conllu.write_conllu, (_COMPOUNDS, _LONG_TAGS, _IDS, _COLUMNS)),
    "jsonl": _Writer(jsonl.write_jsonl, (_COMPOUNDS, _LONG_TAGS, _IDS, _COLUMNS)),
}
# Nothing else is syntax in any notation, so most sentences skip the round-trip check.
_RESERVED_SYNTAX = re.compile(f"[^A-Za-z0-9{MAIN_RANGE}.,-]|-DOCSTART-|SNT")


def list_unsupported_annotations(sentence: Annotated, notation: str) -> Iterator[str]:
    """Yield a label for each annotation of `sentence` that `notation` cannot represent."""
    capabilities = _WRITERS[notation].capabilities
    if sentence.long_tokens and _COMPOUNDS not in capabilities:
        yield _COMPOUNDS
    elif _LONG_TAGS not in capabilities and any(
        tag != derive_compound_tag(sentence.tags[start:stop])
        for start, stop, tag in iterate_long_spans(sentence.long_tokens)
    ):
        yield _LONG_TAGS
    if sentence.id and _IDS not in capabilities:
        yield _IDS
    if notation != "jsonl":
        supported_names = ["id", "text", "entities"]
        if notation == "conllu":
            supported_names.append(conllu.NON_WORD_LINES_KEY)
        yield from (f"the field {name}" for name in sentence.extras if name not in supported_names)
    if _COLUMNS not in capabilities:
        supported_names = conll.list_tag_columns(sentence) if notation == "conll" else []
        names = (name for name, cells in sentence.columns.items() if any(c != "_" for c in cells))
        yield from (f"the column {name}" for name in names if name not in supported_names)


def _parse_record(record: str, notation: str) -> Annotated:
    lines = record.lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\n").split("\n")
    if notation == "conllu":
        return conllu.parse_conllu(lines)
    if notation == "conll":
        return conll.parse_conll_output(lines)
    if notation == "alt":
        word_line, tag_line = lines
        return alt.parse_alt(word_line, tag_line)
    [line] = lines
    return LINE_PARSERS[notation](alt.split_id(line)[1])


def _is_round_trip_safe(sentence: Annotated, notation: str) -> bool:
    """Return whether `sentence` is unchanged by writing and parsing it in `notation`."""
    write, capabilities = _WRITERS[notation]
    record = write(sentence)
    if notation == "words":
        return tuple(record.split()) == sentence.words
    try:
        parsed = _parse_record(record, notation)
    except MtprepError, ValueError:  # ValueError is a wrong line count or word count.
        return False
    is_upos = notation == "conllu" and conllu.XPOS_COLUMN in sentence.columns
    tags = parsed.columns.get("upos", ()) if is_upos else parsed.tags
    return (
        (parsed.words, tags) == (sentence.words, sentence.tags)
        and (_LONG_TAGS not in capabilities or parsed.long_tokens == sentence.long_tokens)
        and (_COMPOUNDS not in capabilities or parsed.long().words == sentence.long().words)
        and (notation != "conllu" or "_" not in tags)
    )


def _validate_round_trip(sentence: Annotated, notation: str) -> None:
    values = [*sentence.words, *sentence.tags, *(token.tag for token in sentence.long_tokens)]
    values += [
        sentence.id or "",
        *(str(cell) for cells in sentence.columns.values() for cell in cells),
    ]
    has_reserved_syntax = sentence.extras or _RESERVED_SYNTAX.search("".join(values))
    if not has_reserved_syntax or _is_round_trip_safe(sentence, notation):
        return
    invalid_words = (
        f"the word {word[:60]!r} with the tag {tag[:60]!r}"
        for word, tag in zip(sentence.words, sentence.tags, strict=True)
        if not _is_round_trip_safe(Annotated((word,), (tag,)), notation)
    )
    raise MtprepError(
        f"{notation} cannot represent {next(invalid_words, 'this sentence')}. Choose jsonl"
    )


def _map_tagset(sentence: Annotated, tagset: str, notation: str) -> Annotated:
    tags = tuple(map_tag(tag, tagset) for tag in sentence.tags)
    long_tokens = (LongToken(size, map_tag(tag, tagset)) for size, tag in sentence.long_tokens)
    columns = sentence.columns
    if notation == "conllu":  # NOVA's tags are too coarse to derive UPOS from afterwards.
        is_upos = conllu.XPOS_COLUMN in columns
        columns = {"upos": sentence.tags if is_upos else map_to_upos(sentence.tags), **columns}
        columns.pop(conllu.XPOS_COLUMN, None)
    return replace(
        sentence, tags=tags, long_tokens=normalize_long_tokens(long_tokens, tags), columns=columns
    )


def write_sentence(sentence: Annotated, notation: str, tagset: str | None = None) -> str:
    """Return the record of `sentence` in `notation`, with its line endings.

    `tagset` maps the tags of both layers. Raise MtprepError if the record would not round-trip.
    """
    try:
        mapped = _map_tagset(sentence, tagset, notation) if tagset else sentence
        if notation != "jsonl" and mapped.words:
            _validate_round_trip(mapped, notation)
        return _WRITERS[notation].write(mapped)
    except MtprepError as error:
        raise MtprepError(error.message, sentence.path, sentence.line or None) from None
