"""The pool of worker processes that read and render meshes.

A worker is its own program, so the host needs no `__main__` guard and may itself be a daemon, as Dask's
workers are. It serves one call at a time, so a crash or a hang is the fault of that call and no other.
Workers start on demand, are shared by the whole host process, and leave when idle or orphaned. Where none
can be had, calls run in the host.
"""

import logging
import os
import pickle
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, NoReturn

from sbsr.cores import usable_cores
from sbsr.indexing import faults
from sbsr.indexing.faults import UnpicklableError, WorkerBlocked, WorkerError, WorkerLost
from sbsr.indexing.launching import Command, Process, worker_command, worker_count
from sbsr.indexing.messages import GREETING, IDLE_SECONDS, Kind, Request, receive, send
from sbsr.indexing.watchdog import Watchdog

TIME_LIMIT = 120.0
"""Seconds that a worker may spend on one model, as a Watchdog counts them. Most take under one."""
START_LIMIT = 60.0
"""Starting takes a fraction of a second, but a virus scanner or a slow share can make it many."""
REUSE_SECONDS = IDLE_SECONDS - 10
"""A worker that has been idle for longer might leave just as it is called."""

log = logging.getLogger("sbsr.workers")


class Broadcast[T]:
    """A large argument that is pickled once, and sent once to each worker."""

    def __init__(self, value: T, dump: Callable[[T], bytes] = pickle.dumps) -> None:
        self._value: T | None = value
        self._dump = dump
        self._pickled: bytes | None = None
        self.stays_in_host = False

    def __getstate__(self) -> dict[str, object]:
        return {"_value": None, "_pickled": self.pickled(), "stays_in_host": self.stays_in_host}

    def value(self) -> T:
        if self._value is None:
            self._value = pickle.loads(self.pickled())
        return self._value

    def pickled(self) -> bytes:
        if self._pickled is None:
            try:
                self._pickled = self._dump(self.value())
            except (pickle.PicklingError, TypeError, AttributeError) as error:
                raise UnpicklableError(f"the method cannot be sent to another process ({error})") from error
        return self._pickled


class CancelScope:
    """Calls in workers, from any number of threads, that can be cancelled together."""

    def __init__(self) -> None:
        self._busy: set[Process] = set()
        self._cancelled = False

    def __reduce__(self) -> tuple[type[CancelScope], tuple[()]]:
        return CancelScope, ()  # Another process's workers are out of reach.

    def run[T](self, function: Callable[..., T], *args: object) -> T:
        """`function(*args)`, with its calls in workers inside this scope."""
        token = _scope.set(self)
        try:
            return function(*args)
        finally:
            _scope.reset(token)

    def cancel(self) -> None:
        """Kill the workers of the calls in progress, and refuse further calls."""
        self._cancelled = True
        for process in self._busy.copy():
            process.kill()

    def check(self) -> None:
        if self._cancelled:
            raise CancelledError


_scope: ContextVar[CancelScope | None] = ContextVar("scope", default=None)


def call[T](
    function: Callable[..., T],
    *args: object,
    time_limit: float = TIME_LIMIT,
    broadcast: Broadcast[Any] | None = None,
) -> T:
    """Return `function(*args)`, or raise its exception, from a worker. Safe from many threads.

    The function must be importable by name. A crash or a hang raises MeshError.
    """
    count = thread_count()
    with _pool.calls.setdefault(count, threading.Semaphore(count)):
        (result,) = stream(partial(_once, function), *args, time_limit=time_limit, broadcast=broadcast)
    return result


def stream[T](
    function: Callable[..., Iterable[T]],
    *args: object,
    time_limit: float,
    broadcast: Broadcast[Any] | None = None,
) -> Iterator[T]:
    """The items of `function(*args)`, made in a worker with `time_limit` seconds for each.

    The value of `broadcast` goes before `args`.
    """
    scope = _scope.get() or CancelScope()
    scope.check()
    command = worker_command()
    if command and command not in _pool.failed and not (broadcast and broadcast.stays_in_host):
        try:
            pickled = broadcast.pickled() if broadcast else None
            yield from _in_worker(command, scope, (function, args, bool(broadcast)), pickled, time_limit)
            return
        except WorkerError as error:  # Always before the first item.
            if broadcast and isinstance(error, UnpicklableError):
                broadcast.stays_in_host = True
            elif command.guessed:
                _pool.failed.add(command)
            else:
                raise
            log.warning("%s; working in this process", str(error).partition("; ")[0])
    yield from _in_host(scope, partial(function, *([broadcast.value()] if broadcast else []), *args))


def thread_count() -> int:
    """How many threads keep the workers busy, or else do their work."""
    return worker_count() or usable_cores()


def dismiss() -> None:
    """Stop the idle workers now, not when their minute is up."""
    with suppress(IndexError):
        while True:
            _pool.idle.pop().stop()


def _once[T](function: Callable[..., T], *args: object) -> Iterator[T]:
    yield function(*args)


def _in_host[T](scope: CancelScope, function: Callable[[], Iterable[T]]) -> Iterator[T]:
    from sbsr.render.depth import without_opengl

    try:
        with without_opengl():
            for item in function():
                scope.check()
                yield item
    except Exception as error:
        faults.raise_if_out_of_memory(error)
        raise


