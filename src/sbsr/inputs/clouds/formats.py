"""The points in each format, a batch at a time."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import MeshError
from sbsr.inputs.meshes import text
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.sources import Source
from sbsr.inputs.ply_header import Element, parse_header
from sbsr.inputs.tables.batches import point_batches
from sbsr.inputs.tables.rows import HEAD_BYTES

type Points = NDArray[np.floating[Any]]

MIN_OPACITY = 0.15
"""Fainter splats are haze and floaters, which training leaves around the object."""
ZERO_TAIL = 0.01
"""A shorter run of zeros at the end of a file changes no shape."""
BATCH_BYTES = 2**23
SPLAT = np.dtype([("position", "<f4", 3), ("scale", "<f4", 3), ("colour", "u1", 4), ("rotation", "u1", 4)])
"""A record of a `.splat` file. The colour's last byte is the opacity."""
_OBJ_VERTEX = re.compile(r"^[ \t]*v[ \t]([^\n#]*)", re.MULTILINE)


def batches(source: Source) -> Iterator[Points]:
    """Arrays of shape (n, 3), without the splats that are nearly transparent."""
    return {".ply": _ply, ".splat": _splat, ".obj": _obj, ".off": _off}.get(source.suffix, _table)(source)


def estimate_count(source: Source) -> float:
    """About how many points a file holds, from its opening."""
    if source.suffix == ".ply":
        return _ply_vertices(source)[1].count
    head = source.read(HEAD_BYTES)
    lines = head.count(b"\nv ") if source.suffix == ".obj" else 0
    return (lines or max(head.count(b"\n"), head.count(b"\r"))) * source.size / max(len(head), 1)


def holds_splats(source: Source) -> bool:
    if source.suffix == ".ply":
        return any(
            item.name in ("scale_0", "packed_position") for item in _ply_vertices(source)[1].properties
        )
    return source.suffix == ".splat"


def _table(source: Source) -> Iterator[Points]:
    with source.open() as stream:
        yield from point_batches(source.read(HEAD_BYTES), stream)


def _obj(source: Source) -> Iterator[Points]:
    return (text.points(_OBJ_VERTEX.findall(block)) for block in text.blocks(source))


def _off(source: Source) -> Iterator[Points]:
    lines = text.lines(source)
    counts = re.sub(r"^\s*[A-Za-z]*", "", next(lines, "")).split() or next(lines, "").split()
    return map(text.points, text.batches(lines, int(counts[0]), "vertices"))


def _splat(source: Source) -> Iterator[Points]:
    count, rest = divmod(source.size, SPLAT.itemsize)
    if rest:
        raise damaged("is cut short in the middle of a splat")
    with source.open() as stream:
        for records in _records(stream, SPLAT, count):
            yield records["position"][records["colour"][:, 3] >= 255 * MIN_OPACITY]


def _ply(source: Source) -> Iterator[Points]:
    is_binary, vertices, skipped = _ply_vertices(source)
    names = [item.name for item in vertices.properties]
    if "packed_position" in names:
        raise MeshError("holds compressed splats, which sbsr does not read; export a plain PLY or a .splat")
    if skipped or not {*"xyz"} <= {*names} or any(item.length_type for item in vertices.properties):
        raise damaged("does not begin with plain vertices that have x, y and z")
    wanted = [*"xyz", "opacity"] if "opacity" in names and "scale_0" in names else [*"xyz"]
    for table in (_binary_ply if is_binary else _ascii_ply)(source, vertices, wanted):
        # Splats store the logit of their opacity.
        yield table[(table[:, 3:] >= np.log(MIN_OPACITY / (1 - MIN_OPACITY))).all(axis=1), :3]


def _ply_vertices(source: Source) -> tuple[bool, Element, int]:
    """Whether the file is binary, its vertex element, and the number of elements before that."""
    is_binary, elements = parse_header(text.opening(source, HEAD_BYTES).partition("end_header")[0])
    for place, element in enumerate(elements):
        if element.name == "vertex":
            return is_binary, element, place
    raise damaged("has no vertices")


def _ascii_ply(source: Source, vertices: Element, wanted: list[str]) -> Iterator[Points]:
    columns = tuple(map([item.name for item in vertices.properties].index, wanted))
    lines: Iterator[str] = dropwhile(lambda line: "end_header" not in line, text.lines(source))
    next(lines)
    return (text.points(batch, columns) for batch in text.batches(lines, vertices.count, "vertices"))


def _binary_ply(source: Source, vertices: Element, wanted: list[str]) -> Iterator[Points]:
    layout = np.dtype([(item.name, item.type) for item in vertices.properties])
    start = next(re.finditer(rb"end_header[ \t]*(\r\n|\n|\r)", source.read(HEAD_BYTES))).end()
    with source.open() as stream:
        stream.read(start)
        for records in _records(stream, layout, vertices.count):
            yield np.stack([records[name] for name in wanted], axis=1, dtype=np.float64)


def _records(stream: IO[bytes], layout: np.dtype[np.void], count: int) -> Iterator[NDArray[np.void]]:
    """Raises MeshError if they stop early, or turn to zeros as an unfinished download's do."""
    step, filled, last = BATCH_BYTES // layout.itemsize + 1, 0, 0
    for done in range(0, count, step):
        size = min(step, count - done) * layout.itemsize
        if len(data := stream.read(size)) < size:
            raise damaged(f"is cut short after {done + len(data) // layout.itemsize:,} of {count:,} points")
        records = np.frombuffer(data, layout)
        places = np.flatnonzero(np.frombuffer(data, f"S{layout.itemsize}") != b"")
        filled, last = filled + len(places), done + int(places[-1]) + 1 if len(places) else last
        yield records
    # A depth camera's unmeasured pixels are zeros too, but those do not come only at the end.
    if count - last > ZERO_TAIL * count and last - filled <= 1:
        raise damaged(f"holds only zeros after {last:,} of its {count:,} points")
