"""Telling the caller how far a long call has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sbsr.errors import UsageError

type Reporter = Callable[[int, int], object]
"""Takes how many steps are done, and how many there are. The total may grow."""
type Progress = bool | Reporter | None
"""A function to call, or True for a bar on standard error."""


@contextmanager
def reporting(progress: Progress, title: str, unit: str = "files") -> Iterator[Reporter]:
    """The function that reports in the way asked for. A bar appears at its first call."""
    if callable(progress):
        yield progress
    elif progress not in (None, False, True):
        raise UsageError(f"progress is {progress!r}; give True or a function of (done, total)")
    elif not progress or sys.stderr is None:  # An app without a console has no standard error.
        yield lambda done, total: None
    else:
        # Late: even a disabled tqdm starts a thread, and fixes multiprocessing's start method.
        from tqdm import tqdm

        bar = None

        def show(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                bar = tqdm(desc=title, total=total, unit=f" {unit}")
            bar.total = total
            bar.update(done - bar.n)

        try:
            yield show
        finally:
            if bar is not None:
                bar.close()
