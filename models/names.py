"""Lists of names, and training sentences that put them in the contexts of other names."""

import random
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from mtprep.corpus.annotated.loading import Annotated, read_annotated
from mtprep.files.reading import read_lines
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.syllables import syllables

FOREIGN_NAMES, BURMESE_NAMES = "lexicon/transliterations.tsv", "lexicon/burmese-names.tsv"
ENTITY_CORPUS = "myner/train.conll"

# myPOS writes an honorific and a name as one word, and an occupational title as a word by itself.
HONORIFICS = ("ဦး", "ဒေါ်", "ကို", "မ", "မောင်")
ETHNIC_HONORIFICS = ("စော", "နော်", "စိုင်း", "နန်း")
TITLES = ("ဒေါက်တာ", "ဆရာ", "ဆရာမ", "ဆရာတော်", "ဗိုလ်ချုပ်", "ဗိုလ်မှူး", "ပါမောက္ခ", "ဝန်ကြီး")
_PERSONAL_PRONOUNS = ("သူ", "သူမ", "ကျွန်တော်", "ကျွန်မ", "ခင်ဗျား")
# An entry with one of these final syllables is partly a translation, as in "X city".
_TRANSLATED_SUFFIXES = ("များ", "မြို့", "နေ့", "လ", "မြစ်", "ကျွန်း", "တောင်", "ရွာ", "လမ်း", "သား")
_MIN_COMMON_WORD_COUNT = 10
_MAX_SLOT_WORD_COUNT = 150  # Otherwise a few countries would supply most contexts.
_CONTEXT_SIZE = 5
# A rarer context word would no longer count as unseen in jackknifing if it were repeated.
_MIN_CONTEXT_WORD_COUNT = 5


class Slot(NamedTuple):
    """The word at `index` in `sentence`, which a name can replace."""

    sentence: Annotated
    index: int


def is_held_out(english: str) -> bool:
    """Return whether the name `english` is in the tenth of the names that is not trained on."""
    return zlib.crc32(english.lower().encode()) % 10 == 0


def read_names(path: Path) -> dict[str, str]:
    """Return the English spelling of each capitalised entry that is all in Myanmar letters."""
    names: dict[str, str] = {}
    for line in read_lines(path):
        english, myanmar = line.split("\t")
        myanmar = canonicalize_text(myanmar.replace(" ", ""))
        if english[0].isupper() and re.fullmatch("[\u1000-\u103f]+", myanmar):
            names.setdefault(myanmar, english)
    return names


def remove_translations(names: dict[str, str], word_counts: Counter[str]) -> dict[str, str]:
    """Return the foreign `names` that contain no common Burmese word of `word_counts`."""

    def has_common_word(parts: list[str]) -> bool:
        substrings = (
            "".join(parts[start:end])
            for start in range(len(parts))
            for end in range(start + 2, len(parts) + 1)
        )
        return parts[-1] in _TRANSLATED_SUFFIXES or any(
            word_counts[word] >= _MIN_COMMON_WORD_COUNT and word not in names for word in substrings
        )

    return {
        name: names[name] for name in names if not has_common_word(syllables(name, zawgyi=False))
    }


def find_slots(sentences: Iterable[Annotated], is_name: Callable[[str], bool]) -> list[Slot]:
    """Return the nouns of `sentences` that satisfy `is_name`."""
    return [
        Slot(sentence, index)
        for sentence in sentences
        for index, word in enumerate(sentence.words)
        if sentence.tags[index] == "n" and is_name(word)
    ]


def find_pronoun_slots(sentences: Iterable[Annotated]) -> list[Slot]:
    """Return the singular personal pronouns of `sentences`."""
    return [
        Slot(sentence, index)
        for sentence in sentences
        for index, word in enumerate(sentence.words[:-1])
        if word in _PERSONAL_PRONOUNS
        and sentence.tags[index] == "pron"
        and sentence.tags[index + 1] != "part"
    ]


