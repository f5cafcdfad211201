"""Translating and scoring tokenised lines with CTranslate2."""

import os
import threading
from collections.abc import Iterator, Sequence
from itertools import batched, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from llvmlite.binding import get_host_cpu_features

from mtprep.concurrency.threads import resolve_job_count
from mtprep.errors import MtprepError
from mtprep.extras import TRAINING_PACKAGES, require_extra
from mtprep.factors import get_surface_form
from mtprep.neural.batching import make_sorted_batches
from mtprep.nmt.codecs import Codec, Ids, Output, PretrainedCodec, SubwordCodec
from mtprep.nmt.settings import MAX_LENGTH
from mtprep.nmt.subwords.model import load_subwords
from mtprep.nmt.system import (
    CTRANSLATE2_DIRECTORY,
    SUBWORDS_FILE,
    TRANSFORMERS_DIRECTORY,
    read_neural_manifest,
)

MAX_WORDS = 20_000
_HYPOTHESIS_BATCH_SIZE, _TOKEN_BATCH_SIZE = 160, 2000
# CTranslate2's `patience`. Short hypotheses finish first, so the search continues until this
# multiple of the beam size has finished.
_FINISHED_BEAM_FACTOR = 2
_LENGTH_MARGIN = 10  # Pieces added to the maximum target length, for very short sources.
_SENTENCE_TERMINATORS = (".", "?", "!", "။")


class Hypothesis(NamedTuple):
    """A result of beam search. `length` counts its pieces, including the end of sentence."""

    output: Output
    log_probability: float
    length: int


_EMPTY_HYPOTHESIS = Hypothesis(Output("", ""), 0.0, 1)


def _concatenate_hypotheses(hypotheses: Sequence[Hypothesis]) -> Hypothesis:
    outputs, log_probabilities, lengths = zip(*hypotheses, strict=True)
    texts, tokens = zip(*outputs, strict=True)
    output = Output(" ".join(texts), None if None in tokens else " ".join(tokens))
    return Hypothesis(output, sum(log_probabilities), sum(lengths))


def _select_cpu_compute_type() -> str:
    """Return int8, or float32 on x86 without VNNI, where 16-bit sums of int8 products overflow."""
    features = get_host_cpu_features()
    has_vnni = features.get("avx512vnni") or features.get("avxvnni")
    return "float32" if features.get("sse2") and not has_vnni else "int8"


