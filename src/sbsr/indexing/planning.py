"""Comparing folders with an index: which files are new, changed, moved or gone. Nothing is rendered."""

import os
import stat
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from sbsr.indexing.describing import Job
from sbsr.indexing.fingerprints import Volumes, looks_unchanged, take_stamp
from sbsr.indexing.report import Failure
from sbsr.inputs.air import AIR_SUFFIXES
from sbsr.inputs.meshes import MESH_SUFFIXES, FileEntry, walk
from sbsr.store.records import WHOLE, Record, Stamp
from sbsr.store.relocation import is_under

SUFFIXES = MESH_SUFFIXES | AIR_SUFFIXES
TABLES = (".csv", ".tsv", ".xyz")
"""3D sketches that look like any other table. Among models they count only if they are named."""
EMPTY = (
    "no models are left in this folder, as if its disk were not mounted, so the index keeps them;"
    " mount it, or drop them with Index.remove"
)


@dataclass
class Plan:
    known: dict[str, list[Record]]
    """The indexed models by path, as they will be once `amended` is stored."""
    jobs: list[Job] = field(default_factory=list)
    amended: list[Record] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    """The ids of the models whose files have gone from under the roots."""
    failures: list[Failure] = field(default_factory=list)
    moved: int = 0
    unchanged: int = 0


def make_plan(records: Iterable[Record], roots: Sequence[str], id: str | None = None) -> Plan:
    """Plan to bring the index up to date with `roots`. `id` names the model of a root that is a file."""
    known = defaultdict(list)
    for record in records:
        if record.path:
            known[record.path].append(record)
    planner = _Planner(Plan(dict(known)))
    for root in roots:
        planner.scan(root)
    return planner.compare(id)


