"""Telling a process that hangs from one that is only short of CPU, or suspended."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

TICK_SECONDS = 1.0
"""Time limits are minutes, so looking more often would gain nothing."""


class Watchdog:
    """While entered, it calls `kill` if a process spends `limit` seconds between two calls of `reset`.

    A process spends the CPU time that it uses, and the time for which it is blocked. Waiting for a core or
    being stopped is free, and a suspension of the whole machine costs at most one tick.
    """

    def __init__(self, pid: int, limit: float, kill: Callable[[], object]) -> None:
        self.fired = False
        self._pid, self._limit, self._kill = pid, limit, kill
        self._computing = self._blocked = 0.0
        self._paused = False
        self._left = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, name="sbsr-watchdog", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._left.set()

    @property
    def was_blocked(self) -> bool:
        """For most of the time that it has spent."""
        return self._blocked > self._computing

    def reset(self) -> None:
        self._computing = self._blocked = 0.0

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._paused = True
        try:
            yield
        finally:
            self._paused = False

    def _watch(self) -> None:
        if self._left.wait(TICK_SECONDS):  # Most calls are over by then, and never pay for the import.
            return
        import psutil

        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self._pid)
            used = sum(process.cpu_times()[:2])
            while not self._left.wait(TICK_SECONDS):
                status, before, used = process.status(), used, sum(process.cpu_times()[:2])
                if self._paused or status == psutil.STATUS_STOPPED:
                    continue
                # macOS and Windows call a blocked process running, but it uses no CPU.
                self._computing += used - before
                if status == psutil.STATUS_SLEEPING or used == before:
                    self._blocked += max(0, TICK_SECONDS - (used - before))
                if self._computing + self._blocked >= self._limit:
                    self.fired = True
                    self._kill()
                    return
