"""What the store needs of a disk: writes that last, one writer at a time, and advice when it refuses."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sbsr.errors import StoreError

LOCK = "writer.lock"
SOFT_LOCK = "writer.busy"
"""On a disk without locks, the existence of this file is the lock."""
_UNSUPPORTED = (errno.EINVAL, errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)
_CURES = {
    "free some space": (errno.ENOSPC, errno.EDQUOT, errno.EFBIG),
    "allow writing to it": (errno.EACCES, errno.EPERM, errno.EROFS),
}


def sync_file(descriptor: int) -> None:
    """Wait until what was written would outlast a power cut."""
    if sys.platform == "darwin":  # There, fsync leaves it in the drive's cache.
        import fcntl

        with suppress(OSError):  # Network disks have only fsync.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    if sys.platform != "win32":  # Windows cannot open a folder; NTFS journals its names.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync_file(descriptor)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:  # Some network disks cannot do it.
                raise
        finally:
            os.close(descriptor)


@contextmanager
def disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cure = next((cure for cure, codes in _CURES.items() if error.errno in codes), "check its disk")
        raise StoreError(
            f"{folder}: cannot write the index ({error.strerror}); what was committed is safe,"
            f" so {cure} and run again"
        ) from error


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The operating system's lock, which it releases when its holder dies, or else `SOFT_LOCK`."""
    from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

    lock: BaseFileLock = FileLock(folder / LOCK, timeout=0)
    marker = SoftFileLock(folder / SOFT_LOCK, timeout=0)
    with disk_errors(folder):
        try:
            try:
                lock.acquire()
            except (NotImplementedError, OSError) as error:
                if isinstance(error, OSError) and error.errno not in _UNSUPPORTED:
                    raise
                lock = marker
                lock.acquire()
        except Timeout as error:
            raise _busy(folder) from error
    holder = os.getpid()
    try:
        if lock is not marker and (folder / SOFT_LOCK).exists():  # Another machine has no locks on this disk.
            raise _busy(folder)
        yield
    finally:
        if os.getpid() == holder:  # The child of a fork would release its parent's lock.
            lock.release()


def _busy(folder: Path) -> StoreError:
    stale = f", or delete {SOFT_LOCK} in it if there is none" if (folder / SOFT_LOCK).exists() else ""
    return StoreError(f"{folder}: another writer is changing this index; wait for it to end{stale}")
