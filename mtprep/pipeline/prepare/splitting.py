"""Sampling dev and test pairs from the training text, with no sentence in two splits."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, compress, islice
from pathlib import Path

import numpy as np

from mtprep.corpus.parallel import Row
from mtprep.corpus.parallel.pairs import Pairs, batch_pairs
from mtprep.errors import MtprepError
from mtprep.filtering.adequacy.results import RESULT_DTYPE
from mtprep.filtering.chain import ACCEPTED, FilterChain
from mtprep.pipeline.prepare.adequacy import ScoredPairs
from mtprep.pipeline.prepare.batches import Batch

_CANDIDATES_PER_PAIR = 5
_EXTRA_CANDIDATES = 20_000

BatchPreprocessor = Callable[[Iterable[ScoredPairs]], Iterator[Batch]]


class _Spool:
    """Buffers `batches` in the file `path`: the input may be a pipe, or larger than memory."""

    def __init__(self, batches: Iterable[ScoredPairs], path: Path) -> None:
        self._path, results = path, [np.empty(0, RESULT_DTYPE)]
        with path.open("wb") as stream:
            for pairs, adequacy in batches:
                stream.write(json.dumps(pairs, ensure_ascii=False).encode() + b"\n")
                results.append(adequacy)
        self._adequacy = np.concatenate(results)
        self.pair_count = len(self._adequacy)

    def __iter__(self) -> Iterator[tuple[range, Pairs]]:
        """Yield the corpus indices of each batch's pairs, and the batch."""
        start = 0
        with self._path.open("rb") as stream:
            for line in stream:
                pairs = Pairs(*json.loads(line))
                yield range(start, start := start + len(pairs.lines)), pairs

    def _batch_rows(self, rows: Iterable[Row], indices: list[int]) -> Iterator[ScoredPairs]:
        """Yield `rows`, whose corpus indices are `indices`, in batches."""
        adequacy, start = self._adequacy[indices], 0
        for pairs in batch_pairs(rows):
            yield ScoredPairs(pairs, adequacy[start : (start := start + len(pairs.lines))])

    def select_pairs(self, is_selected: Callable[[int], bool]) -> Iterator[ScoredPairs]:
        """Yield, in batches, the pairs whose corpus index satisfies `is_selected`."""
        for indices, pairs in self:
            mask, zawgyi_lines = list(map(is_selected, indices)), set(pairs.zawgyi_lines)
            rows = compress(pairs.iter_rows(), mask)
            for batch, adequacy in self._batch_rows(rows, list(compress(indices, mask))):
                converted_lines = [line for line in batch.lines if line in zawgyi_lines]
                yield ScoredPairs(batch._replace(zawgyi_lines=converted_lines), adequacy)

    def take_pairs(self, indices: list[int]) -> Iterator[ScoredPairs]:
        """Return batches of the pairs at the distinct corpus `indices`, in that order."""
        rows_by_index: dict[int, Row] = dict.fromkeys(indices, Row(0, "", ""))
        for batch_indices, pairs in self:
            rows = zip(batch_indices, pairs.iter_rows(), strict=True)
            rows_by_index |= {index: row for index, row in rows if index in rows_by_index}
        return self._batch_rows(rows_by_index.values(), indices)


def _filter_candidates(
    spool: _Spool, candidates: list[int], filters: FilterChain, preprocess: BatchPreprocessor
) -> Iterator[int]:
    """Return the `candidates` that pass `filters` and do not overlap an earlier result.

    `candidates` are pair indices in `spool`, and their order is preserved.
    """
    sampling_filters = filters.create_sampling_chain()
    masks = (
        sampling_filters.apply_filters(batch.measures) == ACCEPTED
        for batch in preprocess(spool.take_pairs(candidates))
    )
    return compress(candidates, chain.from_iterable(masks))


def split_corpus(
    batches: Iterable[ScoredPairs],
    sizes: Mapping[str, int],
    seed: int,
    filters: FilterChain,
    preprocess: BatchPreprocessor,
    staging_directory: Path,
) -> dict[str, Iterator[ScoredPairs]]:
    """Return the batches of "train" and of each split in `sizes`, all in input order.

    Held-out pairs are sampled from `batches` with `seed`, among those that pass `filters` after
    `preprocess`. The input is spooled to `staging_directory`. Training pairs that share a side with
    a held-out pair are left for the overlap filter to drop.
    """
    spool = _Spool(batches, staging_directory / "unsplit.jsonl")
    held_out_count = sum(sizes.values())
    candidate_count = min(
        spool.pair_count, _CANDIDATES_PER_PAIR * held_out_count + _EXTRA_CANDIDATES
    )
    rng = np.random.default_rng(seed)
    candidates = rng.choice(spool.pair_count, candidate_count, replace=False).tolist()
    # One extra pair, so that the training split is not empty.
    selected_indices = list(
        islice(_filter_candidates(spool, candidates, filters, preprocess), held_out_count + 1)
    )
    if len(selected_indices) <= held_out_count:
        raise MtprepError(
            f"cannot hold out {held_out_count:,} pairs and train on the rest: "
            f"of {candidate_count:,} candidates, "
            f"{len(selected_indices):,} are valid and distinct. Reduce dev_size or test_size"
        )
    held_out, remaining_indices = set(selected_indices[:held_out_count]), iter(selected_indices)
    split_indices = {name: set(islice(remaining_indices, size)) for name, size in sizes.items()}
    return {
        **{
            name: spool.select_pairs(indices.__contains__)
            for name, indices in split_indices.items()
        },
        "train": spool.select_pairs(lambda index: index not in held_out),
    }
