"""Training of a transliteration model from lists of names."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mtprep.files import join_lines
from mtprep.lm.model import LanguageModel
from mtprep.lm.training import train_lm
from mtprep.translation.transliteration.alignment import AlignedWord, NamePair, align_names
from mtprep.translation.transliteration.graphones import format_graphone
from mtprep.translation.transliteration.model import (
    EnglishTables,
    MyanmarTables,
    Spelling,
    TransliterationModel,
    pack_model,
)
from mtprep.translation.transliteration.romanization import (
    FOREIGN_TITLES,
    INITIALS,
    PLACE_SUFFIXES,
    romanize_syllable,
)
from mtprep.translation.transliteration.to_english import split_syllables
from mtprep.translation.transliteration.units import (
    fold_latin,
    is_onset,
    is_valid_unit,
    split_units,
)

_ORDER = 4
_MAX_NAME_LETTERS = 40
_MIN_PROBABILITY = 3e-6
_MIN_SYLLABLE_COUNT = 3
_LOANWORD_SYLLABLE = re.compile("[့်း][က-အ][ျှ]?့?်(?!္)")  # It has a second final.
_TRANSLATED_SUFFIXES = (*PLACE_SUFFIXES, "များ", "လူမျိုး")
_NOT_A_PLAIN_NAME = re.compile(r"[A-Z]{2}|[\d()]|['’]s\b")


class Entry(NamedTuple):
    """A name in both scripts. `myanmar` is canonical."""

    english: str
    myanmar: str

    @property
    def words(self) -> list[str]:
        """The English words, in their original case."""
        return [word for word in re.split(r"[\s.,-]+", self.english) if fold_latin(word)]

    @property
    def key(self) -> str:
        """The key of the name in `EnglishTables.names`."""
        return " ".join(map(fold_latin, self.words))


class TrainingData(NamedTuple):
    """The lists that a model is trained on."""

    places: list[Entry]  # Looked up even if they are translations. An earlier entry has priority.
    foreign_names: list[Entry]  # With noise.
    burmese_names: list[Entry]
    burmese_text: list[str]  # Ordinary text, for the syllables that names lack.
    common_words: set[str]


type _Aligned = list[tuple[Entry, list[AlignedWord]]]


def _remove_titles(entry: Entry) -> Entry:
    """Return `entry` without spaces in its Myanmar, and without its titles and initials."""
    words, text = [], entry.myanmar.replace(" ", "")
    for word in entry.words:
        spelling = FOREIGN_TITLES.get(word.lower()) or INITIALS.get(word.lower())
        if spelling and text.count(spelling) == 1:
            text = text.replace(spelling, "")
        else:
            words.append(word)
    if len(words) == len(entry.words):
        return Entry(entry.english, text)
    return Entry(" ".join(words), text)


def _align_entries(entries: Iterable[Entry]) -> _Aligned:
    plain_entries = [
        entry
        for entry in map(_remove_titles, entries)
        if not _NOT_A_PLAIN_NAME.search(entry.english)
        and re.fullmatch("[က-အဣ-ဪ][က-ဿ-]*", entry.myanmar)
        and 1 < len(entry.key) <= _MAX_NAME_LETTERS
    ]
    syllables = split_syllables([entry.myanmar.replace("-", "") for entry in plain_entries])
    pairs = map(
        NamePair, (tuple(entry.key.split()) for entry in plain_entries), map(tuple, syllables)
    )
    return list(zip(plain_entries, align_names(list(pairs)), strict=True))


def _train_graphone_model(words: Iterable[AlignedWord]) -> LanguageModel:
    lines = [" ".join(map(format_graphone, word.graphones)) for word in words if word.is_regular]
    with TemporaryDirectory() as directory:
        path = Path(directory, "graphones.txt")
        path.write_text(join_lines(lines), "utf-8")
        return train_lm(path, _ORDER)


def _rank_words(words: Iterable[AlignedWord], model: LanguageModel) -> list[AlignedWord]:
    """Sort the distinct `words` by descending frequency, and then by their score under `model`."""
    counts = Counter(words)
    scores = {word: model.score(" ".join(map(format_graphone, word.graphones))) for word in counts}
    return sorted(counts, key=lambda word: (-counts[word], -scores[word] / len(word.graphones)))


def _keep_first[Value](pairs: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    return dict(reversed(list(pairs)))


def _is_well_formed(text: str) -> bool:
    """Whether each syllable of `text` has an onset, valid rhymes and no stray mark."""
    for syllable in split_syllables([text.replace("-", " ")])[0]:
        units = split_units(syllable)
        if not (units and is_onset(units[0]) and all(map(is_valid_unit, units))):
            return False
        if re.search("်[ါ-ဲ]", syllable) or sum(map(len, units)) < len(syllable.replace("်္", "်")):
            return False
    return True


def _estimate_spellings(
    counts: Counter[str], pairs: Iterable[tuple[str, str]]
) -> dict[str, Spelling]:
    """Return the first well-formed spelling in `pairs` of each English word in `counts`."""
    total = counts.total()
    return _keep_first(
        (english, (myanmar, round(math.log(counts[english] / total), 1)))
        for english, myanmar in pairs
        if _is_well_formed(myanmar)
    )


def _estimate_log_odds(burmese: Counter[str], foreign: Counter[str]) -> dict[str, float]:
    burmese_total, foreign_total = burmese.total(), foreign.total()
    ratios = {
        key: (burmese[key] / burmese_total + _MIN_PROBABILITY)
        / (foreign[key] / foreign_total + _MIN_PROBABILITY)
        for key in burmese | foreign
    }
    return {key: round(math.log(ratio), 1) for key, ratio in ratios.items()}


def _count_syllables(texts: Iterable[str]) -> Counter[str]:
    syllables = chain.from_iterable(split_syllables(list(texts)))
    return Counter(syllable for syllable in syllables if re.match("[က-ဪ]", syllable))


def _count_units(syllable_counts: Counter[str]) -> Counter[str]:
    return Counter(chain.from_iterable(map(split_units, syllable_counts)))


def _find_given_names(foreign: _Aligned, common_words: set[str]) -> set[str]:
    """Return the words that are followed by several surnames, and seldom end a name."""
    keys = {entry.key for entry, _ in foreign if entry.english.istitle() and len(entry.words) == 2}
    pairs = [words for key in keys if common_words.isdisjoint(words := key.split())]
    first_counts, last_counts = (Counter(words[index] for words in pairs) for index in (0, 1))
    return {
        word for word, count in first_counts.items() if count >= 2 and count > last_counts[word]
    }


def _list_whole_names(foreign: _Aligned, common_words: set[str]) -> tuple[list[Entry], list[Entry]]:
    """Return the capitalised names that are fully aligned, and the irregular one-word names."""
    aligned, irregular = [], []
    for entry, words in foreign:
        if not entry.english[0].isupper():
            continue
        if len(words) == len(entry.words):
            aligned.append(Entry(entry.english, " ".join(word.myanmar for word in words)))
        elif not (
            " " in entry.key
            or entry.key in common_words
            or entry.myanmar.endswith(_TRANSLATED_SUFFIXES)
        ):
            irregular.append(entry)
    return aligned, irregular


def _index_by_myanmar(entries: Sequence[Entry]) -> dict[str, str]:
    return _keep_first((entry.myanmar.replace(" ", ""), entry.english) for entry in entries)


def _realign_words(foreign: _Aligned, common_words: set[str]) -> _Aligned:
    """Align each distinct word of `foreign` again, and remove those that are translations.

    A frequent translation, such as that of President, supports its own graphones in whole names.
    """
    words = list(dict.fromkeys(word[:2] for _, words in foreign for word in words))
    syllables = split_syllables([myanmar for _, myanmar in words])
    pairs = [NamePair(word[:1], tuple(row)) for word, row in zip(words, syllables, strict=True)]
    realigned = {
        word[:2]: word
        for word in chain.from_iterable(align_names(pairs))
        if word.is_regular or word.english not in common_words
    }
    return [
        (entry, [realigned[word[:2]] for word in words if word[:2] in realigned])
        for entry, words in foreign
    ]


class _BurmeseLists(NamedTuple):
    full_names: list[Entry]
    word_counts: Counter[Entry]
    syllable_counts: Counter[str]


def _collect_burmese_lists(data: TrainingData) -> _BurmeseLists:
    aligned = _align_entries(data.burmese_names)
    word_counts = Counter(Entry(*word[:2]) for _, words in aligned for word in words)
    name_counts = _count_syllables(word.myanmar for word in word_counts.elements())
    text_counts = _count_syllables(data.burmese_text)
    # Names get a third of the total.
    name_weight = max(1, text_counts.total() // (2 * name_counts.total()))
    counts = Counter(
        {
            text: count
            for text, count in text_counts.items()
            if count >= _MIN_SYLLABLE_COUNT and not _LOANWORD_SYLLABLE.search(text)
        }
    )
    counts.update({text: name_weight * n for text, n in name_counts.items()})
    # The foreign list also has a few Burmese names, which are too irregular to align there.
    words = {english for english, _ in word_counts}
    others = [
        entry
        for entry in data.foreign_names
        if sum(word in words for word in entry.key.split()) >= max(3, len(entry.words) - 1)
    ]
    full_names = [entry for entry in data.burmese_names + others if len(entry.words) > 1]
    return _BurmeseLists(full_names, word_counts, counts)


class _ForeignLists(NamedTuple):
    words: list[Entry]  # Folded, in order of priority.
    word_counts: Counter[str]
    names: list[Entry]
    irregular_names: list[Entry]
    given_names: set[str]


def _build_english_tables(
    data: TrainingData, foreign: _ForeignLists, burmese: _BurmeseLists
) -> EnglishTables:
    phrases = [entry for entry in foreign.names if len(entry.words) > 1]
    names = [*data.places, *burmese.full_names, *phrases]
    places, irregular = (
        [Entry(entry.key, entry.myanmar) for entry in entries if len(entry.words) == 1]
        for entries in (data.places, foreign.irregular_names)
    )
    foreign_counts = foreign.word_counts + Counter(word for word, _ in places + irregular)
    syllables = [
        (romanize_syllable(text), text) for text, _ in burmese.syllable_counts.most_common()
    ]
    syllable_counts: Counter[str] = Counter()
    for letters, text in syllables:
        syllable_counts[letters] += burmese.syllable_counts[text]
    return EnglishTables(
        names=_keep_first(
            (name.key, name.myanmar) for name in names if _is_well_formed(name.myanmar)
        ),
        foreign_words=_estimate_spellings(foreign_counts, [*places, *foreign.words, *irregular]),
        burmese_words=_estimate_spellings(
            Counter(word for word, _ in burmese.word_counts.elements()),
            (entry for entry, _ in burmese.word_counts.most_common()),
        ),
        burmese_syllables=_estimate_spellings(syllable_counts, syllables),
        given_names=sorted(foreign.given_names),
        common_words=sorted(data.common_words),
    )


def _build_myanmar_tables(
    data: TrainingData, foreign: _ForeignLists, burmese: _BurmeseLists
) -> MyanmarTables:
    cased = _keep_first((fold_latin(word), word) for name in foreign.names for word in name.words)
    words = [Entry(cased.get(key, key), text) for key, text in foreign.words]
    words = [Entry(word[0].upper() + word[1:], text) for word, text in words]
    acronyms = [entry for entry in data.foreign_names if re.fullmatch("[A-Z]{2,}", entry.english)]
    burmese_words = {word for word, _ in burmese.word_counts}
    irregular_burmese = [
        name for name in burmese.full_names if not burmese_words.issuperset(name.key.split())
    ]
    syllable_counts = burmese.syllable_counts, _count_syllables(text for _, text in words)
    log_odds = _estimate_log_odds(*syllable_counts)
    # An unaligned name whose syllables are Burmese is a translation or an error.
    spellings = split_syllables([name.myanmar for name in foreign.irregular_names])
    irregular = [
        name
        for name, syllables in zip(foreign.irregular_names, spellings, strict=True)
        if len(syllables) > 1 and sum(log_odds.get(text, 0) for text in syllables) < 0
    ]
    # A letter's name, as in a spelled acronym, is sometimes aligned with a whole word.
    words = [word for word in words if word.myanmar not in INITIALS.values() or len(word.key) < 4]
    names = [*data.places, *irregular_burmese, *words, *foreign.names, *irregular]
    return MyanmarTables(
        names=_index_by_myanmar(names + acronyms),
        given_names=_index_by_myanmar([word for word in words if word.key in foreign.given_names]),
        burmese_words=_keep_first(
            (text, word.capitalize()) for (word, text), _ in burmese.word_counts.most_common()
        ),
        syllable_log_odds=log_odds,
        unit_log_odds=_estimate_log_odds(*map(_count_units, syllable_counts)),
    )


def train_model(data: TrainingData) -> TransliterationModel:
    """Align the names of `data`, and estimate the graphone model and the tables."""
    aligned = _realign_words(_align_entries(data.places + data.foreign_names), data.common_words)
    words = [word for _, entry_words in aligned for word in entry_words]
    graphones = _train_graphone_model(dict.fromkeys(words))
    foreign = _ForeignLists(
        [Entry(*word[:2]) for word in _rank_words(words, graphones)],
        Counter(word.english for word in words),
        *_list_whole_names(aligned, data.common_words),
        _find_given_names(aligned, data.common_words),
    )
    burmese = _collect_burmese_lists(data)
    return pack_model(
        graphones,
        _build_english_tables(data, foreign, burmese),
        _build_myanmar_tables(data, foreign, burmese),
    )
