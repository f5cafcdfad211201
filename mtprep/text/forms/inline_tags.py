"""Recognising and removing the POS tags of lines such as `word|n` and `word/n`.

Only the tags of known tag sets are removed: in `ရေ/water`, the second part is text.
"""

import re

from mtprep.text import MYANMAR

_MYPOS = "abb adj adv conj fw int n num part ppm pron punc sb tn v"
_TREEBANK = "adp det noun punct verb"
_UNIVERSAL = "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_PENN = r"CC CD DT EX IN JJ[RS]? MD NNP?S? PDT POS PRP\$? RB[RS]? RP TO UH VB[DGNPZ]? WDT WP WRB ,"
_NOVA = r"(?:[nvao1]-?(?:/o-)?|[.+])"
# UNK is the tag of a word that the decoder copied, and w is that of a model that only segments.
_OTHER_TAGS = (
    rf"UNK w O [BIESLU]-[A-Z]{{2,12}} (?:{_NOVA}(?:\[|&\#91;))*{_NOVA}(?:(?:\]|&\#93;){_NOVA})*"
)
_TAG = f"(?:{'|'.join(f'{_MYPOS} {_TREEBANK} {_UNIVERSAL} {_PENN} {_OTHER_TAGS}'.split())})"

# Everything from the end of a word to the start of the next, in each notation. It is compiled on
# first use, because most text has no tags.
_SUFFIX = rf"""(?x)
    \x20\|{_TAG}:?(?!\S)                        # CICLING: word |n
  | (?<=\S) (?: (?:[|￨][^\s|￨]{{1,100}}+){{0,2}}? [|￨]{_TAG} (?:[|￨]\S++)? (?!\S)  # word|lemma|n
              | /(?P<inside>[bi])-{_TAG}\x20    # IBES: a syllable that does not end its word
              | /(?:[es]-)?{_TAG}(?:(?!\S)|\|)  # word/n, and the compounds of myPOS
              | _{_TAG}(?!\S)                   # Stanford: word_NN
            )"""
# In a line that is known to be tagged, the tags of the other tokens.
_UNKNOWN_SUFFIX = re.compile(r"(?<=\S)(?:[|￨]\S++|[/_][A-Z$:#'`-]{1,8}+)(?=\s|\Z)")
_WORD_END = "\0"  # No file can hold it.

# Ordinary text has n/a, w/o, 1/1, DVD/CD and is_int, so one suffix must be unlike those.
_MULTI_LETTER_TAG = "|".join(tag for tag in _MYPOS.split() if len(tag) > 1)
_AFTER_MYANMAR = rf"(?<=[{MYANMAR}].)(?![ao](?![a-z-]))[A-Za-z]"  # A lone a or o may be text.
_COMMON_TAG = r"(?:NNP?S?|VB[DGNPZ]?|NOUN|VERB|PUNCT)(?![^\s|])"
_SLASH_SUFFIX = re.compile(
    rf"/(?:{_AFTER_MYANMAR}|{_COMMON_TAG}|(?:{_MULTI_LETTER_TAG})(?![^\s|]))"
)
# These are searched for only if the text has their separator.
_RARE_SUFFIXES = {
    "|": rf"\|{_TAG}(?<![1.+,])(?![^\s|:])",
    "￨": rf"￨{_TAG}",
    "_": rf"_(?:{_AFTER_MYANMAR}|{_COMMON_TAG})",
}


def _has_tag(text: str) -> bool:
    return bool(_SLASH_SUFFIX.search(text)) or any(
        separator in text and re.search(suffix, text)
        for separator, suffix in _RARE_SUFFIXES.items()
    )


def _replace_suffix(suffix: re.Match[str]) -> str:
    return "" if suffix["inside"] else f"{_WORD_END} "


def _remove_line_tags(line: str) -> str:
    if not _has_tag(line):
        return line
    marked, tag_count = re.subn(_SUFFIX, _replace_suffix, line)
    words = marked.split()
    if not tag_count or 2 * tag_count < len(words):
        return line
    return " ".join(
        word[:-1] if word.endswith(_WORD_END) else _UNKNOWN_SUFFIX.sub("", word) for word in words
    )


def remove_tags(text: str) -> tuple[str, list[int]]:
    """Remove the tags from each line in which at least half of the words have one.

    Returns the text, and the indices of the lines that were changed.
    """
    if not _has_tag(text):
        return text, []
    lines = text.split("\n")
    untagged = list(map(_remove_line_tags, lines))
    return "\n".join(untagged), [i for i, line in enumerate(lines) if line != untagged[i]]
