"""Tilt Brush and Open Brush sketches: a zip behind a short header, with the strokes in `data.sketch`."""

import io
import struct

import numpy as np

from sbsr.errors import SketchError
from sbsr.inputs.air.polylines import Drawing

SENTINEL = 0xC576A5CD
MAX_STROKE_BYTES = 128 * 2**20
_DAMAGED = "it is not a whole Open Brush sketch; save or copy it again"


def read_tilt(data: bytes) -> Drawing:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("data.sketch") as member:
            content = member.read(MAX_STROKE_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, OSError, RuntimeError, ValueError) as error:
        raise SketchError(_DAMAGED) from error
    if len(content) > MAX_STROKE_BYTES:
        raise SketchError(f"its strokes take over {MAX_STROKE_BYTES >> 20} MiB; save a part of the sketch")
    try:
        return _strokes(io.BytesIO(content))
    except (struct.error, ValueError) as error:
        raise SketchError(_DAMAGED) from error


def _strokes(stream: io.BytesIO) -> Drawing:
    def take(layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))

    sentinel, extra = take("<I8xI")
    if sentinel != SENTINEL:
        raise SketchError(_DAMAGED)
    stream.read(extra)
    strokes = []
    for _ in range(*take("<I")):
        stroke_mask, point_mask = take("<24xII")  # After the brush, its colour and its size.
        stream.read(4 * (stroke_mask & 0xFFFF).bit_count())
        for _ in range((stroke_mask >> 16).bit_count()):
            stream.read(*take("<I"))
        (count,) = take("<I")
        width = 7 + point_mask.bit_count()  # A position, an orientation, and a word for each extension.
        records = np.frombuffer(stream.read(4 * width * count), "<f4").reshape(count, width)
        strokes.append(records[:, :3] * np.array([1.0, 1.0, -1.0]))  # Unity's axes are left-handed.
    return strokes
