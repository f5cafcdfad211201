"""The two languages, by their ISO 639-1 codes."""

from typing import Literal, get_args

Language = Literal["en", "my"]
LANGUAGES: tuple[str, ...] = get_args(Language)
LANGUAGE_NAMES = {"en": "English", "my": "Myanmar"}
OTHER_LANGUAGE = {"en": "my", "my": "en"}
