"""Patterns of the text that translation must not change, as source for `re` or `regex`.

The tokenisers keep such text whole, and the translators copy it. EMOJI and URL need `regex`.
"""

import regex

# Spelled out because \X takes quadratic time on a row of flags.
EMOJI = (
    r"(?:\p{Extended_Pictographic}|\p{Regional_Indicator}{1,2}|[#*0-9]\ufe0f?\u20e3)"
    r"(?:[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]|\u200d\p{Extended_Pictographic})*+"
)
EMAIL = r"(?<![A-Za-z0-9_.+-])[A-Za-z0-9][A-Za-z0-9_.+-]*+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++"
# Sentence punctuation belongs to a URL only if more follows, and brackets only in pairs.
URL = (
    r"(?<![A-Za-z0-9])(?:[A-Za-z][A-Za-z0-9]{0,15}+://|[Ww]{3}\.)"
    r"(?:[.,;:!?']*+(?:[\p{L}\p{M}\d#$%&*+/=@\\^_{|}~-]++|\([^\s()]*+\)|\[[^\s\[\]]*+\]))++"
)

_FORMAT = r"[-+#0,]{0,3}(?:[0-9]{1,3}|\*)?(?:\.(?:[0-9]{1,3}|\*))?(?:hh?|ll?|[zL])?"
_IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]{0,60}+"
# A placeholder that takes the next argument, so the order of several is significant.
SEQUENTIAL_PLACEHOLDER = (
    rf"(?<![0-9%])%{_FORMAT}(?:[sd]|[@cefgiuxX](?![a-z]))|(?<!\{{)\{{(?:[:!][^{{}}\s]{{1,20}})?\}}"
)
PLACEHOLDER = "|".join(
    (
        rf"%[0-9]{{1,2}}\${_FORMAT}(?:[tT][A-Za-z]|[A-Za-z@])",  # %1$s
        rf"%\({_IDENTIFIER}\){_FORMAT}[a-z]|%{_IDENTIFIER}%(?![A-Za-z0-9])|%%",  # %(name)s, %PATH%
        SEQUENTIAL_PLACEHOLDER,
        r"(?<![0-9])%L?[1-9][0-9]?(?![0-9])|(?<![A-Za-z0-9)])\^[1-9](?![0-9])",  # Qt and Android.
        # {name}, {{count}}, ${total} and {0:.2f}
        r"[$#%]?\{\{\{?[!-z|]{1,80}\}?\}\}|[$#%]?\{[!-z|]{1,80}\}",
        # $NAME, $NAME$ and $1. Any other number after $ is an amount of money.
        rf"(?<![A-Za-z0-9])\$(?:{_IDENTIFIER}\$?"
        r"|[1-9](?![0-9]|[.,][0-9]|[A-Za-z]|\ (?:[mb]illion|trillion|thousand)))",
        r"\\[nt]",
    )
)

_DOMAINS = "com|org|net|edu|gov|int|info|io|mm|uk|sg|th|jp|cn|au|de|fr|app|dev|ai|co|ly|tv"
_EXTENSIONS = (
    "pdf|docx?|xlsx?|pptx?|od[tsp]|txt|rtf|csv|tsv|json|xml|html?|md|ya?ml|toml|ini|cfg|conf|log"
    "|zip|rar|7z|gz|tar|exe|apk|dmg|iso|jpe?g|png|gif|svg|webp|bmp|mp[34]|wav|ogg|avi|mkv|mov|srt"
    "|vtt|vcf|py|js|css|sh|php|java|cpp|sql|db|bin|dat|bak|tmp|epub|ttf"
)
_SEGMENT = r"[A-Za-z0-9_~-]++(?:\.[A-Za-z0-9_-]++)*+"
_QUERY = r"(?:[.,;:!?]*+[A-Za-z0-9#%&+/=_~-]++)*+"
# A domain or a file name with any path, a path, an identifier, or an @name.
ADDRESS = (
    r"(?<![A-Za-z0-9_.~/\\@-])(?:"
    r"(?:[A-Za-z0-9_-]++/){0,20}+(?:[A-Za-z0-9_-]++\.){1,10}"
    rf"(?:{_DOMAINS}|{_EXTENSIONS}|{_EXTENSIONS.upper()})(?![A-Za-z0-9]|\.[a-z0-9])"
    rf"(?::[0-9]{{2,5}})?(?:/{_QUERY})?"
    rf"|(?:~|\.\.?)/{_SEGMENT}(?:/{_SEGMENT})*+/?|(?<![^\s(\"'“])(?:/{_SEGMENT}){{2,}}+/?"
    rf"|[A-Za-z]:(?:\\{_SEGMENT})++\\?"
    r"|[A-Za-z0-9]++(?:_++[A-Za-z0-9]++)++(?:\.[a-z][a-z0-9]{0,4}(?![A-Za-z0-9]))?"
    r"|@[A-Za-z][A-Za-z0-9_]++)"
)
# Times, fractions and dates, which Moses's tokeniser splits.
COMPOUND_NUMBER = r"(?<![A-Za-z0-9.,])[0-9]++(?:[:/][0-9]++)++(?:[.,][0-9]++)*+"

LATIN_DIGITS, MYANMAR_DIGITS = "0123456789", "၀၁၂၃၄၅၆၇၈၉"
_DIGIT_TABLES = {
    "latin": str.maketrans(MYANMAR_DIGITS, LATIN_DIGITS),
    "myanmar": str.maketrans(LATIN_DIGITS, MYANMAR_DIGITS),
}
_DIGIT_RUNS = {"latin": regex.compile("[၀-၉]+"), "myanmar": regex.compile("(?<!&#[0-9]*)[0-9]+")}


def convert_digits(text: str, script: str) -> str:
    """Return `text` with its digits in `script`, "latin" or "myanmar", except in an escape."""
    return _DIGIT_RUNS[script].sub(lambda run: run[0].translate(_DIGIT_TABLES[script]), text)
