"""Which files hold 3D sketches, and the choice of a reader for each."""

import mmap
import os
import re
from json import detect_encoding
from pathlib import Path

from sbsr.errors import SketchError
from sbsr.inputs.air.polylines import Drawing
from sbsr.inputs.air.rows import split_rows
from sbsr.inputs.air.skeleton import Frame, drawn_strokes, is_recording, read_frames
from sbsr.inputs.air.tables import read_table, split_table
from sbsr.inputs.air.tilt import read_tilt
from sbsr.inputs.air.wires import read_curves, read_obj, read_off, read_ply
from sbsr.inputs.meshes.cuts import lost_its_faces
from sbsr.inputs.sketch_files import check_length, naming, read_bytes

AIR_SUFFIXES = frozenset({".curves", ".tilt", ".csv", ".tsv", ".xyz"})
"""Suffixes that always mean a 3D sketch. For `.obj`, `.off` and `.ply`, ask `holds_sketch`."""
MAX_BYTES = 128 * 2**20
MAX_LINES = 1_000_000
HEADER_BYTES = 2**16


def holds_sketch(path: str | os.PathLike[str]) -> bool:
    """Whether a file is a 3D sketch: by its suffix, or as an OBJ, OFF or PLY with points and no faces."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".obj", ".off", ".ply"):
        return suffix in AIR_SUFFIXES
    try:
        with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            head = re.sub(rb"#[^\r\n]*", b"", data[:HEADER_BYTES].removeprefix(b"\xef\xbb\xbf"))
            if suffix == ".off":
                return bool(re.search(rb"OFF[\s,;]*[1-9]\d*[\s,;]+0\b", head))
            if suffix == ".ply":
                return b"end_header" in head and not re.search(rb"element\s+(face|tristrips)\s+0*[1-9]", head)
            # Faces come last as a rule, so a mesh shows itself without being read through.
            surface = re.compile(rb"[\r\n][ \t]*(f|vt|surf)[ \t]")
            tail = data[-HEADER_BYTES:]
            return bool(re.search(rb"(^|[\r\n])[ \t]*v[ \t,;]", head)) and not (
                surface.search(tail) or surface.search(data) or lost_its_faces(data[:HEADER_BYTES], tail)
            )
    except (OSError, ValueError):  # Missing or empty: the mesh reader says which.
        return False


def read_recording(path: str | os.PathLike[str]) -> list[Frame]:
    """The frames of a Kinect skeleton recording."""
    data = read_bytes(path, MAX_BYTES)
    with naming(path):
        _check_limits(data)
        _, body = split_table(split_rows(_text(data)))
        if not is_recording(body):
            raise SketchError("it is no Kinect recording; give a time and 25 joints (x, y, z, state)")
        return read_frames(body)


def read_drawing(data: bytes) -> Drawing:
    """Read any 3D sketch format. The content decides which."""
    _check_limits(data)
    if data.startswith((b"tilT", b"PK\x03\x04")):
        return read_tilt(data)
    if b"end_header" in data[:HEADER_BYTES]:
        return read_ply(data)
    text = _text(data)
    if keyword := re.search(r"(^|[\r\n])[ \t]*[STCN]*OFF(?![A-Za-z])", text[:HEADER_BYTES]):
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


def _text(data: bytes) -> str:
    return data.decode(detect_encoding(data), "replace")
