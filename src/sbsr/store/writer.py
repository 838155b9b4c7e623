"""The one writer of an index: it stages changes, commits them, merges segments and frees space."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from sbsr.errors import StoreError
from sbsr.store.arrays import ArrayFile, overwritten, write_arrays
from sbsr.store.codec import Builder, Codec, same_method
from sbsr.store.disks import LOCK, disk_errors, locked
from sbsr.store.manifest import (
    DATA_FILE,
    DRAFT,
    FORMAT_VERSION,
    MANIFEST,
    SHADOW,
    Manifest,
    SegmentRef,
    new_file,
    parse_manifest,
    read_manifest,
    rename_manifest,
    write_manifest,
)
from sbsr.store.merging import plan_merges
from sbsr.store.problems import read_problems, write_problems
from sbsr.store.records import Record, Records
from sbsr.store.segment import Entry, Segment, find, write_records, write_segment
from sbsr.store.snapshot import Snapshot, latest

DESKTOP_FILE = r"(?i)\.DS_Store|\._.*|\.directory|\.localized|Thumbs\.db|desktop\.ini"
"""What file managers leave in a folder that its owner takes for empty."""


def create(folder: Path, method: Codec, revisions: dict[str, int]) -> None:
    """Make an empty index in a folder that is new, empty, or left by a `create` that was cut short."""
    json.dumps(dict(method.recipe))  # Fail before anything is written.
    with disk_errors(folder):
        _require_vacant(folder)
        made = list(takewhile(lambda each: not each.exists(), [folder, *folder.parents]))
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with locked(folder):
                _require_vacant(folder)
                with ExitStack() as undo:
                    undo.callback(_undo_creation, folder)
                    write_manifest(folder, _empty_manifest(folder, method, revisions))
                    undo.pop_all()
                _sweep(folder)
        except BaseException:
            for each in made:
                with suppress(OSError):  # It is not empty if someone else is creating an index there.
                    each.rmdir()
            raise


class Writer[C: Codec]:
    """Changes to an index, which readers see all at once after `commit`. Get one from `writing`."""

    def __init__(self, snapshot: Snapshot[C], hurried: Callable[[], bool] = lambda: False) -> None:
        """Once `hurried()` is true, merging is left to a later writer."""
        self.snapshot = snapshot
        self.roots = snapshot.roots()
        self.problems = read_problems(snapshot.problems)
        """By path. A commit stores any change to these or to `roots`."""
        self._stored_problems = dict(self.problems)
        self._hurried = hurried
        self._inherited = {ref.data for ref in snapshot.manifest.segments}
        self._segments = list(snapshot.segments)  # And then those that have been flushed.
        self._added: dict[str, tuple[Record, Entry]] = {}
        self._edits: defaultdict[int, dict[int, Record | None]] = defaultdict(dict)
        self._changed = False

    def put(self, record: Record, entry: Entry) -> None:
        """Append a model, in place of any that has its id. A segment's worth of them fits in memory."""
        self.delete(record.id)
        self._added[record.id] = record, entry

    def amend(self, record: Record) -> None:
        """Give the model that has this record's id a new path, stamp, tags or columns."""
        if record.id in self._added:
            self._added[record.id] = record, self._added[record.id][1]
        elif place := self._find(record.id):
            self._edits[place[0]][place[1]] = record

    def delete(self, id: str) -> None:
        self._added.pop(id, None)
        if place := self._find(id):
            self._edits[place[0]][place[1]] = None

    def record(self, id: str) -> Record | None:
        """As it will be after a commit."""
        if id in self._added:
            return self._added[id][0]
        if not (place := self._find(id)):
            return None
        return self._edits.get(place[0], {}).get(place[1]) or self._segments[place[0]].records.record(
            place[1]
        )

    def model(self, id: str) -> tuple[Record, Entry] | None:
        """As it will be after a commit."""
        if id in self._added:
            return self._added[id]
        record, place = self.record(id), self._find(id)
        return (record, self._segments[place[0]].entries([place[1]])[0]) if record and place else None

    @property
    def staged(self) -> int:
        """How many new models wait in memory."""
        return len(self._added)

    def flush(self) -> None:
        """Move the new models from memory to the disk. Readers see them only after `commit`."""
        folder, method = self.snapshot.folder, self.snapshot.method
        with disk_errors(folder):
            for run in _batches(list(self._added.values()), method.segment_rows):
                data, records = (ArrayFile(folder, ref) for ref in write_segment(folder, method, run))
                self._segments.append(Segment(method, data, Records(records)))
                for record, _ in run:
                    del self._added[record.id]

    def commit(self, *, last: bool = False, merge: bool = True) -> None:
        """Make the staged changes durable, then merge. The `last` commit joins this writer's segments."""
        self.flush()
        if (
            self._edits
            or len(self._segments) > len(self.snapshot.segments)
            or tuple(self.roots) != self.snapshot.manifest.roots
            or self.problems != self._stored_problems
        ):
            self._publish_edits()
        if merge and self._changed:
            with suppress(OSError):  # On a nearly full disk, merging can wait for a later commit.
                self._merge(last)

    def shadow(self, method: C, revisions: dict[str, int]) -> Writer[C]:
        """A writer of a second index in the same folder, which readers do not see until `promote`.

        It holds what an earlier shadow with the same method had committed.
        """
        folder, build = self.snapshot.folder, self.snapshot.build
        with suppress(StoreError):  # There is none, or it is of no use.
            earlier = latest(folder, build, name=SHADOW)
            if same_method(earlier.method, method) and earlier.manifest.revisions == revisions:
                return Writer(earlier, self._hurried)
        with disk_errors(folder):
            write_manifest(folder, _empty_manifest(folder, method, revisions), SHADOW)
            _sweep(folder)
        return Writer(latest(folder, build, name=SHADOW), self._hurried)

    def promote(self, shadow: Writer[C]) -> None:
        """Make the shadow the index, in one commit."""
        shadow.roots = self.roots
        shadow._publish_edits()  # Even with none: the index may have been moved since the shadow was made.
        shadow.commit(last=True)
        folder = self.snapshot.folder
        with disk_errors(folder):
            rename_manifest(folder, SHADOW, MANIFEST)
        self.problems = {}  # What failed before may not fail now.
        self._adopt(latest(folder, self.snapshot.build))

    def _find(self, id: str) -> tuple[int, int] | None:
        """As `Snapshot.find`, but as it will be once the flushed segments and the edits are committed."""
        start = 0
        while place := find(self._segments[start:] if start else self._segments, id):
            number, row = start + place[0], place[1]
            if self._edits.get(number, {}).get(row, True):
                return number, row
            start = number + 1
        return None

    def _publish_edits(self) -> None:
        with disk_errors(self.snapshot.folder):
            refs = [self._edited(each, self._edits.get(n, {})) for n, each in enumerate(self._segments)]
            self._publish([ref for ref in refs if ref])

    def _edited(self, segment: Segment, edits: dict[int, Record | None]) -> SegmentRef | None:
        """The segment with a new records file, or None if no model is left in it."""
        if not edits:
            return segment.ref
        arrays = segment.records.edited(edits)
        if not arrays["live"].any():
            return None
        return segment.ref._replace(records=write_records(self.snapshot.folder, arrays))

    def _merge(self, last: bool) -> None:
        refs = self.snapshot.manifest.segments
        runs = plan_merges(
            [int(segment.loads[segment.records.live].sum()) for segment in self.snapshot.segments],
            [int(segment.loads.sum()) for segment in self.snapshot.segments],
            self.snapshot.method.segment_rows,
            fresh=sum(ref.data not in self._inherited for ref in refs) if last else 0,
        )
        for run in reversed(runs):  # A commit for each, so that spare room for one segment is enough.
            refs = self.snapshot.manifest.segments
            if not (merged := self._joined(self.snapshot.segments[run.start : run.stop])):
                return
            if any(refs[number].data in self._inherited for number in run):
                self._inherited.add(merged.data)
            self._publish([*refs[: run.start], merged, *refs[run.stop :]])

    def _joined(self, segments: Sequence[Segment]) -> SegmentRef | None:
        models: list[tuple[Record, Entry]] = []
        for segment in segments:
            if self._hurried():
                return None
            records, rows = segment.records.decode(), np.flatnonzero(segment.records.live).tolist()
            models += zip([records[row] for row in rows], segment.entries(rows), strict=True)
        return write_segment(self.snapshot.folder, self.snapshot.method, models)

    def _publish(self, refs: Sequence[SegmentRef]) -> None:
        snapshot, manifest = self.snapshot, self.snapshot.manifest
        if manifest.version < FORMAT_VERSION:  # Store what the migration supplied.
            manifest = _empty_manifest(snapshot.folder, snapshot.method, manifest.revisions)
        if self.problems != self._stored_problems:
            manifest = replace(manifest, problems=write_problems(snapshot.folder, self.problems))
        manifest = replace(manifest, home=str(snapshot.folder), segments=tuple(refs), roots=tuple(self.roots))
        # What has been read from a truncated file is zeros, and a copy may have brought another manifest.
        if not snapshot.intact() or read_manifest(snapshot.folder, snapshot.name) != snapshot.content:
            raise overwritten(snapshot.folder)
        write_manifest(snapshot.folder, manifest, snapshot.name)
        self._adopt(latest(snapshot.folder, snapshot.build, snapshot, snapshot.name))
        self._changed = True
        _sweep(snapshot.folder)

    def _adopt(self, snapshot: Snapshot[C]) -> None:
        self.snapshot, self._segments = snapshot, list(snapshot.segments)
        self._stored_problems = dict(self.problems)
        self._edits.clear()

    def _settle(self) -> None:
        """If the index has been moved, record where it and its models are now."""
        snapshot = self.snapshot
        if snapshot.manifest.home != str(snapshot.folder):
            for record in snapshot.records():
                if (moved := snapshot.relocate.record(record)) is not record:
                    self.amend(moved)
            self.problems = {snapshot.relocate(path): each for path, each in self.problems.items()}
            self._publish_edits()


