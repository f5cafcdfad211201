"""Passing spans to the phrase-based decoder, as translation options that yield their markers.

A number or placeholder is also looked up as a source word, its stand-in, so that phrases such as
"in 1999" apply to it. The entry filter makes each such phrase yield the stand-in exactly once.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from mtprep.factors import SEPARATOR, escape, get_surface_form
from mtprep.smt.decoding.candidates import GivenOption, GivenPhrase
from mtprep.smt.decoding.entry_filter import is_protected_token
from mtprep.smt.phrase_table.phrase_trie import unpack_keys
from mtprep.smt.phrase_table.table import PhraseTable
from mtprep.smt.settings import MAX_PHRASE_LENGTH
from mtprep.text.numbers import SYMBOLS_BY_WORD, get_number_key
from mtprep.text.protected import PLACEHOLDER, convert_digits
from mtprep.translation.source_words import SourceWords
from mtprep.translation.spans.model import (
    MARKER,
    Sentence,
    Span,
    SpanType,
    create_marker,
    parse_marker,
)

# By the key of a stand-in, the indices of the spans of one sentence that it stands for.
type StandIns = dict[str, list[int]]

_PLACEHOLDER = re.compile(PLACEHOLDER)
_PLACEHOLDER_SHAPE = "%s"
_TAGS = re.compile(r"<[^<>]*>|\]\(.*\)$|[*_~\[]")
_NUMBER_SUFFIX = re.compile(r"^[0-9][0-9,]*(st|nd|rd|th|s)$")
_MAX_WORD_LENGTH = 30
# The probability of a span's own option if phrases of its stand-in compete with it.
_STAND_IN_PROBABILITY = 0.3


def _get_shape(word: str) -> str:
    return _PLACEHOLDER_SHAPE if _PLACEHOLDER.fullmatch(word) else re.sub(r"\d", "9", word)


class SpanEncoder:
    """Converts spans for a system with `table`, which translates into `target_language`.

    `vocabulary` has the number of translations of each source word.
    """

    def __init__(
        self, table: PhraseTable, vocabulary: Mapping[str, int], target_language: str
    ) -> None:
        self._table, self._vocabulary, self._target_language = table, vocabulary, target_language

    @cached_property
    def _stand_ins_by_shape(self) -> Mapping[str, list[str]]:
        """The protected source words, most frequent first, except numbers that a word can spell."""
        words_by_shape, spelled = defaultdict(list), set(SYMBOLS_BY_WORD.values())
        words = filter(is_protected_token, self._vocabulary)
        for word in sorted(words, key=lambda word: -self._vocabulary[word]):
            if get_number_key(word) not in spelled:
                words_by_shape[_get_shape(word)].append(word)
        return dict(words_by_shape)

    @cached_property
    def _tokens_by_surface(self) -> Mapping[str, str]:
        """Each target word with its most frequent factors."""
        tokens = self._table.target_tokens
        counts = np.bincount(unpack_keys(self._table.target_tree)[1], minlength=len(tokens))
        ordered = (tokens[index] for index in np.argsort(counts, kind="stable").tolist())
        return {get_surface_form(token): token for token in ordered}

    def _split_known_words(self, chunk: str) -> list[str]:
        """Return `chunk` as target tokens by longest match, or as one unknown word."""
        known, tokens, start = self._tokens_by_surface, [], 0
        if token := known.get(chunk) or known.get(chunk.lower()):
            return [token]
        while start < len(chunk) and not chunk.isascii():
            ends = range(min(len(chunk), start + _MAX_WORD_LENGTH), start, -1)
            if not (end := next((end for end in ends if chunk[start:end] in known), 0)):
                return [chunk]
            tokens.append(known[chunk[start:end]])
            start = end
        return tokens or [chunk]

    def _tokenize_target(self, span: Span, target: str, stand_in: str | None) -> list[str]:
        """Return the tokens that the language models score in the position of `target`."""
        if span.span_type is SpanType.NUMBER:
            script = "myanmar" if self._target_language == "my" else "latin"
            number = convert_digits(get_number_key(stand_in or target), script).replace(" ", "")
            return [self._tokens_by_surface.get(number, number)]
        if span.span_type is SpanType.VERBATIM:
            word = stand_in or "".join(escape(target).split()) or create_marker(0)
            return [self._tokens_by_surface.get(word, word)]
        text = _TAGS.sub(" ", target) if span.span_type is SpanType.ELEMENT else target
        return [token for chunk in escape(text).split() for token in self._split_known_words(chunk)]

    def _select_stand_ins(self, sentence: Sentence) -> Iterator[str | None]:
        """Yield a source word for each span, or None. Different texts get different keys."""
        texts = [sentence.text[span.start : span.end] for span in sentence.spans]
        reserved = set(map(get_number_key, texts))
        words_by_key: dict[str, str] = {}
        for span, text in zip(sentence.spans, texts, strict=True):
            is_number, key = span.span_type is SpanType.NUMBER, get_number_key(text)
            is_copied = span.span_type is SpanType.VERBATIM and span.targets == (text,)
            is_known = text in self._vocabulary and is_protected_token(text)
            if not (is_number or (is_copied and _PLACEHOLDER.fullmatch(text))):
                yield None
            elif is_known and words_by_key.setdefault(key, text) == text:
                yield text
            else:
                pools = self._stand_ins_by_shape
                pool = pools.get(_get_shape(text)) or pools.get("99" if is_number else "", [])
                word = next((word for word in pool if get_number_key(word) not in reserved), None)
                reserved.add(get_number_key(word or ""))
                yield word

    def _create_options(self, index: int, span: Span, stand_in: str | None) -> list[GivenOption]:
        options = []
        default = _STAND_IN_PROBABILITY if stand_in else 1.0
        for target_index, target in enumerate(span.targets):
            tokens = self._tokenize_target(span, target, stand_in)
            factors = tokens[-1].split(SEPARATOR)[1:] if tokens else []
            marker = SEPARATOR.join([create_marker(index, target_index), *factors])
            probability = span.probabilities[target_index] if span.probabilities else default
            options.append(GivenOption(marker, tokens, probability))
        return options

    def encode_sentences(
        self, sentences: Sequence[Sentence], masked: SourceWords, optional: SourceWords
    ) -> tuple[SourceWords, list[GivenPhrase], list[StandIns]]:
        """Return the decoder's input for `sentences`, and the stand-ins of each.

        masked: the words of `sentences`, with a marker for each span.
        optional: the words of each span that is not forced, in order.
        """
        source, phrases, stand_ins_by_sentence = SourceWords([], []), [], []
        optional_words, offset = zip(*optional, strict=True), 0
        for sentence, tokens, forms in zip(sentences, *masked, strict=True):
            stand_ins: StandIns = {}
            pairs = zip(tokens, forms, strict=True)
            if sentence.spans:
                tokens, forms, words = [], [], list(self._select_stand_ins(sentence))
                for token, form in pairs:
                    new_tokens, new_forms = [token], [form]
                    if marker := MARKER.fullmatch(token):
                        index, _ = parse_marker(marker)
                        span, word = sentence.spans[index], words[index]
                        if word:
                            new_tokens = [word]
                            stand_ins.setdefault(get_number_key(word), []).append(index)
                        if not span.is_forced:
                            span_words = next(optional_words)
                            if not word and 0 < len(span_words[0]) <= MAX_PHRASE_LENGTH:
                                new_tokens, new_forms = span_words
                        options = self._create_options(index, span, word)
                        phrases.append(GivenPhrase(offset + len(tokens), len(new_tokens), options))
                    tokens += new_tokens
                    forms += new_forms
            source.tokens.append(tokens)
            source.surface_forms.append(forms)
            stand_ins_by_sentence.append(stand_ins)
            offset += len(tokens)
        return source, phrases, stand_ins_by_sentence


def replace_stand_ins(line: str, stand_ins: StandIns) -> str:
    """Return the decoder's output `line` with a marker for each token of `stand_ins`."""
    present = {parse_marker(marker)[0] for marker in MARKER.finditer(line)}
    pending = {
        key: queue
        for key, indices in stand_ins.items()
        if (queue := deque(index for index in indices if index not in present))
    }

    def replace_word(word: re.Match[str]) -> str:
        queue = pending.get(get_number_key(word[0]))
        suffix = _NUMBER_SUFFIX.search(word[0])
        return create_marker(queue.popleft()) + (suffix[1] if suffix else "") if queue else word[0]

    return re.sub(r"(?<!\S)(?=[^\s|]*?[\d%${^\\])[^\s|]+", replace_word, line) if pending else line