class NameSampler:
    """Makes sentence fragments that each have one name. `word_counts` are those of the corpus."""

    def __init__(self, word_counts: Counter[str], seed: int = 0) -> None:
        self._word_counts = word_counts
        self._rng = random.Random(seed)

    def _measure_context(self, words: Sequence[str]) -> int:
        """Return the number of frequent words at the start of `words`, up to _CONTEXT_SIZE."""
        is_frequent = [
            self._word_counts[word] >= _MIN_CONTEXT_WORD_COUNT for word in words[:_CONTEXT_SIZE]
        ]
        return [*is_frequent, False].index(False)

    def make_fragment(self, nouns: Sequence[str], slot_groups: Sequence[list[Slot]]) -> Annotated:
        """Put `nouns` in a random slot, of a random group, whose adjacent words are frequent."""
        while True:
            sentence, index = self._rng.choice(self._rng.choice(slot_groups))
            words, tags = sentence.words, sentence.tags
            start = index - self._measure_context(words[:index][::-1])
            end = index + 1 + self._measure_context(words[index + 1 :])
            if start < max(index, 1) and end > min(index + 1, len(words) - 1):
                return Annotated(
                    (*words[start:index], *nouns, *words[index + 1 : end]),
                    (*tags[start:index], *["n"] * len(nouns), *tags[index + 1 : end]),
                )

    def add_title(self, name: str) -> list[str]:
        """Return the words of the Burmese `name` with a random honorific, title, both or none."""
        # မ is listed twice, because it is also the negator, which makes it the hardest.
        honorifics = self._rng.choices([(*HONORIFICS, "မ"), ETHNIC_HONORIFICS, [""]], [75, 7, 18])
        honorific = self._rng.choice(honorifics[0])
        has_title = self._rng.random() < (0.08 if honorific else 0.6)
        return [self._rng.choice(TITLES)] * has_title + [honorific + name]


def _read_entity_words(path: Path, entity_type: str) -> Counter[str]:
    """Count the words that are a whole entity of `entity_type`, or its name part, in myNER."""
    labels = {f"S-{entity_type}", "E-PER" if entity_type == "PER" else "B-LOC"}
    return Counter(
        canonicalize_text(word)
        for sentence in read_annotated([path], column="entity")
        for word, label in zip(sentence.words, sentence.tags, strict=True)
        if label in labels
    )


def make_name_fragments(
    data: Path, corpus: list[Annotated], model_labelled: list[Annotated]
) -> list[Annotated]:
    """Return one fragment for each listed name that is not held out.

    data: the directory of the public corpora.
    corpus, model_labelled: the sentences, in canonical spelling, that supply the contexts.
    """
    word_counts = Counter(word for sentence in corpus for word in sentence.words)
    foreign = remove_translations(read_names(data / FOREIGN_NAMES), word_counts)
    foreign, burmese = (
        dict.fromkeys(
            name
            for name, english in candidates.items()
            if not is_held_out(english) and len(syllables(name, zawgyi=False)) > 1
        )
        for candidates in (foreign, read_names(data / BURMESE_NAMES))
    )
    person_slots, location_slots = (
        find_slots(corpus, lambda word, counts=counts: 2 * counts[word] > word_counts[word])
        for counts in (_read_entity_words(data / ENTITY_CORPUS, tag) for tag in ("PER", "LOC"))
    )
    pronoun_slots = find_pronoun_slots(corpus)
    listed_slots = find_slots(
        corpus + model_labelled,
        lambda word: word in foreign and word_counts[word] < _MAX_SLOT_WORD_COUNT,
    )
    foreign_groups = [person_slots + location_slots, pronoun_slots, *[listed_slots] * 4]
    sampler = NameSampler(word_counts)
    return [
        *(
            sampler.make_fragment([name], foreign_groups)
            for name in foreign
            if not word_counts[name]
        ),
        *(
            sampler.make_fragment(sampler.add_title(name), [person_slots, pronoun_slots])
            for name in burmese
        ),
    ]
