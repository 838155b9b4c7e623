"""glTF 2.0 and GLB: the default scene's triangles, before any skinning or morphing."""

import json
import re
import struct
from base64 import b64decode
from functools import cache
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import MeshError
from sbsr.inputs.meshes.formats.extras import require
from sbsr.inputs.meshes.geometry import Mesh, Vertices, damaged
from sbsr.inputs.meshes.limits import check_size
from sbsr.inputs.meshes.polygons import fan, strip
from sbsr.inputs.meshes.scenes import Node
from sbsr.inputs.meshes.sources import Source

Json = dict[str, Any]

_JSON_START = 20  # A GLB has a 12-byte header, and 8 more before each chunk.
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_DRACO = "KHR_draco_mesh_compression"
_INSTANCING = "EXT_mesh_gpu_instancing"
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_UNDERSTOOD = {_DRACO, _INSTANCING, *_MESHOPT, "KHR_mesh_quantization"}
_LEAVES_SHAPE_ALONE = re.compile("material|texture|light|technique|animation|audio|xmp|CESIUM_RTC")


def read(source: Source) -> Mesh:
    return parse(source.read(), source).flatten()


def parse(data: bytes, source: Source) -> Node:
    """The scene in these glTF or GLB bytes. Buffers in other files are siblings of `source`."""
    tree, binary = _chunks(data)
    if not str(tree["asset"]["version"]).startswith("2"):
        raise _old_version()
    for name in tree.get("extensionsRequired", ()):
        if name not in _UNDERSTOOD and not _LEAVES_SHAPE_ALONE.search(name):
            raise MeshError(f"needs the glTF extension {name}, which sbsr does not read; export it without")
    return _Document(tree, binary, source).scene()


def buffer_files(source: Source) -> list[str]:
    """The relative paths of the buffers that lie in other files."""
    head = source.read(_JSON_START)
    tree = _json(source.read(_json_end(head))[_JSON_START:] if head.startswith(b"glTF") else source.read())
    uris = [buffer.get("uri") for buffer in tree.get("buffers", ())]
    return [_relative_path(uri) for uri in uris if uri and not uri.startswith("data:")]


