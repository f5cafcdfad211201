"""Mapping tags to the NOVA and universal tag sets, by Table 4 of Ding et al. (2019)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mtprep.errors import MtprepError

TAGSETS = ("nova", "upos")


class _Equivalents(NamedTuple):
    nova: str
    upos: str | None


_MYPOS = {
    "n": _Equivalents("n", "NOUN"),
    "v": _Equivalents("v", "VERB"),
    "adj": _Equivalents("a", "ADJ"),
    "adv": _Equivalents("o", "ADV"),
    "pron": _Equivalents("n-", "PRON"),
    "ppm": _Equivalents("o-", "ADP"),
    "part": _Equivalents("o-", "PART"),
    "num": _Equivalents("1", "NUM"),
    "tn": _Equivalents("1", "NUM"),
    "punc": _Equivalents(".", "PUNCT"),
    # Table 4 does not fully specify these tags. See docs/formats.md for the choices.
    "conj": _Equivalents("o-", "SCONJ"),
    "sb": _Equivalents(".", "SYM"),
    "int": _Equivalents("+", "INTJ"),
    "abb": _Equivalents("n", "NOUN"),
    "fw": _Equivalents("n", "X"),
}
_UNIVERSAL_TO_NOVA = {
    **{upos: nova for nova, upos in _MYPOS.values() if upos},
    **{"CONJ": "o-", "CCONJ": "o-", "AUX": "o-", "DET": "a-", "PROPN": "n", "X": "+"},
}
_NOVA_TO_UNIVERSAL = {
    **{"a": "ADJ", "o": "ADV", "1": "NUM", ".": "PUNCT", "+": "X", "a-": "DET", "n-": "PRON"},
    **{"n/o-": "NOUN", "n-/o-": "PRON", "o-": None, "v-": None},
}
# A tag name has the same meaning in every set that uses it, so one table is enough.
_EQUIVALENTS = {
    **{upos: _Equivalents(nova, upos) for upos, nova in _UNIVERSAL_TO_NOVA.items()},
    **{nova: _Equivalents(nova, upos) for nova, upos in _NOVA_TO_UNIVERSAL.items()},
    # ALT's treebank has universal tags in lower case.
    **{upos.lower(): _Equivalents(nova, upos) for upos, nova in _UNIVERSAL_TO_NOVA.items()},
    "noun-adp": _Equivalents("n/o-", "NOUN"),
    "pron-adp": _Equivalents("n-/o-", "PRON"),
    **_MYPOS,
}


def has_tagset_mapping(tags: Iterable[str]) -> bool:
    """Return whether all of `tags` are in the mapping table."""
    return _EQUIVALENTS.keys() >= set(tags)


def map_tag(tag: str, tagset: str) -> str:
    """Return the equivalent of `tag` in `tagset`. Raise MtprepError if it has no unique one."""
    if tag not in _EQUIVALENTS:
        raise MtprepError(
            f"the tag '{tag[:60]}' has no equivalent in {tagset}. "
            "Only myPOS, NOVA, ALT treebank and universal tags can be mapped"
        )
    mapped: str | None = getattr(_EQUIVALENTS[tag], tagset)
    if mapped is None:
        raise MtprepError(f"NOVA's '{tag}' is ambiguous: it maps to several universal tags")
    return mapped


def map_to_upos(tags: Sequence[str]) -> tuple[str | None, ...]:
    """Return the universal tag of each of `tags`, or None where it is ambiguous.

    All are None if any of `tags` is not in the mapping table.
    """
    if not has_tagset_mapping(tags):
        return (None,) * len(tags)
    return tuple(_EQUIVALENTS[tag].upos for tag in tags)


def derive_compound_tag(tags: Sequence[str]) -> str:
    """Return the tag of an untagged compound from the `tags` of its words.

    myPOS compounds are nouns and nominalisations, so the tag is "n" unless all the words have the
    same other open class. In other tag sets it is the first word's tag, because suffixes follow
    that word.
    """
    if len(tags) == 1 or not _MYPOS.keys() >= set(tags):
        return tags[0]
    distinct_tags = set(tags) - {"punc"} or {"punc"}
    return distinct_tags.pop() if len(distinct_tags) == 1 and "part" not in distinct_tags else "n"
