"""A batch of models: a method's arrays and the thumbnails in one file, and the records in another."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import StoreError
from sbsr.methods.contract import Description, Method, Shelf
from sbsr.store.arrays import ArrayFile, FileRef, damaged, parsing, write_arrays
from sbsr.store.manifest import SegmentRef, new_file
from sbsr.store.records import Blobs, Record, Records, pack_blobs, pack_records

METHOD_PREFIX = "method."


class Segment:
    def __init__(self, method: Method[Any], data: ArrayFile, records: Records) -> None:
        self.ref = SegmentRef(data.ref, records.file.ref)
        self.data = data
        self.records = records
        self.searched = [name for name in data.arrays if name.startswith(METHOD_PREFIX)]
        """The names of the arrays that a search reads."""
        self._method = method
        with parsing(data.path):
            self._thumbnails = Blobs(data, "thumbnails", records.rows)
            arrays = {name.removeprefix(METHOD_PREFIX): data.arrays[name] for name in self.searched}
            try:
                self.shelf = Shelf(method.load(arrays, records.rows), records.live, records.live)
            except StoreError as error:
                raise damaged(data.path, error) from error

    def thumbnail(self, row: int) -> bytes:
        self.data.check("thumbnails.bounds")
        self.data.check("thumbnails")
        return self._thumbnails[row]

    def descriptions(self, rows: Sequence[int]) -> list[Description]:
        """What was stored in those rows, checked so that damage is never copied under a new checksum."""
        self.data.check_all()
        signatures = self._method.unpack(self.shelf.table, rows)
        return list(map(Description, signatures, map(self.thumbnail, rows)))


def write_records(folder: Path, records: Sequence[Record], live: NDArray[np.bool_]) -> FileRef:
    return write_arrays(new_file(folder, "records"), pack_records(records, live))


def write_segment(
    folder: Path, method: Method[Any], models: Sequence[tuple[Record, Description]]
) -> SegmentRef:
    records, descriptions = zip(*models, strict=True)
    signatures, thumbnails = zip(*descriptions, strict=True)
    arrays = {METHOD_PREFIX + name: array for name, array in method.pack(signatures).items()}
    data = write_arrays(new_file(folder, "segment"), arrays | pack_blobs("thumbnails", thumbnails))
    return SegmentRef(data, write_records(folder, records, np.ones(len(records), bool)))
