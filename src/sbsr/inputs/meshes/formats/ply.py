"""Stanford PLY, ASCII and binary in either byte order, with polygons of any mix of sizes."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile

import numpy as np

from sbsr.inputs.meshes import cuts, text
from sbsr.inputs.meshes.geometry import Integers, Vertices, check_written, damaged
from sbsr.inputs.meshes.limits import check_size
from sbsr.inputs.meshes.polygons import strip, triangulate
from sbsr.inputs.meshes.scenes import Cloud, Scene
from sbsr.inputs.meshes.sources import Source
from sbsr.inputs.ply_header import Element, parse_header

_MAX_HEADER = 1 << 16
_ZEROS = 12  # The corners of one triangle.


@dataclass(frozen=True)
class _Batches:
    vertices: list[Vertices] = field(default_factory=list)
    corners: list[Integers] = field(default_factory=list)
    sizes: list[Integers] = field(default_factory=list)

    def add_lists(self, element: Element, corners: Integers, sizes: Integers) -> None:
        corners = text.integers(corners)
        if element.name == "tristrips":
            corners = strip(np.insert(corners, np.cumsum(sizes, dtype=np.int64), -1)).ravel()
            sizes = np.full(len(corners) // 3, 3)
        self.corners.append(corners)
        self.sizes.append(sizes)


def read(source: Source) -> Scene | Cloud:
    header, end, _ = text.opening(source, _MAX_HEADER).partition("end_header")
    if not end or not header.lstrip().lower().startswith("ply"):
        raise damaged("has no complete PLY header")
    is_binary, elements = parse_header(header)
    counts = {element.name: element.count for element in elements}
    if counts.get("vertex") and not counts.get("face") and not counts.get("tristrips"):
        return Cloud()
    check_size(triangles=counts.get("face", 0), vertices=counts.get("vertex", 0))
    found = _Batches()
    surplus = (_binary if is_binary else _ascii)(source, elements, found)
    if surplus and found.sizes:
        raise damaged("has more data than its header counts")
    mesh = triangulate(found.vertices, found.corners, found.sizes)
    if not is_binary:
        cuts.check_last_index(source, mesh, found.corners, found.sizes)
    return Scene(mesh)


def _ascii(source: Source, elements: list[Element], found: _Batches) -> bool:
    """Fill `found`, and say whether anything is left over."""
    lines: Iterator[str] = dropwhile(lambda line: "end_header" not in line, text.lines(source))
    next(lines)
    for element in elements:
        names = [item.name for item in element.properties]
        for batch in text.batches(lines, element.count, f"{element.name} lines"):
            if element.name == "vertex":
                found.vertices.append(text.points(batch, tuple(map(names.index, "xyz"))))
            elif any(map(element.is_corners, element.properties)):
                values, widths = text.table(batch)
                ends = np.cumsum(widths)
                at = ends - widths
                for item in element.properties:
                    if item.length_type:
                        items, lengths = text.lists(values, at, ends)
                        if element.is_corners(item):
                            found.add_lists(element, items, lengths)
                            break
                        at += lengths
                    at += 1
    return bool(re.match(r"\s*\d", next(lines, "")))


def _binary(source: Source, elements: list[Element], found: _Batches) -> bool:
    """Fill `found`, and say whether anything is left over."""
    data = source.read()
    at = next(re.finditer(rb"end_header[ \t]*(\r\n|\n|\r)", data)).end()
    for element in elements:
        try:
            at = _equal_records(data, at, element, found) or _ragged_records(data, at, element, found)
        except struct.error as error:
            raise damaged(f"is cut short in its {element.name} data") from error
    if found.sizes and data.endswith(bytes(_ZEROS)):
        _check_written(found, is_padded=at < len(data))
    return bool(data[at:].strip(b"\0\r\n "))


def _check_written(found: _Batches, is_padded: bool) -> None:
    """Zeros read as faces of no corners, which leave bytes over, or as a strip that stays at vertex 0."""
    corners, sizes = found.corners[-1], found.sizes[-1]
    if is_padded and len(sizes) and not sizes[-1]:
        raise damaged("ends in zeros where faces should be")
    check_written((len(corners) - len(np.trim_zeros(corners, "b"))) // 3, len(sizes))


def _equal_records(data: bytes, start: int, element: Element, found: _Batches) -> int | None:
    """Map records that are all laid out like the first. Returns their end, or None if they differ."""
    fields: list[tuple[str, str, tuple[int, ...]]] = []
    lengths = {}
    for item in element.properties:
        if item.length_type:
            (length,) = struct.unpack_from(item.length_type, data, start + np.dtype(fields).itemsize)
            lengths[f"{item.name} length"] = length
            fields += [(f"{item.name} length", item.length_type, ()), (item.name, item.type, (length,))]
        else:
            fields.append((item.name, item.type, ()))
    end = start + element.count * np.dtype(fields).itemsize
    if end > len(data):
        if lengths:
            return None
        raise struct.error
    records = np.frombuffer(data, fields, element.count, start)
    if any((records[name] != length).any() for name, length in lengths.items()):
        return None
    if element.name == "vertex":
        found.vertices.append(np.column_stack([records[axis] for axis in "xyz"]))
    for item in filter(element.is_corners, element.properties):
        found.add_lists(
            element, records[item.name].flatten(), records[f"{item.name} length"].astype(np.int32)
        )
    return end


def _ragged_records(data: bytes, at: int, element: Element, found: _Batches) -> int:
    """Step through an element record by record. Returns its end."""
    steps = [
        (
            struct.calcsize(item.type),
            item.length_type and struct.Struct(item.length_type),
            element.is_corners(item),
        )
        for item in element.properties
    ]
    corners, sizes = bytearray(), []
    for _ in range(element.count):
        for width, length_format, is_corners in steps:
            length = 1
            if length_format:
                (length,) = length_format.unpack_from(data, at)
                at += length_format.size
            if length < 0:
                raise damaged("has a list of negative length")
            if is_corners:
                corners += data[at : at + length * width]
                sizes.append(length)
            at += length * width
    if at > len(data):
        raise struct.error
    for item in filter(element.is_corners, element.properties):
        found.add_lists(element, np.frombuffer(corners, item.type), np.array(sizes))
    return at
