"""Transliteration of names from Latin letters to Myanmar."""

import math
import re
from collections.abc import Mapping, Sequence

import regex

from mtprep.translation.transliteration.graphones import Path
from mtprep.translation.transliteration.model import EnglishTables, Spelling, TransliterationModel
from mtprep.translation.transliteration.romanization import (
    BURMESE_TITLES,
    FOREIGN_TITLES,
    INITIALS,
    NAME_SUFFIXES,
)
from mtprep.translation.transliteration.units import fold_latin, join_units

_ABBREVIATIONS = FOREIGN_TITLES | NAME_SUFFIXES
# Group 1 is a word. The other alternative skips a code or an address.
_WORD = regex.compile(
    r"(?<!\S)(?=\S*?(?:[\d@_\\%=<{]|://|\.(?<=\p{Ll}{2}\.)\p{Ll}{2}))\S+"
    r"|(\p{Latin}[\p{Latin}\p{M}]*+(?:['’ʼʻ`]\p{Latin}[\p{Latin}\p{M}]*+)*+)"
)
_WORD_SEPARATOR = re.compile(r"\.?[\s‐‑-]*")
_CODE = regex.compile(r"\p{Ll}\p{Lu}.*|.*\p{Lu}{2}.*")
_SPELLING_VARIANTS = {
    "ar": "a",
    "ay": "e",
    "ae": "e",
    "eh": "e",
    "ee": "i",
    "oo": "u",
    "oe": "o",
    "uu": "u",
    "hp": "ph",
}
_SPELLING_VARIANT = re.compile("(?:ar|ay|ae|eh|ee|oo|oe|uu)$|^hp")
_MAX_SYLLABLE_LETTERS = 8
_MAX_ACRONYM_LETTERS = 4
# In nats: the prior of a Burmese word that is not listed, and the maximum effect of other words.
_UNLISTED_PRIOR, _MAX_CONTEXT_LOG_ODDS = -4.0, 6.0
_IMPOSSIBLE: Spelling = "", -math.inf


def _spell_burmese_word(word: str, tables: EnglishTables) -> Spelling:
    """Return the listed spelling of `word`, or its most probable sequence of syllables."""
    if word in tables.burmese_words:
        return tables.burmese_words[word]
    if len(word) > 4 * _MAX_SYLLABLE_LETTERS:
        return _IMPOSSIBLE
    prefixes: dict[int, Spelling] = {0: ("", _UNLISTED_PRIOR)}
    for start in range(len(word)):
        if start not in prefixes:
            continue
        text, score = prefixes[start]
        for end in range(start + 1, min(start + _MAX_SYLLABLE_LETTERS, len(word)) + 1):
            letters = word[start:end]
            if letters not in tables.burmese_syllables:
                letters = _SPELLING_VARIANT.sub(lambda match: _SPELLING_VARIANTS[match[0]], letters)
            syllable, log_probability = tables.burmese_syllables.get(letters, _IMPOSSIBLE)
            if score + log_probability > prefixes.get(end, _IMPOSSIBLE)[1]:
                prefixes[end] = text + syllable, score + log_probability
    return prefixes.get(len(word), _IMPOSSIBLE)


def _spell_foreign_word(word: str, tables: EnglishTables, paths: Mapping[str, Path]) -> Spelling:
    if word not in paths:
        return tables.foreign_words[word]
    graphones, log_probability = paths[word]
    text = join_units(unit for graphone in graphones for unit in graphone.units)
    return text or INITIALS[word[0]], log_probability


def _find_words(name: str, tables: EnglishTables) -> list[regex.Match[str]]:
    """Return the words of `name` to transliterate, without its acronyms and codes."""
    words = [match for match in _WORD.finditer(name) if match[1] and fold_latin(match[1])]
    keys = [fold_latin(word[1]) for word in words]
    # Upper case is a style, as in a passport, if the words are those of a name.
    is_upper_case_name = name.isupper() and (
        (
            len(keys) > 1
            and all(key in tables.burmese_words or key in BURMESE_TITLES for key in keys)
        )
        or (len(keys) > 1 and keys[0] in tables.given_names)
        or (len(keys) > 1 and min(map(len, keys)) > _MAX_ACRONYM_LETTERS)
        or (len(name.strip()) > _MAX_ACRONYM_LETTERS and " ".join(keys) in tables.names)
    )
    if not is_upper_case_name:
        words = [word for word in words if not _CODE.fullmatch(word[1])]
    return words if any(len(word[1]) > 1 for word in words) else []


