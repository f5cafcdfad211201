"""Rejecting the phrase pairs that would change a number or add content to a translation.

The filter runs at lookup and needs only the table, so it also applies to stored and imported ones.
"""

import re
from functools import cached_property

import numpy as np
import regex

from mtprep.factors import get_surface_form, unescape
from mtprep.kernels.hashing import combine_hash
from mtprep.kernels.jit import leaf_kernel
from mtprep.kernels.ragged import Array, Ragged, compute_offsets
from mtprep.smt.encoded_text import assign_word_ids
from mtprep.smt.phrase_table.phrase_trie import get_phrase_words, pack_keys, unpack_keys
from mtprep.smt.phrase_table.table import PhraseTable
from mtprep.text import protected
from mtprep.text.numbers import SYMBOLS_BY_WORD, get_number_key, has_digit

_NO_KEY = -1
_MOSES_SCORE_COUNT, _LEXICAL_COLUMN = 4, 3
# An unaligned word e multiplies lex(target | source) by w(e | NULL). That is below this value
# unless e is often unaligned, as a function word is.
_MAX_INSERTION_WEIGHT = 1e-4
_FREQUENT_WORD_COUNT = 1000  # The others are content words.

# The standard library compiles a pattern several times faster than `regex` does.
_CODE = re.compile("|".join((protected.PLACEHOLDER, protected.EMAIL, protected.ADDRESS)))
_URL_OR_EMOJI = regex.compile(f"{protected.URL}|{protected.EMOJI}")
_PLAIN_WORD = re.compile("[A-Za-z-]+|[က-ဿ၊-၏]+")
_SUFFIXED = re.compile(r"^[0-9]+[a-z]+$")  # The suffix of 1990s or 5th has a translation.
_SYMBOL = re.compile(r"[%$^{}<>\\@=_]+")
_MYANMAR_LETTER, _LATIN_LETTER = re.compile("[က-အ]"), re.compile("[A-Za-z]")


def is_protected_token(token: str) -> bool:
    """Return whether the escaped `token` has a digit, or is a placeholder, address or emoji."""
    if _PLAIN_WORD.fullmatch(token):
        return False
    text = unescape(token)
    return has_digit(token) or bool(_CODE.fullmatch(text) or _URL_OR_EMOJI.fullmatch(text))


def _get_word_key(word: str) -> str:
    """Return `word` in lower case up to any hyphen, at which the other side may be split."""
    return re.split("[-\u2010\u2011]", word.lower(), maxsplit=1)[0].rstrip(".") or word


@leaf_kernel
def _find_violations(
    phrases: Ragged,
    allowed: Ragged,
    required: Array,
    entry_starts: Array,
    targets: Ragged,
    stamps: Array,
    violations: Array,
) -> None:
    """Set `violations` (bool [entry_count]) where a target's keys disagree with its source phrase.

    phrases: a row of word ids for each source phrase.
    allowed: for each word id, a row of keys that a target may have.
    required: for each word id, a key that a target must have exactly once, or _NO_KEY.
    entry_starts: int64 [phrase_count + 1], the offsets of each phrase's entries.
    targets: a row for each entry, with the key of each token, or _NO_KEY if it is unrestricted.
    stamps: int64 [key_count, 2], filled with -1: the last phrase to allow and to require each key.
    """
    for phrase in range(len(entry_starts) - 1):
        expected = np.uint64(0)
        for word in phrases.values[phrases.starts[phrase] : phrases.starts[phrase + 1]]:
            for key in allowed.values[allowed.starts[word] : allowed.starts[word + 1]]:
                stamps[key, 0] = phrase
            if required[word] != _NO_KEY:
                stamps[required[word], 1] = phrase
                expected += np.uint64(combine_hash(1, required[word]))
        for entry in range(entry_starts[phrase], entry_starts[phrase + 1]):
            actual = np.uint64(0)
            for key in targets.values[targets.starts[entry] : targets.starts[entry + 1]]:
                if key != _NO_KEY:
                    if stamps[key, 1] == phrase:
                        actual += np.uint64(combine_hash(1, key))
                    elif stamps[key, 0] != phrase:
                        violations[entry] = True
            if actual != expected:
                violations[entry] = True


