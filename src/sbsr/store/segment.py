"""A batch of models: a method's arrays and the thumbnails in one file, and the records in another."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import StoreError
from sbsr.store.arrays import ArrayFile, FileRef, damaged, parsing, write_arrays
from sbsr.store.codec import Arrays, Codec
from sbsr.store.manifest import SegmentRef, new_file
from sbsr.store.records import Blobs, Record, Records, pack_blobs, pack_records

METHOD_PREFIX = "method."
COUNTS = "signature_counts"
"""How many signatures each model has. A segment in which each has one leaves it out."""


class Entry(NamedTuple):
    """What a segment holds of one model."""

    signatures: tuple[Arrays, ...]
    """One for each way to read the model, the likeliest first. None if it waits to be described."""
    thumbnail: bytes

    @property
    def load(self) -> int:
        """Its share of a segment's `segment_rows`."""
        return max(1, len(self.signatures))


class Segment:
    def __init__(self, method: Codec, file: ArrayFile, records: Records) -> None:
        self.ref = SegmentRef(file.ref, records.file.ref)
        self.file = file
        self.records = records
        self.searched = [name for name in file.arrays if name.startswith(METHOD_PREFIX)]
        """The names of the arrays that a search reads."""
        self._method = method
        with parsing(file.path):
            self._thumbnails = Blobs(file, "thumbnails", records.rows)
        if COUNTS in file.arrays:
            file.check(COUNTS)
        self.counts: NDArray[np.uint8] = file.arrays.get(COUNTS, np.ones(records.rows, np.uint8))
        """The number of signatures of each row. The method's rows are those signatures, in order."""
        if self.counts.dtype != np.uint8 or self.counts.shape != (records.rows,):
            raise damaged(file.path, f"array {COUNTS!r} does not fit its {records.rows} rows")
        arrays = {name.removeprefix(METHOD_PREFIX): file.arrays[name] for name in self.searched}
        try:
            self.data: Any = method.load(arrays, total) if (total := int(self.counts.sum())) else None
            """The method's arrays as it loaded them."""
        except StoreError as error:
            raise damaged(file.path, error) from error

    @property
    def loads(self) -> NDArray[np.uint8]:
        """`Entry.load` of each row."""
        return np.maximum(self.counts, 1)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """The number of each row's first signature."""
        starts: NDArray[np.int64] = self.counts.cumsum(dtype=np.int64) - self.counts
        return starts

    def thumbnail(self, row: int) -> bytes:
        self.file.check("thumbnails.bounds")
        self.file.check("thumbnails")
        return self._thumbnails[row]

    def signatures(self, rows: Sequence[int]) -> list[tuple[Arrays, ...]]:
        counts = [self.counts.item(row) for row in rows]
        wanted = [
            self.starts.item(row) + n for row, count in zip(rows, counts, strict=True) for n in range(count)
        ]
        unpacked = iter(self._method.unpack(self.data, wanted) if wanted else ())
        return [tuple(islice(unpacked, count)) for count in counts]

    def entries(self, rows: Sequence[int]) -> list[Entry]:
        """What was stored in those rows, checked so that damage is never copied under a new checksum."""
        self.file.check_all()
        return list(map(Entry, self.signatures(rows), map(self.thumbnail, rows), strict=True))


def find(segments: Sequence[Segment], id: str) -> tuple[int, int] | None:
    """The number of the segment that holds a model, and its row there."""
    for number, segment in enumerate(segments):
        row = segment.records.row_of.get(id)
        if row is not None:
            return number, row
    return None


def write_records(folder: Path, arrays: Arrays) -> FileRef:
    return write_arrays(new_file(folder, "records"), arrays)


def write_segment(folder: Path, method: Codec, models: Sequence[tuple[Record, Entry]]) -> SegmentRef:
    records, entries = zip(*models, strict=True)
    signatures = [signature for entry in entries for signature in entry.signatures]
    packed = method.pack(signatures) if signatures else {}
    arrays = {METHOD_PREFIX + name: array for name, array in packed.items()}
    arrays |= pack_blobs("thumbnails", [entry.thumbnail for entry in entries])
    counts = np.array([len(entry.signatures) for entry in entries], np.uint8)
    if (counts != 1).any():
        arrays[COUNTS] = counts
    file = write_arrays(new_file(folder, "segment"), arrays)
    return SegmentRef(file, write_records(folder, pack_records(records)))