def _select_spellings(
    keys: Sequence[str], spellings: Mapping[str, tuple[Spelling, Spelling]]
) -> list[tuple[str, bool]]:
    """Return the Myanmar for each of the words `keys`, and whether it is a Burmese word.

    `spellings` has the Burmese and the foreign spelling of each word. The other words of the name
    decide an ambiguous one, such as San in San Win and in San Pedro.
    """

    def clip(log_odds: float) -> float:
        return max(-_MAX_CONTEXT_LOG_ODDS, min(log_odds, _MAX_CONTEXT_LOG_ODDS))

    word_log_odds = {
        key: spellings[key][0][1] - spellings[key][1][1] for key in keys if key in spellings
    }
    total = sum(clip(word_log_odds.get(key, 0)) for key in keys)
    total += _MAX_CONTEXT_LOG_ODDS * (keys[0] in BURMESE_TITLES)
    selected = []
    for index, key in enumerate(keys):
        if key in BURMESE_TITLES and total > 0 and (index + 1 < len(keys) or len(key) > 1):
            selected.append((BURMESE_TITLES[key], True))
        elif key not in word_log_odds:
            selected.append((_ABBREVIATIONS.get(key) or INITIALS[key], False))
        else:
            is_burmese = word_log_odds[key] + clip(total - clip(word_log_odds[key])) > 0
            selected.append((spellings[key][not is_burmese][0], is_burmese))
    return selected


def _render_name(
    name: str,
    words: Sequence[regex.Match[str]],
    tables: EnglishTables,
    spellings: Mapping[str, tuple[Spelling, Spelling]],
) -> str:
    keys = [fold_latin(word[1]) for word in words]
    starts = [word.start() for word in words[1:]]
    gaps = [name[word.end() : end] for word, end in zip(words, [*starts, None], strict=True)]
    prefix = name[: words[0].start()]
    if " ".join(keys) in tables.names and all(map(_WORD_SEPARATOR.fullmatch, gaps[:-1])):
        return prefix + tables.names[" ".join(keys)] + gaps[-1]
    selected = _select_spellings(keys, spellings)
    chunks = [prefix]
    for index, ((text, is_burmese), gap) in enumerate(zip(selected, gaps, strict=True)):
        is_last = index + 1 == len(keys)
        if keys[index] not in spellings and gap.startswith("."):
            gap = gap[1:] or ("" if is_last else " ")
        is_joined = not is_last and selected[index + 1][1] and _WORD_SEPARATOR.fullmatch(gap)
        if is_joined and (is_burmese or keys[index] in FOREIGN_TITLES):
            gap = ""
        chunks += text, gap
    return "".join(chunks)


def transliterate_to_myanmar(names: Sequence[str], model: TransliterationModel) -> list[str]:
    """Return `names` in Myanmar. Acronyms, codes and punctuation are unchanged."""
    tables = model.english
    name_words = {name: _find_words(name, tables) for name in names}
    keys = dict.fromkeys(fold_latin(word[1]) for words in name_words.values() for word in words)
    full_words = [key for key in keys if len(key) > 1 and key not in _ABBREVIATIONS]
    unlisted = [key for key in full_words if key not in tables.foreign_words]
    paths = model.english_decoder.decode_words(unlisted) if unlisted else {}
    spellings = {
        key: (_spell_burmese_word(key, tables), _spell_foreign_word(key, tables, paths))
        for key in full_words
    }
    results = {
        name: _render_name(name, words, tables, spellings) if words else name
        for name, words in name_words.items()
    }
    return [results[name] for name in names]
