"""Where a reader's bytes come from: a file on disk or in a zip. Neither can name anything outside itself."""

import io
import posixpath
import stat
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import IO

from sbsr.errors import MeshError
from sbsr.inputs.meshes import limits
from sbsr.inputs.meshes.geometry import damaged

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800


class Source(ABC):
    """A file's bytes. `label` names it in messages."""

    label: str

    @property
    def suffix(self) -> str:
        return "." + self.label.rpartition(".")[2].lower()

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    @abstractmethod
    def size_on_disk(self) -> float: ...

    @abstractmethod
    def sibling(self, relative: str) -> "Source":
        """The file that this one refers to by a relative path."""

    @abstractmethod
    def seekable(self) -> IO[bytes]:
        """Open it for random access."""

    @abstractmethod
    def _stream(self) -> IO[bytes]: ...

    def open(self) -> IO[bytes]:
        """Open it to be read from start to end."""
        if self.size > limits.MAX_FILE_BYTES:
            raise MeshError(
                f"is {self.size / 2**30:.1f} GiB, over the limit of {limits.MAX_FILE_BYTES >> 30} GiB; "
                "decimate it or save it in a binary format"
            )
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

    def sibling(self, relative: str) -> "DiskFile":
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


class ZipMember(Source):
    def __init__(self, archive: "Archive", name: str, info: zipfile.ZipInfo) -> None:
        self.name = name
        self.label = f"{archive.source.label}/{name}"
        self._archive = archive
        self._info = info

    @property
    def size(self) -> int:
        return self._info.file_size

    @property
    def size_on_disk(self) -> float:
        return self._info.compress_size / self._archive.outer_expansion

    def sibling(self, relative: str) -> "ZipMember":
        return self._archive.member(posixpath.join(posixpath.dirname(self.name), relative))

    def seekable(self) -> IO[bytes]:
        return io.BytesIO(self.read())

    def _stream(self) -> IO[bytes]:
        if self._info.flag_bits & _ENCRYPTED:
            raise MeshError("needs a password; unpack the zip")
        # zipfile stops inflating at the declared size, but puts no bound on bzip2 and LZMA.
        if self._info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise MeshError("is compressed by a method other than deflate; unpack the zip")
        if _is_bomb(self.size, self.size_on_disk):
            raise _bomb_error(self.size)
        return self._archive.file.open(self._info)


class Archive:
    """An open zip. `members` holds its files by name, with forward slashes."""

    def __init__(self, source: Source, file: zipfile.ZipFile) -> None:
        self.source = source
        self.file = file
        self.outer_expansion = source.size / source.size_on_disk
        named = {_member_name(info): info for info in file.infolist() if not info.is_dir()}
        self.members = {name: ZipMember(self, name, info) for name, info in named.items()}
        self._folded = {name.casefold(): member for name, member in self.members.items()}
        # A member that is too large by itself fails alone, when it is opened.
        total = sum(m.size for m in self.members.values() if not _is_bomb(m.size, m.size_on_disk))
        if _is_bomb(total, source.size_on_disk):
            raise _bomb_error(total)

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._folded

    def member(self, name: str) -> ZipMember:
        """Look a name up, ignoring its case if need be, as 3MF and Windows do."""
        name = posixpath.normpath(name)
        if name not in self:
            raise damaged(f"refers to {name!r}, which is not in the archive")
        return self.members.get(name) or self._folded[name.casefold()]


@contextmanager
def open_archive(source: Source) -> Iterator[Archive]:
    with source.seekable() as stream, zipfile.ZipFile(stream) as file:
        yield Archive(source, file)


def _member_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without setting the flag.
            name = name.encode("cp437").decode()
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/")


def _is_bomb(size: int, size_on_disk: float) -> bool:
    return size > max(limits.ANY_EXPANSION_BYTES, limits.MAX_EXPANSION * size_on_disk)


def _bomb_error(size: int) -> MeshError:
    return MeshError(
        f"unpacks to {size >> 20:,} MiB, over the limit of {limits.MAX_EXPANSION} times its size; "
        "unpack it yourself if you trust it"
    )
