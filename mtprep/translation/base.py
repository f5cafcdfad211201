"""The interface of all translators."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from mtprep.errors import iter_texts, validate_choice, validate_range, validate_text
from mtprep.smt.settings import MAX_N_BEST, TextSettings
from mtprep.text.forms.detection import REJECTED_AS_TOKENS, WRONG_LANGUAGE_FORMS, Form
from mtprep.text.forms.filters import BlockFilter, create_raw_filter
from mtprep.text.zawgyi.documents import convert_zawgyi_lines

Style = Literal["text", "tokens", "factors"]
STYLES = ("text", "tokens", "factors")
# Defined here, so that detecting a reranked system imports no neural module.
RERANKER_FILE = "reranker.json"


class Translation(NamedTuple):
    """An entry of an n-best list. `features` has the values of each feature, by name."""

    text: str
    score: float
    features: dict[str, tuple[float, ...]]


class BaseTranslator(ABC):
    """A loaded translation system. It is thread-safe. Its methods share these parameters:

    style: with "text", input and output are raw text. With "tokens" or "factors", the input is
        escaped tokens, and the output is words or `word|POS` respectively, as in Moses.
    jobs: the number of threads, or None for all cores.
    zawgyi: whether raw Myanmar input is Zawgyi. None detects it.
    """

    text: TextSettings
    hidden_features: Sequence[str] = ()  # The features that an n-best file omits.

    @abstractmethod
    def search_n_best(
        self, lines: list[str], count: int, style: Style, jobs: int | None
    ) -> Iterator[list[Translation]]:
        """Yield up to `count` translations of each of `lines`, which `read_source` returned."""

    def search_best(self, lines: list[str], style: Style, jobs: int | None) -> list[str]:
        """Return the best translation of each of `lines`, which `read_source` returned."""
        return [translations[0].text for translations in self.search_n_best(lines, 1, style, jobs)]

    def has_raw_myanmar_source(self, style: Style) -> bool:
        """Return whether the input in `style` is raw Myanmar text, which may be Zawgyi."""
        return style == "text" and self.text.source_language == "my"

    def create_source_filter(self, name: str | None, style: Style) -> BlockFilter:
        """Return a filter that rejects the input `name` if its form or language is wrong."""
        language = self.text.source_language
        if style == "text":
            return create_raw_filter(name, language)
        wrong_language = WRONG_LANGUAGE_FORMS[language]
        return BlockFilter(name, (*REJECTED_AS_TOKENS, wrong_language, Form.UNTOKENIZED))

    def read_source(
        self, lines: Sequence[str], style: Style, zawgyi: bool | None, name: str = "the source"
    ) -> list[str]:
        """Validate `lines`, and in raw text remove tags, decode entities and convert Zawgyi.

        `name` identifies the input in messages.
        """
        validate_choice("style", style, STYLES)
        source_filter = self.create_source_filter(name, style)
        lines = source_filter.apply_to_lines(
            list(iter_texts("lines", [lines] if isinstance(lines, str) else lines))
        )
        source_filter.report()
        return (
            convert_zawgyi_lines(name, lines, zawgyi)
            if self.has_raw_myanmar_source(style)
            else lines
        )

    def translate_many(
        self,
        lines: Sequence[str],
        style: Style = "text",
        jobs: int | None = None,
        *,
        zawgyi: bool | None = None,
    ) -> list[str]:
        """Return the best translation of each of `lines`."""
        return self.search_best(self.read_source(lines, style, zawgyi), style, jobs)

    def translate(
        self,
        text: str,
        style: Style = "text",
        jobs: int | None = None,
        *,
        zawgyi: bool | None = None,
    ) -> str:
        """Translate `text`, which may have any number of lines."""
        validate_text("text", text)
        return "\n".join(self.translate_many(text.split("\n"), style, jobs, zawgyi=zawgyi))

    def n_best(
        self,
        lines: Sequence[str],
        count: int,
        style: Style = "text",
        jobs: int | None = None,
        *,
        zawgyi: bool | None = None,
    ) -> Iterator[list[Translation]]:
        """Yield up to `count` distinct translations for each of `lines`, best first."""
        validate_range("count", count, 1, MAX_N_BEST)
        return self.search_n_best(self.read_source(lines, style, zawgyi), count, style, jobs)
