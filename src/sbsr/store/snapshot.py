"""An index as one commit left it. A snapshot never changes, so any number of threads may read it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

from sbsr.errors import StoreError
from sbsr.methods import METHODS, method_class
from sbsr.methods.contract import Method
from sbsr.store.arrays import ArrayFile, damaged, parsing
from sbsr.store.manifest import MANIFEST, parse_manifest, read_manifest
from sbsr.store.records import Record, Records
from sbsr.store.relocation import Relocation
from sbsr.store.segment import Segment

CHECK_BUDGET = 128 * 2**20
"""The bytes of searched arrays that opening checks, smallest first. `verify` checks all."""


class Snapshot:
    def __init__(self, folder: Path, content: bytes, previous: Snapshot | None = None) -> None:
        """Open the files that the manifest `content` names, sharing those that `previous` has open."""
        self.folder = folder
        self.content = content
        self.manifest = manifest = parse_manifest(folder, content)
        if previous and previous.manifest.assets != manifest.assets:
            previous = None  # Another index has taken its place.
        self.method: Method[Any] = previous.method if previous else self._build_method()
        known = {segment.ref.data: segment for segment in previous.segments} if previous else {}
        self.segments: list[Segment] = []
        for ref in manifest.segments:
            segment = known.get(ref.data)
            if not segment or segment.ref != ref:
                data = segment.data if segment else ArrayFile(folder, ref.data, mapped=True)
                segment = Segment(self.method, data, Records(ArrayFile(folder, ref.records, mapped=False)))
            self.segments.append(segment)
        self.count = sum(segment.records.count for segment in self.segments)
        self.relocate = Relocation(manifest.home, str(folder), partial(_live_paths, self.segments))

    def find(self, id: str) -> tuple[int, int] | None:
        """The number of the segment that holds a model, and its row there."""
        for number, segment in enumerate(self.segments):
            row = segment.records.row_of.get(id)
            if row is not None:
                return number, row
        return None

    def records(self) -> Iterator[Record]:
        """The live records in order, with their paths as recorded."""
        for segment in self.segments:
            yield from compress(segment.records.decode(), segment.records.live)

    def check_within(self, budget: int) -> None:
        arrays = [(segment.data, name) for segment in self.segments for name in segment.searched]
        for file, name in sorted(arrays, key=lambda pair: pair[0].arrays[pair[1]].nbytes):
            budget -= file.arrays[name].nbytes
            if budget < 0:
                break
            file.check(name)

    def _build_method(self) -> Method[Any]:
        name = self.manifest.method
        if name not in METHODS:
            raise StoreError(f"{self.folder}: this sbsr does not have the method {name!r}; upgrade sbsr")
        assets = ArrayFile(self.folder, self.manifest.assets, mapped=True)
        assets.check_all()
        build = method_class(name)
        with parsing(self.folder / MANIFEST):
            try:
                return build(self.manifest.recipe, assets.arrays)
            except StoreError as error:
                raise damaged(self.folder, error) from error


def latest(folder: Path, previous: Snapshot | None = None) -> Snapshot:
    """The last commit: `previous` itself if there has been none since."""
    content = read_manifest(folder)
    while not previous or content != previous.content:
        try:
            return Snapshot(folder, content, previous)
        except FileNotFoundError as error:
            stale, content = content, read_manifest(folder)  # A writer may have just merged the file away.
            if content == stale:
                raise damaged(Path(error.filename), "this file is missing") from error
        except OSError as error:
            raise StoreError(f"{folder}: {error.strerror}; check that the index can be read") from error
    return previous


def verify(folder: Path) -> None:
    """Read every byte and record of the last commit afresh. Raises StoreError at the first damage."""
    snapshot = latest(folder)
    for segment in snapshot.segments:
        segment.data.check_all()
    if len({record.id for record in snapshot.records()}) != snapshot.count:
        raise damaged(folder, "two models have the same id")


def _live_paths(segments: list[Segment]) -> Iterator[str]:
    for segment in segments:
        yield from filter(None, compress(segment.records.column("path"), segment.records.live))
