"""The symbols that transliteration models: ASCII letters, and Myanmar onsets and rhymes."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_CONSONANT = "[က-အ]"
_FINAL = f"{_CONSONANT}[ျှ]?့?်"
_ONSET = re.compile(f"{_CONSONANT}[ျြ]?ှ?")
_UNIT = re.compile(
    f"(?!{_FINAL}){_ONSET.pattern}"
    f"|[ွာ-ဲံ]+(?:့?်|{_FINAL}ျ?)?[့း]?"  # A rhyme with a vowel sign.
    f"|{_FINAL}ျ?း?"  # A rhyme without one, or a further final as in ကွင်းစ်.
)
_FURTHER_FINAL = re.compile(f"(?![ငညယ]){_CONSONANT}[ျှ]?်ျ?")
_VALID_UNIT = re.compile(
    f"{_ONSET.pattern}|ွ|ွ?(?:[ိုာီူေဲ]|ို|ော|ုံ|ံ)[့း]?|ွ?ော်|ွ?(?:[ိုာီူေဲ]|ို|ော)?(?:{_CONSONANT}(?:့်|်း?)|ရှ်|ချ်|ခ်ျ)"
)
# Stacks, independent vowels and abbreviations become ordinary syllables. The consonants and vowels
# of Pali, Mon, Karen and Shan become the nearest Burmese ones.
_SIMPLIFICATIONS = str.maketrans(
    {"္": "်", "ါ": "ာ", "ဣ": "အိ", "ဤ": "အီ", "ဥ": "အု", "ဦ": "အူ", "ဧ": "အေ", "ဩ": "အော"}
    | {"ဪ": "အော်", "ဿ": "တ်သ", "၏": "အိ", "၍": "ရွေ့", "၌": "နှိုက်", "၎": "လကော"}
    | dict(zip("ၐၑၚၛၜၝၡဢဨၵၶၷၸၹၺၻၼၽၾၿႀႁ", "သသငဇဗဗရအအကခဂစဇညဒနဖဖဗသဟ", strict=True))
    | dict(zip("ဳဴဵၢႂႃႄႅ", "ီူောွာဲဲ", strict=True))
)
_SHORT_AA = re.compile("((?:[ခဂငဒပဝ]|[ဂဒ]ွ)ေ?)ာ")
# The letters that Unicode does not decompose into a base letter and an accent.
_LATIN_FOLDING = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th", "ŋ": "ng", "š": "sh", "č": "ch", "ş": "sh", "ñ": "ny"}
    | dict(zip("øđðłıħəɛɔ", "oddliheeo", strict=True))
)


def fold_latin(word: str) -> str:
    """Return the letters of `word` in lower-case ASCII. Other characters are removed."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).casefold().translate(_LATIN_FOLDING)
        word = unicodedata.normalize("NFKD", word)
    return re.sub("[^a-z]", "", word.lower())


def is_onset(unit: str) -> bool:
    """Whether `unit` is an initial consonant with its medials. Medial wa belongs to the rhyme."""
    return bool(_ONSET.fullmatch(unit))


def is_valid_unit(unit: str) -> bool:
    """Whether `unit` is an onset or a rhyme of standard spelling, or of loanword spelling."""
    return bool(_VALID_UNIT.fullmatch(unit))


@lru_cache(maxsize=1 << 14)
def split_units(syllable: str) -> tuple[str, ...]:
    """Return the onsets and rhymes of the canonical `syllable`. Stray marks are removed."""
    simplified = syllable.replace("်္", "်").translate(_SIMPLIFICATIONS).replace("ွှ", "ှွ")
    return tuple(_UNIT.findall(simplified))


def join_units(units: Iterable[str]) -> str:
    """Return well-formed text for any sequence of valid `units`.

    A rhyme that has no onset gets the glottal onset အ. A syllable keeps at most two finals.
    """
    text, rhyme_count = "", -1  # The rhymes since the last onset, or -1 before the first onset.
    for unit in units:
        if is_onset(unit):
            text, rhyme_count = text + unit, 0
        elif rhyme_count == 0:
            text, rhyme_count = text + unit, 1
        elif rhyme_count < 0 or not _FURTHER_FINAL.fullmatch(unit):
            text, rhyme_count = text + "အ" + unit, 1
        elif rhyme_count == 1 and not text.endswith(unit):
            text, rhyme_count = text + unit, 2
    return _SHORT_AA.sub(r"\1ါ", text.replace("ှွ", "ွှ"))
