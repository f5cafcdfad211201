"""Sentence-final suffixes and sentence-initial labels, shared by Myanmar and English."""

import re

TAG = r"</?[A-Za-z][\w:.-]{0,30}+(?:\s[^<>=]{1,40}+=[^<>]{0,300}+|\s?/?)>"
_REFERENCE_TAG = r"<(?:ref|sup)\b[^<>]{0,300}+(?:(?<=/)>|>.{0,500}?</(?:ref|sup)>)"
_CLOSING_TAG = r"</[A-Za-z][\w:.-]{0,30}+\s?>|<(?:br|BR)\s?/?>|\[/[A-Za-z]{1,10}\]|\{\\[biu]0\}"
# [3], [၃, ၄], [a], [note 1] or [citation needed], optionally with pages, as in [3]:12.
_FOOTNOTE = r"""
    \[\ ?
    (?: \^?\d{1,4}(?:\ ?[,၊–-]\ ?\d{1,4}){0,20}+ | [a-zက-အ]
      | (?:[Nn]ote|nb|မှတ်စု|မှတ်ချက်)\ ?\d{1,3} | [a-z\ ]{1,30}\ needed | ကိုးကား[^\[\]]{0,30}+
    )
    \ ?(?:\]|$)(?::\s?\d{1,4}(?:[–-]\d{1,4})?)?
"""
# Characters that can also start a sentence are part of the suffix only if they are not spaced.
_SUFFIX = re.compile(
    rf"""
    (?: \s*+(?:[။?!”»›」』)\]}}]|’(?![A-Za-z\d])|{_FOOTNOTE}|{_REFERENCE_TAG}|{_CLOSING_TAG})
      | [.…⁰¹²³⁴-⁹†‡\u2600-\u27bf\U0001f1e6-\U0001faff\ufe0f\u200d]
      | ["'*_]{{1,4}}+(?=[\s။?!.”’)\]\[]|</|<ref|<sup|$)
      | \[[^\[\]။.]{{1,40}}+\](?=[\s\[]|$)
    )*+
    """,
    re.VERBOSE,
)
_SPACED_QUOTE = re.compile(r'"|\s++"(?=\s|$)')

_NUMBER = r"\d{1,4}(?:[./-]\d{1,4})*+"
_ITEM = rf"(?:{_NUMBER}|[ivx]{{2,5}}|[a-zက-အ])"
_SECTION_NAME = (
    "(?:ပုဒ်မ|အပိုဒ်|စာပိုဒ်|နည်းဥပဒေ|စည်းမျဉ်း|စည်းကမ်း|အခန်း|အပိုင်း|အတွဲ|အချက်|အဆင့်|အမှတ်|နံပါတ်|ဇယား|ပုံ"
    "|နောက်ဆက်တွဲ|သင်ခန်းစာ|လေ့ကျင့်ခန်း|မေးခွန်း|အဖြေ|ပုစ္ဆာ|ဥပမာ|မှတ်ချက်)(?:ခွဲငယ်|ခွဲ|ငယ်)?(?:အမှတ်|နံပါတ်)?(?:စဉ်)?"
)
_ENGLISH_SECTION_NAME = (
    r"(?:§|(?:sub)?section|article|chapter|part|paragraph|clause|rule|step|figure|table|lesson"
    r"|exercise|question|example|appendix|(?:sec|art|fig)\.?)"
)
# This is matched against text without spaces, so that it also applies to segmented text.
_LABELS = re.compile(
    rf"""
    (?: (?: (?:{_SECTION_NAME}-?|{_ENGLISH_SECTION_NAME}(?=[\d(]|[ivx]+\.))?
            (?:\({_ITEM}\)|{_NUMBER}(?:-?[a-zက-အ])?\)?|{_ITEM}\)?)(?:\({_ITEM}\))*+
          | မှတ်ချက် | ဥပမာ | (?:မေး|ဖြေ|မေးခွန်း|အဖြေ)(?=။။)
        )
        (?:။++|\.(?!\d))
    )++
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LABEL_MARKUP = re.compile(rf"{TAG}|^\s*-|[\s#*_•“”\"]")
_MAX_LABEL_LENGTH = 80


def is_label(line: str, start: int, end: int) -> bool:
    """Whether `line[start:end]` only labels the next sentence, as "၁။" and "Section 12." do."""
    if end - start > _MAX_LABEL_LENGTH:
        return False
    return bool(_LABELS.fullmatch(_LABEL_MARKUP.sub("", line[start:end])))


def skip_suffix(line: str, index: int) -> int:
    """Return the index after the closing punctuation, footnotes and closing tags at `index`."""
    match = _SUFFIX.match(line, index)
    return match.end() if match else index


def skip_closing_quote(line: str, start: int, end: int) -> int:
    """Return `end`, extended over a straight quote that closes one in `line[start:end]`."""
    quote = _SPACED_QUOTE.match(line, end)
    if quote and line.count('"', max(start, end - 1000), end) % 2:
        return skip_suffix(line, quote.end())
    return end
