"""Removing the spaces that Moses's tokeniser inserts around punctuation and symbols.

Tokens do not record the original spacing, so each rule gives the most frequent one.
"""

import regex

_INLINE_TAG = r"(?:[abipqsu]|em|strong|span|code|su[bp]|li|h[1-6])"
_NUMBERED_LABEL = r"(?i:step|question|figure|table|option|item|week|phase|stage)"
_CJK = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]"
# Sequences of whole tokens that are written without spaces.
_COMPOUNDS = (
    r"% \d{1,2} \$ (?:\.?\w[\w-]*+|@)",  # %1$s
    r"% (?:\d{0,2}(?:\.\d)?[sdf]|@)",
    r"% \( \w++(?: _ \w++){0,8} \) [sdf]",
    r"< (?:/ )?[A-Za-z]\w*+ (?:/ )?>",
    # Times, ratios and verses.
    rf"(?:[\w-]*[-T])?\d{{1,3}}(?= :)(?<!\b{_NUMBERED_LABEL} \d+)(?: : \d[\w.,-]*+){{1,5}}",
    r"(?<!\^ )\d[\d.,]*+ [–^] \d[\d.,]*+",
    r"\p{L}{2,}+ \( e?s \)",
    r"(?i:at & t|r & [bd]|[qm] & a|s & p|b & b|p & l|a & e)",
    r"(?i:c \+ \+|[cf] #(?! \d)|° [cf])",
    r"(?:US|HK|AU|NZ) \$ \d[\w.,-]*+",
    r"--? >|= [=>]|[<>] =|#(?: #){1,5}",
)
# The first lookahead skips a word that is followed by another word.
_COMPOUND = regex.compile(
    rf"(?<![^ \t\n])(?![a-zA-Z]++ [a-zA-Z,.])(?:{'|'.join(_COMPOUNDS)})(?!\S)"
)

# Each rule matches at the position after a space that is to be removed.
_ATTACHED_TO_PREVIOUS = (
    r"(?:[,.?!:;)\]}…]++|[”’»™®]|''|n['’]t)(?!\S)",
    r"['’]\p{L}",
    r"(?<=[\d%] |%[\d$]*d )%(?!\S)",
    r"(?<=\d )(?:[°¢]|\+(?!\S| [\d(]| \w(?!\S)))",
    r"(?<=\d % )-\d",
    rf"</{_INLINE_TAG}>",
)
_ATTACHED_TO_NEXT = (
    r"(?<=(?<!\S)(?:[(\[{¿¡“‘„«]++|``) )",
    r"(?<=(?<!\S)[\p{Sc}#^~] )\.?\d",
    r"(?<=(?<![\S\d]|\d )\$ )[{A-Z]",
    r"(?<=(?<!\S)@ |\s# )(?<!\n# )\p{L}",
    r"(?<=(?<!\S|\d )\+ )(?:\d{1,3}[ -][\d(]|\d{7})",  # Telephone numbers.
    r"(?<=\w ’ )(?:s|t|d|m|re|ve|ll)(?!\S)",
    rf"(?<=<{_INLINE_TAG}> )",
)
_ATTACHED_TO_BOTH = (
    r"[/\\‑—](?!\S| (?:usr|etc|var|tmp) /)(?<!://\S* .)",
    r"(?<=(?<!\S)[/\\‑—] )(?!\S*://)",
    rf"(?<={_CJK} ){_CJK}",
    r"(?<=\w )_ \w|(?<=\w _ )\w",
    r"(?<=[\p{Emoji_Presentation}\ufe0f] )\p{Emoji_Presentation}",
)
_RULES = "|".join(_ATTACHED_TO_PREVIOUS + _ATTACHED_TO_NEXT + _ATTACHED_TO_BOTH)
# The first lookahead skips the rules between two words.
_REDUNDANT_SPACE = regex.compile(rf" (?!(?<=[a-zA-Z,.] )[a-zA-Z][a-zA-Z ])(?={_RULES})")


def join_tokens(text: str) -> str:
    """Join the tokens of `text`, each line of which is a result of `mark_quote_attachments`."""
    text = _COMPOUND.sub(lambda compound: compound[0].replace(" ", ""), text.replace(" @-@ ", "-"))
    return _REDUNDANT_SPACE.sub("", text).replace("\t", "")
