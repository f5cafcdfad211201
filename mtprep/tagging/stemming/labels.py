"""The paper's 4-tag and 7-tag sets, as morpheme tags that the tagger can be trained on.

A morpheme's tag is the paper's label of its last syllable. The paper gives its other syllables the
same label without `_B`, a distinction that the tagger's IBES positions already encode.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from mtprep.corpus.annotated.loading import Annotated
from mtprep.errors import MtprepError
from mtprep.tagging.stemming.attachment import (
    GENERAL_SUFFIX,
    NOUN,
    ROOT_PREFIX,
    STANDALONE,
    TokenAnalysis,
    TokenAnalyzer,
)
from mtprep.tagging.stemming.rules import POS_ROLES, analyze_pos_token
from mtprep.tagging.stemming.words import StemmedWord

WORD_END = "_B"
FOUR_TAG_ROOT = "Rs_B"
LABEL_ROLES = {
    **dict.fromkeys(("R", "R_B", "Rs", "Rs_B"), NOUN),
    **dict.fromkeys(("S", "S_B"), STANDALONE),
    **dict.fromkeys(("Suf", "Suf_B"), GENERAL_SUFFIX),
    "Pre": ROOT_PREFIX,
}


def analyze_labeled_morpheme(morpheme: str, label: str) -> TokenAnalysis:
    """Return the analysis of `morpheme`, which has the stem label `label`."""
    return TokenAnalysis(LABEL_ROLES[label], (), morpheme, ())


def is_stemmer(tags: Collection[str]) -> bool:
    """Whether a model with the tag set `tags` was trained on stem labels."""
    return all(tag in LABEL_ROLES for tag in tags) and any(tag.endswith(WORD_END) for tag in tags)


def select_token_analyzer(tags: Collection[str]) -> TokenAnalyzer:
    """Return the analyzer for a model's tag set `tags`, which must be stem labels or myPOS tags."""
    if is_stemmer(tags):
        return analyze_labeled_morpheme
    if unknown_tags := set(tags) - POS_ROLES.keys():
        raise MtprepError(
            f"stemming needs a stemmer or a tagger of myPOS tags, and this model has the tag "
            f"'{min(unknown_tags)}'"
        )
    return analyze_pos_token


def _label_morphemes(word: StemmedWord) -> Iterator[tuple[str, str]]:
    morphemes = [(prefix, "Pre") for prefix in word.prefixes]
    morphemes.append((word.stem, "R" if word.is_root else "S"))
    *non_final, (final_morpheme, label) = morphemes + [(suffix, "Suf") for suffix in word.suffixes]
    yield from non_final
    yield final_morpheme, label + WORD_END


def label_with_seven_tags(
    words: Iterable[StemmedWord], path: str | None, line_number: int
) -> Annotated:
    """Return the morphemes of `words` with 7-tag labels, located at `line_number` of `path`."""
    pairs = [pair for word in words for pair in _label_morphemes(word)]
    morphemes, labels = tuple(pair[0] for pair in pairs), tuple(pair[1] for pair in pairs)
    return Annotated(morphemes, labels, path=path, line=line_number)


def convert_to_four_tags(sentence: Annotated) -> Annotated:
    """Relabel `sentence` with the 4-tag set, in which each affix is a simple word."""
    labels = (FOUR_TAG_ROOT if LABEL_ROLES[label] == NOUN else "S_B" for label in sentence.tags)
    return replace(sentence, tags=tuple(labels))
