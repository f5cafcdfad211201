"""A span with given translations, and the marker words that stand for spans inside a system."""

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

# A marker is a word that no tokeniser splits and no system knows. Its letters encode two indices.
_MARKER_PREFIX = "zqxj"
MARKER = re.compile(f"[zZ]{_MARKER_PREFIX[1:]}([a-j]+)k([a-j]+)q")
_POSSESSIVE, _HYPHEN = re.compile(r"['’]s\b"), re.compile("-[A-Za-z]")
_TO_LETTERS, _TO_DIGITS = (
    str.maketrans("0123456789", "abcdefghij"),
    str.maketrans("abcdefghij", "0123456789"),
)


class SpanType(Enum):
    """How a span's translation is scored and written."""

    VERBATIM = auto()  # Written exactly as given.
    NUMBER = auto()  # The system sees a number, so it can add a classifier or a unit.
    TERM = auto()  # Words of the target language, capitalised at the start of a sentence.
    ELEMENT = auto()  # Paired tags. Their content is translated separately.


class Span(NamedTuple):
    """The characters `start` to `end` of a source text, and their possible translations.

    targets: the alternatives, as unescaped text. For an ELEMENT, the opening tag, the content and
        the closing tag, until the content is translated.
    probabilities: one for each of `targets`, or none for 1 each.
    is_forced: if false, a phrase-based system may also use its table, and a network ignores it.
    """

    start: int
    end: int
    targets: tuple[str, ...]
    span_type: SpanType = SpanType.TERM
    probabilities: tuple[float, ...] = ()
    is_forced: bool = True


# Returns the spans of a line, which may overlap.
type SpanFinder = Callable[[str], Iterable[Span]]


class Sentence(NamedTuple):
    """The unit that a system translates. `spans` are disjoint and sorted, with offsets in `text`.

    line_number: of the input line, from 1.
    is_initial, is_final: false if the text is a fragment that lacks that end of its sentence.
    """

    text: str
    spans: list[Span]
    line_number: int
    is_initial: bool = True
    is_final: bool = True

    @property
    def unprotected_text(self) -> str:
        """The text outside the spans."""
        return self.mask_spans(lambda *_: "")

    def mask_spans(self, create_mask: Callable[[int, Span], str]) -> str:
        """Return the text with each span replaced by `create_mask(index, span)`, between spaces."""
        chunks, position = [], 0
        for index, span in enumerate(self.spans):
            mask = create_mask(index, span)
            # A possessive is a token only if it is attached.
            is_possessive = _POSSESSIVE.match(self.text, span.end)
            chunks += [self.text[position : span.start], " ", mask, "" if is_possessive else " "]
            # The hyphen of "28-year-old" would become a token.
            position = span.end + bool(_HYPHEN.match(self.text, span.end))
        return "".join([*chunks, self.text[position:]])


def create_marker(span_index: int, target_index: int = 0) -> str:
    """Return the marker of one target of one span of a sentence."""
    return _MARKER_PREFIX + f"{span_index}k{target_index}q".translate(_TO_LETTERS)


def parse_marker(marker: re.Match[str]) -> tuple[int, int]:
    """Return the span index and the target index of `marker`, a match of MARKER."""
    return int(marker[1].translate(_TO_DIGITS)), int(marker[2].translate(_TO_DIGITS))


def select_disjoint_spans(spans: Iterable[Span]) -> list[Span]:
    """Return the leftmost longest of `spans`, sorted. Of two equal ranges, the first is kept."""
    selected: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not selected or span.start >= selected[-1].end:
            selected.append(span)
    return selected