@contextmanager
def writing[C: Codec](
    folder: Path,
    build: Builder[C],
    previous: Snapshot[C] | None = None,
    hurried: Callable[[], bool] = lambda: False,
) -> Iterator[Writer[C]]:
    """Hold the lock, and commit on leaving without an error. Raises StoreError if someone else has it."""
    parse_manifest(folder, read_manifest(folder))  # Leave no lock in a folder that is not an index.
    with locked(folder):
        writer = Writer(latest(folder, build, previous), hurried)
        try:
            with disk_errors(folder):
                _sweep(folder)
                writer._settle()
            yield writer
            writer.commit(last=True)
        finally:
            with suppress(OSError, StoreError):
                _sweep(folder)


def _empty_manifest(folder: Path, method: Codec, revisions: dict[str, int]) -> Manifest:
    assets = write_arrays(new_file(folder, "assets"), method.assets)
    return Manifest(method.name, dict(method.recipe), assets, str(folder), revisions)


def _batches(models: list[tuple[Record, Entry]], limit: int) -> Iterator[list[tuple[Record, Entry]]]:
    """Runs of models that each fit in a segment."""
    start = load = 0
    for end, (_, entry) in enumerate(models):
        load += entry.load
        if load > limit and end > start:
            yield models[start:end]
            start, load = end, entry.load
    if models:
        yield models[start:]


