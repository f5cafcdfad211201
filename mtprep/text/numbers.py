"""Comparing numbers across scripts, and the words that may be translated as digits or symbols."""

import re
from functools import lru_cache

from mtprep.text.protected import convert_digits

_NUMBER_TOKEN = re.compile(r"([0-9][0-9.,:/–-]*?)(?:st|nd|rd|th|s|\.)?")
_THOUSANDS_SEPARATOR = re.compile(r",(?=[0-9]{3}(?![0-9]))")
_DIGIT = re.compile("[0-9၀-၉]")

_WORDS_BY_SYMBOL = {
    "0": "zero သုည",
    "1": "one first once တစ် တစ်ဆယ့် ပထမ",
    "2": "two second twice နှစ် ဒုတိယ",
    "3": "three third သုံး တတိယ",
    "4": "four fourth လေး စတုတ္ထ",
    "5": "five fifth ငါး ပဉ္စမ",
    "6": "six sixth ခြောက် ဆဋ္ဌမ",
    "7": "seven seventh ခုနစ် ခုနှစ် သတ္တမ",
    "8": "eight eighth ရှစ် အဋ္ဌမ",
    "9": "nine ninth ကိုး နဝမ",
    "10": "ten tenth decade ဆယ် တစ်ဆယ် ဒသမ",
    "11": "eleven eleventh",
    "12": "twelve twelfth dozen",
    "13": "thirteen thirteenth",
    "14": "fourteen fourteenth",
    "15": "fifteen fifteenth",
    "16": "sixteen sixteenth",
    "17": "seventeen seventeenth",
    "18": "eighteen eighteenth",
    "19": "nineteen nineteenth",
    "20": "twenty twentieth နှစ်ဆယ်",
    "30": "thirty သုံးဆယ်",
    "40": "forty လေးဆယ်",
    "50": "fifty ငါးဆယ်",
    "60": "sixty ခြောက်ဆယ်",
    "70": "seventy ခုနစ်ဆယ်",
    "80": "eighty ရှစ်ဆယ်",
    "90": "ninety ကိုးဆယ်",
    "100": "hundred တစ်ရာ",
    "1000": "thousand တစ်ထောင်",
    "%": "percent percentage ရာခိုင်နှုန်း ရာနှုန်း",
    "$": "dollar dollars ဒေါ်လာ",
}
SYMBOLS_BY_WORD = {
    word: symbol for symbol, words in _WORDS_BY_SYMBOL.items() for word in words.split()
}


def has_digit(token: str) -> bool:
    """Return whether the escaped `token` has a Latin or Myanmar digit outside an escape."""
    return bool(_DIGIT.search(re.sub("&#[0-9]+;", "", token) if "&#" in token else token))


@lru_cache(maxsize=1 << 14)
def get_number_key(token: str) -> str:
    """Return a key that is equal for the spellings of one number: 1,000, ၁၀၀၀ and 1000th.

    For any other `token`, the key is the token in lower case with Latin digits.
    """
    text = convert_digits(token.lower(), "latin")
    number = _NUMBER_TOKEN.fullmatch(text)
    return _THOUSANDS_SEPARATOR.sub("", number[1]).replace("–", "-") if number else text
