"""The choice of a reader for a 3D sketch."""

import os
import re
from contextlib import suppress

from sbsr.errors import SketchError
from sbsr.inputs.air.polylines import Drawing
from sbsr.inputs.air.skeleton import Frame, drawn_strokes, is_recording, read_frames
from sbsr.inputs.air.tables import read_table
from sbsr.inputs.air.tilt import read_tilt
from sbsr.inputs.air.wires import read_curves, read_obj, read_off, read_ply
from sbsr.inputs.sketch_files import check_length, naming, read_bytes
from sbsr.inputs.tables.columns import split_table
from sbsr.inputs.tables.rows import HEAD_BYTES, Row, decode, split_rows

MAX_BYTES = 128 * 2**20
MAX_LINES = 1_000_000


def read_recording(path: str | os.PathLike[str]) -> list[Frame]:
    """The frames of a Kinect skeleton recording."""
    data = read_bytes(path, MAX_BYTES)
    with naming(path):
        _check_limits(data)
        body: list[Row] = []
        with suppress(SketchError):  # It is no table of numbers at all.
            _, body = split_table(split_rows(decode(data)))
        if not body or not is_recording(body):
            raise SketchError("it is no Kinect recording; give a time and 25 joints (x, y, z, state)")
        return read_frames(body)


def read_drawing(data: bytes) -> Drawing:
    """Read any 3D sketch format. The content decides which."""
    _check_limits(data)
    if data.startswith((b"tilT", b"PK\x03\x04")):
        return read_tilt(data)
    if b"end_header" in data[:HEAD_BYTES]:
        return read_ply(data)
    text = decode(data)
    if keyword := re.search(r"(^|[\r\n])[ \t]*[STCN]*OFF(?![A-Za-z])", text[:HEAD_BYTES]):
        return read_off("\n" * text.count("\n", 0, keyword.end()) + text[keyword.end() :])
    rows = split_rows(text)
    statements = (" ".join(row.cells).split() for row in rows[:100])
    if vertex := next((words for words in statements if words[0] == "v"), None):
        return read_curves(rows) if len(vertex) == 2 else read_obj(rows)
    above, body = split_table(rows)
    return drawn_strokes(read_frames(body)) if is_recording(body) else read_table(above, body)


def _check_limits(data: bytes) -> None:
    check_length(len(data), MAX_BYTES)
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise SketchError(f"it has over {MAX_LINES:,} lines; thin its points out")
