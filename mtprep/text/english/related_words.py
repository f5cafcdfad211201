"""In-vocabulary substitutes for an unknown English word: related forms, or its components."""

from collections.abc import Iterator, Mapping

# Each suffix, and the strings that may replace it to give the base form. Derivational suffixes are
# removed only from lower-case words, so that names such as Carter are not truncated.
_INFLECTIONS = {
    "s": ("",),
    "es": ("",),
    "ies": ("y",),
    "ed": ("", "e"),
    "ied": ("y",),
    "ing": ("", "e"),
    "ly": ("", "le"),
    "ily": ("y",),
    "ally": ("",),
}
_DERIVATIONS = {
    "er": ("", "e"),
    "ers": ("", "e"),
    "est": ("", "e"),
    "ier": ("y",),
    "iest": ("y",),
    "ion": ("", "e"),
    "ions": ("", "e"),
    "ation": ("", "e"),
    "al": ("", "e"),
    "ive": ("", "e"),
    "ity": ("", "e"),
    "able": ("", "e"),
    "ful": ("",),
    "ment": ("",),
    "ness": ("",),
}
_GENERATED_SUFFIXES = ("", "s", "es", "ed", "d", "ing", "ly", "er", "ion", "al")
_MIN_STEM_LENGTH = 3


def _generate_base_forms(word: str, suffixes: Mapping[str, tuple[str, ...]]) -> Iterator[str]:
    yield word
    for suffix, replacements in suffixes.items():
        stem = word.removesuffix(suffix)
        if stem != word and len(stem) >= _MIN_STEM_LENGTH:
            yield from (stem + replacement for replacement in replacements)
            if stem[-1] == stem[-2]:
                yield stem[:-1]


def _find_related_form(word: str, cased_word: str, word_counts: Mapping[str, int]) -> str | None:
    if word in word_counts:
        return word
    if not word.isalpha() or len(word) <= _MIN_STEM_LENGTH:
        return None
    suffixes = _INFLECTIONS | _DERIVATIONS if cased_word.islower() else _INFLECTIONS
    bases = list(_generate_base_forms(word, suffixes))
    forms = [base + suffix for base in bases for suffix in _GENERATED_SUFFIXES]
    for candidates in (bases, forms) if cased_word.islower() else (bases,):
        if matches := [form for form in candidates if form in word_counts]:
            return max(matches, key=word_counts.__getitem__)
    return None


def find_related_words(word: str, cased_word: str, word_counts: Mapping[str, int]) -> list[str]:
    """Return an in-vocabulary form of `word`, or of each component if it is hyphenated.

    `cased_word` is the word in its original case. `word_counts` is the vocabulary, and the most
    frequent candidate is selected. Returns `[word]` if any component has no related form.
    """
    forms = [
        _find_related_form(component, cased_word, word_counts) for component in word.split("-")
    ]
    return [form for form in forms if form] if all(forms) else [word]
