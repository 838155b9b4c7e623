"""Immutable files of named arrays behind a checked header. docs/format.md gives the layout."""

import json
import math
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from sbsr.errors import Error, StoreError
from sbsr.store.disks import sync_file

if sys.platform == "win32":  # It lets nobody truncate a mapped file, and has no low limit on handles.
    import mmap

    def MappedFile(descriptor: int, size: int) -> mmap.mmap:
        return mmap.mmap(descriptor, size, access=mmap.ACCESS_READ)

    def intact(files: tuple[mmap.mmap, ...]) -> bool:
        return True

else:
    from sbsr._native.mapping import MappedFile
    from sbsr._native.mapping import intact as intact

ALIGNMENT = 64
DTYPES = frozenset("|b1 |i1 |u1 <i2 <u2 <i4 <u4 <i8 <u8 <f2 <f4 <f8".split())  # noqa: SIM905
checksum = xxh3_64_hexdigest


class FileRef(NamedTuple):
    """How the manifest names a file. The header that it vouches for vouches for each array."""

    name: str
    size: int
    header_size: int
    header_checksum: str


def damaged(path: Path, cause: object) -> StoreError:
    return StoreError(f"{path}: the index is damaged ({cause}); delete it and index the models again")


def overwritten(folder: Path) -> StoreError:
    return StoreError(f"{folder}: the index was overwritten while it was in use; try again once it is whole")


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Report values of the wrong type or size, which can only have come from `path`, as damage."""
    try:
        yield
    except Error:
        raise
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise damaged(path, f"{type(error).__name__}: {error}") from error


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> FileRef:
    """Write a new file and force it to the disk."""
    entries = {}
    with path.open("xb") as file:
        for name, array in arrays.items():
            if array.dtype.str not in DTYPES:
                raise TypeError(f"array {name!r} has type {array.dtype.str}, which an index cannot hold")
            content = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
            entries[name] = [array.dtype.str, array.shape, file.tell(), checksum(content)]
            file.write(content)
            file.write(bytes(-len(content) % ALIGNMENT))
        header = json.dumps(entries).encode()
        file.write(header)
        file.flush()
        sync_file(file.fileno())
        return FileRef(path.name, file.tell(), len(header), checksum(header))


class ArrayFile:
    """Read-only arrays over one mapped file. Each lies inside it; `check` compares one with its checksum."""

    def __init__(self, folder: Path, ref: FileRef) -> None:
        self.ref = ref
        self.path = folder / ref.name
        self.arrays: dict[str, NDArray[Any]] = {}
        self._checksums: dict[str, str] = {}
        self._checked: set[str] = set()
        with parsing(self.path):
            with self.path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                if size != ref.size or not size:
                    raise damaged(self.path, f"it has {size} bytes, not {ref.size}")
                self.mapping = MappedFile(file.fileno(), size)
            content = np.frombuffer(memoryview(self.mapping), np.uint8)
            body, header = content[: -ref.header_size], content[-ref.header_size :].tobytes()
            if checksum(header) != ref.header_checksum:
                raise damaged(self.path, "its header fails its checksum")
            for name, (dtype, shape, offset, self._checksums[name]) in json.loads(header).items():
                if dtype not in DTYPES or offset % ALIGNMENT or min([offset, *map(int.__index__, shape)]) < 0:
                    raise damaged(self.path, f"array {name!r} has an impossible type, shape or place")
                self.arrays[name] = np.frombuffer(body, dtype, math.prod(shape), offset).reshape(shape)

    def check(self, name: str) -> None:
        """Raise StoreError if an array is not as it was written. Each is read only the first time."""
        if name not in self._checked:
            if checksum(self.arrays[name].reshape(-1).view(np.uint8).data) != self._checksums[name]:
                raise damaged(self.path, f"array {name!r} fails its checksum")
            self._checked.add(name)

    def check_all(self) -> None:
        for name in self.arrays:
            self.check(name)
