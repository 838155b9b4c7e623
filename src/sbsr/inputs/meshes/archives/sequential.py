"""Tar, 7z and RAR. These are mostly compressed as one stream, so they are read from start to end."""

import io
import posixpath
import re
import tarfile
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any, ClassVar, NamedTuple, Self, cast

from sbsr.errors import MeshError
from sbsr.inputs.meshes.archives import members, names
from sbsr.inputs.meshes.archives.compressed import BLOCK, Decompressor, is_compressed
from sbsr.inputs.meshes.archives.members import Archive, Member, check_expansion, tidy
from sbsr.inputs.meshes.formats.extras import MissingReaderError, require
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.limits import check_file_size
from sbsr.inputs.meshes.skipping import SkippedError
from sbsr.inputs.meshes.sources import MemoryFile, Source
from sbsr.inputs.meshes.suffixes import last_suffix

_BUFFER = 1 << 16
_RAR5 = b"Rar!\x1a\x07\x01"
_RAR5_END = re.compile(rb"\x03\x05[\0\4]\0")


class _Entry(NamedTuple):
    name: str
    size: int
    blocks: Iterator[bytes]


class _Unpacked(Member):
    """The member that the archive has reached. It is unpacked into memory when first read."""

    def __init__(self, archive: Archive, entry: _Entry, expansion: Callable[[], float]) -> None:
        super().__init__(archive, entry.name)
        self._entry = entry
        self._expansion = expansion
        self._content: bytes | MeshError | None = None

    @property
    def size(self) -> int:
        return self._entry.size

    @property
    def size_on_disk(self) -> float:
        return self.size / self._expansion()

    def seekable(self) -> IO[bytes]:
        return self.open()

    def _stream(self) -> IO[bytes]:
        if self._content is None:
            self._content = damaged("cannot be unpacked")  # A failed read cannot be taken up again.
            content = io.BytesIO()
            _unpack(self._entry, content)
            self._content = content.getvalue()
        if isinstance(self._content, MeshError):
            raise self._content
        return io.BytesIO(self._content)


