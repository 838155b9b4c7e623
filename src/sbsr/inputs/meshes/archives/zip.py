"""Zips, whose members can be read in any order. 3MF and USDZ files are zips too."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property, lru_cache
from typing import IO

from sbsr.errors import MeshError
from sbsr.inputs.meshes.archives import members, names
from sbsr.inputs.meshes.archives.members import Archive, Member, check_expansion, is_bomb, tidy
from sbsr.inputs.meshes.formats.extras import require
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.sources import Source

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_DEFLATE64 = 9
_DEFLATE64_BLOCK = 1 << 11  # inflate64 takes no bound on its output, and this much gives 60 MB at most.


class ZipMember(Member):
    _archive: Zip

    def __init__(self, archive: Zip, info: zipfile.ZipInfo, encoding: str) -> None:
        self._info = info
        self._raw = _raw_name(info)
        name = info.filename
        restated = name != zipfile.ZipInfo(info.orig_filename).filename  # By a Unicode Path field.
        if self._raw and not restated:  # macOS and Info-ZIP write UTF-8 without setting the flag.
            name = names.decode(self._raw, "utf-8", encoding) or name
        super().__init__(archive, tidy(name))

    @property
    def size(self) -> int:
        return self._info.file_size

    @property
    def size_on_disk(self) -> float:
        return self._info.compress_size / self._archive.outer_expansion

    def spellings(self) -> list[str]:
        others = (names.decode(self._raw, encoding) for encoding in names.LEGACY_ENCODINGS if self._raw)
        return [*dict.fromkeys([self.name, *map(tidy, filter(None, others))])]

    def seekable(self) -> IO[bytes]:
        return io.BytesIO(self.read())

    def _stream(self) -> IO[bytes]:
        if self._info.flag_bits & _ENCRYPTED:
            raise members.needs_password()
        # zipfile stops inflating at the declared size, but puts no bound on bzip2 and LZMA.
        if self._info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, _DEFLATE64):
            raise MeshError("is compressed by a method other than deflate; unpack the zip")
        check_expansion(self.size, self.size_on_disk)
        return self._archive.open(self._info)


class Zip(Archive):
    def __init__(self, source: Source, stream: IO[bytes]) -> None:
        self.source = source
        self.outer_expansion = source.size / source.size_on_disk
        file = self._file = zipfile.ZipFile(stream)
        # A reader opens its file several times.
        self._inflated = lru_cache(maxsize=1)(lambda info: _inflate64(file, info))
        infos = [info for info in file.infolist() if not info.is_dir()]
        encoding = names.legacy_encoding(map(_raw_name, infos))
        self._members = {
            member.name: member for member in (ZipMember(self, info, encoding) for info in infos)
        }
        # A member that is too large by itself fails alone, when it is opened.
        total = sum(m.size for m in self.files() if not is_bomb(m.size, m.size_on_disk))
        check_expansion(total, source.size_on_disk)

    def files(self) -> Iterator[ZipMember]:
        return iter(self._members.values())

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._folded

    def member(self, name: str) -> ZipMember:
        name = posixpath.normpath(name)
        if name not in self:
            raise members.not_found(name)
        return self._members.get(name) or self._folded[name.casefold()]

    def open(self, info: zipfile.ZipInfo) -> IO[bytes]:
        return io.BytesIO(self._inflated(info)) if info.compress_type == _DEFLATE64 else self._file.open(info)

    @cached_property
    def _folded(self) -> dict[str, ZipMember]:
        return {name.casefold(): member for member in self.files() for name in member.spellings()}


@contextmanager
def open_zip(source: Source) -> Iterator[Zip]:
    with source.seekable() as stream:
        yield Zip(source, stream)


def _raw_name(info: zipfile.ZipInfo) -> bytes:
    """The bytes of a name whose encoding is in doubt, or none."""
    if info.flag_bits & _UTF8_NAME or info.orig_filename.isascii():
        return b""
    return info.orig_filename.encode("cp437")


def _inflate64(file: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    """Windows switches to Deflate64 for large zips. zipfile is asked for the member as if it were stored."""
    inflater = require("inflate64", "archives", "Deflate64").Inflater()
    stored = copy(info)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, info.compress_size
    del stored.CRC
    data = io.BytesIO()
    with file.open(stored) as stream:
        while data.tell() <= info.file_size and (block := stream.read(_DEFLATE64_BLOCK)):
            data.write(inflater.inflate(block))
    if data.tell() != info.file_size or zlib.crc32(data.getvalue()) != info.CRC:
        raise damaged("fails its CRC")
    return data.getvalue()
