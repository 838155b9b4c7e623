"""Single files under gzip, bzip2 or xz."""

import io
from importlib import import_module
from typing import IO

from sbsr.inputs.meshes.archives.members import check_expansion
from sbsr.inputs.meshes.limits import check_file_size
from sbsr.inputs.meshes.sources import MemoryFile, Source

_MODULES = {b"\x1f\x8b\x08": "gzip", b"BZh": "bz2", b"\xfd7z": "lzma"}
BLOCK = 1 << 20


def is_compressed(head: bytes) -> bool:
    return head[:3] in _MODULES


class Decompressor:
    """Reads a compressed stream, which declares no size, until it has expanded past the limit."""

    def __init__(self, stream: IO[bytes], head: bytes, size_on_disk: float) -> None:
        self._stream: IO[bytes] = import_module(_MODULES[head[:3]]).open(stream)
        self._size_on_disk = size_on_disk

    def read(self, count: int) -> bytes:
        data = self._stream.read(count)
        check_expansion(self._stream.tell(), self._size_on_disk)
        return data


def decompressed(source: Source) -> Source:
    """The file that a compressed one holds, under the same label."""
    data = io.BytesIO()
    with source.open() as stream:
        decompressor = Decompressor(stream, source.read(3), source.size_on_disk)
        while block := decompressor.read(BLOCK):
            data.write(block)
            check_file_size(data.tell())
    return MemoryFile(data.getvalue(), source.label, source.suffix, packed=source)
