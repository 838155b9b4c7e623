"""STL, binary and ASCII."""

import re

import numpy as np

from sbsr.inputs.meshes import text
from sbsr.inputs.meshes.geometry import Mesh, Vertices, check_written, damaged
from sbsr.inputs.meshes.limits import check_size
from sbsr.inputs.meshes.scenes import Scene
from sbsr.inputs.meshes.sources import Source

_HEADER = 84
_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_BATCH = 1 << 15
_UNWRITTEN = 100  # As many triangles of zeros as `check_written` ever needs to see.
_MAX_ENDING = 1 << 16
_REOPENED = re.compile(r"\n[ \t]*(solid|facet|outer loop|(s|so|sol|soli)\Z)")


def read(source: Source) -> Scene:
    declared = int.from_bytes(source.read(_HEADER)[80:], "little")
    # Binary files may start with "solid" too, so look for the words that follow it.
    is_ascii = source.size != _HEADER + declared * _RECORD.itemsize and re.search(
        r"(?i)outer\s+loop|\n\s*endsolid", text.opening(source, 4096)
    )
    vertices = _ascii(source) if is_ascii else _binary(source, declared)
    return Scene(Mesh(vertices, np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)))


def _binary(source: Source, declared: int) -> Vertices:
    room, rest = divmod(source.size - _HEADER, _RECORD.itemsize)
    if room < 0:
        raise damaged("is cut short, or is not an STL file")
    if declared > room:
        raise damaged(f"is cut short, or is not an STL file: it has {room:,} of {declared:,} triangles")
    count = room if declared < room and not rest and _continues(source, declared) else declared
    check_size(triangles=count)
    corners = np.empty((count, 3, 3), np.float32)
    with source.open() as stream:
        stream.read(_HEADER)
        for start in range(0, count, _BATCH):
            batch = corners[start : start + _BATCH]
            data = stream.read(len(batch) * _RECORD.itemsize)
            batch[:] = np.frombuffer(data, _RECORD, len(batch))["corners"]
        while stream.read(_BATCH):  # A zip compares checksums only on reaching the end.
            pass
    check_written(int(np.cumprod(~corners[::-1][:_UNWRITTEN].any(axis=(1, 2))).sum()), count)
    return corners.reshape(-1, 3)


def _continues(source: Source, declared: int) -> bool:
    """Whether the bytes after the declared triangles are more triangles, rather than padding or a note."""
    if not declared:  # A writer that streams cannot go back to fill the count in.
        return True
    with source.open() as stream:
        stream.seek(_HEADER + (declared - 1) * _RECORD.itemsize)
        last, following = np.frombuffer(stream.read(2 * _RECORD.itemsize), _RECORD)
    return bool(following["attribute"] == last["attribute"] and following["corners"].any())


def _ascii(source: Source) -> Vertices:
    batches = []
    facets = 0
    ending = ""  # From the latest `endsolid`.
    for block in map(str.lower, text.blocks(source)):
        rows = re.findall(r"vertex(?<!\Svertex)[ \t]+([-+.\d].*|nan.*|inf.*)", block)
        batches.append(text.points(rows))
        facets += block.count("endfacet")
        check_size(triangles=facets)
        if (end := block.rfind("endsolid")) >= 0:
            ending = block[end:]
        elif ending:
            ending = ending[:_MAX_ENDING] + block
    if not ending or _REOPENED.search(ending):
        raise damaged("is cut short before its `endsolid`")
    vertices = np.concatenate(batches)
    if len(vertices) != 3 * facets:
        raise damaged(f"has {len(vertices):,} readable vertices for {facets:,} triangles")
    return vertices
