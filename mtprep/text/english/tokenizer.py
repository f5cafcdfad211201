"""Moses's English tokenisation, through sacremoses, and its inverse.

Every function takes any number of lines, and preserves each LF. Myanmar text, URLs, e-mail
addresses, file names, placeholders, times and emoji are protected from sacremoses, and never split.
"""

from functools import partial
from itertools import filterfalse

from sacremoses import MosesPunctNormalizer, MosesTokenizer

from mtprep.errors import validate_text
from mtprep.factors import escape, unescape
from mtprep.text.english.capitalization import restore_capitals
from mtprep.text.english.chunks import join_chunks, split_chunks, tokenize_chunks
from mtprep.text.english.quotes import mark_quote_attachments
from mtprep.text.english.spacing import join_tokens
from mtprep.text.english.spans import apply_with_protected_spans, clean_text
from mtprep.text.forms.entities import restore_raw_text

MAX_CACHED_CHARACTERS = 2_000_000

_LOWER_CASE = frozenset(MosesTokenizer.IsLower)
_LETTERS = frozenset(MosesTokenizer.IsAlpha)


class _Tokenizer(MosesTokenizer):  # type: ignore[misc]
    """MosesTokenizer with two character sets cached. It rebuilds them for every full stop."""

    def islower(self, text: str) -> bool:
        return _LOWER_CASE.issuperset(text)

    def isanyalpha(self, text: str) -> bool:
        return not _LETTERS.isdisjoint(text)


class _Cache(dict[str, str]):
    """Maps each chunk to its tokens. `character_count` is the total length of the keys."""

    character_count = 0


_TOKENIZER = _Tokenizer("en")
# The disabled rules would move full stops into quotes, and rewrite "1 000" as "1.000".
_NORMALIZER = MosesPunctNormalizer("en", norm_quote_commas=False, norm_numbers=False)

_caches = {False: _Cache(), True: _Cache()}


def _apply_moses_rules(line: str) -> str:
    return " ".join(_TOKENIZER.tokenize(_NORMALIZER.normalize(line), escape=False))


def _tokenize_line(line: str, lower: bool) -> str:
    return escape(apply_with_protected_spans(_apply_moses_rules, line, lower=lower, pad_emoji=True))


def _tokenize_uncached_chunks(chunks: set[str], lower: bool) -> dict[str, str]:
    # No rule changes an alphanumeric ASCII word.
    plain_chunks = {
        chunk for chunk in chunks if chunk == "\n" or (chunk.isascii() and chunk.isalnum())
    }
    tokens = tokenize_chunks(partial(_tokenize_line, lower=lower), chunks - plain_chunks)
    return tokens | {chunk: chunk.lower() if lower else chunk for chunk in plain_chunks}


def tokenize(text: str, *, lower: bool = True) -> str:
    """Return `text` as Moses's escaped tokens, in lower case if `lower` is set.

    HTML entities are decoded and punctuation is normalised first.
    """
    validate_text("text", text)
    return tokenize_decoded(restore_raw_text(text), lower=lower)


def tokenize_decoded(text: str, *, lower: bool = True) -> str:
    """Like `tokenize`, for `text` whose entities are decoded and must not be decoded again."""
    chunks, cache = split_chunks(clean_text(text)), _caches[lower]
    uncached_chunks = set(filterfalse(cache.__contains__, chunks))
    cache.update(_tokenize_uncached_chunks(uncached_chunks, lower))
    cache.character_count += sum(map(len, uncached_chunks))
    if cache.character_count > MAX_CACHED_CHARACTERS:
        _caches[lower] = _Cache()  # Not `clear`: another thread may be reading it.
    return join_chunks(map(cache.__getitem__, chunks))


def detokenize(text: str, *, capitalize: bool = True) -> str:
    """Unescape and join the tokens of `text`.

    `capitalize` gives a capital to each sentence, the pronoun I, weekdays, months and titles.
    """
    validate_text("text", text)
    text = "\n".join(map(mark_quote_attachments, unescape(text).split("\n")))
    return join_tokens(restore_capitals(text) if capitalize else text)
