"""Find the files under a folder, and say which parts of it could not be seen."""

import os
import stat
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class FileEntry:
    """A regular file. `path` is absolute, with symbolic links left as they were met."""

    path: str
    size: int
    mtime_ns: int


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A file or folder that may hold models but could not be looked at."""

    path: str
    cause: str


@dataclass(frozen=True, slots=True)
class Listing:
    """What a walk found, sorted by path. Nothing at or under an `unreadable` path is known to be gone."""

    files: list[FileEntry] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)


def is_litter(name: str) -> bool:
    """Whether a file or folder name is one that macOS gives its resource forks."""
    return name == "__MACOSX" or name.startswith("._")


def walk(folder: str | os.PathLike[str], suffixes: Collection[str]) -> Listing:
    """List the files under `folder` whose names end in one of the lower-case `suffixes`, in any case.

    Links are followed. A folder that can be reached twice is listed once, under its own name if the
    walk meets that and otherwise under the first link to it. A `folder` that is a file lists itself.
    """
    endings = tuple(suffixes)
    listing = Listing()
    root = os.path.abspath(folder)  # noqa: PTH100 - resolve() would follow links
    seen: set[tuple[int, int] | str] = set()
    pending = deque([root])  # Real folders join on the left and links on the right, so links go last.
    while pending:
        path = pending.popleft()
        try:
            status = os.stat(path)  # noqa: PTH116
            if not stat.S_ISDIR(status.st_mode):
                if path == root or path.lower().endswith(endings):
                    _note_file(listing, path, status)
                continue
            # Some network and FAT drivers report no inode numbers.
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
            if identity in seen:
                continue
            seen.add(identity)
            with os.scandir(path) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            listing.unreadable.append(Unreadable(path, error.strerror or str(error)))
            continue
        for entry in entries:
            if is_litter(entry.name):
                continue
            try:
                if entry.is_symlink():
                    pending.append(entry.path)
                elif entry.is_dir():
                    pending.appendleft(entry.path)
                elif entry.name.lower().endswith(endings):
                    _note_file(listing, entry.path, entry.stat())
            except OSError as error:
                listing.unreadable.append(Unreadable(entry.path, error.strerror or str(error)))
    listing.files.sort(key=lambda file: file.path)
    listing.unreadable.sort(key=lambda item: item.path)
    return listing


def _note_file(listing: Listing, path: str, status: os.stat_result) -> None:
    if stat.S_ISREG(status.st_mode):
        listing.files.append(FileEntry(path, status.st_size, status.st_mtime_ns))
    else:
        listing.unreadable.append(Unreadable(path, "Not a regular file"))
