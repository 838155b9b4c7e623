"""The one writer of an index: it stages changes, commits them, merges segments and frees space."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Generic

import numpy as np
from filelock import FileLock, Timeout

from sbsr.errors import StoreError
from sbsr.store.arrays import write_arrays
from sbsr.store.codec import Builder, C, Codec, same_method
from sbsr.store.manifest import (
    DATA_FILE,
    DRAFT,
    FORMAT_VERSION,
    LOCK,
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
from sbsr.store.records import Record
from sbsr.store.segment import Entry, Segment, write_records, write_segment
from sbsr.store.snapshot import Snapshot, latest


def create(folder: Path, method: Codec, revisions: dict[str, int]) -> None:
    """Make an empty index in a folder that is new, empty, or left by a `create` that was cut short."""
    json.dumps(dict(method.recipe))  # Fail before anything is written.
    with _disk_errors(folder):
        _require_vacant(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            _require_vacant(folder)
            write_manifest(folder, _empty_manifest(folder, method, revisions))
            _sweep(folder)


class Writer(Generic[C]):
    """Changes to an index, which readers see all at once after `commit`. Get one from `writing`."""

    def __init__(self, snapshot: Snapshot[C]) -> None:
        self.snapshot = snapshot
        self._inherited = {ref.data for ref in snapshot.manifest.segments}
        self._added: dict[str, tuple[Record, Entry]] = {}
        self._edits: defaultdict[int, dict[int, Record | None]] = defaultdict(dict)

    def put(self, record: Record, entry: Entry) -> None:
        """Append a model, in place of any that has its id. A segment's worth of them fits in memory."""
        self.delete(record.id)
        self._added[record.id] = record, entry

    def amend(self, record: Record) -> None:
        """Give the committed model that has this record's id a new path, stamp, tags or columns."""
        self._edit(record.id, record)

    def delete(self, id: str) -> None:
        self._added.pop(id, None)
        self._edit(id, None)

    @property
    def staged(self) -> int:
        """How many new models wait in memory."""
        return len(self._added)

    def commit(self, *, last: bool = False) -> None:
        """Make the staged changes durable, then merge. The `last` commit joins this writer's segments."""
        added, edits = list(self._added.values()), self._edits
        self._added, self._edits = {}, defaultdict(dict)
        folder, method = self.snapshot.folder, self.snapshot.method
        if added or edits:
            with _disk_errors(folder):
                refs = [self._edited(old, edits[number]) for number, old in enumerate(self.snapshot.segments)]
                refs += [write_segment(folder, method, run) for run in _batches(added, method.segment_rows)]
                self._publish([ref for ref in refs if ref])
        with suppress(OSError):  # On a nearly full disk, merging can wait for a later commit.
            self._merge(last)

    def shadow(self, method: C, revisions: dict[str, int]) -> "Writer[C]":
        """A writer of a second index in the same folder, which readers do not see until `promote`.

        It holds what an earlier shadow with the same method had committed.
        """
        folder, build = self.snapshot.folder, self.snapshot.build
        with suppress(StoreError):  # There is none, or it is of no use.
            earlier = latest(folder, build, name=SHADOW)
            if same_method(earlier.method, method) and earlier.manifest.revisions == revisions:
                return Writer(earlier)
        with _disk_errors(folder):
            write_manifest(folder, _empty_manifest(folder, method, revisions), SHADOW)
            _sweep(folder)
        return Writer(latest(folder, build, name=SHADOW))

    def promote(self, shadow: "Writer[C]") -> None:
        """Make the shadow the index, in one commit."""
        shadow.commit(last=True)
        folder = self.snapshot.folder
        with _disk_errors(folder):
            rename_manifest(folder, SHADOW, MANIFEST)
        self.snapshot = latest(folder, self.snapshot.build)

    def _edit(self, id: str, record: Record | None) -> None:
        if place := self.snapshot.find(id):
            self._edits[place[0]][place[1]] = record

    def _edited(self, segment: Segment, edits: dict[int, Record | None]) -> SegmentRef | None:
        """The segment with a new records file, or None if no model is left in it."""
        if not edits:
            return segment.ref
        records, live = segment.records.decode(), segment.records.live.copy()
        for row, record in edits.items():
            records[row], live[row] = record or Record(""), record is not None
        if not live.any():
            return None
        return segment.ref._replace(records=write_records(self.snapshot.folder, records, live))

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
            merged = self._joined(self.snapshot.segments[run.start : run.stop])
            if any(refs[number].data in self._inherited for number in run):
                self._inherited.add(merged.data)
            self._publish([*refs[: run.start], merged, *refs[run.stop :]])

    def _joined(self, segments: Sequence[Segment]) -> SegmentRef:
        models: list[tuple[Record, Entry]] = []
        for segment in segments:
            records, rows = segment.records.decode(), np.flatnonzero(segment.records.live).tolist()
            models += zip([records[row] for row in rows], segment.entries(rows), strict=True)
        return write_segment(self.snapshot.folder, self.snapshot.method, models)

    def _publish(self, refs: Sequence[SegmentRef]) -> None:
        snapshot, manifest = self.snapshot, self.snapshot.manifest
        if manifest.version < FORMAT_VERSION:  # Store what the migration supplied.
            manifest = _empty_manifest(snapshot.folder, snapshot.method, manifest.revisions)
        manifest = replace(manifest, home=str(snapshot.folder), segments=tuple(refs))
        write_manifest(snapshot.folder, manifest, snapshot.name)
        self.snapshot = latest(snapshot.folder, snapshot.build, snapshot, snapshot.name)
        _sweep(snapshot.folder)

    def _settle(self) -> None:
        """If the index has been moved, record where it and its models are now."""
        snapshot = self.snapshot
        if snapshot.manifest.home == str(snapshot.folder):
            return
        refs = []
        for segment in snapshot.segments:
            edits: dict[int, Record | None] = {
                row: record._replace(path=path)
                for row, record in enumerate(segment.records.decode())
                if record.path and (path := snapshot.relocate(record.path)) != record.path
            }
            refs.append(self._edited(segment, edits))
        self._publish([ref for ref in refs if ref])


