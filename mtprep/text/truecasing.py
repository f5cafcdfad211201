"""Moses's truecasing: the first word of a sentence gets its most frequent case elsewhere.

All text here is tokenised and escaped, and may have any number of lines.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Self

from sacremoses import MosesTruecaser

from mtprep.errors import MtprepError, validate_text
from mtprep.files import StrPath, get_display_name
from mtprep.files.reading import read_lines
from mtprep.files.writing import atomic_write
from mtprep.text.english.spans import URL

_MODEL_ENTRY = re.compile(r"(\S+) \((\d{1,18}(?:\.\d+)?)(?:/[\d.]+)?\)(?: +|$)")


class _Truecaser(MosesTruecaser):  # type: ignore[misc]
    # The base class takes quadratic time to look for XML, which escaped text cannot contain.
    split_xml = staticmethod(str.split)


_TRAINER = _Truecaser()


def count_casings(text: str) -> Counter[str]:
    """Count each spelling in `text`, except at the start of a sentence. Counts can be summed."""
    lines = (_TRAINER.learn_truecase_weights(line.split()) for line in text.split("\n"))
    return Counter(token for weights in lines for _, token, _ in weights)


class Truecaser:
    """A truecasing model. `counts` is the result of `count_casings`."""

    def __init__(self, counts: Mapping[str, float]) -> None:
        casing: defaultdict[str, dict[str, float]] = defaultdict(dict)
        # The sort is stable, so the spelling seen first wins a tie, as in sacremoses.
        for token in sorted(counts, key=lambda token: -counts[token]):
            if not URL.match(token):
                casing[token.lower()][token] = counts[token]
        self._casing = dict(casing)
        self._moses = _Truecaser()
        best_spellings = {word: next(iter(spellings)) for word, spellings in casing.items()}
        self._moses.model = {"best": best_spellings, "known": set(counts)}

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read the model at `path`, from `save`, sacremoses or Moses's train-truecaser.perl."""
        counts = {}
        for line_number, line in enumerate(read_lines(path), 1):
            line = line.strip()
            position = 0
            while position < len(line):
                if not (entry := _MODEL_ENTRY.match(line, position)):
                    message = "expected a line of a truecasing model, such as: the (9/10) The (1)"
                    raise MtprepError(message, get_display_name(path), line_number)
                counts[entry[1]] = float(entry[2])
                position = entry.end()
        return cls(counts)

    def save(self, path: StrPath) -> None:
        """Write Moses's format to `path`: a line per word, with its most frequent form first."""
        with atomic_write(path) as stream:
            for spellings in self._casing.values():
                (best_spelling, count), *other_spellings = spellings.items()
                entries = [f"{best_spelling} ({count:.15g}/{sum(spellings.values()):.15g})"]
                entries += [f"{token} ({count:.15g})" for token, count in other_spellings]
                stream.write(f"{' '.join(entries)}\n".encode())

    def truecase(self, text: str) -> str:
        """Return `text` with the first word of each sentence in its most frequent case."""
        validate_text("text", text)
        # Without `use_known`, which is how Moses works, "US" would become "us" everywhere.
        lines = text.split("\n")
        return "\n".join(" ".join(self._moses.truecase(line, use_known=True)) for line in lines)
