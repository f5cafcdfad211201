"""Progress bars on standard error. They are disabled until `show_progress` is called."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_is_enabled = False


def show_progress(shown: bool = True) -> None:
    """Enable progress bars for this process, or disable them if `shown` is false."""
    global _is_enabled
    _is_enabled = shown


@contextmanager
def track_progress(label: str, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a progress bar named `label` by a count of `unit`.

    `total` is None if it is unknown. The bar appears only after one second.
    """
    if not _is_enabled:
        yield lambda _: None
        return
    from tqdm import tqdm

    use_si_prefixes = total is None or total > 9999
    with tqdm(
        desc=label, total=total, unit=unit, unit_scale=use_si_prefixes, delay=1, leave=False
    ) as bar:
        yield bar.update