class SequentialArchive(Archive):
    KINDS: ClassVar = {b"7z\xbc\xaf": "7z", b"Rar!": "RAR"}

    def __init__(self, source: Source, head: bytes) -> None:
        self.source = source
        self._head = head
        self._stack = ExitStack()
        self._spooled: dict[bool, dict[str, tuple[IO[bytes], int, int]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def files(self) -> Iterator[Member]:
        return (_Unpacked(self, *item) for item in self._stack.enter_context(closing(self._entries())))

    def member(self, name: str) -> Source:
        """A further pass copies aside every .bin, as glTF's buffers are called, or else every other file."""
        name, is_bin = posixpath.normpath(name), last_suffix(name) == ".bin"
        if is_bin not in self._spooled:
            self._spooled[is_bin] = {}
            spool = self._stack.enter_context(TemporaryFile())  # noqa: SIM115
            for entry, _ in self._entries():
                if is_bin == (last_suffix(entry.name) == ".bin"):
                    start = spool.tell()
                    _unpack(entry, spool)
                    self._spooled[is_bin][entry.name.casefold()] = spool, start, entry.size
        places = self._spooled[is_bin]
        if name.casefold() not in places:
            raise members.not_found(name)
        file, start, size = places[name.casefold()]
        check_file_size(size)
        file.seek(start)
        return MemoryFile(file.read(size), name)

    def _entries(self) -> Generator[tuple[_Entry, Callable[[], float]]]:
        """Each file, and a function that says how far the archive has expanded up to there."""
        seen = set()
        total = 0
        with self.source.seekable() as stream:

            def expansion(unpacked: int) -> float:
                return unpacked / stream.tell() * self.source.size / self.source.size_on_disk

            kind = self.KINDS.get(self._head)
            for entry in _libarchive(stream, kind, self.source) if kind else self._tar(stream):
                total += entry.size
                check_expansion(total, self.source.size_on_disk)  # Before it is unpacked, or passed over.
                if (name := tidy(entry.name)) not in seen:
                    seen.add(name)
                    yield entry._replace(name=name), partial(expansion, total)

    def _tar(self, stream: IO[bytes]) -> Iterator[_Entry]:
        compressed = is_compressed(self._head)
        if compressed:
            stream = cast(IO[bytes], Decompressor(stream, self._head, self.source.size_on_disk))
        tar = tarfile.open(  # noqa: SIM115 - it holds nothing but the stream.
            fileobj=stream, mode="r|" if compressed else "r:", bufsize=_BUFFER, encoding="utf-8"
        )
        for info in tar:
            if info.isfile() and (content := tar.extractfile(info)):
                yield _Entry(_decoded(info.name), info.size, iter(partial(content.read, BLOCK), b""))
        # tarfile takes a cut or a broken header for the end, which is really a second block of zeros.
        rest = cast(IO[bytes], tar.fileobj)
        if rest.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise damaged("is cut short, or has a broken header")
        while compressed and rest.read(BLOCK):  # The checksum comes last.
            pass


def _libarchive(stream: IO[bytes], kind: str, source: Source) -> Iterator[_Entry]:
    if kind == "RAR" and re.search(r"(?i)\.part\d+\.rar$", source.label):
        raise _unpack_by_hand("is one volume of a split archive", "split RAR")
    try:
        libarchive = require("libarchive", "archives", kind)
    except (AttributeError, OSError, TypeError) as error:  # How ctypes fails, by platform.
        cure = "install the libarchive library, or set LIBARCHIVE to its path"
        raise MissingReaderError(f"{kind} needs libarchive; {cure}", kind, cure) from error

    @contextmanager
    def explained() -> Iterator[None]:
        try:
            yield
        except libarchive.ArchiveError as error:
            cause = str(error.msg).rstrip(".")
            if re.search("(?i)encrypt", cause):
                raise members.needs_password() from error
            if "solid archive support" in cause:
                raise _unpack_by_hand("is a solid RAR 4 archive", "solid RAR 4") from error
            raise damaged(f"cannot be unpacked ({cause})") from error

    def blocks(entry: Any) -> Iterator[bytes]:
        with explained():
            yield from entry.get_blocks(min(entry.size + 1, BLOCK))

    # Left to choose, it takes a RAR that ends in a stored zip for that zip.
    form = "7zip" if kind == "7z" else "rar5" if stream.read(7) == _RAR5 else "rar"
    stream.seek(0)
    with explained(), libarchive.stream_reader(stream, form, block_size=_BUFFER) as archive:
        for entry in archive:
            if entry.isreg:
                if entry.pathname is None:
                    raise MeshError("has a name that the locale cannot spell; use a UTF-8 locale")
                yield _Entry(_decoded(entry.pathname), entry.size, blocks(entry))
    stream.seek(max(source.size - 64, 0))
    if form == "rar5" and not _RAR5_END.search(stream.read()):  # It takes a cut in a header for the end.
        raise damaged("is cut short")


def _unpack_by_hand(cause: str, kind: str) -> SkippedError:
    return SkippedError(f"{cause}, which sbsr does not read; unpack it", kind, "unpack it")


def _decoded(name: str | bytes) -> str:
    raw = name if isinstance(name, bytes) else name.encode("utf-8", "surrogateescape")
    return names.decode(raw, "utf-8", names.legacy_encoding([raw])) or raw.decode("cp437")


def _unpack(entry: _Entry, target: IO[bytes]) -> None:
    """Write out exactly as much as the entry declares. libarchive-c gives other lengths for a bad CRC."""
    left = entry.size
    for block in entry.blocks:
        left -= target.write(block)
        if left < 0:
            break
    if left:
        raise damaged("fails its CRC, or is not of the size that it declares")