class EntryFilter:
    """Filters the entries of `table`, which translates into `target_language`."""

    def __init__(self, table: PhraseTable, target_language: str) -> None:
        self._table = table
        self._foreign_letter = _LATIN_LETTER if target_language == "my" else _MYANMAR_LETTER
        self._surfaces, self._surface_ids = assign_word_ids(
            map(get_surface_form, table.target_tokens)
        )
        self._key_ids: dict[str, int] = {}
        keys = np.array(list(map(self._assign_target_key, self._surfaces)), np.int64)
        self._target_keys = keys[self._surface_ids]

    def _assign_target_key(self, word: str) -> int:
        """Return the key id of a target `word` that only some sources allow, or else _NO_KEY."""
        text = unescape(word) if "&" in word else word
        if is_protected_token(word):
            key = get_number_key(word)
        elif self._foreign_letter.search(text) or _SYMBOL.fullmatch(text):
            key = _get_word_key(word)
        else:
            return _NO_KEY
        return self._key_ids.setdefault(key, len(self._key_ids))

    @cached_property
    def _content_keys(self) -> Array:
        """The surface id of each target token that is a content word, or else _NO_KEY."""
        word_ids = self._surface_ids[unpack_keys(self._table.target_tree)[1]]
        counts = np.bincount(word_ids, minlength=len(self._surfaces))
        keys = np.arange(len(counts))
        keys[np.argsort(-counts, kind="stable")[:_FREQUENT_WORD_COUNT]] = _NO_KEY
        return np.where(self._target_keys == _NO_KEY, keys[self._surface_ids], _NO_KEY)

    def _find_disagreements(
        self, words: list[str], phrases: Ragged, entries: Ragged, targets: Ragged
    ) -> Array:
        """Mark the entries whose sides differ in protected tokens, symbols or foreign words."""
        unused_key = len(self._key_ids)
        allowed, required = [], []
        for word in words:
            keys = _get_word_key(word), SYMBOLS_BY_WORD.get(word.lower(), "")
            allowed += [self._key_ids.get(key, unused_key) for key in keys]
            is_required = is_protected_token(word)
            required.append(
                self._key_ids.get(get_number_key(word), unused_key) if is_required else _NO_KEY
            )
        violations = np.zeros(len(entries.values), bool)
        _find_violations(
            phrases,
            Ragged(np.array(allowed, np.int64), 2 * np.arange(len(required) + 1)),
            np.array(required, np.int64),
            entries.starts,
            targets.map_values(self._target_keys),
            np.full((unused_key + 1, 2), -1),
            violations,
        )
        return violations

    def _find_insertions(
        self, words: list[str], phrases: Ragged, entries: Ragged, targets: Ragged
    ) -> Array:
        """Mark the doubtful entries that have a content word that none of their source words has.

        An entry is doubtful if its lexical weight is low, or it has a number or a placeholder,
        since a rare one attracts the links of its neighbours. A word has the content words of its
        own entries that are not doubtful.
        """
        is_copied = np.array(
            [is_protected_token(w) and not _SUFFIXED.search(w) for w in words], bool
        )
        copy_counts = np.diff(compute_offsets(is_copied[phrases.values])[phrases.starts])
        keys, phrase_indices = targets.map_values(self._content_keys), entries.row_indices
        is_doubtful = self._table.scores[entries.values, _LEXICAL_COLUMN] < _MAX_INSERTION_WEIGHT
        is_doubtful |= copy_counts[phrase_indices] > 0
        rows = np.flatnonzero(~is_doubtful & (phrases.lengths == 1)[phrase_indices])
        word_targets = keys.take_rows(rows)
        word_ids = phrases.values[phrases.starts[phrase_indices[rows]]][word_targets.row_indices]
        is_content = word_targets.values != _NO_KEY
        word_ids, allowed = unpack_keys(
            np.unique(pack_keys(word_ids[is_content], word_targets.values[is_content]))
        )
        violations = np.zeros(len(entries.values), bool)
        _find_violations(
            phrases,
            Ragged(allowed, compute_offsets(np.bincount(word_ids, minlength=len(words)))),
            np.full(len(words), _NO_KEY),
            entries.starts,
            keys,
            np.full((len(self._surfaces), 2), -1),
            violations,
        )
        return np.asarray(violations & is_doubtful)

    def filter_entries(self, phrase_ids: Array, entries: Ragged) -> Ragged:
        """Return `entries`, a row of table entries for each of `phrase_ids`, without the rejected.

        `phrase_ids` must include the one-word phrases of its words.
        """
        table = self._table
        phrases = get_phrase_words(table.source_tree, phrase_ids)
        word_ids, word_indices = np.unique(phrases.values, return_inverse=True)
        phrases = Ragged(word_indices, phrases.starts)
        targets = get_phrase_words(table.target_tree, table.targets[entries.values])
        words = [table.source_words[word_id] for word_id in word_ids.tolist()]
        is_rejected = self._find_disagreements(words, phrases, entries, targets)
        if table.scores.shape[1] == _MOSES_SCORE_COUNT:
            is_rejected |= self._find_insertions(words, phrases, entries, targets)
        return entries.filter_values(~is_rejected)
