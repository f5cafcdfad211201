"""Detokenising Myanmar and English."""

from collections.abc import Sequence

import regex

from mtprep.factors import unescape
from mtprep.files import join_lines, split_lines
from mtprep.text import MYANMAR

_WORD_CHARACTER = rf"[[{MYANMAR}]--[\d၊။]]"
_SPACE_BETWEEN_WORDS = regex.compile(rf"(?V1) (?<={_WORD_CHARACTER} )(?={_WORD_CHARACTER})")
_SPACE_AT_PUNCTUATION = regex.compile(
    r"""(?V1x) \x20 (?:
        (?= [၊။)\]}”’%] | [.,:;!?]++ (?:\x20|$) | '[a-z] )
      | (?<= [(\[{“‘$] \x20 )
      | (?= [-/] \x20 ) | (?<= \x20 [-/] \x20 )
    )""",
    regex.MULTILINE,
)
_QUOTED = regex.compile(r"""(?<!\S)(["']) ([^"'\n]++)(?<= )\1(?!\S)""")


def _attach_punctuation(text: str) -> str:
    text = _QUOTED.sub(lambda match: match[1] + match[2].rstrip() + match[1], text)
    return _SPACE_AT_PUNCTUATION.sub("", text)


def detokenize_myanmar(text: str) -> str:
    """Unescape `text`, which is lines of Myanmar tokens, and remove the spaces between words.

    Spaces are kept after punctuation, and around numbers and words in other scripts.
    """
    return _attach_punctuation(_SPACE_BETWEEN_WORDS.sub("", unescape(text)))


def detokenize_lines(lines: Sequence[str], language: str) -> list[str]:
    """Detokenise `lines` of tokens without factors, in `language` ("en" or "my")."""
    if language == "my":
        return split_lines(detokenize_myanmar(join_lines(lines)))
    from mtprep.text.english.tokenizer import detokenize

    return split_lines(detokenize(join_lines(lines)))


def detokenize_translations(lines: Sequence[str], language: str) -> list[str]:
    """Like `detokenize_lines`, but Myanmar has spaces between phrases, for people to read."""
    if language != "my":
        return detokenize_lines(lines, language)
    from mtprep.text.phrase_spacing import join_phrases

    return split_lines(_attach_punctuation(join_phrases(unescape(join_lines(lines)))))
