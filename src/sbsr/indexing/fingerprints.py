"""Telling whether a file has changed: by its size and times, and by content."""

# Paths are strings here, as in records: pathlib is ten times slower.
# ruff: noqa: PTH116, PTH118, PTH120, PTH123
import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from xxhash import xxh3_64_intdigest

from sbsr.inputs.meshes import FileEntry, companions
from sbsr.store.stamps import Companion, Stamp, digest_of

SAMPLE_BYTES = 4096
"""One block of a disk."""


def take_stamp(
    file: FileEntry, names: Iterable[str], volume: str, check: Callable[[], object] = lambda: None
) -> Stamp:
    """Hash a file and its companions. Times are taken first, so that an edit meanwhile shows next time."""
    states = companion_states(file.path, names)
    digest = digest_of(file.path, (state[0] for state in states), check)
    return Stamp(file.size, file.mtime_ns, digest, volume, states, (), file.ctime_ns, file.inode)


def sample_digest(file: FileEntry) -> int:
    """Of one block from the middle. It tells most files of one size apart without reading them through."""
    with open(file.path, "rb", buffering=0) as stream:
        stream.seek(max(0, file.size - SAMPLE_BYTES) // 2)
        return xxh3_64_intdigest(stream.read(SAMPLE_BYTES))


def looks_unchanged(file: FileEntry, stamp: Stamp) -> bool:
    """The inode does not count, since FAT and many network disks number their files anew at each mount."""
    return file.state[:3] == stamp.state[:3] and companions_unchanged(file.path, stamp.companions)


def is_offloaded(file: FileEntry, stamp: Stamp) -> bool:
    """Whether macOS has moved an unchanged file to the cloud. Reading it would download it again."""
    with suppress(OSError):
        return file.state[:2] == stamp.state[:2] and bool(
            getattr(os.stat(file.path), "st_flags", 0) & stat.SF_DATALESS
        )
    return False


def companion_names(path: str) -> list[str]:
    """Of the files that this one refers to, present or not."""
    return [os.path.relpath(other, os.path.dirname(path)) for other in companions(path)]


def companion_states(path: str, names: Iterable[str]) -> tuple[Companion, ...]:
    return tuple(_companion_state(os.path.dirname(path), name) for name in names)


def companions_unchanged(path: str, states: tuple[Companion, ...]) -> bool:
    return not states or companion_states(path, (state[0] for state in states)) == states


def _companion_state(folder: str, name: str) -> Companion:
    try:
        status = os.stat(os.path.join(folder, name))
    except OSError, ValueError:
        return name, -1, 0, 0
    return name, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def identity(path: str) -> tuple[int, int] | None:
    """The same for every spelling of a path. None if nothing is there, or its disk has no inodes."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None


def is_gone(path: str) -> bool:
    """False where that cannot be told, as in a folder that may not be read."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


class Volumes:
    """Finds the folders at which disks are mounted, or linked in."""

    def __init__(self) -> None:
        self._device, self._volume_of = cache(_device), cache(self._find_volume)

    def is_mounted(self, volume: str) -> bool:
        """A volume that is not known counts as mounted."""
        parent = os.path.dirname(volume)
        above = None if parent == volume else self._device(parent)
        return not volume or self._device(volume) not in (None, above)

    def holding(self, path: str) -> str:
        return self._volume_of(os.path.dirname(path))

    def _find_volume(self, folder: str) -> str:
        parent = os.path.dirname(folder)
        return folder if parent == folder or self.is_mounted(folder) else self._volume_of(parent)


def _device(folder: str) -> int | None:
    try:
        return os.stat(folder).st_dev
    except OSError:
        return None
