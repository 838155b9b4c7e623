"""The header of a Stanford PLY file, which may hold a mesh or a 3D sketch."""

from dataclasses import dataclass, field

_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_CODES = {  # They mean the same to NumPy and to struct.
    name: code
    for names, codes in [
        ("char uchar short ushort int uint float double", "bBhHiIfd"),
        ("int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64", "bBhHiIqQefd"),
    ]
    for name, code in zip(names.split(), codes, strict=True)
}


@dataclass(frozen=True)
class Property:
    name: str
    type: str
    length_type: str | None = None
    """Set for a list."""


@dataclass(frozen=True)
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)

    @property
    def is_surface(self) -> bool:
        return self.name in ("face", "tristrips")

    def is_corners(self, item: Property) -> bool:
        return self.is_surface and item.name in ("vertex_indices", "vertex_index")


def parse_header(header: str) -> tuple[bool, list[Element]]:
    """Whether the data is binary, and the elements that hold any. A bad line raises ValueError."""
    order = ""
    elements: list[Element] = []
    for line in header.splitlines():
        match line.split():
            case ["format", name, *_] if name in _BYTE_ORDERS:
                order = _BYTE_ORDERS[name]
            case ["element", name, count] if count.isdecimal():
                elements.append(Element(name, int(count)))
            case ["property", "list", length, kind, name, *_] if elements and {length, kind} <= _CODES.keys():
                elements[-1].properties.append(Property(name, order + _CODES[kind], order + _CODES[length]))
            case ["property", kind, name, *_] if elements and kind in _CODES:
                elements[-1].properties.append(Property(name, order + _CODES[kind]))
            case ["format" | "element" | "property", *_]:
                raise ValueError(f"bad header line {line[:80]!r}")
    return bool(order), [element for element in elements if element.count and element.properties]
