"""Which files hold 3D sketches, as against meshes and scans."""

import mmap
import os
import re
from contextlib import suppress
from pathlib import Path

from sbsr.errors import MeshError, SketchError
from sbsr.inputs.air.skeleton import is_recording
from sbsr.inputs.meshes.sources import DiskFile
from sbsr.inputs.tables import TABLE_SUFFIXES
from sbsr.inputs.tables.columns import find_columns, named_columns, split_table
from sbsr.inputs.tables.rows import HEAD_BYTES, opening_text, split_rows

AIR_SUFFIXES = TABLE_SUFFIXES | {".curves", ".tilt"}
"""The suffixes of 3D sketches that no mesh has. An `.obj`, `.off` or `.ply` may be one too."""
MAX_TIMED_BYTES = 16 * 2**20
"""A larger table with times but no strokes is a laser scanner's log: a hand would need an hour to fill it."""
_OBJ_SURFACE = re.compile(rb"[\r\n][ \t]*(f|vt|surf)[ \t]")
_OBJ_LINE = re.compile(rb"[\r\n][ \t]*l[ \t,;]")


def holds_sketch(path: str | os.PathLike[str]) -> bool:
    """Whether a file is for `Sketch3D.from_file`: it has strokes, or points that cover no surface."""
    file = DiskFile(Path(path))
    if file.suffix not in (".obj", ".off", ".ply", *TABLE_SUFFIXES):
        return file.suffix in AIR_SUFFIXES
    try:
        if file.size:
            with file.seekable() as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _holds_sketch(file, data)
    except OSError, MeshError:  # It is missing, or a pipe, or an OBJ that lost its faces.
        pass
    return file.suffix in TABLE_SUFFIXES


def _holds_sketch(file: DiskFile, data: mmap.mmap) -> bool:
    head = re.sub(rb"#[^\r\n]*", b"", data[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf"))
    if file.suffix == ".off":
        return bool(re.search(rb"OFF[\s,;]*[1-9]\d*[\s,;]+0\b", head)) and not _holds_scan(file)
    if file.suffix == ".ply":
        if b"end_header" not in head or re.search(rb"element\s+(face|tristrips)\s+0*[1-9]", head):
            return False
        return bool(re.search(rb"element\s+edge\s+0*[1-9]", head)) or not _holds_scan(file)
    if file.suffix == ".obj":
        return bool(re.search(rb"(^|[\r\n])[ \t]*v[ \t,;]", head)) and _is_sketched_obj(file, data)
    return _orders_its_points(data) or not _holds_scan(file)


def _is_sketched_obj(file: DiskFile, data: mmap.mmap) -> bool:
    # Faces come last as a rule, so a mesh shows itself without being read through.
    if _OBJ_SURFACE.search(data[-HEAD_BYTES:]) or _OBJ_SURFACE.search(data):
        return False
    if _OBJ_LINE.search(data):
        return True
    from sbsr.inputs.clouds.cuts import check_obj_ends

    check_obj_ends(file)
    return not _holds_scan(file)


def _orders_its_points(data: mmap.mmap) -> bool:
    """Whether a table is a recording, or has a stroke column or a hand's times."""
    with suppress(SketchError):
        above, body = split_table(split_rows(opening_text(data[:HEAD_BYTES])))
        if is_recording(body):
            return True
        columns = find_columns(above, body)
        timed = columns.time is not None and named_columns(above)  # Or else it may number a scan's points.
        return columns.stroke is not None or bool(timed and len(data) <= MAX_TIMED_BYTES)
    return False


def _holds_scan(file: DiskFile) -> bool:
    from sbsr.inputs.clouds import holds_scan

    return holds_scan(file)
