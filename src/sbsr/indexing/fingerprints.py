"""Telling whether a file has changed: by size and time, and by content."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from xxhash import xxh3_128

from sbsr.inputs.meshes import FileEntry
from sbsr.store.records import Stamp


def take_stamp(file: FileEntry, companions: Iterable[str], volume: str) -> Stamp:
    """Hash a file and its companions. Times are taken first, so that an edit meanwhile shows next time."""
    states = tuple(_state(file, name) for name in companions)
    digest = xxh3_128()
    for path in [Path(file.path), *(Path(file.path).parent / name for name, _, _ in states)]:
        with path.open("rb") as stream:
            while block := stream.read(2**18):
                digest.update(block)
    return Stamp(file.size, file.mtime_ns, digest.hexdigest(), volume, states)


def looks_unchanged(file: FileEntry, stamp: Stamp) -> bool:
    try:
        return (file.size, file.mtime_ns) == (stamp.size, stamp.mtime_ns) and all(
            _state(file, state[0]) == state for state in stamp.companions
        )
    except OSError:
        return False


def _state(file: FileEntry, name: str) -> tuple[str, int, int]:
    status = (Path(file.path).parent / name).stat()
    return name, status.st_size, status.st_mtime_ns


class Volumes:
    """Finds the folders at which disks are mounted, or linked in."""

    def __init__(self) -> None:
        self._device = cache(_device)

    def begins_at(self, folder: str) -> bool:
        parent = os.path.dirname(folder)  # noqa: PTH120
        return parent == folder or self._device(folder) not in (None, self._device(parent))

    def holding(self, path: str) -> str:
        while not self.begins_at(path := os.path.dirname(path)):  # noqa: PTH120
            pass
        return path


def _device(folder: str) -> int | None:
    try:
        return Path(folder).stat().st_dev
    except OSError:
        return None
