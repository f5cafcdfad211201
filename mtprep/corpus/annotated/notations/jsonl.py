"""JSON Lines: one object per sentence. It can represent everything that other notations can."""

import re
from typing import Any

from mtprep.corpus.annotated.notations.conllu import NON_WORD_LINES_KEY
from mtprep.corpus.annotated.sentence import Annotated, join_words, normalize_long_tokens
from mtprep.errors import MtprepError
from mtprep.files import format_json_line, parse_json_line
from mtprep.tokens import LongToken, find_entities, is_entity_tagset, iterate_long_spans

OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')

_TOKEN_KEYS = ("word", "pos", "start", "end")
_FORBIDDEN_CHARACTER = re.compile("[\0\n\r]")


def _validate_condition(condition: object, expected: str) -> None:
    if not condition:
        raise MtprepError(f"expected {expected}")


def _is_object_list(items: Any, **types: type) -> bool:
    """Return whether `items` is a list of dicts whose keys have exactly the `types`."""
    return isinstance(items, list) and all(
        isinstance(item, dict)
        and all(type(item.get(key)) is value_type for key, value_type in types.items())
        for item in items
    )


def _pop_tokens(record: dict[str, Any]) -> list[dict[str, Any]]:
    tokens: Any = record.pop("tokens", None) if "tokens" in record else record.pop("words", None)
    if isinstance(tokens, list) and isinstance(record.get("tags"), list):
        tags = record.pop("tags")
        _validate_condition(
            len(tags) == len(tokens), f"as many tags as words ({len(tokens)}), got {len(tags)}"
        )
        tokens = [{"word": word, "pos": tag} for word, tag in zip(tokens, tags, strict=True)]
    _validate_condition(
        _is_object_list(tokens, word=str, pos=str), '"tokens", each with a "word" and a "pos"'
    )
    return list(tokens)


def _pop_long_tokens(record: dict[str, Any], token_count: int) -> list[LongToken]:
    items = record.pop("long_tokens", [])
    _validate_condition(
        _is_object_list(items, size=int, pos=str), 'a "size" and a "pos" in each long token'
    )
    _validate_condition(
        all(item["pos"].split() == [item["pos"]] for item in items), "tags without spaces"
    )
    sizes = [item["size"] for item in items]
    _validate_condition(
        not items or (min(sizes) > 0 and sum(sizes) == token_count),
        f"long tokens with positive sizes that cover all {token_count} tokens",
    )
    return [LongToken(item["size"], item["pos"]) for item in items]


def _is_positioned_line_list(lines: Any, token_count: int) -> bool:
    """Return whether `lines` is a list of [position, text] with positions up to `token_count`."""
    return isinstance(lines, list) and all(
        isinstance(entry, list)
        and list(map(type, entry)) == [int, str]
        and 0 <= entry[0] <= token_count
        for entry in lines
    )


def parse_jsonl(line: str) -> Annotated:
    """Parse a `line` with one JSON object. Unknown keys are stored in `columns` or `extras`."""
    record = parse_json_line(line)
    _validate_condition(isinstance(record, dict), "a JSON object")
    tokens = _pop_tokens(record)
    words, tags = (tuple(token[key] for token in tokens) for key in ("word", "pos"))
    _validate_condition(
        all(words) and not _FORBIDDEN_CHARACTER.search("".join(words + tags)),
        "non-empty words, and no line break or NUL in a word or tag",
    )
    long_tokens = _pop_long_tokens(record, len(tokens))
    _validate_condition(
        _is_positioned_line_list(record.get(NON_WORD_LINES_KEY, []), len(tokens)),
        f"[position, text] entries in {NON_WORD_LINES_KEY}",
    )
    has_offsets = isinstance(record.get("text"), str) and _is_object_list(
        tokens, start=int, end=int
    )
    extra_keys = dict.fromkeys(key for token in tokens for key in token if key not in _TOKEN_KEYS)
    return Annotated(
        words,
        tags,
        normalize_long_tokens(long_tokens, tags),
        id=None if record.get("id") is None else str(record["id"]),
        text=record.pop("text") if has_offsets else None,
        spans=tuple((token["start"], token["end"]) for token in tokens) if has_offsets else (),
        columns={key: tuple(token.get(key) for token in tokens) for key in extra_keys},
        extras=record,
    )


def write_jsonl(sentence: Annotated) -> str:
    """Format `sentence` as a line of JSON. `text` defaults to the words joined by spaces."""
    words, text, spans = sentence.words, sentence.text, sentence.spans
    if text is None:
        text, spans = join_words(words, [True] * len(words))
    tokens = [
        {"word": word, "pos": tag, "start": start, "end": end}
        for word, tag, (start, end) in zip(words, sentence.tags, spans, strict=True)
    ]
    for name, cells in sentence.columns.items():
        for token, cell in zip(tokens, cells, strict=True):
            if cell is not None:
                token[name] = cell
    record: dict[str, Any] = {} if sentence.id is None else {"id": sentence.id}
    record.update(text=text, tokens=tokens)
    if sentence.long_tokens:
        record["long_tokens"] = [
            {"word": "".join(words[start:stop]), "pos": tag, "size": stop - start}
            for start, stop, tag in iterate_long_spans(sentence.long_tokens)
        ]
    labels = [str(cell or "O") for cell in sentence.columns.get("entity", ())] or sentence.tags
    if is_entity_tagset(labels):
        entities = find_entities((*span, label) for span, label in zip(spans, labels, strict=True))
        record["entities"] = [
            {"text": text[entity.start : entity.end], **entity._asdict()} for entity in entities
        ]
    record.update(sentence.extras)
    if record["text"] != text:  # The corpus has a text, but no offsets into it.
        for token in tokens:
            del token["start"], token["end"]
    return format_json_line(record)
