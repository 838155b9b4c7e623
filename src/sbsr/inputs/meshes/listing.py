"""Find the files under a folder, and say which parts of it could not be seen."""

import os
import re
import stat
import sys
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

type Rule = Callable[[str, bool], bool]
"""Whether to leave out a path, which is or is not that of a folder."""

_DISCARDED = re.compile(
    r"""(?ix) \$recycle\.bin | recycler | [.\#@]recycle | \.recycle\.bin | \.trash(es|-.*)?  # Recycle bins.
    | [.\#~]snapshots? | @recently-snapshot | \.zfs | backups\.backupdb | \.stversions  # Earlier versions.
    | \.dropbox\.cache | @eadir | \.@__thumb | \.git | lost\+found | system\ volume\ information
    | \.spotlight-v100 | \.fseventsd | \.documentrevisions-v100 | \.temporaryitems  # A system's own.
    """
)
_HOME_TRASH = os.path.join(os.sep + ".local", "share", "Trash")  # noqa: PTH118


class FileEntry(NamedTuple):
    """A regular file. `path` is absolute, with symbolic links left as they were met."""

    path: str
    size: int
    mtime_ns: int
    ctime_ns: int = 0
    inode: int = 0

    @property
    def state(self) -> tuple[int, int, int, int]:
        return self[1:]


def file_entry(path: str, status: os.stat_result) -> FileEntry:
    # The inode's low 63 bits fit an int64 column. FileEntry's own constructor would add a tenth to a walk.
    fields = path, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino & 2**63 - 1
    return tuple.__new__(FileEntry, fields)


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A file or folder that may hold models but could not be looked at."""

    path: str
    cause: str
    absent: bool = False
    """Whether nothing is there, as at the end of a broken link."""


@dataclass(frozen=True, slots=True)
class Listing:
    """What a walk found, sorted by path. Nothing at or under an `unreadable` path is known to be gone."""

    files: list[FileEntry] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    folders: dict[int, str] = field(default_factory=dict)
    """By inode."""
    discarded: list[str] = field(default_factory=list)
    """The folders that were passed over for `is_discarded`."""


def is_litter(name: str) -> bool:
    """Whether a file or folder name is one that macOS gives its resource forks."""
    return name == "__MACOSX" or name.startswith("._")


def is_discarded(folder: str) -> bool:
    """Whether a system keeps deleted files, snapshots or its own records there."""
    return bool(_DISCARDED.fullmatch(folder.rpartition(os.sep)[2])) or folder.endswith(_HOME_TRASH)


def walk(
    folder: str | os.PathLike[str],
    suffixes: Collection[str],
    rule_in: Callable[[str], Rule | None] = lambda folder: None,
    check: Callable[[], object] = lambda: None,
) -> Listing:
    """List the files under `folder` whose last suffix is one of the lower-case `suffixes`, in any case.

    Links are followed. A folder that can be reached twice is listed once, under its own name if the
    walk meets that and otherwise under the first link to it. A `folder` that is a file lists itself.
    `rule_in` gives the rule for a folder's entries. `check` is called for each entry, and may raise.
    """
    wanted = {suffix[1:] for suffix in suffixes}
    listing = Listing()
    root = os.path.abspath(folder)  # noqa: PTH100 - resolve() would follow links
    seen: set[tuple[int, int] | str] = set()
    pending = deque([root])  # Real folders join on the left and links on the right, so links go last.
    while pending:
        path = pending.popleft()
        try:
            status = os.stat(path)  # noqa: PTH116
            if not stat.S_ISDIR(status.st_mode):
                if path == root or path.rpartition(".")[2].lower() in wanted:
                    _note_file(listing, path, status)
                continue
            if path != root and is_discarded(path):
                listing.discarded.append(path)
                continue
            # Some network and FAT drivers report no inode numbers.
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
            if identity in seen:
                continue
            seen.add(identity)
            listing.folders.setdefault(status.st_ino, path)
            rule = rule_in(path)
            with os.scandir(path) as scan:
                entries = sorted(scan, key=attrgetter("name"))
        except OSError as error:
            _note_error(listing, path, error)
            continue
        for entry in entries:
            check()
            name, path = entry.name, entry.path
            if name[0] in "._" and is_litter(name):
                continue
            try:
                if entry.is_file(follow_symlinks=False):
                    _, dot, suffix = name.rpartition(".")
                    if dot and suffix.lower() in wanted and not (rule and rule(path, False)):
                        listing.files.append(file_entry(path, _status(entry)))
                elif rule and rule(path, entry.is_dir() or not os.path.exists(path)):  # noqa: PTH110
                    continue
                elif entry.is_dir(follow_symlinks=False):
                    pending.appendleft(path)
                else:
                    pending.append(path)
            except OSError as error:
                _note_error(listing, path, error)
    listing.files.sort(key=attrgetter("path"))
    listing.unreadable.sort(key=attrgetter("path"))
    return listing


# On Windows an entry's own status has no inode, and its times may lag behind the file's.
_status: Callable[[os.DirEntry[str]], os.stat_result] = (
    os.stat if sys.platform == "win32" else os.DirEntry.stat
)


def _note_file(listing: Listing, path: str, status: os.stat_result) -> None:
    if stat.S_ISREG(status.st_mode):
        listing.files.append(file_entry(path, status))
    else:
        listing.unreadable.append(Unreadable(path, "Not a regular file"))


def _note_error(listing: Listing, path: str, error: OSError) -> None:
    absent = isinstance(error, FileNotFoundError | NotADirectoryError)
    listing.unreadable.append(Unreadable(path, error.strerror or str(error), absent))
