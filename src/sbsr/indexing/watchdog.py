"""Telling a process that hangs from one that is only short of CPU, or suspended."""

import subprocess
import threading
from contextlib import suppress
from typing import Self

TICK_SECONDS = 1.0


class Watchdog:
    """While entered, it kills a process that spends `limit` seconds between two calls of `reset`.

    A process spends the CPU time that it uses, and the time for which it is blocked. Waiting for a core or
    being stopped is free, and a suspension of the whole machine costs at most one tick.
    """

    def __init__(self, process: "subprocess.Popen[bytes]", limit: float) -> None:
        self.fired = False
        self._process, self._limit = process, limit
        self._spent = 0.0
        self._left = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, name="sbsr-watchdog", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._left.set()

    def reset(self) -> None:
        self._spent = 0.0

    def _watch(self) -> None:
        if self._left.wait(TICK_SECONDS):  # Most calls are over by then, and never pay for the import.
            return
        import psutil

        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self._process.pid)
            used = sum(process.cpu_times()[:2])
            while not self._left.wait(TICK_SECONDS):
                status, before, used = process.status(), used, sum(process.cpu_times()[:2])
                if status != psutil.STATUS_STOPPED:
                    # macOS and Windows call a blocked process running, but it uses no CPU.
                    blocked = status == psutil.STATUS_SLEEPING or used == before
                    self._spent += TICK_SECONDS if blocked else used - before
                if self._spent >= self._limit:
                    self.fired = True
                    self._process.kill()
                    return
