"""Telling a failure that is a file's from one that is the machine's."""

import errno
import re
import signal
import sys
import traceback
from collections.abc import Iterator

from sbsr.errors import DependencyError, MeshError

FREE_MEMORY = "free some, or set SBSR_WORKERS=1, and try again"
_NO_MEMORY = re.compile(
    "failed to map segment|cannot map zero-fill|paging file is too small|can't start new thread"
    "|can(not|'t) allocate memory|out of memory|std::bad_alloc",
    re.IGNORECASE,
)
"""How the loaders of Linux and Windows, Python's threads, torch and C++ say so."""


class Transient(str):
    """The cause of a failure that is not the file's fault, so that the next scan should try it again."""

    __slots__ = ()


class WorkerError(DependencyError):
    """Workers cannot run here at all, whatever the file."""


class UnpicklableError(WorkerError):
    """A worker cannot be given the method, as when its class came from a file outside `sys.path`."""


class WorkerLost(MeshError):
    """The worker ended during a call: at the time limit, unless this is a WorkerCrashed."""

    transient = False


class WorkerBlocked(WorkerLost):
    """The time limit passed in waiting, as for a share that does not answer."""

    transient = True


class WorkerCrashed(WorkerLost):
    """The worker crashed or was killed."""


class OutOfMemory(WorkerCrashed, DependencyError):
    transient = True


def crash(status: int) -> WorkerCrashed:
    """What a worker's exit status says."""
    how = describe_status(status)
    if sys.platform != "win32" and status == -signal.SIGKILL:
        return OutOfMemory(f"the system killed its worker, as it does when memory runs out; {FREE_MEMORY}")
    if _memory_is_capped():  # Native code that is refused memory often aborts.
        return OutOfMemory(f"its worker ended ({how}) under a limit on memory; raise the limit and try again")
    return WorkerCrashed(f"it crashed its reader ({how}); repair or simplify the file")


def describe_status(status: int) -> str:
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    return f"exit status {status}" if status < 256 else f"exit status {status:#X}"  # An NTSTATUS.


def raise_if_out_of_memory(error: BaseException) -> None:
    if any(
        isinstance(link, MemoryError)
        or (isinstance(link, OSError) and link.errno == errno.ENOMEM)
        or (isinstance(link, ImportError | RuntimeError) and _NO_MEMORY.search(str(link)))
        # A native module that is refused memory while it loads may raise anything.
        or (_is_from_import(link) and not isinstance(link, ModuleNotFoundError) and _memory_is_capped())
        for link in _chain(error)
    ):
        raise OutOfMemory(f"the machine ran out of memory; {FREE_MEMORY}") from None


def transient(error: BaseException, cause: str) -> str:
    """The cause, as a Transient if the error began in the disk or in the installation."""
    for link in _chain(error):
        if _is_from_import(link):
            return Transient(f"a module failed to load ({' '.join(str(link).split())}); install sbsr again")
        # Decoders raise OSError for bad data too, but with no number, and a seek to a bad offset is EINVAL.
        if isinstance(link, OSError) and link.errno not in (None, errno.EINVAL):
            return Transient(cause)
    return cause


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """An error and its causes: readers turn whatever they meet into a MeshError."""
    while error:
        yield error
        error = error.__cause__


def _is_from_import(error: BaseException) -> bool:
    frames = [frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)]
    return isinstance(error, ImportError) or "<module>" in frames[1:]


def _memory_is_capped() -> bool:
    if sys.platform != "linux":  # macOS does not enforce these limits.
        return False
    import resource

    limits = resource.RLIMIT_AS, resource.RLIMIT_DATA
    return any(resource.getrlimit(limit)[0] != resource.RLIM_INFINITY for limit in limits)
