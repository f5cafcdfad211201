"""Classifying a file by its first bytes, to decide whether an output may replace it."""

import re
from enum import Enum

from mtprep.text import MAIN_RANGE
from mtprep.text.forms.detection import Form, detect_forms
from mtprep.text.forms.inline_tags import remove_tags

SAMPLE_BYTES = 1 << 15


class ContentType(Enum):
    """The value is the description in error messages."""

    EMPTY = "no text"
    BINARY = "binary data or text that is not UTF-8"
    WINDOWS_TEXT = "text saved by another program"
    TAGGER = "a tagger"
    LANGUAGE_MODEL = "a language model"
    SUBWORD_MODEL = "a subword model"
    REPORT = "a report"
    LM_SCORES = "language model scores"
    PAIR_SCORES = "scores of sentence pairs"
    SENTENCE_PAIRS = "aligned sentences"
    UNALIGNED_SENTENCES = "a list of unaligned sentences"
    ALIGNMENTS = "word alignments"
    N_BEST = "n-best lists"
    CONFIGURATION = "a script or a configuration"
    RECORDS = "JSON, XML or HTML"
    TABLE = "a table"
    TAGGED = "tagged text"
    STEMS = "stems and affixes"
    SUBWORDS = "subword pieces"
    UNNORMALIZED_MYANMAR = "Myanmar text that is not normalised"
    RAW_MYANMAR = "raw Myanmar text"
    SEGMENTED_MYANMAR = "segmented Myanmar text"
    RAW_ENGLISH = "English text"
    TOKENIZED_ENGLISH = "tokenised English text"
    OTHER_TEXT = "other text"


NORMALIZED_MYANMAR_TYPES = (ContentType.RAW_MYANMAR, ContentType.SEGMENTED_MYANMAR)

_BUNDLE = rb'(?s:.{8})\{"__metadata__":\{"mtprep":"\{\\"kind\\": \\"'
# Each is matched at the start of the file.
_SIGNATURES = {
    ContentType.EMPTY: rb"\s*\Z",
    ContentType.TAGGER: _BUNDLE + b"tagger",
    ContentType.LANGUAGE_MODEL: _BUNDLE + rb"language model|(?:.*\n){0,20}\\data\\\r?\n",
    ContentType.SUBWORD_MODEL: rb"\n(?s:.)\n\x05<unk>",
    ContentType.BINARY: rb"[^\0]*\0",
    ContentType.WINDOWS_TEXT: rb"\xef\xbb\xbf|.*\r\n",
    ContentType.REPORT: rb'<!doctype html>\n(?:.*\n){1,9}<style>@font-face \{ font-family: "mtprep',
    ContentType.LM_SCORES: rb'perplexity +\d|\{\n  "perplexity"|-?\d+\.\d{6}\t\d+\t\d+\n',
    ContentType.PAIR_SCORES: rb"(?:[01]\.\d{4}(?:\t[a-z_]*)?\n)++.{0,20}\Z",
    ContentType.SENTENCE_PAIRS: rb"(?:[^\t\n]+\t[^\t\n]+\t(?:0\.[5-9]\d{3}|1\.0000)\n)++.*\Z",
    ContentType.UNALIGNED_SENTENCES: rb'\{"line": \d+, "file": .*, "reason": "unaligned", ',
    ContentType.ALIGNMENTS: rb"(?:\s*+\d+-\d+(?!\S))++\s*[\d-]*\Z",
    ContentType.N_BEST: rb"0 \|\|\| .*\|\|\| .*\|\|\| ",
    ContentType.TAGGED: (
        rb'\{(?:"id": .*?, )?"text": .*?"tokens": \[(?:\]|\{"word")'  # JSON Lines
        rb"|(?:#.*\n)*+1(?:-\d+)?(?:\t[^\t\n]+){9}\n"  # CoNLL-U
        rb"|(?:[^\t\n]+(?:\t[!-~]+)+\n)++\n"  # CoNLL columns
    ),
    ContentType.RECORDS: rb'\s*(?:\[?\s*\{\s*"|<[!?]|<html)',
    ContentType.CONFIGURATION: rb"#!|(?:#.*\n|\n)*+(?:\[[\w.-]+\]\n|[\w.-]+ = )",
}
_TYPES_BY_FORM = {
    Form.IDS: ContentType.TABLE,
    Form.TABLE: ContentType.TABLE,
    Form.RECORDS: ContentType.RECORDS,
    Form.SUBWORDS: ContentType.SUBWORDS,
    Form.TAGGED: ContentType.TAGGED,
}
_STEM = rf"(?<![^\s^])\[[{MAIN_RANGE}]+\](?![^\s+])"


def _classify_sentences(text: str) -> ContentType:
    lines = text.split("\n")
    forms = list(detect_forms(lines))
    if Form.SUBWORDS not in forms and remove_tags(text.lstrip().partition("\n")[0])[1]:
        return ContentType.TAGGED
    if forms and forms[0] in _TYPES_BY_FORM:
        return _TYPES_BY_FORM[forms[0]]
    if 2 * len(re.findall(_STEM, text)) >= len(lines):
        return ContentType.STEMS
    if Form.MYANMAR in forms:
        if Form.UNSEGMENTED not in forms and not re.search(r"\S။", text):
            return ContentType.SEGMENTED_MYANMAR
        from mtprep.text.normalization.spelling import canonicalize_text

        is_normalized = canonicalize_text(text) == text
        return ContentType.RAW_MYANMAR if is_normalized else ContentType.UNNORMALIZED_MYANMAR
    if Form.TOKENIZED in forms:
        return ContentType.TOKENIZED_ENGLISH
    return ContentType.RAW_ENGLISH if Form.ENGLISH in forms else ContentType.OTHER_TEXT


def classify_content(content: bytes) -> ContentType:
    """Return the type of a file that starts with `content`. Only SAMPLE_BYTES of it are used."""
    sample = content[:SAMPLE_BYTES]
    for content_type, signature in _SIGNATURES.items():
        if re.match(signature, sample):
            return content_type
    if len(sample) == SAMPLE_BYTES:  # Remove the last line or token, which may be incomplete.
        sample = sample.rpartition(b"\n")[0] or sample.rpartition(b" ")[0] or sample
    try:
        return _classify_sentences(sample.decode())
    except UnicodeDecodeError as error:
        is_truncated = error.end == SAMPLE_BYTES
        return classify_content(sample[: error.start]) if is_truncated else ContentType.BINARY
