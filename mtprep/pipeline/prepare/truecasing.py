"""The last pass of `prepare`, which trains a truecaser on the filtered English and applies it."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from mtprep.concurrency.adaptive import map_adaptive
from mtprep.corpus.prepared import PreparedCorpus
from mtprep.files.reading import read_blocks
from mtprep.files.writing import atomic_write
from mtprep.text.truecasing import Truecaser, count_casings

# About as many characters as one core handles in the time that workers take to start.
MAX_LOCAL_CHARACTERS = 5_000_000

_load_truecaser = lru_cache(maxsize=1)(Truecaser.load)


def _truecase_text(model_path: Path, text: str) -> bytes:
    return _load_truecaser(model_path).truecase(text).encode()


def _map_file[Result](
    function: Callable[[str], Result], path: Path, jobs: int | None
) -> Iterator[Result]:
    texts = (block.text for block in read_blocks(path))
    return map_adaptive(function, texts, jobs, len, MAX_LOCAL_CHARACTERS)


def truecase_corpus(directory: Path, splits: list[str], jobs: int | None) -> None:
    """Truecase the English of `splits` in `directory` in place, using `jobs` workers.

    The truecaser is trained on the training split, and is saved in `directory`.
    """
    corpus = PreparedCorpus(directory)
    counts: Counter[str] = Counter()
    for block_counts in _map_file(count_casings, corpus.get_tokens_path("train", "en"), jobs):
        counts.update(block_counts)
    Truecaser(counts).save(corpus.truecaser_path)
    for split in splits:
        path = corpus.get_tokens_path(split, "en")
        with atomic_write(path) as stream:
            stream.writelines(_map_file(partial(_truecase_text, corpus.truecaser_path), path, jobs))
