"""Phrase table lookup for a batch of sentences. The result does not depend on the weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtprep.kernels.ragged import Array, Ragged, build_ranges, compute_offsets, concatenate_ragged
from mtprep.smt.decoding.entry_filter import EntryFilter
from mtprep.smt.decoding.target_lm import LmTries, score_without_context
from mtprep.smt.encoded_text import EncodedText, assign_word_ids
from mtprep.smt.features import LOG_ZERO
from mtprep.smt.phrase_table.phrase_trie import NO_PHRASE, find_spans, get_phrase_words
from mtprep.smt.phrase_table.table import PhraseTable
from mtprep.smt.settings import MAX_PHRASE_LENGTH
from mtprep.smt.system import System

_REORDERING_SAMPLE_SIZE = 10_000


class Candidates(NamedTuple):
    """The translations of a batch's distinct source phrases, grouped by phrase.

    The last candidate is empty and belongs to no phrase. It represents the start of a sentence.
    """

    sentence_starts: Array  # int64 [sentence_count + 1] token offsets
    spans: Array  # int32 [token_count, max length] the phrase at [start, length - 1], or NO_PHRASE
    order_scores: Array  # from `OrderModel.compute_scores`, or with no columns
    phrase_starts: Array  # int64 [phrase_count + 1] candidate offsets
    targets: EncodedText  # a row for each candidate
    # float64 [candidate_count, table score count + 3] word, phrase, table and unknown-word features
    feature_values: Array
    reordering: Array  # float64 [candidate_count, reordering score count] log probabilities
    lm_ids: Ragged  # word ids, in row lm_index * candidate_count + candidate
    lm_estimates: Array  # float64 [lm_count, candidate_count] log probabilities with no context


class GivenOption(NamedTuple):
    """A translation that is not from the table.

    output: the one token that it adds to the translation.
    tokens: the target tokens that the language models and the word penalty score instead.
    probability: the value of each of its table scores, as in Moses.
    """

    output: str
    tokens: Sequence[str]
    probability: float


class GivenPhrase(NamedTuple):
    """The further `options` of the `length` words from index `start` in a batch's tokens."""

    start: int
    length: int
    options: Sequence[GivenOption]


def _compute_floored_logs(probabilities: Array) -> Array:
    logs = np.full(probabilities.shape, LOG_ZERO)
    np.log(probabilities, out=logs, where=probabilities > np.exp(LOG_ZERO), dtype=np.float64)
    return logs


def _find_entry_ranges(table: PhraseTable, phrase_ids: Array) -> tuple[Array, Array]:
    """Return the start index and the number of the entries of each of `phrase_ids` in `table`."""
    starts = np.searchsorted(table.sources, phrase_ids)
    return starts, np.searchsorted(table.sources, phrase_ids, "right") - starts


def _add_given_phrases(
    spans: Array, phrases: Ragged, given: Sequence[GivenPhrase], first_candidate: int
) -> Ragged:
    """Return `phrases`, rows of candidates, with a row for each of `given`, and update `spans`.

    Such a row has the table's candidates for those words, and the given options, which are numbered
    from `first_candidate`.
    """
    rows: list[Array] = []
    for start, length, options in given:
        phrase = spans[start, length - 1]
        row = np.arange(first_candidate, first_candidate := first_candidate + len(options))
        spans[start, length - 1] = phrases.row_count + len(rows)
        rows.append(row if phrase == NO_PHRASE else np.append(phrases.get_row(phrase), row))
    starts = compute_offsets(np.append(phrases.lengths, list(map(len, rows))).astype(np.int64))
    return Ragged(np.concatenate([phrases.values, *rows]), starts)