def _in_worker(
    command: Command, scope: CancelScope, call: object, broadcast: bytes | None, time_limit: float
) -> Iterator[Any]:
    pickled = pickle.dumps(call, pickle.HIGHEST_PROTOCOL)
    worker, reusable = _borrow(command), False
    scope._busy.add(worker.process)
    try:
        scope.check()
        with closing(worker.exchange(pickled, broadcast, time_limit)) as replies:
            for kind, value in replies:
                if kind == "item":
                    yield value
                    continue
                # A failed allocation can leave a module half imported.
                reusable = not isinstance(value, faults.OutOfMemory)
                if kind == "error":
                    raise value
                return
    except WorkerLost, WorkerError:
        scope.check()
        raise
    finally:
        scope._busy.discard(worker.process)
        if reusable and not scope._cancelled:
            worker.idle_since = time.monotonic()
            _pool.idle.append(worker)
        else:
            worker.stop()


def _borrow(command: Command) -> _Worker:
    with suppress(IndexError):
        while True:
            worker = _pool.idle.pop()
            recent = time.monotonic() - worker.idle_since < REUSE_SECONDS
            if recent and worker.command == command and worker.process.poll() is None:
                return worker
            worker.stop()
    return _Worker(command)


class _Worker:
    def __init__(self, command: Command) -> None:
        self.command = command
        with _pool.starting:
            try:
                self.process = Process(command)
            except OSError as error:
                self._refuse(error.strerror or str(error))
            self.stop = weakref.finalize(self, _reap, self.process)
            _pool.workers.add(self)
        self.idle_since = time.monotonic()
        self._pid: int | None = None
        self._broadcast: bytes | None = None

    def exchange(
        self, call: bytes, broadcast: bytes | None, time_limit: float
    ) -> Generator[tuple[Kind, Any]]:
        """Send a call, and yield its items and then its end or its error."""
        self._pid = self._pid or self._shake_hands()
        new = None if broadcast == self._broadcast else broadcast
        self._broadcast = new or self._broadcast
        request = Request(call, new, time_limit, logging.getLogger("sbsr").getEffectiveLevel())
        started = False
        with Watchdog(self._pid, time_limit, self.process.kill) as watchdog:
            self._send(request)
            while message := self._receive():
                kind, value = pickle.loads(message)
                if kind == "started":
                    started = True
                elif kind == "log":
                    logging.getLogger(value[0]).log(value[1], "%s", value[2])
                elif kind == "call":
                    with watchdog.paused():
                        self._send(_attempt(*value))
                else:
                    yield kind, value
                    watchdog.reset()
            status = self.process.wait()
        if not started:
            self._refuse("it hung" if watchdog.fired else faults.describe_status(status))
        if not watchdog.fired:
            raise faults.crash(status)
        if watchdog.was_blocked:
            raise WorkerBlocked(f"reading it took over {time_limit:.0f} s, mostly in waiting; check its disk")
        raise WorkerLost(f"reading it took over {time_limit:.0f} s; repair or simplify the file")

    def _shake_hands(self) -> int:
        """The id of the process that runs Python, which is not the one started if that is a launcher."""
        said = ""
        with Watchdog(self.process.pid, START_LIMIT, self.process.kill) as watchdog:
            for line in self.process.replies:
                text = line.decode(errors="replace").strip()
                if text.startswith(GREETING):
                    log.debug("started %s", text)
                    return int(text.removeprefix(GREETING))
                if " worker on Python " in text:
                    self._refuse(f"it is another version: {text.rpartition(',')[0]}")
                said = text or said
            status = self.process.wait()
        self._refuse("it did not answer" if watchdog.fired else said or faults.describe_status(status))

    def _send(self, message: Request | tuple[Kind, Any]) -> None:
        with suppress(OSError):  # It has died, which the next read will show.
            send(self.process.requests, message)

    def _receive(self) -> bytearray | None:
        try:
            return receive(self.process.replies)
        except EOFError, OSError:
            return None

    def _refuse(self, cause: str) -> NoReturn:
        raise WorkerError(
            f"{self.command.arguments[0]}: cannot start a worker process ({cause}); free some memory,"
            " set SBSR_PYTHON to a Python that has this sbsr, or set SBSR_WORKERS=0 to do without"
        )


def _attempt(function: Callable[..., object], args: tuple[object, ...]) -> tuple[Kind, object]:
    try:
        return "item", function(*args)
    except Exception as error:
        return "error", error


def _reap(process: Process) -> None:
    process.kill()
    process.close_pipes()
    process.wait()


class _Pool:
    def __init__(self) -> None:
        self.workers: weakref.WeakSet[_Worker] = weakref.WeakSet()
        self.idle: deque[_Worker] = deque()
        self.failed: set[Command] = set()
        self.calls: dict[int, threading.Semaphore] = {}
        """By the number of workers allowed. A burst of calls must not start a process each."""
        self.starting = threading.Lock()
        """Held across a fork, whose child would otherwise inherit pipes that it does not know of."""


def _forget_workers() -> None:
    """In the child of a fork: the workers are the parent's, and so are the threads that held the locks."""
    global _pool
    for worker in _pool.workers:
        worker.stop.detach()
        worker.process.close_pipes()
        worker.process.returncode = 0
    _pool = _Pool()


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lambda: _pool.starting.acquire(),
        after_in_parent=lambda: _pool.starting.release(),
        after_in_child=_forget_workers,
    )
