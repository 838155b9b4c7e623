"""Starting a worker process, from whatever kind of program the host is."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from sbsr.cores import usable_cores
from sbsr.errors import UsageError

FROZEN_ARGUMENT = "--sbsr-worker"
"""PyInstaller's run-time hook makes an app that is started with this a worker."""
# There is a worker for each core, so threads inside one would only compete. glibc would set aside 64 MB of
# addresses for each idle thread, which count against a limit on memory.
ENVIRONMENT = {"LP_NUM_THREADS": "0", "MALLOC_ARENA_MAX": "1"} | {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")
}
SETTINGS = ("SBSR_RENDERER", "SBSR_DEVICE", "SBSR_MODEL")
"""The variables that workers read."""
_PYTHON = re.compile(r"(platform-)?python[\d.]*[dmtw]?(_d|-\w+)?(\.exe)?", re.IGNORECASE)


class Command(NamedTuple):
    arguments: tuple[str, ...]
    guessed: bool = False
    """Whether it was only found beside a host that is not Python, and so may well not work."""
    settings: tuple[str | None, ...] = ()
    """The values of SETTINGS, so that a worker that started with others is not used again."""


def worker_count() -> int:
    """How many models are described at once. Zero means no processes."""
    text = os.environ.get("SBSR_WORKERS", "").strip()
    if text and not text.isdecimal():
        raise UsageError(f"SBSR_WORKERS is {text!r}; set it to a number of processes, or to 0 for none")
    return int(text) if text else usable_cores()


def worker_command() -> Command | None:
    """What starts a worker, or None if the work must be done in the host."""
    command = _find_command() if worker_count() else None
    return command and command._replace(settings=tuple(map(os.environ.get, SETTINGS)))


def _find_command() -> Command | None:
    run = "-P", "-c", "from sbsr.indexing.worker_loop import serve; serve()"
    if chosen := os.environ.get("SBSR_PYTHON"):
        return Command((os.path.expanduser(chosen), *run))  # noqa: PTH111
    if _is_frozen():
        return Command((sys.executable, FROZEN_ARGUMENT)) if hasattr(sys, "_sbsr_worker_hook") else None
    if _PYTHON.fullmatch(Path(sys.executable or "").name):
        return Command((sys.executable, *run))
    # Anything else is an app that embeds Python. Running it would open the app again.
    names = "bin/python{}.{}".format(*sys.version_info), "python.exe", "bin/python.exe"
    for candidate in (Path(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in names):
        if candidate.is_file():
            return Command((str(candidate), *run), guessed=True)
    return None


class Process(subprocess.Popen[bytes]):
    """A worker's process. Its pipes have no buffers, and so no locks for a fork to inherit."""

    def __init__(self, command: Command) -> None:
        search_path = os.pathsep.join(map(os.path.abspath, sys.path))
        # On Linux, a pipe on which nothing is sent. The system closes the host's end when the host dies.
        ends = [FileIO(end, mode) for end, mode in zip(os.pipe(), "rw", strict=True)] if _LINUX else []
        self.pipes = ends
        try:
            super().__init__(
                command.arguments,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,  # Why it did not start, if it does not.
                env=os.environ | ENVIRONMENT | ({} if _is_frozen() else {"PYTHONPATH": search_path}),
                pass_fds=[end.fileno() for end in ends[:1]],
                # Ctrl-C is for the host, which then stops its workers. A windowed app must open no console.
                process_group=0,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except BaseException:
            self.close_pipes()
            raise
        assert isinstance(self.stdin, FileIO) and isinstance(self.stdout, FileIO)
        self.requests, self.replies = self.stdin, self.stdout
        self.pipes = [self.requests, self.replies, *ends]
        if ends:
            with ends[0] as end, suppress(OSError):  # A sandbox may lack this; the worker also watches.
                _kill_when_closed(end, self.pid)

    def kill(self) -> None:
        """Also whatever a launcher has started. On Windows, a venv's launcher sees to that itself."""
        if sys.platform != "win32" and self.poll() is None:
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
        super().kill()

    def close_pipes(self) -> None:
        for pipe in self.pipes:
            with suppress(OSError):
                pipe.close()


_LINUX = sys.platform == "linux"


def _kill_when_closed(pipe: FileIO, group: int) -> None:
    """Have Linux kill a process group when a pipe's writer goes.

    This needs no thread, memory or GIL in the worker. PR_SET_PDEATHSIG would fire when the host's *thread*
    ends, and workers outlive the threads that start them.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def _is_frozen() -> bool:
    """Nuitka marks its modules, and other freezers mark `sys`."""
    return bool(getattr(sys, "frozen", False)) or getattr(globals().get("__compiled__"), "standalone", False)
