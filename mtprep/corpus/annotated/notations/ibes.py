"""Syllables, each labelled with its position in the word and its tag: `မြန်/b-n မာ/e-n`."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from mtprep.corpus.annotated.notations.inline import TAG, match_token
from mtprep.corpus.annotated.sentence import Annotated
from mtprep.errors import MtprepError

LABELED_SYLLABLE = re.compile(rf"(.+)/([ibesIBES])-({TAG})")


def join_syllables(labeled_syllables: Iterable[Sequence[str]]) -> Annotated:
    """Build a sentence from the `(syllable, position, tag)` triples in `labeled_syllables`."""
    words: list[str] = []
    tags: list[str] = []
    word_syllables: list[str] = []
    for syllable, position, tag in labeled_syllables:
        is_continuation = position in "ieIE"
        if is_continuation != bool(word_syllables) or (is_continuation and tag != tags[-1]):
            state = (
                f"inside a word tagged '{tags[-1]}'" if word_syllables else "at the start of a word"
            )
            raise MtprepError(f"'{syllable[:60]}/{position}-{tag}' cannot stand {state}")
        if not is_continuation:
            tags.append(tag)
        word_syllables.append(syllable)
        if position in "esES":
            words.append("".join(word_syllables))
            word_syllables = []
    if word_syllables:
        raise MtprepError(f"the line ends inside the word '{''.join(word_syllables)[:60]}'")
    return Annotated(tuple(words), tuple(tags))


@lru_cache(1 << 16)
def _split_labeled_syllable(token: str) -> Sequence[str]:
    return match_token(LABELED_SYLLABLE, token, "syllable/b-tag").groups()


def parse_ibes(line: str) -> Annotated:
    """Parse a `line` of `syllable/position-tag` tokens."""
    return join_syllables(map(_split_labeled_syllable, line.split()))


def _split_syllables(word: str) -> list[str]:
    """Split `word` into syllables without respelling. Each Myanmar digit is one, as in CICLING."""
    # Importing numba takes longer than most conversions, and no other notation needs it.
    from mtprep.text.characters import encode_code_points
    from mtprep.text.normalization.spelling import SpaceMode, normalize_characters
    from mtprep.text.syllables import MYANMAR_NUMBER, split_units

    text = normalize_characters(encode_code_points(word), SpaceMode.KEEP.value)
    boundaries = set()
    for start, end, unit_type in zip(*(array.tolist() for array in split_units(text)), strict=True):
        boundaries.update(
            text.origins[start : end if unit_type == MYANMAR_NUMBER else start + 1].tolist()
        )
    return [word[left:right] for left, right in pairwise([0, *sorted(boundaries)[1:], len(word)])]


@lru_cache(1 << 16)
def _format_word(word: str, tag: str) -> str:
    syllables = _split_syllables(word)
    positions = "s" if len(syllables) == 1 else "b" + "i" * (len(syllables) - 2) + "e"
    return " ".join(
        f"{syllable}/{position}-{tag}"
        for syllable, position in zip(syllables, positions, strict=True)
    )


def write_ibes(sentence: Annotated) -> str:
    """Format `sentence` as a line of `syllable/position-tag` tokens."""
    return " ".join(map(_format_word, sentence.words, sentence.tags)) + "\n"
