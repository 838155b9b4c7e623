"""The files that an index holds models of, by path. A record is decoded only when it is asked for."""

import os
from bisect import bisect_left
from collections.abc import Collection, Iterator, KeysView, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from sbsr.store.records import UNSETTLED, Record, Records
from sbsr.store.segment import Segment
from sbsr.store.stamps import Stamp


def has_facts(record: Record) -> bool:
    return "triangles" in record.columns


def absent_members(records: Sequence[Record]) -> set[str]:
    """Of the file that these are all the records of."""
    return {member for record in records if record.stamp for member in record.stamp.absent}


class Inventory:
    def __init__(self, segments: Sequence[Segment]) -> None:
        self.amended: dict[str, Record] = {}
        """By id, the records that `replace` has changed."""
        self._tables = [segment.records for segment in segments]
        self._stride = max((table.rows for table in self._tables), default=1)
        self._last: dict[str, int] = {}  # A place is a table's number times the stride, plus a row.
        self._earlier: dict[str, list[int]] = {}  # Few files hold several models.
        self._decoded: dict[str, list[Record]] = {}
        self._states: list[tuple[list[str], list[list[int]]]] = []
        self.settled: dict[tuple[Any, ...], int] = {}
        """A file that is one of these, as a `FileEntry`, needs no work if its root has that many slashes."""
        doubtful = {path for number, table in enumerate(self._tables) for path in self._list(number, table)}
        self.unsettle(doubtful)

    def __contains__(self, path: str) -> bool:
        return path in self._last

    @property
    def paths(self) -> KeysView[str]:
        return self._last.keys()

    def count(self, paths: Collection[str]) -> int:
        """The models of these files."""
        return len(paths) + sum(len(places) for path, places in self._earlier.items() if path in paths)

    def under(self, folder: str) -> list[str]:
        """The paths as they were before any `replace`."""
        prefix = folder.rstrip(os.sep) + os.sep
        after = prefix[:-1] + chr(ord(os.sep) + 1)
        return self._sorted[bisect_left(self._sorted, prefix) : bisect_left(self._sorted, after)]

    def with_size(self, sizes: Collection[int]) -> list[str]:
        found = (
            path
            for paths, states in (self._states if sizes else ())
            for path, size in zip(paths, states[0], strict=True)
            if size in sizes
        )
        return [path for path in dict.fromkeys(found) if path in self]

    @cached_property
    def inodes(self) -> set[tuple[int, int]]:
        """Each file's size and inode."""
        return set(chain.from_iterable(zip(states[0], states[3], strict=True) for _, states in self._states))

    def records(self, path: str) -> list[Record]:
        """In the order in which they were stored."""
        if path not in self._decoded and path in self:
            places = (divmod(at, self._stride) for at in [*self._earlier.get(path, ()), self._last[path]])
            self._decoded[path] = [self._tables[number].record(row) for number, row in places]
        return self._decoded.get(path, [])

    def stamp(self, path: str) -> Stamp:
        """The latest. Only an archive whose scan was interrupted has others."""
        stamp = self.records(path)[-1].stamp
        assert stamp
        return stamp

    def replace(self, path: str, records: list[Record]) -> None:
        """Change a file's records, which may give it another path."""
        for old, new in zip(self.records(path), records, strict=True):
            if old[:-1] != new[:-1]:  # The columns stay as they are, and are slow to compare.
                self.amended[new.id] = new
        moved_to = records[0].path
        assert moved_to
        del self._decoded[path]
        self._decoded[moved_to] = records
        self._last[moved_to] = self._last.pop(path)
        if path in self._earlier:
            self._earlier[moved_to] = self._earlier.pop(path)

    def unsettle(self, paths: Collection[str]) -> None:
        if paths:
            for file in [file for file in self.settled if file[0] in paths]:
                del self.settled[file]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted({path: None for paths, _ in self._states for path in paths})

    def _list(self, number: int, table: Records) -> Iterator[str]:
        """Take in one segment's files, and yield those that need a closer look even if unchanged."""
        all_paths, depths, all_states = table.column("path"), table.column("depth"), table.states()
        rows = [row for row in np.flatnonzero(table.live).tolist() if all_paths[row]]
        paths, states = [all_paths[row] for row in rows], all_states[rows].T.tolist()
        self._states.append((paths, states))
        start, last, settled = number * self._stride, self._last, self.settled
        for row, file in zip(rows, zip(paths, *states, strict=True), strict=True):
            path, depth = file[0], depths[row]
            level = path.count(os.sep) - depth if depth else -1
            if path in last:
                self._earlier.setdefault(path, []).append(last[path])
                if settled.get(file) != level:
                    yield path
            last[path], settled[file] = start + row, level
        measured = table.file.arrays.get("known.triangles", np.zeros(table.rows)) != 0
        doubtful = (all_states[rows, 2] == UNSETTLED) | ~measured[rows]
        yield from (paths[index] for index in np.flatnonzero(doubtful))