class _Planner:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.indexed = sorted(plan.known)
        self.files: dict[str, tuple[FileEntry, str]] = {}  # With the folder that its id is relative to.
        self.missing: dict[str, None] = {}
        self.volumes = Volumes()

    def scan(self, given: str) -> None:
        root = self._spelling(given)
        listing = walk(root, SUFFIXES)
        for item in listing.unreadable:
            self._fail(item.path, f"{item.cause}; check that it exists and can be read")
        if listing.files and listing.files[0].path == root:
            self.files.setdefault(root, (listing.files[0], str(Path(root).parent)))
            return
        indexed = self._indexed_under(root)
        files = listing.files
        if not all(path.lower().endswith(TABLES) for path in [*indexed, *(file.path for file in files)]):
            files = [f for f in files if f.path in self.plan.known or not f.path.lower().endswith(TABLES)]
        for file in files:
            self.files.setdefault(file.path, (file, root))
        if not files:
            if indexed and not listing.unreadable:
                self._fail(root, EMPTY)
            return
        hidden = {item.path for item in listing.unreadable}
        unlisted = [path for path in indexed if path not in self.files]
        for volume in sorted({self._stamp(path).volume for path in unlisted}):
            unmounted = is_under(volume, root) and not self.volumes.begins_at(volume)
            if unmounted and volume not in hidden and not any(is_under(f.path, volume) for f in files):
                hidden.add(volume)
                self._fail(volume, EMPTY)
        if hidden:
            unlisted = [path for path in unlisted if hidden.isdisjoint([path, *map(str, Path(path).parents)])]
        self._look_for(unlisted, files, root)

    def compare(self, id: str | None) -> Plan:
        plan = self.plan
        donors = self._donors() if id is None else _Donors()
        for file, root in self.files.values():
            records = plan.known.get(file.path)
            if not records:
                if not self._follow_move(file, donors):
                    plan.jobs.append(self._job(file, root, id))
            elif (id and records[0].id != model_id(id, records[0].member)) or not self._is_same(file):
                plan.jobs.append(self._job(file, root, id))
            else:
                absent = self._stamp(file.path).absent
                plan.unchanged += sum(record.member not in absent for record in records)
                if absent:
                    plan.jobs.append(self._job(file, root, id)._replace(members=absent))
        plan.gone = [record.id for path in self.missing for record in plan.known.get(path, ())]
        return plan

    def _indexed_under(self, folder: str) -> list[str]:
        prefix = folder.rstrip(os.sep) + os.sep
        after = prefix[:-1] + chr(ord(os.sep) + 1)
        return self.indexed[bisect_left(self.indexed, prefix) : bisect_left(self.indexed, after)]

    def _spelling(self, given: str) -> str:
        """One name for a root however it is reached, unless the index already knows it by this one."""
        plain = os.path.abspath(given)  # noqa: PTH100 - keeps links
        if plain in self.plan.known or self._indexed_under(plain):
            return plain
        if os.path.isfile(given):  # noqa: PTH113 - a link to a file keeps its own name
            return str(Path(given).parent.resolve() / Path(given).name)
        return os.path.realpath(given)

    def _look_for(self, unlisted: Iterable[str], listed: Sequence[FileEntry], root: str) -> None:
        """The walk skips unusual names, so look before calling a file gone."""
        # A file that the walk met under a new name has moved, even if a link or a disk that ignores
        # case keeps its old name alive.
        renamed = cache(lambda: {_inode(file.path) for file in listed if file.path not in self.plan.known})
        for path in unlisted:
            try:
                status = Path(path).stat()
            except (FileNotFoundError, NotADirectoryError):
                self.missing[path] = None
            except OSError as error:
                self._fail(path, f"{error.strerror}; check that it can be read")
            else:
                if not stat.S_ISREG(status.st_mode) or (status.st_ino and _inode(path) in renamed()):
                    self.missing[path] = None
                else:
                    self.files[path] = FileEntry(path, status.st_size, status.st_mtime_ns), root

    def _is_same(self, file: FileEntry) -> bool:
        old = self._stamp(file.path)
        if WHOLE in old.absent:
            return False
        if looks_unchanged(file, old):
            return True
        new = self._restamp(file, _companions(old)) if file.size == old.size else None
        if new and new.digest == old.digest:
            self._amend(file.path, file.path, new)
            return True
        return False

    def _donors(self) -> "_Donors":
        """The indexed files that are gone, from anywhere, and that a new file may have come from."""
        sizes = {file.size for file, _ in self.files.values() if file.path not in self.plan.known}
        donors = _Donors()
        for path in self.indexed:
            stamp = self._stamp(path)
            if stamp.size in sizes and path not in self.files and (path in self.missing or _is_gone(path)):
                donors.add(path, stamp)
        return donors

    def _follow_move(self, file: FileEntry, donors: "_Donors") -> bool:
        for companions in donors.companions.get(file.size, ()):
            stamp = self._restamp(file, companions)
            if stamp and (old := donors.take(file.path, stamp)):
                self.plan.moved += len(self.plan.known[old])
                self._amend(old, file.path, stamp)
                return True
        return False

    def _amend(self, old: str, new: str, stamp: Stamp) -> None:
        stamp = stamp._replace(absent=self._stamp(old).absent)
        records = [record._replace(path=new, stamp=stamp) for record in self.plan.known.pop(old)]
        self.plan.known[new] = records
        self.plan.amended += records

    def _restamp(self, file: FileEntry, companions: Sequence[str]) -> Stamp | None:
        try:
            return take_stamp(file, companions, self.volumes.holding(file.path))
        except OSError:
            return None  # Its job will say what is wrong.

    def _stamp(self, path: str) -> Stamp:
        stamp = self.plan.known[path][0].stamp
        assert stamp
        return stamp

    def _job(self, file: FileEntry, root: str, id: str | None) -> Job:
        name = id or file.path[len(root) :].lstrip(os.sep).replace(os.sep, "/")
        return Job(file, name, self.volumes.holding(file.path))

    def _fail(self, path: str, cause: str) -> None:
        self.plan.failures.append(Failure(Path(path), None, cause))


class _Donors:
    def __init__(self) -> None:
        self.companions: defaultdict[int, set[tuple[str, ...]]] = defaultdict(set)
        """By a file's size, the names of the companions that its digest may have to cover."""
        self._paths: defaultdict[str, dict[str, deque[str]]] = defaultdict(dict)  # By digest and name.

    def add(self, path: str, stamp: Stamp) -> None:
        self.companions[stamp.size].add(_companions(stamp))
        self._paths[stamp.digest].setdefault(Path(path).name, deque()).append(path)

    def take(self, path: str, stamp: Stamp) -> str | None:
        """A path that had this content. Of several copies, the first with the same name is chosen."""
        by_name = self._paths.get(stamp.digest)
        if not by_name:
            return None
        name = Path(path).name if Path(path).name in by_name else next(iter(by_name))
        old = by_name[name].popleft()
        if not by_name[name]:
            del by_name[name]
        return old


def model_id(name: str, member: str | None) -> str:
    """An id that can always be printed: bytes of a file's name that are not UTF-8 are escaped."""
    return (name if member is None else f"{name}/{member}").encode(errors="backslashreplace").decode()


def _companions(stamp: Stamp) -> tuple[str, ...]:
    return tuple(name for name, _, _ in stamp.companions)


def _inode(path: str) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _is_gone(path: str) -> bool:
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
