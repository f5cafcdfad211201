"""Transliteration of names from Myanmar to Latin letters."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import chain

from mtprep.files import join_lines, split_lines
from mtprep.text import MYANMAR, MYANMAR_BLOCKS
from mtprep.text.syllables import insert_syllable_spaces
from mtprep.translation.transliteration.graphones import Path
from mtprep.translation.transliteration.model import MyanmarTables, TransliterationModel
from mtprep.translation.transliteration.romanization import (
    BURMESE_TITLES,
    FOREIGN_TITLES,
    INITIALS,
    PLACE_SUFFIXES,
    romanize_syllable,
    romanize_units,
)
from mtprep.translation.transliteration.units import is_onset, split_units

type Syllables = Sequence[str]
# An English word, or the units of a foreign word that is still to be decoded.
type _Word = str | tuple[str, ...]

_DIGITS_AND_PUNCTUATION = {ord("၊"): ",", ord("။"): "."} | {
    code: str(unicodedata.digit(chr(code)))
    for code in chain(*MYANMAR_BLOCKS)
    if chr(code).isdigit()
}
_RUN = re.compile(f"[{MYANMAR}]+(?: +[{MYANMAR}]+)*")
_SPACE_BEFORE_STACK = re.compile(" (?=[က-အ]်?္|ဿ)")
_IMPOSSIBLE_CLUSTER = re.compile(
    "^(?!mc)(?:[bcdfgkptv](?=[^aeiouyhlrwsz])|[hjlmnrw](?=[^aeiouyh]))"
)
_FOREIGN_TITLES = {text: f"{title.capitalize()}." for title, text in FOREIGN_TITLES.items()}
_BURMESE_TITLES = {text: title.capitalize() for title, text in BURMESE_TITLES.items()}
_INITIALS = {text: letter.upper() for letter, text in INITIALS.items()}
_VOWELS = frozenset("aeiouy")
# The syllable counts of the generic nouns that show that an unlisted name is a place.
_UNAMBIGUOUS_SUFFIXES = {"မြို့": 1, "မြို့နယ်": 2, "ပြည်နယ်": 2, "ခရိုင်": 2, "နိုင်ငံ": 2}
_MAX_WORD_SYLLABLES = 6
_MIN_ACRONYM_LETTERS = 3
# In nats: the maximum effect of the other words of a name, and the effect of a Burmese title.
_MAX_CONTEXT_LOG_ODDS, _TITLE_LOG_ODDS = 3.0, 5.0


def split_syllables(texts: Sequence[str]) -> list[list[str]]:
    """Return the canonical syllables of each of `texts`, which are lines of Unicode.

    A stack closes one syllable and opens the next, so the two are returned together.
    """
    text = _SPACE_BEFORE_STACK.sub("", insert_syllable_spaces(join_lines(texts), False))
    return [line.split() for line in split_lines(text)]


def compute_burmese_log_odds(syllables: Syllables, tables: MyanmarTables) -> float:
    """Return the log-odds, in nats, that `syllables` are Burmese and not a foreign name."""
    return sum(
        tables.syllable_log_odds[syllable]
        if syllable in tables.syllable_log_odds
        else sum(tables.unit_log_odds.get(unit, 0.0) for unit in split_units(syllable))
        for syllable in syllables
    )


def _match_prefix(syllables: Syllables, start: int, table: Mapping[str, str]) -> tuple[str, int]:
    """Return the value in `table` of the longest key at `start`, and its end; or "" and `start`."""
    for end in range(min(start + _MAX_WORD_SYLLABLES, len(syllables)), start, -1):
        if value := table.get("".join(syllables[start:end])):
            return value, end
    return "", start


def _romanize_burmese(syllables: Syllables, tables: MyanmarTables, is_person: bool) -> list[str]:
    """Return a word for each syllable of a personal name, and one word for another name."""
    words: list[str] = []
    start, listed_count = 0, 0
    is_minor = False  # A minor syllable, such as သ in သပြေ, is not a word.
    while start < len(syllables):
        word, end = _match_prefix(syllables, start, tables.burmese_words)
        listed_count += end - start
        text = word or romanize_syllable(syllables[start])
        words.append(words.pop() + text.lower() if is_minor else text.capitalize())
        is_minor = not word and len(syllables[start]) == 1 and is_onset(syllables[start])
        start = max(end, start + 1)
    if is_person or 2 * listed_count > len(syllables):
        return words
    return ["".join(map(romanize_syllable, syllables)).capitalize()]


def _spell_acronym(syllables: Syllables) -> str:
    letters, start = "", 0
    while start < len(syllables):
        letter, start = _match_prefix(syllables, start, _INITIALS)
        if not letter:
            return ""
        letters += letter
    return letters if len(letters) >= _MIN_ACRONYM_LETTERS else ""


def _split_foreign_name(syllables: Syllables, tables: MyanmarTables) -> list[_Word]:
    """Return the words of a name that is written without spaces. A given name is split off."""
    if acronym := _spell_acronym(syllables):
        return [acronym]
    given_name, end = _match_prefix(syllables, 0, tables.given_names)
    if given_name and (surname := tables.names.get("".join(syllables[end:]))):
        return [given_name, surname]
    if end >= 2 and len(syllables) - end >= 2:
        return [given_name, tuple(chain.from_iterable(map(split_units, syllables[end:])))]
    return [tuple(chain.from_iterable(map(split_units, syllables)))]


def _look_up_name(text: str, tables: MyanmarTables) -> str | None:
    if text in tables.names:
        return tables.names[text]
    for suffix, noun in PLACE_SUFFIXES.items():
        if text.endswith(suffix) and (name := tables.names.get(text.removesuffix(suffix))):
            return f"{name} {noun}".rstrip()
    return None


def _convert_chunk(
    syllables: Syllables, tables: MyanmarTables, context_log_odds: float, may_have_affix: bool
) -> list[_Word]:
    """Return the words for `syllables`, which had no space between them.

    `may_have_affix` is false once a title or a generic noun was removed.
    """
    text, log_odds = "".join(syllables), compute_burmese_log_odds(syllables, tables)
    if text in tables.burmese_words and log_odds + context_log_odds > 0:
        return [tables.burmese_words[text]]
    if name := _FOREIGN_TITLES.get(text) or _look_up_name(text, tables):
        return [name]
    suffix = next(filter(text.endswith, _UNAMBIGUOUS_SUFFIXES), text)
    if (
        may_have_affix
        and suffix != text
        and (end := len(syllables) - _UNAMBIGUOUS_SUFFIXES[suffix]) > 0
    ):
        words = _convert_chunk(syllables[:end], tables, context_log_odds, False)
        return words + PLACE_SUFFIXES[suffix].split()
    title, end = _match_prefix(syllables, 0, _FOREIGN_TITLES)
    if title and may_have_affix:
        return [title, *_convert_chunk(syllables[end:], tables, context_log_odds, False)]
    title, end = _match_prefix(syllables, 0, _BURMESE_TITLES)
    if title and end < len(syllables):
        rest = syllables[end:]
        if compute_burmese_log_odds(rest, tables) + _TITLE_LOG_ODDS / len(rest) > 0:
            return [title, *_romanize_burmese(rest, tables, is_person=True)]
    if log_odds + context_log_odds > 0:
        return [*_romanize_burmese(syllables, tables, is_person=False)]
    return _split_foreign_name(syllables, tables)


def _convert_run(chunks: list[list[str]], tables: MyanmarTables) -> list[_Word]:
    """Return the words for a run of Myanmar text. `chunks` has its syllables between spaces."""
    syllables = list(chain.from_iterable(chunks))
    if len(chunks) == 1 or len(chunks) == len(syllables) > 2:  # Unspaced, or spaced by syllable.
        return _convert_chunk(syllables, tables, 0.0, True)
    if name := _look_up_name("".join(syllables), tables):
        return [name]
    total = compute_burmese_log_odds(syllables, tables)
    words: list[_Word] = []
    for index, chunk in enumerate(chunks):
        text, is_last = "".join(chunk), index + 1 == len(chunks)
        context = total - compute_burmese_log_odds(chunk, tables)
        if text in _BURMESE_TITLES and index == 0:
            words.append(_BURMESE_TITLES[text])
        elif (
            text in _INITIALS
            and not is_last
            and (total < 0 or len(text) > 3)
            and text not in tables.burmese_words
        ):
            words.append(f"{_INITIALS[text]}.")
        else:
            context = max(-_MAX_CONTEXT_LOG_ODDS, min(context, _MAX_CONTEXT_LOG_ODDS))
            words += _convert_chunk(chunk, tables, context, True)
    return words


def _render_word(word: _Word, paths: Mapping[tuple[str, ...], Path]) -> str:
    if isinstance(word, str):
        return word
    graphones = paths[word].graphones
    text, lacks_vowel = "", False
    for letters, units in graphones:
        letters = letters or romanize_units(units)
        if lacks_vowel and not is_onset(units[0]) and _VOWELS.isdisjoint(letters):
            text += "a"
        text += letters
        lacks_vowel = is_onset(units[-1]) and _VOWELS.isdisjoint(letters)
    if len(word) > 1 and is_onset(word[1]):  # The first consonant has the inherent vowel.
        text = _IMPOSSIBLE_CLUSTER.sub(r"\g<0>a", text)
    return (text or "a").capitalize()


def transliterate_to_english(names: Sequence[str], model: TransliterationModel) -> list[str]:
    """Return the canonical `names` with no character of the Myanmar script.

    Digits and section marks become ASCII, and text in other scripts is unchanged.
    """
    names = [name.translate(_DIGITS_AND_PUNCTUATION) for name in names]
    runs = dict.fromkeys(run for name in names for run in _RUN.findall(name))
    chunks = list(dict.fromkeys(chunk for run in runs for chunk in run.split()))
    syllables = dict(zip(chunks, split_syllables(chunks), strict=True))
    run_words = {
        run: _convert_run([syllables[chunk] for chunk in run.split()], model.myanmar)
        for run in runs
    }
    unlisted = [word for words in run_words.values() for word in words if isinstance(word, tuple)]
    paths = model.myanmar_decoder.decode_words(unlisted) if unlisted else {}

    def render_run(run: re.Match[str]) -> str:
        text = " ".join(_render_word(word, paths) for word in run_words[run[0]])
        start, end = run.span()
        before, after = run.string[start - 1 : start], run.string[end : end + 1]
        return " " * before.isalnum() + text + " " * after.isalnum()

    return [_RUN.sub(render_run, name) for name in names]
