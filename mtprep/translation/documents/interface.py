"""Messages of a user interface, as PO and XLIFF files have: format strings and access keys."""

import re
from collections.abc import Collection, Sequence

from mtprep.documents.access_keys import match_access_key
from mtprep.translation.documents import Code, Message, Parts, Syntax, TranslateMessages
from mtprep.translation.documents.codes import (
    ICU_CODES,
    ICU_SELECTION,
    INTERFACE_CODES,
    LISP_CODES,
    PRINTF_CODES,
    split_codes,
)
from mtprep.translation.documents.layout import get_text, merge_text

_PRINTF_FLAG = re.compile(
    r"(?:possible-)?(?:c|objc|python|php|perl|ruby|awk|lua|tcl|go|d|javascript|java-printf|boost"
    r"|elisp|librep|gcc-internal|gfc-internal|object-pascal)-format"
)
_LISP_FLAGS = ("lisp-format", "scheme-format")
_MARKUP_ESCAPES = (("&", "&amp;"), ("<", "&lt;"))
_BRACE_ESCAPES = (("{", "("), ("}", ")"))
_TRAILING_PUNCTUATION = " \t\n.:…"


def create_message(line: int, parts: Parts, flags: Collection[str] = ()) -> Message:
    """Return a message for `parts`, whose text is split at placeholders. `flags` are gettext's."""
    is_printf = any(map(_PRINTF_FLAG.fullmatch, flags))
    pattern = PRINTF_CODES if is_printf else INTERFACE_CODES
    if any(flag in _LISP_FLAGS for flag in flags):
        pattern = LISP_CODES
    elif not is_printf and re.search(ICU_SELECTION, get_text(parts)):
        pattern = ICU_CODES
    split_parts: Parts = []
    for part in merge_text(parts):
        split_parts += split_codes(part, pattern) if isinstance(part, str) else [part]
    sigils = {part.markup[:1] for part in split_parts if isinstance(part, Code)}
    # A character that the source has as text is not markup in this message.
    text_characters = set(get_text(split_parts))
    escapes: list[tuple[str, str]] = []
    if is_printf or ("%" in sigils and "%" not in text_characters):
        escapes.append(("%", "%%"))
    if "{" in sigils:
        escapes += _BRACE_ESCAPES
    if sigils & {"<", "&"} and not text_characters & {"<", "&"}:
        escapes += _MARKUP_ESCAPES
    if "sh-format" in flags:
        escapes.append(("$", "＄"))
    if "java-format" in flags or pattern is ICU_CODES:  # An apostrophe starts a quote.
        escapes.append(("'", "’"))
    return Message(line, split_parts, Syntax(pattern, escapes=tuple(escapes)))


def _remove_access_key(message: Message) -> tuple[Message, str]:
    """Return `message` without its access key marker, and the key, such as "_O", or ""."""
    label = match_access_key(get_text(message.parts))
    # A marker inside a lower-case word is an identifier, such as file_name.
    if not label or (label["marker"] == "_" and label["word"][0].islower()):
        return message, ""
    marker = label["marker"]
    parts = [part.replace(marker, "") if isinstance(part, str) else part for part in message.parts]
    return message._replace(parts=parts), marker + label["word"].partition(marker)[2][0].upper()


def _append_access_key(parts: Parts, access_key: str) -> Parts:
    if not access_key:
        return parts
    suffix = ""
    if isinstance(last := parts[-1], str):
        text = last.rstrip(_TRAILING_PUNCTUATION)
        parts, suffix = [*parts[:-1], text], last[len(text) :]
    return merge_text([*parts, f" ({access_key})", suffix])


def translate_interface_messages(
    messages: Sequence[Message], translate_messages: TranslateMessages
) -> list[Parts]:
    """Translate `messages`. An access key follows its label in parentheses, as in "ဖွင့် (_O)"."""
    labels = list(map(_remove_access_key, messages))
    translations = translate_messages([message for message, _ in labels])
    return list(map(_append_access_key, translations, (key for _, key in labels)))
