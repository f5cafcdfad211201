"""Reading stemming corpora: in stem notation, as labelled syllables, or with myPOS tags."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from mtprep.corpus.annotated.loading import Annotated, read_sentences
from mtprep.errors import MtprepError, validate_choice
from mtprep.files import StrPath, get_display_name
from mtprep.files.reading import read_lines
from mtprep.tagging.stemming.attachment import attach_affixes
from mtprep.tagging.stemming.labels import (
    LABEL_ROLES,
    WORD_END,
    convert_to_four_tags,
    label_with_seven_tags,
)
from mtprep.tagging.stemming.rules import POS_ROLES, analyze_pos_token
from mtprep.tagging.stemming.words import StemmedSentence, StemmedWord, escape_notation, parse_word
from mtprep.text.normalization.spelling import canonicalize_word
from mtprep.text.zawgyi.documents import convert_zawgyi_lines
from mtprep.tokens import Token

_DETECTION_LINE_COUNT = 100
_STACK_PATTERN = re.compile(".\u103a?\u1039")
_ROOT_PATTERN = re.compile(r"\[[^\s\[\]/|]+\]")
_TAG_PATTERN = re.compile(r'[/|][A-Za-z][\w-]*:?(?!\S)|\S\t[A-Za-z]|\{"')
_NOTATION_TEMPLATES = {"R": "[{}]", "Rs": "[{}]", "S": "{}", "Pre": "{}^", "Suf": "+{}"}


def _validate_tags(sentence: Annotated, valid_tags: Iterable[str], expected: str) -> None:
    if unknown_tags := set(sentence.tags).difference(valid_tags):
        message = f"has the tag '{min(unknown_tags)[:60]}'. Expected {expected}"
        raise MtprepError(message, sentence.path, sentence.line)


def derive_words(sentence: Annotated) -> StemmedSentence:
    """Apply the stemming rules to `sentence`, which must have myPOS tags."""
    _validate_tags(sentence, POS_ROLES, f"myPOS tags, or stem labels: {', '.join(LABEL_ROLES)}")
    pairs = zip(map(canonicalize_word, sentence.words), sentence.tags, strict=True)
    return attach_affixes(
        [Token(word, tag, 0, 0) for word, tag in pairs if word], analyze_pos_token
    )


def _parse_word_or_raise(text: str, path: str | None, line_number: int) -> StemmedWord:
    if word := parse_word(text):
        return word
    message = f"expected prefix^[root]+suffix or a simple word, found '{text[:60]}'"
    raise MtprepError(message, path, line_number)


def _join_syllables(sentence: Annotated) -> Iterator[StemmedWord]:
    """Yield the words of a `sentence` of labelled syllables.

    As in the paper, each affix syllable is a separate affix, unless it starts with a stack.
    """
    _validate_tags(sentence, LABEL_ROLES, f"one of {', '.join(LABEL_ROLES)}")
    morphemes: list[list[str]] = []  # Each is a notation template followed by syllables.
    for syllable, label in zip(sentence.words, sentence.tags, strict=True):
        template = _NOTATION_TEMPLATES[label.removesuffix(WORD_END)]
        is_affix = label.startswith(("Pre", "Suf")) and not _STACK_PATTERN.match(syllable)
        if is_affix or not morphemes or morphemes[-1][0] != template:
            morphemes.append([template])
        morphemes[-1].append(escape_notation(syllable))
        if label.endswith(WORD_END):
            text = "".join(
                template.format("".join(syllables)) for template, *syllables in morphemes
            )
            yield _parse_word_or_raise(text, sentence.path, sentence.line)
            morphemes = []
    if morphemes:
        message = (
            f"ends inside a word: the last label must end in {WORD_END}, got '{sentence.tags[-1]}'"
        )
        raise MtprepError(message, sentence.path, sentence.line)


def _split_words(line: str) -> list[str]:
    """Split `line` at spaces, and at underscores, which are the paper's word separator."""
    return line.lstrip("\ufeff").replace("_", " ").split()


def _is_notation(lines: list[str]) -> bool:
    """Whether [roots] in `lines` outnumber tag markers: slashes, bars, tabs and JSON braces."""
    sample = "\n".join(islice(filter(str.strip, lines), _DETECTION_LINE_COUNT))
    return len(_ROOT_PATTERN.findall(sample)) > len(_TAG_PATTERN.findall(sample))


def read_words(path: StrPath) -> Iterator[tuple[int, StemmedSentence]]:
    """Yield (line number, words) for each sentence of the corpus `path`, detecting its format."""
    lines, name = list(read_lines(path)), get_display_name(path)
    if _is_notation(lines):
        for line_number, line in enumerate(convert_zawgyi_lines(name, lines), 1):
            if words := _split_words(line):
                yield (
                    line_number,
                    StemmedSentence(
                        _parse_word_or_raise(word, name, line_number) for word in words
                    ),
                )
        return
    sentences = read_sentences(path, lines=lines)
    build_words = _join_syllables if sentences[0].tags[0] in LABEL_ROLES else derive_words
    for sentence in sentences:
        yield sentence.line, StemmedSentence(build_words(sentence))


def read_stems(paths: Iterable[StrPath], tag_count: int = 7) -> list[Annotated]:
    """Read the corpora `paths` as morphemes, labelled from the set of `tag_count` (4 or 7) tags."""
    validate_choice("tags", tag_count, (4, 7))
    sentences = [
        label_with_seven_tags(words, get_display_name(path), line_number)
        for path in paths
        for line_number, words in read_words(path)
    ]
    return sentences if tag_count == 7 else list(map(convert_to_four_tags, sentences))
