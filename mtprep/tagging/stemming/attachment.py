"""Attaching affix tokens to stems. Rules and trained stemmers differ only in the token roles."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtprep.kernels.jit import kernel
from mtprep.tagging.stemming.words import StemmedSentence, StemmedWord
from mtprep.tokens import Token

# Roles: how a token can attach, regardless of its context.
(
    NOUN,  # A root that takes only particles.
    VERB,  # A root that also takes endings.
    STANDALONE,  # Always a simple word.
    LINE_BREAK,
    ROOT_PREFIX,  # Attaches to a following root.
    PARTICLE,  # Attaches to any preceding word that has a root.
    NOMINALIZER,  # A particle that makes a verb a noun.
    ENDING,  # Attaches only to a verb, and is its last ending.
    GENERAL_SUFFIX,  # Attaches to any preceding word, including a simple word.
) = range(9)

# Morpheme types: what a token is in its context.
ROOT, SIMPLE, PREFIX, SUFFIX = range(4)


class TokenAnalysis(NamedTuple):
    """A token's role and morphemes. A root token may contain affixes that were not segmented."""

    role: int
    prefixes: tuple[str, ...]
    stem: str
    suffixes: tuple[str, ...]


TokenAnalyzer = Callable[[str, str], TokenAnalysis]  # Takes a word and its tag.


@kernel
def _classify_morphemes(roles: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Map `roles`, uint8 [token_count], to morpheme types, uint8 [token_count]."""
    morpheme_types = np.full(len(roles), SIMPLE, np.uint8)
    precedes_root = False
    for token in range(len(roles) - 1, -1, -1):
        if roles[token] <= VERB:
            morpheme_types[token] = ROOT
        elif roles[token] == ROOT_PREFIX and precedes_root:
            morpheme_types[token] = PREFIX
        precedes_root = morpheme_types[token] != SIMPLE

    host = LINE_BREAK  # The role of the current word, including its suffixes so far.
    for token, role in enumerate(roles):
        is_suffix = role in (PARTICLE, NOMINALIZER) and host <= VERB
        is_suffix |= (role == ENDING and host == VERB) or (
            role == GENERAL_SUFFIX and host != LINE_BREAK
        )
        if not is_suffix:
            host = min(int(role), STANDALONE) if role != LINE_BREAK else LINE_BREAK
            continue
        morpheme_types[token] = SUFFIX
        if role in (NOMINALIZER, ENDING):
            host = NOUN
    return morpheme_types


def classify_morphemes(roles: Iterable[int]) -> list[int]:
    """Return ROOT, SIMPLE, PREFIX or SUFFIX for each token of a sequence with these `roles`."""
    morpheme_types: list[int] = _classify_morphemes(
        np.frombuffer(bytearray(roles), np.uint8)
    ).tolist()
    return morpheme_types


def attach_affixes(tokens: Sequence[Token], analyze_token: TokenAnalyzer) -> StemmedSentence:
    """Group the `tokens` of one line into words, using the roles from `analyze_token`."""
    analyses = [analyze_token(token.word, token.pos) for token in tokens]
    morpheme_types = classify_morphemes(analysis.role for analysis in analyses)
    words = StemmedSentence()
    start = 0
    for index, morpheme_type in enumerate(morpheme_types):
        if morpheme_type not in (ROOT, SIMPLE):
            continue
        end = index + 1
        while end < len(morpheme_types) and morpheme_types[end] == SUFFIX:
            end += 1
        _, prefixes, stem, suffixes = analyses[index]
        words.append(
            StemmedWord(
                tuple(chain((token.word for token in tokens[start:index]), prefixes)),
                stem,
                tuple(chain(suffixes, (token.word for token in tokens[index + 1 : end]))),
                morpheme_type == ROOT,
                tokens[start].start,
                tokens[end - 1].end,
            )
        )
        start = end
    return words
