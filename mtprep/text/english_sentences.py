"""Finding the sentence boundaries of English with sentencex.

sentencex decides whether a terminator ends a sentence, on a copy of the line with the quotes,
brackets and markup masked. Otherwise it does not split between paired quotes, which may be inch
marks or apostrophes, and takes time quadratic in their number.
"""

import re
from collections.abc import Iterator

from mtprep.text.sentence_marks import TAG, skip_closing_quote, skip_suffix

_TERMINATOR_OR_TAG = re.compile(rf"[.?!…]++|{TAG}")
_MASKED = re.compile(rf"""{TAG}|["“”„«»‹›‘`()\[\]{{}}<>*_]|(?<!\w)['’]|['’](?!\w)""")
# The clause that reports a quotation: `she asked` or `Daw Mya asked.`
_REPORTING_CLAUSE = re.compile(
    r"""
    \s++
    (?: [a-z]
      | (?:[A-Z][\w.]{0,20}+\ ){1,3}
        (?:asked|asks|said|says|cried|shouted|replied|answered|exclaimed|called|yelled|whispered)
        (?:\ \w+ly)?(?:\.|,\ [a-z])
    )
    """,
    re.VERBOSE,
)
_CONTINUATION = re.compile(r"\s*+[,;:.…]")
_CLOSING_PUNCTUATION = re.compile(r"""["'”’»)]""")
_LOWER_CASE_WORD = re.compile(r"(?<=\.)\s++[a-z]++(?![\w.@:)])")
_INITIAL_CAPITAL = re.compile(r"[^A-Za-z]*+[A-Z]")
_SEPARATOR = re.compile(r"\s|(?<=>)")
# A missing space between two whole words, as in "Hello!How", but not in "/search?Query=a".
_WORD_BEFORE_TERMINATOR = re.compile(r"""(?<![^\s"“(?!])[A-Za-z'’]{1,25}[a-z][?!]{1,3}\Z""")
_CAPITALIZED_WORD = re.compile(r"[A-Z][a-z'’]*+(?:[\s,?!]|\.(?!\w)|\Z)")
# Abbreviations that sentencex does not list. They continue a sentence only before a number.
_NUMBERED_ABBREVIATION = re.compile(r"\b(?i:vols?|chs?|pts?|bks?|sect|paras?|eqn?s?)\.\Z")
_NUMBER = re.compile(r"\s++(?:\d|[IVXLC]++(?![\w'’]))")
_MAX_WORD_LENGTH = 30


def _find_candidates(line: str) -> Iterator[tuple[int, int]]:
    """Yield the index after each terminator, and the index after its suffix."""
    start = index = 0
    while match := _TERMINATOR_OR_TAG.search(line, index):
        index = match.end()
        if not match[0].startswith("<"):
            start = index = skip_closing_quote(line, start, skip_suffix(line, index))
            yield match.end(), index


def _is_continued(line: str, terminator_end: int, end: int) -> bool:
    word_start = max(end - _MAX_WORD_LENGTH, 0)
    if not _SEPARATOR.match(line, end):
        return not (
            _CAPITALIZED_WORD.match(line, end)
            and _WORD_BEFORE_TERMINATOR.search(line, word_start, end)
        )
    if _CONTINUATION.match(line, end) or (
        _NUMBER.match(line, end) and _NUMBERED_ABBREVIATION.search(line, word_start, end)
    ):
        return True
    is_quotation = _CLOSING_PUNCTUATION.search(line, terminator_end, end)
    return bool(is_quotation and _REPORTING_CLAUSE.match(line, end))


def find_english_boundaries(line: str) -> Iterator[int]:
    """Yield the index after each sentence of `line`, in increasing order."""
    import sentencex

    candidates = [span for span in _find_candidates(line) if not _is_continued(line, *span)]
    if _INITIAL_CAPITAL.match(line):  # In cased text, "mg. per day" has an unlisted abbreviation.
        candidates = [span for span in candidates if not _LOWER_CASE_WORD.match(line, span[1])]
    if not candidates:
        return
    # The offsets of sentencex refer to the masked text, which has no suffixes.
    segments, ends_by_offset, start, offset = [], {}, 0, 0
    for terminator_end, end in [*candidates, (len(line), len(line))]:
        masked = _MASKED.sub(" ", line[start:terminator_end]).replace("…", "...")
        segments.append(" ".join(masked.split()) + " ")
        offset += len(segments[-1])
        ends_by_offset[offset], start = end, end
    for sentence in sentencex.get_sentence_boundaries("en", "".join(segments)):
        offset = sentence["start_index"] + len(sentence["text"].rstrip()) + 1
        if offset in ends_by_offset:
            yield ends_by_offset[offset]
