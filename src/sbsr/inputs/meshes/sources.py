"""Where a reader's bytes come from. No source can name anything outside its own folder or archive."""

import io
import stat
from abc import ABC, abstractmethod
from pathlib import Path, PureWindowsPath
from typing import IO

from sbsr.errors import MeshError
from sbsr.inputs.meshes.limits import check_file_size
from sbsr.inputs.meshes.suffixes import format_suffix


class Source(ABC):
    """A file's bytes. `label` names it in messages."""

    label: str

    @property
    def suffix(self) -> str:
        """That of its format, under any compression."""
        return format_suffix(self.label)

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    @abstractmethod
    def size_on_disk(self) -> float: ...

    @abstractmethod
    def sibling(self, relative: str) -> Source:
        """The file that this one refers to by a relative path."""

    @abstractmethod
    def seekable(self) -> IO[bytes]:
        """Open it for random access."""

    @abstractmethod
    def _stream(self) -> IO[bytes]: ...

    def open(self) -> IO[bytes]:
        """Open it to be read from start to end."""
        check_file_size(self.size)
        return self._stream()

    def read(self, count: int | None = None) -> bytes:
        with self.open() as stream:
            return stream.read(self.size if count is None else count)


class DiskFile(Source):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.label = str(path)

    @property
    def size(self) -> int:
        status = self.path.stat()
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
            raise MeshError("is not a regular file; name a mesh file")
        return status.st_size

    @property
    def size_on_disk(self) -> float:
        return self.size

    def sibling(self, relative: str) -> DiskFile:
        folder = (self.path.resolve() if self.path.is_symlink() else self.path).parent
        target = folder / relative
        # The anchor is checked first because on Windows even resolving //host/share contacts the host.
        if PureWindowsPath(relative).anchor or not target.resolve().is_relative_to(folder.resolve()):
            raise MeshError(f"refers to {relative!r}, outside its folder; export it as one file")
        return DiskFile(target)

    def seekable(self) -> IO[bytes]:
        return self.path.open("rb")

    def _stream(self) -> IO[bytes]:
        return self.seekable()


class MemoryFile(Source):
    """Bytes in memory: the caller's own, or the content of a `packed` file."""

    def __init__(self, data: bytes, label: str, suffix: str = "", packed: Source | None = None) -> None:
        self.label = label
        self._data = data
        self._suffix = suffix or format_suffix(label)
        self._packed = packed

    @property
    def suffix(self) -> str:
        return self._suffix

    @property
    def size(self) -> int:
        return len(self._data)

    @property
    def size_on_disk(self) -> float:
        return self._packed.size_on_disk if self._packed else self.size

    def sibling(self, relative: str) -> Source:
        if self._packed is None:
            raise MeshError(f"refers to another file, {relative!r}; give its path, or export it as one file")
        return self._packed.sibling(relative)

    def seekable(self) -> IO[bytes]:
        return io.BytesIO(self._data)

    def _stream(self) -> IO[bytes]:
        return self.seekable()
