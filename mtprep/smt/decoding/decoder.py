"""Multithreaded decoding of batches of tokenised sentences."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mtprep.concurrency.threads import map_ordered, resolve_job_count
from mtprep.kernels.ragged import Array, Ragged, compute_offsets, concatenate_ragged
from mtprep.smt.decoding.candidates import CandidateCollector, Candidates, GivenPhrase
from mtprep.smt.decoding.coverage import build_chart
from mtprep.smt.decoding.feature_values import UnweightedScores, add_feature_values
from mtprep.smt.decoding.hypotheses import Workspace, create_workspace
from mtprep.smt.decoding.nbest import TextHashes, compute_text_hashes, extract_n_best_paths
from mtprep.smt.decoding.search import SearchModel, run_stack_search
from mtprep.smt.decoding.target_lm import concatenate_tries
from mtprep.smt.decoding.translation_options import build_orientation_columns, select_options
from mtprep.smt.encoded_text import EncodedText, encode_utf8
from mtprep.smt.features import Feature, get_weights
from mtprep.smt.phrase_table.reordering import BLOCK_BACKWARD, CONTEXT_COUNT, ORIENTATION_COUNT
from mtprep.smt.settings import SearchSettings
from mtprep.smt.system import System

_WORDS_PER_CHUNK = 400


class Translations(NamedTuple):
    """The concatenated n-best lists of a batch. Each list is sorted by descending score."""

    list_starts: Array  # int64 [sentence_count + 1] translation offsets
    text: EncodedText  # a row for each translation
    feature_values: Array  # float64 [translation_count, weight_count]


class _Batch(NamedTuple):
    candidates: Candidates
    model: SearchModel
    unweighted: UnweightedScores
    text_hashes: TextHashes
    n_best: int
    weight_count: int


def _translate_sentence(batch: _Batch, workspace: Workspace, tokens: slice) -> tuple[Ragged, Array]:
    """Return the candidates on the best paths of sentence `tokens`, and their feature values."""
    candidates, model, unweighted, text_hashes, n_best, weight_count = batch
    spans, order_scores = candidates.spans[tokens], candidates.order_scores[tokens]
    chart = build_chart(spans, order_scores, model.options, model.distortion_limit)
    goal = run_stack_search(model, chart, workspace)
    paths = extract_n_best_paths(workspace.hypotheses, goal, text_hashes, n_best)
    feature_values = np.zeros((paths.row_count, weight_count))
    add_feature_values(model, chart, workspace, unweighted, paths, feature_values)
    options = paths.map_values(workspace.hypotheses["option"])
    return options.map_values(model.options.records["candidate"]), feature_values


def _translate_chunk(batch: _Batch, sentence_starts: Array) -> list[tuple[Ragged, Array]]:
    model, max_length = batch.model, int(np.diff(sentence_starts).max())
    cubes_per_group = batch.candidates.spans.shape[1] * min(max_length, model.distortion_limit + 1)
    lm_count = len(model.lm_weights)
    workspace = create_workspace(max_length, cubes_per_group, lm_count, model.pop_limit)
    sentences = map(slice, sentence_starts[:-1], sentence_starts[1:])
    return [_translate_sentence(batch, workspace, tokens) for tokens in sentences]


def _split_into_chunks(sentence_starts: Array, jobs: int) -> list[Array]:
    """Split `sentence_starts` into chunks of consecutive sentences.

    A chunk is large enough to amortise its workspace, and small enough to occupy `jobs` threads.
    """
    chunk_size = max(1, min(_WORDS_PER_CHUNK, sentence_starts[-1] // jobs))
    starts = np.flatnonzero(np.diff(sentence_starts[:-1] // chunk_size, prepend=-1))
    ends = np.append(starts[1:], len(sentence_starts) - 1)
    return [sentence_starts[start : end + 1] for start, end in zip(starts, ends, strict=True)]


class Decoder:
    """Decodes with the tables and language models of `system`, under any feature weights."""

    def __init__(self, system: System) -> None:
        self._tries = concatenate_tries(system.language_models)
        self._columns = build_orientation_columns(system.table.reordering_models)
        self._collector = CandidateCollector(system, self._tries)

    def collect_candidates(
        self,
        sources: EncodedText,
        originals: EncodedText,
        given: Sequence[GivenPhrase] = (),
        is_filtered: bool = False,
    ) -> Candidates:
        """Look up the sentences `sources`, and add the options of the phrases `given`.

        A word with no one-word option is copied from `originals`. `is_filtered` omits the entries
        that `EntryFilter` rejects.
        """
        return self._collector(sources, originals, given, is_filtered)

    def decode_batch(
        self,
        candidates: Candidates,
        features: Sequence[Feature],
        settings: SearchSettings,
        n_best: int,
        format_token: Callable[[str], str],
        jobs: int | None = None,
    ) -> Translations:
        """Return up to `n_best` distinct translations of each sentence of `candidates`.

        `features` gives the weights, `settings` the search limits and `jobs` the thread count. Two
        translations are duplicates if `format_token` of their tokens concatenates to one string.
        """
        options = select_options(candidates, features, self._columns, settings.table_limit)
        model = SearchModel(
            options,
            self._tries,
            get_weights(features, "lm"),
            float(get_weights(features, "distortion").sum()),
            float(get_weights(features, "order").sum()),
            settings.distortion_limit,
            settings.pop_limit,
            bool(self._columns.any()),
            bool(self._columns[BLOCK_BACKWARD:].any()),
        )
        columns = self._columns.reshape(CONTEXT_COUNT * ORIENTATION_COUNT, -1)
        tokens, phrases = candidates.targets
        option_phrases = phrases.take_rows(options.records["candidate"])
        option_text = EncodedText(tokens, option_phrases).remove_unused_words()
        option_bytes = option_text.lines.expand_values(
            encode_utf8(map(format_token, option_text.words))
        )
        batch = _Batch(
            candidates,
            model,
            UnweightedScores(candidates.feature_values, candidates.reordering, columns),
            compute_text_hashes(option_bytes),
            n_best,
            len(get_weights(features)),
        )
        chunks = _split_into_chunks(candidates.sentence_starts, resolve_job_count(jobs))
        thread_count = 1 if len(chunks) == 1 else jobs
        results = map_ordered(partial(_translate_chunk, batch), chunks, thread_count)
        paths, feature_values = zip(*(result for chunk in results for result in chunk), strict=True)
        list_starts = compute_offsets(np.array([len(values) for values in feature_values]))
        text = EncodedText(
            tokens, concatenate_ragged(paths).expand_values(phrases)
        ).remove_unused_words()
        return Translations(list_starts, text, np.concatenate(feature_values))
