"""Phones' photos that `Image.open` does not take: HEIC, and JPEGs of a hundred megapixels and more.

Neither changes a setting of Pillow's, since those belong to the whole process.
"""

from __future__ import annotations

import io
import re
import struct
from importlib import import_module
from typing import IO, TYPE_CHECKING

from sbsr.errors import SketchError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 80_000_000
"""The most that are ever decoded. Pillow warns from 89 million on."""
MAX_JPEG_PIXELS = 300_000_000
"""Phones take 200 million."""
REDUCTION = 8
"""libjpeg's strongest: one pixel for each block."""
MAX_SEGMENTS = 10_000
_HEIC_BRAND = re.compile(rb"he[iv][cxms]")
_FRAME_MARKERS = (0xFFC0, 0xFFC1, 0xFFC2)  # baseline, extended and progressive


def open_heic(data: bytes, file: IO[bytes]) -> Image | None:
    """The picture in `file`, if `data`, its content, is a HEIC."""
    if data[4:8] != b"ftyp" or not _HEIC_BRAND.search(data[8:64]) or b"avif" in data[8:64]:
        return None
    try:
        plugin = import_module("pillow_heif")
    except ImportError as error:
        raise SketchError('HEIC needs an extra; in a clone of sbsr, pip install ".[heic]"') from error
    image: Image = plugin.HeifImageFile(file)
    return image


def open_giant_jpeg(data: bytes, file: IO[bytes]) -> Image | None:
    """The picture in `file` at an eighth of its size, if `data` is a JPEG of over `MAX_PIXELS`."""
    if not (at := _size_offset(data)):
        return None
    height, width = struct.unpack_from(">HH", data, at)
    if width * height <= MAX_PIXELS:
        return None
    if width * height > MAX_JPEG_PIXELS:
        raise SketchError(f"the JPEG has over {MAX_JPEG_PIXELS // 10**6} megapixels; scale it down")
    from PIL.JpegImagePlugin import JpegImageFile

    # Pillow checks the full size before `draft` can reduce it, so it reads a header with the reduced size.
    reduced = struct.pack(">HH", -(-height // REDUCTION), -(-width // REDUCTION))
    image = JpegImageFile(io.BytesIO(data[:at] + reduced + data[at + 4 : at + 2**22]))
    image.fp, image.decoderconfig = file, (REDUCTION, 0)
    return image


def _size_offset(data: bytes) -> int | None:
    """Where a JPEG's frame header has the height and the width."""
    at = 2
    for _ in range(MAX_SEGMENTS if data.startswith(b"\xff\xd8") else 0):
        if at + 9 > len(data) or data[at] != 0xFF:
            break
        marker, length = struct.unpack_from(">HH", data, at)
        if marker in _FRAME_MARKERS:
            return at + 5
        at += 2 + length
    return None