class CandidateCollector:
    """Looks up sentences in `system`, whose concatenated language models are `tries`."""

    def __init__(self, system: System, tries: LmTries) -> None:
        self._system, self._tries = system, tries
        self._source_ids = {word: index for index, word in enumerate(system.table.source_words)}
        self._lm_ids = [lm.get_ids(system.table.target_tokens) for lm in system.language_models]
        self._filter = EntryFilter(system.table, system.text.target_language)
        # A given option has the mean orientation probabilities of a sample of the table.
        step = 1 + len(system.table.reordering) // _REORDERING_SAMPLE_SIZE
        self._default_reordering = _compute_floored_logs(system.table.reordering[::step].mean(0))

    def _match_phrases(self, lines: Ragged, is_filtered: bool) -> tuple[Array, Ragged]:
        """Return the phrase at each [start, length - 1] of `lines`, and each phrase's entries."""
        table = self._system.table
        spans = find_spans(table.source_tree, lines, MAX_PHRASE_LENGTH)
        matches = np.flatnonzero(spans != NO_PHRASE)
        phrase_ids, phrase_indices = np.unique(spans.flat[matches], return_inverse=True)
        entries = build_ranges(*_find_entry_ranges(table, phrase_ids))
        if is_filtered:
            entries = self._filter.filter_entries(phrase_ids, entries)
        has_entries = entries.lengths > 0  # The others may be prefixes of longer phrases.
        batch_ids = np.where(has_entries, np.cumsum(has_entries) - 1, NO_PHRASE)
        spans.flat[matches] = batch_ids[phrase_indices]
        return spans, Ragged(entries.values, compute_offsets(entries.lengths[has_entries]))

    def _encode_targets(
        self, table_targets: Ragged, rows: Sequence[Sequence[str]]
    ) -> tuple[list[str], Ragged]:
        """Return the tokens of `rows`, and `table_targets` followed by `rows` and an empty row.

        The ids of those tokens follow the ids of the table's.
        """
        tokens, ids = assign_word_ids(token for row in rows for token in row)
        ids += len(self._system.table.target_tokens)
        starts = compute_offsets(np.array([*map(len, rows), 0]))
        return tokens, concatenate_ragged([table_targets, Ragged(ids, starts)])

    def _encode_lm_rows(self, targets: Ragged, added_tokens: list[str]) -> Ragged:
        """Return `Candidates.lm_ids`. In `targets`, `added_tokens` follow the table's tokens."""
        pairs = zip(self._system.language_models, self._lm_ids, strict=True)
        rows = [targets.map_values(np.append(ids, lm.get_ids(added_tokens))) for lm, ids in pairs]
        return concatenate_ragged([targets.take_rows(np.zeros(0, np.int64)), *rows])

    def _compute_features(
        self, entries: Array, options: Sequence[GivenOption], lengths: Array
    ) -> tuple[Array, Array]:
        """Return the feature values and reordering scores of candidates with target `lengths`.

        They are the table's `entries`, then `options`, then copied words, then the empty candidate.
        """
        table, entry_count = self._system.table, len(entries)
        copy_start = entry_count + len(options)
        probabilities = np.array([option.probability for option in options])
        values = np.zeros((len(lengths), table.scores.shape[1] + 3))
        values[:, 0], values[:, 1] = -lengths, 1
        values[:entry_count, 2:-1] = _compute_floored_logs(table.scores[entries])
        values[entry_count:copy_start, 2:-1] = _compute_floored_logs(probabilities)[:, None]
        values[copy_start:-1, -1] = LOG_ZERO
        reordering = np.zeros((len(lengths), table.reordering.shape[1]))
        reordering[:entry_count] = _compute_floored_logs(table.reordering[entries])
        reordering[entry_count:copy_start] = self._default_reordering
        return values, reordering

    def __call__(
        self,
        sources: EncodedText,
        originals: EncodedText,
        given: Sequence[GivenPhrase],
        is_filtered: bool,
    ) -> Candidates:
        """Return the candidates of `sources`. The parameters are those of `collect_candidates`."""
        table, order_model = self._system.table, self._system.order_model
        ids = [self._source_ids.get(word, len(table.source_words)) for word in sources.words]
        lines = sources.lines.map_values(np.array(ids, np.int64))
        spans, entries = self._match_phrases(lines, is_filtered)
        options = [option for phrase in given for option in phrase.options]
        phrases = Ragged(np.arange(len(entries.values)), entries.starts)
        phrases = _add_given_phrases(spans, phrases, given, len(entries.values))

        is_unknown = spans[:, 0] == NO_PHRASE
        unknown_ids, indices = np.unique(originals.lines.values[is_unknown], return_inverse=True)
        spans[is_unknown, 0] = phrases.row_count + indices
        copies = [[originals.words[word_id]] for word_id in unknown_ids]
        copy_start = len(entries.values) + len(options)
        order = np.append(phrases.values, copy_start + np.arange(len(copies) + 1))

        table_targets = get_phrase_words(table.target_tree, table.targets[entries.values])
        outputs = [[option.output] for option in options]
        tokens, targets = self._encode_targets(table_targets, outputs + copies)
        lm_tokens, lm_targets = self._encode_targets(
            table_targets, [*(option.tokens for option in options), *copies]
        )
        values, reordering = self._compute_features(entries.values, options, lm_targets.lengths)
        lm_ids = self._encode_lm_rows(lm_targets.take_rows(order), lm_tokens)
        lm_estimates = np.empty((len(self._lm_ids), len(order)))
        score_without_context(self._tries, lm_ids, lm_estimates)
        max_length = 1 + np.flatnonzero((spans != NO_PHRASE).any(axis=0)).max(initial=0)
        return Candidates(
            sentence_starts=sources.lines.starts,
            spans=np.ascontiguousarray(spans[:, :max_length]),
            order_scores=order_model.compute_scores(sources)
            if order_model
            else np.zeros((len(spans), 0)),
            phrase_starts=compute_offsets(np.append(phrases.lengths, np.ones(len(copies), int))),
            targets=EncodedText(table.target_tokens + tokens, targets.take_rows(order)),
            feature_values=values[order],
            reordering=reordering[order],
            lm_ids=lm_ids,
            lm_estimates=lm_estimates,
        )
