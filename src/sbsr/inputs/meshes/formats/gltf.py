"""glTF 2.0 and GLB: the default scene's triangles, skinned at rest and morphed by the default weights."""

import json
import re
import struct
from base64 import b64decode
from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import MeshError
from sbsr.inputs.meshes.formats.extras import require
from sbsr.inputs.meshes.geometry import Integers, Mesh, Vertices, check_written, damaged
from sbsr.inputs.meshes.limits import check_size
from sbsr.inputs.meshes.polygons import fan, strip
from sbsr.inputs.meshes.scenes import Y_UP, Node, Scene
from sbsr.inputs.meshes.skins import skinned
from sbsr.inputs.meshes.sources import Source

Json = dict[str, Any]

_JSON_START = 20  # A GLB has a 12-byte header, and 8 more before each chunk.
_ZEROS = bytes(16)  # More than pads a buffer.
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_DRACO = "KHR_draco_mesh_compression"
_INSTANCING = "EXT_mesh_gpu_instancing"
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_LOD = "MSFT_lod"
_VISIBILITY = "KHR_node_visibility"
_UNDERSTOOD = {_DRACO, _INSTANCING, _LOD, _VISIBILITY, *_MESHOPT, "KHR_mesh_quantization"}
_LEAVES_SHAPE_ALONE = re.compile("material|texture|light|technique|animation|audio|xmp|CESIUM_RTC")


def read(source: Source) -> Scene:
    return Scene(parse(source.read(), source), 1000, Y_UP)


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
        self._ends_in_zeros = False
        nodes = tree.get("nodes", ())
        self._parents = {child: i for i, node in enumerate(nodes) for child in node.get("children", ())}
        self._lower_details = {i for node in nodes for i in _extension(node, _LOD).get("ids", ())}
        # Whatever several others refer to is read once.
        self._node = cache(self._read_node)
        self._mesh = cache(self._read_mesh)
        self._skin = cache(self._read_skin)
        self._world = cache(self._read_world)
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
                return Node(self._node(i) for i in range(len(nodes)) if i not in self._parents)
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
        if index in self._lower_details or not _extension(node, _VISIBILITY).get("visible", True):
            return Node([])
        children = [self._node(child) for child in node.get("children", ())]
        if "mesh" in node:
            mesh = self._mesh(node["mesh"], tuple(node.get("weights", ())), node.get("skin"))
            attributes = _extension(node, _INSTANCING).get("attributes", {})
            poses = {name.lower(): self._accessor(i) for name, i in attributes.items() if name[0] != "_"}
            children.append(Node([mesh], _matrices(poses)) if poses else mesh)
        return Node(children, _local(node), node.get("name"))

    def _read_world(self, index: int) -> Vertices:
        local = _local(self._item("nodes", index))
        return self._world(self._parents[index]) @ local if index in self._parents else local

    def _read_skin(self, index: int) -> Vertices:
        """(k, 4, 4): from the mesh's coordinates to the scene's, by each joint."""
        skin = self._item("skins", index)
        joints = np.reshape([self._world(joint) for joint in skin["joints"]], (-1, 4, 4))
        if "inverseBindMatrices" not in skin:
            return joints
        inverses = self._accessor(skin["inverseBindMatrices"])[: len(joints)].reshape(-1, 4, 4)
        return np.asarray(joints @ inverses.transpose(0, 2, 1))

    def _read_mesh(self, index: int, weights: tuple[float, ...] = (), skin: int | None = None) -> Node:
        mesh = self._item("meshes", index)
        children: list[Node | Mesh] = []
        for primitive in mesh["primitives"]:
            if primitive.get("mode", _TRIANGLES) < _TRIANGLES or "POSITION" not in primitive["attributes"]:
                continue
            attribute, faces = self._primitive(primitive)
            vertices = attribute("POSITION")
            if self._ends_in_zeros:
                _check_written(Mesh(vertices, faces))
            for weight, target in zip(
                weights or mesh.get("weights", ()), primitive.get("targets", ()), strict=False
            ):
                if weight and "POSITION" in target:
                    vertices = vertices + float(weight) * self._accessor(target["POSITION"])
            sets = [name[7:] for name in primitive["attributes"] if name.startswith("JOINTS_")]
            if skin is None or not sets:
                children.append(Mesh(vertices, faces))
                continue
            joints, shares = (
                np.hstack([attribute(kind + i) for i in sets]) for kind in ("JOINTS_", "WEIGHTS_")
            )
            moved = np.arange(len(vertices)).repeat(joints.shape[1])
            vertices = skinned(
                vertices, self._skin(skin), moved, joints.astype(np.int32).ravel(), shares.ravel()
            )
            children.append(Node([Mesh(vertices, faces)], absolute=True))  # Only its joints place it.
        return Node(children, name=mesh.get("name"))

    def _primitive(self, primitive: Json) -> tuple[Callable[[str], NDArray[Any]], Integers]:
        """A function from an attribute's name to its values, and the triangles."""
        attributes, mode = primitive["attributes"], primitive.get("mode", _TRIANGLES)
        corner_count = self._item("accessors", primitive.get("indices", attributes["POSITION"]))["count"]
        self._triangles += corner_count // 3 if mode == _TRIANGLES else corner_count
        check_size(triangles=self._triangles)
        draco = _extension(primitive, _DRACO)

        def attribute(name: str) -> NDArray[Any]:
            if name not in draco.get("attributes", ()):
                return self._accessor(attributes[name])
            values = decoded.get_attribute_by_unique_id(draco["attributes"][name])["data"]
            return _normalised(values, self._item("accessors", attributes[name]))

        if draco:
            import DracoPy

            decoded = DracoPy.decode(bytes(self._view(draco["bufferView"])))
            return attribute, np.asarray(decoded.faces)
        if "indices" in primitive:
            corners = self._accessor(primitive["indices"]).ravel()
        else:
            corners = np.arange(corner_count, dtype=np.int32)
        return attribute, corners.reshape(-1, 3) if mode == _TRIANGLES else {_STRIP: strip, _FAN: fan}[mode](
            corners
        )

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
            if packed := _extension(view, name):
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
        self._ends_in_zeros |= data[-len(_ZEROS) :] == _ZEROS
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


def _extension(item: Json, name: str) -> Json:
    found: Json = item.get("extensions", {}).get(name, {})
    return found


def _check_written(mesh: Mesh) -> None:
    """Refuse a mesh from a buffer that ends in zeros, if those took its last indices or positions."""
    vertices, faces = mesh
    written = int(np.flatnonzero(vertices.any(1)).max(initial=-1)) + 1
    by_index = len(faces) - 1 - int(np.flatnonzero(faces.any(1)).max(initial=-1))
    by_position = int((faces >= written).all(1).sum()) if written < len(vertices) else 0
    check_written(max(by_index, by_position), len(faces))


def _normalised(values: NDArray[Any], accessor: Json) -> NDArray[Any]:
    if accessor.get("normalized") and values.dtype.kind != "f":
        return np.asarray(np.maximum(values / np.iinfo(values.dtype).max, -1))
    return values


def _local(node: Json) -> Vertices:
    return np.reshape(node["matrix"], (4, 4)).T.astype(float) if "matrix" in node else _matrices(node)[0]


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
