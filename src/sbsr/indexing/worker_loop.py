"""The program that a worker process runs."""

import faulthandler
import logging
import os
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from typing import Any, NoReturn

from sbsr import host
from sbsr.errors import Error
from sbsr.indexing.faults import OutOfMemory, UnpicklableError, raise_if_out_of_memory
from sbsr.indexing.messages import GREETING, IDLE_SECONDS, Kind, Request, receive, send

ORPHAN_LIMITS = 30
"""A worker ends itself after so many time limits by the clock, in case it hangs and its host has gone.

The clock also runs while a worker waits for a core, so this is far more than one.
"""


def serve() -> NoReturn:
    loop = _Loop()
    try:
        loop.run()
    finally:
        os._exit(2)


class _Loop(logging.Handler):
    """It is also the handler of sbsr's log, which it passes on to the host."""

    def __init__(self) -> None:
        super().__init__()
        self._requests, self._replies = FileIO(os.dup(0), "r"), FileIO(os.dup(1), "w")
        self._inbox: queue.SimpleQueue[bytearray] = queue.SimpleQueue()
        self._sending = threading.RLock()
        self._pickled, self._broadcast = b"", None
        self._time_limit = 0.0
        # What fails up to the greeting is shown to the user as the reason why no worker started.
        import sbsr._native.kernels  # noqa: F401

        threading.Thread(target=self._listen, daemon=True).start()
        _silence()
        self._replies.write(f"\n{GREETING}{os.getpid()}\n".encode())

    def run(self) -> None:
        logging.getLogger("sbsr").addHandler(self)
        host.relay = self._call_host
        while True:
            request = pickle.loads(self._inbox.get(timeout=IDLE_SECONDS))
            try:
                self._answer(request)
            except Exception as error:
                self._send("error", _portable(error))
            else:
                self._send("end", None)
            faulthandler.cancel_dump_traceback_later()

    def emit(self, record: logging.LogRecord) -> None:
        self._send("log", (record.name, record.levelno, record.getMessage()))

    def _answer(self, request: Request) -> None:
        self._time_limit = request.time_limit
        self._restart_timer()
        logging.getLogger("sbsr").setLevel(request.log_level)
        if request.broadcast:
            self._pickled, self._broadcast = request.broadcast, None
        function, args, takes_broadcast = pickle.loads(request.call)
        if takes_broadcast:
            args = self._load_broadcast(), *args
        self._send("started", None)
        for item in function(*args):
            self._send("item", item)
            self._restart_timer()

    def _load_broadcast(self) -> object:
        if self._broadcast is None:
            try:
                self._broadcast = pickle.loads(self._pickled)
            except (ImportError, AttributeError) as error:
                raise UnpicklableError(f"a worker cannot load the method ({error})") from error
        return self._broadcast

    def _call_host(self, function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        with self._sending:
            self._send("call", (function, args))
            kind, value = pickle.loads(self._inbox.get())
        if kind == "error":
            raise value
        return value

    def _send(self, kind: Kind, value: object) -> None:
        with self._sending:
            send(self._replies, (kind, value))

    def _restart_timer(self) -> None:
        """This timer needs no GIL, so it also ends a hang in native code, which `_listen` cannot."""
        with suppress(RuntimeError):  # No thread for it is no reason to fail a call.
            faulthandler.dump_traceback_later(ORPHAN_LIMITS * self._time_limit, file=2, exit=True)

    def _listen(self) -> None:
        try:
            while True:
                self._inbox.put(receive(self._requests))
        finally:
            os._exit(0)  # The host has gone.


def _silence() -> None:
    """Readers and drivers chatter. On Windows, loading one can wait for a read of standard input to end."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetErrorMode(0x8003)  # A crash must end the process, and open no dialog.


def _portable(error: Exception) -> Exception:
    """An error that the host will be able to unpickle, with what pickling would lose."""
    try:
        raise_if_out_of_memory(error)
    except OutOfMemory as exhausted:
        return exhausted
    note = f"In the worker:\n{traceback.format_exc()}"
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    if not isinstance(error, Error):
        error.add_note(note)
    return error