@contextmanager
def writing(folder: Path, build: Builder[C], previous: Snapshot[C] | None = None) -> Iterator[Writer[C]]:
    """Hold the lock, and commit on leaving without an error. Raises StoreError if someone else has it."""
    parse_manifest(folder, read_manifest(folder))  # Leave no lock in a folder that is not an index.
    with _locked(folder):
        writer = Writer(latest(folder, build, previous))
        try:
            with _disk_errors(folder):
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


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The operating system's lock, which it releases when its holder dies."""
    lock = FileLock(folder / LOCK, timeout=0)
    with _disk_errors(folder):
        try:
            lock.acquire()
        except Timeout as error:
            raise StoreError(
                f"{folder}: another writer is changing this index; wait for it to end"
            ) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"{folder}: cannot write the index ({error.strerror}); what was committed is safe,"
            " so free some space or allow writing, and run again"
        ) from error


def _require_vacant(folder: Path) -> None:
    if not folder.exists():
        return
    if (folder / MANIFEST).is_file() and read_manifest(folder).startswith(b"sbsr-index"):
        raise StoreError(f"{folder}: there is already an index here; open it, or choose another path")
    if not folder.is_dir() or not all(
        path.name in (LOCK, DRAFT) or (path.suffix == ".assets" and re.fullmatch(DATA_FILE, path.name))
        for path in folder.iterdir()
    ):
        raise StoreError(f"{folder}: this exists and is not an sbsr index; choose a new or empty folder")


def _sweep(folder: Path) -> None:
    """Delete the data files that no manifest on disk names. Readers keep what they have mapped."""
    used = {ref.name for ref in parse_manifest(folder, read_manifest(folder)).files}
    with suppress(StoreError):  # No rebuild is under way.
        used |= {ref.name for ref in parse_manifest(folder, read_manifest(folder, SHADOW)).files}
    for path in folder.iterdir():
        if path.name not in used and (path.name == DRAFT or re.fullmatch(DATA_FILE, path.name)):
            with suppress(PermissionError):  # Windows, while it is mapped. A later sweep gets it.
                path.unlink()
