"""Worker processes, which alone read meshes and open OpenGL.

A worker is its own program, so the host needs no `__main__` guard and may itself be a daemon, as Dask's
workers are. It serves one call at a time, so a crash or a hang is the fault of that call and no other.
Workers start on demand, are shared by the whole host process, and leave when idle or orphaned.
"""

import faulthandler
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from functools import partial
from typing import IO, Any, TypeVar

from sbsr.cores import usable_cores
from sbsr.errors import Error, MeshError
from sbsr.indexing.watchdog import Watchdog

T = TypeVar("T")
Request = tuple[bytes, bytes | None, float]
"""A pickled job, anything new to keep, and the time limit."""

TIME_LIMIT = 120.0
"""Seconds that a worker may spend on one model, as a Watchdog counts them."""
ORPHAN_LIMITS = 30
"""A worker ends itself after so many time limits by the clock, in case it hangs and its host has gone."""
IDLE_SECONDS = 60.0
# There is a worker for each core, so threads inside one would only compete.
ENVIRONMENT = {"LP_NUM_THREADS": "0"} | {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")
}


class WorkerLost(MeshError):
    """The worker ended during a call: at the time limit, unless this is a WorkerCrashed."""


class WorkerCrashed(WorkerLost):
    """The worker crashed or was killed."""


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as workers; workers._serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # Ctrl-C is for the host, which then stops its workers.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.stop = weakref.finalize(self, _reap, self.process)
        self.idle_since = time.monotonic()
        self._kept: bytes | None = None

    def exchange(
        self, job: bytes, kept: bytes | None, time_limit: float
    ) -> Generator[tuple[str, Any], None, None]:
        """Send a job, and yield the replies to it for as long as the caller asks."""
        assert self.process.stdin and self.process.stdout
        new = None if kept == self._kept else kept
        self._kept = new or self._kept
        with Watchdog(self.process, time_limit) as watchdog:
            try:
                _send(self.process.stdin, (job, new, time_limit))
                while True:
                    yield pickle.loads(pickle.load(self.process.stdout))
                    watchdog.reset()
            except (EOFError, OSError, pickle.UnpicklingError):
                status = self.process.wait()
        if watchdog.fired:
            raise WorkerLost(f"reading it took over {time_limit:.0f} s; repair or simplify the file")
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise WorkerCrashed(
            f"it crashed its reader or ran out of memory ({how}); repair or simplify the file"
        )


_idle: deque[_Worker] = deque()
_calls = threading.Semaphore(usable_cores())  # A burst of requests must not start a process each.


class Crew:
    """Calls in workers, from any number of threads, that can be abandoned together."""

    def __init__(self) -> None:
        self._busy: set[_Worker] = set()
        self._abandoned = False

    def stream(
        self,
        function: Callable[..., Iterable[T]],
        *args: object,
        time_limit: float,
        kept: bytes | None = None,
    ) -> Iterator[T]:
        """The items of `function(*args)`, made in a worker with `time_limit` seconds for each.

        `kept` goes before `args`. It is sent only to a worker that does not have it from an earlier call.
        """
        job = pickle.dumps((function, args, kept is not None))
        worker, kind = _borrow(), "item"
        self._busy.add(worker)
        try:
            if self._abandoned:
                raise CancelledError
            with closing(worker.exchange(job, kept, time_limit)) as replies:
                for kind, value in replies:
                    if kind == "error":
                        raise value
                    if kind == "end":
                        return
                    yield value
        finally:
            self._busy.discard(worker)
            if kind == "item":  # It is dead, or still at work.
                worker.stop()
            else:
                worker.idle_since = time.monotonic()
                _idle.append(worker)

    def abandon(self) -> None:
        """Kill the workers of the calls in progress, and refuse further calls."""
        self._abandoned = True
        for worker in self._busy.copy():
            worker.process.kill()


def call(
    function: Callable[..., T], *args: object, time_limit: float = TIME_LIMIT, kept: bytes | None = None
) -> T:
    """Return `function(*args)`, or raise its exception, from a worker. Safe from many threads.

    The function must be importable by name. A crash or a hang raises MeshError.
    """
    with _calls:
        (result,) = Crew().stream(partial(_once, function), *args, time_limit=time_limit, kept=kept)
    return result


def dismiss() -> None:
    """Stop the idle workers now, not when their minute is up."""
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


def _once(function: Callable[..., T], *args: object) -> Iterator[T]:
    yield function(*args)


def _borrow() -> _Worker:
    with suppress(IndexError):
        while True:
            worker = _idle.pop()
            # In a fork of the host, `poll` finds no such child and reports it dead.
            if worker.process.poll() is None and time.monotonic() - worker.idle_since < IDLE_SECONDS - 10:
                return worker
            worker.stop()
    return _Worker()


def _reap(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(OSError), process:  # Closes the pipes and waits.
        pass


def _send(pipe: IO[bytes], message: Request | bytes) -> None:
    pickle.dump(message, pipe)  # Jobs and replies are bytes here: one that will not load costs no worker.
    pipe.flush()


def _serve() -> None:
    """A worker's main loop."""
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence = os.open(os.devnull, os.O_RDWR)
    # Readers and drivers chatter. On Windows, loading one can wait for a read of standard input to end.
    for descriptor in (0, 1, 2):
        os.dup2(silence, descriptor)
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[incoming, requests], daemon=True).start()
    kept = None
    try:
        while True:
            job, new, time_limit = requests.get(timeout=IDLE_SECONDS)
            kept = new or kept
            # This timer needs no GIL, so it also ends a hang in native code, which `_listen` cannot.
            rearm = partial(faulthandler.dump_traceback_later, ORPHAN_LIMITS * time_limit, exit=True)
            rearm()
            for reply in _replies(job, kept):
                _send(replies, reply)
                rearm()
            faulthandler.cancel_dump_traceback_later()
    finally:
        os._exit(2)


def _listen(incoming: IO[bytes], requests: queue.SimpleQueue[Request]) -> None:
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        os._exit(0)  # The host has gone.


def _replies(job: bytes, kept: bytes | None) -> Iterator[bytes]:
    try:
        function, args, takes_kept = pickle.loads(job)
        for item in function(kept, *args) if takes_kept else function(*args):
            yield pickle.dumps(("item", item))
    except Exception as error:
        if not isinstance(error, Error):
            error.add_note(f"In the worker:\n{traceback.format_exc()}")
        yield pickle.dumps(("error", error))
    else:
        yield pickle.dumps(("end", None))
