"""Keeping an index up to date with a folder while it is served."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest

from sbsr.errors import Error
from sbsr.pad.schema import Progress, Scan
from sbsr.search import Index

LEAST_PAUSE = 2.0
IDLE_SHARE = 0.05
"""Of the time, for scans that find nothing. Scanning, unlike file events, also works on network drives."""
EXAMPLES = 50


def cached_index(folder: Path) -> Index:
    """The index of a folder. It lies in the user's cache, so that nothing is written among their models."""
    key = xxh3_64_hexdigest(os.fsencode(folder.resolve()))
    return Index.open(user_cache_path("sbsr", appauthor=False) / "folders" / f"{key}.sbsr", create=True)


class Scanner:
    def __init__(self, index: Index, folder: Path) -> None:
        self.folder = folder.resolve()
        self.state = Scan()
        self._index = index
        self._stop = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Scan again and again in a thread. Leaving waits until what has been read is committed."""
        thread = threading.Thread(target=self._follow, name="sbsr-scan", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            thread.join()

    def _follow(self) -> None:
        while not self._stop.is_set():
            start, commit = time.monotonic(), self._index.info().commit
            self.state = self._scan()
            idle_seconds = time.monotonic() - start if commit == self._index.info().commit else 0
            self._stop.wait(max(LEAST_PAUSE, idle_seconds / IDLE_SHARE))

    def _scan(self) -> Scan:
        def note(done: int, total: int) -> None:
            if done < total:
                self.state = self.state.model_copy(update={"progress": Progress(done=done, total=total)})

        try:
            report = self._index.sync(self.folder, progress=note, cancel=self._stop)
        except (Error, OSError) as error:  # A drive may be plugged in again, or another writer may finish.
            return Scan(progress=None, problem=str(error))
        skipped = {kind: report.skipped[kind] for kind in report.cures}  # The other kinds hold no model.
        lines = [f"{kind} ({count:,}): {report.cures[kind]}" for kind, count in skipped.items()]
        lines += (
            str(failure).removeprefix(f"{self.folder}{os.sep}") for failure in report.failures[:EXAMPLES]
        )
        return Scan(progress=None, unread=len(report.failures) + sum(skipped.values()), examples=lines)
