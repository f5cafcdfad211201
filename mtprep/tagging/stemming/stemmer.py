"""Stemming text with a trained stemmer, or by rule from a tagger's output."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import pairwise
from operator import getitem, itemgetter
from typing import Any, get_args

from mtprep.errors import MtprepError, add_error_location, validate_choice
from mtprep.factors import AFFIX_STEMS, SEPARATOR, escape, unescape
from mtprep.files import STANDARD_STREAM, Block, StrPath
from mtprep.tagging import FileSpacing, Spacing
from mtprep.tagging.spacing import resolve_spacing, select_spacing_classifier
from mtprep.tagging.stemming import StemFormat
from mtprep.tagging.stemming.attachment import (
    LINE_BREAK,
    TokenAnalyzer,
    attach_affixes,
    classify_morphemes,
)
from mtprep.tagging.stemming.labels import is_stemmer, select_token_analyzer
from mtprep.tagging.stemming.words import StemmedSentence, StemmedWord, escape_notation
from mtprep.tagging.tagger import Tagger, load_tagger
from mtprep.text.streaming.content_types import ContentType
from mtprep.text.streaming.driver import InputFile, convert_files
from mtprep.text.zawgyi import ZawgyiMode

# Marks a line end. It cannot collide with a real token, which always contains SEPARATOR.
_LINE_BREAK_TOKEN = b"$"
_TOKEN_CACHE_SIZE = 1 << 17


def _format_token(
    analyze_token: TokenAnalyzer, format: StemFormat, token: bytes
) -> tuple[Any, ...]:
    """Return `token` in `format` as ROOT, SIMPLE, PREFIX and SUFFIX, followed by its role."""
    if token == _LINE_BREAK_TOKEN:
        return (*[b"\n"] * 4, LINE_BREAK)
    word, tag = map(unescape, token.decode().split(SEPARATOR))
    role, prefixes, stem, suffixes = analyze_token(word, tag)
    if format == "notation":
        root, escaped = StemmedWord(prefixes, stem, suffixes, True), escape_notation(word)
        variants = [f" {root}", f" {escaped}", f" {escaped}^", f"+{escaped}"]
    elif format == "factored":
        stems = [escape(stem), escape(word), *AFFIX_STEMS]
        variants = [f" {token.decode()}{SEPARATOR}{stem_factor}" for stem_factor in stems]
    else:
        variants = [f" {stem}", f" {word}" if format == "stems" else "", "", ""]
    return (*(variant.encode() for variant in variants), role)


class Stemmer:
    """Splits text into words, and words into stems and affixes. It is thread-safe.

    `tagger` is either trained on stem labels, or gives myPOS tags, to which rules are applied.
    """

    def __init__(self, tagger: Tagger) -> None:
        self.tagger = tagger
        self._analyze_token = select_token_analyzer(tagger.model.tags)
        self._formatters: dict[str, Callable[[bytes], tuple[Any, ...]]] = {
            format: lru_cache(_TOKEN_CACHE_SIZE)(
                partial(_format_token, self._analyze_token, format)
            )
            for format in get_args(StemFormat)
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return _get_cached_stemmer, (self.tagger,)

    def stem(
        self, text: str, spacing: Spacing = "boundary", *, zawgyi: bool | None = None
    ) -> StemmedSentence:
        """Return the words of `text`, with their offsets in it. No word spans a line break.

        `spacing` and `zawgyi` are as in `Tagger.tag`.
        """
        tokens = self.tagger.tag(text, spacing, zawgyi=zawgyi)
        line_starts = [0]
        if "\n" in text:
            pairs = enumerate(pairwise(tokens), 1)
            line_starts += [
                index for index, (left, right) in pairs if "\n" in text[left.end : right.start]
            ]
        lines = (tokens[start:end] for start, end in pairwise([*line_starts, len(tokens)]))
        return StemmedSentence(
            word for line in lines for word in attach_affixes(line, self._analyze_token)
        )

    def render(
        self,
        text: str,
        format: StemFormat = "notation",
        spacing: Spacing = "boundary",
        *,
        zawgyi: ZawgyiMode = None,
    ) -> bytes:
        """Stem `text`, and return UTF-8 with one output line per input line.

        `format` is "notation", "stems", "roots" or "factored". `spacing` and `zawgyi` are as in
        `Tagger.render`.
        """
        validate_choice("format", format, self._formatters)
        if format == "factored" and is_stemmer(self.tagger.model.tags):
            raise MtprepError(
                "format 'factored' needs a tagger of myPOS tags, not a trained stemmer"
            )
        tagged = self.tagger.render(text, "factored", spacing, zawgyi=zawgyi)
        tokens = tagged.replace(b"\n", b" %b " % _LINE_BREAK_TOKEN)
        variants = list(map(self._formatters[format], tokens.split()))
        morpheme_types = classify_morphemes(map(itemgetter(-1), variants))
        output = b"".join(map(getitem, variants, morpheme_types))
        output = output.replace(b"\n ", b"\n").removeprefix(b" ")
        return output.replace(b"^ ", b"^") if format == "notation" else output

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Save the model to `path`. `force` is as in `Tagger.save`."""
        self.tagger.save(path, force=force)


@cache
def _load_default_stemmer() -> Stemmer:
    return Stemmer(load_tagger())


@lru_cache(maxsize=1)
def _get_cached_stemmer(tagger: Tagger) -> Stemmer:
    """Reuse the stemmer when unpickling, so that a worker keeps its token cache between tasks."""
    return Stemmer(tagger)


def load_stemmer(path: StrPath | None = None) -> Stemmer:
    """Load a trained stemmer or a myPOS tagger from `path`. None selects the default tagger."""
    if path is None:
        return _load_default_stemmer()
    with add_error_location(path):
        return Stemmer(load_tagger(path))


def stem(
    text: str, spacing: Spacing = "boundary", *, zawgyi: bool | None = None
) -> StemmedSentence:
    """Return the words of `text` with their stems and affixes, by rule from the default tagger.

    `spacing` and `zawgyi` are as in `Tagger.tag`.
    """
    return _load_default_stemmer().stem(text, spacing, zawgyi=zawgyi)


def stem_file(
    path: StrPath,
    output: StrPath = STANDARD_STREAM,
    *,
    stemmer: Stemmer | None = None,
    format: StemFormat = "notation",
    spacing: FileSpacing = "auto",
    zawgyi: bool | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> None:
    """Stem the file `path` into `output`, in constant memory. "-" is standard input or output.

    stemmer: the stemmer to use. None applies the rules to the default tagger.
    format, zawgyi: as in `Stemmer.render`.
    spacing: as in `tag_file`.
    jobs: the number of CPU cores to use, by default all.
    force: replace an existing `output` that would otherwise be protected.
    """
    validate_choice("format", format, get_args(StemFormat))
    selected_stemmer = stemmer or load_stemmer()

    def stem_block(block: Block, zawgyi: ZawgyiMode, file: InputFile) -> bytes:
        mode = resolve_spacing(spacing, file.is_syllable_spaced)
        return selected_stemmer.render(block.text, format, mode, zawgyi=zawgyi)

    convert_files(
        stem_block,
        path,
        output,
        jobs,
        zawgyi,
        is_slow=selected_stemmer.tagger.model.is_neural,
        create_spacing_classifier=select_spacing_classifier(spacing),
        force=force,
        replaceable=[ContentType.STEMS],
    )
