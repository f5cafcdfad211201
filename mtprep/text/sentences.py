"""Splitting Myanmar and English paragraphs into sentences."""

import re
from collections.abc import Iterable, Iterator

from mtprep.text import MYANMAR
from mtprep.text.english_sentences import find_english_boundaries
from mtprep.text.normalization.normalizer import normalize
from mtprep.text.sentence_marks import TAG, is_label, skip_closing_quote, skip_suffix
from mtprep.text.zawgyi import ZawgyiMode

# The pattern starts with a character class, which the regex engine can search for quickly.
_TERMINATOR = re.compile(
    rf"""
    [hw<။?!]
    (?: (?:(?<=h)ttps?://|(?<=w)ww\.)[!-~]*[\w/]     # A URL, in which ? does not end a sentence.
      | (?<=<)(?:[?!]|{TAG.removeprefix("<")})
      | (?P<end>(?<=။)|(?<=[?!])(?<![(\[].)[?!]*+(?![A-Za-z0-9]))
    )
    """,
    re.VERBOSE | re.ASCII,
)
# A quotation is part of the sentence that reports it.
_CONTINUATION = re.compile(
    r"""
    \s*+["']?\s*+
    (?: (?:ဟု|ဟူ(?=၍|၏|သ|လို|မူ|ရာ)|လို့|ဆိုပြီး|ဆိုတဲ့|ဆိုသော|ဆိုသည့်|တဲ့)
        (?![\u102b-\u103f]|[က-အ]\u1037?[\u1039\u103a])  # Not the start of ဟုတ် or ဟုမ္မလင်း.
      | [၊,;]
    )
    """,
    re.VERBOSE,
)
# The usual boundary: a letter follows, so there is no suffix, and it starts no quotative.
_PLAIN_BOUNDARY = re.compile("။ ?(?!ဟ|လို့|ဆို|တဲ့)[က-အ]")
_MYANMAR_CHARACTER = re.compile(f"[{MYANMAR}]")
_LATIN_LETTER = re.compile("[A-Za-z]")
_ALPHANUMERIC = re.compile(r"[^\W_]|[၌-၏]")
_ENGLISH_FULL_STOP = re.compile(r"\.(?<=[A-Za-z\d]\.)(?![A-Za-z\d])")
_ENGLISH_PHRASE = re.compile(r"[A-Za-z],? [a-z]")


def _is_english(text: str) -> bool:
    """Whether `text` has no ။, and more Latin letters than Myanmar characters."""
    if "။" in text or not _LATIN_LETTER.search(text):
        return False
    if not _MYANMAR_CHARACTER.search(text):
        return True
    is_mostly_latin = len(_LATIN_LETTER.findall(text)) > len(_MYANMAR_CHARACTER.findall(text))
    return is_mostly_latin and bool(_ENGLISH_PHRASE.search(text))


def _find_myanmar_boundaries(line: str) -> Iterator[int]:
    start = end = 0
    while match := _TERMINATOR.search(line, end):
        end = match.end()
        if end == len(line):
            return
        if _PLAIN_BOUNDARY.match(line, end - 1):
            yield (start := end)
        elif match["end"] is not None:
            end = skip_closing_quote(line, start, skip_suffix(line, end))
            if not _CONTINUATION.match(line, end):
                yield (start := end)


def _find_embedded_english_boundaries(text: str) -> Iterator[int]:
    """Yield the ends of the English sentences that precede the Myanmar sentence in `text`."""
    start = 0
    for end in find_english_boundaries(text):
        sentence = text[start:end]
        if not _is_english(sentence):
            return
        is_quoted = not sentence.endswith(".") and not _is_english(text[end : end + 20])
        if _ENGLISH_PHRASE.search(sentence) and not (is_quoted or _CONTINUATION.match(text, end)):
            yield end
        start = end


def _split_at_boundaries(line: str, boundaries: Iterable[int]) -> list[str]:
    """Split `line`, except after a label, and before or after text with no letter or digit."""
    starts = [0]
    previous_end, has_text = 0, False
    for end in boundaries:
        has_text = has_text or bool(_ALPHANUMERIC.search(line, previous_end, end))
        previous_end = end
        if has_text and not is_label(line, starts[-1], end):
            starts.append(end)
            has_text = False
    if len(starts) == 1:
        return [line.strip()]
    if not _ALPHANUMERIC.search(line, starts[-1]):
        starts.pop()
    return [line[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]


def split_line(line: str) -> list[str]:
    """Return the sentences of the normalised `line`, each a substring of it."""
    has_full_stop = "." in line
    has_other_terminator = has_full_stop or "?" in line or "!" in line or "…" in line
    if not has_other_terminator and line.find("။") in (-1, len(line) - 1):
        return [stripped] if (stripped := line.strip()) else []
    if _is_english(line):
        return _split_at_boundaries(line, find_english_boundaries(line))
    segments = _split_at_boundaries(line, _find_myanmar_boundaries(line))
    if not (has_full_stop and _ENGLISH_FULL_STOP.search(line)):
        return segments
    return [
        sentence
        for segment in segments
        for sentence in _split_at_boundaries(segment, _find_embedded_english_boundaries(segment))
    ]


def split_sentences(text: str, zawgyi: ZawgyiMode = None) -> str:
    """Normalise `text` and put each sentence on a separate line. Blank lines are preserved.

    `zawgyi` is as for `normalize`.
    """
    lines = normalize(text, zawgyi=zawgyi).split("\n")
    return "\n".join(map("\n".join, map(split_line, lines)))


def sentences(text: str, *, zawgyi: bool | None = None) -> list[str]:
    """Return the sentences of `text`, in canonical spelling. A line break always ends one.

    The text may be Myanmar, English or both.
    `zawgyi` is as for `normalize`.
    """
    lines = normalize(text, zawgyi=zawgyi).split("\n")
    return [sentence for line in lines for sentence in split_line(line)]
