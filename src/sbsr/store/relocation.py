"""Where the models are after an index has been moved or copied, with them or without them."""

# Paths are strings here, as in records: pathlib is ten times slower.
# ruff: noqa: PTH112, PTH113, PTH118, PTH120, PTH202
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path

from sbsr.store.manifest import Root
from sbsr.store.records import Record, Records
from sbsr.store.stamps import Stamp, digest_of

WITNESSES = 16
"""How many files of a branch are compared with those in the new place. A majority of them decides."""
HASHED_BYTES = 32 * 2**20
"""Opening reads about this much of a branch at most. Larger files are told apart by their exact sizes."""


def is_under(path: str, folder: str) -> bool:
    """Whether the absolute, normalised `path` is `folder` or lies in it."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


class Relocation:
    """Maps the paths recorded while the index was at `old` to those that hold now that it is at `new`.

    A branch is a folder that leaves the way from the root to the index, such as `../models`, or the
    loose files of a folder on that way. It has moved with the index if most of its files are found at the
    same relative place with the same content. So a file that was deleted meanwhile follows its neighbours.
    """

    def __init__(self, old: str, new: str, records: Sequence[Records]) -> None:
        self._old, self._new, self._records = old, new, records
        self._branches: dict[str, str] = {}
        self._moved: dict[str, bool] = {}

    def __call__(self, path: str) -> str:
        return self._carried(path) if self._old != self._new and self._has_moved(self._branch(path)) else path

    def record(self, record: Record) -> Record:
        """The very same record if its file has stayed."""
        if not record.path or not record.stamp or (path := self(record.path)) == record.path:
            return record
        own_disk = record.stamp.volume and not is_under(self._old, record.stamp.volume)
        volume = self._carried(record.stamp.volume) if own_disk else ""
        return record._replace(path=path, stamp=record.stamp._replace(volume=volume))

    def root(self, root: Root) -> Root:
        """A root follows most of its files. One that has none follows the index if it can only be there."""
        if self._old == self._new or Path(root.path).drive != Path(self._old).drive:
            return root
        path = self._carried(root.path)
        files, moved = self._votes[root.path]
        if not (2 * moved > files if files else os.path.isdir(path) > os.path.isdir(root.path)):
            return root
        links = (self._carried(link) for link in root.links if Path(link).drive == Path(self._old).drive)
        return root._replace(path=path, links=tuple(link for link in links if os.path.realpath(link) == path))

    @cached_property
    def _votes(self) -> defaultdict[str, list[int]]:
        """For every folder, how many files lie under it, and how many of those have moved."""
        votes = defaultdict[str, list[int]](lambda: [0, 0])
        for branch, files in self._files.items():
            for folder, count in Counter(os.path.dirname(file[0]) for file in files).items():
                for above in (folder, *map(str, Path(folder).parents)):
                    votes[above][0] += count
                    votes[above][1] += count * self._has_moved(branch)
        return votes

    @cached_property
    def _files(self) -> dict[str, list[tuple[str, Records, int]]]:
        """By branch, each file with one of its rows."""
        places = {
            path: (records, row)
            for records in self._records
            for row, path in compress(enumerate(records.column("path")), records.live)
            if path
        }
        files = defaultdict(list)
        for path, place in places.items():
            files[self._branch(path)].append((path, *place))
        return files

    def _has_moved(self, branch: str) -> bool:
        if branch not in self._moved:
            files = self._files.get(branch, [])
            sample = files[:: -(-len(files) // WITNESSES) or 1]
            witnesses = [(path, stamp) for path, rows, row in sample if (stamp := rows.record(row).stamp)]
            same_drive = Path(branch).drive == Path(self._old).drive
            lead = 2 * self._count_carried(witnesses) - len(witnesses) if witnesses and same_drive else -1
            left_behind = any(os.path.lexists(path) for path, _ in witnesses)
            self._moved[branch] = lead > 0 or (lead == 0 and not left_behind)
        return self._moved[branch]

    def _count_carried(self, witnesses: list[tuple[str, Stamp]]) -> int:
        count, budget = 0, HASHED_BYTES
        for path, stamp in sorted(witnesses, key=lambda witness: witness[1].size):
            carried = self._carried(path)
            try:
                if os.path.isfile(carried) and os.path.getsize(carried) == stamp.size:
                    budget -= stamp.size + sum(companion[1] for companion in stamp.companions)
                    count += budget < 0 or digest_of(carried, stamp.companion_names) == stamp.digest
            except OSError:
                pass
        return count

    def _branch(self, path: str) -> str:
        folder = os.path.dirname(path)
        if folder not in self._branches:
            outside = [step for step in Path(path).parents if not is_under(self._old, str(step))]
            self._branches[folder] = str(outside[-1]) if outside else folder
        return self._branches[folder]

    def _carried(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._new, os.path.relpath(path, self._old)))
