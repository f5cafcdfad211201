"""The pass of `prepare` that tags and lemmatises English.

It follows filtering, so that no dropped pair is tagged, and truecasing, so that the words are
final. It only reads the word files, which are therefore the same without it.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from mtprep.concurrency import MAX_DEFAULT_PROCESSES
from mtprep.concurrency.cluster import map_on_cluster
from mtprep.concurrency.processes import map_in_processes
from mtprep.concurrency.threads import resolve_job_count
from mtprep.corpus.factor_streams import extract_factor
from mtprep.corpus.prepared import PreparedCorpus
from mtprep.factors import ENGLISH_FACTOR_NAMES
from mtprep.text.english.factors import add_factors

# About as many bytes as one process tags in twice the time that workers take to load spaCy.
MAX_LOCAL_BYTES = 500_000
_BLOCK_BYTES = 1 << 16

# A split's name, and some of its lines: as in the corpus, and in their original case.
_Block = tuple[str, bytes, bytes]


def get_cased_tokens_path(corpus: PreparedCorpus, split: str) -> Path:
    """Return the temporary file with the English tokens of `split` in their original case."""
    return corpus.directory / f"{split}.cased.en"


def _read_blocks(corpus: PreparedCorpus, splits: Sequence[str]) -> Iterator[_Block]:
    for split in splits:
        with (
            corpus.get_tokens_path(split, "en").open("rb") as words,
            get_cased_tokens_path(corpus, split).open("rb") as cased_words,
        ):
            while lines := words.readlines(_BLOCK_BYTES):
                yield split, b"".join(lines), b"".join(next(cased_words) for _ in lines)


def _tag_block(block: _Block, lower: bool) -> tuple[str, bytes]:
    split, words, cased_words = block
    return split, add_factors(words.decode(), cased_words.decode(), lower=lower).encode()


def write_english_factors(
    directory: Path, splits: Sequence[str], lower: bool, jobs: int | None, scheduler: str | None
) -> None:
    """Write the English factor files of `splits` into the corpus `directory`.

    `lower` is whether its English is lowercased. The work runs in `jobs` processes, or on the Dask
    cluster at the address `scheduler`.
    """
    corpus = PreparedCorpus(directory)
    tag_block, blocks = partial(_tag_block, lower=lower), _read_blocks(corpus, splits)
    byte_count = sum(corpus.get_tokens_path(split, "en").stat().st_size for split in splits)
    process_count = jobs or min(resolve_job_count(None), MAX_DEFAULT_PROCESSES)
    if scheduler is not None:
        results = map_on_cluster(tag_block, blocks, scheduler)
    elif process_count > 1 and byte_count > MAX_LOCAL_BYTES:
        results = map_in_processes(tag_block, blocks, process_count)
    else:
        results = map(tag_block, blocks)
    for split in splits:
        for path in corpus.list_english_factor_paths(split):
            path.touch()
    for split, factored in results:
        streams = [extract_factor(factored, factor) for factor in ENGLISH_FACTOR_NAMES[1:]]
        paths = corpus.list_english_factor_paths(split)
        for path, content in zip(paths, [factored, *streams], strict=True):
            with path.open("ab") as stream:
                stream.write(content)
