"""The names of corpora, and of the splits of a prepared corpus."""

import re
from collections.abc import Iterable

from mtprep.corpus import SPLITS

# Names become file names, in which a dot separates the fields. Some file systems ignore case.
NAME_PATTERN = r"[a-z0-9_-]{1,64}"
NAME_RULE = "a name takes up to 64 of a-z, 0-9, - and _"
_TEST_SPLIT = re.compile(f"test(?:-({NAME_PATTERN}))?")


def get_test_split(name: str | None) -> str:
    """Return the split of the test set `name`: "test-NAME", or "test" if `name` is None."""
    return "test" if name is None else f"test-{name}"


def get_test_name(split: str) -> str | None:
    """Return the name of the test set `split`. It is the inverse of `get_test_split`."""
    return split.partition("-")[2] or None


def is_test_split(split: str) -> bool:
    """Return whether `split` is the unnamed test set or a named one."""
    return bool(_TEST_SPLIT.fullmatch(split))


def sort_splits(splits: Iterable[str]) -> list[str]:
    """Return the distinct `splits`: train, dev, test, and then the named test sets in order."""
    distinct_splits = dict.fromkeys(splits)
    named_splits = [split for split in distinct_splits if split != "test" and is_test_split(split)]
    return [split for split in SPLITS if split in distinct_splits] + named_splits
