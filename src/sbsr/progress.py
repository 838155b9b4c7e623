"""The progress bar of a long call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(title: str | None, total: int, unit: str) -> Iterator[Callable[[int], object]]:
    """A function that advances a bar on standard error. Without a title there is no bar."""
    if title is None:  # Even a disabled tqdm starts a thread, and fixes multiprocessing's start method.
        yield lambda steps: None
        return
    from tqdm import tqdm

    with tqdm(desc=title, total=total, unit=f" {unit}") as bar:
        yield bar.update
