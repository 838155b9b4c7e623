"""An index as one commit left it. A snapshot never changes, so any number of threads may read it."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

from sbsr.errors import DependencyError, StoreError
from sbsr.store.arrays import ArrayFile, damaged, intact, parsing
from sbsr.store.codec import Builder, Codec
from sbsr.store.manifest import MANIFEST, Root, parse_manifest, read_manifest
from sbsr.store.migration import migrate
from sbsr.store.problems import read_problems
from sbsr.store.records import Record, Records
from sbsr.store.relocation import Relocation
from sbsr.store.segment import Entry, Segment, find

CHECK_BUDGET = 128 * 2**20
"""The bytes of searched arrays that opening checks, smallest first. `verify` checks all."""


class Snapshot[C: Codec]:
    def __init__(
        self, folder: Path, name: str, content: bytes, build: Builder[C], previous: Snapshot[C] | None
    ) -> None:
        """Open the files that the manifest `content` names, sharing those that `previous` has open."""
        self.folder = folder
        self.name = name
        self.content = content
        self.build = build
        self.manifest = manifest = parse_manifest(folder, content)
        if previous and previous.manifest.assets != manifest.assets:
            previous = None  # Another index has taken its place.
        self.assets: ArrayFile = previous.assets if previous else ArrayFile(folder, manifest.assets)
        self.method: C = previous.method if previous else self._build_method()
        known = {segment.ref.data: segment for segment in previous.segments} if previous else {}
        self.segments: list[Segment] = []
        for ref in manifest.segments:
            segment = known.get(ref.data)
            if not segment or segment.ref != ref:
                data = segment.file if segment else ArrayFile(folder, ref.data)
                segment = Segment(self.method, data, Records(ArrayFile(folder, ref.records)))
            self.segments.append(segment)
        self.count = sum(segment.records.count for segment in self.segments)
        self.problems = ArrayFile(folder, manifest.problems) if manifest.problems else None
        self.relocate = Relocation(manifest.home, str(folder), [segment.records for segment in self.segments])
        files = [self.assets, *(file for each in self.segments for file in (each.file, each.records.file))]
        self._mappings = tuple(file.mapping for file in files)

    def intact(self) -> bool:
        """False once a file has been truncated, as by a copy over it. What was read since is not valid."""
        return intact(self._mappings)

    def roots(self) -> list[Root]:
        """As they are now, wherever the index has been moved."""
        return list(map(self.relocate.root, self.manifest.roots))

    def find(self, id: str) -> tuple[int, int] | None:
        """The number of the segment that holds a model, and its row there."""
        return find(self.segments, id)

    def model(self, id: str) -> tuple[Record, Entry] | None:
        if place := self.find(id):
            segment = self.segments[place[0]]
            return segment.records.record(place[1]), segment.entries([place[1]])[0]
        return None

    def records(self) -> Iterator[Record]:
        """The live records in order, with their paths as recorded."""
        for segment in self.segments:
            yield from compress(segment.records.decode(), segment.records.live)

    def check_within(self, budget: int) -> None:
        arrays = [(segment.file, name) for segment in self.segments for name in segment.searched]
        for file, name in sorted(arrays, key=lambda pair: pair[0].arrays[pair[1]].nbytes):
            budget -= file.arrays[name].nbytes
            if budget < 0:
                break
            file.check(name)

    def _build_method(self) -> C:
        manifest = self.manifest
        self.assets.check_all()
        with parsing(self.folder / MANIFEST):
            recipe, assets = migrate(manifest.version, manifest.method, manifest.recipe, self.assets.arrays)
        try:
            return self.build(manifest.method, recipe, assets)
        except StoreError as error:
            raise damaged(self.folder, error) from error
        except DependencyError as error:  # The index is sound, but its method is not installed.
            raise StoreError(f"{self.folder}: {error}") from error


def latest[C: Codec](
    folder: Path, build: Builder[C], previous: Snapshot[C] | None = None, name: str = MANIFEST
) -> Snapshot[C]:
    """The last commit: `previous` itself if there has been none since."""
    content = read_manifest(folder, name)
    previous = previous if previous and previous.intact() else None
    while not previous or content != previous.content:
        try:
            return Snapshot(folder, name, content, build, previous)
        except FileNotFoundError as error:
            stale = content
            content = read_manifest(folder, name)  # A writer may have just merged the file away.
            if content == stale:
                raise damaged(Path(error.filename), "this file is missing") from error
        except OSError as error:
            raise StoreError(f"{folder}: {error.strerror}; check that the index can be read") from error
    return previous


def verify(folder: Path, build: Builder[Codec]) -> None:
    """Read every byte and record of the last commit afresh. Raises StoreError at the first damage."""
    snapshot = latest(folder, build)
    for segment in snapshot.segments:
        segment.file.check_all()
        segment.records.file.check_all()
    read_problems(snapshot.problems)
    if len({record.id for record in snapshot.records()}) != snapshot.count:
        raise damaged(folder, "two models have the same id")