def _require_vacant(folder: Path) -> None:
    if not folder.exists():
        return
    if (folder / MANIFEST).is_file() and read_manifest(folder).startswith(b"sbsr-index"):
        raise StoreError(f"{folder}: there is already an index here; open it, or choose another path")
    if not folder.is_dir() or not all(
        _is_left_by_creation(path) or re.fullmatch(DESKTOP_FILE, path.name) for path in folder.iterdir()
    ):
        raise StoreError(f"{folder}: this exists and is not an sbsr index; choose a new or empty folder")


def _is_left_by_creation(path: Path) -> bool:
    return path.name in (LOCK, DRAFT) or bool(path.suffix == ".assets" and re.fullmatch(DATA_FILE, path.name))


def _undo_creation(folder: Path) -> None:
    with suppress(OSError):
        (folder / MANIFEST).unlink(missing_ok=True)
        for path in filter(_is_left_by_creation, list(folder.iterdir())):
            with suppress(OSError):  # Windows keeps the lock's file until it is released.
                path.unlink()


def _sweep(folder: Path) -> None:
    """Delete the data files that no manifest on disk names. Readers keep what they have mapped."""
    used = {ref.name for ref in parse_manifest(folder, read_manifest(folder)).files}
    with suppress(StoreError):  # No rebuild is under way.
        used |= {ref.name for ref in parse_manifest(folder, read_manifest(folder, SHADOW)).files}
    for path in folder.iterdir():
        if path.name not in used and (path.name == DRAFT or re.fullmatch(DATA_FILE, path.name)):
            with suppress(OSError):  # Windows and shares refuse while it is mapped. A later sweep gets it.
                path.unlink()
