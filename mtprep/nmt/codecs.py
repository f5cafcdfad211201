"""Conversion between tokenised lines and token ids, by subwords or a pretrained tokenizer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from mtprep.errors import MtprepError
from mtprep.factors import ESCAPES, SEPARATOR, strip_factors
from mtprep.nmt.subwords.model import Subwords
from mtprep.text.joining import detokenize_lines, detokenize_translations

Ids = list[int]
NO_TAG = "?"  # The tag of an output word that no tag piece precedes.

_BACK_TRANSLATION_PIECE = "<back-translated>"
# The language codes of NLLB, mBART-50 and M2M-100.
_KNOWN_LANGUAGE_CODES = (
    {"en": "eng_Latn", "my": "mya_Mymr"},
    {"en": "en_XX", "my": "my_MM"},
    {"en": "en", "my": "my"},
)


class Output(NamedTuple):
    """A translation as detokenised `text`, and as `tokens` unless the model is pretrained."""

    text: str
    tokens: str | None


class Codec(ABC):
    """Converts lines of a prepared corpus (escaped tokens, Myanmar as `word|POS`) to ids and back.

    names: the vocabulary, indexed by id.
    prefix: the ids that start every target.
    suppressed_ids: the ids that beam search must not generate.
    """

    names: Sequence[str]
    prefix: Sequence[int] = ()
    suppressed_ids: Sequence[int] = ()

    @abstractmethod
    def encode_sources(
        self, lines: Sequence[str], dropout: float = 0.0, seed: int = 0
    ) -> list[Ids]:
        """Return the encoder ids of `lines`. `dropout` and `seed` control subword sampling."""

    @abstractmethod
    def encode_targets(
        self, lines: Sequence[str], dropout: float = 0.0, seed: int = 0
    ) -> list[Ids]:
        """Return the decoder labels of `lines`, including the end-of-sentence id.

        `dropout` and `seed` control subword sampling.
        """

    @abstractmethod
    def decode_outputs(self, rows: Sequence[Ids]) -> list[Output]:
        """Decode each row of target ids in `rows`."""

    def mark_back_translated(self, source_ids: Ids) -> Ids:
        """Return `source_ids` with the back-translation marker, if the vocabulary has one."""
        return source_ids


class SubwordCodec(Codec):
    """The codec of a model that is trained from scratch.

    The vocabulary is the pieces of `subwords`, the back-translation marker, and then `tags`. If
    there are `tags`, the tag of each Myanmar word is one more piece, before the word's pieces.
    """

    def __init__(self, subwords: Subwords, tags: Sequence[str], target_language: str) -> None:
        self.subwords, self.tags, self._target_language = subwords, list(tags), target_language
        self.names = [*subwords.pieces, _BACK_TRANSLATION_PIECE, *(f"<tag {tag}>" for tag in tags)]
        self._marker_id = len(subwords)
        self._tag_ids = {tag: id_ for id_, tag in enumerate(tags, self._marker_id + 1)}
        self.suppressed_ids = [
            subwords.unknown_id,
            subwords.start_id,
            subwords.padding_id,
            self._marker_id,
        ]

    def _interleave_tags(self, ids: Ids, line: str) -> Ids:
        word_starts = [*np.flatnonzero(self.subwords.starts_word[ids]).tolist(), len(ids)]
        tagged_ids: Ids = []
        for token, (start, end) in zip(line.split(), pairwise(word_starts), strict=False):
            tag_id = self._tag_ids.get([*token.split(SEPARATOR), NO_TAG][1])
            tagged_ids += ids[start:end] if tag_id is None else [tag_id, *ids[start:end]]
        return tagged_ids

    def encode_sources(
        self, lines: Sequence[str], dropout: float = 0.0, seed: int = 0
    ) -> list[Ids]:
        rows = self.subwords.encode_ids(map(strip_factors, lines), dropout=dropout, seed=seed)
        if self.tags:
            rows = list(map(self._interleave_tags, rows, lines))
        return [[*ids, self.subwords.end_id] for ids in rows]

    encode_targets = encode_sources

    def _decode_factored_line(self, ids: Ids) -> str:
        tokens, tag = [], NO_TAG
        for is_tag, group in groupby(ids, lambda id_: id_ > self._marker_id):
            if is_tag:
                tag = self.tags[[*group][-1] - self._marker_id - 1]
            else:
                [words] = self.subwords.decode_ids([group])
                tokens += [word + SEPARATOR + tag for word in _sanitize_words(words).split()]
        return " ".join(tokens)

    def decode_outputs(self, rows: Sequence[Ids]) -> list[Output]:
        rows = [[id_ for id_ in ids if id_ != self._marker_id] for ids in rows]
        if self.tags and self._target_language == "my":
            lines = list(map(self._decode_factored_line, rows))
        else:
            untagged_rows = ([id_ for id_ in ids if id_ < self._marker_id] for ids in rows)
            lines = list(map(_sanitize_words, self.subwords.decode_ids(untagged_rows)))
        texts = detokenize_translations(list(map(strip_factors, lines)), self._target_language)
        return list(map(Output, texts, lines))

    def mark_back_translated(self, source_ids: Ids) -> Ids:
        return [self._marker_id, *source_ids]


def _sanitize_words(words: str) -> str:
    """Escape factor separators and remove line breaks and NULs, which byte pieces can generate."""
    return " ".join(words.replace(SEPARATOR, ESCAPES[SEPARATOR]).replace("\0", " ").split())


def collect_tags(lines: Iterable[str]) -> list[str]:
    """Return the distinct POS tags of the `word|POS` tokens in `lines`, sorted."""
    tokens = {token for line in lines for token in line.split()}
    return sorted({token.split(SEPARATOR)[1] for token in tokens if SEPARATOR in token})


class PretrainedCodec(Codec):
    """The codec of a pretrained model. Lines are detokenised, since `tokenizer` expects raw text.

    languages: the source and target languages.
    language_codes: the tokenizer's codes for `languages`, or None to detect them.
    """

    def __init__(
        self, tokenizer: Any, languages: tuple[str, str], language_codes: tuple[str, str] | None
    ) -> None:
        self.tokenizer, self._languages = tokenizer, languages
        self.names = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
        self.language_codes = language_codes or self._detect_language_codes()
        if self.language_codes:
            for code in self.language_codes:
                if not self._has_language_code(code):
                    raise MtprepError(f"the pretrained model has no language code {code}")
            tokenizer.src_lang, tokenizer.tgt_lang = self.language_codes
        tokenizer.split_special_tokens = True  # A literal "</s>" in the input is ordinary text.
        full_ids = tokenizer(text_target="a", add_special_tokens=True)["input_ids"]
        text_ids = tokenizer(text_target="a", add_special_tokens=False)["input_ids"]
        self.prefix = full_ids[: full_ids.index(text_ids[0])]

    def _has_language_code(self, code: str) -> bool:
        is_multilingual = hasattr(self.tokenizer, "src_lang")
        return is_multilingual and not {code, f"__{code}__"}.isdisjoint(self.names)

    def _detect_language_codes(self) -> tuple[str, str] | None:
        source, target = self._languages
        for codes in _KNOWN_LANGUAGE_CODES:
            if all(map(self._has_language_code, codes.values())):
                return codes[source], codes[target]
        if getattr(self.tokenizer, "src_lang", None):
            raise MtprepError(
                f"cannot detect the pretrained model's codes for {source} and {target}. "
                "Set language_codes to its source and target codes"
            )
        return None

    def _encode_lines(self, lines: Sequence[str], language: str, keyword: str) -> list[Ids]:
        texts = detokenize_lines(list(map(strip_factors, lines)), language)
        return list(self.tokenizer(**{keyword: texts}, verbose=False)["input_ids"]) if texts else []

    def encode_sources(
        self, lines: Sequence[str], dropout: float = 0.0, seed: int = 0
    ) -> list[Ids]:
        return self._encode_lines(lines, self._languages[0], "text")

    def encode_targets(
        self, lines: Sequence[str], dropout: float = 0.0, seed: int = 0
    ) -> list[Ids]:
        return self._encode_lines(lines, self._languages[1], "text_target")

    def decode_outputs(self, rows: Sequence[Ids]) -> list[Output]:
        texts = (
            self.tokenizer.decode(ids[len(self.prefix) :], skip_special_tokens=True) for ids in rows
        )
        return [Output(" ".join(text.split()), None) for text in texts]
