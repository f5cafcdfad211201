"""Tokenising raw text, in the same way for a training corpus and for a system's input."""

import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

from mtprep.corpus import TRUECASER_FILE
from mtprep.factors import unescape
from mtprep.files import split_lines
from mtprep.languages import LANGUAGES
from mtprep.lm.sentences import build_block
from mtprep.smt.settings import TextSettings
from mtprep.tagging import Spacing
from mtprep.translation.spans.masking import mask_codes, restore_codes

# The tagger and sacremoses are slow to import, and a system may need only one of them.
if TYPE_CHECKING:
    from mtprep.tagging.stemming.stemmer import Stemmer
    from mtprep.tagging.tagger import Tagger
    from mtprep.text.truecasing import Truecaser

# The tagger's file name in a phrase-based system, and in a neural or reranked one.
SOURCE_TAGGER_FILE, MYANMAR_TAGGER_FILE = "source.tagger", "myanmar.tagger"


@dataclass(frozen=True, kw_only=True)
class Preprocessor:
    """Tokenises English, and segments and tags Myanmar. Input is decoded Unicode in whole lines.

    case, stem: as in `PrepareSettings`.
    spacing: as in `Tagger`.
    tagger_path: the tagger's file, or None for the default model.
    truecaser_path: the truecasing model. Without one, "truecase" keeps the case.
    """

    case: str
    spacing: str
    stem: bool = False
    tagger_path: Path | None = None
    truecaser_path: Path | None = None

    @classmethod
    def load(cls, directory: Path | None, settings: TextSettings, tagger_file: str) -> Self:
        """Return the preprocessor with `settings` of the system in `directory`.

        `tagger_file` is the tagger's file name there. `directory` is None for a Moses model.
        """
        is_truecased = settings.case == "truecase"
        return cls(
            case=settings.case,
            spacing=settings.spacing,
            tagger_path=directory and directory / tagger_file,
            truecaser_path=directory / TRUECASER_FILE if directory and is_truecased else None,
        )

    def save(
        self, directory: Path, tagger_file: str, languages: Collection[str] = LANGUAGES
    ) -> None:
        """Copy the models for `languages` into `directory`, naming the tagger `tagger_file`."""
        from mtprep.tagging.tagger import get_default_model_path

        if "my" in languages:
            shutil.copyfile(self.tagger_path or get_default_model_path(), directory / tagger_file)
        if "en" in languages and self.truecaser_path:
            shutil.copyfile(self.truecaser_path, directory / TRUECASER_FILE)

    @cached_property
    def tagger(self) -> Tagger:
        """The Myanmar tagger, loaded on first use."""
        from mtprep.tagging.tagger import load_tagger

        return self._stemmer.tagger if self.stem else load_tagger(self.tagger_path)

    @cached_property
    def _stemmer(self) -> Stemmer:
        from mtprep.tagging.stemming.stemmer import load_stemmer

        return load_stemmer(self.tagger_path)

    @cached_property
    def _truecaser(self) -> Truecaser | None:
        from mtprep.text.truecasing import Truecaser

        return Truecaser.load(self.truecaser_path) if self.truecaser_path else None

    def tokenize_english(self, text: str, *, keep_case: bool = False) -> str:
        """Return the escaped tokens of `text`. `keep_case` overrides the `case` setting."""
        from mtprep.text.english.tokenizer import tokenize_decoded

        tokens = tokenize_decoded(text, lower=self.case == "lower" and not keep_case)
        return tokens if keep_case or not self._truecaser else self._truecaser.truecase(tokens)

    def tag_myanmar(self, text: str, spacing: str | None = None) -> bytes:
        """Return the factored tokens of `text` as UTF-8. `spacing` overrides that setting.

        A placeholder, a file name or a path is one token.
        """
        analyzer = self._stemmer if self.stem else self.tagger
        mode = cast(Spacing, spacing or self.spacing)
        if mode == "segmented":
            return analyzer.render(text, "factored", mode, zawgyi=False)
        masked, codes = mask_codes(text)
        return restore_codes(analyzer.render(masked, "factored", mode, zawgyi=False), codes)

    def tokenize_lines(
        self, lines: Sequence[str], language: str, *, is_translation: bool = False
    ) -> list[str]:
        """Return `lines` of raw text in `language`, tokenised as in the corpus.

        `is_translation` overrides `spacing`, since system output is always detokenised.
        """
        text = build_block(lines).text
        if language == "en":
            return split_lines(self.tokenize_english(text))
        return split_lines(self.tag_myanmar(text, "boundary" if is_translation else None).decode())

    def tag_english_lines(self, lines: Sequence[str]) -> list[str]:
        """Return `lines` of raw English as `word|POS|lemma`. It requires spaCy."""
        from mtprep.text.english.factors import add_factors

        text = build_block(lines).text
        words, cased_words = (
            self.tokenize_english(text),
            self.tokenize_english(text, keep_case=True),
        )
        return split_lines(add_factors(words, cased_words, lower=self.case == "lower"))

    def add_tags(self, lines: Sequence[str]) -> list[str]:
        """Return `lines` of escaped Myanmar words as `word|POS`."""
        return split_lines(
            self.tag_myanmar(unescape(build_block(lines).text), "segmented").decode()
        )