class _Document:
    def __init__(self, tree: Json, binary: memoryview, source: Source) -> None:
        self._tree = tree
        self._binary = binary
        self._source = source
        self._triangles = 0
        # Whatever several others refer to is read once.
        self._node = cache(self._read_node)
        self._mesh = cache(self._read_mesh)
        self._accessor = cache(self._read_accessor)
        self._view = cache(self._read_view)
        self._buffer = cache(self._read_buffer)

    def scene(self) -> Node:
        try:
            if self._tree.get("scenes"):
                return Node(
                    map(self._node, self._item("scenes", self._tree.get("scene", 0)).get("nodes", ()))
                )
            if nodes := self._tree.get("nodes"):
                children = {child for node in nodes for child in node.get("children", ())}
                return Node(self._node(i) for i in range(len(nodes)) if i not in children)
            return Node(map(self._mesh, range(len(self._tree.get("meshes", ())))))
        finally:
            vars(self).clear()  # The caches refer back to self, which would hold the file until a collection.

    def _item(self, kind: str, index: int) -> Json:
        items: list[Json] = self._tree.get(kind, [])
        if not 0 <= index < len(items):
            raise damaged(f"refers to {kind}[{index}], which it does not have")
        return items[index]

    def _read_node(self, index: int) -> Node:
        node = self._item("nodes", index)
        children = [self._node(child) for child in node.get("children", ())]
        if "mesh" in node:
            mesh = self._mesh(node["mesh"])
            attributes = node.get("extensions", {}).get(_INSTANCING, {}).get("attributes", {})
            poses = {name.lower(): self._accessor(i) for name, i in attributes.items() if name[0] != "_"}
            children.append(Node([mesh], _matrices(poses)) if poses else mesh)
        return Node(children, np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else _matrices(node))

    def _read_mesh(self, index: int) -> Node:
        return Node(
            self._primitive(primitive)
            for primitive in self._item("meshes", index)["primitives"]
            if primitive.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in primitive["attributes"]
        )

    def _primitive(self, primitive: Json) -> Mesh:
        position, mode = primitive["attributes"]["POSITION"], primitive.get("mode", _TRIANGLES)
        corner_count = self._item("accessors", primitive.get("indices", position))["count"]
        self._triangles += corner_count // 3 if mode == _TRIANGLES else corner_count
        check_size(triangles=self._triangles)
        if draco := primitive.get("extensions", {}).get(_DRACO):
            import DracoPy

            decoded = DracoPy.decode(bytes(self._view(draco["bufferView"])))
            points = decoded.get_attribute_by_unique_id(draco["attributes"]["POSITION"])["data"]
            return Mesh(_normalised(points, self._item("accessors", position)), np.asarray(decoded.faces))
        vertices = self._accessor(position)
        if "indices" in primitive:
            corners = self._accessor(primitive["indices"]).ravel()
        else:
            corners = np.arange(len(vertices), dtype=np.int32)
        if mode == _TRIANGLES:
            return Mesh(vertices, corners.reshape(-1, 3))
        return Mesh(vertices, {_STRIP: strip, _FAN: fan}[mode](corners))

    def _read_accessor(self, index: int) -> NDArray[Any]:
        accessor = self._item("accessors", index)
        kind, shape = accessor["componentType"], (accessor["count"], _WIDTHS[accessor["type"]])
        check_size(vertices=shape[0])
        if "bufferView" in accessor:
            values = self._array(accessor, kind, shape)
        else:
            values = np.zeros(shape, _COMPONENTS[kind])
        if sparse := accessor.get("sparse"):
            rows = self._array(sparse["indices"], sparse["indices"]["componentType"], (sparse["count"], 1))
            values = values.copy()
            values[rows.ravel()] = self._array(sparse["values"], kind, (sparse["count"], shape[1]))
        return _normalised(values, accessor)

    def _array(self, place: Json, kind: int, shape: tuple[int, int]) -> NDArray[Any]:
        dtype = np.dtype(_COMPONENTS[kind])
        data, offset = self._view(place["bufferView"]), place.get("byteOffset", 0)
        row = shape[1] * dtype.itemsize
        stride = self._item("bufferViews", place["bufferView"]).get("byteStride") or row
        if offset < 0 or stride < 0 or offset + (shape[0] - 1) * stride + row > len(data):
            raise damaged("has an accessor that runs past its buffer")
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))

    def _read_view(self, index: int) -> memoryview:
        view = self._item("bufferViews", index)
        for name in _MESHOPT:
            if packed := view.get("extensions", {}).get(name):
                check_size(vertices=packed["count"] * packed["byteStride"] // 12)
                decoded = require("meshopt", "meshopt", name).decode_gltf_buffer(
                    bytes(self._slice(packed)),
                    packed["count"],
                    packed["byteStride"],
                    packed["mode"],
                    packed.get("filter"),
                )
                return memoryview(decoded).cast("B")
        return self._slice(view)

    def _slice(self, view: Json) -> memoryview:
        data, start = self._buffer(view["buffer"]), view.get("byteOffset", 0)
        if not 0 <= start <= start + view["byteLength"] <= len(data):
            raise damaged("has a buffer that is cut short")
        return data[start : start + view["byteLength"]]

    def _read_buffer(self, index: int) -> memoryview:
        buffer = self._item("buffers", index)
        if not (uri := buffer.get("uri")):
            return self._binary
        if uri.startswith("data:"):
            return memoryview(b64decode(uri.partition(",")[2]))
        try:
            return memoryview(self._source.sibling(_relative_path(uri)).read())
        except OSError as error:
            raise MeshError(
                f"cannot read its buffer {uri!r} ({error.strerror}); keep the two together"
            ) from error


def _chunks(data: bytes) -> tuple[Json, memoryview]:
    if not data.startswith(b"glTF"):
        return _json(data), memoryview(b"")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise _old_version()
    if length > len(data):
        raise damaged(f"is cut short after {len(data):,} of its {length:,} bytes")
    end = _json_end(data)
    return _json(data[_JSON_START:end]), memoryview(data)[end + 8 :]


def _json(data: bytes) -> Json:
    def number(digits: str) -> float:  # glTF allows an index to be written as 2.0.
        value = float(digits)
        return int(value) if value.is_integer() and abs(value) < 2**53 else value

    text = data.decode(json.detect_encoding(data), "replace")
    tree: Json = json.loads(text.rstrip("\0"), parse_float=number)
    return tree


def _json_end(glb: bytes) -> int:
    return _JSON_START + int.from_bytes(glb[12:16], "little")


def _old_version() -> MeshError:
    return MeshError("is not glTF version 2; convert it")


def _relative_path(uri: str) -> str:
    if re.match(r"[A-Za-z][\w+.-]*:", uri):
        raise MeshError(f"refers to {uri[:200]!r}, outside its folder; export it as one file")
    return unquote(uri).replace("\\", "/")


def _normalised(values: NDArray[Any], accessor: Json) -> NDArray[Any]:
    if accessor.get("normalized") and values.dtype.kind != "f":
        return np.asarray(np.maximum(values / np.iinfo(values.dtype).max, -1))
    return values


def _matrices(pose: Json) -> Vertices:
    """(k, 4, 4) from a translation, a rotation (x, y, z, w) and a scale, each absent, single or k rows."""
    translation = np.reshape(pose.get("translation", (0, 0, 0)), (-1, 3))
    rotation = np.reshape(pose.get("rotation", (0, 0, 0, 1)), (-1, 4)).astype(np.float64)
    scale = np.reshape(pose.get("scale", (1, 1, 1)), (-1, 1, 3))
    x, y, z, w = (rotation / np.linalg.norm(rotation, axis=1, keepdims=True).clip(1e-30)).T
    # R = I + 2 w K + 2 K^2, where K v = (x, y, z) x v.
    cross = np.stack([0 * x, -z, y, z, 0 * x, -x, -y, x, 0 * x], -1).reshape(-1, 3, 3)
    matrices = np.tile(np.eye(4), (max(len(translation), len(rotation), len(scale)), 1, 1))
    matrices[:, :3, :3] = (np.eye(3) + 2 * w[:, None, None] * cross + 2 * cross @ cross) * scale
    matrices[:, :3, 3] = translation
    return matrices
