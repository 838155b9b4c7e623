"""Mesh files to geometry."""

from collections.abc import Iterator
from pathlib import Path

from sbsr.errors import MeshError
from sbsr.inputs.meshes.geometry import Geometry

MESH_SUFFIXES = frozenset(".stl .obj .off .ply .gltf .glb .3mf .dae .step .stp .fbx .zip".split())


def read_geometry(path, member=None):
    import trimesh

    try:
        return Geometry.from_trimesh(trimesh.load_mesh(path, process=False))
    except Exception as error:
        raise MeshError(f"{path}: {error}") from error


def load_mesh(path, member=None):
    import trimesh

    geometry = read_geometry(path, member)
    return trimesh.Trimesh(geometry.vertices, geometry.faces, process=False)


def read_models(path) -> Iterator[tuple[str | None, Geometry | MeshError]]:
    yield None, read_geometry(path)


def companions(path) -> list[Path]:
    return []
