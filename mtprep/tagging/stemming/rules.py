"""The rules that find roots and affixes from myPOS tags. docs/stemming.md lists them."""

import re
from functools import lru_cache

from mtprep.tagging.stemming.attachment import (
    ENDING,
    NOMINALIZER,
    NOUN,
    PARTICLE,
    ROOT_PREFIX,
    STANDALONE,
    VERB,
    TokenAnalysis,
)

# Adjectives are stative verbs, and take the same endings.
POS_ROLES = {
    **dict.fromkeys(("n", "adv", "fw", "abb"), NOUN),
    **dict.fromkeys(("v", "adj"), VERB),
    **dict.fromkeys(("ppm", "conj"), ENDING),
    **dict.fromkeys(("pron", "num", "tn", "int", "punc", "sb"), STANDALONE),
    "part": PARTICLE,
}

_NOMINALIZERS = ("မှု", "ခြင်း", "ရေး", "ချက်", "တာ", "စရာ")
_QUOTATIVES = ("ဟု", "ဟူ၍", "ဟူသော", "ဟူသည့်")
_DETERMINERS = ("ဒီ", "ဤ", "ထို", "ဟို", "ယင်း", "၎င်း", "အဲဒီ", "အဲ့ဒီ", "ဘယ်", "ဘာ", "မည်သည့်")
_WORD_ROLES = {
    ("မ", "part"): ROOT_PREFIX,
    **{(word, "part"): NOMINALIZER for word in _NOMINALIZERS},
    **{(word, "part"): STANDALONE for word in _QUOTATIVES},
    **{(word, "adj"): STANDALONE for word in _DETERMINERS},
}

# The prefix is a whole syllable only if the next consonant has no asat, virama or dot below.
_SUPERLATIVE_PATTERN = re.compile("(အ)([က-အ](?![\u1037\u1039\u103a]).*)(ဆုံး)")
# myPOS does not always split these suffixes from their roots. Directly after အ, they are roots.
_ATTACHED_SUFFIX_PATTERNS = {
    "n": re.compile("(.*[^အ\u1039])(မှု|ခြင်း|ရေး|ချက်)"),
    "adv": re.compile("(.*[^အ\u1039])(စွာ)"),
}


@lru_cache(maxsize=1 << 16)
def analyze_pos_token(word: str, tag: str) -> TokenAnalysis:
    """Return the role and morphemes of `word`, in canonical spelling, from its myPOS `tag`."""
    role = _WORD_ROLES.get((word, tag), POS_ROLES[tag])
    if role <= VERB and (match := _SUPERLATIVE_PATTERN.fullmatch(word)):
        return TokenAnalysis(role, (match[1],), match[2], (match[3],))
    if tag in _ATTACHED_SUFFIX_PATTERNS and (
        match := _ATTACHED_SUFFIX_PATTERNS[tag].fullmatch(word)
    ):
        return TokenAnalysis(role, (), match[1], (match[2],))
    return TokenAnalysis(role, (), word, ())
