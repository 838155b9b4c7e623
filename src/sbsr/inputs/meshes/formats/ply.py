"""Stanford PLY, ASCII and binary in either byte order, with polygons of any mix of sizes."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile

import numpy as np

from sbsr.inputs.meshes import text
from sbsr.inputs.meshes.geometry import Integers, Mesh, Vertices, damaged
from sbsr.inputs.meshes.limits import check_size
from sbsr.inputs.meshes.polygons import strip, triangulate
from sbsr.inputs.meshes.sources import Source

_MAX_HEADER = 1 << 16
_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
# Codes that mean the same to NumPy and to struct.
_TYPES = {
    **dict(
        zip(["char", "uchar", "short", "ushort", "int", "uint", "float", "double"], "bBhHiIfd", strict=True)
    ),
    **dict(zip(["int8", "uint8", "int16", "uint16", "int32", "uint32"], "bBhHiI", strict=True)),
    **dict(zip(["int64", "uint64", "float16", "float32", "float64"], "qQefd", strict=True)),
}


@dataclass(frozen=True)
class _Property:
    name: str
    type: str
    length_type: str | None  # Set for a list.


@dataclass(frozen=True)
class _Element:
    name: str
    count: int
    properties: list[_Property] = field(default_factory=list)

    def is_corners(self, item: _Property) -> bool:
        return self.name in ("face", "tristrips") and item.name in ("vertex_indices", "vertex_index")


@dataclass(frozen=True)
class _Batches:
    vertices: list[Vertices] = field(default_factory=list)
    corners: list[Integers] = field(default_factory=list)
    sizes: list[Integers] = field(default_factory=list)

    def add_lists(self, element: _Element, corners: Integers, sizes: Integers) -> None:
        corners = text.integers(corners)
        if element.name == "tristrips":
            corners = strip(np.insert(corners, np.cumsum(sizes, dtype=np.int64), -1)).ravel()
            sizes = np.full(len(corners) // 3, 3)
        self.corners.append(corners)
        self.sizes.append(sizes)


def read(source: Source) -> Mesh:
    byte_order, elements = _header(text.opening(source, _MAX_HEADER))
    counts = {element.name: element.count for element in elements}
    check_size(triangles=counts.get("face", 0), vertices=counts.get("vertex", 0))
    found = _Batches()
    surplus = _binary(source, elements, found) if byte_order else _ascii(source, elements, found)
    if surplus and found.sizes:
        raise damaged("has more data than its header counts")
    return triangulate(found.vertices, found.corners, found.sizes)


def _header(opening: str) -> tuple[str, list[_Element]]:
    header, end, _ = opening.partition("end_header")
    if not end or not header.lstrip().lower().startswith("ply"):
        raise damaged("has no complete PLY header")
    order = ""
    elements = []
    for line in header.split("\n"):
        match line.split():
            case ["format", name, *_]:
                order = _BYTE_ORDERS[name]
            case ["element", name, count] if count.isdecimal():
                elements.append(_Element(name, int(count)))
            case ["property", "list", length, kind, name]:
                elements[-1].properties.append(_Property(name, order + _TYPES[kind], order + _TYPES[length]))
            case ["property", kind, name]:
                elements[-1].properties.append(_Property(name, order + _TYPES[kind], None))
            case ["element" | "property", *_]:
                raise damaged(f"has a bad header line, {line[:80]!r}")
    return order, [element for element in elements if element.count and element.properties]


def _ascii(source: Source, elements: list[_Element], found: _Batches) -> bool:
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


def _binary(source: Source, elements: list[_Element], found: _Batches) -> bool:
    """Fill `found`, and say whether anything is left over."""
    data = source.read()
    at = next(re.finditer(rb"end_header[ \t]*(\r\n|\n|\r)", data)).end()
    for element in elements:
        try:
            at = _equal_records(data, at, element, found) or _ragged_records(data, at, element, found)
        except struct.error as error:
            raise damaged(f"is cut short in its {element.name} data") from error
    return bool(data[at:].strip(b"\0\r\n "))


def _equal_records(data: bytes, start: int, element: _Element, found: _Batches) -> int | None:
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


def _ragged_records(data: bytes, at: int, element: _Element, found: _Batches) -> int:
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