class Engine:
    """Runs the neural system in `directory` with CTranslate2. It is thread-safe."""

    def __init__(self, directory: Path) -> None:
        require_extra("a neural translator", ("ctranslate2",))
        self.directory, self.manifest = directory, read_neural_manifest(directory)
        self.codec = self._load_codec()
        self._ids_by_name = {name: id_ for id_, name in enumerate(self.codec.names)}
        self._lock = threading.Lock()
        self._translator: Any = None
        self._thread_count = 0

    def _load_codec(self) -> Codec:
        manifest = self.manifest
        if not manifest.is_pretrained:
            subwords = load_subwords(self.directory / SUBWORDS_FILE)
            return SubwordCodec(subwords, manifest.tags, manifest.languages[1])
        require_extra("a fine-tuned translator", TRAINING_PACKAGES)
        import transformers

        from mtprep.neural.pretrained import open_pretrained

        tokenizer_path = os.fspath(self.directory / TRANSFORMERS_DIRECTORY)
        tokenizer = open_pretrained(transformers.AutoTokenizer, tokenizer_path)
        return PretrainedCodec(tokenizer, manifest.languages, manifest.language_codes)

    def _get_translator(self, jobs: int | None) -> Any:
        """Return the cached `ctranslate2.Translator`, which is reloaded when `jobs` changes.

        Each thread takes whole batches. That is faster than splitting a batch between threads,
        and the rounding does not depend on the thread count.
        """
        import ctranslate2

        with self._lock:
            if self._thread_count != (thread_count := resolve_job_count(jobs)):
                has_gpu = ctranslate2.get_cuda_device_count() > 0
                self._translator = ctranslate2.Translator(
                    os.fspath(self.directory / CTRANSLATE2_DIRECTORY),
                    device="cuda" if has_gpu else "cpu",
                    compute_type="auto" if has_gpu else _select_cpu_compute_type(),
                    inter_threads=1 if has_gpu else thread_count,
                    intra_threads=1,
                )
                self._thread_count = thread_count
            return self._translator

    def _get_names(self, ids: Sequence[int]) -> list[str]:
        return [self.codec.names[id_] for id_ in ids]

    def _split_long_source(self, line: str, ids: Ids) -> Iterator[Ids]:
        """Yield the ids of segments of `line`, whose encoding is `ids`.

        A network omits most of a source that is longer than any in training, so such a line is
        bisected recursively, at a sentence boundary if it has one.
        """
        words = line.split()
        if len(words) == 1 and len(ids) > MAX_LENGTH:
            yield from ([*chunk, ids[-1]] for chunk in batched(ids[:-1], MAX_LENGTH - 1))
            return
        if len(ids) <= self.manifest.max_source_length or len(words) == 1:
            yield ids
            return
        sentence_ends = [
            end
            for end, word in enumerate(words[:-1], 1)
            if get_surface_form(word) in _SENTENCE_TERMINATORS
        ]
        middle = len(words) // 2
        split_index = min(sentence_ends, key=lambda end: abs(end - middle), default=middle)
        halves = [" ".join(words[:split_index]), " ".join(words[split_index:])]
        for half, half_ids in zip(halves, self.codec.encode_sources(halves), strict=True):
            yield from self._split_long_source(half, half_ids)

    def _run_beam_search(
        self, sources: Sequence[Ids], count: int, beam_size: int, jobs: int | None
    ) -> list[list[Hypothesis]]:
        translator, prefix = self._get_translator(jobs), self._get_names(self.codec.prefix)
        futures: dict[int, Any] = {}
        lengths = [len(ids) for ids in sources]
        batch_size = max(1, _HYPOTHESIS_BATCH_SIZE // beam_size)
        for batch in make_sorted_batches(lengths, batch_size, _TOKEN_BATCH_SIZE):
            max_length = int(lengths[batch[-1]] * self.manifest.length_ratio) + _LENGTH_MARGIN
            batch_futures = translator.translate_batch(
                [self._get_names(sources[index]) for index in batch],
                target_prefix=[prefix] * len(batch) if prefix else None,
                asynchronous=True,
                beam_size=beam_size,
                patience=_FINISHED_BEAM_FACTOR,
                num_hypotheses=count,
                return_scores=True,
                return_end_token=True,
                disable_unk=True,
                suppress_sequences=[self._get_names([id_]) for id_ in self.codec.suppressed_ids],
                max_input_length=0,
                max_decoding_length=min(max_length, MAX_LENGTH),
            )
            futures |= dict(zip(batch.tolist(), batch_futures, strict=True))
        results = [futures[index].result() for index in range(len(sources))]
        rows = [
            [self._ids_by_name.get(name, 0) for name in names]
            for result in results
            for names in result.hypotheses
        ]
        mean_scores = [mean for result in results for mean in result.scores]
        log_probabilities = (mean * len(row) for mean, row in zip(mean_scores, rows, strict=True))
        hypotheses = map(
            Hypothesis, self.codec.decode_outputs(rows), log_probabilities, map(len, rows)
        )
        return [list(islice(hypotheses, len(result.scores))) for result in results]

    def translate_lines(
        self, lines: Sequence[str], count: int, beam_size: int, jobs: int | None
    ) -> list[list[Hypothesis]]:
        """Return up to `count` hypotheses for each of the tokenised `lines`, on `jobs` threads.

        They are in descending order of log probability per piece. `beam_size` is raised to `count`.
        """
        for line_number, line in enumerate(lines, 1):
            if (word_count := len(line.split())) > MAX_WORDS:
                message = f"has {word_count:,} words, over the limit of {MAX_WORDS:,}. Split it up"
                raise MtprepError(message, line=line_number)
        segments_by_line = [
            list(self._split_long_source(line, ids)) if line.strip() else []
            for line, ids in zip(lines, self.codec.encode_sources(lines), strict=True)
        ]
        sources = [ids for segments in segments_by_line for ids in segments]
        n_best_lists = iter(self._run_beam_search(sources, count, max(beam_size, count), jobs))
        results = []
        for segments in segments_by_line:
            hypotheses_by_rank = zip(*islice(n_best_lists, len(segments)), strict=False)
            hypotheses = list(map(_concatenate_hypotheses, hypotheses_by_rank))
            results.append(hypotheses or [_EMPTY_HYPOTHESIS])
        return results

    def score_pairs(self, sources: Sequence[str], targets: Sequence[str], jobs: int | None) -> Any:
        """Score the tokenised `targets` of `sources` by forced decoding, on `jobs` threads.

        Returns float64 [pair_count, 2]: log P(target | source), and the target's length in pieces.
        """
        source_rows, target_rows = (
            self.codec.encode_sources(sources),
            self.codec.encode_targets(targets),
        )
        futures = self._get_translator(jobs).score_batch(
            [self._get_names(ids) for ids in source_rows],
            [self._get_names(ids[:-1]) for ids in target_rows],  # CTranslate2 appends </s>.
            max_batch_size=_TOKEN_BATCH_SIZE,
            batch_type="tokens",
            max_input_length=MAX_LENGTH,
            asynchronous=True,  # Python handles Ctrl-C between results.
        )
        rows = (future.result().log_probs for future in futures)
        return np.array([(sum(row), len(row)) for row in rows])
